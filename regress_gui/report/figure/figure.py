"""Render the figure as SVG from the data: the fit, with the residual plot below it."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.document.figure import EquationPlacement, FigureStyle
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import join_scripts, wrap_text
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.plot.annotations import (
    BoxRow,
    build_boxes,
    list_equation_rows,
    list_legend_rows,
)
from regress_gui.present.plot.axes import Axis, Range
from regress_gui.present.plot.display import FONT_UNITS, Item
from regress_gui.present.plot.inactive_series import InactiveSeriesProjection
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
from regress_gui.present.results.series_table import format_series_equation
from regress_gui.present.results.summary import build_headline
from regress_gui.report.figure import svg
from regress_gui.report.figure.items import METRICS, render_items
from regress_gui.report.figure.panel import LINE_HEIGHT, FigurePanel, wrap_title
from regress_gui.report.settings import FigureSettings

SANS_SERIF_FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', "
    "'Noto Sans CJK SC', 'Microsoft YaHei', 'PingFang SC', sans-serif"
)
_MAX_RASTER_PIXELS = 3_000_000
_MAX_HEADING_EQUATIONS = 6
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"
_PANEL_GAP = 10.0
_RIGHT_MARGIN = 18.0


def render_figure_svg(
    snapshot: Snapshot,
    query_results: QueryResults,
    settings: FigureSettings,
    progress: Progress = ignore_progress,
    has_complete_legend: bool = False,
) -> str:
    """Render `snapshot`, which must have a fit, and any max/min slope lines in `query_results`."""
    scene = Scene.for_display(snapshot, settings.active_series)
    figure = scene.document.figure
    theme = MONOCHROME if figure.style.is_monochrome else LIGHT
    placement = (
        figure.style.equation
        if settings.equation and not scene.shows_differences
        else EquationPlacement.HIDDEN
    )
    width, height = get_page_size(settings, figure.style)
    projections = [
        build_main_projection(scene),
        *[build_residual_projection(scene)] * settings.residuals,
    ]
    if settings.view is None:
        x_range, y_range, is_clipped = compute_main_ranges(
            projections[0], scale_progress(progress, 0, 0.15)
        )
    else:
        (x_range, y_range), is_clipped = settings.view, False
    y_ranges = [
        y_range,
        *(compute_residual_range(p, scale_progress(progress, 0.15, 0.3)) for p in projections[1:]),
    ]
    heading, top = _render_heading(
        scene,
        snapshot.get_analysis(settings.active_series),
        placement is EquationPlacement.ABOVE,
        width,
        theme,
    )
    axes = [
        (p.x_axis, p.y_axis, x_range, bounds)
        for p, bounds in zip(projections, y_ranges, strict=True)
    ]
    panels, height = lay_out_panels(axes, top, width, height)

    def build_layer(projection: Projection, index: int) -> PointLayer:
        panel = panels[index]
        pixel_ratio = min(
            settings.dpi / 96 * settings.width * svg.PIXELS_PER_MM / width,
            math.sqrt(_MAX_RASTER_PIXELS / (panel.width * panel.height)),
        )
        return PointLayer(
            projection,
            panel.create_viewport(pixel_ratio),
            theme,
            scale_progress(progress, 0.3 + 0.35 * index, 0.65 + 0.35 * index),
        )

    layer, inactive = (
        build_layer(projections[0], 0),
        InactiveSeriesProjection.from_main(projections[0]),
    )
    layers = build_fit_layers(
        projections[0],
        layer,
        build_layer(inactive, 0) if inactive else None,
        x_range,
        theme,
        _list_extreme_curves(query_results),
    )
    is_inside, viewport = placement is EquationPlacement.INSIDE, panels[0].create_viewport()
    legend = (
        list_legend_rows(scene, theme, FILLED in layer.rasters, is_inside, has_complete_legend)
        * figure.shows_legend
    )
    legend = legend[
        : len(legend) - (is_clipped and has_complete_legend)
    ]  # its row for hollow points
    legend += [
        BoxRow(
            tr("not in the fit, some off the scale"),
            get_marker(projections[0].get_series_style(0, theme), HOLLOW, theme),
        )
    ] * is_clipped
    boxes = build_boxes(
        scene,
        {"equation": list_equation_rows(scene) * is_inside, "legend": legend},
        layers,
        viewport,
        METRICS,
        theme,
    )
    labels = build_point_labels(projections[0], layer.markers, viewport, METRICS, theme)
    contents = [
        [*layers.items, *labels, *(box.item for box in boxes)],
        *(
            build_residual_layers(p, build_layer(p, 1), x_range, theme).items
            for p in projections[1:]
        ),
    ]
    elements = [*heading, *render_panels(panels, contents, figure.style, theme)]
    return build_page(elements, settings, (width, height), describe_figure(scene), figure.style)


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
    return join_scripts(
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
    bottom_margin = 24 + len(wrap_title(axes[0][0].label, 0.8 * width)) * LINE_HEIGHT
    top += 7
    height = max(height, top + bottom_margin + 60 * len(axes))
    available_height = round(height - bottom_margin - top)
    lower_height = round(max(available_height * 0.25, 45)) if len(axes) > 1 else -_PANEL_GAP
    panels = [FigurePanel(*axes[0], top, available_height - lower_height - _PANEL_GAP)]
    panels += [
        FigurePanel(*lower, panels[0].bottom + _PANEL_GAP, lower_height) for lower in axes[1:]
    ]
    left = max(panel.margin for panel in panels)
    return [panel.with_horizontal_bounds(left, width - _RIGHT_MARGIN) for panel in panels], height


def render_panels(
    panels: Sequence[FigurePanel],
    contents: Sequence[Sequence[Item]],
    style: FigureStyle,
    theme: Theme,
    id_prefix: str = "plot",
) -> list[str]:
    elements, last = [], panels[-1]
    for index, (panel, items) in enumerate(zip(panels, contents, strict=True)):
        elements += [
            panel.render_axes(panel is last, style, theme),
            panel.render_content(items, f"{id_prefix}{index}"),
        ]
    for k, line in enumerate(
        wrap_title(last.x_axis.label, 0.8 * (last.left + last.width + _RIGHT_MARGIN))
    ):
        position = last.left + last.width / 2, last.bottom + 33 + k * LINE_HEIGHT
        elements.append(svg.build_title(line, *position, text_anchor="middle", fill=theme.text))
    return elements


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
    extremes = (
        results.extreme_lines for results in query_results.groups.values() or [query_results]
    )
    return [
        line.curve
        for lines in extremes
        if lines
        for line in (lines.steepest, lines.shallowest)
        if line
    ]


def _render_heading(
    scene: Scene, analysis: FitAnalysis, has_equation: bool, width: float, theme: Theme
) -> tuple[list[str], float]:
    """Return the SVG elements of the title and equation, and their total height."""
    figure, rows = scene.document.figure, list[tuple[str, float, str]]()
    if has_equation and len(analysis.document.fits) == 1 and len(analysis.group_names) < 2:
        statistics = (
            f"{item.name} = {item.value}".replace(" ", _NO_BREAK_SPACE)
            for item in build_headline(analysis)
        )
        rows += [
            (
                format_series_equation(
                    Scene.from_analysis(analysis).series[0], uses_symbols=figure.uses_symbols
                ),
                14.0,
                theme.text,
            ),
            (", ".join(statistics), 11.0, theme.muted),
        ]
    elif has_equation and len(scene.series) <= _MAX_HEADING_EQUATIONS:
        rows += [
            (
                f"{item.name}: {format_series_equation(item, uses_symbols=figure.uses_symbols)}",
                12.0,
                theme.text,
            )
            for item in scene.series
            if item.fit and not item.style.is_hidden
        ]
    if has_equation and analysis.design:
        rows.append(("; ".join(describe_time_origins(analysis.design)), 11.0, theme.muted))
    elements, top = [], 2.0
    for line in wrap_title(figure.title, width - 8, 15.0, 3) if figure.title else ():
        top += 19.5
        elements.append(
            svg.build_title(
                line,
                width / 2,
                top - 3,
                font_size=15.0,
                font_weight="bold",
                fill=theme.text,
                text_anchor="middle",
            )
        )
    for text, font_size, colour in rows:
        for line in (
            wrap_text(text, svg.count_fitting_cells(width - 8, font_size), 3) if text else ()
        ):
            top += font_size * 1.3
            elements.append(
                svg.build_text(
                    line.replace(_NO_BREAK_SPACE, " "),
                    width / 2,
                    top - 3,
                    font_size=font_size,
                    fill=colour,
                    text_anchor="middle",
                )
            )
    return elements, top + 3 * bool(elements)
