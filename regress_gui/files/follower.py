"""Read the rows that are appended to a text file. It is opened only briefly, and never written.

The new lines are parsed after the file's first lines, so that they are read as the others were.
"""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.data.block import Block
from regress_gui.core.data.column import SECONDS_PER_DAY, ColumnType
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.arrivals import Arrival
from regress_gui.core.document.formula_columns import Columns
from regress_gui.files.options import ReadOptions
from regress_gui.files.reader import ReadResult, read_table
from regress_gui.files.source import open_source
from regress_gui.i18n.messages import tr

_CONTEXT_ROWS = 60
_TAIL_BYTES = 256
_SCAN_BYTES = 1 << 22
_MAX_NEW_BYTES = 1 << 23


@dataclass(frozen=True, eq=False)
class FollowState:
    """`line_count` whole lines, which end at `offset` in `tail`, have been read.

    The next line is already a row, perhaps a partial one, if `last_row` is not None.
    """

    path: Path
    options: ReadOptions
    columns: Columns
    head: bytes
    has_rows: bool
    inode: int
    offset: int
    line_count: int
    tail: bytes
    last_row: Block | None
    last_times: tuple[float, ...]


def start_following(
    path: Path,
    read_result: ReadResult,
    requested_options: ReadOptions,
    progress: Progress = ignore_progress,
) -> FollowState:
    """Find the end of the rows of `read_result` in `path`; raise Refusal if that is impossible."""
    detected, table = read_result.options, read_result.document.table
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
    options = replace(
        requested_options,
        separator=detected.separator,
        encoding=detected.encoding,
        header_row=detected.header_row,
        decimal=detected.decimal if detected.decimal == "," else requested_options.decimal,
        date_order=detected.date_order,
        time_format=detected.time_format or requested_options.time_format or "hh:mm",
        transpose=False,
    )
    last_row = table.take_rows(np.array([len(table) - 1])) if len(table) else None
    line_count = int(last_row.lines[0]) - 1 if last_row else detected.header_row or 0
    head_count = (
        min(int(table.blocks[0].lines[:_CONTEXT_ROWS][-1]), line_count)
        if len(table)
        else line_count
    )
    with open_source(path) as (file, _):
        head = b"".join(islice(file, head_count))
        offset = _find_line_end(file, line_count, progress)
        file.seek(max(offset - _TAIL_BYTES, 0))
        tail, inode = file.read(min(offset, _TAIL_BYTES)), os.fstat(file.fileno()).st_ino
    state = FollowState(
        path,
        options,
        table.columns,
        head,
        len(table) > 1,
        inode,
        offset,
        line_count,
        tail,
        last_row,
        _get_last_times(last_row, table.columns),
    )
    if state.has_rows:
        first = read_table(head, options).document.table
        if _list_names(first.columns) != _list_names(table.columns) or not _are_rows_equal(
            first.take_rows(np.zeros(1, np.intp)), table.take_rows(np.zeros(1, np.intp))
        ):
            raise Refusal(
                tr(
                    "{file} cannot be followed: its first lines are not as they were "
                    "read. Reload it.",
                    file=path.name,
                )
            )
    return state


def read_arrival(state: FollowState) -> tuple[FollowState, Arrival | None]:
    """Read the whole lines past `state`; raise Refusal if the file no longer continues it."""
    data = _read_new_lines(state)
    stale_line = state.line_count + 1 if state.last_row else 0
    if not data:
        if state.last_row is None:
            return state, None
        removal = Arrival(state.columns, state.last_row.take_rows(NO_ROWS), (), stale_line)
        return replace(state, last_row=None), removal
    # A known row follows the new ones, so that the last of them is not taken to be cut off.
    head_count, new_count = state.head.count(b"\n"), data.count(b"\n")
    document = read_table(
        state.head + data + state.head.splitlines(keepends=True)[-1]
        if state.has_rows
        else state.head + data,
        state.options,
    ).document
    columns, shift = document.table.columns, state.line_count - head_count
    skipped = tuple(
        replace(s, line=s.line + shift)
        for s in (document.source.skipped if document.source else ())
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
        or len(skipped) > max(new_count / 2, 1)
    ):
        raise Refusal(tr("The columns of {file} have changed.", file=state.path.name))
    rows = _continue_times(
        replace(rows, lines=rows.lines + np.int32(shift)), columns, state.last_times
    )
    if state.last_row and len(rows) and _are_rows_equal(rows.take_rows(slice(1)), state.last_row):
        rows, stale_line = rows.take_rows(slice(1, None)), 0
    is_head_growing = (
        shift == 0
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
        last_row=None,
        last_times=_get_last_times(rows, columns) if len(rows) else state.last_times,
    )
    has_changes = len(rows) or skipped or stale_line
    return new_state, Arrival(columns, rows, skipped, stale_line) if has_changes else None


def _read_new_lines(state: FollowState) -> bytes:
    name = state.path.name
    try:
        with state.path.open("rb") as file:
            status = os.fstat(file.fileno())
            if status.st_size < state.offset:
                raise Refusal(tr("{name} was truncated.", name=name))
            head = file.read(len(state.head))
            file.seek(state.offset - len(state.tail))
            if (status.st_ino, head, file.read(len(state.tail))) != (
                state.inode,
                state.head,
                state.tail,
            ):
                raise Refusal(tr("{name} was replaced.", name=name))
            data = file.read(_MAX_NEW_BYTES)
    except FileNotFoundError:
        raise Refusal(tr("{name} was deleted or moved.", name=name)) from None
    except OSError as error:
        raise Refusal(
            tr("{name} cannot be read: {strerror}.", name=name, strerror=error.strerror)
        ) from error
    return data[: data.rfind(b"\n") + 1]


def _find_line_end(file: BinaryIO, line_count: int, progress: Progress) -> int:
    """Return the offset after the first `line_count` lines."""
    file.seek(0)
    while line_count:
        progress(0.0)
        if not (chunk := file.read(_SCAN_BYTES)):
            raise Refusal(tr("It is shorter than it was. Reload it."))
        ends = np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord("\n"))
        if len(ends) >= line_count:
            return file.tell() - len(chunk) + int(ends[line_count - 1]) + 1
        line_count -= len(ends)
    return 0


def _list_names(columns: Columns) -> list[str]:
    return [column.name for column in columns]


def _are_rows_equal(a: Block, b: Block) -> bool:
    return all(x[0] == y[0] for x, y in zip(a.cells, b.cells, strict=False))


def _get_last_times(rows: Block | None, columns: Columns) -> tuple[float, ...]:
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
