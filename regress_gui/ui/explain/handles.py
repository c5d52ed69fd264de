"""The manual line on the main plot, with its squared residuals and two handles that rotate it."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt

from regress_gui.core.data.arrays import FloatArray
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.sse_surface import Line, SseSurface
from regress_gui.present.plot.display import Marker
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.traces import Trace
from regress_gui.ui.explain.manual_line import ManualLine
from regress_gui.ui.explain.squares import draw_squares, get_fitted_points
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import Drag, Overlay
from regress_gui.ui.plot.painter import PlotPainter

_HIT_RADIUS = 12
_LINE_HIT_RADIUS = 6
_INSET = 0.12
_MIN_HANDLE_DISTANCE = 10  # pixels, so that the line never becomes vertical

_Point = tuple[float, float]


def get_manual_colour(theme: Theme) -> str:
    return theme.get_colour(2)


def get_handle_marker(theme: Theme) -> Marker:
    return Marker(6.5, theme.background, get_manual_colour(theme), 3)


class ManualLineOverlay(Overlay):
    """The handles stay where they were dropped if that is in view, or move along the line."""

    def __init__(self, canvas: Canvas, manual_line: ManualLine) -> None:
        self._canvas, self._manual_line = canvas, manual_line
        self._handle_x: list[float] = []
        manual_line.changed.connect(canvas.redraw)

    def get_positions(self) -> list[_Point]:
        """Return the handles' plot coordinates; empty if the line is out of view."""
        surface, viewport = self._manual_line.surface, self._canvas.plot_viewport
        if surface is None:
            return []
        x = np.array(self._handle_x)
        if not (len(x) and viewport.contains_points(x, self._evaluate_line(surface, x)).all()):
            (left, right), (start, end) = (
                viewport.x,
                self._evaluate_line(surface, np.array(viewport.x)),
            )
            fractions = np.array([0.0, 1.0])
            if start != end:
                fractions = np.sort((np.array(viewport.y) - start) / (end - start)).clip(0, 1)
            x = left + (right - left) * (fractions + np.diff(fractions) * [_INSET, -_INSET])
        y = self._evaluate_line(surface, x)
        return (
            list(zip(x.tolist(), y.tolist(), strict=True))
            if viewport.contains_points(x, y).all()
            else []
        )

    def draw_under(self, plot_painter: PlotPainter) -> None:
        surface, is_rising = self._manual_line.surface, self._manual_line.line.m >= 0
        if surface is not None and (points := get_fitted_points(self._canvas)) is not None:
            fitted_y = self._evaluate_line(surface, points.x)
            draw_squares(
                plot_painter,
                points,
                fitted_y,
                is_rising=is_rising,
                colour=get_manual_colour(plot_painter.theme),
            )

    def draw(self, plot_painter: PlotPainter) -> None:
        manual_line, surface, theme = (
            self._manual_line,
            self._manual_line.surface,
            plot_painter.theme,
        )
        if surface is None or self._canvas.projection is None:
            return
        colour, bounds = get_manual_colour(theme), np.array(plot_painter.viewport.x)
        plot_painter.draw_line(
            Trace(bounds, self._evaluate_line(surface, bounds), is_straight=True), colour, 2.5
        )
        if positions := self.get_positions():
            x, y = np.array(positions).T
            plot_painter.draw_markers(x, y, get_handle_marker(theme))
        manual_sse, minimum_sse = surface.format_sse_pair(manual_line.line)
        phrases = [tr("Your SSE = {manual_sse}", manual_sse=manual_sse)]
        if not manual_line.workspace.is_line_hidden:
            phrases.append(tr("minimum = {minimum_sse}", minimum_sse=minimum_sse))
        if not positions:
            phrases.append(tr("(your line is out of view)"))
        below = plot_painter.viewport.height - plot_painter.painter.fontMetrics().height() - 10
        anchor = QPointF(plot_painter.viewport.width / 2, below)
        plot_painter.draw_caption("     ".join(phrases), anchor, theme.text)

    def get_handle_cursor(self, position: QPointF) -> Qt.CursorShape | None:
        if self._is_on_handle(position):
            return Qt.CursorShape.SizeAllCursor
        return Qt.CursorShape.OpenHandCursor if self._is_on_line(position) else None

    def start_handle_drag(self, position: QPointF) -> Drag:
        positions, line = self.get_positions(), self._manual_line.line
        if self._is_on_handle(position):
            fixed = positions[int(np.argmax(self._compute_distances(position)))]
            return _LineDrag(self._manual_line, partial(self._rotate_line, fixed))
        self._handle_x = [x for x, _ in positions]
        return _LineDrag(self._manual_line, partial(self._shift_line, line, position))

    def _is_on_handle(self, position: QPointF) -> bool:
        distance = min(self._compute_distances(position), default=np.inf)
        return distance <= _HIT_RADIUS * self._canvas.zoom

    def _is_on_line(self, position: QPointF) -> bool:
        """Return whether `position` is on the line and on no point, which has priority."""
        if not (positions := self.get_positions()):
            return False
        (x0, x1), (y0, y1) = self._canvas.plot_viewport.to_pixels(*np.array(positions).T)
        area = abs((x1 - x0) * (position.y() - y0) - (y1 - y0) * (position.x() - x0))
        is_near = area < _LINE_HIT_RADIUS * self._canvas.zoom * math.hypot(x1 - x0, y1 - y0)
        return bool(is_near) and self._canvas.find_row_at(position) is None

    def _shift_line(self, line: Line, start: QPointF, to: QPointF) -> None:
        """Move `line` by the offset from `start` to `to`, keeping its slope."""
        canvas, surface = self._canvas, self._manual_line.surface
        if surface is not None:
            (x0, y0), (x1, y1) = map(canvas.to_plot_coordinates, (start, canvas.clamp_pixel(to, 4)))
            y = line.evaluate_at(surface.to_x(x0)) + y1 - y0
            self._manual_line.set_line(
                Line.from_point(line.m, surface.to_x(x1), y, 0, 0.7 * canvas.pixel_size[1])
            )

    def _rotate_line(self, fixed: _Point, to: QPointF) -> None:
        """Rotate the line about the `fixed` handle so that it passes through `to`."""
        canvas, surface = self._canvas, self._manual_line.surface
        x, y = canvas.to_plot_coordinates(canvas.clamp_pixel(to, 4))
        pixel_width, pixel_height = canvas.pixel_size
        if surface is not None and abs(x - fixed[0]) >= _MIN_HANDLE_DISTANCE * pixel_width:
            run = surface.to_x(x) - surface.to_x(fixed[0])
            self._handle_x = sorted([x, fixed[0]])
            m = (y - fixed[1]) / run
            self._manual_line.set_line(
                Line.from_point(
                    m, surface.to_x(fixed[0]), fixed[1], pixel_height / abs(run), 0.7 * pixel_height
                )
            )

    def _evaluate_line(self, surface: SseSurface, x: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return self._manual_line.line.evaluate_at(surface.to_x(x)).clip(-1e300, 1e300)

    def _compute_distances(self, position: QPointF) -> list[float]:
        pixels = (
            self._canvas.plot_viewport.to_pixels(np.array(x), np.array(y))
            for x, y in self.get_positions()
        )
        return [QLineF(position, QPointF(float(x), float(y))).length() for x, y in pixels]


class _LineDrag(Drag):
    def __init__(self, manual_line: ManualLine, move_line: Callable[[QPointF], None]) -> None:
        self._manual_line, self._move_line = manual_line, move_line
        self._initial_line = manual_line.line

    def move_to(self, to: QPointF) -> None:
        self._move_line(to)

    def cancel(self) -> None:
        self._manual_line.set_line(self._initial_line)
