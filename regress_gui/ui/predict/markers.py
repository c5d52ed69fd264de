"""Predictions and unknowns on the plot, each with its interval."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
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
_MAX_PATHS = 8
_MIN_BAR_LENGTH = 10  # pixels: a shorter one would only blur its marker


type _Point = tuple[float | None, float | None, Interval | None, bool]


@dataclass(frozen=True, eq=False)
class _Points:
    """Results in data coordinates, with NaN where a value is undefined."""

    x: FloatArray
    y: FloatArray
    intervals: FloatArray  # a row of lower bounds and a row of upper bounds
    is_extrapolated: NDArray[np.bool_]

    @staticmethod
    def from_rows(rows: Iterable[_Point]) -> _Points:
        values = [(x, y, *(interval or (None, None)), flag) for x, y, interval, flag in rows]
        array = np.array(values, np.float64).reshape(-1, 5).T
        return _Points(array[0], array[1], array[2:4], array[4] == 1)


class QueryMarkers(Overlay):
    """The selected unknowns also get a path from their y across to the line and down to x."""

    def __init__(self, canvas: Canvas, monitor: QueryMonitor) -> None:
        self._canvas, self._monitor = canvas, monitor
        self._model: ResolvedModel | None = None
        self._names: list[str] = []
        self._predictions = self._unknowns = _Points.from_rows([])
        self._selected_rows: list[int] = []
        canvas.overlays.append(self)
        monitor.changed.connect(self._sync_with_monitor)

    def _sync_with_monitor(self) -> None:
        self._model = None
        if (results := self._monitor.results) is not None and not self._monitor.is_stale:
            model, query_results = results.series.model, results.query_results
            self._model, self._names = model, [u.name for u in query_results.inverse]
            has_one_x = len(model.x) == 1  # otherwise the x axis shows the fitted y
            self._predictions = _Points.from_rows(
                (p.x[0] if has_one_x else p.y, p.y, p.prediction or p.confidence, p.extrapolated)
                for p in query_results.predictions
            )
            self._unknowns = _Points.from_rows(
                (u.x, u.y, u.interval, u.out_of_range) for u in query_results.inverse
            )
        self._canvas.redraw()

    def select_quantities(self, quantities: Sequence[Quantity]) -> None:
        rows = [q.position for q in quantities if q.kind is QuantityKind.SAMPLE]
        self._selected_rows = rows[:_MAX_PATHS]
        self._canvas.redraw()

    def draw(self, plot_painter: PlotPainter) -> None:
        canvas, model = self._canvas, self._model
        if model is None or canvas.projection is None or canvas.workspace.is_line_hidden:
            return
        scene = canvas.projection.scene
        if (
            scene.shows_differences
            or model != scene.model
            or not (scene.is_direct or scene.predictor_index is None)
        ):
            return
        self._draw_points(plot_painter, self._predictions, is_vertical=True)
        self._draw_points(plot_painter, self._unknowns, is_vertical=False)
        for row in self._selected_rows:
            if row < len(self._names):
                self._draw_path(plot_painter, row)

    def _draw_points(
        self, plot_painter: PlotPainter, points: _Points, *, is_vertical: bool
    ) -> None:
        """Draw `points` with their intervals, which are along y if `is_vertical`."""
        canvas, theme = self._canvas, plot_painter.theme
        x, y = canvas.x_axis.to_plot(points.x), canvas.y_axis.to_plot(points.y)
        low, high = (canvas.y_axis if is_vertical else canvas.x_axis).to_plot(points.intervals)
        is_long = high - low > _MIN_BAR_LENGTH * canvas.pixel_size[1 if is_vertical else 0]
        x0, y0, x1, y1 = (x, low, x, high) if is_vertical else (low, y, high, y)
        shape, is_extrapolated = _SQUARE if is_vertical else _CROSS, points.is_extrapolated
        for mask, colour in ((~is_extrapolated, theme.text), (is_extrapolated, theme.warning)):
            if 0 < (bars := mask & is_long).sum() <= _MAX_BARS:
                plot_painter.draw_segments((x0[bars], y0[bars], x1[bars], y1[bars]), colour, caps=3)
            if mask.any():
                marker = Marker(4, theme.background, colour, 1.5, shape)
                plot_painter.draw_markers(x[mask], y[mask], marker)

    def _draw_path(self, plot_painter: PlotPainter, row: int) -> None:
        x = float(self._canvas.x_axis.to_plot(self._unknowns.x)[row])
        y = float(self._canvas.y_axis.to_plot(self._unknowns.y)[row])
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
