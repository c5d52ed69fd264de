"""Sufficient statistics of a table, updated incrementally: exact sums and row counts."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from operator import add
from typing import cast

import numpy as np

from regress_gui.core.data.block import ADDED_BY_MOUSE, BLOCK_ROWS, BY_MOUSE, MOVED_BY_MOUSE, Block
from regress_gui.core.data.column import Column, ColumnType, count_microseconds, format_cell
from regress_gui.core.data.diff import TableDiff
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import GROUPS_PER_BLOCK, Table
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.model import MAX_SERIES
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.observations import Observations, RowStatus, read_observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.sums import Sums, compute_exact_sums
from regress_gui.i18n.messages import tr

_MIN_CACHED_ROWS = BLOCK_ROWS // 16
_MAX_CACHED_SUMS = 400  # for one block


class GroupCountError(Refusal):
    """The group column has too many values."""


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    """Sums by group ("" if ungrouped), and row counts by status and by mouse flag."""

    used: dict[str, Sums] = field(default_factory=dict)
    excluded: dict[str, Sums] = field(default_factory=dict)
    statuses: Counter[RowStatus] = field(default_factory=Counter)
    added_by_mouse: int = 0
    moved_by_mouse: int = 0

    @property
    def n(self) -> int:
        return self.statuses[RowStatus.USED]

    @property
    def unusable_count(self) -> int:
        return self.statuses[RowStatus.MISSING] + self.statuses[RowStatus.OUT_OF_DOMAIN]

    @property
    def pooled(self) -> Sums:
        """The sums over all used rows, of which there must be one."""
        return reduce(add, self.used.values())

    def include_excluded(self) -> SufficientStatistics:
        """Return the statistics with the excluded rows included."""
        used = _merge_sums(self.used, self.excluded, 1)
        return SufficientStatistics(
            used, {}, Counter({RowStatus.USED: sum(sums.n for sums in used.values())})
        )

    def add_statistics(self, other: SufficientStatistics, sign: int = 1) -> SufficientStatistics:
        return SufficientStatistics(
            _merge_sums(self.used, other.used, sign),
            _merge_sums(self.excluded, other.excluded, sign),
            self.statuses + other.statuses if sign > 0 else self.statuses - other.statuses,
            self.added_by_mouse + sign * other.added_by_mouse,
            self.moved_by_mouse + sign * other.moved_by_mouse,
        )

    def apply_diff(
        self, diff: TableDiff, model: ResolvedModel, progress: Progress
    ) -> SufficientStatistics:
        """Return the statistics of `diff.new`, given that these are those of `diff.old`."""
        total, completed_count = self, 0
        for table, rows, sign in ((diff.old, diff.removed, -1), (diff.new, diff.added, 1)):
            for start in range(0, len(rows), BLOCK_ROWS):
                progress((completed_count + start) / len(diff))
                block = table.take_rows(rows[start : start + BLOCK_ROWS])
                total = total.add_statistics(
                    _compute_block_statistics(block, table.columns, model), sign
                )
                _validate_group_count(total, table, model)
            completed_count += len(rows)
        return total


def compute_statistics(
    table: Table, model: ResolvedModel, cache: AnalysisCache, progress: Progress = ignore_progress
) -> SufficientStatistics:
    group_count = 1
    if model.group_column is not None and table.blocks:
        group_count = len(table.blocks[0].cells[model.group_column].first_rows)
    total = SufficientStatistics()
    for start, block in table.iterate_batches(progress, group_count):
        part = get_block_statistics(block, table.columns, model, cache)
        total = total.add_statistics(part) if start else part
        _validate_group_count(total, table, model)
    return total


def get_block_statistics(
    block: Block, columns: Columns, model: ResolvedModel, cache: AnalysisCache
) -> SufficientStatistics:
    """Return the statistics of `block`, cached for one model at a time.

    A block that lies wholly inside or outside of the fit range stays valid while the range moves.
    """
    if len(block) < _MIN_CACHED_ROWS:
        return _compute_block_statistics(block, columns, model)
    x_range, starts = model.x_range, model.group_starts
    if x_range is not None:
        (low, high), (start, end) = block.cells[model.x[0]].extent, x_range
        if start <= low and high <= end:
            x_range = None
        elif high < start or end < low:
            x_range, starts = (math.inf, math.inf), ()
    key = columns, model.statistics_key._replace(x_range=x_range, group_starts=starts)
    if (cached := cache.statistics.get(block)) is not None and cached[0] == key:
        return cast("SufficientStatistics", cached[1])
    statistics = _compute_block_statistics(block, columns, model)
    if is_cacheable(statistics, model):
        cache.statistics[block] = key, statistics
    return statistics


def is_cacheable(statistics: SufficientStatistics, model: ResolvedModel) -> bool:
    """Return whether the `statistics` of one block are small enough to keep."""
    return (
        len(statistics.used) < 2 * GROUPS_PER_BLOCK
        and len(statistics.used) * model.term_count**2 <= _MAX_CACHED_SUMS
    )


def _compute_block_statistics(
    block: Block, columns: Columns, model: ResolvedModel
) -> SufficientStatistics:
    observations = read_observations(block, columns, model)
    statuses = Counter({RowStatus.USED: len(observations)})
    excluded: dict[str, Sums] = {}
    if not observations.is_all_used:
        counts = np.bincount(observations.status).tolist()
        statuses = +Counter({RowStatus(code): count for code, count in enumerate(counts)})
        if statuses[RowStatus.EXCLUDED]:
            # Only the rows that would be used if they were included.
            is_excluded = (observations.status == RowStatus.EXCLUDED).reshape(len(block), -1)
            rows = is_excluded.any(axis=1)
            candidates = read_observations(block.take_rows(rows).without_marks(), columns, model)
            excluded = _compute_group_sums(
                candidates.take_rows(is_excluded[rows].ravel()).used, columns, model
            )
    added = moved = 0
    if block.has_flags:
        added = int(np.count_nonzero(block.flags & ADDED_BY_MOUSE))
        moved = int(np.count_nonzero(block.flags & BY_MOUSE == MOVED_BY_MOUSE))
    return SufficientStatistics(
        _compute_group_sums(observations.used, columns, model), excluded, statuses, added, moved
    )


def compute_sums(observations: Observations, columns: Columns, model: ResolvedModel) -> Sums:
    """Return the sums of `observations`.

    Dates are summed in whole microseconds, which are exact.
    """
    predictors = [
        count_microseconds(u) if columns[index].column_type is ColumnType.DATE else u
        for index, u in zip(model.x, observations.u, strict=True)
    ]
    return compute_exact_sums(predictors, observations.v, model.degree, observations.weights)


def _compute_group_sums(
    observations: Observations, columns: Columns, model: ResolvedModel
) -> dict[str, Sums]:
    groups = list(islice(observations.iterate_groups(), MAX_SERIES + 1))
    if observations.group_column is not None:
        _validate_count(len(groups), observations.group_column)
    sums: dict[str, Sums] = {}
    for name, rows in groups:
        part = compute_sums(observations.take_rows(rows) if name else observations, columns, model)
        if part.n:
            sums[name] = sums[name] + part if name in sums else part
    return sums


def _merge_sums(a: dict[str, Sums], b: dict[str, Sums], sign: int) -> dict[str, Sums]:
    merged = dict(a)
    for name, sums in b.items():
        signed = sums if sign > 0 else -sums
        merged[name] = merged[name] + signed if name in merged else signed
        if not merged[name].n:
            del merged[name]
    return merged


def _validate_group_count(
    statistics: SufficientStatistics, table: Table, model: ResolvedModel
) -> None:
    if model.group_column is not None:
        _validate_count(
            len(statistics.used.keys() | statistics.excluded.keys()),
            table.columns[model.group_column],
        )


def _validate_count(group_count: int, column: Column) -> None:
    if group_count > MAX_SERIES:
        raise GroupCountError(
            tr(
                "“{column}” has over {max_series:,} values: too many to group by.",
                column=column.name,
                max_series=MAX_SERIES,
            )
        )


def list_group_names(
    statistics: SufficientStatistics, table: Table, column: int
) -> tuple[str, ...]:
    """Return the names of the groups in `column`, in order of first appearance."""
    names = statistics.used.keys() | statistics.excluded.keys()
    ordered: dict[str, None] = {}
    for block in table.blocks:
        if len(ordered) == len(names):
            break
        cells = block.cells[column]
        for row in cells.first_rows.tolist():
            name = cells.get_text(row) or format_cell(
                cells.values[row] + 0.0, table.columns[column].column_type
            )
            if name in names:
                ordered[name] = None
    return tuple(ordered)
