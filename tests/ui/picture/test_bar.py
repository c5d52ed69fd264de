import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.charts import draw_chart
from tests.user import CTRL, Key, enter_file_name


@pytest.fixture
def chart(user, tmp_path):
    """Open and calibrate a picture; return the points of its two series."""
    arguments, *series = draw_chart(tmp_path / "a.png")
    user.expect_dialogs(enter_file_name(tmp_path / "a.png"))
    user.choose_menu_entry("File", "Points from a picture")
    user.wait_until_idle()
    overlay = user.window.picture_bar.overlay
    for column, row, value in (*arguments["x_axis"], *arguments["y_axis"]):
        position = overlay.get_transform(overlay.picture).map(QPointF(column, row))
        user.click_plot((position + QPointF(user.canvas.view_box.pos())).toPoint())
        user.type_text(f"{value:g}\n")
    return series


def test_new_series_takes_the_following_clicks(user, chart):
    first, second = chart[0][[3, 15]], chart[1][[3, 15]]
    user.click_points(*first)
    user.click_button(user.window.picture_bar.series_link)
    user.click_points(*second)
    rows = user.get_rows()
    assert [row[2] for row in rows] == ["Series 1", "Series 1", "Series 2", "Series 2"]
    assert np.array([row[:2] for row in rows]) == pytest.approx(np.r_[first, second], abs=0.08)
    for _ in range(2):
        user.press_key(Key.Key_Z, CTRL)
    assert user.get_rows() == [row[:2] for row in rows[:2]]


def test_magnifier_follows_the_mouse_outside_the_plot(user, chart):
    magnifier, images = user.window.picture_bar.magnifier, []
    for points in chart:
        user.hover_plot(user.to_pixel(*points[5]))
        images.append(magnifier.grab().toImage())
    assert images[0] != images[1]
    bottom = magnifier.mapTo(user.window, magnifier.rect().bottomLeft()).y()
    assert bottom < user.canvas.mapTo(user.window, user.canvas.rect().topLeft()).y()
