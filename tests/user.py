"""Drives the real window with mouse and key events, as a user would."""

import time
from itertools import chain

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from regress_gui.ui.explain.steps_view import StepsView
from regress_gui.ui.state.background_query import BackgroundQuery

Key = Qt.Key
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
CTRL = Qt.KeyboardModifier.ControlModifier


class User:
    def __init__(self, window):
        self.window, self.workspace = window, window.workspace
        self.canvas, self.table = window.canvas, window.table

    @property
    def equation(self):
        return self.window.headline.equation.text()

    @property
    def statistics(self):
        return self.window.headline.statistics.text()

    @property
    def fit(self):
        return self.workspace.analysis.fit

    @property
    def notice(self):
        return self.window.notice.text.text() if self.window.notice.isVisible() else ""

    @property
    def form(self):
        return self.window.panel.get_page(0).form

    def list_column_names(self):
        return [column.name for column in self.workspace.document.table.columns]

    def get_rows(self):
        table = self.workspace.document.table
        width = range(len(table.columns))
        return [tuple(table.get_cell(row, column) for column in width) for row in range(len(table))]

    def wait_until(self, condition, timeout_seconds=60):
        deadline = time.monotonic() + timeout_seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if condition():
                return
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.003)

    def wait_until_idle(self):
        """Wait until all background work is finished and displayed."""

        def is_idle():
            owners = map(self.window.findChildren, (BackgroundQuery, StepsView))
            timers = (
                t for owner in chain.from_iterable(owners) for t in owner.findChildren(QTimer)
            )
            plots = (self.canvas, self.window.residuals)
            return (
                self.workspace.jobs.is_idle
                and not self.workspace.snapshot.is_pending
                and not any(timer.isActive() for timer in timers)
                and not any(plot.is_updating for plot in plots if plot.isVisible())
            )

        self.wait_until(is_idle)
        self.wait_until(is_idle)

    def to_pixel(self, x, y, plot=None):
        """Convert plot coordinates to a pixel, by pyqtgraph's own mapping."""
        plot = plot or self.canvas
        position = plot.view_box.mapViewToScene(QPointF(x, y))
        return QPoint(round(position.x()), round(position.y()))

    def get_row_pixel(self, row, plot=None):
        points = (plot or self.canvas).projection.project_rows(np.array([row]))
        return self.to_pixel(points.x[0], points.y[0], plot)

    def hover_plot(self, position, plot=None):
        handle = self.window.windowHandle()
        QTest.mouseMove(handle, (plot or self.canvas).viewport().mapTo(self.window, position))

    def click_plot(self, position, modifiers=PLAIN, plot=None):
        self._reactivate_window()
        (plot or self.canvas).setFocus()
        QTest.mouseClick((plot or self.canvas).viewport(), LEFT, modifiers, position)

    def click_points(self, *points):
        for x, y in points:
            self.click_plot(self.to_pixel(x, y))

    def drag_plot(self, start, end, modifiers=PLAIN, plot=None, *, release=True):
        plot = plot or self.canvas
        self._reactivate_window()
        plot.setFocus()
        QTest.mousePress(plot.viewport(), LEFT, modifiers, start)
        for fraction in (0.5, 1):
            QTest.mouseMove(plot.viewport(), start + (end - start) * fraction)
        if release:
            self.release_mouse(end, plot)

    def release_mouse(self, position, plot=None):
        QTest.mouseRelease((plot or self.canvas).viewport(), LEFT, PLAIN, position)

    def scroll_wheel(self, position, notches):
        turn, none = QPoint(0, 120 * notches), Qt.MouseButton.NoButton
        phase = Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            QPointF(position), QPointF(position), QPoint(), turn, none, PLAIN, phase, False
        )
        QApplication.sendEvent(self.canvas.viewport(), event)

    def right_click(self, widget, position, entry):
        event = QContextMenuEvent(
            QContextMenuEvent.Reason.Mouse, position, widget.mapToGlobal(position)
        )
        QApplication.sendEvent(widget, event)
        self._trigger_entry(QApplication.activePopupWidget(), entry)

    def choose_menu_entry(self, title, *entries):
        bar = self.window.menuBar()
        action = _find_action(bar, title)
        QTest.mouseClick(bar, LEFT, PLAIN, bar.actionGeometry(action).center())
        for entry in entries:
            action = self._trigger_entry(action.menu(), entry)
        self._reactivate_window()

    def press_key(self, key, modifiers=PLAIN):
        self._reactivate_window()
        QTest.keyClick(QApplication.focusWidget(), key, modifiers)
        QApplication.processEvents()

    def type_text(self, text):
        """Type `text`; tabs and line ends become the Tab and Enter keys."""
        for character in text:
            if character in "\t\n":
                self.press_key(Key.Key_Tab if character == "\t" else Key.Key_Return)
            elif character.isascii():
                self._reactivate_window()
                QTest.keyClicks(QApplication.focusWidget(), character)
            else:
                action = QTest.KeyAction.Click
                QTest.sendKeyEvent(
                    action, QApplication.focusWidget(), Key.Key_unknown, character, PLAIN
                )

    def fill_field(self, field, text):
        self._reactivate_window()
        field.setFocus()
        self.press_key(Key.Key_A, CTRL)
        self.press_key(Key.Key_Delete)
        self.type_text(text + "\n")

    def choose_option(self, combo, label):
        QTest.mouseClick(combo, LEFT, PLAIN, QPoint(combo.width() - 8, combo.height() // 2))
        assert combo.findText(label) >= 0, label
        QTest.keyClick(combo.view(), Key.Key_Home)
        for _ in range(combo.findText(label)):
            QTest.keyClick(combo.view(), Key.Key_Down)
        QTest.keyClick(combo.view(), Key.Key_Return)
        self._reactivate_window()

    def click_button(self, button):
        QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))

    def open_tab(self, title):
        panel = self.window.panel
        index = [panel.tabText(i) for i in range(panel.count())].index(title)
        QTest.mouseClick(panel.tabBar(), LEFT, PLAIN, panel.tabBar().tabRect(index).center())
        self.wait_until_idle()
        return panel.get_page(index)

    def get_cell_pixel(self, index, section):
        self.table.scrollTo(self.table.model().index(max(self.table.rowAt(0), 0), section))
        return self.table.visualRect(self.table.model().index(index, section)).center()

    def get_header_pixel(self, section):
        return QPoint(self.get_cell_pixel(0, section).x(), 10)

    def export_pdf(self, path):
        """Export the report as it is offered, and give its text without white space."""
        from pypdf import PdfReader

        self.expect_dialogs(
            lambda d: QTest.keyClick(d.focusWidget(), Key.Key_Return), enter_file_name(path)
        )
        self.press_key(Key.Key_E, CTRL)
        self.wait_until_idle()
        return "".join("".join(page.extract_text() for page in PdfReader(path).pages).split())

    def click_cell(self, index, section, modifiers=PLAIN):
        self._reactivate_window()
        self.table.setFocus()
        QTest.mouseClick(
            self.table.viewport(), LEFT, modifiers, self.get_cell_pixel(index, section)
        )

    def paste_text(self, text):
        QApplication.clipboard().setText(text)
        self.press_key(Key.Key_V, CTRL)
        self.wait_until_idle()

    def drop_file(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window.windowHandle(), event)
        self.wait_until_idle()

    def add_files(self, path):
        self.expect_dialogs(enter_file_name(path))
        self.choose_menu_entry("File", "Add files")
        self.wait_until_idle()

    def reload_files(self):
        self.choose_menu_entry("File", "Reload")
        self.wait_until_idle()

    def rename_column(self, name, new_name):
        self.click_cell(0, 1 + self.list_column_names().index(name))
        self.expect_dialogs(enter_text(new_name))
        self.choose_menu_entry("Data", "This column", "Rename")

    def delete_column(self, name):
        self.click_cell(0, 1 + self.list_column_names().index(name))
        self.choose_menu_entry("Data", "This column", "Delete column")
        self.wait_until_idle()

    def open_example(self, title):
        self.choose_menu_entry("File", "Examples", title)
        self.wait_until_idle()

    def expect_dialogs(self, *handlers):
        """Each of `handlers` is called with the next modal dialog, once that is up."""
        pending, timer = list(handlers), QTimer(self.window, interval=5)
        observations = []

        def poll_dialog():
            dialog = QApplication.activeModalWidget()
            if dialog is None or dialog in observations:
                return
            observations.append(dialog)
            handler = pending.pop(0)
            if not pending:
                timer.stop()
                timer.deleteLater()
            QTimer.singleShot(0, dialog, lambda: _run_dialog_handler(handler, dialog))

        timer.timeout.connect(poll_dialog)
        timer.start()

    def _trigger_entry(self, menu, entry):
        action = _find_action(menu, entry)
        assert action.isEnabled(), entry
        for _ in menu.actions():
            if menu.activeAction() is not action:
                QTest.keyClick(menu, Key.Key_Down)
        QTest.keyClick(menu, Key.Key_Return)
        return action

    def _reactivate_window(self):
        """With no window manager, nothing gives the focus back after a dialog."""
        QApplication.processEvents()
        focus = QApplication.focusWidget()
        if focus is None or not focus.isVisible():
            self.wait_until(self._activate_front_window, 5)

    def _activate_front_window(self):
        dialog = self.window.format_dialog
        window = QApplication.activeModalWidget() or (
            dialog if dialog and dialog.isVisible() else self.window
        )
        if not window.isActiveWindow():
            window.activateWindow()
        return window.isActiveWindow()


