"""The diagnostic plots of a fit, computed from every row."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.diagnostics.normality import (
    Histogram,
    RowValues,
    compute_cooks_contour,
    compute_normal_scores,
)
from regress_gui.core.diagnostics.residuals import compute_influence
from regress_gui.core.regression.observations import Observations, RowStatus, iterate_observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_row_count
from regress_gui.present.plot.axes import Axis, Range, pad_range, round_up_step
from regress_gui.present.plot.projection import CoordinateMap, Projection, extend_range
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.traces import Trace

STANDARDIZED = Axis(tr("Std. residual"))

_MIN_HALF_RANGE = 2.4
_MAX_BINS = 120
_COOKS_CONTOURS = (0.5, 1.0)
_EMPTY_RANGE = math.inf, -math.inf


@dataclass(frozen=True, eq=False)
class DiagnosticPlot:
    """A projection of the rows, its ranges, the reference line, and any dashed limits."""

    projection: Projection
    x: Range
    y: Range
    reference_line: Trace
    limits: tuple[Trace, ...] = ()


@dataclass(frozen=True, eq=False)
class DiagnosticPlots:
    """`note` describes the fitted rows that a plot cannot show."""

    scene: Scene
    residuals: RowValues
    versus_fitted: DiagnosticPlot
    versus_order: DiagnosticPlot
    quantiles: DiagnosticPlot
    histogram: Histogram
    leverage: DiagnosticPlot
    note: str


class _GlobalProjection(Projection):
    """A projection in which any edit can move every row by an unbounded amount."""

    @cached_property
    def layout_key(self) -> Hashable:
        return self.identity, self.scene


def build_diagnostic_plots(analysis: FitAnalysis, progress: Progress) -> DiagnosticPlots:
    """Build the plots in one pass and a sort; raise Refusal if the fit has no residuals."""
    figure = replace(analysis.document.figure, shows_means=False, shows_error_bars=False)
    fit, scene = analysis.require_fit()[1], Scene.from_analysis(analysis.with_figure(figure))
    table, model = scene.table, scene.model
    count = len(model.responses)
    residuals = np.empty(len(table) * count, np.float32)

    def get_indices(observations: Observations) -> RowIndices:
        """Return the index in `residuals` of each reading of whole rows."""
        return (
            observations.rows
            if count == 1
            else observations.rows * count + np.arange(len(observations)) % count
        )

    fitted = leverages = standardized = studentized = rows = _EMPTY_RANGE
    omitted_count = unstudentized_count = 0
    for observations in iterate_observations(table, model, progress):
        measures = compute_influence(observations, fit)
        residuals[get_indices(observations)] = measures.standardized
        is_visible, has_t = ~np.isnan(measures.standardized), ~np.isnan(measures.studentized)
        fitted = extend_range(fitted, measures.fitted[is_visible])
        leverages = extend_range(leverages, measures.leverage[is_visible])
        standardized = extend_range(
            standardized, residuals[get_indices(observations)[is_visible]].astype(np.float64)
        )
        studentized = extend_range(studentized, measures.studentized[has_t])
        rows = extend_range(rows, _get_row_numbers(observations)[is_visible])
        omitted_count += int(
            np.count_nonzero(~is_visible & (observations.status == RowStatus.USED))
        )
        unstudentized_count += int(np.count_nonzero(is_visible & ~has_t))
    if standardized == _EMPTY_RANGE:
        raise Refusal(tr("The fit leaves no scatter, so there are no residuals to plot."))
    scores = compute_normal_scores(residuals, progress)
    y_column, use_studentized = table.columns[model.y], studentized != _EMPTY_RANGE
    is_log_y = model.transform.is_log_y
    fitted_axis = (
        Axis(tr("Fitted ln y")) if is_log_y else Axis(tr("Fitted value"), y_column.column_type)
    )
    y = _make_symmetric_range(standardized)

    def get_residuals(observations: Observations) -> FloatArray:
        return residuals[get_indices(observations)].astype(np.float64)

    def create_projection(
        x_axis: Axis, map_x: CoordinateMap, y_axis: Axis, map_y: CoordinateMap
    ) -> Projection:
        identity = x_axis, y_axis, model.x, model.y
        return _GlobalProjection(scene, x_axis, y_axis, map_x, map_y, identity)

    def add_zero_line(projection: Projection, x: Range, y: Range, *limits: Trace) -> DiagnosticPlot:
        extent = x[1] - x[0]
        line_x = np.array([x[0] - extent, x[1] + extent])
        return DiagnosticPlot(projection, x, y, Trace(line_x, np.zeros(2), True), limits)

    by_fitted = create_projection(
        fitted_axis,
        lambda observations: scene.evaluate_by_group(
            observations,
            lambda curve, group_observations: curve.compute_fitted(group_observations.u),
        ),
        STANDARDIZED,
        get_residuals,
    )
    by_order = create_projection(Axis(tr("Row")), _get_row_numbers, STANDARDIZED, get_residuals)
    by_score = create_projection(
        Axis(tr("Normal quantile")),
        lambda observations: scores[get_indices(observations)].astype(np.float64),
        STANDARDIZED,
        get_residuals,
    )
    by_leverage = create_projection(
        Axis(tr("Leverage")),
        lambda observations: compute_influence(observations, fit).leverage,
        Axis(tr("Studentized")) if use_studentized else STANDARDIZED,
        (lambda observations: compute_influence(observations, fit).studentized)
        if use_studentized
        else get_residuals,
    )
    diagonal, h = np.array([-50.0, 50.0]), pad_range((0.0, leverages[1]))
    return DiagnosticPlots(
        scene,
        residuals,
        add_zero_line(by_fitted, pad_range(fitted), y),
        add_zero_line(by_order, pad_range(rows), y),
        DiagnosticPlot(
            by_score,
            _make_symmetric_range((0.0, float(np.nanmax(scores)))),
            y,
            Trace(diagonal, diagonal, True),
        ),
        Histogram.from_values(residuals, standardized, _choose_bin_width(fit.n, standardized)),
        add_zero_line(
            by_leverage,
            h,
            _make_symmetric_range(studentized) if use_studentized else y,
            *(_build_cooks_contours(fit, h) if use_studentized and not scene.groups else ()),
        ),
        _describe_omitted_rows(omitted_count, unstudentized_count * use_studentized),
    )


def _get_row_numbers(observations: Observations) -> FloatArray:
    return observations.rows.astype(np.float64) + 1


def _make_symmetric_range(bounds: Range) -> Range:
    extent = max(-bounds[0], bounds[1], _MIN_HALF_RANGE)
    return pad_range((-extent, extent))


def _choose_bin_width(n: int, bounds: Range) -> float:
    """Return about Scott's 3.5 σ / ∛n, as a round number."""
    return round_up_step(max(1.75 / n ** (1 / 3), (bounds[1] - bounds[0]) / _MAX_BINS))[0]


def _build_cooks_contours(fit: FitResult, bounds: Range) -> list[Trace]:
    h = np.linspace(0, min(2 * bounds[1], 1), 129)
    return [
        Trace(h, sign * compute_cooks_contour(distance, h, fit.n, fit.df_residual), False)
        for distance in _COOKS_CONTOURS
        for sign in (1, -1)
    ]


def _describe_omitted_rows(omitted_count: int, unstudentized_count: int) -> str:
    sentences = [
        tr(
            "Not shown: {rows} that the fit must pass through, or whose group has no scatter.",
            rows=format_row_count(omitted_count),
        )
        * bool(omitted_count),
        tr(
            "Not in the leverage plot: {rows} without which the fit is exact.",
            rows=format_row_count(unstudentized_count),
        )
        * bool(unstudentized_count),
    ]
    return " ".join(filter(None, sentences))
