"""Query results as text tables and notes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from regress_gui.core.data.column import Column
from regress_gui.core.document.model import Weighting
from regress_gui.core.inference.agreement import LIMIT_FACTOR, IdentityTest
from regress_gui.core.inference.calibration import InversePrediction
from regress_gui.core.inference.detection_limits import ALPHA, DetectionLimits, K
from regress_gui.core.inference.factors import decode_point, list_input_columns
from regress_gui.core.inference.prediction import Prediction
from regress_gui.core.inference.queries import MAX_STANDARDS, QueryResults
from regress_gui.core.inference.weighting_comparison import WeightingResult
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import (
    format_local_cell,
    format_significant,
    format_with_error,
)
from regress_gui.present.formatting.units import format_with_unit, get_slope_units, get_y_unit
from regress_gui.present.results.column_values import (
    format_column_estimate,
    format_column_interval,
    format_column_value,
)
from regress_gui.present.results.covariance import append_covariance_name, describe_covariance
from regress_gui.present.results.names import get_response_column
from regress_gui.present.results.summary import Statistic
from regress_gui.present.results.tables import TextTable, format_interval_heading

NOTE = tr("Note")
"""The heading of the only text column besides the first."""

SAMPLE = tr("Sample")
WEIGHTING_TOTALS = (tr("Sum of |error|"), tr("Largest |error|"))
FITTED_DESCRIPTION = tr("The fitted value, ± the standard error of the line there.")
CONFIDENCE_DESCRIPTION = tr("Where the true line is likely to pass.")
PREDICTION_DESCRIPTION = tr("Where one new reading is likely to fall.")

_EMPTY_TABLE = TextTable((), ())
_DIN = "DIN 32645"


@dataclass(frozen=True)
class QueryTable:
    """The results of one type of query. `table` has no rows if there are only notes."""

    title: str
    table: TextTable
    notes: tuple[str, ...] = ()
    value_heading: str = ""  # of the column with each row's main result, if there is one
    row_prefix: str = ""  # makes a row's name meaningful outside the table

    def list_values(self) -> dict[str, str]:
        """Return each row's main result by name."""
        if self.value_heading not in self.table.header:
            return {}
        index = self.table.header.index(self.value_heading)
        return {self.row_prefix + row[0]: row[index] for row in self.table.rows}


def build_query_tables(design: Design, query_results: QueryResults) -> list[QueryTable]:
    """Build a table for each requested query. For a group, pass `query_results.groups[name]`."""
    return [
        query_table
        for build_table in _TABLE_BUILDERS
        if (query_table := build_table(design, query_results)) is not None
    ]


def build_prediction_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    """Build a row for each x, in query order."""
    if not query_results.predictions:
        return None
    level = numbers.format_percent(design.model.level)
    xs, y = list_input_columns(design), get_response_column(design)
    rows = [
        [
            ", ".join(map(format_column_value, decode_point(design, result.x), xs, strict=False)),
            format_column_estimate(result.y, result.std_error, y),
            format_column_interval(result.confidence, result.std_error, y),
            format_column_interval(result.prediction, None, y),
            tr("extrapolated") if result.extrapolated else "",
        ]
        for result in query_results.predictions
    ]
    names = ", ".join(column.name for column in xs)
    header = [
        names,
        f"{y.name} ± SE",
        tr("{level} confidence", level=level),
        tr("{level} prediction", level=level),
        NOTE,
    ]
    notes = group_messages(
        (row[0], p.message) for row, p in zip(rows, query_results.predictions, strict=True)
    )
    if any(result.prediction for result in query_results.predictions):
        notes += (
            tr("The confidence interval is for the line; the prediction, for one new reading."),
        )
    notes += _describe_errors(design, query_results)
    return QueryTable(
        tr("Predictions"), TextTable.from_rows(header, rows), notes, header[1], tr("y at ")
    )


def build_prediction_statistics(design: Design, result: Prediction) -> list[Statistic]:
    """Format one prediction as a fixed list of statistics."""
    model, level = design.model, numbers.format_percent(design.model.level)
    xs, y = [design.columns[index] for index in model.x], design.columns[model.y]
    x_text = ", ".join(
        format_column_value(value, column, 7) for value, column in zip(result.x, xs, strict=True)
    )
    lines = [
        (
            "x",
            x_text + (tr(" (extrapolated)") if result.extrapolated else ""),
            tr("The x to predict at."),
        ),
        ("y ± SE", format_column_estimate(result.y, result.std_error, y), FITTED_DESCRIPTION),
        (
            tr("{level} confidence", level=level),
            format_column_interval(result.confidence, result.std_error, y),
            CONFIDENCE_DESCRIPTION,
        ),
        (
            tr("{level} prediction", level=level),
            format_column_interval(result.prediction, None, y),
            PREDICTION_DESCRIPTION,
        ),
    ]
    return [
        Statistic(name, value or numbers.UNDEFINED, description if value else result.message)
        for name, value, description in lines
    ]


