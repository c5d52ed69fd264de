"""The agreement of two methods: the bias, its limits, and the tests of y = x."""

from regress_gui.core.inference.agreement import LIMIT_FACTOR, Agreement, IdentityTest
from regress_gui.core.inference.queries import QueryResults
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_interval, format_p_value
from regress_gui.present.results.column_values import create_cell_to_error
from regress_gui.present.results.covariance import append_covariance_name
from regress_gui.present.results.notes import build_reason_table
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


def build_agreement_table(design: Design, query_results: QueryResults) -> ResultTable | None:
    if (result := query_results.agreement) is None:
        return build_reason_table(tr("Agreement"), query_results, "agreement")
    rows, row_infos = _list_difference_rows(result)
    for name, verdict, p_value in _list_verdicts(design, query_results.identity_test):
        basis = tr("By its interval") if p_value is None else ""
        rows.append([name, verdict, "", create_number_cell(p_value, format_p_value), basis])
        row_infos.append(RowInfo())
    notes: tuple[str, ...] = (
        tr("The differences are y − x, in percent of the mean of x and y.")
        if result.is_percent
        else tr("The differences are y − x."),
    )
    if query_results.fit and query_results.fit.no_interval_reason:
        notes += (query_results.fit.no_interval_reason,)
    interval_heading = create_interval_heading(design.model.level)
    table = TextTable.from_rows(
        [tr("Quantity"), Heading(tr("Value"), is_main=True), interval_heading, "p", NOTE],
        rows,
        row_infos,
    )
    return ResultTable(tr("Agreement"), table, notes)


def _list_difference_rows(result: Agreement) -> tuple[list[Row], list[RowInfo]]:
    """Return the rows of the bias, the SD and the two limits."""
    suffix = " (%)" if result.is_percent else ""
    bias_interval, *limit_intervals = (
        ValueCell(append_covariance_name(format_interval(bounds), result.covariance_type), bounds)
        for bounds in (result.bias_interval, *result.limit_intervals)
    )
    bias = create_cell_to_error(result.bias, result.sd / 10)
    rows: list[Row] = [
        [tr("Bias") + suffix, bias, bias_interval, "", ""],
        [tr("SD of differences") + suffix, create_significant_cell(result.sd, 3), "", "", ""],
    ]
    row_infos = [RowInfo(description=tr("The mean of y − x.")), RowInfo()]
    names = tr("Lower limit of agreement"), tr("Upper limit of agreement")
    for name, limit, interval, sign in zip(
        names, result.limits, limit_intervals, "−+", strict=True
    ):
        rule = tr("Bias {sign} {limit_factor} SD", sign=sign, limit_factor=LIMIT_FACTOR)
        rows.append([name + suffix, create_cell_to_error(limit, result.sd), interval, "", rule])
        row_infos.append(
            RowInfo(description=tr("Where 95% of the differences are expected to lie."))
        )
    return rows, row_infos


def _list_verdicts(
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
