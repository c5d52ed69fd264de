"""The overlay that highlights the rows of a check and draws the comparison line."""

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.regression.result import FitResult
from regress_gui.present.plot.display import DASHED, Marker
from regress_gui.present.plot.traces import build_trace
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import Overlay
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.appearance import with_opacity


class CheckHighlight(Overlay):
    """`rows` are those of the table that `plot` shows. Only the main plot draws `lines`."""

    def __init__(self, plot: PointPlot, canvas: Canvas) -> None:
        self._plot, self._canvas = plot, canvas
        self.rows = NO_ROWS
        self.lines: list[FitResult] = []
        plot.overlays.append(self)

    def set_highlight(self, rows: RowIndices, lines: list[FitResult]) -> None:
        if (rows.tolist(), lines) != (self.rows.tolist(), self.lines):
            self.rows, self.lines = rows, lines
            self._plot.redraw()

    def draw(self, plot_painter: PlotPainter) -> None:
        projection, theme = self._plot.projection, plot_painter.theme
        if projection is None or self._canvas.workspace.is_line_hidden:
            return
        if self._plot is self._canvas and projection.scene.is_direct:
            for fit in self.lines:
                plot_painter.draw_line(
                    build_trace(projection, fit, plot_painter.viewport.x),
                    theme.text,
                    1.3,
                    dashes=DASHED,
                )
        if len(self.rows):
            points, fill = projection.project_rows(self.rows), with_opacity(theme.selection, 0.25)
            halo = Marker(10, fill.name(fill.NameFormat.HexArgb), theme.selection, 1.3)
            plot_painter.draw_markers(points.x, points.y, halo)
