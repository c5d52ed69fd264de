"""The derivation of the least-squares line, in six steps."""

import math
from dataclasses import dataclass
from fractions import Fraction

from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.explain.context import DerivationContext, DesignRow
from regress_gui.present.explain.line_solution import (
    LineSolution,
    LineSums,
    round_line_sums,
    solve_line,
)
from regress_gui.present.explain.notation import (
    Node,
    Step,
    Term,
    build_table_node,
    number_steps,
    parse_notation,
)
from regress_gui.present.explain.rounding import RoundedValue, format_result, get_relation
from regress_gui.present.formatting.numbers import format_r_squared

HIDDEN_MESSAGE = tr("The numbers appear when the best-fit line is revealed.")

_MAX_ROWS = 12

_Parts = list[str | Node]


@dataclass(frozen=True)
class _Symbols:
    """The notation, which depends on weights and on the intercept."""

    is_weighted: bool = False
    fit_intercept: bool = True

    @property
    def sigma(self) -> str:
        return "Σw" if self.is_weighted else "Σ"

    @property
    def indexed_sum(self) -> str:
        return "Σwᵢ" if self.is_weighted else "Σ"

    @property
    def n(self) -> str:
        return "(Σw)" if self.is_weighted else "n"

    @property
    def residual(self) -> str:
        return "yᵢ − mxᵢ − b" if self.fit_intercept else "yᵢ − mxᵢ"

    @property
    def numerator(self) -> str:
        s = self.sigma
        return f"{self.n}{s}xy − {s}x{s}y" if self.fit_intercept else f"{s}xy"

    @property
    def denominator(self) -> str:
        s = self.sigma
        return f"{self.n}{s}x² − ({s}x)²" if self.fit_intercept else f"{s}x²"


def build_line_steps(context: DerivationContext | None, *, hide_result: bool) -> list[Step]:
    """Build the steps, in symbols alone if `context` is None. `hide_result` omits the solution."""
    symbols = _Symbols(context.is_weighted, context.fit_intercept) if context else _Symbols()
    solution = solve_line(context, context.fit) if context and context.fit else None
    sums = solution.sums if solution else round_line_sums(context) if context else None
    visible = None if hide_result else solution
    slope = [*_explain_slope(symbols, visible), *_explain_intercept(symbols, visible)]
    if context and sums and solution is None:
        slope += _explain_singular_case(symbols, sums, context.series.error_message)
    prediction = [*_explain_prediction(visible), *_explain_r_squared(symbols, visible)]
    if hide_result and solution:
        slope.append(HIDDEN_MESSAGE)
        prediction.append(HIDDEN_MESSAGE)
    has_b = symbols.fit_intercept
    return number_steps(
        [
            Step(tr("Define the residuals"), _explain_residuals(symbols), Term.RESIDUALS),
            Step(tr("Differentiate"), _explain_derivatives(symbols), Term.SSE),
            Step(
                tr("Set the derivatives to zero") if has_b else tr("Set it to zero"),
                _explain_normal_equations(symbols, sums),
                Term.LINE,
            ),
            Step(
                tr("Add up the columns"),
                _explain_sums(context, sums) if context and sums else [tr("No rows yet.")],
                Term.POINTS,
            ),
            Step(tr("Solve for m and b") if has_b else tr("Solve for m"), slope, Term.SLOPE),
            Step(tr("Predict y, and compute R²"), prediction, Term.PREDICTION),
        ]
    )


def _explain_residuals(symbols: _Symbols) -> _Parts:
    return [
        tr(
            "A line gives a value ŷ for each x. A point's residual is how far it lies "
            "above the line."
        ),
        parse_notation("ŷ = mx + b" if symbols.fit_intercept else "ŷ = mx"),
        parse_notation(f"rᵢ = yᵢ − ŷᵢ = {symbols.residual}"),
        tr(
            "Squaring stops positive and negative residuals from cancelling. The fit "
            "minimizes the sum of squares, each counted by its weight w."
        )
        if symbols.is_weighted
        else tr(
            "Squaring stops positive and negative residuals from cancelling. The fit "
            "minimizes the sum of squares."
        ),
        parse_notation(f"SSE = {symbols.indexed_sum}<r:({symbols.residual})>²"),
    ]


