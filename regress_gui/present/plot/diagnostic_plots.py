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


@dataclass
class _ResidualSummary:
    """The standardized residual of each reading, and the ranges of what the plots show."""

    residuals: RowValues
    fitted: Range = _EMPTY_RANGE
    leverages: Range = _EMPTY_RANGE
    standardized: Range = _EMPTY_RANGE
    studentized: Range = _EMPTY_RANGE
    rows: Range = _EMPTY_RANGE
    omitted_count: int = 0
    unstudentized_count: int = 0


def build_diagnostic_plots(analysis: FitAnalysis, progress: Progress) -> DiagnosticPlots:
    """Build the plots in one pass and a sort; raise Refusal if the fit has no residuals."""
    figure = replace(analysis.document.figure, shows_means=False, shows_error_bars=False)
    fit, scene = analysis.require_fit()[1], Scene.from_analysis(analysis.with_figure(figure))
    summary = _summarize_residuals(scene, fit, progress)
    residuals, standardized = summary.residuals, summary.standardized
    if standardized == _EMPTY_RANGE:
        raise Refusal(tr("The fit leaves no scatter, so there are no residuals to plot."))
    scores, y = compute_normal_scores(residuals, progress), _make_symmetric_range(standardized)

    def project(x_axis: Axis, map_x: CoordinateMap) -> Projection:
        return _create_projection(
            scene, x_axis, STANDARDIZED, map_x, _map_readings(scene, residuals)
        )

    fitted_axis = (
        Axis(tr("Fitted ln y"))
        if scene.model.transform.is_log_y
        else Axis(tr("Fitted value"), scene.table.columns[scene.model.y].column_type)
    )
    by_leverage = project(Axis(tr("Leverage")), lambda rows: compute_influence(rows, fit).leverage)
    diagonal = np.array([-50.0, 50.0])
    return DiagnosticPlots(
        scene,
        residuals,
        _add_zero_line(project(fitted_axis, scene.compute_fitted), pad_range(summary.fitted), y),
        _add_zero_line(project(Axis(tr("Row")), _get_row_numbers), pad_range(summary.rows), y),
        DiagnosticPlot(
            project(Axis(tr("Normal quantile")), _map_readings(scene, scores)),
            _make_symmetric_range((0.0, float(np.nanmax(scores)))),
            y,
            Trace(diagonal, diagonal, is_straight=True),
        ),
        Histogram.from_values(residuals, standardized, _choose_bin_width(fit.n, standardized)),
        _build_leverage_plot(by_leverage, fit, summary),
        _describe_omitted_rows(summary),
    )


def _summarize_residuals(scene: Scene, fit: FitResult, progress: Progress) -> _ResidualSummary:
    summary = _ResidualSummary(np.empty(len(scene.table) * len(scene.model.responses), np.float32))
    for observations in iterate_observations(scene.table, scene.model, progress):
        measures, indices = compute_influence(observations, fit), _get_indices(scene, observations)
        summary.residuals[indices] = measures.standardized
        is_visible, has_t = ~np.isnan(measures.standardized), ~np.isnan(measures.studentized)
        summary.fitted = extend_range(summary.fitted, measures.fitted[is_visible])
        summary.leverages = extend_range(summary.leverages, measures.leverage[is_visible])
        summary.standardized = extend_range(
            summary.standardized, summary.residuals[indices[is_visible]].astype(np.float64)
        )
        summary.studentized = extend_range(summary.studentized, measures.studentized[has_t])
        summary.rows = extend_range(summary.rows, _get_row_numbers(observations)[is_visible])
        summary.omitted_count += int(
            np.count_nonzero(~is_visible & (observations.status == RowStatus.USED))
        )
        summary.unstudentized_count += int(np.count_nonzero(is_visible & ~has_t))
    return summary


def _build_leverage_plot(
    standardized: Projection, fit: FitResult, summary: _ResidualSummary
) -> DiagnosticPlot:
    """Plot the studentized residuals; the `standardized` ones if no row has one."""
    scene, x = standardized.scene, pad_range((0.0, summary.leverages[1]))
    if summary.studentized == _EMPTY_RANGE:
        return _add_zero_line(standardized, x, _make_symmetric_range(summary.standardized))
    projection = _create_projection(
        scene,
        standardized.x_axis,
        Axis(tr("Studentized")),
        standardized.map_x,
        lambda rows: compute_influence(rows, fit).studentized,
    )
    contours = [] if scene.groups else _build_cooks_contours(fit, x)
    return _add_zero_line(projection, x, _make_symmetric_range(summary.studentized), *contours)


def _create_projection(
    scene: Scene, x_axis: Axis, y_axis: Axis, map_x: CoordinateMap, map_y: CoordinateMap
) -> Projection:
    identity = x_axis, y_axis, scene.model.x, scene.model.y
    return _GlobalProjection(scene, x_axis, y_axis, map_x, map_y, identity)


def _add_zero_line(projection: Projection, x: Range, y: Range, *limits: Trace) -> DiagnosticPlot:
    extent = x[1] - x[0]
    line = Trace(np.array([x[0] - extent, x[1] + extent]), np.zeros(2), is_straight=True)
    return DiagnosticPlot(projection, x, y, line, limits)


def _get_indices(scene: Scene, observations: Observations) -> RowIndices:
    """Return the index among all readings of each reading of whole rows."""
    count, rows = len(scene.model.responses), observations.rows
    return rows if count == 1 else rows * count + np.arange(len(rows)) % count


def _map_readings(scene: Scene, values: RowValues) -> CoordinateMap:
    """Return a map from observations to their entries in `values`."""
    return lambda observations: values[_get_indices(scene, observations)].astype(np.float64)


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
        Trace(
            h, sign * compute_cooks_contour(distance, h, fit.n, fit.df_residual), is_straight=False
        )
        for distance in _COOKS_CONTOURS
        for sign in (1, -1)
    ]


def _describe_omitted_rows(summary: _ResidualSummary) -> str:
    sentences = []
    if summary.omitted_count:
        sentences.append(
            tr(
                "Not shown: {rows} that the fit must pass through, or whose group has no scatter.",
                rows=format_row_count(summary.omitted_count),
            )
        )
    if summary.unstudentized_count and summary.studentized != _EMPTY_RANGE:
        sentences.append(
            tr(
                "Not in the leverage plot: {rows} without which the fit is exact.",
                rows=format_row_count(summary.unstudentized_count),
            )
        )
    return " ".join(sentences)
