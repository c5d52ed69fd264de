"""A table of query results, as tall as its rows, that stays fast with thousands of them."""

from collections.abc import Mapping

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QTableView

from regress_gui.i18n.messages import capitalize_text, tr
from regress_gui.present.results.tables import TextTable
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.predict.query_types import UNKNOWNS, QueryType
from regress_gui.ui.table.painting import list_selected_rows
from regress_gui.ui.widgets.appearance import get_current_theme
from regress_gui.ui.widgets.labels import escape_tooltip

FLAG = " *"

_MAX_VISIBLE_ROWS = 24
_MAX_TITLE_WIDTH = 110
_MAX_NAME_WIDTH = 140
_MIN_COLUMN_WIDTH = 40
_PADDING = 14
_MAX_LINE_LENGTH = 14  # characters
_Key = QKeySequence.StandardKey
_Role = Qt.ItemDataRole
_Index = QModelIndex | QPersistentModelIndex
_TEXT, _ALIGNMENT, _COLOUR = (
    int(role) for role in (_Role.DisplayRole, _Role.TextAlignmentRole, _Role.ForegroundRole)
)
_TIP = int(_Role.ToolTipRole)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _QueryTableModel(QAbstractTableModel):
    def __init__(self, parent: QTableView, descriptions: Mapping[str, str]) -> None:
        super().__init__(parent)
        self.table = TextTable((), ())
        self.titles: list[str] = []
        self.flagged: frozenset[int] = frozenset()
        self.descriptions = descriptions
        self.is_stale = False

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.table.header)

    def data(self, index: _Index, role: int = _TEXT) -> object:
        if role == _TEXT:
            row, column = index.row(), index.column()
            is_flagged = not column and row in self.flagged
            return self.table.rows[row][column] + (FLAG if is_flagged else "")
        if role == _ALIGNMENT:
            return self._get_alignment(index.column())
        if role == _COLOUR and (self.is_stale or index.row() in self.flagged):
            return QColor(
                get_current_theme().muted if self.is_stale else get_current_theme().warning
            )
        if role == _TIP:
            texts, column = self.table.rows[index.row()], index.column()
            description = self.descriptions.get(texts[0]) or self._get_description(column)
            return escape_tooltip(
                f"{texts[column]}. {description}" if texts[column] else description
            )
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> object:
        if role not in (_TEXT, _ALIGNMENT, _TIP) or orientation != Qt.Orientation.Horizontal:
            return None
        if role == _TIP:
            return escape_tooltip(f"{self.table.header[section]}. {self._get_description(section)}")
        return self.titles[section] if role == _TEXT else self._get_alignment(section)

    def _get_alignment(self, column: int) -> Qt.AlignmentFlag:
        return _RIGHT if column else _LEFT

    def _get_description(self, column: int) -> str:
        name = self.table.header[column]
        return next(
            (text for suffix, text in self.descriptions.items() if name.endswith(suffix)), ""
        )


