"""The checks, on simulated data."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from regress_gui import fit
from regress_gui.core.diagnostics.checks import run_checks
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.model import Weighting
from tests.benchmarks import check_rates
from tests.documents import analyze_first_fit, make_document


def apply_remedy(document, check):
    return update_models(document, document.fit_indices, partial(replace, **check.remedy.changes))


def get_check_kinds(result):
    return [check.kind for check in result.checks]


def simulate_document(case, n):
    return case(np.random.default_rng(1), n)


@pytest.mark.parametrize("n", [8, 20, 300])
@pytest.mark.parametrize("case", check_rates.CLEAN[:4])
def test_clean_data_seldom_raise_check(case, n):
    assert check_rates.measure_rates(case, n, 200)["other"] <= 0.1


@pytest.mark.parametrize("case", check_rates.FAULTS)
def test_clear_violations_are_detected_and_rarely_misclassified(case):
    rates = check_rates.measure_rates(case, 100, 100)
    assert rates[check_rates.CHECK_KINDS[case]] >= 0.9
    assert rates["other"] <= 0.1


def test_slight_violations_in_million_rows_are_flagged_only_if_errors_are_adjusted():
    data = simulate_document(check_rates.simulate_slight_violation, 1_000_000)
    assert get_check_kinds(fit(**data, covariance="classical")) == []
    assert get_check_kinds(fit(**data)) == ["autocorrelation"]


@pytest.mark.parametrize("case", check_rates.FAULTS)
def test_long_table_shows_same_violations(case):
    assert get_check_kinds(fit(**simulate_document(case, 100_000))) == [
        check_rates.CHECK_KINDS[case]
    ]


@pytest.mark.parametrize(("amplitude", "actual"), [(0.1, []), (0.6, ["autocorrelation"])])
def test_low_frequency_noise_is_detected_when_significant(amplitude, actual):
    data = simulate_document(check_rates.simulate_even_x, 200_000)
    data["y"] += amplitude * np.sin(4 * data["x"])
    assert get_check_kinds(fit(**data, covariance="classical")) == actual
    assert fit(**data).covariance_type == "hac"


@pytest.mark.parametrize("n", [30, 50_000])
@pytest.mark.parametrize("outlier", [100, 1e30])
def test_outliers_are_named_without_their_side_effects(n, outlier):
    data = simulate_document(check_rates.simulate_even_x, n)
    data["y"][[4, 17]] += outlier
    data["y"][0] = np.nan
    (check,) = fit(**data).findings
    assert (check.kind, check.rows, check.remedy.rows_to_exclude) == ("outlier", (4, 17), (4, 17))
    assert check.message.startswith("Rows 5 and 18 lie far")


@pytest.mark.parametrize("n", [12, 50_000])
def test_one_point_off_exact_line_is_found(n):
    x = np.arange(n) / 10
    assert [check.rows for check in fit(x, 3 * x + (x == 0.7)).checks] == [[8]]
    assert get_check_kinds(fit(x, 3 * x)) == []


@pytest.mark.parametrize("n", [20, 200, 50_000])
@pytest.mark.parametrize("shape", [np.exp, np.sqrt, np.log])
def test_noiseless_curve_raises_only_curvature_check(shape, n):
    x = np.linspace(0.1, 10, n)
    assert get_check_kinds(fit(x, shape(x))) == ["curve"]


@pytest.mark.parametrize(
    ("case", "label"),
    [
        (check_rates.simulate_curvature, "Try a quadratic"),
        (check_rates.simulate_heteroscedasticity, "Weight by 1/x²"),
        (check_rates.simulate_collinearity, "Try without “b”"),
    ],
)
def test_remedy_clears_check(case, label):
    result = fit(**simulate_document(case, 300))
    (check,) = result.findings
    assert check.remedy.label == label
    assert run_checks(analyze_first_fit(apply_remedy(result.analysis.document, check))) == ()


def test_variance_proportional_to_x_suggests_inverse_x_weights():
    data = simulate_document(check_rates.simulate_weighted, 1_000) | {"weights": None}
    assert fit(**data).findings[0].remedy.changes == {"weighting": Weighting.INVERSE_X}


def test_wrong_fixed_point_suggests_free_intercept():
    data = simulate_document(check_rates.simulate_even_x, 50)
    (check,) = fit(data["x"], data["y"] + 50, through_origin=True).findings
    assert (check.remedy.label, check.remedy.changes) == (
        "Free the intercept",
        {"constraint": None},
    )


def test_no_remedy_is_offered_that_method_would_refuse():
    (check,) = fit(
        **simulate_document(check_rates.simulate_curvature, 50), method="deming"
    ).findings
    assert (check.kind, check.remedy) == ("curve", None)


def test_each_group_is_checked_against_its_manual_line():
    data = simulate_document(check_rates.simulate_even_x, 60)
    data["y"][1::2] += 100
    data["y"][9] += 20
    result = fit(**data, group=["a", "b"] * 30)
    assert [check.message[:20] for check in result.checks] == ["In group “b”, row 10"]
    assert (get_check_kinds(result.groups["a"]), get_check_kinds(result.groups["b"])) == (
        [],
        ["outlier"],
    )


@pytest.mark.parametrize("n", [36, 30_000])
def test_offset_batches_suggest_grouping(n):
    rng, batch = np.random.default_rng(2), np.arange(n) * 3 // n
    x = rng.uniform(0, 10, n)
    columns = {"x": x, "y": x + 4 * batch + rng.normal(size=n), "by": ["Ann", "Bo"] * (n // 2)}
    document = make_document(columns | {"lot": ["ABC"[k] for k in batch]})
    (check,) = run_checks(analyze_first_fit(document))
    assert (check.kind, check.remedy.label) == ("groups", "Fit a line per “lot”")
    assert run_checks(analyze_first_fit(apply_remedy(document, check))) == ()
    assert run_checks(analyze_first_fit(make_document(columns)))[0].remedy is None
