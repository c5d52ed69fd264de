import os
import subprocess
import sys
from dataclasses import replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from regress_gui.files.project.recovery import find_abandoned_copies
from regress_gui.ui.shell.unused_dialog import UnusedDialog
from tests.user import CTRL, LEFT, Key, enter_file_name, press_button


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "run.csv"
    path.write_text("t (s),d (m),note\n1,2.5,a\n2,NA,b\n3,6.5,c\n4,8,d\nTotal,17,\n")
    return path


def save_project_as(user, path, *menu):
    user.expect_dialogs(enter_file_name(path))
    user.choose_menu_entry("File", *menu)
    user.wait_until_idle()


def simulate_crash(user, tmp_path):
    """Wait for the recovery copy, then let go of it as a dying process would."""
    autosave = user.window.autosave
    user.wait_until(lambda: autosave._stored_document is user.workspace.document, 5)
    autosave._copy.close()
    assert list((tmp_path / ".recovery").glob("*.recovery"))


def test_dropped_file_is_fitted_and_its_unused_lines_are_listed(user, data):
    user.drop_file(data)
    assert user.fit.n == 3
    assert user.window.windowTitle().startswith("run.csv")
    assert user.window.status.counts_link.text() == "1 line skipped · 1 row not usable"
    user.click_button(user.window.status.counts_link)
    user.wait_until_idle()
    listed = user.window.findChild(UnusedDialog).list
    items = [listed.topLevelItem(i) for i in range(listed.topLevelItemCount())]
    assert [item.text(0) for item in items] == ["3", "6"]
    assert "NA" in items[0].text(2)


