"""Simulated experiments that between them print every test and interval.

Each takes a `Trial`, and returns for each row of the manual's table whether each of its statements
is false: True where an interval misses or a true null is rejected, None where none is given.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import regress_gui
from tests.benchmarks import faults
from tests.benchmarks.faults import Fault


@dataclass(frozen=True)
class Trial:
    random: np.random.Generator
    fault: Fault
    order: str

    def draw_errors(self, sizes):
        return self.fault.draw(self.random, np.asarray(sizes, float))

    def fit_rows(self, x, y, fit=regress_gui.fit, **options):
        """Put the rows in the trial's order, and fit them. `x` and `y` may be dicts of columns."""
        first_x, first_y = (next(iter(c.values())) if isinstance(c, dict) else c for c in (x, y))
        rows = faults.ORDERS[self.order](self.random, first_x, first_y)

        def take_rows(value):
            if isinstance(value, dict):
                return {name: take_rows(column) for name, column in value.items()}
            return value[rows] if isinstance(value, np.ndarray) else value

        options = {"sigma_y": self.fault.sigma} | take_rows(options)
        return fit(take_rows(x), take_rows(y), **options)


def is_missed(interval, expected):
    return None if interval is None else not interval[0] <= expected <= interval[1]


def is_rejected(p_value):
    return None if p_value is None else p_value < 0.05


def list_misses(result, expected):
    terms = zip(result.coefficients, expected, strict=True)
    return [is_missed(term.interval, value) for term, value in terms]


def run_calibration(trial):
    """y = 5 + 20x, with new readings near each end."""
    x, ends = trial.fault.create_x(), [0.2, 0.9]
    count = 10 if trial.fault.replicate_count == 1 else trial.fault.replicate_count
    readings = [5 + 20 * end + trial.draw_errors([end] * count) for end in ends]
    result = trial.fit_rows(
        x,
        5 + 20 * x + trial.draw_errors(x),
        predict=ends,
        inverse=[[readings[1][0]], list(readings[1])],
        formulas=["1/m", "b + m/2"],
        x_intercept=True,
        limits=True,
    )
    blank, critical_y = 5 + trial.draw_errors([0])[0], result.limits.critical_y
    derived = zip([*result.formulas, result.x_intercept], [0.05, 15, -0.25], strict=True)
    points = list(zip(result.predictions, ends, readings, strict=True))
    return {
        "Slope, intercept": list_misses(result, [5, 20]),
        "Confidence interval of y": [is_missed(p.confidence, 5 + 20 * end) for p, end, _ in points],
        "Prediction interval": [is_missed(p.prediction, new[0]) for p, _, new in points],
        "x of one reading, or of replicates": [is_missed(s.interval, 0.9) for s in result.inverse],
        "Formulas, x-intercept": [is_missed(item.interval, value) for item, value in derived],
        "Decision limit (nominal 1%)": [None if critical_y is None else blank > critical_y],
    }


def run_nonlinear_formula(trial):
    """A formula whose interval comes from quantiles."""
    x = trial.fault.create_x()
    (formula,) = trial.fit_rows(x, 2 * x + trial.draw_errors(x), formulas="exp(b)*m").formulas
    return {"Formulas, x-intercept": [is_missed(formula.interval, 2)]}


def run_weighted_line(trial):
    """Weights that jump from row to row, and irregular steps of x with a gap."""
    x = trial.fault.create_x()
    weights = trial.random.uniform(0.2, 5, len(x))
    y = 2 * x + trial.draw_errors(x) / np.sqrt(weights)
    weighted = trial.fit_rows(x, y, weights=weights)
    is_kept = (trial.random.random(len(x)) < 0.8) & (np.abs(x - 0.5) > 0.1)
    irregular = trial.fit_rows(x[is_kept], (2 * x + trial.draw_errors(x))[is_kept])
    return {
        "Slope, with weights or gaps": [list_misses(r, [0, 2])[1] for r in (weighted, irregular)]
    }


def run_constrained_line(trial):
    x = trial.fault.create_x()
    y = 2 * x + trial.draw_errors(x)
    slope = trial.fit_rows(x, y, through_origin=True).coefficients[0]
    intercept = trial.fit_rows(x, y, fixed_slope=2).coefficients[0]
    misses = [is_missed(slope.interval, 2), is_missed(intercept.interval, 0)]
    return {"Fixed point, fixed slope": misses}


def run_method_comparison(trial):
    """The differences are the errors: absolute, and then as percentages of the mean."""
    x = trial.fault.create_x()
    errors, reference = trial.draw_errors(x), 20 * x
    result = trial.fit_rows(reference, reference + errors, agreement=True)
    candidate = reference * (200 + errors) / (200 - errors)
    percent = trial.fit_rows(reference, candidate, percent_differences=True)
    agreements = result.agreement, percent.agreement
    limit = 1.96 * (np.sqrt(np.mean((2 * x) ** 2)) if trial.fault is faults.UNEQUAL else 1)
    test = result.identity_test
    p_values = test.slope_p_value, test.intercept_p_value, test.joint.p_value
    return {
        "Identity tests": list(map(is_rejected, p_values)),
        "Bland-Altman bias": [is_missed(item.bias_interval, 0) for item in agreements],
        "Limits of agreement": [
            is_missed(interval, expected)
            for item in agreements
            for interval, expected in zip(item.limit_intervals, (-limit, limit), strict=True)
        ],
    }


