"""The Diagnose tab: plots of the residuals, and tests on them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.diagnostic_plots import DiagnosticPlots, build_diagnostic_plots
from regress_gui.present.results.checks import run_residual_tests
from regress_gui.present.results.summary import Statistic
from regress_gui.ui.diagnose.gallery import PlotGallery
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.table.view import TableView
from regress_gui.ui.widgets.fields import create_checkbox
from regress_gui.ui.widgets.labels import PlainLabel, escape_tooltip
from regress_gui.ui.widgets.layouts import Stretch, create_column
from regress_gui.ui.widgets.title_row import TitleRow

_DiagnosticResult = tuple[DiagnosticPlots, list[Statistic]] | str
"""The plots and tests, or the reason why there are none."""


class DiagnoseTab(QWidget):
    def __init__(self, table: TableView) -> None:
        super().__init__()
        self._table = table
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.error_label = PlainLabel(tone="muted", wrap=True)
        self.note = PlainLabel(tone="warning", wrap=True)
        self.title, self.tests = TitleRow(tr("Tests")), [PlainLabel(wrap=True) for _ in range(2)]
        self.influence_checkbox = create_checkbox(
            tr("Influence in the table"),
            lambda is_checked: table.show_influence(is_visible=is_checked),
            tr("Columns of leverage, studentized residual and Cook's distance."),
        )
        table.cells.modelReset.connect(self._sync_with_table)
        self._statistics = QWidget(visible=False)
        create_column(self._statistics, self.title, *self.tests, self.note, self.influence_checkbox)
        self.gallery = PlotGallery(table.workspace)
        column = create_column(
            self,
            self.error_label,
            self._statistics,
            Stretch(self.gallery),
            margins=(14, 4, 14, 10),
            spacing=12,
        )
        column.setAlignment(self.error_label, Qt.AlignmentFlag.AlignTop)
        self.gallery.hide()
        self._query = BackgroundQuery(
            self,
            table.workspace,
            lambda: table.workspace.analysis,
            _compute_diagnostics,
            self._show_result,
            self._mark_stale,
        )

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._query.recompute_result()  # hidden plots release their rows
        self._sync_with_table()

    def _sync_with_table(self) -> None:
        self.influence_checkbox.setChecked(self._table.has_influence_columns)

    def _mark_stale(self) -> None:
        self.error_label.setText(tr("Updating…"))
        self.gallery.mark_stale()
        self.title.set_updating(updating=True)
        for label in self.tests:
            label.set_tone("muted")

    def _show_result(self, _analysis: FitAnalysis, result: _DiagnosticResult) -> None:
        self.error_label.setVisible(isinstance(result, str))
        for widget in (self._statistics, self.gallery):
            widget.setVisible(not isinstance(result, str))
        if isinstance(result, str):
            self.error_label.setText(result)
            return
        diagnosis, statistics = result
        self.gallery.show_diagnosis(diagnosis)
        self.title.set_updating(updating=False)
        self.title.setVisible(bool(statistics))
        self.note.show_text(diagnosis.note)
        for index, label in enumerate(self.tests):
            label.setVisible(index < len(statistics))
        for label, statistic in zip(self.tests, statistics, strict=False):
            label.setText(f"{statistic.name} = {statistic.value}")
            label.setToolTip(escape_tooltip(statistic.description))
            label.set_tone("text")


def _compute_diagnostics(analysis: FitAnalysis, progress: Progress) -> _DiagnosticResult:
    try:
        return build_diagnostic_plots(analysis, progress), run_residual_tests(analysis, progress)
    except Refusal as refusal:
        return str(refusal)
