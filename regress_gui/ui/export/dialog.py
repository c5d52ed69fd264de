"""The dialog that exports or prints: a form beside a live preview, rendered on a worker."""

from collections.abc import Callable

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QResizeEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr
from regress_gui.ui.export.forms import ExportForm
from regress_gui.ui.export.preview import PagePreview
from regress_gui.ui.state.jobs import JobRunner
from regress_gui.ui.widgets.fields import create_dialog_buttons
from regress_gui.ui.widgets.layouts import Stretch, create_column, create_row
from regress_gui.ui.widgets.timers import create_timer
lazy from regress_gui.report.exporters import render_preview, render_print_preview

_PREVIEWING = "previewing"


class ExportDialog(QDialog):
    """`get_snapshot` is called on a worker."""

    def __init__(
        self,
        parent: QWidget,
        jobs: JobRunner,
        form: ExportForm,
        get_snapshot: Callable[[Progress], Snapshot],
    ) -> None:
        super().__init__(parent)
        is_figure = form.settings.figure_only
        if form.is_printing:
            self.setWindowTitle(tr("Print figure") if is_figure else tr("Print report"))
        else:
            self.setWindowTitle(tr("Export figure") if is_figure else tr("Export report"))
        self._jobs, self._get_snapshot = jobs, get_snapshot
        self.form, self.preview = form, PagePreview(shows_whole_page=is_figure)
        buttons = create_dialog_buttons(self)
        self.export_button = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.export_button.setText(tr("Pr&int…") if form.is_printing else tr("&Export…"))
        self.export_button.setDefault(True)
        form.setFixedWidth(
            max(44 * self.fontMetrics().averageCharWidth(), form.minimumSizeHint().width())
        )
        side = create_column(None, form, Stretch(), buttons)
        create_row(self, side, Stretch(self.preview), margins=None, spacing=14)
        size = QSize(1000, 520 if is_figure else 760)
        self.resize(size.boundedTo(self.screen().availableSize() * 0.92))
        self._debounce_timer = create_timer(self, self._render_preview)
        form.changed.connect(self._schedule_preview)
        form.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._schedule_preview()

    def done(self, result: int) -> None:
        self._debounce_timer.stop()
        self._jobs.cancel(_PREVIEWING)
        super().done(result)

    def _schedule_preview(self) -> None:
        self._debounce_timer.start(120 if self.preview.pages else 0)

    def _render_preview(self) -> None:
        settings, get_snapshot = self.form.settings, self._get_snapshot
        pixel_width = round(self.preview.page_width * self.devicePixelRatioF())
        render = render_print_preview if self.form.is_printing else render_preview

        def render_pages(progress: Progress) -> list[QImage]:
            # Images belong to no thread, and decoding a page would cost the window a frame.
            return [
                QImage.fromData(png)
                for png in render(get_snapshot(progress), settings, pixel_width, progress)
            ]

        self._jobs.start(_PREVIEWING, render_pages, self._show_pages, on_error=self._show_error)

    def _show_pages(self, pages: list[QImage]) -> None:
        self.preview.show_pages(pages)
        self.export_button.setEnabled(True)

    def _show_error(self, refusal: Refusal) -> None:
        self.preview.show_pages([], str(refusal))
        self.export_button.setEnabled(False)
