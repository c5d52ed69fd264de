"""The context menu of a column header."""

from PySide6.QtWidgets import QMenu, QWidget

from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.document.fits import list_responses
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands import column_commands
from regress_gui.ui.commands.fit_commands import (
    choose_x,
    choose_y,
    extend_responses,
    is_marked_categorical,
    toggle_categorical,
    toggle_response,
)
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.table.filter_menu import fill_filter_menu
from regress_gui.ui.table.model import TableModel


def fill_header_menu(menu: QMenu, parent: QWidget, cells: TableModel, section: int) -> None:
    workspace, sorting = cells.workspace, cells.sorting
    column, index, key = cells.get_column(section), section - 1, cells.keys[section]
    if column is not None:
        _add_model_actions(menu, workspace, column, index)
    menu.addAction(tr("Sort &ascending"), lambda: sorting.sort_by(key))
    menu.addAction(tr("Sort d&escending"), lambda: sorting.sort_by(key, descending=True))
    menu.addAction(tr("Clear s&ort"), lambda: sorting.sort_by(None)).setEnabled(
        sorting.key is not None
    )
    menu.addSeparator()
    if column is not None:
        title = tr("Edit &name or formula…") if column.formula else tr("Re&name…")
        menu.addAction(title, lambda: column_commands.edit_column(workspace, parent, index))
        if column.column_type is ColumnType.NUMBER:
            menu.addAction(
                tr("Decimal &places…"),
                lambda: column_commands.edit_decimals(workspace, parent, index),
            )
        menu.addAction(
            tr("&Delete column"), lambda: column_commands.delete_column(workspace, index)
        )
    menu.addAction(tr("Add &column…"), lambda: column_commands.add_column(workspace, parent))
    menu.addAction(
        tr("Add &formula column…"),
        lambda: column_commands.add_column(workspace, parent, by_formula=True),
    )


def _add_model_actions(menu: QMenu, workspace: Workspace, column: Column, index: int) -> None:
    """Add the actions that give `column`, at `index`, a role in the model."""
    model, is_text = workspace.model, column.column_type is ColumnType.TEXT
    if not is_text:
        menu.addAction(tr("Use as &x"), lambda: choose_x(workspace, index))
        menu.addAction(tr("Use as &y"), lambda: choose_y(workspace, index))
        if index not in model.x:
            is_fitted = index in list_responses(workspace.document)
            menu.addAction(
                tr("Stop &fitting it") if is_fitted else tr("Use as a&nother y\tCtrl+click"),
                lambda: toggle_response(workspace, index),
            )
            menu.addAction(
                tr("Fit every column &up to here\tShift+click"),
                lambda: extend_responses(workspace, index),
            )
        menu.addSeparator()
    if index not in model.responses and not (index in model.x and is_text):
        menu.addAction(
            tr("Use as a numeric x")
            if is_marked_categorical(model, index)
            else tr("Use as a cate&gorical x"),
            lambda: toggle_categorical(workspace, index),
        )
    fill_filter_menu(menu.addMenu(tr("Use rows &where it")), workspace, index)
    menu.addSeparator()
