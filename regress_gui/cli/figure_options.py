"""Apply the command-line options of the figure."""

import math
from argparse import Namespace
from dataclasses import replace

from regress_gui.cli import values
from regress_gui.core.data.column import Column
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.figure import STYLES, AxisSpec, FigureSpec
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.regression.categories import list_numeric_x
from regress_gui.i18n.messages import tr


def build_figure(document: Document, model: ModelSpec, arguments: Namespace) -> FigureSpec:
    figure, columns = document.figure, document.table.columns
    styles = {style.name.casefold(): style for style in STYLES}
    if arguments.style is not None and arguments.style.casefold() not in styles:
        raise Refusal(tr("--style must be one of: {items}.", items=", ".join(styles)))
    _validate_log_axes(columns, model, arguments)
    log_x, log_y = arguments.log_x or figure.log_x, arguments.log_y or figure.log_y
    return replace(
        figure,
        title=figure.title if arguments.title is None else arguments.title,
        x_label=arguments.x_title or figure.x_label,
        y_label=arguments.y_title or figure.y_label,
        shows_differences=arguments.agreement or figure.shows_differences,
        log_x=log_x,
        log_y=log_y,
        prediction_band=arguments.prediction_band or figure.prediction_band,
        x_axis=_apply_limits(
            figure.x_axis,
            arguments.x_limits,
            columns[model.x[0]],
            is_log=log_x,
            option="--x-limits",
        ),
        y_axis=_apply_limits(
            figure.y_axis, arguments.y_limits, columns[model.y], is_log=log_y, option="--y-limits"
        ),
        style=figure.style if arguments.style is None else styles[arguments.style.casefold()],
    )


def _validate_log_axes(columns: Columns, model: ModelSpec, arguments: Namespace) -> None:
    """Raise Refusal for a log axis that the figure cannot draw."""
    numeric_x = list_numeric_x(columns, model)
    for option, is_requested, indices in (
        ("--log-x", arguments.log_x, numeric_x),
        ("--log-y", arguments.log_y, (model.y,)),
    ):
        if is_requested and (len(numeric_x) > 1 or all(columns[i].is_time for i in indices)):
            raise Refusal(
                tr("{option} needs one x column, and plain numbers on that axis.", option=option)
            )


def _apply_limits(
    axis: AxisSpec, text: str | None, column: Column, *, is_log: bool, option: str
) -> AxisSpec:
    if text is None:
        return axis
    low, high = (
        bound if math.isfinite(bound) else None
        for bound in values.parse_range(text, column.column_type, option)
    )
    axis = replace(axis, minimum=low, maximum=high)
    axis.validate_limits(is_log=is_log)
    return axis
