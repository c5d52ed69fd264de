"""The max/min slope lines on the plot, or the error bar that makes them impossible."""

import numpy as np
from PySide6.QtCore import QPointF

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.document import Queries
from regress_gui.core.inference.extreme_lines import ExtremeLines
from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.display import DASH_DOT, Marker
from regress_gui.present.plot.traces import Trace
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import Overlay
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.state.background_query import BackgroundQuery
lazy from regress_gui.core.inference.queries import QueryResults, evaluate_queries


class ExtremeLinesOverlay(Overlay):
    """Computes the lines, which the canvas draws on any tab, and marks a conflicting error bar."""

    def __init__(self, canvas: Canvas, residuals: PointPlot) -> None:
        self._canvas, self._residuals, workspace = canvas, residuals, canvas.workspace
        self._results: tuple[FitAnalysis, QueryResults] | None = None
        BackgroundQuery(
            canvas,
            workspace,
            lambda: workspace.analysis,
            _compute_extreme_lines,
            lambda analysis, query_results: self._set_results((analysis, query_results)),
            lambda: self._set_results(None),
            is_enabled=self._is_enabled,
        )
        canvas.overlays.append(self)
        canvas.get_extreme_curves = lambda: self.lines
        residuals.overlays.append(_ResidualOverlay(self, residuals))

    @property
    def lines(self) -> list[Curve]:
        result = self._get_current_lines()
        return [line.curve for line in (result.steepest, result.shallowest) if line]

    def draw(self, plot_painter: PlotPainter) -> None:
        projection, theme = self._canvas.projection, plot_painter.theme
        result = self._get_current_lines()
        if projection is not None and projection.scene.fit is not None and result.rows:
            points = projection.project_rows(np.array(result.rows))
            plot_painter.draw_markers(points.x, points.y, Marker(11, None, theme.warning, 1.6))
            caption_position = plot_painter.to_point(points.x[0], points.y[0]) + QPointF(0, 16)
            plot_painter.draw_caption(tr("conflicting error bar"), caption_position, theme.warning)

    def _get_current_lines(self) -> ExtremeLines:
        """Return the lines, or an empty result if they belong to another model or other rows."""
        if self._results is None or not self._is_enabled():
            return ExtremeLines()
        (analysis, query_results), workspace = self._results, self._canvas.workspace
        current = workspace.active_fit.model, len(workspace.document.table)
        is_current = (analysis.spec.model, len(analysis.table)) == current
        result = query_results.for_series(workspace.series).extreme_lines
        return result if result and is_current else ExtremeLines()

    def _is_enabled(self) -> bool:
        workspace = self._canvas.workspace
        return workspace.active_fit.queries.extreme_lines and not workspace.is_line_hidden

    def _set_results(self, results: tuple[FitAnalysis, QueryResults] | None) -> None:
        self._results = results
        self._canvas.redraw()
        self._residuals.redraw()


class _ResidualOverlay(Overlay):
    """Draws the lines on the residual plot, where even a small separation shows."""

    def __init__(self, source: ExtremeLinesOverlay, plot: PointPlot) -> None:
        self._source, self._plot = source, plot

    def draw(self, plot_painter: PlotPainter) -> None:
        if (fit := self._plot.workspace.fit) is None:
            return
        for curve in self._source.lines:
            positions = np.linspace(*plot_painter.viewport.x, 33)
            u = curve.to_u([self._plot.x_axis.to_data(positions)])
            differences = fit.curve.compute_residuals(u, curve.compute_fitted(u))
            plot_painter.draw_line(
                Trace(positions, differences, is_straight=False),
                plot_painter.theme.text,
                1,
                DASH_DOT,
            )


def _compute_extreme_lines(analysis: FitAnalysis, progress: Progress) -> QueryResults:
    return evaluate_queries(analysis.with_queries(Queries(extreme_lines=True)), progress)
