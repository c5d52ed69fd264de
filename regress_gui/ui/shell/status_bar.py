"""The status bar: a hint, job progress, and row counts."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QProgressBar, QStatusBar

from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.present.results import descriptions
from regress_gui.ui.plot.point_edits import get_add_restriction
from regress_gui.ui.state.jobs import WriteKey
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.labels import ElidedLabel, LinkButton, PlainLabel, escape_tooltip
from regress_gui.ui.widgets.timers import create_timer

_HINT = tr("Click to add a point · drag to move it · right-click to exclude or delete it")
_SELECTING = tr("Click a point to select it · right-click to exclude it · add rows in the table")
_LOCKED = tr("Data locked: the mouse adds and moves no points")
_SPACING = 64


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(sizeGripEnabled=False)
        self._workspace = workspace
        self._message = self._hint = ""
        self.hint, self.task = ElidedLabel(tone="muted"), PlainLabel()
        self.progress = QProgressBar(maximum=100)
        self.progress.setMaximumWidth(160)
        self.progress.setAccessibleName(tr("Progress"))
        self.progress.setMaximumHeight(self.fontMetrics().height())
        self.cancel_link, self.import_link, self.counts_link = (
            LinkButton(tr("Cancel"), on_clicked=lambda: self.cancel_jobs(include_writes=True)),
            LinkButton(tone="muted"),
            LinkButton(),
        )
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.hint, 1)
        for widget in (
            self.task,
            self.progress,
            self.cancel_link,
            self.import_link,
            self.counts_link,
        ):
            self.addPermanentWidget(widget)
            widget.hide()
        self._message_timer = create_timer(self, lambda: self.show_message(""), 8_000)
        self._poll_timer = create_timer(self, self._show_progress, 100, repeats=True)
        workspace.jobs.changed.connect(self._on_jobs_changed)
        workspace.status_message.connect(self.show_message)
        workspace.changed.connect(self._sync_with_workspace)
        self._sync_with_workspace()

    def show_message(self, text: str) -> None:
        """Show `text` in place of the hint until a timeout."""
        self._message = text
        if text:
            self._message_timer.start()
        self._sync_with_workspace()

    def set_hint(self, text: str) -> None:
        """Replace the default hint by `text`; "" restores it."""
        self._hint = text
        self._sync_with_workspace()

    def cancel_jobs(self, *, include_writes: bool) -> None:
        for job in self._workspace.jobs.labelled_jobs:
            if include_writes or not isinstance(job.key, WriteKey):
                self._workspace.jobs.cancel(job.key)
                self.show_message(tr("Cancelled. Nothing was changed."))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._sync_with_workspace()

    def _sync_with_workspace(self) -> None:
        workspace = self._workspace
        can_add = workspace.is_busy or not get_add_restriction(workspace)
        default_hint = _LOCKED if workspace.is_locked else _HINT if can_add else _SELECTING
        source, counts = (
            workspace.document.source,
            descriptions.describe_row_counts(workspace.analysis),
        )
        if source is not None and source.skipped:
            counts.insert(
                0,
                tr_plural("{count:,} line skipped", "{count:,} lines skipped", len(source.skipped)),
            )
        import_text = (
            tr("Read as: {description}", description=source.description)
            if source and source.description
            else ""
        )
        self._show_texts(self._hint or default_hint, import_text, " · ".join(counts))

    def _show_texts(self, hint: str, import_text: str, counts: str) -> None:
        """Show the texts whole. If they are too wide, shorten the description of the import to
        a link, or drop the last clauses of the hint.
        """
        measure = self.fontMetrics().horizontalAdvance
        clauses = [self._message] if self._message else hint.split(" · ")
        self.hint.setToolTip(escape_tooltip(" · ".join(clauses)))
        self.import_link.setToolTip(escape_tooltip(import_text))
        available_width = self.width() - measure(counts) - _SPACING
        if import_text and measure(clauses[0]) + measure(import_text) > available_width:
            import_text = tr("How it was read…")
        while clauses[1:] and measure(" · ".join(clauses)) + measure(import_text) > available_width:
            clauses.pop()
        self.hint.setText(" · ".join(clauses))
        self.hint.set_tone("text" if self._message else "muted")
        for link, text in ((self.import_link, import_text), (self.counts_link, counts)):
            link.setText(text)
            link.setVisible(bool(text))

    def _on_jobs_changed(self) -> None:
        """Poll the jobs. One that ends before the first poll is never shown."""
        if not self._workspace.jobs.labelled_jobs:
            self._poll_timer.stop()
            self._show_progress()
        elif not self._poll_timer.isActive():
            self._poll_timer.start()

    def _show_progress(self) -> None:
        jobs = self._workspace.jobs.labelled_jobs
        for widget in (self.task, self.progress, self.cancel_link):
            widget.setVisible(bool(jobs))
        if jobs:
            self.task.setText(f"{jobs[-1].label}…")
            self.progress.setMaximum(100 if jobs[-1].fraction_done else 0)
            self.progress.setValue(round(100 * jobs[-1].fraction_done))
