"""Clicks and range drags in data from a file."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF
from PySide6.QtTest import QTest

from tests.documents import write_plate
from tests.user import CTRL, LEFT, PLAIN, Key


@pytest.fixture
def measured(user, tmp_path):
    (tmp_path / "a.csv").write_text("t,a,b\n0,0,9\n1,3,7\n2,2,8\n3,6,1\n")
    user.drop_file(tmp_path / "a.csv")
    return user


def double_click(user, position):
    user.click_plot(position)
    QTest.mouseDClick(user.canvas.viewport(), LEFT, PLAIN, position)


def get_line_pixel(user, x):
    return user.to_pixel(x, user.fit.intercept + user.fit.slope * x)


def drag_range(user, low, high):
    y = np.mean(user.canvas.plot_viewport.y)
    user.drag_plot(user.to_pixel(low, y), user.to_pixel(high, y), CTRL)
    user.wait_until_idle()


def list_point_counts(user):
    return [series.fit.n for series in user.workspace.scene.series]


def test_click_near_measured_point_selects_it(measured):
    rows = measured.get_rows()
    measured.click_plot(measured.get_row_pixel(1) - QPoint(9, 9))
    assert (measured.get_rows(), measured.workspace.selection.tolist()) == (rows, [1])


def test_click_near_drawn_point_adds_another(user):
    user.click_points((5, 5))
    user.click_plot(user.get_row_pixel(0) - QPoint(9, 9))
    assert len(user.get_rows()) == 2


def test_click_near_point_of_another_series_activates_that_series(measured):
    measured.choose_menu_entry("Fit", "Fit all columns")
    measured.choose_menu_entry("Data", "Lock data")
    rows = measured.get_rows()
    assert (measured.workspace.series.name, measured.workspace.is_locked) == ("a", False)
    measured.click_plot(measured.to_pixel(2, 8) - QPoint(9, 9))
    assert (measured.get_rows(), measured.workspace.series.name) == (rows, "b")


def test_several_series_start_locked_but_allow_exclusion(measured):
    rows = measured.get_rows()
    measured.choose_menu_entry("Fit", "Fit all columns")
    measured.click_points((1.5, 0.5))
    measured.drag_plot(measured.get_row_pixel(1), measured.get_row_pixel(1) + QPoint(0, 40))
    measured.click_plot(measured.get_row_pixel(2))
    measured.press_key(Key.Key_Delete)
    assert measured.get_rows() == rows
    measured.right_click(measured.canvas.viewport(), measured.get_row_pixel(2), "Exclude row 3")
    assert list_point_counts(measured) == [3, 4]
    for _ in range(2):
        measured.press_key(Key.Key_Z, CTRL)
    assert not measured.workspace.is_locked


@pytest.mark.parametrize("is_locked", [False, True])
def test_double_click_on_line_of_measured_data_neither_edits_nor_warns(measured, is_locked):
    measured.workspace.set_locked(locked=is_locked)
    documents, messages = set(), []
    measured.workspace.changed.connect(lambda: documents.add(measured.workspace.document))
    measured.workspace.status_message.connect(messages.append)
    double_click(measured, get_line_pixel(measured, 1.5))
    assert measured.window.format_dialog.isVisible()
    assert (documents, messages, measured.notice) == (set(), [], "")


def test_double_click_on_legend_neither_edits_nor_warns(measured):
    measured.choose_menu_entry("Fit", "Fit all columns")
    measured.wait_until_idle()
    document, messages, canvas = measured.workspace.document, [], measured.canvas
    measured.workspace.status_message.connect(messages.append)
    centre = QRectF(*canvas.boxes[0].rectangle).center() + QPointF(canvas.view_box.pos())
    double_click(measured, centre.toPoint())
    assert measured.window.format_dialog.isVisible()
    assert (measured.workspace.document, messages) == (document, [])


def test_double_click_on_line_of_drawn_points_keeps_undo_and_redo(user):
    user.click_points((1, 1), (9, 9))
    user.click_points((8, 2))
    user.press_key(Key.Key_Z, CTRL)
    double_click(user, user.to_pixel(5, 5))
    assert user.window.format_dialog.isVisible()
    assert user.get_rows() == [(1, 1), (9, 9)]
    user.workspace.redo()
    assert user.get_rows() == [(1, 1), (9, 9), (8, 2)]


def test_range_drag_applies_to_all_fits_until_one_is_isolated(measured):
    measured.choose_menu_entry("Fit", "Fit all columns")
    measured.click_points((2, 8))
    assert len(measured.workspace.series_selection.fit_ids) == 1
    drag_range(measured, 0.5, 3.1)
    assert list_point_counts(measured) == [3, 3]
    measured.click_button(measured.form.rows.shared_range)
    drag_range(measured, 1.5, 3.1)
    assert list_point_counts(measured) == [3, 2]


def test_range_of_a_duplicate_leaves_the_original(measured):
    measured.choose_menu_entry("Fit", "Duplicate fit")
    drag_range(measured, 0.5, 3.1)
    assert list_point_counts(measured) == [4, 3]


def test_plate_offers_its_wells_beside_the_reading_notice(user, tmp_path):
    times, wells = write_plate(path := tmp_path / "plate.csv", 2, 4, 6)
    header, *lines = path.read_text().splitlines()
    rows = (f"{line},{37 + index % 2 / 10}" for index, line in enumerate(lines))
    path.write_text("\n".join([f"{header},Temperature", *rows, "", "", "k,v", "1,2", "2,5"]))
    user.drop_file(path)
    assert "•" in user.notice
    (link,) = (link for link in user.window.notice.links if link.text() == "Fit all 8 columns")
    user.click_button(link)
    user.wait_until_idle()
    slopes = {series.name: series.fit.slope for series in user.workspace.scene.series}
    assert slopes == pytest.approx({name: np.polyfit(times, y, 1)[0] for name, y in wells.items()})


def test_plate_offer_goes_when_columns_are_chosen_in_the_menu(user, tmp_path):
    write_plate(tmp_path / "plate.csv", 2, 4, 6)
    user.drop_file(tmp_path / "plate.csv")
    assert user.notice
    user.choose_menu_entry("Fit", "Fit all columns")
    assert not user.notice


def test_few_columns_give_no_plate_offer(measured):
    assert not measured.notice
