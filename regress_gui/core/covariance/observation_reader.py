"""Read the rows of one series for its covariance: a sample to choose from, or all in chunks.

Both depend on the rows alone, never on how edits have divided them into blocks.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from regress_gui.core.covariance.series import (
    ENTRY_ORDER,
    RowOrder,
    find_series_order,
    list_candidate_orders,
)
from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import (
    Observations,
    iterate_observations,
    read_row_observations,
    read_used_observations,
)

SAMPLE_ROWS = 16_384
"""With more rows, the automatic choice is made from this many, in evenly spaced runs."""

_RUN_COUNT = 32


class ObservationReader:
    """The `n` used rows of `table`, or of one group, whose `observations` are given."""

    def __init__(
        self,
        table: Table,
        design: Design,
        n: int,
        progress: Progress,
        observations: Observations | None = None,
    ) -> None:
        self.table, self._design, self._n, self._progress = table, design, n, progress
        self._observations = observations
        self._orders: dict[int, RowOrder] = {}

    def read_all(self) -> Observations:
        if self._observations is None:
            self._observations = read_used_observations(
                self.table, self._design.model, self._progress
            )
        return self._observations

    def read_sample(self) -> Observations:
        """Return runs of rows that are consecutive in the first of the candidate orders."""
        if self._n <= SAMPLE_ROWS:
            return self.read_all()
        if list_candidate_orders(self._entry_sample, self._design)[0] is ENTRY_ORDER:
            return self._entry_sample
        return self.find_order(0).take_rows(self.read_all(), _choose_runs(self._n))

    def find_order(self, order_index: int) -> RowOrder:
        """Return the order of all rows for a serial covariance; see `find_series_order`."""
        if order_index not in self._orders:
            self._orders[order_index] = (
                ENTRY_ORDER
                if self._is_in_entry_order(order_index)
                else find_series_order(self.read_all(), self._design, order_index)
            )
        return self._orders[order_index]

    def iterate_chunks(self, order: RowOrder) -> Iterator[Observations]:
        """Yield all rows in `order`, BLOCK_ROWS at a time."""
        if order is ENTRY_ORDER and self._observations is None:
            yield from _regroup_rows(part.used for part in self._iterate_blocks())
            return
        for index, chunk in enumerate(order.iterate_chunks(self.read_all())):
            self._progress(index * BLOCK_ROWS / self._n)
            yield chunk

    @cached_property
    def _entry_sample(self) -> Observations:
        model = self._design.model
        if self._observations is None and 2 * self._n >= len(self.table) * len(model.responses):
            return read_row_observations(self.table, model, _choose_runs(len(self.table))).used
        return self.read_all().take_rows(_choose_runs(self._n))

    def _is_in_entry_order(self, order_index: int) -> bool:
        """Return True if a long series needs no sorting, without copying its rows."""
        if self._n <= SAMPLE_ROWS:
            return False
        if self._design.time_index is None:
            return find_series_order(self._entry_sample, self._design, order_index) is ENTRY_ORDER
        return self.table.is_ascending(self._design.model.x[self._design.time_index])

    def _iterate_blocks(self) -> Iterator[Observations]:
        return iterate_observations(self.table, self._design.model, self._progress)


def _regroup_rows(parts: Iterator[Observations]) -> Iterator[Observations]:
    """Yield the rows of `parts` in chunks of BLOCK_ROWS; the last may be shorter."""
    pending: list[Observations] = []
    free_count = BLOCK_ROWS
    for part in parts:
        while len(part) >= free_count:
            yield Observations.concatenate([*pending, part.take_rows(slice(free_count))])
            part, pending, free_count = part.take_rows(slice(free_count, None)), [], BLOCK_ROWS
        if len(part):
            pending.append(part)
            free_count -= len(part)
    if pending:
        yield Observations.concatenate(pending)


def _choose_runs(row_count: int) -> RowIndices:
    length = min(SAMPLE_ROWS, row_count) // _RUN_COUNT
    starts = np.arange(_RUN_COUNT) * (row_count - length) // (_RUN_COUNT - 1)
    return np.asarray((starts[:, None] + np.arange(length)).ravel())
