"""Column names from a header, and from a row of units under it."""

import re
import unicodedata
from collections.abc import Sequence

from regress_gui.core.data.column import Column
from regress_gui.files.layout.records import WIDE_GAP, TextRow, split_line
from regress_gui.files.parsing.markers import is_missing, unescape_cell
from regress_gui.files.parsing.numbers import is_unit_symbol

_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")
_NAME_WITH_UNIT = re.compile(r"\S+(?: (?:\(.{0,40}?\)|\[.{0,40}?\])(?!\S))?")


def is_units_row(row: TextRow) -> bool:
    """Return whether `row` has no values, and at least half of its text cells are units."""
    cells = [] if row.value_columns else [row.cells[index] for index in row.text_columns]
    unit_count = sum(is_bracketed(cell) or is_unit_symbol(cell) for cell in cells)
    return unit_count > 0 and 2 * unit_count >= len(cells)


def list_quantities(row: TextRow) -> list[str]:
    """Return the names in `row` without unit and case, which a repeat of a header shares."""
    return [Column(cell).quantity.casefold() for cell in row.cells if cell]


def is_bracketed(cell: str) -> bool:
    """Return whether `cell` is like `(g)` or `[g]`."""
    return _BRACKETED.fullmatch(cell) is not None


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
