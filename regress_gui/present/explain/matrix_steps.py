"""Least squares in matrix form, which covers any number of terms."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from regress_gui.i18n.messages import tr
from regress_gui.present.explain.context import DerivationContext, DesignRow
from regress_gui.present.explain.decimal_sums import SUM_DIGITS
from regress_gui.present.explain.line_steps import HIDDEN_MESSAGE
from regress_gui.present.explain.matrix_solution import (
    Entries,
    MatrixSolution,
    abbreviate_indices,
    solve_matrix_form,
)
from regress_gui.present.explain.notation import (
    Node,
    Step,
    Term,
    format_matrix,
    format_subscript,
    number_steps,
    parse_notation,
)
from regress_gui.present.explain.rounding import RoundedValue, get_relation
from regress_gui.present.formatting.numbers import format_superscript
from regress_gui.present.results.descriptions import describe_dependence

_MAX_ROWS = 6
_TOO_LONG = tr(
    "These matrices are too large to compute by hand, so they are abbreviated here. "
    "The solution comes from the exact sums."
)
_MAX_REPEATED_WIDTH = 30  # characters in a row of the inverse

_Parts = list[str | Node]


def build_matrix_steps(context: DerivationContext | None, *, hide_result: bool) -> list[Step]:
    """Build the steps, in symbols alone if `context` is None. `hide_result` omits the solution."""
    w = "W" if context and context.is_weighted else ""
    gram, moments = f"Xᵀ{w}X", f"Xᵀ{w}Y"
    data: _Parts = [_describe_matrices(context)]
    normal: _Parts = [
        tr(
            "At the minimum the gradient is zero. That gives the normal equations, one for each "
            "coefficient."
        ),
        parse_notation(f"{gram}A = {moments}"),
    ]
    solution: _Parts = [
        tr("Multiply both sides by the inverse."),
        parse_notation(f"A = ({gram})⁻¹{moments}"),
    ]
    steps = [
        Step(tr("Stack the data"), data, Term.POINTS),
        Step(tr("Define the residuals"), _explain_residuals(w, gram, moments), Term.SSE),
        Step(tr("Set the gradient to zero"), normal, Term.RESIDUALS),
    ]
    if context is not None:
        matrix_solution = solve_matrix_form(context)
        data += _explain_data(context)
        normal += [
            tr("The two products hold nothing but sums over the rows."),
            *_explain_products(context.columns, matrix_solution.sums, gram, moments),
        ]
        if context.fit is None or context.fit.dropped:
            singular = _explain_singular_case(context, matrix_solution.sums, gram, moments)
            steps.append(Step(tr("There is no inverse"), singular, Term.POINTS))
        if context.fit is not None:
            solution += (
                [HIDDEN_MESSAGE]
                if hide_result
                else _explain_solution(context, matrix_solution, gram, moments)
            )
    if context is None or context.fit is not None:
        steps.append(Step(tr("Solve"), solution, Term.LINE))
    return number_steps(steps)


def _explain_residuals(w: str, gram: str, moments: str) -> _Parts:
    """`w` is the symbol of the weight matrix, or "" without weights."""
    residuals = "<r:(Y − XA)>"
    return [
        tr(
            "XA holds the fitted values, so Y − XA holds the residuals. Times its "
            "own transpose, it gives their weighted sum of squares."
        )
        if w
        else tr(
            "XA holds the fitted values, so Y − XA holds the residuals. Times its "
            "own transpose, it gives their sum of squares."
        ),
        parse_notation(f"RSS(A) = {residuals}ᵀ{w}{residuals} = Yᵀ{w}Y − 2Aᵀ{moments} + Aᵀ{gram}A"),
        tr("Its gradient holds the derivative for each coefficient."),
        parse_notation(f"∇RSS = −2{moments} + 2{gram}A"),
    ]


def _describe_matrices(context: DerivationContext | None) -> str:
    if context is None or context.model.is_line:
        columns = tr("the x values")
    elif context.model.degree > 1:
        columns = tr(
            "each power of x up to x{degree}", degree=format_superscript(context.model.degree)
        )
    else:
        columns = tr("a column for each x")
    if context is None or context.fit_intercept:
        columns = tr("a column of ones for the intercept, then {columns}", columns=columns)
    text = tr(
        "X has a row for each point: {columns}. Y holds the y values, and A the "
        "coefficients to find.",
        columns=columns,
    )
    if context and context.is_weighted:
        text += tr(" W has the weights down its diagonal.")
    return text


def _format_with_ellipses[T](
    rows: Sequence[T | None], columns: Sequence[int], get_entry: Callable[[T, int], object]
) -> str:
    """Format a matrix with its `columns` abbreviated, and an ellipsis for a row that is None."""

    def format_entry(row: T | None, k: int | None) -> str:
        if row is None or k is None:
            return "⋱" if row is k else "⋮" if row is None else "⋯"
        return str(get_entry(row, k))

    return format_matrix(
        [[format_entry(row, k) for k in abbreviate_indices(columns)] for row in rows]
    )


def _format_unknowns(context: DerivationContext, indices: Sequence[int]) -> str:
    return _format_with_ellipses(
        abbreviate_indices(indices),
        [0],
        lambda j, _: "bm"[j] if context.model.is_line else f"a{format_subscript(j)}",
    )


def _explain_data(context: DerivationContext) -> _Parts:
    rows = context.list_rows(_MAX_ROWS)

    def format_data_entry(row: DesignRow, k: int) -> str:
        keep_all_digits = context.decimal_sums.is_short_decimal[k, k]
        value = RoundedValue.from_fraction(row.z[k], SUM_DIGITS, keep_all_digits=keep_all_digits)
        return f"<{row.index}:{value}>"

    design_matrix, values = (
        _format_with_ellipses(rows, columns, format_data_entry)
        for columns in (context.columns, [-1])
    )
    parts = [
        f"X = {design_matrix}",
        f"Y = {values}",
        f"A = {_format_unknowns(context, context.columns)}",
    ]
    if context.is_weighted:
        diagonal = _format_with_ellipses(
            rows, [0], lambda row, _: RoundedValue.from_fraction(row.weight, SUM_DIGITS)
        )
        parts.append(f"diag W = {diagonal}")
    return [parse_notation("  ".join(parts))]


def _format_entries(entries: Entries, rows: Sequence[int], columns: Sequence[int]) -> str:
    return _format_with_ellipses(abbreviate_indices(rows), columns, lambda j, k: entries[j, k])


def _list_entries(
    entries: Entries, rows: Sequence[int], columns: Sequence[int]
) -> list[RoundedValue]:
    return [value for (j, k), value in entries.items() if j in rows and k in columns]


def _explain_products(indices: Sequence[int], sums: Entries, gram: str, moments: str) -> _Parts:
    return [
        parse_notation(
            f"{name} {get_relation(*_list_entries(sums, indices, columns))} "
            f"{_format_entries(sums, indices, columns)}"
        )
        for name, columns in ((gram, indices), (moments, [-1]))
    ]


def _explain_singular_case(
    context: DerivationContext, sums: Entries, gram: str, moments: str
) -> _Parts:
    parts: _Parts = [
        tr(
            "One column of X is zero or can be made from the others, and so the same "
            "goes for {gram}. It is singular: many different A fit equally well.",
            gram=gram,
        ),
        parse_notation(f"det({gram}) = 0"),
    ]
    if context.fit is None:
        return [*parts, context.series.error_message]
    return [
        *parts,
        *map(describe_dependence, context.fit.dropped),
        tr("The columns that remain give the same fitted values, and these products."),
        *_explain_products(context.retained_columns, sums, gram, moments),
    ]


def _explain_solution(
    context: DerivationContext, matrix_solution: MatrixSolution, gram: str, moments: str
) -> _Parts:
    included, sums, adjugate = context.retained_columns, matrix_solution.sums, ""
    inverse = _format_entries(matrix_solution.inverse, included, included)
    relation = get_relation(*matrix_solution.inverse.values())
    if (
        matrix_solution.is_reproducible
        and len(included) == 2
        and all(value.is_exact for value in _list_entries(sums, included, included))
    ):
        (a, b), (_, d) = ([sums[j, k] for k in included] for j in included)
        minus_b = str(replace(b, value=-b.value))
        swapped = format_matrix([[str(d), minus_b], [minus_b, str(a)]])
        adjugate = f" = {{1}}/{{{a.factor_text} × {d.factor_text} − {b.factor_text}²}} {swapped}"
    inputs = [*matrix_solution.inverse.values(), *_list_entries(sums, included, [-1])]
    product = f"= ({gram})⁻¹{moments}"
    if matrix_solution.is_reproducible and len(inverse) <= _MAX_REPEATED_WIDTH * len(included):
        product = f"{get_relation(*inputs)} {inverse} {_format_entries(sums, included, [-1])}"
    estimates = _format_with_ellipses(
        abbreviate_indices(included),
        [0],
        lambda j, _: (
            f"<{'bm'[j] if context.model.is_line else 'ŷ'}:{matrix_solution.estimates[j]}>"
        ),
    )
    final_relation = get_relation(*inputs, *matrix_solution.estimates.values())
    return [
        parse_notation(f"({gram})⁻¹{adjugate} {relation} {inverse}"),
        parse_notation(
            f"{_format_unknowns(context, included)} {product} {final_relation} {estimates}"
        ),
        *([] if matrix_solution.is_reproducible else [_TOO_LONG]),
    ]
