import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.update(LANGUAGE="", LC_ALL="C.UTF-8", PYTHONIOENCODING="utf-8")
os.environ["PYTHONDONTWRITEBYTECODE"] = ""  # compiling would double the time of each subprocess
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would spin on the other workers' cores
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


def pytest_xdist_auto_num_workers():
    """One more worker than cores, as the window's tests often wait for a timer."""
    return (os.process_cpu_count() or 1) + 1


@pytest.fixture(scope="session")
def shared():
    """The folder of public reference data beside the checkout."""
    if not (SHARED / "reference").is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs the reference data at {SHARED}")
        pytest.skip("the public reference data is not at ../shared")
    return SHARED


@pytest.fixture
def open_window(qapp, qtbot, tmp_path, monkeypatch):
    """Opens windows with settings and recovery copies of their own; gives a User of each."""
    from PySide6.QtCore import QEvent, QSettings, Qt, QTimer

    from regress_gui.ui.files import autosave
    from regress_gui.ui.shell.main_window import MainWindow
    from regress_gui.ui.widgets.appearance import apply_scheme
    from tests.user import User

    qapp.setOrganizationName("regress-gui")
    qapp.setApplicationName("regress-gui")
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / ".s"))
    monkeypatch.setattr(autosave, "get_recovery_directory", lambda: tmp_path / ".recovery")
    windows = []

    def create_window():
        window = MainWindow()
        windows.append(window)
        window.resize(1280, 720)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        user = User(window)
        user.wait_until_idle()
        return user

    gc.disable()  # as in the application: a collection on a worker would destroy Qt objects there
    modal = [None]

    def reject_unanswered_dialog():
        """A dialog that nobody answers would hang the run."""
        last, modal[0] = modal[0], qapp.activeModalWidget()
        if last is not None and last is modal[0]:
            last.reject()
            raise AssertionError(f"nobody answered {last.windowTitle()!r}")

    watchdog = QTimer(interval=10_000, timeout=reject_unanswered_dialog)
    watchdog.start()
    yield create_window
    watchdog.stop()
    while windows:
        window = windows.pop()
        window.workspace.jobs.stop_all()
        window.autosave.discard_copy()
        window.hide()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    apply_scheme("System")
    gc.collect(0)
    gc.enable()


@pytest.fixture
def user(open_window):
    """A User of a new, empty window."""
    return open_window()
