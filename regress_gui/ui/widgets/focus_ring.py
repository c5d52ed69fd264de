"""An outline around the focused widget. Qt's own is too faint on a dark background."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QRegion
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QMenuBar, QWidget

from regress_gui.ui.widgets.appearance import get_current_theme

_WIDTH = 2


class FocusRing(QWidget):
    """It covers the edge of its parent until that loses the focus."""

    def __init__(self, target: QWidget) -> None:
        super().__init__(target)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._target = target
        target.installEventFilter(self)
        self._cover_target()
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._cover_target()
        elif event.type() == QEvent.Type.FocusOut and not self._target.hasFocus():
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), get_current_theme().point)

    def _cover_target(self) -> None:
        width = _WIDTH
        if isinstance(self._target, QAbstractButton):  # whose text may reach its edge
            width = 1
        rect = self._target.rect()
        self.setGeometry(rect)
        self.setMask(QRegion(rect) - QRegion(rect.adjusted(width, width, -width, -width)))


class FocusTracker(QObject):
    """Outlines each widget of `window` and its dialogs that gets the focus from the keyboard."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._outline_widget)

    def _outline_widget(self, _old: QWidget | None, new: QWidget | None) -> None:
        if (
            new is not None
            and not isinstance(new, QMenu | QMenuBar)
            and new.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
            and QApplication.mouseButtons() == Qt.MouseButton.NoButton
            and not any(ring.isVisible() for ring in new.findChildren(FocusRing))
        ):
            FocusRing(new)
