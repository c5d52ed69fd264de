"""Delimited text as batches of cells: by polars where the lines are regular, else line by line."""

import codecs
import io
import math
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import polars as pl

from regress_gui.core.data.progress import Progress
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files import limits
from regress_gui.files.formats.batch import Batch, transpose_rows
from regress_gui.files.layout.alignment import RowAligner, collapse_spaces
from regress_gui.files.layout.chunks import Chunk, iterate_chunks
from regress_gui.files.layout.dialect import Dialect
from regress_gui.files.parsing.markers import COMMENT
from regress_gui.i18n.messages import tr

CHUNK_SIZE = 1 << 21
_PARSER_THREADS = 2
_TAIL_LINES = 40
_MIN_POLARS_BYTES = 2000
_COMMENT_LINE = re.compile(rf"\n{COMMENT}.*".encode())


class DelimitedReader:
    """Reads a text file of a known dialect.

    If `may_be_truncated`, an incomplete last row is skipped.
    """

    def __init__(self, file: BinaryIO, dialect: Dialect, *, may_be_truncated: bool = True) -> None:
        self._file, self._dialect, self._may_be_truncated = file, dialect, may_be_truncated
        self.layout, self._separator = dialect.layout, dialect.separator
        self._width = len(self.layout.names)
        self._field_count = max([self._width, *(len(r.cells) for r in self.layout.sample_rows[:1])])
        limits.check_size(0, self._field_count)
        self._aligner = RowAligner(dialect)

    def check_length(self, progress: Progress) -> None:
        """Raise Refusal if the file has too many cells, before allocating memory for them."""
        sample = [len(row.text) + 1 for row in self.layout.sample_rows] or [1]
        estimated_rows = self._file.seek(0, io.SEEK_END) * len(sample) / sum(sample)
        if estimated_rows * self._width > limits.MAX_CELLS / 2:
            for _ in self._iterate_data_chunks():
                progress(0.0)

    def iterate_batches(self, decimal_marks: list[str | None]) -> Iterator[Batch]:
        """Yield the data rows, while threads parse the next ones; see `BatchReader`."""
        pending: deque[tuple[Chunk, list[str | None], Future[Batch | None]]] = deque()
        with ThreadPoolExecutor(_PARSER_THREADS, "parser") as pool:
            for index, chunk in enumerate(self._iterate_data_chunks()):
                # The first two chunks settle the decimal marks, and the imports.
                if is_threaded := index > 1 and not chunk.is_last:
                    marks = decimal_marks.copy()
                    pending.append((chunk, marks, pool.submit(self._parse_regular, chunk, marks)))
                while len(pending) > (_PARSER_THREADS if is_threaded else 0):
                    earlier, marks, future = pending.popleft()
                    if marks != decimal_marks:
                        yield from self._split_chunk(earlier, decimal_marks)
                    else:
                        batch = future.result()
                        yield from [batch] if batch else self._bisect_chunk(earlier, decimal_marks)
                if not is_threaded:
                    yield from self._parse_chunk(chunk, decimal_marks)

    def _parse_chunk(self, chunk: Chunk, decimal_marks: list[str | None]) -> Iterator[Batch]:
        truncated: list[SkippedLine] = []
        if chunk.is_last and self._may_be_truncated:
            chunk, truncated = self._remove_truncated_row(chunk)
        for batch in self._split_chunk(chunk, decimal_marks):
            yield replace(batch, skipped=batch.skipped + truncated)
            truncated = []

    def _iterate_data_chunks(self) -> Iterator[Chunk]:
        size = min(max(CHUNK_SIZE, self._width << 14), 4 * CHUNK_SIZE)
        start = self.layout.start_line
        for chunk in iterate_chunks(
            self._file, self._dialect.encoding, 1500 + 50 * self._width, size
        ):
            rows = chunk.first_line + chunk.line_count - start
            limits.check_size(rows, self._width)
            if chunk.first_line >= start:
                yield chunk
            elif rows > 0:
                data = chunk.data.split(b"\n", start - chunk.first_line)[-1]
                yield replace(chunk, data=data, first_line=start, line_count=rows)

    def _split_chunk(self, chunk: Chunk, decimal_marks: list[str | None]) -> Iterator[Batch]:
        batch = self._parse_regular(chunk, decimal_marks)
        yield from [batch] if batch else self._bisect_chunk(chunk, decimal_marks)

    def _bisect_chunk(self, chunk: Chunk, decimal_marks: list[str | None]) -> Iterator[Batch]:
        """Split an irregular `chunk`, to isolate the lines that need the slow parser."""
        if len(chunk.data) > CHUNK_SIZE // 16 and len(parts := chunk.split_chunk(8)) > 1:
            for part in parts:
                yield from self._split_chunk(part, decimal_marks)
        else:
            yield self._parse_irregular(chunk)

    def _remove_truncated_row(self, chunk: Chunk) -> tuple[Chunk, list[SkippedLine]]:
        """Blank the last row of `chunk` if it is truncated, and report it."""
        parts = chunk.data.rsplit(b"\n", _TAIL_LINES + 1)
        lines = [line.decode() for line in parts[-_TAIL_LINES - 1 : -1]]
        first = chunk.first_line + chunk.line_count - len(lines)
        tail = self._dialect.split_lines(lines, first)
        rows = [row for row in tail if any(row.cells) and not row.is_comment]
        if (
            not rows
            or "\n" in "".join((last := rows.pop()).cells)
            or not self._aligner.is_truncated(last, rows)
        ):
            return chunk, []
        parts[last.line - first - len(lines) - 1] = b""
        truncated = SkippedLine(last.line, tr("cut off"), last.text[:200])
        return replace(chunk, data=b"\n".join(parts)), [truncated]

    def _parse_regular(self, chunk: Chunk, decimal_marks: list[str | None]) -> Batch | None:
        """Parse `chunk` with polars; None unless each line is one row of the table's width."""
        data, is_space_separated = chunk.data, self._separator == " "
        skipped: list[SkippedLine] = []
        quoted = b'"' in data
        if len(data) < _MIN_POLARS_BYTES or (
            quoted and (is_space_separated or b' "' in data or b'" ' in data)
        ):
            return None
        if self._dialect.has_comments and (b"#" in data or b"`" in data):
            if quoted and _COMMENT_LINE.search(b"\n" + data):
                return None
            data, skipped = self._remove_comments(chunk)
        if is_space_separated:
            data = collapse_spaces(data)

        # With decimal commas, polars would still take the point of 1.234 for a decimal mark.
        has_points = b"." in data
        comma = "," in decimal_marks and self._separator != "," and not has_points
        allowed = (",",) if comma else (".",) if has_points else (".", "")
        numeric = [mark in allowed for mark in decimal_marks[: self._width]]
        frame = self._read_frame(data, numeric, comma=comma) if any(numeric) else None
        if frame is None:
            frame = self._read_frame(data, [], comma=False)
        if frame is None or frame.height != chunk.line_count:
            return None
        columns = frame.rechunk().get_columns()
        if any(extra.null_count() < chunk.line_count for extra in columns[self._width :]) or (
            is_space_separated and columns[self._width - 1].null_count() > columns[0].null_count()
        ):
            return None
        lines = np.arange(chunk.first_line, chunk.first_line + chunk.line_count, dtype=np.int32)
        return Batch(columns[: self._width], lines, chunk.fraction_read, skipped)

    def _read_frame(self, data: bytes, numeric: list[bool], *, comma: bool) -> pl.DataFrame | None:
        """Parse `data`, as finite floats where `numeric`; return None if it does not match."""
        numeric = numeric + [False] * (self._field_count - len(numeric))
        schema = {str(n): pl.Float64 if number else pl.String for n, number in enumerate(numeric)}
        # polars takes the width from the first line, so one that may mislead it gets a header.
        first = data[: data.find(b"\n")]
        is_ragged = first.count(self._separator.encode()) + 1 != self._field_count
        if needs_header := is_ragged or first[:3] in (b"", codecs.BOM_UTF8) or b'"' in first:
            data = self._separator.join(schema).encode() + b"\n" + data
        try:
            frame = pl.read_csv(
                data,
                has_header=needs_header,
                separator=self._separator,
                schema=schema,
                decimal_comma=comma,
            )
        except pl.exceptions.PolarsError:
            return None
        sums = (column.sum() for column in frame.iter_columns() if column.dtype == pl.Float64)
        return frame if all(map(math.isfinite, sums)) else None  # only if every term is finite

    def _remove_comments(self, chunk: Chunk) -> tuple[bytes, list[SkippedLine]]:
        """Blank the comment lines of `chunk`, and report those that look like data."""
        data = b"\n" + chunk.data
        skipped, line, offset = [], chunk.first_line, 0
        for match in _COMMENT_LINE.finditer(data):
            line, offset = line + data.count(b"\n", offset, match.start()), match.start()
            skipped += self._report_commented_row(line, match[0][1:].decode())
        return _COMMENT_LINE.sub(b"\n", data)[1:], skipped

    def _report_commented_row(self, line: int, text: str) -> list[SkippedLine]:
        row = next(self._dialect.split_lines([text.lstrip("# ")], line))
        is_data = len(row.value_columns) > 1 and len(row.cells) >= self._width >= row.filled_width
        return [SkippedLine(line, tr("a comment"), text[:200])] if is_data else []

    def _parse_irregular(self, chunk: Chunk) -> Batch:
        """Parse `chunk` line by line, skipping rows whose cells cannot be assigned to columns."""
        rows, lines, skipped = [], [], []
        for row in self._dialect.split_lines(chunk.decode_lines(), chunk.first_line):
            if row.is_comment:
                skipped += self._report_commented_row(row.line, row.text)
            elif (cells := self._aligner.assign_cells(row)) is not None:
                rows.append(cells)
                lines.append(row.line)
            else:
                reason = tr(
                    "has {filled_width} cells where the table has {width}",
                    filled_width=row.filled_width,
                    width=self._width,
                )
                skipped.append(SkippedLine(row.line, reason, row.text[:200]))
        columns = transpose_rows(rows, self._width)
        return Batch(columns, np.array(lines, np.int32), chunk.fraction_read, skipped)
