"""A seeded random walk through the real window. WALK_STEPS and WALK_SEED choose another."""

import gc
import os
import random
import sys

import numpy as np
from PySide6.QtCore import QObject, QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit, QTableView

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.document.document import Document, Queries, UnknownSample, ViewState
from regress_gui.present.results.equation import format_equation
from regress_gui.ui.files.examples import EXAMPLES
from regress_gui.ui.predict.query_inputs import QueryInput
from regress_gui.ui.shell.side_panel import TABS
from regress_gui.ui.widgets.fields import ChoiceField
from tests.documents import fit_rational_line, make_model
from tests.result_pane import list_result_tabs, open_result_tab
from tests.user import CTRL, PLAIN, SHIFT, Key, press_button

STEPS = int(os.environ.get("WALK_STEPS", "400"))
CELLS = [
    "1",
    "-2.5",
    "0",
    "7",
    "1e-100",
    "3e100",
    "1700000000.25",
    "abc",
    "<b>",
    "5%",
    "2024-03-01",
    "0.1",
]
KEYS = [
    Key.Key_Delete,
    Key.Key_Space,
    Key.Key_Escape,
    Key.Key_Up,
    Key.Key_Left,
    Key.Key_Return,
    Key.Key_PageDown,
    Key.Key_Plus,
]
MENUS = [
    ("Graph", "Zoom to fit"),
    ("Graph", "Residual plot"),
    ("View", "Coefficient table"),
    ("View", "Influence columns"),
    ("View", "Appearance", "Dark"),
    ("View", "Appearance", "Light"),
    ("Data", "Insert row"),
    ("Data", "Include all"),
    ("Data", "This column", "Sort descending"),
]


class Walker:
    def __init__(self, user, seed):
        self.user, self.rng = user, random.Random(seed)

    def take_step(self):
        weights = {
            self.click_plot: 20,
            self.drag_plot: 10,
            self.hover_plot: 6,
            self.press_key: 12,
            self.type_cell: 10,
            self.undo_or_redo: 10,
            self.choose_option: 12,
            self.fill_field: 4,
            self.use_menu: 4,
            self.use_table: 5,
            self.switch_tab: 3,
            self.edit_column: 1,
            self.reset_document: 2,
        }
        self.rng.choices(list(weights), list(weights.values()))[0]()

    def choose_position(self):
        user, rng = self.user, self.rng
        points = user.canvas.markers
        if points is not None and len(points.x) and rng.random() < 0.4:
            return user.get_row_pixel(rng.choice(points.observations.rows.tolist()))
        return QPoint(rng.randrange(user.canvas.width()), rng.randrange(user.canvas.height()))

    def click_plot(self):
        self.user.click_plot(self.choose_position())

    def drag_plot(self):
        self.user.drag_plot(
            self.choose_position(),
            self.choose_position(),
            self.rng.choice([PLAIN] * 8 + [SHIFT, SHIFT, CTRL]),
        )

    def hover_plot(self):
        self.user.hover_plot(position := self.choose_position())
        if self.rng.random() < 0.3:
            self.user.scroll_wheel(position, self.rng.choice([-2, 1, 3]))

    def press_key(self):
        self.user.canvas.setFocus()
        self.user.press_key(self.rng.choice(KEYS))

    def click_cell(self, modifiers=PLAIN):
        model = self.user.table.model()
        index, section = (
            self.rng.randrange(model.rowCount()),
            self.rng.randrange(model.columnCount()),
        )
        self.user.table.scrollTo(model.index(index, section))
        self.user.click_cell(index, section, modifiers)

    def type_cell(self):
        self.click_cell()
        self.user.type_text(self.rng.choice(CELLS) + "\n")

    def use_table(self):
        self.click_cell()
        self.click_cell(SHIFT)
        self.user.press_key(
            *self.rng.choice(
                [(Key.Key_Delete,), *((k, CTRL) for k in (Key.Key_C, Key.Key_V, Key.Key_A))]
            )
        )

    def undo_or_redo(self):
        self.user.press_key(Key.Key_Z, self.rng.choice([CTRL, CTRL, CTRL | SHIFT]))

    def list_visible(self, kind):
        return [
            w for w in self.user.window.panel.findChildren(kind) if w.isVisible() and w.isEnabled()
        ]

    def choose_option(self):
        if combos := [combo for combo in self.list_visible(ChoiceField) if combo.count()]:
            combo = self.rng.choice(combos)
            label = combo.itemText(self.rng.choice([0, self.rng.randrange(combo.count())]))
            if label != "Formula…":
                self.user.choose_option(combo, label)

    def fill_field(self):
        if fields := self.list_visible(QLineEdit):
            field = self.rng.choice(fields)
            parent = field.parent()
            self.user.fill_field(
                parent if isinstance(parent, QComboBox) else field, self.rng.choice([*CELLS, ""])
            )

    def use_menu(self):
        if self.rng.random() < 0.2 and len(self.user.workspace.model.x) == 1:
            self.user.choose_menu_entry("Graph", self.rng.choice(["Log x", "Log y"]))
        else:
            self.user.choose_menu_entry(*self.rng.choice(MENUS))

    def switch_tab(self):
        self.user.open_tab(self.rng.choice([*TABS, TABS[0], TABS[0]]).title)

    def edit_column(self):
        name = self.user.workspace.document.table.columns[0].name

        def handle_dialog(dialog):
            dialog.formula.setText(self.rng.choice(["ln([{}])", "1/[{}]", "[{}]^2"]).format(name))
            QTest.keyClick(dialog.formula, Key.Key_Return)
            if dialog.isVisible():
                dialog.reject()

        self.user.expect_dialogs(handle_dialog)
        self.user.choose_menu_entry("Data", "Add formula column")

    def reset_document(self):
        if self.user.window.file_state.is_modified:
            self.user.expect_dialogs(press_button("Discard"))
        if self.rng.random() < 0.3:
            self.user.choose_menu_entry("File", "New")
        else:
            self.user.open_example(self.rng.choice(EXAMPLES).title)


