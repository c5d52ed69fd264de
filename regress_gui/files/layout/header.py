"""Find the header among a file's titles, settings, units and data."""

from collections import Counter
from itertools import pairwise

import numpy as np

from regress_gui.files.layout.blocks import MAX_SETTINGS_ROWS
from regress_gui.files.layout.names import is_units_row, list_quantities
from regress_gui.files.layout.records import WIDE_GAP, TextRow
from regress_gui.files.layout.vocabulary import LABEL_NAME, mask_numbering
from regress_gui.files.parsing.numbers import parse_number, split_unit


def find_value_columns(rows: list[TextRow]) -> frozenset[int]:
    """Return the columns that hold values in a typical row. Rows with one value rank last."""
    counts = Counter(row.value_columns for row in rows if row.value_columns)
    columns = max(
        counts, key=lambda c: (len(c) > 1, counts[c] > MAX_SETTINGS_ROWS, counts[c] * len(c))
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
    elif len(row.text_columns) == len(row.cells) == max(value_columns) > 1:
        named_count = len(value_columns)  # R leaves out its index's name
    return 2 * named_count > len(value_columns) and len(row.value_columns) < len(row.text_columns)


def find_header(
    rows: list[TextRow], value_columns: frozenset[int], separator: str
) -> tuple[int | None, int]:
    """Return the indices in `rows` of the header, if any, and of the first row after it."""
    header, first = _find_main_section(rows, value_columns)
    before_gaps = [a for a, b in pairwise(rows[header + 1 : first + 1]) if b.line > a.line + 1]
    if header < 0 or any(
        r.text_columns & value_columns and r.value_columns for r in before_gaps[-1:]
    ):
        # No row of names heads the data, as any that was found heads settings. Try other forms.
        if _is_years_or_wavelengths(rows[first], rows[first + 1 : first + 51]):
            return first, first + 1
        while first > header + 1 and is_data_row(rows[first - 1], value_columns):
            first -= 1
        has_units = first > header + 2 and is_units_row(rows[first - 1])
        for index in (first - 2, first - 1) if has_units else (first - 1,):
            is_adjacent = index > header and rows[index].line + first - index == rows[first].line
            if is_adjacent and _is_partial_header(rows[index], value_columns, separator):
                return index, index + 1
        if _is_numbered_header(rows[first], rows[first + 1 :]):
            return first, first + 1
        if header < 0:
            return None, first
    # Under the units, a logger may say how some of the columns were sampled.
    for units in (header,) if rows[header].text_columns >= value_columns else (header, header - 1):
        if (
            units > 0
            and is_units_row(rows[units])
            and _is_header_candidate(rows[units - 1], value_columns)
            and not is_units_row(rows[units - 1])
        ):
            return units - 1, units
    return header, header + 1


def is_data_row(row: TextRow, value_columns: frozenset[int]) -> bool:
    """Return whether `row` has a value, and no text in `value_columns`."""
    return bool(row.value_columns) and not row.text_columns & value_columns


def _find_main_section(rows: list[TextRow], value_columns: frozenset[int]) -> tuple[int, int]:
    """Return the indices of the header above the data (or -1), and of the first typical row.

    The data are the first section, unless that is a few settings above a longer one.
    """
    headers = [n for n, row in enumerate(rows) if _is_header_candidate(row, value_columns)]
    sections = [
        (start, [n for n in range(start + 1, end) if rows[n].value_columns >= value_columns])
        for start, end in pairwise([-1, *headers, len(rows)])
    ]
    (header, typical), *later = (section for section in sections if section[1])
    for other, other_typical in later:
        count = len({rows[n].text for n in typical})
        is_repeat = header >= 0 and list_quantities(rows[other]) == list_quantities(rows[header])
        is_settings = count <= MAX_SETTINGS_ROWS or (header < 0 and rows[typical[0]].text_columns)
        if is_settings and not is_repeat and len(other_typical) + (header < 0) > count:
            header, typical = other, other_typical
    return header, typical[0]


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
    """Return whether `row` is doses with units over bare numbers, or pandas's `,0,1`."""
    unit_counts = [
        sum(bool(split_unit(r.cells[index])[1]) for index in r.value_columns)
        for r in (row, *below[:5])
    ]
    if below and unit_counts[0] == len(row.value_columns) and not any(unit_counts[1:]):
        return True
    corner, *names = row.cells[: row.filled_width]
    has_index = not corner and len(names) > 1 and bool(below) and all(r.cells[0] for r in below)
    return has_index and any(names == [str(n + k) for n in range(len(names))] for k in (0, 1))


@np.errstate(all="ignore")
def _is_years_or_wavelengths(row: TextRow, below: list[TextRow]) -> bool:
    """Return whether `row` is labels, then years or wavelengths, and unlike the rows `below`."""
    columns = sorted(row.value_columns)
    if len(columns) < 2 or not below or not 0 <= max(row.text_columns, default=0) < columns[0]:
        return False
    label, *labels = ("".join(r.cells[columns[0] - 1 : columns[0]]) for r in (row, *below))
    steps = np.diff(names := np.array([parse_number(row.cells[index], ".") for index in columns]))
    cells = (r.cells[index] for r in below for index in r.value_columns & row.value_columns)
    values = np.array([parse_number(cell.replace(",", "."), ".") for cell in cells])
    is_series = abs(np.sign(steps).sum()) == len(steps) and 180 <= min(names) < max(names) <= 4000
    if not is_series or mask_numbering(label) in map(mask_numbering, labels):
        return False
    if names.min() >= 1800 and np.isin(abs(steps), (1, 5, 10)).all():
        is_unlike = 2 * int(np.sum((values >= 1800) & (values <= 2100))) <= len(values)
    else:  # further from the other rows than a step of a dilution series
        is_unlike = not (12 * abs(values) >= names.min()).any()
    # `Sample` heads the labels, but `Sample high` above `Sample low` is one of them.
    is_heading = LABEL_NAME.fullmatch(label[:100]) and not (
        " " in label and any(LABEL_NAME.fullmatch(other[:100]) for other in labels)
    )
    return is_unlike or not label or bool(is_heading and not (names % 1).any())
