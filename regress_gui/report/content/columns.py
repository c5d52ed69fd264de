"""The columns of an export: the inputs of the fit, and the columns computed from it."""

from regress_gui.core.data.block import ADDED_BY_MOUSE, MOVED_BY_MOUSE
from regress_gui.core.document.column_edits import list_condition_inputs
from regress_gui.core.document.formula_columns import Columns, get_column_formula
from regress_gui.core.document.model import ModelSpec, Sigma, Weighting
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import RowStatus
from regress_gui.i18n.messages import tr, tr_context

_STATUS_LABELS = {
    RowStatus.USED: "",
    RowStatus.EXCLUDED: tr("excluded"),
    RowStatus.OUT_OF_RANGE: tr("out of range"),
    RowStatus.FILTERED: tr("filtered out"),
    RowStatus.BLANK: tr_context("zero standard", "blank"),
}


def list_used_columns(columns: Columns, model: ModelSpec) -> list[int]:
    """Return the group, x, y, σ and weight column indices, each after its formula's inputs."""
    weights = model.weight_column if model.weighting is Weighting.WEIGHTS else None
    sigmas = (sigma.column for sigma in list_used_sigmas(columns, model))
    roots = (
        i
        for i in (
            model.group_column,
            *model.x,
            *model.responses,
            *sigmas,
            weights,
            *list_condition_inputs(model, columns),
        )
        if i is not None
    )
    return list(dict.fromkeys(i for root in roots for i in _collect_dependencies(columns, root)))


def list_used_sigmas(columns: Columns, model: ModelSpec) -> list[Sigma]:
    """Return the uncertainties that apply to the fit; the model also stores inactive ones."""
    sigma_by_column = {sigma.target_column: sigma for sigma in model.sigmas}
    pending = list(model.uncertain_columns)
    active = {}
    while pending:
        index = pending.pop(0)
        if index in sigma_by_column:
            active[index] = sigma_by_column[index]
        elif columns[index].formula:
            pending += get_column_formula(columns, index).inputs
    return list(active.values())


def get_r_squared_name(design: Design) -> str:
    return "R²" if design.fixed_point is None else tr("R² (uncentred)")


def format_row_note(status: RowStatus, flags: int, reason: str = "") -> str:
    """Describe a row's `status` and mouse-edit `flags`; return "" for an unedited, fitted row."""
    status_label = str(_STATUS_LABELS.get(status, tr("not usable")))
    mouse_edit = (
        tr("added by mouse")
        if flags & ADDED_BY_MOUSE
        else tr("moved by mouse")
        if flags & MOVED_BY_MOUSE
        else ""
    )
    phrases = (
        f"{status_label} ({reason})" if reason else status_label,
        mouse_edit,
    )
    return ", ".join(filter(None, phrases))


def _collect_dependencies(columns: Columns, index: int) -> list[int]:
    """Return `index` and the transitive inputs of its formula, in ascending order."""
    dependencies, pending = {index}, [index]
    while pending:
        if columns[current := pending.pop()].formula:
            unvisited = set(get_column_formula(columns, current).inputs) - dependencies
            dependencies |= unvisited
            pending += unvisited
    return sorted(dependencies)
