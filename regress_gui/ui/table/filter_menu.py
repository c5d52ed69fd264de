"""The header's submenu that writes the common conditions on a column."""

import re
from functools import partial
from itertools import product

from PySide6.QtWidgets import QInputDialog, QMenu

from regress_gui.core.data.column import Column, ColumnType, format_cell
from regress_gui.core.data.condition import format_column_reference
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import truncate_text
from regress_gui.ui.commands.entries import parse_value
from regress_gui.ui.commands.fit_commands import set_row_filter
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import escape_mnemonics, escape_tooltip

_MAX_LISTED_VALUES = 15


def fill_filter_menu(menu: QMenu, workspace: Workspace, index: int) -> None:
    table, add_condition = workspace.document.table, partial(_add_condition, workspace)
    column = table.columns[index]
    name = format_column_reference(column)
    if column.column_type is ColumnType.TEXT:
        labels = dict.fromkeys(
            label
            for block in table.blocks[:8]
            for label in block.cells[index].labels[1 : _MAX_LISTED_VALUES + 1]
        )
        for label, comparison in product(list(labels)[:_MAX_LISTED_VALUES], ("==", "!=")):
            literal = f"“{label}”" if '"' in label else f'"{label}"'
            title = f"{tr('is') if comparison == '==' else tr('is not')} {truncate_text(label, 40)}"
            menu.addAction(
                escape_mnemonics(title), partial(add_condition, f"{name} {comparison} {literal}")
            )
    else:
        for title, comparison in (
            (tr("is at &least…"), ">="),
            (tr("is at &most…"), "<="),
            (tr("&equals…"), "=="),
        ):
            menu.addAction(title, partial(_ask_bound, menu, workspace, column, comparison))
    menu.addAction(tr("is not &blank"), partial(add_condition, f'{name} != ""'))
    menu.addSeparator()
    menu.addAction(tr("&Clear the filter"), lambda: set_row_filter(workspace, "")).setEnabled(
        bool(workspace.model.where)
    )


def _add_condition(workspace: Workspace, condition: str) -> None:
    where = workspace.model.where
    existing = f"({where})" if re.search(r"(?i)\bor\b", where) else where
    set_row_filter(workspace, f"{existing} and {condition}" if where else condition)


def _ask_bound(menu: QMenu, workspace: Workspace, column: Column, comparison: str) -> None:
    """Prompt for a value, and add the condition that `column` is `comparison` to it."""
    text, is_accepted = QInputDialog.getText(
        menu.parentWidget(), tr("Use rows where"), escape_tooltip(f"{column.name} {comparison}")
    )
    if is_accepted and (value := parse_value(workspace, text, column.column_type)) is not None:
        bound = format_cell(value, column.column_type)
        literal = f'"{bound}"' if column.is_time else bound
        _add_condition(workspace, f"{format_column_reference(column)} {comparison} {literal}")