def build_unknown_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    """Build a row for each sample, in query order."""
    if not query_results.inverse:
        return None
    model = design.model
    x, y = design.columns[model.x[0]], design.columns[model.y]
    replicated = any(result.replicates > 1 for result in query_results.inverse)
    is_diluted = any(result.dilution != 1 for result in query_results.inverse)
    rows = [
        [
            result.name or str(number),
            str(result.replicates) if replicated else "",
            "" if result.y is None else format_column_value(result.y, y, 7),
            "" if result.cv_percent is None else numbers.format_rounded(result.cv_percent, -1),
            format_local_cell(result.dilution) if is_diluted else "",
            *_format_inverse(result.undiluted, x),
            describe_sample_flags(result),
        ]
        for number, result in enumerate(query_results.inverse, 1)
    ]
    header = [
        SAMPLE,
        tr("Readings"),
        format_reading_heading(design, query_results.inverse),
        "CV (%)",
        tr("Dilution"),
        f"{x.name} ± SE",
        format_interval_heading(design.model.level),
        NOTE,
    ]
    notes = group_messages(
        (row[0], u.message) for row, u in zip(rows, query_results.inverse, strict=True)
    )
    if is_diluted:
        notes += (tr("The amounts are multiplied by the dilution."),)
    if replicated:
        notes += (tr("The CV is that of the amounts, found from each reading."),)
    notes += _describe_errors(design, query_results, has_blank_error=False)
    return QueryTable(
        tr("Unknowns"), TextTable.from_rows(header, rows), notes, header[5], tr("x of ")
    )


def format_reading_heading(design: Design, results: Sequence[InversePrediction]) -> str:
    """Name the column that holds the `y` of each of `results`."""
    heading = get_response_column(design).name
    if any(result.replicates > 1 for result in results):
        heading = tr("Mean {y}", y=heading)
    return heading + tr(" − blank") if design.model.blank_value else heading


def describe_sample_flags(result: InversePrediction) -> str:
    flags = [
        tr("out of range") if result.out_of_range else "",
        tr("below LOD") if result.below_lod else tr("below LOQ") if result.below_loq else "",
        tr("readings disagree") if result.replicates_disagree else "",
    ]
    return ", ".join(filter(None, flags))


def build_standard_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    if not any(result.calculated_x is not None for result in query_results.standards):
        return None
    x, y = design.columns[design.model.x[0]], get_response_column(design)
    rows = [
        [
            str(result.row + 1),
            format_column_value(result.x, x),
            format_column_value(result.y, y),
            format_column_estimate(result.calculated_x, None, x),
            ""
            if result.error_percent is None
            else numbers.format_rounded(result.error_percent, -1),
        ]
        for result in query_results.standards
    ]
    note = tr("At most {max_standards} are listed.", max_standards=MAX_STANDARDS)
    notes = (note,) if len(rows) == MAX_STANDARDS else ()
    text_table = TextTable.from_rows(
        [tr("Row"), x.name, y.name, tr("Found"), tr("Error (%)")], rows
    )
    return QueryTable(tr("Back-calculated standards"), text_table, notes)


def list_limits(design: Design, result: DetectionLimits) -> list[tuple[str, float, str, str]]:
    """Return the name, value, unit and rule of each defined limit."""
    unit = design.columns[design.model.x[0]].unit
    named = [
        (tr("Decision limit"), result.decision_limit, unit, _DIN),
        (tr("Detection limit"), result.detection_limit, unit, _DIN),
        (tr("Quantification limit"), result.quantification_limit, unit, _DIN),
        (tr("Critical signal"), result.critical_y, get_y_unit(design), _DIN),
        (tr("Method SD"), result.method_sd, unit, _DIN),
        ("LOD", result.lod, unit, "3.3 s/m"),
        ("LOQ", result.loq, unit, "10 s/m"),
    ]
    return [
        (name, value, limit_unit, rule)
        for name, value, limit_unit, rule in named
        if value is not None
    ]


