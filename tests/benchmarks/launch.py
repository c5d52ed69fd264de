"""Opens a window, and exits the moment that it is fully drawn: ours, or a bare pyqtgraph one."""

import os
import sys


def _exit_when(drawn):
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    def poll_condition():
        window = next(w for w in QApplication.topLevelWidgets() if w.isVisible())
        if window.windowHandle().isExposed() and drawn(window):
            window.repaint()
            os._exit(0)

    timer = QTimer(QApplication.instance(), interval=5, timeout=poll_condition)
    timer.start()


def launch_bare_qt():
    import pyqtgraph as pg

    app, plot = pg.mkQApp(), pg.PlotWidget()
    plot.show()
    _exit_when(lambda _: True)
    app.exec()


def launch_regress_gui():
    from regress_gui.ui import app

    def is_drawn(window):
        waiting = window.canvas.is_updating or window.residuals.is_updating
        return len(sys.argv) == 1 or (window.workspace.analysis.fit is not None and not waiting)

    def install_hooks(show_warning):
        """Runs once the window exists, so that `main` still imports everything in its own order."""
        from regress_gui.ui.shell.error_log import install_exception_hook

        install_exception_hook(show_warning)
        _exit_when(is_drawn)

    app.install_exception_hook = install_hooks
    app.main()


if __name__ == "__main__":
    {"bare": launch_bare_qt, "ours": launch_regress_gui}[sys.argv.pop(1)]()
