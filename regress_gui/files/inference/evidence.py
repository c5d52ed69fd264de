"""Evidence about a column's format, accumulated from its cells."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from itertools import permutations

import numpy as np
import polars as pl

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.column import ColumnType
from regress_gui.files.parsing.cell_format import (
    CLOCK_FORMATS,
    DATE_FORMATS,
    CellFormat,
)
from regress_gui.files.parsing.texts import match_texts

_BITS = 1 << np.arange(len(CellFormat))
_HUNDREDS = r"^\s*-?[1-9]\d\d\s*$"
_ROUND_THOUSANDS = r"^\s*-?[1-9]\d{0,2}\.\d\d0\s*$"


@cache
def _to_bit_mask(*cell_formats: CellFormat) -> int:
    return sum(1 << cell_format for cell_format in cell_formats)


_BITS_BY_TYPE = {
    column_type: _to_bit_mask(*(f for f in CellFormat if f.column_type is column_type))
    for column_type in ColumnType
}


@dataclass(frozen=True)
class ExampleCell:
    """A cell to show to the user."""

    line: int
    text: str


@dataclass
class FormatEvidence:
    """Counts of a column's cells, and the first cell that shows each ambiguity.

    An ambiguity is keyed by the disputed format: POINT for `1.234`, COMMA for `1,234`, MDY for
    `03/04/2024`, YMD for `24/03/15`, and STOPWATCH for `12:30`. `path_lengths` sums the absolute
    differences between consecutive times.
    """

    parsable_counts: Counter[int] = field(default_factory=Counter)  # by bit mask of formats
    ambiguities: dict[CellFormat, ExampleCell] = field(default_factory=dict)
    proofs: dict[CellFormat, ExampleCell] = field(default_factory=dict)  # valid only as DMY or MDY
    ranges: dict[CellFormat, tuple[float, float]] = field(default_factory=dict)
    units: Counter[str] = field(default_factory=Counter)
    path_lengths: dict[CellFormat, float] = field(
        default_factory=lambda: dict.fromkeys(CLOCK_FORMATS, 0.0)
    )
    first_time: float = math.nan
    has_unambiguous_time: bool = False  # 1:00:00
    text_count: int = 0
    distinct_text_count: int = 0
    has_hundreds: bool = False  # 250
    has_round_thousands: bool = False  # 1.250

    def count_parsable(self, *cell_formats: CellFormat, without: CellFormat | None = None) -> int:
        """Count the cells that one of `cell_formats` parses and `without` does not."""
        required, excluded = _to_bit_mask(*cell_formats), 0 if without is None else 1 << without
        return sum(n for b, n in self.parsable_counts.items() if b & required and not b & excluded)

    def add_unambiguous(self, cell_format: CellFormat, count: int) -> None:
        """Count cells that were parsed with `cell_format` alone, not with the alternatives."""
        self.parsable_counts[_BITS_BY_TYPE[cell_format.column_type]] += count

    def add_text(self, count: int, distinct_count: int = 1) -> None:
        """Count `count` cells that hold `distinct_count` different texts."""
        self.text_count += count
        self.distinct_text_count += distinct_count

    def add_thousands_hints(self, cells: pl.Series) -> None:
        """Record hints that a point or comma is a thousands separator."""
        self.has_hundreds |= bool(match_texts(cells, _HUNDREDS).any())
        self.has_round_thousands |= bool(match_texts(cells, _ROUND_THOUSANDS).any())

    def add_candidates(
        self, table: FloatArray, counts: RowIndices, get_example: Callable[[int], ExampleCell]
    ) -> None:
        """Count cells from `table`: one row per format, and one column per distinct cell."""
        is_parsed = ~np.isnan(table)
        totals = np.bincount(_BITS @ is_parsed, counts)
        for bits in np.flatnonzero(totals[1:]).tolist():
            self.parsable_counts[bits + 1] += int(totals[bits + 1])

        point, comma, day_first, month_first, year_first, clock, stopwatch = np.abs(table)
        ambiguous = {CellFormat.POINT: point < comma, CellFormat.COMMA: comma < point}
        if is_parsed[list(DATE_FORMATS)].any():
            ambiguous[CellFormat.MDY] = np.abs(day_first - month_first) > 0
            ambiguous[CellFormat.YMD] = np.abs(year_first - np.fmin(day_first, month_first)) > 0
            for cell_format, alternative in permutations((CellFormat.DMY, CellFormat.MDY)):
                if (
                    cell_format not in self.proofs
                    and (only := is_parsed[cell_format] & ~is_parsed[alternative]).any()
                ):
                    self.proofs[cell_format] = get_example(int(only.argmax()))
            for cell_format in DATE_FORMATS:
                self._extend_range(cell_format, table[cell_format])
        if is_parsed[CellFormat.CLOCK].any():
            ambiguous[CellFormat.STOPWATCH] = clock > stopwatch
            self.has_unambiguous_time |= bool(((clock == stopwatch) & (clock > 0)).any())
            for cell_format in CLOCK_FORMATS:
                times = table[cell_format, is_parsed[cell_format]]
                self.path_lengths[cell_format] += float(np.abs(np.diff(times)).sum())
            if math.isnan(self.first_time):
                self.first_time = float(clock[is_parsed[CellFormat.CLOCK]][0])
            self._extend_range(CellFormat.CLOCK, clock)
        for cell_format, cells in ambiguous.items():
            if cell_format not in self.ambiguities and cells.any():
                self.ambiguities[cell_format] = get_example(int(cells.argmax()))

    def _extend_range(self, cell_format: CellFormat, values: FloatArray) -> None:
        low, high = self.ranges.get(cell_format, (np.inf, -np.inf))
        self.ranges[cell_format] = (
            float(np.fmin.reduce(values, initial=low)),
            float(np.fmax.reduce(values, initial=high)),
        )
