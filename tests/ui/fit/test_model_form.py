import math

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from scipy import stats

from regress_gui.core.regression.observations import RowStatus
from regress_gui.ui.files.examples import EXAMPLES
from regress_gui.ui.fit.sigma_field import SigmaField
from tests.user import CTRL, LEFT, PLAIN, Key, enter_text


@pytest.fixture
def form(user):
    user.open_example("A spring")
    return user.window.panel.get_page(0).form


def get_columns(user):
    return [np.array(column) for column in zip(*user.get_rows(), strict=True)]


def get_estimates(user):
    return [term.estimate for term in user.fit.coefficients]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.file)
def test_every_example_opens_with_fit_and_nothing_to_save(user, example):
    user.open_example(example.title)
    assert (
        user.fit.n
        == len(user.get_rows()) * len(example.model.responses)
        - user.workspace.analysis.statistics.statuses[RowStatus.BLANK]
        > 1
    )
    assert not user.window.isWindowModified()
    assert not user.window.grab().isNull()


def test_cloud_example_has_its_known_line(user):
    user.open_example("A cloud")
    assert (user.fit.slope, user.fit.intercept) == (2.968467510701019, 4.222151077447229)


def test_each_shape_refits_and_is_undone(user, form):
    x, y = get_columns(user)
    for label, expected in (
        ("Through the origin", [x @ y / (x @ x)]),
        ("Polynomial", np.polyfit(x, y, 2)[::-1]),
        ("Exponential (ln y)", np.polyfit(x, np.log(y), 1)[::-1]),
        ("Power law (ln y, ln x)", np.polyfit(np.log(x), np.log(y), 1)[::-1]),
        ("Logarithmic (ln x)", np.polyfit(np.log(x), y, 1)[::-1]),
    ):
        user.choose_option(form.shape.choice, label)
        assert get_estimates(user) == pytest.approx(expected)
        user.window.grab()
        user.choose_menu_entry("Edit", "Undo change model")
        assert form.shape.choice.currentText() == "Straight line"


def test_line_is_forced_through_typed_point(user, form):
    x, y = get_columns(user)
    user.choose_option(form.shape.choice, "Through a point")
    user.fill_field(form.shape.point[0], "100")
    user.fill_field(form.shape.point[1], "50")
    assert user.fit.slope == pytest.approx((x - 100) @ (y - 50) / ((x - 100) @ (x - 100)))


def test_percentage_error_weights_fit(user, form):
    x, y = get_columns(user)
    user.choose_option(form.error_bars.choice, "In y")
    user.choose_option(form.method.weighting, "By error bars")
    assert "Give the uncertainty of “Length (mm)”" in user.statistics
    user.fill_field(form.findChild(SigmaField), "2%")
    fitted = user.fit.intercept + user.fit.slope * x
    expected = sm.WLS(y, sm.add_constant(x), 1 / (0.02 * fitted) ** 2).fit(cov_type="fixed scale")
    assert get_estimates(user) == pytest.approx(expected.params)
    assert user.fit.coefficients[1].std_error == pytest.approx(expected.bse[1])
    user.fill_field(form.findChild(SigmaField), "-1")
    assert "must be above zero" in user.notice


def test_robust_method_is_named_and_follows_clicks(user, form):
    user.click_button(form.more_link)
    user.choose_option(form.method.estimator, "Theil-Sen")
    user.click_points((450, 40))
    user.wait_until_idle()
    x, y = get_columns(user)
    assert user.fit.slope == pytest.approx(stats.theilslopes(y, x).slope)
    assert user.window.headline.remark.text().startswith("Theil-Sen")
    user.choose_option(form.method.weighting, "1/x")
    assert "takes no weights" in user.statistics
    assert user.equation == "y = m x + b"


def test_fit_range_is_dragged_or_typed(user, form):
    user.drag_plot(user.to_pixel(130, 180), user.to_pixel(380, 180), CTRL)
    assert user.fit.n == 5
    user.drag_plot(user.to_pixel(380, 40), user.to_pixel(420, 40))
    assert user.fit.n == 6
    user.fill_field(form.rows.range[0], "")
    assert user.fit.n == 8
    user.fill_field(form.rows.range[1], "")
    assert user.workspace.model.x_range is None


