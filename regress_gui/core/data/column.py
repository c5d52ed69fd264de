"""Column metadata, and lossless formatting of cell values."""

import math
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.i18n.messages import tr

MAX_SPELLED_ROWS = 5_000
"""Up to this many rows, every number keeps the digits that it was written with."""

MAX_DECIMALS = 15

SECONDS_PER_DAY = 86_400
MICROSECONDS = 1_000_000  # per second
_EPOCH = datetime(1970, 1, 1)
_BRACKETED_UNIT = re.compile(r"(.*?\S)(\s*)(?:\((.+)\)|\[(.+)\])")
_TRAILING_UNIT = re.compile(r"(.*\S) (?:/|in) (\S{1,6})")
_MAX_NAME_WITH_UNIT = 300  # the patterns take quadratic time
_FUNCTIONS = frozenset({"ln", "log", "log10", "log2", "exp", "sqrt", "sin", "cos", "tan", "abs"})


class ColumnType(StrEnum):
    """The type of a column's values."""

    NUMBER = "number"
    DATE = "date"  # seconds since 1970-01-01 00:00 UTC
    TIME = "time"  # seconds since midnight
    TEXT = "text"

    @property
    def label(self) -> str:
        return {"number": tr("number"), "date": tr("date"), "time": tr("time"), "text": tr("text")}[
            self
        ]


class ColumnId:
    """Identifies a column, whatever its name and index. No two columns ever get the same one."""

    __slots__ = ()


@dataclass(frozen=True)
class Column:
    """A column's header. With a `formula`, its values are computed from earlier columns."""

    name: str
    column_type: ColumnType = ColumnType.NUMBER
    formula: str = ""
    decimals: int | None = None  # for display; None is automatic
    id: ColumnId = field(default_factory=ColumnId, compare=False, repr=False)

    @property
    def quantity(self) -> str:
        """The name without its unit: `Mass` for `Mass (g)`."""
        return self._split_unit()[0]

    @property
    def stem(self) -> str:
        """The quantity without a replicate's number: `Abs` for `Abs 2 (AU)`."""
        return re.sub(r"[\s_.#-]*\d+$", "", self.quantity)

    @property
    def unit(self) -> str:
        """The unit in `Mass (g)`, `Mass [g]`, `Mass / g` or `Mass in g`; else empty."""
        return self._split_unit()[1]

    @property
    def is_time(self) -> bool:
        return self.column_type in (ColumnType.DATE, ColumnType.TIME)

    def _split_unit(self) -> tuple[str, str]:
        if len(self.name) > _MAX_NAME_WITH_UNIT:
            return self.name, ""
        if match := _BRACKETED_UNIT.fullmatch(self.name):
            is_call = not match[2] and (match[1] in _FUNCTIONS or self.formula)
            if not is_call and self.name != self.formula:
                return match[1], match[3] or match[4]
        elif not self.formula and (match := _TRAILING_UNIT.fullmatch(self.name)):
            return match[1], match[2]
        return self.name, ""


def to_datetime(seconds: float) -> datetime:
    """Convert a DATE value to a UTC datetime, clamped to the years 1 to 9999."""
    return _EPOCH + timedelta(seconds=min(max(seconds, -62_135_596_800), 253_402_300_799))


def count_microseconds(seconds: FloatArray) -> FloatArray:
    """Return the whole microseconds of DATE values, which a float of seconds only approximates."""
    whole_seconds = np.floor(seconds)
    return np.asarray(
        whole_seconds * MICROSECONDS + np.rint((seconds - whole_seconds) * MICROSECONDS)
    )


def format_cell(value: float, column_type: ColumnType = ColumnType.NUMBER) -> str:
    """Format `value` as its shortest round-trip string (times to 1 µs); return "" for NaN."""
    if math.isnan(value):
        return ""
    if column_type in (ColumnType.NUMBER, ColumnType.TEXT):
        return repr(float(value)).removesuffix(".0")
    if column_type is ColumnType.DATE:
        text = to_datetime(value).isoformat(" ").removesuffix(" 00:00:00")
    else:
        days, seconds = divmod(round(abs(value), 6), SECONDS_PER_DAY)
        clock = to_datetime(seconds)
        sign = "-" if value < 0 else ""
        text = f"{sign}{clock.hour + 24 * int(days):02}{clock.time().isoformat()[2:]}"
    return text.rstrip("0") if "." in text else text
