"""Axes and figures over the whole range of floats."""

import math
import re
import sys

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.present.plot.axes import Axis, pad_range
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings

LARGEST = sys.float_info.max
FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from(
    [LARGEST, -LARGEST, 1e307, 1e308, -1e308, 5e-324, 1e-300, 0.0, 1.0]
)


@settings(max_examples=500)
@given(
    FLOATS, FLOATS, st.sampled_from(ColumnType), st.booleans(), st.booleans(), st.integers(10, 3000)
)
def test_ticks_are_few_finite_and_ascending(a, b, column_type, is_log, is_horizontal, pixels):
    low, high = pad_range((min(a, b), max(a, b)))
    assert 0 < high - low < math.inf
    ticks = Axis("", column_type, is_log).compute_ticks(
        (low, high), pixels, horizontal=is_horizontal
    )
    positions = [position for position, _ in ticks]
    assert len(ticks) < 500
    assert positions == sorted(set(filter(math.isfinite, positions)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as both programs do
@settings(max_examples=80)
@example([(1, 2), (2, 1e307), (3, 5)])
@example([(1, 2), (LARGEST, 3), (3, 5)])
@given(st.lists(st.tuples(FLOATS, FLOATS), min_size=3, max_size=6))
def test_report_has_only_finite_coordinates(tmp_path_factory, points):
    table = Table.from_columns([Column("x"), Column("y")], list(np.array(points, float).T.copy()))
    snapshot, path = (
        analyze_document(create_document(table)),
        tmp_path_factory.mktemp("r") / "a.html",
    )
    if snapshot.get_analysis().fit is None:
        assert snapshot.get_analysis().error_message
    else:
        export_snapshot(snapshot, path, ExportSettings())
        assert not re.search(r'="[^"]*\b(?:nan|inf)\b', path.read_text("utf-8"))