def build_limit_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    if (result := query_results.limits) is None:
        return None
    rows = [
        [name, format_with_unit(format_significant(value), limit_unit), rule]
        for name, value, limit_unit, rule in list_limits(design, result)
    ]
    notes = [result.message]
    if result.decision_limit is not None:
        notes.append(
            tr(
                "{din} is taken with α = β = {alpha}, k = {k} and one reading.",
                din=_DIN,
                alpha=ALPHA,
                k=K,
            )
        )
    if result.s_name:
        notes.append(tr("For LOD and LOQ, s is the {s_name}.", s_name=result.s_name))
    header = [tr("Limit"), tr("Value"), NOTE]
    text_table = TextTable.from_rows(header, rows)
    return QueryTable(tr("Limits"), text_table, tuple(filter(None, notes)), header[1])


def build_extreme_line_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    if (result := query_results.extreme_lines) is None:
        return None
    title = tr("Max/min slope")
    if result.steepest is None or result.shallowest is None:
        return QueryTable(title, _EMPTY_TABLE, (result.message,))
    errors = result.slope_uncertainty or 0.0, result.intercept_uncertainty or 0.0
    units = get_slope_units(design)[0], get_y_unit(design)
    named = [
        (tr("Steepest"), (result.steepest.slope, result.steepest.intercept)),
        (tr("Shallowest"), (result.shallowest.slope, result.shallowest.intercept)),
        (tr("Half the difference"), errors),
    ]
    rows = [
        [
            name,
            *map(
                format_with_unit,
                map(_round_to_error, pair, errors, strict=True),
                units,
                strict=True,
            ),
        ]
        for name, pair in named
    ]
    notes = (tr("These are the lines that pass {convention}.", convention=result.convention),)
    return QueryTable(title, TextTable.from_rows([tr("Line"), "m", "b"], rows), notes)


def build_derived_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    """Build a row for the x-intercept, then for each formula in query order."""
    rows, messages = [], []
    if (x_intercept := query_results.x_intercept) is not None:
        x = design.columns[design.model.x[0]]
        value, interval = _format_inverse(x_intercept, x)
        if x_intercept.x is not None and not x.is_time:
            value = format_with_unit(value, x.unit)
        rows.append(
            [
                tr("x-intercept"),
                value,
                interval,
                tr("extrapolated") if x_intercept.out_of_range else "",
            ]
        )
        messages.append((tr("x-intercept"), x_intercept.message))
    for result in query_results.formulas:
        interval = (
            numbers.format_interval(result.interval, result.std_error) if result.interval else ""
        )
        rows.append(
            [result.formula, format_with_error(result.value, result.std_error), interval, ""]
        )
        messages.append((result.formula, result.message))
    if not rows:
        return None
    header = [tr("Quantity"), tr("Value ± SE"), format_interval_heading(design.model.level), NOTE]
    text_table = TextTable.from_rows(header, rows)
    return QueryTable(
        tr("Derived quantities"),
        text_table,
        group_messages(messages) + _describe_errors(design, query_results),
        header[1],
    )


def build_weighting_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    if not (results := query_results.weightings):
        return _build_reason_table(tr("Weights compared"), query_results, "compare_weights")
    x, columns = design.columns[design.model.x[0]], list_weighting_columns(results)
    labels = [*(format_column_value(level, x) for level in results[0].levels), *WEIGHTING_TOTALS]
    texts = (
        ["" if value is None else numbers.format_rounded(value, -1) for value in values]
        for values in columns.values()
    )
    best = min(columns, key=lambda name: columns[name][-2] or math.inf)
    note = tr(
        "The error of the back-calculated standards, in percent. The least sum is that of: {best}.",
        best=best,
    )
    notes: tuple[str, ...] = (note,)
    if design.model.weighting.is_inverse_x and design.model.blank_value:
        notes += (tr("As in this fit, the zero standards are left out of all three."),)
    if results[0].reading_count > len(results[0].levels):
        notes += (
            tr(
                "Each row is the mean of its replicates. The sum and the largest are of single "
                "readings."
            ),
        )
    return QueryTable(
        tr("Weights compared"),
        TextTable((x.name, *columns), tuple(zip(labels, *texts, strict=True))),
        notes,
    )


