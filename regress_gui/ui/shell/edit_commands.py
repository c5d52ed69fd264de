"""Cut, Copy, Paste and Select all, which act on the focused widget."""

import re
from collections.abc import Callable
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QBuffer
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.shortcut_filter import find_line_edit


@runtime_checkable
class ResultView(Protocol):
    """A read-only table of results."""

    def copy_selection(self) -> None: ...

    def selectAll(self) -> None: ...


class EditCommands:
    """Unless a field or a table of results has the focus, they act on the data `table`."""

    def __init__(self, table: TableView, open_picture: Callable[[bytes], None]) -> None:
        self._table, self._open_picture = table, open_picture

    def copy_selection(self) -> None:
        match self._get_target():
            case QLineEdit() as field:
                field.copy()
            case QLabel() as label:
                QApplication.clipboard().setText(label.selectedText() or label.text())
            case view:
                view.copy_selection()

    def cut_selection(self) -> None:
        match self._get_target():
            case QLineEdit() as field:
                field.cut()
            case TableView() as table:
                table.cut_selection()
            case _:
                self.copy_selection()

    def paste_clipboard(self) -> None:
        clipboard = QApplication.clipboard()
        # A browser copies a picture with its address, and a spreadsheet cells with their picture.
        is_address = re.fullmatch(r"(?:(?:https?|file|data|blob):\S+)?\s*", clipboard.text())
        if is_address and not (image := clipboard.image()).isNull():
            image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
            self._open_picture(bytes(buffer.data().data()))
        elif isinstance(field := self._get_target(), QLineEdit):
            field.paste()
        else:
            self._table.paste_clipboard()

    def select_all(self) -> None:
        if not isinstance(target := self._get_target(), QLabel):
            target.selectAll()

    def _get_target(self) -> QLineEdit | QLabel | ResultView:
        widget = self._table.window().focusWidget()
        focus: object = find_line_edit(widget) or widget
        return focus if isinstance(focus, QLineEdit | QLabel | ResultView) else self._table
