"""Classify the blocks of a file's first rows: other tables, plate grids and transposed data."""

import string
from collections.abc import Sequence
from dataclasses import dataclass

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.names import is_time_name, is_units_row
from regress_gui.files.layout.records import TextRow
from regress_gui.i18n.messages import tr

_PLATE_SHAPES = {12: 8, 24: 16}  # the rows of a microplate, by its columns
_MAX_LISTED_TABLES = 50


@dataclass(frozen=True)
class TableCandidate:
    """A header line that has rows of numbers below it."""

    header_line: int
    names: tuple[str, ...]


def list_table_candidates(rows: Sequence[TextRow]) -> tuple[TableCandidate, ...]:
    """Return each distinct header in the non-blank `rows`."""
    candidates: dict[tuple[str, ...], TableCandidate] = {}
    for index, row in enumerate(rows):
        if row.value_columns or len(row.text_columns) < 2 or is_units_row(row):
            continue
        below = [other for other in rows[index + 1 : index + 4] if not is_units_row(other)][:2]
        if len(below) == 2 and all(len(r.value_columns & row.text_columns) > 1 for r in below):
            names = tuple(filter(None, row.cells))
            candidates.setdefault(names, TableCandidate(row.line, names))
    return tuple(candidates.values())[:_MAX_LISTED_TABLES]


def remove_plate_grids(rows: list[TextRow]) -> list[TextRow]:
    """Return `rows` without the 8 × 12 and 16 × 24 grids; raise Refusal if no table remains."""
    remaining, first_grid, index = [], None, 0
    while index < len(rows):
        if height := _measure_plate_grid(rows, index):
            first_grid = first_grid or rows[index]
            index += height
        else:
            remaining.append(rows[index])
            index += 1
    if first_grid and sum(len(row.value_columns) > 1 for row in remaining) < 4:
        raise Refusal(
            tr(
                "Line {line:,} starts a plate grid, which has one cell for each well "
                "and no columns for x and y. Export the readings as a list or a "
                "kinetic table, with one row for each well or time. To read the grid as it "
                "is, give its header row.",
                line=first_grid.line,
            )
        )
    return remaining


def _measure_plate_grid(rows: Sequence[TextRow], index: int) -> int:
    """Return the number of rows of the grid that starts at `index`, or 0."""
    cells = (
        [cell.lstrip("0") for cell in rows[index].cells if cell]
        if len(rows[index].cells) > 11
        else []
    )
    for width, height in _PLATE_SHAPES.items():
        if cells[-width:] != [str(number) for number in range(1, width + 1)]:
            continue
        labels = [next(filter(None, row.cells)) for row in rows[index + 1 : index + 1 + height]]
        if len(labels) > 2 and labels[:3] == list("ABC"):
            return 1 + sum(label in list(string.ascii_uppercase) for label in labels)
        rest = rows[index + 1 + height : index + 2 + height]
        is_followed_by_data = (
            rest
            and len(rest[0].value_columns) >= width
            and rest[0].line == rows[index].line + height + 1
        )
        if len(labels) == height and not rows[index].cells[0] and not is_followed_by_data:
            return 1 + height
    return 0


def runs_along_rows(rows: Sequence[TextRow], has_header: bool) -> bool:
    """Return whether each of `rows`, which start at any header, is a variable and not a point."""
    rows = (
        [row for row in rows if len(row.value_columns) > 1]
        if len(rows[0].value_columns) > 2
        else []
    )
    if len(rows) < 2:
        return False
    value_count = len(rows[0].value_columns)
    labels = [row.cells[min(row.text_columns)] for row in rows if _is_labelled(row)]
    if len(labels) < len(rows):
        has_text = any(row.text_columns for row in rows)
        return not has_text and len(rows) <= 3 and value_count >= 2 * len(rows) + 2
    if len(rows) == 2 or (not has_header and value_count > len(rows) == len(set(labels))):
        return True
    # A plate reader lists its wells below a row of times.
    return any(
        is_time_name(label) and len(row.value_columns) > 3
        for label, row in zip(labels[:3], rows, strict=False)
    )


def _is_labelled(row: TextRow) -> bool:
    """Return whether `row` is a name and perhaps a unit, then values."""
    text_columns = sorted(index for index in row.text_columns if index < min(row.value_columns))
    return len(text_columns) == 1 and len(row.text_columns) <= 1 + len(row.value_columns) // 4
