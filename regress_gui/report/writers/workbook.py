"""Export the data and results as an xlsx workbook that contains values only, no formulas."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.styles.numbers import FORMAT_DATE_DATETIME, FORMAT_DATE_TIMEDELTA
from openpyxl.utils import get_column_letter

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.block import Cell
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.files.atomic import write_atomically
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.text import get_display_width, sanitize_text
from regress_gui.present.results.series_table import compute_series_values
from regress_gui.report.content.fitted_table import build_fitted_table
from regress_gui.report.content.parts import (
    CommandPart,
    Paragraph,
    Report,
    StatisticList,
    TablePart,
)
from regress_gui.report.content.results import build_results_table
from regress_gui.report.content.sections import build_report
from regress_gui.report.settings import ExportSettings, ReportSection
from regress_gui.report.writers.sheet_rows import escape_cell_text, iterate_row_xml

MAX_ROWS = 1_048_575
_MAX_ZIP32_CELLS = 15_000_000  # whose XML stays under 2 GB
_NUMBER_FORMATS = {ColumnType.DATE: FORMAT_DATE_DATETIME, ColumnType.TIME: FORMAT_DATE_TIMEDELTA}

type _RowStreams = dict[str, Iterator[bytes]]
"""The XML of further rows, by the title of their sheet."""


class _SheetWriter:
    """Streams rows to a worksheet, to keep memory use low."""

    def __init__(self, workbook: Workbook, title: str, widths: Iterable[int]) -> None:
        self._sheet: Any = workbook.create_sheet(title)
        for column_number, column_width in enumerate(widths, 1):
            self._sheet.column_dimensions[get_column_letter(column_number)].width = min(
                column_width + 2, 50
            )

    def freeze_header(self) -> None:
        self._sheet.freeze_panes = "A2"

    def write_heading(self, texts: Iterable[str]) -> None:
        cells = [
            self._create_typed_cell(escape_cell_text(sanitize_text(text)), "s") for text in texts
        ]
        for cell in cells:
            cell.font = Font(bold=True)
        self._sheet.append(cells)

    def write_row(self, values: Sequence[Cell] = ()) -> None:
        self._sheet.append(list(map(self._convert_cell, values)))

    def register_format(self, number_format: str) -> int:
        """Return the id of a cell style with `number_format`."""
        cell: Any = WriteOnlyCell(self._sheet)
        cell.number_format = number_format
        return int(cell.style_id)

    def _convert_cell(self, value: Cell) -> object:
        if isinstance(value, str):
            return self._create_typed_cell(escape_cell_text(value), "s") if value else None
        # openpyxl writes 16 digits, and some floats need 17.
        return (
            value
            if float(f"{value:.16g}") == value
            else self._create_typed_cell(repr(float(value)), "n")
        )

    def _create_typed_cell(self, text: str, data_type: str) -> Any:
        """Create a cell of `data_type`, since openpyxl takes a leading "=" for a formula."""
        cell: Any = WriteOnlyCell(self._sheet, text)
        cell.data_type = data_type
        return cell


def write_workbook(
    snapshot: Snapshot, path: Path, settings: ExportSettings, progress: Progress
) -> None:
    if (row_count := len(snapshot.document.table)) > MAX_ROWS:
        raise Refusal(
            tr(
                "The table has {row_count:,} rows, but a worksheet holds at most "
                "{max_rows:,}. Export as CSV instead.",
                row_count=row_count,
                max_rows=MAX_ROWS,
            )
        )
    sections = settings.sections - {
        ReportSection.FIGURE,
        ReportSection.DIAGNOSTIC_PLOTS,
        ReportSection.DATA,
        ReportSection.WORKING,
    }
    report = build_report(
        snapshot, replace(settings, sections=sections), scale_progress(progress, 0, 0.1)
    )
    table = build_fitted_table(snapshot, scale_progress(progress, 0.1, 0.15))
    label_column = snapshot.get_analysis(settings.figure.active_series).model.group_column
    needs_zip64 = len(table) * len(table.columns) > _MAX_ZIP32_CELLS
    with _create_workbook(path, settings.author, needs_zip64=needs_zip64) as (
        workbook,
        row_streams,
    ):
        data_progress = scale_progress(progress, 0.2, 1)
        row_streams |= _add_table_sheet(workbook, tr("Data"), table, label_column, data_progress)
        if len(snapshot.series) > 1:
            series_table = compute_series_values(snapshot, scale_progress(progress, 0.15, 0.2))
            row_streams |= _add_table_sheet(workbook, tr("Series"), series_table)
        _write_results_sheet(workbook, snapshot)
        _write_report_sheet(workbook, report)


def write_table_workbook(table: Table, title: str, path: Path) -> None:
    """Write a workbook whose one sheet, named `title`, holds `table`."""
    with _create_workbook(path) as (workbook, row_streams):
        row_streams |= _add_table_sheet(workbook, title, table)


@contextmanager
def _create_workbook(
    path: Path, author: str = "", *, needs_zip64: bool = False
) -> Iterator[tuple[Workbook, _RowStreams]]:
    with write_atomically(path) as temporary_path:
        workbook, row_streams = Workbook(write_only=True), dict[str, Iterator[bytes]]()
        workbook.properties.creator = sanitize_text(author) or None
        try:
            yield workbook, row_streams
            workbook.save(archive := io.BytesIO())
            streams = {
                workbook[title].path.lstrip("/"): rows for title, rows in row_streams.items()
            }
            # In memory, because an archive that fails to close reports it again when collected.
            temporary_path.write_bytes(
                _append_rows(archive, streams, needs_zip64=needs_zip64).getbuffer()
            )
        finally:
            for sheet in workbook.worksheets:
                _close_sheet(sheet)


def _append_rows(
    archive: io.BytesIO, streams: Mapping[str, Iterator[bytes]], *, needs_zip64: bool
) -> io.BytesIO:
    """Return a copy of `archive` with `streams` at the end of the sheets that their paths name."""
    output = io.BytesIO()
    with ZipFile(archive) as source, ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            head, end_tag, tail = source.read(name).partition(b"</sheetData>")
            with target.open(name, "w", force_zip64=needs_zip64 and name in streams) as entry:
                entry.writelines(chain([head], streams.get(name, ()), [end_tag, tail]))
    return output


def _close_sheet(sheet: Any) -> None:
    """Close `sheet` and remove its temporary file, if it was not saved."""
    if not sheet.closed:
        with suppress(OSError, StopIteration, ValueError):  # the error that ended the export
            sheet.close()
        with suppress(OSError):
            sheet._writer.close()
        with suppress(OSError, ValueError):
            sheet._writer.cleanup()


def _add_table_sheet(
    workbook: Workbook,
    title: str,
    table: Table,
    label_column: int | None = None,
    progress: Progress = ignore_progress,
) -> _RowStreams:
    """Add a sheet with the header of `table`, and return its rows."""
    columns = table.columns
    sheet = _SheetWriter(
        workbook, title, (max(get_display_width(c.name), 19 if c.is_time else 11) for c in columns)
    )
    sheet.freeze_header()
    sheet.write_heading(column.name for column in columns)
    style_ids = {key: sheet.register_format(text) for key, text in _NUMBER_FORMATS.items()}
    return {title: iterate_row_xml(table, style_ids, label_column, progress)}


def _write_results_sheet(workbook: Workbook, snapshot: Snapshot) -> None:
    header, rows, _ = build_results_table(snapshot)
    sheet = _SheetWriter(workbook, tr("Results"), [20] * len(header))
    sheet.write_heading(header)
    for row in rows:
        sheet.write_row(row)


def _write_report_sheet(workbook: Workbook, report: Report) -> None:
    """Write the text and rounded statistics of `report`."""
    sheet = _SheetWriter(workbook, tr("Report"), [22] * 8)
    sheet.write_heading([report.title])
    for line in filter(None, (report.author, *report.provenance, *report.notes, report.equation)):
        sheet.write_row([line])
    for section in report.sections:
        sheet.write_row()
        sheet.write_heading([section.title])
        for part in section.parts:
            match part:
                case Paragraph(text=text):
                    sheet.write_row([text])
                case CommandPart(arguments=arguments):
                    sheet.write_row([" ".join(arguments)])
                case StatisticList(statistics=statistics):
                    for statistic in statistics:
                        sheet.write_row([statistic.name, statistic.value])
                case TablePart(header=header, rows=rows):
                    for row in (header, *rows):
                        sheet.write_row(row)
