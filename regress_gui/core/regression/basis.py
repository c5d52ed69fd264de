"""The centred and scaled terms that a fit is solved in, and changes of basis."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import gmpy2
import numpy as np

from regress_gui.core.data.arrays import FloatArray, ObjectArray
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.precision import Number, compute_sqrt, to_float
from regress_gui.core.regression.sums import Sums

EPSILON = sys.float_info.epsilon

type Matrix = list[list[Number]]
type SparseMatrix = list[list[tuple[int, Number]]]
"""Each row's columns with their factors."""


class CentredBasis:
    """1, the powers of t = (x − centre) / scale for each x, and y − offset, as in Curve.

    `magnitudes` has the root mean square of each x and of y as given, in the units of this basis.
    Their rounding errors are relative to that. The sweep fills in those of higher powers.
    """

    def __init__(self, sums: Sums, design: Design) -> None:
        self.sums, self.design = sums, design
        self.y_index = y_index = len(sums.integers) - 1
        self.number: Number = gmpy2.mpq if y_index == 2 else gmpy2.mpfr
        self.sum_unit, self.divisors = self.number(2) ** sums.exponent, design.sum_divisors
        self.weight_sum = self.get_sum(0, 0)
        first_terms = range(1, y_index, design.model.degree)
        self.means = {j: self.get_sum(0, j) / self.weight_sum for j in (*first_terms, y_index)}
        self.centres, self.offset = design.fixed_point or (
            tuple(to_float(self.means[j]) for j in first_terms),
            to_float(self.means[y_index]),
        )
        self.magnitudes, scales = [0.0] * y_index, []
        for j, centre, is_exact in zip(first_terms, self.centres, design.date_flags, strict=True):
            mean_square, exact_centre = self.get_sum(j, j) / self.weight_sum, self.number(centre)
            rms = compute_sqrt(mean_square - exact_centre * (2 * self.means[j] - exact_centre))
            size = max(rms, abs(centre) * EPSILON)
            scales.append(math.ldexp(0.5, math.frexp(size)[1]) if size else 1.0)
            self.magnitudes[j] = (rms if is_exact else compute_sqrt(mean_square)) / scales[-1]
        self.magnitudes.append(self.compute_rms(self.get_sum(y_index, y_index)))
        self.scales = tuple(scales)
        self.scalings = [
            (self.number(c), self.number(s)) for c, s in zip(self.centres, scales, strict=True)
        ]

    def get_sum(self, i: int, j: int) -> Number:
        """Return Σw zᵢ zⱼ for the terms as given, with dates in seconds."""
        total, divisor = (
            self.sums.integers[i, j] * self.sum_unit,
            self.divisors[i] * self.divisors[j],
        )
        return total if divisor == 1 else total / divisor

    def compute_rms(self, sum_sq: Number) -> float:
        return compute_sqrt(sum_sq / self.weight_sum)

    def compute_sums(self) -> Matrix:
        """Return ZᵀWZ in this basis."""
        indices = range(self.y_index + 1)
        terms = expand_powers([(1 / s, -c / s) for c, s in self.scalings], self.design.model.degree)
        return apply_congruence(
            [*terms, [(self.y_index, 1), (0, -self.number(self.offset))]],
            [[self.get_sum(i, j) for j in indices] for i in indices],
        )

    @cached_property
    def to_reported(self) -> SparseMatrix:
        """The map from coefficients in this basis to those of (x − origin) / unit."""
        design, number = self.design, self.number
        scalings = zip(self.scalings, design.origins, design.units, strict=True)
        maps = [(number(u) / s, (number(o) - c) / s) for (c, s), o, u in scalings]
        rows: SparseMatrix = [[] for _ in range(self.y_index)]
        for i, row in enumerate(expand_powers(maps, design.model.degree)):
            for j, factor in row:
                rows[j].append((i, factor))
        return rows

    def bound_error(self, k: int, coefficients: Coefficients, precision: float) -> float:
        """Bound the error of column `k` and its components at the relative `precision`.

        Each term is scaled before the sum, which could otherwise overflow.
        """
        components = (
            abs(to_float(c * precision)) * self.magnitudes[j] for j, c in coefficients.items() if j
        )
        return precision * self.magnitudes[k] + sum(components)

    def is_rounding(self, k: int, coefficients: Coefficients, sse: Number) -> bool:
        """Return whether term `k` differs from its regression on earlier ones only by rounding."""
        if (k - 1) % self.design.model.degree:  # an exact power has no rounding of its own
            return self.compute_rms(sse) <= 1e-45 * self.magnitudes[k]
        return self.compute_rms(sse) <= self.bound_error(k, coefficients, 8 * EPSILON)


type Coefficients = dict[int, Number]
"""The coefficient of each term of a regression, by index."""


@dataclass(frozen=True, eq=False)
class Elimination:
    """The regression of y on the independent terms of a CentredBasis.

    `root` is that of Curve, and `inverse` is (XᵀWX)⁻¹ for the terms as reported. `explained` has
    the sequential sums of squares, and `dropped` the regression of each dependent term on
    earlier ones.
    """

    coefficients: Coefficients
    root: FloatArray
    inverse: ObjectArray | FloatArray
    explained: dict[int, Number]
    dropped: dict[int, Coefficients]
    sse: Number
    total: Number


def compute_reported_sums(sums: Sums, design: Design) -> ObjectArray:
    """Return ZᵀWZ in Fractions, for the powers of (x − origin) / unit."""
    scalings = zip(map(Fraction, design.origins), map(Fraction, design.units), strict=True)
    terms = expand_powers([(1 / u, -o / u) for o, u in scalings], design.model.degree)
    divisors = np.array(design.sum_divisors, object)
    matrix = sums.to_fractions() / np.outer(divisors, divisors)
    return np.array(apply_congruence([*terms, [(len(terms), 1)]], matrix.tolist()), object)


def expand_powers(affine_maps: Sequence[tuple[Number, Number]], degree: int) -> SparseMatrix:
    """Expand 1 and each (a x + b)^k up to `degree` in terms of 1 and the powers of x."""
    rows: SparseMatrix = [[(0, 1)]]
    for index, (a, b) in enumerate(affine_maps):
        for k in range(1, degree + 1):
            row = [(index * degree + k, a**k)]
            if b:
                row += [
                    (i and index * degree + i, math.comb(k, i) * a**i * b ** (k - i))
                    for i in range(k)
                ]
            rows.append(row)
    return rows


def apply_congruence(sparse_matrix: SparseMatrix, matrix: Matrix) -> Matrix:
    """Return M A Mᵀ for a symmetric A."""
    product = _multiply_sparse(sparse_matrix, matrix)
    return _multiply_sparse(sparse_matrix, list(zip(*product, strict=True)))


def _multiply_sparse(sparse_matrix: SparseMatrix, matrix: Sequence[Sequence[Number]]) -> Matrix:
    product = []
    for (first, first_factor), *others in sparse_matrix:
        row = (
            list(matrix[first]) if first_factor == 1 else [v * first_factor for v in matrix[first]]
        )
        for j, factor in others:
            row = [total + v * factor for total, v in zip(row, matrix[j], strict=True)]
        product.append(row)
    return product
