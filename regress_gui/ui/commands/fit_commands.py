"""Commands on the fits, from the form, the results table, the headers or the menus."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from regress_gui.core.analysis.series import Series
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.condition import parse_condition
from regress_gui.core.data.formula import normalize_decimal_marks
from regress_gui.core.document.document import FitSpec
from regress_gui.core.document.fits import (
    delete_fits,
    duplicate_fits,
    list_responses,
    set_responses,
    update_fits,
)
from regress_gui.core.document.ids import FitId, SeriesId
from regress_gui.core.document.model import Factor, ModelSpec, select_x_column, select_y_column
from regress_gui.core.document.uncertainty_columns import find_uncertainty_columns
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.ui.state.workspace import Workspace

_WELL_NAME = re.compile(r"A?[A-Z]\d{1,2}")


def list_possible_responses(workspace: Workspace) -> list[int]:
    columns, x = enumerate(workspace.document.table.columns), workspace.model.x
    return [i for i, c in columns if c.column_type is not ColumnType.TEXT and i not in x]


def list_fittable_columns(workspace: Workspace) -> list[int]:
    """Return the columns that Fit all columns fits: a plate's wells, or else all from the first y.

    Columns of uncertainties, and the one that gives the groups, are omitted.
    """
    columns = workspace.document.table.columns
    omitted = {*find_uncertainty_columns(columns), workspace.model.group_column}
    candidates = [i for i in list_possible_responses(workspace) if i not in omitted]
    wells = [i for i in candidates if _WELL_NAME.fullmatch(columns[i].quantity)]
    first = min(list_responses(workspace.document))
    return wells if 2 * len(wells) > len(candidates) else [i for i in candidates if i >= first]


def fit_all_columns(workspace: Workspace) -> None:
    choose_responses(workspace, list_fittable_columns(workspace), as_replicates=False)


def choose_x(workspace: Workspace, index: int) -> None:
    workspace.update_models(tr("Choose x"), partial(select_x_column, index=index))


def choose_y(workspace: Workspace, index: int) -> None:
    """Set the y of the active fit alone."""
    fit_ids = {workspace.active_fit.id}
    workspace.update_models(tr("Choose y"), partial(select_y_column, index=index), fit_ids)


def choose_responses(
    workspace: Workspace, columns: Collection[int], *, as_replicates: bool | None = None
) -> None:
    """Fit `columns` and select all their fits. By default, replicates stay replicates."""
    is_one_fit = bool(workspace.model.replicates) if as_replicates is None else as_replicates
    active = workspace.series_selection.active

    def select_all_fits() -> None:
        document = workspace.document
        series_id = active._replace(fit_id=document.get_fit(active.fit_id).id)
        workspace.select_series(series_id, document.fit_indices)

    workspace.apply_edit(
        tr("Choose y"),
        lambda document: set_responses(
            document, active.fit_id, sorted(columns), as_replicates=is_one_fit
        ),
        on_finished=select_all_fits,
    )


def toggle_response(workspace: Workspace, column: int) -> None:
    choose_responses(workspace, {column}.symmetric_difference(list_responses(workspace.document)))


def extend_responses(workspace: Workspace, column: int) -> None:
    """Fit every numeric column from the first y to `column`."""
    low, high = sorted((list_responses(workspace.document)[0], column))
    choose_responses(workspace, [i for i in list_possible_responses(workspace) if low <= i <= high])


def duplicate_selected_fits(workspace: Workspace) -> None:
    fit_ids, first = workspace.series_selection.fit_ids, len(workspace.document.fits)

    def select_copies() -> None:
        copy_ids = [fit.id for fit in workspace.document.fits[first:]]
        workspace.select_series(SeriesId(copy_ids[0]), copy_ids)
        workspace.isolate_range(is_isolated=True)

    workspace.apply_edit(
        tr_plural("Duplicate {count:,} fit", "Duplicate {count:,} fits", len(fit_ids)),
        lambda document: duplicate_fits(document, fit_ids),
        on_finished=select_copies,
    )


def delete_selected_fits(workspace: Workspace) -> None:
    fit_ids = workspace.series_selection.fit_ids
    workspace.apply_edit(
        tr_plural("Delete {count:,} fit", "Delete {count:,} fits", len(fit_ids)),
        lambda document: delete_fits(document, fit_ids),
    )


def restyle_series(
    workspace: Workspace, label: str, series_ids: Collection[SeriesId], /, **changes: Any
) -> None:
    """Apply `changes` to the SeriesStyle of each of `series_ids`."""

    def restyle_fit(fit: FitSpec) -> FitSpec:
        for group in groups_by_fit[fit.id]:
            fit = fit.with_style(replace(fit.get_style(group), **changes))
        return fit

    groups_by_fit: dict[FitId, list[str]] = {}
    for fit_id, group in series_ids:
        groups_by_fit.setdefault(fit_id, []).append(group)
    workspace.apply_edit(label, lambda document: update_fits(document, groups_by_fit, restyle_fit))


def rename_series(workspace: Workspace, series: Series, name: str) -> None:
    """Rename `series`; a blank `name` restores the generated one."""
    if series.group:
        restyle_series(workspace, tr("Rename series"), [series.id], label=name)
    else:
        workspace.apply_edit(
            tr("Rename series"),
            lambda document: update_fits(document, {series.id.fit_id}, partial(replace, name=name)),
        )


def set_row_filter(workspace: Workspace, text: str) -> None:
    """Use only the rows where `text` holds; report it if it is no condition."""
    text = normalize_decimal_marks(text, (c.name for c in workspace.document.table.columns))

    def apply_filter(model: ModelSpec) -> ModelSpec:
        if text:
            parse_condition(text, workspace.document.table.columns)
        return replace(model, where=text)

    workspace.update_models(tr("Filter rows"), apply_filter)


def set_factor(model: ModelSpec, factor: Factor) -> ModelSpec:
    """Return `model` with the column of `factor` as a categorical x."""
    factors = (*(other for other in model.factors if other.column != factor.column), factor)
    return replace(model, x=tuple(dict.fromkeys([*model.x, factor.column])), factors=factors)


def is_marked_categorical(model: ModelSpec, column: int) -> bool:
    return column in model.x and any(factor.column == column for factor in model.factors)


def toggle_categorical(workspace: Workspace, column: int) -> None:
    """Add `column` to the x as a categorical one, or take its values as numbers again."""

    def remove_factor(model: ModelSpec) -> ModelSpec:
        return replace(model, factors=tuple(f for f in model.factors if f.column != column))

    is_marked = is_marked_categorical(workspace.model, column)
    change = remove_factor if is_marked else partial(set_factor, factor=Factor(column))
    workspace.update_models(tr("Change categories"), change)
