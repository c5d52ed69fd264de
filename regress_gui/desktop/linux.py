"""A desktop entry, an icon and a MIME type, as the freedesktop.org specifications define them."""

import os
import re
import shutil
import subprocess
from html import escape
from pathlib import Path

from regress_gui.desktop.entry import APPLICATION_NAME, Icon, Platform
from regress_gui.files.source import PROJECT_SUFFIX
from regress_gui.i18n.messages import tr

_MIME_TYPE = "application/x-regress-gui"
_ENTRY = f"applications/{APPLICATION_NAME}.desktop"
_ICON = f"icons/hicolor/256x256/apps/{APPLICATION_NAME}.png"
_MIME_PACKAGE = f"mime/packages/{APPLICATION_NAME}.xml"


def _get_data_directory() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def _add_entry(program: Path, icon: Icon) -> None:
    directory = _get_data_directory()
    for name in (_ENTRY, _ICON, _MIME_PACKAGE):
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
    icon.resize((256, 256)).save(directory / _ICON)
    (directory / _MIME_PACKAGE).write_text(_format_mime_package(), "utf-8")
    (directory / _ENTRY).write_text(_format_entry(program), "utf-8")
    _update_caches(directory)


def _remove_entry() -> None:
    directory = _get_data_directory()
    for name in (_ICON, _MIME_PACKAGE, _ENTRY):
        (directory / name).unlink(missing_ok=True)
    _update_caches(directory)


def _format_entry(program: Path) -> str:
    # An argument is escaped as in a shell's double quotes, and then again as a string value.
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(program)).replace("%", "%%")
    value = argument.replace("\\", "\\\\").replace("\n", "\\n")
    return f"""[Desktop Entry]
Type=Application
Name={APPLICATION_NAME}
Comment={tr("Fit a line to data.")}
Exec="{value}" %f
Icon={APPLICATION_NAME}
Categories=Science;DataVisualization;
MimeType={_MIME_TYPE};
StartupWMClass={APPLICATION_NAME}
"""


def _format_mime_package() -> str:
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{_MIME_TYPE}">
    <comment>{escape(tr("regress-gui project"))}</comment>
    <icon name="{APPLICATION_NAME}"/>
    <glob pattern="*{PROJECT_SUFFIX}"/>
  </mime-type>
</mime-info>
"""


def _update_caches(directory: Path) -> None:
    """Rebuild the caches that file managers read. A desktop without a tool has no such cache."""
    for tool, name in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if path := shutil.which(tool):
            subprocess.run([path, directory / name], capture_output=True, check=False)


PLATFORM = Platform(lambda: _get_data_directory() / _ENTRY, _add_entry, _remove_entry)
