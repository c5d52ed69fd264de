"""The real application, clicking points and saving until it is killed. It logs each click."""

import itertools
import sys
import time
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from regress_gui.ui.app import main
from tests.user import User

project, run_cli = Path(sys.argv.pop()), QApplication.exec


def click_forever():
    user = User(next(widget for widget in QApplication.topLevelWidgets() if widget.isVisible()))
    user.window.file_state.project_path, steps = project, itertools.count()

    def click_once():
        count = next(steps)
        user.click_points((0.5 + count % 20 * 0.45, 0.5 + count // 20 * 0.45))
        print(time.time(), len(user.workspace.document.table), flush=True)
        if count % 70 == 35:
            user.window.saver.save_document()

    QTimer(user.window, interval=20, timeout=click_once).start()
    return run_cli()


QApplication.exec = click_forever
main()
