"""The agreement of two methods that measure one quantity, as x and y."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.covariance.adjustment import compute_wald_test
from regress_gui.core.covariance.estimation import estimate_series_covariance
from regress_gui.core.covariance.observation_reader import ObservationReader
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.document.model import LINE, CovarianceType, FixedSlope, Transform, Weighting
from regress_gui.core.estimators.fixed_slope import fit_fixed_slope
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_critical, compute_t_p_value
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.precision import compute_sqrt, to_float
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult, FTest, Interval
from regress_gui.core.regression.statistics import compute_statistics, compute_sums

LIMIT_FACTOR = 1.96


@dataclass(frozen=True)
class Agreement:
    """Bland and Altman's analysis of y − x, on the table's scale and without weights."""

    bias: float
    sd: float
    bias_interval: Interval
    limits: Interval
    covariance_type: CovarianceType = CovarianceType.CLASSICAL  # of `bias_interval`


@dataclass(frozen=True)
class IdentityTest:
    """Tests of slope = 1 and intercept = 0. A method without standard errors has only verdicts."""

    slope_differs: bool | None
    intercept_differs: bool | None
    slope_p_value: float | None
    intercept_p_value: float | None
    joint: FTest | None


def compute_agreement(
    analysis: FitAnalysis, group: str = "", progress: Progress = ignore_progress
) -> Agreement | None:
    """Return the agreement of `group`, or of all rows; None without two rows and one numeric x."""
    model, statistics = analysis.model, analysis.statistics
    if (
        statistics is None
        or len(model.x) > 1
        or model.coding
        or analysis.table.columns[model.x[0]].is_time
    ):
        return None
    if (model.weighting, model.transform) != (Weighting.NONE, Transform.NONE):
        statistics = compute_statistics(
            analysis.table,
            replace(model, weighting=Weighting.NONE, shape=LINE),
            AnalysisCache(),
            progress,
        )
    sums = statistics.used.get(group) if group else statistics.pooled if statistics.n else None
    if sums is None or sums.n < 2:
        return None
    matrix = sums.to_fractions()
    bias = Fraction(matrix[0, -1] - matrix[0, 1], sums.n)
    sd = compute_sqrt(
        (matrix[-1, -1] - 2 * matrix[1, -1] + matrix[1, 1] - sums.n * bias**2) / (sums.n - 1)
    )
    mean = to_float(bias)
    half_width = compute_t_critical(model.level, sums.n - 1) * sd / math.sqrt(sums.n)
    limits = mean - LIMIT_FACTOR * sd, mean + LIMIT_FACTOR * sd
    if (fit := _fit_bias(analysis, group, progress)) and fit.classical and fit.constant.interval:
        return Agreement(mean, sd, fit.constant.interval, limits, fit.covariance_type)
    return Agreement(mean, sd, (mean - half_width, mean + half_width), limits)


def _fit_bias(analysis: FitAnalysis, group: str, progress: Progress) -> FitResult | None:
    """Fit y = x + b with the model's covariance; None if that is the classical one."""
    table, model = analysis.table, analysis.model
    if model.covariance is CovarianceType.CLASSICAL:
        return None
    model = replace(model, weighting=Weighting.NONE, shape=LINE)
    used = read_used_observations(table, model, progress)
    if group:
        used = used.take_rows(dict(used.iterate_groups())[group])
    line = ResolvedModel(
        model.x,
        model.y,
        constraint=FixedSlope(1.0),
        level=model.level,
        covariance=model.covariance,
        max_lag=model.max_lag,
    )
    design = Design.from_table(table, line)
    fit = fit_fixed_slope(compute_sums(used, table.columns, line), design)
    reader = ObservationReader(table, design, fit.n, progress, used)
    return estimate_series_covariance(fit, design, reader)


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
