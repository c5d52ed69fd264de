"""Read the rows that are appended to a text file. It is opened only briefly, and never written.

The new lines are parsed after the file's first lines, so that they are read as the others were.
"""

import io
import math
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.data.block import Block
from regress_gui.core.data.column import SECONDS_PER_DAY, ColumnType
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.merge import AppendedRows
from regress_gui.core.document.sources import FileSource, SkippedLine, compute_row_checksums
from regress_gui.files.layout.blocks import OTHER_TABLE_REASON
from regress_gui.files.options import ReadOptions
from regress_gui.files.reader import ReadResult, preview_table, read_table
from regress_gui.files.source import open_source
from regress_gui.i18n.messages import tr

_CONTEXT_ROWS = 60
_TAIL_BYTES = 256
_MAX_NEW_BYTES = 1 << 23


@dataclass(frozen=True, eq=False)
class FollowState:
    """`line_count` whole lines, which end at `offset` in `tail`, have been read."""

    path: Path
    options: ReadOptions
    columns: Columns
    head: bytes
    has_rows: bool
    has_cr_lines: bool
    offset: int
    line_count: int
    tail: bytes
    last_times: tuple[float, ...]


def start_following(
    source: FileSource, path: Path, options: ReadOptions, progress: Progress = ignore_progress
) -> tuple[FollowState | None, AppendedRows | None]:
    """Read `path` with `options`, and return the rows that it has gained since `source` was read.

    There is no state until the file has a whole line. Raises Refusal if the file cannot be
    followed, or does not continue the rows of `source`.
    """
    with open_source(path) as (file, _):
        data = file.read()
    if b"\0" in data[:_TAIL_BYTES]:  # a workbook or UTF-16, which cannot be cut into lines
        _get_fixed_options(path, preview_table(path, options), options)
    if has_cr_lines := b"\n" not in data and data.count(b"\r") > 1:
        data = data.replace(b"\r", b"\n")
    if not (data := data[: data.rfind(b"\n") + 1]):
        return None, None
    read_result = read_table(data, options, progress, path.name)
    table, skipped = read_result.document.table, read_result.document.sources[0].skipped
    lines = np.concatenate([NO_ROWS, *(block.lines for block in table.blocks)])
    known_rows = table.take_rows(np.flatnonzero(np.isin(lines, [n for n, _ in source.last_rows])))
    changed_lines = {n for n, _ in set(source.last_rows) - set(compute_row_checksums(known_rows))}
    last_line = source.last_rows[-1][0] if source.last_rows else 0
    if changed_lines - {last_line}:  # the last row may have been read while it was being written
        raise Refusal(tr("{file} no longer has the rows that were read.", file=path.name))
    stale_line = last_line if changed_lines else 0
    rows = table.take_rows(np.flatnonzero((lines > last_line) | (lines == stale_line)))
    fixed_options = _get_fixed_options(path, read_result, options)
    if data.isascii():  # which leaves the encoding of later lines open
        fixed_options = replace(fixed_options, encoding=options.encoding)
    state = _create_state(path, fixed_options, table, data, has_cr_lines=has_cr_lines)
    skipped = tuple(line for line in skipped if line.line >= last_line)
    return state, AppendedRows(table.columns, rows, skipped, stale_line)


def _get_fixed_options(path: Path, read_result: ReadResult, requested: ReadOptions) -> ReadOptions:
    """Return options that read any further lines of `path` as those of `read_result` were read."""
    detected = read_result.options
    if (
        detected.separator is None
        or "16" in (detected.encoding or "")
        or not read_result.has_row_per_line
    ):
        raise Refusal(
            tr(
                "{file} cannot be followed: that takes a text file with a row on each "
                "line, not in UTF-16.",
                file=path.name,
            )
        )
    return replace(
        requested,
        separator=detected.separator,
        encoding=detected.encoding,
        header_row=detected.header_row,
        decimal=detected.decimal if detected.decimal == "," else requested.decimal,
        date_order=detected.date_order,
        time_format=detected.time_format or requested.time_format or "hh:mm",
        transpose=False,
    )


def _create_state(
    path: Path, options: ReadOptions, table: Table, data: bytes, *, has_cr_lines: bool
) -> FollowState:
    """Return the state at the end of `data`, whose rows are `table`."""
    head_count = table.blocks[0].lines[:_CONTEXT_ROWS][-1] if len(table) else options.header_row
    head = b"".join(islice(io.BytesIO(data), head_count or 0))
    last_row = table.take_rows(np.arange(len(table))[-1:])
    return FollowState(
        path,
        options,
        table.columns,
        head,
        bool(len(table)),
        has_cr_lines,
        len(data),
        data.count(b"\n"),
        data[-_TAIL_BYTES:],
        _get_last_times(last_row, table.columns),
    )


