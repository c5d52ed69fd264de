import os
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent, QFileOpenEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.files.project.project_file import open_project
from regress_gui.ui.shell import error_log
from regress_gui.ui.shell.process import FileOpenFilter
from tests.user import CTRL, LEFT, PLAIN, Key, enter_file_name, press_button


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "ohm.csv"
    path.write_text("Time,y,lot\n10:00:00,2,a\n10:01:00,4,b\n10:02:00,7,a\n10:03:00,8,b\n")
    return path


def press_named_button(text):
    return lambda box: QTest.mouseClick(
        next(b for b in box.buttons() if b.text().replace("&", "").startswith(text)), LEFT
    )


@pytest.mark.parametrize(
    ("choice", "saved_rows", "shown_rows"),
    [("Cancel", 4, 3), ("Reload", 4, 4), ("Overwrite", 3, 3)],
)
def test_save_asks_before_overwriting_another_windows_work(
    open_window, tmp_path, choice, saved_rows, shown_rows
):
    path, first = tmp_path / "p.regress", open_window()
    first.click_points((1, 1), (5, 4))
    first.expect_dialogs(enter_file_name(path))
    first.press_key(Key.Key_S, CTRL)
    first.click_points((8, 8))
    second = open_window()
    second.drop_file(path)
    second.type_text("2\t2\n3\t3\n")
    second.press_key(Key.Key_S, CTRL)
    second.wait_until_idle()
    first.window.activateWindow()
    first.wait_until(first.window.isActiveWindow)
    first.expect_dialogs(press_named_button(choice))
    first.press_key(Key.Key_S, CTRL)
    first.wait_until_idle()
    assert (len(open_project(path)[0].table), len(first.get_rows())) == (saved_rows, shown_rows)


def test_changed_csv_is_not_overwritten_without_asking(user, data):
    user.drop_file(data)
    data.write_text("x,y\n9,9\n")
    user.expect_dialogs(enter_file_name(data), press_button("Yes"), press_named_button("Cancel"))
    user.choose_menu_entry("File", "Save as CSV")
    user.wait_until_idle()
    assert data.read_text() == "x,y\n9,9\n"


def test_closing_waits_for_an_export(user, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + "1,2\n2,5\n3,6\n" * 2_000)
    user.drop_file(tmp_path / "a.csv")
    user.expect_dialogs(enter_file_name(tmp_path / "a.xlsx"))
    user.window.exporter.export_file(".xlsx")
    assert user.window.close()
    assert (tmp_path / "a.xlsx").stat().st_size > 10_000


@pytest.mark.parametrize("keys", [(), ((Key.Key_N, CTRL),), ((Key.Key_F6,),), ((Key.Key_F6,),) * 2])
def test_number_typed_into_a_new_window_starts_the_first_row(user, keys):
    for key in keys:
        user.press_key(*key)
    user.type_text("-1\t3\n2\t5\n")
    assert user.get_rows() == [(-1, 3), (2, 5)]


def test_reimport_keeps_the_settings(user, data):
    user.drop_file(data)
    form = user.window.panel.get_page(0).form
    user.choose_option(form.columns.time_unit, "hour")
    user.click_button(form.more_link)
    user.fill_field(form.rows.range[0], "10:01:00")
    user.click_cell(2, 0)
    model = user.workspace.model
    user.expect_dialogs(lambda dialog: QTest.mouseClick(dialog.buttons.buttons()[0], LEFT))
    user.choose_menu_entry("File", "Import options")
    user.wait_until_idle()
    assert (user.workspace.history.undo_label, user.workspace.model) == ("", model)
    assert (user.fit.n, user.fit.slope) == (2, 120)


def test_copy_takes_the_focused_table(user):
    user.open_example("Three fertilisers")
    user.click_cell(0, 1)
    view = user.window.tables.page.view
    view.setFocus()
    user.press_key(Key.Key_C, CTRL)
    assert all(name in QApplication.clipboard().text() for name in user.fit.groups)


def test_click_that_clears_a_selection_or_activates_the_window_adds_nothing(open_window):
    user = open_window()
    user.click_points((1, 1), (5, 4))
    user.click_plot(user.get_row_pixel(0))
    user.click_points((8, 2))
    assert len(user.get_rows()) == 2
    open_window()
    QTest.mouseClick(user.canvas.viewport(), LEFT, PLAIN, user.to_pixel(8, 2))
    assert len(user.get_rows()) == 2
    QTest.mouseClick(user.canvas.viewport(), LEFT, PLAIN, user.to_pixel(8, 2))
    assert len(user.get_rows()) == 3


def test_first_plot_edit_of_a_file_offers_undo(user, data):
    user.drop_file(data)
    user.click_points((36_030, 3))
    assert (len(user.get_rows()), [link.text() for link in user.window.notice.links][:2]) == (
        5,
        ["Undo", "Lock data"],
    )
    user.click_button(user.window.notice.links[0])
    assert len(user.get_rows()) == 4


def test_preference_opens_files_locked(user, data):
    user.choose_menu_entry("Data", "Open files locked")
    user.drop_file(data)
    user.click_points((36_030, 3))
    assert len(user.get_rows()) == 4


def test_drop_without_a_source_gives_a_message(user):
    mime_data = QMimeData()
    user.window.dropEvent(
        QDropEvent(QPointF(5, 5), Qt.DropAction.CopyAction, mime_data, LEFT, PLAIN)
    )
    assert "no longer available" in user.notice


def test_macos_file_event_opens_the_file(user, data):
    assert FileOpenFilter(user.window).eventFilter(user.window, QFileOpenEvent(os.fspath(data)))
    user.wait_until_idle()
    assert user.fit.n == 4


@pytest.mark.parametrize("value", ["1e307", "1.7e308", "-1.7e308", "5e-324"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # as the program does
def test_extreme_value_is_plotted(user, value):
    user.type_text(f"1\t2\n2\t{value}\n3\t5\n{value}\t7\n")
    user.wait_until_idle()
    assert len(user.canvas.markers.x) == 4


def test_unexpected_error_is_logged_without_standard_error(user, tmp_path, monkeypatch):
    monkeypatch.setattr(error_log, "get_data_directory", lambda: tmp_path / "data")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stderr", None)
        patch.setattr("sys.excepthook", None)
        error_log.install_exception_hook(user.window.notice.show_warning)
        sys.excepthook(KeyError, KeyError("lot"), None)
    user.wait_until(lambda: "Unexpected error" in user.notice)
    assert "KeyError: 'lot'" in error_log.get_log_path().read_text()
