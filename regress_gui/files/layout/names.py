"""Column names from a header, and from the row of units under it."""

import re
import unicodedata
from collections.abc import Sequence

from regress_gui.core.data.column import Column
from regress_gui.files.layout.records import WIDE_GAP, TextRow, split_line
from regress_gui.files.parsing.markers import is_missing, unescape_cell
from regress_gui.files.parsing.units import is_unit_symbol

_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")
_TIME_NAME = re.compile(
    r"(?:.*[\W_])?(?:time|zeit|temps|tiempo|elapsed|timestamp|epoch|date|year|jahr)(?:[\W_].*)?"
    r"|.*(?:时间|時間).*|(?-i:t)|ms|millis|micros|(?:sec|min)s?|(?:second|minute|hour|day)s?",
    re.IGNORECASE,
)
_TIME_UNITS = frozenset(("s", "sec", "ms", "µs", "us", "min", "h", "hr", "d", "days", "hours"))
_NOT_UNITS = ("TS", "RN")  # under a Campbell logger's timestamp and record number
_NAME_WITH_UNIT = re.compile(r"\S+(?: (?:\(.{0,40}?\)|\[.{0,40}?\])(?!\S))?")


def is_units_row(row: TextRow) -> bool:
    """Return whether `row` has no values, and at least half of its text cells are units."""
    cells = [row.cells[index] for index in row.text_columns]
    unit_count = sum(bool(_BRACKETED.fullmatch(cell) or is_unit_symbol(cell)) for cell in cells)
    return not row.value_columns and unit_count > 0 and 2 * unit_count >= len(cells)


def is_time_name(name: str) -> bool:
    """Return whether the column `name` denotes a time, by its words or by its unit."""
    column = Column(name[:100])
    return column.unit in _TIME_UNITS or _TIME_NAME.fullmatch(column.quantity) is not None


def split_spaced_names(text: str, width: int) -> list[str] | None:
    """Split a space-aligned header into `width` names, which may contain spaces."""
    splits = (split_line(text, WIDE_GAP), _NAME_WITH_UNIT.findall(text), split_line(text, " "))
    return next(([name.strip('"') for name in s] for s in splits if len(s) == width), None)


def append_unit(name: str, unit: str) -> str:
    """Return `Mass (g)` for `Mass` and `g` or `[g]`. A name that has a unit is unchanged."""
    if match := _BRACKETED.fullmatch(unit):
        unit = match[1] or match[2] or ""
    absent = unit in _NOT_UNITS or (is_missing(unit) and not is_unit_symbol(unit))
    if not name or absent or Column(name).unit:
        return name
    return f"{name} ({unit})"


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
