import json
import runpy

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import curve_fit

import regress_gui
from regress_gui.cli import main
from regress_gui.core.analysis.snapshot import analyze_document, analyze_if_cheap
from regress_gui.core.document.row_edits import add_row
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.report.export import export_snapshot
from regress_gui.report.settings import ExportSettings
from regress_gui.report.writers.clipboard import format_sentence
from tests.benchmarks.faults import ORDERS, draw_ar1
from tests.documents import analyze_first_fit, make_document

REFERENCE_CASES = {
    "hc3_simple": "--covariance hc3",
    "hc3_multiple": "--covariance hc3",
    "hc3_weighted": "--covariance hc3 --weights w",
    "newey_west_simple": "--covariance newey-west --max-lag 4",
    "newey_west_multiple": "--covariance newey-west --max-lag 8",
    "prewhitened_ewc": "--covariance hac",
}


@pytest.fixture
def random():
    return np.random.default_rng(5)


def get_kinds(result):
    return [check.kind for check in result.checks]


@pytest.mark.parametrize("name", REFERENCE_CASES)
def test_covariance_matches_r(name, shared, capsys):
    directory = shared / "reference" / "extended"
    case = json.loads((directory / "answers.json").read_text())[name]
    columns = np.atleast_1d(case["options"]["x"]).tolist()
    options = [*REFERENCE_CASES[name].split(), *(f"--x={x}" for x in columns), "--y=y", "--json"]
    assert main([str(directory / case["file"]), *options]) == 0
    terms = ["intercept", *(columns if len(columns) > 1 else ["slope"])]
    for term, actual in zip(
        terms, json.loads(capsys.readouterr().out)["coefficients"], strict=True
    ):
        expected = [case["expected"][f"{term}_{key}"] for key in ("se", "ci_low", "ci_high", "p")]
        assert [actual["std_error"], *actual["interval"], actual["p_value"]] == pytest.approx(
            expected, rel=1e-8
        )


def test_automatic_choice_matches_reference_rule(shared, random):
    select = runpy.run_path(str(shared / "reference/extended/automatic_covariance.py"))[
        "select_covariance"
    ]
    for trial in range(150):
        n = int(random.integers(20, 400))
        x = random.lognormal(size=n) if trial % 3 == 0 else np.linspace(0, 1, n)
        y = x + draw_ar1(random, n, random.choice([0, 0.2, 0.8])) * x ** (trial % 2)
        kind, covariance, df, _ = select(sm.add_constant(x), y, np.column_stack([x**2, x**3]))
        result = regress_gui.fit(x, y)
        if kind == "classical" and trial % 2 and result.covariance_type == "hc3":
            # The reference rule has no step for an SD that grows along x, as it does here.
            robust = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3")
            kind, covariance = "hc3", robust.cov_params()
        assert result.covariance_type == kind.replace("serial", "hac")
        assert (np.array(result.covariance), result.covariance_df) == (
            pytest.approx(covariance),
            df,
        )


def test_derived_results_use_the_robust_covariance(random):
    x = random.lognormal(size=(200, 2))
    y = x.sum(axis=1) + x[:, 0] * random.normal(size=200)
    expected = sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3", use_t=True)
    result = regress_gui.fit(x, y, covariance="hc3", predict=[[2, 3]], formulas="b1 - b2")
    assert (result.f, result.f_p_value) == pytest.approx((expected.fvalue, expected.f_pvalue))
    assert result.predictions[0].confidence == pytest.approx(
        expected.t_test([1, 2, 3]).conf_int()[0]
    )
    assert result.formulas[0].interval == pytest.approx(expected.t_test([0, 1, -1]).conf_int()[0])
    classical = sm.OLS(y, sm.add_constant(x)).fit()
    assert [c.classical_std_error for c in result.coefficients] == pytest.approx(classical.bse)
    assert result.influence.leverage == pytest.approx(classical.get_influence().hat_matrix_diag)


@pytest.mark.parametrize("order", ORDERS)
def test_clean_data_stay_classical(order, random):
    x, types = np.linspace(0, 1, 200), []
    for _ in range(100):
        y = 2 * x + random.normal(size=200)
        rows = ORDERS[order](random, x, y)
        types.append(regress_gui.fit(x[rows], y[rows]).covariance_type)
    assert types.count("classical") >= 97


