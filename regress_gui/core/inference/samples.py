"""Compute a sample's amount and flags from its readings, the blank and the dilution."""

import math
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import Block, Cells
from regress_gui.core.document.document import UnknownSample
from regress_gui.core.document.formula_columns import evaluate_formulas, find_raw_column
from regress_gui.core.inference.calibration import InversePrediction, find_amount, predict_inverse
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.inference.detection_limits import DetectionLimits
from regress_gui.core.inference.prediction import compute_reading_weights
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_f_p_value
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

_DISAGREEMENT_ALPHA = 0.001


def evaluate_sample(
    fit: FitResult,
    design: Design,
    coverage: Coverage,
    limits: DetectionLimits,
    sample: UnknownSample,
) -> InversePrediction:
    model, readings = design.model, np.array(sample.readings, np.float64)
    failed = InversePrediction(
        None, name=sample.name, replicates=len(readings), dilution=sample.dilution
    )
    if not 0 < sample.dilution < math.inf:
        return replace(failed, message=tr("The dilution must be above zero."))
    y = readings
    if sample.is_raw:
        if (raw_column := find_raw_column(design.columns, model.y)) is None:
            return replace(
                failed, message=tr("Raw readings need a y that is a formula of one column.")
            )
        block = Block.from_cells(
            [Cells.create_blank(len(readings))] * len(design.columns)
        ).with_cells(raw_column, Cells(readings))
        y = evaluate_formulas(block, design.columns).cells[model.y].values
    y = y - fit.blank.value
    result = replace(
        predict_inverse(fit, model, coverage, replace(sample, readings=tuple(y.tolist()))),
        dilution=sample.dilution,
    )
    if (x := result.x) is None:
        return result
    result = replace(
        result,
        below_lod=None if limits.lod is None else x < limits.lod,
        below_loq=None if limits.loq is None else x < limits.loq,
    )
    if len(y) < 2:
        return result
    return _compare_replicates(result, fit, model, coverage, y, sample.sigma_or_weight)


def _compare_replicates(
    result: InversePrediction,
    fit: FitResult,
    model: ResolvedModel,
    coverage: Coverage,
    y: FloatArray,
    sigma_or_weight: float | None,
) -> InversePrediction:
    """Add the CV of the readings `y`, and whether they disagree, to a `result` that has an x."""
    x = result.x or 0.0
    v = np.log(y) if model.transform.is_log_y else y
    result = replace(
        result,
        cv_percent=_compute_cv([find_amount(fit, model, coverage, value) for value in v.tolist()]),
    )
    weights = compute_reading_weights(
        model, np.array([x]), y.mean(keepdims=True), fit.blank.value, sigma_or_weight
    )
    if weights is None or not _do_replicates_disagree(fit, x, v, float(weights[0])):
        return result
    message = tr(
        "{message} The readings differ far more than those of the standards. Check them.",
        message=result.message,
    )
    return replace(result, replicates_disagree=True, message=message.strip())


def _compute_cv(amounts: list[float | None]) -> float | None:
    values = np.array(amounts, np.float64)
    if None in amounts or not (mean := float(values.mean())):
        return None
    return 100 * float((values / mean).std(ddof=1))


def _do_replicates_disagree(fit: FitResult, x: float, v: FloatArray, weight: float) -> bool:
    """Compare the variance of the readings `v` with that of one standard at `x`, by F."""
    scale = fit.curve.error_scale or fit.residual_sd
    if not scale or fit.is_exact:
        return False
    variance = fit.reading_error.compute_variance(fit.curve.to_u([np.array([x])]))[0] / weight
    f = float((v / scale).var(ddof=1) / variance)
    return compute_f_p_value(f, len(v) - 1, min(fit.curve.df, 1e6)) < _DISAGREEMENT_ALPHA
