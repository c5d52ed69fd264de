"""Predictions and unknowns on the plot, each with its interval."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import Interval
from regress_gui.present.plot.display import Marker
from regress_gui.present.plot.theme import Shape
from regress_gui.present.results.quantity import Quantity, QuantityKind
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import Overlay
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.widgets.appearance import with_opacity

_SQUARE: Shape = ((-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8))
_CROSS: Shape = ((0, 0), (-1, -1), (1, 1), (0, 0), (1, -1), (-1, 1))
_MAX_BARS = 200
_MIN_BAR_LENGTH = 10  # pixels: a shorter one would only blur its marker


class QueryMarkers(Overlay):
    """The selected unknowns also get a path from their y across to the line and down to x."""

    def __init__(self, canvas: Canvas, monitor: QueryMonitor) -> None:
        self._canvas, self._monitor = canvas, monitor
        self._model: ResolvedModel | None = None
        self._names: list[str] = []
        self.predictions = self.unknowns = _to_marker_array([])
        self.selected_rows: list[int] = []
        canvas.overlays.append(self)
        monitor.changed.connect(self._sync_with_monitor)

    def _sync_with_monitor(self) -> None:
        if (results := self._monitor.results) is None or self._monitor.is_stale:
            self._model = None
            self._canvas.redraw()
            return
        model, query_results = results.series.model, results.query_results
        has_multiple_x = len(model.x) > 1
        self._model, self._names = model, [u.name for u in query_results.inverse]
        self.predictions = _to_marker_array(
            [
                (
                    p.y if has_multiple_x else p.x[0],
                    p.y,
                    p.prediction or p.confidence,
                    p.extrapolated,
                )
                for p in query_results.predictions
            ]
        )
        self.unknowns = _to_marker_array(
            [(u.x, u.y, u.interval, u.out_of_range) for u in query_results.inverse]
        )
        self._canvas.redraw()

    def select_quantities(self, quantities: Sequence[Quantity]) -> None:
        self.selected_rows = [q.position for q in quantities if q.kind is QuantityKind.SAMPLE][:8]
        self._canvas.redraw()

    def draw(self, plot_painter: PlotPainter) -> None:
        canvas, model, theme = self._canvas, self._model, plot_painter.theme
        if model is None or canvas.projection is None or canvas.workspace.is_line_hidden:
            return
        scene = canvas.projection.scene
        if (
            scene.shows_differences
            or model != scene.model
            or not (scene.is_direct or scene.predictor_index is None)
        ):
            return
        to_plot_x, to_plot_y = canvas.x_axis.to_plot, canvas.y_axis.to_plot
        for marker_array, is_vertical in ((self.predictions, True), (self.unknowns, False)):
            for is_outside, colour in enumerate((theme.text, theme.warning)):
                if not (mask := marker_array[4] == is_outside).any():
                    continue
                x, y = to_plot_x(marker_array[0, mask]), to_plot_y(marker_array[1, mask])
                low, high = (to_plot_y if is_vertical else to_plot_x)(marker_array[2:4, mask])
                is_long = high - low > _MIN_BAR_LENGTH * canvas.pixel_size[1 if is_vertical else 0]
                if 0 < is_long.sum() <= _MAX_BARS:
                    x0, y0, x1, y1 = (x, low, x, high) if is_vertical else (low, y, high, y)
                    plot_painter.draw_segments(
                        (x0[is_long], y0[is_long], x1[is_long], y1[is_long]), colour, caps=3
                    )
                marker = Marker(
                    4, theme.background, colour, 1.5, _SQUARE if is_vertical else _CROSS
                )
                plot_painter.draw_markers(x, y, marker)
        for row in (row for row in self.selected_rows if row < len(self._names)):
            self._draw_path(plot_painter, row)

    def _draw_path(self, plot_painter: PlotPainter, row: int) -> None:
        x = float(self._canvas.x_axis.to_plot(self.unknowns[0, row : row + 1])[0])
        y = float(self._canvas.y_axis.to_plot(self.unknowns[1, row : row + 1])[0])
        if np.isfinite(x + y):
            left, bottom = plot_painter.viewport.x[0], plot_painter.viewport.y[0]
            x0, y0, x1, y1 = np.array([[left, x], [y, y], [x, x], [y, bottom]])
            plot_painter.draw_segments(
                (x0, y0, x1, y1), with_opacity(plot_painter.theme.text, 0.45)
            )
            name = self._names[row] or str(row + 1)
            plot_painter.draw_caption(
                name, plot_painter.to_point(x, y) + QPointF(0, 22), plot_painter.theme.text
            )


def _to_marker_array(
    rows: list[tuple[float | None, float | None, Interval | None, bool]],
) -> FloatArray:
    """Return rows of x, y, the interval's bounds and 1 if extrapolated; NaN where undefined."""
    values = [(x, y, *(bounds or (None, None)), is_outside) for x, y, bounds, is_outside in rows]
    return np.array(values, np.float64).reshape(-1, 5).T
