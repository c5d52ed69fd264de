"""From the first click to a PDF."""

import numpy as np
import pytest
from pypdf import PdfReader
from PySide6.QtTest import QTest

from tests.documents import fit_rational_line
from tests.user import CTRL, Key, enter_file_name, enter_text, press_button


def test_click_drag_type_undo_open_exclude_and_export(user, shared, tmp_path):
    clicked = [(0.5 + 0.9 * k, y) for k, y in enumerate([1, 2, 2.5, 4, 4, 5.5, 6, 7.5, 8, 8.5])]
    user.click_points(*clicked)
    assert np.array(user.get_rows()) == pytest.approx(np.array(clicked), abs=0.03)
    user.drag_plot(user.get_row_pixel(4), user.to_pixel(4, 8))
    dragged = user.get_rows()
    assert dragged[4] == pytest.approx((4, 8), abs=0.05)
    user.click_cell(10, 1)
    user.type_text("9.5\t9.25\n")
    assert (user.fit.slope, user.fit.intercept) == fit_rational_line([*dragged, (9.5, 9.25)])
    user.press_key(Key.Key_Z, CTRL)
    user.press_key(Key.Key_Z, CTRL)
    assert user.get_rows() == dragged

    user.expect_dialogs(
        enter_file_name(shared / "reference/classic/cars.csv"), press_button("Discard")
    )
    user.press_key(Key.Key_O, CTRL)
    user.wait_until_idle()
    assert user.equation == "y = 3.932 x − 17.58"
    assert user.statistics.split("      ") == [
        "m = 3.93 ± 0.42",
        "b = −17.6 ± 6.8",
        "R² = 0.6511",
        "r = 0.8069",
        "n = 50",
    ]
    user.expect_dialogs(enter_text("wet road"))
    user.right_click(user.canvas.viewport(), user.to_pixel(24, 120), "Exclude with a reason")
    slope, _ = fit_rational_line([row for row in user.get_rows() if row != (24, 120)])
    assert user.fit.slope == slope

    user.expect_dialogs(
        lambda dialog: QTest.keyClick(dialog.focusWidget(), Key.Key_Return),
        enter_file_name(tmp_path / "cars"),
    )
    user.press_key(Key.Key_E, CTRL)
    user.wait_until_idle()
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "cars.pdf").pages)
    for expected in ("cars.csv", f"{slope:.3f}", "wet road", "3.93"):
        assert expected in text
    assert str(shared) not in text
