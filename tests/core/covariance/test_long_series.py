"""Covariances of series that are read in several chunks."""

import runpy

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter

import regress_gui
from regress_gui.core.document.row_edits import delete_rows
from tests.documents import analyze_first_fit

N = 50_001


def generate_series(rho):
    random = np.random.default_rng(2)
    x = np.linspace(1, 9, N)
    return x, 3 * x + lfilter([1], [1, -rho], random.normal(size=N)), random.uniform(1, 2, N)


@pytest.mark.parametrize("rho", [0, 0.7, 0.9999])
def test_hac_matches_reference_estimator(rho, shared):
    reference = runpy.run_path(shared / "reference/extended/automatic_covariance.py")
    x, y, weights = generate_series(rho)
    basis, triangle = np.linalg.qr(sm.add_constant(x) * np.sqrt(weights)[:, None])
    residuals = y * np.sqrt(weights) - basis @ (basis.T @ (y * np.sqrt(weights)))
    expected, _ = reference["estimate_serial_covariance"](
        basis @ np.linalg.inv(triangle).T, residuals, basis
    )
    result = regress_gui.fit(x, y, weights=weights, covariance="hac")
    assert np.array(result.covariance) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize(
    ("options", "cov_type", "keywords"),
    [
        ({"covariance": "hc3"}, "HC3", None),
        ({"covariance": "newey-west", "max_lag": 9}, "HAC", {"maxlags": 9, "use_correction": True}),
    ],
)
def test_sandwich_matches_statsmodels(options, cov_type, keywords):
    x, y, _ = generate_series(0.7)
    y[::7] = np.nan
    expected = sm.OLS(y, sm.add_constant(x), missing="drop").fit(
        cov_type=cov_type, cov_kwds=keywords
    )
    result = regress_gui.fit(x, y, **options)
    assert np.array(result.covariance) == pytest.approx(expected.cov_params(), rel=1e-9)


@pytest.mark.parametrize("order_by", ["y", "random dates"])
def test_sorted_rows_give_the_errors_of_the_series(order_by):
    x, y, _ = generate_series(0.9)
    order = y.argsort()
    if order_by == "random dates":
        x, order = np.arange(N).astype("datetime64[m]"), np.random.default_rng(0).permutation(N)
    expected, actual = regress_gui.fit(x, y), regress_gui.fit(x[order], y[order])
    assert (actual.covariance_type, actual.covariance) == ("hac", expected.covariance)


def test_errors_are_independent_of_block_boundaries():
    x, y, _ = generate_series(0.9)
    rows = np.arange(5, N, 1_000)
    edited = analyze_first_fit(delete_rows(regress_gui.fit(x, y).analysis.document, rows)).fit
    expected = regress_gui.fit(np.delete(x, rows), np.delete(y, rows)).fit
    assert (edited.covariance_type, edited.covariance) == ("hac", expected.covariance)


def test_many_groups_over_several_blocks_match_separate_fits():
    x, y, _ = generate_series(0)
    wells = np.random.default_rng(0).integers(0, 40, N)
    result = regress_gui.fit(x, y, group=wells)
    for well in (0, 17, 39):
        expected = sm.OLS(y[wells == well], sm.add_constant(x[wells == well])).fit()
        group = result.groups[str(well)]
        assert [group.n, group.intercept, group.slope] == pytest.approx(
            [expected.nobs, *expected.params]
        )
    differences = [np.diff(result.influence.residual[wells == well]) for well in range(40)]
    assert result.durbin_watson == pytest.approx(
        sum(d @ d for d in differences) / np.sum(result.influence.residual**2)
    )


def test_bulk_deletion_subtracts_exactly_its_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 150_000))
    before, rows = regress_gui.fit(x, y).analysis, np.flatnonzero(x > 1)
    edited = analyze_first_fit(delete_rows(before.document, rows), before).fit
    assert edited.coefficients == regress_gui.fit(x[x <= 1], y[x <= 1]).fit.coefficients
