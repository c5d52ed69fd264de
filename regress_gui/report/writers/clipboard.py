"""Format a fit for the clipboard: as a table, an equation or a sentence."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import get_group_fits
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.column import SECONDS_PER_DAY, ColumnType, format_cell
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
from regress_gui.present.results.names import describe_responses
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
    header, values = build_results_table(snapshot)
    rows = [
        [sanitize_text(v) if isinstance(v, str) else format_local_cell(v) for v in row]
        for row in values
    ]
    text_columns = [
        k
        for k, name in enumerate(header)
        if name in (tr("Series"), tr("Group"), tr("Quantity"), tr("Unit"))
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
        f"{sanitize_text(name)}: " * bool(name)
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
        rf"{_format_latex_text(f'{name}:')} \quad " * bool(name)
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
    y_type = design.columns[design.model.y].column_type
    time_formats = {
        ColumnType.DATE: f"({{}})/{SECONDS_PER_DAY}+{_SPREADSHEET_EPOCH}",
        ColumnType.TIME: f"({{}})/{SECONDS_PER_DAY}",
    }
    y_format = time_formats.get(y_type, "{}")
    separator = ";" if get_conventions().decimal_mark == "," else ","  # between arguments
    expressions = {
        name: _format_right_hand_side(design, fit, x, _SPREADSHEET_NOTATION).replace(
            ", ", separator
        )
        for name, fit in _get_series_fits(analysis).items()
    }
    return "\n".join(
        f"{_escape_tsv_cell(sanitize_text(name))}\t" * bool(name)
        + f"={y_format.format(expression)}".replace(" ", "")
        for name, expression in expressions.items()
    )


def format_sentence(analysis: FitAnalysis) -> str:
    """Describe the method and the rounded result in a sentence suitable for a paper."""
    design, pooled_fit = analysis.require_fit()
    columns, model = design.columns, design.model
    x = ", ".join(columns[index].name for index in model.x)
    method = re.sub("^Least", "least", descriptions.describe_method(design))
    results = []
    for name, fit in _get_series_fits(analysis).items():
        *statistics, _ = summary.build_headline(analysis, fit)
        phrases = [
            *(f"{item.name} = {item.value}" for item in statistics if item.name != "r"),
            f"n = {format_integer(fit.n)}",
        ]
        if model.is_line and (slope := fit.slopes[0]).interval is not None and not fit.is_exact:
            interval_text = numbers.format_interval(slope.interval, slope.std_error)
            phrases[0] += ", " + tr(
                "{level} CI {interval}",
                level=numbers.format_percent(fit.level),
                interval=interval_text,
            )
        phrases = [phrase for phrase in phrases if not phrase.endswith(str(numbers.UNDEFINED))]
        if covariance := describe_covariance(design, fit):
            phrases.append(decapitalize_text(covariance))
        equation_text = format_equation(fit, design, analysis.table)
        results.append(
            f"{equation_text} ({'; '.join(phrases)})" + tr(" for {name}", name=name) * bool(name)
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
    text += tr(" Uncertainties are standard errors.") * ("±" in text)
    return sanitize_text(text + f" ({'; '.join(notes)}.)" * bool(notes))


def format_text(format_name: str, snapshot: Snapshot) -> str:
    """Apply one of TEXT_FORMATS to each fit of `snapshot`, after its name if there are several."""
    format_fit = TEXT_FORMATS[format_name]
    if not snapshot.has_several_fits:
        return format_fit(snapshot.get_analysis())
    labels: dict[str, Callable[[str], str]] = {
        "latex": lambda name: rf"{_format_latex_text(f'{name}:')} \quad ",
        "formula": lambda name: f"{_escape_tsv_cell(name)}\t",
    }
    format_label = labels.get(format_name, "{}: ".format)
    texts = (
        format_label(sanitize_text(name)) + format_fit(analysis)
        for name, analysis in snapshot.list_fitted()
    )
    return (" \\\\\n" if format_name == "latex" else "\n").join(texts)


TEXT_FORMATS: dict[str, Callable[[FitAnalysis], str]] = {
    "equation": format_equation_text,
    "latex": format_equation_latex,
    "formula": format_equation_formula,
    "sentence": format_sentence,
}


def _get_series_fits(analysis: FitAnalysis) -> dict[str, FitResult]:
    return get_group_fits(analysis.require_fit()[1])


def _format_variable_names(design: Design, format_name: Callable[[str], str]) -> list[str]:
    """Return the names of y and each x: "y" and "x", or column names with several predictors."""
    model = design.model
    if len(model.x) == 1:
        return ["y", "x"]
    symbols = [design.columns[model.y].quantity, *list_predictor_symbols(design)]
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
            notation.hinge.format(x[0], f"{'-+'[knot < 0]} {notation.format_number(abs(knot))}")
        )
    terms = [
        (term.estimate, notation.multiplication + factor)
        for term, factor in zip(fit.slopes, factors, strict=False)
        if term.estimate is not None
    ]
    terms = terms[::-1] if len(x) == 1 else terms
    terms += [(fit.intercept or 0.0, "")] * fit.has_intercept
    text = "".join(
        f" {'+-'[coefficient < 0]} {notation.format_number(abs(coefficient))}{factor}"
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