def test_unsorted_dates_are_taken_in_time_order(random):
    dates = np.datetime64("2024-01-01") + np.arange(300).astype("timedelta64[D]")
    y, order = draw_ar1(random, 300, 0.8), random.permutation(300)
    ordered, shuffled = regress_gui.fit(dates, y), regress_gui.fit(dates[order], y[order])
    assert (shuffled.covariance_type, get_kinds(shuffled)) == ("hac", ["autocorrelation"])
    assert shuffled.coefficients[1].std_error == pytest.approx(ordered.coefficients[1].std_error)
    assert "autocorrelation" in format_sentence(shuffled.analysis)


def test_label_that_explains_the_residuals_keeps_classical_errors(random, tmp_path, capsys):
    x, labels = np.tile(np.linspace(0, 1, 40), 3), np.repeat(list("abc"), 40)
    y = 2 * x + random.normal(size=120) + 3 * (labels == "b")
    rows = np.column_stack([x, y, labels])
    np.savetxt(tmp_path / "a.csv", rows, "%s", ",", header="x,y,label", comments="")
    assert main([str(tmp_path / "a.csv"), "--x=x", "--y=y", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["covariance_type"] == "classical"


def test_large_edit_is_pending_and_then_equals_a_fresh_fit(random):
    x = np.linspace(0, 1, 40_000)
    document = make_document({"x": x, "y": 2 * x + draw_ar1(random, 40_000, 0.9)})
    edited = add_row(document, {0: 1.0, 1: 3.0})
    pending = analyze_if_cheap(edited, analyze_document(document), AnalysisCache())
    assert (pending.is_pending, pending.get_analysis().fit.slopes[0].std_error) == (True, None)
    fit = analyze_document(edited, pending).get_analysis().fit
    assert (fit.covariance_type, fit.coefficients) == (
        "hac",
        analyze_first_fit(edited).fit.coefficients,
    )


def test_excess_scatter_scales_the_errors(random):
    x, y = np.arange(20.0), np.arange(20.0) + random.normal(size=20)
    result, expected = regress_gui.fit(x, y, sigma_y=0.2), sm.OLS(y, sm.add_constant(x)).fit()
    assert (result.covariance_type, get_kinds(result)) == ("scaled", ["chi_square"])
    assert result.coefficients[1].interval == pytest.approx(expected.conf_int()[1])


def test_shared_errors_give_the_errors_of_the_level_means():
    x, means = np.arange(6.0), np.array([0.3, 0.6, 2.4, 2.7, 4.3, 4.8])
    result = regress_gui.fit(x.repeat(3), means.repeat(3) + np.tile([-0.02, 0, 0.02], 6))
    assert (result.covariance_type, get_kinds(result)) == ("lack-of-fit", ["lack_of_fit"])
    expected = sm.OLS(means, sm.add_constant(x)).fit().conf_int()[1]
    assert result.coefficients[1].interval == pytest.approx(expected)


def test_curved_replicates_stay_classical(random):
    x = np.arange(6.0).repeat(3)
    result = regress_gui.fit(x, x + 0.1 * x**2 + random.normal(0, 0.05, 18))
    assert (result.covariance_type, get_kinds(result)) == ("classical", ["curve"])


def test_percent_sigma_is_that_of_a_gamma_model(random):
    x = np.linspace(1, 10, 50)
    y = (1 + 2 * x) * random.normal(1, 0.1, 50)
    family = sm.families.Gamma(sm.families.links.Identity(), check_link=False)
    with pytest.warns(Warning, match="Identity"):
        expected = sm.GLM(y, sm.add_constant(x), family).fit(tol=1e-14, scale=0.01)
    result = regress_gui.fit(x, y, sigma_y="10%")
    assert result.slope == pytest.approx(expected.params[1], rel=1e-6)
    assert result.coefficients[1].std_error == pytest.approx(expected.bse[1], rel=1e-6)


def test_unit_weights_leave_the_detection_limit_unchanged(random):
    x, y = np.arange(10.0), np.arange(10.0) + random.normal(0, 0.1, 10)
    weighted = regress_gui.fit(x, y, weights=np.ones(10), limits=True)
    expected = sm.OLS(y, sm.add_constant(x)).fit()
    assert weighted.limits.lod == pytest.approx(3.3 * expected.scale**0.5 / expected.params[1])


def test_intervals_of_formulas_are_exact(random):
    x = np.arange(8.0)
    y = 3 + 0.5 * x + random.normal(0, 0.7, 8)
    result = regress_gui.fit(x, y, formulas=["exp(b)", "-b/m", "exp(b)*m", "1/(m - 0.5)"])
    single, ratio, general, unbounded = result.formulas
    expected, t = sm.OLS(y, sm.add_constant(x)).fit(), stats.t.ppf(0.975, 6)
    assert single.interval == pytest.approx(np.exp(expected.conf_int()[0]))
    assert [
        abs(expected.t_test([1, bound]).tvalue.item()) for bound in ratio.interval
    ] == pytest.approx([t, t])
    b, m = stats.multivariate_t(expected.params, expected.cov_params(), 6, seed=1).rvs(400_000).T
    assert general.interval == pytest.approx(np.quantile(np.exp(b) * m, [0.025, 0.975]), rel=0.02)
    assert unbounded.interval is None


def test_york_allows_for_a_shared_column(tmp_path, capsys, random):
    s = np.array([0.5, 1, 2, 4, 8, 16])
    v = 10 * s / (2 + s) + random.normal(0, 0.1, 6)
    np.savetxt(
        tmp_path / "a.csv", np.column_stack([s, v]), delimiter=",", header="S,v", comments=""
    )
    assert main([str(tmp_path / "a.csv"), "--x=v/S", "--y=v", "--sigma=v=0.1", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    # With one uncertain column, York's χ² is that of the nonlinear fit to it.
    (v_max, k), _ = curve_fit(lambda s, v_max, k: v_max * s / (k + s), s, v, xtol=1e-14, ftol=1e-14)
    assert (result["intercept"], result["slope"]) == pytest.approx((v_max, -k), rel=1e-6)


def test_variance_that_grows_at_both_ends_is_no_outlier(random):
    x = np.linspace(-1, 1, 100)
    kinds = [get_kinds(regress_gui.fit(x, x + x * random.normal(size=100))) for _ in range(30)]
    assert sum("spread" in k for k in kinds) >= 27
    assert sum("outlier" in k for k in kinds) <= 3


def test_identical_outliers_are_offered_as_missing():
    (check,) = regress_gui.fit(range(8), [1, 3.1, -999, 7.2, 8.8, -999, 13.1, 15]).checks
    assert (check.kind, check.rows, check.remedy) == ("outlier", [3, 6], "Treat −999 as missing")


@pytest.mark.parametrize("n", [3, 4, 5])
def test_huber_converges_on_few_points(n, random):
    for _ in range(40):
        y = 2 * np.arange(n) + random.normal(0, 0.1, n)
        assert regress_gui.fit(range(n), y, method="huber").slope == pytest.approx(2, abs=0.4)


@pytest.mark.parametrize("method", ["theil-sen", "deming", "huber"])
def test_estimators_are_unchanged_by_a_huge_scale(method):
    x, y = np.array([9.0, 10, 11, 13, 14, 16]), np.array([9.0, 11, 10, 16, 13, 15])
    expected = regress_gui.fit(x, y, method=method).slope
    assert regress_gui.fit(x * 1e307, y * 1e307, method=method).slope == pytest.approx(expected)


def test_polynomial_vif_is_that_of_the_displayed_terms(random):
    x = np.arange(1.0, 11)
    result = regress_gui.fit({"(a+b)/2": x}, random.normal(size=10), degree=2)
    assert result.coefficients[2].term == "((a+b)/2)^2"
    assert result.coefficients[2].vif == pytest.approx(1 / (1 - np.corrcoef(x, x**2)[0, 1] ** 2))


@pytest.mark.parametrize(
    "options",
    [{}, {"covariance": "hc3"}, {"covariance": "newey-west"}, {"sigma_y": 0.1}, {"sigma_y": "1%"}],
)
def test_script_gives_the_same_errors(options, random, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    x = np.linspace(1, 2, 100)
    result = regress_gui.fit(x, 20 + x + draw_ar1(random, 100, 0.8), **options)
    export_snapshot(
        analyze_document(result.analysis.document), tmp_path / "fit.py", ExportSettings()
    )
    _, errors, _ = runpy.run_path(str(tmp_path / "fit.py"))["results"]["all rows"]
    assert result.covariance_type != "classical"
    assert errors == pytest.approx([c.std_error for c in result.coefficients])


def test_formula_that_varies_only_by_rounding_has_a_plain_interval():
    x, y = [4, 5, 6], [7.8, 10.1, 12.4]
    (exact,) = regress_gui.fit(x, y, formulas="m+b").formulas
    (constrained,) = regress_gui.fit(x, y, through=(1, 2), formulas="m+b").formulas
    assert (exact.message, constrained.message) == ("", "")
    assert exact.interval == pytest.approx([0.9, 0.9])
    assert constrained.interval == pytest.approx([2, 2])
