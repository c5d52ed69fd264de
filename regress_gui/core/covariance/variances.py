"""Whether independent fits may pool their scatter."""

import math
from collections.abc import Collection

from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult

_ALPHA = 0.01
# Beside much larger groups, a difference that is easily missed already misleads a pooled test.
_UNBALANCED_ALPHA, _UNBALANCED_RATIO = 0.2, 3


def can_pool_scatter(fits: Collection[FitResult], model: ResolvedModel) -> bool:
    """Return whether all `fits` are classical and, unless that was requested, equally scattered."""
    return all(
        fit.method == LEAST_SQUARES and fit.covariance_type is CovarianceType.CLASSICAL
        for fit in fits
    ) and (model.covariance is CovarianceType.CLASSICAL or not _have_unequal_variances(fits))


def _have_unequal_variances(fits: Collection[FitResult]) -> bool:
    """Apply Bartlett's test to the fits that have any scatter."""
    samples = [(f.residual_sd, f.df_residual) for f in fits if f.residual_sd and not f.is_exact]
    if len(samples) < 2:
        return False
    total_df = sum(df for _, df in samples)
    pooled_sd = math.hypot(*(sd * math.sqrt(df / total_df) for sd, df in samples))
    statistic = 2 * sum(df * (math.log(pooled_sd) - math.log(sd)) for sd, df in samples)
    correction = 1 + (sum(1 / df for _, df in samples) - 1 / total_df) / (3 * len(samples) - 3)
    dfs = [df for _, df in samples]
    alpha = _UNBALANCED_ALPHA if max(dfs) > _UNBALANCED_RATIO * min(dfs) else _ALPHA
    return compute_chi_square_p_value(statistic / correction, len(samples) - 1) < alpha
