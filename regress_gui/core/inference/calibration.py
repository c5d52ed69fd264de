"""Inverse prediction: unknown samples, back-calculated standards and the x-intercept.

x₀ solves ŷ(x₀) = ȳ for the mean of m readings, and has the standard error s √(1/(m w₀) +
x₀ᵀ(XᵀWX)⁻¹x₀) / |dŷ/dx|, to first order.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import polynomial

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import UnknownSample
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.inference.prediction import compute_reading_weights, describe_missing_weight
from regress_gui.core.inference.readings import compute_reading_error
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult, Interval
from regress_gui.i18n.messages import tr

# Above this relative half-width of the slope's interval, that of x is asymmetric (Fieller).
_MAX_SLOPE_UNCERTAINTY = 1 / 3
_OVERFLOW_MESSAGE = tr("This y is too far outside the data to compute x.")


@dataclass(frozen=True)
class InversePrediction:
    """`y` is the mean of the readings (geometric, if y is logged). `message` explains any None."""

    y: float | None
    x: float | None = None
    std_error: float | None = None
    interval: Interval | None = None
    name: str = ""
    replicates: int = 1
    out_of_range: bool = False
    message: str = ""
    dilution: float = 1.0
    cv_percent: float | None = None  # of the amounts that the readings give one by one
    below_lod: bool | None = None
    below_loq: bool | None = None
    replicates_disagree: bool = False

    @property
    def undiluted(self) -> InversePrediction:
        """The result for the sample before it was diluted."""
        x, error = (
            None if value is None else value * self.dilution for value in (self.x, self.std_error)
        )
        interval = self.interval and (
            self.interval[0] * self.dilution,
            self.interval[1] * self.dilution,
        )
        return replace(self, x=x, std_error=error, interval=interval, dilution=1.0)


@dataclass(frozen=True)
class Standard:
    """A calibration standard: its zero-based row, and the x back-calculated from its y."""

    row: int
    x: float
    y: float
    calculated_x: float | None
    error_percent: float | None


def predict_inverse(
    fit: FitResult, model: ResolvedModel, coverage: Coverage, unknown: UnknownSample
) -> InversePrediction:
    readings = np.array(unknown.readings, np.float64)
    partial_result = InversePrediction(None, name=unknown.name, replicates=len(readings))
    if not len(readings) or not np.isfinite(readings).all():
        return replace(partial_result, message=tr("Every reading must be a finite number."))
    if model.transform.is_log_y and readings.min() <= 0:
        message = tr(
            "The {transform} fit takes the logarithm of y, so y must be above 0.",
            transform=model.transform.label,
        )
        return replace(partial_result, y=float(readings.mean()), message=message)
    v = float(np.mean(np.log(readings) if model.transform.is_log_y else readings))
    y = float(readings[0] if len(readings) == 1 else fit.curve.to_y(np.array(v)))
    return _solve_with_interval(fit, model, coverage, v, replace(partial_result, y=y), unknown)


def compute_x_intercept(
    fit: FitResult, model: ResolvedModel, coverage: Coverage
) -> InversePrediction:
    """Solve for y = 0, which gives −b/m, allowing for the covariance of m and b."""
    partial_result = InversePrediction(0.0, replicates=0)
    if model.transform.is_log_y:
        return replace(
            partial_result,
            message=tr(
                "The {transform} curve never reaches y = 0.", transform=model.transform.label
            ),
        )
    return _solve_with_interval(fit, model, coverage, 0.0, partial_result, None)


def back_calculate_standards(
    fit: FitResult, model: ResolvedModel, coverage: Coverage, used: Observations
) -> list[Standard]:
    standards = []
    for row, x, y, v in zip(
        *(values.tolist() for values in (used.rows, used.x[0], used.y, used.v)), strict=True
    ):
        found = find_amount(fit, model, coverage, v)
        error = 100 * (found - x) / x if x and found is not None else None
        standards.append(Standard(row, x, y, found, error))
    return standards


def find_amount(fit: FitResult, model: ResolvedModel, coverage: Coverage, v: float) -> float | None:
    """Return the x of one reading `v`, on the scale of the fit; None if it has none."""
    try:
        return _solve_for_x(_select_segment(fit, v), model, coverage, v)[1]
    except Refusal:
        return None


def compute_slope_uncertainty(fit: FitResult, t: float = 0.0) -> float:
    """Return the relative half-width of the slope's interval, at `t` in the curve's basis.

    Raises Refusal if the interval includes zero, because the exact interval of x is then unbounded.
    """
    curve = fit.curve
    powers = np.array([k * t ** max(k - 1, 0) for k in range(curve.degree + 1)])
    slope = abs(float(powers @ curve.coefficients))
    if not slope or (curve.degree == 1 and len(fit.coefficients) - 1 in fit.negligible):
        raise Refusal(tr("The line is flat, so y tells nothing about x."))
    if curve.error_scale is None:
        interval = fit.slopes[0].interval
        relative_uncertainty = float(interval is not None and interval[0] <= 0 <= interval[1])
    else:
        std_error = curve.error_scale * curve.compute_error_factor(powers)
        relative_uncertainty = compute_t_critical(fit.level, curve.df) * std_error / slope
    if relative_uncertainty >= 1:
        raise Refusal(
            tr(
                "The slope is too uncertain to find x from y: its {level:g}% interval "
                "includes zero. Measure more points, over a wider range.",
                level=100 * fit.level,
            )
        )
    return relative_uncertainty


def _solve_with_interval(
    fit: FitResult,
    model: ResolvedModel,
    coverage: Coverage,
    v: float,
    partial_result: InversePrediction,
    unknown: UnknownSample | None,
) -> InversePrediction:
    try:
        if (
            unknown
            and unknown.sigma_or_weight is not None
            and not 0 < unknown.sigma_or_weight < math.inf
        ):
            raise Refusal(tr("The sample's σ or weight must be above zero."))
        segment = _select_segment(fit, v)
        t, x = _solve_for_x(segment, model, coverage, v)
    except Refusal as refusal:
        return replace(partial_result, message=str(refusal))
    result = replace(partial_result, x=x, out_of_range=not coverage.contains_point([x]))
    if fit.curve.error_scale is None:
        return replace(result, message=fit.undefined["std_error"])
    if unknown is None:
        factor = segment.curve.compute_error_factor(t ** np.arange(fit.curve.degree + 1))
        return _add_interval(result, segment, t, factor, fit.curve.df)
    weights = compute_reading_weights(
        model, np.array([x]), np.array([result.y]), fit.blank.value, unknown.sigma_or_weight
    )
    if weights is None or math.isnan(weights[0]):
        reason = describe_missing_weight(model)
        return replace(
            result, message=tr("There is no interval: {missing_weight}.", missing_weight=reason)
        )
    u = [np.array([fit.curve.centres[0] + fit.curve.scales[0] * t])]
    factors, df = compute_reading_error(fit, u, weights, len(unknown.readings))
    return _add_interval(result, segment, t, float(factors[0]), float(df[0]))


def _add_interval(
    result: InversePrediction, fit: FitResult, t: float, error_factor: float, df: float
) -> InversePrediction:
    """Add the errors of the x at `t`, from that of y, `error_factor` × the `error_scale`."""
    curve = fit.curve
    slope = float(polynomial.polyval(t, polynomial.polyder(curve.coefficients)))
    t_error = (curve.error_scale or 0.0) * error_factor / abs(slope)
    x_per_t = curve.scales[0] * (_to_x(curve, t) if curve.transform.is_log_x else 1)
    result = replace(result, std_error=t_error * x_per_t)
    if fit.no_interval_reason:
        return replace(result, message=fit.no_interval_reason)
    half_width = compute_t_critical(fit.level, df) * t_error
    result = replace(result, interval=(_to_x(curve, t - half_width), _to_x(curve, t + half_width)))
    if compute_slope_uncertainty(fit, t) <= _MAX_SLOPE_UNCERTAINTY:
        return result
    return replace(
        result, message=tr("The slope is poorly known, so this interval is only approximate.")
    )


def _select_segment(fit: FitResult, v: float) -> FitResult:
    """Return `fit`, or with two segments, the line of the one that reaches `v`."""
    if (knot := fit.curve.knot) is None:
        return fit
    left, right = fit.curve.split_segments()
    rise = v - left.offset - float(left.coefficients @ [1, knot])
    sides = (left, rise * left.coefficients[1] <= 0), (right, rise * right.coefficients[1] > 0)
    reaching = [line for line, is_reached in sides if is_reached]
    if len(reaching) != 1:
        raise Refusal(
            tr("Both segments reach this y.") if reaching else tr("Neither segment reaches this y.")
        )
    return replace(fit, curve=reaching[0])


def _solve_for_x(
    fit: FitResult, model: ResolvedModel, coverage: Coverage, v: float
) -> tuple[float, float]:
    """Solve curve(t) = `v`; return t in the curve's basis and the corresponding x."""
    if len(model.x) > 1 or model.coding:
        raise Refusal(tr("Finding x from y requires a fit with one x column."))
    curve = fit.curve
    shifted = curve.coefficients.copy()
    shifted[0] -= v - curve.offset
    if curve.degree == 1:
        compute_slope_uncertainty(fit)
        t = -float(shifted[0]) / float(shifted[1])
    else:
        t = _select_root(shifted.tolist(), curve, coverage)
    x = _to_x(curve, t)
    if not (math.isfinite(x) and abs(t) < 1e100 ** (1 / curve.degree)):
        raise Refusal(_OVERFLOW_MESSAGE)
    compute_slope_uncertainty(fit, t)
    return t, x


