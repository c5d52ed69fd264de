"""A sorted view of the rows. It does not modify the table, and stays stable under edits."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import NO_ROWS, FloatArray, RowIndices
from regress_gui.core.data.diff import TableDiff
from regress_gui.core.data.sorting import compute_sort_order
from regress_gui.core.data.table import Table

_Index = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class SortOrder:
    """Maps row indices to view positions and back. Rows added after the sort come last.

    `rows` and `positions` are inverse permutations as of the sort. `deleted_rows` lists the rows
    deleted since, by their indices at that time, so a deletion does not rewrite the permutations.
    """

    rows: _Index
    positions: _Index
    deleted_rows: RowIndices

    @staticmethod
    def from_keys(keys: FloatArray, *, descending: bool = False) -> SortOrder:
        """Sort stably by `keys`, with NaN last."""
        rows = compute_sort_order(-keys if descending else keys).astype(np.int32)
        positions = np.empty_like(rows)
        positions[rows] = np.arange(len(rows), dtype=np.int32)
        return SortOrder(rows, positions, NO_ROWS)

    def to_rows(self, positions: RowIndices) -> RowIndices:
        return self._map_indices(
            positions, np.sort(self.positions[self.deleted_rows]), self.rows, self.deleted_rows
        )

    def to_positions(self, rows: RowIndices) -> RowIndices:
        return self._map_indices(
            rows, self.deleted_rows, self.positions, np.sort(self.positions[self.deleted_rows])
        )

    def apply_diff(self, diff: TableDiff) -> SortOrder | None:
        """Return the order for `diff.new`, or None if rows were inserted between others."""
        if len(diff.new) >= len(diff.old):
            return None if diff.shifts_rows else self
        if len(diff.added):
            return None
        removed = diff.removed[diff.removed < self._size]
        return replace(
            self, deleted_rows=np.union1d(self.deleted_rows, _skip_gaps(removed, self.deleted_rows))
        )

    @property
    def _size(self) -> int:
        return len(self.rows) - len(self.deleted_rows)

    def _map_indices(
        self, indices: RowIndices, gaps: RowIndices, mapping: _Index, other_gaps: RowIndices
    ) -> RowIndices:
        if not self._size:
            return indices
        mapped, inside = indices.copy(), indices < self._size
        original_indices = mapping[_skip_gaps(indices[inside], gaps)]
        mapped[inside] = (
            original_indices - other_gaps.searchsorted(original_indices)
            if len(gaps)
            else original_indices
        )
        return mapped


UNSORTED = SortOrder.from_keys(np.empty(0))


def compute_sort_keys(table: Table, column: int) -> FloatArray:
    """Return keys that sort numbers first, then text alphabetically, then blanks."""
    keys, parts = table.get_values(column), [block.cells[column] for block in table.blocks]
    if all(cells.codes is None for cells in parts):
        return keys
    labels = sorted({label for cells in parts for label in cells.labels[1:]}, key=str.casefold)
    maximum = max(table.get_extent(column)[1], 1.0)
    ranks = {label: maximum * (2 + rank) for rank, label in enumerate(labels)}
    for cells, start in zip(parts, table.starts.tolist(), strict=False):
        if cells.codes is not None:
            text = np.array([np.nan, *map(ranks.__getitem__, cells.labels[1:])])[cells.codes]
            np.copyto(keys[start : start + len(cells)], text, where=np.isnan(cells.values))
    return keys


def _skip_gaps(indices: RowIndices, gaps: RowIndices) -> RowIndices:
    """Map each n in `indices` to the n-th integer from 0 that is not in the sorted `gaps`."""
    if not len(gaps):
        return indices
    return indices + (gaps - np.arange(len(gaps))).searchsorted(indices, "right")
