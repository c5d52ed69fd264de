"""Tail probabilities and quantiles."""

import math
from functools import lru_cache

import numpy as np
lazy from scipy import special

from regress_gui.core.data.arrays import FloatArray


@lru_cache(maxsize=16)
def compute_t_critical(level: float, df: float) -> float:
    """Return the t with (1 − `level`) / 2 in each tail; the normal quantile for infinite `df`."""
    tail = (1 - level) / 2
    return -float(special.ndtri(tail) if math.isinf(df) else special.stdtrit(df, tail))


def compute_t_criticals(level: float, df: FloatArray) -> FloatArray:
    """Return `compute_t_critical` for each of `df`."""
    if (df == df[0]).all():
        return np.full(len(df), compute_t_critical(level, float(df[0])))
    return np.asarray(-special.stdtrit(df, (1 - level) / 2))


def compute_t_p_value(t: float, df: float) -> float:
    """Return the two-sided p-value."""
    return 2 * float(special.ndtr(-abs(t)) if math.isinf(df) else special.stdtr(df, -abs(t)))


def compute_welch_df(*errors: tuple[float, float]) -> float:
    """Return Satterthwaite's df for a sum of independent `errors`, each an SE and its df."""
    total = math.hypot(*(error for error, _ in errors)) or 1.0
    return 1 / max(sum((error / total) ** 4 / df for error, df in errors), 1e-9)


def compute_f_p_value(f: float, numerator_df: float, denominator_df: float) -> float:
    if math.isinf(denominator_df):
        return compute_chi_square_p_value(f * numerator_df, numerator_df)
    return float(special.fdtrc(numerator_df, denominator_df, f))


def compute_chi_square_p_value(chi_square: float, df: float) -> float:
    return float(special.chdtrc(df, chi_square))
