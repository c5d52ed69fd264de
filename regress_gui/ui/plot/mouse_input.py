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
from regress_gui.ui.plot.hit_tests import find_nearby_point, is_on_any_line
from regress_gui.ui.plot.label_editor import LabelEditor
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.plot.snap_grid import SnapGridOverlay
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
        self._press_position = QPointF()
        self._pressed_box: Box | None = None
        self._pressed_target: FormatTarget | None = None  # what a double click would format
        self._added_by_last_click: Document | None = None
        plot.overlays.append(SnapGridOverlay(plot))

    def accept_press(self, position: QPointF, boxes: list[Box]) -> bool:
        """Record which of `boxes` is at `position`; return whether the press is for the plot."""
        self._pressed_box = next(
            (b for b in boxes if QRectF(*b.rectangle).contains(position)), None
        )
        self._press_position = position
        self._added_by_last_click = self._pressed_target = None
        if self._pressed_box is not None:
            self._pressed_target = FormatTarget.TEXT
        elif is_on_any_line(self._plot, position):
            self._pressed_target = FormatTarget.SERIES
        return not self._click_guard.consume_press()

    def click_background(self, position: QPointF) -> None:
        """Select a point near `position`; else clear the selection, or with none, add a point."""
        plot, workspace = self._plot, self._workspace
        restriction = point_edits.get_add_restriction(workspace)
        # The first click of a double click must neither warn nor change measured data.
        is_formattable = self._pressed_target is not None and position == self._press_position
        is_inert = is_formattable and (restriction or workspace.document.flags_mouse_edits)
        if (point := find_nearby_point(plot, position)) is not None:
            plot.on_point_click(plot.get_point_position(point), point.observations.rows[:1])
        elif len(workspace.selection) or is_inert:
            workspace.select_rows(NO_ROWS)
        elif restriction:
            workspace.status_message.emit(restriction)
        elif plot.projection is not None:
            self._add_point(position)

    def _add_point(self, position: QPointF) -> None:
        workspace, self._view_range.is_auto_range = self._workspace, False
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
        """Format the box or series at `position`, and retract any point of the first click."""
        target, has_added = (
            self._pressed_target,
            self._added_by_last_click is self._workspace.document,
        )
        if target is None and not has_added and find_nearby_point(self._plot, position) is not None:
            target = FormatTarget.SERIES
        if target is None:
            return has_added
        if has_added:
            self._workspace.retract_edit()
        self._request_format(target)
        return True
