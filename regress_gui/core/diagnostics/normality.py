"""Compare the standardized residuals with the normal distribution."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
lazy from scipy import special

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress

RowValues = NDArray[np.float32]
"""A value for each row of the table, or NaN. Precise enough to draw, in half the memory."""


@dataclass(frozen=True, eq=False)
class Histogram:
    """Bin k holds the values from (`first_bin` + k) × `width` up to, but not at, the next."""

    first_bin: int
    width: float
    counts: NDArray[np.intp]

    @staticmethod
    def from_values(values: RowValues, bounds: tuple[float, float], width: float) -> Histogram:
        """Build a histogram of `values`, all of which lie within `bounds`."""
        first, last = (math.floor(bound / width) for bound in bounds)
        empty = Histogram(first, width, np.zeros(last - first + 1, np.intp))
        return Histogram(first, width, empty.count_values(values))

    @property
    def edges(self) -> FloatArray:
        return (self.first_bin + np.arange(len(self.counts) + 1, dtype=np.float64)) * self.width

    def find_bins(self, values: RowValues) -> FloatArray:
        """Return the bin index of each value, or NaN."""
        return np.floor(values.astype(np.float64) / self.width) - self.first_bin

    def count_values(self, values: RowValues) -> NDArray[np.intp]:
        counts = np.zeros_like(self.counts)
        for start in range(0, len(values), BLOCK_ROWS):
            bins = self.find_bins(values[start : start + BLOCK_ROWS])
            counts += np.bincount(bins[~np.isnan(bins)].astype(np.intp), minlength=len(counts))
        return counts

    def compute_expected_counts(self, positions: FloatArray) -> FloatArray:
        """Return the standard normal count of a bin centred at each of `positions`."""
        density: FloatArray = np.exp(-positions * positions / 2) / math.sqrt(2 * math.pi)
        return density * self.width * int(self.counts.sum())


def compute_normal_scores(values: RowValues, progress: Progress) -> RowValues:
    """Return Φ⁻¹((i − a) / (n + 1 − 2a)) for rank i; a is 3/8 up to n = 10, then 1/2.

    These are the plotting positions of R's qqnorm.
    """
    # With NaN among the values, numpy falls back on a much slower sort.
    scores = np.where(np.isnan(values), np.float32(math.inf), values)
    n = int(np.count_nonzero(np.isfinite(scores)))
    order, a = scores.argsort()[:n], 3 / 8 if n <= 10 else 1 / 2
    scores[:] = math.nan
    for start in range(0, n, BLOCK_ROWS):
        progress(start / n)
        rows = order[start : start + BLOCK_ROWS]
        ranks = np.arange(start + 1, start + len(rows) + 1)
        scores[rows] = special.ndtri((ranks - a) / (n + 1 - 2 * a))
    return scores


def compute_cooks_contour(
    cooks_distance: float, leverage: FloatArray, n: int, df: int
) -> FloatArray:
    """Return the |studentized residual| that gives `cooks_distance`; NaN where none does."""
    with np.errstate(all="ignore"):
        squared = cooks_distance * (n - df) * (1 - leverage) / leverage
        result: FloatArray = np.sqrt(squared * (df - 1) / (df - squared))
    return np.where((leverage > 0) & np.isfinite(result), result, math.nan)
