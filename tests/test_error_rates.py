"""A small seeded run of `tests.benchmarks.error_rates`."""

from functools import partialmethod

import numpy as np
import pytest

from tests.benchmarks import faults
from tests.benchmarks.error_rates import MAX_RATE, run_trials
from tests.benchmarks.experiments import EXPERIMENTS, Trial

TRIAL_COUNT = 10


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.name)
def test_tests_and_intervals_hold_their_level(experiment):
    values = []
    for fault in experiment.faults:
        for row, outcomes in run_trials(experiment, fault, TRIAL_COUNT).items():
            assert not outcomes.exceeds_limit(), (row, fault.name, outcomes.rates)
            values.append(outcomes.values.ravel())
    outcomes = np.concatenate(values)
    assert np.mean(outcomes == 1) <= MAX_RATE
    if experiment.name != "rounding":  # where to give no interval is right
        assert np.mean(np.isnan(outcomes)) < 0.5


def test_simulation_detects_classical_errors_under_autocorrelation(monkeypatch):
    monkeypatch.setattr(Trial, "fit_rows", partialmethod(Trial.fit_rows, covariance="classical"))
    outcomes = run_trials(EXPERIMENTS[0], faults.PERSISTENT, 2 * TRIAL_COUNT)
    assert outcomes["Slope, intercept"].exceeds_limit()
