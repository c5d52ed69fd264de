"""A table of results."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView, QTableWidget, QTableWidgetItem

from regress_gui.files.parsing.markers import escape_cell
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import sanitize_text
from regress_gui.present.results.tables import TextTable
from regress_gui.ui.widgets.labels import escape_tooltip

_DESCRIPTIONS = {
    tr("Estimate ± SE"): tr("The coefficient, ± one standard error."),
    tr("Scaled SE"): tr("The standard error scaled by √(χ²/dof) to match the scatter."),
    "t": tr("The estimate in units of its standard error."),
    "z": tr("The estimate in units of its standard error."),
    "p": tr("The chance of a result this far from zero, if the term had no effect."),
    "VIF": tr("How many times the other x columns inflate this coefficient's variance."),
    "df": tr("Degrees of freedom."),
    tr("Sum of squares"): tr("The variation that the term explains, given those above it."),
    tr("Mean square"): tr("The sum of squares per degree of freedom."),
    "F": tr("The term's mean square against that of the residuals."),
}


class TextTableView(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._table = TextTable((), ())
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        style_result_table(self)

    def show_table(self, table: TextTable) -> None:
        old, self._table = self._table, table
        shape_changed = (table.header, len(table.rows)) != (old.header, len(old.rows))
        if shape_changed:
            self._rebuild_items(table)
        for row, texts in enumerate(table.rows):
            for column, text in enumerate(texts):
                if (shape_changed or text != old.rows[row][column]) and (
                    item := self.item(row, column)
                ):
                    item.setText(text)
        for column, texts in enumerate(zip(table.header, *table.rows, strict=True)):
            width = min(self.fontMetrics().horizontalAdvance(max(texts, key=len)) + 20, 280)
            if shape_changed or width > self.columnWidth(column):
                self.setColumnWidth(column, width)

    def copy_selection(self) -> None:
        """Copy the selected cells; with none or all selected, the whole table with its header."""
        indices = self.selectedIndexes()
        rows, columns = sorted({i.row() for i in indices}), sorted({i.column() for i in indices})
        lines = [[self._table.rows[row][column] for column in columns] for row in rows]
        if len(indices) in (0, self.rowCount() * self.columnCount()):
            lines = [list(self._table.header), *map(list, self._table.rows)]
        cells = (
            [escape_cell(sanitize_text(text), among_values=False) for text in line]
            for line in lines
        )
        QApplication.clipboard().setText("\n".join(map("\t".join, cells)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_selection()
        else:
            super().keyPressEvent(event)

    def _rebuild_items(self, table: TextTable) -> None:
        self.clear()
        self.setRowCount(len(table.rows))
        self.setColumnCount(len(table.header))
        for column, name in enumerate(table.header):
            alignment = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
            title = QTableWidgetItem(name)
            title.setToolTip(escape_tooltip(_DESCRIPTIONS.get(name, "")))
            title.setTextAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
            self.setHorizontalHeaderItem(column, title)
            for row in range(len(table.rows)):
                item = QTableWidgetItem()
                item.setTextAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
                self.setItem(row, column, item)


def style_result_table(view: QTableView) -> None:
    view.setFrameShape(QTableView.Shape.NoFrame)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.setTabKeyNavigation(False)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setAlternatingRowColors(True)
    view.horizontalHeader().setHighlightSections(False)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 5)
