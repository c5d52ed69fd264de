"""Bland-Altman analysis, against the standard library and SciPy's distributions."""

import statistics

import numpy as np
import pytest
from scipy import stats

import regress_gui

RANDOM = np.random.default_rng(3)
X = RANDOM.uniform(5, 200, 60)
Y = X * RANDOM.normal(1.04, 0.03, 60)


@pytest.mark.parametrize("is_percent", [False, True])
def test_bias_limits_and_intervals_match_reference(is_percent):
    pairs = zip(X.tolist(), Y.tolist(), strict=True)
    differences = [200 * (y - x) / (y + x) if is_percent else y - x for x, y in pairs]
    mean, sd, n = statistics.mean(differences), statistics.stdev(differences), len(X)
    result = regress_gui.fit(
        X, Y, agreement=True, percent_differences=is_percent, covariance="classical", level=0.9
    ).agreement
    assert result.percent is is_percent
    assert [result.bias, result.sd] == pytest.approx([mean, sd], rel=1e-12)
    assert result.limits == pytest.approx([mean - 1.96 * sd, mean + 1.96 * sd], rel=1e-12)
    expected = stats.ttest_1samp(differences, 0).confidence_interval(0.9)
    assert result.bias_interval == pytest.approx(tuple(expected), rel=1e-10)
    sd_bounds = sd * np.sqrt((n - 1) / stats.chi2.ppf([0.95, 0.05], n - 1))
    margins = np.hypot(expected.high - mean, 1.96 * (sd_bounds - sd))
    assert result.limit_intervals[1] == pytest.approx(mean + 1.96 * sd + margins * [-1, 1])
    # MOVER approximates the exact interval, which comes from the noncentral t distribution.
    factors = stats.nct.ppf([0.05, 0.95], n - 1, 1.96 * np.sqrt(n)) / np.sqrt(n)
    exact = np.array([mean - sd * factors[::-1], mean + sd * factors])
    assert np.abs(result.limit_intervals - exact).max() < 0.02 * np.ptp(exact[0])


def test_percentages_of_negative_values_keep_sign_of_difference():
    result = regress_gui.fit([-11, -22, -35], [-9, -18, -25], percent_differences=True).agreement
    assert result.bias == pytest.approx((20 + 20 + 100 / 3) / 3)


def test_each_group_has_its_own_percentages():
    x, y = [9, 19, 30, 11, 22, 35], [11, 21, 30, 9, 18, 25]
    result = regress_gui.fit(x, y, group=list("aaabbb"), percent_differences=True).to_dict()
    biases = [group["agreement"]["bias"] for group in result["groups"].values()]
    assert biases == pytest.approx([(20 + 10 + 0) / 3, -(20 + 20 + 100 / 3) / 3])


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([1, -2, 3], [1.1, 2, 3.2], "is 0 in row 2"),
        ([1, 2, -3], [1.1, 2, -3.2], "changes sign.*negative in row 3 and positive in row 1"),
    ],
)
def test_refuses_percentages_of_zero_or_mixed_means(x, y, message):
    with pytest.raises(regress_gui.Refusal, match=message):
        regress_gui.fit(x, y, percent_differences=True)
    assert regress_gui.fit(x, y, agreement=True).agreement.bias == pytest.approx(
        np.mean(np.subtract(y, x))
    )
