"""The table, which moves, selects and edits as a spreadsheet does."""

import numpy as np
from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QApplication,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.document.document import ViewState
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands import row_commands
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS, Workspace
from regress_gui.ui.table import clipboard
from regress_gui.ui.table.column_layout import ColumnLayout
from regress_gui.ui.table.computed import INFLUENCE, RESIDUAL
from regress_gui.ui.table.headers import ColumnHeader, CornerCover, RowHeader
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.page import TablePage
from regress_gui.ui.table.painting import paint_cells
from regress_gui.ui.table.selection import SelectionSync
from regress_gui.ui.table.sorting import USE
from regress_gui.ui.widgets.pixmap_cache import PixmapCache

_Select, _Move = QItemSelectionModel.SelectionFlag, QTableView.CursorAction
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def is_number_start(event: QKeyEvent) -> bool:
    has_command = event.modifiers() & (
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    )
    return not has_command and (event.text().isdecimal() or event.text() in tuple("+-−.,"))


class _PassiveDelegate(QStyledItemDelegate):
    def editorEvent(self, *_event: object) -> bool:
        return False


class TableView(QTableView):
    columns_resized = Signal()
    """The columns were fitted to their contents."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("table")
        self.setAccessibleName(tr("Data table"))
        self.workspace, self.cells = workspace, TableModel(self, workspace)
        self._selection = SelectionSync(self, self.cells)
        self._tab_start_column: int | None = None  # of a run of Tabs, for Enter to return to
        self._active_columns: object = None
        self._layout = ColumnLayout([0], 0, [], 0)
        self._cache = PixmapCache(self.viewport())
        self._header = ColumnHeader(self, self.cells)
        self.setHorizontalHeader(self._header)
        self.setVerticalHeader(RowHeader(self, self.cells))
        self.setModel(self.cells)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setItemDelegateForColumn(
            0, _PassiveDelegate(self)
        )  # checkbox clicks are handled in mousePressEvent
        CornerCover(self)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self._header.about_to_act.connect(self.finish_editing)
        self.cells.headerDataChanged.connect(self._fit_columns)
        self.cells.sorting.changed.connect(self._show_selection)
        self.cells.sorting.about_to_change.connect(
            self.finish_editing
        )  # while it is on its own row
        workspace.changed.connect(self._sync_with_workspace)
        workspace.loaded.connect(self._restore_view)
        workspace.rows_entered.connect(lambda _rows: self._fit_entered_values())
        workspace.selection_changed.connect(self._show_selection)
        self._sync_with_workspace()

    @property
    def full_width(self) -> int:
        bar = self.verticalScrollBar().sizeHint().width()
        return self._header.length() + self.verticalHeader().sizeHint().width() + bar

    @property
    def has_influence_columns(self) -> bool:
        return len(self.cells.computed) > 1

    def show_influence(self, *, is_visible: bool) -> None:
        self.cells.computed = (RESIDUAL, *INFLUENCE) if is_visible else (RESIDUAL,)
        self._sync_with_workspace()
        self._fit_columns()

    def finish_editing(self) -> None:
        """Commit the value in any open editor."""
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def start_new_row(self, event: QKeyEvent) -> None:
        """Take the focus, and start typing `event` into the first cell of a new row."""
        self.setFocus()
        self._go_to_editable(len(self.workspace.document.table))
        super().keyPressEvent(event)

    def go_to_cell(self, row: int, column: int) -> None:
        """Focus the cell at `row` and `column` of the document's table."""
        (position,) = self.cells.sorting.order.to_positions(np.array([row])).tolist()
        self.setFocus()
        self.selectionModel().setCurrentIndex(
            self.cells.index(position, column + 1), _Select.ClearAndSelect
        )

    def indexAt(self, position: QPoint) -> QModelIndex:
        return self.cells.index(
            self.rowAt(position.y()), self._header.find_section_at(position.x())
        )

    def visualRect(self, index: QModelIndex | QPersistentModelIndex) -> QRect:
        """Return the cell's rectangle; an empty one if its column is out of view."""
        if (span := self._header.spans.get(index.column())) is None:
            return QRect()
        row = index.row()
        return QRect(span[0], self.rowViewportPosition(row), span[1] - 1, self.rowHeight(row) - 1)

    def scrollTo(
        self,
        index: QModelIndex | QPersistentModelIndex,
        hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible,
    ) -> None:
        bar = self.horizontalScrollBar()
        offset, is_hidden = bar.value(), index.column() not in self._header.spans
        super().scrollTo(index, hint)
        if index.isValid() and is_hidden:
            offset = self._layout.find_offset(index.column(), offset)
        bar.setValue(offset)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if dx:  # the pinned columns do not move with the rest
            self._update_spans()
            self._redraw_columns()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._lay_out_columns()

    def copy_selection(self) -> None:
        blocks = self._selection.get_blocks()
        rows = np.concatenate([NO_ROWS, *(rows for rows, _ in blocks)])
        if len(blocks) > 1:
            rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
        clipboard.copy_cells(
            self.cells, rows, sorted({s for _, sections in blocks for s in sections})
        )

    def cut_selection(self) -> None:
        self.copy_selection()
        self.delete_selection()

    def paste_clipboard(self) -> None:
        """Paste at the selected cells if the table has the focus, else as new rows."""
        end, selection = len(self.workspace.document.table), self.selectionModel().selection()
        positions, section = range(end, end + 1), 1
        if self.hasFocus() and not selection.isEmpty():
            block = selection.first()
            positions = range(block.top(), max(min(block.bottom() + 1, end), block.top() + 1))
            section = block.left()
        if text := QApplication.clipboard().text():
            clipboard.paste_text(self.cells, text, positions, section)

    def delete_selection(self) -> None:
        """Delete whole rows, or blank a block of cells."""
        blocks = self._selection.get_blocks()
        if all(len(sections) == len(self.cells.keys) for _, sections in blocks):
            row_commands.delete_selection(self.workspace)
        else:
            clipboard.clear_cells(self.cells, blocks)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            widths = paint_cells(self, self.cells, painter, self._header.spans, self._cache)
        if widths:  # which cannot change during a paint
            QTimer.singleShot(0, self, lambda: self._widen_columns(widths))

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self.viewport().update()
        self._selection.sync_to_workspace()

    def selectAll(self) -> None:
        self.workspace.jobs.start(
            "selecting",
            lambda _: np.arange(len(self.workspace.document.table)),
            self.workspace.select_rows,
            is_synchronous=len(self.workspace.document.table) <= 20 * MAX_SYNCHRONOUS_ROWS,
        )

    def moveCursor(
        self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Make Tab visit only editable cells, wrapping to the next row."""
        current = self.currentIndex()
        if action not in (_Move.MoveNext, _Move.MovePrevious) or not current.isValid():
            self._tab_start_column = None
            return super().moveCursor(action, modifiers)
        step = 1 if action == _Move.MoveNext else -1
        sections = [s for s in range(len(self.cells.keys)) if self.cells.is_editable(s)][::step]
        remaining = [s for s in sections if (s - current.column()) * step > 0]
        self._tab_start_column = (self._tab_start_column or current.column()) if remaining else None
        # Past either end this is no index, and the focus leaves the table.
        return self.cells.index(
            current.row() + (0 if remaining else step), (remaining or sections)[0]
        )

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        super().closeEditor(editor, hint)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache:
            self._move_down()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, editing = event.key(), self.state() == QTableView.State.EditingState
        if key in _ENTER and not editing:
            self._move_down()
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_selection()
        elif key == Qt.Key.Key_Space and not event.modifiers():
            row_commands.toggle_excluded(self.workspace, self.workspace.selection)
        elif key == Qt.Key.Key_Escape:
            self.workspace.select_rows(NO_ROWS)
        else:
            current = self.currentIndex()
            if is_number_start(event) and current.column() < 1:
                self._go_to_editable(
                    current.row() if current.isValid() else len(self.workspace.document.table)
                )
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if not self.currentIndex().isValid() and event.reason() != Qt.FocusReason.MouseFocusReason:
            self.selectionModel().setCurrentIndex(self.cells.index(0, 1), _Select.NoUpdate)
        super().focusInEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Do nothing: typing on a read-only cell must not search ten million rows."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index, self._tab_start_column = self.indexAt(event.position().toPoint()), None
        is_plain_click = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if is_plain_click and index.column() == 0:
            self.finish_editing()
            row_commands.toggle_excluded(
                self.workspace, self.cells.get_rows(index.row(), index.row())
            )
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.indexAt(event.position().toPoint()).column() == 0:
            self.mousePressEvent(event)
        else:
            super().mouseDoubleClickEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = row_commands.create_selection_menu(self.workspace, self)
        menu.addAction(tr("&Insert row"), lambda: row_commands.insert_row(self.workspace))
        menu.addSeparator()
        menu.addAction(tr("&Copy"), self.copy_selection)
        menu.addAction(tr("Pa&ste"), self.paste_clipboard)
        menu.popup(event.globalPos())

    def _go_to_editable(self, row: int) -> None:
        section = next(filter(self.cells.is_editable, range(len(self.cells.keys))))
        self._tab_start_column = None
        self.selectionModel().setCurrentIndex(
            self.cells.index(row, section), _Select.ClearAndSelect
        )

    def _move_down(self) -> None:
        current, tab_start_column, self._tab_start_column = (
            self.currentIndex(),
            self._tab_start_column,
            None,
        )
        below = self.cells.index(current.row() + 1, tab_start_column or current.column())
        if below.isValid():
            self.selectionModel().setCurrentIndex(below, _Select.ClearAndSelect)

    def _sync_with_workspace(self) -> None:
        with self._selection.suspend_sync():
            self.cells.sync_with_document()
        self._follow_active_fit()
        self.viewport().update()
        if self.cells.sorting.key is not None:
            self.verticalHeader().viewport().update()

    def _restore_view(self, view: ViewState) -> None:
        self.reset()  # which drops any editor that is open on the old document
        self.cells.sorting.sort_by(
            self.workspace.document.table.get_column_index(view.sort_column),
            descending=view.sort_descending,
        )
        self.scrollToTop()
        self._tab_start_column = None
        self.selectionModel().setCurrentIndex(self.cells.index(0, 1), _Select.NoUpdate)
        self._fit_columns()
        self._active_columns = None
        self.horizontalScrollBar().setValue(0)
        self._follow_active_fit()

    def _show_selection(self) -> None:
        for view in (self, self.verticalHeader(), self._header):
            view.viewport().update()
        self._selection.sync_from_workspace()

    def _read_visible_page(self) -> TablePage:
        first = max(self.rowAt(0), 0)
        return TablePage.from_rows(self.workspace.scene, self.cells.get_rows(first, first + 30))

    def _fit_columns(self, *_changed: object) -> None:
        self._header.resize_to_contents(self._read_visible_page())
        self.updateGeometries()
        self.columns_resized.emit()

    def _fit_entered_values(self) -> None:
        page, header, before = self._read_visible_page(), self._header, self._header.length()
        self._widen_columns({s: header.measure_section(page, s) for s in header.spans})
        if header.length() != before:
            self.columns_resized.emit()

    def _widen_columns(self, widths: dict[int, int]) -> None:
        for section, width in widths.items():
            self.setColumnWidth(section, max(width, self.columnWidth(section)))
        self.updateGeometries()

    def _lay_out_columns(self) -> None:
        if not self.cells.keys:
            return
        model, widths = self.workspace.model, map(self.columnWidth, range(len(self.cells.keys)))
        groups = [model.y], model.x[:1], [USE], model.replicates, model.x
        self._layout = ColumnLayout(
            list(widths),
            self.viewport().width(),
            [[key + 1 for key in group] for group in groups],
            self.cells.residual_section,
        )
        self._update_spans()

    def _update_spans(self) -> None:
        spans = self._layout.compute_spans(self.horizontalScrollBar().value())
        if spans != self._header.spans:
            self._header.spans = spans
            self._redraw_columns()

    def _redraw_columns(self) -> None:
        self.updateEditorGeometries()
        self.viewport().update()
        self._header.viewport().update()

    def _follow_active_fit(self) -> None:
        """Pin the columns of the active fit, and scroll to its y, if they have changed."""
        model, bar = self.workspace.model, self.horizontalScrollBar()
        if (columns := (model.x, model.responses)) != self._active_columns:
            self._active_columns = columns
            self._lay_out_columns()
            bar.setValue(self._layout.find_offset(model.y + 1, bar.value()))
            self._redraw_columns()
