"""The rows that are not in the fit, each with its reason."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.block import Block
from regress_gui.core.data.table import Table
from regress_gui.core.document.formula_columns import UNDEFINED, Columns, find_input_columns
from regress_gui.core.document.model import Weighting
from regress_gui.core.regression.observations import RowStatus, read_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.statistics import SufficientStatistics
from regress_gui.i18n.messages import tr

UNUSABLE = (RowStatus.MISSING, RowStatus.OUT_OF_DOMAIN)
_NUMBER = re.compile(r"-?\d{1,16}(?:\.\d+)?(?:e[-+]\d\d)?")  # as `format_cell` writes one


@dataclass(frozen=True)
class UnusedRow:
    """`row` is zero-based; `line` is the source line, or 0.

    An excluded row's `reason` is user text.
    """

    row: int
    line: int
    status: RowStatus
    reason: str
    y_column: int


def iterate_unused_rows(
    table: Table, model: ResolvedModel, statuses: Collection[RowStatus]
) -> Iterator[UnusedRow]:
    """Lazily yield the rows with any of `statuses`, in order."""
    models = [model.for_response(y) for y in model.responses]
    for block, start in zip(table.blocks, table.starts.tolist(), strict=False):
        status = read_observations(block, table.columns, model).status
        if status.any():
            for index in map(int, np.flatnonzero(np.isin(status, list(statuses)))):
                offset, response = divmod(index, len(models))
                row_status = RowStatus(status[index])
                reason = describe_unused_row(table, models[response], block, offset, row_status)
                line, column = int(block.lines[offset]), models[response].y
                yield UnusedRow(start + offset, line, row_status, reason, column)


def describe_unused_row(
    table: Table, model: ResolvedModel, block: Block, offset: int, status: RowStatus
) -> str:
    """Return a phrase that explains the `status` of the row at `offset` in `block`."""
    columns = table.columns
    if status is RowStatus.EXCLUDED:
        return str(block.reasons[offset])
    if status is RowStatus.OUT_OF_RANGE:
        return tr("outside the fit range")
    if status is RowStatus.FILTERED:
        return tr("it fails the filter {where}", where=model.where)
    if status is RowStatus.BLANK:
        return tr(
            "it is a zero standard, which has no weight {weighting}", weighting=model.weighting
        )
    if status is RowStatus.INVALID_WEIGHT:
        return _describe_row_weight(block.take_rows(np.array([offset])), columns, model)
    if status is RowStatus.OUT_OF_DOMAIN:
        is_y_invalid = (
            model.transform.is_log_y and block.cells[model.y].values[offset] <= model.blank_value
        )
        name = columns[model.y if is_y_invalid else model.x[0]].name
        return tr("{name} is not above zero, so it has no logarithm", name=name)
    if model.group_column is not None and block.cells[model.group_column][offset] == "":
        return tr("{column} is blank", column=columns[model.group_column].name)
    weight_columns = (
        [s.column for s in model.sigmas] if model.weighting.is_absolute else [model.weight_column]
    )
    for index in (*model.x, model.y, *(i for i in weight_columns if i is not None)):
        for source in (*find_input_columns(columns, index), index):
            cell, column = block.cells[source][offset], columns[source]
            if cell == "":
                return tr("{column} is blank", column=column.name)
            if column.formula and cell == UNDEFINED:
                return tr("{column} is undefined for this row", column=column.name)
            if isinstance(cell, str) and _NUMBER.fullmatch(cell) and not column.is_time:
                return tr(
                    "{column} is {cell}, a code for a missing value", column=column.name, cell=cell
                )
            if isinstance(cell, str):
                excerpt = cell if len(cell) <= 40 else f"{cell[:40]}…"
                return tr(
                    "{column} is “{excerpt}”, not a {column_type}",
                    column=column.name,
                    excerpt=excerpt,
                    column_type=column.column_type.label,
                )
    return tr("its uncertainty is undefined")


def _describe_row_weight(row: Block, columns: Columns, model: ResolvedModel) -> str:
    observations = read_observations(row, columns, model)
    y_input = observations.weights if observations.sigma_y is None else observations.sigma_y
    if all(v is None or 0 < v[0] < np.inf for v in (observations.sigma_x, y_input)):
        return tr("its weight overflows or underflows in these units")
    if model.weighting.is_absolute:
        return tr("its σ is zero or negative")
    if model.weighting is Weighting.WEIGHTS:
        return tr("its weight is zero or negative")
    return tr("its x gives no positive weight {weighting}", weighting=model.weighting)


def describe_invalid_weight(
    table: Table, model: ResolvedModel, statistics: SufficientStatistics
) -> str:
    first_row = next(iterate_unused_rows(table, model, [RowStatus.INVALID_WEIGHT]))
    other_count = statistics.statuses[RowStatus.INVALID_WEIGHT] - 1
    location = tr("Row {row}", row=first_row.row + 1) + (
        tr(" (line {line})", line=first_row.line) if first_row.line else ""
    )
    suffix = (
        tr(" The same applies to {other_count:,} more.", other_count=other_count)
        if other_count
        else ""
    )
    return tr(
        "{location} cannot be weighted: {reason}.{suffix} Correct it, or exclude it.",
        location=location,
        reason=first_row.reason,
        suffix=suffix,
    )


def describe_empty_fit(table: Table, model: ResolvedModel, statistics: SufficientStatistics) -> str:
    if not len(table):
        return tr("There are no points to fit.")
    if statistics.statuses[RowStatus.BLANK]:
        return tr("Only zero standards are left to fit.")
    if statistics.statuses[RowStatus.FILTERED] and not statistics.statuses[RowStatus.OUT_OF_RANGE]:
        return tr("No row passes the filter {where}.", where=model.where)
    if statistics.statuses[RowStatus.OUT_OF_RANGE]:
        return tr("No point lies within the fit range.")
    if statistics.statuses[RowStatus.EXCLUDED]:
        return tr("Every point is excluded. Include at least two.")
    first_row = next(iterate_unused_rows(table, model, UNUSABLE))
    return tr(
        "No row can be used. In row {row}, {reason}.",
        row=first_row.row + 1,
        reason=first_row.reason,
    )
