"""Visit every example, tab and dialog at each size, and print the violations of the layout rules.

    python -m tests.layout.tour LANGUAGE

They are found by walking the menus and the widgets. With `SCREENSHOT_DIRECTORY` set, a picture
of each view is saved there.
"""

import json
import os
import re
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QSettings, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QTabBar

from regress_gui.ui.shell.language import install_language
lazy from regress_gui.core.data.progress import ignore_progress
lazy from regress_gui.core.document.document import FitSpec, ViewState
lazy from regress_gui.core.document.model import ModelSpec
lazy from regress_gui.files.formats.csv_writer import format_tsv
lazy from regress_gui.i18n.messages import tr
lazy from regress_gui.ui.diagnose.gallery import PlotGallery
lazy from regress_gui.ui.explain.steps_view import StepsView
lazy from regress_gui.ui.shell import process
lazy from regress_gui.ui.shell.main_window import MainWindow
lazy from regress_gui.ui.state.background_query import BackgroundQuery
lazy from tests.layout import rules
lazy from tests.user import LEFT, PLAIN, User

SCREENSHOT_DIRECTORY = os.environ.get("SCREENSHOT_DIRECTORY")
SIZES = ((1280, 720), (1920, 1080))
CLICKS = ((0.2, 0.7), (0.5, 0.52), (0.8, 0.2), (0.35, 0.9))
"""As fractions of the plot's width and height."""


class Tour:
    def __init__(self, language):
        self.window = MainWindow()
        self.window.show()
        self.window.setUpdatesEnabled(bool(SCREENSHOT_DIRECTORY))  # painting takes most of the time
        self.user = User(self.window)
        self.language, self.subject = language, ""
        self.violations, self.view_names = {}, []

    def record(self, violations):
        for rule, text in violations:
            size = f"{self.window.width()}×{self.window.height()}"
            self.violations.setdefault((rule, text), f"{self.subject}, {size}")

    def wait_until_drawn(self):
        """Like `User.wait_until_idle`, but it searches the window once, and polls less often."""
        window, workspace = self.window, self.user.workspace
        owners = (*window.findChildren(BackgroundQuery), *window.findChildren(StepsView))
        timers = [timer for owner in owners for timer in owner.findChildren(QTimer)]
        plots = (window.canvas, window.residuals, *window.findChildren(PlotGallery))
        deadline, idle_count = time.monotonic() + 60, 0
        while idle_count < 4:  # nested layouts settle one level for each pass
            QApplication.processEvents()
            idle_count += 1
            if (
                not workspace.jobs.is_idle
                or workspace.snapshot.is_pending
                or any(timer.isActive() for timer in timers)
                or any(plot.is_updating for plot in plots if plot.isVisible())
            ):
                assert time.monotonic() < deadline, f"timed out in {self.subject}"
                idle_count = 0
                time.sleep(0.008)

    def inspect_view(self, root, name):
        self.wait_until_drawn()
        name = f"{self.subject} {name}"
        self.view_names.append(name)
        if directory := SCREENSHOT_DIRECTORY:
            stem = re.sub(r"\W+", "-", f"{self.language} {self.window.width()} {name}")
            Path(directory).mkdir(parents=True, exist_ok=True)
            root.window().grab().save(str(Path(directory) / f"{stem}.png"), quality=80)
        self.record(rules.check_text(root))
        self.record(rules.check_ticks(root))

    def iterate_tabs(self, root):
        """Open each tab of each tab bar in `root`, and yield its bar and title."""
        for bar in rules.list_visible(root, QTabBar):
            for index in [*range(1, bar.count()), 0]:
                if bar.isTabEnabled(index):
                    QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(index).center())
                    yield bar, bar.tabText(index)

    def visit_document(self, subject):
        window, self.subject = self.window, subject
        for size in SIZES:
            window.resize(*size)
            self.inspect_view(window, "opened")
            self.record(rules.check_columns(window))
            self.record(rules.check_plot_size(window))
            if window.notice.isVisible():
                self.record([(8, f"the notice {self.user.notice!r} outlasts its document")])
            rects, settings = rules.get_pane_rects(window), Counter()
            for bar, title in self.iterate_tabs(window):
                self.inspect_view(bar.parentWidget(), title)
                self.record(rules.check_pane_positions(window, rects, f"the tab {title!r}"))
                if window.panel.isAncestorOf(bar):
                    settings.update(rules.list_settings(window.panel))
                elif size == SIZES[0] and window.tables.copy_link.isEnabled():
                    self.check_copy_and_export()
            self.record((7, f"{name!r} is in {n} tabs") for name, n in settings.items() if n > 1)
        window.resize(*SIZES[0])

    def check_copy_and_export(self):
        tables = self.window.tables
        QApplication.clipboard().clear()
        self.user.click_button(tables.copy_link)
        self.wait_until_drawn()
        snapshot = self.user.workspace.snapshot
        table = tables.page.create_export().compute_values(snapshot, ignore_progress)
        exported = ""
        if len(table):
            block = table.take_rows(np.arange(len(table)))
            exported = format_tsv(table.columns, block, header=True)
        copied, exported = (
            [line.split("\t") for line in text.splitlines()]
            for text in (QApplication.clipboard().text(), exported)
        )
        self.record(rules.check_table_values(tables.page, copied, exported))
        self.window.status.show_message("")

    def visit_first_clicks(self):
        """Click points into the empty window, whose panes and axes must stay where they are."""
        window, self.subject = self.window, "clicks"
        for size in SIZES:
            window.resize(*size)
            self.inspect_view(window, "0")
            rects, box = rules.get_pane_rects(window), window.canvas.view_box.geometry()
            for count, (x, y) in enumerate(CLICKS, 1):
                offset = QPointF(x * box.width(), y * box.height())
                self.user.click_plot((box.topLeft() + offset).toPoint())
                self.inspect_view(window, str(count))
                assert len(self.user.get_rows()) == count
                self.record(rules.check_pane_positions(window, rects, f"click {count}"))
            for _ in CLICKS:
                self.user.workspace.undo()
        window.resize(*SIZES[0])

    def visit_examples(self):
        entries = dict(iterate_entries(self.window.menuBar()))
        prefix = f"{tr('E&xamples')}/".replace("&", "")
        for number, path in enumerate(path for path in entries if prefix in path):
            self.user.workspace.error_reported.emit("An error in the previous document.")
            dict(iterate_entries(self.window.menuBar()))[path].trigger()
            self.wait_until_drawn()
            self.visit_document(f"{number:02} {path.partition(prefix)[2]}")

    def visit_plate(self, path):
        self.user.drop_file(path)
        document = self.user.workspace.document
        x, *wells = (column.id for column in document.table.columns)
        fits = tuple(FitSpec(ModelSpec((x,), y)) for y in wells)
        self.window.opener.load_document(lambda _: (replace(document, fits=fits), ViewState()))
        self.wait_until_drawn()
        self.visit_document("plate")

    def visit_dialogs(self, path):
        """Trigger each entry that ends in an ellipsis, and each of the last menu, Help."""
        window = self.window
        self.user.drop_file(path)
        self.user.click_cell(1, 2)
        help_title = window.menuBar().actions()[-1].text().replace("&", "")
        timer = QTimer(interval=1, timeout=lambda: self.visit_open_dialog(timer))
        for entry_path in dict(iterate_entries(window.menuBar())):
            action = dict(iterate_entries(window.menuBar()))[entry_path]
            if action.isEnabled() and ("…" in entry_path or entry_path.startswith(help_title)):
                self.subject = f"dialog {entry_path}"
                timer.start()
                action.trigger()
                self.wait_until_drawn()
                self.visit_open_dialog(timer)
                timer.stop()
                window.canvas.setFocus()

    def visit_open_dialog(self, timer):
        windows = QApplication.topLevelWidgets()
        dialog = next((w for w in windows if isinstance(w, QDialog) and w.isVisible()), None)
        if dialog is None:
            return
        timer.stop()
        try:
            if not isinstance(dialog, QFileDialog):  # which is the system's
                self.inspect_view(dialog, "")
                size = dialog.minimumSizeHint()  # its actual size follows the screen
                if size.width() > SIZES[0][0] or size.height() > SIZES[0][1]:
                    self.record([(2, f"it needs {size.width()}×{size.height()} px")])
                for _, title in self.iterate_tabs(dialog):
                    self.inspect_view(dialog, title)
        finally:
            dialog.reject()


