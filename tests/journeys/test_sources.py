"""Columns and rows keep their identity through edits, Reload, Follow and Add files."""

import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.charts import draw_chart
from tests.documents import fit_rational_line
from tests.user import CTRL, Key, append_text, enter_file_name, enter_text, press_button

LOG = "t,humidity,T\n0,40,20\n1,41,22\n2,43,24\n3,42,26\n"
RUNS = {name: f"t,y\n0,{k}\n1,{k + 2}\n2,{k + 5}\n" for k, name in enumerate("abc")}


@pytest.fixture
def log(user, tmp_path):
    """A file that is open, with T fitted on t."""
    (path := tmp_path / "log.csv").write_text(LOG)
    user.drop_file(path)
    user.choose_option(user.form.columns.y, "T")
    return path


@pytest.fixture
def runs(tmp_path):
    for name, text in RUNS.items():
        (tmp_path / f"{name}.csv").write_text(text)
    return [tmp_path / f"{name}.csv" for name in RUNS]


def test_deleting_a_column_changes_no_selected_fit(user, tmp_path):
    rows = [(1, 2.1, 10), (2, 3.9, 45), (3, 6.2, 50), (4, 8.0, 85)]
    text = "".join(f"{t},{y},a,{p}\n" for t, y, p in rows)
    (path := tmp_path / "a.csv").write_text("t,y,note,p\n" + text)
    user.drop_file(path)
    user.choose_menu_entry("Fit", "Duplicate fit")
    user.choose_option(user.form.columns.x, "p")
    user.window.tables.currentWidget().setFocus()
    user.press_key(Key.Key_A, CTRL)
    user.delete_column("note")
    assert [series.fit.slope for series in user.workspace.scene.series] == [
        fit_rational_line([(row[x], row[1]) for row in rows])[0] for x in (0, 2)
    ]


def test_followed_rows_fill_a_renamed_column_and_no_deleted_one(user, log):
    user.delete_column("humidity")
    user.rename_column("T", "Temperature")
    user.choose_menu_entry("File", "Follow")
    append_text(log, "4,44,28\n")
    user.wait_until(lambda: len(user.get_rows()) == 5)
    assert (user.get_rows()[-1], user.fit.slope) == ((4, 28), 2)


def test_exclusion_follows_its_values_through_a_reload(user, log):
    log.write_text(LOG.replace("2,43,24", "2,43,99"))
    user.reload_files()
    user.click_cell(2, 0)
    log.write_text(LOG.replace("2,43,24", "1.5,40,23\n2,43,99"))
    user.reload_files()
    assert (user.fit.n, user.fit.slope) == (4, 2)
    log.write_text(LOG)
    user.reload_files()
    assert (user.fit.n, "1 exclusion" in user.notice) == (4, True)


def test_formula_of_a_renamed_column_survives_a_reload(user, log):
    user.rename_column("T", "U")
    user.expect_dialogs(enter_text("3*U"))
    user.choose_option(user.form.columns.y, "Formula…")
    append_text(log, "4,44,28\n")
    user.reload_files()
    assert user.list_column_names() == ["t", "humidity", "U", "3*U"]
    assert (user.fit.n, user.fit.slope) == (5, 6)


def test_reload_reports_a_fitted_column_that_left_the_file(user, log):
    log.write_text("t,humidity\n0,40\n1,43\n2,46\n")
    user.reload_files()
    assert (user.list_column_names(), user.fit.slope) == (["t", "humidity"], 3)
    assert "“T”" in user.notice


def test_renamed_file_column_still_labels_each_file(user, runs):
    user.drop_file(*runs[:2])
    user.rename_column("File", "Run")
    user.add_files(runs[2])
    assert user.list_column_names() == ["t", "y", "Run"]
    assert {name: fit.n for name, fit in user.fit.groups.items()} == {p.name: 3 for p in runs}


def test_each_combined_file_is_followed_under_its_label(user, runs):
    runs[0].write_text("t,y\n0,0\n1,2\n2,5")
    user.drop_file(runs[0])
    user.add_files(runs[1])
    user.choose_menu_entry("File", "Follow")
    append_text(runs[0], "5\n")
    append_text(runs[1], "3,9\n")
    expected = [(0, 0), (1, 2), (2, 55)], [(0, 1), (1, 3), (2, 6), (3, 9)]
    rows = {(*row, path.name) for part, path in zip(expected, runs, strict=False) for row in part}
    user.wait_until(lambda: set(user.get_rows()) == rows, 10)
    assert len(user.get_rows()) == len(rows)


