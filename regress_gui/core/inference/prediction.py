"""Predict y from x, with confidence and prediction intervals."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import Weighting
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.inference.readings import compute_reading_error
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_critical, compute_t_criticals
from regress_gui.core.regression.observations import compute_inverse_x_weights
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult, Interval
from regress_gui.i18n.messages import tr


@dataclass(frozen=True)
class Prediction:
    """In the table's units. `std_error` is that of the mean; `message` explains any None."""

    x: tuple[float, ...]
    y: float | None = None
    std_error: float | None = None
    confidence: Interval | None = None
    prediction: Interval | None = None
    extrapolated: bool = False
    message: str = ""


def predict_values(fit: FitResult, design: Design, x: Sequence[FloatArray]) -> FloatArray:
    """Return y at `x`; NaN where `x` violates a linear dependence, so y is not estimable."""
    with np.errstate(all="ignore"):
        y = fit.curve.evaluate_at(x)
        for _, _, is_violated in _iterate_dependences(fit, design, x):
            y[is_violated] = math.nan
    return np.where(np.isfinite(y), y, math.nan)


def compute_band(
    fit: FitResult, model: ResolvedModel, x: Sequence[FloatArray], *, prediction: bool
) -> tuple[FloatArray, FloatArray] | None:
    """Return the bounds ŷ ± t √var(ŷ), with a reading's variance added if `prediction`.

    None where the fit has no errors or no rule for w₀; NaN at an x where it is undefined.
    """
    curve = fit.curve
    if (band := fit.rank_band) is not None and not prediction:
        with np.errstate(all="ignore"):
            u = curve.to_u(x)
            low, high = np.hypot(
                np.sort(np.outer(band.slope_offsets, u[0] - band.centre), axis=0), band.half_width
            )
            return curve.to_y(curve.compute_fitted(u) - low), curve.to_y(
                curve.compute_fitted(u) + high
            )
    if curve.error_scale is None or fit.no_interval_reason:
        return None
    with np.errstate(all="ignore"):
        u = curve.to_u(x)
        v = curve.compute_fitted(u)
        if not prediction:
            factor, t = (
                np.sqrt(curve.compute_fitted_variance(u)),
                compute_t_critical(fit.level, curve.df),
            )
            half_width = t * curve.error_scale * factor
        elif (
            weights := compute_reading_weights(model, x[0], curve.to_y(v), fit.blank.value)
        ) is None:
            return None
        else:
            factor, df = compute_reading_error(fit, u, weights)
            half_width = compute_t_criticals(fit.level, df) * curve.error_scale * factor
        return curve.to_y(v - half_width), curve.to_y(v + half_width)


def compute_reading_weights(
    model: ResolvedModel,
    x: FloatArray,
    y: FloatArray,
    blank: float = 0.0,
    sigma_or_weight: float | None = None,
) -> FloatArray | None:
    """Return the weight w₀ of a new reading `y` at `x`: NaN where undefined, None without a rule.

    `blank` has been subtracted from `y`.
    `sigma_or_weight` is the reading's own σ or weight, for a fit that takes those from the data.
    """
    with np.errstate(all="ignore"):
        if model.weighting is Weighting.NONE:
            return np.ones(len(x))
        if model.weighting.is_inverse_x:
            weights = compute_inverse_x_weights(model.weighting, x)
        elif model.weighting is Weighting.WEIGHTS:
            if sigma_or_weight is None:
                return None
            weights = np.full(len(x), sigma_or_weight)
        elif (sigma := _get_reading_sigma(model, y + blank, sigma_or_weight)) is not None:
            weights = ((y if model.transform.is_log_y else 1) / sigma) ** 2
        else:
            return None
        return np.where((weights > 0) & (weights < math.inf), weights, math.nan)


def describe_missing_weight(model: ResolvedModel) -> str:
    """Return a phrase that says why a new reading has no weight."""
    if model.weighting.is_inverse_x:
        return tr(
            "the rule {weighting} gives no positive weight at this x", weighting=model.weighting
        )
    return tr(
        "the {quantity} of a new reading is not known",
        quantity="σ" if model.weighting.is_absolute else tr("weight"),
    )


