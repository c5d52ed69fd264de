"""Menus whose entries change."""

from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMenu

from regress_gui.i18n.messages import tr
from regress_gui.ui.files.examples import EXAMPLES, Example
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.preferences import clear_recent_files, list_recent_files
from regress_gui.ui.table.header_menu import fill_header_menu
from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.appearance import SCHEMES, apply_scheme
from regress_gui.ui.widgets.labels import escape_mnemonics


def populate_recent_menu(opener: FileOpener, menu: QMenu) -> None:
    paths = list_recent_files()
    for path in paths:
        label = escape_mnemonics(f"{path.name}  ({path.parent.name})")
        menu.addAction(label, partial(opener.open_file, path))
    menu.addSeparator()
    menu.addAction(tr("&Clear list"), clear_recent_files).setEnabled(bool(paths))


def populate_examples_menu(opener: FileOpener, menu: QMenu) -> None:
    def open_example(example: Example) -> None:
        opener.confirm_unsaved_changes(lambda: opener.load_document(example.load_document))

    for example in EXAMPLES:
        menu.addAction(example.title, partial(open_example, example))


def populate_column_menu(table: TableView, menu: QMenu) -> None:
    fill_header_menu(menu, table, table.cells, max(table.currentIndex().column(), 1))


def populate_appearance_menu(menu: QMenu) -> None:
    def select_scheme(name: str) -> None:
        QSettings().setValue("appearance", name)
        apply_scheme(name)

    for name, label in zip(SCHEMES, (tr("&System"), tr("&Light"), tr("&Dark")), strict=True):
        action = menu.addAction(label, partial(select_scheme, name))
        action.setCheckable(True)
        action.setChecked(name == QSettings().value("appearance", "System"))
