"""Model the SD of a reading as a function of x, for predictions under non-constant variance."""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.covariance.series import ResidualSeries
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.result import FitResult, ReadingError

_MIN_KNOT_ROWS = 40
_REWEIGHTING_COUNT = 3
_MIN_SD_FRACTION = 0.25  # of the median absolute residual
_SIZE_CV = math.sqrt(math.pi / 2 - 1)  # of the absolute value of a normal variate


def compute_residual_scales(basis: FloatArray) -> tuple[RowIndices, FloatArray]:
    """Return the rows whose leverage h in `basis` is below 1, and √(1 − h) for each."""
    leverage = np.einsum("ij,ij->j", basis, basis)
    (rows,) = (leverage < 1 - 1e-9).nonzero()
    return rows, np.sqrt(1 - leverage[rows])


def fit_scatter(series: ResidualSeries, curve: Curve, residual_sd: float) -> ReadingError:
    """Regress |e|/√(1 − h) on the terms of `curve`, with weights from the fitted SD.

    A long straight line gains a knot at its median x, so that the SD may grow towards both ends.
    """
    rows, scales = compute_residual_scales(series.basis)
    sizes = np.abs(series.residuals[rows]) / scales
    u = [values[rows] for values in series.observations.u]
    terms = curve.compute_terms(u)
    if len(terms) == 1 and len(sizes) >= _MIN_KNOT_ROWS:
        curve = replace(curve, knot=float(np.median(terms[0])))
        terms = curve.compute_terms(u)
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


def compute_least_df(series: ResidualSeries, fit: FitResult, scatter: ReadingError) -> int:
    """Return the least of Satterthwaite's df for the HC3 variances of the coefficients.

    `series` may be a sample of the rows of `fit`.
    """
    influences = fit.curve.independent_root.T @ series.basis
    parts = influences[influences.any(axis=1)] ** 2 * scatter.compute_variance(
        series.observations.u
    )
    counts = parts.sum(axis=1) ** 2 / np.vecdot(parts, parts) * (fit.n / len(series.residuals))
    return max(math.floor(counts.min()) - 1, 1)
