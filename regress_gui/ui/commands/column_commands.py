"""Adding, renaming, formatting and deleting columns."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QSpinBox, QWidget

from regress_gui.core.data.column import MAX_DECIMALS
from regress_gui.core.data.formula import FUNCTIONS, normalize_decimal_marks
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document import column_edits
from regress_gui.core.document.document import Document
from regress_gui.core.document.formula_columns import get_formula_names
from regress_gui.i18n.messages import tr
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import create_dialog_buttons
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import add_form_rows

_Change = Callable[[Document, str, str], Document]
"""Takes a name and a formula."""


class ColumnDialog(QDialog):
    """Prompts for a name, a formula or both, and stays open while `apply_change` rejects them."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        document: Document,
        apply_change: _Change,
        name: str,
        formula: str | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(420)
        self._empty_document = replace(document, table=replace(document.table, blocks=()))
        self._apply_change = apply_change
        self.name = QLineEdit(name, placeholderText=tr("With a unit, as in Mass (g)"))
        self.formula = QLineEdit(formula or "", placeholderText=tr("Such as T^2, 1/T or ln(k)"))
        self._error_label = PlainLabel(tone="warning", wrap=True)
        form = QFormLayout(self)
        if formula is not None:
            names = {
                index: name for name, index in get_formula_names(document.table.columns).items()
            }
            self.name.setPlaceholderText(tr("Optional"))
            create_hint = partial(PlainLabel, tone="muted", wrap=True)
            add_form_rows(
                form,
                (tr("&Formula"), self.formula),
                (
                    "",
                    create_hint(tr("Columns: {items}", items=", ".join(list(names.values())[:20]))),
                ),
                ("", create_hint(tr("Functions: {items}", items=", ".join(FUNCTIONS)))),
            )
        form.addRow(tr("&Name"), self.name)
        form.addRow(self._error_label)
        form.addRow(create_dialog_buttons(self))
        self.name.selectAll()
        (self.name if formula is None else self.formula).setFocus()

    def accept(self) -> None:
        names = get_formula_names(self._empty_document.table.columns)
        self.formula.setText(normalize_decimal_marks(self.formula.text(), names))
        try:
            self._apply_change(self._empty_document, self.name.text(), self.formula.text())
        except Refusal as refusal:
            self._error_label.setText(str(refusal))
            self.adjustSize()
        else:
            super().accept()


def add_column(
    workspace: Workspace,
    parent: QWidget,
    *,
    by_formula: bool = False,
    apply_after: Callable[[Document], Document] = lambda document: document,
) -> None:
    """Prompt for a new column. `apply_after` may use it, within the same undo step."""

    def apply_change(document: Document, name: str, formula: str) -> Document:
        if by_formula and not formula.strip():
            raise Refusal(tr("Type a formula, such as x^2."))
        return apply_after(column_edits.add_column(document, name, formula))

    title = tr("Add formula column") if by_formula else tr("Add column")
    _run_dialog(workspace, parent, title, apply_change, "", "" if by_formula else None)


def edit_column(workspace: Workspace, parent: QWidget, index: int) -> None:
    column = workspace.document.table.columns[index]

    def apply_change(document: Document, name: str, formula: str) -> Document:
        if column.formula and formula != column.formula:
            document = column_edits.set_formula(document, index, formula)
        return (
            document if name == column.name else column_edits.rename_column(document, index, name)
        )

    title = tr("Edit formula column") if column.formula else tr("Rename column")
    _run_dialog(workspace, parent, title, apply_change, column.name, column.formula or None)


def edit_decimals(workspace: Workspace, parent: QWidget, index: int) -> None:
    """Prompt for the decimals that the column at `index` is displayed with."""
    current, dialog = workspace.document.table.columns[index].decimals, QDialog(parent)
    dialog.setWindowTitle(tr("Decimal places"))
    field = QSpinBox(minimum=-1, maximum=MAX_DECIMALS)
    field.setSpecialValueText(tr("Automatic"))
    field.setValue(-1 if current is None else min(max(current, 0), MAX_DECIMALS))
    field.selectAll()
    form = QFormLayout(dialog)
    form.addRow(tr("&Decimal places"), field)
    form.addRow(PlainLabel(tr("Fits, copies and exported data keep every digit."), "muted"))
    form.addRow(create_dialog_buttons(dialog))
    if dialog.exec():
        decimals = field.value() if field.value() >= 0 else None
        workspace.apply_edit(
            tr("Change decimal places"),
            lambda document: column_edits.set_decimals(document, index, decimals),
        )
    dialog.deleteLater()


def delete_column(workspace: Workspace, index: int) -> None:
    workspace.apply_edit(
        tr("Delete column"), lambda document: column_edits.delete_column(document, index)
    )


def _run_dialog(
    workspace: Workspace,
    parent: QWidget,
    title: str,
    apply_change: _Change,
    name: str,
    formula: str | None,
) -> None:
    dialog = ColumnDialog(parent, title, workspace.document, apply_change, name, formula)
    if dialog.exec():
        inputs = dialog.name.text(), dialog.formula.text()
        row_count = len(workspace.document.table)
        workspace.apply_edit(
            title, lambda document: apply_change(document, *inputs), copied_rows=row_count
        )
    dialog.deleteLater()
