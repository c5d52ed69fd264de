"""Formulas of the coefficients, such as 4*pi^2/m, with errors from the full covariance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.formula import Dual, Formula, parse_formula
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Queries
from regress_gui.core.inference.formula_intervals import (
    compute_joint_interval,
    map_coefficient_interval,
)
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.result import FitResult, Interval
from regress_gui.i18n.messages import tr


@dataclass(frozen=True)
class DerivedQuantity:
    """`message` explains any None, or warns that the interval is skewed."""

    formula: str
    value: float | None = None
    std_error: float | None = None
    interval: Interval | None = None
    message: str = ""
    unit: str = ""  # as the user gave it; it takes no part in the calculation

    @property
    def name(self) -> str:
        """The text before any `=`, or else the whole formula."""
        return self.formula.split("=")[0].strip()


def compute_derived_quantities(
    fit: FitResult, design: Design, queries: Queries
) -> tuple[DerivedQuantity, ...]:
    """Evaluate each formula of `queries`, with its unit."""
    units = dict(queries.formula_units)
    return tuple(
        replace(compute_derived_quantity(fit, design, text), unit=units.get(text, ""))
        for text in queries.formulas
    )


def compute_derived_quantity(fit: FitResult, design: Design, text: str) -> DerivedQuantity:
    """Evaluate `text`, a formula of b0, b1, … or of b and m, with σ² = gᵀVg for its gradient g.

    g is taken in the curve's centred basis. In terms of m and b, the three terms of σ² cancel to
    nothing where x is far from 0. A name may come first, as in `g = 4*pi^2/m`.
    """
    curve, coefficients = fit.curve, (fit.constant, *fit.slopes)
    names = {f"b{k}": k for k in range(len(coefficients))}
    names |= {"b": 0, "m": 1} if design.model.is_line else {"b": 0}
    try:
        formula = parse_formula(text.split("=", 1)[-1], names)
    except Refusal as refusal:
        return DerivedQuantity(text, message=str(refusal))
    jacobian = curve.compute_jacobian(design.origins, design.units)
    inputs = {}
    for k in formula.inputs:
        if coefficients[k].estimate is None:
            return DerivedQuantity(
                text, message=tr("“{term}” was dropped from the fit.", term=coefficients[k].term)
            )
        estimate = np.array(coefficients[k].estimate)
        # Derivative 1 is by the relative change of each coefficient, which sizes rounding errors.
        relative = estimate * np.eye(1, len(coefficients), k)[0]
        inputs[k] = Dual(estimate, {0: jacobian[k], 1: relative})
    result = formula.evaluate(inputs)
    value = float(result.value)
    if math.isnan(value):
        return DerivedQuantity(
            text, message=tr("“{text}” is undefined for these coefficients.", text=text)
        )
    if curve.error_scale is None:
        return DerivedQuantity(text, value, message=fit.undefined["std_error"])
    gradient = result.derivatives.get(0, np.zeros(len(coefficients)))
    if not np.isfinite(gradient).all():
        return DerivedQuantity(
            text,
            value,
            message=tr("The formula has no derivative here, so errors cannot be propagated."),
        )
    std_error = curve.error_scale * curve.compute_error_factor(gradient)
    if fit.no_interval_reason:
        return DerivedQuantity(text, value, std_error, message=fit.no_interval_reason)
    if not inputs or not curve.error_scale:
        return DerivedQuantity(text, value, std_error, (value, value))
    interval = _find_interval(fit, formula, inputs, result)
    return DerivedQuantity(text, value, std_error, interval, _describe_interval(value, interval))


def _find_interval(
    fit: FitResult, formula: Formula, inputs: dict[int, Dual], result: Dual
) -> Interval | None:
    """Return the interval of `formula`, which gives `result` at the coefficients in `inputs`."""
    curve, value = fit.curve, float(result.value)
    whitening = curve.error_root * (curve.error_scale or 0.0)
    gradient = whitening @ result.derivatives.get(0, np.zeros(len(curve.coefficients)))
    steps = {k: whitening @ dual.derivatives[0] for k, dual in inputs.items()}

    def evaluate_at(z: FloatArray) -> FloatArray:
        return formula.evaluate({k: Dual(inputs[k].value + steps[k] @ z, {}) for k in inputs}).value

    t = compute_t_critical(fit.level, curve.df)
    rounding_error = 1e-13 * (abs(value) + np.abs(result.derivatives.get(1, 0)).sum())
    with np.errstate(all="ignore"):
        probes = t * np.hstack([np.eye(len(whitening)), np.ones((len(whitening), 1))])
        if np.abs(evaluate_at(probes) - value).max() <= rounding_error:
            half_width = t * math.hypot(*gradient.tolist())
            return value - half_width, value + half_width
        if len(varying := [step for step in steps.values() if step.any()]) == 1:
            direction = varying[0] / math.hypot(*varying[0].tolist())
            return map_coefficient_interval(evaluate_at, direction, t)
        return compute_joint_interval(evaluate_at, value, gradient, fit.level, curve.df)


def _describe_interval(value: float, interval: Interval | None) -> str:
    if interval is None:
        return tr(
            "There is no interval: the formula is unbounded or undefined within that of "
            "the coefficients."
        )
    shorter, longer = sorted((interval[1] - value, value - interval[0]))
    if longer > 2 * shorter:
        return tr("The interval is far from symmetric, so quote it and not the standard error.")
    return ""