def assert_shown_fit_is_fresh(user):
    document, shown = user.workspace.document, user.fit
    fresh = analyze_document(document).get_analysis(user.workspace.series.id)
    assert user.workspace.analysis.error_message == fresh.error_message
    assert user.table.model().rowCount() == len(document.table) + 1
    if fresh.fit is None:
        assert user.equation == "y = m x + b"
        return
    assert repr(shown.coefficients) == repr(fresh.fit.coefficients)
    if fresh.model.group_column is None:
        assert user.equation == format_equation(fresh.fit, fresh.design, fresh.table)
    if user.workspace.model == make_model() and not any(
        column.is_time for column in document.table.columns
    ):
        block = document.table.take_rows(np.arange(len(document.table)))
        x, y = (cells.values for cells in block.cells[:2])
        used = np.isfinite(x) & np.isfinite(y) & (block.flags & 1 == 0)
        assert (shown.slope, shown.intercept) == fit_rational_line(
            list(zip(x[used], y[used], strict=True))
        )


def read_panels(user):
    """Return the text of every visible result, in the headline, the tables and the side panel."""
    window = user.window
    labels = (
        label
        for pane in (window.centre, window.panel, window.tables)
        for label in pane.findChildren(QLabel)
    )
    views = (view for view in window.tables.findChildren(QTableView) if view.isVisible())
    cells = [
        view.model().index(row, column).data()
        for view in views
        for row in range(view.model().rowCount())
        for column in range(view.model().columnCount())
    ]
    entry_errors = [field.error_label for field in window.panel.findChildren(QueryInput)]
    shown = (
        label
        for label in labels
        if label.isVisible() and not window.notice.isAncestorOf(label) and label not in entry_errors
    )
    return sorted(label.text() for label in shown), cells


def assert_panels_match_fresh_window(user, open_window):
    fresh, workspace = open_window(), user.workspace
    fresh.workspace.load_snapshot(analyze_document(workspace.document), ViewState())
    fresh.workspace.select_series(*workspace.series_selection)
    if user.window.tables.is_always_visible:
        fresh.window.tables.toggle_coefficients()
    fresh.window.tables.setCurrentIndex(user.window.tables.currentIndex())
    fresh.click_button(fresh.window.panel.get_page(0).form.more_link)
    fresh.open_tab(TABS[user.window.panel.currentIndex()].title)
    fresh.wait_until_idle()
    expected = read_panels(fresh)
    fresh.window.hide()
    user.window.activateWindow()
    user.wait_until_idle()
    assert read_panels(user) == expected


def test_every_panel_matches_a_fresh_window_on_the_same_document(open_window):
    user = open_window()
    walker, form = (
        Walker(user, int(os.environ.get("WALK_SEED", "2"))),
        user.window.panel.get_page(0).form,
    )
    user.click_button(form.more_link)
    user.open_example("Three fertilisers")
    user.choose_option(form.rows.active_group, form.rows.active_group.itemText(1))
    user.choose_option(form.rows.group, "None")
    for _ in range(STEPS // 40):
        assert_panels_match_fresh_window(user, open_window)
        for _ in range(12):
            walker.take_step()
            user.wait_until(lambda: user.workspace.jobs.is_idle)


def list_documents():
    return [item for item in gc.get_objects() if type(item) is Document]


def count_objects(user):
    """Qt objects, documents and memory blocks, with an empty document in the window."""
    if user.window.file_state.is_modified:
        user.expect_dialogs(press_button("Discard"))
    user.choose_menu_entry("File", "New")
    for tab in reversed(TABS):  # a hidden tab keeps the widgets of the fit that it last showed
        user.open_tab(tab.title)
    gc.collect()
    return len(user.window.findChildren(QObject)), len(list_documents()), sys.getallocatedblocks()


def test_random_walk_raises_nothing_leaks_nothing_and_never_shows_stale_fit(request):
    earlier_documents = list_documents()  # those of other tests, kept alive so that the count holds
    user = request.getfixturevalue("user")
    walker, counts = Walker(user, int(os.environ.get("WALK_SEED", "1"))), []
    user.click_button(user.window.panel.get_page(0).form.more_link)
    user.open_example("Three fertilisers")  # the tables of series are built on first use
    queries = Queries(
        ((3.0,),),
        (UnknownSample((20.0,)),),
        ("1/m",),
        limits=True,
        extreme_lines=True,
        compare_weights=True,
        agreement=True,
    )
    user.workspace.update_queries("", lambda _: queries)
    for title in list_result_tabs(user):
        open_result_tab(user, title)
    for tab in reversed(TABS):
        user.open_tab(tab.title)
    user.choose_menu_entry("Data", "This column", "Sort descending")  # likewise
    count_objects(user)
    for _half in range(2):
        for step in range(STEPS // 2):
            walker.take_step()
            user.wait_until(lambda: user.workspace.jobs.is_idle)
            assert_shown_fit_is_fresh(user)
            if step % 10 == 0:
                user.wait_until_idle()
                gc.collect(0)
        counts.append(count_objects(user))
    (objects, _, blocks), (objects_after, documents, blocks_after) = counts
    assert objects_after <= objects + 40  # rows that a panel keeps for reuse
    assert documents - len(earlier_documents) <= 15
    assert blocks_after - blocks < 30_000
