"""Awkward tables under every model give a result or a refusal, never an error or a warning."""

import json

import numpy as np
import pytest

from regress_gui import Refusal, fit

MODELS = [
    {},
    {"degree": 2},
    {"degree": 4},
    {"through_origin": True},
    {"through": (1, 2)},
    {"transform": "power"},
    {"transform": "exponential", "sigma_y": "5%"},
    {"weights": "1/x"},
    {"sigma_y": 0.5},
    {"sigma_y": 0.5, "sigma_x": 0.2},
    {"sigma_y": "3%", "sigma_x": "1%", "through_origin": True},
    {"method": "huber"},
    {"method": "huber", "degree": 2, "through_origin": True},
    {"method": "theil-sen"},
    {"method": "deming"},
    {"method": "deming", "through_origin": True, "ratio": 1e6},
]
TRIALS = 40


def generate_degenerate_column(rng, n):
    shapes = [
        rng.normal(size=n),
        rng.integers(0, 3, n).astype(float),
        np.arange(1.0, n + 1),
        0.1 * np.arange(1, n + 1),
        1.7e9 + rng.integers(0, 100, n),
        np.exp(5 * rng.normal(size=n)),
        np.full(n, 2.0),
    ]
    column = shapes[rng.integers(len(shapes))] * rng.choice([1, 1, 1, -1, 1e-100, 1e100])
    if rng.random() < 0.3:
        column[rng.integers(n)] = rng.choice([np.nan, np.inf, 0, 7, 1e30])
    return column


@pytest.mark.parametrize("options", MODELS, ids=str)
def test_degenerate_data_give_strict_json_or_error(options):
    rng = np.random.default_rng(1)
    for _ in range(TRIALS):
        n = rng.choice([2, 3, 4, 6, 12, 40])
        count = rng.choice([1, 1, 1, 3])
        try:
            result = fit(
                np.column_stack([generate_degenerate_column(rng, n) for _ in range(count)]),
                generate_degenerate_column(rng, n),
                group=rng.integers(0, 2, n) if rng.random() < 0.2 else None,
                predict=[[value] * count for value in (0, 2, 1e200)],
                inverse=[0, [1, 2], 1e200],
                formulas=["1/m", "sqrt(b)"],
                x_intercept=True,
                limits=True,
                extreme_lines=True,
                **options,
            )
        except Refusal:
            continue
        json.dumps(result.to_dict(), allow_nan=False)
        assert len(result.influence.residual) == n
        assert repr(result)


@pytest.mark.parametrize(
    ("sigma", "cause"),
    [(0, "zero or negative"), (1e160, "underflows"), (1e-160, "overflows")],
)
def test_sigma_that_gives_no_weight_is_rejected(sigma, cause):
    with pytest.raises(Refusal, match=f"Row 2 .*{cause}"):
        fit([1, 2, 3], [2, 4, 7], sigma_y=[1, sigma, 1])
