"""The legend and the equation: boxes of text inside the plot, by default clear of the data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Literal

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.figure import Position
from regress_gui.core.inference.prediction import compute_reading_weights
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import (
    format_interval,
    format_percent,
    format_r_squared,
    format_significant,
)
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.plot.display import (
    DASHED,
    DOTTED,
    AreaItem,
    ImageItem,
    Item,
    LineItem,
    Marker,
    MarkersItem,
    PixelGroup,
    SegmentsItem,
    TextItem,
    TextMetrics,
)
from regress_gui.present.plot.layers import PlotLayers, get_marker
from regress_gui.present.plot.projection import FILLED, HOLLOW, MOUSE
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.series_styles import MAX_DISTINCT_SERIES
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.series_table import format_series_equation

type BoxName = Literal["legend", "equation"]
type Rectangle = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""

_MAX_EQUATIONS = 6
_MARGIN, _SWATCH_WIDTH = 6.0, 24.0
_POSITIONS = ((0, 0), (1, 0), (1, 1), (0, 1), (0.5, 0), (0.5, 1), (0, 0.5), (1, 0.5))


@dataclass(frozen=True)
class BoxRow:
    """A line of text, after a swatch with any of a marker, a line and a band."""

    text: str
    marker: Marker | None = None
    line: tuple[str, float, tuple[float, ...]] | None = None  # colour, width and dashes
    band_colour: str = ""

    @property
    def has_swatch(self) -> bool:
        return bool(self.marker or self.line or self.band_colour)


@dataclass(frozen=True)
class Box:
    name: BoxName
    rectangle: Rectangle
    item: PixelGroup


def list_legend_rows(
    scene: Scene, theme: Theme, *, is_dense: bool, has_equations: bool
) -> list[BoxRow]:
    """Return a row for each kind of point and line that needs explaining."""
    rows = _list_series_rows(scene, theme, is_dense=is_dense, has_equations=has_equations)
    style, figure = scene.get_series_style(scene.active_index, theme), scene.document.figure
    statistics, queries = scene.analysis.statistics, scene.analysis.queries
    if statistics is not None and statistics.added_by_mouse + statistics.moved_by_mouse:
        rows.append(BoxRow(tr("added or moved by mouse"), get_marker(style, MOUSE, theme)))
    if figure.shows_means and scene.model.replicates:
        rows.append(BoxRow(tr("mean ± SD"), get_marker(style, FILLED, theme)))
    if (agreement := scene.agreement) is not None:
        bias = tr("bias {bias}", bias=format_significant(agreement.bias, 3))
        limits = tr(
            "limits of agreement {limits}", limits=format_interval(agreement.limits, agreement.sd)
        )
        rows += [
            BoxRow(bias, line=(style.line_colour, style.line_width, ())),
            BoxRow(limits, line=(style.line_colour, 1.2, DASHED)),
        ]
    if scene.fit is None or scene.shows_differences:
        return rows
    if queries.agreement and scene.is_direct:
        rows.append(BoxRow(tr("identity"), line=(theme.muted, 1.2, DOTTED)))
    if scene.fit.least_squares is not None and scene.is_direct:
        rows.append(BoxRow(tr("least squares"), line=(style.line_colour, 1, DASHED)))
    return rows


def list_report_legend_rows(scene: Scene, theme: Theme, *, has_hollow_row: bool) -> list[BoxRow]:
    """Return the rows that a report adds to the legend, for the bands and the hollow points."""
    fit, figure, statistics = scene.fit, scene.document.figure, scene.analysis.statistics
    if fit is None or scene.shows_differences:
        return []
    style, listed = scene.get_series_style(scene.active_index, theme), _list_named_indices(scene)
    colour, rows = theme.muted if len(listed) > 1 else style.line_colour, list[BoxRow]()
    has_bands = (
        scene.predictor_index is not None
        and (fit.curve.error_scale is not None or fit.rank_band is not None)
        and not fit.no_interval_reason
    )
    levels = _describe_levels(scene, listed) if has_bands else []
    if figure.confidence_band:
        rows += (
            BoxRow(tr("{level} confidence band", level=level) + names, band_colour=colour)
            for level, names in levels
        )
    if (
        figure.prediction_band
        and compute_reading_weights(scene.model, np.ones(1), np.ones(1)) is not None
    ):
        rows += (
            BoxRow(tr("{level} prediction band", level=level) + names, line=(colour, 1, DASHED))
            for level, names in levels
        )
    if (
        has_hollow_row
        and statistics
        and statistics.statuses.total() > statistics.n + statistics.unusable_count
    ):
        rows.append(BoxRow(tr("not in the fit"), get_marker(style, HOLLOW, theme)))
    return rows


def _list_named_indices(scene: Scene) -> list[int]:
    """Return the indices of the series that the legend names."""
    return sorted(filterfalse(scene.is_receded, scene.visible_indices))[:MAX_DISTINCT_SERIES]


def _list_series_rows(
    scene: Scene, theme: Theme, *, is_dense: bool, has_equations: bool
) -> list[BoxRow]:
    """Return a row for each named series, and one for all others; none for a lone series."""
    if len(scene.series) == 1:
        return []
    rows, listed = [], _list_named_indices(scene)
    for index in listed:
        item, style = scene.series[index], scene.get_series_style(index, theme)
        equation = (
            has_equations
            and len(listed) <= _MAX_EQUATIONS
            and format_series_equation(item, uses_symbols=scene.document.figure.uses_symbols)
        )
        rows.append(
            BoxRow(
                f"{item.name}: {equation}" if equation else item.name,
                get_marker(replace(style, shape=()) if is_dense else style, FILLED, theme),
                (style.line_colour, style.line_width * 0.8, style.dashes),
            )
        )
    if count := len(scene.visible_indices) - len(listed):
        rows.append(
            BoxRow(tr("{count:,} others", count=count), Marker(3, theme.receded, theme.receded))
        )
    return rows


def _describe_levels(scene: Scene, indices: Sequence[int]) -> list[tuple[str, str]]:
    """Return each level of the series at `indices`, and their names if the levels differ."""
    names_by_level: dict[float, list[str]] = {}
    for index in indices:
        item = scene.series[index]
        names_by_level.setdefault(item.model.level, []).append(item.name)
    if len(names_by_level) < 2:
        return [(format_percent(next(iter(names_by_level), scene.model.level)), "")]
    return [
        (format_percent(level), f": {', '.join(names)}") for level, names in names_by_level.items()
    ]


def list_equation_rows(scene: Scene) -> list[BoxRow]:
    """Return the equation and R² of a figure with one series."""
    fit, design = scene.active_series.fit, scene.active_series.design
    if len(scene.series) > 1 or not (fit and design) or scene.shows_differences:
        return []
    uses_symbols = scene.document.figure.uses_symbols
    lines = format_equation(
        fit, design, scene.table, uses_symbols=uses_symbols, is_multiline=True
    ).splitlines()
    if fit.r_squared is not None:
        lines.append(f"R² = {format_r_squared(fit.r_squared)}")
    return list(map(BoxRow, lines))


def build_boxes(
    scene: Scene,
    rows_by_name: Mapping[BoxName, Sequence[BoxRow]],
    layers: PlotLayers,
    viewport: Viewport,
    metrics: TextMetrics,
    theme: Theme,
) -> list[Box]:
    """Lay out each box where the figure puts it, or else where it covers the least."""
    figure, boxes = scene.document.figure, list[Box]()
    positions = {"legend": figure.legend_position, "equation": figure.equation_position}
    obstacles = (
        _list_obstacles(layers, viewport) if any(rows_by_name.values()) else np.empty((3, 0))
    )
    margin = _MARGIN * metrics.zoom
    for name, rows in rows_by_name.items():
        if not rows:
            continue
        indent = (_SWATCH_WIDTH + 4 if any(row.has_swatch for row in rows) else 3) * metrics.zoom
        rows = [
            replace(row, text=_elide_text(row.text, viewport.width - indent - 2 * margin, metrics))
            for row in rows
        ]
        width, height = (
            indent + max(metrics.measure_width(row.text) for row in rows) + 3,
            metrics.line_height * len(rows),
        )
        free_width, free_height = (
            viewport.width - width - 2 * margin,
            viewport.height - height - 2 * margin,
        )
        position = positions[name]
        candidates = [
            (margin + x * free_width, margin + y * max(free_height, 0), width, height)
            for x, y in ([position] if position else _POSITIONS)
        ]
        rectangle = min(
            candidates,
            key=lambda r: (
                any(_overlaps(r, b.rectangle) for b in boxes),
                _measure_cover(r, obstacles, margin),
            ),
        )
        boxes.append(
            Box(name, rectangle, _build_box_items(rows, rectangle, indent, metrics, theme))
        )
    return boxes


def to_box_position(rectangle: Rectangle, viewport: Viewport, zoom: float) -> Position:
    """Return the position that `build_boxes` maps to `rectangle`, kept within the plot."""
    left, top, width, height = rectangle
    margin = _MARGIN * zoom
    x, y = (
        round(min(max((start - margin) / max(available - size - 2 * margin, 1), 0.0), 1.0), 3)
        for start, size, available in (
            (left, width, viewport.width),
            (top, height, viewport.height),
        )
    )
    return x, y


def _elide_text(text: str, max_width: float, metrics: TextMetrics) -> str:
    length = 80
    while length > 4 and metrics.measure_width(truncate_text(text, length)) > max_width:
        length = min(length, len(text)) - 1
    return re.sub(r"(?<= )−?\d\S*…$", "…", truncate_text(text, length))  # never half a number


def _list_obstacles(layers: PlotLayers, viewport: Viewport) -> FloatArray:
    """Return the x and y in pixels of what a box should not cover, and the cost of covering it."""
    parts = [np.empty((3, 0))]
    for item in layers.items:
        match item:
            case MarkersItem(x=x, y=y):
                cost = 1.0
            case LineItem(x=x, y=y):
                cost = 0.1
            case SegmentsItem(segments=(x0, y0, x1, y1)):
                x, y, cost = np.append(x0, x1), np.append(y0, y1), 0.2
            case ImageItem(pixels=pixels, viewport=source):
                rows, columns = np.nonzero(pixels[::8, ::8] >> 24)
                x = source.x[0] + columns * (8 / source.width) * (source.x[1] - source.x[0])
                y, cost = (
                    source.y[1] - rows * (8 / source.height) * (source.y[1] - source.y[0]),
                    1.0,
                )
            case _:
                continue
        parts.append(np.array([*viewport.to_pixels(x, y), np.full(len(x), cost)]))
    return np.hstack(parts)


def _measure_cover(rectangle: Rectangle, obstacles: FloatArray, margin: float) -> float:
    (left, top, width, height), (x, y, costs) = rectangle, obstacles
    return float(
        costs[
            (abs(x - left - width / 2) < width / 2 + margin)
            & (abs(y - top - height / 2) < height / 2 + margin)
        ].sum()
    )


def _overlaps(a: Rectangle, b: Rectangle) -> bool:
    return all(a[k] < b[k] + b[k + 2] and b[k] < a[k] + a[k + 2] for k in (0, 1))


def _build_box_items(
    rows: Sequence[BoxRow], rectangle: Rectangle, indent: float, metrics: TextMetrics, theme: Theme
) -> PixelGroup:
    left, top, width, height = rectangle
    items: list[Item] = [
        AreaItem(
            np.array([left, left + width]),
            (np.full(2, top), np.full(2, top + height)),
            theme.background,
            0.8,
        )
    ]
    ends = left + np.array([2, _SWATCH_WIDTH]) * metrics.zoom
    for index, row in enumerate(rows):
        y = np.full(2, top + (index + 0.5) * metrics.line_height)
        if row.band_colour:
            items.append(
                AreaItem(ends, (y - 4 * metrics.zoom, y + 4 * metrics.zoom), row.band_colour, 0.2)
            )
        if row.line and row.line[1]:
            items.append(LineItem(ends, y, *row.line))
        if row.marker:
            items.append(
                MarkersItem(
                    ends.mean(keepdims=True),
                    y[:1],
                    replace(row.marker, radius=min(row.marker.radius, 4.5)),
                )
            )
        items.append(TextItem(left + indent, float(y[0]), row.text, theme.text))
    return PixelGroup(items)
