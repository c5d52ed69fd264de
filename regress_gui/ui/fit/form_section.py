"""What the sections of the model form share: applying a model, and rejecting an entry."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QWidget

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.model import (
    ModelSpec,
)
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import EntryField


class FormSection:
    """Consecutive rows of `form`. Sections share one layout, so that their labels align."""

    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        self._workspace, self._form, self._refresh_form = workspace, form, refresh_form

    @property
    def _model(self) -> ModelSpec:
        return self._workspace.document.model

    def _set_rows_visible(self, visibility: Mapping[QWidget, bool]) -> None:
        for field, is_visible in visibility.items():
            self._form.setRowVisible(field, is_visible)

    def _get_column_type(self, index: int) -> ColumnType:
        return self._workspace.document.table.columns[index].column_type

    def _apply_model(self, label: str, model: ModelSpec) -> None:
        self._workspace.set_model(label, model)
        self._refresh_form()

    def _reject_entry(self, message: str) -> None:
        """Report `message`, and restore the fields from the model."""
        self._workspace.error_reported.emit(message)
        self._refresh_form()

    def _parse_value(self, text: str, column_type: ColumnType = ColumnType.NUMBER) -> float | None:
        """Parse `text` as a value of `column_type`; reject it and return None if it is not one."""
        value = parse_entry(text, column_type)
        if isinstance(value, str):
            self._reject_entry(
                tr(
                    "“{text}” is not a {column_type}. Nothing was changed.",
                    text=text,
                    column_type=column_type.label,
                )
            )
            return None
        return value


def create_entry_row(entries: list[EntryField]) -> QWidget:
    row = QWidget()
    layout = QHBoxLayout(row)
    layout.setContentsMargins(0, 0, 0, 0)
    for entry in entries:
        layout.addWidget(entry)
    return row
