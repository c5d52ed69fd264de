"""Add to applications. The macOS and Windows entries are made with a mocked platform."""

import configparser
import importlib
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from unittest.mock import MagicMock

import pytest
from PIL import Image

from regress_gui.desktop import linux, macos

ICON = Image.new("RGBA", (64, 64), "red")
posix = pytest.mark.skipif(os.name != "posix", reason="runs a shell script")


class Registry(dict):
    """The part of `winreg` that is used, on a dictionary of each key's default value."""

    HKEY_CURRENT_USER, REG_SZ = "HKCU", 1

    def SetValue(self, root, key, value_type, value):
        self[PureWindowsPath(root, key)] = value

    def QueryValue(self, root, key):
        if PureWindowsPath(root, key) not in self:
            raise FileNotFoundError(key)
        return self[PureWindowsPath(root, key)]

    def DeleteTree(self, root, key):
        self.QueryValue(root, key)
        for path in [path for path in self if path.is_relative_to(PureWindowsPath(root, key))]:
            del self[path]


@pytest.fixture
def home(tmp_path, monkeypatch):
    (directory := tmp_path / "home").mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(directory))
    return directory


@pytest.fixture
def program(tmp_path):
    """A program that writes its argument to a file, at a path that needs every escape."""
    path = tmp_path / "é $HOME `x` \"a\" 'b' \\" / "regress-gui"
    path.parent.mkdir()
    path.write_text(f'#!/bin/sh\nprintf %s "$1" > "{tmp_path}/argument"\n')
    path.chmod(0o755)
    return path


@pytest.fixture
def windows(home, monkeypatch):
    """The Windows module, its registry, and the shell link that it creates."""
    pythoncom, registry = MagicMock(), Registry()
    modules = {"pythoncom": pythoncom, "win32com": MagicMock(), "win32com.shell": MagicMock()}
    for name, module in (modules | {"winreg": registry}).items():
        monkeypatch.setitem(sys.modules, name, module)
    link = pythoncom.CoCreateInstance.return_value
    link.QueryInterface.return_value.Save = lambda path, _: Path(path).touch()
    module = importlib.reload(importlib.import_module("regress_gui.desktop.windows"))
    return module.PLATFORM, registry, link


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


@pytest.mark.skipif(
    not all(map(shutil.which, ["gio", "desktop-file-validate", "update-mime-database"])),
    reason="needs gio, desktop-file-utils and shared-mime-info",
)
def test_linux_desktop_opens_a_project_with_the_program(home, program, tmp_path, qtbot):
    def run_tool(*arguments):
        return subprocess.run(arguments, capture_output=True, text=True, check=True).stdout

    def get_content_type():
        return run_tool("gio", "info", "-a", "standard::content-type", project).split()[-1]

    (project := tmp_path / "a b.regress").write_bytes(b"SQLite format 3\0" + bytes(100))
    linux.PLATFORM.add_entry(program, ICON)
    assert "error" not in run_tool("desktop-file-validate", linux.PLATFORM.get_entry_path())
    assert get_content_type() == "application/x-regress-gui"
    assert "regress-gui.desktop" in run_tool("gio", "mime", get_content_type()).splitlines()[0]
    run_tool("gio", "launch", linux.PLATFORM.get_entry_path(), project)
    qtbot.waitUntil((tmp_path / "argument").exists)
    assert (tmp_path / "argument").read_text() == str(project)
    linux.PLATFORM.remove_entry()
    assert get_content_type() != "application/x-regress-gui"
    assert not [path for path in list_files(home) if b"regress" in path.read_bytes()]


def test_linux_entry_needs_no_desktop_tools(home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    linux.PLATFORM.add_entry(Path("regress-gui"), ICON)
    (parser := configparser.RawConfigParser()).read(linux.PLATFORM.get_entry_path(), "utf-8")
    (icon,) = home.glob(f"icons/hicolor/256x256/apps/{parser['Desktop Entry']['Icon']}.png")
    with Image.open(icon) as image:
        assert image.size == (256, 256)
    linux.PLATFORM.remove_entry()
    assert list_files(home) == []


@posix
def test_macos_bundle_starts_the_program_and_owns_projects(home, program, tmp_path):
    macos.PLATFORM.add_entry(program, ICON)
    contents = home / "Applications" / "regress-gui.app" / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    subprocess.run([contents / "MacOS" / properties["CFBundleExecutable"], "a b"], check=True)
    assert (tmp_path / "argument").read_text() == "a b"
    with Image.open(contents / "Resources" / properties["CFBundleIconFile"]) as image:
        assert image.format == "ICNS"
    (declaration,) = properties["UTExportedTypeDeclarations"]
    (document_type,) = properties["CFBundleDocumentTypes"]
    assert document_type["LSItemContentTypes"] == [declaration["UTTypeIdentifier"]]
    assert declaration["UTTypeTagSpecification"] == {"public.filename-extension": ["regress"]}
    macos.PLATFORM.remove_entry()
    assert list_files(home) == []


def test_windows_entry_is_for_the_current_user_and_reversible(home, windows):
    (platform, registry, link), classes = windows, PureWindowsPath(r"HKCU\Software\Classes")
    platform.add_entry(PureWindowsPath(r"C:\My Tools\regress-gui.exe"), ICON)
    file_type = classes / registry[classes / ".regress"]
    assert registry[file_type / "shell/open/command"] == r'"C:\My Tools\regress-gui.exe" "%1"'
    link.SetPath.assert_called_once_with(r"C:\My Tools\regress-gui.exe")
    link.SetIconLocation.assert_called_once_with(registry[file_type / "DefaultIcon"], 0)
    with Image.open(registry[file_type / "DefaultIcon"]) as image:
        assert image.format == "ICO"
    assert platform.get_entry_path().exists()
    platform.remove_entry()
    assert (registry, list_files(home)) == ({}, [])


def test_windows_removal_keeps_the_association_of_another_program(windows):
    (platform, registry, _), key = windows, PureWindowsPath(r"HKCU\Software\Classes\.regress")
    platform.add_entry(Path("regress-gui.exe"), ICON)
    registry[key] = "Other.File"
    platform.remove_entry()
    assert registry == {key: "Other.File"}


@pytest.mark.skipif(sys.platform != "linux", reason="would change the user's real applications")
def test_help_menu_adds_and_removes_the_entry(home, user):
    entry = home / "applications" / "regress-gui.desktop"
    user.choose_menu_entry("Help", "Add to applications")
    assert (entry.exists(), "is now among your applications" in user.notice) == (True, True)
    with Image.open(next(home.rglob("*.png"))) as icon:
        assert (icon.getpixel((0, 0))[3], icon.getpixel((76, 128))) == (0, (0, 0x72, 0xB2, 255))
    user.choose_menu_entry("Help", "Remove from applications")
    assert not entry.exists()
    shutil.rmtree(home / "icons")
    (home / "icons").touch()
    user.choose_menu_entry("Help", "Add to applications")
    assert user.notice.startswith("Could not change your applications")
    assert not entry.exists()
