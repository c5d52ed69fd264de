"""AIC and BIC of a least-squares fit, as R defines them: σ counts as a parameter."""

import math
from dataclasses import dataclass

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import iterate_used_by_group
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.document.model import Weighting
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_y_weights


@dataclass(frozen=True)
class InformationCriteria:
    aic: float | None = None
    bic: float | None = None


def compute_information_criteria(
    analysis: FitAnalysis, progress: Progress = ignore_progress
) -> dict[str, InformationCriteria]:
    """Return the criteria of the pooled fit, under "", and of each group.

    They are those of y itself, so that fits with and without its logarithm can be compared. A
    weighted or a logarithmic fit takes a pass over the rows.
    """
    if analysis.fit is None:
        return {}
    fits, model = {"": analysis.fit, **analysis.fit.groups}, analysis.model
    log_weights = dict.fromkeys(fits, 0.0)
    if model.weighting is not Weighting.NONE or model.transform.is_log_y:
        for group, used in iterate_used_by_group(analysis, progress):
            # A weight w of ln y is the weight w/y² of y.
            log_jacobian = 2 * float(used.v.sum()) if model.transform.is_log_y else 0.0
            for name in {"", group} & fits.keys():
                log_weights[name] += (
                    float(np.log(compute_y_weights(used, fits[name])).sum()) - log_jacobian
                )
    return {name: _compute_criteria(fit, log_weights[name]) for name, fit in fits.items()}


def _compute_criteria(fit: FitResult, log_weight: float) -> InformationCriteria:
    if fit.method != LEAST_SQUARES or not fit.sse or fit.is_exact or not fit.df_residual:
        return InformationCriteria()
    deviance = fit.n * (math.log(math.tau) + math.log(fit.sse) - math.log(fit.n) + 1) - log_weight
    parameter_count = fit.n - fit.df_residual + 1
    return InformationCriteria(
        deviance + 2 * parameter_count, deviance + math.log(fit.n) * parameter_count
    )
