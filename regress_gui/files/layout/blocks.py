"""Classify the blocks of a file's first rows: other tables and plate grids."""

from bisect import bisect_left
from collections.abc import Sequence

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.layout.names import list_quantities
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.vocabulary import UNKNOWNS_TITLE
from regress_gui.files.options import ReadingNote
from regress_gui.i18n.messages import tr

_PLATE_SHAPES = {12: 8, 24: 16}  # the rows of a microplate, by its columns
_MAX_LISTED_TABLES = 50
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
            follows_gap = not above.value_columns or row.line > above.line + 1
            if shares_name or (is_heading and follows_gap):
                row_count = len({r.text for r in data if r.line < row.line})
                if row_count + shares_name > MAX_SETTINGS_ROWS:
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
    grids = {n + k for n in range(len(rows)) for k in range(_count_plate_grid_rows(rows, n))}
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


def _count_plate_grid_rows(rows: Sequence[TextRow], index: int) -> int:
    """Return the number of rows of the grid that starts at `index`, or 0."""
    cells = [cell.lstrip("0") for cell in rows[index].cells if cell]
    for width, height in _PLATE_SHAPES.items():
        if cells[-width:] == [str(number) for number in range(1, width + 1)]:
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
