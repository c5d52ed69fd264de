"""Open a path or bytes as a file, detect its format, and name it in errors."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.regression.statistics import GroupCountError
from regress_gui.files.options import AmbiguousInputError
from regress_gui.i18n.messages import tr

PROJECT_SUFFIX = ".regress"

_ZIP_OR_XLS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SQLITE = b"SQLite format 3\0"
_UNSUPPORTED_SIGNATURES = {
    b"\x1f\x8b": tr("It is compressed. Unpack it first."),
    b"%PDF-": tr("It is a PDF. Copy the table from it and paste it, or export the data as CSV."),
    b"{\\rtf": tr("It is rich text. Save it as plain text."),
    _SQLITE: tr("It is a project or a database, not a table of data."),
}


def buffer_if_pipe(source: Path | bytes) -> Path | bytes:
    """Return `source`, or its content if it is a pipe, which can be read only once."""
    try:
        return source.read_bytes() if isinstance(source, Path) and source.is_fifo() else source
    except OSError:
        return source  # `open_source` reports the same error


@contextmanager
def open_source(source: Path | bytes, name: str = "") -> Iterator[tuple[BinaryIO, str]]:
    """Yield `source` open for reading, and its base name. Errors become a Refusal that names it."""
    name = name or (source.name if isinstance(source, Path) else "")
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    failure = tr("Could not read {name}.", name=name or tr("the data"))
    try:
        source = buffer_if_pipe(source)
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise Refusal(tr("It is a folder or a device, not a file."))
        with source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
            yield file, name
    except AmbiguousInputError, GroupCountError:
        raise
    except Refusal as refusal:
        raise Refusal(f"{failure} {refusal}") from None
    except FileNotFoundError as error:
        raise Refusal(tr("{failure} There is no such file.", failure=failure)) from error
    except OSError as error:
        raise Refusal(f"{failure} {error.strerror or error}.") from error
    except MemoryError:
        raise Refusal(tr("{failure} There is not enough memory for it.", failure=failure)) from None


def is_database(file: BinaryIO) -> bool:
    """Return whether `file` is an SQLite database."""
    return _read_signature(file) == _SQLITE


def is_workbook(file: BinaryIO) -> bool:
    """Return whether `file` is a ZIP or an xls; raise Refusal for known unsupported formats."""
    file_signature = _read_signature(file)
    for signature, advice in _UNSUPPORTED_SIGNATURES.items():
        if file_signature.startswith(signature):
            raise Refusal(advice)
    return file_signature.startswith(_ZIP_OR_XLS)


def _read_signature(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(len(_SQLITE))
