"""Map the rows of a scene to plot coordinates."""

import math
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import NO_ROWS, FloatArray, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS, BY_MOUSE, Block, Cells, RowSelector, to_indexer
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.inference.agreement import compute_differences
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.error_bars import read_drawn_observations
from regress_gui.core.regression.observations import Observations
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.axes import Axis, Range
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.series_styles import ResolvedSeriesStyle
from regress_gui.present.plot.theme import Theme
from regress_gui.present.results.names import describe_responses

_MAX_FILTERED_FRACTION = 0.15  # of a block; more rows are slower to copy than to draw

FILLED, HOLLOW, MOUSE = 0, 1, 2
"""How a point is drawn: in the fit, out of it, or in it but made or moved by mouse."""


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as plotted. One that cannot be shown has NaN for x or y."""

    observations: Observations
    x: FloatArray
    y: FloatArray
    style: NDArray[np.uint8]
    group: NDArray[np.uint16]

    def take_rows(self, selector: RowSelector) -> Points:
        if isinstance(selector, np.ndarray) and selector.dtype == bool and selector.all():
            return self
        selector = to_indexer(selector)
        return Points(
            self.observations.take_rows(selector),
            self.x[selector],
            self.y[selector],
            self.style[selector],
            self.group[selector],
        )

    @staticmethod
    def concatenate(parts: list[Points]) -> Points:
        return Points(
            Observations.concatenate([part.observations for part in parts]),
            np.concatenate([part.x for part in parts]),
            np.concatenate([part.y for part in parts]),
            np.concatenate([part.style for part in parts]),
            np.concatenate([part.group for part in parts]),
        )


CoordinateMap = Callable[[Observations], FloatArray]


@dataclass(frozen=True, eq=False)
class Projection:
    """The mapping of a scene's rows to one plot.

    Projections with equal `layout_key` put a row at the same position, except that a change in its
    fitted value moves it by at most `fit_sensitivity` times that change, along x and y. Projections
    with equal `identity` have the same quantities on their axes. `row_subset` restricts the rows.
    """

    scene: Scene
    x_axis: Axis
    y_axis: Axis
    map_x: CoordinateMap
    map_y: CoordinateMap
    identity: Hashable
    fit_sensitivity: tuple[float, float] = (0, 0)
    row_subset: RowIndices | None = None
    x_column: int | None = None  # if the x axis shows it

    @cached_property
    def layout_key(self) -> Hashable:
        scene, figure = self.scene, self.scene.document.figure
        colours = (
            len(scene.series),
            scene.first_index,
            scene.analysis.spec.styles,
            figure.style.is_monochrome,
        )
        return (
            self.identity,
            scene.model.statistics_key._replace(degree=1),
            scene.groups,
            (*colours, scene.has_many_series and scene.active_index),
            (figure.shows_means, figure.shows_error_bars),
        )

    @property
    def point_count(self) -> int:
        return len(self.scene.table) * len(self.scene.model.responses)

    def get_series_style(self, group: int, theme: Theme) -> ResolvedSeriesStyle:
        """Return the style of the points whose `group` this is."""
        return self.scene.get_series_style(self.scene.first_index + group, theme)

    def list_colours(self, theme: Theme) -> list[str]:
        """Return the colour of each value of `Points.group`."""
        return [
            self.get_series_style(group, theme).colour
            for group in range(len(self.scene.own_indices))
        ]

    def project_block(self, block: Block, rows: RowIndices | int) -> Points:
        scene, document = self.scene, self.scene.document
        model, columns = scene.model, scene.table.columns
        observations = read_drawn_observations(document.figure, block, columns, model, rows)
        style, group = np.zeros(len(observations), np.uint8), np.zeros(len(observations), np.uint16)
        if block.has_flags and np.count_nonzero(flags := block.flags & BY_MOUSE):
            flags = flags.repeat(len(observations) // len(block))
            style = ((flags != 0) & (observations.status == 0)) * np.uint8(MOUSE)
        if not observations.is_all_used:
            style += (observations.status != 0).view(np.uint8) * np.uint8(HOLLOW)
        if scene.groups:
            for index, members in scene.iterate_members(observations):
                group[members] = index
        y = self.map_y(observations)
        if hidden := [
            g for g, k in enumerate(scene.own_indices) if scene.series[k].style.is_hidden
        ]:
            y = np.where(np.isin(group, hidden), math.nan, y)
        return Points(observations, self.map_x(observations), y, style, group)

    def project_rows(self, rows: RowIndices) -> Points:
        return self.project_block(self.scene.table.take_rows(rows), rows)

    def iterate_points(
        self, progress: Progress = ignore_progress, x_bounds: Range | None = None
    ) -> Iterator[Points]:
        """Yield all points, block by block. Those outside `x_bounds` may be omitted."""
        table = self.scene.table
        if self.row_subset is not None:
            for start in range(0, len(self.row_subset), BLOCK_ROWS):
                progress(start / len(self.row_subset))
                yield self.project_rows(self.row_subset[start : start + BLOCK_ROWS])
            return
        for start, block in table.iterate_batches(progress, len(self.scene.groups)):
            rows = None
            if x_bounds is not None and self.x_column is not None:
                rows = _find_rows_in_range(
                    block.cells[self.x_column], *self.x_axis.to_data(np.array(x_bounds)).tolist()
                )
            if rows is None:
                yield self.project_block(block, start)
            elif len(rows):
                yield self.project_block(block.take_rows(rows), rows + start)

    def compute_extents(
        self, *, used_only: bool, progress: Progress = ignore_progress
    ) -> tuple[Range, Range]:
        """Return the ranges of x and y; (inf, -inf) if there are no points."""
        x_range = y_range = (math.inf, -math.inf)
        for points in self.iterate_points(progress):
            x, y = points.x, points.y
            ranges = extend_range(x_range, x), extend_range(y_range, y)
            if ranges == (x_range, y_range):  # as most blocks are
                continue
            is_visible = np.isfinite(x) & np.isfinite(y)
            if used_only:
                is_visible &= points.style != HOLLOW
            if not is_visible.all():
                selector = to_indexer(is_visible)
                ranges = extend_range(x_range, x[selector]), extend_range(y_range, y[selector])
            x_range, y_range = ranges
        return x_range, y_range

    def bound_displacement(self, other: Projection) -> tuple[float, float]:
        """Bound the distance between any row's position here and in `other`, along x and y."""
        if self.layout_key != other.layout_key:
            return math.inf, math.inf
        if self.fit_sensitivity == (0, 0):
            return 0.0, 0.0
        change = _compute_max_change(self.scene, other.scene)
        along_x, along_y = (factor and factor * change for factor in self.fit_sensitivity)
        return along_x, along_y


