"""Laboratory jobs with several fits, done in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.files.project.project_file import open_project
from tests.documents import write_plate
from tests.reference import load_reference
from tests.user import CTRL, LEFT, PLAIN, SHIFT, Key, enter_file_name


def get_slopes(user):
    user.wait_until_idle()
    return {series.name: series.fit.slope for series in user.workspace.scene.series}


def click_result(user, row, modifiers=PLAIN):
    view = user.window.tables.page.view
    QTest.mouseClick(
        view.viewport(), LEFT, modifiers, view.visualRect(view.series.index(row, 1)).center()
    )
    user.wait_until_idle()


def click_header(user, section, modifiers):
    header = user.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, modifiers, user.get_header_pixel(section))
    user.wait_until_idle()


def drag_range(user, low, high):
    y = np.mean(user.canvas.plot_viewport.y)
    user.drag_plot(user.to_pixel(low, y), user.to_pixel(high, y), CTRL)
    user.wait_until_idle()


def test_plate_kinetics(user, tmp_path):
    times, wells = write_plate(tmp_path / "plate.csv")
    user.drop_file(tmp_path / "plate.csv")
    columns = user.window.panel.get_page(0).form.columns
    user.choose_option(columns.y, "Several columns…")
    user.click_button(columns.responses.all_link)
    user.wait_until_idle()
    drag_range(user, 285, 915)
    in_range = (times >= 300) & (times <= 900)
    expected = {name: np.polyfit(times[in_range], y[in_range], 1)[0] for name, y in wells.items()}
    assert get_slopes(user) == pytest.approx(expected)

    click_result(user, 2)
    user.click_plot(user.to_pixel(times[29], wells["A3"][29]))
    (row,) = user.workspace.selection
    user.press_key(Key.Key_Space)
    in_range[row] = False
    expected["A3"] = np.polyfit(times[in_range], wells["A3"][in_range], 1)[0]
    assert get_slopes(user) == pytest.approx(expected)

    user.expect_dialogs(enter_file_name(tmp_path / "plate.regress"))
    user.press_key(Key.Key_S, CTRL)
    user.wait_until_idle()
    user.press_key(Key.Key_Z, CTRL)
    user.press_key(Key.Key_Z, CTRL)
    assert {fit.model.x_range for fit in user.workspace.document.fits} == {None}
    reopened = analyze_document(open_project(tmp_path / "plate.regress")[0])
    assert {series.name: series.fit.slope for series in reopened.series} == pytest.approx(expected)


def test_results_table_sorts_copies_hides_renames_and_deletes(user, tmp_path):
    write_plate(tmp_path / "plate.csv", 1, 3)
    user.drop_file(tmp_path / "plate.csv")
    click_header(user, 4, SHIFT)
    view, slopes = user.window.tables.page.view, get_slopes(user)
    header = view.horizontalHeader()
    for _ in range(2):
        QTest.mouseClick(
            header.viewport(), LEFT, PLAIN, QPoint(header.sectionViewportPosition(2) + 20, 8)
        )
    click_result(user, 0)
    assert user.window.headline.remark.text().startswith("A3.")
    user.press_key(Key.Key_C, CTRL)
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [(line[0], float(line[2])) for line in lines[1:]] == list(slopes.items())[::-1]
    user.press_key(Key.Key_Space)
    assert np.isnan(user.canvas.projection.project_rows(np.arange(3)).y).all()
    click_result(user, 1)
    user.press_key(Key.Key_Home)
    user.press_key(Key.Key_F2)
    user.type_text("Control\n")
    click_result(user, 2)
    user.press_key(Key.Key_Delete)
    assert list(get_slopes(user)) == ["Control", "A3"]


def test_click_on_a_line_selects_its_row(user):
    user.open_example("Three fertilisers")
    series, row_count = user.workspace.scene.series[2], len(user.get_rows())
    user.click_points((9, series.fit.intercept + 9 * series.fit.slope))
    assert [item.name for item in user.window.tables.page.view.selected_series] == [series.name]
    assert len(user.get_rows()) == row_count


def test_replicates_are_one_fit_whose_readings_are_excluded_singly(user, tmp_path):
    (tmp_path / "a.csv").write_text("conc,A1,A2\n0,0.1,0.3\n1,1.2,0.9\n2,2.1,3.4\n3,3.0,3.2\n")
    user.drop_file(tmp_path / "a.csv")
    click_header(user, 3, CTRL)
    responses = user.window.panel.get_page(0).form.columns.responses
    user.click_button(responses.replicates)
    user.click_points((2, 3.4))
    user.press_key(Key.Key_Space)
    assert user.fit.slope == pytest.approx(
        np.polyfit([0, 0, 1, 1, 2, 3, 3], [0.1, 0.3, 1.2, 0.9, 2.1, 3.0, 3.2], 1)[0]
    )
    user.click_button(responses.means)
    assert user.canvas.markers.y == pytest.approx([0.2, 1.05, 2.1, 3.1])
    assert user.canvas.markers.observations.sigma_y[0] == pytest.approx(np.std([0.1, 0.3], ddof=1))
    for title in ("Predict", "Diagnose", "Explain"):
        assert user.open_tab(title).isVisible()


def test_second_range_gives_a_second_line_and_the_intersection(user, shared):
    path, expected = load_reference(shared, "intersection")
    user.drop_file(path)
    drag_range(user, 0.25, 9.25)
    drag_range(user, 14.75, 24.25)
    assert list(get_slopes(user).values()) == pytest.approx(
        [expected["slope_1"], expected["slope_2"]]
    )
    user.window.tables.setCurrentIndex(1)
    user.wait_until_idle()
    assert user.window.tables.currentWidget().sections[0].view.table.rows[0][2].startswith("11.36")


def test_curvature_check_offers_segments(user, shared):
    path, expected = load_reference(shared, "segmented")
    user.drop_file(path)
    user.click_button(user.window.panel.get_page(0).checks.items[0].remedy_link)
    user.wait_until_idle()
    assert (
        f"breakpoint = {expected['breakpoint']:.2f} ± {expected['breakpoint_se']:.2f}"
        in user.statistics
    )
    for title in ("Predict", "Diagnose", "Explain"):
        assert user.open_tab(title).isVisible()


def test_dropped_and_added_files_are_series(user, tmp_path):
    for slope in (1, 2, 3):
        (tmp_path / f"run{slope}.csv").write_text(f"t,y\n1,{slope}\n2,{2 * slope}\n")
    user.drop_file(tmp_path / "run1.csv", tmp_path / "run2.csv")
    user.expect_dialogs(enter_file_name(tmp_path / "run3.csv"))
    user.choose_menu_entry("File", "Add files as groups")
    assert get_slopes(user) == {"run1.csv": 1, "run2.csv": 2, "run3.csv": 3}
    assert [column.name for column in user.workspace.document.table.columns] == ["t", "y", "File"]
