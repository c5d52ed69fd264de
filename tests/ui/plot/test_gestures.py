import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGraphicsView, QLabel, QTableView

from regress_gui.present.plot.theme import DARK, LIGHT
from tests.documents import fit_rational_line
from tests.user import CTRL, SHIFT, Key, enter_text

POINTS = [(1, 2), (3, 3), (5, 7), (8, 8)]


@pytest.fixture
def drawn(user):
    user.click_points(*POINTS)
    return user


def get_pixel_colour(user, position):
    return QColor(user.canvas.viewport().grab().toImage().pixel(position)).name()


def test_public_object_names_exist(user):
    for kind, name in ((QGraphicsView, "canvas"), (QTableView, "table"), (QLabel, "equation")):
        assert user.window.findChild(kind, name) is not None


def test_each_click_adds_round_point_and_second_gives_line(user):
    user.click_points((1, 2))
    assert "One point is not enough" in user.statistics
    user.click_points((2, 3))
    assert user.get_rows() == [(1, 2), (2, 3)]
    assert user.equation == "y = 1.000 x + 1.000"
    assert "Uncertainties are undefined" in user.window.headline.remark.text()
    assert user.canvas.plot_viewport.x == user.canvas.plot_viewport.y == (0, 10)
    assert get_pixel_colour(user, user.to_pixel(2, 3)) == LIGHT.point


def test_plot_stays_still_as_points_and_messages_come(user):
    corners = set()
    for point in ((2, 2), (2, 5), (6, 7), (9, 1)):
        user.click_points(point)
        user.wait_until_idle()
        corners.add(
            (user.canvas.viewport().mapTo(user.window, user.to_pixel(0, 0)), user.to_pixel(10, 10))
        )
    assert len(corners) == 1


def test_equal_x_is_explained(user):
    user.click_points((2, 2), (2, 5))
    assert "All x values are equal" in user.statistics


def test_click_with_small_movement_adds_point(user):
    user.drag_plot(user.to_pixel(4, 4), user.to_pixel(4, 4) + QPoint(2, 1))
    assert user.get_rows() == [(4, 4)]


def test_click_on_axis_adds_nothing(user):
    user.click_plot(QPoint(20, 100))
    assert user.get_rows() == []


def test_hover_preview_shows_slope_with_point_added_or_excluded(drawn):
    drawn.hover_plot(drawn.to_pixel(9, 2))
    assert drawn.canvas.hover_preview.caption == "add (9, 2)"
    assert f"{fit_rational_line([*POINTS, (9, 2)])[0]:.4f}" in drawn.canvas.hover_preview.outcome
    drawn.hover_plot(drawn.to_pixel(8, 8))
    assert "without it:  m → 1.250" in drawn.canvas.hover_preview.outcome
    assert drawn.get_rows() == POINTS


def test_drag_is_live_and_one_undo_step(drawn):
    drawn.drag_plot(drawn.to_pixel(5, 7), drawn.to_pixel(5, 4), release=False)
    assert drawn.get_rows()[2] == (5, pytest.approx(4, abs=0.05))
    assert drawn.fit.slope == fit_rational_line(drawn.get_rows())[0]
    drawn.release_mouse(drawn.to_pixel(5, 4))
    drawn.choose_menu_entry("Edit", "Undo move row 3")
    assert drawn.get_rows() == POINTS
    drawn.press_key(Key.Key_Z, CTRL | SHIFT)
    assert drawn.get_rows() != POINTS


def test_escape_cancels_drag(drawn):
    drawn.drag_plot(drawn.to_pixel(5, 7), drawn.to_pixel(2, 9), release=False)
    drawn.press_key(Key.Key_Escape)
    drawn.release_mouse(drawn.to_pixel(2, 9))
    assert drawn.get_rows() == POINTS
    assert drawn.workspace.history.undo_label == "Add point"


def test_plots_and_table_share_one_selection(drawn):
    drawn.drag_plot(drawn.to_pixel(2, 1), drawn.to_pixel(6, 9), SHIFT)
    assert [index.row() for index in drawn.table.selectionModel().selectedRows()] == [1, 2]
    residuals = drawn.window.residuals
    drawn.click_plot(drawn.get_row_pixel(0, residuals), CTRL, residuals)
    assert drawn.workspace.selection.tolist() == [0, 1, 2]
    drawn.click_cell(3, 1)
    assert drawn.workspace.selection.tolist() == [3]


