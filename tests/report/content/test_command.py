"""The command at the end of a report gives the report's numbers, or is not there."""

import json
import shlex
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from regress_gui.api import Result
from regress_gui.cli import main
from regress_gui.core.data.block import Cells
from regress_gui.core.document.column_edits import add_column, delete_column, rename_column
from regress_gui.core.document.document import ViewState
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.model import LINE, Sigma, Weighting
from regress_gui.core.document.row_edits import add_row, delete_rows, set_cells, set_excluded
from regress_gui.files.loader import open_document
from regress_gui.files.options import ReadOptions
from regress_gui.files.project.project_file import save_project
from regress_gui.report.content.command import build_reproducing_command, quote_argument
from regress_gui.report.settings import DocumentOrigin
from tests.documents import analyze_first_fit, set_fit
from tests.report.cases import LAB, MODELS, SPRING, open_case

ROW = np.array([2])


@pytest.fixture
def rerun_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run_command(document, origin):
        line = " ".join(map(quote_argument, build_reproducing_command(document, origin)))
        assert main([*shlex.split(line)[1:], "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return run_command


def get_estimates(result):
    return [(term["estimate"], term["std_error"]) for term in result["coefficients"]]


@pytest.mark.parametrize("options", MODELS)
def test_command_reproduces_every_number(tmp_path, rerun_command, options):
    snapshot, origin = open_case(tmp_path, LAB, options)
    expected, again = (
        Result(snapshot.get_analysis()).to_dict(),
        rerun_command(snapshot.document, origin),
    )
    assert {key: again[key] for key in expected} == expected


def test_command_names_file_without_its_directory(tmp_path):
    snapshot, origin = open_case(tmp_path, SPRING, "--leave-out 7=slipped", "-my data.csv")
    assert " ".join(map(quote_argument, build_reproducing_command(snapshot.document, origin))) == (
        'regress-fit "./-my data.csv" --x "Mass (g)" --y "Length (mm)" --leave-out "7=slipped"'
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda d: set_cells(d, ROW, {1: Cells.from_values([72.5])}),
        lambda d: add_row(d, {0: 1.0, 1: 2.0}),
        lambda d: delete_rows(d, ROW),
        lambda d: add_row(delete_rows(d, ROW), {0: 1.0, 1: 2.0}),
        lambda d: set_fit(
            set_cells(add_column(d, "w"), np.arange(10), {3: Cells.from_values([2.0])}),
            weighting=Weighting.WEIGHTS,
            weight_column=3,
        ),
    ],
)
def test_edited_data_has_no_command(tmp_path, edit):
    _, origin = open_case(tmp_path, SPRING)
    assert build_reproducing_command(edit(origin.document), origin) is None


def test_file_that_has_changed_has_no_command(tmp_path):
    _, origin = open_case(tmp_path, SPRING)
    origin.path.write_text(SPRING + "550,230,Ada\n")
    assert build_reproducing_command(origin.document, origin) is None


def test_edits_that_leave_numbers_alone_keep_command(tmp_path, rerun_command):
    _, origin = open_case(tmp_path, LAB)
    document = set_cells(origin.document, ROW, {3: Cells.from_values([0.0])})
    document = rename_column(rename_column(delete_column(document, 2), 0, "t"), 3, "x")
    document = add_column(document, formula="t^2 + x")
    document = set_fit(document, x=(8,), y=1)
    assert get_estimates(rerun_command(document, origin)) == get_estimates(
        Result(analyze_first_fit(document)).to_dict()
    )


def test_uncertainty_that_is_switched_off_is_not_repeated(tmp_path, rerun_command):
    _, origin = open_case(tmp_path, LAB)
    sigmas = Sigma(0, 4), Sigma(1, value=2.0)
    again = rerun_command(
        set_fit(origin.document, weighting=Weighting.SIGMA_Y, sigmas=sigmas), origin
    )
    assert again["model"]["weighting"] == "sigma-y"


def test_command_includes_import_options(tmp_path, rerun_command):
    path, options = tmp_path / "a.tsv", ReadOptions(separator="\t", decimal=",")
    path.write_text("x\ty\n1,000\t2,000\n2,000\t4,500\n3,000\t7,000\n")
    document = open_document(path, options)[0]
    again = rerun_command(document, DocumentOrigin(path, document, options))
    assert (again["slope"], again["intercept"]) == (2.5, -0.5)


def test_project_is_repeated_as_saved_or_as_changed(tmp_path, rerun_command):
    snapshot, _ = open_case(tmp_path, LAB, "--y 'ln(y)' --sigma y=sy --degree 2 --leave-out 3")
    path = tmp_path / "a.regress"
    save_project(path, snapshot.document, ViewState())
    saved = open_document(path)[0]
    origin = DocumentOrigin(path, saved, is_project=True)
    assert build_reproducing_command(saved, origin) == ["regress-fit", "a.regress"]
    assert get_estimates(rerun_command(saved, origin)) == get_estimates(
        Result(snapshot.get_analysis()).to_dict()
    )
    changed = set_excluded(
        update_models(saved, saved.fit_indices, partial(replace, shape=LINE)),
        ROW,
        is_excluded=False,
    )
    assert get_estimates(rerun_command(changed, origin)) == get_estimates(
        Result(analyze_first_fit(changed)).to_dict()
    )


@pytest.mark.parametrize("word", ["a b", "$(id)", 'say "it"', "it's", "a\\", "é*", "`x`!", ""])
def test_quoting_survives_shell(word):
    assert shlex.split(quote_argument(word)) == [word]
