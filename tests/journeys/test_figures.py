"""Formatting the figure, and the habits of a spreadsheet, in the window."""

from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QLabel

from regress_gui.core.document.document import ViewState
from regress_gui.files.project.project_file import open_project, save_project
from regress_gui.ui.table.page import TablePage
from tests.user import CTRL, LEFT, PLAIN, SHIFT, Key, enter_file_name

SVG = "{http://www.w3.org/2000/svg}"


def double_click(user, position, plot=None):
    viewport = (plot or user.canvas).viewport()
    user.click_plot(position, plot=plot)
    QTest.mouseDClick(viewport, LEFT, PLAIN, position)
    dialog = user.window.format_dialog
    user.wait_until(dialog.isActiveWindow)
    return dialog.tabs.currentWidget().fields


def open_axis(user, is_x):
    plot = user.window.residuals if is_x else user.canvas
    offset = QPointF(50, plot.plot_viewport.height + 8) if is_x else QPointF(-8, 50)
    return double_click(user, (QPointF(plot.view_box.pos()) + offset).toPoint(), plot)


def close_format(user):
    user.press_key(Key.Key_Escape)
    user.wait_until_idle()
    user.press_key(Key.Key_Shift)
    QTest.qWait(200)  # a click just after the activation of the window is taken for its cause


def export_figure(user, path, dpi=None):
    def accept_dialog(dialog):
        dialog.form.format.setCurrentIndex(dialog.form.format.findData(path.suffix))
        if dpi:
            dialog.form.dpi.setValue(dpi)
        dialog.accept()

    user.expect_dialogs(accept_dialog, enter_file_name(path))
    user.choose_menu_entry("File", "Export figure")
    user.wait_until_idle()


def test_typed_limits_let_a_pupil_click_years(user):
    fields = open_axis(user, is_x=True)
    user.fill_field(fields["Minimum"], "1990")
    user.fill_field(fields["Maximum"], "1980")
    assert fields["Maximum"].text() == ""
    user.fill_field(fields["Maximum"], "2000+20")
    user.fill_field(fields["Tick step"], "5")
    close_format(user)
    assert user.canvas.plot_viewport.x == (1990, 2020)
    user.choose_menu_entry("Graph", "Snap to grid")
    user.click_points((1996.2, 2.1), (2013.7, 5.9))
    user.drag_plot(user.get_row_pixel(0), user.to_pixel(2000.8, 4.1))
    assert user.get_rows() == [(2001, 4), (2014, 6)]


def test_export_has_the_view_and_the_points_of_the_screen(user, tmp_path):
    user.open_example("A spring")
    user.scroll_wheel(user.get_row_pixel(4), 3)
    export_figure(user, tmp_path / "a.svg")
    root, viewport, points = (
        ElementTree.parse(tmp_path / "a.svg"),
        user.canvas.plot_viewport,
        user.canvas.markers,
    )
    left, top, width, height = (
        float(root.find(f".//{SVG}clipPath/{SVG}rect").get(key))
        for key in ("x", "y", "width", "height")
    )
    exported = [
        ((float(c.get("cx")) - left) / width, (float(c.get("cy")) - top) / height)
        for c in root.iter(f"{SVG}circle")
    ]
    assert 2 < len(exported) < len(user.get_rows())
    assert np.allclose(
        exported,
        np.transpose(viewport.to_pixels(points.x, points.y)) / [viewport.width, viewport.height],
        atol=1e-3,
    )


def test_double_click_on_the_line_formats_it_and_adds_no_point(user):
    user.open_example("A spring")
    rows, x = user.get_rows(), 225
    fields = double_click(user, user.to_pixel(x, user.fit.intercept + user.fit.slope * x))
    user.choose_option(fields["Colour"], "Green")
    assert (user.get_rows(), user.workspace.active_fit.styles[0].colour) == (rows, "#009e73")
    close_format(user)
    user.press_key(Key.Key_Z, CTRL)
    assert not user.workspace.active_fit.styles


def test_pupils_graph_is_printed_from_the_origin(user, tmp_path):
    user.type_text("1\t2.1\n2\t3.9\n3\t6.2\n4\t7.9\n")
    user.choose_option(user.window.panel.get_page(0).form.error_bars.choice, "In y")
    user.type_text("0.4\n")
    assert (user.fit.chi_square, user.canvas.markers.observations.sigma_y.tolist()) == (
        None,
        [0.4] * 4,
    )
    for is_x in (True, False):
        user.click_button(open_axis(user, is_x)["Include origin"])
        close_format(user)
    assert (user.canvas.plot_viewport.x[0], user.canvas.plot_viewport.y[0]) == (0, 0)

    def print_to_file(dialog):
        assert isinstance(dialog, QPrintDialog)
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        QDialog.done(dialog, QDialog.DialogCode.Accepted)

    user.expect_dialogs(lambda dialog: user.click_button(dialog.export_button), print_to_file)
    user.press_key(Key.Key_P, CTRL)
    user.wait_until_idle()
    assert "y = 1.970 x" in PdfReader(tmp_path / "printed.pdf").pages[0].extract_text()


