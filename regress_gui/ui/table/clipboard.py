"""Copying, clearing and pasting blocks of cells."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QApplication

from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document import row_edits
from regress_gui.core.document.document import Document, create_document, detach_sources
from regress_gui.core.document.fits import adapt_time_units
from regress_gui.core.document.paste import paste_block
from regress_gui.core.regression.observations import read_row_means
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError, ReadOptions
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands.row_commands import estimate_copied_rows
from regress_gui.ui.state.workspace import EDIT_JOB, MAX_SYNCHRONOUS_ROWS, Workspace
from regress_gui.ui.table.computed import ComputedColumn
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.sorting import USE
lazy from regress_gui.files.formats.csv_writer import format_tsv
lazy from regress_gui.files.paste import apply_locale, read_pasted
lazy from regress_gui.files.plate_map import MAX_WELL_COUNT, arrange_as_column
lazy from regress_gui.files.reader import ReadResult
lazy from regress_gui.files.reader import read_table as read_file

_Pasted = tuple[tuple[Column, ...], bool, Block]


def copy_cells(model: TableModel, rows: RowIndices, sections: Sequence[int]) -> None:
    """Copy at full precision, with the column names if every row is copied."""
    scene = model.workspace.scene
    table, keys = scene.table, [model.keys[s] for s in sections if model.keys[s] != USE]

    def format_cells(_progress: Progress) -> str:
        block = table.take_rows(rows)
        observations = read_row_means(block, table.columns, scene.model, rows)
        columns = [
            Column(k.name) if isinstance(k, ComputedColumn) else table.columns[k] for k in keys
        ]
        cells = [
            Cells(k.compute(scene, observations))
            if isinstance(k, ComputedColumn)
            else block.cells[k]
            for k in keys
        ]
        return format_tsv(columns, Block.from_cells(cells), header=len(rows) == len(table) > 1)

    if keys and len(rows):
        is_synchronous = len(rows) * len(keys) <= MAX_SYNCHRONOUS_ROWS
        on_success = QApplication.clipboard().setText
        model.workspace.jobs.start(
            "copying", format_cells, on_success, label=tr("Copying"), is_synchronous=is_synchronous
        )


def clear_cells(model: TableModel, blocks: Sequence[tuple[RowIndices, range]]) -> None:
    """Blank each block of rows and sections."""
    blank_cells = [
        (
            rows,
            {
                section - 1: Cells.from_values([""])
                for section in sections
                if model.is_editable(section)
            },
        )
        for rows, sections in blocks
    ]

    def apply_change(document: Document) -> Document:
        for rows, columns in blank_cells:
            if columns:
                document = row_edits.set_cells(document, np.sort(rows), columns)
        return document

    row_count = sum(estimate_copied_rows(model.workspace, rows) for rows, _ in blocks)
    model.workspace.apply_edit(tr("Clear cells"), apply_change, copied_rows=row_count)


def paste_text(
    model: TableModel, text: str, positions: range, section: int, options: ReadOptions = AUTOMATIC
) -> None:
    """Paste at the first of `positions`; a single row is repeated down all of them."""
    workspace, table = model.workspace, model.workspace.document.table
    first_column = min(max(section - 1, 0), len(table.columns))
    options = apply_locale(text, options)
    if first_column < len(table.columns) and positions.start < len(table) <= MAX_WELL_COUNT:
        rows = model.sorting.order.to_rows(np.arange(len(table))).tolist()
        if column := arrange_as_column(text, table, rows, first_column):
            text, positions = column, range(1)
            options = replace(options, separator="\t", header_row=0)

    def apply_paste(pasted: _Pasted) -> None:
        columns, has_header, block = pasted
        table = workspace.document.table
        paste_cells = partial(_paste_cells, model, pasted, positions, first_column)
        is_table = not first_column and len(block) > 1 and len(columns) > 2 - has_header
        if is_table and not len(table) and table.columns == create_document().table.columns:
            _import_text(workspace, text, options)
        elif not first_column and _covers_source(workspace.document, pasted, positions.start):
            workspace.table_pasted.emit(text, paste_cells)
        elif len(block):
            paste_cells()

    read_again = partial(paste_text, model, text, positions, section)
    _start_reading(workspace, text, partial(read_pasted, text, options), apply_paste, read_again)


def _covers_source(document: Document, pasted: _Pasted, position: int) -> bool:
    """Return whether `pasted` is a whole table, at the top of data that came from a file."""
    columns, has_header, block = pasted
    if not document.flags_mouse_edits or min(len(block), len(columns)) < 2:
        return False
    if has_header:
        return position in (0, len(document.table))
    width = sum(not column.formula for column in document.table.columns)
    return not position and len(columns) >= width and 2 * len(block) >= len(document.table)


def _paste_cells(model: TableModel, pasted: _Pasted, positions: range, first_column: int) -> None:
    workspace, (columns, has_header, block) = model.workspace, pasted
    count = len(positions) if len(block) == 1 else len(block)
    rows = model.sorting.order.to_rows(np.arange(positions.start, positions.start + count))

    def apply_change(document: Document) -> Document:
        result = paste_block(document, rows, first_column, columns, block, has_header=has_header)
        return result if len(document.table) else adapt_time_units(result)

    workspace.apply_edit(
        tr("Paste"),
        apply_change,
        copied_rows=max(count * len(columns), estimate_copied_rows(workspace, rows)),
        on_finished=lambda: workspace.rows_entered.emit(rows[rows < len(workspace.document.table)]),
    )


def _import_text(workspace: Workspace, text: str, options: ReadOptions) -> None:
    """Replace the document with the table in `text`, read like a file."""
    read_again = partial(_import_text, workspace, text)

    def apply_result(result: ReadResult) -> None:
        def on_finished() -> None:
            workspace.rows_entered.emit(np.arange(len(workspace.document.table)))
            workspace.text_imported.emit(result, options, read_again)

        workspace.apply_edit(
            tr("Paste"),
            lambda _: adapt_time_units(detach_sources(result.document)),
            copied_rows=len(result.document.table) * len(result.document.table.columns),
            on_finished=on_finished,
        )

    read_text = partial(read_file, text.encode(errors="replace"), options, name=tr("Pasted data"))
    _start_reading(workspace, text, read_text, apply_result, read_again)


def _start_reading[T](
    workspace: Workspace,
    text: str,
    read_text: Callable[[Progress], T],
    on_success: Callable[[T], None],
    read_again: Callable[[ReadOptions], None],
) -> None:
    """Run `read_text` as a job; if `text` is ambiguous, ask for options and `read_again`."""

    def on_error(refusal: Refusal) -> None:
        if isinstance(refusal, AmbiguousInputError):
            workspace.ambiguity_found.emit(text.encode(), refusal, read_again)
        else:
            workspace.error_reported.emit(str(refusal))

    is_synchronous = len(text) <= MAX_SYNCHRONOUS_ROWS
    workspace.jobs.start(
        EDIT_JOB,
        read_text,
        on_success,
        on_error=on_error,
        label=tr("Pasting"),
        is_synchronous=is_synchronous,
    )
