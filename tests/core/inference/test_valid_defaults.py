"""Defaults that once gave false tests or intervals. All files in `cases` are simulated."""

import json
import math
import re
import runpy
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import optimize, stats
from statsmodels.stats.oneway import anova_generic

import regress_gui
from regress_gui.cli import main
from tests.benchmarks.faults import draw_ar1

CASE_DIRECTORY = Path(__file__).parent / "cases"
approx = pytest.approx


@pytest.fixture
def random():
    return np.random.default_rng(26)


@pytest.fixture
def run_text(capsys, monkeypatch):
    monkeypatch.chdir(CASE_DIRECTORY)

    def run_command(line):
        assert main(shlex.split(line)) == 0
        return " ".join(capsys.readouterr().out.split())

    return run_command


@pytest.fixture
def run_json(run_text):
    return lambda line: json.loads(run_text(f"{line} --json"))


@pytest.fixture
def write_csv(tmp_path):
    def write_columns(**columns):
        pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False)
        return shlex.quote(str(tmp_path / "data.csv"))

    return write_columns


def read_case(name):
    return pd.read_csv(CASE_DIRECTORY / f"{name}.csv")


def fit_ols(x, y):
    return sm.OLS(np.asarray(y), sm.add_constant(np.asarray(x, float))).fit()


def list_kinds(result):
    return [check.kind for check in result.checks]


def get_half_width(interval):
    return (interval[1] - interval[0]) / 2


def test_autocorrelated_batches_without_effect_are_not_significant(run_json):
    result = run_json("batches_no_effect.csv --x batch --y y")
    (test,) = result["factor_tests"]
    assert (result["covariance_type"], result["f_df"]) == ("hac", test["df"])
    assert result["f_p_value"] == approx(stats.f.sf(test["f"], *test["df"]))
    assert test["p_value"] > 0.05


def test_joint_test_under_hac_finds_a_real_effect(random):
    levels = np.arange(400) // 20
    y = 4 * (levels % 2) + draw_ar1(random, 400, 0.6)
    result = regress_gui.fit({"batch": levels}, y, categorical="batch")
    assert result.covariance_type == "hac"
    assert result.f_p_value < 1e-4


def test_hac_tests_more_predictors_than_cosines(random):
    result = regress_gui.fit(random.normal(size=(300, 15)), draw_ar1(random, 300, 0.8))
    assert (result.covariance_type, result.f_df[0]) == ("hac", 15)
    assert 0.01 < result.f_p_value < 1


@pytest.mark.parametrize("name", ["anova_unsorted", "anova_sorted"])
def test_sorting_within_levels_leaves_the_classical_anova(run_json, name):
    result = run_json(f"{name}.csv --x group --y y")
    expected = stats.f_oneway(*(rows.y for _, rows in read_case(name).groupby("group")))
    assert result["f_p_value"] == approx(expected.pvalue)
    assert result["checks"] == []


def test_autocorrelation_within_levels_is_still_found(random):
    result = regress_gui.fit({"g": np.repeat(list("abc"), 40)}, draw_ar1(random, 120, 0.7))
    assert result.covariance_type == "hac"


def test_groups_of_unequal_variance_are_compared_by_welch(random):
    x, labels = np.r_[np.linspace(0, 1, 40), np.linspace(0, 1, 8)], np.repeat(["a", "b"], [40, 8])
    y = x + np.where(labels == "a", 1, 8) * random.normal(size=48)
    lines = [fit_ols(x[labels == name], y[labels == name]) for name in "ab"]
    slopes, errors = (np.array([getattr(m, key)[1] for m in lines]) for key in ("params", "bse"))
    counts = np.array([39, 7])  # which give each slope's degrees of freedom
    expected = anova_generic(slopes, errors**2 * counts, counts)
    result = regress_gui.fit(x, y, group=labels)
    assert [result.equal_slopes.f, result.equal_slopes.df[1]] == approx(
        [expected.statistic, round(expected.df_denom, 1)]
    )
    (pair,) = result.slope_comparisons
    assert (pair.method, pair.std_error) == ("games-howell", approx(math.hypot(*errors)))
    assert result.equal_intercepts.df[1] < 8
    textbook = regress_gui.fit(x, y, group=labels, covariance="classical")
    ancova = smf.ols("y ~ x * g", pd.DataFrame({"x": x, "y": y, "g": labels})).fit()
    assert textbook.equal_slopes.p_value == approx(ancova.pvalues.iloc[-1])
    assert textbook.slope_comparisons[0].method == "tukey"


