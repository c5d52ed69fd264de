"""Estimators that pass over a table in several chunks. All data are simulated."""

import numpy as np
import pytest
import statsmodels.api as sm

import regress_gui
from regress_gui.core.data.block import BLOCK_ROWS

ROW_COUNT = 2 * BLOCK_ROWS + 1_000


def get_estimates(result):
    return [coefficient.estimate for coefficient in result.fit.coefficients]


def test_huber_matches_statsmodels():
    x = np.linspace(0, 10, ROW_COUNT)
    y = 1 + 2 * x + np.random.default_rng(0).standard_t(2, ROW_COUNT)
    expected = sm.RLM(y, sm.add_constant(x)).fit(conv="coefs", tol=1e-12)
    result = regress_gui.fit(x, y, method="huber")
    assert get_estimates(result) == pytest.approx(expected.params, rel=1e-8)
    assert [c.std_error for c in result.fit.coefficients] == pytest.approx(expected.bse, rel=1e-6)


@pytest.mark.parametrize("through_origin", [False, True])
def test_york_of_repeated_rows_keeps_line_and_scales_errors(through_origin):
    random = np.random.default_rng(1)
    x, sigma_x, sigma_y = np.arange(40.0), *random.uniform(0.2, 1, (2, 40))
    columns = {"x": x, "y": 2 * x + random.normal(size=40), "sigma_x": sigma_x, "sigma_y": sigma_y}
    options = {"through_origin": through_origin, "covariance": "classical"}
    once = regress_gui.fit(**columns, **options)
    repeated = regress_gui.fit(**{k: v.repeat(900) for k, v in columns.items()}, **options)
    assert get_estimates(repeated) == pytest.approx(get_estimates(once), rel=1e-10)
    assert repeated.fit.chi_square == pytest.approx(900 * once.fit.chi_square, rel=1e-10)
    assert [30 * c.std_error for c in repeated.fit.coefficients] == pytest.approx(
        [c.std_error for c in once.fit.coefficients], rel=1e-10
    )


@pytest.mark.parametrize("knot", [5_000.3, BLOCK_ROWS - 0.5, 25_000.7])
def test_breakpoint_and_its_interval_match_direct_least_squares(knot):
    random = np.random.default_rng(2)
    x = random.permutation(ROW_COUNT).astype(float)
    y = x + np.maximum(x - knot, 0) + random.normal(0, 100, ROW_COUNT)
    fit = regress_gui.fit(x, y, segmented=True).fit
    term = fit.coefficients[-1]

    def compute_sse(position):
        matrix = np.column_stack([np.ones(ROW_COUNT), x, np.maximum(x - position, 0)])
        return np.linalg.lstsq(matrix, y)[1][0]

    least = compute_sse(term.estimate)
    assert least < min(compute_sse(term.estimate + shift) for shift in (-5, -0.1, 0.1, 5))
    excesses = [(compute_sse(bound) - least) / (least / fit.df_residual) for bound in term.interval]
    assert excesses == pytest.approx([1.96**2] * 2, rel=1e-3)
