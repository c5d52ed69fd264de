"""Progress reporting and cancellation."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the completed fraction, from 0 to 1. It may raise `Cancelled`."""


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


def ignore_progress(_fraction: float) -> None:
    """Discard a progress report."""


def scale_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return a callback that maps a stage's 0 to 1 onto `start` to `end` of `progress`."""
    return lambda fraction: progress(start + fraction * (end - start))
