"""A line edit for queries that also accepts cells from a spreadsheet."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QSizePolicy

from regress_gui.ui.widgets.labels import escape_tooltip

_Key = QKeySequence.StandardKey


class QueryField(QLineEdit):
    """Pasted cells are emitted whole, not inserted into the line."""

    cells_pasted = Signal(str)

    def __init__(self, name: str, description: str) -> None:
        super().__init__(maxLength=2**30)  # otherwise a long paste is truncated silently
        self.setAccessibleName(name)
        self.setToolTip(escape_tooltip(description))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.textEdited.connect(self._intercept_cells)
        # While it is empty, undo goes to the window, and reverts the last query.
        self.textChanged.connect(lambda text: self.setModified(bool(text)))

    def paste_clipboard(self) -> None:
        self.setFocus()
        if _has_cells(text := QApplication.clipboard().text()):
            self.cells_pasted.emit(text)
        else:
            self.paste()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(_Key.Paste):
            self.paste_clipboard()
        else:
            super().keyPressEvent(event)

    def _intercept_cells(self, text: str) -> None:
        """Intercept cells that arrive by the context menu, the middle button or a drop."""
        if _has_cells(text):
            self.undo()
            start = self.selectionStart() if self.hasSelectedText() else self.cursorPosition()
            after = len(self.text()) - start - self.selectionLength()
            self.cells_pasted.emit(text[start : len(text) - after])


def _has_cells(text: str) -> bool:
    return "\n" in text or "\t" in text
