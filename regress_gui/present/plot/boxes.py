"""Lay out boxes of text inside the plot, by default clear of the data."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from typing import Literal

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.figure import FigureLabel, Position
from regress_gui.core.document.markup import extract_characters, parse_markup, restore_markup
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.plot.display import (
    SCRIPT_SCALE,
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
from regress_gui.present.plot.layers import PlotLayers
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport

type BoxName = Literal["legend", "equation"]
type Point = tuple[float, float]
type Rectangle = tuple[float, float, float, float]
"""Left, top, width and height, in pixels."""

_MARGIN, _PADDING, _SWATCH_WIDTH, _MARK_RADIUS = 6.0, 3.0, 24.0, 5.0
_POSITIONS = ((0, 0), (1, 0), (1, 1), (0, 1), (0.5, 0), (0.5, 1), (0, 0.5), (1, 0.5))
_DIRECTIONS = ((-1, -1), (1, 1), (1, -1), (-1, 1), (0, -1), (0, 1), (-1, 0), (1, 0))
_MARK_DISTANCES = (16, 40, 80)
_MARK_COST = 1e6


@dataclass(frozen=True)
class BoxRow:
    """A line of markup, after a swatch with any of a marker, a line and a band."""

    text: str
    marker: Marker | None = None
    line: tuple[str, float, tuple[float, ...]] | None = None  # colour, width and dashes
    band_colour: str = ""

    @property
    def has_swatch(self) -> bool:
        return bool(self.marker or self.line or self.band_colour)


@dataclass(frozen=True)
class BoxSpec:
    """`mark` is the pixel that the box refers to. It gets crosshairs, and a line to the box."""

    source: BoxName | FigureLabel
    rows: Sequence[BoxRow]
    position: Position | None = None
    mark: Point | None = None


@dataclass(frozen=True)
class Box:
    source: BoxName | FigureLabel
    rectangle: Rectangle
    item: PixelGroup


def build_boxes(
    specs: Sequence[BoxSpec],
    layers: PlotLayers,
    viewport: Viewport,
    metrics: TextMetrics,
    theme: Theme,
) -> list[Box]:
    """Lay out each box at its position, and then the others where they cover the least."""
    specs = sorted((spec for spec in specs if spec.rows), key=lambda spec: spec.position is None)
    if not specs:
        return []
    marks = np.array([(*spec.mark, _MARK_COST) for spec in specs if spec.mark]).reshape(-1, 3).T
    obstacles, boxes = np.hstack([marks, _list_obstacles(layers, viewport)]), list[Box]()
    for spec in specs:
        has_swatch = any(row.has_swatch for row in spec.rows)
        indent = (_SWATCH_WIDTH + 4 if has_swatch else _PADDING) * metrics.zoom
        max_width = viewport.width - indent - 2 * _MARGIN * metrics.zoom
        rows = [replace(row, text=_elide_text(row.text, max_width, metrics)) for row in spec.rows]
        size = (
            indent + max(measure_markup(row.text, metrics) for row in rows) + _PADDING,
            metrics.line_height * len(rows),
        )
        candidates = _list_candidates(spec, size, viewport, metrics)
        rectangle = _choose_rectangle(candidates, boxes, obstacles, _MARGIN * metrics.zoom)
        items = _build_box_items(rows, rectangle, indent, metrics, theme)
        if spec.mark:
            items += _build_mark_items(spec.mark, rectangle, metrics.zoom, theme)
            leader = np.linspace(spec.mark, _find_nearest_point(rectangle, spec.mark), 10).T
            obstacles = np.hstack([obstacles, [*leader, np.ones(10)]])
        boxes.append(Box(spec.source, rectangle, PixelGroup(items)))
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


def get_max_text_width(viewport: Viewport, zoom: float) -> float:
    """Return the width in pixels above which a row without a swatch is elided."""
    return viewport.width - (_PADDING + 2 * _MARGIN) * zoom


def measure_markup(markup: str, metrics: TextMetrics) -> float:
    """Return the width of `markup` in pixels."""
    return sum(
        metrics.measure_width(run.text) * (SCRIPT_SCALE if run.script else 1)
        for run in parse_markup(markup)
    )


def _list_candidates(
    spec: BoxSpec, size: tuple[float, float], viewport: Viewport, metrics: TextMetrics
) -> list[Rectangle]:
    """Return the rectangles that the box may have, in order of preference."""
    (width, height), margin = size, _MARGIN * metrics.zoom
    free_width = viewport.width - width - 2 * margin
    free_height = max(viewport.height - height - 2 * margin, 0)
    positions: Sequence[Position] = _POSITIONS
    if spec.position:
        positions = [spec.position]
    elif isinstance(spec.source, FigureLabel):  # beside its mark, in a corner, or in a column
        rows = np.linspace(0, 1, 1 + int(free_height / (metrics.line_height + 1))).tolist()
        positions = [
            *(_list_positions_near(spec.mark, size, viewport, metrics.zoom) if spec.mark else ()),
            *_POSITIONS[:4],
            *product((0, 1, 0.5), rows),
        ]
    return [(margin + x * free_width, margin + y * free_height, *size) for x, y in positions]


def _list_positions_near(
    mark: Point, size: tuple[float, float], viewport: Viewport, zoom: float
) -> list[Position]:
    (x, y), (width, height) = mark, size
    corners = (
        (x + dx * gap * zoom + (dx - 1) * width / 2, y + dy * gap * zoom + (dy - 1) * height / 2)
        for gap in _MARK_DISTANCES
        for dx, dy in _DIRECTIONS
    )
    return [to_box_position((*corner, *size), viewport, zoom) for corner in corners]


def _elide_text(markup: str, max_width: float, metrics: TextMetrics) -> str:
    if measure_markup(markup, metrics) <= max_width:
        return markup
    text, length = extract_characters(markup), 80
    while length > 4 and metrics.measure_width(truncate_text(text, length)) > max_width:
        length = min(length, len(text)) - 1
    elided = re.sub(r"(?<= )−?\d\S*…$", "…", truncate_text(text, length))  # never half a number
    return restore_markup(markup, [elided])[0]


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


def _choose_rectangle(
    candidates: Sequence[Rectangle], boxes: Sequence[Box], obstacles: FloatArray, margin: float
) -> Rectangle:
    """Return the first of `candidates` that overlaps the fewest `boxes`, then covers the least."""
    left, top, width, height = np.array(candidates).T[:, :, None]
    box_left, box_top, box_width, box_height = np.reshape([b.rectangle for b in boxes], (-1, 4)).T
    overlap_counts = (
        (left < box_left + box_width)
        & (box_left < left + width)
        & (top < box_top + box_height)
        & (box_top < top + height)
    ).sum(axis=1)
    best, min_cost = candidates[0], math.inf
    for candidate in compress(candidates, overlap_counts == overlap_counts.min()):
        if (cost := _measure_cover(candidate, obstacles, margin)) < min_cost:
            best, min_cost = candidate, cost
        if not cost:
            break
    return best


def _measure_cover(rectangle: Rectangle, obstacles: FloatArray, margin: float) -> float:
    (left, top, width, height), (x, y, costs) = rectangle, obstacles
    return float(
        costs[
            (abs(x - left - width / 2) < width / 2 + margin)
            & (abs(y - top - height / 2) < height / 2 + margin)
        ].sum()
    )


def _build_box_items(
    rows: Sequence[BoxRow], rectangle: Rectangle, indent: float, metrics: TextMetrics, theme: Theme
) -> list[Item]:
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
        items.append(TextItem(left + indent, float(y[0]), row.text, theme.text, has_markup=True))
    return items


def _build_mark_items(mark: Point, rectangle: Rectangle, zoom: float, theme: Theme) -> list[Item]:
    """Build crosshairs at `mark`, and a line from them to the nearest point of `rectangle`."""
    (x, y), radius = mark, _MARK_RADIUS * zoom
    arm_x, arm_y = 1.6 * radius * np.eye(2)
    items: list[Item] = [
        MarkersItem(np.array([x]), np.array([y]), Marker(_MARK_RADIUS, None, theme.text)),
        SegmentsItem((x - arm_x, y - arm_y, x + arm_x, y + arm_y), theme.text),
    ]
    dx, dy = np.subtract(_find_nearest_point(rectangle, mark), mark)
    if (length := math.hypot(dx, dy)) > radius:
        fractions = np.array([radius / length, 1])
        items.append(LineItem(x + dx * fractions, y + dy * fractions, theme.muted, 0.8))
    return items


def _find_nearest_point(rectangle: Rectangle, point: Point) -> Point:
    (left, top, width, height), (x, y) = rectangle, point
    return min(max(x, left), left + width), min(max(y, top), top + height)
