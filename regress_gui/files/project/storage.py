"""A document in an SQLite database: the format of projects and of recovery copies."""

import io
import json
import sqlite3
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import msgspec
import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.model import MAX_SERIES
from regress_gui.core.document.sources import ImageSource, Source
from regress_gui.files.images import read_picture
from regress_gui.files.project.migrations import migrate_outline
from regress_gui.files.project.schema import (
    BlockRecord,
    CalibrationRecord,
    CellsRecord,
    FitRecord,
    OriginRecord,
    OutlineRecord,
    PictureRecord,
    SourceLinkRecord,
    SourceRecord,
)
from regress_gui.files.project.settings_keys import decode_settings, encode_figure, encode_settings
from regress_gui.files.project.validation import (
    CorruptProjectError,
    sanitize_view,
    validate_block_shape,
    validate_calibration,
    validate_cells,
    validate_document,
)
from regress_gui.i18n.messages import render_neutral, tr

APPLICATION_ID = int.from_bytes(b"RGRS")
VERSION = 3

_SCHEMA = (
    "CREATE TABLE piece (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, data BLOB NOT NULL)"
)
# The last three are those of a migration, which gets the JSON before it is validated.
_DECODING_ERRORS = (
    json.JSONDecodeError,
    UnicodeError,
    RecursionError,
    msgspec.MsgspecError,
    KeyError,
    TypeError,
    AttributeError,
)
_OUTLINE = 0  # the root piece


class NewerFormatError(Refusal):
    """The database is in a later version of the format."""


@dataclass(frozen=True)
class _StoredObject:
    """An object and its piece id. Holding the reference keeps its `id()` from being reused."""

    value: object
    piece: int
    parts: tuple[_StoredObject, ...] = ()


