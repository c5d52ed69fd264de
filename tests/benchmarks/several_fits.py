"""Time a range dragged over a plate, and the breakpoint of a million rows.

Each is a ratio to a numpy baseline in the same run: `python -m tests.benchmarks.several_fits`.
"""

import statistics
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

import regress_gui
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import ViewState
from regress_gui.core.document.fits import set_responses, update_models
from regress_gui.core.document.model import Between
from regress_gui.files.loader import open_document
from regress_gui.ui.shell.main_window import MainWindow
from tests.documents import write_plate


def measure_seconds(action, repeat_count):
    durations = []
    for index in range(repeat_count):
        start = time.perf_counter()
        action(index)
        durations.append(time.perf_counter() - start)
    return statistics.median(durations)


def report_ratio(name, seconds, baseline_name, baseline_seconds):
    print(f"{name}: {1e3 * seconds:.1f} ms, {seconds / baseline_seconds:.2f} × {baseline_name}")


def time_plate(directory):
    times, wells = write_plate(directory / "plate.csv", 16, 24, 120)
    window = MainWindow()
    window.show()
    workspace = window.workspace
    document = open_document(directory / "plate.csv")[0]
    document = set_responses(document, document.fits[0].id, range(1, 385), as_replicates=False)
    workspace.load_snapshot(analyze_document(document), ViewState())
    workspace.select_series(workspace.series.id, document.fit_indices)
    while not workspace.jobs.is_idle or window.canvas.is_updating:
        QApplication.processEvents()

    def drag_range(step):
        workspace.preview_document(
            update_models(
                document,
                document.fit_indices,
                partial(replace, fit_range=Between(900, 2_000 + 30 * step)),
            )
        )
        QApplication.processEvents()

    baseline = measure_seconds(lambda _: [np.polyfit(times, y, 1) for y in wells.values()], 5)
    report_ratio(
        "A step of the drag over 384 wells",
        measure_seconds(drag_range, 21),
        "a polyfit loop",
        baseline,
    )
    workspace.jobs.stop_all()


def time_breakpoint():
    random = np.random.default_rng(1)
    x = random.uniform(0, 20, 1_000_000)
    y = x + np.maximum(x - 12, 0) + random.normal(size=len(x))
    seconds = measure_seconds(lambda _: regress_gui.fit(x, y, segmented=True), 3)
    report_ratio(
        "The breakpoint of a million rows",
        seconds,
        "polyfit",
        measure_seconds(lambda _: np.polyfit(x, y, 1), 3),
    )


if __name__ == "__main__":
    application = QApplication([])
    with tempfile.TemporaryDirectory() as name:
        time_plate(Path(name))
    time_breakpoint()
