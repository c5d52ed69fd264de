"""The difference of two fitted lines, allowing for errors that their rows have in common."""

import math
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.analysis.series import Series
from regress_gui.core.covariance.estimation import estimate_series_covariance
from regress_gui.core.covariance.observation_reader import ObservationReader
from regress_gui.core.covariance.terms import orthonormalize
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.distributions import compute_welch_df
from regress_gui.core.regression.least_squares import LEAST_SQUARES, fit_least_squares
from regress_gui.core.regression.observations import Observations, read_used_observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.statistics import compute_sums
from regress_gui.core.regression.weights import compute_weights

_MIN_PAIRED_ROWS = 3


@dataclass(frozen=True, eq=False)
class LineDifference:
    """The errors of one line minus another, as a height at `centre` and a slope per unit of u.

    `root` is R in RᵀR, the covariance of those two.
    """

    centre: float
    root: FloatArray
    df: float
    is_paired: bool

    @property
    def slope_error(self) -> float:
        return math.hypot(*self.root[:, 1].tolist())

    def compute_height_error(self, u: float) -> float:
        return math.hypot(*(self.root @ [1, u - self.centre]).tolist())


def may_be_paired(a: Series, b: Series) -> bool:
    """Return whether `a` and `b` may be fitted to different y in the same rows."""
    is_one_grouping = a.model.group_column == b.model.group_column
    return set(a.model.responses).isdisjoint(b.model.responses) and not (
        is_one_grouping and a.group != b.group
    )


def subtract_lines(a: Series, b: Series, progress: Progress) -> LineDifference:
    """Return the errors of `a` − `b`: straight lines with standard errors and no common reading.

    With the same rows and weights, they are those of a fit to the row-wise difference.
    """
    assert a.fit is not None
    assert b.fit is not None
    centre = a.fit.curve.centres[0]
    first, second = (_compute_line_root(fit.curve, centre) for fit in (a.fit, b.fit))
    correlations = np.zeros((len(first), len(second)))
    if may_be_paired(a, b):
        rows_a, rows_b = _read_series(a, progress), _read_series(b, progress)
        difference = _fit_difference(a, b, rows_a, rows_b, progress)
        if difference is not None:
            root = _compute_line_root(difference.curve, centre)
            if difference.is_exact:
                root[:] = 0
            return LineDifference(centre, root, difference.curve.df, is_paired=True)
        correlations[:2, :2] = _correlate_terms(a.fit, b.fit, rows_a, rows_b)
    # The second line's error is the part that follows the first's, and an independent rest.
    eigenvalues, vectors = np.linalg.eigh(np.eye(len(second)) - correlations.T @ correlations)
    rest = np.sqrt(eigenvalues.clip(0))[:, None] * vectors.T @ second
    root, dfs = np.vstack([first - correlations @ second, rest]), (a.fit.curve.df, b.fit.curve.df)
    if correlations.any():
        return LineDifference(centre, root, min(dfs), is_paired=True)
    errors = (math.hypot(*line[:, 1].tolist()) for line in (first, second))
    return LineDifference(
        centre, root, compute_welch_df(*zip(errors, dfs, strict=True)), is_paired=False
    )


def _compute_line_root(curve: Curve, centre: float) -> FloatArray:
    """Return the triangular error root of the height at `centre` and the slope."""
    gradients = np.array([[curve.scales[0], 0], [centre - curve.centres[0], 1]]) / curve.scales[0]
    # In this order the rows belong to the orthonormal terms: the constant, then centred x.
    upper = np.linalg.qr(curve.error_root[:, ::-1], "r")
    upper *= np.where(upper.diagonal() < 0, -1, 1)[:, None]
    return np.asarray(upper[::-1, ::-1] @ gradients * (curve.error_scale or 0.0))


def _read_series(series: Series, progress: Progress) -> Observations:
    assert series.analysis is not None
    used = read_used_observations(series.analysis.table, series.model, progress)
    return used.take_rows(dict(used.iterate_groups())[series.group])


def _fit_difference(
    a: Series, b: Series, rows_a: Observations, rows_b: Observations, progress: Progress
) -> FitResult | None:
    """Fit the row-wise difference; None unless that is the difference of the two fits."""
    is_linear = all(
        s.fit
        and s.fit.method == LEAST_SQUARES
        and not (s.fit.has_blank_error or s.model.weighting.is_absolute)
        and s.model.has_free_slope
        and s.model.constraint == a.model.constraint
        for s in (a, b)
    )
    if not (
        is_linear
        and a.analysis
        and (design := a.analysis.design)
        and a.model.covariance is b.model.covariance
        and np.array_equal(rows_a.rows, rows_b.rows)
        and np.array_equal(rows_a.weights, rows_b.weights)  # type: ignore[arg-type]
    ):
        return None
    height = design.fixed_point[1] if design.fixed_point else 0.0
    rows = replace(rows_a, v=rows_a.v - rows_b.v + height)
    fit = fit_least_squares(compute_sums(rows, design.columns, design.model), design)
    reader = ObservationReader(a.analysis.table, design, fit.n, progress, rows)
    fit = estimate_series_covariance(fit, design, reader)
    return None if fit.curve.error_scale is None else fit


def _correlate_terms(
    first: FitResult, second: FitResult, rows_a: Observations, rows_b: Observations
) -> FloatArray:
    """Return the correlations between the orthonormal coefficients of two lines."""
    _, *indices = np.intersect1d(rows_a.rows, rows_b.rows, return_indices=True)
    if len(indices[0]) < _MIN_PAIRED_ROWS:
        return np.zeros((2, 2))
    bases, residuals = [], []
    for fit, rows, common in zip((first, second), (rows_a, rows_b), indices, strict=True):
        roots = np.sqrt(compute_weights(rows, fit))
        t = fit.curve.compute_terms(rows.u)[0]
        terms = np.array([roots, t * roots]) * fit.curve.root.any(axis=0)[:, None]
        bases.append(orthonormalize(list(terms))[:, common])
        errors = (fit.curve.compute_residuals(rows.u, rows.v) * roots)[common]
        residuals.append(errors / (np.abs(errors).max() or 1.0))
    norms = np.linalg.norm(residuals, axis=1).prod() or 1.0
    return np.asarray(residuals[0] @ residuals[1] / norms * bases[0] @ bases[1].T)
