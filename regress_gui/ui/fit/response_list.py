"""The list of y columns, each fitted by itself or all as replicates."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from regress_gui.core.document.fits import list_responses
from regress_gui.i18n.messages import tr
from regress_gui.ui.commands.fit_commands import (
    choose_responses,
    extend_responses,
    list_possible_responses,
)
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton


class ResponseList(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: list[tuple[str, int]] = []
        self._ticked: set[int] = set()
        self.columns = QListWidget()
        self.columns.setAccessibleName(tr("y columns"))
        self.columns.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.columns.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.all_link = LinkButton(tr("All"))
        self.all_link.setToolTip(tr("Tick every column from the first ticked one to the last."))
        self.replicates, self.means = (
            QCheckBox(tr("Replicates of one y")),
            QCheckBox(tr("Draw mean ± SD")),
        )
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        for widget in (self.columns, self.all_link, self.replicates, self.means):
            column.addWidget(widget)
        self.columns.itemChanged.connect(self._on_toggled, Qt.ConnectionType.QueuedConnection)
        self.all_link.clicked.connect(
            lambda: extend_responses(workspace, len(workspace.document.table.columns))
        )
        self.replicates.clicked.connect(
            lambda is_checked: choose_responses(
                workspace, list_responses(workspace.document), as_replicates=is_checked
            )
        )
        self.means.clicked.connect(
            lambda is_checked: workspace.set_figure(
                tr("Change markers"), replace(workspace.document.figure, shows_means=is_checked)
            )
        )

    def sync_with_workspace(self) -> None:
        document = self._workspace.document
        options = [
            (document.table.columns[i].name, i) for i in list_possible_responses(self._workspace)
        ]
        responses = set(list_responses(document))
        if (options, responses) != (self._listed, self._ticked):
            self._list_columns(options, responses)
        self.replicates.setEnabled(len(responses) > 1)
        self.replicates.setChecked(bool(self._workspace.model.replicates))
        self.means.setVisible(bool(self._workspace.model.replicates))
        self.means.setChecked(document.figure.shows_means)

    def _list_columns(self, options: list[tuple[str, int]], responses: set[int]) -> None:
        with QSignalBlocker(self.columns):
            if options != self._listed:
                self.columns.clear()
                self.columns.addItems([name for name, _ in options])
            for row, (_, index) in enumerate(options):
                self.columns.item(row).setCheckState(
                    Qt.CheckState.Checked if index in responses else Qt.CheckState.Unchecked
                )
        self._listed, self._ticked = options, responses
        self.columns.setFixedHeight(
            max(self.columns.sizeHintForRow(0), 1) * min(len(options), 5) + 6
        )

    def _on_toggled(self, _item: QListWidgetItem) -> None:
        self._ticked = {
            index
            for row, (_, index) in enumerate(self._listed)
            if self.columns.item(row).checkState() == Qt.CheckState.Checked
        }
        choose_responses(self._workspace, self._ticked)
        self.sync_with_workspace()
