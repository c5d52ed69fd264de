"""Influence measures for each row, and tests on all residuals.

The measures of influence are those of Belsley, Kuh and Welsch (1980), as R computes them.
"""

import math
from dataclasses import dataclass

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import (
    get_group_fits,
    iterate_in_time_order,
    iterate_used_by_group,
)
from regress_gui.core.covariance.sandwich import sum_products
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.diagnostics.levels import LevelSums
from regress_gui.core.regression.observations import Observations, RowStatus
from regress_gui.core.regression.result import FitResult, FTest
from regress_gui.core.regression.weights import compute_leverage, compute_weights

MAX_LEVELS = 10_000
"""With more distinct x than this, there is no lack-of-fit test."""

_MAX_TOTAL_LEVELS = 200_000  # over all groups


@dataclass(frozen=True, eq=False)
class Influence:
    """One value per row, NaN where undefined. `fitted` and `residual` are on the scale of the fit.

    A row outside the fit has those two alone. With e the weighted residual and h the leverage,
    `standardized` is r = e / (s √(1 − h)), `studentized` takes s from the other rows, and Cook's
    distance is r² h / (p (1 − h)). The last two belong to least squares and York's method only.
    """

    fitted: FloatArray
    residual: FloatArray
    leverage: FloatArray
    standardized: FloatArray
    studentized: FloatArray
    cooks_distance: FloatArray


def compute_influence(observations: Observations, fit: FitResult) -> Influence:
    """Compute the measures of any rows from their group's fit, in time linear in their count."""
    measures = np.full((6, len(observations)), math.nan)
    fits = get_group_fits(fit)
    with np.errstate(all="ignore"):
        for name, indices in (
            observations.iterate_groups() if "" not in fits else [("", slice(None))]
        ):
            if name in fits:
                measures[:, indices] = _compute_influence_measures(
                    observations.take_rows(indices), fits[name]
                )
    measures[~np.isfinite(measures)] = math.nan
    return Influence(*measures)


def compute_durbin_watson(
    analysis: FitAnalysis, progress: Progress = ignore_progress
) -> float | None:
    """Return Σ(eᵢ − eᵢ₋₁)² / Σeᵢ² of weighted residuals, in time or row order within groups."""
    fits = _get_inexact_fits(analysis)
    scale = max((fit.residual_sd or 0.0 for fit in fits.values()), default=0.0)
    if not scale:
        return None
    difference_sum_sq = residual_sum_sq = 0.0
    last_residual: dict[str, float] = {}
    design = analysis.design
    has_time = design is not None and design.time_index is not None
    for name, used in (iterate_in_time_order if has_time else iterate_used_by_group)(
        analysis, progress
    ):
        if name in fits:
            e = fits[name].curve.compute_residuals(used.u, used.v)
            if used.weights is not None:
                e *= np.sqrt(compute_weights(used, fits[name]))
            e *= 1 / max(scale, 1e-300)
            differences = e[1:] - e[:-1]
            difference_sum_sq += (
                sum_products(differences, differences) + (e[0] - last_residual.get(name, e[0])) ** 2
            )
            residual_sum_sq += sum_products(e, e)
            last_residual[name] = e[-1]
    return float(difference_sum_sq / residual_sum_sq) if 0 < residual_sum_sq < math.inf else None


def compute_lack_of_fit(
    analysis: FitAnalysis, progress: Progress = ignore_progress
) -> FTest | None:
    """Return the F test of the fit against a mean at each x, or None without replicates."""
    fits = {
        name: group_fit
        for name, group_fit in _get_inexact_fits(analysis).items()
        if group_fit.least_squares is None
    }
    if not fits:
        return None
    scale = max(fit.residual_sd or 0.0 for fit in fits.values()) or 1.0
    predictor_count = len(analysis.model.x)
    levels = {name: LevelSums(predictor_count, fit.n) for name, fit in fits.items()}
    sse, level_count = 0.0, 0
    for name, used in iterate_used_by_group(analysis, progress):
        if name in fits:
            w, e = (
                compute_weights(used, fits[name]),
                fits[name].curve.compute_residuals(used.u, used.v),
            )
            e /= scale
            we = w * e
            sse += sum_products(we, e)
            level_count -= len(levels[name])
            levels[name].add_rows(used.x, w, we)
            level_count += len(levels[name])
            if len(levels[name]) > MAX_LEVELS or level_count > _MAX_TOTAL_LEVELS:
                return None
    between_sum_sq = sum(
        float(np.sum(group_levels.sum_we**2 / group_levels.sum_w))
        for group_levels in levels.values()
    )
    pure_df = sum(fit.n - len(levels[name]) for name, fit in fits.items())
    df = sum(fit.df_residual for fit in fits.values()) - pure_df
    if pure_df < 1 or df < 1 or sse - between_sum_sq <= 1e-12 * sse:
        return None
    return FTest.from_statistic(
        between_sum_sq / df / ((sse - between_sum_sq) / pure_df), df, pure_df
    )


def _get_inexact_fits(analysis: FitAnalysis) -> dict[str, FitResult]:
    fits = {} if analysis.fit is None else get_group_fits(analysis.fit)
    return {name: fit for name, fit in fits.items() if fit.df_residual and not fit.is_exact}


def _compute_influence_measures(observations: Observations, fit: FitResult) -> list[FloatArray]:
    curve, df = fit.curve, fit.df_residual
    residual, undefined = (
        curve.compute_residuals(observations.u, observations.v),
        np.full(len(observations), math.nan),
    )
    h = np.where(
        observations.status == RowStatus.USED,
        np.minimum(compute_leverage(observations, fit), 1.0),
        math.nan,
    )
    basic_measures = [curve.compute_fitted(observations.u), residual, h]
    if fit.is_exact or not fit.residual_sd:
        return [*basic_measures, undefined, undefined, undefined]
    one_minus_leverage = np.where(h < 1 - 1e-12, 1 - h, math.nan)
    r = (
        residual
        * np.sqrt(compute_weights(observations, fit) / one_minus_leverage)
        / fit.residual_sd
    )
    if fit.least_squares is not None and observations.sigma_x is None:
        return [*basic_measures, r, undefined, undefined]
    # If the other rows are collinear, their remaining SSE is only rounding error.
    remaining_sse = np.where(df - r * r > 1e-12 * df, df - r * r, math.nan)
    studentized = r * np.sqrt((df - 1) / remaining_sse) if df > 1 else undefined
    return [*basic_measures, r, studentized, r * r * h / (one_minus_leverage * (fit.n - df))]
