"""Confidence intervals of a nonlinear function of the coefficients.

The function takes points z, one in each column, in coordinates where the estimates are at the
origin and their covariance is the identity.
"""

import math
from collections.abc import Callable

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.result import Interval

type Function = Callable[[FloatArray], FloatArray]

_GRID_SIZE = 2_001
_DRAW_COUNT = 100_000
_LINEARITY_TOLERANCE = 0.02


def map_coefficient_interval(
    function: Function, direction: FloatArray, t: float
) -> Interval | None:
    """Return the image of the interval of one coefficient; None if it is unbounded or undefined."""
    values = function(np.outer(direction, np.linspace(-t, t, _GRID_SIZE)))
    steps = np.diff(values)
    tolerance = 1e-12 * np.abs(values).max()
    is_monotonic = (steps >= -tolerance).all() or (steps <= tolerance).all()
    # At a pole, one step is comparable to the whole range.
    if np.isnan(values).any() or (not is_monotonic and np.abs(steps).max() > np.ptp(values) / 4):
        return None
    return float(values.min()), float(values.max())


def compute_joint_interval(
    function: Function, value: float, gradient: FloatArray, level: float, df: float
) -> Interval | None:
    """Return Fieller's interval for a ratio, else the first-order one if it holds, else quantiles.

    None means that the interval is unbounded or undefined.
    """
    t, std_error = compute_t_critical(level, df), math.hypot(*gradient.tolist())
    random = np.random.default_rng(0)
    if std_error:
        direction = gradient / std_error
        probes = direction[:, None] + random.uniform(
            -0.3, 0.3, (len(gradient), 3 * len(gradient) + 3)
        ) / math.sqrt(len(gradient))
        probes *= np.resize([1, -1], probes.shape[1])
        # A ratio of linear functions satisfies f(z) − f(0) = g·z / (1 + d·z).
        ratios = gradient @ probes / (function(probes) - value) - 1
        if np.isfinite(ratios).all():
            d = np.linalg.lstsq(probes.T, ratios)[0]
            if np.abs(d @ probes - ratios).max() < 1e-9 + 1e-13 * abs(value) / std_error:
                return _solve_fieller(value, std_error, t, float(d @ d), float(d @ direction))
        axes = np.column_stack(
            [direction, *np.eye(len(gradient)), probes / np.linalg.norm(probes, axis=0)]
        )
        points = t * np.hstack([axes, -axes])
        error = np.abs(function(points) - value - gradient @ points).max()
        if error <= _LINEARITY_TOLERANCE * t * std_error:
            return value - t * std_error, value + t * std_error
    draws = random.standard_normal((len(gradient), _DRAW_COUNT))
    if math.isfinite(df):
        draws /= np.sqrt(random.chisquare(df, _DRAW_COUNT) / df)
    values = function(np.hstack([draws, -draws]))
    if np.isnan(values).mean() > (1 - level) / 2:
        return None
    low, high = np.nanquantile(values, [(1 - level) / 2, (1 + level) / 2]).tolist()
    return low, high


def _solve_fieller(
    value: float, std_error: float, t: float, d_squared: float, d_along: float
) -> Interval | None:
    """Solve δ² = t² |g − δ d|² for the deviation δ, in units of `std_error` = |g|."""
    a, half_b = 1 - t * t * d_squared, t * t * d_along
    if a <= 0:
        return None
    root = math.sqrt(half_b**2 + a * t * t)
    return value - std_error * (half_b + root) / a, value + std_error * (root - half_b) / a
