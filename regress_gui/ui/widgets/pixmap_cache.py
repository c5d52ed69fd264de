"""Keep what a widget painted, for as long as everything that it depends on is unchanged."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QWidget


class PixmapCache:
    def __init__(self, widget: QWidget) -> None:
        self._widget, self._pixmap = widget, QPixmap()
        self._key: object = None

    def draw_pixmap(
        self, painter: QPainter, key: object, background: QColor, paint: Callable[[QPainter], None]
    ) -> None:
        """Cover the widget with what `paint` draws, which runs if `key` or the style changed."""
        widget = self._widget
        pixel_ratio, font = widget.devicePixelRatioF(), painter.font()
        size = (widget.size().toSizeF() * pixel_ratio).toSize()
        if (key := (key, size, pixel_ratio, font, background)) != self._key:
            if self._pixmap.size() != size:
                self._pixmap = QPixmap(size)
            self._pixmap.setDevicePixelRatio(pixel_ratio)
            self._pixmap.fill(background)
            with QPainter(self._pixmap) as pixmap_painter:
                pixmap_painter.setFont(font)
                paint(pixmap_painter)
            self._key = key
        painter.drawPixmap(0, 0, self._pixmap)
