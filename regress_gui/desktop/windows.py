"""A shortcut in the user's Start menu, and a file type under HKEY_CURRENT_USER."""

import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

lazy import pythoncom
lazy from win32com.shell import shell, shellcon

from regress_gui.desktop.entry import APPLICATION_NAME, Icon, Platform
from regress_gui.files.source import PROJECT_SUFFIX
from regress_gui.i18n.messages import tr

_PROGRAM_ID = "RegressGui.Project"
_TYPE_KEY = rf"Software\Classes\{_PROGRAM_ID}"
_EXTENSION_KEY = rf"Software\Classes\{PROJECT_SUFFIX}"


def _get_shortcut_path() -> Path:
    programs = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs")
    return programs / f"{APPLICATION_NAME}.lnk"


def _get_icon_path() -> Path:
    return Path(os.environ["APPDATA"], APPLICATION_NAME, "app.ico")


def _add_entry(program: Path, icon: Icon) -> None:
    for path in (_get_icon_path(), _get_shortcut_path()):
        path.parent.mkdir(parents=True, exist_ok=True)
    icon.save(_get_icon_path())
    winreg = import_module("winreg")  # whose names mypy knows only on Windows
    for key, value in {
        _TYPE_KEY: str(tr("regress-gui project")),
        rf"{_TYPE_KEY}\DefaultIcon": str(_get_icon_path()),
        rf"{_TYPE_KEY}\shell\open\command": f'"{program}" "%1"',
        _EXTENSION_KEY: _PROGRAM_ID,
    }.items():
        winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)
    _write_shortcut(program)
    _notify_shell()


def _remove_entry() -> None:
    winreg = import_module("winreg")
    root = winreg.HKEY_CURRENT_USER
    with suppress(FileNotFoundError):
        if winreg.QueryValue(root, _EXTENSION_KEY) == _PROGRAM_ID:  # else another program has it
            winreg.DeleteTree(root, _EXTENSION_KEY)
    with suppress(FileNotFoundError):
        winreg.DeleteTree(root, _TYPE_KEY)
    for path in (_get_icon_path(), _get_shortcut_path()):
        path.unlink(missing_ok=True)
    _notify_shell()


def _write_shortcut(program: Path) -> None:
    """Write the shortcut with its icon, which `QFile.link` cannot set."""
    try:
        link = pythoncom.CoCreateInstance(
            shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
        )
        link.SetPath(str(program))
        link.SetDescription(str(tr("Fit a line to data.")))
        link.SetIconLocation(str(_get_icon_path()), 0)
        link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(_get_shortcut_path()), 0)
    except pythoncom.com_error as error:
        raise OSError(error.hresult, error.strerror, str(_get_shortcut_path())) from error


def _notify_shell() -> None:
    shell.SHChangeNotify(shellcon.SHCNE_ASSOCCHANGED, shellcon.SHCNF_IDLIST, None, None)


PLATFORM = Platform(_get_shortcut_path, _add_entry, _remove_entry)
