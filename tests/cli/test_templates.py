"""A project as the template of other files, through `regress-fit` and `fit_file`."""

import csv
import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import regress_gui
from regress_gui.cli import main
from regress_gui.core.document.column_edits import add_column, rename_column
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import Queries, UnknownSample, ViewState
from regress_gui.core.document.fits import set_responses, update_fits, update_models
from regress_gui.core.document.model import Between
from regress_gui.core.document.row_edits import set_excluded
from regress_gui.files.loader import open_document
from regress_gui.files.options import ReadOptions
from regress_gui.files.project.project_file import save_project

TIMES = np.arange(8.0)


def write_week(name, seed, names=("t", "A1", "A2", "note"), row_count=8):
    random = np.random.default_rng(seed)
    columns = {
        n: np.round(TIMES * random.uniform(1, 3) + random.random(8), 3) for n in ("A1", "A2")
    }
    columns |= {"t": TIMES, "note": random.integers(0, 9, 8)}
    rows = np.column_stack([columns[n] for n in names])[:row_count]
    np.savetxt(name, rows, "%g", ",", header=",".join(names), comments="")
    return columns


def compute_slopes(columns, rows=slice(1, 7)):
    """Return the slopes of A1 and of twice A2."""
    return [np.polyfit(TIMES[rows], y[rows], 1)[0] for y in (columns["A1"], 2 * columns["A2"])]


@pytest.fixture(autouse=True)
def template(tmp_path, monkeypatch):
    """Save a project with a renamed column, a formula, a range, an exclusion and a sample."""
    monkeypatch.chdir(tmp_path)
    write_week("week1.csv", 1)
    document = rename_column(open_document(Path("week1.csv"))[0], 1, "Control")
    document = add_column(document, "Double", "2*A2")
    document = set_responses(document, document.fits[0].id, [1, 4], as_replicates=False)
    fit_ids, queries = document.fit_indices, Queries((), (UnknownSample((3.0,)),), ("1/m",))
    document = update_models(document, fit_ids, partial(replace, fit_range=Between(1, 6)))
    document = update_fits(document, fit_ids, partial(replace, queries=queries))
    document = set_excluded(document, np.array([3]), is_excluded=True, reason="bubble")
    save_project(Path("plate.regress"), document, ViewState())


def run_command(capsys, *arguments):
    return main([*arguments, "--template", "plate.regress"]), *capsys.readouterr()


@pytest.mark.parametrize("names", [("t", "A1", "A2", "note"), ("A2", "t", "A1")])
def test_template_keeps_fits_and_drops_exclusions_and_samples(capsys, names):
    slopes = compute_slopes(write_week("week2.csv", 2, names, 6), slice(1, 6))
    results = regress_gui.fit_file("week2.csv", template="plate.regress")
    assert [(fit.name, fit.n, fit.inverse) for fit in results.fits] == [
        ("Control", 5, []),
        ("Double", 5, []),
    ]
    assert [1 / fit.formulas[0].value for fit in results.fits] == pytest.approx(slopes)
    assert json.loads(run_command(capsys, "week2.csv", "--json")[1]) == results.to_dict()


@pytest.mark.parametrize("name", ["week1.csv", "plate.regress"])
def test_fit_file_without_template_equals_the_json(capsys, name):
    main([name, "--json"])
    assert regress_gui.fit_file(Path(name)).to_dict() == json.loads(capsys.readouterr().out)


def test_missing_column_is_refused_by_name(capsys):
    Path("week2.csv").write_text("t,A1,B2,note\n1,2,3,4\n2,3,5,4\n3,5,6,1\n")
    status, output, error = run_command(capsys, "week2.csv")
    assert (status, output, "week2.csv has no column “A2”" in error) == (2, "", True)


def test_date_in_place_of_number_is_refused():
    Path("week2.csv").write_text("t,A1,A2\n2026-01-01,2,3\n2026-01-02,3,5\n2026-01-03,5,6\n")
    with pytest.raises(regress_gui.Refusal, match="“t” has the type date"):
        regress_gui.fit_file("week2.csv", "plate.regress")


@pytest.mark.parametrize("cells", [["OVER"] * 4, ['"1,234"', '"2,345"', '"3,100"', '"4,900"']])
def test_column_without_certain_numbers_leaves_its_fit_out(cells):
    rows = (f"{t},{2 * t},{t % 3},{cell}\n" for t, cell in enumerate(cells, 1))
    Path("week2.csv").write_text("t,A1,note,A2\n" + "".join(rows))
    results = regress_gui.fit_file("week2.csv", "plate.regress")
    assert ([fit.slope for fit in results.fits], list(results.unfitted)) == ([2], ["Double"])


def test_template_reads_with_its_import_options():
    Path("first.csv").write_text("x,y\n1,2\n2,-1\n3,5\n4,9\n")
    Path("second.csv").write_text("x,y\n1,3\n2,6\n3,-1\n4,12\n")
    document = open_document(Path("first.csv"), ReadOptions(missing=("-1",)))[0]
    save_project(Path("codes.regress"), document, ViewState())
    result = regress_gui.fit_file("second.csv", "codes.regress")
    assert (result.n, result.slope) == (3, 3)


def test_template_of_combined_files_labels_the_new_ones(capsys):
    weeks = [write_week(f"week{k}.csv", k) for k in range(1, 5)]
    first, second = (open_document(Path(f"week{k}.csv"))[0] for k in (1, 2))
    save_project(Path("plate.regress"), combine_documents(first, [second]), ViewState())
    output = run_command(capsys, "week3.csv", "week4.csv", "--combine", "--json")[1]
    assert {name: g["slope"] for name, g in json.loads(output)["groups"].items()} == pytest.approx(
        {f"week{k}.csv": compute_slopes(weeks[k - 1], slice(8))[0] for k in (3, 4)}
    )


def test_batch_gives_one_table_and_a_report_each_despite_a_bad_file(capsys):
    slopes = [slope for k in (2, 4) for slope in compute_slopes(write_week(f"week{k}.csv", k))]
    write_week("week3.csv", 3, ("t", "A1"))
    names = [f"week{k}.csv" for k in (2, 3, 4)]
    status, _, error = run_command(
        capsys, *names, "--results", "all.csv", "--report", "{name}.html"
    )
    assert (status, "week3.csv has no column “A2”" in error) == (2, True)
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["File"], row["Name"]) for row in rows] == [
        (file, name) for file in names[::2] for name in ("Control", "Double")
    ]
    assert [float(row["Slope"]) for row in rows] == pytest.approx(slopes)
    reports = {path.name: path.read_text() for path in Path().glob("*.html")}
    assert sorted(reports) == ["week2.html", "week4.html"]
    for name, text in reports.items():
        assert name.replace("html", "csv") in text
        assert "week1" not in text
        assert "bubble" not in text


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ("--report same.html", "written twice"),
        ("--report {name}.html other/WEEK2.csv", "written twice"),
        ("--report {name}.xlsx --results week3.xlsx", "written twice"),
        ("--report {name}.html --report {name}.csv", "is the input"),
        ("--report {name}.html --results other/../week3.csv", "is the input"),
        ("--report {name}.html --results week1.csv", "these data came from"),
        ("--report {name}.html --results all.txt", "must end in"),
    ],
)
def test_coinciding_outputs_are_refused_before_anything_is_written(capsys, outputs, cause):
    Path("other").mkdir()
    for name in ("week2.csv", "week3.csv", "other/WEEK2.csv"):
        write_week(name, 2)
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, _, error = run_command(capsys, "week2.csv", "week3.csv", *outputs.split())
    assert (status, cause in error) == (2, True)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