def test_missing_interaction_is_not_taken_for_a_shared_error(random):
    dose, kind = np.tile([0.5, 1, 2], 2).repeat(10), np.repeat(["a", "b"], 30)
    y = 9 * dose + 6 * (kind == "b") * (dose == 1) + random.normal(0, 2, 60)
    rows = random.permutation(60)
    result = regress_gui.fit({"dose": dose[rows], "kind": kind[rows]}, y[rows])
    assert result.lack_of_fit.p_value < 0.01
    assert result.covariance_type != "lack-of-fit"


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_prediction_interval_follows_the_scatter(random, power):
    x = random.uniform(1, 10, 3_000)
    y = 500 * x + x**power * random.normal(size=len(x))
    result = regress_gui.fit(x, y, predict=[3, 9], inverse=[4_500], limits=True)
    expected = 1.96 * np.array([3, 9]) ** power
    assert [get_half_width(p.prediction) for p in result.predictions] == approx(expected, rel=0.2)
    assert 500 * get_half_width(result.inverse[0].interval) == approx(expected[1], rel=0.2)
    assert result.limits.decision_limit is None
    assert result.limits.lod < 3.3 * 0.6 * result.residual_sd / 500
    (check,) = result.checks
    assert (result.covariance_type, check.remedy[:13]) == ("hc3", "Weight by 1/x")


def test_weak_autocorrelation_leaves_the_prediction_interval(random):
    x = np.linspace(0, 1, 20_000)
    result = regress_gui.fit(x, 50 * x + draw_ar1(random, len(x), 0.05), predict=[0.5])
    assert result.covariance_type == "hac"
    assert get_half_width(result.predictions[0].prediction) == approx(1.96, rel=0.02)


def test_consecutive_readings_count_for_less_under_autocorrelation(random):
    x = np.linspace(0, 1, 20_000)
    result = regress_gui.fit(x, 50 * x + draw_ar1(random, len(x), 0.9), inverse=[[25] * 10])
    correlations = 0.9 ** np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
    assert 50 * result.inverse[0].std_error == approx(correlations.mean() ** 0.5, rel=0.05)


def test_steepest_window_of_noise_has_no_tests(run_json):
    result = run_json("noise.csv --steepest 5 --predict 9 --formula 2*m")
    slope, (prediction,), (formula,) = (
        result["coefficients"][1],
        result["predictions"],
        result["formulas"],
    )
    assert {slope["p_value"], slope["interval"], result["f"], formula["interval"]} == {None}
    assert (prediction["confidence"], prediction["prediction"]) == (None, None)
    assert "steepest window" in result["undefined"]["interval"]
    assert [check["kind"] for check in result["checks"]] == ["steepest"]
    window = read_case("noise").query("7 <= t <= 11")
    textbook = run_json("noise.csv --steepest 5 --covariance classical")
    assert textbook["f_p_value"] == approx(fit_ols(window.t, window.y).f_pvalue)


def test_steepest_window_of_a_sigmoid_is_not_called_noise(random):
    x = np.arange(20.0)
    result = regress_gui.fit(x, np.tanh((x - 9) / 3) + random.normal(0, 0.03, 20), steepest=5)
    assert "steepest" not in list_kinds(result)


