"""The derivation of a fit, shared by the Explain tab, the reports and `--explain`."""

from collections.abc import Callable, Iterator
from functools import partial

from regress_gui.core.analysis.series import Series
from regress_gui.core.document.model import Weighting
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR, Estimator
from regress_gui.core.estimators.registry import get_procedure
from regress_gui.i18n.messages import join_text, tr
from regress_gui.present.explain.context import DerivationContext
from regress_gui.present.explain.line_steps import build_line_steps
from regress_gui.present.explain.matrix_steps import build_matrix_steps
from regress_gui.present.explain.notation import Step, format_subscript, parse_notation
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.results.covariance import describe_covariance

NO_POINTS = tr(
    "There are no points yet. Click the plot to add two, and the numbers will appear here."
)

_Derivation = Callable[[DerivationContext | None], list[Step]]

_WEIGHTS = {
    Weighting.SIGMA_Y: tr("1/σ², with σ the uncertainty of y as fitted"),
    Weighting.INVERSE_X: "1/x",
    Weighting.INVERSE_X_SQUARED: "1/x²",
}


def build_derivation(series: Series, *, hide_result: bool = False) -> list[Step]:
    """Build the derivation of a straight line; with more terms, use the matrix form."""
    derive = build_line_steps if series.model.is_line else build_matrix_steps
    return _build_steps(series, partial(derive, hide_result=hide_result))


def build_matrix_derivation(series: Series, *, hide_result: bool = False) -> list[Step]:
    return _build_steps(series, partial(build_matrix_steps, hide_result=hide_result))


def describe_missing_context(series: Series) -> str:
    if not len(series.analysis.table) and series.design is not None:
        return NO_POINTS
    return series.analysis.error_message or tr(
        "Every row of “{group}” is excluded.", group=series.group
    )


def _build_steps(series: Series, derive: _Derivation) -> list[Step]:
    if (
        series.design
        and (procedure := get_procedure(series.model, series.design.columns))
        is not LEAST_SQUARES_ESTIMATOR
    ):
        return [_describe_estimator(procedure)]
    if (context := DerivationContext.from_series(series)) is None:
        return [Step("", [describe_missing_context(series)]), *derive(None)]
    return [Step("", [join_text(" ", _describe_context(context))]), *derive(context)]


def _describe_estimator(estimator: Estimator) -> Step:
    formulas = [parse_notation(estimator.formula)] if estimator.formula else []
    if estimator.title:
        return Step(estimator.title, [estimator.explanation, *formulas])
    objective = tr(
        "The steps of least squares do not describe this fit. It minimises {objective}.",
        objective=estimator.objective,
    )
    title = tr("The {label} method", label=estimator.label)
    return Step(title, [objective, *formulas, estimator.explanation])


def _describe_context(context: DerivationContext) -> Iterator[str]:
    """Yield sentences on any error, and on what the symbols stand for."""
    model, fit = context.model, context.series.fit
    if context.series.error_message:
        yield context.series.error_message
    if covariance := fit and describe_covariance(context.design, fit):
        yield tr(
            "These steps give the classical standard errors. The headline's differ. {covariance}.",
            covariance=covariance,
        )
    if model.group_column is not None:
        yield tr("This is the group “{group}”.", group=context.series.group)
    if model.blank_value:
        yield tr(
            "The blank, {blank_value:.6g}, is first subtracted from y.",
            blank_value=fit.blank.value if fit else model.blank_value,
        )
    if definitions := _define_symbols(context):
        yield tr("Here {items}.", items="; ".join(definitions))
    if any(context.fixed_point):
        yield tr(
            "Every column is measured from its value at the fixed point, so no intercept is left."
        )
    elif not context.fit_intercept:
        yield tr("The fit is forced through the origin, so it has no intercept.")


def _define_symbols(context: DerivationContext) -> list[str]:
    model, columns = context.model, context.design.columns
    symbols = (
        ["x"] if len(model.x) == 1 else [f"x{format_subscript(k + 1)}" for k in range(len(model.x))]
    )
    is_log = [model.transform.is_log_x] * len(symbols) + [model.transform.is_log_y]
    definitions = [
        tr(
            "{symbol} is the natural logarithm of “{column}”",
            symbol=symbol,
            column=columns[index].name,
        )
        if log
        else tr("{symbol} is “{column}”", symbol=symbol, column=columns[index].name)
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
    return definitions
