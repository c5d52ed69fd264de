"""Time an analysis that is used again, in the window, on the command line and in Python.

`python -m tests.benchmarks.templates [WORD ...]` prints a Markdown table for the cases whose names
have one of the words. The yardstick is the first row, the plain opening of the same data.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox

import regress_gui
from regress_gui.ui.shell import process
from regress_gui.ui.shell.main_window import MainWindow
from tests.benchmarks.session import SIZE, time_until_drawn
from tests.benchmarks.shapes import write_csv_file
from tests.documents import write_plate
from tests.user import CTRL, LEFT, Key, User, append_text, enter_file_name, press_button

CASES = {
    "100 rows": lambda path: write_csv_file(path.parent, "cloud", 100).rename(path),
    "384 wells × 120": lambda path: write_plate(path, 16, 24, 120),
    "10 million rows": lambda path: write_csv_file(path.parent, "cloud", 10**7).rename(path),
}


def click_ok(dialog):
    QTest.mouseClick(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok), LEFT)


def time_window(user, first, second):
    """Yield each job with its milliseconds and its longest freeze. The last dialog starts a job."""

    def time_job(name, act, *handlers):
        timings = []

        def answer_and_restart(dialog):
            handlers[-1](dialog)
            timings.append(time.perf_counter())

        if handlers:
            user.expect_dialogs(*handlers[:-1], answer_and_restart)
        start = time.perf_counter()
        figures = time_until_drawn(user, act)
        elapsed = figures["elapsed"] - 1e3 * (max(timings, default=start) - start)
        return name, f"{elapsed:,.0f}" + ("" if handlers else f" ({figures['freeze']:.0f})")

    def choose_entry(*entries):
        return lambda: user.choose_menu_entry(*entries)

    yield time_job("Open", lambda: process.open_initial_document(user.window, first))
    if is_plate := len(user.list_column_names()) > 2:
        yield time_job("Fit all columns", choose_entry("Fit", "Fit all columns"))
    user.click_cell(2, 0)  # excludes the row, which Reload must find again
    user.wait_until_idle()
    user.expect_dialogs(enter_file_name(first.with_suffix(".regress")))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until_idle()
    append_text(first, ",".join(["1"] * len(user.list_column_names())) + "\n")
    yield time_job("Reload", choose_entry("File", "Reload"))
    yield time_job("Replace data", choose_entry("File", "Replace data…"), enter_file_name(second))
    yield time_job("Undo it", lambda: user.press_key(Key.Key_Z, CTRL))
    handlers = enter_file_name(second), click_ok
    yield time_job("Apply to a file, with a PDF", choose_entry("File", "Apply to files"), *handlers)
    yield time_job("Add a file", choose_entry("File", "Add files"), enter_file_name(second))
    if is_plate:
        user.press_key(Key.Key_Z, CTRL)
        user.wait_until_idle()
        link = user.window.tables.fit_link
        yield time_job(
            "Fit these results", lambda: user.click_button(link), press_button("Discard")
        )


def time_scripts(project, path):
    """Yield each job of regress-fit and of `fit_file`, with its milliseconds."""
    program = Path(sys.executable).with_name("regress-fit")

    def run_program(*words):
        subprocess.run([program, path, *words], capture_output=True, check=True, cwd=path.parent)

    jobs = {
        "regress-fit": run_program,
        "with --template": lambda: run_program("--template", project),
        "fit_file": lambda: regress_gui.fit_file(path),
        "with a template": lambda: regress_gui.fit_file(path, project),
    }
    for name, job in jobs.items():
        start = time.perf_counter()
        job()
        yield name, f"{1e3 * (time.perf_counter() - start):,.0f}"


def time_case(write_file, directory):
    write_file(first := directory / "first.csv")
    shutil.copy(first, second := directory / "second.csv")
    window = MainWindow()
    window.resize(*SIZE)
    window.show()
    window.activateWindow()
    figures = dict(time_window(User(window), first, second))
    window.workspace.jobs.stop_all()
    window.autosave.discard_copy()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return figures | dict(time_scripts(first.with_suffix(".regress"), second))


def main(words):
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        process.configure_process(QApplication([]))
        columns = {
            name: time_case(write_file, Path(tempfile.mkdtemp(dir=home)))
            for name, write_file in CASES.items()
            if any(word in name for word in words)
        }
    print(f"| Work | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for job in max(columns.values(), key=len):
        print(f"| {job} | {' | '.join(column.get(job, '') for column in columns.values())} |")


if __name__ == "__main__":
    main(sys.argv[1:] or [""])
