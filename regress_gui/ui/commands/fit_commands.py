"""Commands on the list of fits, from the results table, the headers or the menus."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from regress_gui.core.analysis.series import Series
from regress_gui.core.data.column import ColumnType
from regress_gui.core.data.condition import parse_condition
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.fits import (
    delete_fits,
    duplicate_fits,
    list_responses,
    set_responses,
    update_fits,
)
from regress_gui.core.document.model import Factor
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.ui.state.workspace import Workspace


def list_possible_responses(document: Document) -> list[int]:
    columns = enumerate(document.table.columns)
    return [
        i for i, c in columns if c.column_type is not ColumnType.TEXT and i not in document.model.x
    ]


def choose_responses(
    workspace: Workspace, columns: Collection[int], as_replicates: bool | None = None
) -> None:
    """Fit `columns` and select all their fits. By default, replicates stay replicates."""
    is_one_fit = (
        bool(workspace.document.model.replicates) if as_replicates is None else as_replicates
    )
    workspace.apply_edit(
        tr("Choose y"),
        lambda document: set_responses(document, sorted(columns), is_one_fit),
        on_finished=workspace.select_all_fits,
    )


def toggle_response(workspace: Workspace, column: int) -> None:
    choose_responses(workspace, {column}.symmetric_difference(list_responses(workspace.document)))


def extend_responses(workspace: Workspace, column: int) -> None:
    """Fit every numeric column from the first y to `column`."""
    low, high = sorted((list_responses(workspace.document)[0], column))
    choose_responses(
        workspace, [i for i in list_possible_responses(workspace.document) if low <= i <= high]
    )


def duplicate_selected_fits(workspace: Workspace) -> None:
    indices, first = workspace.selected_fits, len(workspace.document.fits)
    workspace.apply_edit(
        tr_plural("Duplicate {count:,} fit", "Duplicate {count:,} fits", len(indices)),
        lambda document: duplicate_fits(document, indices),
        on_finished=lambda: workspace.select_series(first, "", range(first, first + len(indices))),
    )


def delete_selected_fits(workspace: Workspace) -> None:
    indices = workspace.selected_fits
    workspace.apply_edit(
        tr_plural("Delete {count:,} fit", "Delete {count:,} fits", len(indices)),
        lambda document: delete_fits(document, indices),
        on_finished=lambda: workspace.select_series(workspace.document.active_index),
    )


def restyle_series(
    workspace: Workspace, label: str, keys: Collection[tuple[int, str]], /, **changes: Any
) -> None:
    """Apply `changes` to the SeriesStyle of each fit index and group in `keys`."""

    def restyle_fit(index: int, fit: FitSpec) -> FitSpec:
        for group in groups_by_fit.get(index, ()):
            fit = fit.with_style(replace(fit.get_style(group), **changes))
        return fit

    groups_by_fit: dict[int, list[str]] = {}
    for index, group in keys:
        groups_by_fit.setdefault(index, []).append(group)
    workspace.apply_edit(label, lambda document: update_fits(document, restyle_fit))


def rename_series(workspace: Workspace, series: Series, name: str) -> None:
    """Rename `series`; a blank `name` restores the generated one."""
    if series.group:
        restyle_series(workspace, tr("Rename series"), [series.key], label=name)
    else:
        workspace.apply_edit(
            tr("Rename series"),
            lambda document: update_fits(
                document,
                lambda index, fit: replace(fit, name=name) if index == series.fit_index else fit,
            ),
        )


def set_row_filter(workspace: Workspace, text: str) -> None:
    """Use only the rows where `text` holds; report it if it is no condition."""

    def apply_filter(document: Document) -> Document:
        if text:
            parse_condition(text, document.table.columns)
        return replace(document, model=replace(document.model, where=text))

    if text != workspace.document.model.where:
        workspace.apply_edit(tr("Filter rows"), apply_filter)


def toggle_categorical(workspace: Workspace, column: int) -> None:
    """Add `column` to the x as a categorical one, or take its values as numbers again."""
    model = workspace.document.model
    factors = tuple(factor for factor in model.factors if factor.column != column)
    if factors == model.factors or column not in model.x:
        model = replace(model, x=tuple(dict.fromkeys([*model.x, column])))
        factors = (*factors, Factor(column))
    workspace.set_model(tr("Change categories"), replace(model, factors=factors))
