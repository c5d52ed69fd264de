"""Remove what is not part of the table: blanks, repeated headers and a second table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from regress_gui.core.data.block import EXCLUDED, Block, Cells
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files.inference.builder import TableContents
from regress_gui.files.inference.column_format import ColumnFormat
from regress_gui.files.layout.blocks import OTHER_TABLE_REASON, describe_other_table
from regress_gui.files.layout.names import normalize_name
from regress_gui.files.options import ONE_COLUMN_NOTE
from regress_gui.files.parsing.cell_format import CellFormat
from regress_gui.files.parsing.markers import is_missing
from regress_gui.i18n.messages import tr

RUN_COLUMN = "Run"

_REPEAT_REASON = tr("repeats the header")
_NUMBERS = ColumnFormat(CellFormat.POINT)


def remove_blanks(contents: TableContents) -> TableContents:
    """Remove blank rows and blank unnamed columns, leaving at least two columns."""
    retained = [
        index
        for index, name in enumerate(contents.names)
        if name or not all(block.cells[index].find_blanks().all() for block in contents.blocks)
    ]
    padding = range(len(retained), 2)
    blocks = []
    for block in contents.blocks:
        cells = (
            *(block.cells[i] for i in retained),
            *(Cells.create_blank(len(block)) for _ in padding),
        )
        block = block if cells == block.cells else replace(block, cells=cells)
        if not any(column.is_complete for column in cells):
            blank = reduce(np.logical_and, map(Cells.find_blanks, cells))
            block = block.take_rows(~blank) if blank.any() else block
        blocks += block.split_rows()
    names = [contents.names[i] for i in retained] + ["" for _ in padding]
    formats = [contents.column_formats[i] for i in retained] + [_NUMBERS for _ in padding]
    hidden = frozenset(n for n, index in enumerate(retained) if index in contents.hidden_columns)
    contents = replace(
        contents, names=names, column_formats=formats, blocks=blocks, hidden_columns=hidden
    )
    return contents.with_note(ONE_COLUMN_NOTE) if padding else contents


def remove_lines(contents: TableContents, reasons: Mapping[int, str]) -> TableContents:
    """Move the rows on the lines in `reasons` to the skipped lines."""
    if not reasons:
        return contents
    lines, blocks, skipped = np.array(sorted(reasons)), [], list(contents.skipped)
    for block in contents.blocks:
        is_removed = lines[lines.searchsorted(block.lines).clip(max=len(lines) - 1)] == block.lines
        for row in np.flatnonzero(is_removed).tolist():
            line = int(block.lines[row])
            skipped.append(SkippedLine(line, reasons[line], _format_row(contents, block, row)))
        blocks += (block.take_rows(~is_removed) if is_removed.any() else block).split_rows()
    return replace(contents, blocks=blocks, skipped=skipped)


def _format_row(contents: TableContents, block: Block, row: int) -> str:
    pairs = zip((cells[row] for cells in block.cells[:20]), contents.column_formats, strict=False)
    texts = (c if isinstance(c, str) else format_cell(c, f.column_type) for c, f in pairs)
    return ", ".join(texts)[:200]


def keep_first_table(contents: TableContents) -> TableContents:
    """Number the runs between repeats of the header, and truncate at another table's header."""
    types = [column_format.column_type for column_format in contents.column_formats]
    value_columns = [index for index, t in enumerate(types) if t is not ColumnType.TEXT][:20]
    value_columns = [index for index in value_columns if contents.names[index]] or value_columns
    header = [Column(contents.names[index]) for index in value_columns]
    repeats: dict[int, str] = {}
    for index, block in enumerate(contents.blocks if len(value_columns) > 1 else []):
        first, second = (block.cells[column].codes for column in value_columns[:2])
        if first is None or second is None:
            continue
        for row in np.flatnonzero((first > 0) & (second > 0)).tolist():
            names = (Column(normalize_name(str(block.cells[i][row]))) for i in value_columns)
            line = int(block.lines[row])
            if all(
                new.quantity.casefold() == old.quantity.casefold() and new.unit in ("", old.unit)
                for new, old in zip(names, header, strict=True)
            ):
                repeats |= {line: _REPEAT_REASON} | _find_run_titles(block, row, value_columns)
            elif line - 1 not in repeats and _is_table_header(block, row, value_columns):
                blocks = contents.blocks[:index] + block.take_rows(slice(row)).split_rows()
                skipped = [other for other in contents.skipped if other.line < line]
                skipped.append(
                    SkippedLine(line, OTHER_TABLE_REASON, _format_row(contents, block, row))
                )
                contents = replace(contents, blocks=blocks, skipped=skipped)
                return _add_run_column(contents.with_note(describe_other_table(line)), repeats)
    return _add_run_column(contents, repeats)


def _find_run_titles(block: Block, header_row: int, value_columns: list[int]) -> dict[int, str]:
    """Return a reason for each line just above `header_row` that has text and no point."""
    first, second = (block.cells[index] for index in value_columns[:2])
    titles, row = {}, header_row - 1
    while row >= 0 and isinstance(first[row], str) and (first[row] or isinstance(second[row], str)):
        titles[int(block.lines[row])] = tr("a title between two runs")
        row -= 1
    return titles


def _add_run_column(contents: TableContents, reasons: Mapping[int, str]) -> TableContents:
    """Remove the lines in `reasons`; number the runs if one repeats the header between two rows."""
    blocks = (contents := remove_lines(contents, reasons)).blocks
    inner_lines = range(blocks[0].lines[0], blocks[-1].lines[-1]) if blocks else range(0)
    starts = sorted(n for n in reasons if reasons[n] == _REPEAT_REASON and n in inner_lines)
    if not starts:
        return contents
    return replace(
        contents,
        names=[*contents.names, RUN_COLUMN],
        column_formats=[*contents.column_formats, _NUMBERS],
        blocks=[
            replace(b, cells=(*b.cells, Cells(np.searchsorted(starts, b.lines) + 1.0)))
            for b in blocks
        ],
    )


def exclude_lines(contents: TableContents, lines: Collection[int], reason: str) -> TableContents:
    """Exclude the rows on `lines` from the fit."""
    blocks = []
    for block in contents.blocks:
        if lines and len(rows := np.flatnonzero(np.isin(block.lines, list(lines)))):
            flags = block.flags.copy()
            flags[rows] = EXCLUDED
            reasons = block.reasons.replace_rows(rows, Cells.from_values([reason]))
            block = replace(block, flags=flags, reasons=reasons)
        blocks.append(block)
    return replace(contents, blocks=blocks)


def _is_table_header(block: Block, row: int, value_columns: list[int]) -> bool:
    """Return whether `row` has distinct names, follows a gap or title, and precedes values."""
    cells = [block.cells[index][row] for index in value_columns]
    names = {cell for cell in cells[:2] if isinstance(cell, str) and not is_missing(cell)}
    if len(names) < 2 or row == 0 or not all(isinstance(cell, str) for cell in cells):
        return False
    first, second = (block.cells[index].values for index in value_columns[:2])
    is_separated = block.lines[row] > block.lines[row - 1] + 1 or np.isnan(second[row - 1])
    complete = ~np.isnan(first + second)
    return bool(is_separated and complete[:row].any() and complete[row + 1 : row + 3].any())
