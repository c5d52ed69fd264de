"""The candidate formats of a cell, and its value in each."""

import math
import re
from enum import IntEnum
from functools import lru_cache

from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.files.parsing.dates import parse_date, parse_time
from regress_gui.files.parsing.numbers import parse_number


class CellFormat(IntEnum):
    """A number, date or time format that applies to a whole column."""

    POINT = 0
    COMMA = 1
    DMY = 2
    MDY = 3
    YMD = 4
    CLOCK = 5
    STOPWATCH = 6

    @property
    def column_type(self) -> ColumnType:
        if self in DECIMAL_MARKS:
            return ColumnType.NUMBER
        return ColumnType.DATE if self in DATE_FORMATS else ColumnType.TIME


DECIMAL_MARKS = {CellFormat.POINT: ".", CellFormat.COMMA: ","}
DATE_FORMATS = {CellFormat.DMY: "dmy", CellFormat.MDY: "mdy", CellFormat.YMD: "ymd"}
CLOCK_FORMATS = {CellFormat.CLOCK: "hh:mm", CellFormat.STOPWATCH: "mm:ss"}
NO_CANDIDATES = (math.nan,) * len(CellFormat)

_DIGIT = re.compile(r"\d")
_MAX_VALUE_LENGTH = 400  # the largest float, written out in full, is shorter


@lru_cache(maxsize=4096)
def parse_candidates(text: str) -> tuple[float, ...]:
    """Return the value of `text` in each CellFormat, or NaN; NO_CANDIDATES for plain text."""
    if len(text) > _MAX_VALUE_LENGTH or not _DIGIT.search(text):
        return NO_CANDIDATES
    numbers = tuple(parse_number(text, mark) for mark in DECIMAL_MARKS.values())
    if not all(map(math.isnan, numbers)):
        return numbers + NO_CANDIDATES[2:]
    if not math.isnan(time := parse_time(text)):
        return (*NO_CANDIDATES[:-2], time, parse_time(text, is_stopwatch=True))
    dates = tuple(parse_date(text, order) for order in DATE_FORMATS.values())
    return NO_CANDIDATES if all(map(math.isnan, dates)) else (*numbers, *dates, math.nan, math.nan)


def parse_canonical_number(text: str) -> float:
    """Parse `text` only if formatting the number gives the same text, so `007` stays text."""
    value = parse_candidates(text)[CellFormat.POINT]
    return value if format_cell(value) == text else math.nan
