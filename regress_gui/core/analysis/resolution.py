"""Resolve the settings of a model that depend on the data, before it is fitted."""

import math
from dataclasses import replace

from regress_gui.core.analysis.recent_range import resolve_recent_range
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.model import Between, LastRows, LastSpan, ModelSpec, SteepestWindow
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.categories import encode_factors, list_factors
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.resolved_model import Blank, ResolvedModel
from regress_gui.core.regression.steepest_window import find_steepest_window
from regress_gui.core.regression.validation import validate_model
from regress_gui.i18n.messages import tr


def needs_resolving(table: Table, model: ModelSpec) -> bool:
    return (
        not isinstance(model.fit_range, Between | None)
        or _uses_blank(table, model)
        or bool(list_factors(table.columns, model))
    )


def resolve_model(
    table: Table, model: ResolvedModel, cache: AnalysisCache, progress: Progress
) -> tuple[Table, ResolvedModel]:
    """Return `table` with any indicator columns, and `model` with its coding, blank and range.

    Rows and the existing columns keep their indices.
    """
    if not needs_resolving(table, model):
        return table, model
    if list_factors(table.columns, model):
        table, model = encode_factors(table, model, cache)
    validate_model(table.columns, model)
    if isinstance(model.blank, float):
        model = replace(model, blank_value=model.blank)
    elif _uses_blank(table, model):
        blanks = _average_zero_standards(table, model, progress)
        model = replace(model, blank_value=blanks[""].value, blanks=tuple(blanks.items()))
    match model.fit_range:
        case SteepestWindow(size):
            model = replace(model, found_range=find_steepest_window(table, model, size, progress))
        case LastRows() | LastSpan() as recent if len(table):
            model = resolve_recent_range(table, model, recent)
    return table, model


def _uses_blank(table: Table, model: ModelSpec) -> bool:
    """Weights of 1/x cannot fit zero standards, which then give the blank."""
    if model.blank is not None or not model.weighting.is_inverse_x:
        return model.blank is not None
    low, high = table.get_extent(model.x[0])
    return low <= 0 <= high


def _average_zero_standards(
    table: Table, model: ResolvedModel, progress: Progress
) -> dict[str, Blank]:
    """Return the blank of all rows, under "", and that of each group with a zero standard."""
    if len(model.x) > 1:
        raise Refusal(tr("A blank from the standards needs one x column. Give its value."))
    plain = ResolvedModel(
        model.x,
        model.y,
        group_column=model.group_column,
        fit_range=Between(0, 0),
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
