"""Simulated errors with each fault that the automatic covariance handles, and row orders."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.signal import lfilter


def draw_ar1(random, n, rho):
    """Return a stationary AR(1) series of unit variance."""
    noise = random.normal(size=n) * np.sqrt(1 - rho**2)
    noise[0] = random.normal()
    return lfilter([1], [1, -rho], noise)


def draw_serial(random, sizes, rho):
    return draw_ar1(random, len(sizes), rho)


def draw_independent(random, sizes):
    return random.normal(size=len(sizes))


def draw_noisy_drift(random, sizes):
    return (draw_ar1(random, len(sizes), 0.95) + random.normal(size=len(sizes))) / np.sqrt(2)


def draw_proportional(random, sizes):
    return 2 * sizes * random.normal(size=len(sizes))


def draw_shared(random, sizes):
    """Each three consecutive rows share nine tenths of their variance."""
    shared = random.normal(size=len(sizes)).repeat(3)[: len(sizes)]
    return (3 * shared + random.normal(size=len(sizes))) / np.sqrt(10)


@dataclass(frozen=True)
class Fault:
    """`draw(random, sizes)` gives the errors of rows in the order of measurement.

    `sizes`, from 0 to 1, are what an unequal SD is proportional to. `sigma` is a stated σ.
    """

    name: str
    row_count: int
    draw: Callable
    replicate_count: int = 1
    sigma: float | None = None

    def create_x(self):
        """Return evenly spaced x up to 1, each repeated for its replicates."""
        level_count = self.row_count // self.replicate_count
        return (np.arange(1, level_count + 1) / level_count).repeat(self.replicate_count)


CLEAN = Fault("Clean", 200, draw_independent)
SHORT = Fault("Clean, short", 24, draw_independent, replicate_count=2)
SERIAL = Fault("ρ = 0.5", 200, partial(draw_serial, rho=0.5))
PERSISTENT = Fault("ρ = 0.9", 200, partial(draw_serial, rho=0.9))
DRIFT = Fault("Drift and noise", 2_000, draw_noisy_drift)
UNEQUAL = Fault("Unequal SD", 200, draw_proportional)
SHARED = Fault("Shared", 24, draw_shared, replicate_count=3)
SMALL_SIGMA = Fault("σ too small", 24, draw_independent, sigma=0.2)

CLEAN_FAULTS = CLEAN, SHORT
SERIAL_FAULTS = SERIAL, PERSISTENT, DRIFT
FAULTS = *CLEAN_FAULTS, *SERIAL_FAULTS, UNEQUAL, SHARED, SMALL_SIGMA

ORDERS = {
    "as measured": lambda random, x, y: np.arange(len(y)),
    "by x, then y": lambda random, x, y: np.lexsort((y, x)),
    "by y": lambda random, x, y: np.argsort(y),
    "by a label": lambda random, x, y: np.argsort(np.arange(len(y)) % 4, kind="stable"),
    "shuffled": lambda random, x, y: random.permutation(len(y)),
}
"""Each function returns the indices that put the rows in that order."""
