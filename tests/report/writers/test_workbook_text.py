"""Text in an exported workbook reads back as it was."""

import pytest
from python_calamine import CalamineWorkbook

from regress_gui.cli import main


@pytest.mark.parametrize("text", ["_x0041_", "a_x000d_x0041_b", "_x005F_x0041_", "_x41_"])
def test_character_codes_in_names_and_cells_stay_text(tmp_path, text):
    rows = [f"{k},{k * k},{text if k % 2 else 'other'}" for k in range(8)]
    (source := tmp_path / "a.csv").write_text("\n".join([f"{text},y,lot", *rows]))
    report, results = tmp_path / "report.xlsx", tmp_path / "results.xlsx"
    options = ["--group", "lot", "--notes", text, "--report", report, "--results", results]
    assert main([str(word) for word in (source, "--x", "1", *options)]) == 0

    def read_rows(path, sheet):
        with CalamineWorkbook.from_path(path) as workbook:
            return workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python()

    header, *data = read_rows(report, "Data")
    assert text in header
    assert {row[header.index("lot")] for row in data} == {text, "other"}
    for path, sheet in ((report, "Results"), (report, "Report"), (results, "Series")):
        assert text in [row[0] for row in read_rows(path, sheet)]
