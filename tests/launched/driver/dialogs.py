"""Answer whichever dialogs an action opens, by their Qt classes."""

from itertools import count
from pathlib import Path

from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog, QLineEdit, QMessageBox
from window_user import CTRL, Key

_file_numbers = count()


async def complete_dialogs(user):
    """Accept each dialog that appears, or close it if it stays open; return their titles."""
    titles = []
    while dialog := user.dialog:
        titles.append(dialog.windowTitle())
        assert len(titles) < 6, titles
        if isinstance(dialog, QFileDialog):
            await _choose_file(user, dialog)
        elif isinstance(dialog, QPrintDialog):
            await print_to_file(user, f"output{next(_file_numbers)}.pdf")
        elif isinstance(dialog, QMessageBox):
            button = dialog.button(QMessageBox.StandardButton.Discard) or dialog.buttons()[0]
            await user.click_widget(button)
        else:
            await _accept_form(user, dialog)
    return titles


async def print_to_file(user, name):
    """Answer Qt's print dialog, whose last printer is Print to File."""
    await user.click_widget(printers := user.find_widget("printers"))
    await user.close_menus()
    printers.setFocus()
    await user.press_key(Key.Key_End)
    await user.click_widget(user.find_widget("filename"))
    await user.press_key(Key.Key_A, CTRL)
    await user.type_text(f"{Path(name).absolute()}")
    await user.close_menus()  # the completer
    await click_ok(user)
    assert Path(name).read_bytes().startswith(b"%PDF")


async def click_ok(user):
    (box,) = user.list_visible(QDialogButtonBox)
    button = box.button(QDialogButtonBox.StandardButton.Ok) or box.buttons()[0]
    await user.click_widget(button)


async def _choose_file(user, dialog):
    if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptOpen:
        await user.enter_path("data.csv")
    else:
        name = f"output{next(_file_numbers)}.{dialog.defaultSuffix()}"
        await user.enter_path(name)
        assert Path(name).stat().st_size


async def _accept_form(user, dialog):
    await user.visit_tabs()
    field = dialog.focusWidget()
    if isinstance(field, QLineEdit) and not field.text():
        await user.type_text("2")  # valid as a number, a name and a formula
    if user.list_visible(QDialogButtonBox):
        await click_ok(user)
    if user.dialog is dialog:
        await user.press_key(Key.Key_Escape)
