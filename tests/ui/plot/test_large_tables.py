import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.progress import ignore_progress
from regress_gui.core.document.document import ViewState
from tests.documents import analyze_first_fit, make_document
from tests.user import CTRL, LEFT, PLAIN, SHIFT, Key

N, OUTLIER = 450_000, 200_000


@pytest.fixture
def dense_user(user):
    x, y, z = np.random.default_rng(0).normal(size=(3, N))
    x[OUTLIER], y[OUTLIER] = 9, -9
    user.workspace.load_snapshot(
        analyze_document(make_document({"x": x, "y": x + y, "z": z})), ViewState()
    )
    user.wait_until_idle()
    return user


def test_dragging_isolated_point_refits_synchronously(dense_user):
    assert dense_user.canvas.is_dense
    position = dense_user.get_row_pixel(OUTLIER)
    dense_user.drag_plot(position, position - QPoint(0, 60))
    assert dense_user.workspace.selection.tolist() == [OUTLIER]
    assert not dense_user.canvas.is_updating
    table = dense_user.workspace.document.table
    assert dense_user.fit.slope == pytest.approx(
        np.polyfit(table.get_values(0), table.get_values(1), 1)[0], rel=1e-12
    )
    dense_user.press_key(Key.Key_Delete)
    assert dense_user.fit.n == N - 1
    assert not dense_user.canvas.is_updating


def test_residual_plot_indicates_when_stale(dense_user):
    dense_user.click_cell(0, 2)
    dense_user.type_text("1e6\n")
    assert dense_user.window.residuals.is_updating
    dense_user.wait_until_idle()
    assert dense_user.window.residuals.plot_viewport.y[1] > 9e5


def test_markers_return_on_zooming_in(dense_user):
    dense_user.scroll_wheel(dense_user.to_pixel(0, 0), 28)
    assert dense_user.canvas.is_updating
    dense_user.wait_until_idle()
    assert not dense_user.canvas.is_dense
    assert len(dense_user.canvas.markers.x) > 10


def test_bulk_edits_run_in_background(dense_user):
    dense_user.drag_plot(dense_user.to_pixel(-5, 6.5), dense_user.to_pixel(0, -6.5), SHIFT)
    dense_user.wait_until_idle()
    chosen = len(dense_user.workspace.selection)
    assert chosen == pytest.approx(N / 2, rel=0.03)
    dense_user.press_key(Key.Key_Space)
    dense_user.wait_until_idle()
    assert dense_user.fit.n == N - chosen
    dense_user.press_key(Key.Key_A, CTRL)
    dense_user.press_key(Key.Key_Delete)
    dense_user.wait_until_idle()
    assert dense_user.table.model().rowCount() == 1
    dense_user.press_key(Key.Key_Z, CTRL)
    dense_user.wait_until_idle()
    assert dense_user.fit.n == N - chosen


def test_slow_fit_is_undone_and_redone_at_once(dense_user):
    behind = []
    dense_user.workspace.changed.connect(lambda: behind.append(dense_user.workspace.is_updating))
    dense_user.choose_option(dense_user.window.panel.get_page(0).form.columns.y, "z")
    dense_user.wait_until_idle()
    assert behind == [True, False]
    for keys, slope in (((Key.Key_Z, CTRL), 1), ((Key.Key_Z, CTRL | SHIFT), 0)):
        dense_user.press_key(*keys)
        assert not dense_user.workspace.is_updating
        assert dense_user.fit.slope == pytest.approx(slope, abs=0.01)


def test_cancelled_open_leaves_document_as_it_was(dense_user):
    document = dense_user.workspace.document

    def load_forever(progress):
        while True:
            progress(0.5)

    dense_user.window.opener.load_document(load_forever)
    dense_user.wait_until(dense_user.window.status.cancel_link.isVisible)
    assert dense_user.window.status.progress.value() > 0
    dense_user.click_button(dense_user.window.status.cancel_link)
    dense_user.wait_until_idle()
    assert dense_user.workspace.document is document
    assert not dense_user.window.status.progress.isVisible()


def test_click_after_a_pan_adds_a_visible_point(dense_user):
    canvas = dense_user.canvas
    dense_user.drag_plot(QPoint(canvas.width() - 60, 40), QPoint(canvas.width() - 260, 40))
    assert not canvas.is_updating
    position = QPoint(canvas.width() - 60, 60)
    QTest.mouseClick(canvas.viewport(), LEFT, PLAIN, position)
    dense_user.wait_until_idle()
    assert canvas.find_row_at(canvas.to_plot_pixels(position.toPointF())) == N


def test_errors_of_a_long_series_follow_its_line(user):
    x = np.arange(600_000.0)
    y = np.random.default_rng(0).normal(size=len(x)).cumsum()
    document = make_document({"x": x, "y": y})
    user.workspace.load_snapshot(
        user.workspace.analyzer.analyze_for_display(document, None, ignore_progress), ViewState()
    )
    assert user.workspace.snapshot.is_pending
    assert user.fit.slope == pytest.approx(np.polyfit(x, y, 1)[0])
    user.wait_until_idle()
    assert user.fit.covariance == analyze_first_fit(document).fit.covariance