def _explain_derivatives(symbols: _Symbols) -> _Parts:
    indexed_sum, residual = symbols.indexed_sum, f"<r:({symbols.residual})>"
    return [
        tr(
            "The points are fixed, so SSE depends only on m and b. By the chain rule, "
            "each square gives twice its residual, times the residual's derivative: "
            "−x for m, and −1 for b."
        )
        if symbols.fit_intercept
        else tr(
            "The points are fixed, so SSE depends only on m. By the chain rule, each "
            "square gives twice its residual, times the residual's derivative: −x."
        ),
        parse_notation(f"{{∂SSE}}/{{∂m}} = −2{indexed_sum}xᵢ{residual}"),
        *(
            [parse_notation(f"{{∂SSE}}/{{∂b}} = −2{indexed_sum}{residual}")]
            if symbols.fit_intercept
            else []
        ),
    ]


def _explain_normal_equations(symbols: _Symbols, sums: LineSums | None) -> _Parts:
    s = symbols.sigma
    if not symbols.fit_intercept:
        parts: _Parts = [
            tr(
                "SSE is a parabola in m, with zero slope at its minimum. That is the "
                "normal equation."
            ),
            parse_notation(f"m{s}x² = {s}xy"),
        ]
        numeric_equations = (
            [f"{sums.xx.factor_text}m {get_relation(sums.xx, sums.xy)} {sums.xy}"] if sums else []
        )
    else:
        parts = [
            tr(
                "At the minimum of the SSE surface, both partial derivatives are zero. "
                "Dividing by −2 and "
                "splitting the sums leaves the two normal equations."
            ),
            parse_notation(f"m{s}x² + b{s}x = {s}xy"),
            parse_notation(f"m{s}x + {'bΣw' if symbols.is_weighted else 'nb'} = {s}y"),
        ]
        rows = ((sums.xx, sums.x, sums.xy), (sums.x, sums.n, sums.y)) if sums else ()
        numeric_equations = [
            f"{a.factor_text}m + {b.factor_text}b {get_relation(a, b, c)} {c}" for a, b, c in rows
        ]
    if sums:
        parts += [tr("With the sums of the next step:"), *map(parse_notation, numeric_equations)]
    return parts


def _explain_sums(context: DerivationContext, sums: LineSums) -> _Parts:
    w = "w" if context.is_weighted else ""
    # Each column's heading, the two indices in z that it multiplies, and its total.
    columns = [(f"{w}xy", 1, 2, sums.xy), (f"{w}x²", 1, 1, sums.xx), (f"{w}y²", 2, 2, sums.yy)]
    if context.fit_intercept:
        columns = [(f"{w}x", 0, 1, sums.x), (f"{w}y", 0, 2, sums.y), *columns]
    input_columns = ["x", "y"] if context.is_weighted or not context.fit_intercept else []
    if context.is_weighted:
        columns.insert(0, ("w", 0, 0, sums.n))

    def format_row(row: DesignRow | None) -> tuple[str, list[str]]:
        if row is None:
            return "", ["⋮"] * (1 + len(input_columns) + len(columns))
        inputs = (
            RoundedValue.from_fraction(value, 6, keep_all_digits=sums.xy.is_exact)
            for value in row.z[1 : 1 + len(input_columns)]
        )
        products = (
            _round_entry(row.weight * row.z[j] * row.z[k], total) for _, j, k, total in columns
        )
        return str(row.index), list(map(str, (row.index + 1, *inputs, *products)))

    rows = context.list_rows(_MAX_ROWS)
    sentence = tr_plural(
        "All that the line needs from the {count:,} point is these sums.",
        "All that the line needs from the {count:,} points is these sums.",
        context.sums.n,
    )
    if None in rows:
        sentence += tr(" They include the rows that are not shown.")
    if not all(total.is_exact for *_, total in columns):
        sentence += tr(" Long numbers are rounded.")
    heading = ["i", *input_columns, *(name for name, *_ in columns)]
    totals = ["Σ", *[""] * len(input_columns), *(str(total) for *_, total in columns)]
    return [sentence, build_table_node([("", heading), *map(format_row, rows), ("", totals)])]


