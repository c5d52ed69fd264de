"""Turn a pasted plate map into a column, for a table that has a row for each well."""

import csv
import re
import string
from collections.abc import Sequence

from regress_gui.core.data.table import Table
from regress_gui.core.document.paste import is_column_empty

_WELL = re.compile(r"\b([A-P])0?([1-9]\d?)\b")
_PLATE_SHAPES = {(4, 6), (6, 8), (8, 12), (16, 24)}
MAX_WELL_COUNT = 384
_MAX_TEXT_LENGTH = 20_000


def arrange_as_column(text: str, table: Table, rows: Sequence[int], column: int) -> str | None:
    """Return the cells of `text`, one to a line, for `rows` of `column`; else None.

    `text` is a plate map, with or without its labels. For an empty column, it may also be one row
    with a cell for each of `rows`, if that is too long for the table.
    """
    if len(text) > _MAX_TEXT_LENGTH:
        return None
    grid = list(csv.reader(text.splitlines(), delimiter="\t"))
    is_list = len(grid) == 1 and len(grid[0]) == len(rows) > len(table.columns) - column
    if is_list and is_column_empty(table, column):
        return "".join(f"{cell}\n" for cell in grid[0])
    grid, wells = _remove_labels(grid), _find_wells(table, rows)
    if not (grid and wells) or (len(grid), max(map(len, grid))) not in _PLATE_SHAPES:
        return None
    cells = {(i, k): cell for i, line in enumerate(grid) for k, cell in enumerate(line)}
    if any(i >= len(grid) or k >= max(map(len, grid)) for i, k in wells):
        return None
    return "".join(f"{cells.get(well, '')}\n" for well in wells)


def _remove_labels(grid: list[list[str]]) -> list[list[str]]:
    """Return `grid` without a first column of A, B, C… and a first row of 1, 2, 3…"""
    letters = "".join(line[0].strip() for line in grid[1:] if line)
    if len(letters) > 1 and letters in string.ascii_uppercase:
        grid = [line[1:] for line in grid]
    if grid and (len(grid) - 1, len(grid[0])) in _PLATE_SHAPES:
        is_numbered = all(cell.lstrip("0 ") == str(k) for k, cell in enumerate(grid[0], 1))
        return grid[1:] if is_numbered else grid
    return grid


def _find_wells(table: Table, rows: Sequence[int]) -> list[tuple[int, int]]:
    """Return the plate row and column of each of `rows`, from the first column that names wells."""
    for index in range(len(table.columns)):
        matches = [_WELL.search(str(table.get_cell(row, index))) for row in rows]
        if all(matches):
            return [(ord(m[1]) - ord("A"), int(m[2]) - 1) for m in matches if m]
    return []