def test_reload_keeps_the_rows_of_added_files(user, runs):
    user.drop_file(runs[0])
    user.add_files(runs[1])
    append_text(runs[0], "3,7\n")
    user.reload_files()
    assert [row[2] for row in user.get_rows()] == ["a.csv"] * 4 + ["b.csv"] * 3


@pytest.fixture
def picture_bar(user, tmp_path):
    """The bar of a calibrated picture, with two points taken from it."""
    arguments, points, _ = draw_chart(tmp_path / "chart.png")
    user.drop_file(tmp_path / "chart.png")
    bar = user.window.picture_bar
    for column, row, value in (*arguments["x_axis"], *arguments["y_axis"]):
        position = bar.overlay.get_transform(bar.overlay.picture).map(QPointF(column, row))
        user.click_plot((position + QPointF(user.canvas.view_box.pos())).toPoint())
        user.type_text(f"{value:g}\n")
    user.click_points(points[5], points[12])
    return bar


def double_y_axis(user, bar):
    for field in bar.values[2:][::-1]:
        user.fill_field(field, f"{2 * float(field.text()):g}")


def test_added_file_keeps_the_picture_and_is_not_recalibrated(user, picture_bar, tmp_path):
    (path := tmp_path / "more.csv").write_text("x,y\n1,2\n3,5\n")
    expected = [2 * y for _, y in user.get_rows()] + [2, 5]
    user.add_files(path)
    double_y_axis(user, picture_bar)
    assert [row[1] for row in user.get_rows()] == pytest.approx(expected, abs=0.02)


def test_recalibration_changes_only_the_columns_of_the_picture(user, picture_bar):
    expected = [2 * y for _, y in user.get_rows()]
    user.expect_dialogs(enter_text("dose"))
    user.choose_menu_entry("Data", "Add column")
    for row, text in enumerate(("3\n", "7\n")):
        user.click_cell(row, 3)
        user.type_text(text)
    user.choose_option(user.form.columns.x, "dose")
    user.delete_column("x")
    double_y_axis(user, picture_bar)
    y, dose = zip(*user.get_rows(), strict=True)
    assert (y, dose) == (pytest.approx(expected, abs=0.02), (3, 7))


def test_export_does_not_overwrite_any_combined_file(user, runs):
    user.drop_file(*runs[:2])
    user.expect_dialogs(enter_file_name(runs[1]), press_button("Yes"))
    user.choose_menu_entry("File", "Export as", "Results table")
    user.wait_until_idle()
    assert (runs[1].read_text(), "b.csv" in user.notice) == (RUNS["b"], True)


@pytest.mark.parametrize("is_still_following", [True, False])
def test_rows_of_a_truncated_file_count_as_unsaved(user, log, is_still_following):
    user.choose_menu_entry("File", "Follow")
    append_text(log, "4,44,28\n")
    user.wait_until(lambda: len(user.get_rows()) == 5)
    assert not user.window.isWindowModified()
    if not is_still_following:
        user.choose_menu_entry("File", "Follow")
    log.write_text("t,humidity,T\n")
    user.expect_dialogs(press_button("Cancel"))
    assert not user.window.close()


@pytest.mark.parametrize("is_moved", [False, True])
def test_reopened_project_resumes_following(user, open_window, log, tmp_path, is_moved):
    user.rename_column("T", "U")
    user.delete_column("humidity")
    user.choose_menu_entry("File", "Follow")
    append_text(log, "4,44,28\n")
    user.wait_until(lambda: len(user.get_rows()) == 5)
    user.choose_menu_entry("File", "Follow")
    user.expect_dialogs(enter_file_name(project := tmp_path / "log.regress"))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until_idle()
    assert tmp_path.name.encode() not in project.read_bytes()
    append_text(log, "5,45,30\n6,46,32\n")
    second = open_window()
    if is_moved:
        (tmp_path / "elsewhere").mkdir()
        project = Path(shutil.move(project, tmp_path / "elsewhere"))
        second.expect_dialogs(enter_file_name(log))
    second.drop_file(project)
    second.choose_menu_entry("File", "Follow")
    second.wait_until(lambda: len(second.get_rows()) == 7, 10)
    assert second.get_rows() == [(t, 20 + 2 * t) for t in range(7)]


def test_following_outlasts_a_file_that_is_missing_for_a_moment(user, tmp_path):
    (path := tmp_path / "log.csv").write_text("t,y\n1,2\n2,4\n3,6\n")
    user.drop_file(path)
    user.choose_menu_entry("File", "Follow")
    user.wait_until_idle()
    path.rename(hidden := tmp_path / "held.csv")
    QTest.qWait(500)
    append_text(hidden, "4,8\n")
    hidden.rename(path)
    user.wait_until(lambda: user.get_rows()[-1] == (4, 8), 20)