def predict_point(
    fit: FitResult, design: Design, coverage: Coverage, x: tuple[float, ...]
) -> Prediction:
    model, curve = design.model, fit.curve
    try:
        _validate_point(fit, design, x)
    except Refusal as refusal:
        return Prediction(x, message=str(refusal))
    x_arrays = [np.array([value], np.float64) for value in x]
    with np.errstate(all="ignore"):
        y = float(curve.evaluate_at(x_arrays)[0])
        factor = float(curve.compute_variance_factor(curve.to_u(x_arrays))[0])
    if not (math.isfinite(y) and math.isfinite(factor)):
        return Prediction(
            x, extrapolated=True, message=tr("This x is too far outside the data to compute y.")
        )
    is_extrapolated = not coverage.contains_point(x, factor)
    if curve.error_scale is None:
        return Prediction(
            x,
            y,
            confidence=_to_interval(compute_band(fit, model, x_arrays, prediction=False)),
            extrapolated=is_extrapolated,
            message=fit.undefined["std_error"],
        )
    variance = curve.compute_fitted_variance(curve.to_u(x_arrays))[0]
    std_error = curve.error_scale * math.sqrt(variance) * (y if model.transform.is_log_y else 1)
    confidence, prediction_interval = (
        _to_interval(compute_band(fit, model, x_arrays, prediction=is_prediction))
        for is_prediction in (False, True)
    )
    message = fit.no_interval_reason
    if not (prediction_interval or message):
        message = tr(
            "There is no prediction interval: {missing_weight}.",
            missing_weight=describe_missing_weight(model),
        )
    return Prediction(x, y, std_error, confidence, prediction_interval, is_extrapolated, message)


def _get_reading_sigma(
    model: ResolvedModel, y: FloatArray, sigma_override: float | None
) -> FloatArray | None:
    if sigma_override is not None:
        return np.full(len(y), sigma_override)
    for sigma in model.sigmas:
        if sigma.target_column == model.y and sigma.column is None:
            return (
                np.abs(y) * sigma.value / 100 if sigma.is_percent else np.full(len(y), sigma.value)
            )
    return None


def _to_interval(bounds: tuple[FloatArray, FloatArray] | None) -> Interval | None:
    if bounds is None or np.isnan(np.stack(bounds)).any():
        return None
    return float(bounds[0][0]), float(bounds[1][0])


def _validate_point(fit: FitResult, design: Design, x: tuple[float, ...]) -> None:
    model = design.model
    if len(x) != len(model.x):
        names = ", ".join(
            design.columns[index].name
            for index in model.x[: model.coding.numeric_count if model.coding else None]
        )
        raise Refusal(tr("Give one value for each x column: {names}.", names=names))
    if not all(map(math.isfinite, x)):
        raise Refusal(tr("x must be a finite number."))
    if model.transform.is_log_x and x[0] <= 0:
        raise Refusal(
            tr(
                "The {transform} fit takes the logarithm of x, so x must be above 0.",
                transform=model.transform.label,
            )
        )
    for term, implied, is_violated in _iterate_dependences(
        fit, design, [np.array([value]) for value in x]
    ):
        if is_violated[0]:
            raise Refusal(
                tr(
                    "The data do not determine y here: with the other values as given, "
                    "“{term}” would always be {implied:.10g}.",
                    term=term,
                    implied=implied[0],
                )
            )


def _iterate_dependences(
    fit: FitResult, design: Design, x: Sequence[FloatArray]
) -> Iterator[tuple[str, FloatArray, Mask]]:
    """Yield each dropped term, its values as the others imply them, and where `x` differs."""
    values = dict(zip(design.term_names[1:], x, strict=False))
    for dependence in fit.dropped:
        constant = np.full(len(x[0]), dependence.constant)
        with np.errstate(all="ignore"):
            parts = np.array([constant, *(k * values[term] for term, k in dependence.parts)])
            implied, tolerance = parts.sum(axis=0), 1e-10 * np.abs(parts).sum(axis=0)
        yield dependence.term, implied, np.abs(values[dependence.term] - implied) > tolerance
