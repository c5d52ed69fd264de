"""Recognize a click that only activates the window or closes a menu."""

import math
import time

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication, QWidget

_ACTIVATION_SECONDS = 0.15  # the window system activates the window just before it sends the press


class ClickGuard(QObject):
    """Follows the activation of the window of `widget`."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self._widget = widget
        self._was_deactivated = False
        self._activation_time = -math.inf
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._activation_time = time.monotonic()
        elif event.type() == QEvent.Type.WindowDeactivate:
            # After one of our own dialogs or menus, the focus returns without a click.
            active = QApplication.activeWindow()
            is_popup = active is not None and active.windowType() == Qt.WindowType.Popup
            self._was_deactivated = not is_popup and QApplication.activeModalWidget() is None
        return False

    def consume_press(self) -> bool:
        """Return whether the current press is for the window or a menu, and not for the plot."""
        is_recent = time.monotonic() - self._activation_time < _ACTIVATION_SECONDS
        is_activating = self._was_deactivated and (is_recent or not self._widget.isActiveWindow())
        self._was_deactivated = False
        if (popup := QApplication.activePopupWidget()) is not None:
            popup.close()
        return is_activating or popup is not None
