"""Huber's M-estimate, by iteratively reweighted least squares (Huber 1981, chapter 7)."""

import math
import sys
from dataclasses import replace
from functools import lru_cache, partial, reduce
from operator import add

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.estimators.common import (
    MAX_CACHED_CHUNKS,
    build_fit_result,
    compute_median,
    compute_robust_sd,
    relabel_exact_fit,
)
from regress_gui.core.estimators.estimator import Estimator
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

HUBER = "huber"
K = 1.345
"""Keeps 95% of the efficiency of least squares when errors are normal."""

MAX_ITERATIONS = 1_000
_TOLERANCE = 1e-10
_ROUNDING = 4 * sys.float_info.epsilon


def fit_huber(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Iterate s = median|e| / 0.6745, w = min(1, k s/|e|) and a weighted fit until convergence.

    With ψ = e/s clipped to ±k and m the share of rows not clipped, the covariance is κ² s² [Σψ²/(n
    − p)] / m² (XᵀX)⁻¹, where κ = 1 + (p/n)(1 − m)/m.
    """
    if initial_fit.is_exact:
        return relabel_exact_fit(HUBER, initial_fit)
    curve, n, df = initial_fit.curve, initial_fit.n, initial_fit.df_residual
    # An outlier in y shifts the mean, which would cost the other rows their digits.
    offset = compute_median(observations.v) if design.fixed_point is None else curve.offset
    coefficients = curve.coefficients.copy()
    coefficients[0] += curve.offset - offset
    curve = replace(curve, offset=offset, coefficients=coefficients)
    coefficients, residuals, scale = _reweight_until_converged(observations, curve, df, progress)
    curve = replace(curve, coefficients=coefficients, error_scale=scale)
    if scale is None:
        reason = tr("Uncertainties are undefined: over half of the points lie exactly on the line.")
        return build_fit_result(HUBER, curve, initial_fit, design, None, reason)
    unclipped_fraction = np.count_nonzero(np.abs(residuals) <= K * scale) / n
    psi = np.clip(residuals, -K * scale, K * scale) / scale
    kappa = 1 + (n - df) / n * (1 - unclipped_fraction) / unclipped_fraction
    factor = kappa * math.sqrt(psi @ psi / df) / unclipped_fraction
    return build_fit_result(
        HUBER, replace(curve, root=curve.root * factor), initial_fit, design, scale
    )


class _Residuals:
    """The residuals of changing coefficients of `curve`, updated one chunk at a time."""

    def __init__(self, observations: Observations, curve: Curve) -> None:
        self.values, self._curve = np.zeros(len(observations)), curve
        self._chunks = [
            (chunk, self.values[index * BLOCK_ROWS :][: len(chunk)])
            for index, chunk in enumerate(observations.split_rows())
        ]
        self._read_terms = lru_cache(MAX_CACHED_CHUNKS)(partial(_read_terms, curve))
        self.term_maximums = np.max(
            [np.abs(self._read_terms(chunk)[0]).max(axis=1) for chunk, _ in self._chunks], axis=0
        )
        self.update_values(curve.coefficients, math.inf)

    def compute_step(self, limit: float) -> FloatArray:
        """Return the change of the coefficients under the weights min(1, `limit` / |e|)."""
        matrices, vectors = [], []
        for chunk, residuals in self._chunks:
            orthonormal = self._read_terms(chunk)[1]
            weighted = orthonormal * (limit / np.maximum(np.abs(residuals), limit))
            matrices.append(weighted @ orthonormal.T)
            vectors.append(weighted @ residuals)
        step = np.linalg.lstsq(reduce(add, matrices), reduce(add, vectors), 1e-15)[0]
        return np.asarray(step @ self._curve.independent_root)

    def update_values(self, coefficients: FloatArray, tolerance: float) -> bool:
        """Set the residuals of `coefficients`; return whether none changed beyond `tolerance`."""
        is_converged = True
        for chunk, residuals in self._chunks:
            basis, _, v = self._read_terms(chunk)
            updated = v - coefficients @ basis
            # The tolerance is relative too: an outlier's residual cannot resolve a small change.
            is_converged = is_converged and bool(
                (np.abs(updated - residuals) <= _TOLERANCE * np.abs(residuals) + tolerance).all()
            )
            residuals[:] = updated
        return is_converged


def _read_terms(curve: Curve, chunk: Observations) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the terms of `curve`, their orthonormal basis, and y less the offset."""
    basis = np.array([np.ones(len(chunk)), *curve.compute_terms(chunk.u)])
    return basis, curve.independent_root @ basis, chunk.v - curve.offset


def _reweight_until_converged(
    observations: Observations, curve: Curve, df: int, progress: Progress
) -> tuple[FloatArray, FloatArray, float | None]:
    """Return the coefficients, residuals and scale; the last is None if it is rounding error."""
    y_rounding = sum(
        compute_robust_sd(_ROUNDING * (observations.v - offset)) for offset in (0, curve.offset)
    )
    x_roundings = (
        np.array([compute_robust_sd(_ROUNDING * u) for u in observations.u]) / curve.scales
    )
    min_scale = 0.0 if y_rounding else 1e-15 * (curve.error_scale or 0.0)
    coefficients, residuals = curve.coefficients.copy(), _Residuals(observations, curve)
    # With one degree of freedom, s would shrink until the line passed through all points but one.
    last_scale_update = 0 if df == 1 else MAX_ITERATIONS // 2
    for iteration in range(MAX_ITERATIONS):
        progress(1 - 0.9**iteration)
        if is_updated := iteration <= last_scale_update:
            scale = compute_robust_sd(residuals.values)
        slopes = np.abs(coefficients[1 :: curve.degree])
        rounding = y_rounding + float(slopes @ x_roundings)
        if scale <= max(rounding, min_scale):
            return coefficients, residuals.values, None
        coefficients += residuals.compute_step(K * scale)
        fitted_rounding = _ROUNDING * float(np.abs(coefficients) @ residuals.term_maximums)
        if residuals.update_values(coefficients, _TOLERANCE * scale + fitted_rounding):
            scale = compute_robust_sd(residuals.values) if is_updated else scale
            return coefficients, residuals.values, scale
    raise Refusal(
        tr(
            "Huber's method did not converge in {max_iterations:,} steps, as can "
            "happen with few points. Add more, or choose Theil-Sen.",
            max_iterations=MAX_ITERATIONS,
        )
    )


_HUBER_SCRIPT = '''\
def solve_design(design, v, data):
    """Huber's M-estimate, and its covariance."""
    model = sm.RLM(v, design, M=sm.robust.norms.HuberT(1.345))
    result = model.fit(conv="coefs", tol=1e-12, maxiter=1000, update_scale=model.df_resid > 1)
    return result.params, result.cov_params()
'''
HUBER_ESTIMATOR = Estimator(
    name=HUBER,
    label=tr("Huber"),
    objective=tr(
        "the sum of squared vertical distances, with large ones counted only in proportion"
    ),
    refit=fit_huber,
    max_synchronous_rows=3_000,
    supports_weights=False,
    formula="Σρ({rᵢ}/{s})",
    explanation=tr(
        "Here r is a residual and s a robust measure of their scatter. ρ is a square for small "
        "values and a straight line for large ones, so an outlier has limited influence."
    ),
    script=_HUBER_SCRIPT,
)
