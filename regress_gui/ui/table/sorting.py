"""The order in which the table shows its rows."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, Signal

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import EXCLUDED
from regress_gui.core.data.column import ColumnId
from regress_gui.core.data.diff import compute_diff
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.sort_order import UNSORTED, SortOrder, compute_sort_keys
from regress_gui.core.data.table import Table
from regress_gui.core.regression.observations import iterate_observations, read_row_means
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS, Workspace
from regress_gui.ui.table.computed import ComputedColumn

USE = -1
ColumnKey = int | ComputedColumn
"""A column of data by its position, USE, or a column that comes from the fit."""


class SortController(QObject):
    """As in a spreadsheet, an edited row keeps its position until the next sort."""

    about_to_change = Signal()
    """A background sort is about to reorder the rows."""
    changed = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.order = UNSORTED
        self.key: ColumnKey | None = None
        self.column_id: ColumnId | None = None  # that `key` stands for, if it is a data column
        self.descending = False
        self._workspace = workspace
        self._table = workspace.document.table
        self._order_cache: list[tuple[Table, SortOrder]] = []  # so that undo needs no new sort

    def sort_by(self, key: ColumnKey | None, *, descending: bool = False) -> None:
        self.key, self.descending, self._order_cache = key, descending, []
        scene, jobs = self._workspace.scene, self._workspace.jobs
        table = scene.document.table
        self.column_id = table.get_column_id(key) if isinstance(key, int) else None
        if key is None or not len(table):
            jobs.cancel(self)
            self._apply_order(table, UNSORTED)
            return
        get_keys, is_synchronous = (
            _create_key_getter(scene, key),
            len(table) <= MAX_SYNCHRONOUS_ROWS,
        )
        jobs.start(
            self,
            lambda progress: SortOrder.from_keys(get_keys(progress), descending=descending),
            lambda order: self._apply_order(table, order, announce=not is_synchronous),
            label=tr("Sorting"),
            is_synchronous=is_synchronous,
        )

    def sync_with_document(self) -> None:
        """Update the order after a change of the document."""
        old, new = self._table, self._workspace.document.table
        self._table = new
        if self.key is None or old is new:
            return
        if self.column_id is not None:
            self.key = new.get_column_index(self.column_id)
        if self.key is None:
            self.sort_by(None)
        elif len(new) != len(old):
            cached_order = next((order for table, order in self._order_cache if table is new), None)
            if cached_order is None and (diff := compute_diff(old, new)) is not None:
                cached_order = self.order.apply_diff(diff)
            self._order_cache = [*self._order_cache[-20:], (old, self.order)]
            self.order = cached_order or UNSORTED
            if cached_order is None:
                self.sort_by(self.key, descending=self.descending)

    def _apply_order(self, table: Table, order: SortOrder, *, announce: bool = False) -> None:
        if announce:
            self.about_to_change.emit()
        self._table, self.order = table, order
        self.sync_with_document()
        self.changed.emit()


def _create_key_getter(scene: Scene, key: ColumnKey) -> Callable[[Progress], FloatArray]:
    table = scene.table
    if isinstance(key, ComputedColumn):
        return lambda progress: np.concatenate(
            [
                key.compute(scene, observations)
                for observations in iterate_observations(
                    table, scene.model, progress, read_row_means
                )
            ]
        )
    if key == USE:
        return lambda _: -1.0 * np.concatenate([block.flags & EXCLUDED for block in table.blocks])
    return lambda _: compute_sort_keys(table, key)
