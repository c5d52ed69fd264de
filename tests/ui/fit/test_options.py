"""Error bars, weighting and the blank in the model form."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from regress_gui.core.document.model import Weighting
from regress_gui.core.inference.queries import evaluate_queries
from regress_gui.present.plot.display import TextItem
from regress_gui.report.figure.figure import render_figure_svg
from regress_gui.report.settings import FigureSettings
from tests.user import CTRL, Key


@pytest.fixture
def typed(user):
    user.paste_text("t (s)\td (m)\n0\t1\n1\t3.1\n2\t5\n")
    return user


def test_empty_window_has_five_rows_in_its_form(user):
    labels = [label.text() for label in user.form.findChildren(QLabel) if label.isVisible()]
    assert sorted(labels) == ["Band", "Error bars", "Model", "x", "y"]


def test_error_bars_and_weighting_are_chosen_separately(typed):
    form, workspace = typed.form, typed.workspace
    typed.choose_option(form.error_bars.choice, "In x and y")
    typed.type_text("0.5\t0.1\n")
    observations = typed.canvas.markers.observations
    assert (observations.sigma_x[0], observations.sigma_y[0]) == (0.1, 0.5)
    assert workspace.model.weighting is Weighting.NONE
    typed.choose_option(form.method.weighting, "By error bars")
    assert workspace.model.weighting is Weighting.SIGMA_XY
    typed.choose_option(form.error_bars.choice, "In y")
    assert workspace.model.weighting is Weighting.SIGMA_Y
    typed.choose_option(form.method.weighting, "None")
    observations = typed.canvas.markers.observations
    assert (observations.sigma_x, observations.sigma_y[0]) == (None, 0.5)
    typed.press_key(Key.Key_Z, CTRL)
    assert form.method.weighting.currentText() == "By error bars"
    typed.choose_option(form.error_bars.choice, "None")
    assert workspace.model.weighting is Weighting.NONE
    assert typed.canvas.markers.observations.sigma_y is None


def test_max_and_min_slopes_are_on_the_plot_and_in_its_export(typed):
    typed.choose_option(typed.form.error_bars.choice, "In y")
    typed.type_text("0.5\n")
    typed.wait_until_idle()
    typed.click_button(typed.form.error_bars.extreme_lines)
    typed.wait_until_idle()
    expected = [f"max slope {(5.5 - 0.5) / 2:.2f} m/s", f"min slope {(4.5 - 1.5) / 2:.2f} m/s"]
    (legend,) = typed.canvas.boxes
    assert [item.text for item in legend.item.items if isinstance(item, TextItem)] == expected
    results = evaluate_queries(typed.workspace.analysis)
    svg = render_figure_svg(typed.workspace.snapshot, results, FigureSettings())
    assert [text for text in expected if text in svg] == expected


def test_blank_is_chosen_from_a_list(typed):
    method, intercept = typed.form.method, np.polyfit([0, 1, 2], [1, 3.1, 5], 1)[1]
    typed.click_button(typed.form.more_link)
    typed.choose_option(method.blank, "A value")
    typed.type_text("0.25\n")
    assert typed.fit.intercept == pytest.approx(intercept - 0.25)
    typed.choose_option(method.blank, "Mean at x = 0")
    assert (typed.workspace.analysis.model.blank_value, method.blank_value.isVisible()) == (
        1,
        False,
    )
    typed.choose_option(method.blank, "None")
    assert typed.fit.intercept == pytest.approx(intercept)