def _round_entry(value: Fraction, total: RoundedValue) -> RoundedValue:
    """Round `value` to the last digit of `total`, so that the column adds up."""
    in_full = RoundedValue.from_fraction(value, 6, keep_all_digits=total.is_exact)
    return (
        in_full
        if in_full.is_exact or total.is_exact
        else RoundedValue.from_fraction(value, exponent=total.exponent)
    )


def _explain_slope(symbols: _Symbols, solution: LineSolution | None) -> _Parts:
    general = f"m = {{{symbols.numerator}}}/{{{symbols.denominator}}}"
    text = (
        tr("Eliminating b between the two equations gives m.")
        if symbols.fit_intercept
        else tr("Dividing gives m.")
    )
    if solution is None:
        return [text, parse_notation(general)]
    sums, m, parts = solution.sums, solution.m, (solution.numerator, solution.denominator)
    quotient = (
        f"{get_relation(*parts)} {{{parts[0]}}}/{{{parts[1]}}} {get_relation(m, *parts)} <m:{m}>"
    )
    if not symbols.fit_intercept:
        return [text, parse_notation(f"{general} {quotient}")]
    n, x, y, xy = sums.n, sums.x, sums.y, sums.xy
    products = f"{n} × {xy.factor_text} − {x.factor_text} × {y.factor_text}"
    return [
        text,
        parse_notation(general),
        tr("Its numerator and denominator:"),
        parse_notation(
            f"{symbols.numerator} {get_relation(n, xy, x, y)} {products} "
            f"{format_result(parts[0], n, xy, x, y)}"
        ),
        parse_notation(
            f"{_format_denominator(symbols, sums)} {format_result(parts[1], n, sums.xx, x)}"
        ),
        parse_notation(f"m {quotient}"),
    ]


def _explain_intercept(symbols: _Symbols, solution: LineSolution | None) -> _Parts:
    if not symbols.fit_intercept:
        return _explain_fixed_point(solution) if solution else []
    formula = f"b = {{{symbols.sigma}y − m{symbols.sigma}x}}/{{{symbols.n.strip('()')}}}"
    if solution is not None:
        m, b, n, x, y = solution.m, solution.b, solution.sums.n, solution.sums.x, solution.sums.y
        formula += (
            f" {get_relation(y, m, x, n)} {{{y} − <m:{m.factor_text}> × {x.factor_text}}}/{{{n}}}"
            f" {get_relation(b, y, m, x, n)} <b:{b}>"
        )
    return [tr("The second normal equation then gives b."), parse_notation(formula)]


def _explain_fixed_point(solution: LineSolution) -> _Parts:
    m, b, (x, y) = solution.m, solution.b, solution.fixed_point
    if not (x.value or y.value):
        return []
    return [
        tr("Back in the original x and y, the line passes through the fixed point (x₀, y₀)."),
        parse_notation(
            f"b = y₀ − mx₀ {get_relation(x, y, m)} {y} − <m:{m.factor_text}> × {x.factor_text}"
            f" {get_relation(b, x, y, m)} <b:{b}>"
        ),
    ]


def _format_denominator(symbols: _Symbols, sums: LineSums) -> str:
    n, x, xx = sums.n, sums.x, sums.xx
    return (
        f"{symbols.denominator} {get_relation(n, xx, x)} {n} × {xx.factor_text} − {x.factor_text}²"
    )


