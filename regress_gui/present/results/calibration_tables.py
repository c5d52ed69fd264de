"""The tables of a calibration: samples, standards, detection limits and weightings."""

import math
from collections.abc import Sequence

from regress_gui.core.document.model import Weighting
from regress_gui.core.inference.calibration import InversePrediction
from regress_gui.core.inference.detection_limits import ALPHA, K
from regress_gui.core.inference.queries import MAX_STANDARDS, QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import join_text, tr
from regress_gui.present.formatting.numbers import format_local_cell, format_rounded
from regress_gui.present.formatting.units import get_y_unit
from regress_gui.present.results.column_values import (
    append_unit,
    create_computed_cell,
    create_estimate_cell,
    create_interval_cell,
    create_value_cell,
    find_resolution,
    format_column_estimate,
    get_error_name,
    to_export_value,
)
from regress_gui.present.results.names import get_response_column
from regress_gui.present.results.notes import (
    build_reason_table,
    create_note_cell,
    describe_errors,
    group_messages,
)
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

_DIN = "DIN 32645"
_WEIGHTING_NAMES = {
    Weighting.NONE: tr("No weights"),
    Weighting.INVERSE_X: "1/x",
    Weighting.INVERSE_X_SQUARED: "1/x²",
}
_LIMIT_DESCRIPTIONS = (
    tr("A result above this amount is unlikely to come from a blank."),
    tr("The least amount that nearly always reads above the decision limit."),
    tr("The least amount that is known to within a third of itself."),
    tr("The reading that corresponds to the decision limit."),
    tr("The residual SD over the slope: the scatter in units of x."),
    tr("The limit of detection, as 3.3 s over the slope."),
    tr("The limit of quantification, as 10 s over the slope."),
)


def build_sample_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    """Build a row for each sample, in query order."""
    if not (results := query_results.inverse):
        return None
    x = design.columns[design.model.x[0]]
    is_replicated = any(result.replicates > 1 for result in results)
    is_diluted = any(result.dilution != 1 for result in results)
    readings = _create_reading_cells(design, [(item.y, item.replicates) for item in results])
    rows, row_infos, messages = list[Row](), [], []
    for index, (result, reading) in enumerate(zip(results, readings, strict=True)):
        name, amount = result.name or str(index + 1), result.undiluted
        flags = _describe_sample_flags(result)
        rows.append(
            [
                name,
                create_number_cell(result.replicates if is_replicated else None, str),
                reading,
                _create_percent_cell(result.cv_percent),
                create_number_cell(result.dilution if is_diluted else None, format_local_cell),
                create_estimate_cell(amount.x, amount.std_error, x),
                create_interval_cell(amount.interval, amount.std_error, x),
                create_note_cell(flags, result.message),
            ]
        )
        quantity = Quantity(QuantityKind.SAMPLE, index, result.name)
        row_infos.append(RowInfo(quantity, is_flagged=bool(flags)))
        messages.append((name, result.message))
    notes = group_messages(messages)
    if is_diluted:
        notes += (tr("The amounts are multiplied by the dilution."),)
    if is_replicated:
        notes += (tr("The CV is that of the amounts, found from each reading."),)
    notes += describe_errors(design, query_results, has_blank_error=False)
    header = _list_sample_headings(design, is_replicated=is_replicated)
    table = TextTable.from_rows(header, rows, row_infos)
    return ResultTable(tr("Unknowns"), table, notes, tr("x of "))


def build_standard_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    results = query_results.standards
    if not any(result.calculated_x is not None for result in results):
        return None
    x = design.columns[design.model.x[0]]
    readings = _create_reading_cells(design, [(result.y, 1) for result in results])
    rows = [
        [
            create_number_cell(result.row + 1, str),
            create_value_cell(result.x, x),
            reading,
            ValueCell(
                format_column_estimate(result.calculated_x, None, x),
                (to_export_value(result.calculated_x, x),),
            ),
            _create_percent_cell(result.error_percent),
        ]
        for result, reading in zip(results, readings, strict=True)
    ]
    header = [
        Heading(tr("Row")),
        Heading(x.name, description=tr("The standard, as it is in the table.")),
        Heading(_format_reading_heading(design, is_mean=False)),
        Heading(tr("Found"), description=tr("The x that this standard's own reading gives.")),
        Heading(
            tr("Error (%)"),
            (),
            tr("How far the x found is from the x given, as a percentage of the latter."),
        ),
    ]
    note = tr("At most {max_standards} are listed.", max_standards=MAX_STANDARDS)
    notes = (note,) if len(rows) == MAX_STANDARDS else ()
    return ResultTable(tr("Back-calculated standards"), TextTable.from_rows(header, rows), notes)


