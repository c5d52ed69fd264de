import io
import re
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest

from regress_gui.core.data.block import EXCLUDED
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.files.options import ReadOptions
from regress_gui.files.reader import read_table
from tests.files.tables import get_line_numbers, get_names, get_points, get_rows, to_timestamp

TABLE = [["x", "y"], [1, 2.5], [2, 4.5], [4, 8.25]]


def make_workbook(formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_sheet_with_data_is_chosen_unless_another_is_named():
    data = make_workbook(Notes=[["Runs", 3], ["By", "Ann"]], Data=TABLE, More=[[7, 8], [9, 9]])
    read_result = read_table(data)
    assert (read_result.options.sheet, read_result.sheets) == ("Data", ("Notes", "Data", "More"))
    for sheet in ("more", "3"):
        assert get_points(read_table(data, ReadOptions(sheet=sheet)).document) == [(7, 8), (9, 9)]
    with pytest.raises(Refusal, match="Notes, Data, More"):
        read_table(data, ReadOptions(sheet="Other"))


def test_table_may_start_anywhere():
    rows = [["Title"], [], [], *([None, None, *row] for row in TABLE), [None, "Total", 7, 15.25]]
    document = read_table(make_workbook(Data=rows)).document
    assert (get_names(document.table), get_rows(document.table)) == (TABLE[0], TABLE[1:])
    assert (get_line_numbers(document.table), document.source.skipped[0].line) == ([5, 6, 7], 8)


def test_percent_cell_is_read_as_displayed():
    formats = [("A2", "0.0%"), ("A3", "0%"), ("B2", '0.0"%"'), ("B3", r"0\%")]
    data = make_workbook(formats, Data=[["x", "y"], [0.125, 3], [0.07, 4]])
    assert get_points(read_table(data).document) == [(12.5, 3), (7, 4)]


def test_stored_numbers_ignore_inferred_text_format():
    data = make_workbook(Data=[["x", "y"], [1.234, "2,5"], ["3,5", 1.234], ["1.234,5", "#DIV/0!"]])
    assert get_rows(read_table(data).document.table) == [
        [1.234, 2.5],
        [3.5, 1.234],
        [1234.5, "#DIV/0!"],
    ]


def test_reads_dates_times_and_durations():
    row = [datetime(2024, 3, 4, 6, 30), 1, time(6, 30), timedelta(hours=30), True]
    table = read_table(make_workbook(Data=[list("abcde"), row])).document.table
    assert get_rows(table) == [[to_timestamp(2024, 3, 4, 6, 30), 1, 23_400, 108_000, "TRUE"]]
    assert [column.column_type for column in table.columns][::2] == [
        ColumnType.DATE,
        ColumnType.TIME,
        ColumnType.TEXT,
    ]


def test_long_sheet_is_read_to_its_end():
    rows = [[n, n / 8] for n in range(10_500)] + [[1, 2, "late note"]]
    table = read_table(make_workbook(Data=rows)).document.table
    assert get_rows(table)[-2:] == [[10_499, 10_499 / 8, ""], [1, 2, "late note"]]


def test_formulas_without_cached_results_are_rejected():
    with pytest.raises(Refusal, match=r"B2.*formula"):
        read_table(make_workbook(Data=[["x", "y", "z"], [1, "=A2*2", 5], [2, "=A3*2", 6]]))


def edit_workbook(rows, edit_sheet):
    book = openpyxl.load_workbook(io.BytesIO(make_workbook(Data=rows)))
    edit_sheet(book.active)
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_rows_are_excluded_only_if_a_filter_hides_them():
    def hide_rows(sheet):
        sheet.auto_filter.ref = "A1:B3"
        sheet.row_dimensions[2].hidden = sheet.row_dimensions[4].hidden = True

    (block,) = read_table(edit_workbook(TABLE, hide_rows)).document.table.blocks
    assert [block.reasons[row] for row in range(3)] == ["hidden by a filter", "", ""]


def test_merged_readings_are_not_repeated():
    def merge_cells(sheet):
        sheet.merge_cells("A2:A3")
        sheet.merge_cells("B2:B3")

    data = edit_workbook([["x", "y"], [1, 2], [None, None], [2, 5]], merge_cells)
    assert get_points(read_table(data).document) == [(1, 2), (2, 5)]


def test_variables_in_rows_are_transposed():
    data = make_workbook(Data=[["x", 1, 2, 4], ["y", 2.5, 4.5, 8.25]])
    assert get_rows(read_table(data).document.table) == TABLE[1:]


def test_stray_cell_far_away_is_named():
    data = edit_workbook(TABLE, lambda sheet: sheet.cell(1_048_576, 702, 1))
    with pytest.raises(Refusal, match="stray cell"):
        read_table(data)


def test_hidden_rows_without_a_filter_are_reported_and_can_be_excluded():
    data = edit_workbook(TABLE, lambda sheet: sheet.row_dimensions.group(3, hidden=True))
    (note,) = read_table(data).notes
    (block,) = read_table(data, ReadOptions(**note.changes)).document.table.blocks
    assert (note.text, block.flags.tolist()) == ("hidden sheet row 3 included", [0, EXCLUDED, 0])


@pytest.mark.parametrize(
    ("name", "time_format", "number_format", "minutes", "seconds"),
    [
        ("Time (mm:ss)", None, "h:mm", [10, 20, 30], [10, 20, 30]),
        ("Time (min:s)", None, "hh:mm:ss", [30, 60, 90], [30, 60, 90]),
        ("Time (mm:ss)", None, "h:mm", [720, 1440, 1530], [720, 1440, 1530]),
        ("Time (mm:ss)", None, "[h]:mm:ss", [720, 1440, 1530], [720, 1440, 1530]),
        ("Time", "mm:ss", "h:mm:ss", [10, 20, 30], [10, 20, 30]),
        ("Time (mm:ss)", "hh:mm", "h:mm", [10, 20, 30], [600, 1200, 1800]),
        ("Time (mm:ss)", None, "mm:ss", [1, 2, 3], [60, 120, 180]),
        ("Time (mm:ss)", None, "[mm]:ss", [30, 60, 90], [1800, 3600, 5400]),
        ("Time (mm:ss)", None, "h:mm:ss", [1, 2, 3], [60, 120, 180]),
        ("Time", None, "h:mm", [30, 60, 90], [1800, 3600, 5400]),
    ],
)
def test_times_typed_as_minutes_are_not_hours(name, time_format, number_format, minutes, seconds):
    rows = [[name, "y"], *([value / 1440, 1.5] for value in minutes)]
    data = make_workbook([(f"A{row}", number_format) for row in (2, 3, 4)], Data=rows)
    document = read_table(data, ReadOptions(time_format=time_format)).document
    assert [x for x, _ in get_points(document)] == seconds


def test_transposed_percentages_are_read_as_displayed():
    rows = [["Yields"], [], ["x", 1, 2, 4], ["y", 0.1, 0.2, 0.4]]
    data = make_workbook([(f"{column}4", "0%") for column in "BCD"], Data=rows)
    assert get_rows(read_table(data).document.table) == [[1, 10], [2, 20], [4, 40]]


def write_package(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("reference", [rb"[A-Z]*\d+", rb"\d+", rb"B\d+"])
def test_rows_and_cells_without_references_keep_their_properties(reference):
    def edit_sheet(sheet):
        sheet.row_dimensions[3].hidden = True
        for cell in sheet["B"]:
            cell.number_format = "0%"

    with zipfile.ZipFile(io.BytesIO(edit_workbook(TABLE, edit_sheet))) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    path = "xl/worksheets/sheet1.xml"
    parts[path] = re.sub(rb' r="%b"' % reference, b"", parts[path])
    result = read_table(write_package(parts))
    assert get_points(result.document) == [(1, 250), (2, 450), (4, 825)]
    assert [note.text for note in result.notes] == ["hidden sheet row 3 included"]


def test_ods_has_percentages_merged_cells_and_hidden_rows_and_columns():
    def format_cell(value, value_type="float", attribute=""):
        attributes = f'office:value-type="{value_type}" office:value="{value}" {attribute}'
        return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"

    def format_row(x_cell, y, attribute=""):
        cells = format_cell(y * 7) + x_cell + format_cell(y, "percentage")
        return f"<table:table-row {attribute}>{cells}</table:table-row>"

    names = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{name}</text:p></table:table-cell>'
        for name in ("raw", "x", "y")
    )
    rows = [
        f"<table:table-row>{names}</table:table-row>",
        format_row(format_cell(1, attribute='table:number-rows-spanned="2"'), 0.125),
        format_row("<table:covered-table-cell/>", 0.25),
        format_row(format_cell(2), 0.5, 'table:number-rows-repeated="2"'),
        format_row(format_cell(3), 0.75, 'table:visibility="filter"'),
        format_row(format_cell(5), 1, 'table:visibility="collapse"'),
    ]
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
        '<table:table table:name="Data"><table:table-column table:visibility="collapse"/>'
        f'<table:table-column table:number-columns-repeated="2"/>{"".join(rows)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": content,
    }
    result = read_table(write_package(parts))
    assert get_points(result.document) == [(1, 12.5), (1, 25), (2, 50), (2, 50), (3, 75), (5, 100)]
    assert result.document.table.blocks[0].flags.tolist() == [0, 0, 0, 0, EXCLUDED, 0]
    assert [note.text for note in result.notes] == [
        "hidden sheet row 6 left out",
        "hidden sheet row 7 included",
        "“raw” skipped as it is hidden",
    ]


def test_standards_are_read_without_the_unknowns_below_them():
    rows = [*TABLE, [7, 13], [], ["Sample", "y"], *([f"U{n}", n] for n in range(20))]
    assert get_rows(read_table(make_workbook(Data=rows)).document.table) == rows[1:5]