@pytest.mark.parametrize("content", [None, b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0" * 9])
def test_unreadable_file_is_named_and_work_stays(user, tmp_path, content):
    user.click_points((1, 2), (3, 4))
    if content is not None:
        (tmp_path / "bad.csv").write_bytes(content)
    user.expect_dialogs(press_button("Discard"))
    user.drop_file(tmp_path / "bad.csv")
    assert "bad.csv" in user.notice
    assert user.get_rows() == [(1, 2), (3, 4)]
    assert user.window.isWindowModified()


def test_ambiguous_file_shows_both_readings(user, tmp_path):
    (tmp_path / "a.tsv").write_text("in\tout\n1,137\t3,418\n2,264\t5,731\n")
    firsts = []

    def handle_dialog(dialog):
        user.wait_until(lambda: all(view.table.rows for view in dialog.previews))
        firsts.extend(view.table.rows[0][0] for view in dialog.previews)
        user.click_button(dialog.choices[firsts.index("1137")])
        QTest.mouseClick(dialog.buttons.buttons()[0], LEFT)

    user.expect_dialogs(handle_dialog)
    user.drop_file(tmp_path / "a.tsv")
    assert sorted(firsts) == ["1.137", "1137"]
    assert user.get_rows() == [(1137, 3418), (2264, 5731)]


def test_file_can_be_read_again_another_way(user, tmp_path):
    (tmp_path / "a.csv").write_text("10,20\n1,2\n3,5\n")
    user.drop_file(tmp_path / "a.csv")
    assert user.fit.n == 3

    def handle_dialog(dialog):
        dialog.header.selectAll()
        QTest.keyClicks(dialog.header, "1\r")

    user.expect_dialogs(handle_dialog)
    user.click_button(user.window.status.import_link)
    user.wait_until_idle()
    assert user.get_rows() == [(1, 2), (3, 5)]


def test_unsaved_work_is_not_dropped_without_asking(user, tmp_path):
    user.click_points((1, 2), (3, 4))
    user.expect_dialogs(press_button("Cancel"))
    user.press_key(Key.Key_N, CTRL)
    assert len(user.get_rows()) == 2
    user.expect_dialogs(press_button("Save"), enter_file_name(tmp_path / "work"))
    user.press_key(Key.Key_N, CTRL)
    user.wait_until_idle()
    assert user.get_rows() == []
    user.choose_menu_entry("File", "Open recent", "work.regress")
    user.wait_until_idle()
    assert user.get_rows() == [(1, 2), (3, 4)]


def test_project_brings_back_data_exclusions_model_and_view(open_window, data, tmp_path):
    first = open_window()
    first.drop_file(data)
    first.click_cell(0, 0)
    first.choose_option(first.window.panel.get_page(0).form.shape.choice, "Through the origin")
    first.scroll_wheel(first.to_pixel(3, 5), 2)
    save_project_as(first, tmp_path / "p.regress", "Save")
    assert not first.window.isWindowModified()
    second = open_window()
    second.drop_file(tmp_path / "p.regress")
    assert (second.get_rows(), second.statistics) == (first.get_rows(), first.statistics)
    expected = replace(first.window.get_view_state(), active_fit=second.workspace.active_fit.id)
    assert second.window.get_view_state() == expected


def test_csv_saves_work_only_when_it_can_hold_all_of_it(user, tmp_path):
    user.click_points((1, 2), (3, 4), (5, 5))
    save_project_as(user, tmp_path / "a.csv", "Save as CSV")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").split() == ["x,y", "1,2", "3,4", "5,5"]
    assert not user.window.isWindowModified()
    user.click_cell(0, 0)
    save_project_as(user, tmp_path / "b.csv", "Save as CSV")
    assert "cannot hold excluded" in user.notice
    assert user.window.isWindowModified()


def test_loaded_file_is_not_replaced_without_asking(user, data):
    before, offered = data.read_bytes(), []
    user.drop_file(data)

    def choose_original_file(dialog):
        offered.extend(dialog.selectedFiles())
        enter_file_name(data)(dialog)
        dialog.reject()

    user.expect_dialogs(choose_original_file, lambda box: box.button(QMessageBox.No).click())
    user.choose_menu_entry("File", "Save as CSV")
    user.wait_until_idle()
    assert offered[0].endswith("run edited.csv")
    assert data.read_bytes() == before


def test_failed_save_is_reported_and_keeps_window_open(user, tmp_path):
    user.click_points((1, 2), (3, 4))
    (directory := tmp_path / "stick").mkdir()
    save_project_as(user, directory / "p.regress", "Save")
    directory.rename(tmp_path / "unplugged")
    user.click_points((5, 5))
    user.expect_dialogs(press_button("Save"))
    user.window.close()
    user.wait_until_idle()
    assert "p.regress" in user.notice
    assert user.window.isVisible()
    assert user.window.isWindowModified()


def test_work_is_recovered_after_crash_and_copy_is_deleted_on_save(open_window, tmp_path):
    first = open_window()
    first.click_points((1, 2), (3, 4))
    simulate_crash(first, tmp_path)
    second = open_window()
    second.window.autosave.check_for_recovery(immediately=True)
    second.wait_until_idle()
    assert second.get_rows() == [(1, 2), (3, 4)]
    assert second.notice.startswith("Recovered")
    assert second.window.isWindowModified()
    save_project_as(second, tmp_path / "p.regress", "Save")
    second.wait_until(lambda: not list((tmp_path / ".recovery").glob("*.recovery")), 5)


def test_work_is_only_offered_to_window_started_on_file(open_window, data, tmp_path):
    first = open_window()
    first.click_points((1, 2), (3, 4))
    simulate_crash(first, tmp_path)
    second = open_window()
    second.window.autosave.check_for_recovery(immediately=False)
    second.drop_file(data)
    assert len(second.get_rows()) == 4
    second.click_button(second.window.notice.links[0])
    second.wait_until_idle()
    assert second.get_rows() == [(1, 2), (3, 4)]


def test_second_window_does_not_recover_locked_copy(open_window, tmp_path):
    first = open_window()
    first.click_points((1, 2))
    first.wait_until(lambda: list((tmp_path / ".recovery").glob("*.recovery")), 5)
    first.wait_until_idle()
    second = open_window()
    second.window.autosave.check_for_recovery(immediately=True)
    second.wait_until_idle()
    assert second.get_rows() == []
    first.expect_dialogs(press_button("Discard"))
    assert first.window.close()
    assert find_abandoned_copies(tmp_path / ".recovery") == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_one_line_points_to_command_line():
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    env = {name: value for name, value in os.environ.items() if name not in screens}
    code = "import sys; from regress_gui.ui.app import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "regress-fit" in done.stderr


def test_recognized_uncertainties_become_error_bars_in_one_click(user, tmp_path):
    (tmp_path / "a.csv").write_text("L,T,T_err\n1,2,0.1\n2,4.1,0.2\n3,5.9,0.1\n")
    user.drop_file(tmp_path / "a.csv")
    assert user.fit.chi_square is None
    user.click_button(user.window.panel.get_page(0).form.error_bars.suggestion_link)
    assert user.fit.chi_square == pytest.approx(0.5)


def test_slope_of_a_short_run_is_per_minute(user, tmp_path):
    (tmp_path / "a.csv").write_text("Time,y\n10:00:00,1\n10:03:00,7\n10:06:00,13\n")
    user.drop_file(tmp_path / "a.csv")
    assert (user.fit.slope, user.workspace.model.time_unit) == (2, "minute")


def test_another_table_can_be_chosen(user, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,4\n3,7\n\nLoad,Sag\n5,1\n6,3\n")
    user.drop_file(tmp_path / "a.csv")

    def handle_dialog(dialog):
        user.wait_until(dialog.table.isEnabled)
        user.choose_option(dialog.table, "Line 6: Load, Sag")
        QTest.mouseClick(dialog.buttons.buttons()[0], LEFT)

    user.expect_dialogs(handle_dialog)
    user.click_button(user.window.notice.links[0])
    user.wait_until_idle()
    assert user.get_rows() == [(5, 1), (6, 3)]
