"""Residuals drawn as the squares that least squares adds up."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from regress_gui.core.data.arrays import FloatArray
from regress_gui.present.plot.projection import HOLLOW, Points
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.appearance import with_opacity

_FULL_OPACITY_COUNT = 10
_MAX_SQUARES = 300
_MAX_FILLED_AREA = 1.5e6  # pixels, of which more could not be shaded within a frame


def get_fitted_points(plot: PointPlot) -> Points | None:
    """Return the visible points of the active series; None if they are drawn as a raster."""
    points, scene = plot.markers, plot.workspace.scene
    if points is None or plot.is_dense:
        return None
    is_active = points.group == scene.active_index - scene.first_index
    return points.take_rows((points.style != HOLLOW) & is_active)


def draw_squares(
    plot_painter: PlotPainter, points: Points, fitted_y: FloatArray, *, is_rising: bool, colour: str
) -> None:
    """Draw a square on each residual, on the side away from the line."""
    opacity = min(_FULL_OPACITY_COUNT / max(len(fitted_y), 1), 1) ** 0.7
    if len(fitted_y) <= _MAX_SQUARES:
        pixel_x, top = plot_painter.to_pixels(points.x, points.y)
        _, bottom = plot_painter.to_pixels(points.x, fitted_y)
        sides = np.abs(bottom - top)
        left = np.where((top < bottom) == is_rising, pixel_x - sides, pixel_x)
        boxes = np.column_stack([left, np.minimum(top, bottom), sides, sides])
        boxes = np.floor(boxes[np.isfinite(boxes).all(axis=1)])
        painter = plot_painter.painter
        is_filled = (sides**2).sum() * painter.device().devicePixelRatioF() ** 2 < _MAX_FILLED_AREA
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, on=False)
        painter.setPen(with_opacity(colour, 0.6 * opacity**0.5))
        fill = with_opacity(colour, 0.16 * opacity)
        painter.setBrush(fill if is_filled or len(fitted_y) < 8 else Qt.BrushStyle.NoBrush)
        painter.drawRects([QRectF(*box) for box in boxes.tolist()])
    plot_painter.draw_segments(
        (points.x, points.y, points.x, fitted_y), with_opacity(colour, 0.3 + 0.5 * opacity)
    )