def run_polynomial(trial):
    """y does not depend on x, and is fitted by a line and a cubic."""
    x = trial.fault.create_x()
    results = trial.fit_rows(x, {"y": trial.draw_errors(x)}, regress_gui.fit_many, degree=[1, 3])
    line, cubic = results.fits
    return {
        "F of a line or a cubic, ANOVA rows": [
            is_rejected(p) for p in (line.f_p_value, cubic.f_p_value, cubic.anova[1].p_value)
        ],
        "Nested models": [is_rejected(results.model_comparisons[0].p_value)],
    }


def run_multiple_regression(trial):
    """A trend and up to nine smooth predictors, none with any effect."""
    x = trial.fault.create_x()
    count = min(len(x) // 10, 9)
    others = {f"x{k}": faults.draw_ar1(trial.random, len(x), 0.8) for k in range(count)}
    result = trial.fit_rows({"t": x} | others, trial.draw_errors(x))
    p_values = result.f_p_value, *(term.p_value for term in result.coefficients[1:3])
    return {"Up to 10 predictors: F, t": list(map(is_rejected, p_values))}


def run_factor(trial, level_count):
    """Consecutive batches with no effect. The last is the smallest, and has the largest size."""
    n = trial.fault.row_count
    level_count = min(level_count, n // 4)
    levels = (np.arange(n) / n * (level_count - 0.5)).astype(int)
    sizes = np.where(levels == level_count - 1, 1, 0.25)
    result = trial.fit_rows({"batch": levels}, trial.draw_errors(sizes), categorical={"batch": "0"})
    term = next(c for c in result.coefficients if c.term == f"batch[{level_count - 1}]")
    p_values = result.factor_tests[0].p_value, result.anova[0].p_value
    misses = [*map(is_rejected, p_values), is_missed(term.interval, 0)]
    return {"A factor of 3 or 12 levels: F, one level": misses}


def create_groups(trial):
    """Return x, y and labels of three runs of one line, the last a fifth as long as the others."""
    x = trial.fault.create_x()
    count = trial.fault.replicate_count
    short = x.reshape(-1, count)[:: 5 if len(x) > 50 else 2].ravel()
    runs = [(x, 0.25), (x, 0.25), (short, 1)]
    y = np.concatenate([2 * run + trial.draw_errors([size] * len(run)) for run, size in runs])
    return np.concatenate([x, x, short]), y, np.repeat(list("abc"), [len(x), len(x), len(short)])


def run_groups(trial):
    x, y, labels = create_groups(trial)
    result = trial.fit_rows(x, y, group=labels)
    tests = result.equal_slopes, result.equal_intercepts
    return {
        "Equal slopes, equal intercepts": [is_rejected(test.p_value) for test in tests],
        "Slope differences of groups": [
            any(is_missed(pair.interval, 0) for pair in result.slope_comparisons)
        ],
    }


def run_interaction(trial):
    x, y, labels = create_groups(trial)
    result = trial.fit_rows({"x": x, "run": labels}, y, interaction=True)
    return {"A factor and its interaction": [is_rejected(t.p_value) for t in result.factor_tests]}


def run_paired_columns(trial):
    """Two columns whose errors have the correlation −0.9; then with a reading missing."""
    x = trial.fault.create_x()
    first = trial.draw_errors(x)
    second = -0.9 * first + np.sqrt(0.19) * trial.draw_errors(x)
    misses = []
    for missing in (0, np.where(np.arange(len(x)) == 1, np.nan, 0)):
        columns = {"a": 20 * x + first, "b": 10 + second + missing}
        results = trial.fit_rows(x, columns, regress_gui.fit_many)
        (pair,), (point,) = results.slope_comparisons, results.intersections
        t = (pair.interval[1] - pair.difference) / pair.std_error
        is_far = None if point.x is None else abs(point.x - 0.5) > t * point.x_std_error
        misses += [is_missed(pair.interval, 20), is_far]
    return {"Two y columns: slopes, intersection": misses}


def run_segments(trial):
    """A modest change of slope at x = 0.5, and none."""
    x = trial.fault.create_x()
    errors, change = trial.draw_errors(x), 60 / np.sqrt(len(x))
    bent = trial.fit_rows(x, change * np.maximum(x - 0.5, 0) + errors, segmented=True)
    straight = trial.fit_rows(x, errors, segmented=True)
    *coefficients, breakpoint = list_misses(bent, [0, 0, change, 0.5])
    return {
        "Breakpoint": [breakpoint],
        "Coefficients of two segments": coefficients,
        "One line against two": [
            is_rejected(straight.breakpoint.p_value),
            is_missed(straight.coefficients[2].interval, 0),
        ],
    }


def run_blank(trial):
    """One zero standard, fitted or not; and a sample on a line through the origin."""
    x = np.append(0, trial.fault.create_x())
    errors = trial.draw_errors(x)
    plain = trial.fit_rows(x, 3 + 20 * x + errors, blank="standards")
    y = 3 + 20 * x + errors * np.sqrt(np.maximum(x, x[1]))
    weighted = trial.fit_rows(x, y, weights="1/x")
    reading = 3 + 20 * 0.2 + trial.draw_errors([0.2])[0]
    forced = trial.fit_rows(
        x, 3 + 20 * x + errors, blank="standards", through_origin=True, inverse=[reading]
    )
    misses = [list_misses(result, [0, 20])[0] for result in (plain, weighted)]
    misses += [*list_misses(forced, [20]), is_missed(forced.inverse[0].interval, 0.2)]
    return {"With a blank from the standards": misses}


def run_residual_tests(trial):
    """The tests whose null is that the errors are clean."""
    x = trial.fault.create_x()
    y = 20 * x + trial.draw_errors(x)
    paired = trial.fit_rows(np.ceil(x * 6), np.ceil(x * 6) + trial.draw_errors(x))
    steepest = trial.fit_rows(x, trial.draw_errors(x), steepest=5)
    return {
        "Lack of fit, χ², steepest window": [
            is_rejected(paired.lack_of_fit.p_value),
            is_rejected(trial.fit_rows(x, y, sigma_y=1).chi_square_p_value),
            all(check.kind != "steepest" for check in steepest.checks),
        ]
    }


def run_other_methods(trial):
    x = 1 + 20 * trial.fault.create_x()
    y, noisy_x, misses = x + trial.draw_errors(x), x + trial.draw_errors(x), []
    for observed_x, options in (
        (x, {"method": "huber"}),
        (x, {"method": "theil-sen"}),
        (noisy_x, {"method": "deming"}),
        (noisy_x, {"method": "passing-bablok"}),
        (noisy_x, {"sigma_x": 1, "sigma_y": 1}),
    ):
        result = trial.fit_rows(observed_x, y, predict=[18], **options)
        misses += [*list_misses(result, [0, 1]), is_missed(result.predictions[0].confidence, 18)]
    return {"Other methods: slope, intercept, y": misses}


def run_rounded_comparison(trial):
    """Two methods that differ by 5%, both rounded to whole numbers."""
    x = 30 * trial.fault.create_x()
    observed_x, y = ((k * x + 0.4 * trial.draw_errors(x)).round() for k in (1, 1.05))
    result = trial.fit_rows(observed_x, y, method="passing-bablok")
    return {"Passing-Bablok on rounded data": [list_misses(result, [0, 1.05])[1]]}


@dataclass(frozen=True)
class Experiment:
    """Unless it `records_time`, only the order of entry shows which rows are neighbours."""

    name: str
    run: Callable
    faults: tuple[Fault, ...]
    records_time: bool = True

    def list_orders(self, fault):
        if fault in faults.SERIAL_FAULTS and not self.records_time:
            return ["as measured"]
        return list(faults.ORDERS)


UNWEIGHTED = *faults.CLEAN_FAULTS, *faults.SERIAL_FAULTS, faults.UNEQUAL
SEVERAL_X = *UNWEIGHTED, faults.SMALL_SIGMA  # a shared error is sought with one x only
EXPERIMENTS = (
    Experiment("calibration", run_calibration, faults.FAULTS),
    Experiment("formula", run_nonlinear_formula, (faults.SHORT,)),
    Experiment("weights", run_weighted_line, UNWEIGHTED),
    Experiment("constraints", run_constrained_line, faults.FAULTS),
    Experiment("blank", run_blank, faults.CLEAN_FAULTS),
    Experiment("polynomial", run_polynomial, faults.FAULTS),
    Experiment("predictors", run_multiple_regression, SEVERAL_X),
    Experiment("3 levels", partial(run_factor, level_count=3), SEVERAL_X, records_time=False),
    Experiment("12 levels", partial(run_factor, level_count=12), SEVERAL_X, records_time=False),
    Experiment("interaction", run_interaction, SEVERAL_X),
    Experiment("groups", run_groups, faults.FAULTS),
    Experiment("columns", run_paired_columns, faults.FAULTS),
    Experiment("segments", run_segments, faults.FAULTS),
    Experiment("agreement", run_method_comparison, (*UNWEIGHTED, faults.SHARED)),
    Experiment("methods", run_other_methods, faults.CLEAN_FAULTS),
    Experiment("rounding", run_rounded_comparison, faults.CLEAN_FAULTS),
    Experiment("residuals", run_residual_tests, faults.CLEAN_FAULTS),
)
