"""The wording of answers."""

from dataclasses import replace

import numpy as np

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.progress import ignore_progress
from regress_gui.core.document.document import FitSpec
from regress_gui.core.inference.queries import evaluate_queries
from regress_gui.present.results.comparisons import build_comparison_tables
from regress_gui.present.results.query_tables import build_query_tables
from regress_gui.present.results.series_table import build_series_table
from tests.documents import make_document
from tests.report.cases import open_case


def build_tables(tmp_path, data, options):
    snapshot, _ = open_case(tmp_path, data, options)
    return {
        reply.title: reply
        for reply in build_query_tables(
            snapshot.get_analysis().design, evaluate_queries(snapshot.get_analysis())
        )
    }


def test_limits_of_din_32645_are_named_as_standard_gives_them(tmp_path, shared):
    data = (shared / "reference/classic/din32645.csv").read_text()
    actual = build_tables(tmp_path, data, "--limits")
    limits = {name: round(float(value), 2) for name, value, _ in actual["Limits"].table.rows}
    assert [limits[f"{k} limit"] for k in ("Decision", "Detection", "Quantification")] == [
        0.07,
        0.14,
        0.21,
    ]
    assert len(actual["Back-calculated standards"].table.rows) == 10


def test_extrapolation_is_flagged_and_invalid_query_is_isolated(tmp_path):
    options = "--predict 2 --predict 9 --formula 2*m --formula 2*q"
    actual = build_tables(tmp_path, "x,y\n1,1\n2,2\n3,4\n", options)
    inside, outside = actual["Predictions"].table.rows
    assert (inside[1], inside[-1], outside[-1]) == ("2.33 ± 0.24", "", "extrapolated")
    derived = actual["Derived quantities"]
    assert [row[1] for row in derived.table.rows] == ["3.00 ± 0.58", "undefined"]
    assert derived.notes[0].startswith("2*q: “q” is not a name")


def test_extreme_lines_name_their_convention(tmp_path):
    actual = build_tables(tmp_path, "x,y\n0,0\n1,2\n2,4\n", "--sigma-y 0.5 --extreme-lines")
    reply = actual["Max/min slope"]
    assert [row[1] for row in reply.table.rows] == ["2.50", "1.50", "0.50"]
    assert "every error bar" in reply.notes[0]


def test_date_result_is_formatted_as_date(tmp_path):
    data = "day,y\n2024-03-01,0\n2024-03-02,1\n2024-03-03,2\n"
    (row,) = build_tables(tmp_path, data, "--inverse 4.5")["Unknowns"].table.rows
    assert row[2].startswith("2024-03-05 12:00:00")
    assert row[-1] == "out of range"


def test_readings_less_a_blank_have_one_decimal_more_than_the_readings(tmp_path):
    data = "x,y\n0,0.090\n0,0.089\n0,0.092\n1,0.110\n2,0.131\n4,0.175\n"
    actual = build_tables(tmp_path, data, "--blank standards --limits --inverse 0.151")
    readings = [row[2] for row in actual["Back-calculated standards"].table.rows]
    assert readings[-3:] == ["0.0197", "0.0407", "0.0847"]  # the blank is 0.0903333…
    assert actual["Unknowns"].table.rows[0][1] == "0.0607"


def test_methods_without_a_likelihood_show_neither_aic_nor_undefined_cells():
    document = make_document({"x": np.arange(1.0, 7), "y": np.array([1.1, 1.9, 3.2, 4, 4.9, 6.2])})
    model = document.fits[0].model
    fits = tuple(FitSpec(replace(model, method=name)) for name in ("deming", "passing-bablok"))
    snapshot = analyze_document(replace(document, fits=fits))
    comparisons = build_comparison_tables(snapshot, ignore_progress)
    assert not any("AIC" in item.note for item in comparisons)
    tables = [build_series_table(snapshot, {}), *(item.table for item in comparisons)]
    assert "undefined" not in {cell for table in tables for row in table.rows for cell in row}
