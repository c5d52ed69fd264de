"""Recovery copies of unsaved work, which survive a crash.

A copy is a project in SQLite's WAL mode, updated in place. Its owner holds a lock file beside it
through SQLite, so the operating system releases the lock when the process ends.
"""

import secrets
import sqlite3
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from regress_gui.core.data.progress import ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document, ViewState
from regress_gui.files.project.schema import OriginRecord
from regress_gui.files.project.storage import Storage
from regress_gui.files.project.validation import CorruptProjectError
from regress_gui.files.signatures import FileSignature
from regress_gui.i18n.messages import tr

_SUFFIX = ".recovery"
_CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class RecoveryCopy:
    """One window's recovery copy. Thread-safe. No file exists before the first `store_document`."""

    def __init__(self, directory: Path) -> None:
        self._file = directory / f"{secrets.token_hex(8)}{_SUFFIX}"
        self._mutex = threading.Lock()
        self._lock: sqlite3.Connection | None = None
        self._db: sqlite3.Connection | None = None
        self._storage: Storage | None = None
        self._closed = False

    @cached_property
    def _origin(self) -> OriginRecord:
        """Created on first use, so that opening a window does not import the schemas."""
        return OriginRecord("Untitled", None, time.time())

    @property
    def name(self) -> str:
        """The name of the file that the work belongs to or came from, or `Untitled`."""
        return self._origin.name

    @property
    def saved_at(self) -> datetime:
        """When the copy was last stored, in local time."""
        return datetime.fromtimestamp(self._origin.saved_at, UTC).astimezone()

    @property
    def signature(self) -> FileSignature | None:
        """That of the project when the work was last read from it or saved to it."""
        return self._origin.signature

    def store_document(
        self,
        document: Document,
        view: ViewState,
        path: Path | None,
        signature: FileSignature | None = None,
    ) -> None:
        """Update the copy. On failure it keeps its previous content."""
        name = path.name if path else document.source and document.source.name
        origin = OriginRecord(
            name or "Untitled", str(path.absolute()) if path else None, time.time(), signature
        )
        with self._mutex:
            if self._closed:
                return
            try:
                self._open_storage().write_document(document, view, ignore_progress, origin)
            except (OSError, sqlite3.Error) as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise Refusal(
                    tr(
                        "Could not keep a recovery copy ({cause}). Save your work to keep it safe.",
                        cause=cause,
                    )
                ) from error
            self._origin = origin

    def load_document(self) -> tuple[Document, ViewState, Path | None]:
        """Return the stored document, its view and its path. A corrupt copy is quarantined."""
        with self._mutex:
            try:
                document, view = self._open_storage().read_document(ignore_progress)
            except (OSError, sqlite3.Error, Refusal) as error:
                preserved_path = self._quarantine_files() if _is_corruption(error) else self._file
                raise Refusal(
                    tr(
                        "Could not recover {name}: its copy cannot be read. It is kept "
                        "as {preserved_path}.",
                        name=self.name,
                        preserved_path=preserved_path,
                    )
                ) from error
        return document, view, Path(self._origin.path) if self._origin.path else None

    def delete_files(self) -> None:
        """Delete the copy. A later `store_document` creates a new one."""
        with self._mutex:
            if self._lock:
                self._close_database()
                for part in self._list_files():
                    with suppress(OSError):
                        part.unlink()
            self._release_lock()

    def close(self) -> None:
        """Release the copy without deleting it. Later calls of `store_document` do nothing."""
        with self._mutex:
            self._closed = True
            self._release_lock()

    def _list_files(self) -> list[Path]:
        return [
            self._file.with_name(self._file.name + suffix) for suffix in ("", "-wal", "-journal")
        ]

    def _open_storage(self) -> Storage:
        if self._storage is None:
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.parent.chmod(0o700)
            self._acquire_lock()
            self._file.touch(0o600)  # SQLite gives its log the same permissions
            self._close_database()
            self._db = sqlite3.connect(self._file, check_same_thread=False)
            for setting in (
                "locking_mode = EXCLUSIVE",  # needs no shared memory, so works on any drive
                "page_size = 16384",  # the pieces are large, and each page is a system call
                "journal_mode = WAL",
                "synchronous = FULL",
                "fullfsync = ON",  # for macOS
                "journal_size_limit = 8000000",
            ):
                self._db.execute(f"PRAGMA {setting}").fetchall()
            self._storage = Storage(self._db)
        return self._storage

    def _acquire_lock(self) -> None:
        if self._lock is None:
            path = self._file.with_suffix(".lock")
            # Closing any descriptor of a file drops the whole process's locks on it, so one
            # that exists is opened through SQLite alone.
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
            lock = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error:
                lock.close()
                raise
            self._lock = lock

    def _close_database(self) -> None:
        if self._db:
            self._db.close()
        self._db = self._storage = None

    def _release_lock(self) -> None:
        self._close_database()
        if self._lock:
            self._lock.close()
            self._lock = None
            # While the copy exists its lock file must too, or two could each lock their own.
            with suppress(OSError):
                if not self._file.exists():
                    self._file.with_suffix(".lock").unlink()

    def _quarantine_files(self) -> Path:
        self._close_database()
        for part in self._list_files():
            with suppress(OSError):
                part.rename(part.with_name(part.name.replace(_SUFFIX, ".damaged")))
        self._release_lock()
        return self._file.with_suffix(".damaged")

    def _adopt_file(self, file: Path) -> bool:
        """Take ownership of `file`; return False if it is locked, empty or corrupt."""
        self._file = file
        try:
            self._acquire_lock()
            storage = self._open_storage()
            if storage.is_empty():  # the owner ended before its first write completed
                self.delete_files()
                return False
            self._origin = storage.read_origin() or self._origin
        except (OSError, sqlite3.Error, UnicodeError, Refusal) as error:
            if self._lock and _is_corruption(error):
                self._quarantine_files()
            self._release_lock()
            return False
        return True


def find_abandoned_copies(directory: Path) -> list[RecoveryCopy]:
    """Take ownership of the unlocked copies in `directory`, and return them newest first."""
    copies = [
        copy
        for file in _list_copies(directory)
        if (copy := RecoveryCopy(directory))._adopt_file(file)
    ]
    return sorted(copies, key=lambda copy: copy.saved_at, reverse=True)


def _list_copies(directory: Path) -> list[Path]:
    try:
        return list(directory.glob(f"*{_SUFFIX}"))
    except OSError:
        return []


def _is_corruption(error: Exception) -> bool:
    """Return whether `error` means a corrupt copy, rather than a disk, lock or version error."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return isinstance(error, CorruptProjectError | UnicodeError) or code in _CORRUPTION_CODES
