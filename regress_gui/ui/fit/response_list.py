"""The list of y columns, each fitted by itself or all as replicates."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QWidget,
)

from regress_gui.core.document.fits import list_responses
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands.fit_commands import (
    choose_responses,
    extend_responses,
    list_possible_responses,
)
from regress_gui.ui.fit.column_list import ColumnList
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.fields import create_checkbox
from regress_gui.ui.widgets.labels import LinkButton
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row


class ResponseList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.columns = ColumnList(tr("y columns"), 5, self._choose_columns)
        self.all_link = LinkButton(
            tr("All"),
            on_clicked=lambda: extend_responses(workspace, len(workspace.document.table.columns)),
            tooltip=tr("Tick every column from the first ticked one to the last."),
        )
        self.replicates = create_checkbox(
            tr("Replicates of one y"),
            lambda is_checked: choose_responses(
                workspace, list_responses(workspace.document), as_replicates=is_checked
            ),
        )
        self.means = create_checkbox(
            tr("Draw mean ± SD"),
            lambda is_checked: workspace.set_figure(
                tr("Change markers"), replace(workspace.document.figure, shows_means=is_checked)
            ),
        )
        options = create_row(None, self.replicates, Stretch(), self.all_link)
        create_column(self, self.columns, options, self.means, spacing=3)

    def sync_with_workspace(self) -> None:
        document = self._workspace.document
        options = [
            (document.table.columns[i].name, i) for i in list_possible_responses(self._workspace)
        ]
        responses = set(list_responses(document))
        self.columns.set_options(options, responses)
        self.replicates.setEnabled(len(responses) > 1)
        self.replicates.setChecked(bool(self._workspace.model.replicates))
        self.means.setVisible(bool(self._workspace.model.replicates))
        self.means.setChecked(document.figure.shows_means)

    def _choose_columns(self, columns: tuple[int, ...]) -> None:
        choose_responses(self._workspace, columns)
        self.sync_with_workspace()
