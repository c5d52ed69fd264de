"""The agreement of two methods that measure one quantity, as x and y."""

import math
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy import special

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.covariance.adjustment import compute_wald_test
from regress_gui.core.covariance.estimation import estimate_series_covariance
from regress_gui.core.covariance.observation_reader import ObservationReader
from regress_gui.core.data.arrays import NO_ROWS, FloatArray
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import LINE, CovarianceType, FixedSlope, Transform, Weighting
from regress_gui.core.estimators.fixed_slope import fit_fixed_slope
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_p_value
from regress_gui.core.regression.observations import Observations, read_used_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult, FTest, Interval
from regress_gui.core.regression.statistics import compute_sums
from regress_gui.i18n.messages import tr

LIMIT_FACTOR = 1.96
_KURTOSIS_Z = 3.0


@dataclass(frozen=True)
class Agreement:
    """Bland and Altman's analysis of y − x, without weights.

    With `is_percent`, each difference is a percentage of the mean of x and y.
    """

    bias: float
    sd: float
    bias_interval: Interval
    limits: Interval
    limit_intervals: tuple[Interval, Interval]
    covariance_type: CovarianceType  # of the intervals
    is_percent: bool


@dataclass(frozen=True)
class IdentityTest:
    """Tests of slope = 1 and intercept = 0. A method without standard errors has only verdicts."""

    slope_differs: bool | None
    intercept_differs: bool | None
    slope_p_value: float | None
    intercept_p_value: float | None
    joint: FTest | None


def compute_differences(x: FloatArray, y: FloatArray, *, is_percent: bool) -> FloatArray:
    """Return y − x, or with `is_percent` 100 (y − x)/|mean|, which is NaN where the mean is 0."""
    if not is_percent:
        return y - x
    with np.errstate(all="ignore"):
        percentages = 100 * ((y - x) / np.abs(x / 2 + y / 2))
    return np.where(np.isfinite(percentages), percentages, math.nan)


def compute_agreement(
    analysis: FitAnalysis, group: str = "", progress: Progress = ignore_progress
) -> Agreement:
    """Return the agreement of `group`, or of all rows; raise Refusal if it is undefined.

    The bias is the intercept of a line with a fixed slope, so it has the model's covariance.
    """
    table, model = analysis.table, analysis.model
    used, is_percent = _read_pairs(analysis, group, progress), analysis.queries.percent_differences
    differences = compute_differences(used.x[0], used.y, is_percent=is_percent)
    if is_percent:
        _validate_means(used, differences)
        used = replace(used, v=differences)
    line = ResolvedModel(
        model.x,
        model.y,
        constraint=FixedSlope(0.0 if is_percent else 1.0),
        level=model.level,
        covariance=model.covariance,
        max_lag=model.max_lag,
    )
    design = Design.from_table(table, line)
    classical = fit_fixed_slope(compute_sums(used, table.columns, line), design)
    reader = ObservationReader(table, design, classical.n, progress, used)
    fit = estimate_series_covariance(classical, design, reader)
    bias, sd, interval = fit.constant.estimate, classical.residual_sd, fit.constant.interval
    assert bias is not None
    assert sd is not None
    assert interval is not None
    limits = bias - LIMIT_FACTOR * sd, bias + LIMIT_FACTOR * sd
    df = _estimate_sd_df(fit, differences, model.covariance)
    below, above = _compute_limit_margins(sd, df, interval[1] - bias, model.level)
    intervals = (limits[0] - above, limits[0] + below), (limits[1] - below, limits[1] + above)
    return Agreement(bias, sd, interval, limits, intervals, fit.covariance_type, is_percent)


def _read_pairs(analysis: FitAnalysis, group: str, progress: Progress) -> Observations:
    """Return the used rows of `group`; raise Refusal without two rows and one numeric x."""
    table, model = analysis.table, analysis.model
    is_numeric = len(model.x) == 1 and not (model.coding or table.columns[model.x[0]].is_time)
    if analysis.design and is_numeric and len(table):
        plain = replace(model, weighting=Weighting.NONE, shape=LINE)
        used = read_used_observations(table, plain, progress)
        if group:
            used = used.take_rows(dict(used.iterate_groups()).get(group, NO_ROWS))
        if len(used) > 1:
            return used
    raise Refusal(
        tr("Method comparison needs one x column of plain numbers, and two rows or more.")
    )


