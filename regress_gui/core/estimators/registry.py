"""The estimator registry. Each entry appears in the window, the command line and the report."""

import math

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.model import REQUESTABLE_COVARIANCES, ModelSpec, Weighting
from regress_gui.core.estimators.deming import DEMING, DEMING_ESTIMATOR
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR, Estimator
from regress_gui.core.estimators.fixed_slope import FIXED_SLOPE_ESTIMATOR
from regress_gui.core.estimators.huber import HUBER_ESTIMATOR
from regress_gui.core.estimators.median_slope import (
    PASSING_BABLOK_ESTIMATOR,
    THEIL_SEN_ESTIMATOR,
)
from regress_gui.core.estimators.relative_sigma import (
    RELATIVE_SIGMA_ESTIMATOR,
    has_relative_sigma,
)
from regress_gui.core.estimators.segmented import SEGMENTED_ESTIMATOR
from regress_gui.core.estimators.york import YORK_ESTIMATOR
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.i18n.messages import tr

_SELECTABLE = (
    LEAST_SQUARES_ESTIMATOR,
    HUBER_ESTIMATOR,
    THEIL_SEN_ESTIMATOR,
    PASSING_BABLOK_ESTIMATOR,
    DEMING_ESTIMATOR,
)
ESTIMATORS = {estimator.name: estimator for estimator in _SELECTABLE}
"""The estimators that can be selected by name."""


def get_procedure(model: ResolvedModel, columns: Columns) -> Estimator:
    """Like `get_estimator`, but give the variant of least squares that `model` needs."""
    estimator = get_estimator(model)
    if model.has_breakpoint:
        return SEGMENTED_ESTIMATOR
    if not model.has_free_slope:
        return FIXED_SLOPE_ESTIMATOR
    return RELATIVE_SIGMA_ESTIMATOR if has_relative_sigma(model, columns) else estimator


def get_estimator(model: ModelSpec) -> Estimator:
    """Return the estimator of `model`; raise Refusal if it does not support the other options.

    Least squares with uncertainties in both x and y is York's method.
    """
    if model.method not in ESTIMATORS:
        raise Refusal(
            tr(
                "There is no method “{method}”. Choose from: {items}.",
                method=model.method,
                items=", ".join(ESTIMATORS),
            )
        )
    is_york = model.method == LEAST_SQUARES and model.weighting is Weighting.SIGMA_XY
    estimator = YORK_ESTIMATOR if is_york else ESTIMATORS[model.method]
    _validate_options(estimator, model)
    return estimator


def _validate_options(estimator: Estimator, model: ModelSpec) -> None:
    if (model.has_breakpoint or not model.has_free_slope) and (
        estimator.refit or (model.weighting.is_absolute and any(s.is_percent for s in model.sigmas))
    ):
        raise Refusal(
            tr(
                "Two segments and a fixed slope need least squares, with no σ in x and "
                "no σ in percent."
            )
        )
    if not (estimator.supports_terms or model.is_line):
        remedy = (
            tr("drop the uncertainty of x")
            if estimator is YORK_ESTIMATOR
            else tr("choose least squares or Huber")
        )
        raise Refusal(
            tr(
                "The {label} method fits a straight line only. Use one x column and "
                "degree 1, or {remedy}.",
                label=estimator.label,
                remedy=remedy,
            )
        )
    if not estimator.supports_fixed_point and model.fixed_point is not None:
        raise Refusal(
            tr(
                "The {label} line cannot be forced through a point. Free the "
                "intercept, or choose another method.",
                label=estimator.label,
            )
        )
    _validate_errors(estimator, model)


def _validate_errors(estimator: Estimator, model: ModelSpec) -> None:
    if not estimator.supports_weights and model.weighting is not Weighting.NONE:
        raise Refusal(
            tr(
                "The {label} method takes no weights or uncertainties. Drop them, or "
                "choose least squares.",
                label=estimator.label,
            )
        )
    if estimator.refit is not None and model.covariance not in REQUESTABLE_COVARIANCES[:2]:
        raise Refusal(
            tr(
                "The {label} method has its own standard errors, so {covariance} does "
                "not apply. Choose automatic errors, or least squares.",
                label=estimator.label,
                covariance=model.covariance,
            )
        )
    if model.method == DEMING and not 0 < model.ratio < math.inf:
        raise Refusal(tr("Deming's ratio, the variance of y over that of x, must be above zero."))
