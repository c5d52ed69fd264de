"""Reading and pointing in the Explain tab."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from regress_gui.ui.explain.formula_view import FormulaView


def read_page(user, page):
    """Every sentence and formula, as a screen reader would have it."""
    user.wait_until_idle()
    labels = (label for label in page.findChildren(QLabel) if label.isVisible())
    return [label.accessibleName() or label.text() for label in labels]


def find_formula(user, tab, start):
    """The first that starts so, scrolled into sight."""
    user.wait_until_idle()
    area = tab.pages.currentWidget()
    view = next(v for v in area.findChildren(FormulaView) if v.accessibleName().startswith(start))
    area.ensureWidgetVisible(view)
    return view


def hover_term(user, view, term):
    position = dict(view.get_regions())[term].center().toPoint()
    QTest.mouseMove(user.window.windowHandle(), view.mapTo(user.window, position))


def open_page(user, tab, title):
    user.click_button(next(button for button in tab.buttons.buttons() if button.text() == title))
    user.wait_until_idle()


def drag_handle(user, tab, index, x, y, *, release=True):
    user.drag_plot(
        user.to_pixel(*tab.handles.get_positions()[index]), user.to_pixel(x, y), release=release
    )
