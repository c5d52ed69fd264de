"""The item model of the results table: one row for each series, sorted by any column."""

import re
from dataclasses import replace
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor

from regress_gui.core.analysis.series import Series
from regress_gui.core.document.document import Queries
from regress_gui.core.document.ids import SeriesId
from regress_gui.i18n.messages import tr
from regress_gui.present.results.series_table import (
    DetailsByKey,
    SeriesColumn,
    Value,
    list_series_columns,
)
from regress_gui.present.results.summary import PENDING
from regress_gui.ui.commands.fit_commands import (
    rename_series,
    restyle_series,
)
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import get_current_theme
from regress_gui.ui.widgets.labels import escape_tooltip
from regress_gui.ui.widgets.text_table_view import (
    ALIGN_LEFT,
    ALIGN_RIGHT,
    create_indent,
)

type _Index = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ALIGNMENT, _CHECK, _DECORATION = (
    _Role.TextAlignmentRole,
    _Role.CheckStateRole,
    _Role.DecorationRole,
)
_ROLES = frozenset(
    (_ALIGNMENT, _CHECK, _DECORATION, _Role.DisplayRole, _Role.EditRole, _Role.ToolTipRole)
)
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
            toggle_hidden(self._workspace, [item])
        elif (name := str(value).strip()) != item.label:
            rename_series(self._workspace, item, name)
        return True


def toggle_hidden(workspace: Workspace, series: list[Series]) -> None:
    """Hide `series`, or show them if all are hidden."""
    is_hidden = not all(item.style.is_hidden for item in series)
    label = tr("Hide series") if is_hidden else tr("Show series")
    restyle_series(workspace, label, [item.id for item in series], is_hidden=is_hidden)


def _get_alignment(column: SeriesColumn) -> Qt.AlignmentFlag:
    return ALIGN_LEFT if column.is_text else ALIGN_RIGHT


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
