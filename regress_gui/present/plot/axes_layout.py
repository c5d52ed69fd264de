"""The grid, axis lines, ticks, tick labels and axis titles of a plot, as display items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.figure import FigureStyle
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
        """Build all but the grid. An x tick label that the page would cut is omitted."""
        x, y = self._compute_tick_pixels()
        width, height, line_height = self.viewport.width, self.viewport.height, metrics.line_height
        lines = [
            (0.0, 0.0, 0.0, height),
            (0.0, height, width, height),
            *((p, height, p, height + TICK_LENGTH) for p in x),
            *((0.0, p, -TICK_LENGTH, p) for p in y),
        ]
        create_title = partial(TextItem, colour=theme.text, anchor="middle", has_markup=True)
        items: list[Item] = [
            SegmentsItem(_to_segments(lines), line_colour, width=0.8),
            *(
                TextItem(-TICK_LENGTH - 3, position, label, label_colour, "end")
                for position, (_, label) in zip(y, self.y_ticks, strict=True)
            ),
            *(
                create_title(
                    (k + 0.5) * line_height - self.margin, height / 2, line, is_vertical=True
                )
                for k, line in enumerate(self.y_title_lines)
            ),
        ]
        if self.has_x_labels:
            label_y = height + TICK_LENGTH + 1 + line_height / 2
            items += (
                TextItem(position, label_y, label, label_colour, "middle")
                for position, (_, label) in zip(x, self.x_ticks, strict=True)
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


def _to_segments(lines: Sequence[Sequence[float]]) -> Segments:
    x0, y0, x1, y1 = np.array(lines, np.float64).reshape(-1, 4).T
    return x0, y0, x1, y1
