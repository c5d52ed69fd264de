"""Atomic file replacement."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from regress_gui.core.data.refusal import Refusal
from regress_gui.files.signatures import KnownFiles, read_signature
from regress_gui.i18n.messages import tr
from regress_gui.system import sync_file


@contextmanager
def write_atomically(path: Path, known_files: KnownFiles | None = None) -> Iterator[Path]:
    """Yield an empty temporary file beside `path`, and rename it to `path` on success.

    Raises FileChangedError instead if `path` differs from its record in `known_files`.
    """
    known_files = known_files or KnownFiles()
    known_files.check_unchanged(path)
    try:
        target = Path(os.path.realpath(path))
        mode = _get_existing_mode(target)
        temporary_path = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.tmp")
        temporary_path.touch(0o666 if mode is None else 0o600, exist_ok=False)
        try:
            yield temporary_path
            sync_file(temporary_path)
            if mode is not None:
                with suppress(PermissionError):  # FAT drives and some shares have no modes
                    temporary_path.chmod(mode)
            known_files.check_unchanged(path)
            temporary_path.replace(target)
            known_files.set_signature(path, read_signature(path))
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            tr("Could not write {file}: {error}.", file=path.name, error=_describe_error(error))
        ) from error
    _sync_directory(target.parent)


def _get_existing_mode(target: Path) -> int | None:
    """Return the permissions of `target`, or None if it is absent; raise if it is read-only."""
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, tr("it is a folder or a device, not a file"))
    if not os.access(target, os.W_OK):  # a rename would ignore the file's own protection
        raise OSError(errno.EINVAL, tr("it is read-only. Choose another name"))
    return stat.S_IMODE(mode)


def _describe_error(error: OSError) -> str:
    match error.errno:
        case errno.ENOSPC | errno.EDQUOT:
            return tr("the disk is full. Free some space or choose another drive")
        case errno.ENOENT:
            return tr("its folder does not exist")
        case errno.EACCES | errno.EPERM | errno.EROFS:
            return tr(
                "permission denied. Choose another folder, or close the program that has it open"
            )
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def _sync_directory(directory: Path) -> None:
    """Make a rename durable, on the systems that can fsync a directory."""
    with suppress(OSError):
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
