import io
from datetime import datetime, time, timedelta

import openpyxl
import pytest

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