def read_appended_rows(state: FollowState) -> tuple[FollowState, AppendedRows | None]:
    """Read the whole lines past `state`; raise Refusal if the file no longer continues it."""
    if not (data := _read_new_lines(state)):
        return state, None
    head_count, new_count = state.head.count(b"\n"), data.count(b"\n")
    columns, rows, skipped = _parse_lines(state, data)
    is_head_growing = (
        state.line_count == head_count
        and head_count < _CONTEXT_ROWS
        and new_count < 10 * _CONTEXT_ROWS
        and len(rows) > 0
    )
    new_state = replace(
        state,
        columns=columns,
        head=state.head + data if is_head_growing else state.head,
        has_rows=state.has_rows or is_head_growing,
        offset=state.offset + len(data),
        line_count=state.line_count + new_count,
        tail=(state.tail + data)[-_TAIL_BYTES:],
        last_times=_get_last_times(rows, columns) if len(rows) else state.last_times,
    )
    return new_state, AppendedRows(columns, rows, skipped) if len(rows) or skipped else None


def _parse_lines(state: FollowState, data: bytes) -> tuple[Columns, Block, tuple[SkippedLine, ...]]:
    """Parse the whole lines `data`, which follow `state`; raise Refusal if the columns differ."""
    head_count, new_count = state.head.count(b"\n"), data.count(b"\n")
    # A known row follows the new ones, so that the last of them is not taken to be cut off.
    known_row = state.head.splitlines(keepends=True)[-1] if state.has_rows else b""
    document = read_table(state.head + data + known_row, state.options).document
    columns, shift = document.table.columns, state.line_count - head_count
    skipped = tuple(
        replace(s, line=s.line + shift)
        for s in document.sources[0].skipped
        if 0 < s.line - head_count <= new_count
    )
    rows = document.table.take_rows(np.arange(len(document.table)))
    rows = rows.take_rows((rows.lines > head_count) & (rows.lines <= head_count + new_count))
    has_same_types = not state.has_rows or all(
        a.column_type is b.column_type or ColumnType.TEXT in (a.column_type, b.column_type)
        for a, b in zip(columns, state.columns, strict=False)
    )
    has_header = any(
        all(
            c.codes is not None and np.isnan(c.values[k]) and c.get_text(k)[:1].isalpha()
            for c in rows.cells
        )
        for k in np.flatnonzero(np.isnan(rows.cells[0].values))[:20].tolist()
    )
    if (
        (_list_names(columns) != _list_names(state.columns) and state.head)
        or not has_same_types
        or has_header
        or any(line.reason == OTHER_TABLE_REASON for line in skipped)
        or len(skipped) > max(new_count / 2, 1)
    ):
        raise Refusal(tr("The columns of {file} have changed.", file=state.path.name))
    rows = replace(rows, lines=rows.lines + np.int32(shift))
    return columns, _continue_times(rows, columns, state.last_times), skipped


def is_continued(state: FollowState) -> bool:
    """Return whether the file still has the lines that were read up to `state`."""
    with suppress(Refusal):
        _read_new_lines(state, 0)
        return True
    return False


def _read_new_lines(state: FollowState, max_bytes: int = _MAX_NEW_BYTES) -> bytes:
    """A Refusal whose cause is an OSError may be temporary."""
    name = state.path.name
    try:
        with state.path.open("rb") as file:
            if os.fstat(file.fileno()).st_size < state.offset:
                raise Refusal(tr("{name} was truncated.", name=name))
            data = file.read(len(state.head))
            file.seek(state.offset - len(state.tail))
            data += file.read(len(state.tail) + max_bytes)
    except FileNotFoundError as error:
        raise Refusal(tr("{name} was deleted or moved.", name=name)) from error
    except OSError as error:
        raise Refusal(
            tr("{name} cannot be read: {strerror}.", name=name, strerror=error.strerror)
        ) from error
    if state.has_cr_lines:
        data = data.replace(b"\r", b"\n")
    if not data.startswith(known := state.head + state.tail):
        raise Refusal(tr("{name} was replaced.", name=name))
    return data[len(known) : data.rfind(b"\n") + 1]


def _list_names(columns: Columns) -> list[str]:
    return [column.name for column in columns]


def _get_last_times(rows: Block, columns: Columns) -> tuple[float, ...]:
    return (
        tuple(float(cells.values[-1]) for cells in rows.cells)
        if rows
        else (math.nan,) * len(columns)
    )


def _continue_times(rows: Block, columns: Columns, last_times: Sequence[float]) -> Block:
    """Add a day at each midnight to a time of day that has no date beside it."""
    types = [column.column_type for column in columns]
    if ColumnType.TIME not in types or ColumnType.DATE in types:
        return rows
    index = types.index(ColumnType.TIME)
    values = np.append(last_times[index], rows.cells[index].values)
    is_time = ~np.isnan(values)
    days = np.round(
        np.diff(values[is_time], prepend=values[is_time][:1]) / SECONDS_PER_DAY
    ).cumsum()
    values[is_time] -= days * SECONDS_PER_DAY
    return rows.with_cells(index, replace(rows.cells[index], values=values[1:]))
