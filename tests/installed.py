"""Uses an installed copy as a user would: the window, every example, the manual and reports.

Run it with that copy's Python, from a scratch folder.
"""

import os
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

os.environ.update(
    QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=str(Path.cwd()), XDG_DATA_HOME=str(Path.cwd())
)


def exercise_window():
    from PySide6.QtWidgets import QApplication

    from regress_gui.ui.files.examples import EXAMPLES

    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    window = next(widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
    for example in EXAMPLES:
        window.file_state.load_document(example.load_document)
        for tab in range(window.panel.count()):
            window.panel.setCurrentIndex(tab)
            QApplication.processEvents()
            while not window.workspace.jobs.is_idle:
                QApplication.processEvents()
                time.sleep(0.005)
        assert window.workspace.analysis.fit is not None, example.title
    window.show_manual()
    assert window.close()
    return 0


def main():
    from importlib.metadata import entry_points

    from PySide6.QtWidgets import QApplication

    assert Path(sys.prefix) in Path(str(files("regress_gui"))).parents
    QApplication.exec = exercise_window
    assert entry_points(group="gui_scripts")["regress-gui"].load()() == 0
    program, data = Path(sys.executable).with_name("regress-fit"), files("regress_gui.resources")
    for suffix in ("pdf", "html", "svg", "png", "csv", "xlsx", "py"):
        report = Path(f"report.{suffix}")
        command = [program, str(data / "samples" / "spring.csv"), "--explain", "--report", report]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        assert report.stat().st_size > 200
        report.unlink()
    print("The installed copy works.")


main()
