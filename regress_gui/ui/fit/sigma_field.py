"""The field for one column's uncertainty: another column, a value or a percentage."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QCompleter, QSizePolicy

from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.model import Sigma
from regress_gui.core.document.options import parse_constant_sigma
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.commands import column_commands
from regress_gui.ui.state.workspace import Workspace

_NEW = tr("New column…")


class SigmaField(QComboBox):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._workspace, self._target_column = workspace, 0
        self._columns: list[int] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setToolTip(
            tr("One standard uncertainty: type a value or a percentage, or pick a column.")
        )
        self.setCompleter(QCompleter(self))  # an empty one, so that 0.5 is not completed to a name
        self.activated.connect(self._on_item_selected)
        if (edit := self.lineEdit()) is not None:
            edit.setPlaceholderText(tr("0.5, 2% or a column"))
            edit.editingFinished.connect(
                lambda: self._on_text_entered() if edit.isModified() else None
            )

    def show_sigma(self, target_column: int) -> None:
        document = self._workspace.document
        columns, model = document.table.columns, document.model
        self._target_column = target_column
        self._columns = [
            i
            for i, c in enumerate(columns)
            if c.column_type is ColumnType.NUMBER and i not in (target_column, model.y)
        ]
        self.setAccessibleName(tr("Uncertainty of {column}", column=columns[target_column].name))
        self.clear()
        self.addItems([*(columns[i].name for i in self._columns), _NEW])
        self.setCurrentIndex(-1)
        if sigma := next((s for s in model.sigmas if s.target_column == target_column), None):
            amount = format_local_cell(sigma.value) + "%" * sigma.is_percent
            self.setEditText(amount if sigma.column is None else columns[sigma.column].name)

    def _on_item_selected(self, index: int) -> None:
        if index < len(self._columns):
            self._set_sigma(Sigma(self._target_column, self._columns[index]))
            return
        target_column = self._target_column
        self.show_sigma(target_column)
        column_commands.add_column(
            self._workspace,
            self,
            apply_after=lambda d: _replace_sigma(
                d, target_column, Sigma(target_column, len(d.table.columns) - 1)
            ),
        )

    def _on_text_entered(self) -> None:
        text = self.currentText().strip().removeprefix("±").strip()
        if not text:
            self._set_sigma(None)
        elif 0 <= (index := self.findText(text)) < len(self._columns):
            self._on_item_selected(index)
        else:
            try:
                self._set_sigma(parse_constant_sigma(self._target_column, text, "σ", parse_entry))
            except Refusal as refusal:
                self.show_sigma(self._target_column)
                self._workspace.error_reported.emit(str(refusal))

    def _set_sigma(self, sigma: Sigma | None) -> None:
        model = _replace_sigma(self._workspace.document, self._target_column, sigma).model
        self._workspace.set_model(tr("Set uncertainty"), model)


def _replace_sigma(document: Document, target_column: int, sigma: Sigma | None) -> Document:
    sigmas = [s for s in document.model.sigmas if s.target_column != target_column] + (
        [sigma] if sigma else []
    )
    model = replace(document.model, sigmas=tuple(sorted(sigmas, key=lambda s: s.target_column)))
    return replace(document, model=model)
