"""Least squares for the intercept alone, from exact sums."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from regress_gui.core.document.model import FixedSlope
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR
from regress_gui.core.regression.basis import compute_reported_sums
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import INTERCEPT, Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.precision import compute_sqrt, to_float
from regress_gui.core.regression.result import Coefficient, FitResult
from regress_gui.core.regression.sums import Sums
from regress_gui.i18n.messages import tr


def fit_fixed_slope(sums: Sums, design: Design) -> FitResult:
    """Minimize Σ w (y − m x − b)² over b."""
    assert isinstance(design.model.constraint, FixedSlope)
    slope = design.model.constraint.slope
    (weight, sum_x, sum_y), (_, sum_xx, sum_xy), (_, _, sum_yy) = compute_reported_sums(
        sums, design
    )
    model, m, df = design.model, Fraction(slope), sums.n - 1
    intercept = (sum_y - m * sum_x) / weight
    sse = sum_yy - 2 * m * sum_xy + m * m * sum_xx - weight * intercept**2
    is_absolute, (origin,), (unit,) = model.weighting.is_absolute, design.origins, design.units
    sd = compute_sqrt(sse / df) if df else None
    centre = to_float(sum_x / weight) * unit + origin
    spread = compute_sqrt(sum_xx / weight - (sum_x / weight) ** 2) * unit or 1.0
    curve = Curve(
        (centre,),
        (spread,),
        1,
        to_float(intercept + m * (Fraction(centre) - Fraction(origin)) / Fraction(unit)),
        np.array([0.0, slope / unit * spread]),
        np.array([[1 / compute_sqrt(weight), 0.0], [0.0, 0.0]]),
        1.0 if is_absolute else sd,
        math.inf if is_absolute else df,
        model.transform,
        design.date_flags,
    )
    error = None if curve.error_scale is None else curve.error_scale * float(curve.root[0, 0])
    undefined = {"r_squared": tr("R² does not apply to a line with a fixed slope.")}
    if error is None:
        undefined["std_error"] = tr(
            "Uncertainties are undefined: one point leaves no scatter to measure."
        )
    rounding_error = 2**-52 * (compute_sqrt(sum_yy) + abs(slope) * compute_sqrt(sum_xx))
    fit = FitResult(
        LEAST_SQUARES,
        sums.n,
        df,
        model.level,
        (
            Coefficient.from_estimate(INTERCEPT, to_float(intercept), error, curve.df, model.level),
            Coefficient(design.term_names[1], slope),
        ),
        curve,
        covariance=None if error is None else ((error * error, 0.0), (0.0, 0.0)),
        sse=to_float(sse),
        residual_sd=sd,
        is_exact=compute_sqrt(sse) <= rounding_error,
        undefined=undefined,
    )
    return _add_chi_square(fit, sse) if is_absolute else fit


def _add_chi_square(fit: FitResult, sse: Fraction) -> FitResult:
    df = fit.df_residual
    return replace(
        fit,
        chi_square=fit.sse,
        reduced_chi_square=to_float(sse / df) if df else None,
        chi_square_p_value=compute_chi_square_p_value(to_float(sse), df) if df else None,
    )


FIXED_SLOPE_ESTIMATOR = replace(
    LEAST_SQUARES_ESTIMATOR,
    fit_sums=fit_fixed_slope,
    title=tr("A fixed slope"),
    formula="b = {Σ(yᵢ − mxᵢ)}/{n}",
    explanation=tr(
        "With m given, the least-squares intercept is the mean of y − mx, weighted if the fit is."
    ),
)
