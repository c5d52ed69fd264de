"""A note on the excluded rows and their effect on the fit."""

from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.progress import Progress
from regress_gui.core.regression.observations import RowStatus
from regress_gui.core.regression.unused_rows import iterate_unused_rows
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.results import summary
from regress_gui.ui.commands import row_commands
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import create_column


class ExclusionNote(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.note = PlainLabel(wrap=True)
        self.include_link = LinkButton(on_clicked=lambda: row_commands.include_all(workspace))
        create_column(self, self.note, self.include_link, margins=(0, 6, 0, 0), spacing=2)
        self.note.hide()
        self.include_link.hide()
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.analysis,
            _describe_exclusions,
            self._show_note,
            lambda: self.note.set_tone("muted"),
        )

    def _show_note(self, analysis: FitAnalysis, text: str) -> None:
        self.note.show_text(text)
        self.note.set_tone("text")
        self.include_link.setText(
            tr("Include it") if _count_excluded(analysis) == 1 else tr("Include all")
        )
        self.include_link.setVisible(bool(text))


def _count_excluded(analysis: FitAnalysis) -> int:
    return analysis.statistics.statuses[RowStatus.EXCLUDED] if analysis.statistics else 0


def _describe_exclusions(analysis: FitAnalysis, _progress: Progress) -> str:
    if not (count := _count_excluded(analysis)):
        return ""
    text = tr_plural("{count:,} row is excluded.", "{count:,} rows are excluded.", count)
    if count == 1:
        row = next(iterate_unused_rows(analysis.table, analysis.model, [RowStatus.EXCLUDED]))
        text = (
            tr("Row {row} is excluded (“{reason}”).", row=row.row + 1, reason=row.reason)
            if row.reason
            else tr("Row {row} is excluded.", row=row.row + 1)
        )
    fit = analysis.fit_with_excluded
    if (
        fit is not None
        and not fit.groups
        and (statistics := summary.build_headline(analysis, fit))[1:]
    ):
        non_breaking = f"{statistics[0].name} = {statistics[0].value}".replace(
            " ", "\N{NO-BREAK SPACE}", 4
        )
        text += " " + tr_plural(
            "With it, {result}.", "With them, {result}.", count, result=non_breaking
        )
    return text
