"""Fits with different confidence levels or distributions keep their own labels."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from openpyxl import load_workbook

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import FitSpec
from regress_gui.core.document.model import Sigma, Weighting, map_columns
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings
from regress_gui.report.writers.clipboard import format_results_table
from tests.documents import make_document, make_model

X = np.arange(1.0, 9)
Y = np.array([3.1, 4.8, 7.2, 9.1, 10.8, 13.2, 14.9, 17.1])


def analyze_two_fits(**changes):
    document = make_document({"x": X, "y": Y})
    changed = map_columns(make_model(**changes), document.table.column_ids)
    fits = [
        FitSpec(document.fits[0].model, name="first"),
        FitSpec(changed, name="second"),
    ]
    return analyze_document(replace(document, fits=tuple(fits)))


def list_slope_rows(header, *rows):
    records = ({k: v for k, v in zip(header, row, strict=True) if v} for row in rows)
    return [record for record in records if record["Quantity"] == "Slope m"]


def test_each_interval_is_under_its_own_level(tmp_path):
    snapshot = analyze_two_fits(level=0.99)
    export_snapshot(snapshot, tmp_path / "a.xlsx", ExportSettings())
    copied = [line.split("\t") for line in format_results_table(snapshot)[1].splitlines()]
    oracle = sm.OLS(Y, sm.add_constant(X)).fit()
    for table in (copied, load_workbook(tmp_path / "a.xlsx")["Results"].values):
        for record, level in zip(list_slope_rows(*table), (95, 99), strict=True):
            low, high = oracle.conf_int(1 - level / 100)[1]
            assert {k: float(v) for k, v in record.items() if "%" in k} == pytest.approx(
                {f"{level}% low": low, f"{level}% high": high}
            )


def test_t_and_z_have_their_own_columns():
    snapshot = analyze_two_fits(weighting=Weighting.SIGMA_Y, sigmas=(Sigma(1, value=0.2),))
    copied = [line.split("\t") for line in format_results_table(snapshot)[1].splitlines()]
    assert [record.keys() & {"t", "z"} for record in list_slope_rows(*copied)] == [{"t"}, {"z"}]


def test_legend_names_the_series_of_each_level(tmp_path):
    export_snapshot(analyze_two_fits(level=0.99), tmp_path / "a.html", ExportSettings())
    text = (tmp_path / "a.html").read_text("utf-8")
    assert "95% confidence band: first" in text
    assert "99% confidence band: second" in text
