"""The weight and the leverage of each row."""

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult


def compute_weights(observations: Observations, fit: FitResult) -> FloatArray:
    """Return each row's weight. With errors in x, that is York's 1/(σy² + m²σx² − 2mρσxσy)."""
    weights = compute_y_weights(observations, fit)
    if observations.sigma_x is None:
        return weights
    slope = fit.curve.coefficients[1] / fit.curve.scales[0]
    with np.errstate(all="ignore"):
        x_error = slope * compute_sigma_u(observations, fit.curve)
        variance = 1 / weights + x_error**2
        if observations.correlation is not None:
            variance -= 2 * observations.correlation * x_error / np.sqrt(weights)
        return np.asarray(1 / variance)


def compute_y_weights(observations: Observations, fit: FitResult) -> FloatArray:
    """Return each row's weight from the error in y alone."""
    if fit.relative_sigma is not None:
        with np.errstate(all="ignore"):
            readings = observations.add_blanks(fit.curve.compute_fitted(observations.u))
            return (fit.relative_sigma * readings) ** -2.0
    return np.ones(len(observations)) if observations.weights is None else observations.weights


def compute_sigma_u(observations: Observations, curve: Curve) -> FloatArray:
    """Return the σ of x, which must be known, on the scale of the fit."""
    assert observations.sigma_x is not None
    return (
        observations.sigma_x / observations.x[0]
        if curve.transform.is_log_x
        else observations.sigma_x
    )


def compute_leverage(observations: Observations, fit: FitResult) -> FloatArray:
    """Return h = w xᵀ(XᵀWX)⁻¹x. An unweighted estimator uses the least-squares leverage."""
    if observations.weights is None:
        return (fit.least_squares or fit).curve.compute_variance_factor(observations.u)
    return fit.curve.compute_variance_factor(observations.u) * compute_weights(observations, fit)
