"""Nested models whose errors are not classical are compared by Wald's F."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from regress_gui.core.document.document import ViewState
from regress_gui.core.document.model import CovarianceType
from regress_gui.files.project.project_file import save_project
from tests.documents import make_document, set_fit

X = np.linspace(1, 10, 40)
Y = 1 + 2 * X + 0.05 * X**2 + np.random.default_rng(1).normal(0, 0.2 * X)


def assert_wald_test(result, degree, restrictions):
    """Compare the one F test of `result` with statsmodels' test of `restrictions`."""
    (actual,) = result.json["model_comparisons"]
    oracle = sm.OLS(Y, np.vander(X, degree + 1, increasing=True)).fit(cov_type="HC3", use_t=True)
    expected = oracle.f_test(restrictions)
    assert actual["df"] == [expected.df_num, expected.df_denom]
    assert [actual["f"], actual["p_value"]] == pytest.approx(
        [expected.fvalue, expected.pvalue], rel=1e-8
    )


@pytest.mark.parametrize(("degree", "restrictions"), [(2, "x2 = 0"), (3, "x2 = 0, x3 = 0")])
def test_extra_powers_are_tested_with_the_robust_covariance(
    run_cli, directory, degree, restrictions
):
    np.savetxt(directory / "a.csv", np.column_stack([X, Y]), "%.17g", ",")
    result = run_cli(f"a.csv --degree 1 --degree {degree} --covariance hc3 --json")
    assert_wald_test(result, degree, restrictions)


@pytest.mark.parametrize(
    ("constraint", "restrictions"),
    [
        ({"fixed_slope": 2.4}, "x1 = 2.4"),
        ({"fixed_point": (0.0, 0.0)}, "const = 0"),
        ({"fixed_point": (3.0, 7.0)}, "const + 3*x1 = 7"),
    ],
)
def test_constraint_is_tested_with_the_robust_covariance(
    run_cli, directory, constraint, restrictions
):
    document = make_document({"x": X, "y": Y}, covariance=CovarianceType.HC3)
    fits = set_fit(document, covariance=CovarianceType.HC3, **constraint).fits + document.fits
    save_project(directory / "a.regress", replace(document, fits=fits), ViewState())
    assert_wald_test(run_cli("a.regress --json"), 1, restrictions)
