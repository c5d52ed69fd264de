"""The table: column headers over a tuple of immutable blocks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import NO_ROWS, FloatArray, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS, Block, Cell, Cells
from regress_gui.core.data.column import Column, ColumnId, ColumnType
from regress_gui.core.data.progress import Progress

GROUPS_PER_BLOCK = 8
_MAX_BATCH_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Table:
    """Rows are indexed from 0 in insertion order. No block is empty or longer than BLOCK_ROWS."""

    columns: tuple[Column, ...]
    blocks: tuple[Block, ...] = ()
    _extents: dict[int, tuple[float, float]] = field(default_factory=dict, init=False, repr=False)

    @staticmethod
    def from_columns(columns: Sequence[Column], values: Sequence[FloatArray | Cells]) -> Table:
        """Create a table that shares the arrays in `values` without copying them."""
        cells = [v if isinstance(v, Cells) else Cells(v) for v in values]
        return Table(tuple(columns), tuple(Block.from_cells(cells).split_rows()))

    @cached_property
    def starts(self) -> RowIndices:
        """The first row of each block, then the number of rows."""
        return np.array([0, *[len(block.flags) for block in self.blocks]], np.intp).cumsum()

    @cached_property
    def text_columns(self) -> tuple[int, ...]:
        return tuple(i for i, c in enumerate(self.columns) if c.column_type is ColumnType.TEXT)

    @cached_property
    def column_indices(self) -> dict[ColumnId, int]:
        return {column.id: index for index, column in enumerate(self.columns)}

    @cached_property
    def column_ids(self) -> dict[int, ColumnId]:
        return dict(enumerate(self.column_indices))

    def get_column_index(self, column_id: ColumnId | None) -> int | None:
        """Return None if the table has no column `column_id`."""
        return None if column_id is None else self.column_indices.get(column_id)

    def get_column_id(self, index: int | None) -> ColumnId | None:
        return None if index is None else self.column_ids.get(index)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def locate_row(self, row: int) -> tuple[int, int]:
        """Return the index of the block that holds `row`, and the row's offset in it."""
        index = int(self.starts.searchsorted(row, "right")) - 1
        return index, row - int(self.starts[index])

    def get_cell(self, row: int, column: int) -> Cell:
        index, offset = self.locate_row(row)
        return self.blocks[index].cells[column][offset]

    def partition_rows(self, rows: RowIndices) -> Iterator[tuple[int, RowIndices]]:
        """Yield the index of each block with some of the ascending `rows`, and their offsets."""
        boundaries = rows.searchsorted(self.starts)
        for index in np.flatnonzero(np.diff(boundaries)).tolist():
            yield index, rows[boundaries[index] : boundaries[index + 1]] - self.starts[index]

    def iterate_batches(
        self, progress: Progress, group_count: int = 1
    ) -> Iterator[tuple[int, Block]]:
        """Yield each block with its first row. For many groups, several blocks are joined.

        Otherwise each group would have too few rows in a block to repay the cost of a numpy call.
        """
        max_count = _MAX_BATCH_CELLS // (BLOCK_ROWS * len(self.columns))
        count = max(min(group_count // GROUPS_PER_BLOCK, max_count), 1)
        for index in range(0, len(self.blocks), count):
            progress(index / len(self.blocks))
            yield int(self.starts[index]), Block.concatenate(self.blocks[index : index + count])

    def take_rows(self, rows: RowIndices) -> Block:
        """Return `rows`, in the given order, as one block of any length."""
        if (rows[1:] < rows[:-1]).any():
            ascending, indices = np.unique(rows, return_inverse=True)
            return self.take_rows(ascending).take_rows(indices)
        parts = [
            self.blocks[index].take_rows(offsets) for index, offsets in self.partition_rows(rows)
        ]
        return (
            Block.concatenate(parts)
            if parts
            else Block.from_cells([Cells.create_blank(0)] * len(self.columns))
        )

    def map_blocks[T: np.generic](self, compute: Callable[[Block], NDArray[T]]) -> NDArray[T]:
        """Return the value that `compute` gives for each row, calling it on one block at a time."""
        return np.concatenate(list(map(compute, self.blocks or [self.take_rows(NO_ROWS)])))

    def get_values(self, column: int) -> FloatArray:
        """Return a new array of all values of `column`."""
        return self.map_blocks(lambda block: block.cells[column].values)

    def get_extent(self, column: int) -> tuple[float, float]:
        """Return the minimum and maximum of `column`; (inf, -inf) if it has no number."""
        if column not in self._extents:
            extents = [block.cells[column].extent for block in self.blocks]
            lows, highs = zip((math.inf, -math.inf), *extents, strict=True)
            self._extents[column] = min(lows), max(highs)
        return self._extents[column]

    def is_ascending(self, column: int) -> bool:
        """Return whether the numbers in `column` never decrease."""
        previous = -math.inf
        for cells in (block.cells[column] for block in self.blocks):
            low, high = cells.extent
            if low < previous or not cells.is_ascending:
                return False
            previous = max(previous, high)
        return True
