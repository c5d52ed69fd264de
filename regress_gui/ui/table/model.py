"""The document as a Qt item model: Use, the data, the computed columns, and a blank last row."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.block import BY_MOUSE, EXCLUDED, Block, Cells
from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.document.fits import list_responses
from regress_gui.core.document.paste import is_column_empty, paste_block
from regress_gui.core.regression.observations import RowStatus
from regress_gui.core.regression.unused_rows import describe_unused_row
from regress_gui.files.parsing.cell import (
    parse_local_cell,
    parse_local_label,
    parse_typed_cell,
)
from regress_gui.i18n.conventions import localize_number
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands import row_commands
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.computed import RESIDUAL, ComputedColumn
from regress_gui.ui.table.page import TablePage
from regress_gui.ui.table.sorting import USE, ColumnKey, SortController
from regress_gui.ui.widgets.labels import escape_tooltip

Index = QModelIndex | QPersistentModelIndex
_Role, _Flag = Qt.ItemDataRole, Qt.ItemFlag
_ROOT = QModelIndex()
_SELECTABLE = _Flag.ItemIsEnabled | _Flag.ItemIsSelectable
_CHECKABLE, _EDITABLE = _SELECTABLE | _Flag.ItemIsUserCheckable, _SELECTABLE | _Flag.ItemIsEditable


class TableModel(QAbstractTableModel):
    """Qt's rows are positions in the sorted view. `keys` identifies each of Qt's columns."""

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.sorting = SortController(self, workspace)
        self.computed: tuple[ComputedColumn, ...] = (RESIDUAL,)
        self.keys: list[ColumnKey] = []
        self._row_count = 0
        self._headers: object = None
        self._responses: frozenset[int] = frozenset()

    def sync_with_document(self) -> None:
        """Update the shape from the document. The view repaints itself, so no cell is signalled."""
        self.sorting.sync_with_document()
        document = self.workspace.document
        row_count, keys = (
            len(document.table),
            [USE, *range(len(document.table.columns)), *self.computed],
        )
        if keys != self.keys or abs(row_count - self._row_count) > 10_000:
            self.beginResetModel()
            self.keys, self._row_count = list[ColumnKey](keys), row_count
            self.endResetModel()
        elif row_count > self._row_count:
            self.beginInsertRows(_ROOT, self._row_count + 1, row_count)
            self._row_count = row_count
            self.endInsertRows()
        elif row_count < self._row_count:
            self.beginRemoveRows(_ROOT, row_count + 1, self._row_count)
            self._row_count = row_count
            self.endRemoveRows()
        if (
            headers := (document.table.columns, self.workspace.model.x, list_responses(document))
        ) != self._headers:
            self._headers, self._responses = headers, frozenset(headers[2])
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, len(keys) - 1)

    @property
    def residual_section(self) -> int:
        return len(self.keys) - len(self.computed)

    def get_rows(self, first: int, last: int) -> RowIndices:
        """Return the table rows at positions `first` to `last`, without the blank last row."""
        row_count = len(self.workspace.document.table)
        return self.sorting.order.to_rows(np.arange(first, min(last + 1, row_count)))

    def get_column(self, section: int) -> Column | None:
        columns = self.workspace.document.table.columns
        return columns[section - 1] if 0 < section <= len(columns) else None

    def is_editable(self, section: int) -> bool:
        return (column := self.get_column(section)) is not None and not column.formula

    def get_axis_role(self, section: int) -> str:
        """Return "x", "y" or ""."""
        return (
            "x"
            if section - 1 in self.workspace.model.x
            else "y"
            if section - 1 in self._responses
            else ""
        )

    def get_texts(self, page: TablePage, section: int) -> list[str]:
        key = self.keys[section]
        if not isinstance(key, ComputedColumn):
            return [""] * len(page.block) if key == USE else page.format_data(key)
        return ["…"] * len(page.block) if self.workspace.is_updating else page.format_computed(key)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._row_count + 1

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def flags(self, index: Index) -> Qt.ItemFlag:
        if index.column() == 0 and index.row() < self._row_count:
            return _CHECKABLE
        return _EDITABLE if self.is_editable(index.column()) else _SELECTABLE

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        if orientation is Qt.Orientation.Vertical:
            return next((str(row + 1) for row in self.get_rows(section, section)), "+")
        name, description = tr("Use"), tr("Untick a row to exclude it from the fit.")
        if column := self.get_column(section):
            name = column.name
            description = f"{name} = {column.formula}" if column.formula else name
            description += tr(". Click to sort, or double-click to rename.")
        elif section < len(self.keys) and isinstance(key := self.keys[section], ComputedColumn):
            name, description = key.name, key.description
        return name if role == _Role.DisplayRole else escape_tooltip(description)

    def data(self, index: Index, role: int = 0) -> Any:
        supported_roles = (
            _Role.DisplayRole,
            _Role.EditRole,
            _Role.CheckStateRole,
            _Role.ToolTipRole,
        )
        if role not in supported_roles or not len(rows := self.get_rows(index.row(), index.row())):
            return "" if role in supported_roles[:2] else None
        page, section = TablePage.from_rows(self.workspace.scene, rows), index.column()
        if role == _Role.CheckStateRole:
            is_excluded = page.block.flags[0] & EXCLUDED
            return (
                None
                if section
                else Qt.CheckState.Unchecked
                if is_excluded
                else Qt.CheckState.Checked
            )
        if (column := self.get_column(section)) is None:
            text = self.get_texts(page, section)[0]
        else:
            cells = page.block.cells[section - 1]
            text = cells.get_text(0) or format_cell(cells.values[0], column.column_type)
            if column.column_type is ColumnType.NUMBER and not isinstance(cells[0], str):
                text = localize_number(text)
        return (
            escape_tooltip(self._describe_row(page) or text) if role == _Role.ToolTipRole else text
        )

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        workspace, section = self.workspace, index.column()
        rows = self.sorting.order.to_rows(np.array([index.row()]))
        if role == _Role.CheckStateRole and index.row() < self._row_count:
            row_commands.set_rows_excluded(
                workspace, rows, is_excluded=Qt.CheckState(value) != Qt.CheckState.Checked
            )
            return True
        column, text = self.get_column(section), str(value)
        if role != _Role.EditRole or column is None or text == self.data(index, role):
            return False
        column_type = column.column_type
        if is_column_empty(workspace.document.table, section - 1):
            column_types = (column_type, ColumnType.NUMBER, ColumnType.DATE, ColumnType.TIME)
            column_type = next(
                (k for k in column_types if not isinstance(parse_local_cell(text, k), str)),
                column_type,
            )
        is_label = section - 1 == workspace.model.group_column
        cells = (
            Cells.from_values([parse_local_label(text, column_type)])
            if is_label
            else parse_typed_cell(text, column_type)
        )
        cell, block, typed_columns = (
            cells[0],
            Block.from_cells([cells]),
            [Column(column.name, column_type)],
        )
        workspace.apply_edit(
            tr("Add row")
            if index.row() == self._row_count
            else tr("Edit row {rows}", rows=rows[0] + 1),
            lambda document: paste_block(document, rows, section - 1, typed_columns, block),
            on_finished=lambda: workspace.rows_entered.emit(rows),
        )
        if cell and isinstance(cell, str) and self.get_axis_role(section):
            workspace.status_message.emit(
                tr(
                    "“{cell}” is not a {column_type}, so that row is not in the fit.",
                    cell=cell,
                    column_type=column.column_type.label,
                )
            )
        return True

    def _describe_row(self, page: TablePage) -> str:
        status = RowStatus(page.observations.status[0])
        if status is RowStatus.USED:
            return tr("Added or moved by mouse") if page.block.flags[0] & BY_MOUSE else ""
        reason = describe_unused_row(page.scene.table, page.scene.model, page.block, 0, status)
        if status is RowStatus.EXCLUDED:
            return tr("Excluded: {reason}", reason=reason) if reason else tr("Excluded")
        return tr("Not used: {reason}", reason=reason)
