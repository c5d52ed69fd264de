"""York's line, for known errors in both x and y (York et al. 2004, Am. J. Phys. 72, 367)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.estimators.common import MAX_CACHED_CHUNKS, build_fit_result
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

    @staticmethod
    def from_observations(
        observations: Observations, curve: Curve, y_scale: float, *, fit_intercept: bool
    ) -> _ScaledPoints:
        assert observations.weights is not None
        var_x = (compute_sigma_u(observations, curve) / curve.scales[0]) ** 2
        var_y = (observations.weights**-0.5 / y_scale) ** 2
        correlation = 0 if observations.correlation is None else observations.correlation
        return _ScaledPoints(
            curve.compute_terms(observations.u)[0],
            (observations.v - curve.offset) / y_scale,
            var_x,
            var_y,
            np.sqrt(var_x * var_y) * correlation,
            fit_intercept,
        )

    def evaluate_slope(
        self, slope: float | FloatArray, intercept: FloatArray | None = None
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """Return W = 1/(σy² + m²σx² − 2mσxy), the intercept and the residuals of each slope.

        Unless `intercept` is given, it is the best one for these points.
        """
        weights = 1 / (self.var_y + slope * (slope * self.var_x - 2 * self.cov_xy))
        intercepts = self.y - slope * self.x
        if intercept is None:
            total = weights.sum(axis=-1, keepdims=True)
            intercept = (weights * intercepts).sum(axis=-1, keepdims=True) / total
            if not self.fit_intercept:
                intercept[:] = 0
        return weights, intercept, intercepts - intercept


class _Line(NamedTuple):
    """A line at one chunk of points. `adjusted_x` is the maximum-likelihood x of each on it."""

    weights: FloatArray
    intercept: FloatArray
    residuals: FloatArray
    adjusted_x: FloatArray


def _iterate_chunks(
    chunks: list[Observations], scale_points: Callable[[Observations], _ScaledPoints], slope: float
) -> Iterator[_Line]:
    """Yield the best line of `slope` through all `chunks`, at each of them."""
    common_intercept = None
    if len(chunks) > 1:
        lines = (scale_points(chunk).evaluate_slope(slope) for chunk in chunks)
        totals, intercepts = zip(*((w.sum(), b) for w, b, _ in lines), strict=True)
        common_intercept = np.dot(totals, intercepts) / np.sum(totals)
    for points in map(scale_points, chunks):
        weights, intercept, residuals = points.evaluate_slope(slope, common_intercept)
        adjusted_x = points.x + (slope * points.var_x - points.cov_xy) * weights * residuals
        yield _Line(weights, intercept, residuals, adjusted_x)


def _summarize_line(
    iterate_chunks: Callable[[], Iterator[_Line]], *, fit_intercept: bool
) -> tuple[FloatArray, float, FloatArray]:
    """Return the intercept, χ², and the root of the covariance from the adjusted points."""
    total = sum_x = chi_square = np.float64(0)
    for line in iterate_chunks():
        total, sum_x = total + line.weights.sum(), sum_x + np.sum(line.weights * line.adjusted_x)
        chi_square += np.sum(line.weights * line.residuals**2)
    mean_x = sum_x / total if fit_intercept else 0.0
    sum_sq_x = sum(np.sum(c.weights * (c.adjusted_x - mean_x) ** 2) for c in iterate_chunks())
    root = np.array([[fit_intercept, 0], [-mean_x, 1]]) / np.sqrt([[total], [sum_sq_x]])
    return line.intercept, float(chi_square), root


def fit_york(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Minimize χ² = Σ (y − m x − b)² / var(y − m x), with errors from the adjusted points.

    χ² can have several minima, and York's own iteration can fail to converge. So a grid of angles
    is searched, and the best minimum is bracketed.
    """
    assert observations.weights is not None
    curve, chunks, step_counter = initial_fit.curve, observations.split_rows(), count()
    fit_intercept = design.fixed_point is None
    mean_deviation = sum(np.abs(c.v - curve.offset).sum() for c in chunks) / len(observations)
    y_scale = float(mean_deviation or (observations.weights**-0.5).mean())

    @lru_cache(MAX_CACHED_CHUNKS)
    def scale_points(chunk: Observations) -> _ScaledPoints:
        return _ScaledPoints.from_observations(chunk, curve, y_scale, fit_intercept=fit_intercept)

    def compute_descent(angle: float) -> float:
        """Return −½ dχ²/dθ at the slope tan θ."""
        progress(1 - 0.85 ** next(step_counter))
        lines = _iterate_chunks(chunks, scale_points, slope := math.tan(angle))
        gradient = sum(np.sum(line.weights * line.residuals * line.adjusted_x) for line in lines)
        return float(gradient) * (1 + slope * slope)

    with np.errstate(all="ignore"):
        step = max(len(observations) // _GRID_SEARCH_ROWS, 1)
        subsample = scale_points(observations.take_rows(slice(None, None, step)))
        angle = _search_angles(subsample, curve.coefficients[1] / y_scale)
        slope = math.tan(_find_minimum(compute_descent, angle))
        intercept, chi_square, root = _summarize_line(
            partial(_iterate_chunks, chunks, scale_points, slope), fit_intercept=fit_intercept
        )
    if abs(slope) > 1e8 or not np.isfinite(root).all():
        raise Refusal(_NO_CONVERGENCE_MESSAGE)
    coefficients = (
        curve.coefficients if initial_fit.is_exact else np.append(intercept, slope) * y_scale
    )
    curve = replace(curve, coefficients=coefficients, root=root * y_scale)
    return _build_result(curve, 0.0 if initial_fit.is_exact else chi_square, initial_fit, design)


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
    """Return the angle with the lowest χ², among a grid and `initial_slope`."""
    grid = (np.arange(_GRID_SIZE) + 0.5) * math.pi / _GRID_SIZE - math.pi / 2
    angles = np.append(grid, math.atan(initial_slope))
    weights, _, residuals = points.evaluate_slope(np.tan(angles)[:, None])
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
