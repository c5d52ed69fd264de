"""A page of fields, each bound to one setting of the document. A change applies at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QAbstractButton, QDoubleSpinBox, QWidget

from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.figure import MAX_POINT_SIZE, FigureSpec
from regress_gui.files.parsing.cell import parse_entry
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import (
    ChoiceField,
    EntryField,
    create_checkbox,
    create_form_layout,
)
from regress_gui.ui.widgets.labels import PlainLabel


class FormatPage(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.form = create_form_layout(self)
        self.form.setContentsMargins(12, 12, 12, 12)
        self.fields: dict[str, QWidget] = {}
        self._refreshers: list[Callable[[], object]] = []
        self._error = PlainLabel(tone="warning", wrap=True)
        self.form.addRow(self._error)
        self._error.hide()

    @property
    def figure(self) -> FigureSpec:
        return self.workspace.document.figure

    @property
    def initial_field(self) -> QWidget:
        """The field that has the focus when the dialog opens at this page."""
        return next(iter(self.fields.values()))

    def refresh_fields(self) -> None:
        for refresh_field in self._refreshers:
            refresh_field()

    def set_figure(self, **changes: Any) -> None:
        self.workspace.set_figure(tr("Format figure"), replace(self.figure, **changes))

    def set_style(self, **changes: Any) -> None:
        self.set_figure(style=replace(self.figure.style, **changes))

    def add_field(self, label: str, field: QWidget, refresh_field: Callable[[], object]) -> None:
        self.fields[label] = field
        self._refreshers.append(refresh_field)
        self.form.insertRow(
            self.form.rowCount() - 1, "" if isinstance(field, QAbstractButton) else label, field
        )

    def add_checkbox(
        self, label: str, get_value: Callable[[], bool], set_value: Callable[[bool], None]
    ) -> None:
        box = create_checkbox(label, lambda is_checked: self._apply_value(set_value, is_checked))
        self.add_field(label, box, lambda: box.setChecked(get_value()))

    def add_choice[T](
        self,
        label: str,
        get_options: Callable[[], Sequence[tuple[str, T]]],
        get_value: Callable[[], T],
        set_value: Callable[[T], None],
    ) -> None:
        field = ChoiceField[T](label, "", partial(self._apply_value, set_value))
        self.add_field(label, field, lambda: field.set_options(get_options(), get_value()))

    def add_text(
        self,
        label: str,
        placeholder: str,
        get_text: Callable[[], str],
        set_text: Callable[[str], None],
    ) -> EntryField:
        field = EntryField(label, placeholder, partial(self._apply_value, set_text))
        self.add_field(label, field, lambda: field.set_value(get_text()))
        return field

    def add_number(
        self,
        label: str,
        get_value: Callable[[], float | None],
        set_value: Callable[[float | None], None],
        get_type: Callable[[], ColumnType] = lambda: ColumnType.NUMBER,
    ) -> EntryField:
        """Add a field in which blank means None."""

        def set_text(text: str) -> None:
            value = parse_entry(text, get_type()) if text else None
            if isinstance(value, str):
                raise Refusal(tr("“{text}” is not a {type}.", text=text, type=get_type().label))
            set_value(value)

        return self.add_text(
            label,
            tr("Automatic"),
            lambda: "" if (value := get_value()) is None else format_local_cell(value, get_type()),
            set_text,
        )

    def add_size(
        self,
        label: str,
        get_value: Callable[[], float],
        set_value: Callable[[float], None],
        minimum: float = 0,
    ) -> None:
        box = QDoubleSpinBox(
            minimum=minimum, maximum=MAX_POINT_SIZE, decimals=1, singleStep=0.5, suffix=" pt"
        )
        box.setKeyboardTracking(False)
        box.setAccessibleName(label)
        box.valueChanged.connect(
            lambda value: None if round(get_value(), 1) == value else set_value(value)
        )
        self.add_field(label, box, lambda: box.setValue(get_value()))

    def _apply_value[T](self, set_value: Callable[[T], None], value: T) -> None:
        try:
            set_value(value)
            self._error.hide()
        except Refusal as refusal:
            self._error.show_text(tr("{refusal} Nothing was changed.", refusal=refusal))
        self.refresh_fields()
