"""Subsampling of the rows for the checks, and QR fits to subsets of a subsample."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask, RowIndices
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_leverage, compute_weights

SAMPLE_ROWS = 6_000
"""Enough rows to detect every pattern that is large enough to matter."""

_RUN_LENGTH = 8
_RESOLUTION_ROWS, _MAX_DECIMALS = 100, 6
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class Subsample:
    """Rows of one fit.

    `terms` has a row for each term; it and `v` are in the basis of `basis_curve`. `is_consecutive`
    marks a row that directly follows the previous one. `rounding_error` bounds the effect of the
    rounding of the input on each residual.
    """

    observations: Observations
    is_consecutive: Mask
    basis_curve: Curve
    fit_intercept: bool
    terms: FloatArray
    v: FloatArray
    sqrt_weights: FloatArray
    leverage: FloatArray
    rounding_error: FloatArray

    @staticmethod
    def from_observations(
        observations: Observations, is_consecutive: Mask, fit: FitResult, *, fit_intercept: bool
    ) -> Subsample:
        basis_curve = fit.curve
        if (
            fit_intercept
        ):  # an outlier shifts the means, which would cost the other rows their digits
            middle = len(observations) // 2
            *centres, offset = (
                float(np.partition(c, middle)[middle]) for c in (*observations.u, observations.v)
            )
            if fit.curve.knot is None:  # a knot is relative to the centre
                basis_curve = replace(basis_curve, centres=tuple(centres), offset=offset)
        magnitudes = np.abs(observations.v)
        for u, slope, scale in zip(
            observations.u,
            fit.curve.coefficients[1 :: basis_curve.degree][: len(observations.u)],
            basis_curve.scales,
            strict=True,
        ):
            magnitudes += np.abs(u * (slope / scale))
        terms = basis_curve.compute_terms(observations.u)
        return Subsample(
            observations,
            is_consecutive,
            basis_curve,
            fit_intercept,
            np.array([np.ones(len(observations)), *terms] if fit_intercept else terms),
            observations.v - basis_curve.offset,
            np.sqrt(compute_weights(observations, fit)),
            compute_leverage(observations, fit),
            sys.float_info.epsilon * magnitudes,
        )

    @cached_property
    def resolution(self) -> float:
        """The largest power of ten, up to 1, of which all readings are multiples; else 0."""
        readings = self.observations.add_blanks(self.observations.y)[:_RESOLUTION_ROWS]
        for decimals in range(_MAX_DECIMALS + 1):
            scaled = readings * 10.0**decimals
            if np.abs(scaled - np.rint(scaled)).max() < 1e-6 * min(np.abs(scaled).max(), 1):
                return 10.0**-decimals
        return 0.0

    def with_terms(self, terms: Sequence[FloatArray]) -> Subsample:
        return replace(self, terms=np.vstack([self.terms, *terms]))


@dataclass(frozen=True, eq=False)
class SubsampleFit:
    """A QR fit to the `included` rows of a subsample, with statistics for all its rows.

    `basis` holds the weighted terms, made orthonormal over the kept rows. `residuals` are weighted
    and in units of `sd`, which is 0 where the fit is exact. `log_determinant` is ½ ln |XᵀWX|.
    """

    sample: Subsample
    included: Mask
    df: int
    sd: float
    coefficients: FloatArray
    basis: FloatArray
    residuals: FloatArray
    log_determinant: float

    @staticmethod
    def from_sample(sample: Subsample, included: Mask) -> SubsampleFit:
        weighted = np.vstack([sample.terms, sample.v]) * sample.sqrt_weights
        coefficients = np.zeros(len(sample.terms))
        independent_terms, r = _factorize_independent_terms(
            weighted if included.all() else weighted.compress(included, axis=1)
        )
        rank, terms = len(independent_terms), weighted[independent_terms]
        inverse = np.linalg.inv(r[:rank, :rank])
        coefficients[independent_terms] = inverse @ r[:rank, rank]
        df = int(np.count_nonzero(included)) - rank
        sd = abs(float(r[rank, rank])) / math.sqrt(df) if df > 0 else 0.0
        if sd <= 16 * float(
            (sample.rounding_error * sample.sqrt_weights).max(where=included, initial=0.0)
        ):
            sd = 0.0
        residuals = (weighted[-1] - coefficients[independent_terms] @ terms) / sd
        log_determinant = float(np.log(np.abs(r.diagonal()[:rank])).sum())
        return SubsampleFit(
            sample, included, df, sd, coefficients, inverse.T @ terms, residuals, log_determinant
        )

    @cached_property
    def leverage(self) -> FloatArray:
        leverage: FloatArray = np.einsum("ij,ij->j", self.basis, self.basis)
        return leverage

    @cached_property
    def curve(self) -> Curve:
        """This fit as a curve, if no terms were added to its sample."""
        constant = [] if self.sample.fit_intercept else [0.0]
        return replace(
            self.sample.basis_curve, coefficients=np.array([*constant, *self.coefficients])
        )

    @property
    def raw_residuals(self) -> FloatArray:
        """The residuals, neither weighted nor scaled."""
        return np.asarray(self.sample.v - self.coefficients @ self.sample.terms)

    @property
    def rounding_tolerance(self) -> float:
        """A bound on the residual that rounding can cause in any included row."""
        return 1e4 * float(self.sample.rounding_error.max(where=self.included, initial=0.0))

    @property
    def resolution_variance(self) -> float:
        """The mean variance that rounding y to its last decimal adds, in units of `sd`²."""
        sample = self.sample
        errors = sample.resolution * sample.sqrt_weights / self.sd
        if sample.basis_curve.transform.is_log_y:
            errors /= sample.observations.y
        return float(np.mean(errors**2, where=self.included)) / 12

    @cached_property
    def included_residuals(self) -> FloatArray:
        """The residuals, with zeros for excluded rows."""
        return np.where(self.included, self.residuals, 0.0)

    @cached_property
    def abs_studentized(self) -> FloatArray:
        """The absolute externally studentized residual of each row."""
        h, squares = self.leverage, self.residuals**2
        included_squares = squares / np.where(h < 1 - 1e-9, 1 - h, math.inf)
        included_squares *= (self.df - 1) / np.maximum(self.df - included_squares, 0.0)
        return np.sqrt(np.where(self.included, included_squares, squares / (1 + h)))

    def to_table_rows(self, indices: Mask | RowIndices) -> tuple[int, ...]:
        """Convert `indices` in the subsample to sorted row indices of the table."""
        return tuple(np.sort(self.sample.observations.rows[indices]).tolist())


def sample_block(used: Observations, n: int) -> tuple[Observations, Mask]:
    """Sample one block of a table of `n` rows; also return the mask of consecutive rows.

    The sample consists of short runs, spaced evenly but aperiodically.
    """
    run_count = math.ceil(len(used) * SAMPLE_ROWS / n / _RUN_LENGTH)
    stride = len(used) // run_count
    if stride <= _RUN_LENGTH:
        return used, np.ones(len(used), np.bool_)
    run_indices = np.arange(run_count)
    shifts = (run_indices + int(used.rows[0])) * _GOLDEN_RATIO % 1 * (stride - _RUN_LENGTH + 1)
    starts = run_indices * len(used) // run_count + shifts.astype(np.intp)
    indices = (starts[:, None] + np.arange(_RUN_LENGTH)).ravel()
    return used.take_rows(indices), np.arange(len(indices)) % _RUN_LENGTH > 0


def _factorize_independent_terms(columns: FloatArray) -> tuple[list[int], FloatArray]:
    """Return the indices of the independent terms, and the R of those and the last column."""
    independent_terms = list(range(len(columns) - 1))
    if columns.shape[1] < len(columns):
        columns = np.pad(columns, ((0, 0), (0, len(columns))))
    while True:
        r = np.asarray(np.linalg.qr(columns.T, mode="r"))
        magnitudes = np.abs(r[:, :-1])
        dependent = magnitudes.diagonal() <= 1e-10 * magnitudes.max(axis=0, initial=0.0)
        if not dependent.any():
            return independent_terms, r
        first_dependent = int(dependent.argmax())
        del independent_terms[first_dependent]
        columns = np.delete(columns, first_dependent, axis=0)
