import csv
import re
import shlex

import numpy as np
import pytest
from openpyxl import load_workbook
from scipy import stats

import regress_gui
from regress_gui.core.inference.studentized_range import compute_range_p_values
from tests.documents import write_plate
from tests.reference import load_reference
from tests.scripts import execute_script


def approx(value):
    return pytest.approx(value, rel=1e-8)


def test_span_of_columns_gives_one_slope_for_each_well(run_cli, directory):
    times, wells = write_plate(directory / "plate.csv")
    fits = run_cli("plate.csv --y A1..H12 --range 300,900 --json").json["fits"]
    in_range = (times >= 300) & (times <= 900)
    assert [fit["name"] for fit in fits] == list(wells)
    assert [fit["slope"] for fit in fits] == approx(
        [np.polyfit(times[in_range], y[in_range], 1)[0] for y in wells.values()]
    )
    result = regress_gui.fit_many(times, wells, x_range=(300, 900))
    assert [(f.name, f.slope, f.coefficients[1].std_error) for f in result.fits] == [
        (f["name"], f["slope"], f["coefficients"][1]["std_error"]) for f in fits
    ]


def test_steepest_window_equals_an_exhaustive_search(run_cli, directory):
    times, wells = write_plate(directory / "plate.csv", 2, 2)
    fits = run_cli("plate.csv --y A1..B2 --steepest 7 --json").json["fits"]
    for fit, y in zip(fits, wells.values(), strict=True):
        assert fit["n"] == 7
        assert fit["slope"] == approx(
            max(np.polyfit(times[k : k + 7], y[k : k + 7], 1)[0] for k in range(34))
        )


def test_empty_well_does_not_fail_the_others():
    result = regress_gui.fit_many([1, 2, 3], {"A1": [1, 2, 4], "A2": [None] * 3})
    assert ([fit.name for fit in result.fits], list(result.unfitted)) == (["A1"], ["A2"])


def test_series_limit_is_stated():
    with pytest.raises(regress_gui.Refusal, match="at most 1,536"):
        regress_gui.fit_many([1, 2, 3], np.ones((3, 1_537)))
    x = np.tile([1, 2, 3], 1_536)
    assert len(regress_gui.fit(x, x**2, group=np.arange(1_536).repeat(3)).fit.groups) == 1_536


def test_replicates_match_r(run_cli, shared):
    path, expected = load_reference(shared, "replicates_lack_of_fit")
    result = run_cli(
        f"{shlex.quote(str(path))} --y y1..y3 --replicates --covariance classical --json"
    ).json
    assert (result["n"], result["unused"]["missing"]) == (expected["n"], 2)
    assert result["coefficients"][1]["std_error"] == approx(expected["slope_se"])
    assert result["lack_of_fit"]["f"] == approx(expected["lack_of_fit_f"])


def test_intersection_matches_r(run_cli, shared):
    path, expected = load_reference(shared, "intersection")
    result = run_cli(
        f"{shlex.quote(str(path))} --range 0.5,9 --range 15,24 --covariance classical --json"
    ).json
    (point,) = result["intersections"]
    assert (point["first"], point["second"]) == ("0.5 to 9", "15 to 24")
    assert [point[key] for key in ("x", "y", "x_std_error", "y_std_error")] == approx(
        [expected[key] for key in ("x", "y", "x_se", "y_se")]
    )


def test_segments_match_r(run_cli, shared):
    path, expected = load_reference(shared, "segmented")
    result = run_cli(
        f"{shlex.quote(str(path))} --segmented --inverse 15 --covariance classical --json"
    ).json
    point, (left, right) = result["breakpoint"], result["segments"]
    assert [
        point["x"],
        point["y"],
        point["std_error"],
        *point["interval"],
        result["sse"],
    ] == approx(
        [
            expected[key]
            for key in (
                "breakpoint",
                "y_at_breakpoint",
                "breakpoint_se",
                "breakpoint_ci_low",
                "breakpoint_ci_high",
                "sse",
            )
        ]
    )
    assert [
        left["slope"],
        left["slope_std_error"],
        right["slope"],
        right["slope_std_error"],
    ] == approx(
        [expected[key] for key in ("slope_left", "slope_left_se", "slope_right", "slope_right_se")]
    )
    assert result["inverse"][0]["x"] == approx(
        expected["breakpoint"] + (15 - expected["y_at_breakpoint"]) / expected["slope_right"]
    )
    assert "Try two segments" in [
        check["remedy"] for check in run_cli(f"{shlex.quote(str(path))} --json").json["checks"]
    ]


