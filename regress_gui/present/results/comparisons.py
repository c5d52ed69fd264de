"""Tables that compare the series of a document."""

from collections import Counter
from collections.abc import Sequence

from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.column import format_cell
from regress_gui.core.data.progress import Progress
from regress_gui.core.inference.fit_comparisons import (
    Intersection,
    compare_models,
    compare_series_slopes,
    find_intersections,
    get_row_key,
)
from regress_gui.core.inference.information import compute_information_criteria
from regress_gui.core.inference.slope_comparisons import ComparisonMethod, compute_intercept_test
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
from regress_gui.present.results.covariance import describe_covariance, format_test_name
from regress_gui.present.results.notes import group_messages
from regress_gui.present.results.quantity import Quantity, QuantityKind
from regress_gui.present.results.tables import (
    NOTE,
    Heading,
    ResultTable,
    Row,
    RowInfo,
    TextTable,
    ValueCell,
    create_interval_heading,
    create_number_cell,
    create_significant_cell,
)

_MAX_LISTED_PAIRS = 300
_SECOND = Heading(tr("Second"), is_text=True)
_TEST_HEADINGS = ("F", Heading("df", ("df 1", "df 2")), "p")
_LOG_Y_NOTE = tr("With a logarithm of y, SSE is that of ln y, and AIC and BIC include 2 Σ ln y.")
_GROUP_TEST_NOTE = tr(
    "A small p says that the groups differ. The test of intercepts assumes equal slopes."
)
_METHOD_NOTES = {
    ComparisonMethod.TUKEY: tr(
        "The intervals and p-values allow for the number of pairs, by Tukey's method."
    ),
    ComparisonMethod.GAMES_HOWELL: tr(
        "Each line keeps its own error, and the intervals and p-values allow for the number of "
        "pairs (Games-Howell)."
    ),
    ComparisonMethod.PAIRED: tr(
        "Columns of the same rows are compared row by row, and the intervals and p-values allow "
        "for the number of pairs."
    ),
}


def build_comparison_tables(snapshot: Snapshot, progress: Progress) -> list[ResultTable]:
    """Build each table that has rows: intersections, models, tests of groups, pairs of slopes."""
    series = snapshot.series
    tables = [
        _build_intersection_table(series, progress),
        *_build_model_tables(series, progress),
        _build_group_test_table(snapshot),
        _build_slope_table(series, progress),
    ]
    return [table for table in tables if table.table.rows]


def _build_intersection_table(series: Sequence[Series], progress: Progress) -> ResultTable:
    x_columns = {item.name: item.analysis.table.columns[item.model.x[0]] for item in series}

    def create_x_cell(item: Intersection) -> ValueCell:
        if not (column := x_columns[item.first]).is_time or item.x is None:
            return _create_estimate_cell(item.x, item.x_std_error)
        text = format_local_cell(round(item.x, 3), column.column_type)
        if item.x_std_error is not None:
            text += f" ± {format_significant(item.x_std_error, 2)} s"
        return ValueCell(text, (format_cell(item.x, column.column_type), item.x_std_error))

    intersections = find_intersections(series, progress, pairs_columns=len(series) == 2)
    intersections = intersections[:_MAX_LISTED_PAIRS]
    rows: list[Row] = [
        [
            item.first,
            item.second,
            create_x_cell(item),
            _create_estimate_cell(item.y, item.y_std_error),
            item.message,
        ]
        for item in intersections
    ]
    row_infos = [
        RowInfo(Quantity(QuantityKind.INTERSECTION, index, (item.first, item.second)))
        for index, item in enumerate(intersections)
    ]
    x, y = Heading("x", ("x", "x SE")), Heading("y", ("y", "y SE"))
    table = TextTable.from_rows([tr("First"), _SECOND, x, y, NOTE], rows, row_infos)
    note = tr("± is one standard error, from the errors of both lines.")
    return ResultTable(tr("Intersections"), table, _append_error_notes(note, series))


