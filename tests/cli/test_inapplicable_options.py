"""An option that cannot apply to the model is refused, and a text-only x works with the others."""

import numpy as np
import pytest

import regress_gui

ROWS = [
    (1, 2.1, 1.0, "a", "p", "u"),
    (2, 3.9, 2.2, "a", "q", "v"),
    (3, 6.2, 2.9, "b", "p", "w"),
    (4, 7.8, 4.1, "b", "q", "u"),
    (5, 10.3, 5.0, "a", "p", "v"),
    (6, 12.1, 6.3, "b", "q", "w"),
    (7, 13.8, 7.1, "a", "q", "u"),
    (8, 16.3, 7.9, "b", "p", "v"),
]
X, Y, Y2, G, _, _ = map(np.array, zip(*ROWS, strict=True))


@pytest.fixture(autouse=True)
def data_files(directory):
    lines = [f"{','.join(map(str, row))},2024-03-{row[0]:02}" for row in ROWS]
    for name in ("a.csv", "b.csv"):
        (directory / name).write_text("\n".join(["x,y,y2,g,h,k,day", *lines]))


def compute_level_difference(y):
    return y[G == "b"].mean() - y[G == "a"].mean()


@pytest.mark.parametrize("x", ["g", "k"])
@pytest.mark.parametrize(
    "options", ["--y y --y y2", "--y y --group h", "--y y --combine", "--y y..y2 --replicates"]
)
def test_text_only_x_gives_every_output_of_several_series(run_cli, directory, x, options):
    names = [f"out.{suffix}" for suffix in ("html", "svg", "csv", "xlsx")]
    reports = " ".join(f"--report {name}" for name in names)
    files = "a.csv b.csv" if "--combine" in options else "a.csv"
    result = run_cli(f"{files} --x {x} {options} {reports} --results results.csv")
    assert (result.code, result.err) == (0, "")
    assert f" vs. {x}" in result.out
    assert "Intersections" not in result.out
    assert all((directory / name).stat().st_size for name in (*names, "results.csv"))


def test_text_only_x_gives_the_differences_of_the_level_means(run_cli):
    result = run_cli("a.csv --x g --y y --y y2 --json").json
    assert [fit["coefficients"][1]["estimate"] for fit in result["fits"]] == pytest.approx(
        [compute_level_difference(Y), compute_level_difference(Y2)]
    )
    assert result["intersections"] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--x g --range 1,3", "range needs a numeric x"),
        ("--x g --last-rows 4", "range needs a numeric x"),
        ("--x g --steepest 2", "range needs a numeric x"),
        ("--x g --weights 1/x", "plain numbers"),
        ("--x g --blank standards", "needs a numeric x"),
        ("--x g --compare-weights", "Weights are compared only"),
        ("--x x --x g --compare-weights", "Weights are compared only"),
        ("--x x --segmented --compare-weights", "Weights are compared only"),
        ("--x x --x y2 --compare-weights --json", "Weights are compared only"),
        ("--x day --compare-weights", "Weights are compared only"),
        ("--x=-x --compare-weights", "above zero"),
        ("--x g --agreement", "Method comparison needs"),
        ("--x day --agreement", "Method comparison needs"),
        ("--x x --x y2 --agreement", "Method comparison needs"),
        ("--x day --log-x", "--log-x needs"),
        ("--x g --log-x", "--log-x needs"),
        ("--x x --x y2 --log-y", "--log-y needs"),
    ],
)
def test_option_that_cannot_apply_is_refused(run_cli, options, cause):
    result = run_cli(f"a.csv --y y {options}")
    assert (result.code, result.out) == (2, "")
    assert cause in result.err


def test_range_applies_to_the_numeric_x_after_a_text_x(run_cli):
    result = run_cli("a.csv --y y --x g --x day --range 2024-03-02,2024-03-07 --json")
    assert result.json["n"] == 6


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        ({"g": G}, {"x_range": (0, 1)}, "range needs a numeric x"),
        ({"x": X, "y2": Y2}, {"compare_weights": True}, "Weights are compared only"),
        ({"x": X, "y2": Y2}, {"agreement": True}, "Method comparison needs"),
    ],
)
def test_api_refuses_the_same_options(x, options, cause):
    with pytest.raises(regress_gui.Refusal, match=cause):
        regress_gui.fit(x, Y, **options)
    with pytest.raises(regress_gui.Refusal, match=cause):
        regress_gui.fit_many(x, {"y": Y}, **options)


def test_group_with_too_many_standards_says_why_it_has_no_weightings():
    x = np.arange(1.0, 511)
    result = regress_gui.fit(x, x + np.sin(x), group=x > 501, compare_weights=True).to_dict()
    large, small = result["groups"].values()
    assert (large["weightings"], len(small["weightings"])) == ([], 3)
    assert "this fit has 501" in large["unanswered"]["compare_weights"]
    with pytest.raises(regress_gui.Refusal, match="up to 500 standards"):
        regress_gui.fit(x, x + np.sin(x), compare_weights=True)
