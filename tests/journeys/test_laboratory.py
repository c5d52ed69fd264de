"""A standard curve, a method comparison, categories and filters, in the window."""

import numpy as np
import pytest

from regress_gui.core.document.column_edits import rename_column
from regress_gui.core.document.document import UnknownSample


def test_ambiguous_samples_are_asked_about(user):
    user.open_example("A standard curve")
    tab = user.open_tab("Predict")
    tab.unknowns.field.setFocus()
    user.expect_dialogs(
        lambda box: next(b for b in box.buttons() if b.text() == "&Dilution").click()
    )
    user.paste_text("S02\t0.301\t0.299\t5\n")
    user.wait_until_idle()
    assert user.workspace.active_fit.queries.unknowns[-1] == UnknownSample(
        (0.301, 0.299), "S02", dilution=5
    )
    assert "blank of" in user.window.headline.remark.text()


def test_bland_altman_plot_shows_the_differences(user):
    user.open_example("Two methods")
    x, y = np.array(user.get_rows()).T
    user.click_button(user.open_tab("Predict").differences)
    user.wait_until_idle()
    assert user.canvas.markers.y == pytest.approx(y - x)
    assert user.workspace.scene.agreement.bias == pytest.approx(np.mean(y - x))


def test_each_level_has_a_line_that_follows_edits(user):
    user.open_example("Fertiliser as a categorical x")
    user.click_cell(0, 2)
    user.type_text("20\n")
    user.wait_until_idle()
    for series in user.workspace.scene.series:
        x, y = np.array([row[:2] for row in user.get_rows() if row[2] == series.name]).T
        assert series.fit.curve.evaluate_at([x]) == pytest.approx(
            np.polyval(np.polyfit(x, y, 1), x)
        )
    factors = user.window.panel.get_page(0).form.columns.factors
    user.choose_option(factors.references[0], "Seaweed")
    user.wait_until_idle()
    assert "Fertiliser[Compost]" in user.equation
    for title in ("Predict", "Diagnose", "Explain"):
        assert user.open_tab(title).isVisible()


def test_header_menu_writes_a_filter_that_follows_edits(user):
    user.open_example("Three fertilisers")
    user.click_cell(0, 3)
    user.choose_menu_entry("Data", "This column", "Use rows where it", "is not Mineral")
    user.wait_until_idle()
    assert user.window.panel.get_page(0).form.rows.where.text() == 'Fertiliser != "Mineral"'
    assert user.window.status.counts_link.text() == "12 rows filtered out"
    user.click_cell(0, 3)
    user.type_text("Mineral\n")
    assert user.window.status.counts_link.text() == "13 rows filtered out"
    assert (
        rename_column(user.workspace.document, 2, "Feed type").fits[0].model.where
        == '[Feed type] != "Mineral"'
    )
