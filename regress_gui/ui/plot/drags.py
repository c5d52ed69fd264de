"""Drag gestures and plot overlays."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from regress_gui.ui.plot.chart import Chart
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import with_opacity


class Drag:
    """A drag gesture. Positions are pixels from the plot's top left corner."""

    def move_to(self, to: QPointF) -> None:
        """Handle a mouse move."""

    def commit_drag(self) -> None:
        """Handle the button release."""

    def cancel(self) -> None:
        """Handle Esc."""

    def draw(self, plot_painter: PlotPainter) -> None:
        """Paint any feedback."""


class PreviewDrag(Drag):
    """A drag that previews edits of the document, and ends as the one undo step `label`."""

    def __init__(self, workspace: Workspace, label: str) -> None:
        self._workspace, self._label, self._document = workspace, label, workspace.document

    def commit_drag(self) -> None:
        self._workspace.commit_preview(self._label)

    def cancel(self) -> None:
        self._workspace.show_history_document()


class Overlay:
    """A layer drawn over a plot's points. It receives mouse events first."""

    def draw_under(self, plot_painter: PlotPainter) -> None:
        """Paint what belongs behind the line and the markers."""

    def draw(self, plot_painter: PlotPainter) -> None:
        """Paint what belongs above the markers."""

    def get_handle_cursor(self, position: QPointF) -> Qt.CursorShape | None:
        """Return the cursor to show if there is a handle at `position`."""
        return None

    def start_handle_drag(self, position: QPointF) -> Drag:
        """Start dragging the handle at this position."""
        return Drag()


class PanDrag(Drag):
    def __init__(self, chart: Chart, start: QPointF) -> None:
        self._chart, self._viewport = chart, chart.plot_viewport
        self._last_position = start + QPointF(chart.view_box.pos())

    def move_to(self, to: QPointF) -> None:
        to = to + QPointF(self._chart.view_box.pos())  # the margin may change during the drag
        self._chart.pan_by(to - self._last_position)
        self._last_position = to

    def cancel(self) -> None:
        self._chart.move_view(self._viewport.x, self._viewport.y)


class BoxDrag(Drag):
    def __init__(self, start: QPointF, on_selected: Callable[[QRectF], None]) -> None:
        self._rectangle, self._on_selected = QRectF(start, start), on_selected

    def move_to(self, to: QPointF) -> None:
        self._rectangle.setBottomRight(to)

    def commit_drag(self) -> None:
        self._on_selected(self._rectangle.normalized())

    def draw(self, plot_painter: PlotPainter) -> None:
        plot_painter.painter.setPen(QPen(QColor(plot_painter.theme.point), 1))
        plot_painter.painter.setBrush(with_opacity(plot_painter.theme.point, 0.12))
        plot_painter.painter.drawRect(self._rectangle.normalized().toRect())
