"""York's line, for known errors in both x and y (York et al. 2004, Am. J. Phys. 72, 367)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.estimators.common import build_fit_result
from regress_gui.core.estimators.estimator import Estimator
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_sigma_u
from regress_gui.i18n.messages import tr

YORK = "york"

_GRID_SIZE = 48
_GRID_SEARCH_ROWS = 2_000
_MAX_ITERATIONS = 200
_NO_CONVERGENCE_MESSAGE = tr(
    "York's method did not converge: within their error bars, the points favour no slope, or a "
    "vertical line. Check the uncertainties of x."
)


@dataclass(frozen=True, eq=False)
class _ScaledPoints:
    """x and y scaled to similar ranges, with their variances."""

    x: FloatArray
    y: FloatArray
    var_x: FloatArray
    var_y: FloatArray
    cov_xy: FloatArray
    fit_intercept: bool

    def evaluate_slope(
        self, slope: float | FloatArray
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return W = 1/(σy² + m²σx² − 2mσxy), the intercept and the residuals of each slope."""
        weights = 1 / (self.var_y + slope * (slope * self.var_x - 2 * self.cov_xy))
        intercepts = self.y - slope * self.x
        total = weights.sum(axis=-1, keepdims=True)
        intercept = (weights * intercepts).sum(axis=-1, keepdims=True) / total
        if not self.fit_intercept:
            intercept[:] = 0
        return weights, intercept, intercepts - intercept

    def compute_adjusted_x(
        self, slope: float, weights: FloatArray, residuals: FloatArray
    ) -> FloatArray:
        """Return the maximum-likelihood x of each point on the line."""
        return self.x + (slope * self.var_x - self.cov_xy) * weights * residuals

    def compute_descent(self, angle: float) -> float:
        """Return −½ dχ²/dθ at the slope tan θ."""
        slope = math.tan(angle)
        weights, _, residuals = self.evaluate_slope(slope)
        gradient = np.sum(weights * residuals * self.compute_adjusted_x(slope, weights, residuals))
        return float(gradient) * (1 + slope * slope)


