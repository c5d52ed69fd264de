"""Read delimited text or a workbook into a document."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, create_file_document
from regress_gui.files.formats.batch import BatchReader
from regress_gui.files.formats.delimited import DelimitedReader
from regress_gui.files.formats.text import prepare_text
from regress_gui.files.inference.builder import TableBuilder, TableContents
from regress_gui.files.inference.column_format import ColumnFormat, build_ambiguity_error
from regress_gui.files.inference.missing_codes import blank_missing_codes
from regress_gui.files.inference.roles import choose_default_axes
from regress_gui.files.inference.summary_rows import remove_summary_rows
from regress_gui.files.inference.timestamps import normalize_timestamps
from regress_gui.files.inference.trimming import exclude_lines, keep_first_table, remove_blanks
from regress_gui.files.layout.chunks import detect_encoding
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.table import TableLayout
from regress_gui.files.layout.vocabulary import is_time_name
from regress_gui.files.options import (
    AUTOMATIC,
    DATE_ORDERS,
    SEPARATORS,
    TIME_FORMATS,
    ReadingNote,
    ReadOptions,
    format_line_numbers,
)
from regress_gui.files.parsing.cell_format import DATE_FORMATS, DECIMAL_MARKS, CellFormat
from regress_gui.files.source import is_workbook, open_source
from regress_gui.i18n.messages import join_text, tr, tr_plural
lazy from regress_gui.files.formats.workbook import WorkbookReader

_SETTING_NAMES = {
    ColumnType.NUMBER: tr("decimal mark"),
    ColumnType.DATE: tr("date order"),
    ColumnType.TIME: tr("time format"),
}


@dataclass(frozen=True)
class ReadResult:
    """A document, the options that it was read with, and the sheets and tables of its file."""

    document: Document
    options: ReadOptions
    sheets: tuple[str, ...] = ()
    ambiguous_columns: tuple[int, ...] = ()  # kept as text until their format is specified
    table_headers: tuple[TextRow, ...] = ()
    has_row_per_line: bool = True
    notes: tuple[ReadingNote, ...] = ()  # on what is skipped or rearranged; also in the description


@dataclass(frozen=True)
class _ParsedTable:
    """The table of `contents` with its default axes. `phrases` describe changes to its times."""

    contents: TableContents
    table: Table
    x: int
    y: int
    phrases: list[str]


def read_table(
    source: Path | bytes,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = ignore_progress,
    name: str = "",
    early_sums: EarlySums | None = None,
) -> ReadResult:
    """Read a whole file. Raises `AmbiguousInputError` if x or y has two interpretations."""
    with open_source(source, name) as (file, name):
        return _read_file(file, name, options, progress, None, early_sums)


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
    reader, detected, sheets = _open_batch_reader(
        file, options, progress, read_all=row_limit is None
    )
    layout = reader.layout
    on_rows = None if early_sums is None else partial(_sum_rows, early_sums, layout, options)
    builder = TableBuilder(reader, options, detected.separator or "", on_rows)
    contents = builder.read_contents(progress, row_limit)
    parsed = _postprocess_contents(contents, layout, options)
    ambiguous_columns, notes = _list_ambiguous_columns(parsed.contents), []
    if row_limit is None and (unresolved := _list_ambiguous_columns(contents)):
        notes = [_resolve_ambiguity(parsed, index, options) for index in ambiguous_columns]
        del contents, parsed  # so that two copies of the table are never in memory at once
        for index in unresolved:
            builder.keep_as_text(index)
        parsed = _postprocess_contents(builder.read_contents(progress), layout, options)

    notes = [*parsed.contents.notes, *notes]
    detected = _add_detected_formats(detected, parsed.contents.column_formats)
    phrases = [*_describe_options(detected, layout), *parsed.phrases, *(n.text for n in notes)]
    skipped = tuple(sorted(parsed.contents.skipped, key=lambda line: line.line))
    progress(1.0)
    return ReadResult(
        create_file_document(
            parsed.table, parsed.x, parsed.y, name, join_text(", ", phrases), skipped
        ),
        replace(detected, header_row=layout.header_line),
        sheets,
        ambiguous_columns,
        layout.table_headers,
        not (layout.is_transposed or layout.notation),
        tuple(notes),
    )


def _list_ambiguous_columns(contents: TableContents) -> tuple[int, ...]:
    return tuple(index for index, f in enumerate(contents.column_formats) if f.ambiguity)


def _sum_rows(
    early_sums: EarlySums, layout: TableLayout, options: ReadOptions, contents: TableContents
) -> None:
    def build_document() -> Document:
        parsed_table = _postprocess_contents(contents, layout, options)
        return create_file_document(parsed_table.table, parsed_table.x, parsed_table.y)

    early_sums.add_blocks(contents.blocks, build_document)


def _open_batch_reader(
    file: BinaryIO, options: ReadOptions, progress: Progress, *, read_all: bool
) -> tuple[BatchReader, ReadOptions, tuple[str, ...]]:
    """Return the file's batch reader, the detected options, and the sheet names."""
    if is_workbook(file):
        sheet = WorkbookReader(file, options, progress)
        return sheet, ReadOptions(sheet=sheet.name), sheet.sheet_names
    encoding = options.encoding or detect_encoding(file, progress, read_all=read_all)
    file, dialect = prepare_text(file, encoding, options)
    text = DelimitedReader(file, dialect)
    if read_all:
        text.check_length(progress)
    return text, ReadOptions(separator=dialect.separator, encoding=encoding), ()