def _select_root(coefficients: list[float], curve: Curve, coverage: Coverage) -> float:
    """Return the only root within the data, or else the nearest one before any turning point."""
    low, high = (
        (x[0] - curve.centres[0]) / curve.scales[0] for x in (coverage.minimums, coverage.maximums)
    )
    if abs(coefficients[0]) > 1e100 * max(map(abs, coefficients[1:])) > 0:
        raise Refusal(_OVERFLOW_MESSAGE)
    roots = _find_real_roots(coefficients)
    if sum(low <= t <= high for t in roots) > 1:
        raise Refusal(tr("The curve reaches this y at more than one x. Narrow the fit range."))
    derivative = polynomial.polyder(coefficients).tolist()
    turning_points = _find_real_roots(derivative)
    reachable = [t for t in roots if not any(t < k < low or high < k < t for k in turning_points)]
    if not reachable:
        raise Refusal(tr("The curve turns back before it reaches this y."))
    t = min(reachable, key=lambda t: max(low - t, t - high))
    # The eigenvalue method loses digits to a tiny leading coefficient; Newton steps restore them.
    for _ in range(3):
        if slope := float(polynomial.polyval(t, derivative)):
            t -= float(polynomial.polyval(t, coefficients)) / slope
    return t


def _find_real_roots(coefficients: list[float]) -> list[float]:
    """Return the real roots, ignoring leading coefficients at the level of rounding error."""
    trimmed = polynomial.polytrim(coefficients, 1e-13 * max(map(abs, coefficients[1:])))
    return [float(z.real) for z in polynomial.polyroots(trimmed) if z.imag == 0]


def _to_x(curve: Curve, t: float) -> float:
    u = curve.centres[0] + curve.scales[0] * t
    with np.errstate(over="ignore"):
        return float(np.exp(u)) if curve.transform.is_log_x else u
