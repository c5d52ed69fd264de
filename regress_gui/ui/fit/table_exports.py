"""What Export writes for each tab of the result tables."""

from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import SeriesId
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.results.comparisons import compute_comparison_values
from regress_gui.present.results.series_table import compute_series_values
from regress_gui.present.results.tables import (
    TextTable,
    build_anova_table,
    build_coefficient_table,
    build_value_table,
)


@dataclass(frozen=True)
class TableExport:
    """`title` names the sheet of a workbook, and `file_label` ends the default file name."""

    title: str
    file_label: str
    compute_values: Callable[[Snapshot, Progress], Table]


SERIES_TABLE = TableExport(tr("Series"), "results", compute_series_values)
COMPARISON_TABLE = TableExport(tr("Comparisons"), "comparisons", compute_comparison_values)


def create_coefficient_export(series_id: SeriesId) -> TableExport:
    return _create_fit_export(
        tr("Coefficients"), "coefficients", build_coefficient_table, series_id
    )


def create_anova_export(series_id: SeriesId) -> TableExport:
    return _create_fit_export("ANOVA", "anova", lambda _, fit: build_anova_table(fit), series_id)


def _create_fit_export(
    title: str,
    file_label: str,
    build_table: Callable[[Design, FitResult], TextTable],
    series_id: SeriesId,
) -> TableExport:
    """Return the export of a table of the series `series_id`."""

    def compute_values(snapshot: Snapshot, _progress: Progress) -> Table:
        series = snapshot.get_series(series_id)
        if series.fit is None or series.design is None:
            raise Refusal(series.error_message)
        return build_value_table(build_table(series.design, series.fit).records)

    return TableExport(title, file_label, compute_values)
