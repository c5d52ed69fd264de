"""Every model against certified and published answers, and those of R."""

import csv
import json
from decimal import Decimal

import numpy as np
import pytest

from regress_gui import fit

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST += [f"Wampler{k}" for k in range(1, 6)]
ORDINARY = ["anscombe1", "anscombe2", "anscombe3", "anscombe4", "cars", "mtcars"]


def read_reference(path):
    with path.open() as file:
        names, *rows = csv.reader(file)
    columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    return {
        name: list(cells) if any(map(str.isalpha, cells[0])) else np.array(cells, float)
        for name, cells in columns.items()
    }


@pytest.fixture(scope="module")
def classic(shared):
    """Fits a named case. An option that names a column is given that column."""
    directory = shared / "reference" / "classic"
    cases = json.loads((directory / "expected.json").read_text())

    def fit_reference(name, **options):
        case = cases[name]
        data = read_reference(directory / case["file"])
        options = {key: data.get(v, v) if isinstance(v, str) else v for key, v in options.items()}
        x = {column: data[column] for column in case["x"]}
        return fit(x, data[case["y"]], **options), case["results"]

    fit_reference.results = {name: case["results"] for name, case in cases.items()}
    return fit_reference


def approx_reference(actual, expected, rel=1e-10, atol=0.0):
    np.testing.assert_allclose(np.array(actual, float), np.array(expected, float), rel, atol)


def collect_attribute(result, key):
    return [getattr(coefficient, key) for coefficient in result.coefficients]


def assert_summary(result, expected):
    assert (result.n, result.df_residual) == (expected["n"], expected["df_residual"])
    approx_reference(collect_attribute(result, "estimate"), expected["estimates"])
    approx_reference(collect_attribute(result, "std_error"), expected["std_errors"])
    approx_reference(collect_attribute(result, "t"), expected["t_values"])
    approx_reference(collect_attribute(result, "p_value"), expected["p_values"], 1e-8)
    approx_reference(
        _iterate_pairs(collect_attribute(result, "interval")), _iterate_pairs(expected["conf_int"])
    )
    for key in ("residual_sd", "r_squared", "adj_r_squared", "f"):
        approx_reference(getattr(result, key), expected[key])
    approx_reference(result.sse, expected["rss"])
    approx_reference(result.f_p_value, expected["f_p_value"], 1e-8)


def _iterate_pairs(intervals):
    return [pair or [None, None] for pair in intervals]


def count_matching_digits(value, certified):
    certified = Decimal(certified)
    error = abs(Decimal(value) - certified) / (abs(certified) or 1)
    return -error.log10() if error else 15


@pytest.mark.parametrize("name", NIST)
def test_nist_sets_keep_13_digits(shared, name):
    directory = shared / "reference" / "nist"
    case = json.loads((directory / "certified.json").read_text())[name]
    with (directory / f"{name}.csv").open() as file:
        rows = list(csv.DictReader(file))
    result = fit(
        {column: [float(row[column]) for row in rows] for column in case["x"]},
        [float(row["y"]) for row in rows],
        degree=case["degree"],
        through_origin=not case["intercept"],
    )
    actual = [*collect_attribute(result, "estimate"), *collect_attribute(result, "std_error")]
    actual += [result.residual_sd, result.r_squared]
    certified = [*case["estimates"], *case["std_errors"], case["residual_sd"], case["r_squared"]]
    assert min(count_matching_digits(*pair) for pair in zip(actual, certified, strict=True)) >= 13
    approx_reference(np.sum(result.influence.leverage), len(case["estimates"]), 1e-9)


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_fits_and_their_diagnostics_match_r(classic, name):
    result, expected = classic(name)
    assert_summary(result, expected)
    approx_reference(result.covariance, expected["covariance"])
    approx_reference(result.durbin_watson, expected["durbin_watson"])
    for actual_result, peer_result in {
        "fitted": "fitted",
        "residual": "residuals",
        "leverage": "leverage",
        "standardized": "standardized_residuals",
        "studentized": "studentized_residuals",
        "cooks_distance": "cooks_distance",
    }.items():
        approx_reference(
            getattr(result.influence, actual_result), expected[peer_result], 1e-9, 1e-10
        )


def test_anscombes_sets_raise_nothing_then_curve_outlier_and_leverage(classic):
    actual = [[(c.kind, c.rows) for c in classic(name)[0].checks] for name in ORDINARY[:4]]
    assert actual == [[], [("curve", [])], [("outlier", [3])], [("leverage", [8])]]


def test_anova_and_vif_match_r(classic):
    result, expected = classic("mtcars")
    approx_reference(collect_attribute(result, "vif")[1:], expected["vif"])
    for row, peer_result in zip(result.anova, expected["anova"], strict=True):
        keys = ("df", "sum_sq", "mean_sq", "f", "p_value")
        assert row.source == peer_result["source"]
        approx_reference(
            [getattr(row, key) for key in keys], [peer_result[key] for key in keys], 1e-8
        )


def test_dependent_column_is_dropped_as_in_r(classic):
    result, expected = classic("rank_deficient", covariance="classical")
    assert_summary(result, expected)
    assert [actual.term for actual in result.dropped] == expected["dropped"]
    approx_reference(result.influence.fitted, expected["minimum_norm"]["fitted"], 1e-9)


