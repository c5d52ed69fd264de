"""The statistics of a fit as text, shared by the window, the terminal and reports."""

from dataclasses import dataclass

from regress_gui.core.analysis.snapshot import Snapshot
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
from regress_gui.present.results.equation import round_coefficients

PENDING = "…"


@dataclass(frozen=True)
class Statistic:
    """A named, formatted value, with a one-sentence description."""

    name: str
    value: str
    description: str
    is_coefficient_detail: bool = False  # also shown in the coefficient table


def build_headline(snapshot: Snapshot, fit: FitResult | None = None) -> list[Statistic]:
    """Build m and b with errors and units, R² and n, for the snapshot's fit or a group's `fit`."""
    design, fit = snapshot.design, fit or snapshot.fit
    if design is None or fit is None:
        return []
    entries = _build_coefficient_statistics(design, fit, snapshot.document.table)
    if fit.r_squared is not None or (
        "r_squared" in fit.undefined and not fit.least_squares and design.model.fixed_slope is None
    ):
        name = "R²" if design.fixed_point is None else tr("R² (uncentred)")
        description = tr("The fraction of the variation in y that the fit accounts for.")
        entries.append(Statistic(name, numbers.format_r_squared(fit.r_squared), description))
    if (r := fit.correlation) is not None and fit.r_squared is not None:
        entries.append(
            Statistic(
                "r",
                "−" * (r < 0) + numbers.format_r_squared(abs(r)),
                tr("Pearson's correlation coefficient, from −1 to 1."),
            )
        )
    rows = len(snapshot.document.table) * len(design.model.responses)
    count = (
        format_integer(fit.n)
        if fit.n == rows or fit is not snapshot.fit
        else tr("{n:,} of {rows:,}", n=fit.n, rows=rows)
    )
    return [*entries, Statistic("n", count, tr("The number of rows in the fit."))]


def _build_coefficient_statistics(design: Design, fit: FitResult, table: Table) -> list[Statistic]:
    """Build m and b of a line, or the two slopes and the breakpoint of a segmented fit."""
    entries = []

    def add_estimate(
        name: str, value: float | None, term: Coefficient, unit: str, description: str
    ) -> None:
        text = format_with_unit(format_estimate(fit, value, term.std_error), unit)
        entries.append(Statistic(name, text, description))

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
    if design.model.segmented:
        knot = fit.slopes[-1]
        description = tr("The x where the segments join, ± one standard error.")
        add_estimate(tr("breakpoint"), knot.estimate, knot, get_x_unit(design), description)
    return entries


def build_statistics(design: Design, fit: FitResult) -> list[Statistic]:
    """Build the intervals and goodness-of-fit statistics that the headline omits."""
    model, level = design.model, numbers.format_percent(fit.level)
    unit = get_y_unit(design) if model.weighting is Weighting.NONE else ""
    entries: list[Statistic] = []
    is_pending = fit.covariance_type is CovarianceType.AUTO

    def add_statistic(
        name: str, value: str, description: str, unit: str = "", *, is_detail: bool = False
    ) -> None:
        entries.append(
            Statistic(
                name,
                format_with_unit(value, unit * (value != str(numbers.UNDEFINED))),
                description,
                is_detail,
            )
        )

    def format_scatter(value: float | None, digits: int) -> str:
        return format_significant(0.0 if fit.is_exact and value is not None else value, digits)

    named = [("m", tr("slope"), fit.slopes[0]), ("b", tr("intercept"), fit.constant)]
    named = named[model.fixed_slope is not None : 1 + fit.has_intercept] * model.is_line
    for _, word, term in named:
        is_exact = fit.is_exact and term.interval is not None and not model.weighting.is_absolute
        add_statistic(
            tr("{name} {level} CI", name=capitalize_text(word), level=level),
            PENDING
            if is_pending
            else tr("exact")
            if is_exact
            else numbers.format_interval(term.interval, term.std_error),
            tr("The {level} confidence interval of the {word}.", level=level, word=word),
            is_detail=True,
        )
    for symbol, word, term in named if fit.classical and not is_pending else ():
        add_statistic(
            tr("{symbol}, classical", symbol=symbol),
            format_with_error(term.estimate, term.classical_std_error),
            tr("The {word}, ± the standard error that Excel and textbooks give.", word=word),
            is_detail=True,
        )
    if fit.chi_square is not None:
        add_statistic(
            tr("χ²/dof"),
            tr(
                "{reduced_chi_square} ({df_residual:,} dof)",
                reduced_chi_square=format_significant(fit.reduced_chi_square, 3),
                df_residual=fit.df_residual,
            ),
            tr("Near 1 when the scatter is as large as the error bars say."),
        )
        description = tr(
            "The chance of scatter this large, if the model and the error bars are right."
        )
        add_statistic(tr("χ² p-value"), numbers.format_p_value(fit.chi_square_p_value), description)
        for symbol, word, term in named if fit.classical is None else ():
            description = tr(
                "The {word}, ± its error scaled by √(χ²/dof) to match the scatter.", word=word
            )
            add_statistic(
                tr("{symbol}, scaled", symbol=symbol),
                format_with_error(term.estimate, term.scaled_std_error),
                description,
                is_detail=True,
            )
    elif fit.sse is not None:
        is_weighted = model.weighting is not Weighting.NONE
        description = (
            tr("The typical weighted distance of a point from the fit, √(SSE/dof).")
            if is_weighted
            else tr("The typical distance of a point from the fit, √(SSE/dof).")
        )
        add_statistic(tr("Residual SD"), format_scatter(fit.residual_sd, 3), description, unit)
        add_statistic(
            "SSE",
            format_scatter(fit.sse, 4),
            tr("The sum of weighted squared residuals.")
            if is_weighted
            else tr("The sum of squared residuals."),
            raise_unit(unit, 2),
        )
    if not model.is_line and fit.adj_r_squared is not None:
        description = tr("R², less what the extra terms would gain by chance.")
        add_statistic(tr("Adjusted R²"), numbers.format_r_squared(fit.adj_r_squared), description)
    if fit.f is not None or is_pending:
        add_statistic(
            "F",
            PENDING if is_pending else format_significant(fit.f),
            tr("The variation that the fit explains, against the scatter."),
        )
        description = tr("The chance of an F this large, if y did not depend on x.")
        add_statistic(
            tr("p-value"),
            PENDING if is_pending else numbers.format_p_value(fit.f_p_value),
            description,
        )
    for item in compute_factor_tests(fit, design):
        add_statistic(
            truncate_text(item.term, 24),
            f"F({item.test.df[0]}, {format_local_cell(round(item.test.df[1], 6))}) = "
            f"{format_significant(item.test.f, 3)}, p = "
            f"{numbers.format_p_value(item.test.p_value)}",
            tr("A small p says that the levels really differ, given the other terms."),
        )
    if (test := fit.equal_slopes) is not None:
        add_statistic(
            tr("Equal slopes"),
            f"F = {format_significant(test.f, 3)}, p = {numbers.format_p_value(test.p_value)}",
            tr("A small p says that the groups' slopes really differ."),
        )
    return entries


def format_estimate(fit: FitResult | None, value: float | None, std_error: float | None) -> str:
    """Format `value` ± `std_error`. The error is pending until `fit` has its covariance."""
    if fit is None or fit.covariance_type is CovarianceType.AUTO:
        return f"{format_significant(value)} ± {PENDING}"
    is_rounding_error = fit.is_exact and fit.chi_square is None and std_error is not None
    return format_with_error(value, 0.0 if is_rounding_error else std_error)
