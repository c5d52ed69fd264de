"""How often each test rejects a true null, and each interval misses, on simulated data.

Run: python -m tests.benchmarks.error_rates [TRIALS [EXPERIMENT…]]

Prints the table of the manual's page on standard errors, and exits with 1 if a rate is too high.
The rate of each statement, and that of each row order, go to stderr.
"""

import sys
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tests.benchmarks.experiments import EXPERIMENTS, Trial
from tests.benchmarks.faults import FAULTS

MAX_RATE = 0.1


@dataclass(frozen=True)
class Outcomes:
    """`values` has a row for each trial: 1 for each false statement, NaN where none is given."""

    values: np.ndarray
    orders: np.ndarray

    @property
    def rates(self):
        return (self.values == 1).mean(axis=0)

    def split_orders(self):
        masks = {str(order): self.orders == order for order in self.orders}
        return {
            name: Outcomes(self.values[mask], self.orders[mask]) for name, mask in masks.items()
        }

    def exceeds_limit(self, alpha=0.001):
        """Return whether a statement is false in significantly more than MAX_RATE of the trials."""
        count = (self.values == 1).sum(axis=0).max()
        return stats.binom.sf(count - 1, len(self.values), MAX_RATE) < alpha


def run_trials(experiment, fault, trial_count):
    """Return the Outcomes of each table row. The trials take the row orders in turn."""
    orders, statements = np.resize(experiment.list_orders(fault), trial_count), defaultdict(list)
    random = np.random.default_rng([2027, FAULTS.index(fault), EXPERIMENTS.index(experiment)])
    for order in orders:
        for row, values in experiment.run(Trial(random, fault, order)).items():
            statements[row].append(values)
    return {row: Outcomes(np.array(values, float), orders) for row, values in statements.items()}


def format_details(outcomes):
    statements = " ".join(f"{100 * rate:.1f}" for rate in outcomes.rates)
    orders = (f"{name} {100 * o.rates.max():.0f}" for name, o in outcomes.split_orders().items())
    return "; ".join([statements, *orders])


def main(trial_count=1_000, *names):
    worst_rates, has_failed = defaultdict(dict), False
    for experiment in (item for item in EXPERIMENTS if item.name in names or not names):
        for fault in experiment.faults:
            for row, outcomes in run_trials(experiment, fault, int(trial_count)).items():
                print(f"{row} | {fault.name} | {format_details(outcomes)}", file=sys.stderr)
                rate = worst_rates[row][fault] = max(
                    worst_rates[row].get(fault, 0), *outcomes.rates
                )
                by_order = outcomes.split_orders().values()
                has_failed |= rate > MAX_RATE or any(part.exceeds_limit() for part in by_order)
    print("| Test or interval |", " | ".join(fault.name for fault in FAULTS), "|")
    print("|---" * (1 + len(FAULTS)) + "|")
    for row, rates in worst_rates.items():
        cells = (f"{100 * rates[fault]:.0f}" if fault in rates else "" for fault in FAULTS)
        print(f"| {row} |", " | ".join(cells), "|")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
