"""Count, list and sample the inversions of a permutation p: the pairs i < j with p[i] > p[j]."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import RowIndices

Permutation = NDArray[np.int32]

_LEAF_LENGTH = 16
_BATCH_SIZE = 1 << 16


def count_inversions(permutation: Permutation, check_cancelled: Callable[[], None]) -> int:
    """Count as a merge sort does: those between two halves follow from where sorting puts one."""
    n, length = len(permutation), _LEAF_LENGTH
    # Twice each value, which leaves a bit to mark the second half. The padding ascends.
    keys = np.arange(0, 2 * max(1 << (n - 1).bit_length(), length), 2, dtype=np.int32)
    keys[:n] = 2 * permutation
    leaves = keys[: n + -n % length].reshape(-1, length).T.copy()
    count = sum(int(np.count_nonzero(leaves[:-lag] > leaves[lag:])) for lag in range(1, length))
    del leaves
    while length < n:
        check_cancelled()
        rows = keys[: n + -n % (2 * length)].reshape(-1, 2 * length)
        rows[:, :length] &= -2
        rows[:, length:] |= 1
        rows.sort()
        position_sum = int(np.einsum("ij,j->", rows & 1, np.arange(2 * length)))
        count += len(rows) * (length * (3 * length - 1) // 2) - position_sum
        length *= 2
    return count


def iterate_inversions(
    permutation: Permutation, fraction: float, random: np.random.Generator
) -> Iterator[tuple[RowIndices, RowIndices]]:
    """Yield the two positions of each inversion with probability `fraction`, in batches.

    Of an inverted pair, one moves towards the other by over half their distance. So the candidates
    of a position lie within twice its displacement, and at least a quarter of all candidates are
    inversions (Diaconis and Graham 1977).
    """
    displacements = permutation - np.arange(len(permutation), dtype=np.int32)
    ends = np.maximum(2 * np.abs(displacements) - 1, 0).cumsum(dtype=np.int64)
    total = int(ends[-1])
    draw_count = total if fraction >= 1 else math.ceil(total * fraction)
    for start in range(0, draw_count, _BATCH_SIZE):
        candidates = np.arange(start, min(start + _BATCH_SIZE, draw_count))
        if draw_count < total:  # one from each of `draw_count` equal strata
            positions = (candidates + random.random(len(candidates))) * (total / draw_count)
            candidates = np.minimum(positions.astype(np.int64), total - 1)
        first, last = ends.searchsorted(candidates[[0, -1]], "right").tolist()
        counts = np.diff(candidates.searchsorted(ends[first : last + 1]), prepend=0)
        owners = np.repeat(np.arange(first, last + 1), counts)
        own = displacements.take(owners)
        steps = (ends.take(owners) - candidates) * np.sign(own)
        partners = (owners + steps).clip(0, len(permutation) - 1)
        other, is_forward = displacements.take(partners), own > 0
        is_inverted = (own - other > steps) == is_forward
        is_owned = ((own + other >= 0) == is_forward) & (partners == owners + steps)
        accepted = np.flatnonzero(is_inverted & is_owned)
        yield owners.take(accepted), partners.take(accepted)
