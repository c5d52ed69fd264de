"""The statistics of a fit as text, shared by the window, the terminal and reports."""

from dataclasses import dataclass

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.table import Table
from regress_gui.core.document.model import CovarianceType, Weighting
from regress_gui.core.inference.factors import compute_factor_tests
from regress_gui.core.inference.segments import list_segments
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import Coefficient, FitResult
from regress_gui.i18n.messages import capitalize_text, tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import (
    format_integer,
    format_local_cell,
    format_significant,
    format_with_error,
)
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.formatting.units import (
    format_with_unit,
    get_slope_units,
    get_x_unit,
    get_y_unit,
    raise_unit,
)
from regress_gui.present.results.covariance import append_error_label, format_test_name
from regress_gui.present.results.equation import round_coefficients
from regress_gui.present.results.quantity import Quantity, QuantityKind

PENDING = "…"


@dataclass(frozen=True)
class Statistic:
    """A named, formatted value, with a one-sentence description."""

    name: str
    value: str
    description: str
    is_coefficient_detail: bool = False  # also shown in the coefficient table
    quantity: Quantity | None = None


def build_headline(analysis: FitAnalysis, fit: FitResult | None = None) -> list[Statistic]:
    """Build m and b with errors and units, R² and n, for the analysis's fit or a group's `fit`."""
    design, fit = analysis.design, fit or analysis.fit
    if design is None or fit is None:
        return []
    entries = build_coefficient_statistics(design, fit, analysis.table)
    if fit.r_squared is not None or (
        "r_squared" in fit.undefined and not fit.least_squares and design.model.has_free_slope
    ):
        name = "R²" if design.fixed_point is None else tr("R² (uncentred)")
        description = tr("The fraction of the variation in y that the fit accounts for.")
        entries.append(Statistic(name, numbers.format_r_squared(fit.r_squared), description))
    if (r := fit.correlation) is not None and fit.r_squared is not None:
        entries.append(
            Statistic(
                "r",
                ("−" if r < 0 else "") + numbers.format_r_squared(abs(r)),
                tr("Pearson's correlation coefficient, from −1 to 1."),
            )
        )
    rows = len(analysis.table) * len(design.model.responses)
    count = (
        format_integer(fit.n)
        if fit.n == rows or fit is not analysis.fit
        else tr("{n:,} of {rows:,}", n=fit.n, rows=rows)
    )
    return [*entries, Statistic("n", count, tr("The number of rows in the fit."))]


def build_coefficient_statistics(design: Design, fit: FitResult, table: Table) -> list[Statistic]:
    """Build m and b of a line, or the two slopes and the breakpoint of a segmented fit."""
    entries = []

    def add_estimate(
        name: str, value: float | None, term: Coefficient, unit: str, description: str
    ) -> None:
        text = format_with_unit(format_estimate(fit, value, term.std_error), unit)
        entries.append(Statistic(name, append_error_label(text, fit, term), description))

    if design.model.is_line:
        (b, _), (m, _) = round_coefficients(fit, design, table)
        description = tr("The slope, ± one standard error.")
        add_estimate("m", m, fit.slopes[0], get_slope_units(design)[0], description)
        if fit.has_intercept:
            description = tr("The intercept, y at x = 0, ± one standard error.")
            add_estimate("b", b, fit.constant, get_y_unit(design), description)
    sides = {"m₁": tr("left"), "m₂": tr("right")}
    for (name, side), segment in zip(sides.items(), list_segments(fit, design), strict=False):
        description = tr("The slope of the {side} segment, ± one standard error.", side=side)
        slope_unit = get_slope_units(design)[0]
        add_estimate(name, segment.slope, segment.slopes[0], slope_unit, description)
    if design.model.has_breakpoint:
        knot = fit.slopes[-1]
        description = tr("The x where the segments join, ± one standard error.")
        add_estimate(tr("breakpoint"), knot.estimate, knot, get_x_unit(design), description)
    return entries


def build_statistics(design: Design, fit: FitResult) -> list[Statistic]:
    """Build the intervals and goodness-of-fit statistics that the headline omits."""
    terms = _list_named_terms(design, fit)
    entries = _build_interval_statistics(design, fit, terms)
    if fit.chi_square is not None:
        entries += _build_chi_square_statistics(fit, terms)
    elif fit.sse is not None:
        entries += _build_scatter_statistics(design, fit)
    if not design.model.is_line and fit.adj_r_squared is not None:
        description = tr("R², less what the extra terms would gain by chance.")
        value = numbers.format_r_squared(fit.adj_r_squared)
        entries.append(Statistic(tr("Adjusted R²"), value, description))
    return entries + _build_test_statistics(design, fit)


type _NamedTerm = tuple[str, str, Coefficient]
"""The symbol of a coefficient, its name in a sentence, and itself."""


def _list_named_terms(design: Design, fit: FitResult) -> list[_NamedTerm]:
    model, terms = design.model, list[_NamedTerm]()
    if model.has_breakpoint:
        terms.append((capitalize_text(tr("breakpoint")), tr("breakpoint"), fit.slopes[-1]))
    if model.is_line and model.has_free_slope:
        terms.append(("m", tr("slope"), fit.slopes[0]))
    if model.is_line and fit.has_intercept:
        terms.append(("b", tr("intercept"), fit.constant))
    return terms


