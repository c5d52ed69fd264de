"""Compare lines: each pair of slopes, and the intercepts of groups."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.covariance.adjustment import compare_by_wald
from regress_gui.core.covariance.variances import can_pool_scatter
from regress_gui.core.inference.studentized_range import (
    compute_range_critical,
    compute_range_p_values,
)
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_welch_df
from regress_gui.core.regression.least_squares import compare_intercepts
from regress_gui.core.regression.result import FitResult, FTest, Interval

MAX_COMPARED_SLOPES = 100


class ComparisonMethod(StrEnum):
    """Where the error of a difference comes from."""

    TUKEY = "tukey"  # the pooled scatter of all lines
    GAMES_HOWELL = "games-howell"  # each line's own error
    PAIRED = "paired"  # the rows that the two lines share


@dataclass(frozen=True)
class SlopeComparison:
    """The slope of `first` minus that of `second`. `p_value` and `interval` allow for all pairs."""

    first: str
    second: str
    difference: float
    std_error: float
    p_value: float
    interval: Interval
    method: ComparisonMethod


type PairError = tuple[float, float, ComparisonMethod]
"""The standard error of a difference of slopes, its degrees of freedom, and their source."""


def compare_slope_pairs(fits: Mapping[str, FitResult], design: Design) -> list[SlopeComparison]:
    """Compare each pair of up to MAX_COMPARED_SLOPES independent straight lines, in order."""
    fits = {name: fit for name, fit in fits.items() if has_testable_slope(fit)}
    if not 2 <= len(fits) <= MAX_COMPARED_SLOPES:
        return []
    if _has_pooled_errors(fits.values(), design):
        df = sum(fit.df_residual for fit in fits.values())
        sd = math.hypot(
            *((f.residual_sd or 0) * math.sqrt(f.df_residual / df) for f in fits.values())
        )
        errors = [sd * _compute_slope_factor(fit.curve, design) for fit in fits.values()]
        pairs = [
            (math.hypot(a, b), float(df), ComparisonMethod.TUKEY)
            for a, b in combinations(errors, 2)
        ]
        return adjust_slope_pairs(fits, pairs)
    fits = {name: fit for name, fit in fits.items() if has_slope_error(fit)}
    curves = [fit.test_curve for fit in fits.values()]
    own = [((c.error_scale or 0.0) * _compute_slope_factor(c, design), c.df) for c in curves]
    return adjust_slope_pairs(
        fits,
        [
            (math.hypot(a[0], b[0]), compute_welch_df(a, b), ComparisonMethod.GAMES_HOWELL)
            for a, b in combinations(own, 2)
        ],
    )


def has_testable_slope(fit: FitResult) -> bool:
    return fit.slope is not None and bool(fit.curve.root[:, 1].any()) and not fit.no_interval_reason


def has_slope_error(fit: FitResult) -> bool:
    return has_testable_slope(fit) and bool(fit.slopes[0].std_error) and not fit.is_exact


def adjust_slope_pairs(
    fits: Mapping[str, FitResult], pairs: Sequence[PairError]
) -> list[SlopeComparison]:
    """Refer each pair of `fits`, with its error in `pairs`, to the studentized range."""
    if not pairs:
        return []
    errors, dfs = np.array([pair[:2] for pair in pairs]).T
    dfs = np.floor(1e-6 + dfs.clip(1, 1e9))
    differences = np.array(
        [(a.slope or 0) - (b.slope or 0) for a, b in combinations(fits.values(), 2)]
    )
    ranges = math.sqrt(2) * np.abs(differences) / np.where(errors > 0, errors, math.inf)
    p_values = compute_range_p_values(ranges, len(fits), dfs)
    level = next(iter(fits.values())).level
    widths = compute_range_critical(level, len(fits), dfs) / math.sqrt(2) * errors
    columns = (values.tolist() for values in (differences, p_values, widths))
    return [
        SlopeComparison(a, b, change, error, p_value, (change - width, change + width), method)
        for (a, b), (error, _, method), change, p_value, width in zip(
            combinations(fits, 2), pairs, *columns, strict=True
        )
        if error
    ]


def compute_intercept_test(analysis: FitAnalysis) -> FTest | None:
    """Test whether the lines of the groups have one height, given that they are parallel."""
    fit, design, statistics = analysis.fit, analysis.design, analysis.statistics
    if (
        not (fit and design and statistics)
        or len(fit.groups) < 2
        or design.fixed_point
        or design.model.has_breakpoint
    ):
        return None
    groups = list(fit.groups.values())
    if (
        can_pool_scatter(groups, design.model)
        and design.model.has_free_slope
        and not any(g.has_blank_error or g.relative_sigma is not None for g in groups)
    ):
        return compare_intercepts([statistics.used[name] for name in fit.groups], design)
    if any(not group.curve.error_scale or group.is_exact for group in groups):
        return None
    centre = [np.array([value]) for value in fit.curve.centres]
    curves = [group.test_curve for group in groups]
    heights = np.array([curve.compute_fitted(centre) for curve in curves])
    variances = np.array(
        [c.compute_fitted_variance(centre) * (c.error_scale or 0) ** 2 for c in curves]
    )
    return compare_by_wald(heights, variances[:, None], [curve.df for curve in curves])


def _compute_slope_factor(curve: Curve, design: Design) -> float:
    """Return the standard error of the slope as reported, in units of the `error_scale`."""
    return curve.compute_error_factor(np.array([0, design.units[0] / curve.scales[0]]))


def _has_pooled_errors(fits: Collection[FitResult], design: Design) -> bool:
    return (
        can_pool_scatter(fits, design.model)
        and all(fit.chi_square is None for fit in fits)
        and any(fit.df_residual and not fit.is_exact for fit in fits)
    )
