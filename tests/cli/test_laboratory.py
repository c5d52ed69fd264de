import shlex
from pathlib import Path

import numpy as np
import pytest

import regress_gui
from regress_gui.cli.arguments import parse_arguments
from regress_gui.cli.document_options import apply_arguments
from regress_gui.core.document.document import ViewState
from regress_gui.files.loader import open_document
from regress_gui.files.project.project_file import save_project
from tests.reference import load_reference
from tests.scripts import execute_script

STANDARDS = "c,A\n0,0.101\n0,0.099\n1,0.152\n2,0.197\n4,0.303\n8,0.498\n"
C, A = np.array([0, 0, 1, 2, 4, 8.0]), np.array([0.101, 0.099, 0.152, 0.197, 0.303, 0.498])


def approx(value):
    return pytest.approx(value, rel=1e-8)


@pytest.fixture
def standards(directory):
    (directory / "std.csv").write_text(STANDARDS)
    (directory / "s.csv").write_text(
        "Sample,A1,A2,Dilution\nS1,0.321,0.319,10\nS2,0.101,0.099,1\nS3,0.2,0.4,2\n"
    )


def test_blank_and_dilution_reach_the_samples(run_cli, standards):
    result = run_cli("std.csv --blank standards --through-origin --samples s.csv --json").json
    slope, (first, _, third) = C @ (A - 0.1) / (C @ C), result["inverse"]
    assert [result["blank"], first["x"], first["final_x"]] == approx(
        [0.1, 0.22 / slope, 2.2 / slope]
    )
    assert first["final_interval"] == approx([10 * bound for bound in first["interval"]])
    assert first["cv_percent"] == approx(100 * np.std([0.221, 0.219], ddof=1) / 0.22)
    assert (first["replicates_disagree"], third["replicates_disagree"]) == (False, True)
    api = regress_gui.fit(C, A, blank=0.1, inverse=[[0.32], [0.1]], dilution=[10, 1]).inverse
    assert [(s.below_lod, s.below_loq, s.dilution) for s in api] == [
        (False, False, 10),
        (True, True, 1),
    ]


def test_zero_standards_are_the_blank_of_a_weighted_fit(run_cli, standards):
    result = run_cli("std.csv --weights 1/x --compare-weights --json").json
    assert [result["slope"], result["intercept"]] == approx(
        np.polyfit(C[2:], A[2:] - 0.1, 1, w=C[2:] ** -0.5)
    )
    assert "the mean of the zero standards" in run_cli("std.csv --weights 1/x").out
    for entry, power in zip(result["weightings"], (0, 0.5, 1), strict=True):
        m, b = np.polyfit(C[2:], A[2:], 1, w=C[2:] ** -power)
        assert entry["sum_abs_error_percent"] == approx(
            np.abs(100 * ((A[2:] - b) / m / C[2:] - 1)).sum()
        )


def test_raw_readings_pass_through_the_formula(run_cli, standards):
    expected = (0.32 - np.polyfit(C, A, 1)[1]) / np.polyfit(C, A, 1)[0]
    assert run_cli("std.csv --y A-0.1 --samples s.csv --json").json["inverse"][0]["x"] == approx(
        expected
    )
    assert run_cli("std.csv --y A-0.1 --inverse 0.32*5 --raw-readings --json").json["inverse"][0][
        "final_x"
    ] == approx(5 * expected)


def test_unnamed_dilution_column_is_refused(run_cli, standards, directory):
    (directory / "u.csv").write_text("S01,0.321,0.319,10\nS02,0.101,0.099,1\n")
    assert "may be the dilution" in run_cli("std.csv --samples u.csv").err


def test_method_comparison_matches_r(run_cli, shared):
    path, expected = load_reference(shared, "passing_bablok")
    result = run_cli(
        f"{path} --method passing-bablok --agreement --json --report a.svg --report a.pdf"
    ).json
    for term, name in zip(result["coefficients"], ("intercept", "slope"), strict=True):
        assert [term["estimate"], *term["interval"]] == approx(
            [expected[name + suffix] for suffix in ("", "_ci_low", "_ci_high")]
        )
    agreement, expected = result["agreement"], load_reference(shared, "bland_altman")[1]
    assert [agreement["bias"], *agreement["bias_interval"], *agreement["limits"]] == approx(
        [
            expected[key]
            for key in ("bias", "bias_ci_low", "bias_ci_high", "limit_low", "limit_high")
        ]
    )
    test, expected = (
        run_cli(f"{shlex.quote(str(path))} --agreement --covariance classical --json").json[
            "identity_test"
        ],
        load_reference(shared, "slope_equals_one")[1],
    )
    assert [test["slope_p_value"], test["joint"]["f"]] == approx(
        [expected["p"], expected["joint_f"]]
    )


