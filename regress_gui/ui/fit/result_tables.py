"""The tables under the plots, shown for several series and for models other than one line."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.present.results.tables import TextTable, build_anova_table, build_coefficient_table
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton
from regress_gui.ui.widgets.text_table_view import TextTableView
lazy from regress_gui.ui.fit.comparisons_view import ComparisonsView
lazy from regress_gui.ui.fit.overview import Overview
lazy from regress_gui.ui.fit.series_view import SeriesView
lazy from regress_gui.ui.fit.table_exports import (
    COMPARISON_TABLE,
    SERIES_TABLE,
    TableExport,
    create_anova_export,
    create_coefficient_export,
)

_MAX_VISIBLE_ROWS = 5
_MAX_HEIGHT = 16_777_215


class ResultTables(QTabWidget):
    """Its height follows the model, not the data, so that an edit never moves the plot."""

    export_requested = Signal(object)  # a TableExport
    height_requested = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(documentMode=True)
        self.setAccessibleName(tr("Result tables"))
        self._workspace = workspace
        self.is_always_visible = self._has_series = False
        self.series_view: SeriesView | None = None
        self.coefficients, self.anova = TextTableView(tr("Coefficients")), TextTableView("ANOVA")
        for view in (self.coefficients, self.anova):
            self.addTab(view, view.accessibleName())
        self._exports: dict[QWidget, Callable[[], TableExport]] = {
            self.coefficients: lambda: create_coefficient_export(workspace.series.id),
            self.anova: lambda: create_anova_export(workspace.series.id),
        }
        self._export_link = LinkButton(tr("Export…  "), on_clicked=self._request_export)
        self.setCornerWidget(self._export_link)
        self.currentChanged.connect(self._on_tab_changed)
        workspace.changed.connect(self.sync_with_workspace)
        self.sync_with_workspace()

    def toggle(self) -> None:
        """Show or hide the tables for a plain line too."""
        self.is_always_visible = not self.is_always_visible
        self.sync_with_workspace()

    def sync_with_workspace(self) -> None:
        workspace, model = self._workspace, self._workspace.model
        has_series = model.group_column is not None or len(workspace.document.fits) > 1
        self.setVisible(
            (self.is_always_visible or has_series or not model.is_line)
            and not workspace.is_line_hidden
        )
        if has_series != self._has_series:
            self._has_series = has_series
            self._show_series_tabs()
        if self.isHidden():
            return
        view, design, fit = self.currentWidget(), workspace.analysis.design, workspace.fit
        can_export = view in self._exports and (
            fit is not None or not isinstance(view, TextTableView)
        )
        self._export_link.setEnabled(can_export)
        if isinstance(view, TextTableView):
            view.setEnabled(not workspace.is_updating)
            if design is None or fit is None:
                view.show_table(TextTable((), ()))
            else:
                view.show_table(
                    build_coefficient_table(design, fit)
                    if view is self.coefficients
                    else build_anova_table(fit)
                )
        if not has_series:
            self.setFixedHeight(
                self._get_height(model.term_count + (3 if model.has_breakpoint else 1))
            )

    def _request_export(self) -> None:
        self.export_requested.emit(self._exports[self.currentWidget()]())

    def _get_height(self, row_count: int) -> int:
        row_height = self.coefficients.verticalHeader().defaultSectionSize()
        return (
            self.tabBar().sizeHint().height()
            + (min(row_count, _MAX_VISIBLE_ROWS) + 1) * row_height
            + 18
        )

    def _show_series_tabs(self) -> None:
        if self.series_view is None:
            self.series_view = SeriesView(self._workspace)
            self.series_view.export_requested.connect(self._request_export)
            comparisons = ComparisonsView(self._workspace)
            self._exports[self.series_view] = lambda: SERIES_TABLE
            self._exports[comparisons] = lambda: COMPARISON_TABLE
            for index, view in enumerate(
                (self.series_view, comparisons, Overview(self._workspace))
            ):
                self.insertTab(index, view, view.accessibleName())
        for index in range(3):
            self.setTabVisible(index, self._has_series)
        self.setMinimumHeight(self._get_height(1))
        self.setMaximumHeight(_MAX_HEIGHT)
        self.setCurrentIndex(0 if self._has_series else 3)
        self._on_tab_changed()

    def _on_tab_changed(self) -> None:
        self.sync_with_workspace()
        if self._has_series:
            heights = {1: 1.3, 2: 2.4}  # of Comparisons and Overview
            self.height_requested.emit(
                round(self._get_height(_MAX_VISIBLE_ROWS) * heights.get(self.currentIndex(), 1))
            )
