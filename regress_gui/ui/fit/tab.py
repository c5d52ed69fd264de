"""The Fit tab: the model form and the results."""

from dataclasses import replace

from PySide6.QtCore import QPoint
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QWidget

from regress_gui.i18n.messages import tr
from regress_gui.present.results import descriptions, summary
from regress_gui.ui.commands.row_commands import create_popup_menu
from regress_gui.ui.fit.exclusion_note import ExclusionNote
from regress_gui.ui.fit.model_form import ModelForm
from regress_gui.ui.fit.query_monitor import QueryMonitor
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel, create_heading
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.statistic_list import StatisticListView
lazy from regress_gui.ui.fit.quantity_commands import add_quantity_actions


class FitTab(QWidget):
    def __init__(self, workspace: Workspace, monitor: QueryMonitor, checks: QWidget) -> None:
        super().__init__()
        self._workspace, self._monitor = workspace, monitor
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
        self.statistics.menu_requested.connect(self._show_menu)
        monitor.changed.connect(self._sync_with_workspace)
        workspace.changed.connect(self._sync_with_workspace)
        self._sync_with_workspace()

    def showEvent(self, event: QShowEvent) -> None:
        self._sync_with_workspace()

    def _show_menu(self, statistic: summary.Statistic, position: QPoint) -> None:
        menu = create_popup_menu(self)
        if statistic.quantity is not None and not self._monitor.is_stale:
            add_quantity_actions(menu, self, self._workspace, [statistic.quantity])
            menu.addSeparator()
        text = f"{statistic.name} = {statistic.value}"
        menu.addAction(tr("&Copy"), lambda: QApplication.clipboard().setText(text))
        menu.popup(position)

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
        derived = results.derived_statistics if (results := self._monitor.results) else []
        self.statistics.show_statistics(
            [*derived, *statistics],
            is_stale=workspace.is_updating or (bool(derived) and self._monitor.is_stale),
        )
        if not workspace.analysis.is_pending:  # or the checks below would jump on each edit
            self.remarks.setText("\n".join(remarks))
            self.remarks.setVisible(bool(remarks))
            self.classical_link.setVisible(fit is not None and fit.classical is not None)
