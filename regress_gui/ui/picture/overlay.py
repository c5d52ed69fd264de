"""The picture under the plot, and the marks of its calibration."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QTransform

from regress_gui.core.document.digitizing import (
    get_picture_columns,
    round_to_resolution,
    set_calibration,
)
from regress_gui.core.document.picture import MARK_COUNT, Picture, Pixel
from regress_gui.files.images import decode_image
from regress_gui.i18n.messages import tr
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import BoxDrag, Drag, Overlay
from regress_gui.ui.plot.painter import PlotPainter
lazy from regress_gui.core.images.markers import SearchBox, find_marker

MARK_NAMES = ("x₁", "x₂", "y₁", "y₂")
_HIT_RADIUS = 7


class PictureOverlay(Overlay):
    """Takes the clicks until the calibration has its marks, and the gesture that `on_box` or
    `on_marker` awaits.
    """

    def __init__(self, canvas: Canvas, on_mark_placed: Callable[[int], None]) -> None:
        self._canvas = canvas
        self._workspace = canvas.workspace
        self._on_mark_placed = on_mark_placed
        self.on_box: Callable[[SearchBox], None] | None = None
        self.on_marker: Callable[[float, float], None] | None = None
        self.on_mouse_moved: Callable[[], None] = lambda: None
        self._image: tuple[bytes, QImage] = b"", QImage()
        self._mouse: QPointF | None = None
        canvas.overlays.append(self)
        canvas.mouse_input.snap_to_marker = self._snap_to_marker

    @property
    def picture(self) -> Picture | None:
        """The document's picture, if the plot has its axes."""
        document, canvas = self._workspace.document, self._canvas
        picture, model = document.picture, self._workspace.model
        if (
            picture is None
            or (*model.x, model.y) != get_picture_columns(document)
            or not self._workspace.scene.is_direct
        ):
            return None
        return (
            picture
            if (picture.calibration.log_x, picture.calibration.log_y)
            == (canvas.x_axis.is_log, canvas.y_axis.is_log)
            else None
        )

    def get_transform(self, picture: Picture) -> QTransform:
        """Return the map from the picture's pixels to the plot's."""
        x, y, _ = picture.calibration.compute_matrix() @ np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
        (x0, x1, x2), (y0, y1, y2) = self._canvas.plot_viewport.to_pixels(x, y)
        return QTransform(x1 - x0, y1 - y0, x2 - x0, y2 - y0, x0, y0)

    def to_picture_pixel(self, picture: Picture, position: QPointF) -> Pixel:
        point = self.get_transform(picture).inverted()[0].map(position)
        return point.x(), point.y()

    def draw_under(self, plot_painter: PlotPainter) -> None:
        if (picture := self.picture) is not None:
            self._draw_image(
                plot_painter.painter,
                picture,
                self.get_transform(picture),
                0.55 if picture.is_calibrated else 1,
            )

    def draw(self, plot_painter: PlotPainter) -> None:
        if (picture := self.picture) is None:
            return
        painter = plot_painter.painter
        transform = self.get_transform(picture)
        theme = plot_painter.theme
        for index, mark in enumerate(picture.draft.marks):
            position = transform.map(QPointF(*mark))
            _draw_cross(painter, position, theme.mouse)
            painter.drawText(position + QPointF(5, 17 if index < 2 else -7), MARK_NAMES[index])

    def draw_magnified(self, painter: QPainter, centre: QPointF, scale: float) -> None:
        """Draw the picture enlarged by `scale`, with the position of the mouse at `centre`."""
        if (picture := self.picture) is not None and self._mouse is not None:
            offset = centre - self._mouse * scale
            enlargement = QTransform(scale, 0, 0, scale, offset.x(), offset.y())
            self._draw_image(painter, picture, self.get_transform(picture) * enlargement, 1)
        _draw_cross(painter, centre, self._canvas.theme.mouse)

    def get_handle_cursor(self, position: QPointF) -> Qt.CursorShape | None:
        if (picture := self.picture) is None:
            return None
        self.set_mouse(position)
        if self.on_box or self.on_marker or len(picture.draft.marks) < MARK_COUNT:
            return Qt.CursorShape.CrossCursor
        return None if self._find_mark(picture, position) is None else Qt.CursorShape.SizeAllCursor

    def start_handle_drag(self, position: QPointF) -> Drag:
        if (picture := self.picture) is None:
            return Drag()
        if (on_box := self.on_box) is not None:
            self.on_box, inverse = None, self.get_transform(picture).inverted()[0]
            return BoxDrag(
                position,
                lambda rectangle: on_box(cast(SearchBox, inverse.mapRect(rectangle).getCoords())),
            )
        if (on_marker := self.on_marker) is not None:
            self.on_marker = None
            return _MarkDrag(
                self, position, lambda end: on_marker(*self._read_marker(picture, end))
            )
        count = len(picture.draft.marks)
        index = count if count < MARK_COUNT else self._find_mark(picture, position) or 0
        return _MarkDrag(self, position, lambda end: self._place_mark(picture, index, end))

    def set_mouse(self, position: QPointF) -> None:
        self._mouse = position
        self.on_mouse_moved()

    def _place_mark(self, picture: Picture, index: int, position: QPointF) -> None:
        marks = picture.draft.marks
        draft = replace(
            picture.draft,
            marks=(*marks[:index], self.to_picture_pixel(picture, position), *marks[index + 1 :]),
        )
        self._workspace.apply_edit(
            tr("Calibrate"), lambda document: set_calibration(document, draft)
        )
        self._on_mark_placed(index)

    def _find_mark(self, picture: Picture, position: QPointF) -> int | None:
        distances = [
            (self.get_transform(picture).map(QPointF(*mark)) - position).manhattanLength()
            for mark in picture.draft.marks
        ]
        is_hit = min(distances) <= _HIT_RADIUS and not self._workspace.is_locked
        return distances.index(min(distances)) if is_hit else None

    def _snap_to_marker(self, position: QPointF) -> tuple[float, float] | None:
        return None if (picture := self.picture) is None else self._read_marker(picture, position)

    def _read_marker(self, picture: Picture, position: QPointF) -> tuple[float, float]:
        """Return the values at the centre of the marker at `position`, or else at `position`."""
        pixel = self.to_picture_pixel(picture, position)
        marker = find_marker(decode_image(picture.data), pixel)
        is_on_marker = (
            marker is not None and math.dist(marker.centre, pixel) <= 1.5 * marker.radius + 1
        )
        x, y = round_to_resolution(
            picture.calibration, np.array([marker.centre if marker and is_on_marker else pixel]).T
        )
        return float(x[0]), float(y[0])

    def _draw_image(
        self, painter: QPainter, picture: Picture, transform: QTransform, opacity: float
    ) -> None:
        if self._image[0] is not picture.data:
            pixels = decode_image(picture.data)
            image = QImage(
                pixels.data,
                picture.width,
                picture.height,
                3 * picture.width,
                QImage.Format.Format_RGB888,
            )
            self._image = picture.data, image.convertToFormat(QImage.Format.Format_RGB32)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.setOpacity(opacity)
        painter.setTransform(transform, combine=True)
        painter.drawImage(0, 0, self._image[1])
        painter.restore()


class _MarkDrag(Drag):
    """The magnifier follows the mouse, and the mark goes where the button is released."""

    def __init__(
        self, overlay: PictureOverlay, start: QPointF, on_released: Callable[[QPointF], None]
    ) -> None:
        self._overlay, self._position, self._on_released = overlay, start, on_released

    def move_to(self, to: QPointF) -> None:
        self._position = to
        self._overlay.set_mouse(to)

    def commit_drag(self) -> None:
        self._on_released(self._position)

    def draw(self, plot_painter: PlotPainter) -> None:
        _draw_cross(plot_painter.painter, self._position, plot_painter.theme.mouse)


def _draw_cross(painter: QPainter, centre: QPointF, colour: str) -> None:
    painter.setPen(QPen(QColor(colour), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for arm in (QPointF(7, 0), QPointF(0, 7)):
        painter.drawLine(centre - arm, centre + arm)
