"""Row-level differences between two tables, found by comparing blocks by identity.

Sums, density images and sort orders are updated by subtracting the removed rows and adding the new
ones, so the cost of an edit does not grow with the table.
"""

from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary, ref

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS, Mask, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS, Block
from regress_gui.core.data.table import Table

_MAX_BLOCKS = 6
_deletions: WeakKeyDictionary[Table, tuple[ref[Table], RowIndices]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class TableDiff:
    """Rows `removed` from `old` and `added` to `new`, ascending. A changed row is in both."""

    old: Table
    new: Table
    removed: RowIndices
    added: RowIndices

    def __len__(self) -> int:
        return len(self.removed) + len(self.added)

    @property
    def shifts_rows(self) -> bool:
        """Whether any unchanged row has a new index."""
        common_length = min(len(self.old), len(self.new))
        return not np.array_equal(
            self.removed[self.removed < common_length], self.added[self.added < common_length]
        )

    def map_rows(self, rows: RowIndices) -> RowIndices:
        """Map old row indices to new ones; -1 for rows that were removed or changed."""
        removed_before = _count_below(self.removed, rows)
        new_rows = rows - removed_before
        new_rows += _count_below(self.added - np.arange(len(self.added)) - 1, new_rows)
        new_rows[_count_below(self.removed - 1, rows) > removed_before] = -1
        return new_rows


def _count_below(ascending: RowIndices, limits: RowIndices) -> RowIndices | Mask:
    """Count the values below each limit.

    For one value, comparing is ten times faster than searching.
    """
    if len(ascending) > 1:
        return ascending.searchsorted(limits)
    return limits > ascending[0] if len(ascending) else np.zeros(len(limits), bool)


@lru_cache(maxsize=1)  # every view requests the same diff
def compute_diff(old: Table, new: Table) -> TableDiff | None:
    """Return the diff, or None if the columns differ or recomputing is faster."""
    if old is new:
        return TableDiff(old, new, NO_ROWS, NO_ROWS)
    if not _have_same_columns(old, new):
        return None
    removed_blocks, added_blocks = set(old.blocks), set(new.blocks)
    removed_blocks, added_blocks = removed_blocks - added_blocks, added_blocks - removed_blocks
    if len(removed_blocks) + len(added_blocks) > _MAX_BLOCKS:
        return None
    removed, added = [NO_ROWS], [NO_ROWS]
    old_runs, new_runs = (
        _group_block_indices(old, removed_blocks),
        _group_block_indices(new, added_blocks),
    )
    for position in sorted(old_runs.keys() | new_runs.keys()):
        before, after = old_runs.get(position, []), new_runs.get(position, [])
        removed_rows, added_rows = _find_changed_rows(
            [old.blocks[i] for i in before], [new.blocks[i] for i in after]
        )
        removed.append(removed_rows + (old.starts[before[0]] if before else 0))
        added.append(added_rows + (new.starts[after[0]] if after else 0))
    diff = TableDiff(old, new, np.concatenate(removed), np.concatenate(added))
    return diff if len(diff) <= 2 * BLOCK_ROWS else None


def record_deletion(old: Table, new: Table, rows: RowIndices) -> None:
    """Note that `new` is `old` without `rows`, which would be slow to find out by comparing."""
    if len(rows) > 1:
        _deletions[new] = ref(old), rows


def compute_bulk_diff(old: Table, new: Table) -> TableDiff | None:
    """Return the diff of rows deleted from, or changed in place in, any number of blocks."""
    if (deletion := _deletions.get(new)) is not None and deletion[0]() is old:
        rows = deletion[1]
        return TableDiff(old, new, rows, NO_ROWS) if 2 * len(rows) < len(new) else None
    if not _have_same_columns(old, new) or not np.array_equal(old.starts, new.starts):
        return None
    pairs = zip(old.blocks, new.blocks, old.starts.tolist(), strict=False)
    parts = [np.flatnonzero(_compare_blocks(a, b)) + start for a, b, start in pairs if a is not b]
    rows = np.concatenate([NO_ROWS, *parts])
    return TableDiff(old, new, rows, rows) if 3 * len(rows) < len(new) else None


def _have_same_columns(old: Table, new: Table) -> bool:
    return [(c.column_type, c.formula) for c in old.columns] == [
        (c.column_type, c.formula) for c in new.columns
    ]


def _group_block_indices(table: Table, blocks: set[Block]) -> dict[int, list[int]]:
    """Group the indices of `blocks` by the number of shared blocks that precede them."""
    runs: dict[int, list[int]] = {}
    for count, index in enumerate(sorted(map(table.blocks.index, blocks))):
        runs.setdefault(index - count, []).append(index)
    return runs


def _find_changed_rows(before: list[Block], after: list[Block]) -> tuple[RowIndices, RowIndices]:
    if not before or not after:
        return np.arange(sum(map(len, before))), np.arange(sum(map(len, after)))
    old, new = Block.concatenate(before), Block.concatenate(after)
    if len(old) == len(new):
        rows = np.flatnonzero(_compare_blocks(old, new))
        return rows, rows
    common_length = min(len(old), len(new))
    head = _find_first_true(
        _compare_blocks(old.take_rows(slice(common_length)), new.take_rows(slice(common_length)))
    )
    remaining_count = common_length - head
    tails = (block.take_rows(slice(len(block) - remaining_count, None)) for block in (old, new))
    tail = _find_first_true(_compare_blocks(*tails)[::-1])
    return np.arange(head, len(old) - tail), np.arange(head, len(new) - tail)


def _find_first_true(mask: Mask) -> int:
    return int(mask.argmax()) if mask.any() else len(mask)


def _compare_blocks(old: Block, new: Block) -> Mask:
    changed: Mask = old.flags != new.flags
    for a, b in zip(old.cells, new.cells, strict=True):
        if a is not b:
            changed |= a.find_differences(b)
    return changed
