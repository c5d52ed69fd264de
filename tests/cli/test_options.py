"""Options reach the fit, and mistakes in them are refused in words."""

import json
import shlex

import numpy as np
import pytest
import statsmodels.api as sm

from regress_gui import fit
from tests.report.cases import LAB

X, Y, Z, _, SX, SY = np.loadtxt(LAB.splitlines(), delimiter=",", skiprows=1, usecols=range(6)).T


@pytest.mark.parametrize(
    ("options", "x", "y", "weights"),
    [
        ("", X, Y, None),
        ("--x 3 --y 2", Z, Y, None),
        ("--x Z", Z, Y, None),
        ("--y x", Y, X, None),
        ("--x y", Y, X, None),
        ("--y y^2", X, Y**2, None),
        ("--x '-ln(x)'", -np.log(X), Y, None),
        ("--column 'r=x/2' --x r^2", X**2 / 4, Y, None),
        ("--transform power", np.log(X), np.log(Y), None),
        ("--weights 1/x", X, Y, 1 / X),
        ("--weights 1/x^2", X, Y, 1 / X**2),
        ("--weights sy", X, Y, SY),
        ("--sigma-y 6", X, Y, SY**-2),
        ("--y y^2 --sigma y=sy", X, Y**2, (Y * SY) ** -2),
        ("--range 2,5", X[4:17], Y[4:17], None),
        ("--range ,5", X[:17], Y[:17], None),
        ("--leave-out 1-3,24 --leave-out 4=why", X[4:-1], Y[4:-1], None),
        ("--x when --time-unit hour", 8 + 7 * np.arange(24), Y, None),
    ],
)
def test_options_choose_data_and_weights(run_cli, options, x, y, weights):
    actual = run_cli(f"lab.csv {options} --json").json
    expected = np.polyfit(x, y, 1, w=None if weights is None else np.sqrt(weights))
    assert actual["n"] == len(x)
    assert [actual["slope"], actual["intercept"]] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("cars", ""),
        ("mtcars", ""),
        ("rank_deficient", ""),
        ("weighted_sigma", "--sigma-y sigma_y"),
        ("stackloss_huber", "--method huber"),
        ("pearson_york", "--sigma-x sigma_x --sigma-y sigma_y"),
        ("deming", "--method deming --ratio 0.25"),
        ("calibration", "--weights 1/x"),
    ],
)
def test_cli_matches_published_results(run_cli, shared, case, options):
    directory = shared / "reference/classic"
    expected = json.loads((directory / "expected.json").read_text())[case]
    columns = " ".join([*(f"--x {x}" for x in expected["x"]), f"--y {expected['y']}"])
    actual = run_cli(
        f"{shlex.quote(str(directory / expected['file']))} {columns} {options} --json"
    ).json
    estimates = np.array([term["estimate"] for term in actual["coefficients"]], float)
    np.testing.assert_allclose(estimates, np.array(expected["results"]["estimates"], float), 1e-6)


def test_every_sample_file_gives_its_answer_or_is_rejected(run_cli, shared):
    for case in json.loads((shared / "files/manifest.json").read_text()):
        columns = " ".join(f"--{axis} {case[axis]}" for axis in "xy" if case.get(axis))
        result = run_cli(f"{shlex.quote(str(shared / 'files' / case['file']))} {columns} --json")
        if "refuse" in case:
            assert (result.code, result.out) == (2, ""), case["file"]
        else:
            assert result.json["n"] == case["n"], case["file"]
            assert result.json["slope"] == pytest.approx(case["slope"], rel=1e-9), case["file"]


def test_queries_appear_in_text_and_json(run_cli, directory):
    (directory / "a.csv").write_text("x,y\n0,1.1\n1,2.9\n2,4.9\n3,7.1\n")  # y = 2x + 1
    options = "--predict -1e1 --inverse 'well A=3,5' --x-intercept --formula -b/m"
    actual = run_cli(f"a.csv {options} --json").json
    (unknown,) = actual["inverse"]
    assert (unknown["name"], unknown["replicates"]) == ("well A", 2)
    query_results = [actual["predictions"][0]["y"], unknown["x"], actual["formulas"][0]["value"]]
    assert [*query_results, actual["x_intercept"]["x"]] == pytest.approx([-19, 1.5, -0.5, -0.5])
    text = run_cli(f"a.csv {options}").out
    assert all(said in text for said in ("−19.00 ±", "extrapolated", "well A", "−0.500 ±"))


def test_text_and_json_report_import_options_and_unused_rows(run_cli, directory):
    (directory / "a.csv").write_text("x;y\n1;2,5\n2;oops\n3;4,5\n4;5,1\n")
    text, actual = run_cli("a.csv").out, run_cli("a.csv --json").json
    reason = "y is “oops”, not a number"
    assert "a.csv (semicolons, decimal commas, header on line 1) · 1 row not usable" in text
    assert f"3 2 {reason}" in " ".join(text.split())
    assert actual["unused_rows"] == [{"line": 3, "row": 2, "reason": reason}]
    assert actual["reading"].startswith("semicolons")


