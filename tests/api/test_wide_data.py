"""Many responses of one x. All data are simulated."""

import numpy as np
import pytest

import regress_gui
from regress_gui.core.analysis import fit_analysis


@pytest.mark.parametrize("options", [{}, {"degree": 2}, {"weights": "1/x"}, {"sigma_y": "5%"}])
def test_fits_that_share_x_equal_separate_fits(options):
    random, x = np.random.default_rng(0), np.linspace(1, 10, 120)
    noises = {
        "independent": random.normal(size=120),
        "growing": random.normal(size=120) * x**2 / 20,
        "drifting": random.normal(size=120).cumsum() / 2,
        "first_missing": np.append(np.nan, random.normal(size=119)),
        "last_missing": np.append(random.normal(size=119) * x[:-1] ** 2 / 20, np.nan),
    }
    columns = {name: 50 + 3 * x + noise for name, noise in noises.items()}
    results = regress_gui.fit_many(x, columns, **options).fits
    for result, y in zip(results, columns.values(), strict=True):
        expected = regress_gui.fit(x, y, **options)
        assert result.covariance_type == expected.covariance_type
        assert result.fit.coefficients == expected.fit.coefficients
    assert options or {"classical", "hc3", "hac"} == {r.covariance_type for r in results}


@pytest.mark.parametrize(("column_count", "group_count"), [(1_537, 0), (53, 29)])
def test_refuses_1537_series_before_any_fit(monkeypatch, column_count, group_count):
    monkeypatch.setattr(fit_analysis, "fit_groups", lambda *_: pytest.fail("A series was fitted."))
    x = np.arange(87.0)
    group = x % group_count if group_count else None
    with pytest.raises(regress_gui.Refusal, match="at most 1,536"):
        regress_gui.fit_many(x, {f"y{k}": x * x for k in range(column_count)}, group=group)