def test_breakpoint_interval_is_the_profile_interval(random):
    x = np.linspace(0, 10, 30)
    y = x + 0.8 * np.maximum(x - 6, 0) + random.normal(0, 0.4, 30)
    result = regress_gui.fit(x, y, segmented=True)

    def compute_excess(knot):
        sse = fit_ols(np.column_stack([x, np.maximum(x - knot, 0)]), y).ssr
        return sse - result.sse * (1 + stats.f.ppf(0.95, 1, 26) / 26)

    expected = [optimize.brentq(compute_excess, end, result.breakpoint.x) for end in (1, 9.5)]
    assert result.breakpoint.interval == approx(expected)
    assert "breakpoint" not in list_kinds(result)


def test_straight_data_have_a_check_and_any_breakpoint(run_json):
    result = run_json("straight.csv --segmented")
    assert "breakpoint" in [check["kind"] for check in result["checks"]]
    assert result["breakpoint"]["interval"] == approx([0, 10])
    assert result["coefficients"][2]["interval"] is None


@pytest.mark.parametrize(
    ("method", "remedy"), [("passing-bablok", "Use Deming"), ("theil-sen", "Use least squares")]
)
def test_rank_methods_give_no_interval_that_ties_decide(run_json, method, remedy):
    result = run_json(f"integers.csv --method {method} --agreement")
    assert [term["interval"] for term in result["coefficients"]] == [None, None]
    assert result["identity_test"]["slope_differs"] is None
    assert ("ties", remedy) in [(check["kind"], check["remedy"]) for check in result["checks"]]
    textbook = run_json(f"integers.csv --method {method} --covariance classical")
    assert textbook["coefficients"][1]["interval"] == [1, 1]


def test_columns_of_the_same_rows_are_compared_by_their_difference(random):
    x, shared = np.arange(12.0), random.normal(size=12)
    a, b = x + shared + random.normal(0, 0.1, 12), 0.5 * x + 3 + shared
    results, expected = regress_gui.fit_many(x, {"a": a, "b": b}), fit_ols(x, a - b)
    (pair,), (point,) = results.slope_comparisons, results.intersections
    assert (pair.method, pair.interval) == ("paired", approx(expected.conf_int()[1]))
    height_error = expected.t_test([1, point.x]).sd.item()
    assert point.x_std_error == approx(height_error / expected.params[1])
    a[3] = math.nan
    (partial,) = regress_gui.fit_many(x, {"a": a, "b": b}).slope_comparisons
    assert pair.std_error / 2 < partial.std_error < fit_ols(x, b).bse[1] / 2


def test_columns_with_known_sigma_are_paired_by_their_residuals(random):
    x, shared = np.arange(30.0), random.normal(size=30)
    a, b = x + shared, 2 * x - shared + random.normal(0, 0.3, 30)
    (pair,) = regress_gui.fit_many(x, {"a": a, "b": b}, sigma_y=1.2).slope_comparisons
    r = np.corrcoef(fit_ols(x, a).resid, fit_ols(x, b).resid)[0, 1]
    assert pair.std_error == approx(1.2 * np.sqrt((2 - 2 * r) / (30 * x.var())))


def test_lines_that_may_be_parallel_have_no_intersection(run_json):
    (point,) = run_json("parallel.csv --y a --y b")["intersections"]
    assert (point["x"], point["x_std_error"]) == (None, None)
    assert "may be parallel" in point["message"]


def test_slopes_in_different_units_are_not_compared(run_json):
    data = read_case("parallel")
    results = regress_gui.fit_many(data.x, {"a (V)": data.a, "b (mA)": 3 * data.b})
    assert (results.slope_comparisons, results.intersections) == ([], [])
    assert run_json("parallel.csv --y a --y ln(a)")["slope_comparisons"] == []