def _find_rows_in_range(cells: Cells, low: float, high: float) -> RowIndices | None:
    """Return the rows of `cells` from `low` to `high`; None if they may be many."""
    first, last = cells.extent
    if last < low or high < first:
        return NO_ROWS
    if not min(high, last) - max(low, first) < _MAX_FILTERED_FRACTION * (last - first):
        return None
    is_inside = (cells.values >= low) & (cells.values <= high)
    is_few = np.count_nonzero(is_inside) < _MAX_FILTERED_FRACTION * len(cells)
    return np.flatnonzero(is_inside) if is_few else None


def extend_range(bounds: Range, values: FloatArray) -> Range:
    return float(values.min(initial=bounds[0])), float(values.max(initial=bounds[1]))


def build_main_projection(scene: Scene) -> Projection:
    """Project y vs. x. With several x, use the fitted values, or one x adjusted for the others."""
    model, figure, columns = scene.model, scene.document.figure, scene.table.columns
    x_column, y_column = columns[model.x[0]], columns[model.y]
    responses = dict.fromkeys(y for item in scene.series for y in item.model.responses)
    column_types = [
        (columns[i].column_type, columns[i].formula) for i in (*model.x, min(responses))
    ]
    identity = (
        model.x,
        frozenset(responses),
        *column_types,
        scene.is_direct,
        scene.predictor_index,
        figure.log_x,
        figure.log_y,
    )
    if scene.shows_differences:
        return _build_difference_projection(scene, identity)
    if not scene.is_direct:
        return _build_multiple_x_projection(scene, identity)
    y_label = describe_responses(columns, responses)
    x_axis = Axis(
        figure.x_label or x_column.name,
        x_column.column_type,
        figure.log_x and not x_column.is_time,
        figure.x_axis.tick_step,
    )
    y_axis = Axis(
        figure.y_label or (y_label + tr(" − blank") if model.blank_value else y_label),
        y_column.column_type,
        figure.log_y and not y_column.is_time,
        figure.y_axis.tick_step,
    )
    return Projection(
        scene,
        x_axis,
        y_axis,
        lambda observations: x_axis.to_plot(observations.x[0]),
        lambda observations: y_axis.to_plot(observations.y),
        identity,
        x_column=model.x[0],
    )


