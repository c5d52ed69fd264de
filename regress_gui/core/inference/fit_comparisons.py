"""Compare the fits of one document: where two lines cross, and the F test of nested models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations

import numpy as np

from regress_gui.core.analysis.series import Series
from regress_gui.core.covariance.adjustment import compute_wald_test
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.model import CovarianceType, ModelSpec
from regress_gui.core.inference.slope_comparisons import SlopeComparison, compare_slope_pairs
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import read_used_observations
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
    is_same_response: bool = True


@dataclass(frozen=True)
class ModelComparison:
    """The test of the terms that one of the two models lacks."""

    first: str
    second: str
    test: FTest


def find_intersections(series: Sequence[Series]) -> list[Intersection]:
    """Return the intersection of each pair of straight lines that are fitted to different data."""
    return [
        _intersect_lines(a, b, a.fit, b.fit)
        for a, b in _iterate_pairs(series)
        if a.fit
        and b.fit
        and a.model.is_line
        and b.model.is_line
        and not (a.model.coding or b.model.coding)
        and (a.model.x, a.model.transform) == (b.model.x, b.model.transform)
        and get_row_key(a.model) != get_row_key(b.model)
    ]


def compare_models(series: Sequence[Series]) -> list[ModelComparison]:
    """Return the F test of each pair of nested least-squares models on the same rows."""
    tests = ((a, b, _test_nested(a, b) or _test_nested(b, a)) for a, b in _iterate_pairs(series))
    return [ModelComparison(a.name, b.name, test) for a, b, test in tests if test]


def compare_series_slopes(series: Sequence[Series]) -> list[SlopeComparison]:
    """Compare the slopes of `series`, if they are lines in one unit that share no reading."""
    fitted = [item for item in series if item.fit is not None]
    keys = {
        (m.x, m.coding, m.transform, m.time_unit, m.level, m.is_line)
        for m in (item.model for item in fitted)
    }
    is_one_fit = len({item.fit_index for item in fitted}) == 1
    if len(keys) != 1 or not (design := fitted[0].snapshot and fitted[0].snapshot.design):
        return []
    if not is_one_fit and (
        len(fitted) > MAX_FULLY_COMPARED
        or any(_share_readings(a, b) for a, b in combinations(fitted, 2))
    ):
        return []
    return compare_slope_pairs(
        {item.name: item.fit for item in fitted if item.fit}, design.units[0]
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


def get_row_key(model: ModelSpec) -> object:
    """Return a key that is equal for models of the same readings."""
    return (
        model.responses,
        model.group_column,
        model.where,
        model.blank_value,
        model.x_range and (model.x[0], model.x_range),
    )


def _share_readings(a: Series, b: Series) -> bool:
    if set(a.model.responses).isdisjoint(b.model.responses):
        return False
    if a.model.group_column == b.model.group_column and a.group != b.group:
        return False
    first, second = a.model.x_range, b.model.x_range
    return first is None or second is None or max(first[0], second[0]) <= min(first[1], second[1])


def _intersect_lines(a: Series, b: Series, first: FitResult, second: FitResult) -> Intersection:
    result = Intersection(a.name, b.name, is_same_response=a.model.y == b.model.y)
    curves = first.curve, second.curve
    slopes = [float(curve.coefficients[1]) / curve.scales[0] for curve in curves]
    gap, centre = slopes[0] - slopes[1], [np.array(curves[0].centres)]
    if abs(gap) <= 1e-14 * abs(slopes[0]):
        return replace(result, message=tr("The lines are parallel."))
    u = centre[0] - curves[1].compute_residuals(centre, curves[0].compute_fitted(centre)) / gap
    with np.errstate(all="ignore"):
        x = float((np.exp(u) if a.model.transform.is_log_x else u)[0])
        y = float(curves[0].to_y(curves[0].compute_fitted([u]))[0])
    result = replace(result, x=x, y=y)
    if any(curve.error_scale is None for curve in curves):
        return replace(result, message=tr("A line has no standard errors."))
    if (covariance := _compute_height_covariance(a, b, u)) is None:
        return replace(
            result, message=tr("The fits share rows, so their errors are not independent.")
        )
    x_error, y_error = (
        math.sqrt(max(gradient @ covariance @ gradient, 0)) / abs(gap)
        for gradient in (np.array([1, -1]), np.array([slopes[1], -slopes[0]]))
    )
    transform = a.model.transform
    return replace(
        result,
        x_std_error=x_error * (x if transform.is_log_x else 1),
        y_std_error=y_error * (y if transform.is_log_y else 1),
    )


def _compute_height_covariance(a: Series, b: Series, u: FloatArray) -> FloatArray | None:
    """Return the covariance of the two lines' values at `u`; None if they share a reading."""
    if _share_readings(a, b) and a.snapshot and b.snapshot:
        first, second = (
            read_used_observations(s.document.table, s.document.model).rows
            for s in (a.snapshot, b.snapshot)
        )
        # Ranges that meet in one point are taken as independent.
        if len(np.intersect1d(first, second)) > 1:
            return None
    curves = [item.fit.curve for item in (a, b) if item.fit]
    return np.diag([c.compute_fitted_variance([u])[0] * (c.error_scale or 0) ** 2 for c in curves])


def _test_nested(reduced: Series, full: Series) -> FTest | None:
    small, large, a, b = reduced.fit, full.fit, reduced.model, full.model
    if (
        not (small and large and small.sse is not None and large.sse and large.df_residual)
        or large.is_exact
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
    is_nested = (
        terms <= {term.term for term in large.slopes}
        and b.fixed_point in (None, a.fixed_point)
        and b.fixed_slope in (None, a.fixed_slope)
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
    fit, design = full.fit, full.snapshot and full.snapshot.design
    reduced_design = reduced.snapshot and reduced.snapshot.design
    if not (fit and design and reduced_design and fit.curve.error_scale):
        return None
    curve, jacobian = fit.curve, fit.curve.compute_jacobian(design.origins, design.units)
    restrictions = [
        (jacobian[k], term.estimate)
        for k, term in enumerate(fit.slopes, 1)
        if term.term not in reduced_terms and term.estimate is not None
    ]
    if (slope := reduced.model.fixed_slope) is not None:
        restrictions.append((jacobian[1], (fit.slopes[0].estimate or 0.0) - slope))
    if design.fixed_point is None and (point := reduced_design.fixed_point) is not None:
        u = [np.array([value]) for value in np.resize(point[0], len(curve.centres))]
        restrictions.append(
            (np.append(1, curve.compute_terms(u)), float(curve.compute_fitted(u)[0]) - point[1])
        )
    root = (
        curve.error_root
        @ np.array([gradient for gradient, _ in restrictions]).T
        * fit.curve.error_scale
    )
    errors = np.linalg.norm(root, axis=0)
    return compute_wald_test(
        np.array([value for _, value in restrictions]) / errors,
        (root / errors).T @ (root / errors),
        curve.df,
    )
