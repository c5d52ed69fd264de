"""Format the fitted equation, with enough digits to reproduce the drawn line."""

import math
import re
from dataclasses import replace

from regress_gui.core.data.table import Table
from regress_gui.core.document.model import LINE, Transform
from regress_gui.core.inference.segments import list_segments
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_significant, format_superscript
from regress_gui.present.results.names import get_response_column

# The rounded equation stays within this fraction of the scatter, everywhere in the data.
_SCATTER_FRACTION = 0.05


def format_equation(
    fit: FitResult,
    design: Design,
    table: Table,
    *,
    uses_symbols: bool = False,
    is_multiline: bool = False,
) -> str:
    """Format as `y = 0.3885 x + 12.35`. With several x, or `uses_symbols`, use the column names."""
    model = design.model
    left, variable = "y", "x"
    if uses_symbols:
        left, variable = get_response_column(design).quantity, table.columns[model.x[0]].quantity
        variable = f"({variable})" if re.search(r"[-+*/^ ]", variable) else variable
    if segments := list_segments(fit, design):
        line_design = replace(design, model=replace(model, shape=LINE))
        first, second = (
            format_equation(line, line_design, table, uses_symbols=uses_symbols)
            for line in segments
        )
        estimate = format_significant(fit.coefficients[-1].estimate)
        values = {"first": first, "variable": variable, "estimate": estimate, "second": second}
        if is_multiline:
            return tr("{first} up to {variable} = {estimate},\nthen {second}", **values)
        return tr("{first} up to {variable} = {estimate}, then {second}", **values)
    (b, b_digits), *slopes = round_coefficients(fit, design, table)
    if len(model.x) > 1 or model.coding:
        left = get_response_column(design).quantity
        symbols = list_predictor_symbols(design)
    else:
        x = f"ln {variable}" if model.transform.is_log_x else variable
        symbols = [x + format_superscript(k) if k > 1 else x for k in range(1, model.degree + 1)]
    terms = [
        f"{format_significant(value, digits)} {symbol}"
        for (value, digits), symbol in zip(slopes, symbols, strict=True)
        if value is not None
    ]
    if len(model.x) == 1:
        terms.reverse()
    if model.transform.is_log_y and abs(b or 0) < 200:
        scale = math.exp(b or 0)
        factor = format_significant(
            scale, _count_required_digits(scale, 1 / scale, _get_term_tolerance(fit))
        )
        if model.transform is Transform.POWER:
            return f"{left} = {factor} {variable}^{format_significant(*slopes[0])}"
        return f"{left} = {factor} exp({terms[0]})"
    if fit.has_intercept:
        terms.append(format_significant(b, b_digits))
    right = " ".join([terms[0], *(f"− {t[1:]}" if t[0] == "−" else f"+ {t}" for t in terms[1:])])
    return f"{left} = exp({right})" if model.transform.is_log_y else f"{left} = {right}"


def list_predictor_symbols(design: Design) -> list[str]:
    """Return the name of each x without its unit. An indicator's brackets are no unit."""
    columns = [design.columns[index] for index in design.model.x]
    numeric_count = design.model.coding.numeric_count if design.model.coding else len(columns)
    return [
        column.quantity if k < numeric_count else column.name for k, column in enumerate(columns)
    ]


def round_coefficients(
    fit: FitResult, design: Design, table: Table
) -> list[tuple[float | None, int]]:
    """Return each coefficient's display value and required digits, the intercept first."""
    magnitudes = [1.0, *_compute_term_magnitudes(design, table)]
    tolerance = _get_term_tolerance(fit)
    negligible = {index + (not fit.has_intercept) for index in fit.negligible}
    terms: list[tuple[float | None, int]] = []
    for index, (term, term_magnitude) in enumerate(
        zip((fit.constant, *fit.slopes), magnitudes, strict=True)
    ):
        value = term.estimate
        if value is not None and index in negligible and abs(value) * term_magnitude <= tolerance:
            value = 0.0
        terms.append((value, _count_required_digits(value or 0.0, term_magnitude, tolerance)))
    return terms


def _count_required_digits(value: float, term_magnitude: float, tolerance: float) -> int:
    """Return the fewest digits, from 4, with rounding error × `term_magnitude` ≤ `tolerance`."""
    sufficient_digits = (
        d
        for d in range(4, 17)
        if abs(float(f"{value:.{d - 1}e}") - value) * term_magnitude <= tolerance
    )
    return next(sufficient_digits, 17)


def _get_term_tolerance(fit: FitResult) -> float:
    """Return the error allowed in each term."""
    return _SCATTER_FRACTION * _estimate_scatter(fit) / (len(fit.slopes) + 1)


def _estimate_scatter(fit: FitResult) -> float:
    """Return the scatter on the fit's scale; for an exact fit, a fraction of the line's range."""
    curve = (fit.classical or fit).curve
    if not fit.is_exact:
        if (
            scatter := (curve.error_scale or 0)
            * math.hypot(*curve.root[:, 0].tolist())
            * math.sqrt(fit.n)
        ):
            return scatter
        if fit.residual_sd:
            return min(fit.residual_sd, 0.1 * float(abs(curve.coefficients).max()))
    return 0.1 * (float(abs(curve.coefficients[1:]).max()) or abs(curve.offset))


def _compute_term_magnitudes(design: Design, table: Table) -> list[float]:
    """Return the largest absolute value of each term over the data."""
    model, magnitudes = design.model, []
    for index, origin, unit in zip(model.x, design.origins, design.units, strict=True):
        bounds = [(bound - origin) / unit for bound in table.get_extent(index)]
        if model.transform.is_log_x:
            bounds = [math.log(bound) if bound > 0 else 40.0 for bound in bounds]
        term_magnitude = max(map(abs, bounds))
        magnitudes += [math.prod([term_magnitude] * k) for k in range(1, model.degree + 1)]
    return magnitudes
