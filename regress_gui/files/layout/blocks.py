"""Classify the blocks of a file's first rows: other tables, plate grids and transposed data."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.names import list_quantities
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.vocabulary import UNKNOWNS_TITLE, find_quantity, mask_numbering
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
    """Return the header or title that ends the first table that is too long to be settings.

    Each of `first_rows` starts a table. Three rows suffice if the next table shares a name with
    them, as the unknowns do with their standards.
    """
    for first in first_rows:
        names, columns = list_quantities(first), first.text_columns or first.value_columns
        runs = [row.line for row in rows if row.is_names and list_quantities(row) == names]
        body = rows[bisect_left(rows, max([first.line, *runs]), key=lambda row: row.line) :]
        data = [row for row in body if len(row.value_columns & columns) > 1]
        for index, (above, row, below) in enumerate(zip(body, body[1:], body[2:], strict=False), 1):
            if row.value_columns or not below.value_columns or not data:
                continue
            shares_name = not set(names).isdisjoint(list_quantities(row))
            heads_long_list = row.line > data[-1].line and len(body) > 2 * index + 1
            is_heading = row.is_names or heads_long_list or UNKNOWNS_TITLE.search(row.text)
            if shares_name or (
                is_heading and (not above.value_columns or row.line > above.line + 1)
            ):
                if (
                    len({r.text for r in data if r.line < row.line}) + shares_name
                    > MAX_SETTINGS_ROWS
                ):
                    return row
                break
    return None


def describe_other_table(line: int) -> ReadingNote:
    """Return the note on a table that is not read, whose header is on `line`."""
    return ReadingNote(
        tr("table on line {line:,} skipped", line=line),
        tr("Read the table on line {line:,}", line=line),
        {"header_row": line},
    )


def remove_plate_grids(rows: list[TextRow]) -> list[TextRow]:
    """Return `rows` without the 8 × 12 and 16 × 24 grids; raise Refusal if no table remains."""
    grids = {n + k for n in range(len(rows)) for k in range(_measure_plate_grid(rows, n))}
    remaining = [row for index, row in enumerate(rows) if index not in grids]
    if grids and sum(len(row.value_columns) > 1 for row in remaining) < 4:
        raise Refusal(
            tr(
                "Line {line:,} starts a plate grid, which has one cell for each well "
                "and no columns for x and y. Export the readings as a list or a "
                "kinetic table, with one row for each well or time. To read the grid as it "
                "is, give its header row.",
                line=rows[min(grids)].line,
            )
        )
    return remaining


def _measure_plate_grid(rows: Sequence[TextRow], index: int) -> int:
    """Return the number of rows of the grid that starts at `index`, or 0."""
    cells = [cell.lstrip("0") for cell in rows[index].cells if cell]
    for width, height in _PLATE_SHAPES.items():
        if len(cells) >= width and cells[-width:] == [
            str(number) for number in range(1, width + 1)
        ]:
            labels = [next(filter(None, row.cells)) for row in rows[index + 1 : index + 1 + height]]
            if labels[:3] == list("ABC"):
                return 1 + sum(len(label) == 1 and "A" <= label <= "Z" for label in labels)
            is_followed_by_data = any(
                len(row.value_columns) >= width and row.line == rows[index].line + height + 1
                for row in rows[index + 1 + height : index + 2 + height]
            )
            if len(labels) == height and not rows[index].cells[0] and not is_followed_by_data:
                return 1 + height
    return 0


@np.errstate(all="ignore")
def runs_along_rows(header: TextRow | None, data: list[TextRow], options: ReadOptions) -> bool:
    """Return whether each row is a variable, not a point; raise if both are equally likely."""
    rows = [row for row in (header, *data[:50]) if row and len(row.value_columns) > 1]
    if len(rows) < 2 or (length := len(first := _parse_series(rows[0]))) < 3:
        return False
    if header and _find_quantities([header.cells[i] for i in header.text_columns if i]):
        return False
    labels = [next(filter(None, r.cells[: min(r.value_columns)]), "") for r in rows]
    named = [_parse_series(rows[index]) for index in _find_quantities(labels) if index < 3]
    is_numbered = len(set(map(mask_numbering, labels))) == 1
    if (len(named) > 1 and length >= len(rows)) or any(
        len(values) > 3 and values in (sorted(values), sorted(values, reverse=True))
        for values in named
    ):
        return True
    if len(rows) == 2:  # under names, they must be both long and unlike each other
        return (all if header and header.is_names else any)((length > 3, not is_numbered))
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
