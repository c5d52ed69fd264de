"""The studentized range distribution, for many values at once.

scipy integrates each value adaptively, which takes a minute for the pairs of 100 groups. Here the
tail of the range of normal variates is interpolated once, and averaged over the estimate of σ.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.polynomial import Chebyshev
lazy from scipy import special

from regress_gui.core.data.arrays import FloatArray

_MAX_RANGE = 36.0  # the tail is below 1e-140 here


def compute_range_p_values(q: FloatArray, group_count: int, df: FloatArray) -> FloatArray:
    """Return P(Q > `q`), where σ is estimated with `df` degrees of freedom.

    Below 1e-10, past the reach of the integration, it is Bonferroni's upper bound.
    """
    bounds = group_count * (group_count - 1) * special.stdtr(df, -q / math.sqrt(2))
    df = np.minimum(df, 1e9)[:, None]
    low, high = (
        np.log(2 * inverse(df / 2, 1e-18) / df) / 2
        for inverse in (special.gammaincinv, special.gammainccinv)
    )
    log_sd = low + (high - low) * np.linspace(0, 1, 64 if df.min() >= 20 else 600)
    density = np.exp(df * (log_sd - np.expm1(2 * log_sd) / 2))
    tails = np.exp(
        _interpolate_log_tail(group_count)(np.minimum(q[:, None] * np.exp(log_sd), _MAX_RANGE))
    )
    return np.where(
        bounds < 1e-10, bounds, np.minimum(np.vecdot(density, tails) / density.sum(axis=1), 1)
    )


def compute_range_critical(level: float, group_count: int, df: FloatArray) -> FloatArray:
    """Return the q that is exceeded with probability 1 − `level`, for each of `df`."""
    distinct, indices = np.unique(df, return_inverse=True)
    low, high = np.full(len(distinct), -10.0), np.full(len(distinct), 22.0)
    for _ in range(42):
        middle = (low + high) / 2
        is_low = compute_range_p_values(np.exp(middle), group_count, distinct) > 1 - level
        low, high = np.where(is_low, middle, low), np.where(is_low, high, middle)
    return np.asarray(np.exp((low + high) / 2)[indices])


@lru_cache(maxsize=8)
def _interpolate_log_tail(group_count: int) -> Chebyshev:
    z, step = np.linspace(-10, 30, 801, retstep=True)  # the largest variate
    cdf = special.ndtr(z)
    density = group_count * cdf ** (group_count - 1) * np.exp(-z * z / 2) / math.sqrt(math.tau)

    def compute_log_tail(ranges: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore"):
            log_within = (group_count - 1) * np.log1p(-special.ndtr(z - ranges[:, None]) / cdf)
        return np.asarray(np.log(-np.expm1(log_within) @ density * step))

    return Chebyshev.interpolate(compute_log_tail, 200, [0, _MAX_RANGE]).trim(1e-12)
