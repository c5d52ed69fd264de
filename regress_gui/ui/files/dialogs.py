"""File dialogs, which start in the last used directory, and the prompts about losing work."""

from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QAbstractButton, QFileDialog, QMessageBox, QWidget

from regress_gui.i18n.messages import tr

_DIRECTORY_KEY = "folder"
_MAX_FAILURES = 6
_OPEN_FILTER = tr(
    "Data, pictures and projects (*.csv *.tsv *.txt *.dat *.xlsx *.xlsm"
    " *.xls *.xlsb *.ods *.png *.jpg *.jpeg *.tif *.tiff *.gif *.bmp *.webp"
    " *.regress);;All files (*)"
)


def remember_directory(path: Path) -> None:
    QSettings().setValue(_DIRECTORY_KEY, str(path.absolute().parent))


def ask_open_paths(
    parent: QWidget, title: str, name_filter: str = _OPEN_FILTER, *, allows_several: bool = True
) -> list[Path]:
    dialog = QFileDialog(parent, title, _get_last_directory(), name_filter)
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.ExistingFiles if allows_several else modes.ExistingFile)
    return _run_dialog(dialog)


def ask_directory(parent: QWidget, title: str, start: str) -> Path | None:
    dialog = QFileDialog(parent, title, start)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(_run_dialog(dialog)), None)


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


def ask_to_replace(parent: QWidget) -> bool | None:
    """Ask whether a pasted table replaces the data, or is pasted as cells; None to do neither."""
    box = _create_warning_box(parent, tr("Paste"), tr("Replace the data with the pasted table?"))
    box.setIcon(QMessageBox.Icon.Question)
    box.setInformativeText(
        tr(
            "Replacing keeps the fits, formulas and figure, and removes the old rows with their "
            "exclusions. Pasting cells keeps both."
        )
    )
    role = QMessageBox.ButtonRole.AcceptRole
    answers: dict[QAbstractButton, bool] = {
        (default := box.addButton(tr("&Replace data"), role)): True,
        box.addButton(tr("&Paste cells"), role): False,
    }
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(default)
    box.exec()
    box.deleteLater()
    return answers.get(box.clickedButton())


def show_failures(parent: QWidget, title: str, text: str, failures: Sequence[str]) -> None:
    """Show `text`, with the first `failures`; a long list is under Show Details."""
    box = _create_warning_box(parent, title, "\n\n".join([text, *failures[:_MAX_FAILURES]]))
    if len(failures) > _MAX_FAILURES:
        box.setDetailedText("\n".join(failures))
    box.exec()
    box.deleteLater()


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
