"""Classify the blocks of a file's first rows: other tables, plate grids and transposed data."""

import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.names import list_quantities
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.vocabulary import find_quantity, mask_numbering
from regress_gui.files.options import AmbiguousInputError, ReadingNote, ReadOptions
from regress_gui.files.parsing.cell_format import parse_candidates
from regress_gui.files.parsing.numbers import split_unit
from regress_gui.files.parsing.uncertainty import split_uncertainty
from regress_gui.i18n.messages import tr

_PLATE_SHAPES = {12: 8, 24: 16}  # the rows of a microplate, by its columns
_MAX_LISTED_TABLES = 50
_MAX_PLAIN_WIDTH = 8  # a table of so few columns is never too wide to be plain
MAX_SETTINGS_ROWS = 3
OTHER_TABLE_REASON = tr("another table starts here; to read it, make this the header row")


def list_table_headers(rows: Sequence[TextRow]) -> tuple[TextRow, ...]:
    """Return each distinct header in `rows` that has rows of numbers below it."""
    headers: dict[tuple[str, ...], TextRow] = {}
    for row, *below in zip(rows, rows[1:], rows[2:], strict=False):
        if row.is_names and all(len(r.value_columns & row.text_columns) > 1 for r in below):
            headers.setdefault(tuple(filter(None, row.cells)), row)
    return tuple(headers.values())[:_MAX_LISTED_TABLES]


def find_next_table(rows: list[TextRow], first_rows: Sequence[TextRow]) -> TextRow | None:
    """Return the header that ends the first table that is too long to be settings.

    Each of `first_rows` starts a table. Three rows suffice if the next table shares a name with
    them, as the unknowns do with their standards.
    """
    for first in first_rows:
        names, columns = list_quantities(first), first.text_columns or first.value_columns
        runs = [row.line for row in rows if row.is_names and list_quantities(row) == names]
        body = [r for r in rows if r.line >= max([first.line, *runs])]
        for index, (above, row, below) in enumerate(zip(body, body[1:], body[2:], strict=False), 1):
            if not row.is_names or not below.value_columns:
                continue
            shares_name = not set(names).isdisjoint(list_quantities(row))
            if shares_name or not above.value_columns or row.line > above.line + 1:
                distinct = {r.text for r in body[:index] if len(r.value_columns & columns) > 1}
                if len(distinct) + shares_name > MAX_SETTINGS_ROWS:
                    return row
                break
    return None


def describe_other_table(line: int) -> ReadingNote:
    """Return the note on a table that is not read, whose header is on `line`."""
    return ReadingNote(
        tr("the table on line {line:,} skipped", line=line),
        tr("Read from line {line:,}", line=line),
        {"header_row": line},
    )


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


def runs_along_rows(header: TextRow | None, data: list[TextRow], options: ReadOptions) -> bool:
    """Return whether each row is a variable, not a point; raise if both are equally likely."""
    rows = [row for row in (header, *data[:50]) if row and len(row.value_columns) > 1]
    if len(rows) < 2 or (length := len(first := _parse_series(rows[0]))) < 3:
        return False
    if header and _find_quantities([header.cells[i] for i in header.text_columns if i]):
        return False
    labels = list(map(_get_label, rows))
    named = [_parse_series(rows[index]) for index in _find_quantities(labels) if index < 3]
    is_numbered = len(set(map(mask_numbering, labels))) == 1
    if (len(named) > 1 and length >= len(rows)) or any(
        len(values) > 3 and values in (sorted(values), sorted(values, reverse=True))
        for values in named
    ):
        return True
    has_names = header is not None and not header.value_columns
    if len(rows) == 2:
        return length > 3 and not is_numbered if has_names else length > 3 or not is_numbered
    if header or length <= max(len(rows), 4):
        return False
    if first[0] != first[1] and np.allclose(np.diff(first), first[1] - first[0], atol=0):
        return True  # only a variable is evenly spaced
    if length <= max(_MAX_PLAIN_WIDTH, 3 * len(rows)) or (is_numbered and labels[0]):
        return False
    raise AmbiguousInputError(
        tr(
            "It has {row_count} rows of {length:,} values. Is each row a variable or a point?",
            row_count=len(rows),
            length=length,
        ),
        tr("It is ambiguous. Give --transpose for the first, or --no-transpose for the second."),
        (
            (tr("One variable in each row"), replace(options, transpose=True)),
            (tr("One point in each row"), replace(options, transpose=False)),
        ),
    )


def _find_quantities(names: list[str]) -> list[int]:
    """Return the indices of the `names` that denote a quantity that no other name denotes."""
    counts = Counter(quantities := list(map(find_quantity, names)))
    return [index for index, word in enumerate(quantities) if word and counts[word] == 1]


def _parse_series(row: TextRow) -> list[float]:
    """Return the values of `row`; [] unless one format fits them all, as it does a variable."""
    texts = (split_unit(split_uncertainty(row.cells[i])[0])[0] for i in sorted(row.value_columns))
    formats = zip(*map(parse_candidates, texts), strict=True)
    return next((list(values) for values in formats if not np.isnan(values).any()), [])


def _get_label(row: TextRow) -> str:
    """Return the first text of `row` if it precedes the values, else ""."""
    index = min(row.text_columns | row.value_columns)
    return row.cells[index] if index in row.text_columns else ""
