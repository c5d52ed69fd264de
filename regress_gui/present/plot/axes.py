"""Axes: their scale, range and ticks."""

import math
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import SECONDS_PER_DAY, ColumnType, format_cell, to_datetime
from regress_gui.present.formatting.numbers import (
    format_power_of_ten,
    format_rounded,
    format_superscript,
    get_exponent,
    round_to_shortest,
)

Range = tuple[float, float]
Tick = tuple[float, str]

_CHARACTER_WIDTH = 7.5  # pixels
_MAX_WIDTH = 1.79e308  # of a range, whose width must be a float too
_MAX_TICKS = 1_000
_TIME_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1_800, 3_600, 7_200, 10_800, 21_600)
_DAY_STEPS = (
    SECONDS_PER_DAY // 2,
    SECONDS_PER_DAY,
    2 * SECONDS_PER_DAY,
    7 * SECONDS_PER_DAY,
    14 * SECONDS_PER_DAY,
)
_MONTH = 2_629_800
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1_200, 2_400, 6_000, 12_000, 60_000)


@dataclass(frozen=True)
class Axis:
    """On a log axis, a value is plotted at its log₁₀. Ranges and ticks are as plotted."""

    label: str
    column_type: ColumnType = ColumnType.NUMBER
    is_log: bool = False
    tick_step: float | None = None

    def to_plot(self, values: FloatArray) -> FloatArray:
        if not self.is_log:
            return values
        return np.log10(values, out=np.full(np.shape(values), np.nan), where=values > 0)

    def to_data(self, positions: FloatArray) -> FloatArray:
        return 10 ** np.clip(positions, -300, 300) if self.is_log else positions

    def snap_value(self, position: float, pixel: float) -> float:
        """Return the value with the fewest digits within one `pixel` of `position`."""
        value, next_value = self.to_data(np.array([position, position + 0.9 * pixel])).tolist()
        tolerance = min(abs(next_value - value), sys.float_info.max)
        if self.column_type in (ColumnType.DATE, ColumnType.TIME):
            for step in (SECONDS_PER_DAY, 3_600, 600, 60):
                if abs((rounded_value := round(value / step) * step) - value) <= tolerance:
                    return float(rounded_value)
            tolerance = min(tolerance, 5.0)
        return round_to_shortest(value, tolerance)

    def compute_ticks(self, bounds: Range, pixels: float, *, horizontal: bool) -> list[Tick]:
        """Return round tick positions whose labels are distinct and do not overlap."""
        low, high = bounds
        if not (low < high and math.isfinite(high - low)):
            return []
        if (
            self.tick_step
            and not self.is_log
            and self.column_type is ColumnType.NUMBER
            and 8 * (high - low) < pixels * self.tick_step
        ):
            decimals = int(Decimal(repr(self.tick_step)).normalize().as_tuple().exponent)
            return [
                (v, format_rounded(v, min(decimals, 0)))
                for v in _list_multiples(low, high, self.tick_step)
            ]
        spacing = min(70.0, max(pixels / 5, 20.0)) if horizontal else 40.0
        while True:
            ticks = self._generate_ticks(low, high, (high - low) * (spacing / max(pixels, spacing)))
            label_width = max((len(label) for _, label in ticks), default=0) * _CHARACTER_WIDTH + 16
            gaps = np.diff([position for position, _ in ticks]) / (high - low) * pixels
            if not horizontal and len(ticks) < 2 and spacing > 12:
                spacing *= 0.7  # one tick gives no scale
            elif horizontal and spacing <= pixels and (gaps < label_width).any():
                spacing *= 1.4
            else:
                return ticks

    def _generate_ticks(self, low: float, high: float, min_step: float) -> list[Tick]:
        if self.is_log:
            low, high = max(low, -300), min(high, 300)
            return _generate_log_ticks(low, high, min(min_step, 600)) if low < high else []
        is_time = self.column_type in (ColumnType.DATE, ColumnType.TIME)
        if is_time and max(abs(low), abs(high)) < 2.5e11:  # the year 9999
            return _generate_time_ticks(low, high, min_step, self.column_type)
        return _generate_number_ticks(low, high, min_step)