def append_text(path, text):
    with path.open("a") as file:
        file.write(text)


def enter_file_name(path):
    """Return a handler that enters `path` in a file dialog."""

    def handle_dialog(dialog):
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.selectAll()
        QTest.keyClicks(field, str(path))
        if (popup := QApplication.activePopupWidget()) is not None:
            popup.hide()
        QTest.keyClick(field, Key.Key_Return)

    return handle_dialog


def enter_text(text):
    """Return a handler that enters `text` in a dialog's line edit."""

    def handle_dialog(dialog):
        field = dialog.focusWidget() or dialog.findChild(QLineEdit)
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Key.Key_Return)

    return handle_dialog


def press_button(name):
    """Return a handler that presses the button `name` of a message box."""
    button = getattr(QMessageBox.StandardButton, name)
    return lambda box: QTest.mouseClick(box.button(button), LEFT)


def _run_dialog_handler(handler, dialog):
    try:
        handler(dialog)
    except BaseException:
        dialog.reject()  # or the test would hang
        raise


def _find_action(menu, text):
    texts = [action.text().replace("&", "") for action in menu.actions()]
    actual = [action for action, t in zip(menu.actions(), texts, strict=True) if t.startswith(text)]
    assert actual, f"no {text!r} in {texts}"
    return actual[0]
