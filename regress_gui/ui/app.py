"""`regress-gui [FILE]`: set up the process, and open the window."""

import argparse
import builtins
import gc
import os
import sys
from pathlib import Path

lazy from PySide6.QtWidgets import QApplication

from regress_gui.i18n.conventions import use_conventions
from regress_gui.i18n.messages import tr
from regress_gui.i18n.selection import (
    add_language_option,
    find_language_option,
    read_environment_conventions,
)
from regress_gui.system import has_display
from regress_gui.version import VERSION
lazy from regress_gui.ui.shell import process
lazy from regress_gui.ui.shell.error_log import install_exception_hook
lazy from regress_gui.ui.shell.language import install_language
lazy from regress_gui.ui.shell.main_window import MainWindow


def main() -> int:
    with use_conventions(read_environment_conventions(find_language_option(sys.argv))):
        arguments = _parse_arguments()
        if not has_display():
            print(
                tr(
                    "regress-gui: there is no display to open a window on. Without "
                    "one, use regress-fit."
                ),
                file=sys.stderr,
            )
            return 2
    return _run_window(arguments)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="regress-gui", description=tr("Fit a line to data."))
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        help=tr("a CSV or text file, a workbook, a picture or a project"),
    )
    parser.add_argument("--version", action="version", version=f"regress-gui {VERSION}")
    parser.add_argument(
        "--follow", action="store_true", help=tr("append the rows that are added to the file")
    )
    add_language_option(parser)
    arguments = parser.parse_args()
    if arguments.follow and arguments.file is None:
        parser.error(tr("--follow needs a file"))
    return arguments


def _run_window(arguments: argparse.Namespace) -> int:
    # Idle BLAS threads spin on the core that a worker needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # collecting would add a tenth to the imports, which make no garbage
    import_function = builtins.__import__
    app = QApplication.instance() or QApplication(sys.argv[:1])
    # PySide's hook reads the source of every imported module, for `__feature__`, which is unused.
    builtins.__import__ = import_function
    app.setOrganizationName("regress-gui")
    app.setApplicationName("regress-gui")
    install_language(app, arguments.language)
    process.configure_process(app)
    window = MainWindow()
    install_exception_hook(window.notice.show_warning)
    window.show()
    window.following.follows_next_file = arguments.follow
    process.open_initial_document(window, arguments.file)
    return QApplication.exec()
