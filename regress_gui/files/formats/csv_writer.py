"""Write tables as CSV files, and as tab-separated text for the clipboard."""

import codecs
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import SECONDS_PER_DAY, Column, ColumnType
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.table import Table
from regress_gui.files.atomic import write_atomically
from regress_gui.files.parsing.markers import escape_cell
from regress_gui.files.signatures import KnownFiles
from regress_gui.i18n.conventions import get_conventions

# Each column of times has one format, the first of these steps that divides all of its values.
_DATE_FORMATS = {
    SECONDS_PER_DAY * 10**6: "%Y-%m-%d",
    10**6: "%Y-%m-%d %H:%M:%S",
    10**3: "%Y-%m-%d %H:%M:%S%.3f",
    1: "%Y-%m-%d %H:%M:%S%.6f",
}
_FIRST_DATE, _LAST_DATE = -62_135_596_800, 253_402_300_799
_LONGEST_TIME = 3.6e12


def write_csv(
    table: Table,
    path: Path,
    progress: Progress = ignore_progress,
    known_files: KnownFiles | None = None,
) -> None:
    """Write the header and every cell of `table` to `path` atomically."""
    steps = _find_time_resolutions(table.columns, table.blocks)
    texts = [[column.name for column in table.columns]]
    labels = (cells.labels for block in table.blocks for cells in block.cells)
    with write_atomically(path, known_files) as temporary_path, temporary_path.open("wb") as file:
        if not all("".join(strings).isascii() for strings in (*texts, *labels)):
            file.write(codecs.BOM_UTF8)  # without it, Excel assumes the local code page
        file.write(_format_header(table.columns, ",", "\r\n").encode())
        for block_index, block in enumerate(table.blocks):
            progress(block_index / len(table.blocks))
            file.write(_format_rows(table.columns, block, steps, ",", "\r\n").encode())


def format_tsv(columns: Sequence[Column], block: Block, *, header: bool) -> str:
    """Format `block` as a spreadsheet copies it. A single value has no line terminator."""
    steps = _find_time_resolutions(columns, [block])
    text = "".join(
        _format_rows(columns, part, steps, "\t", "\n", get_conventions().decimal_mark)
        for part in block.split_rows()
    )
    if header:
        return _format_header(columns, "\t", "\n") + text
    return (text[:-1] or text) if len(block) == len(columns) == 1 else text


def _format_header(columns: Sequence[Column], separator: str, line_terminator: str) -> str:
    names = [_to_string_series([escape_cell(column.name, among_values=True)]) for column in columns]
    return _join_columns(names, separator, line_terminator)


def _format_rows(
    columns: Sequence[Column],
    block: Block,
    steps: list[int],
    separator: str,
    line_terminator: str,
    decimal_mark: str = ".",
) -> str:
    texts = []
    for cells, column, step in zip(block.cells, columns, steps, strict=True):
        series = _format_cells(cells, column.column_type, step)
        if decimal_mark != "." and column.column_type is ColumnType.NUMBER:
            series = series.cast(pl.String).str.replace(
                r"^(-?\d+)\.(\d+(?:e[-+]?\d+)?)$", f"${{1}}{decimal_mark}${{2}}"
            )
        texts.append(series)
    return _join_columns(texts, separator, line_terminator)


def _join_columns(columns: list[pl.Series], separator: str, line_terminator: str) -> str:
    frame = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    return frame.write_csv(
        include_header=False, separator=separator, line_terminator=line_terminator
    )


def _to_string_series(labels: list[str]) -> pl.Series:
    """Convert `labels` to a series with nulls for blanks, which polars does not quote."""
    clean = (label.encode(errors="replace").decode() or None for label in labels)
    return pl.Series(list(clean), dtype=pl.String)


def _format_cells(cells: Cells, column_type: ColumnType, step: int) -> pl.Series:
    is_number = ~np.isnan(cells.values)
    labels = _to_string_series(
        [
            escape_cell(label, among_values=column_type is not ColumnType.TEXT)
            for label in cells.labels
        ]
    )
    text = labels.gather(np.zeros(len(cells), np.uint32) if cells.codes is None else cells.codes)
    if column_type is ColumnType.DATE:
        dates = pl.Series(_to_microseconds(cells.values, column_type)).cast(pl.Datetime("us"))
        values = dates.dt.to_string(_DATE_FORMATS[step])
    elif column_type is ColumnType.TIME:
        values = _format_times(_to_microseconds(cells.values, column_type), step)
    else:
        values = pl.Series(cells.values).cast(pl.String).str.strip_suffix(".0")
    if cells.codes is not None and (is_spelled := is_number & (cells.codes > 0)).any():
        spellings = _to_string_series(list(cells.labels)).gather(cells.codes)
        values = spellings.zip_with(pl.Series(is_spelled), values)
    return values.zip_with(pl.Series(is_number), text)


def _format_times(microseconds: NDArray[np.int64], step: int) -> pl.Series:
    hours, remainder = np.divmod(np.abs(microseconds), 3600 * 10**6)
    minute_format = _DATE_FORMATS[min(step, 10**6)].partition("%H")[2]
    sign = pl.Series(["", "-"]).gather((microseconds < 0).astype(np.uint32))
    clock = pl.Series(remainder).cast(pl.Datetime("us")).dt.to_string(minute_format)
    return sign + pl.Series(hours).cast(pl.String).str.zfill(2) + clock


def _to_microseconds(seconds: FloatArray, column_type: ColumnType) -> NDArray[np.int64]:
    low, high = (
        (_FIRST_DATE, _LAST_DATE)
        if column_type is ColumnType.DATE
        else (-_LONGEST_TIME, _LONGEST_TIME)
    )
    whole_seconds, fraction = np.divmod(np.nan_to_num(seconds).clip(low, high), 1)
    microseconds: NDArray[np.int64] = whole_seconds.astype(np.int64) * 10**6
    return microseconds + np.rint(fraction * 1e6).astype(np.int64)


def _find_time_resolutions(columns: Sequence[Column], blocks: Sequence[Block]) -> list[int]:
    """Return, for each time column, the coarsest lossless step in microseconds."""
    steps = [max(_DATE_FORMATS)] * len(columns)
    for index, column in enumerate(columns):
        for block in blocks if column.is_time else ():
            values = _to_microseconds(block.cells[index].values, column.column_type)
            steps[index] = next(
                s for s in _DATE_FORMATS if s <= steps[index] and not (values % s).any()
            )
    return steps
