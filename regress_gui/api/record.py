"""Results as plain data: attributes in Python, keys in JSON, with the same names in both.

The keys of nested objects are declared here, independently of the field names in
`regress_gui.core`, so renaming a field there changes no output.
"""

import math
from collections.abc import Mapping
from functools import singledispatch
from types import SimpleNamespace
from typing import Any

from regress_gui.core.inference.agreement import Agreement, IdentityTest
from regress_gui.core.inference.calibration import InversePrediction, Standard
from regress_gui.core.inference.detection_limits import DetectionLimits
from regress_gui.core.inference.extreme_lines import ExtremeLine, ExtremeLines
from regress_gui.core.inference.factors import FactorTest
from regress_gui.core.inference.fit_comparisons import Intersection, ModelComparison
from regress_gui.core.inference.prediction import Prediction
from regress_gui.core.inference.quantities import DerivedQuantity
from regress_gui.core.inference.segments import Breakpoint
from regress_gui.core.inference.slope_comparisons import SlopeComparison
from regress_gui.core.inference.weighting_comparison import WeightingResult
from regress_gui.core.regression.result import AnovaRow, Coefficient, Dependence, FTest


class Record(SimpleNamespace):
    """A JSON object whose keys are attributes."""


def make_record(**items: object) -> Record:
    return Record(**serialize(items))


def to_json(value: object) -> Any:
    """Convert each Record in serialized `value` to a dict."""
    if isinstance(value, Record):
        value = vars(value)
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    return [to_json(item) for item in value] if isinstance(value, list) else value


@singledispatch
def serialize(value: object) -> Any:
    """Convert `value` to Records, lists, dicts, strings and finite numbers, or None."""
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case str():
            return str(value)
        case tuple() | list():
            return [serialize(item) for item in value]
        case Mapping():
            return {key: serialize(item) for key, item in value.items()}
        case None | int() | Record():
            return value
    raise TypeError(f"{type(value).__name__} has no JSON schema")


@serialize.register
def _serialize_coefficient(value: Coefficient) -> Record:
    return make_record(
        term=value.term,
        estimate=value.estimate,
        std_error=value.std_error,
        t=value.t,
        p_value=value.p_value,
        interval=value.interval,
        vif=value.vif,
        scaled_std_error=value.scaled_std_error,
        classical_std_error=value.classical_std_error,
    )


@serialize.register
def _serialize_anova_row(value: AnovaRow) -> Record:
    return make_record(
        source=value.source,
        df=value.df,
        sum_sq=value.sum_sq,
        mean_sq=value.mean_sq,
        f=value.f,
        p_value=value.p_value,
    )


@serialize.register
def _serialize_f_test(value: FTest) -> Record:
    return make_record(f=value.f, df=value.df, p_value=value.p_value)


@serialize.register
def _serialize_dependence(value: Dependence) -> Record:
    parts = [make_record(term=term, factor=factor) for term, factor in value.parts]
    return make_record(term=value.term, constant=value.constant, parts=parts)


@serialize.register
def _serialize_prediction(value: Prediction) -> Record:
    return make_record(
        x=value.x[0] if len(value.x) == 1 else value.x,
        y=value.y,
        std_error=value.std_error,
        confidence=value.confidence,
        prediction=value.prediction,
        extrapolated=value.extrapolated,
        message=value.message,
    )


@serialize.register
def _serialize_inverse(value: InversePrediction) -> Record:
    return make_record(
        y=value.y,
        x=value.x,
        std_error=value.std_error,
        interval=value.interval,
        name=value.name,
        replicates=value.replicates,
        out_of_range=value.out_of_range,
        dilution=value.dilution,
        final_x=value.undiluted.x,
        final_std_error=value.undiluted.std_error,
        final_interval=value.undiluted.interval,
        cv_percent=value.cv_percent,
        below_lod=value.below_lod,
        below_loq=value.below_loq,
        replicates_disagree=value.replicates_disagree,
        message=value.message,
    )


@serialize.register
def _serialize_standard(value: Standard) -> Record:
    return make_record(
        row=value.row + 1,
        x=value.x,
        y=value.y,
        found=value.calculated_x,
        error_percent=value.error_percent,
    )


@serialize.register
def _serialize_limits(value: DetectionLimits) -> Record:
    return make_record(
        method_sd=value.method_sd,
        critical_y=value.critical_y,
        decision_limit=value.decision_limit,
        detection_limit=value.detection_limit,
        quantification_limit=value.quantification_limit,
        lod=value.lod,
        loq=value.loq,
        s_name=value.s_name,
        message=value.message,
    )


@serialize.register
def _serialize_quantity(value: DerivedQuantity) -> Record:
    return make_record(
        formula=value.formula,
        value=value.value,
        std_error=value.std_error,
        interval=value.interval,
        message=value.message,
    )


@serialize.register
def _serialize_extreme_line(value: ExtremeLine) -> Record:
    return make_record(slope=value.slope, intercept=value.intercept)


@serialize.register
def _serialize_extreme_lines(value: ExtremeLines) -> Record:
    return make_record(
        convention=value.convention,
        steepest=value.steepest,
        shallowest=value.shallowest,
        slope_uncertainty=value.slope_uncertainty,
        intercept_uncertainty=value.intercept_uncertainty,
        rows=[row + 1 for row in value.rows],
        message=value.message,
    )


@serialize.register
def _serialize_breakpoint(value: Breakpoint) -> Record:
    return make_record(
        x=value.x,
        y=value.y,
        std_error=value.std_error,
        interval=value.interval,
        p_value=value.p_value,
    )


@serialize.register
def _serialize_slope_comparison(value: SlopeComparison) -> Record:
    return make_record(
        first=value.first,
        second=value.second,
        difference=value.difference,
        std_error=value.std_error,
        p_value=value.p_value,
        interval=value.interval,
        method=value.method,
    )


@serialize.register
def _serialize_intersection(value: Intersection) -> Record:
    return make_record(
        first=value.first,
        second=value.second,
        x=value.x,
        y=value.y,
        x_std_error=value.x_std_error,
        y_std_error=value.y_std_error,
        message=value.message,
    )


@serialize.register
def _serialize_model_comparison(value: ModelComparison) -> Record:
    return make_record(first=value.first, second=value.second, **vars(serialize(value.test)))


@serialize.register
def _serialize_agreement(value: Agreement) -> Record:
    return make_record(
        bias=value.bias,
        bias_interval=value.bias_interval,
        limits=value.limits,
        limit_intervals=value.limit_intervals,
        sd=value.sd,
        percent=value.is_percent,
    )


@serialize.register
def _serialize_identity_test(value: IdentityTest) -> Record:
    return make_record(
        slope_differs=value.slope_differs,
        intercept_differs=value.intercept_differs,
        slope_p_value=value.slope_p_value,
        intercept_p_value=value.intercept_p_value,
        joint=value.joint,
    )


@serialize.register
def _serialize_factor_test(value: FactorTest) -> Record:
    return make_record(term=value.term, **vars(serialize(value.test)))


@serialize.register
def _serialize_weighting(value: WeightingResult) -> Record:
    return make_record(
        weighting=value.weighting,
        levels=value.levels,
        error_percent=value.errors,
        sum_abs_error_percent=value.sum_abs_error,
        max_abs_error_percent=value.max_abs_error,
    )
