"""The units of a fit's coefficients, from those in the columns' names."""

import re

from regress_gui.core.data.column import ColumnType
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell, format_superscript

TIME_UNIT_LABELS = {
    "second": tr("second"),
    "minute": tr("minute"),
    "hour": tr("hour"),
    "day": tr("day"),
    "week": tr("week"),
    "year": tr("year"),
}
_TIME_UNIT_PLURALS = {
    "second": tr("seconds"),
    "minute": tr("minutes"),
    "hour": tr("hours"),
    "day": tr("days"),
    "week": tr("weeks"),
    "year": tr("years"),
}


def get_y_unit(design: Design) -> str:
    """Return the unit of y as fitted, which is that of the intercept and the residuals."""
    column = design.columns[design.model.y]
    if design.model.transform.is_log_y:
        return ""
    return "s" if column.is_time else column.unit


def get_x_unit(design: Design, index: int = 0) -> str:
    if (coding := design.model.coding) and index >= coding.numeric_count:
        block = (index - coding.numeric_count) // sum(len(levels) - 1 for levels in coding.levels)
        return get_x_unit(design, block - 1) if block else ""
    column = design.columns[design.model.x[index]]
    if design.model.transform.is_log_x:
        return ""
    return str(TIME_UNIT_LABELS[design.model.time_unit]) if column.is_time else column.unit


def get_slope_units(design: Design) -> list[str]:
    """Return the unit of each coefficient but the intercept."""
    model = design.model
    if model.has_breakpoint:
        return [*[_divide_units(get_y_unit(design), get_x_unit(design))] * 2, get_x_unit(design)]
    return [
        _divide_units(get_y_unit(design), raise_unit(get_x_unit(design, index), k))
        for index in range(len(model.x))
        for k in range(1, model.degree + 1)
    ]


def raise_unit(unit: str, power: int) -> str:
    if not unit or power == 1:
        return unit
    return (f"({unit})" if re.search(r"[/ ·*^²³⁻\d]", unit) else unit) + format_superscript(power)


def format_with_unit(text: str, unit: str) -> str:
    return f"{text} {unit}" if unit else text


def format_name_with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def describe_time_origins(design: Design) -> list[str]:
    """Describe the unit and origin of each time x: `x is days since 2024-02-22`."""
    model, notes = design.model, []
    for index, origin in zip(model.x, design.origins, strict=True):
        column = design.columns[index]
        if column.is_time:
            since = (
                format_local_cell(origin, ColumnType.DATE)
                if column.column_type is ColumnType.DATE
                else tr("midnight")
            )
            name = "x" if len(model.x) == 1 else column.name
            notes.append(
                tr(
                    "{name} is {units} since {since}",
                    name=name,
                    units=_TIME_UNIT_PLURALS[model.time_unit],
                    since=since,
                )
            )
    return notes


def _divide_units(numerator: str, denominator: str) -> str:
    if not denominator:
        return numerator
    if numerator == denominator:
        return ""
    if not numerator:
        return tr("per {denominator}", denominator=denominator)
    numerator, denominator = (
        f"({unit})" if re.search(r"[/ ·*]", unit) and not unit.startswith("(") else unit
        for unit in (numerator, denominator)
    )
    return f"{numerator}/{denominator}"
