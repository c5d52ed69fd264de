"""Edits of a document's fits. Each names the fits that it changes."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import partial

from regress_gui.core.data.column import ColumnId
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.figure import AxisSpec
from regress_gui.core.document.ids import FitId
from regress_gui.core.document.model import MAX_SERIES, TIME_UNITS, ModelSpec
from regress_gui.i18n.messages import tr


def set_fits(document: Document, fits: Sequence[FitSpec]) -> Document:
    """Replace the fits; raise Refusal if there are none or too many."""
    if not fits:
        raise Refusal(tr("A document needs at least one fit."))
    validate_series_count(len(fits))
    return replace(document, fits=tuple(fits))


def validate_series_count(count: int) -> None:
    if count > MAX_SERIES:
        raise Refusal(
            tr(
                "That makes {count:,} series, and a document holds at most {max_series:,}.",
                count=count,
                max_series=MAX_SERIES,
            )
        )


def update_fits(
    document: Document, fit_ids: Container[FitId], change: Callable[[FitSpec], FitSpec]
) -> Document:
    """Apply `change` to the fits `fit_ids`; return `document` itself if nothing changes."""
    fits = tuple(change(fit) if fit.id in fit_ids else fit for fit in document.fits)
    return document if fits == document.fits else replace(document, fits=fits)


def update_models(
    document: Document, fit_ids: Container[FitId], change: Callable[[ModelSpec], ModelSpec]
) -> Document:
    """Apply `change` to the model of each of `fit_ids`, which it gets with column indices.

    The predictions, labels and fit range that refer to a former x or y are reset.
    """
    table, figure = document.table, document.figure

    def change_fit(fit: FitSpec) -> FitSpec:
        nonlocal figure
        old, queries = fit.get_model(table), fit.queries
        if (model := change(old)) == old:
            return fit
        if model.x != old.x:
            queries = replace(queries, predict_at=())
            figure = replace(figure, x_label="", predictor_index=None, x_axis=AxisSpec())
            if model.x[:1] != old.x[:1] and model.x_range and model.x_range == old.x_range:
                model = replace(model, fit_range=None)
        if model.y != old.y and len(document.fits) == 1:
            figure = replace(figure, y_label="", y_axis=AxisSpec())
        return fit.with_model(model, table, queries)

    updated = update_fits(document, fit_ids, change_fit)
    return updated if figure is document.figure else replace(updated, figure=figure)


def set_responses(
    document: Document, template_id: FitId, columns: Sequence[int], *, as_replicates: bool
) -> Document:
    """Fit `columns` as one response, or each by itself, with the settings of `template_id`.

    A column that has fits keeps them.
    """
    template = document.get_fit(template_id)
    if not columns:
        raise Refusal(tr("At least one y column must stay selected."))
    first, *others = column_ids = [document.table.column_ids[index] for index in columns]
    if as_replicates:
        model = replace(template.model.for_response(first), replicates=tuple(others))
        return set_fits(document, [replace(template, model=model, name="")])
    fits_by_column: dict[ColumnId, list[FitSpec]] = {}
    for fit in document.fits:
        if not fit.model.replicates:
            fits_by_column.setdefault(fit.model.y, []).append(fit)
    fits = [
        fit
        for column in column_ids
        for fit in fits_by_column.get(column)
        or [FitSpec(template.model.for_response(column), template.queries)]
    ]
    return set_fits(document, fits)


def duplicate_fits(document: Document, fit_ids: Container[FitId]) -> Document:
    """Append a copy of each of the fits `fit_ids`."""
    copies = [FitSpec(fit.model, fit.queries) for fit in document.fits if fit.id in fit_ids]
    return set_fits(document, [*document.fits, *copies])


def delete_fits(document: Document, fit_ids: Container[FitId]) -> Document:
    return set_fits(document, [fit for fit in document.fits if fit.id not in fit_ids])


def adapt_time_unit(table: Table, model: ModelSpec) -> ModelSpec:
    """If x is a time, give the slope per the longest unit that fits three times in its span."""
    extents = [table.get_extent(i) for i in model.x if table.columns[i].is_time]
    if not extents or not (span := extents[0][1] - extents[0][0]) > 0:
        return model
    units = ("year", "day", "hour", "minute")
    return replace(model, time_unit=next((u for u in units if span >= 3 * TIME_UNITS[u]), "second"))


def adapt_time_units(document: Document) -> Document:
    return update_models(document, document.fit_indices, partial(adapt_time_unit, document.table))


def list_responses(document: Document) -> list[int]:
    """Return the distinct y columns of all fits, in order."""
    return list(dict.fromkeys(column for model in document.models for column in model.responses))


def has_several_responses(document: Document) -> bool:
    return len(list_responses(document)) > 1
