"""Allow for a breakpoint or a window that was chosen by searching the same data."""

from dataclasses import replace

import numpy as np

from regress_gui.core.document.model import CovarianceType
from regress_gui.core.estimators.knot_profile import KnotProfile
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_f_p_value, compute_t_critical
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

SLOPE_CHANGE_ALPHA = 0.05


def profile_breakpoint(fit: FitResult, design: Design, used: Observations) -> FitResult:
    """Give the breakpoint the interval in which SSE ≤ SSEmin + t² s², and test the change.

    s² grows by the factor by which the covariance of `fit` exceeds the classical one. If that
    was requested, the interval stays the linearized one of textbooks.
    """
    curve, term = fit.curve, fit.coefficients[-1]
    if not curve.error_scale or curve.knot is None or fit.is_exact:
        return fit
    inflations = (
        np.linalg.norm(curve.error_root, axis=0) / np.linalg.norm(curve.root, axis=0)
    ) ** 2
    if fit.reading_error.sd_curve is not None:
        # A false knot is likeliest where the scatter is largest.
        knot = [np.array([curve.centres[0] + curve.knot * curve.scales[0]])]
        compute_variance = fit.reading_error.compute_variance
        largest = max(compute_variance(chunk.u).max() for chunk in used.split_rows())
        inflations[2:] = np.maximum(inflations[2:], [largest, compute_variance(knot).max()])
    t = used.compute_by_chunk(lambda chunk: curve.compute_terms(chunk.u)[0])
    # The left segment is taken out of y, which keeps the digits of the residuals.
    v = used.compute_by_chunk(
        lambda chunk: (
            curve.compute_residuals(chunk.u, chunk.v)
            + curve.coefficients[2] * curve.compute_terms(chunk.u)[1]
        )
    )
    v /= curve.error_scale
    profile = KnotProfile(t, v, used.weights)
    bounds = profile.find_interval(compute_t_critical(fit.level, curve.df) ** 2 * inflations[3])
    # The knot, being searched for, counts as two added terms (Hinkley 1969).
    f = max(profile.line_sse - profile.min_sse, 0.0) / 3 / inflations[2]
    fit = replace(fit, slope_change_p_value=(p_value := compute_f_p_value(f, 3, curve.df)))
    if design.model.covariance is CovarianceType.CLASSICAL:
        return fit
    if p_value >= SLOPE_CHANGE_ALPHA:
        reason = tr("The segments have no tests or intervals, since they may be one line.")
        fit = fit.without_tests({"segments": reason})
        bounds = profile.extent  # one line is two segments with any breakpoint
    low, high = (
        (curve.centres[0] - design.origins[0] + bound * curve.scales[0]) / design.units[0]
        for bound in bounds
    )
    return replace(fit, coefficients=(*fit.coefficients[:-1], replace(term, interval=(low, high))))


def remove_window_tests(fit: FitResult) -> FitResult:
    """Return the fit of a steepest window with its standard errors alone."""
    if fit.is_exact or not fit.df_residual:
        return fit
    reason = tr(
        "There are no p-values or intervals: choosing the steepest window overstates the slope, "
        "and ± covers only the scatter within it."
    )
    return fit.without_tests({"interval": reason})
