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
_MAX_ITERATIONS = 60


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
    # One pair's t and Bonferroni's bound enclose q. Regula falsi narrows them, on ln p and ln q.
    ends = np.log(
        -math.sqrt(2)
        * special.stdtrit(
            distinct, (1 - level) / np.array([[2], [group_count * (group_count - 1)]])
        )
    )

    def compute_excess(log_q: FloatArray) -> FloatArray:
        return np.log(compute_range_p_values(np.exp(log_q), group_count, distinct) / (1 - level))

    (other, q), (other_excess, excess) = ends, map(compute_excess, ends)
    for _ in range(_MAX_ITERATIONS):
        if not (is_open := np.abs(excess) > 1e-11).any():
            break
        change = np.where(is_open & (excess != other_excess), excess - other_excess, math.inf)
        new = q - excess * (q - other) / change
        new_excess = compute_excess(new)
        has_crossed = new_excess * excess < 0
        other, other_excess = np.where(has_crossed, [q, excess], [other, other_excess / 2])
        q, excess = new, new_excess
    return np.asarray(np.exp(q)[indices])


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
