"""Exact numbers, printed with enough digits that a calculator can follow the working.

A calculation is rounded from its end backwards: first the answer, then whatever goes into it,
with digits added until the rounded inputs give the rounded answer.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from regress_gui.i18n.conventions import localize_number
from regress_gui.present.formatting.numbers import format_power_of_ten

MIN_DIGITS = 4
_MAX_DIGITS = 120
_MAX_EXACT_DIGITS = 30
_MAX_POSITIONAL_DIGITS = 21  # beyond this, scientific notation replaces trailing zeros
_EXTRA_DIGITS = 2  # up to this many more digits are shown if they make the number exact
_TEN = Fraction(10)


@dataclass(frozen=True)
class RoundedValue:
    """`value` is the displayed value, rounded to 10^`exponent`."""

    value: Fraction
    exponent: int
    is_exact: bool

    @staticmethod
    def from_fraction(
        value: Fraction,
        digits: int = MIN_DIGITS,
        *,
        keep_all_digits: bool = False,
        exponent: int | None = None,
    ) -> RoundedValue:
        """Round `value` to `digits`, or to 10^`exponent`.

        `keep_all_digits` keeps a short decimal exact.
        """
        leading_exponent = get_leading_exponent(value)
        if exponent is None:
            exponent = leading_exponent - digits + 1
            exponent = min(exponent, 0) if leading_exponent < 9 else exponent
        last_exponent = (
            leading_exponent - _MAX_EXACT_DIGITS if keep_all_digits else exponent - _EXTRA_DIGITS
        )
        if (value / _TEN**last_exponent).denominator == 1 and (
            value or exponent < _MAX_POSITIONAL_DIGITS
        ):
            exponent = min(exponent, 0) if leading_exponent < _MAX_POSITIONAL_DIGITS else exponent
            while (value / _TEN**exponent).denominator > 1:
                exponent -= 1
            return RoundedValue(value, exponent, is_exact=True)
        count = math.floor(abs(value) / _TEN**exponent + Fraction(1, 2))
        return RoundedValue(
            (count if value > 0 else -count) * _TEN**exponent, exponent, is_exact=False
        )

    def matches_rounded(self, calculated: Fraction) -> bool:
        """Return whether `calculated` rounds to this value."""
        return 2 * abs(calculated - self.value) < _TEN**self.exponent

    def __str__(self) -> str:
        if not self.value and (self.is_exact or self.exponent < -8):
            return "0"
        count, exponent = int(self.value / _TEN**self.exponent), self.exponent
        while self.is_exact and count % 10 == 0:
            count, exponent = count // 10, exponent + 1
        leading_exponent = get_leading_exponent(self.value) if self.value else max(exponent, 0)
        is_positional = leading_exponent > -7 and (
            exponent <= 0 or (self.is_exact and leading_exponent < _MAX_POSITIONAL_DIGITS)
        )
        power = 0 if is_positional else leading_exponent
        return localize_number(f"{Decimal(f'{count}e{exponent - power}'):f}").replace(
            "-", "−"
        ) + format_power_of_ten(power)

    @property
    def factor_text(self) -> str:
        """The text, in parentheses if it would be misread after a sign or before a power."""
        text = str(self)
        return f"({text})" if self.value < 0 or "×" in text else text


def get_leading_exponent(value: Fraction) -> int:
    """Return the power of ten of the leading digit; 0 for zero."""
    if not value:
        return 0
    leading_exponent = math.floor(
        math.log10(abs(value.numerator)) - math.log10(value.denominator) + 1e-9
    )
    return leading_exponent - (abs(value) < _TEN**leading_exponent)


def to_decimal_fraction(value: float) -> Fraction:
    """Return the shortest decimal that rounds to `value`: 1/10 for 0.1."""
    return Fraction(repr(float(value)))


def round_until(
    values: Sequence[Fraction],
    is_sufficient: Callable[..., bool],
    digits: int = MIN_DIGITS,
    keep_all_digits: Sequence[bool] = (),
) -> list[RoundedValue]:
    """Round `values` to the fewest digits for which `is_sufficient` accepts the rounded values."""
    while True:
        rounded_values = [
            RoundedValue.from_fraction(
                v, digits, keep_all_digits=bool(keep_all_digits and keep_all_digits[k])
            )
            for k, v in enumerate(values)
        ]
        finished = digits >= _MAX_DIGITS or all(number.is_exact for number in rounded_values)
        if finished or is_sufficient(*(number.value for number in rounded_values)):
            return rounded_values
        digits += 1 + digits // 24


def get_relation(*numbers: RoundedValue) -> str:
    """Return "=" if all `numbers` are exact, else "≈"."""
    return "=" if all(number.is_exact for number in numbers) else "≈"


def format_result(number: RoundedValue, *inputs: RoundedValue) -> str:
    """Format the end of a calculation: `= 1.5` or `≈ 1.333`."""
    return f"{get_relation(number, *inputs)} {number}"