def fit_york(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Minimize χ² = Σ (y − m x − b)² / var(y − m x), with errors from the adjusted points.

    χ² can have several minima, and York's own iteration can fail to converge. So a grid of angles
    is searched, and the best minimum is bracketed.
    """
    assert observations.weights is not None
    curve = initial_fit.curve
    v, sigma_v = observations.v - curve.offset, observations.weights**-0.5
    y_scale = float(np.abs(v).mean() or sigma_v.mean())
    step_counter = count()

    def compute_descent(angle: float) -> float:
        progress(1 - 0.85 ** next(step_counter))
        return points.compute_descent(angle)

    with np.errstate(all="ignore"):
        var_x, var_y = (
            (compute_sigma_u(observations, curve) / curve.scales[0]) ** 2,
            (sigma_v / y_scale) ** 2,
        )
        points = _ScaledPoints(
            curve.compute_terms(observations.u)[0],
            v / y_scale,
            var_x,
            var_y,
            np.sqrt(var_x * var_y)
            * (0 if observations.correlation is None else observations.correlation),
            design.fixed_point is None,
        )
        slope = math.tan(
            _find_minimum(compute_descent, _search_angles(points, curve.coefficients[1] / y_scale))
        )
        weights, intercept, residuals = points.evaluate_slope(slope)
        adjusted = points.compute_adjusted_x(slope, weights, residuals)
        mean_x = np.average(adjusted, weights=weights) if points.fit_intercept else 0.0
        sum_sq_x = np.sum(weights * (adjusted - mean_x) ** 2)
        root = np.array([[points.fit_intercept, 0], [-mean_x, 1]]) / np.sqrt(
            [[weights.sum()], [sum_sq_x]]
        )
    if abs(slope) > 1e8 or not np.isfinite(root).all():
        raise Refusal(_NO_CONVERGENCE_MESSAGE)
    coefficients = (
        curve.coefficients if initial_fit.is_exact else np.append(intercept, slope) * y_scale
    )
    chi_square = 0.0 if initial_fit.is_exact else float(np.sum(weights * residuals**2))
    curve = replace(curve, coefficients=coefficients, root=root * y_scale)
    return _build_result(curve, chi_square, initial_fit, design)


def _build_result(
    curve: Curve, chi_square: float, initial_fit: FitResult, design: Design
) -> FitResult:
    df = initial_fit.df_residual
    sd = math.sqrt(chi_square / df) if df else None
    fit = build_fit_result(YORK, curve, initial_fit, design, sd)
    fit = replace(fit, sse=chi_square, chi_square=chi_square)
    if sd is None:
        return replace(fit, undefined=initial_fit.undefined | fit.undefined)
    scaled = (replace(c, scaled_std_error=(c.std_error or 0.0) * sd) for c in fit.coefficients)
    return replace(
        fit,
        coefficients=tuple(scaled),
        reduced_chi_square=chi_square / df,
        chi_square_p_value=compute_chi_square_p_value(chi_square, df),
    )


def _search_angles(points: _ScaledPoints, initial_slope: float) -> float:
    """Return the angle with the lowest χ² on a subsample, among a grid and `initial_slope`."""
    subsample = slice(None, None, max(len(points.x) // _GRID_SEARCH_ROWS, 1))
    columns = (
        points.x[subsample],
        points.y[subsample],
        points.var_x[subsample],
        points.var_y[subsample],
        points.cov_xy[subsample],
    )
    grid = (np.arange(_GRID_SIZE) + 0.5) * math.pi / _GRID_SIZE - math.pi / 2
    angles = np.append(grid, math.atan(initial_slope))
    weights, _, residuals = _ScaledPoints(*columns, points.fit_intercept).evaluate_slope(
        np.tan(angles)[:, None]
    )
    return float(
        angles[np.nan_to_num(np.sum(weights * residuals**2, axis=1), nan=math.inf).argmin()]
    )


def _find_minimum(descent: Callable[[float], float], angle: float) -> float:
    """Bracket a minimum from `angle`, then refine it by regula falsi (Illinois variant)."""
    a = b = angle
    descent_a = descent_b = descent(angle)
    step = math.copysign(math.pi / _GRID_SIZE / 16, descent_a)
    while descent_b and (descent_a > 0) == (descent_b > 0):
        if abs(b - angle) > math.pi:
            raise Refusal(_NO_CONVERGENCE_MESSAGE)
        a, descent_a, b = b, descent_b, b + step
        descent_b = descent(b)
        step *= 2 if abs(step) < math.pi / _GRID_SIZE else 1
    for _ in range(_MAX_ITERATIONS):
        if not descent_b:
            return b
        new = b - descent_b * (b - a) / (descent_b - descent_a)
        if abs(new - b) <= 1e-15 * max(abs(b), 1e-3):
            return new
        descent_new = descent(new)
        a, descent_a = (
            (a, descent_a / 2) if (descent_new > 0) == (descent_b > 0) else (b, descent_b)
        )
        b, descent_b = new, descent_new
    raise Refusal(_NO_CONVERGENCE_MESSAGE)


_YORK_SCRIPT = '''\
def solve_design(design, v, data):
    """York's line, and its covariance from the adjusted points (York et al. 2004)."""
    t = design[:, -1]
    var_t = {{ '(data["sigma_x"] / data["x"])' if log_transform_x else 'data["sigma_x"]' }} ** 2
    var_v = 1 / data["weights"]
    cov_tv = data.get("correlation", 0) * np.sqrt(var_t * var_v)

    def evaluate_slope(slope):
        w = 1 / (var_v + slope**2 * var_t - 2 * slope * cov_tv)
        intercept = {{ "np.average(v - slope * t, weights=w)" if fit_intercept else "0" }}
        e = v - slope * t - intercept
        return w, intercept, e, t + (slope * var_t - cov_tv) * w * e

    def compute_descent(slope):
        w, _, e, adjusted = evaluate_slope(slope)
        return np.sum(w * e * adjusted)

    # Chi-square can have several minima. The least lies between these slopes.
    slope = brentq(compute_descent, *data["bracket"], xtol=1e-300)
    w, intercept, e, adjusted = evaluate_slope(slope)
    z = np.column_stack([{{ "np.ones(len(t)), " if fit_intercept }}adjusted])
    scale = w @ e**2 / (len(e) - z.shape[1]) if data["covariance"] == "scaled" else 1
    return np.array([{{ "intercept, " if fit_intercept }}slope]), scale * np.linalg.inv(z.T * w @ z)
'''
YORK_ESTIMATOR = Estimator(
    name=YORK,
    label=tr("York"),
    objective=tr(
        "the sum of squared distances in both x and y, each in units of its own uncertainty"
    ),
    refit=fit_york,
    max_synchronous_rows=2_000,
    supports_terms=False,
    formula="Σ{<r:(yᵢ − mxᵢ − b)>²}/{σ(yᵢ)² + m²σ(xᵢ)²}",
    explanation=tr("The weights depend on m, so the line is found by iteration."),
    script=_YORK_SCRIPT,
)
