"""Immutable blocks of rows. An edit copies the blocks that it changes and shares the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray, Mask, RowIndices

BLOCK_ROWS = 16_384

EXCLUDED = 1
ADDED_BY_MOUSE = 2
MOVED_BY_MOUSE = 4
BY_MOUSE = ADDED_BY_MOUSE | MOVED_BY_MOUSE

_ZERO_FLAGS = np.frombuffer(bytes(1 << 19), np.uint8)

Cell = float | str
"""A finite number, or text; the empty string is a blank."""

RowSelector = RowIndices | Mask | slice


def to_indexer(selector: RowSelector) -> RowIndices | slice:
    """Convert a mask to indices, which are much faster to apply to several arrays."""
    if isinstance(selector, slice):
        return selector
    return (
        np.flatnonzero(selector) if selector.dtype == bool else selector.astype(np.intp, copy=False)
    )


@dataclass(frozen=True, eq=False)
class Cells:
    """One column of one block.

    `values` is finite where a cell is a number and NaN elsewhere. A cell's text is
    `labels[codes[i]]`; `labels[0]` is always "", and `codes` is None when no cell has text. A
    number has a text only to keep its spelling, such as the label `1.10` or the flagged `6755 p`.
    `excluded` marks the cells that no fit of this column uses, whatever the flags of their rows.
    """

    values: FloatArray
    codes: NDArray[np.uint32] | None = None
    labels: tuple[str, ...] = ("",)
    excluded: Mask | None = None

    @staticmethod
    @lru_cache(maxsize=64)
    def create_blank(row_count: int) -> Cells:
        return Cells(np.broadcast_to(np.float64(math.nan), row_count))

    @staticmethod
    @lru_cache(maxsize=64)
    def repeat_label(label: str, row_count: int) -> Cells:
        """Return `row_count` cells of `label`, which take no memory."""
        blank, codes = Cells.create_blank(row_count), np.broadcast_to(np.uint32(1), row_count)
        return Cells(blank.values, codes, ("", label)) if label else blank

    @staticmethod
    def from_values(cells: Sequence[Cell]) -> Cells:
        label_codes = {"": 0}
        codes = [
            label_codes.setdefault(c, len(label_codes)) if isinstance(c, str) else 0 for c in cells
        ]
        values = np.array([math.nan if isinstance(c, str) else c for c in cells], np.float64)
        return Cells(
            values, np.array(codes, np.uint32) if len(label_codes) > 1 else None, tuple(label_codes)
        )

    @staticmethod
    def concatenate(parts: Sequence[Cells]) -> Cells:
        values = np.concatenate([part.values for part in parts])
        excluded = None
        if any(part.excluded is not None for part in parts):
            excluded = np.concatenate([part.get_excluded() for part in parts])
        if all(part.codes is None for part in parts):
            return Cells(values, excluded=excluded)
        label_codes = {"": 0}
        codes = [part._remap_codes(label_codes) for part in parts]
        return Cells(values, np.concatenate(codes), tuple(label_codes), excluded)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, row: int) -> Cell:
        value = float(self.values[row])
        return self.get_text(row) if math.isnan(value) else value

    def get_text(self, row: int) -> str:
        """Return the text at `row`, or the spelling of its number; "" if it has neither."""
        return "" if self.codes is None else self.labels[int(self.codes[row])]

    def find_blanks(self) -> Mask:
        is_nan = np.isnan(self.values)
        return is_nan if self.codes is None else is_nan & (self.codes == 0)

    def get_excluded(self) -> Mask:
        return np.zeros(len(self), np.bool_) if self.excluded is None else self.excluded

    def with_excluded(self, excluded: Mask | None) -> Cells:
        excluded = excluded if excluded is not None and excluded.any() else None
        return self if excluded is self.excluded else replace(self, excluded=excluded)

    @cached_property
    def first_rows(self) -> RowIndices:
        """The first row of each distinct cell, in ascending order."""
        keys = self.values + 0.0
        if self.codes is None:
            return np.sort(np.unique(keys, return_index=True)[1])
        unlabelled = np.flatnonzero(self.codes == 0)
        number_rows = unlabelled[np.unique(keys[unlabelled], return_index=True)[1]]
        return np.union1d(number_rows, np.unique(self.codes, return_index=True)[1])

    @cached_property
    def is_complete(self) -> bool:
        """Whether every cell is a number."""
        return not np.count_nonzero(np.isnan(self.values))

    @cached_property
    def is_ascending(self) -> bool:
        """Whether the numbers never decrease."""
        values = self.values if self.is_complete else self.values[~np.isnan(self.values)]
        return not (values[1:] < values[:-1]).any()

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The minimum and maximum value; (inf, -inf) if there is no number."""
        return (
            float(np.fmin.reduce(self.values, initial=math.inf)),
            float(np.fmax.reduce(self.values, initial=-math.inf)),
        )

    def take_rows(self, selector: RowSelector) -> Cells:
        if self.excluded is not None:
            return (
                self.with_excluded(None).take_rows(selector).with_excluded(self.excluded[selector])
            )
        if (
            self.codes is None
            and self.values.strides == (0,)
            and self is Cells.create_blank(len(self))
        ):
            return Cells.create_blank(len(self.values[selector]))
        if self.codes is None:
            return Cells(self.values[selector])
        codes = self.codes[selector]
        if len(self.labels) <= len(codes) + 1:
            return Cells(self.values[selector], codes, self.labels)
        is_used = np.zeros(len(self.labels), np.bool_)
        is_used[0] = is_used[codes] = True
        used_codes = np.flatnonzero(is_used)
        labels = tuple(map(self.labels.__getitem__, used_codes.tolist()))
        return Cells(
            self.values[selector], used_codes.searchsorted(codes).astype(np.uint32), labels
        )

    def replace_rows(self, rows: RowIndices, new_cells: Cells) -> Cells:
        """Return a copy with `new_cells` at `rows`; a single cell is broadcast."""
        values = self.values.copy()
        values[rows] = new_cells.values
        if self.codes is None and new_cells.codes is None:
            return Cells(values, excluded=self.excluded)
        label_codes = {label: code for code, label in enumerate(self.labels)}
        codes = np.zeros(len(self), np.uint32) if self.codes is None else self.codes.copy()
        codes[rows] = new_cells._remap_codes(label_codes)
        cells = Cells(values, codes, tuple(label_codes)) if codes.any() else Cells(values)
        return cells.with_excluded(self.excluded)

    def find_differences(self, other: Cells) -> Mask:
        """Return the mask of cells that differ from `other`, which has the same length."""
        changed: Mask = self.values.view(np.int64) != other.values.view(np.int64)
        if self.codes is not None or other.codes is not None:
            label_codes = {"": 0}
            changed |= self._remap_codes(label_codes) != other._remap_codes(label_codes)
        if self.excluded is not other.excluded:
            changed |= self.get_excluded() != other.get_excluded()
        return changed

    def _remap_codes(self, label_codes: dict[str, int]) -> NDArray[np.uint32]:
        """Return the codes in terms of `label_codes`, adding missing labels to it."""
        if self.codes is None:
            return np.zeros(len(self), np.uint32)
        mapping = [label_codes.setdefault(label, len(label_codes)) for label in self.labels]
        return np.array(mapping, np.uint32)[self.codes]


