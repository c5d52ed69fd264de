"""The results table: one row for each series, shared by the window, reports and exports."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.column import format_cell
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.data.table import Table
from regress_gui.core.diagnostics.check import CheckKind
from regress_gui.core.diagnostics.checks import list_failed_checks
from regress_gui.core.document.fit_names import describe_range
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.inference.queries import QueryResults, evaluate_queries
from regress_gui.core.regression.result import Coefficient
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import (
    format_integer,
    format_local_cell,
    format_r_squared,
)
from regress_gui.present.formatting.units import format_name_with_unit
from regress_gui.present.results.covariance import append_error_label
from regress_gui.present.results.equation import format_equation
from regress_gui.present.results.summary import PENDING, format_estimate
from regress_gui.present.results.tables import Heading, TextTable, build_value_table

type Value = float | str | None
type Measure = tuple[float | None, float | None]
"""A value and its standard error."""

_CHECK_LABELS = {
    CheckKind.GROUPS: tr("groups"),
    CheckKind.CURVE: tr("curved"),
    CheckKind.OUTLIER: tr("outlier"),
    CheckKind.LEVERAGE: tr("leverage"),
    CheckKind.HETEROSCEDASTICITY: tr("unequal variance"),
    CheckKind.AUTOCORRELATION: tr("autocorrelated"),
    CheckKind.COLLINEAR: tr("collinear"),
    CheckKind.CHI_SQUARE: "χ²",
    CheckKind.LACK_OF_FIT: tr("lack of fit"),
    CheckKind.STEEPEST: tr("may be noise"),
    CheckKind.BREAKPOINT: tr("may be straight"),
    CheckKind.TIES: tr("ties"),
}


@dataclass(frozen=True)
class SeriesDetails:
    """The results of one series that take a pass over the rows."""

    checks: tuple[CheckKind, ...] = ()
    quantities: Mapping[str, Measure] = field(default_factory=dict)


type DetailsByKey = Mapping[SeriesId, SeriesDetails]


@dataclass(frozen=True)
class SeriesColumn:
    """`get_values` gives the full-precision value under each of `export_headings`.

    `key` identifies the column while the series change.
    """

    key: str
    heading: str
    export_headings: tuple[str, ...]
    get_values: Callable[[Series], tuple[Value, ...]]
    get_text: Callable[[Series], str]
    is_text: bool = False
    is_estimate: bool = False  # its values are an estimate and its standard error


def compute_series_details(snapshot: Snapshot, progress: Progress) -> DetailsByKey:
    details, members = {}, snapshot.analyses.values()
    for index, analysis in enumerate(members):
        fit_progress = scale_progress(progress, index / len(members), (index + 1) / len(members))
        failed_checks = list_failed_checks(snapshot, analysis, fit_progress)
        results = evaluate_queries(analysis, fit_progress)
        for group in analysis.group_names or [""]:
            details[SeriesId(analysis.spec.id, group)] = SeriesDetails(
                tuple(kind for name, kind in failed_checks if name == group),
                _list_quantities(results.groups.get(group, QueryResults()) if group else results),
            )
    return details


def _list_quantities(results: QueryResults) -> dict[str, Measure]:
    quantities: dict[str, Measure] = {
        format_name_with_unit(q.name, q.unit): (q.value, q.std_error) for q in results.formulas
    }
    if results.x_intercept:
        quantities[tr("x-intercept")] = results.x_intercept.x, results.x_intercept.std_error
    for p in results.predictions[:8]:
        quantities[tr("y at {x}", x=", ".join(map(format_cell, p.x)))] = p.y, p.std_error
    for number, sample in enumerate(results.inverse[:8], 1):
        quantities[
            tr("x of {sample}", sample=sample.name or tr("sample {number}", number=number))
        ] = (
            sample.undiluted.x,
            sample.undiluted.std_error,
        )
    if results.agreement:
        suffix = " (%)" if results.agreement.is_percent else ""
        quantities[tr("Bias") + suffix] = results.agreement.bias, None
    if results.limits:
        quantities |= {"LOD": (results.limits.lod, None), "LOQ": (results.limits.loq, None)}
    return quantities


def list_series_columns(
    series: Sequence[Series], columns: Columns, details: DetailsByKey | None
) -> list[SeriesColumn]:
    """Return the columns that apply to `series`. Without `details`, the checks are pending."""
    models = [item.model for item in series]
    result = [
        _create_text_column("name", tr("Name"), lambda s: s.name),
        SeriesColumn(
            "n", "n", ("n",), lambda s: (_get_count(s),), lambda s: format_integer(_get_count(s))
        ),
    ]
    if any(model.is_line for model in models):
        result += [
            _create_term_column("slope", tr("Slope"), _get_slope),
            _create_term_column("intercept", tr("Intercept"), _get_intercept),
        ]
    if any(model.has_breakpoint for model in models):
        result.append(_create_term_column("breakpoint", tr("Breakpoint"), _get_breakpoint))
    if not all(model.is_line for model in models):
        result.append(_create_text_column("equation", tr("Equation"), format_series_equation))
    if any(_get_r_squared(item) is not None for item in series):
        result.append(
            SeriesColumn(
                "r_squared", "R²", ("R²",), lambda s: (_get_r_squared(s),), _format_r_squared
            )
        )
    if any(model.x_range for model in models):
        result.append(
            SeriesColumn(
                "range",
                tr("Range"),
                (tr("From"), tr("To")),
                lambda s: _get_bounds(s, columns),
                lambda s: describe_range(s.x_range, columns[s.model.x[0]].column_type),
            )
        )
    for name in dict.fromkeys(
        name for item in (details or {}).values() for name in item.quantities
    ):
        result.append(
            _create_term_column(
                f"quantity {name}", name, partial(_get_quantity, details or {}, name)
            )
        )
    if any(_get_covariance_name(item) not in ("", CovarianceType.CLASSICAL) for item in series):
        result.append(_create_text_column("errors", tr("Errors"), _get_covariance_name))
    return [*result, _create_text_column("checks", tr("Checks"), partial(_format_checks, details))]


def build_series_table(snapshot: Snapshot, details: DetailsByKey) -> TextTable:
    """Build the table as it is displayed."""
    series = snapshot.series
    columns = list_series_columns(series, snapshot.document.table.columns, details)
    return TextTable.from_rows(
        [Heading(c.heading, is_text=c.is_text) for c in columns],
        [[c.get_text(s) for c in columns] for s in series],
    )


def build_series_values(series: Sequence[Series], columns: Sequence[SeriesColumn]) -> Table:
    """Build the table at full precision, with each standard error in its own column."""
    headings = [heading for column in columns for heading in column.export_headings]
    rows = [[value for column in columns for value in column.get_values(s)] for s in series]
    return build_value_table(headings, rows)


def compute_series_values(
    snapshot: Snapshot, progress: Progress, order: Sequence[SeriesId] = ()
) -> Table:
    """Build the table at full precision, with the series sorted as in `order`."""
    ranks = {series_id: rank for rank, series_id in enumerate(order)}
    series, details = snapshot.series, compute_series_details(snapshot, progress)
    return build_series_values(
        sorted(series, key=lambda item: ranks.get(item.id, len(ranks))),
        list_series_columns(series, snapshot.document.table.columns, details),
    )


def _create_text_column(key: str, heading: str, get_text: Callable[[Series], str]) -> SeriesColumn:
    return SeriesColumn(key, heading, (heading,), lambda s: (get_text(s),), get_text, is_text=True)


def _create_term_column(
    key: str, heading: str, get_term: Callable[[Series], Coefficient]
) -> SeriesColumn:
    def get_values(series: Series) -> Measure:
        term = get_term(series)
        return term.estimate, term.std_error

    def get_text(series: Series) -> str:
        if (term := get_term(series)).estimate is None:
            return ""
        text = format_estimate(series.fit, term.estimate, term.std_error)
        return append_error_label(text, series.fit, term)

    return SeriesColumn(
        key, heading, (heading, f"{heading} SE"), get_values, get_text, is_estimate=True
    )


def _get_covariance_name(series: Series) -> str:
    is_known = series.fit and series.fit.covariance_type is not CovarianceType.AUTO
    return series.fit.covariance_type if series.fit and is_known else ""


def _get_count(series: Series) -> int:
    return series.fit.n if series.fit else 0


def _get_r_squared(series: Series) -> float | None:
    return series.fit.r_squared if series.fit else None


def _format_r_squared(series: Series) -> str:
    return "" if (value := _get_r_squared(series)) is None else format_r_squared(value)


def _get_slope(series: Series) -> Coefficient:
    if series.fit and series.model.is_line:
        return series.fit.slopes[0]
    return Coefficient("", None)


def _get_intercept(series: Series) -> Coefficient:
    if series.fit and series.model.is_line:
        return series.fit.constant
    return Coefficient("", None)


def _get_breakpoint(series: Series) -> Coefficient:
    return (
        series.fit.slopes[-1]
        if series.fit and series.model.has_breakpoint
        else Coefficient("", None)
    )


def _get_quantity(details: DetailsByKey, name: str, series: Series) -> Coefficient:
    value, error = details.get(series.id, SeriesDetails()).quantities.get(name, (None, None))
    return Coefficient(name, value, error, classical_std_error=error)


def _get_bounds(series: Series, columns: Columns) -> tuple[Value, ...]:
    column, bounds = columns[series.model.x[0]], series.x_range or (-math.inf, math.inf)
    return tuple(
        format_local_cell(b, column.column_type) if column.is_time and math.isfinite(b) else b
        for b in bounds
    )


def format_series_equation(series: Series, *, uses_symbols: bool = False) -> str:
    if not (series.fit and series.design):
        return ""
    return format_equation(
        series.fit, series.design, series.analysis.table, uses_symbols=uses_symbols
    )


def _format_checks(details: DetailsByKey | None, series: Series) -> str:
    if series.error_message or details is None:
        return series.error_message or PENDING
    return ", ".join(
        str(_CHECK_LABELS[kind]) for kind in details.get(series.id, SeriesDetails()).checks
    )
