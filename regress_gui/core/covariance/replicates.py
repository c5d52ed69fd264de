"""Errors that the replicates at one x share, as when each standard is prepared once."""

from dataclasses import dataclass

import numpy as np

from regress_gui.core.covariance.sandwich import sum_products
from regress_gui.core.covariance.series import ResidualSeries
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.distributions import compute_f_p_value

_ALPHA = 0.01


@dataclass(frozen=True)
class LackOfFit:
    """The sums of squares between and within the levels of x, in units of the residual variance."""

    level_count: int
    between: float
    between_df: int
    within: float
    within_df: int

    @staticmethod
    def from_series(series: ResidualSeries) -> LackOfFit | None:
        """Return the decomposition, or None without replicates or without spare levels."""
        p, n = series.basis.shape
        level_count = series.count_levels()
        if not p < level_count < n:
            return None
        level_residuals = project_on_levels(series, series.residuals)
        between = sum_products(level_residuals, level_residuals)
        within = sum_products(series.residuals, series.residuals) - between
        if within <= 1e-12 * between:
            return None
        return LackOfFit(level_count, between, level_count - p, within, n - level_count)

    def is_significant(self, group_count: int) -> bool:
        return self._compute_p_value(self.between, self.between_df) < _ALPHA / group_count

    @property
    def shared_fraction(self) -> float:
        """The fraction of one reading's variance that its replicates share."""
        replicate_count = (self.level_count + self.within_df) / self.level_count
        within = self.within / self.within_df
        shared = max(self.between / self.between_df - within, 0.0) / replicate_count
        return shared / (shared + within)

    def is_curvature(self, explained: float, term_count: int) -> bool:
        """Return whether `term_count` added terms that explain `explained` account for it."""
        remainder, df = max(self.between - explained, 0.0), self.between_df - term_count
        if df < 1 or not remainder:
            return term_count == 1 or df > 0
        p_value = compute_f_p_value(explained / term_count / (remainder / df), term_count, df)
        is_absorbed = explained > 2 * remainder and self._compute_p_value(remainder, df) > 0.1
        return p_value < 0.02 / term_count**2 or (is_absorbed and term_count == 1)

    def _compute_p_value(self, sum_sq: float, df: int) -> float:
        return compute_f_p_value(sum_sq / df / (self.within / self.within_df), df, self.within_df)


def project_on_levels(series: ResidualSeries, values: FloatArray) -> FloatArray:
    """Return the coefficient of `values` on each level's weighted, normalized indicator."""
    indices, sqrt_weights = series.level_indices, series.sqrt_weights
    norms = np.sqrt(np.bincount(indices, sqrt_weights**2))
    return np.asarray(np.bincount(indices, sqrt_weights * values) / norms)
