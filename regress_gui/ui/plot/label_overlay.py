"""Add, drag, edit and remove the labels on the main plot."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtWidgets import QMenu

from regress_gui.core.document.figure import MAX_LABEL_LENGTH, FigureLabel
from regress_gui.core.document.labels import add_labels, list_labels, replace_label, set_labels
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.boxes import Box, measure_markup, to_box_position
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.plot.box_drag import BoxMove
from regress_gui.ui.plot.drags import Drag, Overlay
from regress_gui.ui.plot.label_editor import InlineEditor
from regress_gui.ui.plot.painter import create_text_metrics
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.plot.result_updater import ResultUpdater


class LabelOverlay(Overlay):
    """Takes the mouse events on a label, so that they add no point. The plot draws the labels."""

    def __init__(
        self, plot: PointPlot, results: ResultUpdater, get_boxes: Callable[[], list[Box]]
    ) -> None:
        self._plot, self._workspace = plot, plot.workspace
        self._results, self._get_boxes = results, get_boxes

    def get_handle_cursor(self, position: QPointF) -> Qt.CursorShape | None:
        is_draggable = self._find_label_at(position) and not self._workspace.is_busy
        return Qt.CursorShape.SizeAllCursor if is_draggable else None

    def start_handle_drag(self, position: QPointF) -> Drag:
        hit = self._find_label_at(position)
        return BoxMove(self._plot, hit[1], position) if hit else Drag()

    def handle_double_click(self, position: QPointF) -> bool:
        """Edit the label at `position`; return False if there is none."""
        if hit := self._find_label_at(position):
            self._edit_label(*hit)
        return hit is not None

    def create_menu(self, position: QPointF) -> QMenu | None:
        """Return the context menu of the label at `position`; None if there is none."""
        if (hit := self._find_label_at(position)) is None:
            return None
        label, menu = hit[0], create_popup_menu(self._plot)
        menu.addAction(tr("&Edit text…"), partial(self._edit_label, *hit))
        unplaced = replace(label, position=None)
        menu.addAction(
            tr("Reset &position"), partial(self._replace_label, tr("Move label"), label, unplaced)
        ).setEnabled(label.position is not None)
        menu.addAction(
            tr("&Remove label"), partial(self._replace_label, tr("Remove label"), label, None)
        )
        return menu

    def fill_menu(self, menu: QMenu, position: QPointF | None) -> None:
        """Add to the plot's context menu, which the mouse opened at `position`."""
        menu.addAction(tr("&Add text…"), partial(self.add_text, position))
        if list_labels(self._workspace.document):
            menu.addAction(
                tr("Remove all &labels"),
                lambda: self._workspace.apply_edit(
                    tr("Remove label"), partial(set_labels, labels=[])
                ),
            )

    def add_text(self, position: QPointF | None = None) -> None:
        """Open an editor for free text that starts at `position`, by default clear of the data."""
        plot = self._plot

        def add_label(text: str) -> None:
            label, metrics = FigureLabel(text), create_text_metrics(plot.font(), plot.zoom)
            if position is not None:
                size = measure_markup(text, metrics), metrics.line_height
                rectangle = position.x(), position.y(), *size
                label = replace(
                    label, position=to_box_position(rectangle, plot.plot_viewport, plot.zoom)
                )
            self._workspace.apply_edit(tr("Add label"), partial(add_labels, labels=[label]))

        self._open_editor("", QPointF() if position is None else position, add_label)

    def _edit_label(self, label: FigureLabel, box: Box) -> None:
        """Edit the free text or the caption. Blank removes the first, and restores the second."""
        result = self._results.label_texts.get(label.subject) if label.subject else None

        def set_text(text: str) -> None:
            edited = replace(label, text=text) if text or label.subject else None
            self._replace_label(tr("Edit label"), label, edited)

        initial_text = label.text or (result.caption if result else "")
        self._open_editor(initial_text, QPointF(*box.rectangle[:2]), set_text)

    def _open_editor(self, text: str, position: QPointF, on_commit: Callable[[str], None]) -> None:
        editor = InlineEditor(self._plot, text, on_commit)
        editor.setAccessibleName(tr("Label text"))
        editor.setMaxLength(MAX_LABEL_LENGTH)
        editor.open_at((position + QPointF(self._plot.view_box.pos())).toPoint())

    def _replace_label(self, edit_name: str, old: FigureLabel, new: FigureLabel | None) -> None:
        self._workspace.apply_edit(edit_name, partial(replace_label, old=old, new=new))

    def _find_label_at(self, position: QPointF) -> tuple[FigureLabel, Box] | None:
        for box in reversed(self._get_boxes()):
            if isinstance(box.source, FigureLabel) and QRectF(*box.rectangle).contains(position):
                return box.source, box
        return None
