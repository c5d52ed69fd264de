"""Remove what is not part of the table: blanks, repeated headers and a second table."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import reduce

import numpy as np

from regress_gui.core.data.arrays import Mask
from regress_gui.core.data.block import EXCLUDED, Block, Cells
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files.inference.builder import TableContents
from regress_gui.files.inference.column_format import ColumnFormat
from regress_gui.files.layout.names import normalize_name
from regress_gui.files.parsing.cell_format import CellFormat
from regress_gui.files.parsing.markers import is_missing
from regress_gui.i18n.messages import tr

RUN_COLUMN = "Run"
_REPEAT_REASON = tr("repeats the header")


def _find_blanks(cells: Cells) -> Mask:
    blank: Mask = np.isnan(cells.values)
    return blank if cells.codes is None else blank & (cells.codes == 0)


def remove_blanks(contents: TableContents) -> TableContents:
    """Remove blank rows and blank unnamed columns, leaving at least two columns."""
    kept_columns = [
        index
        for index, name in enumerate(contents.names)
        if name or not all(_find_blanks(block.cells[index]).all() for block in contents.blocks)
    ]
    padding_count = max(0, 2 - len(kept_columns))
    blocks = []
    for block in contents.blocks:
        cells = (
            *(block.cells[index] for index in kept_columns),
            *(Cells.create_blank(len(block)),) * padding_count,
        )
        block = block if cells == block.cells else replace(block, cells=cells)
        if not any(column.is_complete for column in cells):
            blank = reduce(np.logical_and, map(_find_blanks, cells))
            block = block.take_rows(~blank) if blank.any() else block
        blocks += block.split_rows()
    names = [contents.names[index] for index in kept_columns] + [""] * padding_count
    column_formats = [contents.column_formats[index] for index in kept_columns] + [
        ColumnFormat(CellFormat.POINT)
    ] * padding_count
    hidden = frozenset(
        n for n, index in enumerate(kept_columns) if index in contents.hidden_columns
    )
    return replace(
        contents, names=names, column_formats=column_formats, blocks=blocks, hidden_columns=hidden
    )


def remove_lines(contents: TableContents, reasons: Mapping[int, str]) -> TableContents:
    """Move the rows on the lines in `reasons` to the skipped lines."""
    if not reasons:
        return contents
    lines = np.array(sorted(reasons))
    blocks, skipped = [], list(contents.skipped)
    for block in contents.blocks:
        is_removed = lines[lines.searchsorted(block.lines).clip(max=len(lines) - 1)] == block.lines
        for row in np.flatnonzero(is_removed).tolist():
            line = int(block.lines[row])
            skipped.append(SkippedLine(line, reasons[line], _format_row(contents, block, row)))
        blocks += (block.take_rows(~is_removed) if is_removed.any() else block).split_rows()
    return replace(contents, blocks=blocks, skipped=skipped)


def _format_row(contents: TableContents, block: Block, row: int) -> str:
    pairs = zip((cells[row] for cells in block.cells[:20]), contents.column_formats, strict=False)
    return ", ".join(c if isinstance(c, str) else format_cell(c, v.column_type) for c, v in pairs)[
        :200
    ]


def keep_first_table(contents: TableContents) -> TableContents:
    """Number the runs between repeats of the header, and truncate at another table's header."""
    value_columns = [
        index
        for index, v in enumerate(contents.column_formats)
        if v.column_type is not ColumnType.TEXT
    ][:20]
    value_columns = [index for index in value_columns if contents.names[index]] or value_columns
    header_names = [Column(contents.names[index]).quantity.casefold() for index in value_columns]
    repeats = {}
    for index, block in enumerate(contents.blocks if len(value_columns) > 1 else []):
        codes = [c for index in value_columns[:2] if (c := block.cells[index].codes) is not None]
        if len(codes) < 2:
            continue
        for row in np.flatnonzero((codes[0] > 0) & (codes[1] > 0)).tolist():
            texts = [str(block.cells[index][row]) for index in value_columns]
            line = int(block.lines[row])
            if [Column(normalize_name(text)).quantity.casefold() for text in texts] == header_names:
                units = [Column(normalize_name(text)).unit for text in texts]
                if all(
                    u in ("", Column(contents.names[index]).unit)
                    for u, index in zip(units, value_columns, strict=True)
                ):
                    repeats[line] = _REPEAT_REASON
                    repeats |= _find_run_titles(block, row, value_columns)
                    continue
            if line - 1 not in repeats and _is_table_header(block, row, value_columns):
                reason = tr("another table starts here; to read it, make this the header row")
                note = SkippedLine(line, reason, _format_row(contents, block, row))
                blocks = contents.blocks[:index] + block.take_rows(slice(row)).split_rows()
                skipped = [other for other in contents.skipped if other.line < line]
                contents = replace(contents, blocks=blocks, skipped=[*skipped, note])
                return _add_run_column(remove_lines(contents, repeats), repeats)
    return _add_run_column(remove_lines(contents, repeats), repeats)


def _find_run_titles(block: Block, header_row: int, value_columns: list[int]) -> dict[int, str]:
    """Return a reason for each line just above `header_row` that has text and no point."""
    first, second = (block.cells[index] for index in value_columns[:2])
    titles, row = {}, header_row - 1
    while row >= 0 and isinstance(first[row], str) and (first[row] or isinstance(second[row], str)):
        titles[int(block.lines[row])] = tr("a title between two runs")
        row -= 1
    return titles


def _add_run_column(contents: TableContents, reasons: Mapping[int, str]) -> TableContents:
    """Append a column that numbers the runs, if a header is repeated between two rows."""
    if not contents.blocks:
        return contents
    first, last = contents.blocks[0].lines[0], contents.blocks[-1].lines[-1]
    starts = np.array(
        sorted(n for n, reason in reasons.items() if reason == _REPEAT_REASON and first < n < last)
    )
    if not len(starts):
        return contents
    blocks = [
        replace(block, cells=(*block.cells, Cells(starts.searchsorted(block.lines) + 1.0)))
        for block in contents.blocks
    ]
    return replace(
        contents,
        names=[*contents.names, RUN_COLUMN],
        column_formats=[*contents.column_formats, ColumnFormat(CellFormat.POINT)],
        blocks=blocks,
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
