"""Fill down, Fill series and Find."""

import math
from functools import partial

import numpy as np
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QInputDialog,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.data.block import Block
from regress_gui.core.data.search import find_next_cell
from regress_gui.core.document.document import Document
from regress_gui.core.document.fill import MAX_FILLED_ROWS, create_series, fill_down
from regress_gui.core.document.paste import paste_block
from regress_gui.files.parsing.cell import parse_entry, parse_local_cell
from regress_gui.i18n.messages import tr
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS
from regress_gui.ui.table.painting import get_selected_ranges
from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.fields import create_dialog_buttons
from regress_gui.ui.widgets.layouts import add_form_rows


class CellCommands:
    def __init__(self, table: TableView) -> None:
        self._table, self._workspace = table, table.workspace
        self._search_text = ""

    def fill_down(self) -> None:
        """Fill each selected block from its first row; a single row, from the row above."""
        model = self._table.cells
        blocks = [
            (
                model.get_rows(
                    max(block.top() - 1, 0) if block.height() == 1 else block.top(), block.bottom()
                ),
                section - 1,
            )
            for block in get_selected_ranges(self._table)
            for section in range(block.left(), block.right() + 1)
            if model.is_editable(section)
        ]

        def fill_blocks(document: Document) -> Document:
            for rows, column in blocks:
                document = fill_down(document, rows, column) if len(rows) > 1 else document
            return document

        filled_rows = np.concatenate([NO_ROWS, *(rows[1:] for rows, _ in blocks)])
        self._workspace.apply_edit(
            tr("Fill down"),
            fill_blocks,
            copied_rows=len(filled_rows),
            on_finished=lambda: self._workspace.rows_entered.emit(filled_rows),
        )

    def fill_series(self) -> None:
        """Prompt for a series, and put it from the current cell down, adding rows as needed."""
        model, current = self._table.cells, self._table.currentIndex()
        section = current.column() if model.is_editable(current.column()) else 1
        dialog = FillSeriesDialog(self._table)
        is_accepted, texts, count = (
            dialog.exec(),
            (dialog.start.text(), dialog.step.text()),
            dialog.count.value(),
        )
        dialog.deleteLater()
        if not is_accepted or (column := model.get_column(section)) is None:
            return
        start, step = parse_entry(texts[0], column.column_type), parse_entry(texts[1])
        if isinstance(start, str) or isinstance(step, str):
            self._workspace.error_reported.emit(
                tr(
                    "The start must be a {column_type}, and the step a number. Nothing "
                    "was changed.",
                    column_type=column.column_type.label,
                )
            )
            return
        rows = model.sorting.order.to_rows(np.arange(count) + max(current.row(), 0))
        self._workspace.apply_edit(
            tr("Fill series"),
            lambda document: paste_block(
                document,
                rows,
                section - 1,
                [column],
                Block.from_cells([create_series(start, step, count)]),
            ),
            copied_rows=count,
            on_finished=lambda: self._workspace.rows_entered.emit(rows),
        )

    def find_text(self) -> None:
        text, is_accepted = QInputDialog.getText(
            self._table, tr("Find"), tr("Text, number or column name:"), text=self._search_text
        )
        if is_accepted and text.strip():
            self._search_text = text.strip()
            self.find_next()

    def find_next(self) -> None:
        if not (text := self._search_text):
            self.find_text()
            return
        workspace, current = self._workspace, self._table.currentIndex()
        table, rows = (
            workspace.document.table,
            self._table.cells.get_rows(max(current.row(), 0), current.row()),
        )
        after = (
            (int(rows[0]), current.column() - 1)
            if len(rows) and len(workspace.selection)
            else (0, -1)
        )
        cells = (parse_local_cell(text, column.column_type) for column in table.columns)
        values = [math.nan if isinstance(cell, str) else cell for cell in cells]

        def show_match(match: tuple[int, int] | None) -> None:
            headers = (
                (0, index)
                for index, column in enumerate(table.columns)
                if text.casefold() in column.name.casefold()
            )
            if (match := match or next(headers, None)) is None:
                workspace.status_message.emit(tr("“{text}” was not found.", text=text))
            elif workspace.document.table is table:
                self._table.go_to_cell(*match)
                workspace.status_message.emit(tr("F3 finds the next."))

        is_small = len(table) * len(table.columns) <= MAX_SYNCHRONOUS_ROWS
        workspace.jobs.start(
            "finding",
            partial(find_next_cell, table, text, values, after),
            show_match,
            label=tr("Finding"),
            is_synchronous=is_small,
        )


class FillSeriesDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Fill series"))
        self.start, self.step = QLineEdit("1"), QLineEdit("1")
        self.step.setToolTip(tr("For dates and times, in seconds."))
        self.count = QSpinBox(minimum=1, maximum=MAX_FILLED_ROWS, value=10)
        form = QFormLayout(self)
        add_form_rows(
            form, (tr("&Start"), self.start), (tr("S&tep"), self.step), (tr("&Rows"), self.count)
        )
        form.addRow(create_dialog_buttons(self))
        self.start.selectAll()
