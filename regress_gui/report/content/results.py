"""A fit's coefficients and statistics at full precision, as spreadsheet rows."""

import math

from regress_gui.core.analysis.snapshot import Snapshot, iterate_fitted_series
from regress_gui.core.data.column import ColumnType
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.results.tables import (
    ExportValue,
    create_interval_heading,
    list_coefficient_labels,
    to_cell,
)
from regress_gui.report.content.columns import get_r_squared_name

Value = float | str
"""The empty string represents an undefined value."""


def build_results_table(snapshot: Snapshot) -> tuple[list[str], list[list[Value]], list[int]]:
    """Return a header, one row per coefficient and statistic, and the indices of the text columns.

    Columns that would be empty are omitted.
    """
    series = list(iterate_fitted_series(snapshot))
    series_heading = tr("Series") if snapshot.has_several_fits else tr("Group")
    records = [
        {series_heading: name} | record
        for name, design, fit in series
        for record in _build_series_records(design, fit)
    ]
    pooled = None if snapshot.has_several_fits else snapshot.get_analysis().fit
    if test := pooled and pooled.equal_slopes:
        records += [
            {tr("Quantity"): tr("Equal-slopes F"), tr("Value"): test.f},
            {tr("Quantity"): tr("Equal-slopes p-value"), tr("Value"): test.p_value},
        ]
    levels = sorted({fit.level for _, _, fit in series})
    headings = [
        (series_heading, ColumnType.TEXT),
        (tr("Quantity"), ColumnType.TEXT),
        (tr("Value"), ColumnType.NUMBER),
        (tr("Standard error"), ColumnType.NUMBER),
        (tr("Unit"), ColumnType.TEXT),
        *(
            (name, ColumnType.NUMBER)
            for name in (
                tr("Scaled standard error"),
                *(name for level in levels for name in create_interval_heading(level).export_names),
                *("t", "z", "p", "VIF"),
                tr("Classical standard error"),
                tr("Covariance"),
            )
        ),
    ]
    headings = [
        (name, column_type)
        for name, column_type in headings
        if any(to_cell(record.get(name)) != "" for record in records)
    ]
    return (
        [name for name, _ in headings],
        [[to_cell(record.get(name)) for name, _ in headings] for record in records],
        [k for k, (_, column_type) in enumerate(headings) if column_type is ColumnType.TEXT],
    )


def _build_series_records(design: Design, fit: FitResult) -> list[dict[str, ExportValue]]:
    """Return the rows of one series by heading, as its level and distribution are its own."""
    records, labels = [], list_coefficient_labels(design, fit)
    for term, (name, unit) in zip(fit.coefficients, labels, strict=True):
        record: dict[str, ExportValue] = {
            tr("Quantity"): name,
            tr("Value"): tr("dropped") if term.estimate is None else term.estimate,
            "z" if math.isinf(fit.curve.df) else "t": term.t,
            tr("Standard error"): term.std_error,
            tr("Unit"): unit,
            tr("Scaled standard error"): term.scaled_std_error,
            "p": term.p_value,
            "VIF": term.vif,
        }
        if term.interval:
            bound_names = create_interval_heading(fit.level).export_names
            record.update(zip(bound_names, term.interval, strict=True))
        if fit.classical:
            record[tr("Classical standard error")] = term.classical_std_error
            record[tr("Covariance")] = str(fit.covariance_type) + (
                " + blank" if fit.has_blank_error else ""
            )
        records.append(record)
    return records + _build_statistic_records(design, fit)


def _build_statistic_records(design: Design, fit: FitResult) -> list[dict[str, ExportValue]]:
    absolute_sigma = fit.chi_square is not None
    statistics = {
        "n": fit.n,
        tr("Degrees of freedom"): fit.df_residual,
        get_r_squared_name(design): fit.r_squared,
        tr("Pearson's r"): fit.correlation,
        tr("Adjusted R²"): fit.adj_r_squared,
        tr("Residual SD"): None if absolute_sigma else fit.residual_sd,
        "χ²" if absolute_sigma else "SSE": fit.sse,
        tr("χ²/dof"): fit.reduced_chi_square,
        tr("χ² p-value"): fit.chi_square_p_value,
        "F": fit.f,
        tr("p-value"): fit.f_p_value,
    }
    return [
        {tr("Quantity"): name, tr("Value"): value}
        for name, value in statistics.items()
        if value is not None
    ]
