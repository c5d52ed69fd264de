"""The results table: one row for each series. A row and its line select each other."""

from dataclasses import replace
from functools import partial
from itertools import groupby

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QApplication, QTableView

from regress_gui.core.analysis.series import Series
from regress_gui.core.document.ids import SeriesId
from regress_gui.i18n.messages import tr
from regress_gui.present.results.series_table import (
    DetailsByKey,
    build_series_values,
    compute_series_details,
    compute_series_values,
)
from regress_gui.ui.commands.fit_commands import (
    delete_selected_fits,
    duplicate_selected_fits,
)
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.fit.result_page import ResultPage
from regress_gui.ui.fit.series_model import SeriesModel, toggle_hidden
from regress_gui.ui.fit.table_exports import SERIES_TABLE, TableExport
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.painting import list_selected_rows
from regress_gui.ui.widgets.text_table_view import INDENT, StyledTableView
lazy from regress_gui.files.formats.csv_writer import format_tsv

_Select = QItemSelectionModel.SelectionFlag
_MAX_NAME_WIDTH = 320


class SeriesView(StyledTableView):
    export_requested = Signal()

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._is_syncing = workspace, False
        self._selected_keys: set[SeriesId] = set()
        self.series = SeriesModel(workspace)
        super().__init__(self.series)  # which already calls `selectionChanged`
        self.setObjectName("results")
        self.setAccessibleName(tr("Results"))
        self.setEditTriggers(
            QTableView.EditTrigger.DoubleClicked | QTableView.EditTrigger.EditKeyPressed
        )
        self.setIconSize(QSize(10, 10))
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        header.sortIndicatorChanged.connect(self._sync_with_workspace)
        self.series.modelReset.connect(self._reset_column_widths)
        self.series.text_formatted.connect(self._widen_column, Qt.ConnectionType.QueuedConnection)
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.snapshot,
            compute_series_details,
            lambda _, details: self._show_details(details),
            lambda: self._show_details(None),
        )
        workspace.changed.connect(self._sync_with_workspace)

    @property
    def selected_series(self) -> list[Series]:
        return [self.series.rows[row] for row in list_selected_rows(self)]

    def copy_selection(self) -> None:
        """Copy the selected rows if there are several, else all."""
        selected = self.selected_series
        self.copy_series(selected if len(selected) > 1 else self.series.rows)

    def copy_series(self, series: list[Series]) -> None:
        """Copy the rows of `series` at full precision."""
        table = build_series_values(series, self.series.columns)
        QApplication.clipboard().setText(format_tsv(table.columns, table.blocks[0], header=True))

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_workspace()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._is_syncing and (chosen := self.selected_series):
            current = self.series.rows[self.currentIndex().row()]
            self._selected_keys = {item.id for item in chosen}
            self._workspace.select_series(
                (current if current in chosen else chosen[0]).id,
                (item.id.fit_id for item in chosen),
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_selection()
        elif event.key() == Qt.Key.Key_Delete:
            self._delete_selected()
        elif event.key() == Qt.Key.Key_Space:
            toggle_hidden(self._workspace, self.selected_series)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, workspace = create_popup_menu(self), self._workspace
        menu.addAction(
            tr("&Hide or show\tSpace"), lambda: toggle_hidden(workspace, self.selected_series)
        )
        menu.addAction(tr("&Rename\tF2"), lambda: self.edit(self.currentIndex().siblingAtColumn(0)))
        menu.addAction(tr("D&uplicate"), lambda: duplicate_selected_fits(workspace))
        menu.addAction(tr("&Delete\tDel"), self._delete_selected)
        menu.addSeparator()
        menu.addAction(tr("&Copy"), self.copy_selection)
        menu.addAction(tr("&Export…"), self.export_requested.emit)
        menu.popup(event.globalPos())

    def _delete_selected(self) -> None:
        workspace, selected = self._workspace, self.selected_series
        if len(selected) < sum(
            item.id.fit_id in workspace.series_selection.fit_ids for item in self.series.rows
        ):
            workspace.error_reported.emit(
                tr("A group follows its rows. Hide it, or exclude its rows in the table.")
            )
        else:
            delete_selected_fits(workspace)

    def _show_details(self, details: DetailsByKey | None) -> None:
        self._is_syncing = True
        self.series.set_details(details)
        self._sync_with_workspace()

    def _sync_with_workspace(self) -> None:
        self._is_syncing, scene, fits = (
            True,
            self._workspace.scene,
            self._workspace.series_selection.fit_ids,
        )
        if self.isVisible():
            self.series.sync_with_workspace()
            active = scene.active_series.id
            if (
                active not in self._selected_keys
                or {fit_id for fit_id, _ in self._selected_keys} != fits
            ):
                self._selected_keys = {
                    item.id for item in scene.series if item.id.fit_id in fits and len(fits) > 1
                } | {active}
            self._show_selection(active)
            self.viewport().update()
        self._is_syncing = False

    def _show_selection(self, active: SeriesId) -> None:
        keys, selection = [item.id for item in self.series.rows], QItemSelection()
        for is_selected, run in groupby(
            range(len(keys)), lambda row: keys[row] in self._selected_keys
        ):
            if is_selected:
                rows = list(run)
                selection.select(self.series.index(rows[0], 0), self.series.index(rows[-1], 0))
        if {item.id for item in self.selected_series} != self._selected_keys:
            self.selectionModel().select(selection, _Select.ClearAndSelect | _Select.Rows)
        if self.currentIndex().row() != (row := keys.index(active)):
            self.selectionModel().setCurrentIndex(self.series.index(row, 0), _Select.NoUpdate)

    def _reset_column_widths(self) -> None:
        for index, column in enumerate(self.series.columns):
            self.setColumnWidth(index, self._measure_cell(index, f"{column.heading}   "))

    def _widen_column(self, index: int, text: str) -> None:
        """Widen a column to each text that it shows, so that no row needs to be formatted early."""
        if (width := self._measure_cell(index, text)) > self.columnWidth(index):
            self.setColumnWidth(index, width)

    def _measure_cell(self, index: int, text: str) -> int:
        width = self.fontMetrics().horizontalAdvance(text) + 2 * INDENT
        return width if index else min(width + 44, _MAX_NAME_WIDTH)  # with a check box and colour


class SeriesPage(ResultPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.view = SeriesView(workspace)
        self.view.export_requested.connect(lambda: self.export_requested.emit(self.create_export()))
        self.setWidget(self.view)
        self.setFocusProxy(self.view)

    def copy_tables(self) -> None:
        self.view.copy_series(self.view.series.rows)

    def create_export(self) -> TableExport:
        order = [item.id for item in self.view.series.rows]
        return replace(SERIES_TABLE, compute_values=partial(compute_series_values, order=order))
