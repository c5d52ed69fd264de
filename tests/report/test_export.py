"""Files of data, and what every kind of export does when it cannot finish."""

import csv
import os
import tempfile
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.progress import Cancelled
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings, FigureSettings
from tests.report.cases import LAB, SPRING, open_case

SUFFIXES = [".pdf", ".html", ".svg", ".png", ".csv", ".xlsx", ".py"]


def test_csv_has_fitted_values_residuals_and_notes(tmp_path):
    data = "x,y,Fitted\n0,1,a\n1,2,b\n2,6,c\n3,0,d\n4,,e\n"
    export_snapshot(
        open_case(tmp_path, data, "--leave-out 4=wet")[0], tmp_path / "out.csv", ExportSettings()
    )
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines())) == [
        ["x", "y", "Fitted", "Fitted (fit)", "Residual", "Note"],
        ["0", "1", "a", "0.5", "0.5", ""],
        ["1", "2", "b", "3", "-1", ""],
        ["2", "6", "c", "5.5", "0.5", ""],
        ["3", "0", "d", "8", "-8", "excluded (wet)"],
        ["4", "", "e", "10.5", "", "not usable"],
    ]


def test_workbook_holds_data_and_results_to_last_bit(tmp_path):
    snapshot, _ = open_case(tmp_path, LAB, "--x when --y y --group kind --predict 2024-03-09")
    export_snapshot(snapshot, tmp_path / "a.xlsx", ExportSettings())
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    header, first, *rest = book["Data"].values
    assert (header[-2:], len(rest)) == (("Fitted", "Residual"), 23)
    assert first[6:8] == ("a", datetime(2024, 3, 1, 8))
    assert first[-2] + first[-1] == pytest.approx(first[1], rel=1e-14)
    results = {row[:2]: row[2:4] for row in book["Results"].values}
    for name, fit in snapshot.get_analysis().fit.groups.items():
        assert results[name, "Slope m"] == (fit.slope, fit.slopes[0].std_error)
    assert "Predictions: a" in [row[0] for row in book["Report"].values]


def test_text_that_looks_like_formula_stays_text(tmp_path):
    x = np.array([0.1 + 0.2, 1, 2])
    columns = [Column("=1+1"), Column("y"), Column("@a", ColumnType.TEXT)]
    texts = ["=SUM(A1:A2)", "#N/A", "\x01+2"]
    snapshot = analyze_document(
        create_document(Table.from_columns(columns, [x, x * x, Cells.from_values(texts)]))
    )
    export_snapshot(snapshot, tmp_path / "a.xlsx", ExportSettings(title="=title", notes="=notes"))
    with zipfile.ZipFile(tmp_path / "a.xlsx") as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["Data"]
    assert [sheet[position].value for position in ("A1", "A2", "C2")] == [
        "=1+1",
        0.1 + 0.2,
        texts[0],
    ]
    assert sheet["C3"].data_type == "s"
    export_snapshot(snapshot, tmp_path / "a.csv", ExportSettings())
    cells = [
        cell for row in csv.reader((tmp_path / "a.csv").read_text().splitlines()) for cell in row
    ]
    assert not any(cell.startswith(("=", "@")) for cell in cells)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_cancelling_at_any_point_leaves_old_file(tmp_path, monkeypatch, suffix):
    snapshot, origin = open_case(tmp_path, SPRING)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path, fractions = tmp_path / f"out{suffix}", []
    settings = ExportSettings(figure=FigureSettings(dpi=50))
    export_snapshot(snapshot, path, settings, fractions.append)
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] <= fractions[-1] <= 1
    for last in {fractions[0], fractions[len(fractions) // 2], *fractions[-2:]}:

        def raise_cancelled(done, last=last):
            if done >= last:
                raise Cancelled

        path.write_text("old")
        with pytest.raises(Cancelled):
            export_snapshot(snapshot, path, settings, raise_cancelled)
        assert path.read_text() == "old"
        assert set(tmp_path.iterdir()) == {path, origin.path}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_missing_directory_is_rejected_in_words(tmp_path, suffix):
    with pytest.raises(Refusal, match="folder does not exist"):
        export_snapshot(
            open_case(tmp_path, SPRING)[0], tmp_path / "no" / f"a{suffix}", ExportSettings()
        )


@pytest.mark.skipif(os.name != "posix", reason="symbolic links need a privilege on Windows")
def test_input_is_never_replaced_under_any_name(tmp_path):
    snapshot, origin = open_case(tmp_path, SPRING)
    (tmp_path / "link.pdf").symlink_to(origin.path)
    for path in (origin.path, tmp_path / "link.pdf", tmp_path / ".." / tmp_path.name / "data.csv"):
        with pytest.raises(Refusal, match="the input data file"):
            export_snapshot(snapshot, path, ExportSettings(origin=origin))
    assert origin.path.read_text() == SPRING


def test_unknown_suffix_and_missing_fit_are_rejected(tmp_path):
    with pytest.raises(Refusal, match=r"one of \.pdf, \.html"):
        export_snapshot(open_case(tmp_path, SPRING)[0], tmp_path / "a.docx", ExportSettings())
    with pytest.raises(Refusal, match="no points"):
        export_snapshot(analyze_document(create_document()), tmp_path / "a.pdf", ExportSettings())
