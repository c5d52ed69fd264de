"""Check that a model's options are valid, together and for its columns."""

import math

from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.condition import parse_condition
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.formula_columns import Columns, find_input_columns
from regress_gui.core.document.model import (
    MAX_DEGREE,
    TIME_UNITS,
    Between,
    FixedPoint,
    FixedSlope,
    LastRows,
    LastSpan,
    Polynomial,
    Segmented,
    SteepestWindow,
    Transformed,
    Weighting,
)
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.i18n.messages import tr

MAX_PREDICTORS = 1_000


def validate_model(columns: Columns, model: ResolvedModel) -> None:
    _validate_columns(columns, model)
    _validate_settings(columns, model)
    _validate_shape(columns, model)
    _validate_constraint(model)
    _validate_range(model)
    _validate_weighting(columns, model)


def _validate_columns(columns: Columns, model: ResolvedModel) -> None:
    if not model.x:
        raise Refusal(tr("Choose at least one x column."))
    if len(model.x) > MAX_PREDICTORS:
        raise Refusal(
            tr(
                "A fit takes up to {limit:,} x columns, and this one has {count:,}.",
                limit=MAX_PREDICTORS,
                count=len(model.x),
            )
        )
    for index in (*model.x, *model.responses):
        column = columns[index]
        if column.column_type is ColumnType.TEXT:
            raise Refusal(
                tr(
                    "“{column}” holds text. Choose a column of numbers or dates.",
                    column=column.name,
                )
            )
    for index in model.responses:
        if index in model.x:
            raise Refusal(
                tr(
                    "“{column}” is both x and y. Choose two different columns.",
                    column=columns[index].name,
                )
            )
    if len(set(model.responses)) < len(model.responses):
        raise Refusal(tr("A column of replicates is given twice."))


def _validate_settings(columns: Columns, model: ResolvedModel) -> None:
    if not 0 < model.level < 1:
        raise Refusal(tr("The confidence level must lie between 0 and 1, such as 0.95."))
    if model.max_lag is not None and model.max_lag < 0:
        raise Refusal(tr("The maximum lag must be a whole number from 0."))
    if model.time_unit not in TIME_UNITS:
        raise Refusal(tr("The unit of time must be one of: {items}.", items=", ".join(TIME_UNITS)))
    if model.where:
        parse_condition(model.where, columns)
    if model.interaction and not (model.coding and model.coding.numeric_count):
        raise Refusal(tr("An interaction needs a categorical x and a numeric x."))


def _validate_shape(columns: Columns, model: ResolvedModel) -> None:
    has_multiple_x = len(model.x) > 1
    match model.shape:
        case Polynomial(degree) if not 1 <= degree <= MAX_DEGREE:
            raise Refusal(
                tr(
                    "The degree must be a whole number from 1 to {max_degree}.",
                    max_degree=MAX_DEGREE,
                )
            )
        case Polynomial(degree) if degree > 1 and has_multiple_x:
            raise Refusal(
                tr("A polynomial takes one x column. For more, add powers as formula columns.")
            )
        case Segmented() if has_multiple_x or model.fixed_point:
            raise Refusal(
                tr("Two segments take one x column, and no degree, transform or fixed point.")
            )
        case Transformed(transform) if has_multiple_x:
            raise Refusal(
                tr(
                    "The {transform} fit takes one x column and no higher degree.",
                    transform=transform.label,
                )
            )
        case Transformed(transform) if transform.is_log_x and columns[model.x[0]].is_time:
            raise Refusal(
                tr(
                    "The {transform} fit takes the logarithm of x, and a time has none.",
                    transform=transform.label,
                )
            )


def _validate_constraint(model: ResolvedModel) -> None:
    transform = model.transform
    match model.constraint:
        case FixedSlope() if not model.is_line:
            raise Refusal(
                tr("A fixed slope is a finite number, for a straight line with a free intercept.")
            )
        case FixedPoint(x, y) if not (math.isfinite(x) and math.isfinite(y)):
            raise Refusal(tr("The point to pass through must have a finite x and y."))
        case FixedPoint(x, y) if len(model.x) > 1 and (x, y) != (0, 0):
            raise Refusal(
                tr("With several x columns, the fit can be forced only through the origin.")
            )
        case FixedPoint(x, y) if (transform.is_log_x and x <= 0) or (transform.is_log_y and y <= 0):
            raise Refusal(
                tr(
                    "The {transform} fit cannot pass through that point: it takes "
                    "logarithms, which need values above zero.",
                    transform=transform.label,
                )
            )


def _validate_range(model: ResolvedModel) -> None:
    match model.fit_range:
        case Between(low, high) if not low <= high:
            raise Refusal(tr("The fit range ends before it starts."))
        case SteepestWindow(size) if size < 2:
            raise Refusal(tr("The steepest window needs at least 2 points."))
        case SteepestWindow() if len(model.x) > 1 or model.group_column is not None:
            raise Refusal(tr("The steepest window takes one x column and no groups."))
        case LastRows(extent) | LastSpan(extent) if extent <= 0:
            raise Refusal(tr("The number of last rows, or their span, must be above zero."))


def _validate_weighting(columns: Columns, model: ResolvedModel) -> None:
    if model.weighting is Weighting.WEIGHTS and model.weight_column is None:
        raise Refusal(tr("Choose the column that holds the weights."))
    if model.weighting.is_inverse_x and (len(model.x) > 1 or columns[model.x[0]].is_time):
        raise Refusal(
            tr(
                "Weights of {weighting} need one x column, of plain numbers.",
                weighting=model.weighting,
            )
        )
    columns_with_sigma = {sigma.target_column for sigma in model.sigmas}
    for index in model.uncertain_columns:
        inputs = find_input_columns(columns, index)
        if index not in columns_with_sigma and columns_with_sigma.isdisjoint(inputs):
            names = tr(" or ").join(f"“{columns[i].name}”" for i in inputs)
            raise Refusal(
                tr(
                    "Give the uncertainty of {names}: a column, a value or a percentage.",
                    names=names,
                )
            )
