"""The trace cursor, moved along the line by its handle on the plot or by a slider."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.document import Queries
from regress_gui.core.inference.prediction import Prediction, predict_point
from regress_gui.core.inference.queries import QueryResults, evaluate_queries_with_coverage
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.display import Marker
from regress_gui.present.plot.projection import vary_predictor
from regress_gui.present.results.prediction_table import build_prediction_statistics
from regress_gui.present.results.summary import Statistic
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import Drag, Overlay
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.predict.query_inputs import add_prediction_points
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.widgets.appearance import with_opacity
from regress_gui.ui.widgets.labels import LinkButton
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row
from regress_gui.ui.widgets.statistic_list import StatisticListView

_SLIDER_STEPS = 200
_HIT_RADIUS = 6


class TraceCursor(QWidget):
    """It keeps its x while that is in view. With several x, the others stay at their centres."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._results: tuple[FitAnalysis, QueryResults] | None = None
        self._x = np.nan
        self._statistics: list[Statistic] = []
        self.prediction: Prediction | None = None
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_STEPS)
        self.slider.setAccessibleName(tr("Cursor along the line"))
        self.statistics = StatisticListView()
        self.keep_link = LinkButton(
            tr("Keep"),
            on_clicked=self._keep_prediction,
            tooltip=tr("Add this x to the predictions, and so to the report."),
        )
        self._overlay = _CursorOverlay(self, canvas)
        create_column(self, create_row(None, Stretch(self.slider), self.keep_link), self.statistics)
        self.slider.actionTriggered.connect(
            lambda: self.move_to_pixel(
                self.slider.sliderPosition() / _SLIDER_STEPS * canvas.plot_viewport.width
            )
        )
        canvas.viewport_changed.connect(self._update_prediction)
        canvas.workspace.changed.connect(self._on_workspace_changed)
        BackgroundQuery(
            self,
            canvas.workspace,
            lambda: canvas.workspace.analysis,
            _compute_coverage,
            lambda analysis, results: self._set_results((analysis, results)),
            lambda: self._set_results(None),
        )

    def move_to_pixel(self, pixel: float) -> None:
        canvas = self._canvas
        position = canvas.to_plot_coordinates(
            QPointF(min(max(pixel, 1), canvas.plot_viewport.width - 1), 0)
        )[0]
        self._x = canvas.x_axis.snap_value(position, canvas.pixel_size[0])
        self._update_prediction()

    @property
    def position(self) -> float:
        """The cursor's x in plot coordinates."""
        return float(self._canvas.x_axis.to_plot(np.array(self._x)))

    def showEvent(self, event: QShowEvent) -> None:
        self._canvas.overlays.append(self._overlay)
        self._update_prediction()

    def hideEvent(self, event: QHideEvent) -> None:
        self._canvas.overlays[:] = (o for o in self._canvas.overlays if o is not self._overlay)
        self._canvas.redraw()

    def _set_results(self, results: tuple[FitAnalysis, QueryResults] | None) -> None:
        self._results = results
        self._update_prediction()

    def _on_workspace_changed(self) -> None:
        """Follow a change of the active group, which needs no new pass over the rows."""
        if self._results is not None and self._results[0] is self._canvas.workspace.analysis:
            self._update_prediction()

    def _update_prediction(self) -> None:
        if not self.isVisible():
            return
        canvas, previous, self.prediction = self._canvas, self.prediction, None
        index, (low, high) = canvas.workspace.scene.predictor_index, canvas.plot_viewport.x
        for tolerance in ((high - low) / 20, 0.0):  # on a wide log axis, the round value may be 0
            if not low <= self.position <= high:
                self._x = canvas.x_axis.snap_value((low + high) / 2, tolerance)
        series, results = canvas.workspace.series, QueryResults()
        if self._results is not None and self._results[0].model == series.analysis.model:
            results = self._results[1].for_series(series)
        design, fit, coverage = series.design, results.fit, results.coverage
        if design and fit and coverage and index is not None:
            x = vary_predictor(fit.curve, index, np.array([self._x]))
            self.prediction = predict_point(fit, design, coverage, tuple(float(v[0]) for v in x))
            self._statistics = build_prediction_statistics(design, self.prediction)
        self.statistics.show_statistics(self._statistics, is_stale=self.prediction is None)
        fraction = np.nan_to_num((self.position - low) / (high - low)).clip(0, 1)
        self.slider.setValue(round(fraction * _SLIDER_STEPS))
        if self.prediction != previous:
            canvas.redraw()

    def _keep_prediction(self) -> None:
        if (prediction := self.prediction) is not None:
            self._canvas.workspace.update_queries(
                tr("Predict"), lambda queries: add_prediction_points(queries, [prediction.x])
            )


def _compute_coverage(analysis: FitAnalysis, progress: Progress) -> QueryResults:
    return evaluate_queries_with_coverage(analysis.with_queries(Queries()), progress)


class _CursorOverlay(Overlay):
    def __init__(self, cursor: TraceCursor, canvas: Canvas) -> None:
        self._cursor, self._canvas = cursor, canvas

    def draw(self, plot_painter: PlotPainter) -> None:
        prediction, theme = self._cursor.prediction, plot_painter.theme
        if prediction is None or self._canvas.workspace.is_line_hidden:
            return
        x, to_plot_y = np.array([self._cursor.position]), self._canvas.y_axis.to_plot
        colour = theme.warning if prediction.extrapolated else theme.text
        bottom, top = np.array(plot_painter.viewport.y)[:, None]
        plot_painter.draw_segments((x, bottom, x, top), with_opacity(colour, 0.35))
        if prediction.y is None:
            return
        y = to_plot_y(np.array([prediction.y]))
        plot_painter.draw_segments(
            (np.array(plot_painter.viewport.x[:1]), y, x, y), with_opacity(colour, 0.35)
        )
        for bounds, caps in ((prediction.prediction, 3), (prediction.confidence, 8)):
            if bounds is not None:
                low, high = to_plot_y(np.array(bounds)[:, None])
                plot_painter.draw_segments((x, low, x, high), colour, caps)
        plot_painter.draw_markers(x, y, Marker(5, theme.background, colour, 2))
        if prediction.extrapolated:
            plot_painter.draw_caption(
                tr("extrapolated"), QPointF(plot_painter.to_point(x[0], 0).x(), 4), colour
            )

    def get_handle_cursor(self, position: QPointF) -> Qt.CursorShape | None:
        canvas = self._canvas
        is_near = (
            abs(canvas.to_plot_coordinates(position)[0] - self._cursor.position)
            <= _HIT_RADIUS * canvas.pixel_size[0]
        )
        return Qt.CursorShape.SizeHorCursor if is_near and self._cursor.prediction else None

    def start_handle_drag(self, position: QPointF) -> Drag:
        return _CursorDrag(self._cursor, position)


class _CursorDrag(Drag):
    def __init__(self, cursor: TraceCursor, start: QPointF) -> None:
        self._cursor, self._start = cursor, start

    def move_to(self, to: QPointF) -> None:
        self._cursor.move_to_pixel(to.x())

    def cancel(self) -> None:
        self.move_to(self._start)
