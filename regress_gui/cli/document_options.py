"""Apply the command-line options to a loaded document."""

import math
from argparse import Namespace
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from regress_gui.cli import values
from regress_gui.cli.columns import ColumnResolver
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.column_edits import add_column, set_model
from regress_gui.core.document.document import Document, FitSpec, Queries
from regress_gui.core.document.figure import STYLES, AxisSpec, FigureSpec
from regress_gui.core.document.fits import validate_series_count
from regress_gui.core.document.formula_columns import find_input_columns
from regress_gui.core.document.model import ModelSpec, Sigma, Weighting
from regress_gui.core.document.options import (
    apply_options,
    parse_constant_sigma,
    parse_weighting_rule,
)
from regress_gui.core.document.row_edits import set_excluded
from regress_gui.core.regression.categories import list_numeric_x
from regress_gui.i18n.messages import tr
from regress_gui.report.content.columns import list_used_sigmas
lazy from regress_gui.files.queries import SampleColumns, read_sample_file


def apply_arguments(
    document: Document, arguments: Namespace, ambiguous_columns: Collection[int] = ()
) -> Document:
    """Return `document` with each specified option applied; a project keeps its other settings."""
    if arguments.data_only:
        document = _reset_to_data(document)
    for text in arguments.column:
        name, separator, formula = text.rpartition("=")
        if not (separator and name.strip() and formula.strip()):
            raise Refusal(
                tr("--column takes NAME=FORMULA, such as T2=T^2, not “{text}”.", text=text)
            )
        document = add_column(document, name, formula)
    columns = ColumnResolver(document, ambiguous_columns)
    responses = [index for text in arguments.y for index in columns.find_span(text, "--y")]
    if len(set(responses)) < len(responses):
        raise Refusal(tr("--y names the same column twice."))
    if arguments.replicates and len(responses) < 2:
        raise Refusal(tr("--replicates needs two or more columns, such as --y A1..A3."))
    response_sets = (
        [tuple(responses)] if arguments.replicates or not responses else [(y,) for y in responses]
    )
    keeps_fits = not responses and len(arguments.range) < 2 and len(arguments.degree) < 2
    bases = document.fits if keeps_fits else [document.fits[document.active_index]]
    variants = bases, response_sets, arguments.range or [None], arguments.degree or [None]
    validate_series_count(math.prod(map(len, variants)))
    fit_documents = []
    for base, y, x_range, degree in product(*variants):
        model = _apply_weighting(
            _apply_axes(base.model, columns, arguments, y, responses), columns, arguments
        )
        fit_document = set_model(columns.document.with_fits([base]), model)
        fit_document = replace(
            fit_document,
            model=_apply_model_options(
                fit_document, vars(arguments) | {"range": x_range, "degree": degree}
            ),
        )
        fit_documents.append(replace(fit_document, queries=_build_queries(fit_document, arguments)))
    fits = [
        s.fits[0] if keeps_fits or len(fit_documents) == 1 else FitSpec(s.model, s.queries)
        for s in fit_documents
    ]
    document = replace(
        columns.document.with_fits(fits, None if keeps_fits else 0), figure=fit_documents[0].figure
    )
    for text in arguments.leave_out:
        rows, _, reason = text.partition("=")
        document = set_excluded(
            document, values.parse_rows(rows, len(document.table)), True, reason
        )
    return replace(document, figure=_build_figure(document, arguments))


def _reset_to_data(document: Document) -> Document:
    table = set_excluded(document, np.arange(len(document.table)), False).table
    return Document(table, ModelSpec(document.model.x[:1], document.model.y), document.sources)


