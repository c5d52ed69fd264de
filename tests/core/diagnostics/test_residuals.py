"""Influence and residual tests against statsmodels, on simulated data."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from statsmodels.stats.stattools import durbin_watson

from regress_gui import fit
from regress_gui.core.diagnostics.residuals import compute_influence
from regress_gui.core.regression.observations import read_row_observations


def generate_levels(n):
    rng = np.random.default_rng(0)
    x = rng.integers(1, 6, (n, 2)).astype(float)
    return x, x @ [1, 2] + rng.normal(size=n)


def test_influence_of_row_subset_uses_weighted_group_fit():
    x, y = generate_levels(60)
    weights = x[:, 0]
    result = fit(x, y, weights=weights, group=["a", "b"] * 30)
    analysis, roots = result.analysis, np.sqrt(weights[1::2])
    actual = compute_influence(
        read_row_observations(analysis.table, analysis.model, np.array([7, 0, 3])), result.fit
    )
    design = sm.add_constant(x[1::2]) * roots[:, None]
    expected = sm.OLS(y[1::2] * roots, design).fit().get_influence()
    assert actual.leverage[::2] == pytest.approx(expected.hat_matrix_diag[[3, 1]])
    assert actual.studentized[::2] == pytest.approx(expected.resid_studentized_external[[3, 1]])
    assert actual.cooks_distance[::2] == pytest.approx(expected.cooks_distance[0][[3, 1]])


def test_row_outside_fit_has_residual_and_no_influence():
    actual = fit([1, 2, 3, 4, None], [1, 3, 2, 9, 1], x_range=(1, 3)).influence
    assert actual.residual[3] == pytest.approx(6)
    assert np.isnan([actual.leverage[3], actual.studentized[3], actual.residual[4]]).all()


def test_residual_tests_run_across_blocks():
    x, y = generate_levels(40_000)
    plane = sm.OLS(y, sm.add_constant(x)).fit()
    cells = np.unique(x, axis=0, return_inverse=True)[1]
    f, p_value, df = sm.OLS(y, np.eye(25)[cells]).fit().compare_f_test(plane)
    result = fit(x, y)
    assert result.durbin_watson == pytest.approx(durbin_watson(plane.resid), rel=1e-10)
    assert vars(result.lack_of_fit) == {
        "f": pytest.approx(f),
        "df": [df, 39_975],
        "p_value": pytest.approx(p_value),
    }


def test_residual_tests_are_undefined_without_scatter_or_replicates():
    assert fit([1, 2, 3], [0.1, 0.2, 0.3]).durbin_watson is None
    assert fit([1, 2, 3, 4], [1, 3, 2, 5]).lack_of_fit is None
    assert fit([1, 1, 2, 2, 3, 3], [1, 1, 3, 3, 4, 4]).lack_of_fit is None


@pytest.mark.parametrize("rows", [4, 30])
def test_singular_data_give_fitted_values_of_scikit_learn(rows):
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=(rows, 6)).round(1), rng.normal(size=rows)
    x[:, 2], x[:, 4] = (x[:, 0] + x[:, 1]).round(1), 7
    result = fit(x, y)
    assert result.influence.fitted == pytest.approx(LinearRegression().fit(x, y).predict(x))
    assert [(part.term, part.factor) for part in result.dropped[0].parts] == [
        ("x1", pytest.approx(1)),
        ("x2", pytest.approx(1)),
    ]
