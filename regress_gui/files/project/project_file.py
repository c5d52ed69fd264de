"""Save and open project files."""

import errno
import sqlite3
from contextlib import closing
from pathlib import Path

from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.document.document import Document, ViewState
from regress_gui.files.atomic import write_atomically
from regress_gui.files.project.storage import Storage
from regress_gui.files.project.validation import CorruptProjectError
from regress_gui.files.signatures import KnownFiles
from regress_gui.files.source import buffer_if_pipe, is_database, open_source
from regress_gui.i18n.messages import tr
from regress_gui.system import to_sqlite_uri


def save_project(
    path: Path,
    document: Document,
    view: ViewState,
    progress: Progress = ignore_progress,
    known_files: KnownFiles | None = None,
) -> None:
    """Write the whole project to `path` atomically."""
    with write_atomically(path, known_files) as temporary_path:
        try:
            with closing(sqlite3.connect(temporary_path)) as connection:
                # The temporary file is synced and renamed as a whole, so it needs no journal.
                connection.execute("PRAGMA journal_mode = MEMORY")
                connection.execute("PRAGMA synchronous = OFF")
                Storage(connection).write_document(document, view, progress)
        except sqlite3.Error as error:
            is_disk_full = error.sqlite_errorcode == sqlite3.SQLITE_FULL
            raise OSError(errno.ENOSPC if is_disk_full else errno.EIO, str(error)) from error


def open_project(
    path: Path | bytes, progress: Progress = ignore_progress
) -> tuple[Document, ViewState]:
    """Open a project read-only; raise a Refusal that names the file if it is invalid."""
    source = buffer_if_pipe(path)
    with open_source(source) as (file, _):
        if not is_database(file):
            raise CorruptProjectError(tr("it does not begin as a project does"))
        uri = ":memory:"
        if isinstance(source, Path):
            uri = f"{to_sqlite_uri(source.absolute())}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(uri, uri=True)) as connection:
                if isinstance(source, bytes):
                    connection.deserialize(source)
                return Storage(connection).read_document(progress)
        except (sqlite3.Error, UnicodeError) as error:
            raise CorruptProjectError(tr("it is cut short or corrupt")) from error
