"""The exported script, which fits by other code, gives the same numbers."""

import json

import numpy as np
import pytest

from regress_gui.core.analysis.groups import get_group_fits
from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.column import Column
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings
from tests.documents import make_model
from tests.report.cases import LAB, MODELS, open_case
from tests.scripts import execute_script


def run_script(snapshot, path, *, draw=False):
    export_snapshot(snapshot, path, ExportSettings())
    return execute_script(path, draw=draw)


@pytest.mark.parametrize("options", MODELS)
def test_script_repeats_fit(tmp_path, options):
    snapshot, _ = open_case(tmp_path, LAB, options)
    results = run_script(snapshot, tmp_path / "fit.py")["results"]
    lines = get_group_fits(snapshot.get_analysis().fit)
    assert len(results) == len(lines)
    for fit, (estimates, errors, _) in zip(lines.values(), results.values(), strict=True):
        included = [term for term in fit.coefficients if term.estimate is not None]
        assert estimates == pytest.approx([term.estimate for term in included], rel=1e-7)
        expected = [np.nan if term.std_error is None else term.std_error for term in included]
        assert errors == pytest.approx(expected, rel=1e-7, nan_ok=True)


def test_script_keeps_digits_of_filip(tmp_path, shared):
    directory = shared / "reference/nist"
    certified = json.loads((directory / "certified.json").read_text())["Filip"]
    snapshot, _ = open_case(
        tmp_path, (directory / "Filip.csv").read_text(), "--x x --y y --degree 10"
    )
    estimates = run_script(snapshot, tmp_path / "fit.py")["results"]["all rows"][0]
    assert estimates == pytest.approx(list(map(float, certified["estimates"])), rel=1e-9)


def test_names_stay_text_and_unused_columns_stay_out(tmp_path):
    name = "'''\"\"\"\\\nraise SystemExit # $\\frac$ {{ 1 }}"
    x = np.arange(5.0)
    table = Table.from_columns([Column(name), Column("y"), Column("secret")], [x, x * x, x + 987.5])
    names = run_script(analyze_document(create_document(table)), tmp_path / "fit.py", draw=True)
    assert names["X_LABEL"] == name
    text = (tmp_path / "fit.py").read_text()
    assert "secret" not in text
    assert "987.5" not in text


def test_large_data_are_saved_beside_script(tmp_path):
    x = np.arange(6_000.0)
    y = 2 * x + np.sin(x)
    table = Table.from_columns([Column("x"), Column("y")], [x, y])
    estimates = run_script(analyze_document(create_document(table)), tmp_path / "fit.py")[
        "results"
    ]["all rows"][0]
    assert estimates[::-1] == pytest.approx(np.polyfit(x, y, 1), rel=1e-7)
    assert (tmp_path / "fit.py").stat().st_size < 4_000
    assert sorted(path.suffix for path in tmp_path.iterdir()) == [".npz", ".py"]
    with pytest.raises(Refusal, match="up to 5,000 points"):
        export_snapshot(
            analyze_document(create_document(table, make_model(method="theil-sen"))),
            tmp_path / "a.py",
            ExportSettings(),
        )
