import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.ui.table.page import TablePage
from tests.user import CTRL, LEFT, PLAIN, SHIFT, Key, enter_text, press_button


@pytest.fixture
def typed(user):
    user.click_cell(0, 1)
    user.type_text("30\t1.23456789012345\n10\t2\t20\t6\n")
    return user


def get_displayed_column(user, section):
    model = user.table.model()
    return [model.index(index, section).data() for index in range(model.rowCount() - 1)]


def get_header_position(user, section):
    header = user.table.horizontalHeader()
    return header.viewport(), QPoint(header.sectionViewportPosition(section) + 20, 10)


def click_header(user, section):
    viewport, position = get_header_position(user, section)
    QTest.mouseClick(viewport, LEFT, PLAIN, position)


def test_tab_and_enter_advance_cursor_and_view_shows_typed_values(typed):
    assert typed.get_rows() == [(30, 1.23456789012345), (10, 2), (20, 6)]
    assert typed.canvas.plot_viewport.x[1] > 30
    assert get_displayed_column(typed, 3) == ["−1.46", "−1.46", "2.92"]


def test_opening_and_closing_cell_changes_nothing(typed):
    document = typed.workspace.document
    typed.click_cell(0, 2)
    typed.press_key(Key.Key_F2)
    assert QApplication.focusWidget().text() == "1.23456789012345"
    typed.press_key(Key.Key_Return)
    assert typed.workspace.document is document


@pytest.mark.parametrize("text", ["abc", "NaN", "inf", "1e999"])
def test_non_numeric_cell_is_kept_counted_and_never_zero(typed, text):
    typed.click_cell(0, 2)
    typed.type_text(f"{text}\n")
    assert typed.get_rows()[0] == (30, text)
    assert (typed.fit.n, typed.fit.slope) == (2, 0.4)
    assert typed.window.status.counts_link.text() == "1 row not usable"
    assert text in typed.window.status.hint.text()
    assert "Not used" in typed.table.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)


def test_checkbox_excludes_and_includes_row(typed):
    typed.click_cell(0, 0)
    assert typed.fit.slope == 0.4
    typed.press_key(Key.Key_Space)
    assert typed.fit.n == 3


def test_sorting_changes_view_only_and_edits_reach_right_row(typed):
    click_header(typed, 1)
    assert get_displayed_column(typed, 1) == ["10", "20", "30"]
    typed.click_cell(0, 2)
    typed.type_text("9\n")
    assert typed.get_rows() == [(30, 1.23456789012345), (10, 9), (20, 6)]
    typed.choose_menu_entry("Data", "Delete rows")
    assert get_displayed_column(typed, 1) == ["10", "30"]
    typed.press_key(Key.Key_Z, CTRL)
    assert get_displayed_column(typed, 1) == ["10", "20", "30"]
    click_header(typed, 1)
    assert get_displayed_column(typed, 1) == ["30", "20", "10"]
    click_header(typed, 1)
    assert get_displayed_column(typed, 1) == ["30", "10", "20"]


def test_rows_are_inserted_and_cells_cleared(typed):
    typed.click_cell(1, 1)
    typed.choose_menu_entry("Data", "Insert row")
    typed.click_cell(2, 2)
    typed.press_key(Key.Key_Delete)
    assert typed.get_rows()[1:] == [("", ""), (10, ""), (20, 6)]


def test_block_is_copied_in_full_and_pasted_past_end(typed):
    typed.click_cell(0, 1)
    typed.click_cell(1, 2, SHIFT)
    typed.press_key(Key.Key_C, CTRL)
    assert QApplication.clipboard().text().split() == ["30", "1.23456789012345", "10", "2"]
    typed.click_cell(3, 1)
    typed.press_key(Key.Key_V, CTRL)
    assert typed.get_rows()[3:] == typed.get_rows()[:2]
    typed.press_key(Key.Key_Z, CTRL)
    assert len(typed.get_rows()) == 3


def test_table_pasted_into_empty_window_is_read_like_file(user):
    user.paste_text(
        "Trial\tMass (g)\tLength (mm)\r\nA\t50\t32,5\r\nB\t100\t52,5\r\nTotal\t150\t85\r\n"
    )
    assert user.get_rows() == [("A", 50, 32.5), ("B", 100, 52.5)]
    assert user.statistics.startswith("m = 0.4000 mm/g")
    assert user.window.file_state.is_modified


def test_columns_are_added_renamed_and_hold_text(typed):
    typed.expect_dialogs(enter_text("Note"))
    typed.choose_menu_entry("Data", "Add column")
    typed.click_cell(0, 3)
    typed.type_text("=cold\n")
    typed.expect_dialogs(enter_text("Time (s)"))
    typed.right_click(*get_header_position(typed, 1), "Rename")
    assert [column.name for column in typed.workspace.document.table.columns] == [
        "Time (s)",
        "y",
        "Note",
    ]
    assert typed.get_rows()[0][2] == "=cold"
    assert "per s" in typed.statistics


def test_typed_dates_make_column_of_dates(user):
    user.click_cell(0, 1)
    user.type_text("2024-02-28\t1\n2024-03-01\t4\n")
    assert user.fit.slope == 1.5
    assert get_displayed_column(user, 1) == ["2024-02-28", "2024-03-01"]
    assert "days since 2024-02-28" in user.window.headline.remark.text()


def test_times_align_at_midnight_and_on_whole_seconds(user):
    user.click_cell(0, 1)
    user.type_text("2024-02-28 23:59:59.5\t1\n2024-02-29\t4\n2024-02-29 00:00:01\t5\n")
    painted = TablePage.from_rows(user.workspace.scene, np.arange(3)).format_data(0)
    assert [text[8:] for text in painted] == ["28 23:59:59.5", "29 00:00:00.0", "29 00:00:01.0"]


def test_value_still_being_typed_is_not_lost_on_closing(user):
    user.click_cell(0, 1)
    user.type_text("42")
    user.expect_dialogs(press_button("Cancel"))
    assert not user.window.close()
    assert user.get_rows() == [(42, "")]


def test_value_being_typed_stays_with_its_row_when_header_is_clicked(typed):
    typed.click_cell(0, 2)
    typed.type_text("77")
    click_header(typed, 1)
    typed.click_cell(1, 1)
    assert typed.get_rows() == [(30, 77), (10, 2), (20, 6)]
