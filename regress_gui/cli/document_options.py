"""Apply the command-line options to a loaded document."""

import math
from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from regress_gui.cli import values
from regress_gui.cli.column_options import apply_axes, apply_weighting
from regress_gui.cli.columns import ColumnResolver
from regress_gui.cli.figure_options import build_figure
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.column_edits import add_column
from regress_gui.core.document.document import Document, FitSpec, Queries
from regress_gui.core.document.fits import update_fits, update_models, validate_series_count
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.ids import FitId
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.document.options import (
    apply_options,
    format_flag,
)
from regress_gui.core.document.row_edits import set_excluded
from regress_gui.core.regression.categories import list_numeric_x
from regress_gui.i18n.messages import tr
lazy from regress_gui.files.queries import SampleColumns, read_sample_file


def apply_arguments(
    document: Document,
    arguments: Namespace,
    active_id: FitId | None = None,
    ambiguous_columns: Collection[int] = (),
) -> Document:
    """Return `document` with each specified option applied; a project keeps its other settings.

    Options that ask for other fits derive them from the fit `active_id`.
    """
    if arguments.data_only:
        document = _reset_to_data(document, active_id)
    for text in arguments.column:
        name, separator, formula = text.rpartition("=")
        if not (separator and name.strip() and formula.strip()):
            raise Refusal(
                tr("--column takes NAME=FORMULA, such as T2=T^2, not “{text}”.", text=text)
            )
        document = add_column(document, name, formula)
    document = _apply_to_fits(ColumnResolver(document, ambiguous_columns), arguments, active_id)
    for text in arguments.leave_out:
        rows, _, reason = text.partition("=")
        document = set_excluded(
            document, values.parse_rows(rows, len(document.table)), is_excluded=True, reason=reason
        )
    model = document.get_fit(active_id).get_model(document.table)
    return replace(document, figure=build_figure(document, model, arguments))


def _apply_to_fits(
    columns: ColumnResolver, arguments: Namespace, active_id: FitId | None
) -> Document:
    responses = [index for text in arguments.y for index in columns.find_span(text, "--y")]
    if len(set(responses)) < len(responses):
        raise Refusal(tr("--y names the same column twice."))
    if arguments.replicates and len(responses) < 2:
        raise Refusal(tr("--replicates needs two or more columns, such as --y A1..A3."))
    response_sets = (
        [tuple(responses)] if arguments.replicates or not responses else [(y,) for y in responses]
    )
    variants = response_sets, arguments.x_range or [None], arguments.degree or [None]
    validate_series_count(variant_count := math.prod(map(len, variants)))
    keeps_fits = not responses and variant_count == 1
    bases = columns.document.fits if keeps_fits else [columns.document.get_fit(active_id)]
    singles = []
    for base, y, x_range, degree in product(bases, *variants):
        model = apply_axes(base.get_model(columns.document.table), columns, arguments, y, responses)
        model = apply_weighting(model, columns, arguments)
        spec = base if variant_count == 1 else FitSpec(base.model, base.queries)
        options = vars(arguments) | {"x_range": x_range, "degree": degree}
        singles.append(
            _configure_fit(replace(columns.document, fits=(spec,)), model, options, arguments)
        )
    fits = tuple(single.fits[0] for single in singles)
    return replace(columns.document, fits=fits, figure=singles[0].figure)


def _configure_fit(
    document: Document, model: ModelSpec, options: dict[str, Any], arguments: Namespace
) -> Document:
    """Give the only fit of `document` the columns of `model`, and then the other options."""
    fit_ids, columns = document.fit_indices, document.table.columns
    document = update_models(document, fit_ids, lambda _: model)
    document = update_models(document, fit_ids, partial(_apply_model_options, columns, options))
    queries = _build_queries(document.fits[0].queries, columns, document.models[0], arguments)
    return update_fits(document, fit_ids, partial(replace, queries=queries))


def _reset_to_data(document: Document, active_id: FitId | None) -> Document:
    table = set_excluded(document, np.arange(len(document.table)), is_excluded=False).table
    model = document.get_fit(active_id).model
    return Document(table, (FitSpec(ModelSpec(model.x[:1], model.y)),), document.sources)


def _apply_model_options(columns: Columns, options: dict[str, Any], model: ModelSpec) -> ModelSpec:
    x_type = columns[(list_numeric_x(columns, model) or model.x)[0]].column_type
    through, x_range = options["through"], options["x_range"]
    if through is not None:
        through = values.parse_values(
            through, (x_type, columns[model.y].column_type), "--through", "X,Y"
        )
    if x_range is not None:
        x_range = values.parse_range(x_range, x_type)
    return apply_options(model, options | {"through": through, "x_range": x_range}, format_flag)


def _build_queries(
    queries: Queries, columns: Columns, model: ModelSpec, arguments: Namespace
) -> Queries:
    column_types = [columns[index].column_type for index in list_numeric_x(columns, model)]
    names = ", ".join(columns[index].name for index in list_numeric_x(columns, model))
    samples = [values.parse_unknown(y, columns[model.y].column_type) for y in arguments.inverse]
    if arguments.samples:
        samples += (
            s
            for s in read_sample_file(
                Path(arguments.samples), SampleColumns.from_model(columns, model)
            )[0]
            if s.readings
        )
    expected = tr("one value for each x column ({names})", names=names)
    points = (
        values.parse_values(x, column_types, "--predict", expected) for x in arguments.predict
    )
    unknowns = (replace(s, is_raw=s.is_raw or arguments.raw_readings) for s in samples)
    return replace(
        queries,
        predict_at=tuple(points) or queries.predict_at,
        unknowns=tuple(unknowns) or queries.unknowns,
        formulas=tuple(arguments.formula) or queries.formulas,
        x_intercept=arguments.x_intercept or queries.x_intercept,
        limits=arguments.limits or queries.limits,
        extreme_lines=arguments.extreme_lines or queries.extreme_lines,
        compare_weights=arguments.compare_weights or queries.compare_weights,
        agreement=arguments.agreement or queries.agreement,
        percent_differences=arguments.percent_differences or queries.percent_differences,
    )