def _build_model_tables(series: Sequence[Series], progress: Progress) -> list[ResultTable]:
    counts = Counter((get_row_key(item.model), item.group) for item in series)
    rows: list[Row] = []
    for item in series:
        if counts[get_row_key(item.model), item.group] > 1 and item.fit:
            criteria = compute_information_criteria(item.analysis, progress)[item.group]
            if criteria.aic is None:  # only least squares has a likelihood
                continue
            cells = (
                create_number_cell(value, lambda number: format_rounded(number, -2))
                for value in (criteria.aic, criteria.bic)
            )
            row_count = ValueCell(format_integer(item.fit.n), (item.fit.n,))
            sse = ValueCell(format_significant(item.fit.sse), (item.fit.sse,))
            rows.append([item.name, row_count, sse, *cells])
    note = tr("The lower AIC or BIC is better, among fits of the same rows.")
    if any(item.model.transform.is_log_y for item in series):
        note = f"{note} {_LOG_Y_NOTE}"
    tests = [_build_test_row(item.first, item.second, item.test) for item in compare_models(series)]
    return [
        ResultTable(
            tr("Models"),
            TextTable.from_rows([tr("Name"), "n", "SSE", "AIC", "BIC"], rows if rows[1:] else []),
            (note,),
        ),
        ResultTable(
            tr("Nested models"),
            TextTable.from_rows([tr("First"), _SECOND, *_TEST_HEADINGS], tests),
            _append_error_notes(tr("A small p says that the extra terms are needed."), series),
        ),
    ]


def _build_group_test_table(snapshot: Snapshot) -> ResultTable:
    rows = []
    for name, analysis in snapshot.list_fitted():
        tests = {
            tr("Equal slopes"): analysis.fit and analysis.fit.equal_slopes,
            tr("Equal intercepts"): compute_intercept_test(analysis),
        }
        rows += [
            _build_test_row(format_test_name(label, test), name, test)
            for label, test in tests.items()
            if test
        ]
    return ResultTable(
        tr("Tests of the groups"),
        TextTable.from_rows(
            [tr("Hypothesis"), Heading(tr("Fit"), is_text=True), *_TEST_HEADINGS], rows
        ),
        (_GROUP_TEST_NOTE,),
    )


def _build_slope_table(series: Sequence[Series], progress: Progress) -> ResultTable:
    pairs = compare_series_slopes(series, progress)
    methods = dict.fromkeys(pair.method for pair in pairs)
    notes = _append_error_notes(" ".join(_METHOD_NOTES[method] for method in methods), series)
    if len(pairs) > _MAX_LISTED_PAIRS:
        pairs = sorted(pairs, key=lambda pair: pair.p_value)[:_MAX_LISTED_PAIRS]
        notes += (tr("These are the {count} pairs with the smallest p.", count=_MAX_LISTED_PAIRS),)
    rows: list[Row] = [
        [
            p.first,
            p.second,
            _create_estimate_cell(p.difference, p.std_error),
            ValueCell(format_interval(p.interval, p.std_error), p.interval),
            create_number_cell(p.p_value, format_p_value),
        ]
        for p in pairs
    ]
    # Only fits of one level are compared, and the active one may have failed.
    level = next((item.fit.level for item in series if item.fit), series[0].model.level)
    header: list[str | Heading] = [
        tr("First"),
        _SECOND,
        Heading(tr("Difference ± SE"), (tr("Difference"), "SE")),
        create_interval_heading(level),
        "p",
    ]
    return ResultTable(tr("Slope differences"), TextTable.from_rows(header, rows), notes)


def _append_error_notes(note: str, series: Sequence[Series]) -> tuple[str, ...]:
    """Add a sentence for each kind of errors but the classical, with the series that have it."""
    clauses = [
        (item.name, describe_covariance(item.design, item.fit))
        for item in series
        if item.fit and item.design
    ]
    sentences = group_messages((name, clause and f"{clause}.") for name, clause in clauses)
    return note, *sentences


def _create_estimate_cell(value: float | None, std_error: float | None) -> ValueCell:
    return ValueCell(format_with_error(value, std_error), (value, std_error))


def _build_test_row(first: str, second: str, test: FTest) -> Row:
    return [
        first,
        second,
        create_significant_cell(test.f, 3),
        ValueCell(f"{test.df[0]}, {format_local_cell(round(test.df[1], 6))}", test.df),
        create_number_cell(test.p_value, format_p_value),
    ]