def build_limit_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    if (result := query_results.limits) is None:
        return None
    x_unit = design.columns[design.model.x[0]].unit
    limits = (
        (tr("Decision limit"), result.decision_limit, x_unit, _DIN),
        (tr("Detection limit"), result.detection_limit, x_unit, _DIN),
        (tr("Quantification limit"), result.quantification_limit, x_unit, _DIN),
        (tr("Critical signal"), result.critical_y, get_y_unit(design), _DIN),
        (tr("Method SD"), result.method_sd, x_unit, _DIN),
        ("LOD", result.lod, x_unit, "3.3 s/m"),
        ("LOQ", result.loq, x_unit, "10 s/m"),
    )
    rows, row_infos = list[Row](), []
    for (name, value, unit, rule), description in zip(limits, _LIMIT_DESCRIPTIONS, strict=True):
        if value is not None:
            rows.append([name, append_unit(create_significant_cell(value), unit), rule])
            row_infos.append(RowInfo(description=description))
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
    header = [
        Heading(tr("Limit")),
        Heading(tr("Value"), (tr("Value"), tr("Unit")), is_main=True),
        NOTE,
    ]
    table = TextTable.from_rows(header, rows, row_infos)
    return ResultTable(tr("Limits"), table, tuple(filter(None, notes)))


def build_weighting_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    """Build a row for each level of x and for two totals, with a column for each weighting."""
    if not (results := query_results.weightings):
        return build_reason_table(tr("Weights compared"), query_results, "compare_weights")
    x = design.columns[design.model.x[0]]
    labels: Row = [
        *(create_value_cell(level, x) for level in results[0].levels),
        tr("Sum of |error|"),
        tr("Largest |error|"),
    ]
    columns = [
        list(map(_create_percent_cell, (*r.errors, r.sum_abs_error, r.max_abs_error)))
        for r in results
    ]
    best = min(results, key=lambda result: result.sum_abs_error or math.inf)
    note = tr(
        "The error of the back-calculated standards, in percent. The least sum is that of: {best}.",
        best=_WEIGHTING_NAMES[best.weighting],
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
    description = tr("The mean error of the standards at this x, in percent.")
    headings = (Heading(_WEIGHTING_NAMES[r.weighting], (), description) for r in results)
    table = TextTable.from_rows([x.name, *headings], list(zip(labels, *columns, strict=True)))
    return ResultTable(tr("Weights compared"), table, notes)


def _list_sample_headings(design: Design, *, is_replicated: bool) -> list[Heading]:
    x = design.columns[design.model.x[0]]
    return [
        Heading(tr("Sample"), (), tr("The sample's name, or else its position in the list.")),
        Heading(tr("Readings"), (), tr("How many readings were averaged.")),
        Heading(
            _format_reading_heading(design, is_mean=is_replicated),
            description=tr("The sample's reading, or the mean of its readings."),
        ),
        Heading("CV (%)", (), tr("The SD of the readings as a percentage of their mean.")),
        Heading(tr("Dilution"), (), tr("The factor that the amount is multiplied by.")),
        Heading(
            f"{x.name} ± SE",
            (x.name, get_error_name(x)),
            tr("The x that gives this y, ± one standard error from the line and the readings."),
            is_main=True,
        ),
        create_interval_heading(
            design.model.level, tr("Where the sample's true x is likely to lie.")
        ),
        NOTE,
    ]


def _format_reading_heading(design: Design, *, is_mean: bool) -> str:
    heading = get_response_column(design).name
    if is_mean:
        heading = tr("Mean {y}", y=heading)
    return heading + tr(" − blank") if design.model.blank_value else heading


def _create_reading_cells(
    design: Design, means: Sequence[tuple[float | None, int]]
) -> list[ValueCell]:
    """Format each of `means`, a mean y less the blank with its count of readings."""
    y, blank = design.columns[design.model.y], design.model.blank_value
    if not (blank or design.model.blanks) and all(count == 1 for _, count in means):
        return [create_value_cell(mean, y) for mean, _ in means]
    # A sum of readings has the decimals of the readings.
    resolution = find_resolution((mean + blank) * n for mean, n in means if mean is not None)
    return [create_computed_cell(mean, y, resolution) for mean, _ in means]


def _describe_sample_flags(result: InversePrediction) -> str:
    flags = [
        tr("out of range") if result.out_of_range else "",
        tr("below LOD") if result.below_lod else tr("below LOQ") if result.below_loq else "",
        tr("readings disagree") if result.replicates_disagree else "",
    ]
    return join_text(", ", filter(None, flags))


def _create_percent_cell(value: float | None) -> ValueCell:
    return create_number_cell(value, lambda percent: format_rounded(percent, -1))
