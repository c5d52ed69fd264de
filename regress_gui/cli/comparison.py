"""Compare the fits of several files in a table, one row for each file and fit."""

from collections.abc import Mapping, Sequence

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import get_group_fits
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.diagnostics.checks import list_failed_checks
from regress_gui.core.inference.queries import evaluate_queries
from regress_gui.present.results.descriptions import describe_row_counts
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.names import get_response_column
from regress_gui.present.results.query_tables import build_query_tables
from regress_gui.present.results.summary import build_headline
from regress_gui.report.writers.text import align_columns


def build_comparison_rows(snapshot: Snapshot) -> list[dict[str, object]]:
    """Return the cells of a row for each fit of one file, by heading."""
    return [
        {"fit": name} | _build_fit_cells(snapshot, analysis)
        for name, analysis in snapshot.list_fitted()
    ]


def _build_fit_cells(snapshot: Snapshot, analysis: FitAnalysis) -> dict[str, object]:
    design, fit = analysis.require_fit()
    model, columns = design.model, design.columns
    row: dict[str, object] = {
        "x": ", ".join(columns[index].name for index in model.x),
        "y": get_response_column(design).name,
    }
    query_results = evaluate_queries(analysis)
    for name, series_fit in get_group_fits(fit).items():
        cells = {
            statistic.name: statistic.value for statistic in build_headline(analysis, series_fit)
        }
        if not model.is_line:
            cells = {"equation": format_equation(series_fit, design, analysis.table)} | cells
        series_results = query_results.groups.get(name, query_results)
        for query_table in build_query_tables(design, series_results):
            cells |= query_table.list_values()
        row |= {f"{name}: {key}" if name else key: cell for key, cell in cells.items()}
    check_kinds = dict.fromkeys(kind for _, kind in list_failed_checks(snapshot, analysis))
    row["notes"] = "; ".join([*describe_row_counts(analysis), *check_kinds])
    return row


def format_comparison_table(rows: Sequence[Mapping[str, object]]) -> str:
    rows = [{"notes" if key == "error" else key: cell for key, cell in r.items()} for r in rows]
    header = list(dict.fromkeys(key for row in rows for key, cell in row.items() if cell))
    header.sort(key=lambda key: key == "notes")
    cells = [header, *([str(row.get(key, "")) for key in header] for row in rows)]
    return "".join(f"{line}\n" for line in align_columns(cells, range(len(header))))
