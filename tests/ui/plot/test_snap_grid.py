from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.user import Key


def enter_steps(x_step, y_step):
    def handle_dialog(dialog):
        for field, text in zip(dialog.fields, (x_step, y_step), strict=True):
            QTest.keyClicks(field, text)
        QTest.keyClick(dialog.fields[1], Key.Key_Return)

    return handle_dialog


def test_clicks_and_nudges_follow_the_typed_steps(user):
    user.expect_dialogs(enter_steps("0.3", "2.5"))
    user.choose_menu_entry("Graph", "Snap step")
    user.click_points((3.25, 4.2))
    assert user.get_rows() == [(3.3, 5)]
    user.click_plot(user.get_row_pixel(0))
    user.press_key(Key.Key_Right)
    user.press_key(Key.Key_Down)
    assert user.get_rows() == [(3.6, 2.5)]


def test_snap_lines_are_drawn_between_the_ticks(user):
    def list_colours():
        image, centre = user.canvas.viewport().grab().toImage(), user.to_pixel(2.5, 8.25)
        return {image.pixel(centre.x() + offset, centre.y()) for offset in range(-2, 3)}

    assert len(list_colours()) == 1
    user.expect_dialogs(enter_steps("2.5", ""))
    user.choose_menu_entry("Graph", "Snap step")
    assert len(list_colours()) == 2


def test_step_of_zero_is_refused(user):
    messages = []

    def enter_zero(dialog):
        enter_steps("0", "")(dialog)
        messages.extend(label.text() for label in dialog.findChildren(QLabel) if label.isVisible())
        dialog.reject()

    user.expect_dialogs(enter_zero)
    user.choose_menu_entry("Graph", "Snap step")
    assert "“0” is not a number above zero." in messages
    assert not user.workspace.snaps_to_grid