def pad_range(bounds: Range, margin: float = 0.07) -> Range:
    """Pad `bounds` by `margin`; return a usable default if they are empty or of zero width."""
    low, high = bounds
    if low > high:
        return 0.0, 10.0
    padding = (high * margin - low * margin) or abs(low) / 2 or 1.0
    padding = max(padding, 32 * math.ulp(max(abs(low), abs(high))), 1e-288)
    padding = min(padding, max(_MAX_WIDTH / 2 - (high / 2 - low / 2), 0.0))
    low, high = max(low - padding, -sys.float_info.max), min(high + padding, sys.float_info.max)
    if not math.isfinite(high - low):  # keep the end that is further from zero
        return (high - _MAX_WIDTH, high) if high > -low else (low, low + _MAX_WIDTH)
    return low, high


def round_up_step(size: float) -> tuple[float, int]:
    """Return the smallest of 1, 2 or 5 × 10^k that is at least `size`, and k."""
    exponent = get_exponent(size)
    for factor in (1, 2, 5):
        if (step := float(f"{factor}e{exponent}")) >= size:
            return step, exponent
    return float(f"1e{exponent + 1}"), exponent + 1


def _list_multiples(low: float, high: float, step: float) -> list[float]:
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    multiples = (k * step for k in range(first, min(last, first + _MAX_TICKS) + 1))
    return list(dict.fromkeys(filter(math.isfinite, multiples)))


def _generate_number_ticks(low: float, high: float, min_step: float) -> list[Tick]:
    size = max(abs(low), abs(high))
    step, exponent = round_up_step(max(min_step, 4 * math.ulp(size)))
    leading_exponent = get_exponent(size)
    power = (
        leading_exponent if leading_exponent < -4 or (leading_exponent > 6 and exponent > 3) else 0
    )
    return [
        (
            position,
            format_rounded(position, exponent, power) + format_power_of_ten(power)
            if position
            else "0",
        )
        for position in _list_multiples(low, high, step)
    ]


def _generate_log_ticks(low: float, high: float, min_step: float) -> list[Tick]:
    if high - low < 1:
        bounds = 10**low, 10**high
        ticks = _generate_number_ticks(*bounds, bounds[1] * (1 - 10**-min_step))
        return [(math.log10(position), label) for position, label in ticks]
    is_positional = low > -5 and high < 7
    decade_step = max(1, int(round_up_step(min_step)[0]))
    ticks = []
    for power in range(
        math.floor(low / decade_step) * decade_step, math.floor(high) + 1, decade_step
    ):
        for factor in (1, 2, 5) if min_step < 0.3 else (1,):
            if low <= (position := power + math.log10(factor)) <= high:
                short = (
                    f"{factor}{format_power_of_ten(power)}"
                    if factor > 1
                    else f"10{format_superscript(power)}"
                )
                ticks.append(
                    (
                        position,
                        format_rounded(factor * 10.0**power, power) if is_positional else short,
                    )
                )
    return ticks


def _generate_time_ticks(
    low: float, high: float, min_step: float, column_type: ColumnType
) -> list[Tick]:
    if column_type is ColumnType.DATE and min_step > _DAY_STEPS[-1]:
        months = next(
            (step for step in _MONTH_STEPS if step * _MONTH >= min_step), _MONTH_STEPS[-1]
        )
        first, last = (
            12 * to_datetime(bound).year + to_datetime(bound).month - 1 for bound in (low, high)
        )
        starts = (
            datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC)
            for month in range(-(-first // months) * months, last + 1, months)
        )
        width = 4 if months >= 12 else 7
        return [(d.timestamp(), d.isoformat()[:width]) for d in starts if d.timestamp() >= low]
    steps = (step for step in (*_TIME_STEPS, *_DAY_STEPS) if step >= min_step > 0.5)
    step = next(steps, round_up_step(max(min_step, 1e-6))[0])
    ticks: list[Tick] = []
    day = None
    for position in _list_multiples(low, high, step):
        clock = format_cell(
            position % SECONDS_PER_DAY if column_type is ColumnType.DATE else position,
            ColumnType.TIME,
        )
        label = clock.removesuffix(":00") if step >= 60 else clock
        if column_type is ColumnType.DATE and position // SECONDS_PER_DAY != day:
            day = position // SECONDS_PER_DAY
            date = format_cell(day * SECONDS_PER_DAY, ColumnType.DATE)
            label = f"{date} {label}" if position % SECONDS_PER_DAY else date
        ticks.append((position, label))
    return ticks
