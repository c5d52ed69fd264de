"""One check: its message and its remedy."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.fit_analysis import FitAnalysis, analyze_fit
from regress_gui.core.analysis.groups import exclude_readings
from regress_gui.core.analysis.series import Series
from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.diagnostics.check import Check, CheckKind
from regress_gui.core.document import row_edits
from regress_gui.core.document.fits import has_several_responses
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.results import summary
from regress_gui.present.results.equation import format_equation
from regress_gui.ui.commands import row_commands
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.appearance import get_current_theme
from regress_gui.ui.widgets.labels import LinkButton, PlainLabel
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row

_POINT_CHECKS = CheckKind.OUTLIER, CheckKind.LEVERAGE
_HOVER_AND_FOCUS_EVENTS = (
    QEvent.Type.Enter,
    QEvent.Type.Leave,
    QEvent.Type.FocusIn,
    QEvent.Type.FocusOut,
)


class CheckItem(QWidget):
    """`comparison_fit` is the fit without the check's rows, while the comparison is shown."""

    changed = Signal()
    """It gained or lost the mouse or the focus, or a comparison began or ended."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._source: tuple[FitAnalysis, Check] | None = None
        self._is_comparing = False
        self.rows = NO_ROWS
        self.comparison_fit: FitResult | None = None
        self.message_label, self.comparison = PlainLabel(wrap=True), PlainLabel(wrap=True)
        self.remedy_link = LinkButton(on_clicked=self._apply_remedy)
        self.select_link = LinkButton(
            tr("Select"),
            on_clicked=self._select_rows,
            tooltip=tr("Select these rows in the table and the plots."),
        )
        self.exclude_link = LinkButton(on_clicked=self._exclude_rows)
        create_column(
            self,
            self.message_label,
            create_row(None, self.remedy_link, self.select_link, Stretch(), spacing=14),
            self.comparison,
            self.exclude_link,
            margins=(11, 0, 0, 0),
            spacing=2,
        )
        self._links = self.remedy_link, self.select_link, self.exclude_link
        for widget in (self, *self._links):
            widget.installEventFilter(self)

    @property
    def is_active(self) -> bool:
        return self.underMouse() or any(link.hasFocus() for link in self._links)

    @property
    def is_about_points(self) -> bool:
        return self._source is not None and self._source[1].kind in _POINT_CHECKS

    def show_check(self, analysis: FitAnalysis, check: Check) -> None:
        self._source, self.rows = (analysis, check), np.array(check.rows, np.intp)
        self.message_label.setText(check.message)
        self.message_label.set_tone("text")
        self.select_link.setVisible(bool(check.rows))
        self.remedy_link.setVisible(check.remedy is not None)
        self.exclude_link.setText(tr("Exclude {rows}", rows=row_commands.describe_rows(self.rows)))
        for link in (self.remedy_link, self.select_link):
            link.setAccessibleDescription(check.message)
        self._set_comparing(is_comparing=False)

    def mark_stale(self) -> None:
        self.message_label.set_tone("muted")
        self._set_comparing(is_comparing=False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _HOVER_AND_FOCUS_EVENTS:
            self.changed.emit()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint a bar in the highlight colour."""
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 1, 3, self.height() - 2), get_current_theme().selection)

    def _select_rows(self) -> None:
        if self._get_current_source():
            self._workspace.select_rows(self.rows, self._workspace.model.y)

    def _exclude_rows(self) -> None:
        if source := self._get_current_source():
            (analysis, _), rows = source, self.rows
            is_per_cell = has_several_responses(self._workspace.document)
            self._workspace.apply_edit(
                tr("Exclude {rows}", rows=row_commands.describe_rows(rows)),
                lambda document: (
                    exclude_readings(document, analysis, rows)
                    if is_per_cell
                    else row_edits.set_excluded(document, rows, is_excluded=True)
                ),
                copied_rows=row_commands.estimate_copied_rows(self._workspace, rows),
            )

    def _get_current_source(self) -> tuple[FitAnalysis, Check] | None:
        """Return the analysis and the check; None if they are of an earlier document."""
        is_current = self._source and self._source[0].document is self._workspace.document
        return self._source if is_current else None

    def _apply_remedy(self) -> None:
        if (source := self._get_current_source()) is None:
            return
        remedy = source[1].remedy
        if remedy and remedy.changes:
            self._workspace.update_models(remedy.label, partial(replace, **remedy.changes))
        elif remedy and (value := remedy.missing_value) is not None:
            y = self._workspace.model.y
            self._workspace.apply_edit(
                remedy.label,
                lambda document: row_edits.mark_missing(document, y, value),
                copied_rows=len(self._workspace.document.table),
            )
        else:
            self._set_comparing(is_comparing=not self._is_comparing)
            self.changed.emit()

    def _set_comparing(self, *, is_comparing: bool) -> None:
        if self._source is None:
            return
        (analysis, check), jobs, rows = self._source, self._workspace.jobs, self.rows
        self._is_comparing, self.comparison_fit = is_comparing, None
        self.remedy_link.setText(
            tr("Stop comparing") if is_comparing else check.remedy.label if check.remedy else ""
        )
        self.comparison.setText(tr("Updating…"))
        self.comparison.setVisible(is_comparing)
        self.exclude_link.setVisible(is_comparing)
        jobs.cancel(self)

        def fit_without_rows(progress: Progress) -> tuple[FitResult | None, str]:
            reduced_analysis = analyze_fit(
                exclude_readings(analysis.document, analysis, rows),
                analysis.spec,
                analysis,
                self._workspace.analyzer.cache,
                progress,
            )
            return _describe_comparison(
                Series.from_analysis(reduced_analysis, check.group), len(rows)
            )

        def on_success(result: tuple[FitResult | None, str]) -> None:
            self.comparison_fit, text = result
            self.comparison.setText(text)
            self.changed.emit()

        if is_comparing:
            jobs.start(self, fit_without_rows, on_success)


def _describe_comparison(series: Series, row_count: int) -> tuple[FitResult | None, str]:
    """Return the fit of `series`, which lacks `row_count` rows, and its description."""
    fit, design = series.fit, series.design
    if fit is None or design is None:
        return None, tr_plural(
            "Without it there is no line. {reason}",
            "Without them there is no line. {reason}",
            row_count,
            reason=series.error_message,
        )
    lines = [
        f"{statistic.name} = {statistic.value}"
        for statistic in summary.build_headline(series.analysis, fit)[:-1]
    ]
    if not design.model.is_line:
        lines.insert(0, format_equation(fit, design, series.analysis.table))
    return fit, "\n".join(
        [
            tr_plural("Without it (dashed):", "Without them (dashed):", row_count)
            if len(design.model.x) == 1
            else tr_plural("Without it:", "Without them:", row_count),
            *lines,
        ]
    )
