"""Compare the fits of one document: where two lines cross, and the F test of nested models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np

from regress_gui.core.analysis.series import Series
from regress_gui.core.covariance.adjustment import compute_wald_test
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.document.formula_columns import find_input_columns
from regress_gui.core.document.model import CovarianceType, FixedSlope
from regress_gui.core.inference.line_differences import may_be_paired, subtract_lines
from regress_gui.core.inference.slope_comparisons import (
    ComparisonMethod,
    SlopeComparison,
    adjust_slope_pairs,
    compare_slope_pairs,
    has_slope_error,
)
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult, FTest
from regress_gui.i18n.messages import tr

MAX_FULLY_COMPARED = 12
"""With more fits, only those of the same y column are compared."""

type _Pair = tuple[Series, Series]


@dataclass(frozen=True)
class Intersection:
    """In the table's units. `message` explains any None."""

    first: str
    second: str
    x: float | None = None
    y: float | None = None
    x_std_error: float | None = None
    y_std_error: float | None = None
    message: str = ""


@dataclass(frozen=True)
class ModelComparison:
    """The test of the terms that one of the two models lacks."""

    first: str
    second: str
    test: FTest


def find_intersections(
    series: Sequence[Series], progress: Progress = ignore_progress, *, pairs_columns: bool = True
) -> list[Intersection]:
    """Return the intersection of each pair of straight lines that are fitted to different data.

    Lines of different y columns are paired only with `pairs_columns`.
    """
    return [
        _intersect_lines(a, b, a.fit, b.fit, progress)
        for a, b in _iterate_pairs(series)
        if a.fit
        and b.fit
        and (pairs_columns or a.model.y == b.model.y)
        and _are_comparable_lines(a, b)
        and get_row_key(a.model) != get_row_key(b.model)
    ]


def compare_models(series: Sequence[Series]) -> list[ModelComparison]:
    """Return the F test of each pair of nested least-squares models on the same rows."""
    tests = ((a, b, _test_nested(a, b) or _test_nested(b, a)) for a, b in _iterate_pairs(series))
    return [ModelComparison(a.name, b.name, test) for a, b, test in tests if test]


def compare_series_slopes(
    series: Sequence[Series], progress: Progress = ignore_progress
) -> list[SlopeComparison]:
    """Compare the slopes of `series`, if they are lines in one unit that share no reading."""
    fitted = [item for item in series if item.fit is not None]
    if not (fitted and (design := fitted[0].analysis and fitted[0].analysis.design)):
        return []
    fits = {item.name: item.fit for item in fitted if item.fit}
    if len({item.id.fit_id for item in fitted}) == 1:
        return compare_slope_pairs(fits, design)
    if len(fitted) > MAX_FULLY_COMPARED or not all(
        _are_comparable_lines(a, b)
        and (a.model.time_unit, a.model.level) == (b.model.time_unit, b.model.level)
        and not _share_readings(a, b)
        for a, b in combinations(fitted, 2)
    ):
        return []
    if not any(may_be_paired(a, b) for a, b in combinations(fitted, 2)):
        return compare_slope_pairs(fits, design)
    fitted = [item for item in fitted if item.fit and has_slope_error(item.fit)]
    differences = [subtract_lines(a, b, progress) for a, b in combinations(fitted, 2)]
    if not any(difference.is_paired for difference in differences):
        return compare_slope_pairs(fits, design)
    methods = {True: ComparisonMethod.PAIRED, False: ComparisonMethod.GAMES_HOWELL}
    errors = [(d.slope_error * design.units[0], d.df, methods[d.is_paired]) for d in differences]
    return adjust_slope_pairs({item.name: fits[item.name] for item in fitted}, errors)


def _are_comparable_lines(a: Series, b: Series) -> bool:
    """Return whether both are straight lines on the same axes, in the same units."""
    first, second = a.model, b.model
    if not (first.is_line and second.is_line and a.analysis and first.x == second.x):
        return False
    if first.coding or second.coding:
        return False
    columns = a.analysis.table.columns
    is_derived = any(
        y != other and other in find_input_columns(columns, y)
        for y, other in ((first.y, second.y), (second.y, first.y))
    )
    return (
        first.transform is second.transform
        and columns[first.y].unit == columns[second.y].unit
        and not is_derived
    )


def _iterate_pairs(series: Sequence[Series]) -> Iterator[_Pair]:
    """Yield the pairs of series from different fits that have the same group, in order."""
    compares_all, indices_by_key = len(series) <= MAX_FULLY_COMPARED, dict[object, list[int]]()
    for index, item in enumerate(series):
        indices_by_key.setdefault((item.group, compares_all or item.model.y), []).append(index)
    pairs = (
        combinations(indices[: 4 * MAX_FULLY_COMPARED], 2) for indices in indices_by_key.values()
    )
    return ((series[a], series[b]) for a, b in sorted(chain.from_iterable(pairs)))


def get_row_key(model: ResolvedModel) -> object:
    """Return a key that is equal for models of the same readings."""
    return (
        model.responses,
        model.group_column,
        model.where,
        model.blank_value,
        model.x_range and (model.x[0], model.x_range, model.group_starts),
    )


