"""Compare no weights, 1/x and 1/x² by the error of the back-calculated standards."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import Weighting
from regress_gui.core.inference.calibration import back_calculate_standards
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.least_squares import fit_least_squares
from regress_gui.core.regression.observations import Observations, compute_inverse_x_weights
from regress_gui.core.regression.statistics import compute_sums
from regress_gui.i18n.messages import tr

_TOO_FEW_STANDARDS = tr("Too few standards have an x above zero to compare weights.")


@dataclass(frozen=True)
class WeightingResult:
    """In percent. `errors` has the mean at each of `levels`; the others cover all readings."""

    weighting: Weighting
    levels: tuple[float, ...]
    errors: tuple[float | None, ...]
    sum_abs_error: float | None
    max_abs_error: float | None
    reading_count: int


def compare_weightings(design: Design, used: Observations) -> list[WeightingResult]:
    """Fit the standards in each way; raise Refusal if they cannot be fitted.

    Without weights, all `used` rows are fitted. Weights leave out those that are not above zero.
    """
    model, positive = design.model, used.take_rows(used.x[0] > 0)
    if (
        len(model.x) > 1
        or model.coding
        or model.has_breakpoint
        or design.columns[model.x[0]].is_time
    ):
        raise Refusal(
            tr("Weights are compared only for one x column of plain numbers, without segments.")
        )
    if not len(positive):
        raise Refusal(_TOO_FEW_STANDARDS)
    results = []
    for weighting in (Weighting.NONE, Weighting.INVERSE_X, Weighting.INVERSE_X_SQUARED):
        rows = replace(used, weights=None, sigma_x=None)
        if weighting.is_inverse_x:
            rows = replace(
                positive, weights=compute_inverse_x_weights(weighting, positive.x[0]), sigma_x=None
            )
        with suppress(Refusal):
            variant = replace(design, model=replace(model, weighting=weighting))
            results.append(_evaluate_weighting(variant, rows, positive))
    if not results:
        raise Refusal(_TOO_FEW_STANDARDS)
    return results


def _evaluate_weighting(
    design: Design, rows: Observations, positive: Observations
) -> WeightingResult:
    """Fit `rows`, and back-calculate the standards in `positive`."""
    fit = fit_least_squares(compute_sums(rows, design.columns, design.model), design)
    coverage = Coverage.from_observations(rows, fit)
    standards = back_calculate_standards(fit, design.model, coverage, positive)
    errors = np.array([standard.error_percent for standard in standards], np.float64)
    levels, level_indices = np.unique(positive.x[0], return_inverse=True)
    means = np.bincount(level_indices, errors) / np.bincount(level_indices)
    total, maximum, *level_errors = (
        None if math.isnan(value) else value
        for value in (float(abs(errors).sum()), float(abs(errors).max()), *means.tolist())
    )
    return WeightingResult(
        design.model.weighting,
        tuple(levels.tolist()),
        tuple(level_errors),
        total,
        maximum,
        len(errors),
    )