def iterate_entries(menu, prefix=""):
    """Yield the path and the action of each command in `menu` and its submenus."""
    for action in menu.actions():
        path = prefix + action.text().replace("&", "")
        if (submenu := action.menu()) is not None:
            submenu.aboutToShow.emit()
            yield from iterate_entries(submenu, f"{path}/")
        elif not action.isSeparator():
            yield path, action


def write_files(directory):
    """Write simulated readings of a plate, and a small file whose reading needs a description."""
    times, generator = np.arange(0, 600, 30), np.random.default_rng(1)
    wells = [f"{row}{column}" for row in "ABCDEFGH" for column in range(1, 13)]
    values = np.outer(times, generator.uniform(1e-4, 1e-3, 96))
    values += generator.normal(0.05, 0.004, values.shape)
    rows = (
        ",".join([str(t), *(f"{v:.3f}" for v in row)]) for t, row in zip(times, values, strict=True)
    )
    (directory / "plate.csv").write_text("\n".join([",".join(["Time (s)", *wells]), *rows]))
    lines = ["Spring 4", "Mass (g);Length (mm)", "50;31,6", "100;54,0", "150;73,2", "200;n/a"]
    (directory / "spring.csv").write_text("\n".join([*lines, "250;108,8"]))


def run_tour(language, directory):
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    app = QApplication([])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(directory))
    install_language(app, language)
    process.configure_process(app)
    write_files(directory)
    tour = Tour(language)
    try:
        tour.visit_first_clicks()
        tour.visit_examples()
        tour.visit_plate(directory / "plate.csv")
        tour.visit_dialogs(directory / "spring.csv")
    finally:
        tour.user.workspace.jobs.stop_all()
        tour.window.autosave.discard_copy()
    violations = [f"rule {rule}: {text} ({at})" for (rule, text), at in tour.violations.items()]
    return {"views": tour.view_names, "violations": sorted(violations)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        print(json.dumps(run_tour(sys.argv[1], Path(name)), indent=1, ensure_ascii=False))