class QueryTableView(QTableView):
    copy_requested = Signal()
    paste_requested = Signal()
    removal_requested = Signal()

    def __init__(self, query_type: QueryType) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(capitalize_text(query_type.name))
        self._cells = _QueryTableModel(self, query_type.descriptions)
        self._removable = query_type.remove_rows is not None
        self._has_sample_names = query_type is UNKNOWNS
        self._widths: list[tuple[int, int]] = []  # minimum and preferred
        self.setModel(self._cells)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)

    @property
    def preferred_width(self) -> int:
        scrolls = len(self._cells.table.rows) > _MAX_VISIBLE_ROWS
        bar = self.verticalScrollBar().sizeHint().width() if scrolls else 0
        return sum(preferred for _, preferred in self._widths) + bar + 2 * self.frameWidth()

    @property
    def selected_rows(self) -> list[int]:
        return list_selected_rows(self)

    def show_table(self, table: TextTable, flagged: frozenset[int]) -> None:
        cells = self._cells
        shape_changed = (table.header, len(table.rows)) != (
            cells.table.header,
            len(cells.table.rows),
        )
        if shape_changed:
            cells.beginResetModel()
            cells.titles, self._widths = list(table.header), []
        cells.table, cells.flagged, cells.is_stale = table, flagged, False
        if shape_changed:
            cells.endResetModel()
        if (widths := self._measure_columns()) != self._widths:
            self._widths = widths
            self._resize_columns()
        self.viewport().update()

    def copy_selection(self) -> None:
        self.copy_requested.emit()

    def mark_stale(self) -> None:
        self._cells.is_stale = True
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_columns()

    def event(self, event: QEvent) -> bool:
        """Take the copy, paste and select-all shortcuts, which otherwise go to the data table."""
        keys = _Key.Copy, _Key.Paste, _Key.SelectAll
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and any(map(event.matches, keys)):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_Key.Copy):
            self.copy_requested.emit()
        elif event.matches(_Key.Paste):
            self.paste_requested.emit()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self._removable:
            self.removal_requested.emit()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = create_popup_menu(self)
        menu.addAction(tr("&Copy"), self.copy_requested.emit)
        if self._removable and self.selected_rows:
            menu.addAction(tr("&Remove"), self.removal_requested.emit)
        menu.popup(event.globalPos())

    def _measure_columns(self) -> list[tuple[int, int]]:
        """Measure the columns.

        They only grow while the row count is constant, so a drag causes no jitter.
        """
        cells, advance, widths = self._cells, self.fontMetrics().horizontalAdvance, []
        for column, texts in enumerate(zip(*cells.table.rows, strict=True)):
            content = advance(max(texts, key=len) + (FLAG if cells.flagged and not column else ""))
            minimum = content
            if not column and self._has_sample_names:
                minimum, content = min(content, _MAX_NAME_WIDTH // 2), min(content, _MAX_NAME_WIDTH)
            minimum = max(minimum, _MIN_COLUMN_WIDTH)
            title = min(
                max(map(advance, _wrap_heading(cells.table.header[column]))), _MAX_TITLE_WIDTH
            )
            preferred = max(minimum, content, title)
            widths.append((minimum + _PADDING, preferred + _PADDING))
        before = self._widths or widths
        return [(max(a, c), max(b, d)) for (a, b), (c, d) in zip(widths, before, strict=True)]

    def _resize_columns(self) -> None:
        """Distribute the width, shrinking headings and names before numbers."""
        extra_width = self.width() - self.preferred_width
        shrinkable_width = sum(preferred - minimum for minimum, preferred in self._widths)
        shrink_fraction = min(max(-extra_width, 0) / (shrinkable_width or 1), 1)
        extra_per_column, remainder = divmod(max(extra_width, 0), len(self._widths) or 1)
        for column, (minimum, preferred) in enumerate(self._widths):
            width = (
                int(preferred - shrink_fraction * (preferred - minimum))
                + extra_per_column
                + (0 if column else remainder)
            )
            self._cells.titles[column] = "\n".join(
                self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, width - 8)
                for line in _wrap_heading(self._cells.table.header[column])
            )
            self.setColumnWidth(column, width)
        if self._widths:
            self._cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(self._widths) - 1)
        rows = min(len(self._cells.table.rows), _MAX_VISIBLE_ROWS)
        height = rows * self.verticalHeader().defaultSectionSize() + 2 * self.frameWidth()
        if extra_width + shrinkable_width < 0:
            height += self.horizontalScrollBar().sizeHint().height()
        self.setFixedHeight(height + self.horizontalHeader().sizeHint().height())


def _wrap_heading(name: str) -> list[str]:
    """Wrap a long heading onto two lines, with any unit on the second."""
    if len(name) <= _MAX_LINE_LENGTH:
        return [name]
    if name.endswith(" ± SE"):
        return [name.removesuffix(" ± SE"), "± SE"]
    return name.rsplit(" ", 1) if name.endswith(")") and ", " not in name else name.split(" ", 1)
