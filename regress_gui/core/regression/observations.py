"""Table rows as model inputs: x, y, weight, group and status."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray, Mask, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS, Block, Cells, RowSelector, to_indexer
from regress_gui.core.data.column import Column
from regress_gui.core.data.condition import parse_condition
from regress_gui.core.data.grouping import iterate_cell_groups
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.formula_columns import (
    Columns,
    compute_error_correlation,
    compute_uncertainty,
)
from regress_gui.core.document.model import Weighting
from regress_gui.core.regression.resolved_model import ResolvedModel

_MIN_WEIGHT = np.finfo(float).tiny  # smaller weights are subnormal


class RowStatus(IntEnum):
    """Whether a row is used in the fit. If several values apply, the highest is reported."""

    USED = 0
    INVALID_WEIGHT = 1  # σ or weight is not positive, which makes the whole fit fail
    BLANK = 2  # a zero standard, which has no weight 1/x
    OUT_OF_RANGE = 3
    FILTERED = 4
    EXCLUDED = 5
    OUT_OF_DOMAIN = 6  # of a logarithm
    MISSING = 7


@dataclass(frozen=True, eq=False)
class Observations:
    """`x`, `y` and the sigmas are in the table's units; `u` and `v` are x and y as fitted.

    The two differ only by the logarithms of a transform. `weights` apply to `v`.
    """

    rows: RowIndices
    status: NDArray[np.uint8]
    x: tuple[FloatArray, ...]
    y: FloatArray
    u: tuple[FloatArray, ...]
    v: FloatArray
    weights: FloatArray | None = None
    sigma_x: FloatArray | None = None
    sigma_y: FloatArray | None = None
    group: Cells | None = None
    group_column: Column | None = None
    correlation: FloatArray | None = None  # of the errors in x and y
    blanks: FloatArray | None = None  # what was subtracted from each y

    def __len__(self) -> int:
        return len(self.status)

    @property
    def used(self) -> Observations:
        return self if self.is_all_used else self.take_rows(self.status == RowStatus.USED.value)

    @property
    def is_all_used(self) -> bool:
        return not np.count_nonzero(self.status)

    def add_blanks(self, y: FloatArray) -> FloatArray:
        """Return `y`, a value for each row, as it would be read before its blank is subtracted."""
        return y if self.blanks is None else y + self.blanks

    def take_rows(self, selector: RowSelector) -> Observations:
        selector = to_indexer(selector)
        group = None if self.group is None else self.group.take_rows(selector)
        return _combine_fields([self], lambda parts: parts[0][selector], group)

    def split_rows(self) -> list[Observations]:
        """Split into views of at most BLOCK_ROWS rows, whose temporary arrays stay small."""
        if len(self) <= BLOCK_ROWS:
            return [self]
        return [self.take_rows(slice(k, k + BLOCK_ROWS)) for k in range(0, len(self), BLOCK_ROWS)]

    def compute_by_chunk(self, compute: Callable[[Observations], FloatArray]) -> FloatArray:
        """Return the value that `compute` gives for each row, calling it on one chunk at a time."""
        values = np.empty(len(self))
        for index, chunk in enumerate(self.split_rows()):
            values[index * BLOCK_ROWS :][: len(chunk)] = compute(chunk)
        return values

    @staticmethod
    def concatenate(parts: Sequence[Observations]) -> Observations:
        if len(parts) == 1:
            return parts[0]
        groups = [part.group for part in parts if part.group is not None]
        return _combine_fields(parts, np.concatenate, Cells.concatenate(groups) if groups else None)

    def iterate_groups(self) -> Iterator[tuple[str, RowIndices | slice]]:
        """Yield each group's name and ascending indices.

        Ungrouped data have one group, named "".
        """
        if self.group is None or self.group_column is None:
            return iter([("", slice(None))])
        return iterate_cell_groups(self.group, self.group_column)


def read_observations(
    block: Block, columns: Columns, model: ResolvedModel, rows: RowIndices | int = 0
) -> Observations:
    """Read `block`; `rows` holds its row indices, or the index of its first row.

    With replicates, each row gives one observation for each response, in consecutive order.
    """
    if model.replicates:
        parts = [
            read_observations(block, columns, model.for_response(y), rows) for y in model.responses
        ]
        order = np.arange(len(parts) * len(block)).reshape(len(parts), -1).T.ravel()
        return Observations.concatenate(parts).take_rows(order)
    x = tuple(block.cells[column].values for column in model.x)
    y = block.cells[model.y].values
    if (blanks := _read_blanks(block, columns, model)) is not None:
        y = y - blanks
    with np.errstate(all="ignore"):
        u = tuple(map(np.log, x)) if model.transform.is_log_x else x
        v = np.log(y) if model.transform.is_log_y else y
        weights, sigma_x, sigma_y, correlation = _read_weights(block, columns, model, y)
    observations = Observations(
        np.arange(rows, rows + len(block)) if isinstance(rows, int) else rows,
        np.zeros(len(block), np.uint8),
        x,
        y,
        u,
        v,
        weights,
        sigma_x,
        sigma_y,
        None if model.group_column is None else block.cells[model.group_column],
        None if model.group_column is None else columns[model.group_column],
        correlation,
        blanks,
    )
    _mark_unused_rows(observations, block, columns, model)
    _mark_missing_rows(observations, block, model)
    return observations


def read_row_means(
    block: Block, columns: Columns, model: ResolvedModel, rows: RowIndices | int = 0
) -> Observations:
    """Return one observation per row: the mean of its used replicates, with SD as `sigma_y`."""
    readings, count = read_observations(block, columns, model, rows), len(model.responses)
    if count == 1:
        return readings
    statuses = readings.status.reshape(-1, count)
    is_counted = statuses == statuses.min(axis=1, keepdims=True)
    first = readings.take_rows(np.arange(len(block)) * count + statuses.argmin(axis=1))
    with np.errstate(all="ignore"):
        counts, values = is_counted.sum(axis=1), readings.y.reshape(-1, count)
        y = values.sum(axis=1, where=is_counted) / counts
        sd = np.sqrt(((values - y[:, None]) ** 2).sum(axis=1, where=is_counted) / (counts - 1))
        return replace(first, y=y, v=np.log(y) if model.transform.is_log_y else y, sigma_y=sd)


def compute_inverse_x_weights(weighting: Weighting, x: FloatArray) -> FloatArray:
    """Return the weights 1/x or 1/x²."""
    return 1 / x if weighting is Weighting.INVERSE_X else 1 / (x * x)


def iterate_observations(
    table: Table,
    model: ResolvedModel,
    progress: Progress = ignore_progress,
    read_block: Callable[[Block, Columns, ResolvedModel, int], Observations] = read_observations,
    group_count: int = 1,
) -> Iterator[Observations]:
    """Yield the observations of each batch of `table`; see `Table.iterate_batches`."""
    for start, block in table.iterate_batches(progress, group_count):
        yield read_block(block, table.columns, model, start)


def read_row_observations(table: Table, model: ResolvedModel, rows: RowIndices) -> Observations:
    return read_observations(table.take_rows(rows), table.columns, model, rows)


def read_used_observations(
    table: Table, model: ResolvedModel, progress: Progress = ignore_progress
) -> Observations:
    """Return all used rows as contiguous columns. `table` must not be empty."""
    parts = (part.used for part in iterate_observations(table, model, progress))
    first = next(parts)
    if len(table.blocks) == 1:
        return first
    # Each part is copied and dropped, where `concatenate` would hold all rows twice.
    capacity, end, groups = len(table) * len(model.responses), 0, []
    buffer = _combine_fields([first], lambda arrays: np.empty(capacity, arrays[0].dtype), None)
    for part in chain([first], parts):
        target, end = buffer.take_rows(slice(end, end + len(part))), end + len(part)
        _combine_fields([target, part], _copy_second_to_first, None)
        if part.group is not None:
            groups.append(part.group)
    return replace(
        buffer.take_rows(slice(end)), group=Cells.concatenate(groups) if groups else None
    )


def _copy_second_to_first(arrays: Sequence[NDArray[np.generic]]) -> NDArray[np.generic]:
    np.copyto(arrays[0], arrays[1])
    return arrays[0]


def _read_weights(
    block: Block, columns: Columns, model: ResolvedModel, y: FloatArray
) -> tuple[FloatArray | None, FloatArray | None, FloatArray | None, FloatArray | None]:
    """Return the weights, σx, σy and the correlation of the errors; None where `model` has none."""
    sigma_x = sigma_y = weights = correlation = None
    if model.weighting.is_absolute:
        sigma_y = compute_uncertainty(block, columns, model.y, model.sigmas)
        weights = np.copysign(((y if model.transform.is_log_y else 1) / sigma_y) ** 2, sigma_y)
    elif model.weighting is Weighting.WEIGHTS and model.weight_column is not None:
        weights = block.cells[model.weight_column].values
    elif model.weighting is not Weighting.NONE:
        weights = compute_inverse_x_weights(model.weighting, block.cells[model.x[0]].values)
    if model.weighting is Weighting.SIGMA_XY:
        sigma_x = compute_uncertainty(block, columns, model.x[0], model.sigmas)
        correlation = compute_error_correlation(block, columns, model.x[0], model.y, model.sigmas)
    return weights, sigma_x, sigma_y, correlation


def _mark_unused_rows(
    observations: Observations, block: Block, columns: Columns, model: ResolvedModel
) -> None:
    """Write each status below MISSING into `observations.status`, in ascending order."""
    status, x, weights = observations.status, observations.x[0], observations.weights
    if weights is not None:
        status[~((weights >= _MIN_WEIGHT) & (weights < math.inf))] = RowStatus.INVALID_WEIGHT
    if observations.sigma_x is not None:
        status[observations.sigma_x <= 0] = RowStatus.INVALID_WEIGHT
    if model.weighting.is_inverse_x:
        status[x == 0] = RowStatus.BLANK
    if model.x_range is not None:
        status[(x < model.x_range[0]) | (x > model.x_range[1])] = RowStatus.OUT_OF_RANGE
    if model.group_column is not None and model.group_starts:
        starts = _map_groups(block, columns, model.group_column, dict(model.group_starts))
        status[x < starts] = RowStatus.OUT_OF_RANGE
    if model.where:
        status[~_evaluate_filter(block, columns, model.where)] = RowStatus.FILTERED
    if block.has_flags or block.cells[model.y].excluded is not None:
        np.maximum(status, block.get_excluded(model.y) * np.uint8(RowStatus.EXCLUDED), out=status)
    for values in observations.x if model.transform.is_log_x else ():
        status[values <= 0] = RowStatus.OUT_OF_DOMAIN
    if model.transform.is_log_y:
        status[observations.y <= 0] = RowStatus.OUT_OF_DOMAIN


def _mark_missing_rows(observations: Observations, block: Block, model: ResolvedModel) -> None:
    """Write MISSING into `observations.status` where a cell that `model` reads is blank."""
    status = observations.status
    required = [c.values for i in (*model.x, model.y) if not (c := block.cells[i]).is_complete]
    if model.weighting is Weighting.WEIGHTS and model.weight_column is not None:
        required.append(block.cells[model.weight_column].values)
    for values in (*required, observations.sigma_x, observations.sigma_y):
        if values is not None and (missing := np.isnan(values)).any():
            status[missing] = RowStatus.MISSING
    if observations.group is not None:
        status[observations.group.find_blanks()] = RowStatus.MISSING


def _read_blanks(block: Block, columns: Columns, model: ResolvedModel) -> FloatArray | None:
    """Return the blank of each row of `block`; None if the model has none."""
    if model.group_column is None or not model.blanks:
        return np.full(len(block), model.blank_value) if model.blank_value else None
    blanks = {name: blank.value for name, blank in model.blanks}
    return _map_groups(block, columns, model.group_column, blanks)


def _map_groups(
    block: Block, columns: Columns, group_column: int, values: Mapping[str, float]
) -> FloatArray:
    """Return for each row the entry of `values` for its group; 0 if there is none."""
    mapped = np.zeros(len(block))
    for name, rows in iterate_cell_groups(block.cells[group_column], columns[group_column]):
        mapped[rows] = values.get(name, 0.0)
    return mapped


def _evaluate_filter(block: Block, columns: Columns, text: str) -> Mask:
    try:
        return parse_condition(text, columns).evaluate(block)
    except Refusal:  # the model is refused, but its rows are still shown
        return np.ones(len(block), np.bool_)


def _combine_fields(
    parts: Sequence[Observations],
    combine: Callable[[Sequence[NDArray[np.generic]]], NDArray[np.generic]],
    group: Cells | None,
) -> Observations:
    """Apply `combine` to each field across `parts`; u and v stay x and y if they are those."""

    def combine_field(arrays: Sequence[Any]) -> Any:
        return None if arrays[0] is None else combine(arrays)

    rows, status, x, y, u, v, weights, sigma_x, sigma_y, correlation, blanks = zip(
        *map(_get_array_fields, parts), strict=True
    )
    new_x, new_y = tuple(map(combine_field, zip(*x, strict=True))), combine_field(y)
    return Observations(
        combine_field(rows),
        combine_field(status),
        new_x,
        new_y,
        new_x if u[0] is x[0] else tuple(map(combine_field, zip(*u, strict=True))),
        new_y if v[0] is y[0] else combine_field(v),
        combine_field(weights),
        combine_field(sigma_x),
        combine_field(sigma_y),
        group,
        parts[0].group_column,
        combine_field(correlation),
        combine_field(blanks),
    )


def _get_array_fields(o: Observations) -> tuple[Any, ...]:
    return (
        o.rows,
        o.status,
        o.x,
        o.y,
        o.u,
        o.v,
        o.weights,
        o.sigma_x,
        o.sigma_y,
        o.correlation,
        o.blanks,
    )
