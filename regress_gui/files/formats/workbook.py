"""A sheet of an xlsx, xls, xlsb or ods workbook as batches of cells."""

import math
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import islice, product
from typing import Any, BinaryIO

import numpy as np
import polars as pl
import python_calamine as calamine

from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.core.data.progress import Cancelled, Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.files import limits
from regress_gui.files.formats.batch import Batch
from regress_gui.files.formats.sheet_properties import (
    HOURS_MINUTES,
    MINUTES_SECONDS,
    PERCENT,
    Position,
    SheetProperties,
    format_column,
    read_sheet_properties,
)
from regress_gui.files.layout.records import TextRow
from regress_gui.files.layout.table import MAX_HEAD_LINES, TableLayout, detect_layout
from regress_gui.files.layout.vocabulary import MINUTES_NAME
from regress_gui.files.options import ReadingNote, ReadOptions, format_line_numbers
from regress_gui.files.parsing.markers import is_comment
from regress_gui.i18n.messages import tr, tr_context, tr_plural

_MIN_HEAD_ROWS = 80
_MAX_HEAD_CELLS = 100_000
_NUMERIC_TYPES = {float, int, type(None)}
_LEAP_DAY_BUG_END = datetime(1900, 3, 1)  # Excel counts a 29 February 1900

type _Rows = list[list[Any]]


