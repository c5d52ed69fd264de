"""Detect that another window or program has changed a file."""

import os
from pathlib import Path

from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr

type FileSignature = tuple[int, int, int]


class FileChangedError(Refusal):
    """The file is no longer as it was read or last written."""


def read_signature(path: Path | None) -> FileSignature | None:
    """Return the size, modification time and inode of `path`; None unless it is a regular file."""
    try:
        status = path.stat() if path is not None and path.is_file() else None
    except OSError:
        return None
    return None if status is None else (status.st_size, status.st_mtime_ns, status.st_ino)


class KnownFiles:
    """The signature of each file that one window has read or written. Workers may update it."""

    def __init__(self) -> None:
        self._signatures: dict[str, FileSignature | None] = {}

    def get_signature(self, path: Path) -> FileSignature | None:
        return self._signatures.get(os.path.realpath(path))

    def set_signature(self, path: Path, signature: FileSignature | None) -> None:
        """Record `signature`. With None, any existing file at `path` counts as changed."""
        self._signatures[os.path.realpath(path)] = signature

    def check_unchanged(self, path: Path) -> None:
        """Raise FileChangedError if `path` is known, exists, and has another signature."""
        current = read_signature(path)
        if current is not None and self._signatures.get(os.path.realpath(path), current) != current:
            raise FileChangedError(
                tr("{file} was changed by another window or program.", file=path.name)
            )
