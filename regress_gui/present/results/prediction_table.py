"""Predictions of y from x, as a table and as the readout of the trace cursor."""

from regress_gui.core.data.column import Column
from regress_gui.core.inference.factors import decode_point, list_input_columns
from regress_gui.core.inference.prediction import Prediction
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.results.column_values import (
    create_estimate_cell,
    create_interval_cell,
    format_column_estimate,
    format_column_interval,
    format_column_value,
    get_error_name,
    to_export_value,
)
from regress_gui.present.results.names import get_response_column
from regress_gui.present.results.notes import create_note_cell, describe_errors, group_messages
from regress_gui.present.results.quantity import Quantity, QuantityKind
from regress_gui.present.results.summary import Statistic
from regress_gui.present.results.tables import (
    NOTE,
    Heading,
    ResultTable,
    RowInfo,
    TextTable,
    ValueCell,
)

_FITTED_DESCRIPTION = tr("The fitted value, ± the standard error of the line there.")
_CONFIDENCE_DESCRIPTION = tr("Where the true line is likely to pass.")
_PREDICTION_DESCRIPTION = tr("Where one new reading is likely to fall.")


def build_prediction_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    """Build a row for each x, in query order."""
    if not (results := query_results.predictions):
        return None
    level = numbers.format_percent(design.model.level)
    xs, y = list_input_columns(design), get_response_column(design)
    rows = [
        [
            _create_x_cell(design, result, xs),
            create_estimate_cell(result.y, result.std_error, y),
            create_interval_cell(result.confidence, result.std_error, y),
            create_interval_cell(result.prediction, None, y),
            create_note_cell(tr("extrapolated") if result.extrapolated else "", result.message),
        ]
        for result in results
    ]
    names = tuple(column.name for column in xs)
    header = [
        Heading(", ".join(names), names, tr("The x to predict at.")),
        Heading(f"{y.name} ± SE", (y.name, get_error_name(y)), _FITTED_DESCRIPTION, is_main=True),
        _create_bounds_heading(tr("{level} confidence", level=level), _CONFIDENCE_DESCRIPTION),
        _create_bounds_heading(tr("{level} prediction", level=level), _PREDICTION_DESCRIPTION),
        NOTE,
    ]
    row_infos = [
        RowInfo(Quantity(QuantityKind.PREDICTION, index, result.x), is_flagged=result.extrapolated)
        for index, result in enumerate(results)
    ]
    notes = group_messages((row[0].text, p.message) for row, p in zip(rows, results, strict=True))
    if any(result.prediction for result in results):
        notes += (
            tr("The confidence interval is for the line; the prediction, for one new reading."),
        )
    notes += describe_errors(design, query_results)
    table = TextTable.from_rows(header, rows, row_infos)
    return ResultTable(tr("Predictions"), table, notes, tr("y at "))


def build_prediction_statistics(design: Design, result: Prediction) -> list[Statistic]:
    """Format one prediction as a fixed list of statistics."""
    model, level = design.model, numbers.format_percent(design.model.level)
    xs, y = [design.columns[index] for index in model.x], design.columns[model.y]
    x_text = ", ".join(
        format_column_value(value, column, 7) for value, column in zip(result.x, xs, strict=True)
    )
    lines = [
        (
            "x",
            x_text + (tr(" (extrapolated)") if result.extrapolated else ""),
            tr("The x to predict at."),
        ),
        ("y ± SE", format_column_estimate(result.y, result.std_error, y), _FITTED_DESCRIPTION),
        (
            tr("{level} confidence", level=level),
            format_column_interval(result.confidence, result.std_error, y),
            _CONFIDENCE_DESCRIPTION,
        ),
        (
            tr("{level} prediction", level=level),
            format_column_interval(result.prediction, None, y),
            _PREDICTION_DESCRIPTION,
        ),
    ]
    return [
        Statistic(name, value or numbers.UNDEFINED, description if value else result.message)
        for name, value, description in lines
    ]


def _create_x_cell(design: Design, result: Prediction, columns: list[Column]) -> ValueCell:
    point = decode_point(design, result.x)
    return ValueCell(
        ", ".join(map(format_column_value, point, columns, strict=False)),
        tuple(map(to_export_value, point, columns, strict=False)),
    )


def _create_bounds_heading(name: str, description: str) -> Heading:
    bounds = tr("{level} low", level=name), tr("{level} high", level=name)
    return Heading(name, bounds, description)
