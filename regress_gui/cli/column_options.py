"""Apply the command-line options that choose a model's columns."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from regress_gui.cli import values
from regress_gui.cli.columns import ColumnResolver
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.formula_columns import find_input_columns
from regress_gui.core.document.model import ModelSpec, Sigma, Weighting
from regress_gui.core.document.options import parse_constant_sigma, parse_weighting_rule
from regress_gui.i18n.messages import tr
from regress_gui.report.content.columns import list_used_sigmas


def apply_axes(
    model: ModelSpec,
    columns: ColumnResolver,
    arguments: Namespace,
    responses: tuple[int, ...],
    all_responses: Sequence[int],
) -> ModelSpec:
    """Set x, y and group. An unspecified axis keeps its column unless another option uses it."""
    x = tuple(columns.find_numeric(text, "--x", allows_text=True) for text in arguments.x)
    y = responses[0] if responses else None
    group = (
        model.group_column
        if arguments.group is None
        else columns.find_or_add(arguments.group, "--group")
    )
    if len(set(x)) < len(x):
        raise Refusal(tr("--x names the same column twice."))
    factors = tuple(map(columns.find_factor, arguments.categorical))
    axes = x if y is None else (*x, y)
    used_columns = _list_used_columns(columns, arguments, axes)
    used_columns.update(all_responses, (factor.column for factor in factors))
    assign_unused_column = partial(_assign_unused_column, columns, used_columns)
    if not x:
        x = (
            model.x
            if used_columns.isdisjoint(model.x)
            else (assign_unused_column("--x", *model.x, model.y),)
        )
    if y is None:
        used_columns.update(x)
        y = model.y if model.y not in used_columns else assign_unused_column("--y", *model.x)
    return replace(
        model,
        x=tuple(dict.fromkeys([*x, *(f.column for f in factors)])),
        factors=factors or model.factors,
        y=y,
        group_column=group,
        replicates=responses[1:] if responses else model.replicates,
    )


def _list_used_columns(
    columns: ColumnResolver, arguments: Namespace, axes: Sequence[int]
) -> set[int | None]:
    """Return `axes`, the inputs of their formulas, and the columns of groups, weights and σ."""
    # A whole number may be meant as a constant σ, which must not move y to another column.
    sigma_texts = (t for t in (arguments.sigma_y, arguments.sigma_x) if t and not t.isdigit())
    return {
        *axes,
        *(i for k in axes for i in find_input_columns(columns.columns, k)),
        *(
            columns.find_existing(t)
            for t in (arguments.group, arguments.weights, *sigma_texts)
            if t
        ),
    }


def _assign_unused_column(
    columns: ColumnResolver, used_columns: set[int | None], option: str, *preferred: int
) -> int:
    """Return a column for `option`, and add it to `used_columns`."""
    originals = enumerate(columns.columns[: columns.original_count])
    for index in (*preferred, *(k for k, c in originals if c.column_type is ColumnType.NUMBER)):
        if index not in used_columns and (option == "--x" or not columns.columns[index].is_time):
            used_columns.add(index)
            return index
    raise Refusal(
        tr(
            "No column is left to be {role}. Name one with {option}.",
            role=option[2:],
            option=option,
        )
    )


def apply_weighting(model: ModelSpec, columns: ColumnResolver, arguments: Namespace) -> ModelSpec:
    requests = [
        (model.y, arguments.sigma_y, "--sigma-y"),
        (model.x[0], arguments.sigma_x, "--sigma-x"),
    ]
    for text in arguments.sigma:
        name, separator, amount = text.rpartition("=")
        if not separator:
            raise Refusal(tr("--sigma takes COL=SIGMA, such as T=0.02, not “{text}”.", text=text))
        requests.append((columns.find_numeric(name, "--sigma"), amount, "--sigma"))
    sigmas = tuple(
        _parse_sigma(model, columns, *request) for request in requests if request[1] is not None
    )
    if arguments.weights is not None:
        if sigmas:
            raise Refusal(tr("Give either --weights or uncertainties: they cannot be combined."))
        rule = parse_weighting_rule(arguments.weights)
        if rule is not None and columns.find_by_name(arguments.weights) is None:
            return replace(model, weighting=rule)
        weights = columns.find_numeric(arguments.weights, "--weights")
        return replace(model, weighting=Weighting.WEIGHTS, weight_column=weights)
    if not sigmas:
        return model
    model = replace(model, weighting=Weighting.SIGMA_Y, sigmas=sigmas)
    x_sigmas = list_used_sigmas(columns.columns, replace(model, y=model.x[0]))
    if x_sigmas and (len(model.x) == 1 or arguments.sigma_x is not None):
        model = replace(model, weighting=Weighting.SIGMA_XY)
    used = list_used_sigmas(columns.columns, model)
    if unused := [sigma for sigma in sigmas if sigma not in used]:
        name = columns.columns[unused[0].target_column].name
        raise Refusal(
            tr("This fit has no use for that uncertainty of “{name}”. Omit it.", name=name)
        )
    return model


def _parse_sigma(
    model: ModelSpec, columns: ColumnResolver, target_column: int, text: str, option: str
) -> Sigma:
    """Parse a σ: an integer is a column position, and a constant needs a decimal point or %."""
    amount = text.removesuffix("%")
    if columns.find_by_name(text) is None and values.is_number(amount):
        if not text.isdigit():
            return parse_constant_sigma(target_column, text, option)
        if not 1 <= int(text[:12]) <= columns.original_count or int(text) - 1 in (
            *model.x,
            model.y,
            target_column,
        ):
            raise Refusal(
                tr(
                    "{option}: {text} is the position of no column of uncertainties. "
                    "For a constant, write {text}.0",
                    option=option,
                    text=text,
                )
            )
    return Sigma(target_column, columns.find_numeric(text, option))
