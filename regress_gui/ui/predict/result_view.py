"""The results of one query type: a table, notes, and links to copy or clear them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.progress import Progress
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.results.query_tables import NOTE, group_messages
from regress_gui.present.results.tables import TextTable
from regress_gui.ui.predict.query_types import PREDICTIONS, UNKNOWNS, QueryType
from regress_gui.ui.predict.result_table import FLAG, QueryTableView
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import create_column
lazy from regress_gui.files.formats.csv_writer import format_tsv


@dataclass(frozen=True, eq=False)
class FormattedResult:
    """One series' results for a query type, ready to display."""

    design: Design
    query_results: QueryResults
    table: TextTable
    flagged: frozenset[int]
    notes: tuple[str, ...]

    @staticmethod
    def from_results(
        query_type: QueryType, design: Design, query_results: QueryResults
    ) -> FormattedResult | None:
        if (query_table := query_type.build_table(design, query_results)) is None:
            return None
        table, flagged, notes = query_table.table, frozenset[int](), query_table.notes
        if query_type.flag and table.header[-1:] == (NOTE,):
            flagged = frozenset(index for index, row in enumerate(table.rows) if row[-1])
            flags = [(row[0], row[-1]) for row in table.rows]
            table = TextTable(table.header[:-1], tuple(row[:-1] for row in table.rows))
            if query_type is UNKNOWNS:  # which has several kinds of flag
                notes = (
                    *group_messages(
                        (name, flag and f"{flag}.") for name, flag in [*flags, ("", "")]
                    ),
                    *notes,
                )
        return FormattedResult(design, query_results, table, flagged, notes)


class QueryResultView(QWidget):
    """Its `links` are for the heading above it."""

    emptied = Signal()

    def __init__(self, workspace: Workspace, query_type: QueryType) -> None:
        super().__init__()
        self._workspace, self.query_type = workspace, query_type
        self._displayed: tuple[FitAnalysis, FormattedResult] | None = None
        self.table = QueryTableView(query_type)
        self.flag_label = PlainLabel(f"{FLAG.strip()} {query_type.flag}", "warning", wrap=True)
        self.notes = PlainLabel(tone="muted", wrap=True)
        self.copy_link = LinkButton(
            tr("Copy"),
            on_clicked=lambda: self._copy_rows(self._rows),
            tooltip=tr("Copy at full precision, for a spreadsheet."),
        )
        self.clear_link = LinkButton(tr("Clear"), on_clicked=lambda: self._remove_rows(self._rows))
        self.links = (
            (self.copy_link, self.clear_link) if query_type.remove_rows else (self.copy_link,)
        )
        self.clear_link.setParent(self)
        for link in (self.copy_link, self.clear_link):
            link.setAccessibleName(f"{link.text()} {query_type.name}")
            link.hide()
        create_column(self, self.table, self.flag_label, self.notes, spacing=3)
        self.table.copy_requested.connect(
            lambda: self._copy_rows(self.table.selected_rows or self._rows)
        )
        self.table.removal_requested.connect(
            lambda: self._remove_rows(set(self.table.selected_rows))
        )
        self.hide()

    def show_results(self, analysis: FitAnalysis, formatted: FormattedResult | None) -> None:
        self._displayed = (analysis, formatted) if formatted else None
        for link in self.links:
            link.setVisible(bool(self._rows))
        self.setVisible(formatted is not None)
        if formatted is not None:
            self.table.show_table(formatted.table, formatted.flagged)
            self.table.setVisible(bool(self._rows))
            self.flag_label.setVisible(bool(formatted.flagged))
            self.notes.show_text("\n".join(formatted.notes))
            self.notes.set_tone("muted" if self._rows else "warning")

    @property
    def _rows(self) -> range:
        return range(len(self._displayed[1].table.rows) if self._displayed else 0)

    def _get_current_result(self) -> FormattedResult | None:
        if self._displayed is None or self._displayed[0].document is not self._workspace.document:
            self._workspace.status_message.emit(
                tr("These results are still being updated. Try again.")
            )
            return None
        return self._displayed[1]

    def _remove_rows(self, rows: Collection[int]) -> None:
        if (remove_rows := self.query_type.remove_rows) and self._get_current_result():
            if len(rows) == len(self._rows):
                self.emptied.emit()
            if self.query_type is PREDICTIONS:  # each x has a row for every level
                point_count = len(self._workspace.active_fit.queries.predict_at)
                rows = {row * point_count // len(self._rows) for row in rows}
            self._workspace.update_queries(
                tr("Remove {query_type}", query_type=self.query_type.name),
                partial(remove_rows, self._workspace.active_fit.queries, rows),
            )

    def _copy_rows(self, rows: Sequence[int]) -> None:
        if (formatted := self._get_current_result()) is None:
            return

        def format_rows(_progress: Progress) -> str:
            columns = self.query_type.build_cells(formatted.design, formatted.query_results)
            columns = [(column, cells) for column, cells in columns if set(cells) != {""}]
            block = Block.from_cells(
                [Cells.from_values([cells[row] for row in rows]) for _, cells in columns]
            )
            return format_tsv([column for column, _ in columns], block, header=True)

        def on_success(copied: str) -> None:
            QApplication.clipboard().setText(copied)
            self._workspace.status_message.emit(
                tr_plural(
                    "Copied {count:,} row at full precision.",
                    "Copied {count:,} rows at full precision.",
                    len(rows),
                )
            )

        self._workspace.jobs.start("copying", format_rows, on_success)
