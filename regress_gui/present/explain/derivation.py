"""The derivation of a fit, shared by the Explain tab, the reports and `--explain`."""

from collections.abc import Callable

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.document.model import Weighting
from regress_gui.core.estimators.deming import DEMING
from regress_gui.core.estimators.huber import HUBER
from regress_gui.core.estimators.median_slope import PASSING_BABLOK, THEIL_SEN
from regress_gui.core.estimators.registry import Estimator, get_estimator, get_refit
from regress_gui.core.estimators.york import YORK
from regress_gui.i18n.messages import join_text, tr
from regress_gui.present.explain.context import DerivationContext
from regress_gui.present.explain.line_steps import build_line_steps
from regress_gui.present.explain.matrix_steps import build_matrix_steps
from regress_gui.present.explain.notation import Node, Step, format_subscript, parse_notation
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.results.covariance import describe_covariance

NO_POINTS = tr(
    "There are no points yet. Click the plot to add two, and the numbers will appear here."
)

_Derivation = Callable[[DerivationContext | None, bool], list[Step]]

_RELATIVE_SIGMA = tr(
    "Each σ is a percentage of the fitted y, since one taken from the measured y would favour low "
    "readings. The weights 1/σ² thus depend on the line, which is refitted until it stops changing."
)
_FIXED_SLOPE = tr(
    "With m given, the least-squares intercept is the mean of y − mx, weighted if the fit is."
)
_SEGMENTED = tr(
    "The points are split between each pair of adjacent x values, and each side gets its "
    "least-squares line. If the two lines cross between that pair, the crossing is a candidate for "
    "the breakpoint; if not, the lines are joined at the better of the two x values. The candidate "
    "with the least sum of squared residuals is the fit."
)
_WEIGHTS = {
    Weighting.SIGMA_Y: tr("1/σ², with σ the uncertainty of y as fitted"),
    Weighting.INVERSE_X: "1/x",
    Weighting.INVERSE_X_SQUARED: "1/x²",
}
_OBJECTIVES = {
    HUBER: (
        "Σρ({rᵢ}/{s})",
        tr(
            "Here r is a residual and s a robust measure of their scatter. ρ is a square for small "
            "values and a straight line for large ones, so an outlier has limited influence."
        ),
    ),
    THEIL_SEN: (
        "m = median {yⱼ − yᵢ}/{xⱼ − xᵢ}",
        tr("The intercept is then the median of y − mx."),
    ),
    PASSING_BABLOK: (
        "m = median {yⱼ − yᵢ}/{xⱼ − xᵢ}",
        tr(
            "Slopes below −1 count as the steepest, so that x and y can be exchanged. The "
            "intercept is the median of y − mx."
        ),
    ),
    DEMING: (
        "Σ{<r:(yᵢ − mxᵢ − b)>²}/{λ + m²}",
        tr("Here λ is the variance of the errors in y over that of the errors in x."),
    ),
    YORK: (
        "Σ{<r:(yᵢ − mxᵢ − b)>²}/{σ(yᵢ)² + m²σ(xᵢ)²}",
        tr("The weights depend on m, so the line is found by iteration."),
    ),
}


def build_derivation(snapshot: Snapshot, group: str = "", hide_result: bool = False) -> list[Step]:
    """Build the derivation of a straight line; with more terms, use the matrix form."""
    if snapshot.document.model.is_line:
        return _build_steps(snapshot, group, hide_result, build_line_steps)
    return build_matrix_derivation(snapshot, group, hide_result)


def build_matrix_derivation(
    snapshot: Snapshot, group: str = "", hide_result: bool = False
) -> list[Step]:
    return _build_steps(snapshot, group, hide_result, build_matrix_steps)


def describe_missing_context(snapshot: Snapshot, group: str) -> str:
    if not len(snapshot.document.table) and snapshot.design is not None:
        return NO_POINTS
    return snapshot.error_message or tr("Every row of “{group}” is excluded.", group=group)


def _build_steps(
    snapshot: Snapshot, group: str, hide_result: bool, derive: _Derivation
) -> list[Step]:
    if snapshot.design is not None and (estimator := get_estimator(snapshot.design.model)).refit:
        return [_describe_estimator(estimator)]
    if snapshot.document.model.fixed_slope is not None:
        return [Step(tr("A fixed slope"), [_FIXED_SLOPE, parse_notation("b = {Σ(yᵢ − mxᵢ)}/{n}")])]
    if snapshot.document.model.segmented:
        return [Step(tr("Two joined segments"), [_SEGMENTED])]
    if snapshot.design is not None and get_refit(snapshot.design):
        return [Step(tr("A σ that is a percentage"), [_RELATIVE_SIGMA])]
    context = DerivationContext.from_snapshot(snapshot, group)
    if context is None:
        return [Step("", [describe_missing_context(snapshot, group)]), *derive(None, hide_result)]
    return [
        Step("", [join_text(" ", filter(None, _describe_context(context)))]),
        *derive(context, hide_result),
    ]


def _describe_estimator(estimator: Estimator) -> Step:
    parts: list[str | Node] = [
        tr(
            "The steps of least squares do not describe this fit. It minimises {objective}.",
            objective=estimator.objective,
        )
    ]
    if estimator.name in _OBJECTIVES:
        objective, remark = _OBJECTIVES[estimator.name]
        parts += [parse_notation(objective), remark]
    return Step(tr("The {label} method", label=estimator.label), parts)


def _describe_context(context: DerivationContext) -> list[str]:
    """Return sentences on any error, and on what the symbols stand for."""
    model, columns = context.model, context.design.columns
    symbols = (
        ["x"] if len(model.x) == 1 else [f"x{format_subscript(k + 1)}" for k in range(len(model.x))]
    )
    is_log = [model.transform.is_log_x] * len(symbols) + [model.transform.is_log_y]
    definitions = [
        tr(
            "{symbol} is {log}“{column}”",
            symbol=symbol,
            log=tr("the natural logarithm of ") * log,
            column=columns[index].name,
        )
        for symbol, index, log in zip([*symbols, "y"], (*model.x, model.y), is_log, strict=True)
        if (log or columns[index].name != symbol) and not (symbol == "x" and columns[index].is_time)
    ]
    definitions = describe_time_origins(context.design) + definitions
    if len(definitions) > 8:
        definitions[6:-1] = [tr("and so on")]
    if model.weighting is Weighting.WEIGHTS and model.weight_column is not None:
        definitions.append(
            tr("the weight w is “{column}”", column=columns[model.weight_column].name)
        )
    elif context.is_weighted:
        definitions.append(tr("the weight w is {weights}", weights=_WEIGHTS[model.weighting]))
    constraint = tr("The fit is forced through the origin, so it has no intercept.")
    if any(context.fixed_point):
        constraint = tr(
            "Every column is measured from its value at the fixed point, so no intercept is left."
        )
    fit = context.snapshot.get_fit(context.group)[0]
    covariance = describe_covariance(context.design, fit) if fit else ""
    return [
        context.error_message,
        tr(
            "These steps give the classical standard errors. The headline's differ. {covariance}.",
            covariance=covariance,
        )
        * bool(covariance),
        tr("This is the group “{group}”.", group=context.group) * (model.group_column is not None),
        tr(
            "The blank, {blank_value:.6g}, is first subtracted from y.",
            blank_value=fit.blank.value if fit else model.blank_value,
        )
        * bool(model.blank_value),
        tr("Here {items}.", items="; ".join(definitions)) * bool(definitions),
        constraint * (not context.fit_intercept),
    ]
