"""Convert batches to blocks, restarting if a later cell changes a column's inferred format."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
import polars as pl

from regress_gui.core.data.block import BLOCK_ROWS, Block, Cells
from regress_gui.core.data.column import Column
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files.formats.batch import Batch, BatchReader
from regress_gui.files.inference.column_format import ColumnFormat, infer_column_formats
from regress_gui.files.inference.column_reader import ColumnReader
from regress_gui.files.layout.names import append_unit, make_names_unique
from regress_gui.files.limits import check_size, check_skipped_lines
from regress_gui.files.options import ReadingNote, ReadOptions
from regress_gui.files.parsing.uncertainty import split_uncertainty

_MAX_INFERENCE_PASSES = 5


@dataclass(frozen=True)
class TableContents:
    """Every row of a table, including blank ones. A name is empty where the header has none."""

    names: list[str]
    column_formats: list[ColumnFormat]
    blocks: list[Block]
    skipped: list[SkippedLine]
    hidden_columns: frozenset[int]
    flagged_lines: tuple[int, ...]
    notes: tuple[ReadingNote, ...]

    @property
    def columns(self) -> tuple[Column, ...]:
        pairs = zip(make_names_unique(self.names), self.column_formats, strict=True)
        return tuple(
            Column(append_unit(name, column_format.unit), column_format.column_type)
            for name, column_format in pairs
        )

    def with_note(self, note: ReadingNote) -> TableContents:
        return self if note in self.notes else replace(self, notes=(*self.notes, note))


class TableBuilder:
    """Reads one table, with a ColumnReader for each column that persists between passes.

    While a long table is read, `on_rows` receives each part of it, in the formats inferred so far.
    """

    def __init__(
        self,
        batch_reader: BatchReader,
        options: ReadOptions,
        separator: str,
        on_rows: Callable[[TableContents], None] | None = None,
    ) -> None:
        self._on_rows = on_rows
        self._batch_reader, self._options, self._separator = batch_reader, options, separator
        layout, unique_names = batch_reader.layout, make_names_unique(batch_reader.layout.names)
        self._uncertain_columns = sorted(  # those with a cell such as `5.2 ± 0.1` in the first rows
            {
                index
                for row in layout.sample_rows
                if any(sign in row.text for sign in "±+(")
                for index, cell in enumerate(row.cells[: len(layout.names)])
                if split_uncertainty(cell)[1]
            }
        )
        self._names = [*layout.names, *(f"± {unique_names[i]}" for i in self._uncertain_columns)]
        self._readers: list[ColumnReader] = []
        self._decimal_marks: list[str | None] = []
        self._fraction_read, self._pass_count = 0.0, 0

    def read_contents(self, progress: Progress, row_limit: int | None = None) -> TableContents:
        """Read all rows, or at least the first `row_limit`."""
        while (contents := self._run_pass(progress, row_limit)) is None:
            self._pass_count += 1
        return contents

    def keep_as_text(self, column: int) -> None:
        """Keep the cells of `column` as text in later passes, which infer no more formats."""
        self._readers[column].column_format = ColumnFormat()
        self._readers[column].keep_text, self._pass_count = True, _MAX_INFERENCE_PASSES

    def _run_pass(self, progress: Progress, row_limit: int | None) -> TableContents | None:
        """Read from the first row; return None if a format changed after it was used.

        The first two passes end there. Later ones continue, to find all changes at once.
        """
        blocks: list[Block] = []
        pending: list[Block] = []
        skipped = list(self._batch_reader.layout.skipped)
        row_count, is_stale, start = 0, False, self._fraction_read
        self._decimal_marks[:] = [None] * len(self._readers)
        for batch in self._batch_reader.iterate_batches(self._decimal_marks):
            self._fraction_read = start + (1 - start) * batch.fraction_read * 0.95
            batch = self._split_uncertainties(batch)
            block = self._convert_batch(batch, progress, is_first=not row_count)
            if self._pass_count < _MAX_INFERENCE_PASSES and self._update_formats():
                is_stale = is_stale or row_count > 0
                if not is_stale:
                    block = self._convert_batch(batch, progress, is_first=True)
                    is_stale = self._update_formats()
            self._decimal_marks[:] = [
                None if index in self._uncertain_columns else reader.decimal_mark
                for index, reader in enumerate(self._readers)
            ]
            row_count += len(block)
            check_size(row_count, len(self._readers))
            skipped += batch.skipped
            check_skipped_lines(skipped)
            if is_stale:
                blocks, pending = [], []
            elif len(block):
                pending.append(block)
                if sum(map(len, pending)) >= BLOCK_ROWS:
                    part, pending = self._join_blocks(pending), []
                    blocks += part
                    if self._on_rows is not None:
                        self._on_rows(self._build_contents(part, []))
            if (is_stale and self._pass_count < 2) or (
                row_limit is not None and row_count >= row_limit
            ):
                break
        if not self._readers:
            self._add_readers(len(self._names))
            self._update_formats()
        blocks += self._join_blocks(pending) if pending else []
        return None if is_stale else self._build_contents(blocks, skipped)

    def _pad_blocks(self, blocks: list[Block]) -> list[Block]:
        """Return `blocks` with blanks in the columns that only later rows have."""
        return [
            replace(block, cells=block.cells + (Cells.create_blank(len(block)),) * missing_count)
            if (missing_count := len(self._readers) - len(block.cells))
            else block
            for block in blocks
        ]

    def _join_blocks(self, parts: list[Block]) -> list[Block]:
        return Block.concatenate(self._pad_blocks(parts)).split_rows()

    def _build_contents(self, blocks: list[Block], skipped: list[SkippedLine]) -> TableContents:
        return TableContents(
            self._names,
            [reader.column_format for reader in self._readers],
            self._pad_blocks(blocks),
            skipped,
            self._batch_reader.layout.hidden_columns,
            tuple(sorted({line for reader in self._readers for line in reader.flagged_lines})),
            self._batch_reader.layout.notes,
        )

    def _add_readers(self, width: int) -> None:
        # Labels need a column besides x and y.
        self._readers += [
            ColumnReader(self._options, may_hold_labels=width > 2)
            for _ in range(len(self._readers), width)
        ]
        self._names += [""] * (width - len(self._names))

    def _split_uncertainties(self, batch: Batch) -> Batch:
        """Move the uncertainties of cells such as `5.2 ± 0.1` to columns after the named ones."""
        columns, sigma_columns = list(batch.columns), []
        for index in self._uncertain_columns:
            texts = columns[index].cast(pl.String).fill_null("").str.strip_chars()
            pairs = [split_uncertainty(text) for text in texts]
            columns[index] = pl.Series([value for value, _ in pairs], dtype=pl.String)
            sigma_columns.append(pl.Series([sigma for _, sigma in pairs], dtype=pl.String))
        width, stored = len(self._batch_reader.layout.names), batch.stored_numbers
        columns[width:width] = sigma_columns
        if stored is not None and sigma_columns:
            stored = np.insert(stored, [width] * len(sigma_columns), np.nan, axis=0)
        return replace(batch, columns=columns, stored_numbers=stored)

    def _convert_batch(self, batch: Batch, progress: Progress, *, is_first: bool) -> Block:
        self._add_readers(len(batch.columns))
        for reader in self._readers if is_first else ():
            reader.restart()
        cells = []
        for index, column in enumerate(batch.columns):
            progress(self._fraction_read)
            stored = None if batch.stored_numbers is None else batch.stored_numbers[index]
            cells.append(self._readers[index].read_cells(column, batch.lines, stored))
        return Block.from_cells(cells, batch.lines)

    def _update_formats(self) -> bool:
        """Infer the column formats again; return whether any now parses cells differently."""
        evidence = [reader.evidence for reader in self._readers]
        formats = infer_column_formats(evidence, self._names, self._options, self._separator)
        get_key, changed = attrgetter("cell_format", "unit", "has_flags"), False
        for reader, column_format in zip(self._readers, formats, strict=True):
            changed |= get_key(reader.column_format) != get_key(column_format)
            reader.column_format = column_format
        return changed
