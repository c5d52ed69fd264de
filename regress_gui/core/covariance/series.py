"""The rows of a fit as a series of weighted residuals, and the orders that it may run in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.sorting import compute_sort_order
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.weights import compute_weights

_MAX_DISORDER = 0.05  # the fraction of reversals in a column that is sorted within labels
_MIN_TIED_STEPS = 10


@dataclass(frozen=True, eq=False)
class RowOrder:
    """The order of ascending `keys`, or without them, of entry. It is sorted on first use."""

    keys: FloatArray | None = None
    shuffles_ties: bool = False
    is_guess: bool = False  # nothing in the order of entry suggests this one

    @cached_property
    def indices(self) -> RowIndices | None:
        if self.keys is None:
            return None
        if not self.shuffles_ties:
            return compute_sort_order(self.keys)
        return compute_sort_order(
            self.keys, lambda rows: np.random.default_rng(0).random(len(rows))
        )

    def take_rows(self, observations: Observations, positions: RowIndices | slice) -> Observations:
        """Return the rows of `observations` at `positions` in this order."""
        return observations.take_rows(
            positions if self.indices is None else self.indices[positions]
        )

    def iterate_chunks(self, observations: Observations) -> Iterator[Observations]:
        """Yield `observations` in this order, BLOCK_ROWS at a time."""
        for start in range(0, len(observations), BLOCK_ROWS):
            yield self.take_rows(observations, slice(start, start + BLOCK_ROWS))


ENTRY_ORDER = RowOrder()


@dataclass(frozen=True, eq=False)
class ResidualSeries:
    """`basis` has the fit's orthonormal, weighted terms as rows.

    `residuals` are weighted, and in units of the residual SD.
    """

    observations: Observations
    sqrt_weights: FloatArray
    basis: FloatArray
    residuals: FloatArray

    @staticmethod
    def from_observations(observations: Observations, fit: FitResult) -> ResidualSeries:
        curve = fit.curve
        terms = np.empty((len(curve.coefficients), len(observations)))
        terms[0] = 1
        for row, term in zip(terms[1:], curve.compute_terms(observations.u), strict=True):
            row[:] = term
        basis = curve.independent_root @ terms
        residuals = observations.v - curve.offset
        residuals -= curve.coefficients @ terms
        residuals /= fit.residual_sd or 1
        if observations.weights is None:
            return ResidualSeries(observations, terms[0], basis, residuals)
        sqrt_weights = np.sqrt(compute_weights(observations, fit))
        return ResidualSeries(
            observations, sqrt_weights, basis * sqrt_weights, residuals * sqrt_weights
        )

    def take_rows(self, order: RowIndices | None) -> ResidualSeries:
        """Return the series in `order`, or itself for None."""
        if order is None:
            return self
        return ResidualSeries(
            self.observations.take_rows(order),
            self.sqrt_weights[order],
            self.basis[:, order],
            self.residuals[order],
        )

    def count_levels(self) -> int:
        """Return the number of distinct combinations of x values."""
        ascending = np.sort(self.observations.x[0])
        count = int(np.count_nonzero(ascending[1:] != ascending[:-1])) + 1
        is_decided = len(self.observations.x) == 1 or count == len(ascending)
        return count if is_decided else int(self.level_indices.max()) + 1

    @cached_property
    def level_indices(self) -> RowIndices:
        """For each row, the index of its distinct combination of x values."""
        return _rank_combinations(self.observations.x)


def list_candidate_orders(observations: Observations, design: Design) -> list[RowOrder]:
    """Return the orders in which the rows may have been measured.

    Sorting by y makes independent residuals look correlated, and sorting by a label separates
    correlated ones. The order of x undoes both.
    """
    if design.time_index is not None:
        times = observations.x[design.time_index]
        if _is_sorted_within_ties(observations.y, times[1:] == times[:-1]):
            return [RowOrder(times, shuffles_ties=True)]
        return [RowOrder(times) if (times[1:] < times[:-1]).any() else ENTRY_ORDER]
    x_disorders = list(map(_count_reversals, observations.x))
    if (order := _undo_sort_within_ties(observations, x_disorders)) is not None:
        return [order, *_list_level_orders(observations, design)]
    if not (x_disorder := min(x_disorders)) and design.model.coding is None:
        return [ENTRY_ORDER]
    limit, y_disorder = _MAX_DISORDER * len(observations), _count_reversals(observations.y)
    by_levels = _list_level_orders(observations, design)
    if y_disorder <= limit and y_disorder < x_disorder:  # ties would stay in the order of y
        return [RowOrder(observations.x[0], shuffles_ties=True), *by_levels]
    if x_disorder <= limit:
        return [ENTRY_ORDER, RowOrder(observations.x[x_disorders.index(x_disorder)]), *by_levels]
    return [ENTRY_ORDER, RowOrder(observations.x[0], is_guess=True), *by_levels]


def _list_level_orders(observations: Observations, design: Design) -> list[RowOrder]:
    """Return the order of the levels and then of the first x, if there are both."""
    coding = design.model.coding
    if coding is None or not coding.numeric_count:
        return []
    indicator_count = sum(len(levels) - 1 for levels in coding.levels)
    indicators = observations.x[coding.numeric_count :][:indicator_count]
    keys = _rank_combinations([*indicators, observations.x[0]]).astype(np.float64)
    return [RowOrder(keys, shuffles_ties=True, is_guess=True)]


def find_series_order(observations: Observations, design: Design, order_index: int) -> RowOrder:
    """Return the order of time, or for an automatic covariance, the candidate at `order_index`."""
    if design.model.covariance is not CovarianceType.AUTO and design.time_index is None:
        return ENTRY_ORDER
    orders = list_candidate_orders(observations, design)
    return orders[min(order_index, len(orders) - 1)]


def _undo_sort_within_ties(observations: Observations, x_disorders: list[int]) -> RowOrder | None:
    """Return an order that does not depend on y, if the rows are sorted by x and then by y.

    The sort may have been by some of the x columns only. An indicator of a sorted factor reverses
    once. Rows that tie in those columns take the order of the next, and else a shuffled one.
    """
    by_disorder = [
        observations.x[k] for k in sorted(range(len(x_disorders)), key=x_disorders.__getitem__)
    ]
    sorted_count = sum(disorder <= 1 for disorder in x_disorders)
    if not sorted_count and _count_reversals(observations.y) < min(x_disorders):
        return None  # sorted by y alone
    for count in sorted({sorted_count, len(by_disorder)} - {0}):
        is_tied = reduce(and_, (x[1:] == x[:-1] for x in by_disorder[:count]))
        if _is_sorted_within_ties(observations.y, is_tied):
            keys = np.append(0.0, np.cumsum(~is_tied))
            if count < len(by_disorder):
                keys = keys * len(keys) + _rank_densely(by_disorder[count])
            return RowOrder(keys, shuffles_ties=True)
    return None


def _is_sorted_within_ties(y: FloatArray, is_tied: Mask) -> bool:
    """Return whether `y` runs one way over the pairs of adjacent rows that `is_tied` marks."""
    if np.count_nonzero(is_tied) < _MIN_TIED_STEPS:
        return False
    rises, falls = (np.count_nonzero(steps & is_tied) for steps in (y[1:] > y[:-1], y[1:] < y[:-1]))
    return bool(
        rises + falls >= _MIN_TIED_STEPS and min(rises, falls) <= _MAX_DISORDER * (rises + falls)
    )


def _rank_combinations(columns: Sequence[FloatArray]) -> RowIndices:
    """Return the index of each row among the ascending distinct rows of `columns`."""
    indices = _rank_densely(columns[0])
    for values in columns[1:]:
        indices = _rank_densely(indices * float(len(values)) + _rank_densely(values))
    return indices


def _rank_densely(values: FloatArray) -> RowIndices:
    """Return the index of each value among the ascending distinct values."""
    order = compute_sort_order(values)
    ascending, ranks = values[order], np.zeros(len(values), np.intp)
    ranks[order[1:]] = (ascending[1:] != ascending[:-1]).cumsum()
    return ranks


def _count_reversals(values: FloatArray) -> int:
    """Count the steps against the more common direction; 0 for sorted values."""
    return int(
        min(np.count_nonzero(values[1:] < values[:-1]), np.count_nonzero(values[1:] > values[:-1]))
    )
