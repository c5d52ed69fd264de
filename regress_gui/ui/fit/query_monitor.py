"""The results of the active fit's queries, computed once for all the views that show them."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.series import Series
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.document import Queries
from regress_gui.core.document.ids import SeriesId
from regress_gui.present.plot.scene import Scene
from regress_gui.present.results.summary import Statistic
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
lazy from regress_gui.core.inference.queries import QueryResults, evaluate_queries
lazy from regress_gui.present.results.derived_tables import build_derived_statistics
lazy from regress_gui.present.results.query_tables import TABLE_BUILDERS, build_query_tables
lazy from regress_gui.present.results.tables import ResultTable


@dataclass(frozen=True, eq=False)
class SeriesResults:
    """The query results of one series, with their `tables` by topic."""

    series: Series
    query_results: QueryResults
    tables: dict[str, list[ResultTable]]
    derived_statistics: list[Statistic]


class QueryMonitor(QObject):
    """`results` are those of the active series; while `is_stale`, of an earlier document."""

    changed = Signal()

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._workspace = workspace
        self._results_by_id: dict[SeriesId, SeriesResults] = {}
        self.results: SeriesResults | None = None
        self.is_stale = False
        workspace.changed.connect(self._select_results)
        workspace.loaded.connect(lambda _view: self._set_results({}))
        BackgroundQuery(
            window,
            workspace,
            lambda: workspace.analysis,
            _compute_results,
            lambda _, results: self._set_results(results),
            self._mark_stale,
            is_enabled=self._has_queries,
        )

    def _has_queries(self) -> bool:
        return self._workspace.active_fit.queries != Queries()

    def _set_results(self, results_by_id: dict[SeriesId, SeriesResults]) -> None:
        self._results_by_id, self.is_stale = results_by_id, False
        self.results = results_by_id.get(self._workspace.series.id)
        self.changed.emit()

    def _select_results(self) -> None:
        if self.results is not None and not self._has_queries():
            self._set_results({})
        elif self._results_by_id.get(self._workspace.series.id, self.results) is not self.results:
            self.results = self._results_by_id[self._workspace.series.id]
            self.changed.emit()

    def _mark_stale(self) -> None:
        self.is_stale = self._has_queries()
        self.changed.emit()


def _compute_results(analysis: FitAnalysis, progress: Progress) -> dict[SeriesId, SeriesResults]:
    all_results, results = evaluate_queries(analysis, progress), {}
    for series in Scene.from_analysis(analysis).series:
        progress(1.0)
        query_results, tables, statistics = all_results.for_series(series), {}, []
        if (design := series.design) is not None:
            tables = {
                topic: build_query_tables(design, query_results, topic) for topic in TABLE_BUILDERS
            }
            statistics = build_derived_statistics(design, query_results)
        results[series.id] = SeriesResults(series, query_results, tables, statistics)
    return results
