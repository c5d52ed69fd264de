"""Resolve the settings of a model that depend on the data, before it is fitted."""

import math
from dataclasses import replace

from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.core.document.model import Blank, ModelSpec
from regress_gui.core.regression.categories import encode_factors, list_factors
from regress_gui.core.regression.design import validate_model
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.steepest_window import find_steepest_window
from regress_gui.i18n.messages import tr


def needs_resolving(document: Document) -> bool:
    model = document.model
    return (
        (model.steepest, model.last_rows, model.last_span) != (None, None, None)
        or _uses_blank(document)
        or bool(list_factors(document.table.columns, model))
    )


def resolve_document(document: Document, progress: Progress) -> Document:
    """Return `document` with the indicator columns, blank and range that its model implies.

    Rows and the existing columns keep their indices.
    """
    if not needs_resolving(document):
        return document
    table, model = document.table, document.model
    if list_factors(table.columns, model):
        table, model = encode_factors(table, model)
    validate_model(table.columns, model)
    if isinstance(model.blank, float):
        model = replace(model, blank_value=model.blank)
    elif _uses_blank(document):
        blanks = _average_zero_standards(table, model, progress)
        model = replace(model, blank_value=blanks[""].value, blanks=tuple(blanks.items()))
    if model.steepest is not None:
        model = replace(model, x_range=find_steepest_window(table, model, model.steepest, progress))
    elif (model.last_rows, model.last_span) != (None, None) and len(table):
        model = replace(model, x_range=(_find_recent_start(table, model), math.inf))
    return replace(document, table=table, model=model)


def _find_recent_start(table: Table, model: ModelSpec) -> float:
    """Return the least x of the last rows, or of the last span."""
    column, count = model.x[0], model.last_rows
    if (
        not (model.last_span if count is None else count)
        or min(count or 1, model.last_span or 1) < 0
    ):
        raise Refusal(tr("The number of last rows, or their span, must be above zero."))
    if count is None:
        return table.get_extent(column)[1] - (model.last_span or 0.0)
    index, offset = table.locate_row(max(len(table) - count, 0))
    first, extents = (
        table.blocks[index].cells[column],
        [block.cells[column].extent for block in table.blocks],
    )
    start = min(
        low for low, _ in [first.take_rows(slice(offset, None)).extent, *extents[index + 1 :]]
    )
    if max(high for _, high in [first.take_rows(slice(offset)).extent, *extents[:index]]) > start:
        raise Refusal(
            tr(
                "To fit the last rows, “{column}” must increase down the table.",
                column=table.columns[column].name,
            )
        )
    return start


def _uses_blank(document: Document) -> bool:
    """Weights of 1/x cannot fit zero standards, which then give the blank."""
    model = document.model
    if model.blank is not None or not model.weighting.is_inverse_x:
        return model.blank is not None
    low, high = document.table.get_extent(model.x[0])
    return low <= 0 <= high


def _average_zero_standards(table: Table, model: ModelSpec, progress: Progress) -> dict[str, Blank]:
    """Return the blank of all rows, under "", and that of each group with a zero standard."""
    if len(model.x) > 1:
        raise Refusal(tr("A blank from the standards needs one x column. Give its value."))
    plain = ModelSpec(
        model.x,
        model.y,
        group_column=model.group_column,
        x_range=(0, 0),
        replicates=model.replicates,
        where=model.where,
    )
    zeros = read_used_observations(table, plain, progress) if len(table) else None
    if not zeros:
        if model.blank is not None:
            raise Refusal(describe_missing_blank(table.columns[model.x[0]]))
        return {"": Blank()}
    readings = {"": zeros.y} | {name: zeros.y[rows] for name, rows in zeros.iterate_groups()}
    return {name: Blank(math.fsum(y.tolist()) / len(y), len(y)) for name, y in readings.items()}


def describe_missing_blank(x_column: Column) -> str:
    return tr(
        "No usable row has “{column}” equal to 0, so the standards give no blank.",
        column=x_column.name,
    )
