"""Format the cells of a data column for display, in the window and in reports."""

from collections.abc import Collection
from decimal import Decimal

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import MAX_DECIMALS, Column, ColumnType, format_cell
from regress_gui.i18n.conventions import localize_number
from regress_gui.present.formatting.numbers import (
    format_aligned_times,
    format_rounded,
    format_significant,
    get_exponent,
)

_ENTERED_DIGITS, _FORMULA_DIGITS, _MIN_DIGITS = 10, 5, 3  # significant ones
_MAX_SPELLING_LENGTH = 15
_MAX_PADDED_DECIMALS = 8


def format_cells(cells: Cells, column: Column, *, is_padded: bool = False) -> list[str]:
    """Format `cells` of `column`, with the locale's decimal mark in each number.

    A number has `column.decimals`, if that is set. Otherwise the result of a formula is rounded to
    about 5 digits, and any other number is as it was written, up to about 10 digits. With
    `is_padded`, those that have no recorded spelling get a common count of decimals.
    """
    values = [cells[row] for row in range(len(cells))]
    numbers = {value for value in values if not isinstance(value, str)}
    spellings = [""] * len(values)
    if column.is_time:
        texts = format_aligned_times(numbers, column.column_type)
    elif column.column_type is ColumnType.TEXT:
        texts = {value: format_cell(value) for value in numbers}
        spellings = list(map(cells.get_text, range(len(cells))))
    elif column.decimals is not None:
        decimal_count = min(max(column.decimals, 0), MAX_DECIMALS)
        texts = {value: _format_decimals(value, decimal_count) for value in numbers}
    elif column.formula:
        texts = _format_computed(numbers)
    else:
        spellings = [_format_spelling(cells, row) for row in range(len(cells))]
        texts = _format_entered(numbers, is_padded=is_padded and not any(spellings))
    return [
        value if isinstance(value, str) else spelling or texts[value]
        for value, spelling in zip(values, spellings, strict=True)
    ]


def _format_spelling(cells: Cells, row: int) -> str:
    """Return the number at `row` as it was written; "" if that is unknown or too long."""
    text = cells.get_text(row)
    if not text or len(text) > _MAX_SPELLING_LENGTH or isinstance(cells[row], str):
        return ""
    return localize_number(text).replace("-", "−")


def _format_decimals(value: float, decimal_count: int) -> str:
    return format_rounded(value, -decimal_count) if abs(value) < 1e15 else format_significant(value)


def _format_entered(numbers: Collection[float], *, is_padded: bool) -> dict[float, str]:
    """Format `numbers` without trailing zeros, which hides the noise in 78.60000000000001."""
    texts = {value: format_cell(value) for value in numbers}
    if long_values := [value for value, text in texts.items() if len(text) > _ENTERED_DIGITS]:
        digits = _count_digits(numbers, _ENTERED_DIGITS)
        texts |= {value: format_cell(float(f"{value:.{digits}g}")) for value in long_values}
    decimal_counts = (len(text.partition(".")[2]) for text in texts.values() if "e" not in text)
    padded_count = max((n for n in decimal_counts if n <= _MAX_PADDED_DECIMALS), default=0)

    def format_text(text: str) -> str:
        if "e" in text:
            return format_significant(float(text), len(Decimal(text).as_tuple().digits))
        if is_padded and padded_count:
            whole, _, fraction = text.partition(".")
            text = f"{whole}.{fraction.ljust(padded_count, '0')}"
        return localize_number(text).replace("-", "−")

    return {value: format_text(text) for value, text in texts.items()}


def _format_computed(numbers: Collection[float]) -> dict[float, str]:
    """Format `numbers` with a common count of decimals, or more for one that would lose digits."""
    exact = {value: float(f"{value:.14g}") for value in numbers}  # without the rounding noise
    digits = _count_digits(exact.values(), _FORMULA_DIGITS)
    leading_exponent = get_exponent(max(map(abs, numbers), default=0))
    if not -5 < leading_exponent < 12:
        return {value: format_significant(value, digits) for value in numbers}
    exponents = {v: int(Decimal(repr(exact[v])).normalize().as_tuple().exponent) for v in numbers}
    exponent = min(max(leading_exponent - digits + 1, min(exponents.values(), default=0)), 0)
    return {
        value: format_rounded(exact[value], exponent)
        if exponents[value] >= exponent or get_exponent(value) - exponent + 1 >= _MIN_DIGITS
        else format_significant(value, _MIN_DIGITS)
        for value in numbers
    }


def _count_digits(numbers: Collection[float], min_digits: int) -> int:
    """Return the significant digits that resolve the range of `numbers` to about 1 in 1,000.

    There are at least `min_digits`, and enough for every digit before the point of a timestamp.
    """
    low, high = min(numbers, default=0), max(numbers, default=0)
    leading_exponent = get_exponent(max(abs(low), abs(high)))
    range_exponent = get_exponent(high / 2 - low / 2) if high > low else leading_exponent
    whole_digits = leading_exponent + 1 if leading_exponent < 16 else 0
    return min(max(leading_exponent - range_exponent + 4, whole_digits, min_digits), 17)