def test_ambiguous_file_error_names_resolving_option(run_cli, directory):
    (directory / "a.tsv").write_text("x\ty\n1,000\t2,500\n2,000\t4,500\n3,000\t6,500\n")
    assert "--decimal" in run_cli("a.tsv").err
    assert run_cli("a.tsv --decimal , --separator tab --json").json["intercept"] == 0.5
    assert run_cli("a.tsv --decimal . --json").json["intercept"] == 500


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("", "FILE"),
        ("none.csv", "no such file"),
        (".", "folder"),
        ("lab.csv --colour red", "--colour"),
        ("lab.csv --x", "expected one argument"),
        ("lab.csv --x --json", "expected one argument"),
        ("lab.csv --x mass", "no column “mass”. There are: 1 “x”"),
        ("lab.csv --x 10", "no column “10”"),
        ("lab.csv --x 'log(x)'", "either base"),
        ("lab.csv --y kind", "holds text"),
        ("lab.csv --x x --x 1", "twice"),
        ("lab.csv --x x --y x", "both x and y"),
        ("spring.csv --x 1 --x 2", "No column is left to be y"),
        ("lab.csv --column x^2", "NAME=FORMULA"),
        ("lab.csv --degree two", "--degree"),
        ("lab.csv --degree 0", "degree must be"),
        ("lab.csv --level 95", "between 0 and 1"),
        ("lab.csv --level nan", "must be a number"),
        ("lab.csv --method magic", "no method"),
        ("lab.csv --ratio 2", "--method to deming"),
        ("lab.csv --through 1", "X,Y"),
        ("lab.csv --through 1,2 --through-origin", "either --through-origin or --through"),
        ("lab.csv --range 5,1", "ends before"),
        ("lab.csv --predict 1,5", "point as the decimal mark"),
        ("lab.csv --predict 1e999", "not a number"),
        ("lab.csv --x when --predict 03/04/2024", "not a date"),
        ("lab.csv --inverse a=", "not a number"),
        ("lab.csv --leave-out 25", "from 1 to 24"),
        ("lab.csv --leave-out 1-24", "Every point is excluded"),
        ("lab.csv --sigma-y 2", "write 2.0"),
        ("lab.csv --sigma-y 50", "write 50.0"),
        ("lab.csv --sigma-y -0.5", "above zero"),
        ("lab.csv --sigma-x 0.5", "uncertainty of “y”"),
        ("lab.csv --sigma-y sy --sigma z=0.5", "no use for"),
        ("lab.csv --sigma-y sy --weights sy", "either"),
        ("lab.csv --encoding martian", "martian"),
        ("lab.csv --separator ab", "separator"),
        ("lab.csv --report a.docx", ".pdf"),
        ("lab.csv --report lab.csv", "the input data file"),
        ("lab.csv --report a.png --dpi 9", "resolution"),
        ("lab.csv spring.csv --report a.pdf", "written twice"),
    ],
)
def test_error_is_one_line_on_standard_error(run_cli, line, text):
    result = run_cli(line)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert text in result.err


def test_multiple_files_get_one_row_each_despite_invalid_file(run_cli):
    result = run_cli("spring.csv none.csv lab.csv --predict 2")
    header, *rows = result.out.splitlines()
    assert result.code == 2
    assert "none.csv" in result.err
    assert "y at 2" in header
    assert [row.split()[0] for row in rows] == ["spring.csv", "none.csv", "lab.csv"]
    assert f"{np.polyfit(X, Y, 1)[0]:.2f} ±" in rows[2]
    actual = run_cli("spring.csv none.csv lab.csv --json").json
    assert [(one.get("n"), "error" in one) for one in actual] == [(10, 0), (None, 1), (24, 0)]


def test_reports_are_written_beside_printed_result(run_cli, directory):
    result = run_cli("spring.csv --report a.HTML --report a.svg --title Springs --json")
    assert result.json["n"] == 10
    assert all("Springs" in (directory / name).read_text() for name in ("a.HTML", "a.svg"))


@pytest.mark.parametrize("rule", ["1/x^2", "1/x²", "1/x**2"])
def test_weighting_rule_gives_same_prediction_interval_as_python_api(run_cli, directory, rule):
    x, y = [1, 2, 4, 8], [2.1, 3.9, 8.4, 15.7]
    (directory / "line.csv").write_text("x,y\n1,2.1\n2,3.9\n4,8.4\n8,15.7\n")
    actual = run_cli(f"line.csv --weights {rule} --predict 3 --json").json["predictions"][0]
    reference = sm.WLS(y, sm.add_constant(x), 1 / np.square(x)).fit()
    (expected,) = reference.get_prediction([1, 3], weights=1 / 9).conf_int(obs=True)
    assert actual["prediction"] == pytest.approx(expected, rel=1e-9)
    assert fit(x, y, weights=rule, predict=3).predictions[0].prediction == actual["prediction"]


def test_percent_sigma_weights_by_the_fitted_y(run_cli):
    actual = run_cli("lab.csv --x 1 --y 2 --sigma-y 5% --json").json
    line = [actual["slope"], actual["intercept"]]
    assert line == pytest.approx(np.polyfit(X, Y, 1, w=1 / np.polyval(line, X)), rel=1e-9)


def test_sigma_names_a_column_that_a_formula_copies(run_cli, directory):
    (directory / "a.csv").write_text("t,Mass (g)\n1,2\n2,4.1\n3,5.9\n")
    actual = run_cli("a.csv --column c0=Mass --y c0 --sigma Mass=0.5 --json").json
    assert actual["coefficients"][1]["std_error"] == pytest.approx(0.5 / 2**0.5)
