"""Times one window, in a process of its own, and prints the figures as JSON.

Run as `python -m tests.benchmarks.session JOB FILE [VARIANT]`.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QRectF, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.document.model import Sigma, Transform, Weighting
from regress_gui.ui.explain.formula_view import FormulaView
from regress_gui.ui.plot.hit_tests import find_nearby_point, is_on_any_line
from regress_gui.ui.shell import process
from regress_gui.ui.shell.main_window import MainWindow
from tests.documents import make_model
from tests.user import CTRL, LEFT, PLAIN, SHIFT, Key, User

REPEATS = 25
SIZE = 1360, 820
MODELS = {
    "line": {},
    "origin": {"fixed_point": (0, 0)},
    "degree 9": {"degree": 9},
    "9 predictors": {"x": (0, *range(2, 10))},
    "σ of 5%": {"weighting": Weighting.SIGMA_Y, "sigmas": (Sigma(1, value=5, is_percent=True),)},
    "logarithmic": {"transform": Transform.LOGARITHMIC},
}


def wait_until_idle(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def time_frame(act, *arguments):
    """Milliseconds from an input to the end of the paint that it causes."""
    wait_until_idle(12)
    start = time.perf_counter()
    act(*arguments)
    QApplication.processEvents()
    return 1e3 * (time.perf_counter() - start)


def time_until_drawn(user, act, *, plots=True):
    """Milliseconds until work is done and drawn, and the longest freeze meanwhile."""
    beats = [time.perf_counter()]
    timer = QTimer(interval=2, timeout=lambda: beats.append(time.perf_counter()))
    timer.start()
    act()
    while (
        user.workspace.jobs.labelled_jobs
        or user.workspace.jobs.is_active("selecting")
        or _is_busy(user, plots)
    ):
        wait_until_idle(3)
    elapsed = time.perf_counter() - beats[0]
    wait_until_idle(600)  # for what follows: checks, and the recovery copy
    while not user.workspace.jobs.is_idle:
        wait_until_idle(3)
    return {"elapsed": 1e3 * elapsed, "freeze": 1e3 * max(np.diff(beats))}


def _is_busy(user, plots):
    return user.workspace.is_updating or (
        plots and (user.canvas.is_updating or user.window.residuals.is_updating)
    )


def find_empty_positions(user):
    """Places for new points, clear of the old ones and of each other."""
    canvas = user.canvas
    grid = (QPoint(x, y) for y in range(50, canvas.height() - 20, 22) for x in range(110, 440, 22))
    for position in grid:
        pixel = canvas.to_plot_pixels(position.toPointF())
        is_on_box = any(QRectF(*box.rectangle).contains(pixel) for box in canvas.boxes)
        if not (is_on_box or is_on_any_line(canvas, pixel) or find_nearby_point(canvas, pixel)):
            yield position


def measure_edits(user, model="line", tab="Fit"):
    user.workspace.update_models("Model", lambda _: make_model(**MODELS[model]))
    user.wait_until_idle()
    user.open_tab(tab)
    viewport, positions, times = user.canvas.viewport(), find_empty_positions(user), {}

    def time_action(name, act, *arguments):
        document = user.workspace.document
        times.setdefault(name, []).append(time_frame(act, *arguments))
        assert (user.workspace.document is document) == (name == "hover"), name

    def press_key(*keys):
        QTest.keyClick(QApplication.focusWidget(), *keys)

    for step in range(REPEATS):
        if len(user.workspace.model.x) == 1:
            user.workspace.select_rows(NO_ROWS)  # or the click would only deselect
            user.wait_until_idle()
            position = next(positions)
            time_action("hover", user.hover_plot, position)
            time_action("click", QTest.mouseClick, viewport, LEFT, PLAIN, position)
            markers = user.canvas.markers  # a wider axis label may have moved the point
            position = user.to_pixel(markers.x[-1], markers.y[-1])
            user.drag_plot(position, position + QPoint(0, 6), release=False)
            time_action("drag", QTest.mouseMove, viewport, position + QPoint(1, 2))
            user.release_mouse(position)
        else:
            user.canvas.setFocus()
            user.workspace.select_rows(np.array([step]))
        time_action("exclude", press_key, Key.Key_Space)
        time_action("undo", press_key, Key.Key_Z, CTRL)
        time_action("delete", press_key, Key.Key_Delete)
        user.table.scrollToTop()
        user.click_cell(step % 10, 2)
        user.type_text(f"{user.workspace.document.table.get_cell(step % 10, 1) * 1.01:.3f}")
        time_action("cell edit", press_key, Key.Key_Return)
    return {name: statistics.median(values) for name, values in times.items()}


def measure_lags(user):
    """Milliseconds from a click to the recovery copy, and to new numbers in the Explain tab."""
    positions, jobs = find_empty_positions(user), user.workspace.jobs

    def time_until(state, changes):
        user.wait_until_idle()
        position, start, observations = next(positions), time.perf_counter(), [state()]
        QTest.mouseClick(user.canvas.viewport(), LEFT, PLAIN, position)
        while len(observations) <= changes:
            wait_until_idle(1)
            if (now := state()) != observations[-1]:
                observations.append(now)
        return 1e3 * (time.perf_counter() - start)

    first, *later = (time_until(lambda: jobs.is_active(user.window.autosave), 2) for _ in range(6))
    user.open_tab("Explain")
    user.wait_until_idle()
    formulas = [view for view in user.window.findChildren(FormulaView) if view.isVisible()]
    intercept = [view for view in formulas if view.accessibleName().startswith("b =")][-1]
    for area in user.window.findChildren(QScrollArea):
        if area.isAncestorOf(intercept):
            area.ensureWidgetVisible(intercept, 0, 300)
    explained = statistics.median(time_until(intercept.accessibleName, 1) for _ in range(9))
    return [first, statistics.median(later), explained]


def measure_view(user):
    viewport, middle = user.canvas.viewport(), user.canvas.rect().center()

    def time_pan():
        QTest.mousePress(viewport, LEFT, PLAIN, position := QPoint(150, 60))
        moves = (position + QPoint(6 + 2 * k, k) for k in range(REPEATS))
        frame = statistics.median(time_frame(QTest.mouseMove, viewport, to) for to in moves)
        return frame, time_until_drawn(user, lambda: user.release_mouse(position))["elapsed"]

    def time_zoom(notches):
        frame = statistics.median(time_frame(user.scroll_wheel, middle, n) for n in notches)
        return frame, time_until_drawn(user, lambda: None)["elapsed"]

    user.workspace.set_locked(locked=True)  # so that a drag pans even from a point
    (pan_frame, whole), (zoom_frame, zoomed) = time_pan(), time_zoom([1, 1, 1, -1, -1] * 4)
    doubled = time_pan()[1]
    time_zoom([1] * 9)
    return [pan_frame, zoom_frame, whole, doubled, time_pan()[1], zoomed]


def measure_bulk(user):
    from regress_gui.report.export import export_snapshot
    from regress_gui.report.settings import ExportSettings

    window, workspace, directory = user.window, user.workspace, Path(tempfile.mkdtemp())
    low, high = np.quantile(workspace.document.table.get_values(0)[::101], [0.45, 0.55])
    (bottom, top), header = user.canvas.plot_viewport.y, user.table.horizontalHeader()
    corners = user.to_pixel(low, top) + QPoint(-1, 1), user.to_pixel(high, bottom) + QPoint(1, 0)
    y_header, snapshot = QPoint(header.sectionViewportPosition(2) + 15, 9), workspace.snapshot
    window.file_state.project_path = directory / "a.regress"

    def export_report():
        path = directory / "a.pdf"
        workspace.jobs.start(
            "report",
            lambda p: export_snapshot(snapshot, path, ExportSettings(), p),
            id,
            label="Report",
        )

    jobs = {
        "box-select": lambda: user.drag_plot(*corners, SHIFT),
        "exclude": lambda: user.press_key(Key.Key_Space),
        "undo": lambda: user.press_key(Key.Key_Z, CTRL),
        "delete": lambda: user.press_key(Key.Key_Delete),
        "select all": lambda: user.press_key(Key.Key_A, CTRL),
        "deselect": lambda: user.press_key(Key.Key_Escape),
        "change x": lambda: user.choose_option(window.panel.get_page(0).form.columns.x, "y"),
        "sort": lambda: QTest.mouseClick(header.viewport(), LEFT, PLAIN, y_header),
        "save": lambda: user.press_key(Key.Key_S, CTRL),
        "report": export_report,
    }
    figures = {name: time_until_drawn(user, act) for name, act in jobs.items()}
    figures["report"]["bytes"] = (directory / "a.pdf").stat().st_size
    for file in directory.iterdir():
        file.unlink()
    directory.rmdir()
    return figures


def measure_memory(user):
    """Peak megabytes after 1,000 cell edits, each in another part of the table."""
    model, rng = user.table.model(), np.random.default_rng(0)
    for row in rng.integers(len(user.workspace.document.table), size=1_000).tolist():
        model.setData(model.index(row, 2), f"{rng.uniform(50, 60):.3f}")
        QApplication.processEvents()
    user.wait_until_idle()
    return get_peak_memory()


def get_peak_memory():
    """From Linux's own count: getrusage would give the parent's peak, if that was higher."""
    return {"peak": int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024}


def main(job, file, *variant):
    app = QApplication([])
    process.configure_process(app)
    window = MainWindow()
    window.resize(*SIZE)
    window.show()
    window.activateWindow()
    user = User(window)
    wait_until_idle(50)
    opening = time_until_drawn(user, lambda: process.open_initial_document(window, Path(file)))
    jobs = {
        "edits": measure_edits,
        "lags": measure_lags,
        "view": measure_view,
        "bulk": lambda user: {"open": opening} | measure_bulk(user),
        "memory": measure_memory,
        "opening": lambda _: opening | get_peak_memory(),
    }
    print(json.dumps(jobs[job](user, *variant)))
    window.workspace.jobs.stop_all()
    window.autosave.discard_copy()


if __name__ == "__main__":
    main(*sys.argv[1:])
