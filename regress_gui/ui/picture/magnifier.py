"""The enlarged picture around the mouse. It is outside the plot, so that it covers no marker."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from regress_gui.ui.picture.overlay import PictureOverlay
from regress_gui.ui.widgets.appearance import get_current_theme

_SIZE, _MAGNIFICATION = 68, 4


class Magnifier(QWidget):
    def __init__(self, overlay: PictureOverlay) -> None:
        super().__init__()
        self._overlay = overlay
        self.setFixedSize(_SIZE, _SIZE)
        overlay.on_mouse_moved = self.update

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._overlay.draw_magnified(painter, QPointF(_SIZE, _SIZE) / 2, _MAGNIFICATION)
            painter.setPen(get_current_theme().muted)
            painter.drawRect(0, 0, _SIZE - 1, _SIZE - 1)
