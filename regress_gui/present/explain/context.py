"""The input of a derivation: one fit, its sums, and the rows that are written out."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from regress_gui.core.analysis.series import Series
from regress_gui.core.data.arrays import NO_ROWS, ObjectArray
from regress_gui.core.document.model import Weighting
from regress_gui.core.regression.basis import compute_reported_sums
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations, RowStatus, read_row_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.sums import Sums
from regress_gui.present.explain.decimal_sums import DecimalSums
from regress_gui.present.explain.rounding import (
    RoundedValue,
    get_leading_exponent,
    to_decimal_fraction,
)
from regress_gui.present.results.equation import round_coefficients

MAX_TERMS = 6
"""Matrices with more terms are abbreviated."""

_ROWS_SEARCHED = 500
_TOLERANCE = Fraction(1, 10**6)


@dataclass(frozen=True)
class DesignRow:
    """A row of the table, as it enters the sums: `z` is [1, terms..., y]."""

    index: int
    weight: Fraction
    z: list[Fraction]


@dataclass(frozen=True, eq=False)
class DerivationContext:
    """The inputs of one derivation. Without a `fit`, `series.error_message` says why.

    Terms are as reported, relative to any fixed point.
    """

    series: Series
    design: Design
    sums: Sums
    fit: FitResult | None

    @staticmethod
    def from_series(series: Series) -> DerivationContext | None:
        """Return None if `series` has no usable sums, or is not fitted from them alone."""
        design, statistics, fit = series.design, series.analysis.statistics, series.fit
        if (
            design is None
            or statistics is None
            or series.group not in statistics.used
            or statistics.statuses[RowStatus.INVALID_WEIGHT]
            or design.model.has_breakpoint
            or not design.model.has_free_slope
        ):
            return None
        return DerivationContext(
            series, design, statistics.used[series.group], fit and (fit.classical or fit)
        )

    @property
    def model(self) -> ResolvedModel:
        return self.design.model

    @property
    def is_weighted(self) -> bool:
        return self.model.weighting is not Weighting.NONE

    @property
    def fit_intercept(self) -> bool:
        """Whether the intercept is fitted."""
        return self.model.fixed_point is None

    @property
    def columns(self) -> list[int]:
        """The indices in Z of the columns of X."""
        return list(range(0 if self.fit_intercept else 1, self.model.term_count + 1))

    @property
    def retained_columns(self) -> list[int]:
        """The `columns` that were not dropped."""
        slopes = self.fit.slopes if self.fit else ()
        dropped = {k for k, term in enumerate(slopes, 1) if term.estimate is None}
        return [k for k in self.columns if k not in dropped]

    @cached_property
    def decimal_sums(self) -> DecimalSums:
        """The decimal sums, or the exact ones if the problem is too ill-conditioned for them."""
        float_sums = compute_reported_sums(self.sums, self.design)
        exact = DecimalSums.from_exact_sums(float_sums).shift_origin(self.fixed_point)
        if len(self.columns) > MAX_TERMS:
            return exact
        decimal_sums = DecimalSums.from_float_sums(
            float_sums, self.model.degree, weighted=self.is_weighted
        ).shift_origin(self.fixed_point)
        return (
            decimal_sums
            if self.fit is None or self._reproduces_fit(decimal_sums.values, self.fit)
            else exact
        )

    @cached_property
    def estimates(self) -> list[tuple[Fraction, int]]:
        """The intercept and each slope as in the equation: 0 if negligible, and its digits."""
        table = self.series.analysis.table
        terms = round_coefficients(self.fit, self.design, table) if self.fit else []
        return [(Fraction(value or 0), digits) for value, digits in terms]

    @property
    def baseline(self) -> float:
        """The y, as fitted, about which the total sum of squares is taken."""
        sums = self.decimal_sums.values
        return float(sums[0, -1] / sums[0, 0] if self.fit_intercept else self.fixed_point[-1])

    def round_coefficient(self, k: int, value: Fraction) -> RoundedValue:
        """Round `value` as term `k` is in the equation. A negligible value becomes 0."""
        estimate, digits = self.estimates[k]
        if estimate:
            return RoundedValue.from_fraction(value, digits)
        sums = self.decimal_sums.values
        return RoundedValue.from_fraction(
            value, exponent=get_leading_exponent(sums[-1, -1] / sums[k, k]) // 2 - digits
        )

    def list_rows(self, max_count: int) -> list[DesignRow | None]:
        """Return all rows, or above `max_count`, the first few, None for the gap, and the last."""
        observations = self._outer_rows
        if len(observations) == self.sums.n <= max_count:
            return [self._build_row(observations, index) for index in range(len(observations))]
        first = [
            self._build_row(observations, index)
            for index in range(min(len(observations) - 1, max_count // 2, 5))
        ]
        return [*first, None, *([self._build_row(observations, -1)] if len(observations) else [])]

    def _compute_terms(self, u: list[float]) -> list[Fraction]:
        scalings = zip(u, self.design.origins, self.design.units, strict=True)
        x = [
            (to_decimal_fraction(value) - Fraction(origin)) / Fraction(unit)
            for value, origin, unit in scalings
        ]
        return [value**k for value in x for k in range(1, self.model.degree + 1)]

    @cached_property
    def fixed_point(self) -> list[Fraction]:
        """The terms and y of the fixed point; zeros if there is none."""
        if (point := self.design.fixed_point) is None:
            return [Fraction(0)] * (self.model.term_count + 1)
        return [*self._compute_terms(list(point[0])), to_decimal_fraction(point[1])]

    @cached_property
    def _outer_rows(self) -> Observations:
        """The used rows near the start and the end of the table."""
        table = self.series.analysis.table
        offsets = np.arange(min(len(table), _ROWS_SEARCHED))
        observations = read_row_observations(
            table, self.model, np.union1d(offsets, len(table) - 1 - offsets)
        )
        used = observations.used
        return used.take_rows(dict(used.iterate_groups()).get(self.series.group, NO_ROWS))

    def _build_row(self, observations: Observations, index: int) -> DesignRow:
        z = [
            *self._compute_terms([u[index] for u in observations.u]),
            to_decimal_fraction(observations.v[index]),
        ]
        shifted = (value - fixed for value, fixed in zip(z, self.fixed_point, strict=True))
        weight = to_decimal_fraction(
            1 if observations.weights is None else observations.weights[index]
        )
        return DesignRow(int(observations.rows[index]), weight, [Fraction(1), *shifted])

    def _reproduces_fit(self, sums: ObjectArray, fit: FitResult) -> bool:
        included = self.retained_columns
        inverse = invert_exactly(sums[np.ix_(included, included)])
        if inverse is None:
            return False
        solution = inverse @ sums[included, -1]
        for k, value in zip(included, solution, strict=True):
            estimate = self.estimates[k][0]
            size = estimate**2 or _TOLERANCE * sums[-1, -1] / sums[k, k]
            if (value - estimate) ** 2 > _TOLERANCE**2 * size:
                return False
        sse = sums[-1, -1] - solution @ sums[included, -1]
        if fit.is_exact:
            total = sums[-1, -1] - (sums[0, -1] ** 2 / sums[0, 0] if self.fit_intercept else 0)
            return bool(abs(sse) <= _TOLERANCE * total and (total or fit.r_squared is None))
        reported_sse = Fraction(min(fit.sse or 0.0, np.finfo(float).max))
        return bool(abs(sse - reported_sse) <= _TOLERANCE * reported_sse)


def invert_exactly(matrix: ObjectArray) -> ObjectArray | None:
    """Invert `matrix` in fractions by Gauss-Jordan elimination; None if a pivot is not positive."""
    size = len(matrix)
    rows = np.hstack([matrix, np.identity(size, object)])
    for k in range(size):
        if rows[k, k] <= 0:
            return None
        pivot = rows[k] / rows[k, k]
        rows = rows - np.outer(rows[:, k], pivot)
        rows[k] = pivot
    return rows[:, size:]
