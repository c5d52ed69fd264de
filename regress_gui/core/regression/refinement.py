"""Solve the normal equations of many x columns in floats, refined against the exact sums.

Each step of refinement takes p² operations on long integers, where the sweep takes p³/2.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import gmpy2
import numpy as np

from regress_gui.core.data.arrays import FloatArray, ObjectArray
from regress_gui.core.regression.basis import EPSILON, CentredBasis, Coefficients, Elimination
from regress_gui.core.regression.double_double import Pair, multiply_by_transpose, split_rows
from regress_gui.core.regression.precision import Number, compute_sqrt, to_float
from regress_gui.core.regression.slices import mirror_upper_triangle

MIN_TERM_COUNT = 12
_MAX_PLAIN_CONDITION = 1e3  # up to which a float inverse has 13 correct digits
_MIN_PIVOT = 1e-12  # 1 − R² of a term on the earlier ones
_MAX_STEPS = 12
_MAX_EXPONENT = 150  # of two, for scales and weights whose inverse stays within the float range


class _PrecisionError(ArithmeticError):
    """Floats are too short for these equations."""


def eliminate_by_refinement(basis: CentredBasis) -> Elimination | None:
    """Return the result of the sweep to 13 digits or more; None if that needs the sweep."""
    if basis.y_index < MIN_TERM_COUNT or basis.design.model.degree > 1:
        return None
    sizes = (*basis.scales, to_float(basis.weight_sum) or math.inf)
    if not all(2.0**-_MAX_EXPONENT < size < 2.0**_MAX_EXPONENT for size in sizes):
        return None
    try:
        return _Equations(basis).solve_all()
    except _PrecisionError, OverflowError, np.linalg.LinAlgError:
        return None


class _Equations:
    """The sums about the exact means, or about the origins: gramᵢⱼ × unitsᵢ × unitsⱼ × unit.

    Index 0 is the first x, and the last is y.
    """

    def __init__(self, basis: CentredBasis) -> None:
        self._basis, design, integers = basis, basis.design, basis.sums.integers
        self._has_intercept = design.fixed_point is None
        count, totals = integers[0, 0], integers[0, 1:]
        self._unit = basis.sum_unit / count if self._has_intercept else basis.sum_unit
        scales = zip(basis.divisors[1:], (*basis.scales, 1.0), strict=True)
        self._units = [1 / (gmpy2.mpfr(scale) * divisor) for divisor, scale in scales]
        rows, columns = np.triu_indices(len(totals))
        upper = integers[1:, 1:][rows, columns]
        origins = np.array([*map(int, design.origins), 0], object) * basis.divisors[1:]
        self._offset_totals = totals - origins * count
        if self._has_intercept:
            upper = upper * count - totals[rows] * totals[columns]
        elif any(design.origins):
            upper -= origins[rows] * self._offset_totals[columns] + totals[rows] * origins[columns]
        self._gram = mirror_upper_triangle(upper, len(totals))
        self._factorization = _factorize_sums(upper, len(totals))
        self._included, self._root = self._factorization.included, self._factorization.root

    def solve_all(self) -> Elimination:
        basis, y_index = self._basis, self._basis.y_index
        root = self._expand_root()
        tolerances = 8 * EPSILON * np.abs(root) @ basis.magnitudes[:-1]
        if tolerances.max() * compute_sqrt(basis.weight_sum) > 0.5:
            raise _PrecisionError  # a included term may differ from the others only by rounding
        dropped = {}
        for column in sorted(set(range(y_index - 1)).difference(self._included)):
            dropped[column + 1], sse = self._regress_column(column)
            if not basis.is_rounding(column + 1, dropped[column + 1], sse):
                raise _PrecisionError
        coefficients, sse = self._regress_column(y_index - 1)
        to_reported = np.zeros_like(root)
        for i, row in enumerate(basis.to_reported):
            for j, factor in row:
                to_reported[i, j] = to_float(factor)
        reported_root = to_reported @ root.T
        if self._has_intercept:  # that product cancels where the means follow a common factor
            means = self._factorization.apply_root(self._offset_totals[self._included])
            divisor = float(basis.sums.integers[0, 0] * gmpy2.sqrt(self._unit))
            reported_root[0, np.array(self._included) + 1] = -means / divisor
        return Elimination(
            coefficients,
            root,
            reported_root @ reported_root.T,
            self._compute_explained(coefficients),
            dropped,
            sse,
            self._gram[-1, -1] * self._unit,
        )

    def _compute_mean(self, column: int) -> Number:
        """Return the mean of a centred `column`, which the rounding of its centre leaves."""
        basis = self._basis
        is_y = column + 1 == basis.y_index
        centre, scale = (basis.offset, 1) if is_y else basis.scalings[column]
        return (basis.means[column + 1] - centre) / scale

    def _expand_root(self) -> FloatArray:
        """Return the root in the centred basis, with zeros for the terms that are not fitted."""
        root, terms = np.zeros((self._basis.y_index,) * 2), np.array(self._included) + 1
        unit = gmpy2.sqrt(self._unit)
        root[np.ix_(terms, terms)] = self._root / [
            float(unit * self._units[j]) for j in self._included
        ]
        if self._has_intercept:
            root[:, 0] = -root[:, terms] @ [to_float(self._compute_mean(j)) for j in self._included]
            root[0, 0] = 1 / compute_sqrt(self._basis.weight_sum)
        return root

    def _regress_column(self, column: int) -> tuple[Coefficients, Number]:
        """Regress `column` on the included ones before it; return the coefficients and the SSE."""
        included = [j for j in self._included if j < column]
        gram, root = (
            self._gram[np.ix_(included, included)],
            self._root[: len(included), : len(included)],
        )
        moments = self._gram[column, included] * gmpy2.mpfr(1)
        total = gmpy2.mpfr(self._gram[column, column])
        values, residuals, sse = moments * 0, moments, total
        for _ in range(_MAX_STEPS):
            size = np.abs(residuals).max(initial=0) or 1
            effects = root @ (residuals / size).astype(np.float64)
            gain = size**2 * float(effects @ effects)
            step, exponent = _round_to_integers(effects @ root)
            factor = size * gmpy2.exp2(exponent)
            values = values + step * factor
            if gain <= 1e-20 * sse or gain <= 1e-100 * total:
                break
            residuals = residuals - gram @ step * factor
            sse = total - values @ (moments + residuals)
        else:
            raise _PrecisionError
        own_unit = self._units[column]
        slopes = {
            j + 1: v * own_unit / self._units[j] for j, v in zip(included, values, strict=True)
        }
        if self._has_intercept:
            means = (slope * self._compute_mean(k - 1) for k, slope in slopes.items())
            slopes = {0: self._compute_mean(column) - sum(means)} | slopes
        return slopes, max(sse - gain, 0 * sse) * self._unit * own_unit**2

    def _compute_explained(self, coefficients: Coefficients) -> dict[int, Number]:
        """Return the sequential sums of squares, given the `coefficients` of y."""
        if (factor := self._factorization.factor) is None:
            effects = self._factorization.apply_root(self._gram[-1, self._included]).tolist()
        else:
            values = np.array([float(coefficients[j + 1] * self._units[j]) for j in self._included])
            effects = (values @ factor).tolist()
        return {j + 1: self._unit * e * e for j, e in zip(self._included, effects, strict=True)}


@dataclass(frozen=True, eq=False)
class _Factorization:
    """`root` is the inverse Cholesky factor of the sums of the `included`, independent x columns.

    `apply_root` multiplies it by a vector of integers. If that is only a float product, `factor`
    is the Cholesky factor.
    """

    included: list[int]
    root: FloatArray
    apply_root: Callable[[ObjectArray], FloatArray]
    factor: FloatArray | None = None


def _factorize_sums(upper: ObjectArray, size: int) -> _Factorization:
    """Factorize the integer matrix with the `upper` triangle. Its last row and column are y's."""
    gram = mirror_upper_triangle(upper.astype(np.float64), size)[:-1, :-1]
    scales = np.ldexp(1.0, -(np.frexp(gram.diagonal())[1] // 2))
    gram = gram * scales * scales[:, None]
    included, factor = _factorize_independent(gram)
    if not included:
        raise _PrecisionError
    entries, scales, root = np.ix_(included, included), scales[included], _invert_lower(factor)
    gram = gram[entries]
    if np.linalg.norm(gram, 1) * np.linalg.norm(root.T @ root, 1) <= _MAX_PLAIN_CONDITION:
        root *= scales
        return _Factorization(
            included, root, lambda v: root @ v.astype(np.float64), factor / scales[:, None]
        )
    # The terms that this root makes nearly orthonormal can be factorized accurately.
    errors = mirror_upper_triangle(_split_integers(upper)[1], size)[entries]
    slices, _ = split_rows(root, 2)
    product = multiply_by_transpose(slices, (gram, errors * scales * scales[:, None]))
    orthonormal = np.add(*multiply_by_transpose(slices, product))
    if not np.linalg.norm(orthonormal - np.eye(len(included)), 1) < 0.5:
        raise _PrecisionError
    correction = _invert_lower(np.linalg.cholesky(orthonormal))

    def apply_root(vector: ObjectArray) -> FloatArray:
        high, low = (part[None] * scales for part in _split_integers(vector))
        return np.asarray(correction @ np.add(*multiply_by_transpose(slices, (high, low)))[:, 0])

    return _Factorization(included, correction @ np.add(*slices) * scales, apply_root)


def _split_integers(integers: ObjectArray) -> Pair:
    """Return the nearest floats, and their errors."""
    rounded = integers.astype(np.float64)
    return rounded, (integers - _to_integers(rounded)).astype(np.float64)


def _factorize_independent(gram: FloatArray) -> tuple[list[int], FloatArray]:
    """Return the columns that earlier ones do not explain, and their Cholesky factor."""
    factor, included = np.zeros_like(gram), list[int]()
    for k in range(len(gram)):
        rank = len(included)
        column = gram[k, k:] - factor[k:, :rank] @ factor[k, :rank]
        if column[0] > _MIN_PIVOT:
            factor[k:, rank] = column / math.sqrt(column[0])
            included.append(k)
    return included, factor[included, : len(included)]


def _invert_lower(factor: FloatArray) -> FloatArray:
    return np.tril(np.linalg.inv(factor.T).T)  # an upper triangle needs no pivoting


def _to_integers(values: FloatArray) -> ObjectArray:
    return np.array(list(map(int, values.tolist())), object)


def _round_to_integers(values: FloatArray) -> tuple[ObjectArray, int]:
    """Return integers, and the power of two by which they give `values`."""
    exponents = np.frexp(values[values != 0])[1].tolist() or [0]
    exponent = max(min(exponents), max(exponents) - 900) - 53
    return _to_integers(np.ldexp(values, -exponent)), exponent
