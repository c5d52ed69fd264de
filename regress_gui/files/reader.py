"""Read delimited text or a workbook into a document."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, create_file_document
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files.formats.batch import BatchReader
from regress_gui.files.formats.delimited import DelimitedReader
from regress_gui.files.formats.text import prepare_text
from regress_gui.files.inference.builder import TableBuilder, TableContents
from regress_gui.files.inference.column_format import ColumnFormat, build_ambiguity_error
from regress_gui.files.inference.missing_codes import blank_missing_codes, find_declared_codes
from regress_gui.files.inference.roles import choose_default_axes
from regress_gui.files.inference.summary_rows import remove_summary_rows
from regress_gui.files.inference.timestamps import normalize_timestamps
from regress_gui.files.inference.trimming import exclude_lines, keep_first_table, remove_blanks
from regress_gui.files.layout.blocks import TableCandidate
from regress_gui.files.layout.chunks import detect_encoding
from regress_gui.files.layout.names import is_time_name
from regress_gui.files.layout.table import TableLayout
from regress_gui.files.options import AUTOMATIC, DATE_ORDERS, SEPARATORS, TIME_FORMATS, ReadOptions
from regress_gui.files.parsing.cell_format import DATE_FORMATS, DECIMAL_MARKS, CellFormat
from regress_gui.files.source import is_workbook, open_source
from regress_gui.i18n.messages import join_text, tr, tr_plural
lazy from regress_gui.files.formats.workbook import WorkbookReader

_SETTING_NAMES = {
    ColumnType.NUMBER: tr("decimal mark"),
    ColumnType.DATE: tr("date order"),
    ColumnType.TIME: tr("time format"),
}
_MAX_LISTED_LINES = 12


@dataclass(frozen=True)
class ReadResult:
    """A document, the options that it was read with, and the sheets and tables of its file."""

    document: Document
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    ambiguous_columns: tuple[int, ...] = ()  # kept as text until their format is specified
    tables: tuple[TableCandidate, ...] = ()
    has_row_per_line: bool = True


@dataclass(frozen=True)
class _ParsedTable:
    """A table with its column formats, and notes on the changes made to it."""

    table: Table
    x: int
    y: int
    column_formats: list[ColumnFormat]
    skipped: list[SkippedLine]
    notes: list[str]


def read_table(
    source: Path | bytes,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = ignore_progress,
    name: str = "",
    early_sums: EarlySums | None = None,
) -> ReadResult:
    """Read a whole file. Raises `AmbiguousInputError` if x or y has two interpretations."""
    with open_source(source, name) as (file, name):
        read_result = _read_file(file, name, options, progress, None, early_sums)
    progress(1.0)
    return read_result


def preview_table(
    source: Path | bytes, options: ReadOptions = AUTOMATIC, row_limit: int = 20
) -> ReadResult:
    """Read the first rows only. Ambiguities are resolved by guessing, not by raising."""
    with open_source(source, "") as (file, name):
        read_result = _read_file(file, name, options, ignore_progress, row_limit)
    table = read_result.document.table
    blocks = tuple(block.take_rows(slice(row_limit)) for block in table.blocks[:1] if row_limit > 0)
    return replace(
        read_result, document=replace(read_result.document, table=Table(table.columns, blocks))
    )


def _read_file(
    file: BinaryIO,
    name: str,
    options: ReadOptions,
    progress: Progress,
    row_limit: int | None,
    early_sums: EarlySums | None = None,
) -> ReadResult:
    batch_reader, detected, sheets = _open_batch_reader(
        file, options, progress, read_all=row_limit is None
    )
    on_rows = (
        None if early_sums is None else partial(_sum_rows, early_sums, batch_reader.layout, options)
    )
    builder = TableBuilder(batch_reader, options, detected.separator or "", on_rows)
    contents = builder.read_contents(progress, row_limit)
    ambiguous_columns = [
        index
        for index, column_format in enumerate(contents.column_formats)
        if column_format.ambiguity
    ]
    parsed_table = _postprocess_contents(contents, batch_reader.layout, options)
    ambiguous_indices = tuple(
        index
        for index, column_format in enumerate(parsed_table.column_formats)
        if column_format.ambiguity
    )
    if ambiguous_columns and row_limit is None:
        notes = _resolve_ambiguities(parsed_table, options)
        del contents, parsed_table  # so that two copies of the table are never in memory at once
        for index in ambiguous_columns:
            builder.keep_as_text(index)
        parsed_table = _postprocess_contents(
            builder.reread_contents(progress), batch_reader.layout, options
        )
        parsed_table.notes.extend(notes)

    detected = replace(
        _add_detected_formats(detected, parsed_table.column_formats),
        header_row=batch_reader.layout.header_line,
    )
    description = join_text(
        ", ", _describe_options(detected, batch_reader.layout) + parsed_table.notes
    )
    skipped = tuple(sorted(parsed_table.skipped, key=lambda line: line.line))
    return ReadResult(
        create_file_document(
            parsed_table.table, parsed_table.x, parsed_table.y, name, description, skipped
        ),
        detected,
        sheets,
        ambiguous_indices,
        batch_reader.layout.candidates,
        not (batch_reader.layout.is_transposed or batch_reader.layout.notation),
    )


def _sum_rows(
    early_sums: EarlySums, layout: TableLayout, options: ReadOptions, contents: TableContents
) -> None:
    def build_document() -> Document:
        parsed_table = _postprocess_contents(contents, layout, options)
        return create_file_document(parsed_table.table, parsed_table.x, parsed_table.y)

    early_sums.add_blocks(contents.blocks, build_document)


def _open_batch_reader(
    file: BinaryIO, options: ReadOptions, progress: Progress, read_all: bool
) -> tuple[BatchReader, ReadOptions, tuple[str, ...]]:
    """Return the file's batch reader, the detected options, and the sheet names."""
    if is_workbook(file):
        sheet = WorkbookReader(file, options, progress)
        return sheet, ReadOptions(sheet=sheet.name), sheet.sheet_names
    encoding = options.encoding or detect_encoding(file, progress, read_all)
    file, dialect = prepare_text(file, encoding, options)
    text = DelimitedReader(file, dialect)
    if read_all:
        text.check_length(progress)
    return text, ReadOptions(separator=dialect.separator, encoding=encoding), ()