def _build_interval_statistics(
    design: Design, fit: FitResult, terms: list[_NamedTerm]
) -> list[Statistic]:
    """Build the interval of each of `terms`, then any classical error that differs."""
    level, entries = numbers.format_percent(fit.level), []
    is_pending = fit.covariance_type is CovarianceType.AUTO
    quantity = Quantity(QuantityKind.BREAKPOINT) if design.model.has_breakpoint else None
    for _, word, term in terms:
        if is_pending:
            value = PENDING
        elif fit.is_exact and term.interval and not design.model.weighting.is_absolute:
            value = tr("exact")
        else:
            value = numbers.format_interval(term.interval, term.std_error)
        name = tr("{name} {level} CI", name=capitalize_text(word), level=level)
        description = tr("The {level} confidence interval of the {word}.", level=level, word=word)
        description = fit.no_interval_reason or description
        entries.append(
            Statistic(name, value, description, is_coefficient_detail=True, quantity=quantity)
        )
    if fit.classical is None or is_pending:
        return entries
    return entries + [
        Statistic(
            tr("{symbol}, classical", symbol=symbol),
            format_with_error(term.estimate, term.classical_std_error),
            tr("The {word}, ± the standard error that Excel and textbooks give.", word=word),
            is_coefficient_detail=True,
        )
        for symbol, word, term in terms
    ]


def _build_chi_square_statistics(fit: FitResult, terms: list[_NamedTerm]) -> list[Statistic]:
    entries = [
        Statistic(
            tr("χ²/dof"),
            tr(
                "{reduced_chi_square} ({df_residual:,} dof)",
                reduced_chi_square=format_significant(fit.reduced_chi_square, 3),
                df_residual=fit.df_residual,
            ),
            tr("Near 1 when the scatter is as large as the error bars say."),
        ),
        Statistic(
            tr("χ² p-value"),
            numbers.format_p_value(fit.chi_square_p_value),
            tr("The chance of scatter this large, if the model and the error bars are right."),
        ),
    ]
    if fit.classical is not None or fit.curve.knot is not None:
        return entries
    return entries + [
        Statistic(
            tr("{symbol}, scaled", symbol=symbol),
            format_with_error(term.estimate, term.scaled_std_error),
            tr("The {word}, ± its error scaled by √(χ²/dof) to match the scatter.", word=word),
            is_coefficient_detail=True,
        )
        for symbol, word, term in terms
    ]


def _build_scatter_statistics(design: Design, fit: FitResult) -> list[Statistic]:
    def format_scatter(value: float | None, digits: int, unit: str) -> str:
        if value is None:
            return numbers.UNDEFINED
        return format_with_unit(format_significant(0.0 if fit.is_exact else value, digits), unit)

    if design.model.weighting is Weighting.NONE:
        unit = get_y_unit(design)
        sd_description = tr("The typical distance of a point from the fit, √(SSE/dof).")
        sse_description = tr("The sum of squared residuals.")
    else:
        unit = ""
        sd_description = tr("The typical weighted distance of a point from the fit, √(SSE/dof).")
        sse_description = tr("The sum of weighted squared residuals.")
    return [
        Statistic(tr("Residual SD"), format_scatter(fit.residual_sd, 3, unit), sd_description),
        Statistic("SSE", format_scatter(fit.sse, 4, raise_unit(unit, 2)), sse_description),
    ]


def _build_test_statistics(design: Design, fit: FitResult) -> list[Statistic]:
    entries = []
    is_pending = fit.covariance_type is CovarianceType.AUTO
    if fit.f is not None or is_pending:
        entries += [
            Statistic(
                "F",
                PENDING if is_pending else append_error_label(format_significant(fit.f), fit),
                tr("The variation that the fit explains, against the scatter."),
            ),
            Statistic(
                tr("p-value"),
                PENDING if is_pending else numbers.format_p_value(fit.f_p_value),
                tr("The chance of an F this large, if y did not depend on x."),
            ),
        ]
    for item in compute_factor_tests(fit, design):
        f, (numerator_df, df) = format_significant(item.test.f, 3), item.test.df
        value = f"F({numerator_df}, {format_local_cell(round(df, 6))}) = {f}, "
        value += f"p = {numbers.format_p_value(item.test.p_value)}"
        description = tr("A small p says that the levels really differ, given the other terms.")
        entries.append(Statistic(truncate_text(item.term, 24), value, description))
    if (test := fit.equal_slopes) is not None:
        entries.append(
            Statistic(
                format_test_name(tr("Equal slopes"), test),
                f"F = {format_significant(test.f, 3)}, p = {numbers.format_p_value(test.p_value)}",
                tr("A small p says that the groups' slopes really differ."),
            )
        )
    return entries


def format_estimate(fit: FitResult | None, value: float | None, std_error: float | None) -> str:
    """Format `value` ± `std_error`. The error is pending until `fit` has its covariance."""
    if fit is None or fit.covariance_type is CovarianceType.AUTO:
        return f"{format_significant(value)} ± {PENDING}"
    is_rounding_error = fit.is_exact and fit.chi_square is None and std_error is not None
    return format_with_error(value, 0.0 if is_rounding_error else std_error)
