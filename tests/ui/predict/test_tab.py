"""The Predict tab, against statsmodels and the textbook formulas."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import UnknownSample, ViewState
from tests.documents import make_document
from tests.result_pane import (
    click_row,
    copy_results,
    get_displayed_rows,
    get_section,
    list_result_tabs,
)
from tests.user import CTRL, Key, enter_text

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


def parse_numbers(texts):
    return pytest.approx([float(text) for text in texts], rel=1e-9)


def test_typed_x_values_get_both_intervals_at_any_level(user):
    tab = open_predict_tab(user, level=0.9)
    submit_query(user, tab.x_values, "2,5 100 200")
    rows = [(row[0], row[-1]) for row in get_displayed_rows(user)]
    assert rows == [("2.5", ""), ("100", "extrapolated"), ("200", "extrapolated")]
    expected = ORACLE.get_prediction([[1, 2.5], [1, 100], [1, 200]]).summary_frame(0.1)
    cells = copy_results(user)
    assert expected["mean"].tolist() == parse_numbers(cells["y"])
    assert expected["mean_ci_lower"].tolist() == parse_numbers(cells["90% confidence low"])
    assert expected["obs_ci_upper"].tolist() == parse_numbers(cells["90% prediction high"])
    assert cells["Note"] == ("", "extrapolated", "extrapolated")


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
    submit_query(user, tab.x_values, "1 2 3")
    user.workspace.select_rows(np.array([0]))
    click_row(user, 1)
    user.press_key(Key.Key_C, CTRL)
    user.wait_until_idle()
    assert QApplication.clipboard().text().splitlines()[1].startswith("2\t")
    user.press_key(Key.Key_Delete)
    user.wait_until_idle()
    assert [row[0] for row in get_displayed_rows(user)] == ["1", "3"]
    assert len(user.get_rows()) == 8
    user.press_key(Key.Key_Z, CTRL)
    user.wait_until_idle()
    assert len(get_displayed_rows(user)) == 3
    user.right_click(get_section(user).view.viewport(), click_row(user, 0), "Remove all")
    user.wait_until_idle()
    assert list_result_tabs(user) == []


def test_results_follow_edits_and_are_not_copied_while_stale(user):
    tab = open_predict_tab(user)
    submit_query(user, tab.x_values, "4")
    user.click_plot(user.to_pixel(2, 15))
    QApplication.clipboard().setText("before")
    user.click_button(user.window.tables.copy_link)
    user.wait_until_idle()
    assert QApplication.clipboard().text() == "before"
    line = np.polyfit(*np.array(user.get_rows()).T, 1)
    assert [np.polyval(line, 4)] == parse_numbers(copy_results(user)["y"])


def test_several_predictors_are_pasted_by_name(user):
    tab = open_predict_tab(user, {"x": X, "z": Z, "y": Y}, x=(0, 1), y=2)
    assert not tab.unknowns.isVisible()
    tab.x_values.field.setFocus()
    user.paste_text("z\tx\n4\t3\n8\t1\n")
    expected = sm.OLS(Y, sm.add_constant(np.c_[X, Z])).fit().predict([[1, 3, 4], [1, 1, 8]])
    cells = copy_results(user)
    assert expected.tolist() == parse_numbers(cells["y"])
    assert cells["Note"] == ("", "extrapolated")


def test_cursor_slides_by_mouse_and_keys_and_changes_nothing_until_kept(user):
    tab = open_predict_tab(user, degree=2)
    user.click_button(tab.trace_checkbox)
    user.wait_until_idle()
    cursor = tab.cursor_panel
    user.drag_plot(user.to_pixel(cursor.position, 15), user.to_pixel(6.5, 15))
    assert cursor.prediction.x == (6.5,)
    assert cursor.prediction.y == pytest.approx(np.polyval(np.polyfit(X, Y, 2), 6.5))
    cursor.slider.setFocus()
    user.press_key(Key.Key_End)
    assert cursor.prediction.extrapolated
    assert not user.workspace.history.undo_label
    user.click_button(cursor.keep_link)
    assert user.workspace.active_fit.queries.predict_at == (cursor.prediction.x,)
    user.wait_until_idle()
    position = user.to_pixel(cursor.position, 5) - QPoint(2, 0)
    user.open_tab("Fit")
    user.click_plot(position)
    assert len(user.get_rows()) == 9


def test_cursor_starts_in_view_on_wide_log_axis(user):
    tab = open_predict_tab(user, {"x": 100.0**X, "y": Y})
    user.choose_menu_entry("Graph", "Log x axis")
    user.click_button(tab.trace_checkbox)
    user.wait_until_idle()
    assert 100 < tab.cursor_panel.prediction.x[0] < 1e16


def test_name_that_is_given_again_is_corrected_in_place(user):
    tab = open_predict_tab(user)
    tab.unknowns.name.setFocus()
    user.type_text("River\t5 5,2\nTap\t9\nRiver\t6 6,2\n")
    assert user.workspace.active_fit.queries.unknowns == (
        UnknownSample((6.0, 6.2), "River"),
        UnknownSample((9.0,), "Tap"),
    )


def test_placeholder_names_the_quantity_that_replicates_share(user):
    columns = {"x": X, "Abs 1 (AU)": Y, "Abs 2 (AU)": Y + 0.1, "Abs 3 (AU)": Y - 0.2}
    tab = open_predict_tab(user, columns, replicates=(2, 3))
    assert tab.unknowns.field.placeholderText() == "Type or paste Abs"


@pytest.mark.parametrize(
    ("model", "example"),
    [({"degree": 2}, "-b1/(2*b2)"), ({"x": (0, 2)}, "b2/b1"), ({"segmented": True}, "b2/b1")],
)
def test_example_formula_suits_the_model_and_is_accepted(user, model, example):
    tab = open_predict_tab(user, {"x": X, "y": Y + abs(X - 4.5), "z": Z}, **model)
    assert tab.formulas.field.placeholderText().endswith(f"such as {example}")
    submit_query(user, tab.formulas, example)
    assert user.workspace.active_fit.queries.formulas == (example,)


def test_long_names_are_elided_before_numbers(user):
    long = "of a rather long description <b>& more</b> (mg/L)"
    tab = open_predict_tab(user, {f"Amount {long}": X, f"Signal {long}": Y})
    user.fill_field(tab.unknowns.name, f"Sample {long}")
    submit_query(user, tab.unknowns, "5 6")
    table = get_section(user).view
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
    click_row(user, 0)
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
    assert "too uncertain" in get_section(user).notes.text()
    assert get_displayed_rows(user) == [["1", "4", "undefined"]]


def test_each_group_predicts_with_its_own_line(user):
    tab = open_predict_tab(user, {"x": X, "y": Y, "g": X % 2}, group_column=2)
    submit_query(user, tab.x_values, "4")
    user.click_points((7, Y[6]))
    assert get_section(user).notes.text().startswith("For “1”.")
    expected = np.polyval(np.polyfit(X[::2], Y[::2], 1), 4)
    assert [expected] == parse_numbers(copy_results(user)["y"])


def test_x_intercept_has_error_of_full_covariance(user):
    tab = open_predict_tab(user)
    user.click_button(tab.x_intercept)
    user.wait_until_idle()
    b, m = ORACLE.params
    gradient = np.array([-1 / m, b / m**2])
    cells = copy_results(user)
    assert [-b / m] == parse_numbers(cells["Value"])
    assert [np.sqrt(gradient @ ORACLE.cov_params() @ gradient)] == parse_numbers(cells["SE"])
    user.press_key(Key.Key_Z, CTRL)
    assert not tab.x_intercept.isChecked()


def test_infeasible_error_bar_is_reported(user):
    open_predict_tab(user, {"x": X, "y": Y + 3 * (X == 5)})
    user.workspace.update_queries("", lambda queries: replace(queries, extreme_lines=True))
    assert "error bars" in get_section(user).notes.text()
    form = user.open_tab("Fit").form
    user.choose_option(form.error_bars.choice, "In y")
    user.choose_option(form.method.weighting, "By error bars")
    user.type_text("0.4\n")
    assert "that of row 5 makes it impossible" in get_section(user).notes.text()
    assert not user.window.extreme_lines.lines


def test_limits_are_those_of_din_32645(user):
    signals = [3060.0, 3522, 3707, 4280, 5058, 5510, 5703, 6205, 7156, 7178]
    tab = open_predict_tab(user, {"x": np.arange(1, 11) / 20, "y": np.array(signals)})
    user.click_button(tab.limits)
    user.wait_until_idle()
    cells = copy_results(user)
    assert [round(float(value), 2) for value in cells["Value"][:3]] == [0.07, 0.14, 0.21]
    assert len(get_displayed_rows(user, 1)) == 10


def test_unit_of_a_formula_is_shown_copied_changed_and_undone(user):
    tab = open_predict_tab(user)
    tab.formulas.field.setFocus()
    user.type_text("k = 1/m\tN/m\n")
    m, m_error = ORACLE.params[1], ORACLE.bse[1]
    value = f"{1 / m:.4f} ± {m_error / m**2:.4f}"
    assert get_displayed_rows(user)[0][:2] == ["k = 1/m", f"{value} N/m"]
    assert copy_results(user)["Unit"] == ("N/m",)
    statistics = user.open_tab("Fit").statistics
    name, shown = statistics.rows[0]
    assert (name.text(), shown.text()) == ("k", f"{value} N/m")
    user.expect_dialogs(enter_text("kN/m"))
    user.right_click(statistics, shown.geometry().center(), "Unit")
    user.wait_until_idle()
    assert shown.text() == f"{value} kN/m"
    user.right_click(statistics, shown.geometry().center(), "Remove")
    assert (name.text(), list_result_tabs(user)) == ("Slope 95% CI", [])
    for _ in range(2):
        user.press_key(Key.Key_Z, CTRL)
    user.wait_until_idle()
    assert shown.text() == f"{value} N/m"


def test_deleting_the_row_of_one_level_removes_its_x(user):
    user.open_example("Fertiliser as a categorical x")
    submit_query(user, user.open_tab("Predict").x_values, "2 4 6")
    assert len(get_displayed_rows(user)) == 9
    click_row(user, 4)
    user.press_key(Key.Key_Delete)
    assert user.workspace.active_fit.queries.predict_at == ((2,), (6,))


def test_analysis_menu_leads_to_calibration_and_method_comparison(user):
    open_predict_tab(user)
    user.open_tab("Fit")
    user.choose_menu_entry("Fit", "Calibrate")
    user.type_text("10\n")
    b, m = ORACLE.params
    assert [(10 - b) / m] == parse_numbers(copy_results(user)["x"])
    user.choose_menu_entry("Fit", "Compare two methods")
    assert [np.mean(Y - X)] == parse_numbers(copy_results(user)["Value"][:1])