@pytest.mark.parametrize("seed", range(8))
def test_passing_bablok_with_ties_follows_the_definition(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 15, 30)
    y = x + random.integers(-3, 4, 30)
    i, j = np.triu_indices(30, 1)
    with np.errstate(all="ignore"):
        slopes = (y[j] - y[i]) / (x[j] - x[i])
    slopes = np.sort(slopes[~np.isnan(slopes) & (slopes != -1)])
    expected = slopes[np.array([len(slopes) - 1, len(slopes)]) // 2 + np.sum(slopes < -1)].mean()
    assert regress_gui.fit(x / 10, y / 10, method="passing-bablok").slope == approx(expected)


@pytest.mark.parametrize("method", ["theil-sen", "passing-bablok"])
def test_band_of_a_rank_method_holds_the_true_line(method):
    random, x, hits = np.random.default_rng(1), np.linspace(10, 50, 30), []
    for _ in range(150):
        result = regress_gui.fit(
            x + random.normal(size=30) * (method != "theil-sen"),
            x + random.normal(size=30),
            method=method,
            predict=[10, 30],
        )
        hits += [p.confidence[0] <= p.x <= p.confidence[1] for p in result.predictions]
    assert 0.92 <= np.mean(hits) < 1


@pytest.mark.parametrize(
    ("name", "option", "test_name"),
    [
        ("categorical_additive", "", "group"),
        ("categorical_interaction", "--interaction", "interaction"),
    ],
)
def test_categorical_x_matches_r(run_cli, shared, name, option, test_name):
    path, expected = load_reference(shared, name)
    result = run_cli(
        f"{path} --x x --x group --y y {option} --covariance classical --predict 2 "
        "--json --report a.html --report a.csv --explain"
    ).json
    keys = {
        "intercept": "intercept",
        "x": "x",
        "group[control]": "group_control",
        "group[high]": "group_high",
    }
    keys |= (
        {"x:group[control]": "x_by_group_control", "x:group[high]": "x_by_group_high"}
        if option
        else {}
    )
    assert {c["term"]: [c["estimate"], c["std_error"]] for c in result["coefficients"]} == {
        term: approx([expected[key], expected[f"{key}_se"]]) for term, key in keys.items()
    }
    assert result["factor_tests"][-1]["f"] == approx(expected[f"{test_name}_test_f"])
    last = result["predictions"][-1]
    assert (last["x"], last["y"]) == (
        [2, "high"],
        approx(
            expected["intercept"]
            + expected["group_high"]
            + 2 * (expected["x"] + expected.get("x_by_group_high", 0))
        ),
    )


def test_numbers_can_be_categories_with_a_chosen_reference():
    result = regress_gui.fit(
        {"dose": [1, 1, 2, 2, 5, 5]}, [1, 3, 4, 6, 10, 12], categorical={"dose": 2}
    )
    assert {c.term: c.estimate for c in result.coefficients} == approx(
        {"intercept": 5, "dose[1]": -3, "dose[5]": 6}
    )
    with pytest.raises(regress_gui.Refusal, match="identifiers"):
        regress_gui.fit({"id": [f"s{k}" for k in range(100)]}, range(100))


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ('QC == "ok" and T > 20', [2, 3, 4]),
        ("QC <> 'ok' OR 2*T <= 40", [0, 1, 5]),
        ('not QC = "" and 20 < T < 99', [1, 2, 3, 4]),
        ('day >= "2024-03-03"', [2, 3, 4, 5]),
    ],
)
def test_filter_selects_the_rows(run_cli, directory, condition, rows):
    y = np.array([1, 5, 2, 7, 9, 4])
    lines = [
        f"{k},{y[k]},{qc},{t},2024-03-0{k + 1}"
        for k, (qc, t) in enumerate(
            zip(["ok", "bad", "ok", "ok", "ok", ""], [20, 25, 21, 30, 22, 24], strict=True)
        )
    ]
    (directory / "a.csv").write_text("\n".join(["x,y,QC,T (°C),day", *lines]))
    result = run_cli(f"a.csv --x x --y y --where {shlex.quote(condition)} --json").json
    assert (result["slope"], result["unused"]["filtered"]) == (
        approx(np.polyfit(rows, y[rows], 1)[0]),
        6 - len(rows),
    )


@pytest.mark.parametrize(
    "condition", ["QC", "x >", "__import__('os').getcwd() == 1", "z > 1", "x > 'a'", "x in (1, 2)"]
)
def test_invalid_filter_is_refused(condition):
    with pytest.raises(regress_gui.Refusal):
        regress_gui.fit([1, 2, 3], [1, 2, 4], where=condition)


def test_fixed_slope_matches_r(run_cli, shared):
    path, expected = load_reference(shared, "fixed_slope")
    result = run_cli(
        f"{path} --fixed-slope 2 --covariance classical --json --report a.pdf --explain"
    ).json
    term = result["coefficients"][0]
    assert [
        result["slope"],
        term["estimate"],
        term["std_error"],
        result["sse"],
        result["df_residual"],
    ] == approx([2, *(expected[key] for key in ("intercept", "intercept_se", "sse", "df"))])


@pytest.mark.parametrize(
    "options",
    [
        "--fixed-slope 1.5",
        "--method passing-bablok",
        "--x x --x group --y y --interaction",
        "--blank 2 --where 'x > 1'",
    ],
)
def test_script_and_project_give_the_same_coefficients(run_cli, shared, options, capsys):
    path = shared / "reference/extended/categorical.csv"
    result = run_cli(f"{shlex.quote(str(path))} {options} --report a.py --json").json
    execute_script("a.py")
    printed = capsys.readouterr().out
    estimates = [
        float(line.split(": ")[-1].split()[0]) for line in printed.splitlines() if "+/-" in line
    ]
    assert estimates == approx([term["estimate"] for term in result["coefficients"]])
    document = apply_arguments(
        open_document(path)[0], parse_arguments(["-", *shlex.split(options)])
    )
    save_project(Path("a.regress"), document, ViewState())
    assert run_cli("a.regress --json").json == result


def test_samples_file_takes_dilutions_as_ratios(run_cli, standards, directory):
    (directory / "s.csv").write_text("Sample,A,Dilution\nS1,0.321,1:10\nS2,0.2,1:20\n")
    samples = run_cli("std.csv --samples s.csv --json").json["inverse"]
    assert [sample["dilution"] for sample in samples] == [10, 20]
