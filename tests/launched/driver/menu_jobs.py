"""Trigger every entry that the menus have. Nothing here lists an entry."""

from functools import partial

from dialogs import complete_dialogs
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractScrollArea, QTableView
from window_user import CTRL, Key, get_label


class MenuWalk:
    """Triggers the entries of the menu that `open_root` opens, in the state that `prepare` gives.

    An entry's path is the label of each entry that leads to it.
    """

    def __init__(self, user, open_root, prepare):
        self._user, self._open_root, self._prepare = user, open_root, prepare

    async def trigger_all(self):
        """Return the titles of the dialogs that each entry opens, by its path."""
        await self._prepare(self._user)
        prepared_state, dialog_titles = self._read_state(), {}
        paths = await self._list_paths(())
        for path in paths:
            if self._read_state() != prepared_state:
                await self._prepare(self._user)
            dialog_titles[" > ".join(path)] = await self._trigger_entry(path, paths)
        return dialog_titles

    def _read_state(self):
        user, actions = self._user, self._user.window.findChildren(QAction)
        table = user.find_widget("table")
        return (
            user.window.windowTitle(),
            user.equation,
            user.read_columns(table),
            (table.currentIndex().row(), table.currentIndex().column()),
            table.selectionModel().selection().count(),
            [a.text() for a in actions if a.shortcuts()],  # Undo names the last edit
        )

    async def _open_path(self, path):
        menu = await self._open_root()
        for label in path:
            action = _find_entry(menu, label)
            await self._user.select_entry(menu, action)
            menu = action.menu()
        return menu

    async def _list_paths(self, path):
        menu, paths = await self._open_path(path), []
        entries = [
            (get_label(action), action.menu() is not None)
            for action in menu.actions()
            # Every job ends with Quit.
            if not action.isSeparator() and action.menuRole() != QAction.MenuRole.QuitRole
        ]
        await self._user.close_menus()
        assert len(dict(entries)) == len(entries) > 0, path
        for label, has_submenu in entries:
            paths += await self._list_paths((*path, label)) if has_submenu else [(*path, label)]
        return paths

    async def _find_action(self, path):
        """Open the menu of the entry at `path`; return that menu and the entry."""
        menu = await self._open_path(path[:-1])
        return menu, _find_entry(menu, path[-1])

    async def _trigger_entry(self, path, paths):
        menu, action = await self._find_action(path)
        if not action.isEnabled():  # such as Redo or Clear sort, which the entry above enables
            await self._user.close_menus()
            await self._run_action(*await self._find_action(paths[paths.index(path) - 1]))
            menu, action = await self._find_action(path)
        assert action.isEnabled(), f"{path} is disabled: make the prepared state enable it"
        is_checkable, was_checked = action.isCheckable(), action.isChecked()
        dialog_titles = await self._run_action(menu, action)
        if is_checkable:  # switch it back
            menu, action = await self._find_action(path)
            if action.isChecked() != was_checked:
                await self._run_action(menu, action)
            await self._user.close_menus()
        return dialog_titles

    async def _run_action(self, menu, action):
        await self._user.select_entry(menu, action)
        dialog_titles = await complete_dialogs(self._user)
        await self._user.press_key(Key.Key_Escape)  # ends an editor, a notice or a presentation
        return dialog_titles


def _find_entry(menu, label):
    """Return the entry `label`. Its text may have grown, as that of Redo does."""
    actions = sorted(menu.actions(), key=lambda action: get_label(action) != label)
    matches = [action for action in actions if get_label(action).startswith(label)]
    assert matches, f"no {label!r} among {list(map(get_label, actions))}"
    return matches[0]


async def open_edited_file(user):
    """Open data.csv, edit a cell, and leave a cell of y selected."""
    await user.press_key(Key.Key_O, CTRL)
    await complete_dialogs(user)
    table = user.find_widget("table")
    await user.click_cell(table, 1, "y")
    await user.type_text("4.5\n")
    await user.click_cell(table, 2, "y")


async def open_two_fits(user):
    await open_edited_file(user)
    await user.choose_entry("Fit", "Duplicate fit")
    await user.click_cell(user.find_widget("table"), 2, "y")


async def trigger_menu_bar_entries(user):
    return {
        title: await MenuWalk(user, partial(user.open_menu, title), open_edited_file).trigger_all()
        for title in map(get_label, user.window.menuBar().actions())
    }


async def trigger_context_menu_entries(user):
    """Find the views that have a context menu, and trigger their entries."""

    async def open_context_menu(view):
        position = view.viewport().rect().center()
        if isinstance(view, QTableView):
            position = view.visualRect(view.model().index(1, 1)).center()
        return await user.open_context_menu(view.viewport(), position)

    await open_two_fits(user)
    dialog_titles = {}
    for view in user.list_visible(QAbstractScrollArea):
        if view.accessibleName() and await open_context_menu(view):
            await user.close_menus()
            walk = MenuWalk(user, partial(open_context_menu, view), open_two_fits)
            dialog_titles[view.accessibleName()] = await walk.trigger_all()
            await open_two_fits(user)
    return dialog_titles
