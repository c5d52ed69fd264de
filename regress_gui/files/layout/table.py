"""Locate the table in a file's first rows: its header, its units and its first data row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files.layout.blocks import (
    OTHER_TABLE_REASON,
    describe_other_table,
    find_next_table,
    list_table_headers,
    remove_plate_grids,
)
from regress_gui.files.layout.header import find_header, find_value_columns, is_data_row
from regress_gui.files.layout.names import (
    append_unit,
    is_units_row,
    normalize_name,
    split_spaced_names,
)
from regress_gui.files.layout.orientation import detect_transposed
from regress_gui.files.layout.records import WIDE_GAP, TextRow, split_line
from regress_gui.files.layout.subheader import merge_header_rows
from regress_gui.files.layout.unnamed_columns import extend_names
from regress_gui.files.options import ReadingNote, ReadOptions
from regress_gui.i18n.messages import tr

MAX_HEAD_LINES = 3_000

_RULE = re.compile(r"[-=_:+*| \t,;]*[-=_]{3}[-=_:+*| \t,;]*")


@dataclass(frozen=True)
class TableLayout:
    """Line numbers start at 1; 0 means that there is no such line.

    `comments` are the lines that are not data, and `notation` describes a form other than
    delimited text. If `has_timestamps`, the last column holds those that preceded the lines.
    """

    names: tuple[str, ...]
    header_line: int
    start_line: int
    sample_rows: tuple[TextRow, ...] = ()
    units_line: int = 0
    skipped: tuple[SkippedLine, ...] = ()
    comments: tuple[str, ...] = ()
    table_headers: tuple[TextRow, ...] = ()
    end_line: int = 0  # the last line of data, if another table follows
    notes: tuple[ReadingNote, ...] = ()
    is_transposed: bool = False
    notation: str = ""
    has_timestamps: bool = False
    hidden_columns: frozenset[int] = frozenset()
    excluded_lines: frozenset[int] = frozenset()


def detect_layout(
    head: Sequence[TextRow], options: ReadOptions, separator: str = ""
) -> TableLayout:
    """Detect the layout of the first table in `head`, or of the one at `options.header_row`.

    Of a transposed table, only `start_line` is known.
    """
    comments = tuple(row.text for row in head if row.is_comment or len(row.value_columns) < 2)
    head = merge_header_rows(head, options.header_row)
    rows = [  # indented units that start with a counter's # are no comment
        row
        for row in head
        if any(row.cells)
        and (not row.is_comment or (row.text[:3] == "\t#\t" and is_units_row(row)))
    ]
    rows_without_units = rows[:1] + [
        b for a, b in pairwise(rows) if not (a.is_names and is_units_row(b))
    ]
    headers = list_table_headers(rows_without_units)
    if options.header_row is None:
        rows = remove_plate_grids(rows)
    starts = [*(row for row in rows[:1] if not row.text_columns), *headers]
    starts = [row for row in starts if row.line >= (options.header_row or 0)]
    if next_table := find_next_table(rows_without_units, starts):
        rows = [row for row in rows if row.line < next_table.line]
    header, data, skipped = _locate_table(head, rows, options.header_row, separator)
    is_automatic = options.transpose is None and options.header_row is None
    is_transposed = detect_transposed(header, data, options) if is_automatic else options.transpose
    if is_transposed and (table_rows := [r for r in (header, *data) if r and not r.is_comment]):
        text, line = tr("one variable in each row (transposed)"), table_rows[0].line
        note = ReadingNote(text, tr("Do not transpose"), {"transpose": False})
        return TableLayout((), 0, line, comments=comments, notes=(note,), is_transposed=True)
    layout = _build_layout(header, data, separator, options)
    last_above = max(
        (r.line for r in rows if r.value_columns and r.line < layout.header_line), default=0
    )
    notes = [describe_other_table(row.line) for row in headers if row.line < last_above]
    if next_table:
        skipped += (SkippedLine(next_table.line, OTHER_TABLE_REASON, next_table.text),)
        notes.append(describe_other_table(next_table.line))
        layout = replace(layout, end_line=max(row.line for row in rows if row.value_columns))
    if header and options.header_row is None and len(header.value_columns) > 1:
        text = tr("the numbers on line {line:,} read as names", line=header.line)
        notes.append(ReadingNote(text, tr("Read as data"), {"header_row": 0}))
    if not header and options.transpose is None and 1 < len(data) < len(data[0].value_columns):
        notes.append(ReadingNote(tr("one point in each row"), tr("Transpose"), {"transpose": True}))
    skipped += layout.skipped
    return replace(
        layout, skipped=skipped, comments=comments, table_headers=headers, notes=(*notes,)
    )


def _locate_table(
    head: Sequence[TextRow], rows: list[TextRow], header_row: int | None, separator: str
) -> tuple[TextRow | None, list[TextRow], tuple[SkippedLine, ...]]:
    """Return the header, the `rows` below it, and the rows of numbers above it."""
    if header_row:
        header = next((row for row in head if row.line == header_row and any(row.cells)), None)
        if header is None:
            raise Refusal(
                tr(
                    "Line {header_row} is blank or past the end, so it cannot be the header.",
                    header_row=header_row,
                )
            )
        return header, [row for row in rows if row.line > header_row], ()
    if not any(row.value_columns for row in rows):
        if rows and len(rows[0].text_columns) > 1 and not any(row.text_columns for row in rows[1:]):
            return rows[0], rows[1:], ()
        raise Refusal(tr("It has no rows of numbers. A table needs a column each for x and y."))

    value_columns = find_value_columns(rows)
    above, first = find_header(rows, value_columns, separator) if header_row is None else (None, 0)
    header = None if above is None else rows[above]
    if header is None:
        first = _find_first_data_row(rows, value_columns, skip_settings=header_row is None)
        if header_row is None:
            header = _find_commented_header(head, rows[first:], separator) or (
                _match_spaced_header(rows[first - 1], rows[first:], separator) if first else None
            )
    skipped = tuple(
        SkippedLine(row.line, tr("above the table"), row.text)
        for row in rows[:first]
        if row.line != (header and header.line) and len(row.value_columns & value_columns) > 1
    )
    return header, rows[first:], skipped


def _find_first_data_row(
    rows: list[TextRow], value_columns: frozenset[int], *, skip_settings: bool
) -> int:
    """Return the index of the first row of a table that has no ordinary header.

    With `skip_settings`, leading numbers are settings if they lack the table's width, and text or a
    lone count is among or before them.
    """
    indices = [n for n, row in enumerate(rows) if is_data_row(row, value_columns)]
    if not indices:
        return next(n for n, row in enumerate(rows) if row.value_columns)
    width = Counter(len(rows[n].cells) for n in indices).most_common(1)[0][0]
    typical = next(n for n in indices if len(rows[n].cells) == width)
    has_preamble = any(
        row.text_columns or len(row.cells) not in range(2, width) for row in rows[:typical]
    )
    return typical if skip_settings and has_preamble and len(value_columns) > 1 else indices[0]


def _match_spaced_header(row: TextRow, data: list[TextRow], separator: str) -> TextRow | None:
    """Return `row` if it has a name for each column, separated by spaces unlike the data."""
    width, words = len(data[0].cells), replace(row, cells=split_line(row.text, " "))
    if words.value_columns or row.line + 1 != data[0].line:
        return None
    if separator == WIDE_GAP:
        names = _match_indexed_header(row, data[:1], width) or split_spaced_names(row.text, width)
        return row if names else None
    text = row.cells[0] if row.filled_width == 1 and WIDE_GAP in row.cells[0] else ""
    names = split_spaced_names(text, width) if width > 1 else None
    return replace(row, cells=names) if names else None


def _match_indexed_header(header: TextRow, data: list[TextRow], width: int) -> list[str] | None:
    """Return the names if they are indented past the first column, as R and pandas print them."""
    indent = len(header.text) - len(header.text.lstrip(" "))
    is_indented = all(row.text[:indent].strip() == row.cells[0] for row in data)
    names = split_spaced_names(header.text, width - 1) if is_indented and width > 2 else None
    return names and ["", *names]


def _find_commented_header(
    head: Sequence[TextRow], data: list[TextRow], separator: str
) -> TextRow | None:
    """Return the last comment above `data` that has a name for each column."""
    width = Counter(row.filled_width for row in data).most_common(1)[0][0]
    comments = [row for row in head if row.line < data[0].line and row.text.strip("#`-= \t")]
    header = None
    for row in reversed(comments[-2:]):
        names = replace(row, cells=_split_header(row, width, separator))
        if (
            not row.is_comment
            or not width <= names.filled_width <= max(width, len(data[0].cells))
            or len(names.text_columns) <= len(names.value_columns)
        ):
            break
        header = row
        if not is_units_row(names):
            break
    return header


def _split_header(header: TextRow, width: int, separator: str) -> list[str]:
    text = header.text.strip(" ")
    stripped = text.lstrip("# ") if header.is_comment else text
    if separator in (" ", WIDE_GAP):
        names = split_spaced_names(stripped.lstrip("%!;/ "), width)
        return names or split_spaced_names(text, width) or split_line(stripped, separator)
    if header.is_comment and separator:
        bare_cells = split_line(stripped, separator)
        if len(bare_cells) > width and not bare_cells[0]:
            return bare_cells[1:]
        return bare_cells if bare_cells[0] else header.cells
    return header.cells


def _build_layout(
    header: TextRow | None, below: list[TextRow], separator: str, options: ReadOptions
) -> TableLayout:
    """Build the layout of the rows `below` `header`."""
    units = below[0] if header and below and is_units_row(below[0]) else None
    rows, above = (below[1:], units) if units else (below, header)
    skipped = tuple(
        SkippedLine(row.line, tr("part of the header"), row.text)
        for row in rows[:1]
        if units and row.text_columns and not row.value_columns and not row.cells[0]
    )
    if skipped or (rows and _RULE.fullmatch(rows[0].text)):
        above, *rows = rows
    start = above.line + 1 if above else rows[0].line
    if rows and above and "\n" in "".join([above.text, *above.cells]):
        start = rows[0].line

    data = [r for r in rows if len(r.value_columns) > 1] or [r for r in rows if r.value_columns]
    widths = Counter(len(row.cells) for row in data)
    width = max(widths, key=lambda size: (widths[size], size), default=0)
    if header is None:
        return TableLayout(("",) * width, 0, start, tuple(rows))

    indexed = separator in (" ", WIDE_GAP) and _match_indexed_header(header, data, width)
    names = [normalize_name(cell) for cell in indexed or _split_header(header, width, separator)]
    if units:
        unit_cells = _split_header(replace(units, is_comment=False), width, separator)
        pairs = zip_longest(names, unit_cells, fillvalue="")
        names = [append_unit(name, normalize_name(unit)) for name, unit in pairs]
    excess = len(names) - max(widths, default=len(names))
    if excess > 0 and separator in (" ", WIDE_GAP):
        names = [""] * width  # a title, or names that cannot be told apart
    elif excess > 0 and separator and not any(names[:excess]):
        names = names[excess:]  # stray separators before the first name
    elif len(names) < width and 2 * sum(row.filled_width > len(names) for row in data) > len(data):
        names = extend_names(names, width, data, separator, options)
    return TableLayout((*names,), header.line, start, (*rows,), units.line if units else 0, skipped)
