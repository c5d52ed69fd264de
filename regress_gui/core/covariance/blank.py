"""Propagate the error of a blank that is the mean of the zero standards."""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.covariance.adjustment import replace_coefficient_errors, replace_errors
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_leverage, compute_weights, compute_y_weights


def propagate_blank(fit: FitResult, design: Design, used: Observations, count: int) -> FitResult:
    """Add the error of the mean of `count` readings, each as scattered as the lowest standard.

    Where the zero standards are fitted too, part of that error is the line's own at x = 0.
    """
    curve, is_log_y = fit.curve, fit.curve.transform.is_log_y
    lowest = used.take_rows(np.abs(used.x[0]) == np.abs(used.x[0]).min())
    variances = fit.reading_error.compute_variance(lowest.u, count) / compute_weights(lowest, fit)
    variance = float(np.mean(variances * lowest.y**2 if is_log_y else variances))
    shared = np.zeros(len(curve.error_root))
    if not lowest.x[0][0] and not is_log_y:
        shared = curve.error_root @ np.append(1, curve.compute_terms([np.zeros(1)]))
        variance *= max(1 - float(compute_leverage(lowest, fit).sum()), 0.0)
    blank_root = np.append(shared, math.sqrt(variance))
    constant = np.eye(len(curve.coefficients))[0]
    root = np.vstack([curve.error_root, 0 * constant])
    is_shift = design.fixed_point is None and not is_log_y  # the blank moves the intercept alone
    root -= np.outer(blank_root, constant if is_shift else _compute_sensitivity(fit, used))
    # A sample has the same blank subtracted, which cancels the shift of the line.
    raw_root = root if is_log_y else root + np.outer(blank_root, constant)
    adjust = replace_coefficient_errors if is_shift else replace_errors
    # Every test then takes this one covariance.
    adjusted = adjust(replace(fit, joint_curve=None), design, replace(curve, covariance_root=root))
    return replace(
        adjusted,
        blank_std_error=math.hypot(*blank_root.tolist()) * (curve.error_scale or 0.0),
        reading_error=replace(fit.reading_error, line_root=raw_root),
    )


def _compute_sensitivity(fit: FitResult, used: Observations) -> FloatArray:
    """Return the change of the curve's coefficients when 1 is added to every y."""
    curve = fit.curve
    is_free, roots = curve.root.any(axis=0), np.sqrt(compute_y_weights(used, fit))
    terms = np.array([np.ones(len(used)), *curve.compute_terms(used.u)])[is_free] * roots
    sensitivity = np.zeros(len(is_free))
    changes = roots / used.y if curve.transform.is_log_y else roots
    sensitivity[is_free] = np.linalg.lstsq(terms.T, changes)[0]
    return sensitivity
