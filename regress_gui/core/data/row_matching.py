"""Find the same rows in two tables by their values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import Mask, RowIndices
from regress_gui.core.data.block import Block

_BUCKET_COUNT = 2**20
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hash_rows(columns: Sequence[int], block: Block) -> NDArray[np.uint64]:
    """Return a hash of each row's cells in `columns`. The spelling of a number is ignored."""
    hashes = np.zeros(len(block), np.uint64)
    for cells in map(block.cells.__getitem__, columns):
        label_hashes = np.array(list(map(hash, cells.labels)), np.int64)
        keys = np.where(
            np.isnan(cells.values),
            label_hashes[0 if cells.codes is None else cells.codes],
            (cells.values + 0.0).view(np.int64),
        )
        hashes = (hashes ^ keys.view(np.uint64)) * _MULTIPLIER
        hashes ^= hashes >> np.uint64(32)
    return hashes


def match_keys(old: NDArray[np.uint64], new: NDArray[np.uint64], mask: Mask) -> RowIndices:
    """Return the index in `new` of each key of `old[mask]`, or -1. Equal keys pair in order."""
    # Sorting is slow, so it takes only the keys that share their low bits with a masked one.
    is_candidate = np.zeros(_BUCKET_COUNT, np.bool_)
    is_candidate[old[mask] % _BUCKET_COUNT] = True
    old_rows, new_rows = (np.flatnonzero(is_candidate[keys % _BUCKET_COUNT]) for keys in (old, new))
    old_order = old_rows[old[old_rows].argsort(kind="stable")]
    new_order = new_rows[new[new_rows].argsort(kind="stable")]
    old, new = old[old_order], new[new_order]
    positions = new.searchsorted(old) + np.arange(len(old)) - old.searchsorted(old)
    is_matched = positions < new.searchsorted(old, "right")
    matches = np.full(len(mask), -1, np.intp)
    matches[old_order[is_matched]] = new_order[positions[is_matched]]
    return matches[mask]
