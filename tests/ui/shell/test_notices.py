"""A notice goes when its cause does, and covers no result meanwhile."""

from PySide6.QtCore import QPoint

from tests.user import CTRL, Key, append_text, enter_file_name

DATA = "x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n"


def test_refusal_goes_with_the_next_edit_and_has_a_reserved_margin(user):
    user.click_points((2, 3))
    user.press_key(Key.Key_E, CTRL)
    assert user.notice.startswith("There is no fit yet")
    viewport = user.window.panel.currentWidget().viewport()
    assert viewport.mapTo(user.window, QPoint(0, viewport.height())).y() <= user.window.notice.y()
    user.canvas.setFocus()
    user.click_points((6, 7))
    user.wait_until(lambda: not user.notice, 5)
    assert viewport.height() == user.window.panel.currentWidget().height()


def test_notice_of_a_plot_edit_goes_with_undo(user, tmp_path):
    (tmp_path / "a.csv").write_text(DATA)
    user.drop_file(tmp_path / "a.csv")
    user.click_points((2, 6))
    assert user.notice.startswith("You changed the data")
    user.press_key(Key.Key_Z, CTRL)
    user.wait_until(lambda: not user.notice, 5)


def test_notice_of_a_changed_file_goes_with_reload(user, tmp_path):
    (tmp_path / "a.csv").write_text(DATA)
    user.drop_file(tmp_path / "a.csv")
    append_text(tmp_path / "a.csv", "5,10.1\n")
    user.wait_until(lambda: user.notice == "a.csv has changed.", 10)
    user.reload_files()
    user.wait_until(lambda: "has changed" not in user.notice, 5)


def test_failed_save_is_shown_through_edits_until_a_save_succeeds(user, tmp_path, qtbot):
    path = tmp_path / "removed" / "a.regress"
    path.parent.mkdir()
    user.click_points((2, 3), (6, 7))
    user.expect_dialogs(enter_file_name(path))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until_idle()
    path.unlink()
    path.parent.rmdir()
    user.click_points((4, 4))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until(lambda: "a.regress" in user.notice, 5)
    user.click_points((8, 8))
    qtbot.wait(250)
    assert "a.regress" in user.notice
    path.parent.mkdir()
    user.press_key(Key.Key_S, CTRL)
    user.wait_until(lambda: not user.notice, 5)
