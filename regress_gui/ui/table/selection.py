"""Synchronize Qt's selection of cells with the workspace's selection of rows."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel
from PySide6.QtWidgets import QTableView

from regress_gui.core.data.arrays import RowIndices
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS
from regress_gui.ui.table.model import TableModel
from regress_gui.ui.table.painting import get_selected_ranges

_Select = QItemSelectionModel.SelectionFlag
_MAX_RUNS = 100


class SelectionSync:
    """Rows too scattered for Qt to hold are selected in the workspace alone."""

    def __init__(self, view: QTableView, cells: TableModel) -> None:
        self._view, self._cells, self._workspace = view, cells, cells.workspace
        self._is_suspended = False

    @contextmanager
    def suspend_sync(self) -> Iterator[None]:
        """Suspend synchronization in both directions."""
        before, self._is_suspended = self._is_suspended, True
        try:
            yield
        finally:
            self._is_suspended = before

    def get_blocks(self) -> list[tuple[RowIndices, range]]:
        """Return the rows and sections of each selected block."""
        return self._get_qt_blocks() or [(self._workspace.selection, range(len(self._cells.keys)))]

    def sync_to_workspace(self) -> None:
        """Copy the table's selection to the workspace."""
        if self._is_suspended:
            return
        parts = [rows for rows, _ in self._get_qt_blocks()]
        if len(parts) == 1 and (self._cells.sorting.key is None or len(parts[0]) < 2):
            rows = parts[0]
        else:
            is_selected = np.zeros(len(self._workspace.document.table), bool)
            for part in parts:
                is_selected[part] = True
            rows = np.flatnonzero(is_selected)
        with self.suspend_sync():
            self._workspace.select_rows(rows)

    def sync_from_workspace(self) -> None:
        """Copy the workspace's selection to the table."""
        if self._is_suspended:
            return
        cells, model, runs = self._cells, self._view.selectionModel(), self._find_runs()
        selection = QItemSelection()
        for top, bottom in runs if len(runs) <= _MAX_RUNS else []:
            selection.select(cells.index(top, 0), cells.index(bottom, len(cells.keys) - 1))
        with self.suspend_sync():
            if runs and not self._is_all_selected():
                current = cells.index(runs[0][0], self._choose_current_section())
                model.setCurrentIndex(current, _Select.NoUpdate)
            model.select(selection, _Select.ClearAndSelect)

    def _choose_current_section(self) -> int:
        """Return the section of a selected reading; else that of the current cell."""
        column = self._workspace.selection_column
        return max(self._view.currentIndex().column(), 1) if column is None else column + 1

    def _get_qt_blocks(self) -> list[tuple[RowIndices, range]]:
        return [
            (
                self._cells.get_rows(block.top(), block.bottom()),
                range(block.left(), block.right() + 1),
            )
            for block in get_selected_ranges(self._view)
        ]

    def _is_all_selected(self) -> bool:
        return len(self._workspace.selection) == len(self._workspace.document.table) > 1

    def _find_runs(self) -> list[tuple[int, int]]:
        """Return the first and last position of each run of selected rows."""
        rows = self._workspace.selection
        if self._is_all_selected():
            return [(0, len(rows) - 1)]
        if not 0 < len(rows) <= MAX_SYNCHRONOUS_ROWS:
            return []
        positions = np.sort(self._cells.sorting.order.to_positions(rows))
        breaks = np.flatnonzero(np.diff(positions) > 1)
        firsts, lasts = positions[[0, *breaks + 1]], positions[[*breaks, -1]]
        return list(zip(firsts.tolist(), lasts.tolist(), strict=True))
