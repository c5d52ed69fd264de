"""Paste a block of cells into a table, adding rows and columns as needed."""

from collections.abc import Sequence

import numpy as np

from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.block import EXCLUDED, Block, Cells
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.data.table import Table
from regress_gui.core.document import column_edits, row_edits
from regress_gui.core.document.document import Document


def paste_block(
    document: Document,
    rows: RowIndices,
    first_column: int,
    columns: Sequence[Column],
    block: Block,
    *,
    has_header: bool = False,
) -> Document:
    """Paste `block` at `rows`, in any order, starting at `first_column`. A single row is broadcast.

    An empty column takes the pasted column's type and, if `has_header`, its name.
    """
    cells = {}
    for index, (column, pasted) in enumerate(zip(columns, block.cells, strict=True), first_column):
        if index == len(document.table.columns):
            document = column_edits.add_column(document)
        table = document.table
        if is_column_empty(table, index) and not table.columns[index].formula:
            is_model_column = any(index in (*model.x, model.y) for model in document.models)
            if column.column_type is not ColumnType.TEXT or not is_model_column:
                document = column_edits.set_column_type(document, index, column.column_type)
            if has_header and all(other.name != column.name for other in table.columns):
                document = column_edits.rename_column(document, index, column.name)
        cells[index] = _convert_cells(
            pasted, column.column_type, document.table.columns[index].column_type
        )
    row_count = len(document.table)
    document = row_edits.insert_blank_rows(
        document, row_count, max(int(rows.max()) + 1 - row_count, 0)
    )
    order = np.argsort(rows)
    if len(block) > 1:
        cells = {index: column.take_rows(order) for index, column in cells.items()}
    document = row_edits.set_cells(document, rows[order], cells)
    for offset in map(int, np.flatnonzero(block.flags & EXCLUDED)):
        document = row_edits.set_excluded(
            document, rows[offset : offset + 1], is_excluded=True, reason=str(block.reasons[offset])
        )
    return document


def is_column_empty(table: Table, column: int) -> bool:
    cells = (block.cells[column] for block in table.blocks)
    return all(c.extent[0] > c.extent[1] and (c.codes is None or not c.codes.any()) for c in cells)


def _convert_cells(cells: Cells, source_type: ColumnType, target_type: ColumnType) -> Cells:
    """Convert `cells` to text if their type differs from `target_type`, so they are not misread."""
    if source_type is target_type or (
        source_type is ColumnType.TEXT and target_type is ColumnType.NUMBER
    ):
        return cells
    values = (cells[row] for row in range(len(cells)))
    return Cells.from_values(
        [cell if isinstance(cell, str) else format_cell(cell, source_type) for cell in values]
    )
