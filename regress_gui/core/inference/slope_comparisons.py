"""Compare independent lines: each pair of slopes, and the intercepts of groups."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.covariance.adjustment import compare_by_wald
from regress_gui.core.inference.studentized_range import (
    compute_range_critical,
    compute_range_p_values,
)
from regress_gui.core.regression.least_squares import LEAST_SQUARES, compare_intercepts
from regress_gui.core.regression.result import FitResult, FTest, Interval

MAX_COMPARED_SLOPES = 100


@dataclass(frozen=True)
class SlopeComparison:
    """The slope of `first` minus that of `second`. `p_value` and `interval` are Tukey-adjusted."""

    first: str
    second: str
    difference: float
    std_error: float
    p_value: float
    interval: Interval


def compare_slope_pairs(fits: Mapping[str, FitResult], x_unit: float) -> list[SlopeComparison]:
    """Compare each pair of up to MAX_COMPARED_SLOPES straight lines, in order.

    Classical least-squares fits pool their scatter. Others keep their own standard errors, with
    the degrees of freedom of Games and Howell. The slopes are per `x_unit` of the table's x.
    """
    fits = {
        name: fit
        for name, fit in fits.items()
        if fit.slope is not None and fit.curve.root[:, 1].any()
    }
    if not 2 <= len(fits) <= MAX_COMPARED_SLOPES:
        return []
    df = sum(fit.df_residual for fit in fits.values())
    is_pooled = all(map(_has_pooled_errors, fits.values()))
    if is_pooled and df and not all(fit.is_exact for fit in fits.values()):
        sd = math.hypot(
            *((f.residual_sd or 0) * math.sqrt(f.df_residual / df) for f in fits.values())
        )
        errors = {
            name: sd * fit.curve.compute_error_factor(np.array([0, x_unit / fit.curve.scales[0]]))
            for name, fit in fits.items()
        }
    else:
        is_pooled = False
        errors = {
            name: error
            for name, fit in fits.items()
            if (error := fit.slopes[0].std_error) and not fit.is_exact
        }
    if len(errors) < 2:
        return []
    names, std_errors = list(errors), np.array(list(errors.values()))
    first, second = np.triu_indices(len(names), 1)
    slopes, dfs = np.array([(fits[name].slope, min(fits[name].curve.df, 1e9)) for name in names]).T
    differences = slopes[first] - slopes[second]
    pair_errors = np.hypot(std_errors[first], std_errors[second])
    pair_dfs = np.full(len(first), float(df))
    if not is_pooled:
        pairs = np.array([first, second])
        pair_dfs = np.floor(
            1e-6 + 1 / ((std_errors[pairs] / pair_errors) ** 4 / dfs[pairs]).sum(axis=0)
        )
    p_values = compute_range_p_values(
        math.sqrt(2) * np.abs(differences) / pair_errors, len(names), pair_dfs
    )
    widths = (
        compute_range_critical(fits[names[0]].level, len(names), pair_dfs)
        / math.sqrt(2)
        * pair_errors
    )
    columns = (values.tolist() for values in (differences, pair_errors, p_values, widths))
    return [
        SlopeComparison(a, b, difference, error, p_value, (difference - width, difference + width))
        for (a, b), difference, error, p_value, width in zip(
            combinations(names, 2), *columns, strict=True
        )
    ]


def compute_intercept_test(snapshot: Snapshot) -> FTest | None:
    """Test whether the lines of the groups have one height, given that they are parallel."""
    fit, design, statistics = snapshot.fit, snapshot.design, snapshot.statistics
    if (
        not (fit and design and statistics)
        or len(fit.groups) < 2
        or design.fixed_point
        or design.model.segmented
    ):
        return None
    groups = list(fit.groups.values())
    if (
        all(
            g.method == LEAST_SQUARES and g.classical is None and g.relative_sigma is None
            for g in groups
        )
        and design.model.fixed_slope is None
    ):
        return compare_intercepts([statistics.used[name] for name in fit.groups], design)
    if any(not group.curve.error_scale or group.is_exact for group in groups):
        return None
    centre = [np.array([value]) for value in fit.curve.centres]
    heights = np.array([group.curve.compute_fitted(centre) for group in groups])
    variances = np.array(
        [g.curve.compute_fitted_variance(centre) * (g.curve.error_scale or 0) ** 2 for g in groups]
    )
    return compare_by_wald(heights, variances[:, None], [group.curve.df for group in groups])


def _has_pooled_errors(fit: FitResult) -> bool:
    return fit.method == LEAST_SQUARES and fit.classical is None and fit.chi_square is None
