"""A read-only table of text, with columns as wide as their values, for any number of rows."""

from heapq import nlargest

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
)
from PySide6.QtGui import QColor, QPalette, QPixmap
from PySide6.QtWidgets import QTableView

from regress_gui.present.results.tables import EMPTY_TABLE, TextTable
from regress_gui.ui.widgets.appearance import blend_colours, get_current_theme
from regress_gui.ui.widgets.labels import escape_tooltip

type _Index = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_TEXT, _ALIGNMENT, _COLOUR, _TOOLTIP = (
    int(role)
    for role in (
        _Role.DisplayRole,
        _Role.TextAlignmentRole,
        _Role.ForegroundRole,
        _Role.ToolTipRole,
    )
)
_DECORATION = int(_Role.DecorationRole)
ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MAX_NAME_WIDTH = 230
_PADDING = 20
INDENT = 12


class _TextTableModel(QAbstractTableModel):
    table = EMPTY_TABLE
    is_stale = False

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: _Index | None = None) -> int:
        return len(self.table.header)

    def data(self, index: _Index, role: int = _TEXT) -> object:
        table = self.table
        if role == _TEXT:
            return table.rows[index.row()][index.column()]
        if role == _ALIGNMENT:
            return self._get_alignment(index.column())
        if role == _DECORATION:
            return self._get_indent(index.column())
        if role == _COLOUR and self.is_stale:
            return QColor(get_current_theme().muted)
        if role == _COLOUR and table.get_row_info(index.row()).is_flagged:
            return QColor(get_current_theme().warning)
        if role == _TOOLTIP:
            description = table.get_row_info(index.row()).description
            return self._get_tooltip(index.data(), index.column(), description)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> object:
        if role == _DECORATION and orientation == Qt.Orientation.Horizontal:
            return self._get_indent(section)
        if role not in (_TEXT, _ALIGNMENT, _TOOLTIP) or orientation != Qt.Orientation.Horizontal:
            return None
        if role == _TOOLTIP:
            return self._get_tooltip(self.table.header[section], section)
        return self.table.header[section] if role == _TEXT else self._get_alignment(section)

    def _get_alignment(self, column: int) -> Qt.AlignmentFlag:
        return ALIGN_LEFT if column in self.table.text_columns else ALIGN_RIGHT

    def _get_indent(self, column: int) -> QPixmap | None:
        return create_indent() if column in self.table.text_columns else None

    def _get_tooltip(self, text: str, column: int, description: str = "") -> str:
        if not description and self.table.descriptions:
            description = self.table.descriptions[column]
        return escape_tooltip(". ".join(filter(None, (text, description))))


class StyledTableView(QTableView):
    """The appearance that all tables of results share."""

    def __init__(self, model: QAbstractTableModel) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        # With the view's selection, the header would read the flags of every selected cell.
        self.horizontalHeader().setSelectionModel(QItemSelectionModel(model, self))
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self._apply_theme()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._apply_theme()
        super().changeEvent(event)

    def _apply_theme(self) -> None:
        """Tint selected rows as the data table does, so that a series' colour stays visible."""
        theme, palette = get_current_theme(), QPalette()
        tint = blend_colours(theme.background, theme.point, 0.22)
        palette.setColor(QPalette.ColorRole.Highlight, tint)
        palette.setColor(QPalette.ColorRole.HighlightedText, QColor(theme.text))
        self.setPalette(palette)


class TextTableView(StyledTableView):
    def __init__(self, name: str = "") -> None:
        super().__init__(cells := _TextTableModel())
        self._cells = cells
        self.setAccessibleName(name)
        self.horizontalHeader().setSectionsClickable(False)

    @property
    def table(self) -> TextTable:
        return self._cells.table

    def show_table(self, table: TextTable) -> None:
        """Show `table`. While its shape stays, columns only grow, so a drag causes no jitter."""
        cells, old = self._cells, self.table
        has_new_shape = (table.header, len(table.rows)) != (old.header, len(old.rows))
        if has_new_shape:
            cells.beginResetModel()
        cells.table, cells.is_stale = table, False
        if has_new_shape:
            cells.endResetModel()
        measure = self.fontMetrics().horizontalAdvance
        for column, (heading, *texts) in enumerate(zip(table.header, *table.rows, strict=True)):
            width = max(map(measure, nlargest(8, texts, key=len)), default=0)
            if not column:
                width = min(width, _MAX_NAME_WIDTH)
            width = max(width, min(measure(heading), _MAX_NAME_WIDTH)) + _PADDING
            if column in table.text_columns:
                width += INDENT
            if has_new_shape or width > self.columnWidth(column):
                self.setColumnWidth(column, width)
        self.viewport().update()

    def mark_stale(self) -> None:
        self._cells.is_stale = True
        self.viewport().update()

    def measure_content(self, max_rows: int) -> QSize:
        """Return the size of all columns and of up to `max_rows` rows, without scroll bars."""
        header, row_height = self.horizontalHeader(), self.verticalHeader().defaultSectionSize()
        row_count = min(len(self.table.rows), max_rows)
        return QSize(header.length(), header.sizeHint().height() + row_count * row_height)


def create_indent() -> QPixmap:
    """Return a blank decoration, which sets text apart from the numbers on its left."""
    pixmap = QPixmap(INDENT // 2, 1)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap
