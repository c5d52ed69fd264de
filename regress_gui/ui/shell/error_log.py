"""The log of unexpected errors. On Windows, a GUI program has no standard error."""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QTimer

from regress_gui.i18n.messages import tr
from regress_gui.ui.files.autosave import get_data_directory
from regress_gui.version import VERSION


def get_log_path() -> Path:
    return get_data_directory() / "errors.log"


def _log_error(error: BaseException) -> None:
    logger = logging.Logger("regress_gui")
    if sys.stderr is not None:
        logger.addHandler(logging.StreamHandler())
    with suppress(OSError):  # the notice still shows the error
        get_log_path().parent.mkdir(0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(
            get_log_path(), maxBytes=500_000, backupCount=1, encoding="utf-8"
        )
        handler.setFormatter(logging.Formatter(f"%(asctime)s regress-gui {VERSION}: %(message)s"))
        logger.addHandler(handler)
    logger.error("Unexpected error", exc_info=error)
    for open_handler in logger.handlers:
        open_handler.close()


def install_exception_hook(show_error: Callable[[str], None]) -> None:
    """Log and show unhandled exceptions, which Qt would only print."""
    reported: set[str] = set()

    def handle_exception(
        error_type: type[BaseException], error: BaseException, traceback: TracebackType | None
    ) -> None:
        if issubclass(error_type, KeyboardInterrupt):
            QCoreApplication.exit(130)  # the recovery copy stays
            return
        _log_error(error.with_traceback(traceback))
        text = tr(
            "Unexpected error ({name}: {error}). Save your work. The Help menu opens the log.",
            name=error_type.__name__,
            error=error,
        )
        # Deferred, as this may be inside a paint; and once, as showing it can raise it again.
        if text not in reported:
            reported.add(text)
            QTimer.singleShot(0, lambda: show_error(text))
            QTimer.singleShot(10_000, reported.clear)

    sys.excepthook = handle_exception
