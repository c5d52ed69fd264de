"""Edits of a document's list of fits."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import fields, replace
from typing import Any

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document, FitSpec, Queries
from regress_gui.core.document.model import MAX_SERIES, ModelSpec
from regress_gui.i18n.messages import tr


def set_fits(
    document: Document, fits: Sequence[FitSpec], active_index: int | None = None
) -> Document:
    """Like `Document.with_fits`, but raise Refusal if there are no fits or too many."""
    if not fits:
        raise Refusal(tr("A document needs at least one fit."))
    validate_series_count(len(fits))
    return document.with_fits(fits, active_index)


def validate_series_count(count: int) -> None:
    if count > MAX_SERIES:
        raise Refusal(
            tr(
                "That makes {count:,} series, and a document holds at most {max_series:,}.",
                count=count,
                max_series=MAX_SERIES,
            )
        )


def set_responses(document: Document, columns: Sequence[int], as_replicates: bool) -> Document:
    """Fit `columns` as one response, or each by itself. A column that has fits keeps them."""
    active = document.fits[document.active_index]
    if not columns:
        raise Refusal(tr("At least one y column must stay selected."))
    if as_replicates:
        model = replace(active.model.for_response(columns[0]), replicates=tuple(columns[1:]))
        return document.with_fits([replace(active, model=model, name="")])
    fits_by_column: dict[int, list[FitSpec]] = {}
    for fit in document.fits:
        if not fit.model.replicates:
            fits_by_column.setdefault(fit.model.y, []).append(fit)
    fits = [
        fit
        for column in columns
        for fit in fits_by_column.get(column)
        or [FitSpec(active.model.for_response(column), active.queries)]
    ]
    return set_fits(document, fits, fits.index(active) if active in fits else 0)


def duplicate_fits(document: Document, indices: Collection[int]) -> Document:
    """Append a copy of each of the fits `indices`, and activate the first copy."""
    copies = [replace(document.fits[index], name="", styles=()) for index in sorted(indices)]
    return set_fits(document, [*document.fits, *copies], len(document.fits))


def delete_fits(document: Document, indices: Collection[int]) -> Document:
    fits = [fit for index, fit in enumerate(document.fits) if index not in indices]
    return set_fits(document, fits, sum(i not in indices for i in range(document.active_index)))


def update_fits(document: Document, update: Callable[[int, FitSpec], FitSpec]) -> Document:
    return document.with_fits([update(index, fit) for index, fit in enumerate(document.fits)])


def propagate_change(before: Document, after: Document, indices: Collection[int]) -> Document:
    """Repeat the change of the active fit's settings, except its y, in the fits `indices`."""
    is_same_fit = (before.other_fits, before.active_index) == (after.other_fits, after.active_index)
    if len(indices) < 2 or not is_same_fit:
        return after
    model_changes = _list_changes(before.model, after.model)
    query_changes = _list_changes(before.queries, after.queries)
    for name in ("y", "replicates"):
        model_changes.pop(name, None)
    if not (model_changes or query_changes):
        return after

    def update_fit(index: int, fit: FitSpec) -> FitSpec:
        if index not in indices or index == after.active_index:
            return fit
        model = replace(fit.model, **model_changes)
        if "sigmas" in model_changes and model.y != after.model.y:
            own = [
                s for s in fit.model.sigmas if s.target_column == model.y and s.column is not None
            ]
            shared = tuple(s for s in model.sigmas if s.target_column != model.y)
            template = replace(after.model, sigmas=(*shared, *own))
            model = replace(model, sigmas=template.for_response(model.y).sigmas)
        queries = replace(fit.queries, **query_changes) if query_changes else fit.queries
        return FitSpec(model, queries, fit.name, fit.styles)

    return update_fits(after, update_fit)


def apply_model_change(model: ModelSpec, old: ModelSpec, new: ModelSpec) -> ModelSpec:
    """Return `model` with each field in which `new` differs from `old`."""
    return replace(model, **_list_changes(old, new))


def _list_changes[T: (ModelSpec, Queries)](old: T, new: T) -> dict[str, Any]:
    values = ((f.name, getattr(old, f.name), getattr(new, f.name)) for f in fields(old))
    return {name: value for name, old_value, value in values if value != old_value}


def list_responses(document: Document) -> list[int]:
    """Return the distinct y columns of all fits, in order."""
    return list(dict.fromkeys(column for fit in document.fits for column in fit.model.responses))


def has_several_responses(document: Document) -> bool:
    return len(list_responses(document)) > 1
