"""Shared by the estimators: building a FitResult from a curve, and robust scale estimates."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import Coefficient, FitResult
from regress_gui.i18n.messages import tr

_NORMAL_QUARTILE = 0.6744897501960817

MAX_CACHED_CHUNKS = 64
"""With more chunks of rows, an iterative estimator derives its arrays again in each pass."""


def compute_robust_sd(residuals: FloatArray) -> float:
    """Return median |e| / 0.6745, which estimates σ for normal errors."""
    return _select_median(np.abs(residuals)) / _NORMAL_QUARTILE


def compute_median(values: FloatArray) -> float:
    """Return the median, three times as fast as `np.median`."""
    return _select_median(values.copy())


def _select_median(values: FloatArray) -> float:
    """Return the median of `values`, which are reordered."""
    values.partition(middle := len(values) // 2)
    upper = float(values[middle])
    return upper if len(values) % 2 else float(values[:middle].max()) / 2 + upper / 2


def compute_errors(
    curve: Curve, design: Design, *, has_intercept: bool
) -> tuple[Sequence[float | None], tuple[tuple[float, ...], ...] | None]:
    """Return the standard errors and the covariance of the coefficients as reported."""
    jacobian = curve.compute_jacobian(design.origins, design.units)[int(not has_intercept) :]
    if curve.error_scale is None:
        return [None] * len(jacobian), None
    std_errors = [curve.error_scale * curve.compute_error_factor(row) for row in jacobian]
    with np.errstate(all="ignore"):
        root = curve.error_root @ jacobian.T * curve.error_scale
        return std_errors, tuple(map(tuple, (root.T @ root).tolist()))


def build_fit_result(
    method: str,
    curve: Curve,
    initial_fit: FitResult,
    design: Design,
    sd: float | None,
    undefined_reason: str = "",
) -> FitResult:
    """Build a result from `curve` and the least-squares `initial_fit`.

    `undefined_reason` is reported if `curve` has no standard errors.
    """
    first_term = int(not initial_fit.has_intercept)
    estimates = curve.compute_estimates(design.origins, design.units)[first_term:]
    if not all(map(math.isfinite, estimates)):
        raise Refusal(
            tr("The coefficients overflow the floating-point range. Use other units for x or y.")
        )
    std_errors, covariance = compute_errors(curve, design, has_intercept=initial_fit.has_intercept)
    coefficients = (
        Coefficient.from_estimate(initial.term, estimate, std_error, curve.df, initial_fit.level)
        if initial.estimate is not None
        else initial
        for initial, estimate, std_error in zip(
            initial_fit.coefficients, estimates, std_errors, strict=True
        )
    )
    undefined = {"r_squared": tr("R² belongs to least squares, so this method has none.")}
    return FitResult(
        method,
        initial_fit.n,
        initial_fit.df_residual,
        initial_fit.level,
        tuple(coefficients),
        curve,
        initial_fit.has_intercept,
        covariance,
        residual_sd=sd,
        dropped=initial_fit.dropped,
        is_exact=initial_fit.is_exact,
        negligible=initial_fit.negligible if initial_fit.is_exact else (),
        undefined=undefined
        | ({"std_error": undefined_reason} if curve.error_scale is None else {}),
        least_squares=initial_fit,
    )


def relabel_exact_fit(method: str, initial_fit: FitResult) -> FitResult:
    """Return `initial_fit` as the result of `method`: all estimators agree on an exact fit."""
    return replace(initial_fit, method=method, least_squares=initial_fit)
