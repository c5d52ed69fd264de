"""Commands on the selected rows, from the plots, the table or the menus."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS, Cells
from regress_gui.core.document import row_edits
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.formatting.numbers import format_row_count
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import escape_mnemonics


def describe_rows(rows: RowIndices) -> str:
    return tr("row {rows}", rows=rows[0] + 1) if len(rows) == 1 else format_row_count(len(rows))


def estimate_copied_rows(workspace: Workspace, rows: RowIndices) -> int:
    """Return an upper bound on the rows that an edit to `rows` copies."""
    return min(len(rows) * BLOCK_ROWS, len(workspace.document.table))


def get_selected_column(workspace: Workspace, rows: RowIndices) -> int | None:
    """Return the column whose readings were selected, if `rows` is such a selection."""
    column = workspace.selection_column if rows is workspace.selection else None
    return column if column in range(len(workspace.document.table.columns)) else None


def set_rows_excluded(
    workspace: Workspace, rows: RowIndices, *, is_excluded: bool, reason: str = ""
) -> None:
    if len(rows):
        column = get_selected_column(workspace, rows)
        workspace.apply_edit(
            f"{tr('Exclude') if is_excluded else tr('Include')} {describe_rows(rows)}",
            lambda document: row_edits.set_excluded(
                document, rows, is_excluded=is_excluded, reason=reason, column=column
            ),
            copied_rows=estimate_copied_rows(workspace, rows),
        )


def toggle_excluded(workspace: Workspace, rows: RowIndices) -> None:
    set_rows_excluded(
        workspace,
        rows,
        is_excluded=not row_edits.are_all_excluded(
            workspace.document.table, rows, get_selected_column(workspace, rows)
        ),
    )


def exclude_with_reason(workspace: Workspace, parent: QWidget) -> None:
    rows = workspace.selection
    if len(rows):
        current_reason = str(workspace.document.table.take_rows(rows[:1]).reasons[0])
        question = tr(
            "Why exclude {rows}? The report will give the reason.", rows=describe_rows(rows)
        )
        reason, accepted = QInputDialog.getText(
            parent, tr("Exclude"), question, text=current_reason
        )
        if accepted:
            set_rows_excluded(workspace, rows, is_excluded=True, reason=reason.strip())


def include_all(workspace: Workspace) -> None:
    workspace.apply_edit(
        tr("Include all rows"),
        row_edits.include_all_rows,
        copied_rows=len(workspace.document.table),
    )


def delete_selection(workspace: Workspace) -> None:
    """Delete the selected rows; of readings of one of several y columns, clear only the cells."""
    rows = workspace.selection
    if (column := get_selected_column(workspace, rows)) is not None:
        workspace.apply_edit(
            tr_plural("Clear {count:,} reading", "Clear {count:,} readings", len(rows)),
            lambda document: row_edits.set_cells(document, rows, {column: Cells.create_blank(1)}),
            copied_rows=estimate_copied_rows(workspace, rows),
        )
    elif len(rows):
        workspace.apply_edit(
            tr("Delete {rows}", rows=describe_rows(rows)),
            lambda document: row_edits.delete_rows(document, rows),
            copied_rows=estimate_copied_rows(workspace, rows),
            on_finished=lambda: workspace.select_rows(NO_ROWS),
        )


def insert_row(workspace: Workspace) -> None:
    """Insert a blank row before the selection, or at the end."""
    position = (
        int(workspace.selection[0]) if len(workspace.selection) else len(workspace.document.table)
    )
    workspace.apply_edit(
        tr("Insert row"),
        lambda document: row_edits.insert_blank_rows(document, position, 1),
        on_finished=lambda: workspace.select_rows(np.array([position])),
    )


def create_selection_menu(
    workspace: Workspace, parent: QWidget, *, can_delete: bool = True
) -> QMenu:
    """Create the context menu of the selected rows. It deletes itself when closed."""
    menu, rows = create_popup_menu(parent), workspace.selection
    if len(rows):
        table, column = workspace.document.table, get_selected_column(workspace, rows)
        subject = describe_rows(rows) + (
            ""
            if column is None
            else tr(" of {column}", column=escape_mnemonics(table.columns[column].name))
        )
        if not row_edits.are_all_excluded(table, rows, column):
            menu.addAction(
                tr("&Exclude {subject}", subject=subject),
                lambda: set_rows_excluded(workspace, rows, is_excluded=True),
            )
        if row_edits.is_any_excluded(table, rows, column):
            menu.addAction(
                tr("I&nclude {subject}", subject=subject),
                lambda: set_rows_excluded(workspace, rows, is_excluded=False),
            )
        menu.addAction(
            tr("Exclude with a &reason…"), lambda: exclude_with_reason(workspace, parent)
        )
        menu.addSeparator()
        if can_delete:
            menu.addAction(
                tr("&Delete {subject}", subject=subject), lambda: delete_selection(workspace)
            )
    return menu


def create_popup_menu(parent: QWidget) -> QMenu:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # of the click that closes it
    return menu
