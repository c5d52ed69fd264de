"""Format a fit for the clipboard: as a table, an equation or a sentence."""

from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import get_group_fits
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.column import SECONDS_PER_DAY, ColumnType, format_cell
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.files.parsing.markers import escape_cell
from regress_gui.i18n.conventions import get_conventions
from regress_gui.i18n.messages import decapitalize_text, tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import format_integer, format_local_cell
from regress_gui.present.formatting.text import sanitize_text
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.results import descriptions, summary
from regress_gui.present.results.covariance import describe_covariance
from regress_gui.present.results.equation import format_equation, list_predictor_symbols
from regress_gui.present.results.names import describe_responses, get_response_column
from regress_gui.report.content.columns import get_r_squared_name
from regress_gui.report.content.parts import TablePart
from regress_gui.report.content.results import build_results_table
from regress_gui.report.writers.templates import load_template

_SPREADSHEET_EPOCH = 25_569  # the spreadsheet serial number of 1970-01-01
_LATEX_ESCAPES = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}


@dataclass(frozen=True)
class _Notation:
    """The syntax of an equation. `power`, `log` and `exp` have a `{}` for each operand."""

    format_number: Callable[[float], str]
    multiplication: str
    power: str
    log: str
    exp: str
    hinge: str


def _format_latex_number(value: float) -> str:
    mantissa, _, exponent = format_cell(value).partition("e")
    return mantissa + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")


_TEXT_NOTATION = _Notation(format_local_cell, "*", "{}^{}", "ln({})", "exp({})", "max({} {}, 0)")
_LATEX_NOTATION = _Notation(
    _format_latex_number, r"\,", "{}^{{{}}}", r"\ln {}", r"\exp\left({}\right)", r"\max({} {}, 0)"
)
_SPREADSHEET_NOTATION = _Notation(
    lambda value: format_local_cell(value).upper(),
    "*",
    "{}^{}",
    "LN({})",
    "EXP({})",
    "MAX({} {}, 0)",
)


def format_results_table(snapshot: Snapshot) -> tuple[str, str]:
    """Return the results as an HTML table, for word processors, and as tab-separated text."""
    header, values, text_columns = build_results_table(snapshot)
    rows = [
        [sanitize_text(v) if isinstance(v, str) else format_local_cell(v) for v in row]
        for row in values
    ]
    html = load_template("table.html").render(table=TablePart(header, rows, text_columns))
    escaped_rows = (
        [_escape_tsv_cell(cell) if k in text_columns else cell for k, cell in enumerate(row)]
        for row in rows
    )
    return html, "".join("\t".join(row) + "\n" for row in (header, *escaped_rows))


def format_equation_text(analysis: FitAnalysis) -> str:
    """Format the equation at full precision, one line per group."""
    design, _ = analysis.require_fit()
    y, *x = _format_variable_names(design, sanitize_text)
    lines = [
        _format_text_label(name)
        + f"{y} = {_format_right_hand_side(design, fit, x, _TEXT_NOTATION)}"
        for name, fit in _get_series_fits(analysis).items()
    ]
    return "\n".join([*lines, *map(sanitize_text, describe_time_origins(design))])


def format_equation_latex(analysis: FitAnalysis) -> str:
    """Format the equation for LaTeX math mode, at full precision."""
    design, _ = analysis.require_fit()
    y, *x = _format_variable_names(design, _format_latex_text)
    notes = "".join(
        rf" \quad {_format_latex_text(f'({note})')}" for note in describe_time_origins(design)
    )
    return " \\\\\n".join(
        _format_latex_label(name)
        + f"{y} = {_format_right_hand_side(design, fit, x, _LATEX_NOTATION)}{notes}"
        for name, fit in _get_series_fits(analysis).items()
    )


