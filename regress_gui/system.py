"""Settings of the interpreter, and what differs between platforms apart from what Qt handles."""

import errno
import glob
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path, PurePath
from typing import TextIO
lazy from urllib.parse import quote

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
_LOCALE_USER_DEFAULT, _LOCALE_SDECIMAL, _LOCALE_STHOUSAND = 0x400, 0xE, 0xF


def is_windows() -> bool:
    return sys.platform == "win32"


def is_macos() -> bool:
    return sys.platform == "darwin"


def has_display() -> bool:
    return is_windows() or is_macos() or any(map(os.environ.get, _DISPLAY_VARIABLES))


def to_sqlite_uri(path: PurePath) -> str:
    """Return a URI without an authority, which SQLite rejects for a path on a network share."""
    return "file:" + quote(os.fsencode(path), safe="")


def expand_patterns(names: Sequence[str]) -> list[str]:
    """Expand `*` and `?` in file `names` on Windows, whose shells do not."""
    expanded = []
    for name in names:
        is_pattern = is_windows() and ("*" in name or "?" in name)
        matches = glob.glob(name.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [name]
    return expanded


def set_switch_interval(seconds: float) -> None:
    """Set the GIL's switch interval. Windows truncates one under 1 ms to 0, and threads spin."""
    sys.setswitchinterval(max(seconds, 0.001) if is_windows() else seconds)


def is_broken_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (is_windows() and error.errno == errno.EINVAL)


def prefers_ascii(stream: TextIO) -> bool:
    """Return whether `stream` is a Windows pipe, which PowerShell decodes with a code page."""
    return is_windows() and not stream.isatty() and not os.environ.get("PYTHONIOENCODING")


def read_windows_number_marks() -> tuple[str, str]:
    """Return the decimal and group marks, which a user can set apart from the locale."""
    ctypes = import_module("ctypes")  # whose `windll` mypy knows only on Windows
    buffer, marks = ctypes.create_unicode_buffer(8), []
    for field in (_LOCALE_SDECIMAL, _LOCALE_STHOUSAND):
        ctypes.windll.kernel32.GetLocaleInfoW(_LOCALE_USER_DEFAULT, field, buffer, len(buffer))
        marks.append(buffer.value)
    return marks[0], marks[1]


def sync_file(path: Path) -> None:
    """Flush `path` to the disk. On macOS, fsync reaches only the drive's cache."""
    with path.open("r+b") as file:
        os.fsync(file.fileno())
        if is_macos():
            fcntl = import_module("fcntl")
            with suppress(OSError):  # network volumes do not support it
                fcntl.fcntl(file.fileno(), fcntl.F_FULLFSYNC)
