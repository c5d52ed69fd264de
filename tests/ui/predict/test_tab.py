"""The Predict tab, against statsmodels and the textbook formulas."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import UnknownSample, ViewState
from regress_gui.ui.predict import query_types
from tests.documents import make_document
from tests.user import CTRL, LEFT, PLAIN, Key

X = np.arange(1.0, 9)
Y = np.array([3.1, 4.8, 7.2, 9.1, 10.8, 13.2, 14.9, 17.1])
Z = np.array([5.0, 1, 4, 2, 8, 3, 7, 6])
ORACLE = sm.OLS(Y, sm.add_constant(X)).fit()


def open_predict_tab(user, columns=None, **model):
    document = make_document(columns or {"x": X, "y": Y}, **model)
    user.workspace.load_snapshot(analyze_document(document), ViewState())
    return user.open_tab("Predict")


def submit_query(user, query_input, text):
    user.fill_field(query_input.field, text)
    user.wait_until_idle()


def get_displayed_rows(view):
    cells = view.table.model()
    columns = range(cells.columnCount())
    return [[cells.index(r, c).data() for c in columns] for r in range(cells.rowCount())]


def copy_results(user, view):
    user.click_button(view.copy_link)
    user.wait_until_idle()
    header, *rows = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def parse_numbers(texts):
    return pytest.approx([float(text) for text in texts], rel=1e-9)


def click_row(view, row):
    position = view.table.visualRect(view.table.model().index(row, 0)).center()
    view.table.setFocus()
    QTest.mouseClick(view.table.viewport(), LEFT, PLAIN, position)


def test_typed_x_values_get_both_intervals_at_any_level(user):
    tab = open_predict_tab(user)
    view = tab.views[query_types.PREDICTIONS]
    submit_query(user, tab.x_values, "2,5 100 200")
    user.fill_field(tab.level, "90")
    user.choose_option(tab.band, "Both, 90%")
    user.wait_until_idle()
    assert user.workspace.document.figure.prediction_band
    assert [row[0] for row in get_displayed_rows(view)] == ["2.5", "100 *", "200 *"]
    assert view.flag_label.isVisible()
    expected = ORACLE.get_prediction([[1, 2.5], [1, 100], [1, 200]]).summary_frame(0.1)
    cells = copy_results(user, view)
    assert expected["mean"].tolist() == parse_numbers(cells["y"])
    assert expected["mean_ci_lower"].tolist() == parse_numbers(cells["90% confidence low"])
    assert expected["obs_ci_upper"].tolist() == parse_numbers(cells["90% prediction high"])
    assert cells["Note"] == ("", "Extrapolated.", "Extrapolated.")


def test_invalid_input_stays_in_field_with_error(user):
    tab = open_predict_tab(user)
    for query_input, text, reason in (
        (tab.x_values, "3 <b>four", "“<b>four” is not a number"),
        (tab.unknowns, "River 4", "A name goes on the left"),
        (tab.formulas, "2*q", "“q”"),
    ):
        submit_query(user, query_input, text)
        assert reason in query_input.error_label.text()
        assert query_input.field.text() == text
    assert not user.workspace.history.undo_label


def test_results_are_removed_by_row_and_restored_by_undo(user):
    tab = open_predict_tab(user)
    view = tab.views[query_types.PREDICTIONS]
    submit_query(user, tab.x_values, "1 2 3")
    user.workspace.select_rows(np.array([0]))
    click_row(view, 1)
    user.press_key(Key.Key_C, CTRL)
    user.wait_until_idle()
    assert QApplication.clipboard().text().splitlines()[1].startswith("2\t")
    user.press_key(Key.Key_Delete)
    user.wait_until_idle()
    assert [row[0] for row in get_displayed_rows(view)] == ["1", "3"]
    assert len(user.get_rows()) == 8
    user.press_key(Key.Key_Z, CTRL)
    user.wait_until_idle()
    assert len(get_displayed_rows(view)) == 3
    user.click_button(view.clear_link)
    user.wait_until_idle()
    assert not view.isVisible()


def test_results_follow_edits_and_are_not_copied_while_stale(user):
    tab = open_predict_tab(user)
    view = tab.views[query_types.PREDICTIONS]
    submit_query(user, tab.x_values, "4")
    user.click_plot(user.to_pixel(2, 15))
    QApplication.clipboard().setText("before")
    user.click_button(view.copy_link)
    user.wait_until_idle()
    assert QApplication.clipboard().text() == "before"
    line = np.polyfit(*np.array(user.get_rows()).T, 1)
    assert [np.polyval(line, 4)] == parse_numbers(copy_results(user, view)["y"])


def test_several_predictors_are_pasted_by_name(user):
    tab = open_predict_tab(user, {"x": X, "z": Z, "y": Y}, x=(0, 1), y=2)
    assert not tab.unknowns.isVisible()
    tab.x_values.field.setFocus()
    user.paste_text("z\tx\n4\t3\n8\t1\n")
    expected = sm.OLS(Y, sm.add_constant(np.c_[X, Z])).fit().predict([[1, 3, 4], [1, 1, 8]])
    cells = copy_results(user, tab.views[query_types.PREDICTIONS])
    assert expected.tolist() == parse_numbers(cells["y"])
    assert cells["Note"] == ("", "Extrapolated.")


def test_cursor_slides_by_mouse_and_keys_and_changes_nothing_until_kept(user):
    tab = open_predict_tab(user, degree=2)
    user.click_button(tab.trace_checkbox)
    cursor = tab.cursor_panel
    user.drag_plot(user.to_pixel(cursor.position, 15), user.to_pixel(6.5, 15))
    assert cursor.reading.x == (6.5,)
    assert cursor.reading.y == pytest.approx(np.polyval(np.polyfit(X, Y, 2), 6.5))
    cursor.slider.setFocus()
    user.press_key(Key.Key_End)
    assert cursor.reading.extrapolated
    assert not user.workspace.history.undo_label
    user.click_button(cursor.keep_link)
    assert user.workspace.active_fit.queries.predict_at == (cursor.reading.x,)
    position = user.to_pixel(cursor.position, 5) - QPoint(2, 0)
    user.open_tab("Fit")
    user.click_plot(position)
    assert len(user.get_rows()) == 9


def test_cursor_starts_in_view_on_wide_log_axis(user):
    tab = open_predict_tab(user, {"x": 100.0**X, "y": Y})
    user.choose_menu_entry("Graph", "Log x axis")
    user.click_button(tab.trace_checkbox)
    user.wait_until_idle()
    assert 100 < tab.cursor_panel.reading.x[0] < 1e16


def test_name_that_is_given_again_is_corrected_in_place(user):
    tab = open_predict_tab(user)
    tab.unknowns.name.setFocus()
    user.type_text("River\t5 5,2\nTap\t9\nRiver\t6 6,2\n")
    assert user.workspace.active_fit.queries.unknowns == (
        UnknownSample((6.0, 6.2), "River"),
        UnknownSample((9.0,), "Tap"),
    )


def test_long_names_are_elided_before_numbers(user):
    long = "of a rather long description <b>& more</b> (mg/L)"
    tab = open_predict_tab(user, {f"Amount {long}": X, f"Signal {long}": Y})
    user.fill_field(tab.unknowns.name, f"Sample {long}")
    submit_query(user, tab.unknowns, "5 6")
    table = tab.views[query_types.UNKNOWNS].table
    user.wait_until(lambda: table.horizontalHeader().length() <= table.viewport().width(), 2)
    assert tab.width() <= user.window.panel.width()


def test_cells_paste_by_any_method_and_are_undoable(user):
    tab = open_predict_tab(user)
    field = tab.x_values.field
    field.setFocus()
    user.type_text("5")
    user.press_key(Key.Key_Home)
    QApplication.clipboard().setText("15\n2")
    user.right_click(field, QPoint(2, 5), "Paste")
    user.wait_until_idle()
    assert field.text() == "5"
    click_row(tab.views[query_types.PREDICTIONS], 0)
    user.paste_text("3\n4\n")
    assert user.workspace.active_fit.queries.predict_at == ((15,), (2,), (3,), (4,))
    user.press_key(Key.Key_Delete)
    user.press_key(Key.Key_Z, CTRL)
    assert user.workspace.active_fit.queries.predict_at == ((15,), (2,))


def test_ambiguous_comma_prompts_for_decimal_mark(user):
    def choose_comma(dialog):
        user.click_button(next(c for c in dialog.choices if c.text().startswith("Decimal comma")))
        dialog.accept()

    tab = open_predict_tab(user)
    tab.unknowns.field.setFocus()
    user.expect_dialogs(choose_comma)
    user.paste_text("A\t5,125\nB\t7,250\n")
    user.wait_until(lambda: user.workspace.active_fit.queries.unknowns)
    assert user.workspace.active_fit.queries.unknowns[0] == UnknownSample((5.125,), "A")


def test_slope_that_may_be_zero_is_not_inverted(user):
    tab = open_predict_tab(user, {"x": X, "y": Z})
    submit_query(user, tab.unknowns, "4")
    assert "too uncertain" in tab.views[query_types.UNKNOWNS].notes.text()
    assert get_displayed_rows(tab.views[query_types.UNKNOWNS]) == [["1", "4", "undefined"]]


def test_each_group_predicts_with_its_own_line(user):
    tab = open_predict_tab(user, {"x": X, "y": Y, "g": X % 2}, group_column=2)
    submit_query(user, tab.x_values, "4")
    user.choose_option(tab.group, "1")
    expected = np.polyval(np.polyfit(X[::2], Y[::2], 1), 4)
    assert [expected] == parse_numbers(copy_results(user, tab.views[query_types.PREDICTIONS])["y"])


def test_x_intercept_has_error_of_full_covariance(user):
    tab = open_predict_tab(user)
    user.click_button(tab.x_intercept)
    user.wait_until_idle()
    b, m = ORACLE.params
    gradient = np.array([-1 / m, b / m**2])
    cells = copy_results(user, tab.views[query_types.DERIVED])
    assert [-b / m] == parse_numbers(cells["Value"])
    assert [np.sqrt(gradient @ ORACLE.cov_params() @ gradient)] == parse_numbers(cells["SE"])
    user.press_key(Key.Key_Z, CTRL)
    assert not tab.x_intercept.isChecked()


def test_infeasible_error_bar_is_reported(user):
    tab = open_predict_tab(user, {"x": X, "y": Y + 3 * (X == 5)})
    view = tab.views[query_types.EXTREME_LINES]
    user.click_button(tab.extreme_lines)
    user.wait_until_idle()
    assert "error bars" in view.notes.text()
    form = user.open_tab("Fit").form
    user.choose_option(form.error_bars.choice, "In y")
    user.choose_option(form.method.weighting, "By error bars")
    user.type_text("0.4\n")
    user.open_tab("Predict")
    assert "that of row 5 makes it impossible" in view.notes.text()
    assert not user.window.extreme_lines.lines


def test_limits_are_those_of_din_32645(user):
    signals = [3060.0, 3522, 3707, 4280, 5058, 5510, 5703, 6205, 7156, 7178]
    tab = open_predict_tab(user, {"x": np.arange(1, 11) / 20, "y": np.array(signals)})
    user.click_button(tab.limits)
    user.wait_until_idle()
    cells = copy_results(user, tab.views[query_types.LIMITS])
    assert [round(float(value), 2) for value in cells["Value"][:3]] == [0.07, 0.14, 0.21]
    assert len(get_displayed_rows(tab.views[query_types.STANDARDS])) == 10
