"""The commands on a result, for the context menus of the result tables and of the Result list."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from regress_gui.core.document.document import Queries
from regress_gui.core.inference.factors import expand_points
from regress_gui.i18n.messages import tr
from regress_gui.present.results.quantity import Quantity, QuantityKind
from regress_gui.ui.commands.label_commands import add_show_on_figure
from regress_gui.ui.state.workspace import Workspace

_REMOVAL_LABELS = {
    QuantityKind.FORMULA: tr("Remove quantities"),
    QuantityKind.X_INTERCEPT: tr("Remove quantities"),
    QuantityKind.PREDICTION: tr("Remove predictions"),
    QuantityKind.SAMPLE: tr("Remove samples"),
}


def add_quantity_actions(
    menu: QMenu, parent: QWidget, workspace: Workspace, quantities: Sequence[Quantity]
) -> None:
    """Add the commands that apply to `quantities`, which are of one table, to `menu`."""
    add_show_on_figure(menu, workspace, quantities)
    match quantities:
        case [Quantity(QuantityKind.FORMULA, _, str(formula))]:
            menu.addAction(tr("&Unit…"), partial(_ask_unit, parent, workspace, formula))
    if can_remove(quantities):
        menu.addAction(tr("&Remove"), partial(remove_quantities, workspace, quantities))


def can_remove(quantities: Sequence[Quantity]) -> bool:
    return bool(quantities) and all(item.kind in _REMOVAL_LABELS for item in quantities)


def remove_quantities(workspace: Workspace, quantities: Sequence[Quantity]) -> None:
    """Remove the queries of `quantities`, which are of the active fit, from each selected fit."""
    active, design = workspace.active_fit.queries, workspace.analysis.design
    positions = {
        kind: {item.position for item in quantities if item.kind is kind} for kind in QuantityKind
    }
    level_count = len(expand_points([()], design)) if design else 1  # each x has a row for each
    points = {position // level_count for position in positions[QuantityKind.PREDICTION]}

    def remove_queries(queries: Queries) -> Queries:
        formulas = _drop_items(queries.formulas, active.formulas, positions[QuantityKind.FORMULA])
        return replace(
            queries,
            predict_at=_drop_items(queries.predict_at, active.predict_at, points),
            unknowns=_drop_items(queries.unknowns, active.unknowns, positions[QuantityKind.SAMPLE]),
            formulas=formulas,
            formula_units=tuple(pair for pair in queries.formula_units if pair[0] in formulas),
            x_intercept=queries.x_intercept and not positions[QuantityKind.X_INTERCEPT],
        )

    workspace.update_queries(_REMOVAL_LABELS[quantities[0].kind], remove_queries)


def set_formula_unit(queries: Queries, formula: str, unit: str) -> Queries:
    """Give `formula` the `unit`, if `queries` has it; "" removes its unit."""
    units = dict(queries.formula_units) | {formula: unit}
    pairs = ((text, units[text]) for text in queries.formulas if units.get(text))
    return replace(queries, formula_units=tuple(pairs))


def _ask_unit(parent: QWidget, workspace: Workspace, formula: str) -> None:
    unit, is_accepted = QInputDialog.getText(
        parent,
        tr("Unit"),
        tr("The unit of this quantity, such as m/s²:"),
        text=dict(workspace.active_fit.queries.formula_units).get(formula, ""),
    )
    if is_accepted:
        workspace.update_queries(
            tr("Change unit"), lambda queries: set_formula_unit(queries, formula, unit.strip())
        )


def _drop_items[T](
    items: Sequence[T], active_items: Sequence[T], indices: Collection[int]
) -> tuple[T, ...]:
    """Return `items` without those that `active_items` has at `indices`."""
    if items == active_items:
        return tuple(item for index, item in enumerate(items) if index not in indices)
    removed = {item for index, item in enumerate(active_items) if index in indices}
    return tuple(item for item in items if item not in removed)
