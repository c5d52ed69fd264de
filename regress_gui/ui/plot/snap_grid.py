"""The grid that clicks and drags snap to. It is an aid to editing, so no export draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import ColumnType
from regress_gui.present.plot.axes import Axis, Range, Tick, round_up_step
from regress_gui.ui.plot.drags import Overlay
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.appearance import with_opacity

_MIN_AUTOMATIC_PIXELS, _MIN_DRAWN_PIXELS = 12, 4  # between neighbouring lines


@dataclass(frozen=True)
class SnapLines:
    """The grid along one axis, in plot coordinates: multiples of `step`, or else `ticks`."""

    step: float | None
    ticks: Sequence[float]

    def find_nearest(self, value: float) -> float:
        if self.step is None:
            return min(self.ticks, key=lambda tick: abs(tick - value), default=value)
        return value - math.remainder(value, self.step)

    def list_positions(self, bounds: Range, pixel_count: float) -> FloatArray:
        """Return the lines within `bounds`; only the ticks if the others would merge."""
        span = bounds[1] - bounds[0]
        if self.step is None or self.step / span * pixel_count < _MIN_DRAWN_PIXELS:
            return np.array(self.ticks)
        return self.find_nearest(bounds[0]) + self.step * np.arange(int(span / self.step) + 2)


def compute_snap_lines(plot: PointPlot) -> tuple[SnapLines, SnapLines]:
    """Return the grid of `plot` along x and along y."""
    layout, steps, pixel_size = plot.axes_layout, plot.workspace.snap_steps, plot.pixel_size
    return (
        _compute_axis_lines(plot.x_axis, layout.x_ticks, steps[0], pixel_size[0]),
        _compute_axis_lines(plot.y_axis, layout.y_ticks, steps[1], pixel_size[1]),
    )


def _compute_axis_lines(
    axis: Axis, ticks: Sequence[Tick], step: float | None, pixel: float
) -> SnapLines:
    positions = [position for position, _ in ticks]
    if axis.is_log:
        step = None
    elif step is None and axis.column_type is ColumnType.NUMBER and len(positions) > 1:
        step = _subdivide_step(positions[1] - positions[0], _MIN_AUTOMATIC_PIXELS * pixel)
    return SnapLines(step, positions)


def _subdivide_step(tick_step: float, min_step: float) -> float:
    """Return the smallest round step from `min_step` that divides `tick_step`, or `tick_step`."""
    step = round_up_step(min_step)[0]
    while step < 1.001 * tick_step:
        if abs(math.remainder(tick_step, step)) < 0.001 * step:
            return step
        step = round_up_step(1.5 * step)[0]
    return tick_step


def snap_to_grid(plot: PointPlot, position: QPointF) -> QPointF:
    """Return the pixel position of the grid crossing that is nearest `position`."""
    pairs = zip(compute_snap_lines(plot), plot.to_plot_coordinates(position), strict=True)
    x, y = (np.array(lines.find_nearest(value)) for lines, value in pairs)
    return QPointF(*map(float, plot.plot_viewport.to_pixels(x, y)))


class SnapGridOverlay(Overlay):
    def __init__(self, plot: PointPlot) -> None:
        self._plot = plot

    def draw_under(self, plot_painter: PlotPainter) -> None:
        if not self._plot.workspace.snaps_to_grid:
            return
        (x_lines, y_lines), viewport = compute_snap_lines(self._plot), plot_painter.viewport
        colour = with_opacity(plot_painter.theme.muted, 0.12)
        x = x_lines.list_positions(viewport.x, viewport.width)
        bottom, top = (np.full(len(x), bound) for bound in viewport.y)
        plot_painter.draw_segments((x, bottom, x, top), colour)
        y = y_lines.list_positions(viewport.y, viewport.height)
        left, right = (np.full(len(y), bound) for bound in viewport.x)
        plot_painter.draw_segments((left, y, right, y), colour)