def test_formula_is_chosen_as_y_and_follows_its_input(user, form):
    user.expect_dialogs(enter_text("Length^2"))
    user.choose_option(form.columns.y, "Formula…")
    user.click_cell(0, 2)
    user.type_text("30\n")
    x, y, squared = get_columns(user)
    assert squared[0] == 900
    assert user.fit.slope == pytest.approx(np.polyfit(x, y**2, 1)[0])
    user.press_key(Key.Key_Escape)
    user.click_plot(user.to_pixel(450, 5_000))
    assert "formula" in user.window.status.hint.text()


def test_clicks_add_to_chosen_group(user):
    user.open_example("Three fertilisers")
    user.choose_option(user.window.panel.get_page(0).form.rows.active_group, "Seaweed")
    user.choose_menu_entry("Data", "Lock data")
    user.click_points((5, 30))
    assert user.get_rows()[-1] == (5, 30, "Seaweed")
    assert "n = 13" in user.statistics
    assert user.window.tables.page.view.model().rowCount() == 3


def test_several_x_are_ticked_and_redundant_one_is_named(user):
    user.paste_text(
        "a\tb\ttotal\ty\n.1\t.2\t.3\t1\n.2\t.5\t.7\t2\n.7\t.1\t.8\t3\n.4\t.8\t1.2\t5\n.9\t.3\t1.2\t4\n"
    )
    choices = user.window.panel.get_page(0).form.columns
    user.choose_option(choices.y, "y")
    user.choose_option(choices.x, "Several columns…")
    user.wait_until_idle()
    for index in (1, 2):
        position = choices.predictor_list.visualItemRect(
            choices.predictor_list.item(index)
        ).topLeft() + QPoint(10, 8)
        QTest.mouseClick(choices.predictor_list.viewport(), LEFT, PLAIN, position)
        user.wait_until_idle()
    a, b, _, y = get_columns(user)
    assert get_estimates(user)[:3] == pytest.approx(
        sm.OLS(y, sm.add_constant(np.c_[a, b])).fit().params
    )
    assert "total = a + b" in user.window.headline.remark.text()
    assert user.window.tables.page.sections[0].view.table.rows[3][1] == "dropped"
    assert "add rows in the table" in user.window.status.hint.text()
    user.click_plot(user.to_pixel(1.5, 4.5))
    assert "cannot define a whole row" in user.window.status.hint.text()
    user.choose_option(choices.plotted_predictor, "y vs. b")
    user.click_plot(user.get_row_pixel(3))
    user.press_key(Key.Key_Space)
    assert (user.fit.n, user.workspace.selection.tolist()) == (4, [3])


def test_undo_reaches_document_from_field_with_nothing_typed_in_it(user, form):
    user.choose_option(form.error_bars.choice, "In y")
    user.choose_option(form.method.weighting, "By error bars")
    user.fill_field(form.findChild(SigmaField), "2%")
    user.press_key(Key.Key_Z, CTRL)
    assert user.workspace.model.sigmas == ()


def test_drift_shows_adjusted_errors_and_one_click_selects_classical(user, tmp_path):
    rows = (f"{t},{t + 30 * math.sin(t / 90) + t % 3}\n" for t in range(6000))
    (tmp_path / "a.csv").write_text("t,y\n" + "".join(rows))
    user.drop_file(tmp_path / "a.csv")
    assert "autocorrelation" in user.window.headline.remark.text()
    QTest.mouseClick(user.canvas.viewport(), LEFT, pos=user.to_pixel(1000, 5000))
    assert "± …" in user.statistics
    user.wait_until_idle()
    assert (user.fit.n, user.fit.covariance_type) == (6001, "hac")
    user.click_button(user.window.panel.get_page(0).classical_link)
    assert (user.fit.covariance_type, user.window.headline.remark.text()) == ("classical", "")
