"""What the File menu keeps in QSettings: the recent files, and whether files open locked."""

from pathlib import Path

from PySide6.QtCore import QSettings

from regress_gui.ui.files.dialogs import remember_directory

_MAX_RECENT = 10


def list_recent_files() -> list[Path]:
    return [Path(line) for line in str(QSettings().value("recent", "")).splitlines()]


def add_recent_file(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *list_recent_files()])
    QSettings().setValue("recent", "\n".join(map(str, list(paths)[:_MAX_RECENT])))
    remember_directory(path)


def clear_recent_files() -> None:
    QSettings().remove("recent")


def get_opens_locked() -> bool:
    """Return the preference to lock the data of each file that is opened."""
    return bool(QSettings().value("open_locked", defaultValue=False, type=bool))


def toggle_opens_locked() -> None:
    QSettings().setValue("open_locked", not get_opens_locked())