def test_journal_figure_is_saved_and_exported_as_tiff(user, shared, tmp_path):
    user.drop_file(shared / "reference/extended/arrhenius.csv")
    user.fill_field(open_axis(user, is_x=False)["Title"], "k_{obs} (s^{-1}) <b>")
    dialog = user.window.format_dialog
    dialog.tabs.setCurrentIndex(4)
    user.choose_option(dialog.pages[4].fields["Style"], "Journal")
    user.fill_field(dialog.pages[4].fields["Save as"], "Mine")
    assert dialog.pages[4].fields["Style"].currentText() == "Mine"
    close_format(user)
    user.canvas.grab()
    left, top, width, height = user.canvas.boxes[0].rectangle
    start = (
        QPointF(user.canvas.view_box.pos()) + QPointF(left + width / 2, top + height / 2)
    ).toPoint()
    user.drag_plot(start, start + QPoint(40, 60))
    figure = user.workspace.document.figure
    assert figure.equation_position is not None
    export_figure(user, tmp_path / "a.tiff", dpi=600)
    with Image.open(tmp_path / "a.tiff") as image:
        assert (image.size, image.info["dpi"], image.mode) == ((2008, 1535), (600, 600), "RGB")
    export_figure(user, tmp_path / "a.svg")
    texts = [
        "".join(text.itertext()).replace("\xa0", " ")
        for text in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text")
    ]
    assert "kobs (s−1) <b>" in texts
    save_project(tmp_path / "a.regress", user.workspace.document, ViewState())
    assert open_project(tmp_path / "a.regress")[0].figure == figure


def test_typed_numbers_keep_their_digits_and_arithmetic_is_evaluated(user):
    user.type_text("0.10\t1/8\n0.2\t=2*200\n0.35\t3-5\n")
    assert user.get_rows() == [(0.1, 0.125), (0.2, 400), (0.35, "3-5")]
    page = TablePage.from_rows(user.workspace.scene, np.arange(3))
    assert page.format_data(0) == ["0.10", "0.2", "0.35"]


def test_fill_series_fill_down_and_find(user):
    def accept_series(dialog):
        dialog.start.setText("0.1")
        dialog.step.setText("0.1")
        dialog.count.setValue(4)
        dialog.accept()

    def enter_search(dialog):
        dialog.setTextValue("0.3")
        dialog.accept()

    user.expect_dialogs(accept_series)
    user.choose_menu_entry("Edit", "Fill series")
    user.click_cell(0, 2)
    user.type_text("5\n7\n")
    user.click_cell(0, 2)
    for _ in range(3):
        user.press_key(Key.Key_Down, SHIFT)
    user.press_key(Key.Key_D, CTRL)
    assert user.get_rows() == [(0.1, 5), (0.2, 7), (0.3, 9), (0.4, 11)]
    user.press_key(Key.Key_D, CTRL)
    assert [y for _, y in user.get_rows()] == [5] * 4
    user.expect_dialogs(enter_search)
    user.press_key(Key.Key_F, CTRL)
    assert (user.table.currentIndex().row(), user.table.currentIndex().column()) == (2, 1)


def test_tab_bar_keeps_its_position(user):
    user.open_example("Reaction yield")
    bar = user.window.panel.tabBar()
    left = bar.mapTo(user.window, QPoint()).x()
    user.open_tab("Diagnose")
    assert bar.mapTo(user.window, QPoint()).x() == pytest.approx(left, abs=2)
    assert user.window.minimumSizeHint().width() <= 1366 / 2


def test_grouping_is_offered_first(user):
    user.open_example("Three fertilisers")
    page = user.window.panel.get_page(0)
    user.choose_option(page.form.rows.group, "None")
    user.wait_until_idle()
    assert [item.remedy_link.text() for item in page.checks.items] == [
        "Fit a line per “Fertiliser”"
    ]
    assert not len(page.checks.highlights[0].rows)


def test_presentation_is_full_screen_with_one_step_for_each_arrow_key(user):
    user.open_example("A spring")
    user.press_key(Key.Key_F5)
    assert user.window.isFullScreen()
    for _ in range(3):
        user.press_key(Key.Key_Right)
    user.wait_until_idle()
    labels = user.window.panel.get_page(3).steps.findChildren(QLabel)
    assert [
        label.text()[:2] for label in labels if label.isVisible() and label.text()[:1].isdigit()
    ] == ["3."]
