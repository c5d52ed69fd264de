"""Time the work that each of two shortcuts saves: `python -m tests.benchmarks.shortcuts`.

A shortcut stays in the code only while it saves a fifth of the time.
"""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.block import Cells
from regress_gui.core.document.fits import set_responses
from regress_gui.core.document.row_edits import set_cells
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.files.loader import open_document
from tests.benchmarks.__main__ import print_comparison
from tests.benchmarks.shapes import write_csv_file
from tests.documents import write_plate


def time_early_sums(directory):
    path = write_csv_file(directory, "cloud", 10_000_000)

    def fit_file(*, sums_early):
        cache = AnalysisCache()
        document = open_document(path, early_sums=EarlySums(cache) if sums_early else None)[0]
        analyze_document(document, cache=cache, may_defer=True)

    return print_comparison(
        lambda: fit_file(sums_early=True), lambda: fit_file(sums_early=False), rounds=9
    )


def time_unchanged_wells(directory):
    write_plate(directory / "plate.csv", 16, 24, 120)
    document = open_document(directory / "plate.csv")[0]
    document = set_responses(document, document.fits[0].id, range(1, 385), as_replicates=False)
    snapshot = analyze_document(document)
    edited = set_cells(document, np.array([5]), {7: Cells(np.ones(1))})

    def refit_all():
        with patch("regress_gui.core.analysis.fit_analysis._has_same_cells", return_value=False):
            analyze_document(edited, snapshot)

    return print_comparison(lambda: analyze_document(edited, snapshot), refit_all)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for measure in (time_early_sums, time_unchanged_wells):
            seconds, baseline_seconds = measure(Path(name))
            print(f"{measure.__name__}: {seconds / baseline_seconds:.3f} of the time without it")
