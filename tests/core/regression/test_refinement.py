from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

import regress_gui
from regress_gui.core.regression import refinement, solver
from regress_gui.core.regression.sums import compute_exact_sums


def generate_data(noise=1.0, scale=1.0):
    random = np.random.default_rng(5)
    x = random.integers(-50, 50, size=(200, 40)) + np.arange(40) * 1000.0
    slopes = random.integers(-9, 9, size=40)
    return x, (7 + x @ slopes + noise * random.normal(size=200)) * scale, slopes


def list_numbers(result):
    fit = result.fit
    terms = [(c.estimate, c.std_error, c.vif or 0) for c in fit.coefficients]
    return [*np.ravel(terms), fit.sse, fit.r_squared, *(row.sum_sq for row in fit.anova)]


def test_many_predictors_match_statsmodels():
    x, y, _ = generate_data()
    fit, expected = (
        regress_gui.fit(x, y, covariance="classical").fit,
        sm.OLS(y, sm.add_constant(x)).fit(),
    )
    assert [c.estimate for c in fit.coefficients] == pytest.approx(expected.params, rel=1e-6)
    assert [c.std_error for c in fit.coefficients] == pytest.approx(expected.bse, rel=1e-6)


def test_exact_data_give_exact_coefficients():
    x, y, slopes = generate_data(noise=0)
    fit = regress_gui.fit(x, y).fit
    assert [c.estimate for c in fit.coefficients] == pytest.approx([7, *slopes], rel=0, abs=1e-40)
    assert fit.sse == 0


def fit_both_ways(monkeypatch, x, y, **options):
    """Return the result of refinement, which must not fall back, and that of the sweep."""
    with monkeypatch.context() as patch:
        patch.delattr(solver, "eliminate_by_sweep")
        refined = regress_gui.fit(x, y, **options)
    monkeypatch.setattr(refinement, "MIN_TERM_COUNT", 1_000)
    return refined, regress_gui.fit(x, y, **options)


@pytest.mark.parametrize("scale", [1.0, 1e-30, 1e30])
@pytest.mark.parametrize(
    "options", [{}, {"through_origin": True}, {"weights": np.arange(1.0, 201)}]
)
def test_refinement_agrees_with_the_sweep_to_13_digits(monkeypatch, scale, options):
    x, y, _ = generate_data(scale=scale)
    x -= np.arange(40) * 1000.0 * ("through_origin" in options)
    refined, expected = fit_both_ways(monkeypatch, x, y, **options)
    assert list_numbers(refined) == pytest.approx(list_numbers(expected), rel=1e-13, abs=0)


@pytest.mark.parametrize("through_origin", [False, True])
@pytest.mark.parametrize("common_sd", [1e1, 1e3, 3e4])
def test_correlated_predictors_keep_13_digits(monkeypatch, common_sd, through_origin):
    random = np.random.default_rng(1)
    x = random.normal(size=(120, 30)) + common_sd * random.normal(size=(120, 3)) @ random.normal(
        size=(3, 30)
    )
    dates = np.datetime64("2024-03-01T10:00") + random.integers(0, 10**12, 120).astype("m8[us]")
    columns = {"date": dates} | {f"x{k}": c * 10.0 ** (k % 7) for k, c in enumerate(x.T)}
    y = x.sum(axis=1) + random.normal(size=120)
    refined, expected = fit_both_ways(
        monkeypatch, columns, y, through_origin=through_origin, covariance="classical"
    )
    assert list_numbers(refined) == pytest.approx(list_numbers(expected), rel=1e-13, abs=0)
    assert refined.influence.leverage == pytest.approx(expected.influence.leverage, rel=1e-8)


@pytest.mark.parametrize("row_count", [200, 25])
def test_refinement_drops_the_same_terms_as_the_sweep(monkeypatch, row_count):
    x, y, _ = generate_data()
    x[:, 0], x[:, 9], x[:, 20] = 4.1, 0.1 * x[:, 1] - 0.3 * x[:, 2] + 7, x[:, 3]
    refined, expected = fit_both_ways(monkeypatch, x[:row_count], y[:row_count])
    assert len(refined.dropped) == (3 if row_count == 200 else 16)
    assert (refined.dropped, refined.sse) == (expected.dropped, expected.sse)
    assert [c.estimate for c in refined.coefficients] == [c.estimate for c in expected.coefficients]


@pytest.mark.parametrize("scale", [2.0**-400, 2.0**400])
def test_coefficients_follow_an_extreme_scale_of_y(scale):
    plain, scaled = (regress_gui.fit(*generate_data(scale=s)[:2]).coefficients for s in (1, scale))
    assert [c.estimate for c in scaled] == [c.estimate * scale for c in plain]
    assert [c.std_error / scale for c in scaled] == pytest.approx(
        [c.std_error for c in plain], rel=1e-13
    )


def test_predictor_that_is_constant_but_for_rounding_is_dropped():
    x, y, _ = generate_data()
    x[:, 5] = np.where(x[:, 5] % 2, 0.1 + 0.2, 0.3)
    assert [term.term for term in regress_gui.fit(x, y).dropped] == ["x6"]


@pytest.mark.parametrize("has_weights", [False, True])
def test_sums_of_many_columns_equal_fractions(has_weights):
    random = np.random.default_rng(3)
    z = random.normal(size=(21, 40)) * 10.0 ** random.integers(-99, 99, (21, 1))
    z[0], z[1], z[2], z[3, 0] = 1, 0, -np.arange(40), z[3, 0] * 1e30
    weights = random.uniform(0, 1, 40) if has_weights else None
    exact = np.vectorize(Fraction)
    expected = exact(z) * (exact(weights) if has_weights else 1) @ exact(z).T
    assert (compute_exact_sums(z[1:-1], z[-1], 1, weights).to_fractions() == expected).all()


def test_over_a_thousand_predictors_are_refused():
    with pytest.raises(regress_gui.Refusal, match="up to 1,000 x columns, and this one has 1,001"):
        regress_gui.fit(np.ones((3, 1_001)), [1, 2, 3])


def test_dependent_predictor_among_many_is_dropped():
    x, y, _ = generate_data()
    x[:, -1] = x[:, 0] + x[:, 1]
    assert regress_gui.fit(x, y).fit.coefficients[-1].estimate is None


def test_intercept_error_keeps_13_digits_where_means_follow_a_common_factor(monkeypatch):
    random = np.random.default_rng(2)
    x = random.normal(size=(60, 20)) + 1e5 * (3 + random.normal(size=(60, 1)))
    refined, expected = fit_both_ways(monkeypatch, x, random.normal(size=60))
    assert refined.coefficients[0].std_error == pytest.approx(
        expected.coefficients[0].std_error, rel=1e-13, abs=0
    )
