"""Keep the window's shortcuts working while a line edit has the focus."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLineEdit, QWidget

_Key = QKeySequence.StandardKey


class ShortcutFilter(QObject):
    """A line edit would consume Undo even when unmodified, and Ctrl+E as End on X11."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._on_focus_changed)

    def commit_focused_field(self) -> None:
        """Commit the focused field, before a command acts on the document."""
        if (field := find_line_edit(QApplication.focusWidget())) is not None and field.isModified():
            field.editingFinished.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        if event.matches(_Key.Undo) or event.matches(_Key.Redo):
            return (field := find_line_edit(watched)) is not None and not field.isModified()
        control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        return bool(control) and event.key() == Qt.Key.Key_E

    def _on_focus_changed(self, _old: QWidget | None, new: QWidget | None) -> None:
        if new is not None and find_line_edit(new) is not None and new.window() is self._window:
            new.installEventFilter(self)  # which Qt does only once


def find_line_edit(widget: QObject | None) -> QLineEdit | None:
    """Return `widget` if it is a line edit, or the one within a combo box or spin box."""
    if isinstance(widget, QComboBox | QAbstractSpinBox):
        return widget.findChild(QLineEdit)
    return widget if isinstance(widget, QLineEdit) else None
