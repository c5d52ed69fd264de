"""The Windows and macOS branches, run with a mocked platform."""

import ctypes
import errno
import io
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PureWindowsPath
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest

from regress_gui import system
from regress_gui.cli import main
from regress_gui.i18n import selection
from regress_gui.i18n.conventions import localize_number, use_conventions


@pytest.fixture
def windows(monkeypatch, tmp_path):
    monkeypatch.setattr(system, "is_windows", lambda: True)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    monkeypatch.chdir(tmp_path)
    for name in ("run[1].csv", "run[2].csv"):
        (tmp_path / name).write_text("x,T (°C)\n1,2\n2,4.1\n3,5.9\n", "utf-8")


def test_uri_of_a_network_share_has_no_authority():
    path = PureWindowsPath(r"\\server\share\a #1?.regress")
    uri = urlsplit(system.to_sqlite_uri(path))
    assert (uri.netloc, unquote(uri.path)) == ("", str(path))


@pytest.mark.skipif(os.name != "posix", reason="on Windows the path would name a server")
def test_uri_opens_a_path_with_two_leading_slashes(tmp_path):
    path = type(tmp_path)(f"/{tmp_path}/a%20b.db")
    with closing(sqlite3.connect(system.to_sqlite_uri(path), uri=True)) as connection:
        connection.execute("CREATE TABLE t (a)")
    assert path.exists()


def test_windows_expands_patterns(windows):
    assert system.expand_patterns(["run[?].csv", "none*"]) == ["run[1].csv", "run[2].csv", "none*"]


def test_windows_pipe_gets_ascii(windows, capsys):
    assert main(["run[1]*"]) == 0
    output = capsys.readouterr().out
    assert output.isascii()
    assert "1.950 +/- 0.087" in output


def test_windows_closed_pipe_is_no_error(windows, monkeypatch):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(sys, "stdout", ClosedPipe())
    assert main(["run[1].csv"]) == 141


@pytest.mark.parametrize(
    ("marks", "expected"), [((",", "."), "1,950 +/- 0,087"), ((".", " "), "1.950 +/- 0.087")]
)
def test_windows_number_marks_are_those_that_the_user_set(
    windows, monkeypatch, capsys, marks, expected
):
    def get_locale_info(locale_id, field, buffer, size):
        buffer.value = {(0x400, 0xE): marks[0], (0x400, 0xF): marks[1]}[locale_id, field]

    libraries = SimpleNamespace(kernel32=SimpleNamespace(GetLocaleInfoW=get_locale_info))
    monkeypatch.setattr(ctypes, "windll", libraries, raising=False)
    monkeypatch.setattr(selection, "is_windows", lambda: True)
    assert main(["run[1].csv", "--language", "en"]) == 0
    assert expected in capsys.readouterr().out


@pytest.mark.parametrize(("mark", "expected"), [(",", "1.234,5"), (".", "1,234.5")])
def test_group_mark_differs_from_an_equal_decimal_mark(mark, expected):
    with use_conventions(selection.create_conventions("en", mark, mark)):
        assert localize_number("1,234.5") == expected


def test_windows_switch_interval_is_a_millisecond(windows, monkeypatch):
    monkeypatch.setattr(sys, "setswitchinterval", (intervals := []).append)
    system.set_switch_interval(0.0002)
    assert intervals == [0.001]


def test_macos_flushes_the_drive_cache(monkeypatch, tmp_path):
    commands = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, command: commands.append(command))
    monkeypatch.setattr(system, "is_macos", lambda: True)
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    (tmp_path / "a").touch()
    system.sync_file(tmp_path / "a")
    assert commands == [51]
