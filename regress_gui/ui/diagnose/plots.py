"""The diagnostic scatter plots, and their base class, which the histogram shares."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QMenu, QSizePolicy

from regress_gui.i18n.messages import tr
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.diagnostic_plots import DiagnosticPlot, DiagnosticPlots
from regress_gui.present.plot.display import DASHED
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import with_opacity

_NEXT_FRAME_MS = 20


class DiagnosticView(PointPlot):
    """Its axes cover all of its data, but stay fixed through small edits."""

    def __init__(self, workspace: Workspace, title: str, description: str) -> None:
        super().__init__(workspace, marker_scale=0.7)
        self.setAccessibleName(title)
        self.setAccessibleDescription(description)
        self.setMinimumSize(200, 150)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.is_stale = False
        self._full_ranges: tuple[Range | None, Range | None] = None, None
        self._caption: tuple[str, QPointF] | None = None

    @property
    def is_updating(self) -> bool:
        return self.is_stale or self.is_rendering

    @property
    def is_rendering(self) -> bool:
        """Whether its raster is still being built."""
        return super().is_updating

    def show_diagnosis(self, diagnosis: DiagnosticPlots | None) -> None:
        """Show `diagnosis`; None releases the rows."""
        self.is_stale, self._caption = False, None
        self.redraw()

    def mark_stale(self) -> None:
        if not self.is_stale:
            self.is_stale = True
            QTimer.singleShot(_NEXT_FRAME_MS, self, self.redraw)  # after the edit has been drawn

    def fit_ranges(self, x: Range, y: Range) -> None:
        self._full_ranges = x, y
        self.set_ranges(
            _apply_hysteresis(self.plot_viewport.x, x), _apply_hysteresis(self.plot_viewport.y, y)
        )

    def describe_position(self, position: QPointF, row: int | None) -> str:
        return "" if row is None else tr("row {row}", row=row + 1)

    def on_hover(self, position: QPointF | None, row: int | None) -> None:
        caption = None
        if position is not None and (text := self.describe_position(position, row)):
            caption = text, position + QPointF(0, 16)
        if caption != self._caption:
            self._caption = caption
            self.redraw()

    def draw(self, plot_painter: PlotPainter) -> None:
        super().draw(plot_painter)
        if self._caption is not None:
            plot_painter.draw_caption(*self._caption, plot_painter.theme.text)

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("Zoom to &fit"), lambda: self.set_ranges(*self._full_ranges))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom with Ctrl; otherwise let the panel scroll."""
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()


class ScatterDiagnosticView(DiagnosticView):
    def __init__(
        self,
        workspace: Workspace,
        title: str,
        description: str,
        select_plot: Callable[[DiagnosticPlots], DiagnosticPlot],
    ) -> None:
        super().__init__(workspace, title, description)
        self._select_plot = select_plot
        self._plot: DiagnosticPlot | None = None

    def show_diagnosis(self, diagnosis: DiagnosticPlots | None) -> None:
        super().show_diagnosis(diagnosis)
        plot = self._plot = self._select_plot(diagnosis) if diagnosis else None
        if plot is not None:
            self.fit_ranges(plot.x, plot.y)
        self.set_projection(plot.projection if plot else None)

    def draw_under(self, plot_painter: PlotPainter) -> None:
        if self._plot is not None:
            for limit in self._plot.limits:
                plot_painter.draw_line(
                    limit, with_opacity(plot_painter.theme.muted, 0.8), 1, dashes=DASHED
                )
            plot_painter.draw_line(self._plot.reference_line, plot_painter.theme.line, 1.3)


def _apply_hysteresis(current: Range, requested: Range) -> Range:
    """Return `current` if its ends are close to those of `requested`, or else `requested`."""
    span = requested[1] - requested[0]
    margins = (requested[0] - current[0], current[1] - requested[1])
    return (
        current if all(-0.04 * span <= margin <= 0.15 * span for margin in margins) else requested
    )
