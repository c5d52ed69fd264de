"""The part of the `auto` rule that depends on x and the weights alone, which fits can share."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from regress_gui.core.covariance.sandwich import compute_lag_one_sum
from regress_gui.core.covariance.scatter import compute_residual_scales
from regress_gui.core.covariance.series import ResidualSeries
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.design import Design

_MAX_CACHED_SIZE = 100_000  # rows times terms


@dataclass(frozen=True, eq=False)
class SeriesTerms:
    """`extended` has the `basis` of a series and then terms of curvature, all orthonormal."""

    basis: FloatArray
    sqrt_weights: FloatArray
    extended: FloatArray
    is_centred: bool  # unweighted, and the first term is the constant

    def take_rows(self, order: RowIndices) -> SeriesTerms:
        basis, extended = self.basis[:, order], self.extended[:, order]
        return SeriesTerms(basis, self.sqrt_weights[order], extended, self.is_centred)

    @cached_property
    def lag_one_sums(self) -> tuple[float, float]:
        """Σ qₜ qₜ₋₁ over the terms of the fit, and over all terms."""
        own = self.extended[: len(self.basis)]
        return compute_lag_one_sum(own), compute_lag_one_sum(self.extended)

    @cached_property
    def leverage_factors(self) -> tuple[FloatArray, FloatArray] | None:
        """√(1 − h) and the centred √h; None if the leverage h is constant or reaches 1."""
        own = self.extended[: len(self.basis)]
        leverage = np.einsum("ij,ij->j", own, own)
        n, highest = len(leverage), leverage[leverage.argmax()]
        if highest > 1 - 1e-9 or highest - leverage[leverage.argmin()] < 1e-6 / n:
            return None
        roots = np.sqrt(leverage)
        return np.sqrt(1 - leverage), roots - roots.sum() / n

    @cached_property
    def variance_regressors(self) -> tuple[RowIndices, FloatArray, FloatArray]:
        """The rows with h < 1, their √(1 − h), and their centred, unweighted orthonormal terms."""
        rows, scales = compute_residual_scales(self.extended)
        if self.is_centred and len(rows) == len(self.sqrt_weights):
            return rows, scales, self.extended[1 : len(self.basis)]
        terms = orthonormalize([np.ones(len(rows)), *(self.basis / self.sqrt_weights)[:, rows]])
        return rows, scales, terms[1:]


def get_series_terms(series: ResidualSeries, design: Design, cache: AnalysisCache) -> SeriesTerms:
    """Return the terms of `series`, from `cache` if the previous series had the same ones."""
    arrays = series.basis, series.sqrt_weights, *series.observations.u
    is_centred = series.observations.weights is None and design.fixed_point is None
    key = None
    if series.basis.size <= _MAX_CACHED_SIZE:
        key = is_centred, design.model.degree, design.fixed_point, *(a.tobytes() for a in arrays)
        for cached_key, terms in cache.series_terms:
            if cached_key == key:
                return cast("SeriesTerms", terms)
    extended = orthonormalize([*series.basis, *_build_curvature_terms(series, design)])
    terms = SeriesTerms(series.basis, series.sqrt_weights, extended, is_centred)
    cache.series_terms[:] = [(key, terms)] if key else []
    return terms


def _build_curvature_terms(series: ResidualSeries, design: Design) -> list[FloatArray]:
    """Return the next two powers of x, or with several x, the square of each."""
    fixed_point, degree = design.fixed_point, design.model.degree
    terms = []
    for index, u in enumerate(series.observations.u):
        t = u - (u[0] / 2 + u[-1] / 2 if fixed_point is None else fixed_point[0][index])
        t /= np.abs(t).max() or 1.0
        terms.append(
            t * t * series.sqrt_weights if degree == 1 else t ** (degree + 1) * series.sqrt_weights
        )
    return [*terms, terms[0] * t] if len(terms) == 1 else terms


def orthonormalize(terms: list[FloatArray]) -> FloatArray:
    """Apply Gram-Schmidt, twice where it cancels.

    A term that depends on earlier ones becomes zero.
    """
    basis = np.array(terms)
    for index, vector in enumerate(basis):
        earlier, squared_norm = basis[:index], float(vector.dot(vector))
        min_squared_norm = 1e-18 * squared_norm
        for _ in range(2 if index else 0):
            vector -= earlier.dot(vector).dot(earlier)
            previous, squared_norm = squared_norm, float(vector.dot(vector))
            if 2 * squared_norm > previous:
                break
        vector *= squared_norm**-0.5 if squared_norm > min_squared_norm else 0
    return basis
