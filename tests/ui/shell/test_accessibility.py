"""Names for screen readers, and a layout that holds at the smallest supported size."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QScrollArea,
    QTabBar,
    QWidget,
)

from regress_gui.ui.shell.side_panel import TABS
from tests.user import Key

LONG = "<b>Nitrate</b> concentration in the filtered sample & blank, as dissolved ions (mg/L)"


@pytest.fixture
def long_name_user(user):
    rows = "".join(f"{x}\t{2 * x + x % 3}\t{'甲乙'[x % 2]}\n" for x in range(1, 13))
    user.paste_text(f"{LONG}\t吸光度在五百四十纳米处的平均值 (AU)\t组\n{rows}")
    user.click_button(user.window.panel.get_page(0).form.more_link)
    return user


@pytest.mark.parametrize("tab", TABS, ids=lambda tab: tab.title)
def test_every_control_has_name(long_name_user, tab):
    long_name_user.open_tab(tab.title)
    nameless = [
        widget
        for widget in long_name_user.window.findChildren(QWidget)
        if widget.isVisible()
        and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not isinstance(widget, QTabBar | QHeaderView)
        and not isinstance(widget.parent(), QComboBox | QAbstractSpinBox)
        and widget.focusProxy() is None
        and not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()))
    ]
    assert nameless == []


@pytest.mark.parametrize("tab", TABS, ids=lambda tab: tab.title)
def test_long_names_neither_stretch_window_nor_overflow_panel(long_name_user, tab):
    page = long_name_user.open_tab(tab.title)
    assert (long_name_user.window.width(), long_name_user.window.height()) == (1280, 720)
    area = long_name_user.window.panel.currentWidget()
    assert isinstance(area, QScrollArea)
    assert page.width() <= area.viewport().width()
    assert long_name_user.canvas.plot_viewport.width > 300


def test_labels_show_markup_in_column_names_as_plain_text(long_name_user):
    for tab in TABS:
        long_name_user.open_tab(tab.title)
    labels = [
        label for label in long_name_user.window.findChildren(QLabel) if "<b>" in label.text()
    ]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_f6_visits_table_plot_and_panel(user):
    visited = []
    for _ in range(3):
        user.press_key(Key.Key_F6)
        visited.append(QApplication.focusWidget())
    assert visited == [user.window.panel.tabBar(), user.table, user.canvas]
