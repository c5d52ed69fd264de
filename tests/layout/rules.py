"""The rules of the window's layout. Each check yields a sentence for each violation that it sees.

1. A number is never cut, covered or elided.
2. Text never shrinks to fit; it wraps.
3. The active x and y columns are in view.
4. The plot keeps 40% of the window's width and 35% of its height.
5. Nothing moves by itself.
6. Tick labels never overlap, and a computed value shows only the digits that its inputs justify.
7. Each setting has one home. Copy and Export give what a tab shows, under the same headings.
8. A notice goes when its cause does.
"""

import re
from collections import Counter
from itertools import combinations, pairwise

from PySide6.QtCore import QPoint, QRect, QRectF, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QTabBar,
    QTableView,
)

from regress_gui.present.plot.display import TextItem
from regress_gui.ui.plot.chart import Chart
from regress_gui.ui.plot.painter import create_text_metrics
from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.math_label import MathLabel

NUMBER = re.compile(r"\d[\d.,]*(?:×10[⁻⁰¹²³⁴-⁹]+)?")
UNBROKEN_RUN = re.compile(r"[^ \n/⺀-￿-]+")
MAX_DIGITS = 7
MIN_FONT_SCALE = 0.85  # of small capitals in headings
CELL_MARGINS = 6


def list_visible(root, kind):
    """Return the visible widgets of `kind` in `root`, without those of its dialogs."""
    widgets = root.findChildren(kind)
    return [w for w in widgets if w.isVisible() and w.window() is root.window()]


