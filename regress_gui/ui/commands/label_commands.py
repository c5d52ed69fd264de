"""The menu entry that shows results on the figure."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from regress_gui.core.document.figure import FigureLabel, LabelSubject, SubjectType
from regress_gui.core.document.labels import add_labels, list_labels, set_labels
from regress_gui.core.inference.factors import decode_point
from regress_gui.i18n.messages import tr
from regress_gui.present.results.quantity import Quantity, QuantityKind
from regress_gui.ui.state.workspace import Workspace


def add_show_on_figure(menu: QMenu, workspace: Workspace, quantities: Sequence[Quantity]) -> None:
    """Add an entry that labels `quantities`, or removes their labels if each has one."""
    subjects = [s for quantity in quantities if (s := _to_subject(workspace, quantity))]
    if not subjects:
        return
    labels = list_labels(workspace.document)
    labelled = {label.subject for label in labels}
    missing = [FigureLabel(subject=s) for s in dict.fromkeys(subjects) if s not in labelled]

    def toggle_labels() -> None:
        if missing:
            workspace.apply_edit(tr("Add label"), partial(add_labels, labels=missing))
        else:
            others = [label for label in labels if label.subject not in subjects]
            workspace.apply_edit(tr("Remove label"), partial(set_labels, labels=others))

    action = menu.addAction(tr("Show on &figure"), toggle_labels)
    action.setCheckable(True)
    action.setChecked(not missing)


def _to_subject(workspace: Workspace, quantity: Quantity) -> LabelSubject | None:
    """Return `quantity` by ids in place of names and indices; None if it can have no label."""
    series, design = (workspace.series.id,), workspace.series.design
    match quantity:
        case Quantity(QuantityKind.FORMULA, _, str(formula)):
            return LabelSubject(SubjectType.FORMULA, series, formula)
        case Quantity(QuantityKind.X_INTERCEPT):
            return LabelSubject(SubjectType.X_INTERCEPT, series)
        case Quantity(QuantityKind.BREAKPOINT):
            return LabelSubject(SubjectType.BREAKPOINT, series)
        case Quantity(QuantityKind.PREDICTION, _, tuple(key)) if design:
            point = decode_point(design, list(map(float, key)))
            x = tuple(value for value in point if not isinstance(value, str))
            levels = tuple(value for value in point if isinstance(value, str))
            return LabelSubject(SubjectType.PREDICTION, series, x=x, levels=levels)
        case Quantity(QuantityKind.INTERSECTION, _, (str(first), str(second))):
            ids = {item.name: item.id for item in workspace.snapshot.series}
            return LabelSubject(SubjectType.INTERSECTION, (ids[first], ids[second]))
    return None
