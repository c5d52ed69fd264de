"""A fit's tables, as text."""

import math
from dataclasses import dataclass

from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import format_integer, format_significant
from regress_gui.present.formatting.units import get_slope_units, get_y_unit
from regress_gui.present.results.covariance import describe_covariance


@dataclass(frozen=True)
class TextTable:
    """The first column names the rows; the others hold numbers."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @staticmethod
    def from_rows(header: list[str], rows: list[list[str]]) -> TextTable:
        """Build a table, omitting any column that is entirely blank."""
        nonblank_columns = [i for i in range(len(header)) if any(row[i] for row in rows)]
        return TextTable(
            tuple(header[i] for i in nonblank_columns),
            tuple(tuple(r[i] for i in nonblank_columns) for r in rows),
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
    rows = []
    for index, (term, (name, unit)) in enumerate(zip(fit.coefficients, labels, strict=True)):
        if term.estimate is None:
            rows.append([name, tr("dropped"), *[""] * 7])
            continue
        is_exact = fit.is_exact and not absolute_sigma and term.std_error is not None
        estimate = 0.0 if fit.is_exact and index in fit.negligible else term.estimate
        rows.append(
            [
                name,
                numbers.format_with_error(estimate, 0.0 if is_exact else term.std_error),
                unit,
                _format_optional(None if fit.classical else term.scaled_std_error, 2),
                _format_optional(term.classical_std_error if is_adjusted else None, 2),
                ""
                if is_exact or not term.interval
                else numbers.format_interval(term.interval, term.std_error),
                _format_optional(term.t, 3),
                "" if term.p_value is None else numbers.format_p_value(term.p_value),
                _format_optional(term.vif, 3),
            ]
        )
    header = [
        tr("Term"),
        tr("Estimate ± SE"),
        tr("Unit"),
        tr("Scaled SE"),
        tr("Classical SE"),
        format_interval_heading(fit.level),
        "tz"[math.isinf(fit.curve.df)],
        "p",
        "VIF",
    ]
    return TextTable.from_rows(header, rows)


def build_anova_table(fit: FitResult) -> TextTable:
    rows = [
        [
            row.source,
            format_integer(row.df),
            format_significant(row.sum_sq),
            _format_optional(row.mean_sq, 4),
            _format_optional(row.f, 3),
            "" if row.p_value is None else numbers.format_p_value(row.p_value),
        ]
        for row in fit.anova
    ]
    return TextTable.from_rows(
        [tr("Source"), "df", tr("Sum of squares"), tr("Mean square"), "F", "p"], rows
    )


def _format_optional(value: float | None, digits: int) -> str:
    return "" if value is None else format_significant(value, digits)