class Storage:
    """Reads and writes a document. Only objects that are not yet stored are written."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._db.isolation_level = None
        self._db.execute("PRAGMA trusted_schema = OFF")
        self._stored: dict[int, _StoredObject] = {}
        self._retained: dict[int, _StoredObject] = {}
        self._array_cache: dict[tuple[int, object, int], object] = {}
        self._last_piece = _OUTLINE

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM sqlite_master").fetchone()

    def write_document(
        self,
        document: Document,
        view: ViewState,
        progress: Progress,
        origin: OriginRecord | None = None,
    ) -> None:
        """Replace the stored document in one transaction."""
        self._retained = {}
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            if self.is_empty():
                self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                self._db.execute(_SCHEMA)
            self._db.execute(f"PRAGMA user_version = {VERSION}")  # a recovered copy may be older
            if not self._stored:
                self._db.execute("DELETE FROM piece")
            blocks = []
            for block_index, block in enumerate(document.table.blocks):
                progress(block_index / len(document.table.blocks))
                blocks.append(self._put_block(block).piece)
            sources = tuple(
                SourceLinkRecord.from_source(s, self._put_source(s).piece, document.table)
                for s in document.sources
            )
            outline = OutlineRecord(
                encode_settings(document.table.columns),
                tuple(blocks),
                tuple(FitRecord.from_fit(fit, document.table) for fit in document.fits),
                sources,
                encode_figure(document),
                encode_settings(view, document.table),
                origin,
                document.fit_indices[document.get_fit(view.active_fit).id],
            )
            self._insert_piece(_OUTLINE, _encode_piece(outline))
            live_pieces = {entry.piece for entry in self._retained.values()}
            dead_pieces = {entry.piece for entry in self._stored.values()} - live_pieces
            self._db.executemany("DELETE FROM piece WHERE id = ?", [(n,) for n in dead_pieces])
        self._stored = self._retained

    def _retain_stored(self, value: object) -> _StoredObject | None:
        """If `value` is already stored, mark it as live and return its entry."""
        entry = self._retained.get(id(value)) or self._stored.get(id(value))
        if entry:
            self._retained.update((id(part.value), part) for part in (entry, *entry.parts))
        return entry

    def _put_object(
        self, value: object, content: object, parts: tuple[_StoredObject, ...] = ()
    ) -> _StoredObject:
        if entry := self._retain_stored(value):
            return entry
        self._last_piece += 1
        self._insert_piece(self._last_piece, _encode_piece(content))
        entry = self._retained[id(value)] = _StoredObject(value, self._last_piece, parts)
        return entry

    def _put_source(self, source: Source) -> _StoredObject:
        if entry := self._retain_stored(source):
            return entry
        if not isinstance(source, ImageSource):
            return self._put_object(source, SourceRecord.from_source(source, None))
        picture = source.picture
        image = self._put_object(picture.data, picture.data)
        record = PictureRecord(
            image.piece,
            *map(CalibrationRecord.from_calibration, (picture.calibration, picture.draft)),
        )
        return self._put_object(source, SourceRecord.from_source(source, record), (image,))

    def _put_block(self, block: Block) -> _StoredObject:
        if entry := self._retain_stored(block):
            return entry
        parts = []

        def put_part(value: object) -> int:
            parts.append(self._put_object(value, value))
            return parts[-1].piece

        def put_cells(cells: Cells) -> CellsRecord:
            excluded = None if cells.excluded is None else put_part(cells.excluded)
            if cells.codes is None:
                return CellsRecord(put_part(cells.values), excluded=excluded)
            return CellsRecord(
                put_part(cells.values), put_part(cells.codes), put_part(cells.labels), excluded
            )

        *cells, reasons = map(put_cells, (*block.cells, block.reasons))
        stored = BlockRecord(
            len(block),
            tuple(cells),
            put_part(block.flags),
            reasons,
            put_part(block.lines),
            None if block.source_indices is None else put_part(block.source_indices),
        )
        return self._put_object(block, stored, tuple(parts))

    def _insert_piece(self, piece: int, data: bytes) -> None:
        row = piece, _compute_checksum(piece, data), data
        self._db.execute("INSERT OR REPLACE INTO piece VALUES (?, ?, ?)", row)

    def read_origin(self) -> OriginRecord | None:
        return self._read_outline().origin

    def read_document(self, progress: Progress) -> tuple[Document, ViewState]:
        """Read and validate the document. Raises `CorruptProjectError` or `NewerFormatError`."""
        outline = self._read_outline()
        self._retained, self._array_cache = {}, {}
        blocks, rows = [], 0
        for block_index, piece in enumerate(outline.blocks):
            progress(block_index / len(outline.blocks))
            stored = self._read_record(piece, BlockRecord)
            rows += stored.rows
            validate_block_shape(stored.rows, len(stored.cells), rows, len(outline.columns))
            blocks.append(self._read_block(piece, stored))
        if not 0 <= outline.active_fit < len(outline.fits) <= MAX_SERIES:
            raise CorruptProjectError(tr("its list of fits is invalid"))
        try:
            table = Table(tuple(decode_settings(c, Column) for c in outline.columns), tuple(blocks))
            fits = tuple(fit.to_fit(table) for fit in outline.fits)
            figure = decode_settings(outline.look, FigureSpec, table, fits)
            view = decode_settings(outline.view, ViewState, table)
        except msgspec.ValidationError as error:
            raise CorruptProjectError(tr("part {piece} is invalid", piece=_OUTLINE)) from error
        sources = tuple(self._read_source(link, table) for link in outline.sources)
        document = Document(table, fits, sources, figure)
        validate_document(document)
        (self._last_piece,) = self._db.execute("SELECT max(id) FROM piece").fetchone()
        self._stored, self._array_cache = self._retained, {}
        return document, sanitize_view(replace(view, active_fit=fits[outline.active_fit].id), table)

    def _read_source(self, link: SourceLinkRecord, table: Table) -> Source:
        record, picture, parts = self._read_record(link.piece, SourceRecord), None, []
        if (stored := record.picture) is not None:
            picture = read_picture(io.BytesIO(self._read_piece(stored.image)))
            picture = replace(
                picture,
                calibration=stored.calibration.to_calibration(),
                draft=stored.draft.to_calibration(),
            )
            validate_calibration(picture.calibration)
            parts.append(
                self._retained.setdefault(
                    id(picture.data), _StoredObject(picture.data, stored.image)
                )
            )
        source = record.to_source(link, table, picture)
        self._retained[id(source)] = _StoredObject(source, link.piece, tuple(parts))
        return source

    def _read_outline(self) -> OutlineRecord:
        if self._db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise CorruptProjectError(tr("it is a database of some other program"))
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise NewerFormatError(
                tr(
                    "It was saved by a newer regress-gui, in format {version}. Update to open it.",
                    version=version,
                )
            )
        # Views and triggers are executable, so only the one table is accepted.
        if self._db.execute("SELECT sql FROM sqlite_master").fetchmany(2) != [(_SCHEMA,)]:
            raise CorruptProjectError(tr("its tables are not those of a project"))
        return self._read_record(
            _OUTLINE, OutlineRecord, lambda data: migrate_outline(data, version)
        )

    def _read_block(self, piece: int, stored: BlockRecord) -> Block:
        parts: list[_StoredObject] = []

        def read_array[T: np.generic](piece: int, dtype: type[T]) -> NDArray[T]:
            values = self._array_cache.get((piece, dtype, stored.rows))
            if not isinstance(values, np.ndarray):
                values = _decode_array(self._read_piece(piece), dtype, stored.rows)
                self._array_cache[piece, dtype, stored.rows] = values
            parts.append(_StoredObject(values, piece))
            return values

        def read_cells(column: CellsRecord) -> Cells:
            result = Cells(read_array(column.values, np.float64))
            if column.codes is not None and column.labels is not None:
                labels = self._read_record(column.labels, tuple[str, ...])
                parts.append(_StoredObject(labels, column.labels))
                result = Cells(result.values, read_array(column.codes, np.uint32), labels)
            if column.excluded is not None:
                result = result.with_excluded(read_array(column.excluded, np.bool_))
            validate_cells(result)
            return result

        block = Block(
            tuple(map(read_cells, stored.cells)),
            read_array(stored.flags, np.uint8),
            read_cells(stored.reasons),
            read_array(stored.lines, np.int32),
            None if stored.sources is None else read_array(stored.sources, np.int32),
        )
        self._retained.update((id(part.value), part) for part in parts)
        self._retained[id(block)] = _StoredObject(block, piece, tuple(parts))
        return block

    def _read_record[T](
        self,
        piece: int,
        record_type: type[T],
        migrate: Callable[[object], object] = lambda data: data,
    ) -> T:
        try:
            return msgspec.convert(migrate(json.loads(self._read_piece(piece))), record_type)
        except _DECODING_ERRORS as error:
            raise CorruptProjectError(tr("part {piece} is invalid", piece=piece)) from error

    def _read_piece(self, piece: int) -> bytes:
        query = "SELECT checksum, data FROM piece WHERE id = ?"
        row = self._db.execute(query, (piece,)).fetchone() if 0 <= piece < 2**63 else None
        if row is None or not isinstance(row[1], bytes):
            raise CorruptProjectError(tr("part {piece} is missing", piece=piece))
        if row[0] != _compute_checksum(piece, row[1]):
            raise CorruptProjectError(tr("part {piece} fails its checksum", piece=piece))
        return row[1]


def _compute_checksum(piece: int, data: bytes) -> int:
    return zlib.crc32(data, piece % 2**32)


def _encode_piece(content: object) -> bytes:
    if isinstance(content, bytes):
        return content
    if isinstance(content, np.ndarray):
        items = content[:1] if content.strides == (0,) else content
        return items.astype(items.dtype.newbyteorder("<"), copy=False).tobytes()
    return json.dumps(
        msgspec.to_builtins(content, enc_hook=render_neutral), separators=(",", ":")
    ).encode()


def _decode_array[T: np.generic](data: bytes, dtype: type[T], rows: int) -> NDArray[T]:
    stored = np.dtype(dtype).newbyteorder("<")
    if len(data) not in (stored.itemsize, stored.itemsize * rows):
        raise CorruptProjectError(tr("a column has the wrong length"))
    items = np.frombuffer(data, stored).astype(dtype, copy=False)
    return items if len(items) == rows else np.broadcast_to(items[0], rows)
