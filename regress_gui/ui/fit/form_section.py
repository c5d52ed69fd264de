"""What the sections of the model form share: applying a model, and rejecting an entry."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from regress_gui.core.data.column import ColumnType
from regress_gui.core.document.model import (
    ModelSpec,
)
from regress_gui.core.document.options import MODEL_OPTIONS
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.commands.entries import parse_value
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import EntryField
from regress_gui.ui.widgets.layouts import create_row


class FormSection:
    """Consecutive rows of `form`. Sections share one layout, so that their labels align."""

    def __init__(
        self, workspace: Workspace, form: QFormLayout, refresh_form: Callable[[], None]
    ) -> None:
        self._workspace, self._form, self._refresh_form = workspace, form, refresh_form
        self._option_entries: dict[str, EntryField] = {}

    @property
    def _model(self) -> ModelSpec:
        return self._workspace.model

    def _get_column_type(self, index: int) -> ColumnType:
        return self._workspace.document.table.columns[index].column_type

    def _change_models(self, label: str, **changes: Any) -> None:
        """Set the fields `changes` in the model of each selected fit."""
        self._workspace.update_models(label, partial(replace, **changes))
        self._refresh_form()

    def _set_option(self, label: str, name: str, value: object) -> None:
        self._workspace.set_option(label, name, value)
        self._refresh_form()

    def _create_option_entry(
        self, name: str, title: str, placeholder: str, label: str
    ) -> EntryField:
        """Create the field of the numeric option `name`, which is the edit `label`.

        A blank entry restores the default.
        """

        def enter_text(text: str) -> None:
            if not text:
                self._set_option(label, name, None)
            elif (value := self._parse_value(text)) is not None:
                self._set_option(label, name, int(value) if value.is_integer() else value)

        entry = self._option_entries[name] = EntryField(title, placeholder, enter_text)
        return entry

    def _show_option_values(self) -> None:
        for name, entry in self._option_entries.items():
            value = MODEL_OPTIONS[name].get_value(self._model)
            entry.set_value("" if value is None else format_local_cell(value))

    def _parse_value(self, text: str, column_type: ColumnType = ColumnType.NUMBER) -> float | None:
        """Parse `text` as a value of `column_type`; reject it and return None if it is not one."""
        if (value := parse_value(self._workspace, text, column_type)) is None:
            self._refresh_form()
        return value


def create_entry_row(entries: list[EntryField]) -> QWidget:
    create_row(row := QWidget(), *entries)
    return row
