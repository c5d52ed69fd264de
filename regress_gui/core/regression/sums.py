"""Exact sums of products: ZᵀWZ for Z = [1, terms..., y].

Every float is an integer times a power of two, so the sums are too. For speed, each column is split
into slices of small integers, whose matrix product is exact in float64. Powers of x and weights are
multiplied slice by slice, so they are exact as well. The result is independent of row order and
edit history, and rows can be subtracted.
"""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, repeat

import numpy as np

from regress_gui.core.data.arrays import FloatArray, ObjectArray
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.regression.slices import SliceMatrix, multiply_columns, multiply_elementwise

# Below this, Python's integers beat the fixed cost of slicing.
_MAX_INTEGER_ROWS = 24


@dataclass(frozen=True, eq=False)
class Sums:
    """ZᵀWZ over `n` rows is `integers` × 2^`exponent`."""

    n: int
    integers: ObjectArray
    exponent: int

    @staticmethod
    def create_zero(term_count: int) -> Sums:
        return Sums(0, np.zeros((term_count + 2, term_count + 2), object), 0)

    def __add__(self, other: Sums) -> Sums:
        min_exponent = min(self.exponent, other.exponent)
        total = (self.integers << self.exponent - min_exponent) + (
            other.integers << other.exponent - min_exponent
        )
        return Sums(self.n + other.n, total, min_exponent)

    def __neg__(self) -> Sums:
        return Sums(-self.n, -self.integers, self.exponent)

    def to_fractions(self) -> ObjectArray:
        """Return the matrix as Fractions.

        For a line: [[n, Σx, Σy], [Σx, Σx², Σxy], [Σy, Σxy, Σy²]].
        """
        multiplier_bits, denominator = max(self.exponent, 0), 1 << max(-self.exponent, 0)
        return np.array(
            [[Fraction(v << multiplier_bits, denominator) for v in row] for row in self.integers],
            object,
        )


def compute_exact_sums(
    x: Sequence[FloatArray], y: FloatArray, degree: int = 1, weights: FloatArray | None = None
) -> Sums:
    """Return the sums for Z = [1, x₁, x₁², …, x₂, …, y]. All values must be finite."""
    total = None
    for start in range(0, len(y), BLOCK_ROWS):
        rows = slice(start, start + BLOCK_ROWS)
        sum_block = _sum_with_integers if len(y[rows]) <= _MAX_INTEGER_ROWS else _sum_with_slices
        part = sum_block([c[rows] for c in x], y[rows], degree, _slice_weights(weights, rows))
        total = part if total is None else total + part
    return total or Sums.create_zero(len(x) * degree)


def _slice_weights(weights: FloatArray | None, rows: slice) -> FloatArray | None:
    return None if weights is None else weights[rows]


def _compute_powers[T](x: Sequence[T], degree: int, multiply: Callable[[T, T], T]) -> list[T]:
    return [power for column in x for power in accumulate(repeat(column, degree), multiply)]


def _sum_with_integers(
    x: Sequence[FloatArray], y: FloatArray, degree: int, weights: FloatArray | None
) -> Sums:
    ones = np.ones(len(y))
    mantissas, exponents = np.frexp([ones, *x, y, ones if weights is None else weights])
    min_exponent = exponents.min(axis=1)
    integers = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    one, *columns, y_integers, weight = integers << (exponents - min_exponent[:, None]).astype(
        object
    )
    one_exponent, *column_exponents, y_exponent, weight_exponent = (min_exponent - 53).tolist()
    z = np.array([one, *_compute_powers(columns, degree, operator.mul), y_integers])
    term_exponents = np.array(
        [one_exponent, *_compute_powers(column_exponents, degree, operator.add), y_exponent], object
    )
    shifts = term_exponents - term_exponents.min()
    products = (z * weight) @ z.T << shifts[:, None] + shifts
    return Sums(len(y), products, 2 * term_exponents.min() + weight_exponent)


def _sum_with_slices(
    x: Sequence[FloatArray], y: FloatArray, degree: int, weights: FloatArray | None
) -> Sums:
    # One buffer for all columns: with several, the allocator would return and refault its pages.
    left = right = SliceMatrix.from_columns([*x, y] if weights is None else [*x, y, weights])
    if degree > 1 or weights is not None:
        one, *columns = left.list_slices()
        z = [
            one,
            *_compute_powers(columns[: len(x)], degree, multiply_elementwise),
            columns[len(x)],
        ]
        if degree > 1:
            left = right = SliceMatrix.from_slices(z)
        else:
            right = left.drop_last_column()
        if weights is not None:
            left = SliceMatrix.from_slices(
                [columns[-1], *(multiply_elementwise(columns[-1], column) for column in z[1:])]
            )
    return Sums(len(y), multiply_columns(left, right), left.exponent + right.exponent)
