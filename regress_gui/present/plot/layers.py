"""Build the display list of the main plot and of the residual plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.document.model import Transform
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.display import (
    DASH_DOT,
    DASHED,
    DOTTED,
    AreaItem,
    ImageItem,
    Item,
    LineItem,
    Marker,
    MarkersItem,
    PixelGroup,
    Segments,
    SegmentsItem,
    TextItem,
    TextMetrics,
)
from regress_gui.present.plot.point_layer import PointLayer
from regress_gui.present.plot.projection import (
    FILLED,
    HOLLOW,
    MOUSE,
    Points,
    Projection,
    extend_range,
    vary_predictor,
)
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.series_styles import MAX_DISTINCT_SERIES, ResolvedSeriesStyle
from regress_gui.present.plot.theme import MOUSE_SHAPE, Theme
from regress_gui.present.plot.traces import (
    Trace,
    build_error_bars,
    build_residual_bars,
    build_stems,
    build_trace,
)
from regress_gui.present.plot.viewport import Viewport

_MAX_BANDS = 8
_MAX_LABELS = 200
_RESIDUAL_SCALE = 0.8  # of the markers


@dataclass(frozen=True)
class PlotLayers:
    """The items of a plot, from the back to the front."""

    images: Sequence[Item] = ()
    curves: Sequence[Item] = ()
    markers: Sequence[Item] = ()
    annotations: Sequence[Item] = ()

    @property
    def items(self) -> list[Item]:
        return [*self.images, *self.curves, *self.markers, *self.annotations]


def build_point_layers(
    projection: Projection, layer: PointLayer | None, theme: Theme, scale: float = _RESIDUAL_SCALE
) -> PlotLayers:
    """Build the density images and the markers of `layer`, at `scale` times their size."""
    if layer is None:
        return PlotLayers()
    points, markers = layer.markers, []
    if FILLED in layer.rasters or len(points.x) >= 300:
        scale *= 0.75
    for style in (HOLLOW, FILLED, MOUSE):
        styled = points.style == style
        groups_by_marker: dict[Marker, list[int]] = {}
        for group in np.flatnonzero(np.bincount(points.group[styled])).tolist():
            marker = get_marker(
                projection.get_series_style(group, theme),
                style,
                theme,
                scale,
                is_one_of_several=len(projection.scene.series) > 1,
            )
            groups_by_marker.setdefault(marker, []).append(group)
        for marker, groups in sorted(
            groups_by_marker.items(), key=lambda item: item[0].fill != theme.receded
        ):
            mask = styled & (
                points.group == groups[0] if len(groups) == 1 else np.isin(points.group, groups)
            )
            if marker.radius > 0:
                markers.append(MarkersItem(points.x[mask], points.y[mask], marker))
    rasters = (layer.rasters[style] for style in (HOLLOW, FILLED, MOUSE) if style in layer.rasters)
    return PlotLayers(
        [ImageItem(raster.pixels, layer.viewport) for raster in rasters], markers=markers
    )


def get_marker(
    series_style: ResolvedSeriesStyle,
    style: int,
    theme: Theme,
    scale: float = 1.0,
    *,
    is_one_of_several: bool = False,
) -> Marker:
    radius = series_style.radius * scale
    if style == HOLLOW:
        return Marker(
            radius * 0.84,
            theme.background,
            theme.receded if series_style.is_receded else theme.muted,
            1.2,
            series_style.shape,
        )
    if style == MOUSE:
        return Marker(
            radius,
            series_style.colour if is_one_of_several else theme.mouse,
            theme.text,
            1.0,
            MOUSE_SHAPE,
        )
    return Marker(
        radius, series_style.colour, theme.background, min(0.18 * radius, 0.9), series_style.shape
    )


def build_fit_layers(
    projection: Projection,
    layer: PointLayer | None,
    inactive: PointLayer | None,
    bounds: Range,
    theme: Theme,
    extreme_curves: Sequence[Curve] = (),
) -> PlotLayers:
    """Build the main plot across `bounds`, without its text."""
    scene = projection.scene
    own = build_point_layers(projection, layer, theme, 1.0)
    if scene.shows_differences:
        return replace(own, curves=_build_agreement_lines(scene, bounds, theme))
    others = (
        build_point_layers(inactive.projection, inactive, theme, 1.0) if inactive else PlotLayers()
    )
    sparse_points = layer.markers if layer and FILLED not in layer.rasters else None
    curves = _build_underlay(projection, layer, bounds, theme)
    for index in scene.visible_indices:
        if (fit := scene.series[index].fit) and not scene.is_receded(index):
            curves += _build_series_items(projection, index, fit, bounds, sparse_points, theme)
    if scene.fit is not None:
        traces = (
            build_trace(projection, replace(scene.fit, curve=curve), bounds)
            for curve in extreme_curves
        )
        curves += (_to_line(trace, theme.text, 1, DASH_DOT) for trace in traces)
    markers, images = [*others.markers, *own.markers], [*others.images, *own.images]
    if inactive and not scene.has_many_series:  # a reading that another fit uses is not hollow
        markers = _drop_covered_hollow_markers(markers, theme)
        if layer and HOLLOW in layer.rasters:
            images.insert(0, images.pop(len(others.images)))
    return PlotLayers(images, curves, markers)


def _drop_covered_hollow_markers(items: Sequence[Item], theme: Theme) -> list[Item]:
    """Return `items` with the hollow markers first, less those where there is a filled one."""
    markers = [item for item in items if isinstance(item, MarkersItem)]
    filled = [item for item in markers if item.marker.fill != theme.background]
    occupied = np.concatenate([[], *(item.x + 1j * item.y for item in filled)])
    hollow = []
    for item in markers:
        if item.marker.fill == theme.background:
            is_visible = ~np.isin(item.x + 1j * item.y, occupied)
            hollow.append(replace(item, x=item.x[is_visible], y=item.y[is_visible]))
    return [*hollow, *filled]


def _get_cap_length(projection: Projection, theme: Theme, scale: float) -> float:
    """Return the half-length of the caps of error bars, which is more than a marker can hide."""
    return projection.get_series_style(0, theme).radius * scale + 2.5


def _build_underlay(
    projection: Projection, layer: PointLayer | None, bounds: Range, theme: Theme
) -> list[Item]:
    """Build what lies under the distinct lines: receded lines, the identity, bars and stems."""
    scene, items = projection.scene, list[Item]()
    if receded := list(filter(scene.is_receded, scene.visible_indices)):
        segments, _ = build_line_segments(projection, receded, bounds)
        items.append(SegmentsItem(segments, theme.muted, 0.4))
    if scene.analysis.queries.agreement and scene.is_direct:
        x = np.linspace(*bounds, 33)
        y = projection.y_axis.to_plot(projection.x_axis.to_data(x))
        items.append(LineItem(x, y, theme.muted, 1.2, DOTTED))
    if layer is not None:
        error_bars = filter(None, build_error_bars(projection, layer.markers))
        cap = _get_cap_length(projection, theme, 1.0)
        items += (SegmentsItem(bars, theme.muted, cap=cap) for bars in error_bars)
        if (
            scene.document.figure.style.has_stems
            and FILLED not in layer.rasters
            and len(scene.groups) <= MAX_DISTINCT_SERIES
        ):
            colour = theme.muted if scene.groups else projection.get_series_style(0, theme).colour
            items.append(SegmentsItem(build_stems(projection, layer.markers), colour, 0.45))
    return items


def build_residual_layers(
    projection: Projection, layer: PointLayer | None, bounds: Range, theme: Theme
) -> PlotLayers:
    scene, series_style = projection.scene, projection.get_series_style(0, theme)
    curves: list[Item] = []
    if layer is not None and FILLED not in layer.rasters:
        used = layer.markers.style != HOLLOW
        x, y = layer.markers.x[used], layer.markers.y[used]
        if (bars := build_residual_bars(projection, layer.markers)) is None:
            curves.append(
                SegmentsItem(
                    (x, y, x, np.zeros(len(y))),
                    theme.muted if scene.groups else series_style.colour,
                    0.6,
                )
            )
        else:  # a stem would be indistinguishable from its error bar
            cap = _get_cap_length(projection, theme, _RESIDUAL_SCALE)
            curves.append(SegmentsItem(bars, theme.muted, cap=cap))
    colour = theme.muted if scene.groups else series_style.line_colour
    curves.append(LineItem(np.array(bounds), np.zeros(2), colour, 1.3, is_straight=True))
    return replace(build_point_layers(projection, layer, theme), curves=curves)


def build_point_labels(
    projection: Projection, points: Points, viewport: Viewport, metrics: TextMetrics, theme: Theme
) -> list[Item]:
    """Build the text of the label column beside each of `points`, if there are few enough."""
    document = projection.scene.document
    column = document.table.get_column_index(document.figure.label_column)
    if column is None or len(points.x) > _MAX_LABELS:
        return []
    cells, column_type = (
        document.table.take_rows(points.observations.rows).cells[column],
        document.table.columns[column].column_type,
    )
    items, gap = [], (projection.get_series_style(0, theme).radius + 3) * metrics.zoom
    for index, (x, y) in enumerate(np.transpose(viewport.to_pixels(points.x, points.y)).tolist()):
        text = truncate_text(
            cells.get_text(index) or format_local_cell(cells.values[index], column_type), 24
        )
        width = metrics.measure_width(text)
        left = x + gap if x + gap + width < viewport.width else x - gap - width
        items.append(TextItem(left, y, text, theme.muted))
    return [PixelGroup(items)]


def _build_agreement_lines(scene: Scene, bounds: Range, theme: Theme) -> list[Item]:
    x, series_style = np.array(bounds), scene.get_series_style(scene.active_index, theme)
    items: list[Item] = [LineItem(x, np.zeros(2), theme.muted, 1, DOTTED)]
    if (agreement := scene.agreement) is not None:
        if scene.document.figure.confidence_band:
            items += (
                AreaItem(x, (np.full(2, low), np.full(2, high)), series_style.line_colour, 0.12)
                for low, high in (agreement.bias_interval, *agreement.limit_intervals)
            )
        items.append(
            LineItem(
                x, np.full(2, agreement.bias), series_style.line_colour, series_style.line_width
            )
        )
        items += [
            LineItem(x, np.full(2, limit), series_style.line_colour, 1.2, DASHED)
            for limit in agreement.limits
        ]
    return items


def _build_series_items(
    projection: Projection,
    index: int,
    fit: FitResult,
    bounds: Range,
    points: Points | None,
    theme: Theme,
) -> list[Item]:
    scene, series_style = projection.scene, projection.scene.get_series_style(index, theme)
    model = scene.series[index].model if index in scene.other_indices else scene.model
    is_many, colour = scene.has_many_series, series_style.line_colour
    is_one_of_ranges = model.x_range is not None and bool(scene.other_indices)
    extent = bounds
    if not scene.document.figure.style.spans_axis or is_one_of_ranges:
        extent = _get_data_extent(projection, model, bounds, points, index)
    if not extent[0] < extent[1]:
        return []
    trace = build_trace(
        projection, fit, extent, with_bands=is_many or len(scene.series) <= _MAX_BANDS, model=model
    )
    items: list[Item] = []
    if trace.prediction is not None:
        items.append(AreaItem(trace.x, trace.prediction, colour, 0.06))
        items += [LineItem(trace.x, edge, colour, 1, DASHED, 0.7) for edge in trace.prediction]
    if trace.confidence is not None:
        items.append(AreaItem(trace.x, trace.confidence, colour, 0.12))
    if fit.least_squares is not None and scene.predictor_index is not None:
        items.append(
            _to_line(
                build_trace(projection, fit.least_squares, extent, model=model),
                colour,
                1,
                DASHED,
                0.5,
            )
        )
    if not series_style.line_width:
        return items
    if is_one_of_ranges and not is_many:
        items.append(
            _to_line(build_trace(projection, fit, bounds, model=model), colour, 1, DASHED, 0.8)
        )
    if points is None:
        items.append(_to_line(trace, theme.background, 1.8 * series_style.line_width, opacity=0.5))
    return [*items, _to_line(trace, colour, series_style.line_width, series_style.dashes)]


def _get_data_extent(
    projection: Projection, model: ResolvedModel, bounds: Range, points: Points | None, index: int
) -> Range:
    """Return the part of `bounds` that a series covers."""
    scene = projection.scene
    if scene.predictor_index is None:
        return bounds
    low, high = scene.table.get_extent(model.x[scene.predictor_index])
    if (x_range := scene.series[index].x_range) and not scene.predictor_index:
        low, high = max(low, x_range[0]), min(high, x_range[1])
    low, high = np.nan_to_num(
        projection.x_axis.to_plot(np.array([low, high])), nan=bounds[0]
    ).tolist()
    if points is not None and model is scene.model and len(points.x) == projection.point_count:
        is_used = (points.group == index - scene.first_index) & (points.style != HOLLOW)
        low, high = extend_range((math.inf, -math.inf), points.x[is_used])
    if scene.document.figure.x_axis.includes_origin and not projection.x_axis.is_log:
        low, high = min(low, 0.0), max(high, 0.0)
    return max(low, bounds[0]), min(high, bounds[1])


def build_line_segments(
    projection: Projection, indices: Sequence[int], bounds: Range
) -> tuple[Segments, RowIndices]:
    """Approximate the lines of the series `indices` by segments; also return the series of each."""
    scene, x_axis, y_axis = projection.scene, projection.x_axis, projection.y_axis
    if scene.predictor_index is None or not indices:
        return (np.empty(0),) * 4, NO_ROWS
    column = scene.model.x[scene.predictor_index]
    extent = np.clip(scene.table.get_extent(column), *x_axis.to_data(np.array(bounds)))
    extent = extent if scene.has_many_series else x_axis.to_data(np.array(bounds))
    lines, parts, owners = [], [np.empty((4, 0))], [NO_ROWS]
    is_linear = not (x_axis.is_log or y_axis.is_log)
    for index in indices:
        item = scene.series[index]
        if item.fit is None:
            continue
        curve = item.fit.curve
        low, high = (item.x_range if scene.has_many_series else None) or extent
        if is_linear and item.model.is_line and item.model.transform is Transform.NONE:
            height, slope = (
                curve.offset + curve.coefficients[0],
                curve.coefficients[1] / curve.scales[0],
            )
            lines.append((index, low, high, curve.centres[0], height, slope))
        else:
            start, end = np.nan_to_num(x_axis.to_plot(np.clip([low, high], *extent)), nan=bounds[0])
            x = np.linspace(start, end, 25)
            inputs = vary_predictor(curve, scene.predictor_index, x_axis.to_data(x))
            y = y_axis.to_plot(curve.evaluate_at(inputs))
            parts.append(np.array([x[:-1], y[:-1], x[1:], y[1:]]))
            owners.append(np.full(len(x) - 1, index))
    if lines:  # evaluated together, which is faster for hundreds of series
        line_owners, lows, highs, centres, heights, slopes = np.array(lines).T
        x = np.array([lows, highs]).clip(*extent)
        y = heights + slopes * (x - centres)
        parts.append(np.array([x[0], y[0], x[1], y[1]]))
        owners.append(line_owners.astype(np.intp))
    x0, y0, x1, y1 = np.hstack(parts)
    return (x0, y0, x1, y1), np.concatenate(owners)


def _to_line(
    trace: Trace, colour: str, width: float, dashes: tuple[float, ...] = (), opacity: float = 1.0
) -> LineItem:
    return LineItem(trace.x, trace.y, colour, width, dashes, opacity, trace.is_straight)
