"""Render the figure as SVG from the data: the fit, with the residual plot below it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.document.figure import EquationPlacement
from regress_gui.core.document.markup import to_plain_text
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.annotations import (
    list_box_specs,
    list_equation_rows,
    list_legend_rows,
    list_report_legend_rows,
)
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.boxes import BoxRow, BoxSpec, build_boxes
from regress_gui.present.plot.extreme_lines import list_extreme_line_rows
from regress_gui.present.plot.inactive_series import InactiveSeriesProjection
from regress_gui.present.plot.labels import list_label_specs, locate_marks
from regress_gui.present.plot.layers import (
    build_fit_layers,
    build_point_labels,
    build_residual_layers,
    get_marker,
)
from regress_gui.present.plot.point_layer import PointLayer
from regress_gui.present.plot.projection import (
    FILLED,
    HOLLOW,
    Projection,
    build_main_projection,
    build_residual_projection,
)
from regress_gui.present.plot.ranges import compute_main_ranges, compute_residual_range
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.small_multiples import build_small_multiples
from regress_gui.present.plot.theme import LIGHT, MONOCHROME, Theme
from regress_gui.present.results.label_texts import LabelTexts, compute_label_texts
from regress_gui.report.figure import svg
from regress_gui.report.figure.heading import list_heading_rows, render_heading
from regress_gui.report.figure.items import METRICS, render_items
from regress_gui.report.figure.page import build_page, get_page_size
from regress_gui.report.figure.panel import FigurePanel, lay_out_panels
from regress_gui.report.settings import FigureSettings

_MAX_RASTER_PIXELS = 3_000_000


def render_figure_svg(
    snapshot: Snapshot,
    query_results: QueryResults,
    settings: FigureSettings,
    progress: Progress = ignore_progress,
    *,
    has_complete_legend: bool = False,
) -> str:
    """Render `snapshot`, which must have a fit, and any max/min slope lines in `query_results`."""
    scene = Scene.for_display(snapshot, settings.active_series)
    style, main = scene.document.figure.style, build_main_projection(scene)
    theme = MONOCHROME if style.is_monochrome else LIGHT
    placement = style.equation if settings.equation and not scene.shows_differences else None
    label_texts = compute_label_texts(snapshot)
    x_range, y_range, is_clipped = _choose_ranges(main, label_texts, settings, progress)
    axes = [(main.x_axis, main.y_axis, x_range, y_range)]
    if residuals := build_residual_projection(scene) if settings.residuals else None:
        residual_range = compute_residual_range(residuals, scale_progress(progress, 0.15, 0.3))
        axes.append((residuals.x_axis, residuals.y_axis, x_range, residual_range))
    width, height = get_page_size(settings, style)
    analysis = snapshot.get_analysis(settings.active_series)
    rows = list_heading_rows(scene, analysis, theme) if placement is EquationPlacement.ABOVE else []
    elements, top = render_heading(scene.document.figure.title, rows, width, theme)
    panels, height = lay_out_panels(axes, top, width, height)
    dpi_ratio = settings.dpi / 96 * settings.width * svg.PIXELS_PER_MM / width
    build_layer = partial(_build_point_layer, panels, dpi_ratio, theme, progress)
    layer, inactive = build_layer(main, 0), InactiveSeriesProjection.from_main(main)
    curves = _list_extreme_curves(query_results)
    layers = build_fit_layers(
        main, layer, build_layer(inactive, 0) if inactive else None, x_range, theme, curves
    )
    specs = _list_box_specs(
        layer, placement, query_results, is_clipped=is_clipped, is_complete=has_complete_legend
    )
    viewport = panels[0].create_viewport()
    specs += list_label_specs(main, label_texts, viewport, METRICS)
    items = [
        *layers.items,
        *build_point_labels(main, layer.markers, viewport, METRICS, theme),
        *(box.item for box in build_boxes(specs, layers, viewport, METRICS, theme)),
    ]
    elements.append(panels[0].render(items, style, theme, "plot0", has_x_labels=not residuals))
    if residuals:
        items = build_residual_layers(residuals, build_layer(residuals, 1), x_range, theme).items
        elements.append(panels[1].render(items, style, theme, "plot1"))
    return build_page(elements, settings, (width, height), describe_figure(scene), style)


def render_small_multiples_svg(
    snapshot: Snapshot, settings: FigureSettings, progress: Progress
) -> str:
    multiples = build_small_multiples(snapshot, LIGHT, progress)
    style = replace(
        snapshot.document.figure.style, font_size=7 if multiples.column_count <= 12 else 5
    )
    width, height = get_page_size(settings, style)
    viewport = multiples.create_viewport(int(width) - 1, int(height) - 1)
    elements = render_items(multiples.build_items(viewport, METRICS, LIGHT), viewport)
    return build_page(
        elements, settings, (width, height), tr("Each series on the same axes"), style
    )


def describe_figure(scene: Scene) -> str:
    """Return the alternative text of the figure, for screen readers."""
    projection = build_main_projection(scene)
    return to_plain_text(
        tr(
            "{y_label} vs. {x_label}, with the fit",
            y_label=projection.y_axis.label,
            x_label=projection.x_axis.label,
        )
    )


def _choose_ranges(
    main: Projection, label_texts: LabelTexts, settings: FigureSettings, progress: Progress
) -> tuple[Range, Range, bool]:
    """Return the ranges of x and y, and whether the automatic ones omit unused points."""
    if settings.view:
        return *settings.view, False
    marks = locate_marks(main, label_texts)
    return compute_main_ranges(main, scale_progress(progress, 0, 0.15), marks)


def _list_extreme_curves(query_results: QueryResults) -> list[Curve]:
    return [
        line.curve
        for results in query_results.groups.values() or [query_results]
        if (lines := results.extreme_lines)
        for line in (lines.steepest, lines.shallowest)
        if line
    ]


def _build_point_layer(
    panels: Sequence[FigurePanel],
    pixel_ratio: float,
    theme: Theme,
    progress: Progress,
    projection: Projection,
    index: int,
) -> PointLayer:
    """Build the points of the panel at `index`, with at most `pixel_ratio` pixels per unit."""
    max_ratio = math.sqrt(_MAX_RASTER_PIXELS / (panels[index].width * panels[index].height))
    return PointLayer(
        projection,
        panels[index].create_viewport(min(pixel_ratio, max_ratio)),
        theme,
        scale_progress(progress, 0.3 + 0.35 * index, 0.65 + 0.35 * index),
    )


def _list_box_specs(
    layer: PointLayer,
    placement: EquationPlacement | None,
    query_results: QueryResults,
    *,
    is_clipped: bool,
    is_complete: bool,
) -> list[BoxSpec]:
    """Return the equation and the legend. `is_complete` explains bands and hollow points too."""
    scene, theme, legend = layer.projection.scene, layer.theme, []
    is_inside = placement is EquationPlacement.INSIDE
    if scene.document.figure.shows_legend:
        legend = list_legend_rows(
            scene, theme, is_dense=FILLED in layer.rasters, has_equations=is_inside
        )
        curves = _list_extreme_curves(query_results.for_series(scene.active_series))
        legend += list_extreme_line_rows(scene, curves, theme)
        if is_complete:
            legend += list_report_legend_rows(scene, theme, has_hollow_row=not is_clipped)
    if is_clipped:
        marker = get_marker(layer.projection.get_series_style(0, theme), HOLLOW, theme)
        legend.append(BoxRow(tr("not in the fit, some off the scale"), marker))
    return list_box_specs(scene, list_equation_rows(scene) if is_inside else [], legend)
