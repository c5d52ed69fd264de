"""Which rows and columns the data tables of a report list."""

from dataclasses import replace

import pytest

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import FitSpec
from regress_gui.report.content.sections import build_report
from regress_gui.report.settings import ExportSettings, ReportSection
from tests.report.cases import SPRING, open_case

SETTINGS = ExportSettings(sections=frozenset({ReportSection.DATA}))
LOG = "t,y\n0,\n" + "".join(f"{t},{t + t % 3}\n" for t in range(1, 1000))


def get_data_sections(snapshot):
    sections = build_report(snapshot, SETTINGS).sections
    return {s.title: s.parts for s in sections if s.title.startswith("Data")}


def list_row_numbers(table):
    return [int(row[0]) for row in table.rows]


@pytest.mark.parametrize(
    ("options", "expected_rows", "expected_note"),
    [
        ("--last-rows 500", range(501, 531), "The first 30 of the 500 fitted rows."),
        ("--last-rows 50", range(951, 1001), "The other rows are not in this fit."),
        ("--where 't < 4'", range(2, 5), "The other rows are not in this fit."),
    ],
)
def test_long_table_lists_only_fitted_rows(tmp_path, options, expected_rows, expected_note):
    table, note = get_data_sections(open_case(tmp_path, LOG, options)[0])["Data"]
    assert list_row_numbers(table) == list(expected_rows)
    assert note.text.startswith(expected_note)


def test_each_range_lists_its_own_rows(tmp_path):
    snapshot = open_case(tmp_path, SPRING, "--range 0,200 --range 350,500")[0]
    rows = {
        title: list_row_numbers(parts[0]) for title, parts in get_data_sections(snapshot).items()
    }
    assert rows == {"Data: 0 to 200": [1, 2, 3, 4], "Data: 350 to 500": [7, 8, 9, 10]}


def test_two_methods_share_one_table(tmp_path):
    document = open_case(tmp_path, SPRING)[0].document
    fits = tuple(
        FitSpec(replace(document.fits[0].model, method=method))
        for method in ("deming", "passing-bablok")
    )
    ((table,),) = get_data_sections(analyze_document(replace(document, fits=fits))).values()
    assert table.header == [
        *("Row", "Mass (g)", "Length (mm)"),
        *("Fitted (Deming)", "Residual (Deming)"),
        *("Fitted (Passing-Bablok)", "Residual (Passing-Bablok)"),
    ]
