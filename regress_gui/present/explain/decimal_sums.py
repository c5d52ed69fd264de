"""The sums of the decimals that the user typed: 76.57, not 76.570…01.

The core's sums are exact for the floats, each of which differs from its decimal by up to half an
ulp. A short decimal within the accumulated error is taken as the sum of the decimals.
"""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from regress_gui.core.data.arrays import Mask, ObjectArray
from regress_gui.present.explain.rounding import RoundedValue, get_leading_exponent

SUM_DIGITS = 6
_ROUNDING = Fraction(1, 2**53)
_EXACT_INTEGERS = 2**48


@dataclass(frozen=True, eq=False)
class DecimalSums:
    """ZᵀWZ for Z = [1, terms..., y]. Entries marked in `is_short_decimal` are printed in full."""

    values: ObjectArray
    is_short_decimal: Mask

    @staticmethod
    def from_exact_sums(sums: ObjectArray) -> DecimalSums:
        return DecimalSums(sums, np.zeros(sums.shape, bool))

    def round_entry(self, index: tuple[int, int]) -> RoundedValue:
        """Round the entry at `index` to SUM_DIGITS, unless it is a short decimal."""
        return RoundedValue.from_fraction(
            self.values[index], SUM_DIGITS, keep_all_digits=self.is_short_decimal[index]
        )

    @staticmethod
    def from_float_sums(sums: ObjectArray, degree: int, *, weighted: bool) -> DecimalSums:
        """Recover the decimal sums, working about the means, where the rounding error is smallest.

        This recovers Σx² even when x is a Unix time with decimals.
        """
        size, total = len(sums), sums[0, 0]
        centred = sums - np.outer(sums[0], sums[0]) / total
        norms = [_compute_sqrt(value) for value in centred.diagonal()]
        errors = [_bound_rounding_error(sums, j, degree, weighted=weighted) for j in range(size)]
        decimal_sums = DecimalSums.from_exact_sums(sums.copy())
        for j, k in zip(*np.triu_indices(size), strict=True):
            if j == 0:
                approximation, tolerance = sums[0, k], errors[k] * _compute_sqrt(total)
            else:
                approximation = (
                    centred[j, k]
                    + decimal_sums.values[0, j]
                    * decimal_sums.values[0, k]
                    / decimal_sums.values[0, 0]
                )
                tolerance = errors[j] * (norms[k] + errors[k]) + errors[k] * norms[j]
                for i, other in ((j, k), (k, j)):
                    if not decimal_sums.is_short_decimal[0, i]:  # the mean is rounded too
                        tolerance += errors[i] * abs(sums[0, other]) / _compute_sqrt(total)
            both = [j, k], [k, j]
            decimal_sums.values[both], decimal_sums.is_short_decimal[both] = _find_short_decimal(
                approximation, tolerance
            )
        return decimal_sums

    def shift_origin(self, point: list[Fraction]) -> DecimalSums:
        """Return the sums with each column after the first measured from its value at `point`."""
        offsets = np.array([0, *point], object)
        values = self.values - np.outer(offsets, self.values[0])
        return DecimalSums(values - np.outer(values[:, 0], offsets), self.is_short_decimal)


def _bound_rounding_error(sums: ObjectArray, j: int, degree: int, *, weighted: bool) -> Fraction:
    """Bound the norm of the rounding errors of column `j`; 0 if it holds integers."""
    total, squares = sums[0, 0], sums[j, j]
    integers = all(value.denominator == 1 for value in (total, sums[0, j], squares))
    if integers and squares < total * _EXACT_INTEGERS**2:
        return Fraction(0)
    return _ROUNDING * (degree + 4 if weighted else degree) * _compute_sqrt(squares)


def _find_short_decimal(value: Fraction, tolerance: Fraction) -> tuple[Fraction, bool]:
    """Return an improbably short decimal within `tolerance` and True, or `value` and False."""
    if not tolerance:
        return value, value.denominator == 1
    short = round(value, -get_leading_exponent(200 * tolerance) - 1)
    return (short, True) if abs(short - value) <= tolerance else (value, False)


def _compute_sqrt(value: Fraction) -> Fraction:
    return Fraction((Decimal(value.numerator) / value.denominator).sqrt())
