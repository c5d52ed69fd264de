"""Deming regression: errors in both x and y, with a known ratio of variances."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.estimators.common import build_fit_result, relabel_exact_fit
from regress_gui.core.estimators.estimator import Estimator
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

DEMING = "deming"


def fit_deming(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Fit the line through the means or the fixed point, with jackknife errors (Linnet 1990).

    The ratio is var y / var x on the scale of the fit, with times in the unit of the slope.
    """
    if initial_fit.is_exact:
        return relabel_exact_fit(DEMING, initial_fit)
    curve, n, fit_intercept = initial_fit.curve, initial_fit.n, design.fixed_point is None
    v = observations.v - curve.offset
    y_scale = float(np.abs(v).max())
    x, y = curve.compute_terms(observations.u)[0], v / y_scale
    means = np.array([x.mean(), y.mean()]) if fit_intercept else np.zeros(2)
    x, y = x - means[0], y - means[1]
    root_ratio = math.sqrt(design.model.ratio) * (curve.scales[0] / design.units[0] / y_scale)
    sums = np.array([[np.sum(x * x)], [np.sum(x * y)], [np.sum(y * y)]])
    tolerance = 1e-13 * math.sqrt(sums[0, 0] * sums[2, 0])
    slope = float(_compute_slopes(sums, root_ratio, tolerance)[0])
    if not math.isfinite(slope):
        raise Refusal(
            tr(
                "x and y are uncorrelated, so Deming's line would be vertical or could "
                "point any way. Check the ratio, or use least squares."
            )
        )
    changes = _leave_out_rows(
        x,
        y,
        lambda removed: _compute_slopes(sums - removed, root_ratio, tolerance),
        progress,
        fit_intercept=fit_intercept,
    )
    changes[1] -= slope
    changes[0] -= changes[1] * means[0]
    changes -= changes.mean(axis=1, keepdims=True)
    sd = math.sqrt(np.sum((y - slope * x) ** 2) / initial_fit.df_residual)
    has_errors = sd > 0 and np.isfinite(changes).all()
    curve = replace(
        curve,
        coefficients=np.array([means[1] - slope * means[0], slope]) * y_scale,
        root=_factorize_covariance(changes) * (math.sqrt((n - 1) / n) / sd)
        if has_errors
        else curve.root,
        error_scale=sd * y_scale if has_errors else None,
    )
    undefined_reason = tr(
        "Uncertainties are undefined: there is a point without which the others give no line."
    )
    return build_fit_result(DEMING, curve, initial_fit, design, sd * y_scale, undefined_reason)


def _leave_out_rows(
    x: FloatArray,
    y: FloatArray,
    compute_slopes: Callable[[FloatArray], FloatArray],
    progress: Progress,
    *,
    fit_intercept: bool,
) -> FloatArray:
    """Return the height at x = 0 and the slope without each row in turn.

    `x` and `y` are centred, and `compute_slopes` takes what each row adds to the sums.
    """
    n, lines = len(x), np.zeros((2, len(x)))
    for start in range(0, n, BLOCK_ROWS):
        progress(start / n)
        rows = slice(start, start + BLOCK_ROWS)
        products = np.array([x[rows] * x[rows], x[rows] * y[rows], y[rows] * y[rows]])
        lines[1, rows] = compute_slopes(products * (n / (n - 1)) if fit_intercept else products)
        if fit_intercept:
            lines[0, rows] = (lines[1, rows] * x[rows] - y[rows]) / (n - 1)
    return lines


def _factorize_covariance(changes: FloatArray) -> FloatArray:
    """Return R with RᵀR = changes · changesᵀ, by Gram-Schmidt starting from the slope."""
    intercept_changes, slopes = changes
    length = math.sqrt(np.sum(slopes * slopes))
    projection = np.sum(intercept_changes * slopes) / length**2 if length else 0.0
    orthogonal_norm = math.sqrt(np.sum((intercept_changes - projection * slopes) ** 2))
    return np.array([[orthogonal_norm, 0.0], [projection * length, length]])


def _compute_slopes(sums: FloatArray, root_ratio: float, tolerance: float) -> FloatArray:
    """m = (d + √(d² + 4 r Sxy²)) / (2 Sxy), for d = Syy − r Sxx; NaN if vertical or undetermined.

    For negative d that cancels, and its equal 2 r Sxy / (√(d² + 4 r Sxy²) − d) is used.
    """
    sxx, sxy, syy = sums
    with np.errstate(all="ignore"):
        d = syy / root_ratio - root_ratio * sxx  # over √r, which keeps it within range
        root = np.hypot(d, 2 * sxy)
        slopes = root_ratio * np.where(d < 0, 2 * sxy / (root - d), (d + root) / (2 * sxy))
        is_undefined = (np.abs(sxy) <= tolerance) & (d >= -tolerance)
        return np.asarray(np.where(is_undefined, math.nan, slopes))


_DEMING_SCRIPT = '''\
def fit_deming(t, v, ratio={{ ratio }}):
{% if fit_intercept %}
    (stt, stv), (_, svv) = np.cov(t, v)
{% else %}
    stt, stv, svv = t @ t, t @ v, v @ v
{% endif %}
    d = svv - ratio * stt
    root = np.sqrt(d**2 + 4 * ratio * stv**2)
    slope = (d + root) / (2 * stv) if d > 0 else 2 * ratio * stv / (root - d)
    return np.array([{{ "v.mean() - slope * t.mean(), " if fit_intercept }}slope])


def solve_design(design, v, data):
    """Deming's line, and its covariance by the jackknife."""
    t, n = design[:, -1], len(v)
    leave_one_out = np.array([fit_deming(np.delete(t, i), np.delete(v, i)) for i in range(n)])
    leave_one_out -= leave_one_out.mean(axis=0)
    return fit_deming(t, v), leave_one_out.T @ leave_one_out * (n - 1) / n
'''
DEMING_ESTIMATOR = Estimator(
    name=DEMING,
    label=tr("Deming"),
    objective=tr(
        "the sum of squared distances in both x and y, weighted by the ratio of their variances"
    ),
    refit=fit_deming,
    max_synchronous_rows=10_000,
    supports_terms=False,
    supports_weights=False,
    formula="Σ{<r:(yᵢ − mxᵢ − b)>²}/{λ + m²}",
    explanation=tr("Here λ is the variance of the errors in y over that of the errors in x."),
    max_script_rows=50_000,
    script=_DEMING_SCRIPT,
)