@pytest.mark.parametrize(("name", "weights"), [("cars", None), ("calibration", "1/x")])
def test_predictions_match_r(classic, name, weights):
    expected = classic.results[name]["predictions"]
    result, _ = classic(name, weights=weights, predict=[point["x"] for point in expected])
    for actual, peer_result in zip(result.predictions, expected, strict=True):
        approx_reference(actual.y, peer_result["fit"])
        approx_reference(
            [actual.confidence, actual.prediction],
            [peer_result["confidence"], peer_result["prediction"]],
        )


def test_weights_give_scaled_errors(classic):
    result, expected = classic("weighted_weights", weights="weight")
    assert_summary(result, expected)
    approx_reference(result.influence.leverage, expected["leverage"], 1e-9)
    approx_reference(result.influence.residual, expected["residuals"], 1e-9)


@pytest.mark.parametrize(
    ("name", "sigma_x", "rel"), [("weighted_sigma", None, 1e-10), ("pearson_york", "sigma_x", 1e-8)]
)
def test_sigmas_give_absolute_errors_with_scaled_ones_beside(classic, name, sigma_x, rel):
    result, expected = classic(name, covariance="classical", sigma_y="sigma_y", sigma_x=sigma_x)
    assert result.method == ("york" if sigma_x else "least-squares")
    approx_reference(collect_attribute(result, "estimate"), expected["estimates"], rel)
    approx_reference(collect_attribute(result, "std_error"), expected["std_errors_absolute"], rel)
    approx_reference(collect_attribute(result, "scaled_std_error"), expected["std_errors"], rel)
    approx_reference(result.covariance, expected["covariance_absolute"], rel)
    approx_reference(result.chi_square, expected["chi_square"], rel)
    approx_reference(
        result.reduced_chi_square, expected.get("mswd") or expected["reduced_chi_square"], rel
    )
    approx_reference(result.chi_square_p_value, expected["chi_square_p_value"], 1e-8)


@pytest.mark.parametrize("name", ["stackloss_huber", "phones_huber"])
def test_huber_matches_converged_reference(classic, name):
    result, expected = classic(name, method="huber")
    approx_reference(collect_attribute(result, "estimate"), expected["estimates"], 1e-7)
    approx_reference(collect_attribute(result, "std_error"), expected["std_errors"], 1e-7)
    approx_reference(result.residual_sd, expected["scale"], 1e-7)
    approx_reference(collect_attribute(result.least_squares, "estimate"), expected["ols_estimates"])


def test_theil_sen_matches_reference(classic):
    result, expected = classic("phones_theil_sen", method="theil-sen")
    approx_reference(
        [result.slope, result.intercept], [expected["slope"], expected["intercept_joint"]]
    )
    approx_reference(result.coefficients[1].interval, expected["slope_conf_int"])


def test_deming_matches_published_example(classic):
    result, expected = classic("deming", method="deming", ratio=0.25)
    approx_reference(collect_attribute(result, "estimate"), expected["estimates"])
    approx_reference(collect_attribute(result, "std_error"), expected["std_errors"])
    approx_reference(collect_attribute(result, "interval"), expected["conf_int"])


def test_groups_match_r(classic):
    result, expected = classic("iris", group="Species", covariance="classical")
    assert_summary(result, expected["pooled"])
    assert list(result.groups) == list(expected["groups"])
    for name, group in result.groups.items():
        assert_summary(group, expected["groups"][name])
    test, peer_result = result.equal_slopes, expected["equal_slopes"]
    approx_reference(
        [test.f, *test.df, test.p_value],
        [peer_result["f"], *peer_result["f_df"], peer_result["p_value"]],
        1e-8,
    )


@pytest.mark.parametrize("name", ["din32645", "massart97ex1", "calibration"])
def test_inverse_predictions_match_reference(classic, name):
    for peer_result in classic.results[name]["inverse_predictions"]:
        result, _ = classic(
            name,
            weights="1/x" if name == "calibration" else None,
            level=peer_result["level"],
            inverse=[[peer_result["y"]] * peer_result["replicates"]],
        )
        (actual,) = result.inverse
        approx_reference([actual.x, actual.std_error], [peer_result["x"], peer_result["std_error"]])
        approx_reference(actual.interval, peer_result["interval"])


def test_limits_match_example_of_din_32645(classic):
    result, expected = classic("din32645", limits=True)
    for key in ("method_sd", "critical_y", "decision_limit", "detection_limit"):
        approx_reference(getattr(result.limits, key), expected["limits"][key], 1e-8)
    approx_reference(
        result.limits.quantification_limit, expected["limits"]["quantification_limit"], 1e-8
    )
    s_over_m = expected["residual_sd"] / expected["estimates"][1]
    approx_reference([result.limits.lod, result.limits.loq], [3.3 * s_over_m, 10 * s_over_m])


def test_lack_of_fit_matches_r(classic):
    result, expected = classic("calibration", weights="1/x")
    test, peer_result = result.lack_of_fit, expected["lack_of_fit"]
    approx_reference(
        [test.f, *test.df, test.p_value],
        [peer_result["f"], *peer_result["f_df"], peer_result["p_value"]],
        1e-8,
    )
