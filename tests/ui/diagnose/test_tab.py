"""The Diagnose tab, against statsmodels and scipy."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPoint
from scipy import stats
from statsmodels.stats.stattools import durbin_watson

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import ViewState
from regress_gui.present.plot.diagnostic_plots import build_diagnostic_plots
from tests.documents import analyze_first_fit, make_document
from tests.user import SHIFT, Key

X = np.repeat(np.arange(1.0, 11), 3)
Y = 2 * X + np.random.default_rng(3).normal(size=30)
ORACLE = sm.OLS(Y, sm.add_constant(X)).fit()
STANDARDIZED = ORACLE.get_influence().resid_studentized_internal


def open_diagnose_tab(user, x=X, y=Y):
    user.workspace.load_snapshot(analyze_document(make_document({"x": x, "y": y})), ViewState())
    tab = user.open_tab("Diagnose")
    wait_for_plots(user, tab)
    return tab, [card.plot for card in tab.gallery.cards]


def wait_for_plots(user, tab):
    user.wait_until_idle()
    user.wait_until(lambda: not (tab.gallery.isVisible() and tab.gallery.is_updating))
    user.wait_until_idle()


def test_each_plot_puts_every_row_where_it_belongs(user):
    tab, (fitted, order, quantiles, _, leverage) = open_diagnose_tab(user)
    influence = ORACLE.get_influence()
    scores = stats.norm.ppf((stats.rankdata(STANDARDIZED) - 0.5) / 30)
    for plot, x, y in (
        (fitted, ORACLE.fittedvalues, STANDARDIZED),
        (order, np.arange(1, 31), STANDARDIZED),
        (quantiles, scores, STANDARDIZED),
        (leverage, influence.hat_matrix_diag, influence.resid_studentized_external),
    ):
        assert plot.markers.x == pytest.approx(x, rel=1e-6)
        assert plot.markers.y == pytest.approx(y, rel=1e-6)
    pure = sm.OLS(Y, np.equal.outer(X, np.unique(X)).astype(float)).fit()
    f, p, _ = pure.compare_f_test(ORACLE)
    assert [label.text() for label in tab.tests] == [
        f"Durbin-Watson = {durbin_watson(ORACLE.resid):.2f}",
        f"Lack-of-fit F(8, 20) = {f:#.3g}, p = {p:#.2g}",
    ]


def test_dashed_curves_are_at_cooks_distances_of_half_and_one():
    limits = build_diagnostic_plots(
        analyze_first_fit(make_document({"x": X, "y": Y})), lambda _: None
    ).leverage.limits
    for curve, distance in zip(limits, (0.5, 0.5, 1, 1), strict=True):
        h, t = curve.x[-1], curve.y[-1]
        squared = 28 * t * t / (27 + t * t)
        assert squared * h / (2 * (1 - h)) == pytest.approx(distance)


def test_plots_and_histogram_share_selection(user):
    _, (fitted, order, quantiles, histogram, _) = open_diagnose_tab(user)
    top = int(STANDARDIZED.argmax())
    user.click_plot(user.get_row_pixel(top, quantiles), plot=quantiles)
    assert user.workspace.selection.tolist() == [top]
    assert histogram.selected_counts.tolist()[-1] == histogram.selected_counts.sum() == 1
    user.click_plot(user.to_pixel(0.5, 1, histogram), plot=histogram)
    within = (STANDARDIZED >= 0) & (STANDARDIZED < 1)
    assert user.workspace.selection.tolist() == np.flatnonzero(within).tolist()
    user.press_key(Key.Key_Left)
    within = (STANDARDIZED >= -1) & (STANDARDIZED < 0)
    assert user.workspace.selection.tolist() == np.flatnonzero(within).tolist()
    user.drag_plot(user.to_pixel(0.2, 2.5, order), user.to_pixel(5.5, -2.5, order), SHIFT, order)
    assert user.workspace.selection.tolist() == [0, 1, 2, 3, 4]
    user.press_key(Key.Key_Space)
    user.wait_until(lambda: len(fitted.markers.x) == 25)


def test_histogram_of_replicates_selects_and_counts_by_table_row(user):
    columns = {"x": X[::3]} | {f"y {k + 1}": Y[k::3] for k in range(3)}
    document = make_document(columns, replicates=(2, 3))
    user.workspace.load_snapshot(analyze_document(document), ViewState())
    wait_for_plots(user, tab := user.open_tab("Diagnose"))
    histogram, by_row = tab.gallery.cards[3].plot, STANDARDIZED.reshape(10, 3)
    user.click_plot(user.to_pixel(1.5, 1, histogram), plot=histogram)
    expected_rows = np.flatnonzero(((by_row >= 1) & (by_row < 2)).any(axis=1))
    assert user.workspace.selection.tolist() == expected_rows.tolist()
    expected_counts = np.unique_counts(np.floor(by_row[expected_rows])).counts
    assert [count for count in histogram.selected_counts if count] == expected_counts.tolist()
    assert histogram.y_axis.label == "Readings"


def test_hidden_tab_releases_rows(user):
    _, plots = open_diagnose_tab(user)
    user.open_tab("Fit")
    user.click_plot(user.to_pixel(2, 15))
    user.wait_until_idle()
    assert all(plot.projection is None for plot in plots)
    wait_for_plots(user, user.open_tab("Diagnose"))
    assert len(plots[0].markers.x) == 31


def test_one_plot_can_take_whole_tab(user):
    tab, plots = open_diagnose_tab(user)
    height = plots[2].height()
    user.click_button(tab.gallery.cards[2].toggle_link)
    wait_for_plots(user, tab)
    assert [plot.isVisible() for plot in plots] == [False, False, True, False, False]
    assert plots[2].height() > 2 * height
    user.click_button(tab.gallery.cards[2].toggle_link)
    wait_for_plots(user, tab)
    assert len(plots[0].markers.x) == 30


def test_switch_adds_influence_columns(user):
    tab, _ = open_diagnose_tab(user)
    user.click_button(tab.influence_checkbox)
    assert user.table.has_influence_columns
    user.choose_menu_entry("View", "Influence columns")
    assert not tab.influence_checkbox.isChecked()


def test_diagnose_tab_reports_omitted_rows(user):
    tab, _ = open_diagnose_tab(user, X, 2 * X)
    assert "no scatter" in tab.error_label.text()
    assert not tab.gallery.isVisible()
    open_diagnose_tab(user, np.append(np.full(29, 8.0), 19), Y)
    assert tab.note.text().startswith("Not shown: 1 row that the fit must pass through")


def test_large_table_is_fully_drawn_and_marked_while_stale(user):
    x, noise = np.random.default_rng(0).normal(size=(2, 80_000))
    noise[70_000] = 9
    tab, plots = open_diagnose_tab(user, x, x + noise)
    assert plots[2].is_dense
    user.click_plot(user.get_row_pixel(70_000, plots[2]), plot=plots[2])
    assert user.workspace.selection.tolist() == [70_000]
    user.press_key(Key.Key_Delete)
    assert all(plot.is_updating for plot in plots)
    assert tab.title.status_label.text() == "Updating…"
    wait_for_plots(user, tab)
    assert plots[2].plot_viewport.y[1] < 6
    width = plots[3].plot_viewport.width
    start = plots[3].view_box.pos().toPoint()
    user.drag_plot(start + QPoint(0, 5), start + QPoint(width, 9), plot=plots[3])
    user.wait_until_idle()
    assert len(user.workspace.selection) == plots[3].selected_counts.sum() == 79_999
