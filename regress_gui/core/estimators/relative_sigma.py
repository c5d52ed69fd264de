"""A σ that is a percentage of y, taken from the fitted y.

Taken from the observed y, it would give low readings more weight, and bias the line downward.
"""

import re
from dataclasses import replace

import numpy as np

from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.formula_columns import Columns, get_column_formula
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR
from regress_gui.core.estimators.york import fit_york
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import fit_least_squares
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.statistics import compute_sums
from regress_gui.i18n.messages import tr

_MAX_ITERATIONS = 100
_TOLERANCE = 1e-12
_PRODUCT = re.compile(r"[^-+(]*")  # a formula that keeps a relative error constant


def has_relative_sigma(model: ResolvedModel, columns: Columns) -> bool:
    """Return whether the σ of y, as fitted, is a constant fraction of y."""
    if not model.weighting.is_absolute or model.transform.is_log_y:
        return False
    sigmas = {sigma.target_column: sigma for sigma in model.sigmas}
    if model.y in sigmas:
        return sigmas[model.y].is_percent
    if not columns[model.y].formula or not _PRODUCT.fullmatch(columns[model.y].formula):
        return False
    inputs = get_column_formula(columns, model.y).inputs
    return any(i in sigmas for i in inputs) and all(
        sigmas[i].is_percent if i in sigmas else not columns[i].formula for i in inputs
    )


def fit_with_relative_sigma(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Refit with σ = p |ŷ + blank| until ŷ converges. With σ in x too, each step is York's."""
    assert observations.sigma_y is not None
    fitted, fit = np.abs(observations.add_blanks(observations.y)), initial_fit
    largest = fitted.argmax()
    fraction = float(observations.sigma_y[largest] / fitted[largest])
    for iteration in range(_MAX_ITERATIONS):
        progress(1 - 0.7**iteration)
        new = np.abs(observations.add_blanks(fit.curve.compute_fitted(observations.u)))
        if iteration and (np.abs(new - fitted) <= _TOLERANCE * fitted).all():
            return replace(fit, relative_sigma=fraction)
        fitted = new if iteration < 10 else (new + fitted) / 2  # damped, in case it oscillates
        with np.errstate(all="ignore"):
            weights = (fraction * fitted) ** -2.0
        if not np.isfinite(weights).all():
            break
        reweighted = replace(observations, weights=weights)
        fit = fit_least_squares(compute_sums(reweighted, design.columns, design.model), design)
        if observations.sigma_x is not None:
            fit = fit_york(reweighted, design, fit, ignore_progress)
    raise Refusal(
        tr(
            "A σ that is a percentage of y needs a line that stays away from y = 0, and this one "
            "does not. Give σ as a value or a column."
        )
    )


RELATIVE_SIGMA_ESTIMATOR = replace(
    LEAST_SQUARES_ESTIMATOR,
    refit=fit_with_relative_sigma,
    title=tr("A σ that is a percentage"),
    explanation=tr(
        "Each σ is a percentage of the fitted y, since one taken from the measured y would favour"
        " low readings. The weights 1/σ² thus depend on the line, which is refitted until it "
        "stops changing."
    ),
)