def list_weighting_columns(results: Sequence[WeightingResult]) -> dict[str, list[float | None]]:
    """Return the error at each level, then the WEIGHTING_TOTALS, by the name of the weighting."""
    names = {
        Weighting.NONE: tr("No weights"),
        Weighting.INVERSE_X: "1/x",
        Weighting.INVERSE_X_SQUARED: "1/x²",
    }
    return {names[r.weighting]: [*r.errors, r.sum_abs_error, r.max_abs_error] for r in results}


def list_identity_verdicts(
    design: Design, test: IdentityTest | None
) -> list[tuple[str, str, float | None]]:
    """Return the hypothesis, verdict and p-value of each test in `test` that is defined."""
    if test is None:
        return []
    results: list[tuple[str, bool | None, float | None]] = [
        (tr("Slope = 1"), test.slope_differs, test.slope_p_value),
        (tr("Intercept = 0"), test.intercept_differs, test.intercept_p_value),
    ]
    if joint := test.joint:
        results.append((tr("Both"), joint.p_value < 1 - design.model.level, joint.p_value))
    return [
        (name, tr("rejected") if is_rejected else tr("not rejected"), p_value)
        for name, is_rejected, p_value in results
        if is_rejected is not None
    ]


def build_agreement_table(design: Design, query_results: QueryResults) -> QueryTable | None:
    if (result := query_results.agreement) is None:
        return _build_reason_table(tr("Agreement"), query_results, "agreement")
    heading = format_interval_heading(design.model.level)
    interval = f"{heading}: {numbers.format_interval(result.bias_interval)}"
    rows = [
        [
            tr("Bias"),
            _round_to_error(result.bias, result.sd / 10),
            append_covariance_name(interval, result.covariance_type),
        ],
        [tr("SD of differences"), format_significant(result.sd, 3), ""],
        [
            tr("Limits of agreement"),
            numbers.format_interval(result.limits, result.sd),
            tr("Bias ± {limit_factor} SD", limit_factor=LIMIT_FACTOR),
        ],
    ]
    rows += (
        [name, verdict, tr("By its interval") if p is None else f"p = {numbers.format_p_value(p)}"]
        for name, verdict, p in list_identity_verdicts(design, query_results.identity_test)
    )
    notes: tuple[str, ...] = (tr("The differences are y − x."),)
    if query_results.fit and query_results.fit.no_interval_reason:
        notes += (query_results.fit.no_interval_reason,)
    return QueryTable(
        tr("Agreement"),
        TextTable.from_rows([tr("Quantity"), tr("Value"), NOTE], rows),
        notes,
        tr("Value"),
    )


_TABLE_BUILDERS: tuple[Callable[[Design, QueryResults], QueryTable | None], ...] = (
    build_derived_table,
    build_extreme_line_table,
    build_prediction_table,
    build_unknown_table,
    build_limit_table,
    build_standard_table,
    build_weighting_table,
    build_agreement_table,
)


def group_messages(labelled: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return each distinct message, prefixed by its rows unless it applies to all."""
    labels_by_message: dict[str, list[str]] = {}
    for label, message in labelled:
        labels_by_message.setdefault(message, []).append(label)
    return tuple(
        message
        if len(labels_by_message) == 1
        else f"{'; '.join(labels[:5])}{'…' if len(labels) > 5 else ''}: {message}"
        for message, labels in labels_by_message.items()
        if message
    )


def _describe_errors(
    design: Design, query_results: QueryResults, *, has_blank_error: bool = True
) -> tuple[str, ...]:
    """Return a note that names the errors, unless they are classical."""
    fit = query_results.fit
    if fit is not None and not has_blank_error and design.fixed_point is None:
        fit = replace(fit, blank_std_error=None)
    clause = fit and describe_covariance(design, fit)
    return (f"{clause}.",) if clause else ()


def _build_reason_table(title: str, query_results: QueryResults, query: str) -> QueryTable | None:
    """Say why `query`, a field of `Queries`, has no result; return None if it is not requested."""
    reason = query_results.unanswered.get(query)
    return None if reason is None else QueryTable(title, _EMPTY_TABLE, (reason,))


def _format_inverse(result: InversePrediction, x: Column) -> tuple[str, str]:
    return (
        format_column_estimate(result.x, result.std_error, x),
        format_column_interval(result.interval, result.std_error, x),
    )


def _round_to_error(value: float, error: float) -> str:
    """Format `value` to the second significant digit of `error`."""
    if not (value and error):
        return format_significant(value)
    return format_significant(
        value, min(max(numbers.get_exponent(value) - numbers.get_exponent(error), 0) + 2, 16)
    )