def format_equation_formula(analysis: FitAnalysis) -> str:
    """Format a spreadsheet formula that reads x from A2, and further predictors from B2 onward.

    Dates and times are spreadsheet serial numbers.
    """
    design, _ = analysis.require_fit()
    x = []
    for position, index in enumerate(design.model.x):
        cell = f"{_format_column_letters(position)}2"
        column_type = design.columns[index].column_type
        if column_type is ColumnType.DATE:
            origin = design.origins[position] / SECONDS_PER_DAY + _SPREADSHEET_EPOCH
            cell = f"({cell}-{format_local_cell(origin)})"
        if design.columns[index].is_time and (unit := design.units[position]) != SECONDS_PER_DAY:
            cell = f"({cell}*{SECONDS_PER_DAY}/{format_cell(unit)})"
        x.append(cell)
    time_formats = {
        ColumnType.DATE: f"({{}})/{SECONDS_PER_DAY}+{_SPREADSHEET_EPOCH}",
        ColumnType.TIME: f"({{}})/{SECONDS_PER_DAY}",
    }
    y_format = time_formats.get(design.columns[design.model.y].column_type, "{}")
    separator = ";" if get_conventions().decimal_mark == "," else ","  # between arguments
    expressions = {
        name: _format_right_hand_side(design, fit, x, _SPREADSHEET_NOTATION).replace(
            ", ", separator
        )
        for name, fit in _get_series_fits(analysis).items()
    }
    return "\n".join(
        _format_cell_label(name) + f"={y_format.format(expression)}".replace(" ", "")
        for name, expression in expressions.items()
    )


def format_sentence(analysis: FitAnalysis) -> str:
    """Describe the method and the rounded result in a sentence suitable for a paper."""
    design, pooled_fit = analysis.require_fit()
    columns, model = design.columns, design.model
    x = ", ".join(columns[index].name for index in model.x)
    method, fits = descriptions.describe_method(design), _get_series_fits(analysis)
    if get_estimator(model) is LEAST_SQUARES_ESTIMATOR:  # the others have proper names
        method = decapitalize_text(method)
    equations = {name: _describe_fit(analysis, design, fit) for name, fit in fits.items()}
    results = (
        tr("{equation} for {name}", equation=equation, name=name) if name else equation
        for name, equation in equations.items()
    )
    text = tr(
        "Regression of {responses} on {x} ({method}) gave {items}.",
        responses=describe_responses(columns, model.responses),
        x=x,
        method=method,
        items=", ".join(results),
    )
    notes = [*describe_time_origins(design), *descriptions.describe_row_counts(analysis)]
    if (test := pooled_fit.equal_slopes) is not None:
        f, p = numbers.format_significant(test.f, 3), numbers.format_p_value(test.p_value)
        text += tr(
            " The test of equal slopes gave F({numerator_df}, {denominator_df}) = {f}, p = {p}.",
            numerator_df=test.df[0],
            denominator_df=test.df[1],
            f=f,
            p=p,
        )
    has_errors = any(t.std_error is not None for fit in fits.values() for t in fit.coefficients)
    if has_errors and (model.is_line or model.has_breakpoint):
        text += tr(" Uncertainties are standard errors.")
    return sanitize_text(f"{text} ({'; '.join(notes)}.)" if notes else text)


def _describe_fit(analysis: FitAnalysis, design: Design, fit: FitResult) -> str:
    """Return the equation of `fit`, with its statistics in parentheses."""
    coefficients = summary.build_coefficient_statistics(design, fit, analysis.table)
    phrases = [f"{item.name} = {item.value}" for item in coefficients]
    if design.model.is_line and (slope := fit.slopes[0]).interval and not fit.is_exact:
        phrases[0] += ", " + tr(
            "{level} CI {interval}",
            level=numbers.format_percent(fit.level),
            interval=numbers.format_interval(slope.interval, slope.std_error),
        )
    if fit.r_squared is not None:
        phrases.append(f"{get_r_squared_name(design)} = {numbers.format_r_squared(fit.r_squared)}")
    phrases.append(f"n = {format_integer(fit.n)}")
    if covariance := describe_covariance(design, fit):
        phrases.append(decapitalize_text(covariance))
    return f"{format_equation(fit, design, analysis.table)} ({'; '.join(phrases)})"


