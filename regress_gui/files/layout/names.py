"""Column names from a header, and from a row of units or further names under it."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

from regress_gui.core.data.column import Column
from regress_gui.files.layout.records import WIDE_GAP, TextRow, split_line
from regress_gui.files.parsing.markers import is_missing, unescape_cell
from regress_gui.files.parsing.numbers import is_unit_symbol

_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")
_NAME_WITH_UNIT = re.compile(r"\S+(?: (?:\(.{0,40}?\)|\[.{0,40}?\])(?!\S))?")


def is_units_row(row: TextRow) -> bool:
    """Return whether `row` has no values, and at least half of its text cells are units."""
    cells = [] if row.value_columns else [row.cells[index] for index in row.text_columns]
    unit_count = sum(bool(_BRACKETED.fullmatch(cell) or is_unit_symbol(cell)) for cell in cells)
    return unit_count > 0 and 2 * unit_count >= len(cells)


def list_quantities(row: TextRow) -> list[str]:
    """Return the names in `row` without unit and case, which a repeat of a header shares."""
    return [Column(cell).quantity.casefold() for cell in row.cells if cell]


def merge_header_rows(rows: Sequence[TextRow], header_row: int | None) -> list[TextRow]:
    """Return `rows` with each header on two rows as one, unless the second is `header_row`."""
    merged = list(rows)
    for index in reversed(range(len(rows) - 2)):
        upper, lower, below = rows[index : index + 3]
        if lower.line == upper.line + 1 != header_row and _is_subheader(upper, lower, below):
            pairs = list(zip_longest(upper.cells, lower.cells, fillvalue=""))
            groups = (Column(next(filter(None, upper.cells[n::-1]), "")) for n in range(len(pairs)))
            names = [
                append_unit(f"{group.quantity} {name}".strip(), group.unit) if name else own
                for group, (own, name) in zip(groups, pairs, strict=True)
            ]
            merged[index : index + 2] = [TextRow(upper.line, names, f"{upper.text}\n{lower.text}")]
    return merged


def _is_subheader(upper: TextRow, lower: TextRow, below: TextRow) -> bool:
    """Return whether `lower` divides some columns of `upper`, and leaves the others blank.

    A merged cell is saved as its text followed by blanks. Under one, names may also be numbers
    that count from 1, or look like units if they differ, as A, B and C do.
    """
    if not upper.is_names or upper.is_comment or lower.is_comment or is_units_row(upper):
        return False
    names = {index: cell for index, cell in enumerate(lower.cells) if cell}
    undivided, is_merged = (
        upper.text_columns - names.keys(),
        bool(names.keys() - upper.text_columns),
    )
    is_names = (
        is_merged and [*names.values()][:2] == ["1", "2"]
        if lower.value_columns
        else not is_units_row(lower) or (is_merged and len({*names.values()}) == len(names))
    )
    is_over_data = is_units_row(below) or (
        below.value_columns and undivided <= below.text_columns | below.value_columns
    )
    return bool(
        (lower.text_columns or lower.value_columns) and undivided and is_names and is_over_data
    )


def split_spaced_names(text: str, width: int) -> list[str] | None:
    """Split a space-aligned header into `width` names, which may contain spaces."""
    splits = (split_line(text, WIDE_GAP), _NAME_WITH_UNIT.findall(text), split_line(text, " "))
    return next(([name.strip('"') for name in s] for s in splits if len(s) == width), None)


def append_unit(name: str, unit: str) -> str:
    """Return `Mass (g)` for `Mass` and `g` or `[g]`. A name that has a unit is unchanged."""
    if match := _BRACKETED.fullmatch(unit):
        unit = match[1] or match[2] or ""
    # A Campbell logger writes TS and RN under its timestamp and record number.
    is_absent = unit in ("TS", "RN") or (is_missing(unit) and not is_unit_symbol(unit))
    return name if not name or is_absent or Column(name).unit else f"{name} ({unit})"


def normalize_name(cell: str) -> str:
    """Return `cell` on one line, in NFC, with ASCII parentheses."""
    name = unicodedata.normalize("NFC", unescape_cell(cell))
    return " ".join(name.replace("\uff08", "(").replace("\uff09", ")").split())


def make_names_unique(names: Sequence[str]) -> list[str]:
    """Fill in blank names and number the duplicates: `Time (s)`, `Time 2 (s)`."""
    used_names = set(names)
    last_number: dict[str, int] = {}
    result = []
    for position, original_name in enumerate(names, 1):
        name = stem = original_name or f"Column {position}"
        if stem in last_number or (not original_name and stem in used_names):
            quantity = Column(stem).quantity
            while name in used_names:
                last_number[stem] = last_number.get(stem, 1) + 1
                name = f"{quantity} {last_number[stem]}{stem[len(quantity) :]}"
        last_number.setdefault(stem, 1)
        used_names.add(name)
        result.append(name)
    return result
