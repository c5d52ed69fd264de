"""The estimator registry. Each entry appears in the window, the command line and the report."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import REQUESTABLE_COVARIANCES, ModelSpec, Weighting
from regress_gui.core.estimators.deming import DEMING, fit_deming
from regress_gui.core.estimators.huber import HUBER, fit_huber
from regress_gui.core.estimators.median_slope import (
    PASSING_BABLOK,
    THEIL_SEN,
    fit_passing_bablok,
    fit_theil_sen,
)
from regress_gui.core.estimators.relative_sigma import fit_with_relative_sigma, has_relative_sigma
from regress_gui.core.estimators.segmented import fit_segmented
from regress_gui.core.estimators.york import YORK, fit_york
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

Refit = Callable[[Observations, Design, FitResult, Progress], FitResult]
"""Fits the used rows, given their least-squares fit to start from."""


@dataclass(frozen=True)
class Estimator:
    """`refit` is None if the sums suffice. Up to `max_synchronous_rows`, it takes under about 3 ms.

    The flags say what it combines with: several x columns or a higher degree, weights or
    uncertainties, and a fixed point.
    """

    name: str
    label: str
    objective: str
    refit: Refit | None = None
    max_synchronous_rows: int = 300
    supports_terms: bool = True
    supports_weights: bool = True
    supports_fixed_point: bool = True


_SELECTABLE = (
    Estimator(
        LEAST_SQUARES, tr("Least squares"), tr("the sum of squared vertical distances to the line")
    ),
    Estimator(
        HUBER,
        tr("Huber"),
        tr("the sum of squared vertical distances, with large ones counted only in proportion"),
        fit_huber,
        max_synchronous_rows=3_000,
        supports_weights=False,
    ),
    Estimator(
        THEIL_SEN,
        tr("Theil-Sen"),
        tr("the rank correlation of the residuals with x, by taking the median slope of all pairs"),
        fit_theil_sen,
        max_synchronous_rows=250,
        supports_terms=False,
        supports_weights=False,
        supports_fixed_point=False,
    ),
    Estimator(
        PASSING_BABLOK,
        tr("Passing-Bablok"),
        tr(
            "the rank correlation of the residuals with the position along the line, by a "
            "shifted median slope"
        ),
        fit_passing_bablok,
        max_synchronous_rows=200,
        supports_terms=False,
        supports_weights=False,
        supports_fixed_point=False,
    ),
    Estimator(
        DEMING,
        tr("Deming"),
        tr(
            "the sum of squared distances in both x and y, weighted by the ratio of their variances"
        ),
        fit_deming,
        max_synchronous_rows=10_000,
        supports_terms=False,
        supports_weights=False,
    ),
)
ESTIMATORS = {estimator.name: estimator for estimator in _SELECTABLE}
"""The estimators that can be selected by name."""

_YORK = Estimator(
    YORK,
    tr("York"),
    tr("the sum of squared distances in both x and y, each in units of its own uncertainty"),
    fit_york,
    max_synchronous_rows=2_000,
    supports_terms=False,
)


def get_refit(design: Design) -> Refit | None:
    """Return the function that fits `design` from its rows, or None if the sums suffice."""
    refit = get_estimator(design.model).refit
    if design.model.segmented:
        return fit_segmented
    return fit_with_relative_sigma if has_relative_sigma(design.model, design.columns) else refit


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
    estimator = _YORK if is_york else ESTIMATORS[model.method]
    if (model.segmented or model.fixed_slope is not None) and (
        estimator.refit or (model.weighting.is_absolute and any(s.is_percent for s in model.sigmas))
    ):
        raise Refusal(
            tr(
                "Two segments and a fixed slope need least squares, with no σ in x and "
                "no σ in percent."
            )
        )
    if not (estimator.supports_terms or model.is_line):
        remedy = tr("drop the uncertainty of x") if is_york else tr("choose least squares or Huber")
        raise Refusal(
            tr(
                "The {label} method fits a straight line only. Use one x column and "
                "degree 1, or {remedy}.",
                label=estimator.label,
                remedy=remedy,
            )
        )
    if not estimator.supports_weights and model.weighting is not Weighting.NONE:
        raise Refusal(
            tr(
                "The {label} method takes no weights or uncertainties. Drop them, or "
                "choose least squares.",
                label=estimator.label,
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
    return estimator
