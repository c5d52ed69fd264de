"""Process settings that keep the window responsive and stable."""

import gc
import os
import warnings
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QSettings, QTimer
from PySide6.QtGui import QFileOpenEvent

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.system import is_macos, set_switch_interval
from regress_gui.ui.shell.main_window import MainWindow
from regress_gui.ui.widgets.appearance import apply_scheme
from regress_gui.ui.widgets.timers import create_timer
lazy from regress_gui.core.diagnostics.checks import run_checks
lazy from regress_gui.files.reader import read_table

_SAMPLE_CSV = b"x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n"


def configure_process(app: QCoreApplication) -> None:
    if (scheme := str(QSettings().value("appearance", "System"))) != "System":
        apply_scheme(scheme)
    # The main thread asks for the GIL after this wait, which restarts whenever a worker's numpy
    # call drops and retakes it. So it must be shorter than the time between such calls.
    set_switch_interval(0.000_03)
    # Qt would share the painting of an image among cores, and wait for one that a worker has.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    # An overflow is shown as "undefined", so numpy's warning is redundant.
    warnings.simplefilter("ignore", RuntimeWarning)
    # A collection on a worker would destroy Qt objects there, so only this timer collects.
    gc.disable()
    create_timer(app, _collect_garbage, 1_000, repeats=True).start()


class FileOpenFilter(QObject):
    """Opens the files that macOS sends as events, when one is dropped on the Dock icon."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._window.opener.open_file(Path(event.file()))
            return True
        return False


def open_initial_document(window: MainWindow, file: Path | None) -> None:
    """Open `file` or recover unsaved work, and preload the heavy libraries on a worker."""
    if is_macos() and (app := QCoreApplication.instance()) is not None:
        app.installEventFilter(FileOpenFilter(window))
    if file is not None:
        window.opener.open_file(file)
    window.autosave.check_for_recovery(immediately=file is None)

    def preload_modules() -> None:
        window.workspace.jobs.start(
            "preloading",
            lambda _: _resolve_lazy_imports(),
            lambda _: gc.freeze(),  # these objects live as long as the process
        )

    gc.freeze()
    QTimer.singleShot(0 if file else 50, window, preload_modules)


def _resolve_lazy_imports() -> None:
    """Resolve the lazy imports that a first edit needs, by reading and fitting a few rows.

    Modules with labels must not be first imported by an export, which may use another language.
    """
    # A lazy import blocks those of other threads, so scipy, which a third point needs, is first.
    compute_t_critical(0.95, 1)
    run_checks(analyze_document(read_table(_SAMPLE_CSV).document).get_analysis())
    for name in ("regress_gui.core", "regress_gui.files", "regress_gui.present"):
        for module in walk_packages(import_module(name).__path__, f"{name}."):
            import_module(module.name)


def _collect_garbage() -> None:
    young, _, old = gc.get_count()
    if young > 700:
        gc.collect(2 if old > 30 else 1)
