"""The Fit tab: the model form and the results."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from regress_gui.i18n.messages import tr
from regress_gui.present.results import descriptions, summary
from regress_gui.ui.fit.exclusion_note import ExclusionNote
from regress_gui.ui.fit.model_form import ModelForm
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel, create_heading
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.statistic_list import StatisticListView


class FitTab(QWidget):
    def __init__(self, workspace: Workspace, checks: QWidget) -> None:
        super().__init__()
        self._workspace = workspace
        self.form, self.checks = ModelForm(workspace), checks
        self.statistics, self.remarks = StatisticListView(), PlainLabel(tone="muted", wrap=True)
        self.classical_link = LinkButton(
            tr("Use classical errors"),
            on_clicked=lambda: workspace.set_option(
                tr("Use classical errors"), "covariance", "classical"
            ),
        )
        self.results = QWidget()
        create_column(
            self.results,
            create_heading(tr("Result")),
            self.statistics,
            self.remarks,
            self.classical_link,
            checks,
            ExclusionNote(workspace),
        )
        create_column(self, self.form, self.results, Stretch(), margins=(14, 12, 14, 12))
        workspace.changed.connect(self._sync_with_workspace)
        self._sync_with_workspace()

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_workspace()

    def _sync_with_workspace(self) -> None:
        if not self.isVisible():
            return
        workspace = self._workspace
        self.results.setVisible(not workspace.is_line_hidden)
        design, pooled_fit, fit = workspace.analysis.design, workspace.analysis.fit, workspace.fit
        statistics, remarks = [], [workspace.analysis.error_message]
        if design is not None and pooled_fit is not None:
            remarks = descriptions.list_remarks(
                design, replace(fit or pooled_fit, unfitted_groups=pooled_fit.unfitted_groups)
            )
            if fit is not None:
                statistics = summary.build_statistics(
                    design, replace(fit, equal_slopes=pooled_fit.equal_slopes)
                )
        self.statistics.show_statistics(statistics, is_stale=workspace.is_updating)
        if not workspace.analysis.is_pending:  # or the checks below would jump on each edit
            self.remarks.setText("\n".join(remarks))
            self.remarks.setVisible(bool(remarks))
            self.classical_link.setVisible(fit is not None and fit.classical is not None)
