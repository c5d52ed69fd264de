"""Commands, projects and a recovery copy written by each release keep their keys and numbers."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from regress_gui.cli import main
from regress_gui.core.document.document import ViewState
from regress_gui.core.document.figure import FigureSpec
from regress_gui.files.project.project_file import open_project, save_project
from regress_gui.files.project.recovery import find_abandoned_copies

ROOT = Path(__file__).parent
RELEASE_DIRECTORY = ROOT / "0.1.0"
CASES = {
    f"{path.parent.name}/{name}": case
    for path in sorted(ROOT.glob("*/expected.json"))
    for name, case in json.loads(path.read_text("utf-8")).items()
}
MESSAGE_KEYS = {"message", "remedy", "reading", "reason", "convention", "undefined", "s_name"}
# The changelog lists these corrections, and other tests give their right values.
CORRECTED = re.compile(
    r"0\.1\.0/(spring_polynomial\.coefficients\[\d\]\.vif"
    r"|pendulum_formula\.formulas\[0\]\.interval|calibration_weighted\.limits\.lo[dq])"
    r"|0\.2\.0/(plate\w*\.intersections\[\d\]\.[xy]_std_error"
    r"|plate\w*\.slope_comparisons\[\d\]\.(std_error|p_value|interval)"
    r"|plate_steepest\.(slope_comparisons|fits\[\d\]\.(f|f_p_value|anova\[0\]\.(f|p_value)"
    r"|coefficients\[\d\]\.(t|p_value|interval)))"
    r"|standard_curve\.(coefficients\[0\]\.(std_error|t|p_value|interval)|covariance"
    r"|inverse\[\d\]\.cv_percent)"
    r"|segmented\.(coefficients\[3\]|breakpoint)\.interval|categorical\.anova)"
)


def assert_contains(actual, expected, path="result"):
    """Assert that `actual` has every key and value of `expected`, except message texts."""
    if isinstance(expected, dict):
        assert expected.keys() <= actual.keys(), path
        corrected = {key for key in expected if CORRECTED.fullmatch(f"{path}.{key}")}
        for key in expected.keys() - MESSAGE_KEYS - corrected:
            assert_contains(actual[key], expected[key], f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, item in enumerate(expected):
            assert_contains(actual[index], item, f"{path}[{index}]")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-9, abs=0), path
    else:
        assert actual == expected, path


def read_outline(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        (data,) = connection.execute("SELECT data FROM piece WHERE id = 0").fetchone()
    return json.loads(data)


@pytest.fixture
def run_json(capsys, monkeypatch):
    def run_command(name, *arguments):
        monkeypatch.chdir((ROOT / name).parent)
        assert main([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_command


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["arguments"]])
def test_command_gives_released_result(run_json, name):
    assert_contains(run_json(name, *CASES[name]["arguments"]), CASES[name]["result"], name)


@pytest.mark.parametrize("name", CASES)
def test_project_gives_released_result(run_json, name):
    assert_contains(run_json(name, CASES[name]["project"]), CASES[name]["result"], name)


@pytest.mark.parametrize("name", CASES)
def test_resaved_project_keeps_every_setting_and_result(run_json, name, tmp_path):
    original, copy = (ROOT / name).with_name(CASES[name]["project"]), tmp_path / "copy.regress"
    save_project(copy, *open_project(original))
    actual, expected = read_outline(copy), read_outline(original)
    actual |= {"model": actual["fits"][0]["model"], "questions": actual["fits"][0]["queries"]}
    for key in expected.keys() - {"blocks", "source"}:
        assert_contains(actual[key], expected[key], key)
    assert run_json(name, str(copy)) == run_json(name, str(original))


def test_project_restores_figure_settings_and_view():
    document, view = open_project(RELEASE_DIRECTORY / "spring_excluded.regress")
    assert document.figure == FigureSpec(title="Hooke <b>&", prediction_band=True)
    assert view == ViewState(
        x_range=(0, 600),
        y_range=(-5, 250),
        sort_column=document.table.columns[1].id,
        sort_descending=True,
        locked=True,
        active_fit=document.fits[0].id,
    )
    document, _ = open_project(RELEASE_DIRECTORY / "decay_exponential.regress")
    assert document.figure == FigureSpec(log_y=True)


def test_recovery_copy_gives_released_result(run_json, tmp_path):
    directory = shutil.copytree(RELEASE_DIRECTORY / "recovery", tmp_path / "recovery")
    (copy,) = find_abandoned_copies(directory)
    document, view, path = copy.load_document()
    copy.close()
    assert (copy.name, path) == ("Untitled", None)
    save_project(tmp_path / "recovered.regress", document, view)
    actual = run_json("0.1.0/clicked", str(tmp_path / "recovered.regress"))
    assert_contains(actual, CASES["0.1.0/clicked"]["result"])
