"""The tabs of the results pane that show tables of text, one below another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.results.tables import (
    EMPTY_TABLE,
    ResultTable,
    TextTable,
    build_value_table,
    stack_tables,
)
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.fit.result_page import ResultPage
from regress_gui.ui.fit.table_exports import TableExport
from regress_gui.ui.fit.table_section import ResultTableView, TableSection
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.layouts import create_column
lazy from regress_gui.core.inference.queries import evaluate_queries
lazy from regress_gui.files.formats.csv_writer import format_tsv
lazy from regress_gui.present.results.comparisons import build_comparison_tables
lazy from regress_gui.present.results.query_tables import build_query_tables

_NOTHING_TO_COMPARE = tr(
    "Groups and up to 12 lines are compared by slope, two ranges of one curve by their "
    "intersection, and models of the same rows by AIC, BIC and F."
)


class TablePage(ResultPage):
    """Copy takes the tables that are shown. An export builds them again, in its language."""

    def __init__(self, workspace: Workspace, title: str, file_label: str) -> None:
        super().__init__()
        self._workspace, self._title, self._file_label = workspace, title, file_label
        self._tables: Sequence[ResultTable] = ()
        self._document: Document | None = None
        self.sections: list[TableSection] = []
        content = QWidget()
        content.setBackgroundRole(QPalette.ColorRole.Base)
        self._column = create_column(content, spacing=4)
        self._column.addStretch()
        self.setWidget(content)

    def copy_tables(self) -> None:
        self._copy_values(partial(stack_tables, self._tables))

    def create_export(self, index: int | None = None) -> TableExport:
        """Return the export of the table at `index`, by default of all."""
        series_id = self._workspace.series.id

        def compute_values(snapshot: Snapshot, progress: Progress) -> Table:
            tables = self._build_tables(snapshot, series_id, progress)
            return stack_tables(tables if index is None else tables[index : index + 1])

        return TableExport(self._title, self._file_label, compute_values)

    def _build_tables(
        self, snapshot: Snapshot, series_id: SeriesId, progress: Progress
    ) -> list[ResultTable]:
        """Build the page's tables for the series `series_id`. This may run on a worker."""
        raise NotImplementedError

    def _show_tables(self, tables: Sequence[ResultTable], document: Document | None) -> None:
        """Show `tables`, which are results of `document`; None if they are outdated."""
        self._tables, self._document = tables, document
        while len(self.sections) < len(tables):
            self._add_section()
        for index, section in enumerate(self.sections):
            section.setVisible(index < len(tables))
        for section, table in zip(self.sections, tables, strict=False):
            section.show_table(table, is_alone=len(tables) == 1)
        self._column.setStretch(0, int(len(tables) == 1))
        self._column.setStretch(len(self.sections), int(len(tables) != 1))

    def _mark_stale(self) -> None:
        for section in self.sections:
            section.view.mark_stale()

    def _add_section(self) -> None:
        index, view = len(self.sections), ResultTableView(self._workspace, self._check_current)
        view.copy_requested.connect(
            lambda rows: self._copy_values(partial(_take_values, view.table, rows))
        )
        view.export_requested.connect(lambda: self.export_requested.emit(self.create_export(index)))
        view.paste_requested.connect(self.paste_requested)
        for signal in (view.selectionModel().selectionChanged, view.model().modelReset):
            signal.connect(lambda: self.quantities_selected.emit(view.selected_quantities))
        self.sections.append(TableSection(view))
        self._column.insertWidget(index, self.sections[-1])

    def _check_current(self) -> bool:
        is_current = self._document is self._workspace.document
        if not is_current:
            self._workspace.status_message.emit(
                tr("These results are still being updated. Try again.")
            )
        return is_current

    def _copy_values(self, build_values: Callable[[], Table]) -> None:
        def format_values(_progress: Progress) -> tuple[str, int]:
            if not len(table := build_values()):
                return "", 0
            block = table.take_rows(np.arange(len(table)))
            return format_tsv(table.columns, block, header=True), len(table)

        def on_success(result: tuple[str, int]) -> None:
            text, row_count = result
            if row_count:
                QApplication.clipboard().setText(text)
            self._workspace.status_message.emit(
                tr_plural(
                    "Copied {count:,} row at full precision.",
                    "Copied {count:,} rows at full precision.",
                    row_count,
                )
            )

        if self._check_current():
            self._workspace.jobs.start("copying", format_values, on_success)