class WorkbookReader:
    """Reads the specified sheet, or else the first that has a substantial part of the data."""

    def __init__(self, file: BinaryIO, options: ReadOptions, progress: Progress) -> None:
        with _translate_errors():
            package = _open_package(file)
            merged_ranges, notes = self._load_sheet(file, package, options.sheet, progress)
        width = len(self._rows[0]) if self._rows else 0
        layout = detect_layout(_build_head(self._rows, options.header_row or 0), options)
        if layout.is_transposed:
            layout = self._transpose_rows(layout, options)
        del self._rows[layout.end_line or len(self._rows) :]
        minute_columns = [
            index
            for index, name in enumerate(layout.names)
            if options.time_format == "mm:ss"
            or (not options.time_format and MINUTES_NAME.search(name))
        ]
        patterns = (PERCENT, HOURS_MINUTES, MINUTES_SECONDS) if minute_columns else (PERCENT,)
        with _translate_errors():
            properties = read_sheet_properties(package, self.name, width, patterns)
        properties.merged_ranges += merged_ranges
        properties = properties.transpose() if layout.is_transposed else properties
        _check_calculated(layout, properties)
        self.layout = replace(layout, notes=(*notes, *layout.notes))
        self._fill_merged_cells(properties)
        self._scale_percentages(properties.styled_cells[PERCENT])
        for column in minute_columns:
            self._restore_minutes(column, properties, is_specified=bool(options.time_format))
        self._mark_hidden(properties, skip=options.skip_hidden)

    def iterate_batches(self, decimal_marks: list[str | None]) -> Iterator[Batch]:
        """Yield the data rows; see `BatchReader`."""
        first_row, row_count = self.layout.start_line - 1, len(self._rows)
        columns = list(zip(*islice(self._rows, first_row, None), strict=True))
        converted = [_convert_column(cells) for cells in columns]
        lines = np.arange(first_row + 1, row_count + 1, dtype=np.int32)
        if converted and converted[0][0].dtype == pl.String:
            candidates = converted[0][0].str.contains("#", literal=True).arg_true()
            comments = [
                row
                for row in candidates
                if is_comment(converted[0][0][row]) and all(c[row] is None for c in columns[1:])
            ]
            converted[0] = converted[0][0].scatter(comments, ""), converted[0][1]
        for start in range(0, len(lines), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            yield Batch(
                [texts[rows] for texts, _ in converted],
                lines[rows],
                min(rows.stop / len(lines), 1.0),
                stored_numbers=np.array([numbers[rows] for _, numbers in converted]),
            )

    def _load_sheet(
        self,
        file: BinaryIO,
        package: zipfile.ZipFile | None,
        requested: str | None,
        progress: Progress,
    ) -> tuple[list[tuple[Position, Position]], list[ReadingNote]]:
        """Load the rows; return the merged ranges, and a note on any sheet that is skipped."""
        file.seek(0)
        book = calamine.load_workbook(file)
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        self.sheet_names = tuple(sheet.name for sheet in sheets)
        if not sheets:
            raise Refusal(tr("It has no sheets of cells."))
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        names = [self._find_sheet(requested)] if requested else visible or [*self.sheet_names]
        is_ods = package is not None and "content.xml" in package.namelist()
        load_sheet = partial(book.get_sheet_by_name, load_merged_cells=not is_ods)
        sheet = _choose_data_sheet(load_sheet, names, progress)
        self.name, self._rows = sheet.name, _read_rows(sheet)
        progress(0.0)
        return [] if is_ods else sheet.merged_cell_ranges, [
            ReadingNote(
                tr("sheet “{sheet}” skipped", sheet=name), tr("Read that sheet"), {"sheet": name}
            )
            for name in names[:1]
            if name != sheet.name
        ]

    def _find_sheet(self, requested: str) -> str:
        names = {str(n): name for n, name in enumerate(self.sheet_names, 1)}
        names |= {name.casefold(): name for name in self.sheet_names}
        if requested.casefold() not in names:
            raise Refusal(
                tr(
                    "It has no sheet “{requested}”. Its sheets: {items}.",
                    requested=requested,
                    items=", ".join(self.sheet_names),
                )
            )
        return names[requested.casefold()]

    def _fill_merged_cells(self, properties: SheetProperties) -> None:
        """Repeat a merged value in each of its rows that has a reading to its right."""
        fills = [
            (row, column, self._rows[top][column])
            for (top, column), (bottom, _) in properties.merged_ranges
            if top >= self.layout.start_line - 1
            for row in self._rows[top + 1 : bottom + 1]
            if any(cell is not None for cell in row[column + 1 :])
        ]
        for row, column, value in fills:
            row[column] = value

    def _scale_percentages(self, percent_cells: set[Position]) -> None:
        """Multiply a column by 100 if all of its numbers are displayed as percentages."""
        for column in {column for _, column in percent_cells}:
            rows = self._find_rows(column, (float, int))
            if percent_cells.issuperset(product(rows, [column])):
                for row in rows.values():
                    row[column] = float(Decimal(repr(row[column])).scaleb(2))

    def _restore_minutes(
        self, column: int, properties: SheetProperties, *, is_specified: bool
    ) -> None:
        """Turn the times of an mm:ss `column` that are stored as hours back into the text typed.

        A spreadsheet stores a typed 1:30 as 90 minutes. Unless a cell's format shows which it is,
        the evidence is that no time has seconds, and one reaches an hour.
        """
        rows = self._find_rows(column, (time, timedelta, date, datetime))
        texts = _convert_column([row[column] for row in rows.values()])[0].cast(pl.String)
        is_typed = texts.str.ends_with(":00").all() and (
            is_specified or texts.str.contains("^0*[1-9]").any()
        )
        for (index, row), text in zip(rows.items(), texts, strict=True):
            if re.fullmatch(r"\d+:\d\d:00", text) and (
                (index, column) in properties.styled_cells[HOURS_MINUTES]
                or (is_typed and (index, column) not in properties.styled_cells[MINUTES_SECONDS])
            ):
                row[column] = text.removesuffix(":00")

    def _find_rows(self, column: int, types: tuple[type, ...]) -> dict[int, list[Any]]:
        """Return the data rows whose cell in `column` has one of `types`, by index."""
        rows = islice(enumerate(self._rows), self.layout.start_line - 1, None)
        return {
            index: row for index, row in rows if column < len(row) and type(row[column]) in types
        }

    def _mark_hidden(self, properties: SheetProperties, *, skip: bool | None) -> None:
        """Exclude the rows that a filter hides; all hidden rows if `skip`, and none if False."""
        data_rows = range(self.layout.start_line - 1, len(self._rows))
        hidden = {r + 1 for r in properties.hidden_rows if r in data_rows and any(self._rows[r])}
        excluded = {
            n for n in hidden if skip or (skip is None and n - 1 in properties.filtered_rows)
        }
        notes = (
            ReadingNote(
                tr_plural(
                    "hidden sheet row {rows} {outcome}",
                    "hidden sheet rows {rows} {outcome}",
                    len(lines),
                    rows=format_line_numbers(sorted(lines)),
                    outcome=outcome,
                ),
                action,
                {"skip_hidden": lines is not excluded},
            )
            for lines, outcome, action in (
                (excluded, tr("left out"), tr("Use hidden rows")),
                (
                    hidden - excluded,
                    tr_context("hidden rows", "included"),
                    tr("Exclude hidden rows"),
                ),
            )
            if lines
        )
        self.layout = replace(
            self.layout,
            notes=(*self.layout.notes, *notes),
            hidden_columns=frozenset(properties.hidden_columns),
            excluded_lines=frozenset(excluded),
        )

    def _transpose_rows(self, layout: TableLayout, options: ReadOptions) -> TableLayout:
        """Transpose the sheet. Rows that are no variable become blank, so that positions hold."""
        limits.check_size(0, len(self._rows))
        rows = [
            row
            if line >= layout.start_line and len(row) - row.count(None) > 1
            else [None] * len(row)
            for line, row in enumerate(self._rows, 1)
        ]
        self._rows = list(map(list, zip(*rows, strict=True)))
        new_layout = detect_layout(
            _build_head(self._rows, 0), replace(options, header_row=None, transpose=False)
        )
        return replace(new_layout, is_transposed=True, comments=layout.comments, notes=layout.notes)


@contextmanager
def _translate_errors() -> Iterator[None]:
    """Convert the arbitrary exceptions of the parsers to a Refusal."""
    try:
        yield
    except Refusal, Cancelled, MemoryError:
        raise
    except calamine.PasswordError:
        raise Refusal(tr("The workbook has a password. Save a copy without one.")) from None
    except Exception as error:
        if "Cell limit exceeded" in str(error):
            raise Refusal(
                tr(
                    "Its sheet spans over 100 million cells, which is the limit for a workbook. "
                    "Delete any stray cell far from the table."
                )
            ) from None
        raise Refusal(tr("The workbook is damaged or cut short. Save it again.")) from error


def _open_package(file: BinaryIO) -> zipfile.ZipFile | None:
    """Open the archive of any workbook but an xls; raise Refusal if it is too large."""
    file.seek(0)
    if file.read(2) != b"PK":
        return None
    package = zipfile.ZipFile(file)
    parts = package.infolist()
    if not any(part.filename.startswith("xl/") or part.filename == "content.xml" for part in parts):
        raise Refusal(tr("It is not a workbook. Unpack it, or save it as xlsx or CSV."))
    if (size := sum(part.file_size for part in parts)) > limits.MAX_UNPACKED_BYTES:
        raise Refusal(
            tr(
                "It unpacks to {size:,} MB, and the limit for a workbook is "
                "{max_unpacked_bytes:,} MB. Save the sheet as CSV.",
                size=size // 10**6,
                max_unpacked_bytes=limits.MAX_UNPACKED_BYTES // 10**6,
            )
        )
    return package


def _read_rows(sheet: calamine.CalamineSheet, row_limit: int | None = None) -> _Rows:
    last_row, last_column = sheet.end or (0, 0)
    limits.check_size(last_row + 1, last_column + 1)
    return sheet.to_python(
        skip_empty_area=False, nrows=row_limit, preserve_errors=True, empty_as_none=True
    )


def _choose_data_sheet(
    load_sheet: Callable[[str], calamine.CalamineSheet], names: Sequence[str], progress: Progress
) -> calamine.CalamineSheet:
    scored_sheets = []
    for name in names:
        progress(0.0)
        sheet = load_sheet(name)
        if len(names) == 1:
            return sheet
        counts = [len(row.value_columns) for row in _build_head(_read_rows(sheet, 300), 0)]
        score = min(10, sum(1 if n > 1 else n / 1000 for n in counts))
        scored_sheets.append((score, sheet))
        if score >= 5:  # half of the highest possible score, so no later sheet is chosen
            break
    best_score = max(score for score, _ in scored_sheets)
    return next(sheet for score, sheet in scored_sheets if score >= best_score / 2)


def _build_head(rows: _Rows, header_line: int) -> list[TextRow]:
    """Return the first non-blank rows, up to the last that differs in form from its neighbour."""
    width = len(rows[0]) if rows else 1
    head_rows = rows[: header_line + min(MAX_HEAD_LINES, _MAX_HEAD_CELLS // width + 5)]
    forms = [[cell is None or type(cell) is str for cell in row[:20]] for row in head_rows]
    last_change = max((n for n in range(1, len(forms)) if forms[n] != forms[n - 1]), default=0)
    end = header_line + _MIN_HEAD_ROWS if last_change < _MIN_HEAD_ROWS // 2 else len(head_rows)
    padded = (
        TextRow(n, [*map(_format_value, row)], "") for n, row in enumerate(head_rows[:end], 1)
    )
    return [
        TextRow(row.line, cells, ", ".join(cells)[:200])
        for row in padded
        if (cells := row.cells[: row.filled_width])
    ]


def _check_calculated(layout: TableLayout, properties: SheetProperties) -> None:
    """Raise Refusal if x or y is blank because its formulas have no cached results."""
    rows = layout.sample_rows
    filled = {index for row in rows for index, cell in enumerate(row.cells) if cell}
    text_columns = {index for row in rows for index in row.text_columns}
    named = [i for i, name in enumerate(layout.names) if name and i not in text_columns]
    for index in sorted(set(named[:2]) - filled):
        reference = f"{format_column(index)}{rows[0].line if rows else layout.start_line}"
        if re.search(rf'r="{reference}"[^>/]*><(?:\w+:)?f\b'.encode(), properties.xml):
            raise Refusal(
                tr(
                    "Cell {reference} has a formula but no result. Open the workbook "
                    "in a spreadsheet program and save it, so that the results are stored.",
                    reference=reference,
                )
            )


def _convert_column(cells: Sequence[Any]) -> tuple[pl.Series, np.typing.NDArray[np.float64]]:
    """Return a column as numbers or as text, and the cells that are stored as numbers."""
    types = set(map(type, cells))
    if types <= _NUMERIC_TYPES and not np.isinf(numbers := np.array(cells, np.float64)).any():
        return pl.Series(numbers, nan_to_null=True), numbers
    if types & {date, datetime}:
        cells = _restore_durations(cells, has_times=time in types)
    numbers = np.array([cell if type(cell) in (float, int) else None for cell in cells], np.float64)
    texts = pl.Series(list(map(_format_value, cells)), dtype=pl.String)
    return texts, np.where(np.isfinite(numbers), numbers, math.nan)


def _restore_durations(cells: Sequence[Any], *, has_times: bool) -> Sequence[Any]:
    """Convert back the durations of a day or more in an `h:mm` format, which arrive as dates.

    They lie just after the epoch, which is 1900 or 1904.
    """
    instants = {
        cell: cell if isinstance(cell, datetime) else datetime.combine(cell, time())
        for cell in cells
        if isinstance(cell, date)
    }
    first, last = min(instants.values()), max(instants.values())
    if has_times and first.year == 1904 and last.year < 1907:
        durations = {cell: instant - datetime(1904, 1, 1) for cell, instant in instants.items()}
    elif first.year == 1900 and (last < _LEAP_DAY_BUG_END or (has_times and last.year < 1903)):
        durations = {
            cell: instant - datetime(1899, 12, 31 if instant < _LEAP_DAY_BUG_END else 30)
            for cell, instant in instants.items()
        }
    else:
        return cells
    return [durations[cell] if isinstance(cell, date) else cell for cell in cells]


def _format_value(value: object) -> str:
    match value:
        case str():
            return value.strip()
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return format_cell(value)
        case timedelta():
            return format_cell(value.total_seconds(), ColumnType.TIME)
        case date() | time():
            return value.isoformat().removesuffix("T00:00:00")
        case calamine.CellError():
            return str(value.value)
    return str(value)
