"""The list of checks. Nothing changes until the user activates one of their links."""

import numpy as np
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.diagnostics.check import Check
from regress_gui.core.diagnostics.checks import run_checks
from regress_gui.i18n.messages import tr
from regress_gui.present.results.checks import describe_passed_checks
from regress_gui.ui.diagnose.check_item import CheckItem
from regress_gui.ui.diagnose.highlight import CheckHighlight
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.state.background_query import BackgroundQuery
from regress_gui.ui.widgets.labels import PlainLabel, escape_tooltip
from regress_gui.ui.widgets.layouts import create_column
from regress_gui.ui.widgets.title_row import TitleRow

_MAX_LISTED = 6
_MAX_ALWAYS_HIGHLIGHTED = 12
"""A check of a pattern, or with more rows, highlights them only on hover or focus."""


class ChecksPanel(QWidget):
    def __init__(self, canvas: Canvas, residuals: PointPlot) -> None:
        super().__init__()
        workspace = self._workspace = canvas.workspace
        self._checked_analysis: FitAnalysis | None = None
        self._item_pool: list[CheckItem] = []
        self.items: list[CheckItem] = []
        self.highlights = [CheckHighlight(plot, canvas) for plot in (canvas, residuals)]
        self.title, self.summary_label = TitleRow(tr("Checks")), PlainLabel(wrap=True)
        self._column = create_column(self, self.title, self.summary_label, spacing=8)
        self.title.hide()
        self.summary_label.hide()
        BackgroundQuery(
            self,
            workspace,
            lambda: workspace.analysis,
            run_checks,
            self._show_checks,
            self._mark_stale,
        )
        workspace.changed.connect(self._update_highlights)

    def showEvent(self, event: QShowEvent) -> None:
        self._update_highlights()

    def hideEvent(self, event: QHideEvent) -> None:
        self._update_highlights()

    def _mark_stale(self) -> None:
        self._checked_analysis = None
        self.title.set_updating(updating=True)
        self.title.setVisible(self.title.isVisible() or self._workspace.analysis.fit is not None)
        self.summary_label.set_tone("muted")
        for item in self.items:
            item.mark_stale()
        self._update_highlights()

    def _show_checks(self, analysis: FitAnalysis, checks: tuple[Check, ...]) -> None:
        self._checked_analysis = analysis
        listed, unlisted = checks[:_MAX_LISTED], checks[_MAX_LISTED:]
        while len(self._item_pool) < len(listed):
            self._item_pool.append(item := CheckItem(self._workspace))
            self._column.insertWidget(len(self._item_pool), item)
            item.changed.connect(self._update_highlights)
        self.items = self._item_pool[: len(listed)]
        for item, check in zip(self.items, listed, strict=True):
            item.show_check(analysis, check)
        for item in self._item_pool:
            item.setVisible(item in self.items)
        summary_text = (
            "" if checks or analysis.fit is None else describe_passed_checks(analysis.fit)
        )
        self.summary_label.show_text(
            tr("And {count} more, which the report lists.", count=len(unlisted))
            if unlisted
            else summary_text
        )
        self.summary_label.setToolTip(
            "".join(escape_tooltip(check.message) for check in unlisted[:20])
        )
        self.summary_label.set_tone("text")
        self.title.set_updating(updating=False)
        self.title.setVisible(bool(summary_text or checks))
        self._update_highlights()

    def _update_highlights(self) -> None:
        """Highlight the checks' rows; they stay valid during a drag, but not after renumbering."""
        checked, document = self._checked_analysis, self._workspace.document
        rows_are_valid = checked is not None and len(checked.document.table) == len(document.table)
        items = self.items if rows_are_valid and self.isVisible() else []
        highlighted = [item for item in items if item.is_active] or [
            item
            for item in items
            if item.is_about_points and len(item.rows) <= _MAX_ALWAYS_HIGHLIGHTED
        ]
        rows = np.unique(np.concatenate([NO_ROWS, *(item.rows for item in highlighted)]))
        is_current = checked is not None and checked.document is document
        lines = [item.comparison_fit for item in items if item.comparison_fit and is_current]
        for highlight in self.highlights:
            highlight.set_highlight(rows, lines)