def _get_zero_flags(row_count: int) -> NDArray[np.uint8]:
    """Return read-only zeros, which share their memory unless they are very long."""
    return (
        _ZERO_FLAGS[:row_count] if row_count <= len(_ZERO_FLAGS) else np.zeros(row_count, np.uint8)
    )


@dataclass(frozen=True, eq=False)
class Block:
    """Rows of every column, with their flags, exclusion reasons and origins.

    The arrays are read-only by convention. A row's origin is the index of its source in the
    document, and its line there; line 0 marks a row that was entered by hand. `source_indices` is
    None if all are 0.
    """

    cells: tuple[Cells, ...]
    flags: NDArray[np.uint8]
    reasons: Cells
    lines: NDArray[np.int32]
    source_indices: NDArray[np.int32] | None = None

    @staticmethod
    def from_cells(
        cells: Sequence[Cells], lines: NDArray[np.int32] | None = None, flags: int = 0
    ) -> Block:
        row_count = len(cells[0])
        if lines is None:
            lines = np.ndarray(row_count, np.int32, bytes(4), strides=(0,))
        row_flags = np.full(row_count, flags, np.uint8) if flags else _get_zero_flags(row_count)
        return Block(tuple(cells), row_flags, Cells.create_blank(row_count), lines)

    @staticmethod
    def concatenate(parts: Sequence[Block]) -> Block:
        if len(parts) == 1:
            return parts[0]
        return Block(
            tuple(
                Cells.concatenate(column) for column in zip(*(p.cells for p in parts), strict=True)
            ),
            np.concatenate([part.flags for part in parts])
            if any(part.has_flags for part in parts)
            else _get_zero_flags(sum(map(len, parts))),
            Cells.concatenate([part.reasons for part in parts]),
            np.concatenate([part.lines for part in parts]),
            np.concatenate([part.get_source_indices() for part in parts])
            if any(part.source_indices is not None for part in parts)
            else None,
        )

    def __len__(self) -> int:
        return len(self.flags)

    def take_rows(self, selector: RowSelector) -> Block:
        selector = to_indexer(selector)
        cells = tuple(column.take_rows(selector) for column in self.cells)
        return Block(
            cells,
            self.flags[selector],
            self.reasons.take_rows(selector),
            self.lines[selector],
            None if self.source_indices is None else self.source_indices[selector],
        )

    def get_source_indices(self) -> NDArray[np.int32]:
        indices = self.source_indices
        return np.broadcast_to(np.int32(0), len(self)) if indices is None else indices

    def with_cells(self, column: int, cells: Cells) -> Block:
        return replace(self, cells=(*self.cells[:column], cells, *self.cells[column + 1 :]))

    @cached_property
    def has_flags(self) -> bool:
        return bool(np.count_nonzero(self.flags))

    @property
    def has_marks(self) -> bool:
        """Whether any row has a flag, or any cell is excluded."""
        return self.has_flags or any(cells.excluded is not None for cells in self.cells)

    def without_marks(self) -> Block:
        if not self.has_marks:
            return self
        cells = tuple(column.with_excluded(None) for column in self.cells)
        return replace(self, cells=cells, flags=np.zeros_like(self.flags))

    def get_excluded(self, column: int) -> Mask:
        """Return the mask of the rows that are excluded, as a whole or in `column`."""
        return (self.flags & EXCLUDED != 0) | self.cells[column].get_excluded()

    def split_rows(self) -> list[Block]:
        """Split into blocks of at most BLOCK_ROWS rows; an empty block gives an empty list."""
        if 0 < len(self) <= BLOCK_ROWS:
            return [self]
        return [
            self.take_rows(slice(start, start + BLOCK_ROWS))
            for start in range(0, len(self), BLOCK_ROWS)
        ]
