"""A fit's tables, as text."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from regress_gui.core.data.block import Cell, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import format_integer, format_significant
from regress_gui.present.formatting.units import get_slope_units, get_y_unit
from regress_gui.present.results.covariance import append_error_label, describe_covariance

type ExportValue = float | str | None


class Heading(NamedTuple):
    """The heading of a displayed column that an export splits into `export_names`."""

    text: str
    export_names: tuple[str, ...]


class ValueCell(NamedTuple):
    """The rounded `text` of a cell, and its full-precision value under each export name."""

    text: str
    values: tuple[ExportValue, ...]


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows; the others hold numbers.

    `records` has the same rows at full precision, each by export name.
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    records: tuple[dict[str, ExportValue], ...] = field(default=(), compare=False)

    @staticmethod
    def from_rows(
        header: Sequence[str | Heading], rows: Sequence[Sequence[str | ValueCell]]
    ) -> TextTable:
        """Build a table, omitting any column that is entirely blank."""
        headings = [Heading(h, (h,)) if isinstance(h, str) else h for h in header]
        cells = [[ValueCell(c, (c,)) if isinstance(c, str) else c for c in row] for row in rows]
        indices = [i for i in range(len(header)) if any(row[i].text for row in cells)]
        return TextTable(
            tuple(headings[i].text for i in indices),
            tuple(tuple(row[i].text for i in indices) for row in cells),
            tuple(
                {
                    name: value
                    for i in indices
                    for name, value in zip_longest(headings[i].export_names, row[i].values)
                }
                for row in cells
            ),
        )


def build_value_table(records: Sequence[Mapping[str, ExportValue]]) -> Table:
    """Build a table with a row for each of `records`, and a column for each of their keys."""
    names = list(dict.fromkeys(name for record in records for name in record))
    cells = [Cells.from_values([to_cell(record.get(name)) for record in records]) for name in names]
    types = (ColumnType.NUMBER if c.codes is None else ColumnType.TEXT for c in cells)
    return Table.from_columns(list(map(Column, map(str, names), types, strict=True)), cells)


def to_cell(value: ExportValue) -> Cell:
    """Convert `value` to a cell of a table, which is blank if it is undefined."""
    if isinstance(value, str):
        return str(value)
    return "" if value is None or not math.isfinite(value) else float(value)


def create_number_cell(value: float | None, format_value: Callable[[float], str]) -> ValueCell:
    return ValueCell("" if value is None else format_value(value), (value,))


def create_significant_cell(value: float | None, digits: int = 4) -> ValueCell:
    return create_number_cell(value, lambda number: format_significant(number, digits))


def create_interval_heading(level: float) -> Heading:
    percent = numbers.format_percent(level)
    return Heading(
        format_interval_heading(level),
        (tr("{level} low", level=percent), tr("{level} high", level=percent)),
    )


def list_coefficient_labels(design: Design, fit: FitResult) -> list[tuple[str, str]]:
    """Return the display name and the unit of each of `fit.coefficients`."""
    is_line = design.model.is_line
    names = [tr("Slope m")] if is_line else [term.term for term in fit.slopes]
    labels = list(zip(names, get_slope_units(design), strict=True))
    if fit.has_intercept:
        labels.insert(0, (tr("Intercept b") if is_line else tr("intercept"), get_y_unit(design)))
    return labels


def format_interval_heading(level: float) -> str:
    return tr("{level} interval", level=numbers.format_percent(level))


def build_coefficient_table(design: Design, fit: FitResult) -> TextTable:
    labels = list_coefficient_labels(design, fit)
    absolute_sigma = design.model.weighting.is_absolute
    is_adjusted = bool(describe_covariance(design, fit))
    rows: list[list[str | ValueCell]] = []
    for index, (term, (name, unit)) in enumerate(zip(fit.coefficients, labels, strict=True)):
        if term.estimate is None:
            rows.append([name, tr("dropped"), *[""] * 7])
            continue
        is_exact = fit.is_exact and not absolute_sigma and term.std_error is not None
        estimate = 0.0 if fit.is_exact and index in fit.negligible else term.estimate
        std_error = 0.0 if is_exact else term.std_error
        rows.append(
            [
                name,
                ValueCell(numbers.format_with_error(estimate, std_error), (estimate, std_error)),
                unit,
                create_significant_cell(None if fit.classical else term.scaled_std_error, 2),
                create_significant_cell(term.classical_std_error if is_adjusted else None, 2),
                ""
                if is_exact or not term.interval
                else ValueCell(
                    numbers.format_interval(term.interval, term.std_error), term.interval
                ),
                create_significant_cell(term.t, 3),
                create_number_cell(term.p_value, numbers.format_p_value),
                create_significant_cell(term.vif, 3),
            ]
        )
    header: list[str | Heading] = [
        tr("Term"),
        Heading(append_error_label(tr("Estimate ± SE"), fit), (tr("Estimate"), "SE")),
        tr("Unit"),
        tr("Scaled SE"),
        tr("Classical SE"),
        create_interval_heading(fit.level),
        "z" if math.isinf(fit.curve.df) else "t",
        "p",
        "VIF",
    ]
    return TextTable.from_rows(header, rows)


def build_anova_table(fit: FitResult) -> TextTable:
    rows: list[list[str | ValueCell]] = [
        [
            row.source,
            ValueCell(format_integer(row.df), (row.df,)),
            create_significant_cell(row.sum_sq),
            create_significant_cell(row.mean_sq),
            create_significant_cell(row.f, 3),
            create_number_cell(row.p_value, numbers.format_p_value),
        ]
        for row in fit.anova
    ]
    f_heading = Heading(append_error_label("F", fit), ("F",))
    return TextTable.from_rows(
        [tr("Source"), "df", tr("Sum of squares"), tr("Mean square"), f_heading, "p"], rows
    )