@pytest.mark.parametrize("seed", range(12))
def test_breakpoint_is_the_global_minimum(seed):
    random = np.random.default_rng(seed)
    x, y, weights = (
        random.integers(0, 12, 25) * 1.0,
        random.normal(size=25),
        random.uniform(0.5, 2, 25),
    )

    def compute_sse(knot):
        design = (
            np.column_stack([np.ones(25), x, np.maximum(x - knot, 0)]) * np.sqrt(weights)[:, None]
        )
        return np.linalg.lstsq(design, y * np.sqrt(weights))[1][0]

    result, levels = regress_gui.fit(x, y, weights=weights, segmented=True), np.unique(x)
    assert result.sse == approx(compute_sse(result.breakpoint.x))
    assert result.sse <= min(map(compute_sse, np.linspace(levels[1], levels[-2], 400))) * (
        1 + 1e-12
    )


def test_nested_models_and_criteria_match_r(run_cli, shared):
    path, expected = load_reference(shared, "nested_degree")
    result = run_cli(f"{shlex.quote(str(path))} --x x1 --y y --degree 1 --degree 2 --json").json
    (test,), (reduced, full) = result["model_comparisons"], result["fits"]
    assert [
        test["f"],
        test["p_value"],
        reduced["aic"],
        full["aic"],
        reduced["bic"],
        full["bic"],
    ] == approx(
        [expected[key] for key in ("f", "p", "aic_reduced", "aic_full", "bic_reduced", "bic_full")]
    )


def test_weighted_aic_is_the_normal_likelihood():
    x, y, weights = np.arange(6.0), np.array([1, 3, 2, 5, 7, 6.0]), np.array([1, 2, 3, 1, 2, 5.0])
    residuals = y - np.polyval(np.polyfit(x, y, 1, w=np.sqrt(weights)), x)
    likelihood = stats.norm.logpdf(
        residuals, scale=np.sqrt(np.mean(weights * residuals**2) / weights)
    ).sum()
    assert regress_gui.fit(x, y, weights=weights).aic == approx(6 - 2 * likelihood)


def test_comparisons_of_groups_match_r(run_cli, shared):
    path, expected = load_reference(shared, "pairwise_slopes_tukey")
    result = run_cli(
        f"{shlex.quote(str(path))} --x x --y y --group group --covariance classical --json"
    ).json
    assert len(result["slope_comparisons"]) == 3
    for pair in result["slope_comparisons"]:
        key = f"{pair['first']}_minus_{pair['second']}"
        assert [
            pair["difference"],
            pair["std_error"],
            pair["p_value"],
            *pair["interval"],
        ] == pytest.approx(
            [expected[key + suffix] for suffix in ("", "_se", "_p", "_ci_low", "_ci_high")],
            rel=1e-6,
        )
    assert result["equal_intercepts"]["f"] == approx(
        load_reference(shared, "categorical_additive")[1]["group_test_f"]
    )


@pytest.mark.parametrize(("count", "df"), [(2, 1), (3, 4), (12, 25), (100, 300)])
def test_studentized_range_matches_scipy(count, df):
    q = np.array([0.5, 3, 5, 7])
    assert compute_range_p_values(q, count, np.full(4, float(df))) == pytest.approx(
        stats.studentized_range.sf(q, count, df), rel=1e-6
    )


def test_far_tail_of_two_groups_is_that_of_t():
    assert compute_range_p_values(np.array([90 * 2**0.5]), 2, np.array([33.0])) == pytest.approx(
        [2 * stats.t.sf(90, 33)], rel=1e-9, abs=0
    )


def test_files_are_combined_by_column_name(run_cli, directory):
    (directory / "a.csv").write_text("t,y\n1,2\n2,4\n3,6\n")
    (directory / "b.csv").write_text("y,note,t\n3,u,1\n6,v,2\n9,w,3\n")
    (directory / "c.csv").write_text("t,z\n1,2\n2,4\n")
    groups = run_cli("a.csv b.csv --combine --json --report all.csv").json["groups"]
    assert {name: group["slope"] for name, group in groups.items()} == {"a.csv": 2, "b.csv": 3}
    assert (directory / "all.csv").read_text("utf-8-sig").startswith("t,y,note,File,")
    assert "c.csv has no column “y”" in run_cli("a.csv c.csv --combine").err
    assert run_cli("a.csv b.csv --combine --report b.csv").code == 2


