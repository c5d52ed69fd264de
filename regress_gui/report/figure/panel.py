"""Render one plot of a figure as SVG: its axes, around the items of its display list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.figure import FigureStyle
from regress_gui.present.formatting.text import split_scripts, wrap_text
from regress_gui.present.plot.axes import Axis, Range, Tick
from regress_gui.present.plot.display import Item
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport
from regress_gui.report.figure import svg
from regress_gui.report.figure.items import render_items

LINE_HEIGHT = 15.0
_TICK_LENGTH = 4.0


@dataclass(frozen=True)
class FigurePanel:
    """The plot area, in figure pixels, that shows `x_range` and `y_range`."""

    x_axis: Axis
    y_axis: Axis
    x_range: Range
    y_range: Range
    top: float
    height: float
    left: float = 0.0
    width: float = 1.0

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @cached_property
    def y_ticks(self) -> list[Tick]:
        """The y ticks: denser than on screen, and dense enough to give at least three."""
        axis = self.y_axis
        candidates = [
            axis.compute_ticks(self.y_range, self.height * 1.3**k, horizontal=False)
            for k in range(1, 8)
        ]
        return next((ticks for ticks in candidates if len(ticks) >= 3), candidates[0])

    @cached_property
    def x_ticks(self) -> list[Tick]:
        """The x ticks: denser than on screen if that is needed for three and the labels fit."""
        axis = self.x_axis
        best_ticks = axis.compute_ticks(self.x_range, self.width, horizontal=True)
        for k in range(1, 6 if len(best_ticks) < 3 else 1):
            ticks = axis.compute_ticks(self.x_range, self.width * 1.3**k, horizontal=True)
            gaps = np.diff([position for position, _ in ticks]) * (
                self.width / (self.x_range[1] - self.x_range[0])
            )
            max_label_width = max((svg.estimate_text_width(label) for _, label in ticks), default=0)
            if len(best_ticks) < min(len(ticks), 3) and (gaps > max_label_width + 4).all():
                best_ticks = ticks
        return best_ticks

    @cached_property
    def y_label(self) -> list[str]:
        return wrap_title(self.y_axis.label, self.height + 30)

    @property
    def margin(self) -> float:
        """The width required by the y axis, its tick labels and its title."""
        max_label_width = max(
            (svg.estimate_text_width(label) for _, label in self.y_ticks), default=0
        )
        return len(self.y_label) * LINE_HEIGHT + max_label_width + _TICK_LENGTH + 12

    def with_horizontal_bounds(self, left: float, right: float) -> FigurePanel:
        return replace(self, left=left, width=round(max(right - left, 20)))

    def create_viewport(self, pixel_ratio: float = 1.0) -> Viewport:
        size = round(self.width * pixel_ratio), round(self.height * pixel_ratio)
        return Viewport(self.x_range, self.y_range, *size, pixel_ratio)

    def to_pixels(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Convert plot coordinates `x` and `y` to figure pixels."""
        fraction_x, fraction_y = Viewport(self.x_range, self.y_range, 1, 1).to_pixels(x, y)
        with np.errstate(over="ignore"):
            return self.left + fraction_x * self.width, self.top + fraction_y * self.height

    def render_axes(self, show_x_labels: bool, style: FigureStyle, theme: Theme) -> str:
        """Render the grid, axes and labels; x tick labels only if `show_x_labels`."""
        x_ticks = self.x_ticks
        pixel_x, pixel_y = self.to_pixels(
            *(np.array([value for value, _ in ticks]) for ticks in (x_ticks, self.y_ticks))
        )
        left, bottom = self.left, self.bottom
        grid_path = (
            "".join(f"M{tick_x:.2f} {self.top:.2f}V{bottom:.2f}" for tick_x in pixel_x)
            * style.has_x_grid
        )
        grid_path += style.has_y_grid * "".join(
            f"M{left:.2f} {tick_y:.2f}h{self.width:.2f}" for tick_y in pixel_y
        )
        axis_path = f"M{left:.2f} {self.top:.2f}V{bottom:.2f}h{self.width:.2f}"
        axis_path += "".join(f"M{tick_x:.2f} {bottom:.2f}v{_TICK_LENGTH}" for tick_x in pixel_x)
        axis_path += "".join(f"M{left:.2f} {tick_y:.2f}h{-_TICK_LENGTH}" for tick_y in pixel_y)
        labels = [
            svg.build_text(label, left - _TICK_LENGTH - 3, position + 4, text_anchor="end")
            for position, (_, label) in zip(pixel_y.tolist(), self.y_ticks, strict=True)
        ]
        for k, line in enumerate(self.y_label):
            rotation = (
                f"translate({12 + k * LINE_HEIGHT} {self.top + self.height / 2:.2f}) rotate(-90)"
            )
            labels.append(svg.build_title(line, 0, 0, text_anchor="middle", transform=rotation))
        for position, (_, label) in zip(pixel_x.tolist(), x_ticks, strict=True):
            half_width = svg.estimate_text_width(label) / 2
            if show_x_labels and position + half_width < left + self.width + 17:
                labels.append(
                    svg.build_text(
                        label, position, bottom + _TICK_LENGTH + 13, text_anchor="middle"
                    )
                )
        return (
            svg.build_element("path", d=grid_path, stroke=theme.grid, fill="none")
            + svg.build_element(
                "path",
                d=axis_path,
                stroke=theme.text if style.is_monochrome else theme.muted,
                stroke_width=0.8,
                fill="none",
            )
            + svg.build_element("g", "".join(labels), fill=theme.text)
        )

    def render_content(self, items: Sequence[Item], clip_id: str) -> str:
        """Render `items`, clipped to the plot."""
        area = svg.build_element(
            "rect", x=self.left, y=self.top, width=self.width, height=self.height
        )
        content = "\n".join(render_items(items, self.create_viewport(), (self.left, self.top)))
        return svg.build_element("clipPath", area, id=clip_id) + svg.build_element(
            "g",
            content,
            clip_path=f"url(#{clip_id})",
        )


def wrap_title(
    title: str, width: float, font_size: float = svg.FONT_SIZE, max_lines: int = 2
) -> list[str]:
    """Wrap `title` to `width` pixels. One with subscripts or superscripts stays on one line."""
    if any(mark for _, mark in split_scripts(title)):
        return [title]
    return wrap_text(title, svg.count_fitting_cells(width, font_size), max_lines)
