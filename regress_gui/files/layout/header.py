"""Find the header among a file's titles, settings, units and data."""

from collections import Counter
from itertools import pairwise

from regress_gui.core.data.column import Column
from regress_gui.files.layout.names import is_units_row
from regress_gui.files.layout.records import WIDE_GAP, TextRow
from regress_gui.files.parsing.numbers import parse_number, split_unit

_MAX_SETTINGS_ROWS = 5  # of a table that adjoins the data
_NAME_RANGES = ((1800, 2100), (180, 4000))  # of years, and of wavelengths in nm


def find_value_columns(rows: list[TextRow]) -> frozenset[int]:
    """Return the columns that hold values in a typical row. Rows with one value rank last."""
    pattern_counts = Counter(row.value_columns for row in rows if row.value_columns)
    columns = max(
        pattern_counts,
        key=lambda value_columns: (
            len(value_columns) > 1,
            pattern_counts[value_columns] * len(value_columns),
        ),
    )
    # Where a name and a text stand in place of a name and a number, those are settings.
    settings = {
        index
        for row in rows
        if len(row.value_columns & columns) == len(columns) - 1 > 1
        for index in columns - row.value_columns
        if index - 1 in row.text_columns and index in row.text_columns
    }
    return columns - settings if len(columns - settings) > 1 else columns


def _is_header_candidate(row: TextRow, value_columns: frozenset[int]) -> bool:
    """Return whether `row` names most of `value_columns`."""
    named_count = len(row.text_columns & value_columns)
    if not row.cells[0] and 0 in value_columns:  # over an index
        named_count += bool(named_count)
    elif (
        len(row.text_columns) == len(row.cells) == max(value_columns) > 1
    ):  # R leaves out its index's name
        named_count = len(value_columns)
    return 2 * named_count > len(value_columns) and len(row.value_columns) < len(row.text_columns)


def find_header(
    rows: list[TextRow], value_columns: frozenset[int], separator: str
) -> tuple[int | None, int]:
    """Return the indices in `rows` of the header, if any, and of the first row after it."""
    header_index, first_index = _find_main_section(rows, value_columns)
    gaps = [
        n for n in range(header_index + 2, first_index + 1) if rows[n].line > rows[n - 1].line + 1
    ]
    after_settings = (
        gaps
        and rows[gaps[-1] - 1].text_columns & value_columns
        and rows[gaps[-1] - 1].value_columns
    )
    if header_index < 0 or after_settings:  # then the header may be one that holds numbers
        if _is_numeric_series(rows[first_index], rows[first_index + 1 :]):
            return first_index, first_index + 1
        while (
            first_index > header_index + 1
            and rows[first_index - 1].value_columns
            and not rows[first_index - 1].text_columns & value_columns
        ):
            first_index -= 1
        adjoins = (
            first_index > header_index + 1
            and rows[first_index - 1].line + 1 == rows[first_index].line
        )
        if adjoins and _is_partial_header(rows[first_index - 1], value_columns, separator):
            return first_index - 1, first_index
        if _is_numbered_header(rows[first_index], rows[first_index + 1 :]):
            return first_index, first_index + 1
        if header_index < 0:
            return None, first_index
    # Under the units, a logger may say how some of the columns were sampled.
    for units in (header_index, header_index - 1)[
        : 1 if rows[header_index].text_columns >= value_columns else 2
    ]:
        above = rows[max(units - 1, 0)]
        if (
            units > 0
            and is_units_row(rows[units])
            and _is_header_candidate(above, value_columns)
            and not is_units_row(above)
        ):
            return units - 1, units
    return header_index, header_index + 1


def _find_main_section(rows: list[TextRow], value_columns: frozenset[int]) -> tuple[int, int]:
    """Return the indices of the header above the data (or -1), and of the first typical row."""
    headers = [n for n, row in enumerate(rows) if _is_header_candidate(row, value_columns)]
    sections = [
        (
            header_index,
            [n for n in range(header_index + 1, end) if rows[n].value_columns >= value_columns],
        )
        for header_index, end in pairwise([-1, *headers, len(rows)])
    ]
    (header_index, typical_rows), *later = (section for section in sections if section[1])
    for other, other_rows in later:
        is_repeat = header_index >= 0 and _have_same_names(rows[other], rows[header_index])
        is_separated = (
            rows[other].line > rows[typical_rows[-1]].line + 1
            and rows[typical_rows[0]].text_columns
        )
        is_much_longer = len(other_rows) >= 2 * len(typical_rows) + 2 and (
            len(typical_rows) <= _MAX_SETTINGS_ROWS
            or rows[other].line > rows[typical_rows[-1]].line + 1
            or other > typical_rows[-1] + 1
        )
        if len(other_rows) >= len(typical_rows) and (
            header_index < 0 or ((is_separated or is_much_longer) and not is_repeat)
        ):
            header_index, typical_rows = other, other_rows  # what came before was settings
    return header_index, typical_rows[0]


def _have_same_names(a: TextRow, b: TextRow) -> bool:
    first, second = (
        [Column(cell).quantity.casefold() for cell in row.cells if cell] for row in (a, b)
    )
    return first == second


def _is_partial_header(row: TextRow, value_columns: frozenset[int], separator: str) -> bool:
    """Return whether `row` is like `Wavelength, 400, 410`, or names only the first few columns."""
    if not row.text_columns & value_columns or any(
        index < min(row.text_columns) for index in row.value_columns
    ):
        return False
    is_short = (
        len(row.text_columns) > 1 and not row.value_columns and separator not in (" ", WIDE_GAP)
    )
    return row.filled_width > max(value_columns) or is_short


def _is_numbered_header(row: TextRow, below: list[TextRow]) -> bool:
    """Return whether `row` is doses, years or wavelengths over the data, or pandas's `,0,1`."""
    with_units = [
        sum(bool(split_unit(r.cells[index])[1]) for index in r.value_columns)
        for r in (row, *below[:5])
    ]
    if below and with_units[0] == len(row.value_columns) and not any(with_units[1:]):
        return True
    corner, *names = row.cells[: row.filled_width]
    if len(names) < 2 or 0 in row.value_columns or not below or not all(r.cells[0] for r in below):
        return False
    start_values = range(1900, 2100) if corner else range(2)
    return any(
        names == [str(n) for n in range(index, index + len(names))] for index in start_values
    )


def _is_numeric_series(row: TextRow, below: list[TextRow]) -> bool:
    """Return whether `row` is labels, then ascending years or wavelengths unlike the rows below."""
    columns = sorted(row.value_columns)
    if len(columns) < 2 or not columns[0] or max(row.text_columns, default=0) > columns[0]:
        return False
    names = [parse_number(row.cells[index], ".") for index in columns]
    others = [
        parse_number(other.cells[index], ".")
        for other in below[:50]
        for index in other.value_columns & row.value_columns
    ]
    if len(below) < 2 or not all(a < b for a, b in pairwise(names)):
        return False
    is_year_series = all(b - a in (1, 5, 10) for a, b in pairwise(names))
    low, high = _NAME_RANGES[not (is_year_series and names[0] >= _NAME_RANGES[0][0])]
    similar_count = sum(low <= value <= high for value in others)
    max_fraction = 0.5 if low == _NAME_RANGES[0][0] else 0
    return low <= names[0] and names[-1] <= high and similar_count <= max_fraction * len(others)