def get_window_rect(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def get_visible_rect(widget):
    return widget.visibleRegion().boundingRect().translated(get_window_rect(widget).topLeft())


def check_text(root):
    """Rules 1 and 2, for each label, button, field, tab and cell in `root`."""
    kinds = QLabel, QAbstractButton, QComboBox, QLineEdit
    widgets = [w for kind in kinds for w in list_visible(root, kind) if get_text(w)]
    for widget in widgets:
        text = get_text(widget)
        if is_truncated(widget, text) or is_clipped(widget):
            yield 1 if NUMBER.search(text) else 2, f"{text!r} is cut"
        if widget.font().pointSizeF() < MIN_FONT_SCALE * QApplication.font().pointSizeF():
            yield 2, f"{text!r} has shrunk to {widget.font().pointSizeF():.1f} pt"
    rects = [(widget, get_visible_rect(widget)) for widget in widgets]
    for (first, first_rect), (second, second_rect) in combinations(rects, 2):
        if first_rect.intersects(second_rect) and not first.isAncestorOf(second):
            yield 1, f"{get_text(first)!r} and {get_text(second)!r} overlap"
    for bar in list_visible(root, QTabBar):
        if bar.sizeHint().width() > bar.width():
            yield 2, f"the tabs after {bar.tabText(0)!r} do not fit"
    for view in list_visible(root, QTableView):
        if not isinstance(view, TableView):
            yield from check_cells(view)


def get_text(widget):
    if isinstance(widget, QComboBox):
        return "" if widget.isEditable() else widget.currentText()
    return widget.text() or (widget.placeholderText() if isinstance(widget, QLineEdit) else "")


def is_truncated(widget, text):
    measure = widget.fontMetrics().horizontalAdvance
    if isinstance(widget, MathLabel):
        numbers = (number for line in widget.lines for number in NUMBER.findall(line))
        return (
            not set(numbers) <= set(NUMBER.findall(text))
            or any(measure(line) > widget.width() for line in widget.lines)
            or len(widget.lines) * widget.fontMetrics().height() > widget.height()
        )
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.heightForWidth(widget.width()) > widget.height() or any(
            measure(run) > widget.width() for run in UNBROKEN_RUN.findall(text)
        )
    if isinstance(widget, QLabel):
        return widget.sizeHint().width() > widget.width()
    if isinstance(widget, QAbstractButton):
        return widget.minimumSizeHint().width() > widget.width() or (
            measure(text.replace("&", "")) > widget.width()
        )
    if isinstance(widget, QLineEdit):
        text = widget.text()  # a placeholder may be cut
    # A field scrolls, and a list opens, to show a long name.
    arrow_width = widget.height() if isinstance(widget, QComboBox) else 0
    return bool(NUMBER.search(text)) and measure(text) > widget.width() - arrow_width - 4


def is_clipped(widget):
    """Return whether `widget` reaches beyond an ancestor, other than by vertical scrolling."""
    rect, ancestor, is_scrolled = get_window_rect(widget), widget, False
    while not ancestor.isWindow():
        ancestor = ancestor.parentWidget()
        is_scrolled = is_scrolled or isinstance(ancestor.parentWidget(), QAbstractScrollArea)
        bounds = get_window_rect(ancestor)
        if rect.right() > bounds.right() or (rect.bottom() > bounds.bottom() and not is_scrolled):
            return True
    return False


def check_cells(view):
    model, measure = view.model(), view.fontMetrics().horizontalAdvance
    if view.horizontalScrollBar().maximum():
        yield 1, f"the table {view.accessibleName()!r} is cut at its right edge"
    last_row = view.rowAt(view.viewport().height() - 1)
    rows = range(max(view.rowAt(0), 0), model.rowCount() if last_row < 0 else last_row + 1)
    cells = [
        (k, model.index(row, k).data() or "") for row in rows for k in range(model.columnCount())
    ]
    QApplication.sendPostedEvents(view)  # it may widen a column to a cell that was asked for
    for column, text in cells:
        if measure(text) > view.columnWidth(column) - CELL_MARGINS:
            yield 1 if NUMBER.search(text) else 2, f"the cell {text!r} is cut"
        yield from check_digits(text)


def check_digits(text):
    for number in NUMBER.findall(text):
        if len(re.sub(r"\D", "", number.partition("×")[0]).strip("0")) > MAX_DIGITS:
            yield 6, f"{number} has more digits than any input"


def check_columns(window):
    """Rule 3: every pixel of the first x column, and of y, shows that column."""
    table, model = window.table, window.workspace.model
    widths = Counter(table.indexAt(QPoint(x, 2)).column() for x in range(table.viewport().width()))
    for column in (model.x[0], model.y):
        if widths[column + 1] < table.columnWidth(column + 1) - 1:
            name = window.workspace.document.table.columns[column].name
            yield 3, f"the column {name!r} is not wholly in view"
    if table.width() > 0.3 * window.width():
        yield 3, f"the data table is {table.width()} px wide"


def check_plot_size(window):
    size = window.canvas.size()
    if size.width() < 0.4 * window.width() or size.height() < 0.35 * window.height():
        yield 4, f"the plot is {size.width()}×{size.height()} px"


def get_pane_rects(window):
    """Return what rule 5 holds still: the panes, and the edges of the axes."""
    panes = window.table, window.canvas, window.residuals, window.panel, window.tables
    return [
        *(get_window_rect(pane) for pane in panes if pane.isVisible()),
        window.canvas.view_box.geometry(),
    ]


def check_pane_positions(window, expected_rects, action):
    for expected, actual in zip(expected_rects, get_pane_rects(window), strict=True):
        if actual != expected:
            yield 5, f"{action} moves {expected.getRect()} to {actual.getRect()}"


def check_ticks(root):
    """Rule 6, by the labels that each plot draws. The digits of a line are 0.7 of its height."""
    for chart in list_visible(root, Chart):
        metrics = create_text_metrics(chart.font(), chart.zoom)
        items = chart.axes_layout.build_axes(metrics, chart.theme, "#000000", "#000000").items
        labels = [item for item in items if isinstance(item, TextItem) and not item.has_markup]
        if any("…" in line for line in chart.axes_layout.y_title_lines):
            yield 2, f"the y title of {chart.accessibleName()!r} is elided"
        boxes = []
        for label in labels:
            width, height = metrics.measure_width(label.text), 0.7 * metrics.line_height
            left = label.x - {"start": 0, "middle": width / 2, "end": width}[label.anchor]
            boxes.append((label.text, QRectF(left, label.y - height / 2, width, height)))
        for (first, first_box), (second, second_box) in pairwise(boxes):
            if first_box.intersects(second_box):
                yield 6, f"the ticks {first} and {second} of {chart.accessibleName()!r} overlap"


def list_settings(root):
    """Return the name of each visible choice and check box in `root`."""
    controls = list_visible(root, QComboBox) + [
        button for button in list_visible(root, QAbstractButton) if button.isCheckable()
    ]
    return {control.accessibleName() or get_text(control) for control in controls} - {""}


def check_table_values(page, copied, exported):
    """Rule 7: `copied` and `exported`, each a list of rows, have what the tables of `page` show."""
    if copied != exported:
        yield 7, f"Copy gives {copied[:2]}, but Export {exported[:2]}"
    models = [view.model() for view in list_visible(page, QTableView)]
    if len(copied[1:]) != sum(model.rowCount() for model in models):
        yield 7, f"Copy gives {len(copied[1:])} rows"
    header, *rows = copied or [[]]
    for model in models:
        for column in range(model.columnCount()):
            heading = model.headerData(column, Qt.Orientation.Horizontal, 0)
            # "x ± SE" becomes "x" and "SE", and "95% interval" "95% low" and "95% high".
            stem = re.split(r" ± |, |(?<=%)", heading)[0]
            if not any(stem in name for name in header):
                yield 7, f"Copy has no column {heading!r}, but {header}"
        for row in range(model.rowCount()):
            if (name := model.index(row, 0).data()) not in rows[0] and not NUMBER.match(name):
                yield 7, f"Copy has {rows[0]} for the row {name!r}"
            rows = rows[1:] or rows