def _explain_singular_case(symbols: _Symbols, sums: LineSums, refusal: str) -> _Parts:
    n, x, xx = sums.n.value, sums.x.value, sums.xx.value
    if not symbols.fit_intercept or n * xx != x * x:
        return [refusal]
    return [
        tr("Here the denominator is zero, so the two equations say the same thing and fix no m."),
        parse_notation(f"{_format_denominator(symbols, sums)} = 0"),
    ]


def _explain_prediction(solution: LineSolution | None) -> _Parts:
    if solution is None:
        return []
    m, b, x_value = solution.m, solution.b, solution.x_value
    line = f"<m:{m.factor_text}> × <at:{x_value.factor_text}> + <b:{b.factor_text}>"
    outcome = f"{get_relation(solution.predicted, m, x_value, b)} <at:{solution.predicted}>"
    return [
        tr("To predict y at x = {x_value}, put that into the line.", x_value=x_value),
        parse_notation(f"<at:ŷ> = mx + b {get_relation(m, x_value, b)} {line} {outcome}"),
    ]


def _explain_r_squared(symbols: _Symbols, solution: LineSolution | None) -> _Parts:
    s, n = symbols.sigma, symbols.n.strip("()")
    if symbols.fit_intercept:
        text = tr(
            "SST is the scatter of the y values about their mean, and SSE is what the "
            "line leaves of it. R² is the fraction that the line accounts for."
        )
        total = f"SST = {symbols.indexed_sum}<SST:(yᵢ − ȳ)>² = {s}y² − {{({s}y)²}}/{{{n}}}"
        error = f"SSE = SST − {{({symbols.numerator})²}}/{{{symbols.n}({symbols.denominator})}}"
    else:
        text = tr(
            "SST is the scatter of the y values about zero, and SSE is what the "
            "line leaves of it. R² is the fraction that the line accounts for."
        )
        total, error = f"SST = {s}y²", f"SSE = SST − {{({s}xy)²}}/{{{s}x²}}"
    r_squared = "R² = 1 − {SSE}/{SST}"
    if solution is not None:
        if solution.r_squared is None:
            return [tr("R² is undefined: y does not vary, so there is nothing to account for.")]
        sums, sst, sse = solution.sums, solution.sst, solution.sse
        numerator, denominator = solution.numerator, solution.denominator
        divisor = f"{sums.n} × {denominator.factor_text}" if symbols.fit_intercept else denominator
        if symbols.fit_intercept:
            total += (
                f" {get_relation(sums.yy, sums.y, sums.n)} {sums.yy}"
                f" − {{{sums.y.factor_text}²}}/{{{sums.n}}}"
            )
        total += f" {get_relation(sst, sums.yy, sums.y, sums.n)} <SST:{sst}>"
        inputs = sst, numerator, denominator, sums.n
        error += (
            f" {get_relation(*inputs)} {sst} − {{{numerator.factor_text}²}}/{{{divisor}}}"
            f" {get_relation(sse, *inputs)} <SSE:{sse}>"
        )
        r_squared += (
            f" {get_relation(sse, sst)} 1 − {{<SSE:{sse}>}}/{{<SST:{sst}>}}"
            f" {format_result(solution.r_squared, sse, sst)}"
        )
    formulas = map(parse_notation, (total, error, r_squared))
    return [text, *formulas, *_explain_correlation(symbols, solution)]


def _explain_correlation(symbols: _Symbols, solution: LineSolution | None) -> _Parts:
    if not symbols.fit_intercept:
        return []
    text = tr(
        "Pearson's r is the covariance of x and y over the product of their standard deviations. "
        "Its square equals 1 − SSE/SST, so it is the square root of R², with the sign of m."
    )
    formula = "r = ±√(R²)"
    if solution is not None and solution.r_squared is not None:
        sign = "−" if solution.m.value < 0 else ""
        root = math.sqrt(max(float(solution.r_squared.value), 0))
        formula += f" {'=' if root in (0, 1) else '≈'} {sign}{format_r_squared(root)}"
    return [text, parse_notation(formula)]
