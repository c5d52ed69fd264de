"""Lay out the plots of a figure, and render each as SVG: its axes and its display list."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.document.figure import FigureStyle
from regress_gui.present.formatting.text import wrap_markup
from regress_gui.present.plot.axes import Axis, Range, Tick
from regress_gui.present.plot.axes_layout import TICK_LENGTH, AxesLayout
from regress_gui.present.plot.display import FONT_UNITS, Item
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport
from regress_gui.report.figure import svg
from regress_gui.report.figure.items import METRICS, render_items

_RIGHT_MARGIN = 18.0
_PANEL_GAP = 12.0  # the height of a tick label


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
        if len(best_ticks) >= 3:
            return best_ticks
        for k in range(1, 6):
            ticks = axis.compute_ticks(self.x_range, self.width * 1.3**k, horizontal=True)
            gaps = np.diff([position for position, _ in ticks]) * (
                self.width / (self.x_range[1] - self.x_range[0])
            )
            max_label_width = max((svg.estimate_text_width(label) for _, label in ticks), default=0)
            if len(best_ticks) < min(len(ticks), 3) and (gaps > max_label_width + 4).all():
                best_ticks = ticks
        return best_ticks

    @cached_property
    def y_title_lines(self) -> list[str]:
        return wrap_title(self.y_axis.label, self.height + 30)

    @property
    def margin(self) -> float:
        """The width required by the y axis, its tick labels and its title."""
        max_label_width = max(
            (svg.estimate_text_width(label) for _, label in self.y_ticks), default=0
        )
        return len(self.y_title_lines) * METRICS.line_height + max_label_width + TICK_LENGTH + 12

    def create_viewport(self, pixel_ratio: float = 1.0) -> Viewport:
        size = round(self.width * pixel_ratio), round(self.height * pixel_ratio)
        return Viewport(self.x_range, self.y_range, *size, pixel_ratio)

    def render(
        self,
        items: Sequence[Item],
        style: FigureStyle,
        theme: Theme,
        clip_id: str,
        *,
        has_x_labels: bool = True,
    ) -> str:
        """Render the grid and the axes, then `items` clipped to the plot."""
        viewport, origin = self.create_viewport(), (self.left, self.top)
        layout = AxesLayout(
            viewport,
            self.left,
            self.x_ticks,
            self.y_ticks,
            wrap_title(self.x_axis.label, 0.8 * (self.left + self.width + _RIGHT_MARGIN)),
            self.y_title_lines,
            has_x_labels,
        )
        line_colour = theme.text if style.is_monochrome else theme.muted
        axes = layout.build_axes(METRICS, theme, line_colour, theme.text)
        area = svg.build_element(
            "rect", x=self.left, y=self.top, width=self.width, height=self.height
        )
        content = "\n".join(render_items(items, viewport, origin))
        return (
            "".join(render_items([layout.build_grid(style, theme), axes], viewport, origin))
            + svg.build_element("clipPath", area, id=clip_id)
            + svg.build_element("g", content, clip_path=f"url(#{clip_id})")
        )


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
    plot_width = round(max(width - _RIGHT_MARGIN - left, 20))
    return [replace(panel, left=left, width=plot_width) for panel in panels], height


def wrap_title(
    title: str, width: float, font_size: float = FONT_UNITS, max_lines: int = 2
) -> list[str]:
    """Wrap `title` to `width` pixels."""
    return wrap_markup(title, svg.count_fitting_cells(width, font_size), max_lines)