def _share_readings(a: Series, b: Series) -> bool:
    if set(a.model.responses).isdisjoint(b.model.responses):
        return False
    if a.model.group_column == b.model.group_column and a.group != b.group:
        return False
    first, second = a.x_range, b.x_range
    return first is None or second is None or max(first[0], second[0]) <= min(first[1], second[1])


def _intersect_lines(
    a: Series, b: Series, first: FitResult, second: FitResult, progress: Progress
) -> Intersection:
    curves, transform = (first.curve, second.curve), a.model.transform
    slopes = [float(curve.coefficients[1]) / curve.scales[0] for curve in curves]
    gap, centre = slopes[0] - slopes[1], [np.array(curves[0].centres)]
    if abs(gap) <= 1e-14 * abs(slopes[0]):
        return Intersection(a.name, b.name, message=tr("The lines are parallel."))
    u = centre[0] - curves[1].compute_residuals(centre, curves[0].compute_fitted(centre)) / gap
    with np.errstate(all="ignore"):
        x = float((np.exp(u) if transform.is_log_x else u)[0])
        y = float(curves[0].to_y(curves[0].compute_fitted([u]))[0])
    result = Intersection(a.name, b.name, x, y)
    if any(curve.error_scale is None for curve in curves):
        return replace(result, message=tr("A line has no standard errors."))
    if _overlap_in_rows(a, b):
        return replace(
            result, message=tr("The fits share rows, so their errors are not independent.")
        )
    difference = subtract_lines(a, b, progress)
    if abs(gap) < compute_t_critical(first.level, difference.df) * difference.slope_error:
        message = tr("The lines may be parallel: their slopes do not differ significantly.")
        return Intersection(a.name, b.name, message=message)
    x_error = difference.compute_height_error(float(u[0])) / abs(gap)
    # With heights h, the error of y is that of (m₂h₁ − m₁h₂)/gap.
    variances = [c.compute_fitted_variance([u])[0] * (c.error_scale or 0) ** 2 for c in curves]
    y_variance = slopes[0] * slopes[1] * x_error**2
    y_variance += (slopes[0] * variances[1] - slopes[1] * variances[0]) / gap
    return replace(
        result,
        x_std_error=x_error * (x if transform.is_log_x else 1),
        y_std_error=math.sqrt(max(y_variance, 0)) * (y if transform.is_log_y else 1),
    )


def _overlap_in_rows(a: Series, b: Series) -> bool:
    """Return whether the fits share readings. Ranges that meet in one point do not."""
    if not (_share_readings(a, b) and a.analysis and b.analysis):
        return False
    first, second = (
        read_used_observations(s.table, s.model).rows for s in (a.analysis, b.analysis)
    )
    return len(np.intersect1d(first, second)) > 1


def _test_nested(reduced: Series, full: Series) -> FTest | None:
    small, large, a, b = reduced.fit, full.fit, reduced.model, full.model
    if (
        not (small and large and small.sse is not None and large.sse and large.df_residual)
        or large.is_exact
        or large.no_interval_reason
    ):
        return None
    has_same_rows = (get_row_key(a), small.n) == (get_row_key(b), large.n)
    has_same_scale = (a.transform, a.weighting, a.sigmas, a.weight_column) == (
        b.transform,
        b.weighting,
        b.sigmas,
        b.weight_column,
    )
    is_regular = all(
        f.method == LEAST_SQUARES and f.curve.knot is None and f.relative_sigma is None
        for f in (small, large)
    )
    terms = {term.term for term in small.slopes}
    is_nested = terms <= {term.term for term in large.slopes} and b.constraint in (
        None,
        a.constraint,
    )
    extra_df = small.df_residual - large.df_residual
    if not (has_same_rows and has_same_scale and is_regular and is_nested and extra_df > 0):
        return None
    if large.classical is None or large.covariance_type is CovarianceType.SCALED:
        return FTest.from_statistic(
            max(small.sse - large.sse, 0) / extra_df / (large.sse / large.df_residual),
            extra_df,
            large.df_residual,
        )
    return _test_by_wald(reduced, full, terms)


def _test_by_wald(reduced: Series, full: Series, reduced_terms: set[str]) -> FTest | None:
    """Test the restrictions of `reduced` with the covariance of `full`, which is not classical."""
    fit, design = full.fit, full.analysis and full.analysis.design
    reduced_design = reduced.analysis and reduced.analysis.design
    if not (fit and design and reduced_design and fit.curve.error_scale):
        return None
    curve, jacobian = fit.curve, fit.curve.compute_jacobian(design.origins, design.units)
    restrictions = [
        (jacobian[k], term.estimate)
        for k, term in enumerate(fit.slopes, 1)
        if term.term not in reduced_terms and term.estimate is not None
    ]
    if isinstance(constraint := reduced.model.constraint, FixedSlope):
        restrictions.append((jacobian[1], (fit.slopes[0].estimate or 0.0) - constraint.slope))
    if design.fixed_point is None and (point := reduced_design.fixed_point) is not None:
        u = [np.array([value]) for value in np.resize(point[0], len(curve.centres))]
        restrictions.append(
            (np.append(1, curve.compute_terms(u)), float(curve.compute_fitted(u)[0]) - point[1])
        )
    gradients, values = zip(*restrictions, strict=True)
    return compute_wald_test(fit, np.array(gradients), np.array(values))
