"""Which columns are in view, how wide they are, and how many decimals they show."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.core.data.progress import ignore_progress
from regress_gui.core.document.ids import SeriesId
from regress_gui.report.content.row_tables import build_data_sections
from regress_gui.ui.table.column_layout import ColumnLayout
from regress_gui.ui.table.page import TablePage
from tests.documents import write_plate
from tests.user import CTRL, LEFT, PLAIN, SHIFT, Key, enter_text


def is_in_view(user, section):
    index = user.table.cells.index(user.table.rowAt(0) + 1, section)
    rectangle = user.table.visualRect(index)
    is_inside = user.table.viewport().rect().contains(rectangle)
    return is_inside and user.table.indexAt(rectangle.topRight()) == index


def list_painted_texts(user, column):
    rows = np.arange(len(user.get_rows()))
    return TablePage.from_rows(user.workspace.scene, rows).format_data(column)


def set_decimals(user, section, text):
    user.expect_dialogs(enter_text(text))
    header = user.table.horizontalHeader().viewport()
    user.right_click(header, user.get_header_pixel(section), "Decimal places")


@given(st.lists(st.integers(36, 160), min_size=4, max_size=12), st.integers(160, 500), st.data())
def test_every_column_can_be_scrolled_wholly_into_view(widths, viewport_width, data):
    y = data.draw(st.integers(2, len(widths) - 2))
    layout = ColumnLayout(widths, viewport_width, [[y], [1], [0]], len(widths) - 1)
    assert y in layout.compute_spans(0)
    offset = 0
    for section in data.draw(st.permutations(range(len(widths)))):
        if section not in layout.compute_spans(offset):
            offset = min(layout.find_offset(section, offset), layout.max_offset)
        spans = layout.compute_spans(offset)
        assert section in spans
        assert max(map(sum, spans.values())) <= viewport_width


@pytest.mark.parametrize("title", ["Two methods", "Reaction yield", "A cloud", "A drifting"])
def test_x_and_y_of_example_are_in_view(user, title):
    user.open_example(title)
    model = user.workspace.model
    assert [is_in_view(user, index + 1) for index in (model.x[0], model.y)] == [True, True]


def test_table_follows_active_well_and_keys_reach_its_neighbours(user, tmp_path):
    write_plate(tmp_path / "plate.csv", 1, 12, 6)
    user.drop_file(tmp_path / "plate.csv")
    user.choose_menu_entry("Fit", "Fit all columns")
    user.wait_until_idle()
    assert not is_in_view(user, 11)
    user.workspace.select_series(SeriesId(user.workspace.document.fits[9].id))
    assert [is_in_view(user, section) for section in (1, 2, 10, 11)] == [True, False, True, True]
    user.click_cell(0, 11)
    user.press_key(Key.Key_Right)
    user.type_text("7\n")
    assert user.get_rows()[0][11] == 7
    assert [is_in_view(user, section) for section in (1, 11, 12)] == [True, True, True]


def test_column_widens_for_a_number_that_is_scrolled_into_view(user):
    user.paste_text("x\ty\n" + "".join(f"{x}\t{x}\n" for x in range(99)) + "99\t-123456789.5\n")
    required = user.table.fontMetrics().horizontalAdvance("−123456789.5")
    assert user.table.columnWidth(2) < required
    user.table.scrollToBottom()
    user.wait_until(lambda: user.table.columnWidth(2) > required, 5)
    assert is_in_view(user, 2)


def test_long_title_wraps_and_edge_drag_resizes_its_column(user):
    header, title = user.table.horizontalHeader(), "Mass of the dry sample (g)"
    height = header.height()
    user.paste_text(f"{title}\ty\n1\t2\n2\t5\n")
    width = user.table.columnWidth(1)
    assert width < header.fontMetrics().horizontalAdvance(title)
    assert header.height() > height
    edge = QPoint(user.table.visualRect(user.table.cells.index(0, 1)).right(), 10)
    QTest.mousePress(header.viewport(), LEFT, PLAIN, edge)
    QTest.mouseMove(header.viewport(), edge + QPoint(20, 0))
    QTest.mouseRelease(header.viewport(), LEFT, PLAIN, edge + QPoint(20, 0))
    assert (user.table.columnWidth(1), user.table.cells.sorting.key) == (width + 20, None)


def test_decimals_change_only_the_display(user, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,1.2345\n2,2.5\n3,3.98765\n")
    user.drop_file(tmp_path / "a.csv")
    fit = user.fit
    set_decimals(user, 2, "2")
    assert list_painted_texts(user, 1) == ["1.23", "2.50", "3.99"]
    (section,) = build_data_sections([("", user.workspace.analysis)], ignore_progress)
    (part,) = section.parts
    assert [row[2] for row in part.rows] == ["1.23", "2.50", "3.99"]
    assert user.fit is fit
    assert user.window.isWindowModified()
    user.click_cell(0, 2)
    user.press_key(Key.Key_C, CTRL)
    assert QApplication.clipboard().text().strip() == "1.2345"
    user.press_key(Key.Key_F2)
    assert QApplication.focusWidget().text() == "1.2345"
    user.press_key(Key.Key_Escape)
    user.press_key(Key.Key_Z, CTRL)
    assert list_painted_texts(user, 1) == ["1.2345", "2.5", "3.98765"]
    assert not user.window.isWindowModified()


def test_decimals_keep_a_categorical_fit(user):
    user.open_example("Fertiliser as a categorical x")
    fit = user.fit
    set_decimals(user, 2, "0")
    assert (list_painted_texts(user, 1)[0], user.fit is fit) == ("12", True)


def test_decimals_survive_a_reload(user, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,1.26\n2,2.5\n")
    user.drop_file(tmp_path / "a.csv")
    set_decimals(user, 2, "1")
    (tmp_path / "a.csv").write_text("x,y\n1,1.26\n2,2.5\n3,4.44\n")
    user.reload_files()
    assert list_painted_texts(user, 1) == ["1.3", "2.5", "4.4"]


def test_row_completed_by_fill_down_is_brought_into_view(user):
    user.click_points((1, 2), (2, 3))
    user.click_cell(2, 1)
    user.type_text("50\n")
    user.click_cell(1, 2)
    user.press_key(Key.Key_Down, SHIFT)
    user.press_key(Key.Key_D, CTRL)
    assert user.get_rows()[2] == (50, 3)
    assert user.canvas.plot_viewport.x[1] > 50
