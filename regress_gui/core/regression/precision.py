"""The numbers that the normal equations are solved in, and their rounding to floats.

A line is solved in rationals, so that m and b are rounded only once. With more terms, rationals
grow too long, and long floats with a hundred digits to spare take their place.
"""

import math
from fractions import Fraction
from typing import Any

import gmpy2

from regress_gui.core.regression.design import Design
from regress_gui.core.regression.sums import Sums

Number = Any
"""A rational (mpq) or a multiple-precision float (mpfr), the same throughout one solution."""

_GUARD_BITS = 366
_LOW_PRECISION = gmpy2.context(precision=100)


def use_extended_precision(design: Design, *all_sums: Sums) -> gmpy2.context:
    """Return the mpfr context for `design`. Each power of x adds the bits that centring cancels."""
    cancelled_bits = 0
    for sums in all_sums if design.model.degree > 1 else ():
        n, sum_x, sum_xx = sums.integers[[0, 0, 1], [0, 1, 1]]
        centred_sum_sq = n * sum_xx - sum_x * sum_x
        bits = (n * sum_xx).bit_length() - centred_sum_sq.bit_length()
        cancelled_bits = max(cancelled_bits, bits + 18 if centred_sum_sq else 120)
    precision = _GUARD_BITS + cancelled_bits * (design.model.degree - 1)
    return gmpy2.context(precision=precision, trap_divzero=True, trap_invalid=True)


def to_float(value: Number) -> float:
    """Round `value` to the nearest float; infinite on overflow."""
    try:
        return float(value) + 0.0
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def compute_sqrt(value: Number) -> float:
    """Return the square root of `value`, which may lie outside the range of floats."""
    return float(_LOW_PRECISION.sqrt(value)) if value > 0 else 0.0


def to_fraction(value: Number) -> Fraction:
    return Fraction(*map(int, value.as_integer_ratio()))
