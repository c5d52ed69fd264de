"""Using the line, on simulated data."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from regress_gui import fit
from regress_gui.core.inference.prediction import compute_band

X = np.arange(1.0, 13)
NOISE = np.random.default_rng(0).normal(size=12)
Y = 3 + 2 * X + 0.3 * NOISE


def assert_intervals(actual, expected, undo=lambda v: v):
    assert actual.y == pytest.approx(undo(expected.predicted_mean[0]))
    assert actual.confidence == pytest.approx(undo(expected.conf_int()[0]))
    assert actual.prediction == pytest.approx(undo(expected.conf_int(obs=True)[0]))


def test_polynomial_predicts_as_in_statsmodels():
    expected = sm.OLS(Y, np.vander(X, 4)).fit().get_prediction(np.vander([4.5], 4))
    assert_intervals(fit(X, Y, degree=3, predict=4.5).predictions[0], expected)


def test_power_law_predicts_on_log_scale():
    expected = sm.OLS(np.log(Y), sm.add_constant(np.log(X))).fit().get_prediction([1, np.log(5)])
    good, bad = fit(X, Y, transform="power", predict=[5, -1]).predictions
    assert_intervals(good, expected, np.exp)
    assert (bad.y, "above 0" in bad.message) == (None, True)


def test_several_predictors_predict_as_in_statsmodels_and_show_hidden_extrapolation():
    x = np.column_stack([X, X + NOISE[::-1]])
    expected = sm.OLS(Y, sm.add_constant(x)).fit().get_prediction([1, 6, 6])
    usual, unusual = fit(x, Y, predict=[[6, 6], [2, 11]]).predictions
    assert_intervals(usual, expected)
    assert (usual.x, usual.extrapolated, unusual.extrapolated) == ([6, 6], False, True)


def test_nearly_dependent_predictors_keep_their_intervals():
    jitter = np.round(NOISE[::-1] * 8)
    apart = fit({"a": X, "b": jitter}, Y, predict=[5, 1]).predictions[0]
    close = fit({"a": X, "b": X + jitter / 2**32}, Y, predict=[5, 5 + 2**-32]).predictions[0]
    assert close.std_error == pytest.approx(apart.std_error, rel=1e-5)


def test_there_is_no_prediction_where_dropped_column_breaks_its_rule():
    result = fit({"a": X, "b": NOISE, "total": X + NOISE}, Y, predict=[[1, 2, 3], [1, 2, 4]])
    included, broken = result.predictions
    assert included.y == pytest.approx(fit({"a": X, "b": NOISE}, Y).predict([1, 2]))
    assert (broken.y, "“total” would always be 3" in broken.message) == (None, True)
    assert math.isnan(result.predict([1, 2, 4]))


def test_extrapolation_is_judged_by_rows_used_in_each_group():
    result = fit(X, Y, group=X > 6, x_range=(1, 11), predict=[3, 11, 12])
    marks = {name: [p.extrapolated for p in g.predictions] for name, g in result.groups.items()}
    assert [p.extrapolated for p in result.predictions] == [False, False, True]
    assert marks == {"False": [False, True, True], "True": [True, False, True]}


def test_known_sigma_gives_normal_intervals():
    (actual,) = fit(X, Y, sigma_y=0.5, predict=X.mean()).predictions
    half = stats.norm.ppf(0.975) * 0.5 * math.sqrt(1 + 1 / 12)
    assert actual.prediction == pytest.approx([Y.mean() - half, Y.mean() + half])


def test_column_weights_require_weight_of_new_reading():
    result = fit(X, Y, weights=1 / X, predict=5, inverse=13)
    assert result.predictions[0].prediction is result.inverse[0].interval is None
    assert "weight of a new reading is not known" in result.inverse[0].message
    assert compute_band(result.fit, result.analysis.model, [X], prediction=True) is None
    by_rule = fit(X, Y, weights="1/x", inverse=13).inverse[0]
    given = fit(X, Y, weights=1 / X, inverse=13, inverse_spread=1 / by_rule.x).inverse[0]
    assert given.interval == pytest.approx(by_rule.interval)


def test_band_has_gap_where_rule_gives_no_weight():
    result = fit(X, Y, weights="1/x")
    low, high = compute_band(
        result.fit, result.analysis.model, [np.array([-1.0, 5])], prediction=True
    )
    expected = sm.WLS(Y, sm.add_constant(X), 1 / X).fit().get_prediction([1, 5], weights=1 / 5)
    assert np.isnan([low[0], high[0]]).all()
    assert [low[1], high[1]] == pytest.approx(expected.conf_int(obs=True)[0])


def test_samples_keep_their_names_and_bad_one_does_not_affect_others():
    a, blank, high = fit(X, Y, inverse={"A": [12, 14], "blank": [None], "high": 99}).inverse
    assert (a.name, a.y, a.replicates, a.out_of_range) == ("A", 13, 2, False)
    assert (blank.x, "finite" in blank.message, high.out_of_range) == (None, True, True)


@pytest.mark.parametrize("y", [NOISE, np.full(12, 0.1)])
def test_slope_that_may_be_zero_is_not_inverted(y):
    result = fit(X, y, inverse=0.1, x_intercept=True, limits=True)
    assert result.inverse[0].x is result.x_intercept.x is result.limits.lod is None
    assert any(cause in result.inverse[0].message for cause in ("too uncertain", "flat"))


def test_quadratic_is_inverted_on_branch_of_data():
    y = 30 * X - X**2 + 0.1 * NOISE
    inside, beyond = fit(X, y, degree=2, inverse=[125, 300]).inverse
    reference = sm.OLS(y, np.vander(X, 3)).fit()
    x = min(np.roots(reference.params - [0, 0, 125]))
    error = reference.get_prediction([x * x, x, 1]).se_obs[0]
    slope = np.polyval(np.polyder(reference.params), x)
    assert [inside.x, inside.std_error] == pytest.approx([x, error / slope])
    assert "turns back" in beyond.message
    assert "more than one x" in fit(X, (X - 6) ** 2, degree=2, inverse=4).inverse[0].message


def test_quadratic_through_straight_line_is_inverted():
    assert fit(X, 0.1 * X, degree=2, inverse=0.45).inverse[0].x == pytest.approx(4.5, rel=1e-12)


def test_power_law_is_inverted_on_log_scale():
    (actual,) = fit(X, Y, transform="power", inverse=[[10, 12]]).inverse
    (logged,) = fit(np.log(X), np.log(Y), inverse=[np.log([10, 12])]).inverse
    assert [actual.x, *actual.interval] == pytest.approx(np.exp([logged.x, *logged.interval]))


def test_standards_are_back_calculated():
    m, b = np.polyfit(X - 1, Y, 1)
    blank, second, *_ = fit(X - 1, Y, limits=True).standards
    assert (blank.row, blank.error_percent) == (1, None)
    assert second.error_percent == pytest.approx(100 * ((Y[1] - b) / m - 1))


def test_weighted_fit_has_no_din_limits_and_names_its_s():
    reference = sm.WLS(Y, sm.add_constant(X), 1 / X).fit()
    limits = fit(X, Y, weights="1/x", limits=True).limits
    assert (limits.detection_limit, limits.s_name) == (
        None,
        "SD of one reading at the lowest standard",
    )
    assert limits.lod == pytest.approx(
        3.3 * (reference.scale * X.min()) ** 0.5 / reference.params[1]
    )


def test_formulas_and_x_intercept_use_full_covariance():
    reference = sm.OLS(Y, sm.add_constant(X)).fit()
    (b, m), covariance = reference.params, reference.cov_params()
    gradient = np.array([-1 / m, b / m**2])
    expected = [-b / m, math.sqrt(gradient @ covariance @ gradient)]
    result = fit(X, Y, formulas=["-b/m", "4*pi^2/m", "ln(-m)", "m*q"], x_intercept=True)
    crossing, g, undefined, unknown = result.formulas
    assert [crossing.value, crossing.std_error] == pytest.approx(expected)
    assert [result.x_intercept.x, result.x_intercept.std_error] == pytest.approx(expected)
    assert g.std_error == pytest.approx(4 * math.pi**2 / m**2 * reference.bse[1])
    assert (g.message, undefined.value, unknown.value) == ("", None, None)
    assert "“q”" in unknown.message


def test_formula_errors_keep_precision_far_from_origin():
    near = fit(X, Y, formulas="-b/m").formulas[0]
    far = fit(X + 1.7e9, Y, formulas="-b/m", x_intercept=True)
    assert far.formulas[0].std_error == pytest.approx(near.std_error, rel=1e-6)
    assert far.x_intercept.std_error == pytest.approx(near.std_error, rel=1e-12)


def test_formula_of_polynomial_names_its_coefficients_by_number():
    reference = sm.OLS(Y, np.vander(X, 3, increasing=True)).fit().t_test([0, 1, 2])
    (actual,) = fit(X, Y, degree=2, formulas="b1 + 2*b2").formulas
    assert [actual.value, actual.std_error] == pytest.approx(
        [reference.effect[0], reference.sd[0, 0]]
    )


def test_division_by_uncertain_slope_has_no_interval():
    assert "unbounded" in fit(X, NOISE, formulas="1/m").formulas[0].message


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("sigma_x", [None, 0.2])
def test_extreme_lines_solve_linear_programme(sign, sigma_x):
    y, sigma, radius = sign * Y, 1 + X / 20, sign * (sigma_x or 0)
    sides = np.vstack([sm.add_constant(X - radius), -sm.add_constant(X + radius)])
    limits = np.concatenate([y + sigma, sigma - y])
    lines = fit(X, y, sigma_y=sigma, sigma_x=sigma_x, extreme_lines=True).extreme_lines
    for line, aim in ((lines.steepest, -sign), (lines.shallowest, sign)):
        expected = optimize.linprog([0, aim], sides, limits, bounds=(None, None)).x
        assert [line.intercept, line.slope] == pytest.approx(expected)
    assert ("box" if sigma_x else "bar") in lines.convention


def test_extreme_lines_pass_through_fixed_point():
    result = fit([1, 2], [2, 4], sigma_y=1, through_origin=True, extreme_lines=True)
    lines = result.extreme_lines
    assert [vars(lines.steepest), vars(lines.shallowest)] == [
        {"slope": 2.5, "intercept": 0},
        {"slope": 1.5, "intercept": 0},
    ]


def test_infeasible_error_bar_is_reported():
    lines = fit(X, Y + 9 * (X == 5), sigma_y=1, extreme_lines=True).extreme_lines
    assert (lines.steepest, lines.rows) == (None, [5])
    assert "row 5 makes it impossible" in lines.message


def test_extreme_lines_need_error_bars():
    assert "σ" in fit(X, Y, extreme_lines=True).extreme_lines.message
