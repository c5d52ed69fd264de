"""One table of the results pane, with its title, its notes, and the commands on its rows."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QPalette, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.present.results.quantity import Quantity
from regress_gui.present.results.tables import ResultTable
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.fit.quantity_commands import add_quantity_actions, can_remove, remove_quantities
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.painting import list_selected_rows
from regress_gui.ui.widgets.labels import PlainLabel, create_heading
from regress_gui.ui.widgets.layouts import create_column, create_row
from regress_gui.ui.widgets.text_table_view import INDENT, TextTableView

_MAX_UNSCROLLED_ROWS = 40
_MIN_NOTE_WIDTH = 240
_PASTE = QKeySequence.StandardKey.Paste


class ResultTableView(TextTableView):
    """A command on its rows runs only if `check_current` finds them up to date."""

    copy_requested = Signal(object)
    """The indices of the rows."""
    export_requested = Signal()
    paste_requested = Signal()

    def __init__(self, workspace: Workspace, check_current: Callable[[], bool]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._workspace, self._check_current = workspace, check_current
        self.is_scrollable = True  # or else it is as tall as its rows, and the page scrolls

    @property
    def selected_quantities(self) -> list[Quantity]:
        return self._list_quantities(list_selected_rows(self))

    def copy_selection(self) -> None:
        self.copy_requested.emit(list_selected_rows(self) or range(len(self.table.rows)))

    def sizeHint(self) -> QSize:
        bar_width = self.verticalScrollBar().sizeHint().width()
        size = self.measure_content(len(self.table.rows))
        return QSize(size.width() + bar_width, self.minimumSizeHint().height())

    def minimumSizeHint(self) -> QSize:
        size = self.measure_content(1 if self.is_scrollable else _MAX_UNSCROLLED_ROWS)
        if self.horizontalScrollBar().maximum():
            size += QSize(0, self.horizontalScrollBar().sizeHint().height())
        return QSize(min(size.width(), 200), size.height())

    def event(self, event: QEvent) -> bool:
        """Take the paste shortcut, which would otherwise overwrite cells of the data table."""
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and event.matches(_PASTE):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_selection()
        elif event.matches(_PASTE):
            self.paste_requested.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove_quantities(self.selected_quantities)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self._check_current():
            return
        menu = create_popup_menu(self)
        add_quantity_actions(menu, self, self._workspace, self.selected_quantities)
        if can_remove(quantities := self._list_quantities(range(len(self.table.rows)))):
            menu.addAction(tr("Remove &all"), lambda: self._remove_quantities(quantities))
        menu.addSeparator()
        menu.addAction(tr("&Copy"), self.copy_selection)
        menu.addAction(tr("&Export…"), self.export_requested.emit)
        menu.popup(event.globalPos())

    def _list_quantities(self, rows: Sequence[int]) -> list[Quantity]:
        return [quantity for row in rows if (quantity := self.table.get_row_info(row).quantity)]

    def _remove_quantities(self, quantities: Sequence[Quantity]) -> None:
        if can_remove(quantities) and self._check_current():
            remove_quantities(self._workspace, quantities)


class TableSection(QWidget):
    def __init__(self, view: ResultTableView) -> None:
        super().__init__()
        self.view, self.title = view, create_heading("")
        self.title.setContentsMargins(INDENT + 4, 6, 0, 2)
        self.notes = PlainLabel(tone="muted", wrap=True)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.notes.setContentsMargins(INDENT + 4, 4, 12, 4)
        for label in (self.title, self.notes):  # on the page's background, Qt would choose Text
            label.setForegroundRole(QPalette.ColorRole.WindowText)
        self._row = create_row(None, view, self.notes, spacing=0)
        create_column(self, self.title, spacing=0).addLayout(self._row, 1)
        view.horizontalScrollBar().rangeChanged.connect(view.updateGeometry)

    def show_table(self, item: ResultTable, *, is_alone: bool) -> None:
        """Show `item`. If it `is_alone` on its page, the tab's title does for its own."""
        view = self.view
        self.title.setText(item.title.upper())
        self.title.setVisible(not is_alone)
        view.is_scrollable = is_alone
        view.setAccessibleName(item.title)
        view.show_table(item.table)
        view.setVisible(bool(item.table.rows))
        view.updateGeometry()
        self.notes.setText("\n".join(item.notes))
        self.notes.set_tone("muted" if item.table.rows else "warning")
        self._place_notes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_notes()

    def _place_notes(self) -> None:
        """Put the notes beside the table if the width allows, and else below it."""
        is_wide_enough = self.view.sizeHint().width() + _MIN_NOTE_WIDTH <= self.width()
        is_beside = is_wide_enough or not self.notes.text()
        directions = QBoxLayout.Direction
        self._row.setDirection(directions.LeftToRight if is_beside else directions.TopToBottom)
        self._row.setStretch(0, int(not is_beside))
        self._row.setStretch(1, int(is_beside))