class FitTablePage(TablePage):
    """One table of the active series, which `build_table` gives within a frame."""

    def __init__(
        self,
        workspace: Workspace,
        title: str,
        file_label: str,
        build_table: Callable[[Design, FitResult], TextTable],
    ) -> None:
        super().__init__(workspace, title, file_label)
        self._build_table = build_table
        workspace.changed.connect(self._sync_with_workspace)

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_workspace()

    def _build_tables(
        self, snapshot: Snapshot, series_id: SeriesId, progress: Progress
    ) -> list[ResultTable]:
        series = snapshot.get_series(series_id)
        if series.fit is None or series.design is None:
            return [_build_failure_table(series)]
        return [ResultTable(self._title, self._build_table(series.design, series.fit))]

    def _sync_with_workspace(self) -> None:
        if self.isVisible():
            snapshot, series_id = self._workspace.snapshot, self._workspace.series.id
            tables = self._build_tables(snapshot, series_id, ignore_progress)
            self._show_tables(tables, snapshot.document)
            if self._workspace.is_updating:
                self._mark_stale()


class QueryPage(TablePage):
    """The query results of the active series that belong to `topic`."""

    def __init__(self, workspace: Workspace, monitor: QueryMonitor, title: str, topic: str) -> None:
        super().__init__(workspace, title, topic)
        self._monitor, self._topic = monitor, topic
        monitor.changed.connect(self._sync_with_monitor)

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_monitor()

    def _build_tables(
        self, snapshot: Snapshot, series_id: SeriesId, progress: Progress
    ) -> list[ResultTable]:
        series = snapshot.get_series(series_id)
        if series.design is None:
            return []
        results = evaluate_queries(series.analysis, progress).for_series(series)
        return build_query_tables(series.design, results, self._topic)

    def _sync_with_monitor(self) -> None:
        if not self.isVisible():
            return
        if (results := self._monitor.results) is None:
            self._show_tables([], None)
            return
        series, old_tables = results.series, self._tables
        tables = results.tables[self._topic] if series.fit else [_build_failure_table(series)]
        if len(self._workspace.snapshot.series) > 1:
            subject = tr("For “{name}”.", name=series.name)
            tables = [replace(item, notes=(subject, *item.notes)) for item in tables]
        self._show_tables(tables, None if self._monitor.is_stale else series.analysis.document)
        if self._monitor.is_stale:
            self._mark_stale()
        for section, old, new in zip(self.sections, old_tables, tables, strict=False):
            if len(new.table.rows) > len(old.table.rows):
                section.view.scrollToBottom()


class ComparisonPage(TablePage):
    def __init__(self, workspace: Workspace, title: str) -> None:
        super().__init__(workspace, title, "comparisons")
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.snapshot,
            build_comparison_tables,
            self._show_comparisons,
            self._mark_stale,
        )

    def _build_tables(
        self, snapshot: Snapshot, series_id: SeriesId, progress: Progress
    ) -> list[ResultTable]:
        return build_comparison_tables(snapshot, progress)

    def _show_comparisons(self, snapshot: Snapshot, tables: list[ResultTable]) -> None:
        placeholder = ResultTable(self._title, EMPTY_TABLE, (_NOTHING_TO_COMPARE,))
        self._show_tables(tables or [placeholder], snapshot.document)


def _take_values(table: TextTable, rows: Sequence[int]) -> Table:
    return build_value_table(table.export_names, [table.values[row] for row in rows])


def _build_failure_table(series: Series) -> ResultTable:
    reason = tr("There is no fit yet. {reason}", reason=series.error_message)
    return ResultTable(series.name, EMPTY_TABLE, (reason,))
