"""The grid, axis lines, ticks, tick labels and axis titles of a plot, as display items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.figure import FigureStyle
from regress_gui.core.document.markup import extract_characters
from regress_gui.present.plot.axes import Tick
from regress_gui.present.plot.display import (
    Item,
    PixelGroup,
    Segments,
    SegmentsItem,
    TextItem,
    TextMetrics,
)
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport

TICK_LENGTH = 4.0
_MAX_LABEL_OVERHANG = 17.0  # beyond the right end of the x axis
_LABEL_HEIGHT = 0.8  # of the line height
_LABEL_GAP = 0.35  # between x labels, in line heights


@dataclass(frozen=True)
class AxesLayout:
    """The axes around `viewport`. `margin` is the width of the y axis, with its title."""

    viewport: Viewport
    margin: float = 0.0
    x_ticks: Sequence[Tick] = ()
    y_ticks: Sequence[Tick] = ()
    x_title_lines: Sequence[str] = ()
    y_title_lines: Sequence[str] = ()
    has_x_labels: bool = True

    def build_grid(self, style: FigureStyle, theme: Theme) -> PixelGroup:
        x, y = self._compute_tick_pixels()
        lines = [(p, 0.0, p, self.viewport.height) for p in x if style.has_x_grid]
        lines += [(0.0, p, self.viewport.width, p) for p in y if style.has_y_grid]
        return PixelGroup([SegmentsItem(_to_segments(lines), theme.grid)])

    def build_axes(
        self, metrics: TextMetrics, theme: Theme, line_colour: str, label_colour: str
    ) -> PixelGroup:
        """Build all but the grid. Tick labels that would overlap or be cut are omitted."""
        x, y = self._compute_tick_pixels()
        width, height, line_height = self.viewport.width, self.viewport.height, metrics.line_height
        lines = [
            (0.0, 0.0, 0.0, height),
            (0.0, height, width, height),
            *((p, height, p, height + TICK_LENGTH) for p in x),
            *((0.0, p, -TICK_LENGTH, p) for p in y),
        ]
        create_title = partial(TextItem, colour=theme.text, anchor="middle", has_markup=True)
        title_length = max(
            (metrics.measure_width(extract_characters(line)) for line in self.y_title_lines),
            default=0,
        )
        title_y = max(height, title_length - line_height) / 2  # a long one extends downward
        items: list[Item] = [
            SegmentsItem(_to_segments(lines), line_colour, width=0.8),
            *(
                TextItem(-TICK_LENGTH - 3, position, label, label_colour, "end")
                for position, label in _thin_labels(
                    y, self.y_ticks, lambda _: _LABEL_HEIGHT * line_height
                )
            ),
            *(
                create_title((k + 0.5) * line_height - self.margin, title_y, line, is_vertical=True)
                for k, line in enumerate(self.y_title_lines)
            ),
        ]
        if self.has_x_labels:
            label_y = height + get_label_offset(line_height)
            gap = _LABEL_GAP * line_height
            items += (
                TextItem(position, label_y, label, label_colour, "middle")
                for position, label in _thin_labels(
                    x, self.x_ticks, lambda text: metrics.measure_width(text) + gap
                )
                if metrics.measure_width(label) / 2
                < min(position + self.margin, width + _MAX_LABEL_OVERHANG - position)
            )
            items += (
                create_title(width / 2, label_y + 1 + k * line_height, line)
                for k, line in enumerate(self.x_title_lines, 1)
            )
        return PixelGroup(items)

    def _compute_tick_pixels(self) -> tuple[FloatArray, FloatArray]:
        x, y = (np.array([value for value, _ in ticks]) for ticks in (self.x_ticks, self.y_ticks))
        return self.viewport.to_pixels(x, y)


def get_label_offset(line_height: float) -> float:
    """Return how far the middle of an x label is below the axis, clear of the lowest y label."""
    return max(TICK_LENGTH + 1 + line_height / 2, _LABEL_HEIGHT * line_height)


def _thin_labels(
    pixels: FloatArray, ticks: Sequence[Tick], measure_extent: Callable[[str], float]
) -> list[tuple[float, str]]:
    """Return the pixel and label of every k-th tick, for the least k at which none overlap.

    A tick at zero keeps its label, unless that would be the only one and so give no scale.
    """
    extents = np.array([measure_extent(label) for _, label in ticks])
    anchor = next((index for index, (value, _) in enumerate(ticks) if not value), 0)
    selections = [np.arange(anchor % k, len(ticks), k) for k in range(1, len(ticks) + 1)]
    if len(ticks) > 2:
        selections.append(np.array([0, len(ticks) - 1]))
    for indices in sorted(selections, key=lambda selection: len(selection) < 2):
        min_distances = (extents[indices[1:]] + extents[indices[:-1]]) / 2
        if (abs(np.diff(pixels[indices])) >= min_distances).all():
            return [(float(pixels[index]), ticks[index][1]) for index in indices.tolist()]
    return []


def _to_segments(lines: Sequence[Sequence[float]]) -> Segments:
    x0, y0, x1, y1 = np.array(lines, np.float64).reshape(-1, 4).T
    return x0, y0, x1, y1