def test_unfitted_blank_adds_its_error_to_the_intercept(run_json):
    standards = read_case("blank")[1:]
    expected = sm.WLS(standards.y, sm.add_constant(standards.x), 1 / standards.x).fit()
    result = run_json("blank.csv --weights 1/x --inverse 30")
    assert [term["std_error"] for term in result["coefficients"]] == approx(
        [math.hypot(expected.bse.iloc[0], expected.scale**0.5), expected.bse.iloc[1]]
    )
    unshifted = run_json("blank.csv --weights 1/x --inverse 30 --blank 0")
    assert result["inverse"][0]["interval"] == approx(unshifted["inverse"][0]["interval"])


@pytest.mark.parametrize("through_origin", [False, True])
def test_fitted_blank_has_the_errors_of_the_linear_map(random, through_origin):
    x = np.array([0, 0, 1, 2, 4, 8.0])
    y = 3 + 2 * x + random.normal(0, 0.1, 6)
    result = regress_gui.fit(x, y, blank="standards", through_origin=through_origin)
    design = x[:, None] if through_origin else sm.add_constant(x)
    linear_map = np.linalg.pinv(design) @ (np.eye(6) - (x == 0) / 2)
    assert np.array(result.covariance) == approx(result.residual_sd**2 * linear_map @ linear_map.T)


def test_each_group_has_its_own_blank(random):
    x, labels = np.tile([0, 1, 2, 4, 8.0], 2), np.repeat(["a", "b"], 5)
    y = np.repeat([1, 5], 5) + 2 * x + random.normal(0, 0.05, 10)
    result = regress_gui.fit(x, y, group=labels, weights="1/x", inverse=[9])
    for name, group in result.groups.items():
        rows = labels == name
        slope, intercept = np.polyfit(x[rows][1:], y[rows][1:], 1, w=x[rows][1:] ** -0.5)
        assert [group.blank, group.intercept, group.inverse[0].x] == approx(
            [y[rows][0], intercept - y[rows][0], (9 - intercept) / slope]
        )
    result = regress_gui.fit(x[1:], y[1:], group=labels[1:], blank="standards")
    assert (list(result.groups), list(result.unfitted_groups)) == (["b"], ["a"])


def test_percent_sigma_is_of_the_reading_before_the_blank(run_json):
    result = run_json("blank_percent.csv --blank standards --sigma-y 5%")
    data = read_case("blank_percent")
    fitted = data.signal
    for _ in range(50):
        expected = sm.WLS(data.signal, sm.add_constant(data.conc), (0.05 * fitted) ** -2).fit()
        fitted = expected.fittedvalues
    slope = result["coefficients"][1]
    assert [slope["estimate"], slope["std_error"]] == approx(
        [expected.params.iloc[1], expected.normalized_cov_params.iloc[1, 1] ** 0.5]
    )


@pytest.mark.parametrize("covariance", ["classical", "hc3"])
def test_anova_has_one_row_for_each_factor(random, covariance):
    data = {"x": random.normal(size=36), "g": np.tile(list("abc"), 12)}
    y = data["x"] + (data["g"] == "b") + random.normal(size=36)
    result = regress_gui.fit(data, y, interaction=True, covariance=covariance)
    fits = [
        smf.ols(f"y ~ {terms}", pd.DataFrame(data | {"y": y})).fit()
        for terms in ("1", "x", "x+g", "x*g")
    ]
    assert [(row.source, row.df) for row in result.anova[:-1]] == [("x", 1), ("g", 2), ("x:g", 2)]
    assert [row.sum_sq for row in result.anova[:-1]] == approx(-np.diff([m.ssr for m in fits]))
    full = fits[-1].get_robustcov_results("HC3") if covariance == "hc3" else fits[-1]
    assert result.anova[2].p_value == approx(full.f_test(np.eye(6)[4:]).pvalue)