def test_results_table_has_one_row_for_each_series(run_cli, directory):
    times, wells = write_plate(directory / "plate.csv", 4, 12)
    assert not run_cli(
        "plate.csv --y A1..D12 --formula rate=60*m --results r.csv --report r.xlsx --report r.pdf"
    ).code
    with (directory / "r.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["rate"]) for row in rows] == approx(
        [60 * np.polyfit(times, y, 1)[0] for y in wells.values()]
    )
    assert load_workbook(directory / "r.xlsx")["Series"].max_row == 49


@pytest.mark.parametrize(
    "options",
    [
        "--y A1..A3",
        "--y A1..A3 --replicates --leave-out 2",
        "--y A1 --segmented",
        "--y A1 --degree 1 --degree 2",
        "--y A1 --y A2 --steepest 9",
    ],
)
def test_every_export_covers_the_fits(run_cli, directory, options, capsys):
    write_plate(directory / "plate.csv", 1, 3)
    reports = " ".join(f"--report out.{suffix}" for suffix in ("html", "svg", "csv", "xlsx", "py"))
    result = run_cli(f"plate.csv {options} {reports} --explain --diagnostic-plots --json").json
    execute_script("out.py")
    printed = capsys.readouterr().out
    terms = [term for fit in result.get("fits", [result]) for term in fit["coefficients"]]
    numbers = np.array(
        [line.split(": ")[-1].split(" +/- ") for line in printed.splitlines() if "+/-" in line],
        float,
    )
    assert numbers == pytest.approx(
        np.array([[term["estimate"], term["std_error"]] for term in terms]), rel=1e-5
    )
    assert "To reproduce the fit" in (directory / "out.html").read_text()


@pytest.mark.parametrize("option", ["--last-rows 5", "--last-span 4"])
def test_combined_logs_each_fit_their_own_end(run_cli, directory, option):
    rng, logs = np.random.default_rng(0), {}
    for name, row_count in (("a", 30), ("b", 12), ("c", 20_000), ("d", 3)):
        logs[name] = np.column_stack([np.arange(row_count), rng.normal(size=row_count)])
        np.savetxt(directory / f"{name}.csv", logs[name], delimiter=",", header="t,y", comments="")
    line = f"a.csv b.csv c.csv d.csv --combine --x t --y y {option} --results r.csv --json"
    groups = run_cli(line).json["groups"].values()
    assert [group["n"] for group in groups] == [5, 5, 5, 3]
    assert [group["slope"] for group in groups] == approx(
        [np.polyfit(*log[-5:].T, 1)[0] for log in logs.values()]
    )
    rows = list(csv.DictReader((directory / "r.csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["From"]) for row in rows[:3]] == [25, 7, 19_995]
    assert re.search(r"a\.csv .* from 25\b", run_cli(line.removesuffix("--json")).out)


def test_last_rows_of_interleaved_groups_are_those_of_the_table():
    x, y = np.arange(40) // 2, np.random.default_rng(0).normal(size=40)
    result = regress_gui.fit(x, y, group=["a", "b"] * 20, last_rows=10).to_dict()
    assert [group["slope"] for group in result["groups"].values()] == approx(
        [np.polyfit(x[start::2], y[start::2], 1)[0] for start in (30, 31)]
    )


def test_last_rows_of_a_group_in_descending_order_are_refused():
    with pytest.raises(regress_gui.Refusal, match="must increase"):
        regress_gui.fit([1, 2, 3, 4, 4, 3, 2, 1], range(8), group=list("aaaabbbb"), last_rows=3)


def test_equation_of_replicates_has_the_name_that_they_share(run_cli, directory):
    rows = "".join(f"{k},{k * k % 5},{k + 0.1},{k - 0.1}\n" for k in range(8))
    (directory / "a.csv").write_text("x,z,Abs 1,Abs 2\n" + rows)
    assert " Abs = 1.000 x" in run_cli("a.csv --x x --x z --y 3 --y 4 --replicates").out
