"""`regress-fit` as it is launched, on input that takes each path through its libraries."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest
from openpyxl import Workbook

from tests.launched.data import X, Y

ROW_FORMATS = {
    "numbers": "{x},{y},S{x}",
    "quoted": '"{x}","{y:,.1f}",lot {y}',
    "dates": "{date},{y},a",
    "irregular": "{x},{y},a\n# note",
}


@pytest.fixture
def fit_json(run_program):
    def run_fit(*arguments):
        process = run_program("regress-fit", *arguments, "--json")
        assert (process.returncode, process.stderr) == (0, "")
        return json.loads(process.stdout)

    return run_fit


@pytest.mark.parametrize(
    ("name", "row_count"),
    [*((name, 900) for name in ROW_FORMATS), ("numbers", 9), ("dates", 400_000)],
)
def test_text_file_gives_its_slope(fit_json, tmp_path, name, row_count):
    x = np.arange(row_count)
    y, start = 1000.5 + x + x * x % 59, datetime(2024, 3, 1)
    rows = (
        ROW_FORMATS[name].format(x=a, y=b, date=start + timedelta(minutes=a))
        for a, b in zip(x.tolist(), y.tolist(), strict=True)
    )
    (tmp_path / "a.csv").write_text("x,y,label\n" + "\n".join(rows))
    result = fit_json("a.csv", "--x", "x", "--y", "y", "--time-unit", "minute")
    assert (result["n"], result["slope"]) == (row_count, pytest.approx(np.polyfit(x, y, 1)[0]))


def test_workbook_gives_its_slope(fit_json, tmp_path):
    workbook = Workbook()
    for row in [("x", "y"), *zip(X, Y, strict=True)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert fit_json("a.xlsx")["slope"] == pytest.approx(np.polyfit(X, Y, 1)[0])


def test_every_report_format_is_written(run_program, tmp_path):
    signatures = {
        "pdf": b"%PDF",
        "html": b"<html",
        "svg": b"<svg",
        "png": b"PNG",
        "tif": b"II*",
        "csv": b"x,y",
        "xlsx": b"PK",
        "py": b"import",
    }
    options = (f"--report=report.{suffix}" for suffix in signatures)
    process = run_program("regress-fit", "data.csv", "--explain", *options)
    assert (process.returncode, process.stderr) == (0, "")
    assert f"{np.polyfit(X, Y, 1)[0]:.3f}" in process.stdout
    for suffix, signature in signatures.items():
        assert signature in (tmp_path / f"report.{suffix}").read_bytes()[:1000], suffix