def _apply_axes(
    model: ModelSpec,
    columns: ColumnResolver,
    arguments: Namespace,
    responses: tuple[int, ...],
    all_responses: Sequence[int],
) -> ModelSpec:
    """Set x, y and group. An unspecified axis keeps its column unless another option uses it."""
    x = tuple(columns.find_numeric(text, "--x", allows_text=True) for text in arguments.x)
    y = responses[0] if responses else None
    group = (
        model.group_column
        if arguments.group is None
        else columns.find_or_add(arguments.group, "--group")
    )
    if len(set(x)) < len(x):
        raise Refusal(tr("--x names the same column twice."))
    factors = tuple(map(columns.find_factor, arguments.categorical))
    axes = x if y is None else (*x, y)
    used_columns: set[int | None] = {
        *axes,
        *all_responses,
        *(factor.column for factor in factors),
        *(i for k in axes for i in find_input_columns(columns.columns, k)),
    }
    # A whole number may be meant as a constant σ, which must not move y to another column.
    sigma_texts = (
        text for text in (arguments.sigma_y, arguments.sigma_x) if text and not text.isdigit()
    )
    used_columns.update(
        columns.find_existing(text)
        for text in (arguments.group, arguments.weights, *sigma_texts)
        if text
    )
    numbers = [
        k
        for k, c in enumerate(columns.columns[: columns.original_count])
        if c.column_type is ColumnType.NUMBER
    ]

    def assign_unused_column(option: str, *preferred: int) -> int:
        for index in (*preferred, *numbers):
            if index not in used_columns and (
                option == "--x" or not columns.columns[index].is_time
            ):
                used_columns.add(index)
                return index
        raise Refusal(
            tr(
                "No column is left to be {role}. Name one with {option}.",
                role=option[2:],
                option=option,
            )
        )

    if not x:
        x = (
            model.x
            if used_columns.isdisjoint(model.x)
            else (assign_unused_column("--x", *model.x, model.y),)
        )
    if y is None:
        used_columns.update(x)
        y = model.y if model.y not in used_columns else assign_unused_column("--y", *model.x)
    return replace(
        model,
        x=tuple(dict.fromkeys([*x, *(f.column for f in factors)])),
        factors=factors or model.factors,
        y=y,
        group_column=group,
        replicates=responses[1:] if responses else model.replicates,
    )


def _apply_weighting(model: ModelSpec, columns: ColumnResolver, arguments: Namespace) -> ModelSpec:
    requests = [
        (model.y, arguments.sigma_y, "--sigma-y"),
        (model.x[0], arguments.sigma_x, "--sigma-x"),
    ]
    for text in arguments.sigma:
        name, separator, amount = text.rpartition("=")
        if not separator:
            raise Refusal(tr("--sigma takes COL=SIGMA, such as T=0.02, not “{text}”.", text=text))
        requests.append((columns.find_numeric(name, "--sigma"), amount, "--sigma"))
    sigmas = tuple(
        _parse_sigma(model, columns, *request) for request in requests if request[1] is not None
    )
    if arguments.weights is not None:
        if sigmas:
            raise Refusal(tr("Give either --weights or uncertainties: they cannot be combined."))
        rule = parse_weighting_rule(arguments.weights)
        if rule is not None and columns.find_by_name(arguments.weights) is None:
            return replace(model, weighting=rule)
        weights = columns.find_numeric(arguments.weights, "--weights")
        return replace(model, weighting=Weighting.WEIGHTS, weight_column=weights)
    if not sigmas:
        return model
    model = replace(model, weighting=Weighting.SIGMA_Y, sigmas=sigmas)
    x_sigmas = list_used_sigmas(replace(columns.document, model=replace(model, y=model.x[0])))
    if x_sigmas and (len(model.x) == 1 or arguments.sigma_x is not None):
        model = replace(model, weighting=Weighting.SIGMA_XY)
    used = list_used_sigmas(replace(columns.document, model=model))
    if unused := [sigma for sigma in sigmas if sigma not in used]:
        name = columns.columns[unused[0].target_column].name
        raise Refusal(
            tr("This fit has no use for that uncertainty of “{name}”. Omit it.", name=name)
        )
    return model


