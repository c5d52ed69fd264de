"""A stable argsort that is several times faster than numpy's on long arrays.

numpy sorts integers much faster than it finds a sort order, so each value's leading bits are packed
with its index into one integer. Only values whose leading bits are equal need a second sort.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS

_MIN_PACKED_LENGTH = 1_000
_MAX_INT64 = np.iinfo(np.int64).max


def compute_sort_order(
    values: FloatArray, get_tie_breaks: Callable[[RowIndices], FloatArray] | None = None
) -> RowIndices:
    """Return the indices that sort `values`, with NaN last.

    Equal values keep their order, or take that of `get_tie_breaks(indices)`.
    """
    if get_tie_breaks is None and len(values) < _MIN_PACKED_LENGTH:
        return values.argsort(kind="stable")
    if (values[1:] > values[:-1]).all():
        return np.arange(len(values))
    index_mask = (1 << (len(values) - 1).bit_length()) - 1
    keys = _pack_keys(values, index_mask.bit_length())
    keys.sort()
    is_tied = np.zeros(len(keys) + 1, np.bool_)
    for start in range(0, len(keys), BLOCK_ROWS):
        part = keys[start : start + BLOCK_ROWS + 1]
        is_tied[start + 1 : start + len(part)] = part[1:] ^ part[:-1] <= index_mask
    keys &= index_mask
    order, is_tied = keys.view(np.intp), is_tied[1:] | is_tied[:-1]
    indices = order[is_tied]
    if get_tie_breaks is not None and len(indices):
        indices = indices[compute_sort_order(get_tie_breaks(indices))]
        order[is_tied] = indices[compute_sort_order(values[indices])]
    elif not ((tied := values[indices])[1:] >= tied[:-1]).all():
        order[is_tied] = indices[tied.argsort(kind="stable")]
    return order


def _pack_keys(values: FloatArray, index_bits: int) -> NDArray[np.uint64]:
    """Return integers that ascend with `values`, each with its index in the low `index_bits`."""
    keys = (values + 0.0).view(np.int64)  # the addition turns −0 into 0
    starts = range(0, len(keys), BLOCK_ROWS)
    for start in starts:
        part = keys[start : start + BLOCK_ROWS]
        part ^= part >> 63 & _MAX_INT64
        part[np.isnan(values[start : start + BLOCK_ROWS])] = _MAX_INT64
    low, high = int(keys.min()), int(keys.max())
    shift = max((high - low).bit_length() + index_bits - 64, 0)
    packed = keys.view(np.uint64)
    for start in starts:
        indices = np.arange(start, min(start + BLOCK_ROWS, len(keys)), dtype=np.uint64)
        leading_bits = packed[start : start + BLOCK_ROWS] - low % 2**64 >> shift
        packed[start : start + BLOCK_ROWS] = leading_bits << index_bits | indices
    return packed
