"""Simulate the coverage of the slope's 95% interval: `python -m tests.benchmarks.coverage [N]`.

Prints the table of the manual's page on standard errors.
"""

import sys

import numpy as np
from scipy.signal import lfilter

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import create_document
from regress_gui.core.document.model import Sigma, Weighting
from tests.documents import analyze_first_fit, make_model

SLOPE = 2.0


def draw_ar1(random, n, rho):
    noise = random.normal(size=n) * np.sqrt(1 - rho**2)
    noise[0] = random.normal()
    return lfilter([1], [1, -rho], noise)


def build_document(x, errors, model=None, extra=None, labels=None, order=slice(None)):
    values = [x, 1 + SLOPE * x + errors, x if extra is None else extra]
    columns = [Column("x"), Column("y"), Column("extra")]
    cells = [Cells(column[order]) for column in values]
    if labels is not None:
        columns.append(Column("label", ColumnType.TEXT))
        cells.append(Cells.from_values([f"L{label}" for label in labels[order]]))
    return create_document(Table.from_columns(columns, cells), model or make_model())


def simulate_series(random, n, rho, layout):
    """Return a document whose errors are AR(1) in time, laid out as `layout` says."""
    x, errors = np.linspace(0, 1, n), draw_ar1(random, n, rho)
    match layout:
        case "weights":
            weights = random.uniform(0.2, 5, n)
            model = make_model(weighting=Weighting.WEIGHTS, weight_column=2)
            return build_document(x, errors / np.sqrt(weights), model, weights)
        case "two predictors":
            return build_document(x, errors, make_model(x=(0, 2)), draw_ar1(random, n, 0.5))
        case "groups":
            errors = np.column_stack([errors, 3 + draw_ar1(random, n, rho)]).ravel()
            model, labels = make_model(group_column=3), np.tile([0, 1], n)
            return build_document(x.repeat(2), errors, model, labels=labels)
        case "irregular spacing":
            rows = np.sort(random.choice(4 * n, n, replace=False))
            return build_document(rows / 4 / n, draw_ar1(random, 4 * n, rho**0.25)[rows])
        case "a gap":
            rows = np.r_[: n // 2, n : n + n // 2]
            return build_document(rows / n, draw_ar1(random, 2 * n, rho)[rows])
        case "sorted by y":
            return build_document(x, errors, order=np.argsort(SLOPE * x + errors))
        case "sorted by a label":
            labels = np.arange(n) % 4
            return build_document(x, errors, labels=labels, order=labels.argsort(kind="stable"))
    return build_document(x, errors)


def simulate_noisy_drift(random, n):
    return build_document(np.linspace(0, 1, n), draw_ar1(random, n, 0.95) + random.normal(size=n))


def simulate_growing_variance(random, n):
    x = random.lognormal(size=n)
    return build_document(x, x * random.normal(size=n))


def simulate_replicates(random, n, level_sd):
    x = np.arange(1.0, n // 3 + 1).repeat(3)
    return build_document(
        x, level_sd * random.normal(size=n // 3).repeat(3) + random.normal(size=n)
    )


def simulate_small_sigma(random, n):
    model = make_model(weighting=Weighting.SIGMA_Y, sigmas=(Sigma(1, value=0.2),))
    return build_document(np.linspace(0, 1, n), random.normal(size=n), model)


def simulate_percent_sigma(random, n):
    x = np.linspace(1, 10, n)
    model = make_model(weighting=Weighting.SIGMA_Y, sigmas=(Sigma(1, value=10, is_percent=True),))
    return build_document(x, 0.1 * (1 + SLOPE * x) * random.normal(size=n), model)


LAYOUTS = ("", "weights", "two predictors", "groups", "irregular spacing", "a gap")
LAYOUTS += ("sorted by y", "sorted by a label")
CASES = [
    *(
        (
            f"{f'AR(1), ρ = {rho}' if rho else 'Independent'}{f', {layout}' * bool(layout)}",
            n,
            simulate_series,
            rho,
            layout,
        )
        for layout in LAYOUTS
        for n, rho in [
            (200, 0),
            (200, 0.5),
            (200, 0.95),
            *[(50, 0), (50, 0.8), (2000, 0)] * (not layout),
        ]
    ),
    ("AR(1), ρ = 0.95, plus white noise", 2000, simulate_noisy_drift),
    ("SD = x, lognormal x", 200, simulate_growing_variance),
    ("Three independent replicates", 18, simulate_replicates, 0),
    ("Three replicates that share an error", 18, simulate_replicates, 3),
    ("Three replicates that share an error", 60, simulate_replicates, 3),
    ("Known σ, five times too small", 20, simulate_small_sigma),
    ("σ = 10% of y", 200, simulate_percent_sigma),
]


def measure_coverage(trial_count, n, simulate, *arguments):
    """Return the classical and the automatic coverage, and how often the two are the same."""
    random, counts = np.random.default_rng(2027), np.zeros(3)
    for _ in range(trial_count):
        fit = analyze_first_fit(simulate(random, n, *arguments)).fit
        fit = next(iter(fit.groups.values()), fit)
        classical = fit.classical or fit
        intervals = (f.slopes[0].interval for f in (classical, fit))
        counts += [*(low <= SLOPE <= high for low, high in intervals), fit.classical is None]
    return counts / trial_count * 100


if __name__ == "__main__":
    print("| Errors | n | Classical | Automatic | Left classical |\n|---|---|---|---|---|")
    for name, n, *case in CASES:
        percentages = measure_coverage(int(sys.argv[1]) if sys.argv[1:] else 2000, n, *case)
        print(
            f"| {name} | {n:,} | " + " | ".join(f"{p:.1f}" for p in percentages) + " |", flush=True
        )
