"""The results pane: the tabs of tables below the other panes, shown only when there is one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from regress_gui.core.document.document import FitSpec
from regress_gui.i18n.messages import tr
from regress_gui.ui.fit.page_specs import PAGES, PageSpec
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.fit.result_page import ResultPage
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton
from regress_gui.ui.widgets.layouts import create_row

_SHORT_ROW_COUNT = 3


class ResultTables(QTabWidget):
    """It is short or tall, by the settings alone: neither an edit nor a tab moves the plot."""

    export_requested = Signal(object)
    """A TableExport."""
    paste_requested = Signal(object)
    """The PageSpec of the table in which Paste was pressed."""
    quantities_selected = Signal(object)
    fit_requested = Signal()
    layout_changed = Signal()
    """Its visibility, `is_short` or `is_maximized` changed."""

    def __init__(self, workspace: Workspace, monitor: QueryMonitor) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(tr("Result tables"))
        self._workspace, self._monitor = workspace, monitor
        self.is_always_visible = self.is_maximized = self.is_short = False
        self._pages: dict[PageSpec, ResultPage] = {}
        self._specs: list[PageSpec] = []
        self._last_fit = workspace.active_fit
        self.copy_link = LinkButton(
            tr("Copy"),
            on_clicked=lambda: self.page.copy_tables(),
            tooltip=tr("Copy at full precision, for a spreadsheet."),
        )
        self.export_link = LinkButton(
            tr("Export…"), on_clicked=lambda: self.export_requested.emit(self.page.create_export())
        )
        self.maximize_link = LinkButton(tr("Fill the window"), on_clicked=self._toggle_maximized)
        self.fit_link = LinkButton(
            tr("Fit these results"),
            on_clicked=self.fit_requested.emit,
            tooltip=tr("Open the results as data, with a row for each series."),
        )
        links = self.fit_link, self.copy_link, self.export_link, self.maximize_link
        create_row(corner := QWidget(), *links, margins=(12, 0, 14, 4), spacing=16)
        self.setCornerWidget(corner)
        self.hide()
        self.currentChanged.connect(self._enable_links)
        self.tabBarDoubleClicked.connect(self._toggle_maximized)
        workspace.changed.connect(self.sync_with_workspace)
        workspace.presenting_changed.connect(self.sync_with_workspace)
        workspace.loaded.connect(self._reset_view)

    @property
    def page(self) -> ResultPage:
        return self._pages[self._specs[self.currentIndex()]]

    @property
    def short_height(self) -> int:
        """The height of the tabs, a header and a few rows."""
        row_height = self.fontMetrics().height() + 5
        return self.tabBar().sizeHint().height() + (_SHORT_ROW_COUNT + 1) * row_height + 10

    def toggle_coefficients(self) -> None:
        """Show or hide the coefficients of a plain line."""
        self.is_always_visible = not self.is_always_visible
        self.sync_with_workspace()

    def set_maximized(self, *, is_maximized: bool) -> None:
        if is_maximized != self.is_maximized:
            self.is_maximized = is_maximized
            self.maximize_link.setText(
                tr("Show the plot") if is_maximized else tr("Fill the window")
            )
            self.layout_changed.emit()

    def sync_with_workspace(self) -> None:
        workspace, old_fit = self._workspace, self._last_fit
        self._last_fit = workspace.active_fit
        row_counts = {spec: count for spec in PAGES if (count := spec.count_rows(workspace))}
        is_needed = self.is_always_visible or any(spec.opens_pane(workspace) for spec in row_counts)
        is_visible = is_needed and not (workspace.is_line_hidden or workspace.is_presenting)
        self._show_tabs(list(row_counts) if is_needed else [], old_fit)
        is_short = max(row_counts.values()) <= _SHORT_ROW_COUNT
        if is_visible == self.isHidden() or is_short != self.is_short:
            self.is_short = is_short
            self.setVisible(is_visible)
            self.set_maximized(is_maximized=self.is_maximized and is_visible)
            self.layout_changed.emit()

    def _show_tabs(self, specs: list[PageSpec], old_fit: FitSpec) -> None:
        """Show a tab for each of `specs`, and open the first that is new or has new queries."""
        fit, old_specs = self._workspace.active_fit, self._specs
        if specs != old_specs:
            self._specs = specs
            for spec in old_specs:
                if spec not in specs:
                    self.removeTab(self.indexOf(self._pages[spec]))
            for index, spec in enumerate(specs):
                if spec not in old_specs:
                    self.insertTab(index, self._get_page(spec), spec.title)
            self._enable_links()
            self.fit_link.setVisible(PAGES[0] in specs)
        if fit.id is not old_fit.id and specs[:1] == old_specs[:1]:  # another series was selected
            return
        for index, spec in enumerate(specs):
            is_new = spec not in old_specs and (not old_specs or spec.opens_pane(self._workspace))
            if is_new or spec.get_queries(fit.queries) != spec.get_queries(old_fit.queries):
                self.setCurrentIndex(index)
                return

    def _get_page(self, spec: PageSpec) -> ResultPage:
        if spec not in self._pages:
            page = self._pages[spec] = spec.create_page(self._workspace, self._monitor, spec.title)
            page.export_requested.connect(self.export_requested)
            page.paste_requested.connect(partial(self.paste_requested.emit, spec))
            page.quantities_selected.connect(self.quantities_selected)
        return self._pages[spec]

    def _enable_links(self) -> None:
        page = self.currentWidget()
        for link in (self.copy_link, self.export_link):
            link.setEnabled(isinstance(page, ResultPage) and page.has_table)

    def _toggle_maximized(self) -> None:
        self.set_maximized(is_maximized=not self.is_maximized)

    def _reset_view(self) -> None:
        self.set_maximized(is_maximized=False)
        self.setCurrentIndex(0)
