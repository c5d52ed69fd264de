"""Allow for a breakpoint or a window that was chosen by searching the same data."""

from dataclasses import replace

import numpy as np

from regress_gui.core.document.model import CovarianceType
from regress_gui.core.estimators.segmented import KnotProfile
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_f_p_value, compute_t_critical
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_weights
from regress_gui.i18n.messages import tr


def profile_breakpoint(fit: FitResult, design: Design, used: Observations) -> FitResult:
    """Give the breakpoint the interval in which SSE ≤ SSEmin + t² s², and test the change.

    s² grows by the factor by which the covariance of `fit` exceeds the classical one. If that
    was requested, the interval stays the linearized one of textbooks.
    """
    curve, (*others, term) = fit.curve, fit.coefficients
    if not curve.error_scale or curve.knot is None or fit.is_exact:
        return fit
    inflations = (
        np.linalg.norm(curve.error_root, axis=0) / np.linalg.norm(curve.root, axis=0)
    ) ** 2
    t, hinge, _ = curve.compute_terms(used.u)
    # The left segment is taken out of y, which keeps the digits of the residuals.
    v = curve.compute_residuals(used.u, used.v) + curve.coefficients[2] * hinge
    profile = KnotProfile.from_rows(t, v / curve.error_scale, compute_weights(used, fit))
    bounds = profile.find_interval(compute_t_critical(fit.level, curve.df) ** 2 * inflations[3])
    low, high = (
        (curve.centres[0] - design.origins[0] + bound * curve.scales[0]) / design.units[0]
        for bound in bounds
    )
    if design.model.covariance is not CovarianceType.CLASSICAL:
        term = replace(term, interval=(low, high))
    # The knot counts as a second added term.
    f = max(profile.line_sse - profile.min_sse, 0.0) / 2 / inflations[2]
    return replace(
        fit,
        coefficients=(*others, term),
        slope_change_p_value=compute_f_p_value(f, 2, curve.df),
    )


def remove_window_tests(fit: FitResult) -> FitResult:
    """Return the fit of a steepest window with its standard errors alone."""
    if fit.is_exact or not fit.df_residual:
        return fit
    reason = tr(
        "There are no p-values or intervals: choosing the steepest window overstates the slope, "
        "and ± covers only the scatter within it."
    )
    return fit.without_tests({"interval": reason})
