"""Detect outliers and high-leverage points."""

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.arrays import Mask, RowIndices
from regress_gui.core.data.column import format_cell
from regress_gui.core.diagnostics.check import Check, CheckKind, Remedy
from regress_gui.core.diagnostics.subsample import Subsample, SubsampleFit
from regress_gui.core.document.model import Weighting
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_leverage, compute_weights
from regress_gui.i18n.messages import tr, tr_plural

_MAX_STEPS = 12
_MIN_DF = 3
_MAX_LISTED_ROWS = 4
_HIGH_LEVERAGE = 0.5


def compute_outlier_threshold(n: int, df: int, alpha: float) -> float:
    """Return the Bonferroni threshold on |t|; stricter above 100 rows, where one matters less."""
    return compute_t_critical(1 - alpha / (n * max(1, n / 100) ** 0.5), df)


def find_high_leverage(sample: Subsample, fit: FitResult) -> Mask:
    """Return the mask of rows whose odds h/(1 − h) are at least 4 and 30 times the average.

    The odds at the ends of a polynomial are higher, by about the square of its degree.
    """
    odds = max(4, 30 * (fit.n - fit.df_residual) / fit.df_residual) * fit.curve.degree**2
    return sample.leverage >= odds / (1 + odds)


def fit_without_outliers(sample: Subsample, included: Mask, n: int, alpha: float) -> SubsampleFit:
    """Fit the `included` rows after removing outliers.

    Outliers mask one another, so the largest residuals are removed in turn, up to the last one that
    exceeds the threshold (Rosner's generalized ESD, on studentized residuals).
    """
    included = _remove_identical_outliers(sample, included, n, alpha)
    accepted_fit = subsample_fit = SubsampleFit.from_sample(sample, included)
    row_count = int(np.count_nonzero(included))
    for step in range(min(_MAX_STEPS, max(1, subsample_fit.df // 4))):
        if not subsample_fit.sd or subsample_fit.df < _MIN_DF:
            break
        studentized = np.where(subsample_fit.included, subsample_fit.abs_studentized, 0.0)
        worst_index = int(studentized.argmax())
        threshold = compute_outlier_threshold(n, subsample_fit.df - 1, alpha / (8 if step else 1))
        if not studentized[worst_index] > min(2.4 + row_count / 200, threshold):
            break
        included = (
            subsample_fit.included & (studentized <= threshold)
            if row_count > 200
            else subsample_fit.included.copy()
        )
        included[worst_index] = False
        subsample_fit = SubsampleFit.from_sample(sample, included)
        if studentized[worst_index] > threshold:
            accepted_fit = subsample_fit
    return accepted_fit


def _remove_identical_outliers(sample: Subsample, included: Mask, n: int, alpha: float) -> Mask:
    """Remove a repeated highest or lowest y, such as −999, if all of its rows are outliers."""
    y = sample.observations.y
    for extreme in (y.min(), y.max()):
        is_extreme = included & (y == extreme)
        if 1 < np.count_nonzero(is_extreme) <= 0.4 * np.count_nonzero(included):
            rest = SubsampleFit.from_sample(sample, included & ~is_extreme)
            if rest.df > 1 and confirm_outliers(rest, n, alpha / 100)[is_extreme].all():
                included = rest.included
    return included


def confirm_outliers(
    subsample_fit: SubsampleFit, n: int, alpha: float, threshold_factor: float = 1.0
) -> Mask:
    """Return the mask of excluded rows beyond the scaled threshold, or off an exact fit."""
    if not subsample_fit.sd:
        return ~subsample_fit.included & (
            np.abs(subsample_fit.raw_residuals) > subsample_fit.rounding_tolerance
        )
    return ~subsample_fit.included & (
        subsample_fit.abs_studentized
        > threshold_factor * compute_outlier_threshold(n, subsample_fit.df, alpha)
    )


def may_have_high_leverage(fit: FitResult, analysis: FitAnalysis) -> bool:
    """Return False for an unweighted line on which even the ends of x have a leverage under 0.5."""
    model = analysis.model
    if model.weighting is not Weighting.NONE or len(fit.curve.coefficients) > 2:
        return True
    ends = fit.curve.to_u([np.array(analysis.table.get_extent(model.x[0]))])
    return not (fit.least_squares or fit).curve.compute_variance_factor(ends).max() < _HIGH_LEVERAGE


def find_outlier_candidates(
    observations: Observations,
    fit: FitResult,
    inlier_fit: SubsampleFit,
    alpha: float,
    *,
    may_have_leverage: bool,
) -> RowIndices:
    """Return indices with leverage ≥ 0.5, or an `inlier_fit` residual significant at `alpha`."""
    sample = inlier_fit.sample
    residuals = inlier_fit.curve.compute_residuals(observations.u, observations.v)
    np.abs(residuals, out=residuals)
    if observations.weights is not None:
        residuals *= np.sqrt(compute_weights(observations, fit))
    threshold = inlier_fit.sd * compute_outlier_threshold(fit.n, inlier_fit.df, alpha)
    is_candidate = residuals > (
        threshold or inlier_fit.rounding_tolerance * sample.sqrt_weights.max()
    )
    if may_have_leverage:
        is_candidate |= compute_leverage(observations, fit) >= _HIGH_LEVERAGE
    return np.flatnonzero(is_candidate)


def build_point_checks(inlier_fit: SubsampleFit, outliers: Mask, fit: FitResult) -> list[Check]:
    """Build the outlier and leverage checks.

    A high-leverage outlier is reported for its leverage.
    """
    sample = inlier_fit.sample
    high_leverage = sample.leverage >= max(_HIGH_LEVERAGE, 3 * (fit.n - fit.df_residual) / fit.n)
    influential = find_high_leverage(sample, fit) | (outliers & high_leverage)
    checks = []
    if rows := inlier_fit.to_table_rows(outliers & ~influential):
        message = tr_plural(
            "{rows} lies far from the line that the other points follow.",
            "{rows} lie far from the line that the other points follow.",
            len(rows),
            rows=_format_rows(rows),
        )
        remedy, values = (
            _build_exclusion_remedy(rows),
            sample.observations.y[outliers & ~influential],
        )
        if len(rows) > 1 and values.min() == values.max():
            code = format_cell(values[0]).replace("-", "−")
            message += tr(
                " Each is exactly {code}, which may be a code for a missing value.", code=code
            )
            remedy = Remedy(
                tr("Treat {code} as missing", code=code),
                rows_to_exclude=rows,
                missing_value=float(values[0]),
            )
        checks.append(Check(CheckKind.OUTLIER, message, rows, remedy))
    if rows := inlier_fit.to_table_rows(influential):
        message = tr_plural(
            "{rows} decides the line almost alone, with no other point to check it.",
            "{rows} decide the line almost alone, with no other point to check it.",
            len(rows),
            rows=_format_rows(rows),
        )
        checks.append(Check(CheckKind.LEVERAGE, message, rows, _build_exclusion_remedy(rows)))
    return checks


def _format_rows(rows: tuple[int, ...]) -> str:
    numbers = [str(row + 1) for row in rows[:_MAX_LISTED_ROWS]]
    if len(rows) > _MAX_LISTED_ROWS:
        numbers[-1] = tr("{count:,} more", count=len(rows) - _MAX_LISTED_ROWS + 1)
    *first, last = numbers
    return (
        tr("rows {items} and {last}", items=", ".join(first), last=last)
        if first
        else tr("row {last}", last=last)
    )


def _build_exclusion_remedy(rows: tuple[int, ...]) -> Remedy:
    return Remedy(
        tr_plural("Compare without this point", "Compare without these points", len(rows)),
        rows_to_exclude=rows,
    )
