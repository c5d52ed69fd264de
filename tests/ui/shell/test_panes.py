"""The results pane, the splitters, the headline's wrapping, and the outline of the focus."""

import re

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from regress_gui.present.plot.theme import DARK
from regress_gui.ui.widgets.appearance import apply_scheme
from tests.result_pane import list_result_tabs
from tests.user import LEFT, PLAIN, Key


def drag_handle(splitter, index, offset):
    handle = splitter.handle(index)
    QTest.mousePress(handle, LEFT, PLAIN, QPoint(0, 0))
    QTest.mouseMove(handle, offset)
    QTest.mouseRelease(handle, LEFT, PLAIN, QPoint(0, 0))


def test_each_example_opens_on_the_table_that_it_demonstrates(user):
    for example, expected in (
        ("A standard curve", "Samples"),
        ("Two methods", "Agreement"),
        ("Three fertilisers", "Results"),
        ("Reaction yield", "Coefficients"),
        ("Two points", "Predictions"),
    ):
        user.open_example(example)
        assert list_result_tabs(user)[user.window.tables.currentIndex()] == expected
    user.open_example("A spring")
    assert list_result_tabs(user) == []


def test_pendulum_example_opens_with_g_in_view(user):
    user.open_example("g from a pendulum")
    name, value = user.window.panel.get_page(0).statistics.rows[0]
    assert name.text() == "g"
    assert re.fullmatch(r"9\.\d+ ± 0\.\d+ m/s²", value.text())
    assert value.visibleRegion().boundingRect() == value.rect()


def test_results_pane_fills_the_window_until_escape(user):
    user.open_example("Three fertilisers")
    window, size = user.window, user.canvas.size()
    user.click_button(window.tables.maximize_link)
    user.wait_until_idle()
    assert window.tables.size() == window.centralWidget().size()
    user.press_key(Key.Key_Escape)
    user.wait_until_idle()
    assert (user.canvas.isVisible(), user.canvas.size()) == (True, size)


def test_dragged_results_pane_keeps_its_height_in_the_next_document(user):
    user.open_example("Three fertilisers")
    tables, height = user.window.tables, user.window.tables.height()
    drag_handle(user.window.sections, 1, QPoint(0, -60))
    user.open_example("Two points")
    assert tables.height() == pytest.approx(height + 60, abs=3)


def test_dragged_splitter_is_restored_in_the_next_window(open_window):
    first = open_window()
    default_sizes = first.window.plots.sizes()
    drag_handle(first.window.plots, 1, QPoint(0, -100))
    assert first.window.close()
    sizes = open_window().window.plots.sizes()
    assert sizes == pytest.approx([default_sizes[0] - 100, default_sizes[1] + 100], abs=8)


def test_equation_wraps_between_terms_and_then_defers_to_the_coefficients(user):
    user.open_example("Reaction yield")
    headline, size = user.window.headline, user.window.headline.equation.font().pointSizeF()
    full_width = headline.equation.fontMetrics().horizontalAdvance(user.equation)
    lines_by_fraction = {}
    for fraction in (1.2, 0.8, 0.35):
        headline.setFixedWidth(round(fraction * full_width))
        lines_by_fraction[fraction] = headline.equation.lines
        assert headline.equation.font().pointSizeF() == size
    assert lines_by_fraction[1.2] == [user.equation]
    first, second = lines_by_fraction[0.8]
    assert (f"{first} {second}", second[0] in "+−") == (user.equation, True)
    assert " ".join(lines_by_fraction[0.35]).endswith("see Coefficients")


def test_keyboard_focus_is_outlined_in_the_dark_theme(user):
    apply_scheme("Dark")
    user.click_points((2, 3), (6, 7))

    def is_outlined(widget):
        QApplication.processEvents()
        return widget.grab().toImage().pixelColor(widget.width() // 2, 0) == QColor(DARK.point)

    assert not is_outlined(user.canvas)
    user.press_key(Key.Key_F6)
    for _ in range(4):
        previous = QApplication.focusWidget()
        assert is_outlined(previous)
        user.press_key(Key.Key_Tab)
        assert not is_outlined(previous)
