"""The error of new readings, and its sum with that of the line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.result import FitResult

_MIN_SCATTER_DF = 2


def compute_reading_error(
    fit: FitResult, u: Sequence[FloatArray], weights: FloatArray, count: int = 1
) -> tuple[FloatArray, FloatArray]:
    """Return the SD, about the fitted line, of the mean of `count` new readings, and its df.

    The SD is in units of the curve's `error_scale`. Where the scatter is estimated apart from the
    covariance of the line, the degrees of freedom are Satterthwaite's.
    """
    curve, reading = fit.curve, fit.reading_error
    line = curve if reading.line_root is None else replace(curve, covariance_root=reading.line_root)
    line_variance = line.compute_fitted_variance(u)
    scatter = reading.compute_variance(u, count) / weights
    variance = line_variance + scatter
    if reading.sd_curve is not None:
        # An SD with the relative variance c has 1/(2c) degrees of freedom.
        scatter_df = reading.compute_variance(u) / reading.sd_curve.compute_variance_factor(u) / 2
        scatter_df = scatter_df.clip(_MIN_SCATTER_DF, None)
    elif reading.df is not None:
        scatter_df = np.full(len(variance), reading.df)
    else:
        return np.sqrt(variance), np.full(len(variance), curve.df)
    df = 1 / ((line_variance / variance) ** 2 / curve.df + (scatter / variance) ** 2 / scatter_df)
    return np.sqrt(variance), df