def test_aic_of_an_exponential_is_on_the_scale_of_y(random):
    x = np.linspace(1, 10, 30)
    y = 20 + 10 * x + random.normal(size=30)
    result, line = regress_gui.fit(x, y, transform="exponential"), fit_ols(x, np.log(y))
    log_likelihood = stats.lognorm.logpdf(y, (line.ssr / 30) ** 0.5, 0, np.exp(line.fittedvalues))
    assert result.aic == approx(6 - 2 * log_likelihood.sum())
    assert regress_gui.fit(x, y).aic < result.aic


def test_cv_is_that_of_the_amounts(run_json):
    data = read_case("transmittance")
    slope, intercept = np.polyfit(data["c"], data["T"], 1)
    amounts = (np.array([97, 98.5]) - intercept) / slope
    (sample,) = run_json("transmittance.csv --inverse 97,98.5")["inverse"]
    assert sample["cv_percent"] == approx(100 * stats.variation(amounts, ddof=1))


def test_lone_leverage_point_is_not_also_called_spread(random):
    x = np.append(np.linspace(0, 1, 99), 30)
    fits = (regress_gui.fit(x, x + (x == 30) * 15 + random.normal(size=100)) for _ in range(20))
    kinds = list(map(list_kinds, fits))
    assert all("leverage" in item for item in kinds)
    assert sum("spread" in item for item in kinds) <= 1


def test_four_rounded_points_on_a_parabola_are_no_curve():
    assert regress_gui.fit([1, 2, 3, 4], [2.1, 3.9, 5.9, 8.1]).checks == []
    assert list_kinds(regress_gui.fit([1, 2, 3, 4], [10.1, 40.1, 90.1, 160.1])) == ["curve"]


@pytest.mark.parametrize(("rho", "expected"), [(0, {"classical"}), (0.5, {"hac"})])
def test_wells_of_a_plate_share_the_decision(random, rho, expected):
    x, wells = np.tile(np.arange(60.0), 96), np.arange(96).repeat(60)
    y = x / 10 + np.concatenate([draw_ar1(random, 60, rho) for _ in range(96)])
    groups = regress_gui.fit(x, y, group=wells).groups.values()
    assert {group.covariance_type for group in groups} == expected


def test_errors_that_are_not_classical_are_named_beside_each_value(run_text, write_csv, random):
    x = np.linspace(0, 10, 200)
    a = 3 * np.abs(x - 5) + draw_ar1(random, 200, 0.7)
    path = write_csv(x=x, a=a, b=3 * np.abs(x - 4) + random.normal(size=200))
    assert re.search(r"breakpoint = \S+ ± \S+ \(HAC\)", run_text(f"{path} --y a --segmented"))
    table = run_text(f"{path} --y a --y b --segmented")
    assert re.search(r" a 200 \S+ ± \S+ \(HAC\) y .* b 200 \S+ ± \S+ y ", table)
    assert "(with blank)" in run_text("blank.csv --weights 1/x")


def test_weights_compared_agree_with_the_standards(run_json):
    for weights, index in (("", 0), ("--weights 1/x", 1)):
        result = run_json(f"blank_percent.csv --limits --compare-weights {weights}")
        expected = [item["error_percent"] for item in result["standards"] if item["x"]]
        assert result["weightings"][index]["error_percent"] == approx(expected)


@pytest.mark.parametrize(
    "line",
    [
        "batches_no_effect.csv --x batch --y y",
        "blank.csv --weights 1/x",
        "blank_percent.csv --blank standards --through-origin",
        "blank_percent.csv --blank standards --sigma-y 5%",
        "straight.csv --segmented",
        "straight.csv --segmented --covariance hac",
        "transmittance.csv --segmented",
    ],
)
def test_script_gives_the_same_errors(run_json, line, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    result = run_json(f"{line} --report {shlex.quote(str(tmp_path / 'fit.py'))}")
    _, errors, _ = runpy.run_path(str(tmp_path / "fit.py"))["results"]["all rows"]
    assert errors == approx([term["std_error"] for term in result["coefficients"]])
