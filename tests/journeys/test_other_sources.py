"""Points from a picture, and from a file that grows, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from regress_gui.core.document.document import ViewState
from regress_gui.files.project.project_file import open_project, save_project
from regress_gui.report.content.sections import build_report
from regress_gui.report.settings import ExportSettings
from tests.charts import draw_chart
from tests.user import CTRL, Key, append_text


def test_two_series_are_digitized_from_a_screenshot(user, tmp_path):
    arguments, first, second = draw_chart(tmp_path / "a.png")
    QApplication.clipboard().setImage(QImage(tmp_path / "a.png"))
    user.press_key(Key.Key_V, CTRL)
    user.wait_until_idle()
    QApplication.clipboard().clear()
    bar = user.window.picture_bar
    for column, row, value in (*arguments["x_axis"], *arguments["y_axis"]):
        position = bar.overlay.get_transform(bar.overlay.picture).map(QPointF(column, row))
        user.click_plot((position + QPointF(user.canvas.view_box.pos())).toPoint())
        user.type_text(f"{value:g}\n")
    for points in (first, second):
        user.click_points(points[5] + 0.03)
        user.click_button(bar.find_link)
        user.wait_until_idle()
    rows = sorted(user.get_rows(), key=lambda row: (row[2], row[0]))
    assert [row[2] for row in rows] == ["Series 1"] * 20 + ["Series 2"] * 20
    assert np.array([row[:2] for row in rows]) == pytest.approx(
        np.vstack([first, second]), abs=0.08
    )
    user.press_key(Key.Key_Z, CTRL)
    assert len(user.get_rows()) == 21
    before = np.array(user.get_rows())
    user.fill_field(bar.values[1], "40")
    assert np.array(user.get_rows()) == pytest.approx(before * [2, 1], abs=0.005)
    document = user.workspace.document
    save_project(tmp_path / "a.regress", document, ViewState())
    assert open_project(tmp_path / "a.regress")[0].picture == document.picture
    assert (
        "digitized from a picture of 704 × 528 pixels"
        in build_report(user.workspace.snapshot, ExportSettings()).provenance[0]
    )


def test_growing_file_is_followed_without_losing_edits(user, tmp_path):
    (path := tmp_path / "log.csv").write_text("t (s),y\n0,1\n60,3\n120,99\n180,7\n")
    user.drop_file(path)
    user.click_cell(2, 0)
    append_text(path, "240,9\n300,1")
    user.wait_until(user.window.notice.isVisible)
    user.click_button(user.window.notice.links[1])
    user.wait_until(lambda: len(user.get_rows()) == 5)
    append_text(path, "1\n")
    user.wait_until(lambda: len(user.get_rows()) == 6)
    assert (user.fit.n, user.fit.slope) == (5, pytest.approx(2 / 60))
    assert user.canvas.plot_viewport.x[1] > 300
    user.press_key(Key.Key_Z, CTRL)
    assert (user.fit.n, user.workspace.history.undo_label) == (6, "")

    form = user.window.panel.get_page(0).form
    user.click_button(form.more_link)
    user.fill_field(form.rows.last, "2 min")
    append_text(path, "360,15\n")
    user.wait_until(lambda: len(user.get_rows()) == 7)
    assert (user.fit.n, user.fit.slope) == (3, pytest.approx(3 / 60))
    path.write_text("t (s),y\n")
    user.wait_until(lambda: not user.window.following.is_following)
    assert "truncated" in user.window.notice.text.text()
    assert len(user.get_rows()) == 7


@pytest.mark.parametrize(
    ("text", "rows"), [("https://example.org/a.png", []), ("1\t2\n3\t4\n", [(1, 2), (3, 4)])]
)
def test_pasted_picture_wins_over_its_address_but_not_over_cells(user, tmp_path, text, rows):
    draw_chart(tmp_path / "a.png")
    (data := QMimeData()).setImageData(QImage(tmp_path / "a.png"))
    data.setText(text)
    QApplication.clipboard().setMimeData(data)
    user.press_key(Key.Key_V, CTRL)
    user.wait_until_idle()
    QApplication.clipboard().clear()
    assert (user.get_rows(), user.window.picture_bar is None) == (rows, bool(rows))
