"""The menu entry that shows results on the figure."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QMenu

from regress_gui.core.document.figure import FigureLabel, LabelSubject
from regress_gui.core.document.labels import add_labels, list_labels, set_labels
from regress_gui.i18n.messages import tr
from regress_gui.ui.state.workspace import Workspace


def add_show_on_figure(menu: QMenu, workspace: Workspace, subjects: Sequence[LabelSubject]) -> None:
    """Add an entry that labels `subjects`, or removes their labels if each has one."""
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
