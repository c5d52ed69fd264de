"""Render the figure as SVG from the data: the fit, with the residual plot below it."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.document.figure import EquationPlacement, FigureStyle
from regress_gui.core.document.markup import to_plain_text
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import wrap_markup
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.plot.annotations import (
    list_box_specs,
    list_equation_rows,
    list_legend_rows,
    list_report_legend_rows,
)
from regress_gui.present.plot.axes import Axis, Range
from regress_gui.present.plot.boxes import BoxRow, BoxSpec, build_boxes
from regress_gui.present.plot.display import FONT_UNITS, TextItem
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
from regress_gui.present.results.label_texts import compute_label_texts
from regress_gui.present.results.series_table import format_series_equation
from regress_gui.present.results.summary import build_headline
from regress_gui.report.figure import svg
from regress_gui.report.figure.items import METRICS, render_items
from regress_gui.report.figure.panel import RIGHT_MARGIN, FigurePanel, wrap_title
from regress_gui.report.settings import FigureSettings

SANS_SERIF_FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', "
    "'Noto Sans CJK SC', 'Microsoft YaHei', 'PingFang SC', sans-serif"
)
_MAX_RASTER_PIXELS = 3_000_000
_MAX_HEADING_EQUATIONS = 6
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
_PANEL_GAP = 12.0  # the height of a tick label

type _HeadingRow = tuple[str, float, str]
"""Text, font size and colour."""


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
    x_range, y_range, is_clipped = (
        (*settings.view, False)
        if settings.view
        else compute_main_ranges(
            main, scale_progress(progress, 0, 0.15), locate_marks(main, label_texts)
        )
    )
    axes = [(main.x_axis, main.y_axis, x_range, y_range)]
    if residuals := build_residual_projection(scene) if settings.residuals else None:
        residual_range = compute_residual_range(residuals, scale_progress(progress, 0.15, 0.3))
        axes.append((residuals.x_axis, residuals.y_axis, x_range, residual_range))
    width, height = get_page_size(settings, style)
    analysis, is_above = (
        snapshot.get_analysis(settings.active_series),
        placement is EquationPlacement.ABOVE,
    )
    rows = _list_heading_rows(scene, analysis, theme) if is_above else []
    elements, top = _render_heading(scene.document.figure.title, rows, width, theme)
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


def get_page_size(settings: FigureSettings, style: FigureStyle) -> tuple[float, float]:
    """Return the size of the figure in the units of the display list."""
    units_per_mm = 72 / 25.4 * FONT_UNITS / style.font_size
    return settings.width * units_per_mm, settings.height * units_per_mm


def lay_out_panels(
    axes: Sequence[tuple[Axis, Axis, Range, Range]], top: float, width: float, height: float
) -> tuple[list[FigurePanel], float]:
    """Stack a main panel and any residual panel below `top`; also return the height they need."""
    bottom_margin = 24 + len(wrap_title(axes[0][0].label, 0.8 * width)) * METRICS.line_height
    top += 7
    height = max(height, top + bottom_margin + 60 * len(axes))
    available_height = round(height - bottom_margin - top)
    lower_height = round(max(available_height * 0.25, 45)) if len(axes) > 1 else -_PANEL_GAP
    panels = [FigurePanel(*axes[0], top, available_height - lower_height - _PANEL_GAP)]
    panels += [
        FigurePanel(*lower, panels[0].bottom + _PANEL_GAP, lower_height) for lower in axes[1:]
    ]
    left = max(panel.margin for panel in panels)
    plot_width = round(max(width - RIGHT_MARGIN - left, 20))
    return [replace(panel, left=left, width=plot_width) for panel in panels], height


def build_page(
    elements: Sequence[str],
    settings: FigureSettings,
    size: tuple[float, float],
    description: str,
    style: FigureStyle,
) -> str:
    background = svg.build_element("rect", width=size[0], height=size[1], fill=LIGHT.background)
    family = re.sub(r"[^\w -]", "", style.font)
    fonts = f"'{family}', {SANS_SERIF_FONTS}" if family else SANS_SERIF_FONTS
    return svg.build_document(
        [background, *elements], (settings.width, settings.height), size, description, fonts
    )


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


def _list_heading_rows(scene: Scene, analysis: FitAnalysis, theme: Theme) -> list[_HeadingRow]:
    """Return the equations above the plot. Unlike `scene`, `analysis` is never split by level."""
    uses_symbols, rows = scene.document.figure.uses_symbols, []
    if len(analysis.document.fits) == 1 and len(analysis.group_names) < 2:
        equation = format_series_equation(
            Scene.from_analysis(analysis).series[0], uses_symbols=uses_symbols
        )
        statistics = (
            f"{item.name} = {item.value}".replace(" ", _NO_BREAK_SPACE)
            for item in build_headline(analysis)
        )
        rows = [(equation, 14.0, theme.text), (", ".join(statistics), 11.0, theme.muted)]
    elif len(scene.series) <= _MAX_HEADING_EQUATIONS:
        rows = [
            (
                f"{item.label}: {format_series_equation(item, uses_symbols=uses_symbols)}",
                12.0,
                theme.text,
            )
            for item in scene.series
            if item.fit and not item.style.is_hidden
        ]
    origins = describe_time_origins(analysis.design) if analysis.design else []
    return [*rows, ("; ".join(origins), 11.0, theme.muted)]


def _render_heading(
    title: str, rows: Sequence[_HeadingRow], width: float, theme: Theme
) -> tuple[list[str], float]:
    """Return the SVG elements of `title` and `rows`, and their total height."""
    create_item = partial(TextItem, width / 2, 0, anchor="middle", has_markup=True)
    items = [
        create_item(line, theme.text, scale=15 / FONT_UNITS, is_bold=True)
        for line in wrap_title(title, width - 8, 15.0, 3)
    ] + [
        create_item(line.replace(_NO_BREAK_SPACE, " "), colour, scale=size / FONT_UNITS)
        for text, size, colour in rows
        for line in wrap_markup(text, svg.count_fitting_cells(width - 8, size), 3)
    ]
    elements, top = [], 2.0
    for item in (item for item in items if item.text):
        top += 1.3 * FONT_UNITS * item.scale
        elements.append(svg.build_text(replace(item, y=top - 3 - FONT_UNITS * item.scale / 3)))
    return elements, top + 3 if elements else top
