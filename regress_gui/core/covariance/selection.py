"""The `auto` rule, which leaves the classical covariance only on strong evidence.

The manual's page on standard errors gives the rule and its measured coverage.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
lazy from scipy import special

from regress_gui.core.covariance.replicates import LackOfFit, project_on_levels
from regress_gui.core.covariance.sandwich import compute_lag_one_sum
from regress_gui.core.covariance.series import ResidualSeries, RowOrder, list_candidate_orders
from regress_gui.core.covariance.terms import SeriesTerms, get_series_terms
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value, compute_f_p_value
from regress_gui.core.regression.result import FitResult

_MIN_SERIAL_ROWS, _MIN_VARIANCE_ROWS, _MIN_DRIFT_ROWS = 30, 50, 1_000
_MIN_REMAINDER_FRACTION = 0.05
_SEGMENT_COUNT = 32
_DRIFT_ALPHA = 1e-4
_DISCOUNT = 1.5
_TREND_VARIANCE_ALPHA, _LEVEL_VARIANCE_ALPHA = 0.001, 0.01
_MIN_TREND_R_SQUARED = 0.02  # where the SD changes by half from end to end
_MIN_ROWS_TO_FOLLOW = {CovarianceType.HAC: _MIN_SERIAL_ROWS, CovarianceType.LACK_OF_FIT: 0}
_FALSE_SELECTION_RATE = 0.02  # on clean data, at most

type LabelReader = Callable[[RowIndices], Iterable[RowIndices]]
"""Given table rows, yields the label codes of each text column."""


@dataclass(frozen=True)
class Selection:
    """A covariance type, and for HAC the index of its order among the candidates."""

    covariance_type: CovarianceType
    order_index: int = 0


def could_be_chance(selected_count: int, group_count: int) -> bool:
    """Return whether `selected_count` of `group_count` clean groups may well leave classical."""
    return bool(
        selected_count
        and special.bdtrc(selected_count - 1, group_count, _FALSE_SELECTION_RATE) > 0.01
    )


def extend_majority(
    selections: dict[str, Selection], groups: dict[str, FitResult]
) -> dict[str, Selection]:
    """Apply a dependence that most `groups` show to the others, where it is easily missed."""
    for selection, count in Counter(selections.values()).most_common(1):
        min_rows = _MIN_ROWS_TO_FOLLOW.get(selection.covariance_type)
        if min_rows is not None and 2 * count > len(groups):
            names = (name for name, g in groups.items() if g.n >= min_rows and not g.is_exact)
            return dict.fromkeys(names, selection) | selections
    return selections


def select_covariance(
    series: ResidualSeries,
    design: Design,
    read_labels: LabelReader,
    cache: AnalysisCache,
    group_count: int = 1,
) -> Selection:
    """Choose the covariance for `series`, which may be a sample of the fit's rows.

    The rate of false selections is shared among `group_count` series.
    """
    p, n = series.basis.shape
    # With several x, a missing interaction would pass for an error that replicates share.
    has_one_x = len(design.model.x) == 1 and design.model.coding is None
    lack_of_fit = LackOfFit.from_series(series) if has_one_x else None
    if lack_of_fit is not None and not lack_of_fit.is_significant(group_count):
        lack_of_fit = None
    is_long = n >= max(_MIN_SERIAL_ROWS, 10 * p)
    if not (is_long or lack_of_fit):
        return Selection(CovarianceType.CLASSICAL)
    terms = get_series_terms(series, design, cache)
    components = terms.extended @ series.residuals
    remainder = series.residuals - components @ terms.extended
    remaining_sse = float(remainder @ remainder)
    sse = remaining_sse + float(components[p:] @ components[p:])
    # Beside an outlier that it does not hold, a sample may have only rounding error left.
    is_rounding = sse < 1e-6 * float(components[:p] @ components[:p]) or sse < 1e-12 * n
    if is_rounding or (is_long and remaining_sse < _MIN_REMAINDER_FRACTION * sse):
        return Selection(CovarianceType.CLASSICAL)
    has_shared_errors = lack_of_fit is not None and not _is_curvature(lack_of_fit, components[p:])
    threshold = _compute_threshold(n, group_count)
    if is_long and (found := _find_serial_order(series, terms, remainder, design, threshold)):
        order_index, ordered, ordered_remainder = found
        if has_shared_errors and _is_explained_by_levels(ordered, ordered_remainder):
            return Selection(CovarianceType.LACK_OF_FIT)
        labels = read_labels(ordered.observations.rows)
        if not any(_is_explained_by_label(ordered, ordered_remainder, c) for c in labels):
            return Selection(CovarianceType.HAC, order_index)
    if is_long and n >= _MIN_VARIANCE_ROWS and _score_variance(terms, series.residuals) > threshold:
        return Selection(CovarianceType.HC3)
    if has_shared_errors:
        return Selection(CovarianceType.LACK_OF_FIT)
    alpha = _LEVEL_VARIANCE_ALPHA if design.model.coding else _TREND_VARIANCE_ALPHA
    may_test = is_long and (design.model.coding or n >= _MIN_VARIANCE_ROWS)
    if may_test and _has_variance_trend(terms, remainder, alpha / group_count):
        return Selection(CovarianceType.HC3)
    return Selection(CovarianceType.CLASSICAL)


def _find_serial_order(
    series: ResidualSeries,
    terms: SeriesTerms,
    remainder: FloatArray,
    design: Design,
    threshold: float,
) -> tuple[int, ResidualSeries, FloatArray] | None:
    """Return the index of an order that shows autocorrelation, and both arrays in that order."""
    orders = list_candidate_orders(series.observations, design)
    scores = [_score_serial(terms, remainder, order, design) for order in orders]
    index = scores.index(max(scores))
    # The evidence for a mere guess at the order counts for less.
    score = max(z / _DISCOUNT if o.is_guess else z for z, o in zip(scores, orders, strict=True))
    indices = orders[index].indices
    ordered = remainder if indices is None else remainder[indices]
    if score > threshold or _has_drift(ordered):
        return index, series.take_rows(indices), ordered
    return None


def _compute_threshold(n: int, group_count: int = 1) -> float:
    return math.sqrt(1.5 * math.log(n) + 2 * math.log(group_count))


def _is_curvature(lack_of_fit: LackOfFit, components: FloatArray) -> bool:
    squares = components**2
    return lack_of_fit.is_curvature(float(squares[0]), 1) or lack_of_fit.is_curvature(
        float(squares.sum()), len(squares)
    )


def _score_serial(
    terms: SeriesTerms, remainder: FloatArray, order: RowOrder, design: Design
) -> float:
    """Return the z of the lag-1 correlation, reduced where x is too rough for it to matter much."""
    if order.indices is not None:
        terms, remainder = terms.take_rows(order.indices), remainder[order.indices]
    (p, n), has_intercept = terms.basis.shape, design.fixed_point is None
    own_sum, extended_sum = terms.lag_one_sums
    r = compute_lag_one_sum(remainder) / (remainder @ remainder)
    z = math.sqrt(n) * (r + extended_sum / (n - len(terms.extended)))
    is_smooth = (own_sum - has_intercept) / max(p - has_intercept, 1) >= 0.5
    return float(z if is_smooth else z / _DISCOUNT)


def _has_drift(remainder: FloatArray) -> bool:
    """Test the means of long segments. A weak, slow drift hardly affects the lag-1 correlation."""
    if len(remainder) < _MIN_DRIFT_ROWS:
        return False
    segments = remainder[: len(remainder) // _SEGMENT_COUNT * _SEGMENT_COUNT].reshape(
        _SEGMENT_COUNT, -1
    )
    chi_square = np.sum(segments.sum(axis=1) ** 2 / (np.vecdot(segments, segments) + 1e-300))
    return compute_chi_square_p_value(float(chi_square), _SEGMENT_COUNT) < _DRIFT_ALPHA


def _is_serial(values: FloatArray, removed_count: int) -> bool:
    """Test the lag-1 correlation of `values`, the residuals of `removed_count` smooth terms."""
    n = len(values)
    r = compute_lag_one_sum(values) / (values @ values + 1e-300)
    return bool(n > 5 and math.sqrt(n) * (r + removed_count / n) > _compute_threshold(n))


def _is_explained_by_levels(series: ResidualSeries, remainder: FloatArray) -> bool:
    """Return whether the errors are independent both within and between the levels of x."""
    indices, means = series.level_indices, project_on_levels(series, remainder)
    norms = np.sqrt(np.bincount(indices, series.sqrt_weights**2))
    within = remainder - (means / norms)[indices] * series.sqrt_weights
    is_replicated = 2 * len(means) <= len(indices)
    return is_replicated and not _is_serial(within, len(means)) and not _is_serial(means, 4)


def _is_explained_by_label(
    series: ResidualSeries, remainder: FloatArray, codes: RowIndices
) -> bool:
    """Return whether a line for each label leaves independent residuals."""
    _, indices, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    if not 1 < len(sizes) <= len(codes) / 5:
        return False
    terms: list[FloatArray] = []
    within = series.residuals
    for term in series.basis:
        for other in terms:
            term = term - other * np.bincount(indices, term * other)[indices]
        terms.append(term / np.sqrt(np.bincount(indices, term * term) + 1e-18)[indices])
        within = within - terms[-1] * np.bincount(indices, within * terms[-1])[indices]
    r = compute_lag_one_sum(within) / (within @ within + 1e-300)
    bias = compute_lag_one_sum(np.array(terms)) / len(within)
    return bool(
        within @ within < 0.9 * (remainder @ remainder)
        and math.sqrt(len(within)) * (r + bias) < _compute_threshold(len(within))
    )


def _has_variance_trend(terms: SeriesTerms, remainder: FloatArray, alpha: float) -> bool:
    """Regress the size of the residuals on the terms of the fit (Glejser 1969)."""
    rows, scales, regressors = terms.variance_regressors
    n, sizes = len(rows), np.abs(remainder[rows]) / scales
    sizes -= sizes.sum() / n
    r_squared = float(((regressors @ sizes) ** 2).sum() / (sizes @ sizes + 1e-300))
    count = int(np.count_nonzero(regressors.any(axis=1)))
    if not count or r_squared - count / n < _MIN_TREND_R_SQUARED:
        return False
    df = n - count - 1
    return compute_f_p_value(r_squared / count * df / max(1 - r_squared, 1e-15), count, df) < alpha


def _score_variance(terms: SeriesTerms, residuals: FloatArray) -> float:
    """Return the z of the correlation between the size of the residuals and the root leverage."""
    if terms.leverage_factors is None:
        return 0.0
    scales, roots = terms.leverage_factors
    n, sizes = len(residuals), np.abs(residuals) / scales
    sizes -= sizes.sum() / n
    return float(sizes @ roots * math.sqrt(n / ((sizes @ sizes) * (roots @ roots) + 1e-300)))
