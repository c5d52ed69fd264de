"""Model the SD of a reading as a function of x, for predictions under non-constant variance."""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.covariance.series import ResidualSeries
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.result import ReadingError

_MIN_KNOT_ROWS = 40
_REWEIGHTING_COUNT = 3
_MIN_SD_FRACTION = 0.25  # of the median absolute residual
_SIZE_CV = math.sqrt(math.pi / 2 - 1)  # of the absolute value of a normal variate


def fit_scatter(series: ResidualSeries, curve: Curve, residual_sd: float) -> ReadingError:
    """Regress |e|/√(1 − h) on the terms of `curve`, with weights from the fitted SD.

    A long straight line gains a knot at its median x, so that the SD may grow towards both ends.
    """
    leverage = np.einsum("ij,ij->j", series.basis, series.basis)
    sizes = np.abs(series.residuals) / np.sqrt(1 - leverage)
    terms = curve.compute_terms(series.observations.u)
    if len(terms) == 1 and len(sizes) >= _MIN_KNOT_ROWS:
        curve = replace(curve, knot=float(np.median(terms[0])))
        terms = curve.compute_terms(series.observations.u)
    matrix = np.array([np.ones(len(sizes)), *terms])
    if curve.knot is not None:
        matrix[-1] = 0  # the SD has no step at the knot
    if not (min_sd := _MIN_SD_FRACTION * max(float(np.median(sizes)), sizes.mean() / 10)):
        return ReadingError()
    sd = np.ones(len(sizes))
    for _ in range(1 + _REWEIGHTING_COUNT):
        inverse = np.linalg.pinv((matrix / sd).T, 1e-10)
        coefficients = inverse @ (sizes / sd)
        sd = np.maximum(coefficients @ matrix, min_sd)
    scale = math.sqrt(np.mean((sizes / sd) ** 2)) * residual_sd / (curve.error_scale or 1.0)
    sd_curve = replace(
        curve,
        offset=0.0,
        coefficients=coefficients * scale,
        root=np.linalg.qr(inverse.T, "r") * (scale * _SIZE_CV),
    )
    return ReadingError(sd_curve=sd_curve, min_sd=min_sd * scale)
