"""Read and operate the results pane."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.user import LEFT, PLAIN


def list_result_tabs(user):
    tables = user.window.tables
    return [tables.tabText(k) for k in range(tables.count())] if tables.isVisible() else []


def open_result_tab(user, title):
    """Click the tab `title`, and return its page."""
    user.wait_until_idle()
    bar, index = user.window.tables.tabBar(), list_result_tabs(user).index(title)
    QTest.mouseClick(bar, LEFT, PLAIN, bar.tabRect(index).center())
    user.wait_until_idle()
    return user.window.tables.page


def get_section(user, index=0):
    """Return a table of the tab that is in front, with its notes."""
    user.wait_until_idle()
    section = user.window.tables.page.sections[index]
    assert section.isVisible()
    return section


def get_displayed_rows(user, index=0):
    cells = get_section(user, index).view.model()
    columns = range(cells.columnCount())
    return [[cells.index(r, c).data() for c in columns] for r in range(cells.rowCount())]


def copy_results(user):
    """Click Copy, and return the cells of each column by its heading."""
    user.wait_until_idle()
    user.click_button(user.window.tables.copy_link)
    user.wait_until_idle()
    header, *rows = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    return dict(zip(header, zip(*rows, strict=True), strict=True))


def click_row(user, row):
    """Click `row` of the first table, and return its position."""
    view = get_section(user).view
    position = view.visualRect(view.model().index(row, 0)).center()
    view.setFocus()
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, position)
    return position
