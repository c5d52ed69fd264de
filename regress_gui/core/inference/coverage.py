"""The region of x that the data cover. A prediction outside it is an extrapolation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_weights


@dataclass(frozen=True)
class Coverage:
    """The range of each x column, and with several, the greatest xᵀ(XᵀWX)⁻¹x of any row.

    The latter finds combinations unlike any in the data, though each value is within its range.
    """

    minimums: tuple[float, ...]
    maximums: tuple[float, ...]
    variance_factor: float = 0.0
    lowest_variance: float = 1.0  # the mean 1/w at the lowest x

    @staticmethod
    def from_observations(used: Observations, fit: FitResult) -> Coverage:
        curve, lowest_variance = fit.curve, 1.0
        if used.weights is not None:
            lowest = used.take_rows(used.x[0] == used.x[0].min())
            lowest_variance = float(np.mean(1 / compute_weights(lowest, fit)))
        return Coverage(
            tuple(float(x.min()) for x in used.x),
            tuple(float(x.max()) for x in used.x),
            float(curve.compute_variance_factor(used.u).max()) if len(used.x) > 1 else 0.0,
            lowest_variance,
        )

    def __or__(self, other: Coverage) -> Coverage:
        return Coverage(
            tuple(map(min, self.minimums, other.minimums, strict=True)),
            tuple(map(max, self.maximums, other.maximums, strict=True)),
            max(self.variance_factor, other.variance_factor),
            min(self, other, key=lambda coverage: coverage.minimums[0]).lowest_variance,
        )

    def contains_point(self, x: Sequence[float], variance_factor: float = 0.0) -> bool:
        ranges = zip(self.minimums, x, self.maximums, strict=True)
        return all(low <= value <= high for low, value, high in ranges) and (
            len(x) == 1 or variance_factor <= self.variance_factor * (1 + 1e-9)
        )
