"""Input fields that report only user changes, never programmatic ones."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QWidget,
)

from regress_gui.ui.widgets.labels import escape_tooltip

_Button = QDialogButtonBox.StandardButton
_OK_CANCEL = _Button.Ok | _Button.Cancel


class ChoiceField[T](QComboBox):
    def __init__(self, name: str, description: str, on_selected: Callable[[T], None]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setToolTip(escape_tooltip(description))
        self._options: list[tuple[str, T]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        self.activated.connect(lambda index: on_selected(self._options[index][1]))

    def set_options(self, options: Sequence[tuple[str, T]], current: T) -> None:
        if list(options) != self._options:
            self._options = list(options)
            self.clear()
            self.addItems([label for label, _ in options])
        values = [value for _, value in options]
        self.setCurrentIndex(values.index(current) if current in values else -1)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Elide a long name in the middle, which keeps its unit; Qt would clip it."""
        option, box = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        field = self.style().subControlRect(box, option, QStyle.SubControl.SC_ComboBoxEditField)
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideMiddle, field.width() - 2
        )
        with QPainter(self) as painter:
            self.style().drawComplexControl(box, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)

    def showPopup(self) -> None:
        super().showPopup()
        self.view().window().setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel, so that scrolling the panel cannot change the model."""
        event.ignore()


class EntryField(QLineEdit):
    def __init__(self, name: str, placeholder: str, on_committed: Callable[[str], None]) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self._on_committed = on_committed
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.editingFinished.connect(self._commit_text)

    def set_value(self, text: str) -> None:
        if text != self.text() and not self.isModified():
            self.setText(text)
            self.setCursorPosition(0)

    def _commit_text(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._on_committed(self.text().strip())


def create_checkbox(
    text: str, on_clicked: Callable[..., object], description: str = ""
) -> QCheckBox:
    """Create a check box. `on_clicked` may take its new state; `description` is its tooltip."""
    checkbox = QCheckBox(text)
    checkbox.setToolTip(escape_tooltip(description))
    checkbox.clicked.connect(on_clicked)
    return checkbox


def create_dialog_buttons(dialog: QDialog, buttons: _Button = _OK_CANCEL) -> QDialogButtonBox:
    """Create the `buttons` that accept or reject `dialog`."""
    box = QDialogButtonBox(buttons)
    box.accepted.connect(dialog.accept)
    box.rejected.connect(dialog.reject)
    return box


def create_form_layout(parent: QWidget) -> QFormLayout:
    form = QFormLayout(parent)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    form.setHorizontalSpacing(12)
    return form
