"""Help ▸ Add to applications, and its reverse."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QGuiApplication
lazy from PIL import Image

from regress_gui.desktop.entry import APPLICATION_NAME, Platform
from regress_gui.i18n.messages import tr
from regress_gui.system import is_macos, is_windows
from regress_gui.ui.widgets.appearance import load_icon
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.desktop import linux, macos, windows

_ICON_SIZE = 1_024  # the largest that macOS shows


def get_platform() -> Platform:
    if is_windows():
        return windows.PLATFORM
    return macos.PLATFORM if is_macos() else linux.PLATFORM


class ApplicationEntry:
    def __init__(self, notice: Notice) -> None:
        self._notice, self._platform = notice, get_platform()
        self.is_added = self._platform.get_entry_path().exists()
        if self.is_added:  # Wayland finds a window's icon by this name
            QGuiApplication.setDesktopFileName(APPLICATION_NAME)

    def add_entry(self) -> None:
        # `which` restores the .exe that a launcher strips from its name.
        program = Path(shutil.which(sys.argv[0]) or sys.argv[0]).absolute()
        icon = Image.fromqpixmap(load_icon("app", _ICON_SIZE).pixmap(_ICON_SIZE))
        self._change_entry(
            lambda: self._platform.add_entry(program, icon),
            tr("regress-gui is now among your applications, and opens .regress files."),
        )

    def remove_entry(self) -> None:
        self._change_entry(
            self._platform.remove_entry,
            tr("regress-gui is no longer among your applications. It is still installed."),
        )

    def _change_entry(self, change: Callable[[], None], confirmation: str) -> None:
        try:
            change()
        except OSError as error:
            self._notice.show_warning(
                tr("Could not change your applications: {error}", error=error)
            )
        else:
            self._notice.show_temporary(confirmation)
        self.is_added = self._platform.get_entry_path().exists()
