"""Timers for debouncing and polling."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


def create_timer(
    parent: QObject,
    on_timeout: Callable[[], object],
    interval_ms: int = 0,
    *,
    repeats: bool = False,
) -> QTimer:
    """Create a stopped timer, which fires once for each start unless it `repeats`."""
    timer = QTimer(parent, singleShot=not repeats, interval=interval_ms)
    timer.timeout.connect(on_timeout)
    return timer