def _parse_sigma(
    model: ModelSpec, columns: ColumnResolver, target_column: int, text: str, option: str
) -> Sigma:
    """Parse a σ: an integer is a column position, and a constant needs a decimal point or %."""
    amount = text.removesuffix("%")
    if columns.find_by_name(text) is None and values.is_number(amount):
        if not text.isdigit():
            return parse_constant_sigma(target_column, text, option)
        if not 1 <= int(text[:12]) <= columns.original_count or int(text) - 1 in (
            *model.x,
            model.y,
            target_column,
        ):
            raise Refusal(
                tr(
                    "{option}: {text} is the position of no column of uncertainties. "
                    "For a constant, write {text}.0",
                    option=option,
                    text=text,
                )
            )
    return Sigma(target_column, columns.find_numeric(text, option))


def _apply_model_options(document: Document, arguments: dict[str, Any]) -> ModelSpec:
    model, columns = document.model, document.table.columns
    first_x = (list_numeric_x(document) or model.x)[0]
    column_types = columns[first_x].column_type, columns[model.y].column_type
    options = arguments | {
        "through": None
        if arguments["through"] is None
        else values.parse_values(arguments["through"], column_types, "--through", "X,Y"),
        "x_range": None
        if arguments["range"] is None
        else values.parse_range(arguments["range"], column_types[0]),
    }
    return apply_options(model, options, lambda name: f"--{name.replace('_', '-')}")


def _build_queries(document: Document, arguments: Namespace) -> Queries:
    queries, model, columns = document.queries, document.model, document.table.columns
    column_types = [columns[index].column_type for index in list_numeric_x(document)]
    names = ", ".join(columns[index].name for index in list_numeric_x(document))
    samples = [values.parse_unknown(y, columns[model.y].column_type) for y in arguments.inverse]
    if arguments.samples:
        samples += (
            s
            for s in read_sample_file(
                Path(arguments.samples), SampleColumns.from_document(document)
            )[0]
            if s.readings
        )
    expected = tr("one value for each x column ({names})", names=names)
    return Queries(
        tuple(
            values.parse_values(x, column_types, "--predict", expected) for x in arguments.predict
        )
        or queries.predict_at,
        tuple(replace(s, is_raw=s.is_raw or arguments.raw_readings) for s in samples)
        or queries.unknowns,
        tuple(arguments.formula) or queries.formulas,
        arguments.x_intercept or queries.x_intercept,
        arguments.limits or queries.limits,
        arguments.extreme_lines or queries.extreme_lines,
        arguments.compare_weights or queries.compare_weights,
        arguments.agreement or queries.agreement,
    )


def _build_figure(document: Document, arguments: Namespace) -> FigureSpec:
    figure, model, columns = document.figure, document.model, document.table.columns
    styles = {style.name.casefold(): style for style in STYLES}
    if arguments.style is not None and arguments.style.casefold() not in styles:
        raise Refusal(tr("--style must be one of: {items}.", items=", ".join(styles)))
    _validate_log_axes(document, arguments)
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
            figure.x_axis, arguments.x_limits, columns[model.x[0]], log_x, "--x-limits"
        ),
        y_axis=_apply_limits(
            figure.y_axis, arguments.y_limits, columns[model.y], log_y, "--y-limits"
        ),
        style=figure.style if arguments.style is None else styles[arguments.style.casefold()],
    )


def _validate_log_axes(document: Document, arguments: Namespace) -> None:
    """Raise Refusal for a log axis that the figure cannot draw."""
    columns, numeric_x = document.table.columns, list_numeric_x(document)
    for option, is_requested, indices in (
        ("--log-x", arguments.log_x, numeric_x),
        ("--log-y", arguments.log_y, (document.model.y,)),
    ):
        if is_requested and (len(numeric_x) > 1 or all(columns[i].is_time for i in indices)):
            raise Refusal(
                tr("{option} needs one x column, and plain numbers on that axis.", option=option)
            )


def _apply_limits(
    axis: AxisSpec, text: str | None, column: Column, is_log: bool, option: str
) -> AxisSpec:
    if text is None:
        return axis
    low, high = (
        bound if math.isfinite(bound) else None
        for bound in values.parse_range(text, column.column_type, option)
    )
    axis = replace(axis, minimum=low, maximum=high)
    axis.validate_limits(is_log)
    return axis