def _validate_means(used: Observations, percentages: FloatArray) -> None:
    """Raise Refusal unless the means of x and y are all above zero, or all below it."""
    if (is_zero := np.isnan(percentages)).any():
        raise Refusal(
            tr(
                "Differences in percent are undefined: the mean of the two methods is 0 in row "
                "{row:,}. Exclude that row, or use absolute differences.",
                row=int(used.rows[is_zero.argmax()]) + 1,
            )
        )
    is_positive = used.x[0] / 2 + used.y / 2 > 0
    if is_positive.any() and not is_positive.all():
        raise Refusal(
            tr(
                "Differences in percent are undefined: the mean of the two methods changes sign, "
                "and percentages are unbounded near 0. It is negative in row {negative:,} and "
                "positive in row {positive:,}. Use absolute differences.",
                negative=int(used.rows[is_positive.argmin()]) + 1,
                positive=int(used.rows[is_positive.argmax()]) + 1,
            )
        )


def _estimate_sd_df(fit: FitResult, differences: FloatArray, covariance: CovarianceType) -> float:
    """Return the degrees of freedom of the SD of `differences`, whose mean `fit` estimates.

    They are n − 1 for independent normal errors. Dependence reduces them by the factor that
    inflates the variance of the mean, which is conservative; a significant kurtosis κ by (κ − 1)/2.
    """
    term, n = fit.constant, fit.n
    if covariance is CovarianceType.CLASSICAL or fit.is_exact or not term.std_error:
        return n - 1
    df = (n - 1) * min((term.classical_std_error or 0.0) / term.std_error, 1.0) ** 2
    squares = ((differences - (term.estimate or 0.0)) / (fit.residual_sd or 1.0)) ** 2
    kurtosis = n * float(squares @ squares) / (float(squares.sum()) ** 2 or 1.0)
    if kurtosis > 3 + _KURTOSIS_Z * math.sqrt(24 / n):
        df *= 2 / (kurtosis - 1)
    return max(df, 1.0)


def _compute_limit_margins(sd: float, df: float, bias_margin: float, level: float) -> Interval:
    """Return how far the interval of the upper limit extends below it, and above it.

    This is the MOVER interval: each margin combines that of the bias with that of the SD's χ²
    interval, in quadrature.
    """
    quantiles = special.chdtri(df, np.array([1 - level, 1 + level]) / 2)
    low, high = (sd * np.sqrt(df / quantiles)).tolist()
    return (
        math.hypot(bias_margin, LIMIT_FACTOR * (sd - low)),
        math.hypot(bias_margin, LIMIT_FACTOR * (high - sd)),
    )


def compute_identity_test(fit: FitResult, model: ResolvedModel) -> IdentityTest | None:
    if not model.is_line or model.transform is not Transform.NONE or fit.is_exact:
        return None
    if fit.no_interval_reason:
        return IdentityTest(None, None, None, None, None)
    terms = ((fit.slopes[0], 1.0), (fit.constant, 0.0))
    slope_differs, intercept_differs = (
        None if term.interval is None else not term.interval[0] <= null <= term.interval[1]
        for term, null in terms
    )
    slope_p, intercept_p = (
        compute_t_p_value((term.estimate - null) / term.std_error, fit.curve.df)
        if term.std_error and term.estimate is not None
        else None
        for term, null in terms
    )
    joint, curve = None, fit.curve
    if slope_p is not None and intercept_p is not None and curve.error_scale:
        deviations = curve.coefficients + np.array(
            [curve.offset - curve.centres[0], -curve.scales[0]]
        )
        joint = compute_wald_test(fit, np.eye(2), deviations)
    return IdentityTest(slope_differs, intercept_differs, slope_p, intercept_p, joint)