def format_text(format_name: str, snapshot: Snapshot) -> str:
    """Format each fit of `snapshot` as `format_name`, after its name if there are several."""
    format_fit, format_label, separator = _TEXT_FORMATS[format_name]
    if not snapshot.has_several_fits:
        return format_fit(snapshot.get_analysis())
    return separator.join(
        format_label(name) + format_fit(analysis) for name, analysis in snapshot.list_fitted()
    )


def _format_text_label(name: str) -> str:
    return f"{sanitize_text(name)}: " if name else ""


def _format_latex_label(name: str) -> str:
    return rf"{_format_latex_text(f'{name}:')} \quad " if name else ""


def _format_cell_label(name: str) -> str:
    return f"{_escape_tsv_cell(sanitize_text(name))}\t" if name else ""


_TEXT_FORMATS = {
    "equation": (format_equation_text, _format_text_label, "\n"),
    "latex": (format_equation_latex, _format_latex_label, " \\\\\n"),
    "formula": (format_equation_formula, _format_cell_label, "\n"),
    "sentence": (format_sentence, _format_text_label, "\n"),
}
"""The functions that format a fit and its name, and the separator between fits."""


def _get_series_fits(analysis: FitAnalysis) -> dict[str, FitResult]:
    return get_group_fits(analysis.require_fit()[1])


def _format_variable_names(design: Design, format_name: Callable[[str], str]) -> list[str]:
    """Return the names of y and each x: "y" and "x", or column names with several predictors."""
    model = design.model
    if len(model.x) == 1:
        return ["y", "x"]
    symbols = [get_response_column(design).quantity, *list_predictor_symbols(design)]
    return [
        format_name(f"({symbol})" if design.columns[index].formula else symbol)
        for index, symbol in zip((model.y, *model.x), symbols, strict=True)
    ]


def _format_right_hand_side(
    design: Design, fit: FitResult, x: list[str], notation: _Notation
) -> str:
    model = design.model
    if model.transform.is_log_x:
        x = [notation.log.format(x[0])]
    powers = range(1, model.degree + 1)
    factors = [notation.power.format(name, k) if k > 1 else name for name in x for k in powers]
    if fit.curve.knot is not None:
        knot = fit.slopes[-1].estimate or 0.0
        factors.append(
            notation.hinge.format(
                x[0], f"{'+' if knot < 0 else '-'} {notation.format_number(abs(knot))}"
            )
        )
    terms = [
        (term.estimate, notation.multiplication + factor)
        for term, factor in zip(fit.slopes, factors, strict=False)
        if term.estimate is not None
    ]
    terms = terms[::-1] if len(x) == 1 else terms
    if fit.has_intercept:
        terms.append((fit.intercept or 0.0, ""))
    text = "".join(
        f" {'-' if coefficient < 0 else '+'} {notation.format_number(abs(coefficient))}{factor}"
        for coefficient, factor in terms
    )
    text = text[1].strip("+") + text[3:]
    return notation.exp.format(text) if model.transform.is_log_y else text


def _escape_tsv_cell(cell: str) -> str:
    """Escape `cell` so that a spreadsheet reads neither a formula nor an opening quote in it."""
    cell = escape_cell(cell, among_values=False)
    return '"{}"'.format(cell.replace('"', '""')) if cell.startswith('"') else cell


def _format_latex_text(text: str) -> str:
    return rf"\text{{{''.join(_LATEX_ESCAPES.get(char, char) for char in sanitize_text(text))}}}"


def _format_column_letters(index: int) -> str:
    """Convert the zero-based column `index` to spreadsheet letters: A, ..., Z, AA, ..."""
    return (_format_column_letters(index // 26 - 1) if index >= 26 else "") + chr(
        ord("A") + index % 26
    )
