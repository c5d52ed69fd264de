"""The clicks and drags of the main plot that edit the document or open the Format dialog."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent

from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.document.document import Document
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.boxes import Box
from regress_gui.ui.plot import point_edits
from regress_gui.ui.plot.box_drag import BoxMove
from regress_gui.ui.plot.click_guard import ClickGuard
from regress_gui.ui.plot.drags import Drag
from regress_gui.ui.plot.fit_range import RangeDrag
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.plot.hit_tests import find_line_at
from regress_gui.ui.plot.label_editor import LabelEditor
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.plot.view_range import ViewRange

_Modifier = Qt.KeyboardModifier


class MouseInput:
    def __init__(
        self, plot: PointPlot, view_range: ViewRange, request_format: Callable[[FormatTarget], None]
    ) -> None:
        self._plot, self._workspace = plot, plot.workspace
        self._view_range, self._request_format = view_range, request_format
        self.snap_to_marker: Callable[[QPointF], tuple[float, float] | None] = lambda _: None
        self._click_guard = ClickGuard(plot)
        self._pressed_box: Box | None = None
        self._added_by_last_click: Document | None = None

    def accept_press(self, position: QPointF, boxes: list[Box]) -> bool:
        """Record which of `boxes` is at `position`; return whether the press is for the plot."""
        self._pressed_box = next(
            (b for b in boxes if QRectF(*b.rectangle).contains(position)), None
        )
        self._added_by_last_click = None
        return not self._click_guard.consume_press()

    def click_background(self, position: QPointF) -> None:
        """Clear the selection, or with none, add a point at `position`."""
        workspace = self._workspace
        if len(workspace.selection):
            workspace.select_rows(NO_ROWS)
        elif reason := point_edits.get_add_restriction(workspace):
            workspace.status_message.emit(reason)
        elif self._plot.projection is not None:
            self._view_range.is_auto_range = False
            x, y = self.snap_to_marker(position) or point_edits.snap_to_values(self._plot, position)
            workspace.apply_edit(
                tr("Add point"), lambda d: point_edits.append_point(d, workspace.series.id, x, y)
            )
            self._added_by_last_click = workspace.document

    def start_edit_drag(
        self, position: QPointF, row: int | None, modifiers: _Modifier
    ) -> Drag | None:
        """Return the drag of the fit range, the point of `row` or a box; None if none applies."""
        plot, workspace = self._plot, self._workspace
        if workspace.is_busy:
            return None
        if modifiers == _Modifier.ControlModifier and workspace.scene.predictor_index == 0:
            return RangeDrag(plot, point_edits.snap_to_values(plot, position)[0], may_add=True)
        if row is not None and not modifiers & _Modifier.ShiftModifier:
            if not (reason := point_edits.get_move_restriction(workspace)):
                self._view_range.is_auto_range = False
                return point_edits.PointDrag(plot, row, position)
            workspace.status_message.emit(reason)
        if self._pressed_box is not None and not modifiers:
            return BoxMove(plot, self._pressed_box, position)
        return None

    def handle_double_click(self, event: QMouseEvent) -> bool:
        """Edit or format the part of the figure under the mouse; return False if there is none."""
        plot, position = self._plot, self._plot.to_plot_pixels(event.position())
        line_height, depth = plot.fontMetrics().height(), position.y() - plot.plot_viewport.height
        if position.x() < 0 and event.position().x() < line_height + 10:
            LabelEditor(plot, "y_label")
        elif position.x() < 0:
            self._request_format(FormatTarget.Y_AXIS)
        elif depth > line_height + 6 or position.y() < 0:
            LabelEditor(plot, "x_label" if depth > 0 else "title")
        elif depth > 0:
            self._request_format(FormatTarget.X_AXIS)
        else:
            return self._format_item_at(position)
        return True

    def _format_item_at(self, position: QPointF) -> bool:
        """Format the box or series at `position`, undoing any point that the first click added."""
        plot, workspace = self._plot, self._workspace
        if has_added := self._added_by_last_click is workspace.document:
            workspace.undo()
        if self._pressed_box is not None:
            self._request_format(FormatTarget.TEXT)
        elif (not has_added and plot.find_row_at(position) is not None) or (
            find_line_at(plot, position, range(len(workspace.scene.series))) is not None
        ):
            self._request_format(FormatTarget.SERIES)
        elif has_added:
            workspace.redo()
        else:
            return False
        return True
