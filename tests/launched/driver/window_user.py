"""Mouse and key input for the launched window. It knows only Qt's widget tree, not the package."""

import threading
import time
import types

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QScrollArea,
    QTabBar,
    QWidget,
)

Key = Qt.Key
CTRL = Qt.KeyboardModifier.ControlModifier
PLAIN = Qt.KeyboardModifier.NoModifier

_TIMEOUT_SECONDS = 60
_MAX_DEBOUNCE_MS = 200  # longer timers are for the recovery copy and for hiding messages
_SPECIAL_KEYS = {"\n": Key.Key_Return, "\t": Key.Key_Tab}


@types.coroutine
def yield_to_event_loop():
    yield


def get_label(item):
    """Return the text of an action or a button, without its mnemonic and its shortcut."""
    return item.text().replace("&", "").partition("\t")[0].strip()


class WindowUser:
    """Each input waits until the program is idle, or has opened a dialog that is."""

    def __init__(self, window):
        self.window = window

    async def wait_until(self, condition):
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "timeout"
            await yield_to_event_loop()

    async def wait_until_idle(self):
        """Wait for three passes of the event loop without a worker or a pending update."""

        def is_idle():
            return not any(thread.daemon for thread in threading.enumerate()) and not any(
                timer.isActive() and timer.isSingleShot() and timer.interval() <= _MAX_DEBOUNCE_MS
                for timer in self.window.findChildren(QTimer)
            )

        deadline, idle_count = time.monotonic() + _TIMEOUT_SECONDS, 0
        while idle_count < 3:
            assert time.monotonic() < deadline, "the program does not become idle"
            await yield_to_event_loop()
            idle_count = idle_count + 1 if is_idle() else 0
            time.sleep(0 if idle_count else 0.004)  # a busy wait would slow the other tests

    @property
    def dialog(self):
        """The dialog in front, modal or not; None if there is none."""
        widgets = QApplication.topLevelWidgets()
        visible = (w for w in widgets if isinstance(w, QDialog) and w.isVisible())
        return QApplication.activeModalWidget() or next(visible, None)

    @property
    def front_window(self):
        return self.dialog or self.window

    @property
    def equation(self):
        return self.find_widget("equation").text()

    @property
    def notice(self):
        labels = self.window.findChild(QWidget, "notice").findChildren(QLabel)
        return " ".join(label.text() for label in labels if label.isVisible())

    def list_visible(self, widget_type):
        return [w for w in self.front_window.findChildren(widget_type) if w.isVisible()]

    def find_widget(self, name, widget_type=QWidget):
        """Return the first visible widget whose object name or accessible name is `name`."""
        widgets = self.list_visible(widget_type)
        matches = [w for w in widgets if name in (w.objectName(), w.accessibleName())]
        assert matches, f"no visible {widget_type.__name__} is named {name!r}"
        return matches[0]

    def read_columns(self, view):
        """Return the displayed cells of the table `view`, by heading."""
        model = view.model()
        return {
            " ".join(str(model.headerData(column, Qt.Orientation.Horizontal, 0)).split()): [
                model.index(row, column).data() for row in range(model.rowCount())
            ]
            for column in range(model.columnCount())
        }

    async def click_widget(self, widget, position=None, modifiers=PLAIN):
        """Click through the window system, so that a covered widget does not get the click."""
        await self._activate_front_window()
        position = widget.rect().center() if position is None else position
        for area in self.list_visible(QScrollArea):
            if area.widget() and area.widget().isAncestorOf(widget):
                target = widget.mapTo(area.widget(), position)
                area.ensureVisible(target.x(), target.y())
        handle, target = widget.window().windowHandle(), widget.mapTo(widget.window(), position)
        await self._send_input(
            QTest.mouseClick, handle, Qt.MouseButton.LeftButton, modifiers, target
        )

    async def click_plot(self, x, y):
        await self.click_widget(self.find_widget("canvas").viewport(), QPoint(int(x), int(y)))

    async def click_button(self, label):
        buttons = self.list_visible(QAbstractButton)
        matches = [b for b in buttons if label in (get_label(b), b.accessibleName())]
        assert matches, f"no button {label!r} among {list(map(get_label, buttons))}"
        await self.click_widget(matches[0], QPoint(8, matches[0].height() // 2))

    async def click_cell(self, view, row, heading):
        index = view.model().index(row, list(self.read_columns(view)).index(heading))
        view.scrollTo(index)
        await self.click_widget(view.viewport(), view.visualRect(index).center())

    async def press_key(self, key, modifiers=PLAIN):
        await self._activate_front_window()
        await self._send_input(self._click_key, key, modifiers)

    async def type_text(self, text):
        """Type the ASCII `text`; tabs and line ends are the Tab and Enter keys."""
        await self._activate_front_window()
        for character in text:
            key = _SPECIAL_KEYS.get(character, character)
            await self._send_input(self._click_key, key, PLAIN, waits=character in _SPECIAL_KEYS)
        await self.wait_until_idle()

    async def fill_field(self, name, text):
        await self.click_widget(self.find_widget(name, QLineEdit))
        await self.press_key(Key.Key_A, CTRL)
        await self.type_text(text)

    async def choose_option(self, name, label):
        combo = self.find_widget(name, QComboBox)
        assert combo.findText(label) >= 0, label
        await self.click_widget(combo)
        for key in (Key.Key_Home, *[Key.Key_Down] * combo.findText(label), Key.Key_Return):
            await self._send_input(QTest.keyClick, combo.view(), key)

    async def open_tab(self, title):
        tabs = [(bar, k) for bar in self.list_visible(QTabBar) for k in range(bar.count())]
        (bar, index), *_ = (t for t in tabs if t[0].tabText(t[1]).replace("&", "") == title)
        await self._select_tab(bar, index)

    async def visit_tabs(self, visited_bars=()):
        """Open each tab of the front window, and those within it; return their titles."""
        titles, bars = [], [bar for bar in self.list_visible(QTabBar) if bar not in visited_bars]
        for bar in bars:
            first_index = bar.currentIndex()
            for index in range(bar.count()):
                if bar.isTabVisible(index) and bar.isTabEnabled(index):
                    await self._select_tab(bar, index)
                    titles += [bar.tabText(index), *await self.visit_tabs([*visited_bars, *bars])]
            await self._select_tab(bar, first_index)
        return titles

    async def open_menu(self, title):
        """Open the menu `title` of the menu bar, and return it."""
        bar = self.window.menuBar()
        (action,) = (action for action in bar.actions() if get_label(action) == title)
        await self.click_widget(bar, bar.actionGeometry(action).center())
        assert action.menu().isVisible(), title
        return action.menu()

    async def open_context_menu(self, widget, position):
        await self._activate_front_window()
        reason = QContextMenuEvent.Reason.Mouse
        event = QContextMenuEvent(reason, position, widget.mapToGlobal(position))
        await self._send_input(QApplication.sendEvent, widget, event)
        return QApplication.activePopupWidget()

    async def select_entry(self, menu, action):
        """Trigger `action` of the open `menu`, or open its submenu."""
        assert action.isEnabled(), get_label(action)
        await self._send_input(self._press_until_active, menu, action, waits=False)
        assert menu.activeAction() is action, get_label(action)
        await self._send_input(QTest.keyClick, menu, Key.Key_Return)

    async def choose_entry(self, title, *prefixes):
        """Follow the entries that start with `prefixes`, from the menu `title`."""
        menu = await self.open_menu(title)
        for prefix in prefixes:
            matches = [action for action in menu.actions() if get_label(action).startswith(prefix)]
            assert matches, f"no {prefix!r} among {list(map(get_label, menu.actions()))}"
            submenu = matches[0].menu()
            await self.select_entry(menu, matches[0])
            menu = submenu

    async def close_menus(self):
        while popup := QApplication.activePopupWidget():
            await self._send_input(QTest.keyClick, popup, Key.Key_Escape, waits=False)
        if self.window.menuBar().hasFocus():
            await self.press_key(Key.Key_Escape)

    async def enter_path(self, name):
        """Answer the open file dialog with the file `name` in the working directory."""
        field = self.find_widget("fileNameEdit")
        field.selectAll()
        await self._send_input(QTest.keyClicks, field, name)
        await self.close_menus()  # the completer
        await self._send_input(QTest.keyClick, field, Key.Key_Return)

    async def discard_changes(self):
        """Answer the question about unsaved work, if it is asked."""
        if isinstance(box := self.dialog, QMessageBox):
            await self.click_widget(box.button(QMessageBox.StandardButton.Discard))

    async def quit_program(self):
        for title in map(get_label, self.window.menuBar().actions()):
            menu = await self.open_menu(title)
            for action in menu.actions():
                if action.menuRole() == QAction.MenuRole.QuitRole:
                    await self.select_entry(menu, action)
                    await self.discard_changes()
                    await self.wait_until(lambda: not self.window.isVisible())
                    return
            await self.close_menus()
        raise AssertionError("no menu has a Quit action")

    async def _select_tab(self, bar, index):
        """Use the arrow keys, because a narrow bar does not show all of its tabs."""
        await self._activate_front_window()
        for _ in range(bar.count()):
            if bar.currentIndex() != index:
                key = Key.Key_Right if bar.currentIndex() < index else Key.Key_Left
                await self._send_input(QTest.keyClick, bar, key, waits=False)
        await self.wait_until_idle()
        assert bar.currentIndex() == index, bar.tabText(index)

    def _press_until_active(self, menu, action):
        for _ in menu.actions():
            if menu.activeAction() is not action:
                QTest.keyClick(menu, Key.Key_Down)

    def _click_key(self, key, modifiers):
        QTest.keyClick(QApplication.focusWidget() or self.front_window, key, modifiers)

    async def _send_input(self, send, *arguments, waits=True):
        """Call `send` from the event loop, because it blocks if it opens a modal dialog."""
        started = []

        def deliver_input():
            started.append(send)
            send(*arguments)

        QTimer.singleShot(0, self.window, deliver_input)
        await self.wait_until(lambda: started)
        if waits:
            await self.wait_until_idle()

    async def _activate_front_window(self):
        """Without a window manager, nothing gives the focus back after a dialog."""
        if not QApplication.activePopupWidget() and (
            QApplication.activeWindow() is not self.front_window
        ):
            self.front_window.activateWindow()
            await self.wait_until(lambda: QApplication.activeWindow() is self.front_window)
