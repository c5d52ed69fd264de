"""File dialogs, which start in the last used directory, and the prompts about losing work."""

from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QMessageBox, QWidget

from regress_gui.i18n.messages import tr

_DIRECTORY_KEY = "folder"
_OPEN_FILTER = tr(
    "Data, pictures and projects (*.csv *.tsv *.txt *.dat *.xlsx *.xlsm"
    " *.xls *.xlsb *.ods *.png *.jpg *.jpeg *.tif *.tiff *.regress);;All files (*)"
)


def remember_directory(path: Path) -> None:
    QSettings().setValue(_DIRECTORY_KEY, str(path.absolute().parent))


def ask_open_paths(parent: QWidget, title: str, name_filter: str = _OPEN_FILTER) -> list[Path]:
    dialog = QFileDialog(parent, title, _get_last_directory(), name_filter)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return _run_dialog(dialog)


def ask_save_path(parent: QWidget, title: str, name: str, name_filter: str) -> Path | None:
    """Prompt for a path, by default with the suffix of `name`, and confirm an overwrite."""
    dialog = QFileDialog(parent, title, _get_last_directory(), name_filter)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix.lstrip("."))
    dialog.selectFile(name)
    return next(iter(_run_dialog(dialog)), None)


def _get_last_directory() -> str:
    return str(QSettings().value(_DIRECTORY_KEY, ""))


def _run_dialog(dialog: QFileDialog) -> list[Path]:
    paths = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        remember_directory(paths[0])
    return paths


def ask_to_save(parent: QWidget, question: str) -> int:
    """Ask `question`; return the standard button that was pressed: Save, Discard or Cancel."""
    box = _create_warning_box(parent, tr("Unsaved work"), question)
    buttons = QMessageBox.StandardButton
    box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
    box.setDefaultButton(buttons.Save)
    answer = box.exec()
    box.deleteLater()
    return answer


class ConflictResolution(Enum):
    SAVE_AS = auto()
    RELOAD = auto()
    OVERWRITE = auto()


def ask_conflict_resolution(parent: QWidget, path: Path) -> ConflictResolution | None:
    """Ask what to do about `path`, which has changed on disk; return None to do nothing."""
    text = tr("{file} was changed by another window or program.", file=path.name)
    box = _create_warning_box(parent, tr("File changed"), text)
    box.setInformativeText(tr("Reload discards your changes, and Overwrite discards theirs."))
    roles = QMessageBox.ButtonRole
    save_button = box.addButton(tr("Save &as…"), roles.AcceptRole)
    resolutions: dict[QAbstractButton, ConflictResolution] = {
        save_button: ConflictResolution.SAVE_AS,
        box.addButton(tr("&Reload"), roles.DestructiveRole): ConflictResolution.RELOAD,
        box.addButton(tr("&Overwrite"), roles.DestructiveRole): ConflictResolution.OVERWRITE,
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(save_button)
    box.exec()
    box.deleteLater()
    return resolutions.get(box.clickedButton())


def _create_warning_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent, icon=QMessageBox.Icon.Warning)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box