def test_keys_exclude_nudge_and_delete_selection(drawn):
    drawn.click_plot(drawn.to_pixel(5, 7))
    drawn.press_key(Key.Key_Space)
    assert "n = 3 of 4" in drawn.statistics
    assert get_pixel_colour(drawn, drawn.to_pixel(5, 7)) == LIGHT.background
    drawn.press_key(Key.Key_Up)
    drawn.press_key(Key.Key_Up)
    assert drawn.get_rows()[2][0] == 5
    assert 7 < drawn.get_rows()[2][1] < 7.2
    drawn.press_key(Key.Key_Z, CTRL)
    assert drawn.get_rows() == POINTS
    drawn.press_key(Key.Key_Delete)
    assert drawn.get_rows() == [(1, 2), (3, 3), (8, 8)]


def test_point_is_excluded_with_reason_and_included(drawn):
    drawn.expect_dialogs(enter_text("<b>slipped</b>"))
    drawn.right_click(drawn.canvas.viewport(), drawn.to_pixel(5, 7), "Exclude with a reason")
    drawn.wait_until_idle()
    notes = [" ".join(label.text().split()) for label in drawn.window.panel.findChildren(QLabel)]
    assert any(
        t.startswith("Row 3 is excluded (“<b>slipped</b>”). With it, m = 0.93") for t in notes
    )
    drawn.right_click(drawn.canvas.viewport(), drawn.to_pixel(5, 7), "Include")
    assert drawn.fit.n == 4


def test_dragging_empty_space_pans_and_wheel_zooms_about_mouse(drawn):
    drawn.drag_plot(drawn.to_pixel(7, 2), drawn.to_pixel(5, 2))
    assert (
        drawn.canvas.plot_viewport.x
        == drawn.window.residuals.plot_viewport.x
        == pytest.approx((2, 12), abs=0.03)
    )
    position = drawn.to_pixel(5, 7)
    drawn.scroll_wheel(position, 3)
    assert np.diff(drawn.canvas.plot_viewport.x) < 7
    assert (drawn.to_pixel(5, 7) - position).manhattanLength() <= 2
    assert drawn.get_rows() == POINTS


def test_points_are_added_and_moved_with_keyboard_alone(user):
    for keys in ([Key.Key_Left] * 3, [Key.Key_Right] * 6 + [Key.Key_Up] * 4):
        for key in (*keys, Key.Key_Return):
            user.press_key(key)
    assert user.fit.slope > 0
    before = user.get_rows()
    user.press_key(Key.Key_PageDown)
    user.press_key(Key.Key_Down, SHIFT)
    assert user.get_rows()[0][1] < before[0][1]
    assert "R squared" in user.canvas.accessibleDescription()


def test_mouse_edits_in_loaded_data_are_marked_and_can_be_locked_out(user):
    user.open_example("A spring")
    user.click_points((400, 60))
    user.drag_plot(user.get_row_pixel(0), user.get_row_pixel(0) - QPoint(0, 30))
    assert (
        user.window.status.counts_link.text() == "1 point added by mouse · 1 point moved by mouse"
    )
    assert get_pixel_colour(user, user.to_pixel(400, 60)) == LIGHT.mouse
    rows = user.get_rows()
    user.choose_menu_entry("Data", "Lock data")
    user.click_points((100, 180))
    user.drag_plot(user.get_row_pixel(3), user.get_row_pixel(3) - QPoint(0, 30))
    assert user.get_rows() == rows
    assert "locked" in user.window.status.hint.text()


def test_clicks_on_log_axes_give_values_not_logarithms(user):
    user.open_example("Radioactive decay")
    user.choose_menu_entry("Graph", "Log y axis")
    user.click_points((10, np.log10(500)))
    assert user.get_rows()[-1] == (10, 500)


def test_labels_are_edited_on_plot(drawn):
    drawn.choose_menu_entry("Graph", "Y-axis title")
    drawn.type_text("<i>Force\n")
    assert drawn.canvas.axes_layout.y_title_lines == ["<i>Force"]
    drawn.press_key(Key.Key_Z, CTRL)
    assert drawn.canvas.axes_layout.y_title_lines == ["y"]


def test_plot_follows_dark_palette(drawn):
    drawn.choose_menu_entry("View", "Appearance", "Dark")
    drawn.wait_until_idle()
    assert get_pixel_colour(drawn, QPoint(2, 2)) == DARK.background
    assert get_pixel_colour(drawn, drawn.to_pixel(5, 7)) == DARK.point


def test_deleting_unplotted_column_keeps_view(user):
    user.paste_text("note\tt\tv\na\t1\t2\nb\t2\t4.1\nc\t3\t5.9\nd\t4\t8.2\n")
    user.canvas.move_view((1.5, 3.5), (3.0, 7.0))
    user.delete_column("note")
    assert user.list_column_names() == ["t", "v"]
    assert (user.canvas.plot_viewport.x, user.canvas.plot_viewport.y) == ((1.5, 3.5), (3.0, 7.0))
