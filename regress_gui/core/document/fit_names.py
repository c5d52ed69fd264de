"""Generate a name for each fit from the settings in which the fits differ."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from regress_gui.core.data.column import ColumnType, format_cell
from regress_gui.core.document.document import Document
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.markup import to_plain_text
from regress_gui.core.document.model import (
    DEFAULT_MODEL,
    LINE,
    Between,
    FixedPoint,
    ModelSpec,
    SteepestWindow,
    Weighting,
)
from regress_gui.i18n.conventions import Conventions, get_conventions, localize_number
from regress_gui.i18n.messages import Message, join_text, tr


def list_fit_names(document: Document) -> tuple[str, ...]:
    """Return a unique name for each fit: its own, or the settings in which the fits differ."""
    return _list_fit_names(document, get_conventions())


@lru_cache(maxsize=2)
def _list_fit_names(document: Document, _conventions: Conventions) -> tuple[str, ...]:
    columns, models = document.table.columns, document.models
    describers = [
        describe for get_key, describe in _NAME_PARTS if len(set(map(get_key, models))) > 1
    ]
    if len(set(map(_NAME_PARTS[0][0], models))) == len(models) or not describers:
        describers = [_NAME_PARTS[0][1]]
    counts: Counter[str] = Counter()
    names = []
    for fit, model in zip(document.fits, models, strict=True):
        name = stem = to_plain_text(fit.name) or _join_parts(
            describe(model, columns) for describe in describers
        )
        while name in counts:
            counts[stem] += 1
            name = stem + f" ({counts[stem]})"
        counts[name] = 1
        names.append(name)
    return tuple(names)


def describe_range(x_range: tuple[float, float] | None, x_type: ColumnType) -> str:
    """Describe a fit range, as in `0.5 to 9`; "" if there is none."""
    if x_range is None:
        return ""
    low, high = (_format_bound(bound, x_type) if math.isfinite(bound) else "" for bound in x_range)
    return (
        tr("{low} to {high}", low=low, high=high)
        if low and high
        else tr("from {low}", low=low)
        if low
        else tr("up to {high}", high=high)
    )


def _format_bound(bound: float, column_type: ColumnType) -> str:
    text = format_cell(bound, column_type)
    return Message(lambda: localize_number(text)) if column_type is ColumnType.NUMBER else text


def _join_parts(parts: Iterable[str]) -> str:
    """Join `parts` so that an export can render them in another language."""
    texts = list(filter(None, parts)) or [tr("line")]
    return texts[0] if len(texts) == 1 else join_text(", ", texts)


def _describe_method(model: ModelSpec, _columns: Columns) -> str:
    """Name the method. All but the default one are named after their authors."""
    return tr("least squares") if model.method == DEFAULT_MODEL.method else model.method.title()


def _describe_weighting(model: ModelSpec, _columns: Columns) -> str:
    if model.weighting is Weighting.NONE:
        return tr("unweighted")
    return tr("weighted ({weighting})", weighting=model.weighting)


def _describe_shape(model: ModelSpec, _columns: Columns) -> str:
    parts = []
    if model.has_breakpoint:
        parts.append(tr("two segments"))
    elif model.shape != LINE:
        parts.append(
            tr("degree {degree}", degree=model.degree)
            if model.degree != 1
            else model.transform.label
        )
    if model.interaction:
        parts.append(tr("interaction"))
    if model.constraint:
        parts.append(tr("fixed point") if model.has_free_slope else tr("fixed slope"))
    return _join_parts(parts)


def _describe_rows(model: ModelSpec, columns: Columns) -> str:
    if isinstance(model.fit_range, SteepestWindow):
        return tr("steepest {steepest}", steepest=model.fit_range.size)
    return describe_range(model.x_range, columns[model.x[0]].column_type) or tr("all x")


def _join_names(indices: Sequence[int], columns: Columns) -> str:
    return " + ".join(columns[index].name for index in indices)


_NAME_PARTS: list[tuple[Callable[[ModelSpec], object], Callable[[ModelSpec, Columns], str]]] = [
    (lambda m: m.responses, lambda m, columns: _join_names(m.responses, columns)),
    (lambda m: m.x, lambda m, columns: tr("on {x}", x=_join_names(m.x, columns))),
    (lambda m: isinstance(m.fit_range, SteepestWindow | Between) and m.fit_range, _describe_rows),
    (
        lambda m: (m.shape, FixedPoint if m.fixed_point else m.constraint, m.interaction),
        _describe_shape,
    ),
    (lambda m: m.where, lambda m, _: m.where or tr("all rows")),
    (lambda m: m.method, _describe_method),
    (lambda m: m.weighting, _describe_weighting),
]