def _build_difference_projection(scene: Scene, identity: Hashable) -> Projection:
    """Project y − x vs. their mean, as in a Bland-Altman plot."""
    figure, is_percent = scene.document.figure, scene.analysis.queries.percent_differences
    x, y = scene.table.columns[scene.model.x[0]], scene.table.columns[scene.model.y]
    unit = f" ({y.unit})" if y.unit else ""
    x_label = tr(
        "Mean of {first} and {second}{unit}", first=x.quantity, second=y.quantity, unit=unit
    )
    difference = f"{y.quantity} − {x.quantity}"
    y_label = (
        tr("{difference} (% of mean)", difference=difference) if is_percent else difference + unit
    )
    return Projection(
        scene,
        Axis(figure.x_label or x_label, tick_step=figure.x_axis.tick_step),
        Axis(figure.y_label or y_label, tick_step=figure.y_axis.tick_step),
        lambda observations: observations.x[0] / 2 + observations.y / 2,
        lambda rows: compute_differences(rows.x[0], rows.y, is_percent=is_percent),
        (identity, is_percent),
    )


def _build_multiple_x_projection(scene: Scene, identity: Hashable) -> Projection:
    """Project y vs. the fitted values, or the partial residuals vs. one x."""
    figure, index = scene.document.figure, scene.predictor_index
    x_column = scene.table.columns[scene.model.x[index or 0]]
    y_column = scene.table.columns[scene.model.y]
    if index is None:
        return Projection(
            scene,
            Axis(
                figure.x_label or tr("Fitted {y_column}", y_column=y_column.name),
                y_column.column_type,
            ),
            Axis(
                figure.y_label or tr("Observed {y_column}", y_column=y_column.name),
                y_column.column_type,
            ),
            scene.compute_fitted,
            lambda observations: observations.y,
            identity,
            (1, 0),
        )

    def compute_partial_residuals(curve: Curve, rows: Observations) -> FloatArray:
        others_fixed = vary_predictor(curve, index, rows.u[index])
        return curve.compute_fitted(others_fixed) + curve.compute_residuals(rows.u, rows.v)

    return Projection(
        scene,
        Axis(figure.x_label or x_column.name, x_column.column_type),
        Axis(
            figure.y_label or tr("{y_column}, adjusted for other x", y_column=y_column.name),
            y_column.column_type,
        ),
        lambda observations: observations.x[index],
        lambda observations: scene.evaluate_by_group(observations, compute_partial_residuals),
        identity,
        (0, 3),
    )


def build_residual_projection(scene: Scene) -> Projection:
    """Project the residuals, on the scale of the fit, along the main plot's x axis."""
    main = build_main_projection(scene)
    identity = ("residuals", main.identity, scene.model.y, scene.model.transform.is_log_y)
    return Projection(
        scene,
        main.x_axis,
        Axis(get_residual_name(scene.model)),
        main.map_x,
        scene.compute_residuals,
        identity,
        (main.fit_sensitivity[0], 1),
        x_column=main.x_column,
    )


def get_residual_name(model: ModelSpec) -> str:
    return tr("Residual of ln y") if model.transform.is_log_y else tr("Residual")


def vary_predictor(curve: Curve, index: int, values: FloatArray) -> list[FloatArray]:
    """Return inputs with predictor `index` at `values`, and the others at their centres."""
    return [
        values if j == index else np.full(len(values), centre)
        for j, centre in enumerate(curve.centres)
    ]


def _compute_max_change(a: Scene, b: Scene) -> float:
    """Return the largest difference between the scenes' fitted values within the data's extent."""
    fits, others = a.get_fits(), b.get_fits()
    if fits.keys() != others.keys():
        return math.inf
    bounds = [b.document.table.get_extent(index) for index in b.model.x]
    max_change = 0.0
    with np.errstate(all="ignore"):
        if len(bounds) == 1:
            probes = [np.linspace(*bounds[0], 65)]
        else:  # the middle of the box, then the middle of a face along each x
            low, high = np.array(bounds).T
            steps = np.eye(len(bounds), len(bounds) + 1, 1) * ((high - low) / 2)[:, None]
            probes = list(((low + high) / 2)[:, None] + steps)
        for group, fit in fits.items():
            if fit is not others[group]:
                u = fit.curve.to_u(probes)
                differences = others[group].curve.compute_residuals(u, fit.curve.compute_fitted(u))
                if len(bounds) > 1:
                    differences = abs(differences[:1]) + abs(differences[1:] - differences[0]).sum()
                max_change = max(max_change, float(np.fmax.reduce(abs(differences), initial=0.0)))
    return max_change
