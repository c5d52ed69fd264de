"""The contour plot of SSE, on which every point is a line. Dragging moves the manual line."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen

from regress_gui.i18n.messages import tr
from regress_gui.present.explain.contours import Contour, ContourMap
from regress_gui.present.explain.sse_surface import Line
from regress_gui.present.plot.display import Marker
from regress_gui.present.plot.theme import GROUP_SHAPES
from regress_gui.present.plot.traces import Trace
from regress_gui.ui.explain.handles import get_handle_marker, get_manual_colour
from regress_gui.ui.explain.manual_line import ManualLine
from regress_gui.ui.plot.chart import Chart
from regress_gui.ui.plot.keyboard_input import ARROWS
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.widgets.appearance import blend_colours

_SHADED = 7
_CLEARANCE = 32  # pixels between a label and the user's line


class ContourPlot(Chart):
    """With the best-fit line hidden, it shows only the manual line and its descent direction."""

    def __init__(self, manual_line: ManualLine) -> None:
        super().__init__()
        self.setAccessibleName(tr("SSE contour plot"))
        self.setAccessibleDescription(
            tr("The arrow keys move your line across the contours of SSE.")
        )
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.contour_map: ContourMap | None = None
        self._manual_line = manual_line
        self._range_key: object = None
        self._drag_start_line: Line | None = None
        self._contours: tuple[object, list[Contour]] = None, []

    def show_contours(self, contour_map: ContourMap) -> None:
        """Show `contour_map`, keeping the axes while they still fit, and always during a drag."""
        self.contour_map, line, hidden = (
            contour_map,
            self._manual_line.line,
            self._manual_line.workspace.is_line_hidden,
        )
        self.set_axes(*contour_map.axes)
        centre = line if hidden else contour_map.surface.best_line
        requested = contour_map.compute_ranges(line, centre)
        inside = self.plot_viewport.contains_points(
            *np.array([contour_map.to_point(line), contour_map.to_point(centre)]).T
        )
        pairs = zip(requested, (self.plot_viewport.x, self.plot_viewport.y), strict=True)
        is_too_wide = any(
            current[1] - current[0] > 4 * (bounds[1] - bounds[0]) for bounds, current in pairs
        )
        range_key = contour_map.pivot, hidden
        if self._drag_start_line is None and (
            range_key != self._range_key or is_too_wide or not inside.all()
        ):
            self._range_key = range_key
            self.set_ranges(*requested)
        self.redraw()

    def draw(self, plot_painter: PlotPainter) -> None:
        contour_map, theme = self.contour_map, self.theme
        if contour_map is None:
            return
        if self._manual_line.workspace.is_line_hidden:
            super().draw(plot_painter)
            plot_painter.draw_caption(
                tr("The contours are hidden too"), QPointF(self.plot_viewport.width / 2, 2)
            )
        else:
            self._draw_contours(plot_painter, contour_map)
            m, height = np.array([contour_map.to_point(contour_map.surface.best_line)]).T
            plot_painter.draw_markers(
                m, height, Marker(5.5, theme.line, theme.background, 1, GROUP_SHAPES[-1])
            )
        point = contour_map.to_point(self._manual_line.line)
        if direction := contour_map.compute_descent_direction(
            self._manual_line.line, self.pixel_size
        ):
            _draw_arrow(
                plot_painter,
                plot_painter.to_point(*point),
                QPointF(direction[0], -direction[1]) * plot_painter.zoom,
            )
        m, height = np.array([point]).T
        plot_painter.draw_markers(m, height, get_handle_marker(theme))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self.to_plot_pixels(event.position())
        if event.button() == Qt.MouseButton.LeftButton and self.contains_pixel(position):
            self._drag_start_line = self._manual_line.line
            self._move_to(position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_start_line is not None:
            self._move_to(self.to_plot_pixels(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_start_line = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape and self._drag_start_line is not None:
            self._manual_line.set_line(self._drag_start_line)
            self._drag_start_line = None
        elif key in ARROWS and self.contour_map is not None:
            step = 12 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 3
            (m, height), (step_x, step_y) = (
                self.contour_map.to_point(self._manual_line.line),
                ARROWS[key],
            )
            m, height = (
                m + step * step_x * self.pixel_size[0],
                height - step * step_y * self.pixel_size[1],
            )
            self._manual_line.set_line(self.contour_map.snap_line(m, height, self.pixel_size))
        else:
            event.ignore()

    def _move_to(self, position: QPointF) -> None:
        if self.contour_map is not None:
            point = self.to_plot_coordinates(self.clamp_pixel(position))
            self._manual_line.set_line(self.contour_map.snap_line(*point, self.pixel_size))

    def _draw_contours(self, plot_painter: PlotPainter, contour_map: ContourMap) -> None:
        if self._contours[0] != (
            key := (contour_map.surface, contour_map.pivot, self.plot_viewport.x)
        ):
            self._contours = key, contour_map.compute_contours(self.plot_viewport.x)
        contours, theme = self._contours[1], self.theme
        for k, contour in reversed(list(enumerate(contours[:_SHADED]))):
            shade = blend_colours(theme.background, theme.point, 0.5 * (1 - k / _SHADED) ** 1.6)
            plot_painter.draw_band(contour.m, (contour.low, contour.high), shade)
        for contour in contours:
            outline = (
                np.append(contour.m, contour.m[::-1]),
                np.append(contour.low, contour.high[::-1]),
            )
            plot_painter.draw_line(
                Trace(*outline, is_straight=False),
                blend_colours(theme.background, theme.point, 0.55),
                0.9,
            )
        manual_point = plot_painter.to_point(*contour_map.to_point(self._manual_line.line))
        half = plot_painter.painter.fontMetrics().height() / 2
        for k, contour in enumerate(contours):
            if contour.sse:
                # Alternate between the ends of the ellipses, where the labels have most space.
                position = plot_painter.to_point(contour.m[-(k % 2)], contour.low[-(k % 2)])
                if (
                    self.contains_pixel(position)
                    and (position - manual_point).manhattanLength() > _CLEARANCE
                ):
                    plot_painter.draw_caption(contour.sse, position - QPointF(0, half + 2))


def _draw_arrow(plot_painter: PlotPainter, start: QPointF, direction: QPointF) -> None:
    pen = QPen(
        QColor(get_manual_colour(plot_painter.theme)),
        2.5 * plot_painter.zoom,
        c=Qt.PenCapStyle.RoundCap,
    )
    tip, normal = start + direction * 30, QPointF(-direction.y(), direction.x()) * 4.5
    plot_painter.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    plot_painter.painter.setPen(pen)
    for end in (start, tip - direction * 7 + normal, tip - direction * 7 - normal):
        plot_painter.painter.drawLine(end, tip)