def _postprocess_contents(
    contents: TableContents, layout: TableLayout, options: ReadOptions
) -> _ParsedTable:
    contents = keep_first_table(remove_blanks(contents))
    contents, notes = blank_missing_codes(
        contents, find_declared_codes(layout.comments), options.missing
    )
    contents, summary_notes = remove_summary_rows(contents)
    if contents.skipped:  # a column may have held nothing but their labels
        contents = remove_blanks(contents)
    contents = exclude_lines(contents, layout.filtered_lines, tr("hidden by a filter"))
    table, x, time_notes = normalize_timestamps(Table(contents.columns, tuple(contents.blocks)))
    if layout.has_timestamps and not any(map(is_time_name, layout.names[:-1])):
        x = next((i for i, c in reversed(list(enumerate(table.columns))) if c.is_time), None)
    axes = choose_default_axes(table, contents.names, contents.hidden_columns, x)
    notes += time_notes + summary_notes + _describe_flags(contents.flagged_lines) + axes.notes
    return _ParsedTable(table, axes.x, axes.y, contents.column_formats, contents.skipped, notes)


def _describe_flags(lines: tuple[int, ...]) -> list[str]:
    listed = ", ".join(map(str, lines[:_MAX_LISTED_LINES]))
    more = tr(" and {count:,} more", count=len(lines) - _MAX_LISTED_LINES) * (
        len(lines) > _MAX_LISTED_LINES
    )
    return [
        tr_plural(
            "flagged values used on line {lines}",
            "flagged values used on lines {lines}",
            len(lines),
            lines=listed + more,
        )
    ] * bool(lines)


def _resolve_ambiguities(parsed_table: _ParsedTable, options: ReadOptions) -> list[str]:
    """Return a note on each ambiguous column; raise if it is x or y."""
    x, y = parsed_table.x, parsed_table.y
    x_is_made_of_dates = x >= len(parsed_table.column_formats)
    notes = []
    for index, (column, column_format) in enumerate(
        zip(parsed_table.table.columns, parsed_table.column_formats, strict=False)
    ):
        if column_format.ambiguity:
            if index in (x, y) or (x_is_made_of_dates and column.is_time):
                raise build_ambiguity_error(
                    column_format, column_format.ambiguity, column.name, options
                )
            setting = _SETTING_NAMES[column.column_type]
            notes.append(
                tr(
                    "“{column}” kept as text until its {setting} is given",
                    column=column.name,
                    setting=setting,
                )
            )
    return notes


def _add_detected_formats(detected: ReadOptions, column_formats: list[ColumnFormat]) -> ReadOptions:
    """Add the decimal mark and the date order to `detected`, where all columns agree."""
    cell_formats = {column_format.cell_format for column_format in column_formats}
    decided_formats = {
        column_format.cell_format
        for column_format in column_formats
        if column_format.is_proven or column_format.ambiguity
    }
    marks = [mark for cell_format, mark in DECIMAL_MARKS.items() if cell_format in cell_formats]
    orders = [
        order for cell_format, order in DATE_FORMATS.items() if cell_format in decided_formats
    ]
    return replace(
        detected,
        decimal=marks[0] if len(marks) == 1 else None,
        date_order=orders[0] if len(orders) == 1 else None,
        time_format="mm:ss" if CellFormat.STOPWATCH in cell_formats else None,
    )


def _describe_options(detected: ReadOptions, layout: TableLayout) -> list[str]:
    """Describe how the file was read, omitting the defaults."""
    if layout.notation:
        phrases = [layout.notation]
    elif detected.separator:
        phrases = [
            SEPARATORS.get(
                detected.separator, tr("separated by {separator}", separator=detected.separator)
            )
        ]
    else:
        phrases = [tr("sheet “{sheet}”", sheet=detected.sheet)]
    if detected.decimal == ",":
        phrases.append(tr("decimal commas"))
    if detected.date_order:
        phrases.append(tr("dates {date_orders}", date_orders=DATE_ORDERS[detected.date_order]))
    if detected.encoding and not detected.encoding.startswith("utf-8"):
        phrases.append(tr("{encoding} text", encoding=detected.encoding))
    if detected.time_format:
        phrases.append(
            tr("times as {time_formats}", time_formats=TIME_FORMATS[detected.time_format])
        )
    if layout.is_transposed:
        phrases.append(tr("one variable in each row (transposed)"))
    elif layout.header_line or not any(layout.names):
        phrases.append(
            (
                tr("header on line {line}", line=layout.header_line)
                if detected.separator
                else tr("header on row {row}", row=layout.header_line)
            )
            if layout.header_line
            else tr("no header")
        )
    if layout.units_line:
        phrases.append(
            tr("units on line {line}", line=layout.units_line)
            if detected.separator
            else tr("units on row {row}", row=layout.units_line)
        )
    return phrases
