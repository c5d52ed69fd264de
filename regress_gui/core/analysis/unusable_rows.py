"""The first rows and lines of a file that a fit could not use."""

import math
from itertools import islice

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.regression.unused_rows import UNUSABLE, iterate_unused_rows

MAX_LISTED = 50


def list_unusable_rows(analysis: FitAnalysis) -> list[tuple[int, int, str]]:
    """Return (line, row, reason) for the first unusable rows and skipped lines.

    Line and row numbers start at 1; 0 means that there is none.
    """
    skipped_lines = analysis.document.skipped_lines
    unusable = islice(
        iterate_unused_rows(analysis.table, analysis.model, UNUSABLE),
        min(analysis.unusable_count, MAX_LISTED),
    )
    entries = [(row.line, row.row + 1, row.reason) for row in unusable]
    # Omit the text of a skipped line, since it includes columns that the fit does not use.
    entries += [(line.line, 0, line.reason) for line in skipped_lines[:MAX_LISTED]]
    return sorted(entries, key=lambda entry: entry[0] or math.inf)[:MAX_LISTED]
