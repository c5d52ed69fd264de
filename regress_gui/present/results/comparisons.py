"""Tables that compare the series of a document."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from regress_gui.core.analysis.series import Series, list_series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.inference.fit_comparisons import (
    Intersection,
    compare_models,
    compare_series_slopes,
    find_intersections,
    get_row_key,
)
from regress_gui.core.inference.information import compute_information_criteria
from regress_gui.core.inference.slope_comparisons import compute_intercept_test
from regress_gui.core.regression.result import FTest
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import (
    format_integer,
    format_interval,
    format_local_cell,
    format_p_value,
    format_rounded,
    format_significant,
    format_with_error,
)
from regress_gui.present.results.names import list_fitted_members
from regress_gui.present.results.tables import TextTable, format_interval_heading

_MAX_LISTED_PAIRS = 300


@dataclass(frozen=True)
class ComparisonTable:
    title: str
    table: TextTable
    note: str


def build_comparison_tables(snapshot: Snapshot, progress: Progress) -> list[ComparisonTable]:
    """Build each table that has rows: intersections, models, tests of groups, pairs of slopes."""
    series = list_series(snapshot)
    tables = [
        _build_intersection_table(series, snapshot.requested.table.columns),
        *_build_model_tables(series, progress),
        _build_group_test_table(snapshot),
        _build_slope_table(snapshot, series),
    ]
    return [table for table in tables if table.table.rows]


def _build_intersection_table(series: Sequence[Series], columns: Columns) -> ComparisonTable:
    x_columns = {item.name: columns[item.model.x[0]] for item in series}

    def format_x(item: Intersection) -> str:
        if (column := x_columns[item.first]).is_time and item.x is not None:
            error = f" ± {format_significant(item.x_std_error, 2)} s" * (
                item.x_std_error is not None
            )
            return format_local_cell(round(item.x, 3), column.column_type) + error
        return format_with_error(item.x, item.x_std_error)

    rows = [
        [
            item.first,
            item.second,
            format_x(item),
            format_with_error(item.y, item.y_std_error),
            item.message,
        ]
        for item in find_intersections(series)
        if item.is_same_response or len(series) == 2
    ]
    table = TextTable.from_rows(
        [tr("First"), tr("Second"), "x", "y", tr("Note")], rows[:_MAX_LISTED_PAIRS]
    )
    return ComparisonTable(
        tr("Intersections"), table, tr("± is one standard error, from the errors of both lines.")
    )


def _build_model_tables(series: Sequence[Series], progress: Progress) -> list[ComparisonTable]:
    counts = Counter((get_row_key(item.model), item.group) for item in series)
    rows = []
    for item in series:
        if counts[get_row_key(item.model), item.group] > 1 and item.fit and item.snapshot:
            criteria = compute_information_criteria(item.snapshot, progress)[item.group]
            texts = (
                "" if value is None else format_rounded(value, -2)
                for value in (criteria.aic, criteria.bic)
            )
            rows.append(
                [item.name, format_integer(item.fit.n), format_significant(item.fit.sse), *texts]
            )
    tests = [[item.first, item.second, *_format_test(item.test)] for item in compare_models(series)]
    return [
        ComparisonTable(
            tr("Models"),
            TextTable.from_rows([tr("Name"), "n", "SSE", "AIC", "BIC"], rows),
            tr(
                "The lower AIC or BIC is better, among fits of the same rows with the same "
                "transform of y."
            ),
        ),
        ComparisonTable(
            tr("Nested models"),
            TextTable.from_rows([tr("First"), tr("Second"), "F", "df", "p"], tests),
            tr("A small p says that the extra terms are needed."),
        ),
    ]


def _build_group_test_table(snapshot: Snapshot) -> ComparisonTable:
    rows = []
    for name, member in list_fitted_members(snapshot):
        tests = {
            tr("Equal slopes"): member.fit and member.fit.equal_slopes,
            tr("Equal intercepts"): compute_intercept_test(member),
        }
        rows += [[label, name, *_format_test(test)] for label, test in tests.items() if test]
    return ComparisonTable(
        tr("Tests of the groups"),
        TextTable.from_rows([tr("Hypothesis"), tr("Fit"), "F", "df", "p"], rows),
        tr("A small p says that the groups differ. The test of intercepts assumes equal slopes."),
    )


def _build_slope_table(snapshot: Snapshot, series: Sequence[Series]) -> ComparisonTable:
    pairs = compare_series_slopes(series)
    note = tr("The intervals and p-values allow for the number of pairs, by Tukey's method.")
    if len(pairs) > _MAX_LISTED_PAIRS:
        pairs = sorted(pairs, key=lambda pair: pair.p_value)[:_MAX_LISTED_PAIRS]
        note += tr(
            " These are the {max_listed_pairs} pairs with the smallest p.",
            max_listed_pairs=_MAX_LISTED_PAIRS,
        )
    rows = [
        [
            p.first,
            p.second,
            format_with_error(p.difference, p.std_error),
            format_interval(p.interval, p.std_error),
            format_p_value(p.p_value),
        ]
        for p in pairs
    ]
    header = [
        tr("First"),
        tr("Second"),
        tr("Difference ± SE"),
        format_interval_heading(snapshot.document.model.level),
        "p",
    ]
    return ComparisonTable(tr("Slope differences"), TextTable.from_rows(header, rows), note)


def _format_test(test: FTest) -> list[str]:
    return [
        format_significant(test.f, 3),
        f"{test.df[0]}, {format_local_cell(round(test.df[1], 6))}",
        format_p_value(test.p_value),
    ]
