"""The menu bar and the toolbar, built from the table of actions and kept up to date."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolBar, QToolButton

from regress_gui.i18n.messages import decapitalize_text, tr
from regress_gui.ui.shell.actions import TOOLBAR_ICONS, ActionSpec, MenuSpec
from regress_gui.ui.widgets.appearance import load_icon
from regress_gui.ui.widgets.labels import escape_mnemonics
from regress_gui.ui.widgets.shortcut_filter import ShortcutFilter


class ActionBars:
    def __init__(
        self,
        window: QMainWindow,
        menus: Mapping[str, MenuSpec],
        finish_editing: Callable[[], None],
        is_dragging: Callable[[], bool],
    ) -> None:
        """Add `menus` to `window`.

        Actions first call `finish_editing`, and do nothing in a drag.
        """
        self._window, self._finish_editing, self._is_dragging = window, finish_editing, is_dragging
        self._shortcut_filter = ShortcutFilter(window)
        self._actions: list[tuple[ActionSpec, QAction]] = []
        for title, entries in menus.items():
            menu = window.menuBar().addMenu(title)
            menu.aboutToShow.connect(self._commit_editors)
            menu.aboutToShow.connect(self.sync_with_workspace)
            menu.aboutToShow.connect(partial(_prevent_replay, menu))
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                else:
                    self._actions.append((entry, self._add_action(menu, entry)))
        self.toolbar = QToolBar(tr("Toolbar"), window, movable=False)
        self.toolbar.setObjectName("toolbar")
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.setIconSize(QSize(18, 18))
        self.toolbar.toggleViewAction().setVisible(False)
        tools = [pair for pair in self._actions if pair[0].toolbar_label]
        for entry, action in sorted(tools, key=lambda pair: TOOLBAR_ICONS.index(pair[0].icon)):
            action.setIconText(entry.toolbar_label)
            action.setIconVisibleInMenu(False)
            self.toolbar.addAction(action)
            if isinstance(button := self.toolbar.widgetForAction(action), QToolButton):
                button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        window.addToolBar(self.toolbar)
        self.update_icons()
        self.sync_with_workspace()

    def sync_with_workspace(self) -> None:
        for entry, action in self._actions:
            if entry.is_enabled is not None:
                action.setEnabled(bool(entry.is_enabled()))
            if entry.is_checked is not None:
                action.setChecked(entry.is_checked())
            if entry.get_suffix is not None:
                detail = escape_mnemonics(entry.get_suffix())
                text = tr("{command} {edit}", command=entry.text, edit=decapitalize_text(detail))
                action.setText(text if detail else entry.text)

    def update_icons(self) -> None:
        for entry, action in self._actions:
            if entry.icon:
                action.setIcon(load_icon(entry.icon))

    def _add_action(self, menu: QMenu, entry: ActionSpec) -> QAction:
        if entry.populate is not None:
            submenu = menu.addMenu(entry.text)
            submenu.aboutToShow.connect(self._commit_editors)
            submenu.aboutToShow.connect(partial(_prevent_replay, submenu))
            submenu.aboutToShow.connect(partial(self._populate_menu, submenu, entry))
            submenu.addAction("…")  # macOS does not open an empty menu
            return submenu.menuAction()
        action = menu.addAction(entry.text)
        action.setMenuRole(entry.role)  # else macOS would move actions by their English text
        action.setCheckable(entry.is_checked is not None)
        bindings = (
            [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            for key in entry.shortcuts
        )
        action.setShortcuts(list({k.toString(): k for keys in bindings for k in keys}.values()))
        action.triggered.connect(lambda: self._trigger_action(entry))
        self._window.addAction(action)  # so that its shortcut works with the menu bar hidden
        return action

    def _populate_menu(self, menu: QMenu, entry: ActionSpec) -> None:
        for submenu in menu.findChildren(QMenu):  # which `clear` would not delete
            submenu.deleteLater()
        menu.clear()
        if entry.populate is not None:
            entry.populate(menu)

    def _commit_editors(self) -> None:
        self._finish_editing()
        self._shortcut_filter.commit_focused_field()

    def _trigger_action(self, entry: ActionSpec) -> None:
        if entry.trigger is not None and not self._is_dragging():
            self._commit_editors()
            entry.trigger()
        self.sync_with_workspace()


def _prevent_replay(menu: QMenu) -> None:
    """Keep the click that closes `menu` from reaching the plot. Showing a menu resets this."""
    QTimer.singleShot(0, menu, lambda: menu.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay))
