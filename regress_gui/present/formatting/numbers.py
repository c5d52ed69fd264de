"""Format numbers for display. Copying and exporting use full precision instead."""

import math
from collections.abc import Collection
from decimal import Decimal

from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import tr, tr_plural

UNDEFINED = tr("undefined")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def format_superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def get_exponent(value: float) -> int:
    """Return the power of ten of the leading digit; 0 for zero."""
    return Decimal(repr(float(value))).adjusted() if value else 0


def count_digits_to_error(value: float, error: float) -> int:
    """Return how many significant digits of `value` reach the second digit of `error`."""
    return min(max(get_exponent(value) - get_exponent(error), 0) + 2, 16)


def format_rounded(value: float, exponent: int, power: int = 0) -> str:
    """Round `value` to a multiple of 10^`exponent`, and write it in units of 10^`power`."""
    digits = Decimal(repr(float(value))).scaleb(-exponent).to_integral_value("ROUND_HALF_UP")
    scaled = digits.scaleb(exponent - power) if digits else Decimal(0)
    return localize_number(f"{scaled:.{max(power - exponent, 0)}f}").replace("-", "−")


def format_significant(value: float | None, digits: int = 4) -> str:
    """Format `value` with at least `digits` significant digits; integers are not rounded."""
    if value is None or math.isnan(value):
        return str(UNDEFINED)
    if math.isinf(value):
        return tr("too large to show")
    if not value:
        return "0"
    leading_exponent = Decimal(f"{value:.{digits - 1}e}").adjusted()
    if -5 < leading_exponent < max(digits, 7):
        return format_rounded(value, min(leading_exponent - digits + 1, 0))
    return format_rounded(
        value, leading_exponent - digits + 1, leading_exponent
    ) + format_power_of_ten(leading_exponent)


def format_power_of_ten(power: int) -> str:
    return f"×10{format_superscript(power)}" if power else ""


def format_with_error(value: float | None, error: float | None) -> str:
    """Format as `0.3885 ± 0.0056`, both rounded to two significant digits of `error`."""
    if value is None or not error or not math.isfinite(error) or not math.isfinite(value):
        return format_significant(value) + (" ± 0" if value is not None and error == 0 else "")
    exponent, power = _choose_exponents(max(abs(value), error), error)
    pair = f"{format_rounded(value, exponent, power)} ± {format_rounded(error, exponent, power)}"
    return f"({pair}){format_power_of_ten(power)}" if power else pair


def format_interval(bounds: tuple[float, float] | None, error: float | None = None) -> str:
    """Format as `0.3753 to 0.4018`, rounded by `error` (by default, a quarter of the width)."""
    if bounds is None:
        return str(UNDEFINED)
    low, high = bounds
    error = error or (high - low) / 4
    if not error or not math.isfinite(error + low + high):
        return tr("{low} to {high}", low=format_significant(low), high=format_significant(high))
    exponent, power = _choose_exponents(max(abs(low), abs(high), error), error)
    return tr(" to ").join(
        format_rounded(bound, exponent, power) + format_power_of_ten(power) for bound in bounds
    )


def format_aligned_times(values: Collection[float], column_type: ColumnType) -> dict[float, str]:
    """Format all `values` at the resolution of the finest one, so that they align."""
    texts = {value: format_cell(value, column_type) for value in values}
    if not any(":" in text for text in texts.values()):
        return texts
    decimal_count = max(len(text.partition(".")[2]) for text in texts.values())
    for value, text in texts.items():
        whole_seconds, _, fraction = text.partition(".")
        clock = "" if ":" in text else " 00:00:00"
        decimals = f".{fraction.ljust(decimal_count, '0')}" if decimal_count else ""
        texts[value] = whole_seconds + clock + decimals
    return texts


def _choose_exponents(size: float, error: float) -> tuple[int, int]:
    """Return the exponent of the second digit of `error`, and the power of ten to factor out."""
    exponent, leading_exponent = Decimal(f"{error:.1e}").adjusted() - 1, get_exponent(size)
    exponent = max(exponent, leading_exponent - 16)
    return exponent, leading_exponent if leading_exponent < -4 or exponent > 4 else 0


def format_r_squared(value: float | None) -> str:
    """Format with four decimals, or as many as keep an inexact fit from showing 1."""
    if value is None:
        return str(UNDEFINED)
    return format_rounded(value, min(-4, max(get_exponent(1 - value), -15)) if value < 1 else -4)


def format_p_value(value: float | None) -> str:
    if value is not None and value < 1e-300:
        return f"< 10{format_superscript(-300)}"
    return format_significant(value, 2)


def format_percent(fraction: float) -> str:
    return localize_number(f"{fraction * 100:.10g}%")


def format_integer(count: int) -> str:
    return localize_number(f"{count:,}")


def format_row_count(count: int) -> str:
    return tr_plural("{count:,} row", "{count:,} rows", count)


def format_local_cell(value: float, column_type: ColumnType = ColumnType.NUMBER) -> str:
    """Like `format_cell`, with the locale's decimal mark in a number."""
    text = format_cell(value, column_type)
    return localize_number(text) if column_type is ColumnType.NUMBER else text


def round_to_shortest(value: float, tolerance: float) -> float:
    """Return the number with the fewest digits within `tolerance` of `value`."""
    if abs(value) <= tolerance:
        return 0.0
    leading_exponent = get_exponent(value)
    for exponent in range(leading_exponent + 1, leading_exponent - 17, -1):
        if abs((short := round(value, -exponent)) - value) <= tolerance:
            return short
    return value
