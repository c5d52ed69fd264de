"""A teacher's lesson on least squares, from two points to a hundred, in the window alone."""

import re

import numpy as np
import pytest

from tests.ui.explain.driver import drag_handle, open_page, read_page
from tests.user import Key


def test_lesson_proceeds_from_two_points_to_hundred(user):
    tab = user.open_tab("Explain")
    assert "no points yet" in read_page(user, tab.steps)[0]
    user.click_points((1, 2))
    assert "a line needs two" in read_page(user, tab.steps)[0]
    user.click_points((2, 3))
    assert {"m = 1/1 = 1", "b = (Σy − mΣx)/n = (5 − 1 × 3)/2 = 1"} <= set(
        read_page(user, tab.steps)
    )

    user.click_points((3, 7))
    assert "m = 15/6 = 2.5" in read_page(user, tab.steps)
    open_page(user, tab, "Matrix form")
    assert "XᵀX = [3, 6; 6, 14]" in read_page(user, tab.matrices)
    open_page(user, tab, "Manual fit")
    user.fill_field(tab.manual_fit_page.m, "2.5")
    user.fill_field(tab.manual_fit_page.b, "-1")
    assert "Both are zero. This is the best-fit line." in read_page(user, tab.manual_fit_page)

    user.click_button(tab.present_link)
    user.type_text("rc")
    user.open_example("A cloud of 100 points")
    x, y = np.array(user.get_rows()).T
    m, b = np.polyfit(x, y, 1)
    assert user.equation == "y = m x + b"
    drag_handle(user, tab, 0, 0.2, m * 0.2 + b)
    drag_handle(user, tab, 1, 1.8, m * 1.8 + b)
    user.type_text("re")
    assert user.equation == f"y = {m:.3f} x + {b:.3f}"
    assert float(tab.manual_fit_page.m.text()) == pytest.approx(m, abs=0.05)
    # The displayed precision depends on how close the dragged line is to the best fit.
    minimum_sse = re.search(
        r"minimum SSE is (\d+\.(\d{2,}))", tab.manual_fit_page.sse_bars.accessibleName()
    )
    assert minimum_sse[1] == f"{sum((y - m * x - b) ** 2):.{len(minimum_sse[2])}f}"
    user.press_key(Key.Key_Escape)
    assert user.table.isVisible()
