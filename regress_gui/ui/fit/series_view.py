"""The results table: one row for each series. A row and its line select each other."""

import re
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QApplication, QTableView

from regress_gui.core.analysis.series import Series
from regress_gui.core.document.document import Queries
from regress_gui.core.document.ids import SeriesId
from regress_gui.i18n.messages import tr
from regress_gui.present.results.series_table import (
    DetailsByKey,
    SeriesColumn,
    Value,
    build_series_values,
    compute_series_details,
    compute_series_values,
    list_series_columns,
)
from regress_gui.present.results.summary import PENDING
from regress_gui.ui.commands.fit_commands import (
    delete_selected_fits,
    duplicate_selected_fits,
    rename_series,
    restyle_series,
)
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.fit.result_page import ResultPage
from regress_gui.ui.fit.table_exports import SERIES_TABLE, TableExport
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.painting import list_selected_rows
from regress_gui.ui.widgets.appearance import get_current_theme
from regress_gui.ui.widgets.labels import escape_tooltip
from regress_gui.ui.widgets.text_table_view import INDENT, ResultTableView, create_indent
lazy from regress_gui.files.formats.csv_writer import format_tsv

type _Index = QModelIndex | QPersistentModelIndex

_Role, _Select = Qt.ItemDataRole, QItemSelectionModel.SelectionFlag
_ROOT = QModelIndex()
_ALIGNMENT, _CHECK, _DECORATION = (
    _Role.TextAlignmentRole,
    _Role.CheckStateRole,
    _Role.DecorationRole,
)
_ROLES = frozenset(
    (_ALIGNMENT, _CHECK, _DECORATION, _Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole)
)
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter
    for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)
_MAX_NAME_WIDTH = 320
_OTHER_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_NAME_FLAGS = _OTHER_FLAGS | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable


class SeriesModel(QAbstractTableModel):
    """`rows` are the series in the order shown. Cells are formatted only when they are painted."""

    text_formatted = Signal(int, str)
    """The column and the text of a cell that is about to be shown."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.rows: list[Series] = []
        self.columns: list[SeriesColumn] = []
        self._details: DetailsByKey | None = None
        self._sort: tuple[str, bool] = "", False
        self._indices: dict[SeriesId, int] = {}
        self._texts: dict[tuple[int, int], str] = {}

    def set_details(self, details: DetailsByKey | None) -> None:
        """Set the checks and derived quantities; None marks them as pending."""
        self._details = details
        self.sync_with_workspace()

    def sync_with_workspace(self) -> None:
        workspace, (sort_key, is_descending) = self._workspace, self._sort
        rows, details = (
            list(workspace.scene.series),
            self._details if workspace.is_complete else None,
        )
        columns = list_series_columns(rows, workspace.document.table.columns, details)
        if details is None and workspace.active_fit.queries != Queries():  # so that no column jumps
            known = {column.key for column in columns}
            columns[-1:-1] = [
                replace(c, get_values=lambda _: (None, None), get_text=lambda _: PENDING)
                for c in self.columns
                if c.key not in known
            ]
        self._indices, self._texts = {item.id: index for index, item in enumerate(rows)}, {}
        for column in columns:
            if column.key == sort_key:
                rows.sort(
                    key=lambda item: _get_sort_key(
                        column.get_values(item)[0], is_descending=is_descending
                    ),
                    reverse=is_descending,
                )
        has_same_shape = len(rows) == len(self.rows) and [c.key for c in columns] == [
            c.key for c in self.columns
        ]
        if not has_same_shape:
            self.beginResetModel()
        self.rows, self.columns = rows, columns
        if not has_same_shape:
            self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sort = (
            self.columns[column].key if 0 <= column < len(self.columns) else "",
            order == Qt.SortOrder.DescendingOrder,
        )
        self.sync_with_workspace()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: _Index) -> Qt.ItemFlag:
        return _OTHER_FLAGS if index.column() else _NAME_FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is not Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        column = self.columns[section]
        if role == _DECORATION:
            return create_indent() if column.is_text else None
        return (
            column.heading
            if role == _Role.DisplayRole
            else _get_alignment(column)
            if role == _Role.TextAlignmentRole
            else None
        )

    def data(self, index: _Index, role: int = 0) -> Any:
        if role not in _ROLES:
            return None
        key = index.row(), index.column()
        item, column = self.rows[key[0]], self.columns[key[1]]
        if role == _ALIGNMENT:
            return _get_alignment(column)
        if role == _CHECK:
            return (
                None
                if key[1]
                else Qt.CheckState.Unchecked
                if item.style.is_hidden
                else Qt.CheckState.Checked
            )
        if role == _DECORATION and key[1]:
            return create_indent() if column.is_text else None
        if role == _DECORATION:
            scene = self._workspace.scene
            return QColor(
                scene.get_series_style(self._indices[item.id], get_current_theme()).colour
            )
        if role == _Role.EditRole and not key[1]:
            return item.label
        if key not in self._texts:
            self._texts[key] = column.get_text(item)
            self.text_formatted.emit(key[1], self._texts[key])
        return escape_tooltip(self._texts[key]) if role == _Role.ToolTipRole else self._texts[key]

    def setData(self, index: _Index, value: Any, role: int = _Role.EditRole) -> bool:
        item = self.rows[index.row()]
        if role == _Role.CheckStateRole:
            _toggle_hidden(self._workspace, [item])
        elif (name := str(value).strip()) != item.label:
            rename_series(self._workspace, item, name)
        return True


class SeriesView(ResultTableView):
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
            _toggle_hidden(self._workspace, self.selected_series)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, workspace = create_popup_menu(self), self._workspace
        menu.addAction(
            tr("&Hide or show\tSpace"), lambda: _toggle_hidden(workspace, self.selected_series)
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


def _toggle_hidden(workspace: Workspace, series: list[Series]) -> None:
    """Hide `series`, or show them if all are hidden."""
    is_hidden = not all(item.style.is_hidden for item in series)
    label = tr("Hide series") if is_hidden else tr("Show series")
    restyle_series(workspace, label, [item.id for item in series], is_hidden=is_hidden)


def _get_alignment(column: SeriesColumn) -> Qt.AlignmentFlag:
    return _LEFT if column.is_text else _RIGHT


def _get_sort_key(value: Value, *, is_descending: bool) -> tuple[bool, float, list[str]]:
    """Sort blanks last, and text with its numbers in numeric order."""
    if isinstance(value, str):
        return (
            (not value) != is_descending,
            0.0,
            [
                part.zfill(12) if part.isdecimal() else part
                for part in re.split(r"(\d+)", value.casefold())
            ],
        )
    return (value is None) != is_descending, value or 0.0, []
