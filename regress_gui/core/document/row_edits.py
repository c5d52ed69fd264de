"""Row edits. Each returns a new document that shares every unchanged block.

`rows` are always ascending and without repeats.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS, Mask, RowIndices
from regress_gui.core.data.block import ADDED_BY_MOUSE, EXCLUDED, MOVED_BY_MOUSE, Block, Cell, Cells
from regress_gui.core.data.column import format_cell
from regress_gui.core.data.diff import record_deletion
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.core.document.formula_columns import evaluate_formulas
from regress_gui.i18n.messages import tr

# Rows are appended to the last block only below this length, which bounds the undo memory.
_MAX_APPEND_ROWS = 2_048


def set_cells(
    document: Document, rows: RowIndices, columns: Mapping[int, Cells], *, by_mouse: bool = False
) -> Document:
    """Set the cells at `rows` of each column. A single cell is broadcast."""
    table = document.table
    for index in columns:
        if table.columns[index].formula:
            raise Refusal(
                tr(
                    "“{column}” is computed by a formula. Edit its inputs.",
                    column=table.columns[index].name,
                )
            )
    consumed_count = 0

    def edit_block(block: Block, offsets: RowIndices) -> Block:
        nonlocal consumed_count
        for index, cells in columns.items():
            part = (
                cells
                if len(cells) == 1
                else cells.take_rows(slice(consumed_count, consumed_count + len(offsets)))
            )
            block = block.with_cells(index, block.cells[index].replace_rows(offsets, part))
        consumed_count += len(offsets)
        if by_mouse and document.flags_mouse_edits:
            flags = block.flags.copy()
            flags[offsets] |= MOVED_BY_MOUSE
            block = replace(block, flags=flags)
        return evaluate_formulas(block, table.columns)

    return _edit_blocks(document, rows, edit_block)


def add_row(document: Document, cells: Mapping[int, Cell], *, by_mouse: bool = False) -> Document:
    """Append a row that is blank but for `cells`."""
    column_indices = range(len(document.table.columns))
    flags = ADDED_BY_MOUSE if by_mouse and document.flags_mouse_edits else 0
    row = Block.from_cells(
        [Cells.from_values([cells.get(index, "")]) for index in column_indices], flags=flags
    )
    return insert_blocks(document, len(document.table), [row])


def insert_blank_rows(document: Document, position: int, row_count: int) -> Document:
    blank = Block.from_cells([Cells.create_blank(row_count)] * len(document.table.columns))
    return insert_blocks(document, position, blank.split_rows())


def insert_blocks(document: Document, position: int, blocks: Sequence[Block]) -> Document:
    """Insert the rows of `blocks` before the row `position`."""
    if not blocks:
        return document
    table = document.table
    inserted = [evaluate_formulas(block, table.columns) for block in blocks]
    index, offset = table.locate_row(position)
    if index == len(table.blocks) and index and len(table.blocks[-1]) < _MAX_APPEND_ROWS:
        index, offset = index - 1, len(table.blocks[-1])
    if offset:
        target = table.blocks[index]
        inserted[0] = Block.concatenate([target.take_rows(slice(offset)), inserted[0]])
        inserted[-1] = Block.concatenate([inserted[-1], target.take_rows(slice(offset, None))])
    parts = (part for block in inserted for part in block.split_rows())
    blocks = (*table.blocks[:index], *parts, *table.blocks[index + bool(offset) :])
    return replace(document, table=Table(table.columns, blocks))


def delete_rows(document: Document, rows: RowIndices) -> Document:
    def edit_block(block: Block, offsets: RowIndices) -> Block:
        keep = np.ones(len(block), bool)
        keep[offsets] = False
        return block.take_rows(keep)

    edited = _edit_blocks(document, rows, edit_block)
    record_deletion(document.table, edited.table, rows)
    return edited


def set_excluded(
    document: Document,
    rows: RowIndices,
    *,
    is_excluded: bool,
    reason: str = "",
    column: int | None = None,
) -> Document:
    """Exclude `rows` from every fit, with an optional `reason`, or include them.

    With `column`, only its cells are excluded; including them also includes their rows.
    """
    reason_cells = Cells.from_values([reason if is_excluded else ""])

    def edit_block(block: Block, offsets: RowIndices) -> Block:
        flags = block.flags.copy()
        if not is_excluded:
            flags[offsets] &= ~np.uint8(EXCLUDED)
        elif column is None:
            flags[offsets] |= EXCLUDED
        for index, cells in enumerate(block.cells):
            if index == column or (
                column is None and not is_excluded and cells.excluded is not None
            ):
                excluded = cells.get_excluded().copy()
                excluded[offsets] = is_excluded
                block = block.with_cells(index, cells.with_excluded(excluded))
        reasons = block.reasons
        if reason_cells.codes is not None or reasons.codes is not None:
            reasons = replace(
                reasons.replace_rows(offsets, reason_cells),
                values=Cells.create_blank(len(block)).values,
            )
        return replace(block, flags=flags, reasons=reasons)

    return _edit_blocks(document, rows, edit_block)


def mark_missing(document: Document, column: int, value: float) -> Document:
    """Replace each `value` in `column` by its text, which is not fitted."""
    rows = np.flatnonzero(document.table.get_values(column) == value)
    return set_cells(document, rows, {column: Cells.from_values([format_cell(value)])})


def find_excluded(table: Table, rows: RowIndices, column: int | None = None) -> Iterator[Mask]:
    """Yield, block by block, which of `rows` are excluded as a whole or in `column`."""
    for index, offsets in table.partition_rows(rows):
        block = table.blocks[index]
        yield (block.flags & EXCLUDED != 0 if column is None else block.get_excluded(column))[
            offsets
        ]


def are_all_excluded(table: Table, rows: RowIndices, column: int | None = None) -> bool:
    return all(mask.all() for mask in find_excluded(table, rows, column))


def is_any_excluded(table: Table, rows: RowIndices, column: int | None = None) -> bool:
    return any(mask.any() for mask in find_excluded(table, rows, column))


def include_all_rows(document: Document) -> Document:
    masks = (
        np.any(
            [block.flags & EXCLUDED, *(c.excluded for c in block.cells if c.excluded is not None)],
            0,
        )
        for block in document.table.blocks
    )
    return set_excluded(
        document, np.flatnonzero(np.concatenate([NO_ROWS, *masks])), is_excluded=False
    )


def _edit_blocks(
    document: Document, rows: RowIndices, edit_block: Callable[[Block, RowIndices], Block]
) -> Document:
    if not len(rows):
        return document
    table = document.table
    blocks = list(table.blocks)
    has_empty_block = False
    for index, offsets in table.partition_rows(rows):
        blocks[index] = edit_block(blocks[index], offsets)
        has_empty_block |= not len(blocks[index])
    remaining_blocks = filter(len, blocks) if has_empty_block else blocks
    return replace(document, table=Table(table.columns, tuple(remaining_blocks)))
