"""The weighted sum of squares that two joined lines leave, as a function of their knot."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.sorting import compute_sort_order
from regress_gui.core.regression.result import Interval
from regress_gui.i18n.messages import tr

_MIN_X_VALUES = 4
_BISECTION_COUNT = 44


class KnotProfile:
    """The spans between adjacent t are evaluated in chunks, of which only the least SSE is kept."""

    @np.errstate(all="ignore")
    def __init__(self, t: FloatArray, v: FloatArray, weights: FloatArray | None) -> None:
        rows = _Rows.from_unsorted(t, v, weights)
        self.extent = float(rows.t[0]), float(rows.t[-1])
        is_split = _find_splits(rows.t)
        chunks = [slice(k, k + BLOCK_ROWS) for k in range(0, len(is_split), BLOCK_ROWS)]
        # Span i has row i on its left, and row i + 1 on its right.
        left, right = rows.take_rows(slice(-1)), rows.take_rows(slice(1, None))
        left_sums = _accumulate_sums([left.take_rows(c) for c in chunks], rows.t[0])
        right_sums = _accumulate_sums([right.take_rows(c) for c in chunks[::-1]], rows.t[-1])[::-1]
        total = float(np.einsum("i,i,i", rows.weights, rows.v, rows.v))
        all_sums = left_sums[-1] + rows.take_rows(slice(-1, None)).compute_products(rows.t[0])
        self.line_sse = total - float(_RunningLines.from_sums(all_sums, rows.t[0]).explained[0])

        @lru_cache(maxsize=2)
        @np.errstate(all="ignore")
        def build_spans(index: int) -> _Spans:
            chunk, (first, last) = chunks[index], rows.t[[0, -1]]
            before, after, splits = left.take_rows(chunk), right.take_rows(chunk), is_split[chunk]
            up_to = before.compute_products(first).cumsum(axis=1) + left_sums[index]
            beyond = after.compute_products(last)[:, ::-1].cumsum(axis=1)[:, ::-1]
            beyond += right_sums[index + 1]
            return _Spans.from_lines(
                (before.t[splits], after.t[splits]),
                _RunningLines.from_sums(up_to.compress(splits, axis=1), first),
                _RunningLines.from_sums(beyond.compress(splits, axis=1), last),
                total,
            )

        self._build_spans = build_spans
        self._minima = np.array(
            [build_spans(k).joined_sse.min(initial=math.inf) for k in range(len(chunks))]
        )
        steps = is_split.argmax(), len(is_split) - is_split[::-1].argmax()
        self._inner_extent = rows.t[list(steps)]

    @property
    def min_sse(self) -> float:
        return max(float(self._minima.min()), 0.0)

    def find_knot(self) -> float:
        spans = self._build_spans(int(self._minima.argmin()))
        best = int(spans.joined_sse.argmin())
        # The rows at the end of the span stay to the right of the knot.
        return min(spans.get_knot(best), math.nextafter(spans.ends[best], -math.inf))

    def find_interval(self, excess: float) -> Interval:
        """Return the least and the greatest knot that leave at most `excess` over `min_sse`."""
        limit, bounds = self.min_sse + excess, []
        for side in (0, -1):
            spans = self._build_spans(int(np.flatnonzero(self._minima <= limit)[side]))
            span = int(np.flatnonzero(spans.joined_sse <= limit)[side])
            bound = spans.bisect_span(span, float((spans.starts, spans.ends)[side][span]), limit)
            # From the second x outwards, every knot fits equally well.
            bounds.append(self.extent[side] if bound == self._inner_extent[side] else bound)
        return bounds[0], bounds[1]


@dataclass(frozen=True, eq=False)
class _Rows:
    t: FloatArray
    v: FloatArray
    weights: FloatArray

    @staticmethod
    def from_unsorted(t: FloatArray, v: FloatArray, weights: FloatArray | None) -> _Rows:
        order = compute_sort_order(t) if (t[1:] < t[:-1]).any() else slice(None)
        ones = np.broadcast_to(1.0, len(t))
        return _Rows(t[order], v[order], ones if weights is None else weights[order])

    def take_rows(self, rows: slice) -> _Rows:
        return _Rows(self.t[rows], self.v[rows], self.weights[rows])

    def compute_products(self, origin: float) -> FloatArray:
        """Return w, wt, wv, wt² and wtv as rows, with t measured from `origin`."""
        offsets, weights, v = self.t - origin, self.weights, self.v
        weighted = weights * offsets
        return np.array([weights, weighted, weights * v, weighted * offsets, weighted * v])


def _accumulate_sums(chunks: list[_Rows], origin: float) -> FloatArray:
    """Return the sums of products before each of `chunks` and after the last, each as a column."""
    sums = [chunk.compute_products(origin).sum(axis=1, keepdims=True) for chunk in chunks]
    return np.cumsum([np.zeros_like(sums[0]), *sums], axis=0)


def _find_splits(t: FloatArray) -> Mask:
    """Mark the spans of the ascending `t` that have two distinct values on each side."""
    is_split = t[1:] > t[:-1]
    if np.count_nonzero(is_split) + 1 < _MIN_X_VALUES:
        raise Refusal(
            tr(
                "Two segments need at least {min_x_values} distinct x values.",
                min_x_values=_MIN_X_VALUES,
            )
        )
    is_split[[is_split.argmax(), -1 - is_split[::-1].argmax()]] = False
    return is_split


@dataclass(frozen=True, eq=False)
class _Spans:
    """Each span between adjacent t has separate lines to its `left` and `right`.

    Joining them at a knot adds to their sum of squares, least so at `fractions` of the way along
    the span.
    """

    starts: FloatArray
    ends: FloatArray
    left: _RunningLines
    right: _RunningLines
    fractions: FloatArray
    separate_sse: FloatArray
    joined_sse: FloatArray

    @staticmethod
    def from_lines(
        ends: tuple[FloatArray, FloatArray], left: _RunningLines, right: _RunningLines, total: float
    ) -> _Spans:
        """`total` is the weighted sum of the squares of all v."""
        gaps, costs = zip(*(_join_lines(left, right, end) for end in ends), strict=True)
        is_crossing = gaps[0] * gaps[1] < 0
        fractions = np.where(is_crossing, gaps[0] / (gaps[0] - gaps[1]), costs[1] < costs[0])
        separate = total - left.explained - right.explained
        joined = separate + np.where(is_crossing, 0, np.minimum(*costs))
        joined[~np.isfinite(joined)] = math.inf
        return _Spans(*ends, left, right, fractions, separate, joined)

    def get_knot(self, span: int) -> float:
        return float(
            self.starts[span] + self.fractions[span] * (self.ends[span] - self.starts[span])
        )

    def bisect_span(self, span: int, outer: float, limit: float) -> float:
        """Return the knot nearest to `outer`, an end of `span`, that leaves at most `limit`."""
        left, right = self.left.take_line(span), self.right.take_line(span)
        inner, knot = self.get_knot(span), outer
        for _ in range(_BISECTION_COUNT):
            if self.separate_sse[span] + _join_lines(left, right, np.array(knot))[1] <= limit:
                inner = knot
            else:
                outer = knot
            knot = inner / 2 + outer / 2
        return inner


def _join_lines(
    left: _RunningLines, right: _RunningLines, knots: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the gap between the lines at `knots`, and what closing it adds to their SSE."""
    gaps = left.evaluate_at(knots) - right.evaluate_at(knots)
    return gaps, gaps**2 / (left.compute_variance(knots) + right.compute_variance(knots))


@dataclass(frozen=True)
class _RunningLines:
    """The least-squares lines of the first rows, for each of several row counts."""

    weight: FloatArray
    mean_t: FloatArray
    mean_v: FloatArray
    sum_tt: FloatArray
    slope: FloatArray

    @staticmethod
    def from_sums(sums: FloatArray, origin: float) -> _RunningLines:
        """`sums` has a column for each line: the sums of its products about `origin`."""
        weight, sum_t, sum_v, sum_tt, sum_tv = sums
        mean = sum_t / weight
        sum_tt = sum_tt - mean * sum_t
        return _RunningLines(
            weight, mean + origin, sum_v / weight, sum_tt, (sum_tv - mean * sum_v) / sum_tt
        )

    def take_line(self, index: int) -> _RunningLines:
        return _RunningLines(*(values[index] for values in vars(self).values()))

    @property
    def explained(self) -> FloatArray:
        return self.weight * self.mean_v**2 + self.sum_tt * self.slope**2

    def evaluate_at(self, t: FloatArray) -> FloatArray:
        return self.mean_v + self.slope * (t - self.mean_t)

    def compute_variance(self, t: FloatArray) -> FloatArray:
        return 1 / self.weight + (t - self.mean_t) ** 2 / self.sum_tt
