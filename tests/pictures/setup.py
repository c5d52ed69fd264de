"""A window to take pictures of, with none of its owner's settings."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from regress_gui.ui.shell import process
from regress_gui.ui.shell.main_window import MainWindow
from tests.user import User

IMAGES = Path(__file__).parents[2] / "resources/docs/images"


@contextmanager
def create_user(width, height):
    app = QApplication([])
    with tempfile.TemporaryDirectory() as directory:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, directory)
        process.configure_process(app)
        window = MainWindow()
        window.resize(width, height)
        window.show()
        user = User(window)
        user.wait_until_idle()
        yield user
        user.workspace.jobs.stop_all()
        window.autosave.discard_copy()
