"""Ask which field of a file fills each column that has no field of its name."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFrame, QScrollArea, QWidget

from regress_gui.core.data.column import Column, ColumnId
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import truncate_text
from regress_gui.ui.widgets.fields import create_dialog_buttons, create_form_layout
from regress_gui.ui.widgets.labels import PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, create_column


class MappingDialog(QDialog):
    def __init__(
        self, parent: QWidget, file_name: str, columns: Sequence[Column], names: Sequence[str]
    ) -> None:
        """`columns` have no match, and `names` are those of the fields that fill no column."""
        super().__init__(parent)
        self.setWindowTitle(tr("Match columns"))
        self._names = [*names, None]
        items = QStringListModel([*names, tr("(leave blank)")], self)
        self.choices: dict[ColumnId, QComboBox] = {}
        form = create_form_layout(fields := QWidget())
        for column in columns:
            choice = self.choices[column.id] = QComboBox(minimumContentsLength=16)
            choice.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            choice.setPlaceholderText(tr("Choose…"))
            choice.setModel(items)
            choice.setCurrentIndex(-1)
            choice.setAccessibleName(column.name)
            choice.activated.connect(self._validate_choices)
            form.addRow(PlainLabel(truncate_text(column.name, 40)), choice)
        scroll_area = QScrollArea(widgetResizable=True)
        scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        scroll_area.setWidget(fields)
        self.buttons = create_dialog_buttons(self)
        if len(columns) > 2:
            role = QDialogButtonBox.ButtonRole.ResetRole
            self.buttons.addButton(tr("Leave the rest blank"), role).clicked.connect(
                self._fill_rest
            )
        question = tr(
            "{file} has no column of these names. Choose the one to use for each.", file=file_name
        )
        self._error = PlainLabel(tone="warning", wrap=True)
        items_in_order = (
            PlainLabel(question, wrap=True),
            Stretch(scroll_area),
            self._error,
            self.buttons,
        )
        create_column(self, *items_in_order, margins=None)
        self.resize(460, min(fields.sizeHint().height() + 110, 520))
        self.choices[columns[0].id].setFocus()
        self._validate_choices()

    @property
    def mapping(self) -> dict[ColumnId, str | None]:
        indices = {column_id: choice.currentIndex() for column_id, choice in self.choices.items()}
        return {column_id: self._names[k] for column_id, k in indices.items() if k >= 0}

    def _fill_rest(self) -> None:
        for choice in self.choices.values():
            if choice.currentIndex() < 0:
                choice.setCurrentIndex(len(self._names) - 1)
        self._validate_choices()

    def _validate_choices(self) -> None:
        names = [name for name in self.mapping.values() if name is not None]
        is_distinct = len(set(names)) == len(names)
        self._error.show_text("" if is_distinct else tr("A column can be chosen only once."))
        is_complete = len(self.mapping) == len(self.choices)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(
            is_distinct and is_complete
        )
