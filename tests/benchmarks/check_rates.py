"""How often the checks fire on simulated data: clean, with slight faults, and with plain ones.

Run: python -m tests.benchmarks.check_rates [TRIALS]
"""

import sys
from collections import Counter

import numpy as np
from scipy.signal import lfilter

import regress_gui


def simulate_line(rng, n):
    """y = 2x + 1 with unit normal noise, at even steps of x from 1 to 10."""
    x = np.linspace(1, 10, n)
    return x, 2 * x + 1, rng.normal(size=n)


def simulate_even_x(rng, n):
    x, y, noise = simulate_line(rng, n)
    return {"x": x, "y": y + noise}


def simulate_normal_x(rng, n):
    x = rng.normal(size=n)
    return {"x": x, "y": 2 * x + rng.normal(size=n)}


def simulate_weighted(rng, n):
    x, y, noise = simulate_line(rng, n)
    return {"x": x, "y": y + noise * np.sqrt(x), "weights": "1/x"}


def simulate_three_predictors(rng, n):
    x = rng.normal(size=(n, 3))
    return {"x": x, "y": x @ [1, 2, 3] + rng.normal(size=n)}


def simulate_slight_violation(rng, n):
    """A sag of 0.2σ, a 20% change of spread and a correlation of 0.05, all at once."""
    x, y, noise = simulate_line(rng, n)
    t = (x - 5.5) / 4.5
    return {"x": x, "y": y + 0.2 * t**2 + lfilter([1], [1, -0.05], noise) * (1 + 0.1 * t)}


def simulate_curvature(rng, n):
    """A sag of 10σ."""
    x, y, noise = simulate_line(rng, n)
    return {"x": x, "y": y + noise + 10 * ((x - 5.5) / 4.5) ** 2}


def simulate_outlier(rng, n):
    """One point 12σ off."""
    x, y, noise = simulate_line(rng, n)
    noise[rng.integers(n)] = rng.choice([-12, 12])
    return {"x": x, "y": y + noise}


def simulate_leverage(rng, n):
    """One x as far out as 4 times the root of the others' sum of squares."""
    x, _, noise = simulate_line(rng, n)
    x[rng.integers(n)] = 5.5 + 4 * x.std() * np.sqrt(n)
    return {"x": x, "y": 2 * x + noise}


def simulate_heteroscedasticity(rng, n):
    """σ in proportion to x."""
    x, y, noise = simulate_line(rng, n)
    return {"x": x, "y": y + noise * x}


def simulate_autocorrelation(rng, n):
    """Each error is 0.8 of the last, plus noise."""
    x, y, noise = simulate_line(rng, n)
    return {"x": x, "y": y + lfilter([1], [1, -0.8], noise)}


def simulate_collinearity(rng, n):
    """The second predictor is the first, plus a tenth as much noise."""
    a = rng.normal(size=n)
    b = a + 0.1 * rng.normal(size=n)
    return {"x": {"a": a, "b": b}, "y": a + b + rng.normal(size=n)}


CLEAN = (
    simulate_even_x,
    simulate_normal_x,
    simulate_weighted,
    simulate_three_predictors,
    simulate_slight_violation,
)
FAULTS = (
    simulate_curvature,
    simulate_outlier,
    simulate_leverage,
    simulate_heteroscedasticity,
    simulate_autocorrelation,
    simulate_collinearity,
)
SIZES = (8, 12, 20, 50, 100, 1_000, 20_000, 1_000_000)


CHECK_KINDS = {
    simulate_curvature: "curve",
    simulate_outlier: "outlier",
    simulate_leverage: "leverage",
    simulate_heteroscedasticity: "spread",
    simulate_autocorrelation: "autocorrelation",
    simulate_collinearity: "collinear",
}


def measure_rates(case, n, trials):
    """The share of fits that raise each kind, and any kind "other" than the case's own."""
    rng, counts = np.random.default_rng(n), Counter()
    for _ in range(trials):
        kinds = {check.kind for check in regress_gui.fit(**case(rng, n)).checks}
        counts.update(kinds)
        counts["other"] += bool(kinds - {CHECK_KINDS.get(case)})
    return Counter({kind: count / trials for kind, count in counts.items()})


def main(trials):
    sizes = {n: max(trials // (1 if n <= 1_000 else 5 if n < 10**6 else 50), 1) for n in SIZES}
    print("| Rows |", " | ".join(f"{n:,}" for n in sizes), "|")
    print("| Fits |", " | ".join(f"{count:,}" for count in sizes.values()), "|")
    for case in (*CLEAN, *FAULTS):
        actual = [measure_rates(case, n, count) for n, count in sizes.items()]
        if case in CLEAN:
            cells = [f"{rate['other']:.0%}" for rate in actual]
        else:
            cells = [f"{rate[CHECK_KINDS[case]]:.0%} ({rate['other']:.0%})" for rate in actual]
        print(f"| {case.__name__.removeprefix('simulate_')} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000)
