"""The methods that need every point, on simulated data."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from regress_gui import Refusal, fit
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Cancelled
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.core.document.model import Sigma, Weighting
from regress_gui.core.estimators import huber, median_slope
from regress_gui.core.estimators.pair_slopes import PairSlopes
from tests.documents import analyze_first_fit, make_model

METHODS = {
    "huber": {"method": "huber"},
    "theil-sen": {"method": "theil-sen"},
    "deming": {"method": "deming", "ratio": 2},
    "york": {"sigma_x": 0.5, "sigma_y": 1},
}


def generate_line(n=40, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.integers(1, 100, n).astype(float)
    return x, 50 + 0.5 * x + rng.standard_t(4, n)


def get_slope_error(result):
    slope = result.coefficients[-1]
    return [slope.estimate, *slope.interval]


@pytest.mark.parametrize("name", METHODS)
def test_unix_time_offset_does_not_change_fit(name):
    x, y = generate_line()
    near = fit(x, y, predict=30, **METHODS[name])
    far = fit(x + 1.7e9, y, predict=1.7e9 + 30, **METHODS[name])
    assert (near.method, near.least_squares.slope) == (name, pytest.approx(np.polyfit(x, y, 1)[0]))
    assert get_slope_error(far) == pytest.approx(get_slope_error(near), rel=1e-9)
    assert far.predictions[0].y == pytest.approx(near.intercept + 30 * near.slope, rel=1e-10)
    assert far.predictions[0].std_error == pytest.approx(near.predictions[0].std_error)


@pytest.mark.parametrize("name", METHODS)
def test_dates_give_fit_of_days_since_first(name):
    days, y = generate_line()
    options = METHODS[name] | ({"sigma_x": 43_200} if name == "york" else {})
    dated = fit(np.datetime64("2024-01-01") + days.astype("timedelta64[D]"), y, **options)
    plain = fit(days - days.min(), y, **METHODS[name])
    for actual_result, peer_result in zip(dated.coefficients, plain.coefficients, strict=True):
        assert [actual_result.estimate, actual_result.std_error] == pytest.approx(
            [peer_result.estimate, peer_result.std_error]
        )
    assert get_slope_error(dated) == pytest.approx(get_slope_error(plain))


@pytest.mark.parametrize("name", METHODS)
def test_power_law_is_line_of_logarithms(name):
    x, y = generate_line()
    york = name == "york"
    options = {"sigma_x": "2%", "sigma_y": "3%"} if york else METHODS[name]
    logged = {"sigma_x": 0.02, "sigma_y": 0.03} if york else METHODS[name]
    expected = get_slope_error(fit(np.log(x), np.log(y), **logged))
    assert get_slope_error(fit(x, y, transform="power", **options)) == pytest.approx(expected)


@pytest.mark.parametrize("name", METHODS)
def test_each_group_is_fitted_by_method_and_group_of_one_is_named(name):
    x, y = generate_line()
    result = fit(x, y, group=["a"] * 20 + ["b"] * 19 + ["c"], **METHODS[name])
    assert result.groups["b"].slope == fit(x[20:39], y[20:39], **METHODS[name]).slope
    assert "only one" in result.unfitted_groups["c"]


@pytest.mark.parametrize("name", METHODS)
def test_exact_points_give_their_line(name):
    result = fit([1, 2, 4], [3, 5, 9], **METHODS[name])
    assert (result.slope, result.intercept) == pytest.approx((2, 1), rel=1e-14)


@pytest.mark.parametrize("name", METHODS)
def test_estimator_can_be_cancelled(name):
    sigmas = (Sigma(0, value=1), Sigma(1, value=1))
    model = (
        make_model(weighting=Weighting.SIGMA_XY, sigmas=sigmas)
        if name == "york"
        else make_model(method=name)
    )
    calls = []

    def report_progress(done):
        calls.append(done)
        if len(calls) == 3:  # after one call each for the sums and for the rows
            raise Cancelled

    with pytest.raises(Cancelled):
        analyze_first_fit(
            create_document(Table.from_columns([Column("x"), Column("y")], generate_line()), model),
            None,
            report_progress,
        )


@pytest.mark.parametrize("options", [{"degree": 3}, {"through_origin": True}])
def test_huber_matches_statsmodels(options):
    x, y = generate_line()
    design = np.vander(x, 4, increasing=True) if "degree" in options else x[:, None]
    expected = sm.RLM(y, design).fit(maxiter=500, tol=1e-13, conv="coefs")
    actual = fit(x, y, method="huber", **options).coefficients
    assert [c.estimate for c in actual] == pytest.approx(expected.params, rel=1e-6)
    assert [c.std_error for c in actual] == pytest.approx(expected.bse, rel=1e-6)


@pytest.mark.parametrize("method", ["huber", "theil-sen"])
def test_robust_fit_is_independent_of_outlier_magnitude(method):
    x, y = generate_line()
    results = [fit(x, [outlier, *y[1:]], method=method) for outlier in (1e4, 1e30)]
    near, far = ([result.slope, result.intercept] for result in results)
    assert far == pytest.approx(near, rel=1e-8)


def test_huber_gives_no_errors_when_most_points_are_exact():
    result = fit(range(9), [0, 2, 4, 6, 50, 10, 12, 14, 16], method="huber")
    assert result.slope == pytest.approx(2)
    assert result.coefficients[1].std_error is None
    assert "over half" in result.undefined["std_error"]


def test_huber_raises_on_non_convergence(monkeypatch):
    monkeypatch.setattr(huber, "MAX_ITERATIONS", 2)
    with pytest.raises(Refusal, match="did not converge"):
        fit(*generate_line(), method="huber")


def generate_pair_cases():
    rng, n = np.random.default_rng(3), 1_200
    x, tenths = rng.random(n), np.arange(n) / 10
    outlier = rng.random(n) < 0.3
    return {
        "scattered": (x, x + rng.normal(size=n)),
        "few values": (rng.integers(0, 6, n) * 1.0, rng.integers(0, 4, n) * 1.0),
        "mostly flat": (x, outlier * 1.0),
        "mostly exact": (np.arange(n) * 3.0, np.arange(n) + 50.0 * outlier),
        "exact as typed": (tenths, 0.3 * tenths + outlier),
        "unix times": (1.7e9 + rng.integers(0, 999, n), 1e-100 * rng.normal(size=n)),
    }


@pytest.mark.parametrize("name", generate_pair_cases())
def test_selected_slopes_are_those_of_sorted_list(name):
    x, y = generate_pair_cases()[name]
    dx, dy = x[:, None] - x, y[:, None] - y
    listed = np.sort(dy[dx > 0] / dx[dx > 0])
    edge = int(listed.searchsorted(listed[len(listed) // 2]))  # of any run of equal slopes
    ranks = [0, edge - 1, edge, len(listed) // 2, len(listed) // 7, len(listed) - 1]
    slopes = PairSlopes(x, y, lambda: None)
    assert slopes.pair_count == len(listed)
    assert slopes.select_slopes(ranks) == pytest.approx(listed[ranks], rel=1e-14, abs=0)


def test_theil_sen_matches_scipy_with_ties():
    x, y = generate_line(700)
    expected = stats.theilslopes(y.round(), x, 0.9, "joint")
    result = fit(x, y.round(), method="theil-sen", level=0.9, covariance="classical")
    actual = [result.slope, result.intercept, *result.coefficients[1].interval]
    assert actual == pytest.approx(list(expected), rel=1e-13)


def test_theil_sen_of_100_000_points_leaves_no_rank_correlation():
    rng = np.random.default_rng(0)
    x = rng.random(100_000)
    y = x + rng.standard_cauchy(len(x))
    tau = stats.kendalltau(x, y - fit(x, y, method="theil-sen").slope * x).statistic
    assert abs(tau) * len(x) ** 2 / 2 < 3  # pairs out of balance


def test_theil_sen_rejects_rows_over_limit(monkeypatch):
    monkeypatch.setattr(median_slope, "MAX_ROWS", 10)
    with pytest.raises(Refusal, match="up to 10 points"):
        fit(*generate_line(), method="theil-sen")


@pytest.mark.parametrize("through_origin", [False, True])
def test_deming_is_principal_axis_with_jackknife_errors(through_origin):
    points = np.array(generate_line(15))

    def compute_principal_axis(points):
        means = points.mean(axis=1) * (not through_origin)
        run_cli, rise = np.linalg.svd(points.T - means)[2][0]
        return means[1] - rise / run_cli * means[0], rise / run_cli

    errors = np.std(
        [compute_principal_axis(np.delete(points, k, 1)) for k in range(15)], axis=0
    ) * np.sqrt(14)
    actual = fit(*points, method="deming", through_origin=through_origin).coefficients
    assert [c.estimate for c in actual] == pytest.approx(
        compute_principal_axis(points)[through_origin:]
    )
    assert [c.std_error for c in actual] == pytest.approx(errors[int(through_origin) :])


@pytest.mark.parametrize("seed", range(12))
def test_york_finds_least_chi_square_of_weakly_correlated_points(seed):
    rng = np.random.default_rng(seed)
    x, y, (sigma_x, sigma_y) = rng.normal(size=8), rng.normal(size=8), rng.lognormal(size=(2, 8))

    def compute_chi_square(angle):
        weights = 1 / (sigma_y**2 + (np.tan(angle) * sigma_x) ** 2)
        heights = y - np.tan(angle) * x
        return weights @ (heights - weights @ heights / weights.sum()) ** 2

    least = optimize.brute(compute_chi_square, [(-1.57, 1.57)], Ns=400, full_output=True)[1]
    assert fit(x, y, sigma_x=sigma_x, sigma_y=sigma_y).chi_square == pytest.approx(least, rel=1e-4)


@pytest.mark.parametrize("options", [{"method": "deming"}, {"sigma_x": 1, "sigma_y": 1}])
def test_vertical_cloud_has_no_errors_in_variables_line(options):
    with pytest.raises(Refusal, match="vertical"):
        fit([-1, 1, -1, 1], [-5, -5, 5, 5], **options)
