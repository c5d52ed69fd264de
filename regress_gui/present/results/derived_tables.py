"""What follows from the line itself: formulas, the x-intercept, and the max/min slopes."""

from regress_gui.core.data.column import Column
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.formatting.units import get_slope_units, get_y_unit
from regress_gui.present.results.column_values import (
    append_unit,
    create_cell_to_error,
    create_estimate_cell,
    create_interval_cell,
)
from regress_gui.present.results.covariance import append_error_label
from regress_gui.present.results.notes import create_note_cell, describe_errors, group_messages
from regress_gui.present.results.quantity import Quantity, QuantityKind
from regress_gui.present.results.summary import Statistic
from regress_gui.present.results.tables import (
    EMPTY_TABLE,
    NOTE,
    Heading,
    ResultTable,
    Row,
    RowInfo,
    TextTable,
    create_interval_heading,
)

_FORMULA_DESCRIPTION = tr("The formula's value, ± one standard error from the full covariance.")
_X_INTERCEPT_DESCRIPTION = tr(
    "Where the line crosses y = 0, with the covariance of m and b allowed for."
)
_NUMBER_COLUMN = Column("")


def build_derived_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    """Build a row for the x-intercept, then for each formula in query order."""
    rows, row_infos, messages = list[Row](), [], []
    if (root := query_results.x_intercept) is not None:
        x, name = design.columns[design.model.x[0]], tr("x-intercept")
        unit = "" if root.x is None or x.is_time else x.unit
        value = append_unit(create_estimate_cell(root.x, root.std_error, x), unit)
        note = create_note_cell(tr("extrapolated") if root.out_of_range else "", root.message)
        rows.append([name, value, create_interval_cell(root.interval, root.std_error, x), note])
        quantity = Quantity(QuantityKind.X_INTERCEPT)
        row_infos.append(RowInfo(quantity, _X_INTERCEPT_DESCRIPTION, root.out_of_range))
        messages.append((name, root.message))
    for index, result in enumerate(query_results.formulas):
        value = create_estimate_cell(result.value, result.std_error, _NUMBER_COLUMN)
        rows.append(
            [
                result.formula,
                append_unit(value, "" if result.value is None else result.unit),
                create_interval_cell(result.interval, result.std_error, _NUMBER_COLUMN),
                create_note_cell("", result.message),
            ]
        )
        row_infos.append(RowInfo(Quantity(QuantityKind.FORMULA, index, result.formula)))
        messages.append((result.formula, result.message))
    if not rows:
        return None
    header = [
        Heading(tr("Quantity"), description=tr("A formula of the coefficients.")),
        Heading(
            tr("Value ± SE"), (tr("Value"), "SE", tr("Unit")), _FORMULA_DESCRIPTION, is_main=True
        ),
        create_interval_heading(design.model.level, tr("Where the true value is likely to lie.")),
        NOTE,
    ]
    notes = group_messages(messages) + describe_errors(design, query_results)
    table = TextTable.from_rows(header, rows, row_infos)
    return ResultTable(tr("Derived quantities"), table, notes)


def build_derived_statistics(design: Design, query_results: QueryResults) -> list[Statistic]:
    """Build the name and value of each row of the derived table."""
    if (derived := build_derived_table(design, query_results)) is None:
        return []
    statistics = []
    for (name, value, *_), info in zip(derived.table.rows, derived.table.row_infos, strict=True):
        description = info.description
        if info.quantity and info.quantity.kind is QuantityKind.FORMULA:
            result = query_results.formulas[info.quantity.position]
            name = truncate_text(result.name, 24)
            description = f"{result.formula}. {result.message or _FORMULA_DESCRIPTION}"
        text = append_error_label(value, query_results.fit)
        if info.is_flagged:
            text += tr(" (extrapolated)")
        statistics.append(Statistic(name, text, description, quantity=info.quantity))
    return statistics


def build_extreme_line_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    if (result := query_results.extreme_lines) is None:
        return None
    title = tr("Max/min slope")
    if result.steepest is None or result.shallowest is None:
        return ResultTable(title, EMPTY_TABLE, (result.message,))
    m_error, b_error = result.slope_uncertainty or 0.0, result.intercept_uncertainty or 0.0
    rows: list[Row] = [
        [
            name,
            append_unit(create_cell_to_error(m, m_error), get_slope_units(design)[0]),
            append_unit(create_cell_to_error(b, b_error), get_y_unit(design)),
        ]
        for name, m, b in (
            (tr("Steepest"), result.steepest.slope, result.steepest.intercept),
            (tr("Shallowest"), result.shallowest.slope, result.shallowest.intercept),
            (tr("Half the difference"), m_error, b_error),
        )
    ]
    descriptions = (
        tr("The steepest line that passes through every error bar."),
        tr("The shallowest line that passes through every error bar."),
        tr("What school courses quote as the uncertainty of m and of b."),
    )
    header = [
        Heading(tr("Line")),
        Heading("m", ("m", tr("Unit of {symbol}", symbol="m")), tr("The slope.")),
        Heading("b", ("b", tr("Unit of {symbol}", symbol="b")), tr("The intercept.")),
    ]
    table = TextTable.from_rows(header, rows, [RowInfo(description=text) for text in descriptions])
    notes = (tr("These are the lines that pass {convention}.", convention=result.convention),)
    return ResultTable(title, table, notes)