def _postprocess_contents(
    contents: TableContents, layout: TableLayout, options: ReadOptions
) -> _ParsedTable:
    contents = keep_first_table(remove_blanks(contents))
    contents = blank_missing_codes(contents, layout.comments, options)
    contents = remove_summary_rows(contents, skip=options.skip_summaries)
    if contents.skipped:  # a column may have held nothing but their labels
        contents = remove_blanks(contents)
    reason = tr("hidden in the workbook") if options.skip_hidden else tr("hidden by a filter")
    contents = exclude_lines(contents, layout.excluded_lines, reason)
    if flagged := contents.flagged_lines:
        text = tr_plural(
            "flagged values used on line {lines}",
            "flagged values used on lines {lines}",
            len(flagged),
            lines=format_line_numbers(flagged),
        )
        contents = contents.with_note(ReadingNote(text))
    table, x, phrases = normalize_timestamps(Table(contents.columns, tuple(contents.blocks)))
    if layout.has_timestamps and not any(map(is_time_name, layout.names[:-1])):
        x = max((index for index, c in enumerate(table.columns) if c.is_time), default=None)
    x, y, notes = choose_default_axes(
        table, contents.names, contents.hidden_columns, x, skip=options.skip_columns
    )
    return _ParsedTable(replace(contents, notes=(*contents.notes, *notes)), table, x, y, phrases)


def _resolve_ambiguity(parsed: _ParsedTable, index: int, options: ReadOptions) -> ReadingNote:
    """Return a note on the ambiguous column `index`; raise if it is x or y, or a part of x."""
    formats, column = parsed.contents.column_formats, parsed.table.columns[index]
    if index in (parsed.x, parsed.y) or (parsed.x >= len(formats) and column.is_time):
        raise build_ambiguity_error(formats[index], column.name, options)
    setting = _SETTING_NAMES[column.column_type]
    return ReadingNote(
        tr(
            "“{column}” kept as text until its {setting} is given",
            column=column.name,
            setting=setting,
        )
    )


def _add_detected_formats(detected: ReadOptions, column_formats: list[ColumnFormat]) -> ReadOptions:
    """Add the decimal mark and the date order to `detected`, where all columns agree."""
    used = {f.cell_format for f in column_formats}
    decided = {f.cell_format for f in column_formats if f.is_proven or f.ambiguity}
    marks = [mark for cell_format, mark in DECIMAL_MARKS.items() if cell_format in used]
    orders = [order for cell_format, order in DATE_FORMATS.items() if cell_format in decided]
    return replace(
        detected,
        decimal=marks[0] if len(marks) == 1 else None,
        date_order=orders[0] if len(orders) == 1 else None,
        time_format="mm:ss" if CellFormat.STOPWATCH in used else None,
    )


def _describe_options(detected: ReadOptions, layout: TableLayout) -> Iterator[str]:
    """Describe how the file was read, omitting the defaults."""
    if separator := detected.separator:
        other = tr("separated by {separator}", separator=separator)
        yield layout.notation or SEPARATORS.get(separator, other)
    else:
        yield tr("sheet “{sheet}”", sheet=detected.sheet)
    if detected.decimal == ",":
        yield tr("decimal commas")
    if detected.date_order:
        yield tr("dates {date_orders}", date_orders=DATE_ORDERS[detected.date_order])
    if detected.encoding and not detected.encoding.startswith("utf-8"):
        yield tr("{encoding} text", encoding=detected.encoding)
    if detected.time_format:
        yield tr("times as {time_formats}", time_formats=TIME_FORMATS[detected.time_format])
    if (n := layout.header_line) and not layout.is_transposed:
        yield tr("header on line {line}", line=n) if separator else tr("header on row {row}", row=n)
    elif not any(layout.names):
        yield tr("no header")
    if n := layout.units_line:
        yield tr("units on line {line}", line=n) if separator else tr("units on row {row}", row=n)
