"""Order statistics of the slopes between all pairs of points, without listing the pairs.

Sort the points by y − m x. A pair changes places just as m passes its slope, so the pairs with
slopes between two values of m are the inversions between two orders. Those can be counted, and
drawn at random, in n log n steps. Each round of draws narrows the range by a factor of about √n,
until few enough are left to list (Matoušek 1991; Dillencourt, Mount and Netanyahu 1992).
"""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, product
from typing import Any
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.sorting import compute_sort_order
from regress_gui.core.estimators.inversions import Permutation, count_inversions, iterate_inversions
from regress_gui.core.regression.double_double import add_exactly, multiply_exactly

_MIN_SAMPLE_SIZE, _MAX_SAMPLE_SIZE = 8_000, 2_000_000
_MIN_THREADED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class _Cut:
    """The points in order of y − slope × x, and the number of pairs with a lesser slope."""

    slope: float
    order: Permutation
    lower_count: int


@dataclass(frozen=True, eq=False)
class _Bracket:
    """Two cuts, and the requested `ranks` whose slopes lie between them."""

    low: _Cut
    high: _Cut
    ranks: list[int]

    def split_at(self, cuts: Iterable[_Cut]) -> Iterator[_Bracket]:
        """Yield the parts between the ascending `cuts` that hold a rank."""
        for low, high in pairwise([self.low, *cuts, self.high]):
            if ranks := [r for r in self.ranks if low.lower_count <= r < high.lower_count]:
                yield _Bracket(low, high, ranks)


class PairSlopes:
    """Pairs with equal x have no slope. `check_cancelled` is called often and may raise."""

    def __init__(self, x: FloatArray, y: FloatArray, check_cancelled: Callable[[], None]) -> None:
        order = compute_sort_order(x, y.take)
        x_exponent, y_exponent = (math.frexp(np.abs(values).max())[1] for values in (x, y))
        self._x, self._y = np.ldexp(x[order], -x_exponent), np.ldexp(y[order], -y_exponent)
        self._exponent = y_exponent - x_exponent
        self._check_cancelled = check_cancelled
        self._sample_size = min(max(2 * len(x), _MIN_SAMPLE_SIZE), _MAX_SAMPLE_SIZE)
        ties = np.unique_counts(self._x).counts
        self.pair_count = (len(x) ** 2 - int(ties @ ties)) // 2

    def select_slopes(self, ranks: list[int]) -> list[float]:
        """Return the slopes with the zero-based `ranks`."""
        indices = np.arange(len(self._x), dtype=np.int32)
        first = _Cut(-math.inf, indices, 0)
        last = _Cut(math.inf, compute_sort_order(-self._x).astype(np.int32), self.pair_count)
        brackets, slope_by_rank = [_Bracket(first, last, ranks)], dict[int, float]()
        with ThreadPoolExecutor(2) as executor:
            map_items: Any = executor.map if len(indices) >= _MIN_THREADED_ROWS else map
            while brackets:
                narrower: list[_Bracket] = []
                results = list(map_items(self._search_bracket, brackets))
                cuts = map_items(self._create_cut, [m for _, bounds in results for m in bounds])
                for bracket, (slopes, bounds) in zip(brackets, results, strict=True):
                    slope_by_rank |= slopes
                    if not slopes:
                        narrower += bracket.split_at(islice(cuts, len(bounds)))
                brackets = narrower
        with np.errstate(over="ignore"):
            return [float(np.ldexp(slope_by_rank[rank], self._exponent)) for rank in ranks]

    def count_below(self, slope: float) -> int:
        """Return the number of pairs with a lesser slope."""
        return self._create_cut(
            float(np.ldexp(slope, np.clip(-self._exponent, -900, 900)))
        ).lower_count

    def _search_bracket(self, bracket: _Bracket) -> tuple[dict[int, float], list[float]]:
        """Return the slope of each rank of `bracket`, or else the slopes at which to split it."""
        low, high = bracket.low, bracket.high
        count = high.lower_count - low.lower_count
        is_exhaustive = count <= 4 * self._sample_size
        slopes = self._sample_slopes(low, high, 1 if is_exhaustive else self._sample_size / count)
        slopes.sort()
        indices = {rank: (rank - low.lower_count) * len(slopes) // count for rank in bracket.ranks}
        if is_exhaustive or high.slope - low.slope <= 4 * _compute_margin(slopes[0]):
            return {rank: float(slopes[index]) for rank, index in indices.items()}, []
        bounds = set(_iterate_bounds(slopes, list(indices.values())))
        return {}, sorted(m for m in bounds if low.slope < m < high.slope)

    def _create_cut(self, slope: float) -> _Cut:
        x, y, intercepts = self._x, self._y, np.empty_like(self._x)
        for start in range(0, len(x), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            intercepts[rows] = _compute_intercepts(x[rows], y[rows], slope)[0]
        order = compute_sort_order(
            intercepts, lambda rows: _compute_intercepts(x[rows], y[rows], slope)[1]
        ).astype(np.int32)
        del intercepts
        return _Cut(slope, order, count_inversions(order, self._check_cancelled))

    def _sample_slopes(self, low: _Cut, high: _Cut, fraction: float) -> FloatArray:
        """Return a random `fraction` of the slopes between two cuts."""
        positions = np.empty_like(high.order)
        positions[high.order] = np.arange(len(positions), dtype=np.int32)
        x, y, parts = self._x.take(low.order), self._y.take(low.order), []
        random = np.random.default_rng([low.lower_count, high.lower_count])
        for i, j in iterate_inversions(positions.take(low.order), fraction, random):
            self._check_cancelled()
            with np.errstate(over="ignore"):
                parts.append((y.take(j) - y.take(i)) / (x.take(j) - x.take(i)) + 0.0)
        return np.concatenate(parts)


def _compute_margin(slope: float) -> float:
    """Return a bound on the rounding error of `slope`."""
    return 4 * sys.float_info.epsilon * abs(float(slope)) + 1e-200


def _iterate_bounds(slopes: FloatArray, indices: list[int]) -> Iterator[float]:
    """Yield the slopes three standard errors either side of `indices` in a sorted sample.

    Overlapping ranges are merged. A tied value is bracketed on both sides, or the range could never
    shrink.
    """
    radius = 3 * math.isqrt(len(slopes)) // 2
    for index, side in product(indices, (-1, 1)):
        if any(0 < side * (other - index) <= 2 * radius for other in indices):
            continue
        pivot = float(slopes[min(max(index + side * radius, 0), len(slopes) - 1)])
        margin = _compute_margin(pivot)
        yield pivot + side * margin
        first, last = slopes.searchsorted([pivot - margin, pivot + margin])
        if last - first > 1:
            yield pivot - side * margin


def _compute_intercepts(
    x: FloatArray, y: FloatArray, slope: float
) -> tuple[FloatArray, FloatArray]:
    """Return y − slope × x in double-double precision."""
    product, product_error = multiply_exactly(np.array(-slope), x)
    total, remainder = add_exactly(y, product)
    return add_exactly(total, remainder + product_error)
