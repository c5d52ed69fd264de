"""Detect heteroscedasticity by a REML likelihood-ratio test of variance ∝ exp(g z) (Verbyla 1993).

z is the rank of x, or with several x, of the fitted value.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.diagnostics.autocorrelation import (
    compute_lag_one_correlation,
    compute_variance_inflation,
)
from regress_gui.core.diagnostics.check import Check, CheckKind, Remedy
from regress_gui.core.diagnostics.subsample import SubsampleFit
from regress_gui.core.document.model import Weighting
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.i18n.messages import tr

MIN_SD_RATIO = 2.0
"""The smallest ratio of the SDs at the two ends that is reported."""

_MIN_DF = 5
_MAX_ITERATIONS = 8


@dataclass(frozen=True, eq=False)
class Heteroscedasticity:
    """`reweighted_fit` uses the fitted variance function. For x > 0, variance ∝ x^`power`."""

    reweighted_fit: SubsampleFit
    ranks: FloatArray
    is_increasing: bool
    p_value: float
    power: float | None
    is_two_sided: bool = False  # then `ranks` are those of the distance from the middle


def detect_heteroscedasticity(
    subsample_fit: SubsampleFit, alpha: float
) -> Heteroscedasticity | None:
    if not subsample_fit.sd or subsample_fit.df < _MIN_DF:
        return None
    sample = subsample_fit.sample
    x = sample.observations.x
    covariate = x[0] if len(x) == 1 else subsample_fit.coefficients @ sample.terms
    _, indices, counts = np.unique(covariate, return_inverse=True, return_counts=True)
    if len(counts) < 2:
        return None
    ranks = ((counts.cumsum() - counts / 2) / len(covariate))[indices]
    monotonic = _test_variance_trend(
        subsample_fit, ranks, covariate if len(x) == 1 else None, alpha
    )
    two_sided = _test_variance_trend(subsample_fit, np.abs(2 * ranks - 1), None, alpha / 4)
    if (
        two_sided
        and two_sided.is_increasing
        and two_sided.p_value < (monotonic.p_value if monotonic else 1)
    ):
        return replace(two_sided, is_two_sided=True)
    return monotonic


def _test_variance_trend(
    subsample_fit: SubsampleFit, ranks: FloatArray, x: FloatArray | None, alpha: float
) -> Heteroscedasticity | None:
    """Test for a variance that changes along `ranks`; also try a power of any positive `x`."""
    gamma, gain, reweighted_fit = _fit_variance_function(subsample_fit, ranks)
    if not gain:
        return None
    # Autocorrelation reduces the effective sample size.
    smoothness = compute_lag_one_correlation(
        np.where(subsample_fit.included, ranks - 0.5, 0.0), subsample_fit
    )
    r = max(compute_lag_one_correlation(reweighted_fit.included_residuals, reweighted_fit), 0.0)
    p_value = compute_chi_square_p_value(gain / compute_variance_inflation(r * r * smoothness), 1)
    if not (p_value <= alpha and abs(gamma) * np.ptp(ranks) >= 2 * math.log(MIN_SD_RATIO)):
        return None
    power = None
    if x is not None and x.min() > 0:
        power, power_gain, power_fit = _fit_variance_function(subsample_fit, np.log(x))
        if power_gain > gain:
            reweighted_fit = power_fit
    return Heteroscedasticity(reweighted_fit, ranks, gamma > 0, p_value, power)


def build_variance_check(heteroscedasticity: Heteroscedasticity, design: Design) -> Check:
    model, subsample_fit = design.model, heteroscedasticity.reweighted_fit
    high_variance = (
        heteroscedasticity.ranks >= 2 / 3
        if heteroscedasticity.is_increasing
        else heteroscedasticity.ranks <= 1 / 3
    )
    covariate = (
        f"“{design.columns[model.x[0]].name}”" if len(model.x) == 1 else tr("the fitted value")
    )
    trend = (
        tr("grows as {covariate} rises", covariate=covariate)
        if heteroscedasticity.is_increasing
        else tr("shrinks as {covariate} rises", covariate=covariate)
    )
    if heteroscedasticity.is_two_sided:
        trend = tr("grows towards both ends of {covariate}", covariate=covariate)
    if model.weighting is Weighting.NONE:
        message = tr("the scatter {trend}, so the variance is not constant.", trend=trend)
    else:
        weight_name = tr("error bars") if model.weighting.is_absolute else tr("weights")
        message = tr(
            "even allowing for the {weight_name}, the scatter {trend}.",
            weight_name=weight_name,
            trend=trend,
        )
    rules = [Weighting.NONE, Weighting.INVERSE_X, Weighting.INVERSE_X_SQUARED]
    remedy = None
    if heteroscedasticity.power is not None and model.weighting in rules:
        current_index = rules.index(model.weighting)
        steps = max(round(abs(heteroscedasticity.power)), 1) * (
            1 if heteroscedasticity.is_increasing else -1
        )
        rule = rules[min(max(current_index + steps, 0), 2)]
        if rule is not model.weighting:
            label = (
                tr("Drop the weights")
                if rule is Weighting.NONE
                else tr("Weight by {rule}", rule=rule)
            )
            remedy = Remedy.from_changes(
                label.replace("^2", "²"), model, design.columns, weighting=rule
            )
    return Check(
        CheckKind.HETEROSCEDASTICITY,
        message,
        subsample_fit.to_table_rows(high_variance & subsample_fit.included),
        remedy,
    )


def _fit_variance_function(
    initial_fit: SubsampleFit, z: FloatArray
) -> tuple[float, float, SubsampleFit]:
    """Estimate g by Fisher scoring; return g, the likelihood ratio and the reweighted fit."""
    z = z - z[initial_fit.included].mean()
    max_step = 4 / float(np.ptp(z[initial_fit.included]) or math.inf)
    gamma, gain, subsample_fit, damping = 0.0, 0.0, initial_fit, 1.0
    for iteration in range(_MAX_ITERATIONS):
        one_minus_leverage = np.where(subsample_fit.included, 1 - subsample_fit.leverage, 0.0)
        score = float(z @ (subsample_fit.included_residuals**2 - one_minus_leverage))
        information = float(
            one_minus_leverage @ (z - one_minus_leverage @ z / subsample_fit.df) ** 2
        )
        if not score**2 / 2 > information * (0.05 if iteration else 1.5) or information <= 0:
            break
        candidate_gamma = gamma + damping * min(max(score / information, -max_step), max_step)
        sqrt_weights = initial_fit.sample.sqrt_weights * np.exp(-candidate_gamma / 2 * z)
        candidate_fit = SubsampleFit.from_sample(
            replace(initial_fit.sample, sqrt_weights=sqrt_weights), initial_fit.included
        )
        if not candidate_fit.sd or candidate_fit.df != initial_fit.df:
            break
        candidate_gain = 2 * initial_fit.df * math.log(initial_fit.sd / candidate_fit.sd)
        candidate_gain += 2 * (initial_fit.log_determinant - candidate_fit.log_determinant)
        if candidate_gain > gain:
            gamma, gain, subsample_fit = candidate_gamma, candidate_gain, candidate_fit
        else:
            damping /= 2
    return gamma, gain, subsample_fit
