"""Where the cells of a table came from. A source's id is its index, as none is ever removed."""

import zlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.block import Block
from regress_gui.core.data.column import ColumnId
from regress_gui.core.data.table import Table
from regress_gui.core.document.picture import Picture
from regress_gui.i18n.messages import tr

RECORDED_ROW_COUNT = 3


@dataclass(frozen=True)
class SkippedLine:
    """A line of the file that looked like data but did not become a row."""

    line: int
    reason: str
    text: str = ""


@dataclass(frozen=True)
class Source:
    """A base name, and a description of how the data were parsed.

    Among several sources, the rows of this one have `label` in `label_column`.
    """

    name: str
    description: str = ""
    skipped: tuple[SkippedLine, ...] = ()
    _: KW_ONLY
    label: str = ""
    label_column: ColumnId | None = None


@dataclass(frozen=True, kw_only=True)
class FileSource(Source):
    """A data file that can be read again.

    `columns` maps the name of each field, in the file's order, to the column that it fills, which
    may have been renamed or deleted. `last_rows` has the line and checksum of the last rows read.
    `path`, and the `signature` that the file had when it was read, are not stored in a project.
    """

    columns: frozendict[str, ColumnId] = frozendict()
    read_options: frozendict[str, Any] = frozendict()
    last_rows: tuple[tuple[int, int], ...] = ()
    path: Path | None = None
    signature: tuple[int, int, int] | None = None


@dataclass(frozen=True, kw_only=True)
class ImageSource(Source):
    """A picture of a graph, whose points fill `x_column` and `y_column`."""

    picture: Picture
    x_column: ColumnId
    y_column: ColumnId


def compute_row_checksums(rows: Block) -> tuple[tuple[int, int], ...]:
    """Return the line and a checksum of the non-blank cells of each of `rows`."""
    return tuple(
        (line, zlib.crc32(ascii([c[row] for c in rows.cells if c[row] != ""]).encode()))
        for row, line in enumerate(rows.lines.tolist())
    )


def find_source_rows(table: Table, source_index: int, line: int | None = None) -> RowIndices:
    """Return the rows of the source `source_index`: all of them, or that of one `line`."""
    parts = [NO_ROWS]
    for block, start in zip(table.blocks, table.starts, strict=False):
        is_own = block.get_source_indices() == source_index
        parts.append(
            start + np.flatnonzero(is_own if line is None else is_own & (block.lines == line))
        )
    return np.concatenate(parts)


def summarize_sources(sources: Sequence[Source]) -> Source | None:
    """Return the only one of `sources`, or a description of all; None if there is none."""
    if len(sources) < 2:
        return next(iter(sources), None)
    skipped = tuple(
        replace(line, reason=f"{source.label}: {line.reason}")
        for source in sources
        for line in source.skipped
    )
    return Source(sources[0].name, tr("combined from {count} files", count=len(sources)), skipped)
