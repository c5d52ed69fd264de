"""The field for one column's uncertainty: another column, a value or a percentage."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QCompleter, QSizePolicy

from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.fits import update_models
from regress_gui.core.document.model import ModelSpec, Sigma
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
        columns, model = document.table.columns, self._workspace.model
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
            amount = format_local_cell(sigma.value) + ("%" if sigma.is_percent else "")
            self.setEditText(amount if sigma.column is None else columns[sigma.column].name)

    def _on_item_selected(self, index: int) -> None:
        if index < len(self._columns):
            self._set_sigma(Sigma(self._target_column, self._columns[index]))
            return
        target_column = self._target_column
        self.show_sigma(target_column)
        change = self._create_change(
            Sigma(target_column, len(self._workspace.document.table.columns))
        )
        fit_ids = self._workspace.series_selection.fit_ids
        column_commands.add_column(
            self._workspace,
            self,
            apply_after=lambda document: update_models(document, fit_ids, change),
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
        self._workspace.update_models(tr("Set uncertainty"), self._create_change(sigma))

    def _create_change(self, sigma: Sigma | None) -> Callable[[ModelSpec], ModelSpec]:
        """A constant σ of the active y goes to the y of each fit, unless a column gives it."""
        target_column = self._target_column
        is_shared = target_column == self._workspace.model.y and not (
            sigma and sigma.column is not None
        )

        def set_sigma(model: ModelSpec) -> ModelSpec:
            sigmas, target = {s.target_column: s for s in model.sigmas}, target_column
            if is_shared and (model.y not in sigmas or sigmas[model.y].column is None):
                target = model.y
            sigmas.pop(target, None)
            if sigma is not None:
                sigmas[target] = replace(sigma, target_column=target)
            return replace(model, sigmas=tuple(sigmas[column] for column in sorted(sigmas)))

        return set_sigma
