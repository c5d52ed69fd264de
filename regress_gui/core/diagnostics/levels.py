"""Sums at each distinct value of x, for the lack-of-fit test."""

import numpy as np

from regress_gui.core.data.arrays import FloatArray, RowIndices

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplicative hash
_MAX_HASH_BITS = 20


class LevelSums:
    """Σw and Σwe at each distinct row of x, accumulated block by block.

    Sorting every block would cost more than the fit, so a direct-mapped hash table caches each
    level's index, and only cache misses are looked up in a dict.
    """

    def __init__(self, column_count: int, row_count: int) -> None:
        bits = min(row_count.bit_length() + 2, _MAX_HASH_BITS)
        self._shift = np.uint64(64 - bits)
        self._hash_table = np.zeros(1 << bits, np.int32)
        self._index_by_level: dict[tuple[float, ...], int] = {}
        self._x = np.zeros((column_count, 0))
        self.sum_w, self.sum_we = np.zeros(0), np.zeros(0)

    def __len__(self) -> int:
        return len(self._index_by_level)

    def add_rows(self, x: tuple[FloatArray, ...], w: FloatArray, we: FloatArray) -> None:
        level_indices = self._find_levels(x)
        self.sum_w = _accumulate_sums(self.sum_w, level_indices, w, len(self))
        self.sum_we = _accumulate_sums(self.sum_we, level_indices, we, len(self))

    def _find_levels(self, x: tuple[FloatArray, ...]) -> RowIndices:
        hashes = np.zeros(len(x[0]), np.uint64)
        for values in x:
            hashes ^= values.view(np.uint64)
            hashes *= _HASH_MULTIPLIER
        slots = (hashes >> self._shift).view(np.int64)
        level_indices = self._hash_table.take(slots).astype(np.intp)
        is_miss = np.full(len(level_indices), not self._index_by_level)
        for level_values, values in zip(self._x, x, strict=True) if self._index_by_level else ():
            is_miss |= level_values.take(level_indices) != values
        if len(missed := np.flatnonzero(is_miss)):
            index_by_level = self._index_by_level
            rows = zip(*(values[missed].tolist() for values in x), strict=True)
            level_indices[missed] = [
                index_by_level.setdefault(row, len(index_by_level)) for row in rows
            ]
            self._hash_table[slots[missed]] = level_indices[missed]
            if added_count := len(index_by_level) - self._x.shape[1]:
                self._x = np.hstack([self._x, np.empty((len(x), added_count))])
                self._x[:, level_indices[missed]] = [values[missed] for values in x]
        return level_indices


def _accumulate_sums(
    totals: FloatArray, level_indices: RowIndices, values: FloatArray, count: int
) -> FloatArray:
    sums = np.bincount(level_indices, values, count).astype(np.float64, copy=False)
    sums[: len(totals)] += totals
    return sums
