"""The checks under the result."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from regress_gui.core.document.model import Weighting
from tests.user import CTRL, Key

X = np.arange(1.0, 13)
NOISE = np.array([0.1, -0.2, 0.2, 0.0, -0.1, 0.2, -0.2, -0.1, 0.1, 0.2, -0.1, -0.1])
OUTLIER_Y = 2 * X + NOISE + 9 * (X == 4)


def get_checks_panel(user, x, y):
    user.click_cell(0, 1)
    user.paste_text("".join(f"{a}\t{b}\n" for a, b in zip(x, y, strict=True)))
    return user.window.panel.get_page(0).checks


def get_highlighted_rows(checks):
    main, residuals = (highlight.rows.tolist() for highlight in checks.highlights)
    assert main == residuals
    return main


def test_empty_window_shows_no_checks(user):
    assert not user.window.panel.get_page(0).checks.title.isVisible()


def test_clean_data_pass_all_checks(user):
    checks = get_checks_panel(user, X, 2 * X + NOISE)
    assert checks.summary_label.text().startswith("No sign of")
    assert not checks.items


def test_outlier_is_highlighted_and_compared_without_changing_anything(user):
    checks = get_checks_panel(user, X, OUTLIER_Y)
    (check_item,) = checks.items
    assert check_item.message_label.text().startswith("Row 4 lies far")
    assert get_highlighted_rows(checks) == [3]
    before = user.workspace.document
    user.click_button(check_item.remedy_link)
    user.wait_until_idle()
    slope = np.polyfit(np.delete(X, 3), np.delete(OUTLIER_Y, 3), 1)[0]
    assert f"m = {slope:.3f} ±" in check_item.comparison.text()
    assert checks.highlights[0].lines[0].slope == pytest.approx(slope)
    assert user.workspace.document is before
    user.click_button(check_item.exclude_link)
    user.wait_until_idle()
    assert user.fit.slope == pytest.approx(slope)
    assert not checks.items
    assert (get_highlighted_rows(checks), checks.highlights[0].lines) == ([], [])


def test_comparing_without_only_other_x_reports_reason_there_is_no_line(user):
    checks = get_checks_panel(user, [8.0] * 11 + [19.0], X % 3 + NOISE)
    user.click_button(checks.items[0].remedy_link)
    user.wait_until_idle()
    assert checks.items[0].comparison.text().startswith("Without it there is no line.")


def test_curve_offers_quadratic_from_keyboard_as_one_undo_step(user):
    checks = get_checks_panel(user, X, X**2 + NOISE)
    checks.items[0].remedy_link.setFocus()
    user.press_key(Key.Key_Space)
    user.wait_until_idle()
    assert user.workspace.model.degree == 2
    assert not checks.items
    user.press_key(Key.Key_Z, CTRL)
    assert user.workspace.model.degree == 1


def test_large_checks_highlight_only_on_focus(user):
    x = np.linspace(1, 50, 300)
    checks = get_checks_panel(user, x, x + np.sqrt(x) * np.random.default_rng(1).normal(size=300))
    (check_item,) = checks.items
    assert get_highlighted_rows(checks) == []
    check_item.select_link.setFocus()
    user.press_key(Key.Key_Space)
    assert get_highlighted_rows(checks) == user.workspace.selection.tolist()
    assert min(get_highlighted_rows(checks)) >= 199
    user.click_button(check_item.remedy_link)
    assert user.workspace.model.weighting is Weighting.INVERSE_X


def test_remedy_for_earlier_data_does_nothing(user):
    checks = get_checks_panel(user, X, X**2 + NOISE)
    user.click_plot(user.to_pixel(3, 100))
    user.click_button(checks.items[0].remedy_link)
    assert user.workspace.model.degree == 1


def test_highlights_follow_drag_and_clear_on_renumbering(user):
    checks = get_checks_panel(user, X, OUTLIER_Y)
    position = user.get_row_pixel(0)
    user.drag_plot(position, position + QPoint(6, 0))
    assert get_highlighted_rows(checks) == [3]
    user.press_key(Key.Key_Delete)
    assert get_highlighted_rows(checks) == []
    user.wait_until_idle()
    assert get_highlighted_rows(checks) == [2]
    user.open_tab("Predict")
    assert get_highlighted_rows(checks) == []
