"""The Export, Print and Copy commands."""

import atexit
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from secrets import token_hex

from PySide6.QtCore import QMimeData, QObject, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from regress_gui.core.analysis.snapshot import Snapshot, analyze_document
from regress_gui.core.data.progress import Progress
from regress_gui.i18n.messages import tr
from regress_gui.present.results.names import format_title
from regress_gui.report.formats import EXPORT_FORMATS, get_export_format
from regress_gui.report.settings import ExportSettings
from regress_gui.ui.export import saved_settings
from regress_gui.ui.files.dialogs import ask_save_path
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.jobs import WriteKey
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.report.export import export_snapshot, export_table
lazy from regress_gui.report.exporters import render_figure_png
lazy from regress_gui.report.writers.clipboard import format_results_table, format_text
lazy from regress_gui.ui.export.dialog import ExportDialog
lazy from regress_gui.ui.export.forms import ExportForm, FigureForm, ReportForm
lazy from regress_gui.ui.export.printing import ask_printer, print_snapshot
lazy from regress_gui.ui.fit.table_exports import SERIES_TABLE, TableExport

_SnapshotGetter = Callable[[Progress], Snapshot]

_COPY_MENU = {
    "equation": tr("&Equation"),
    "latex": tr("Equation as &LaTeX"),
    "formula": tr("Equation as spreadsheet f&ormula"),
    "sentence": tr("&Sentence for a paper"),
}


class Exporter(QObject):
    def __init__(
        self, window: QWidget, workspace: Workspace, file_state: FileState, notice: Notice
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._file_state = file_state
        self._notice = notice
        self._reset_document_id()
        workspace.loaded.connect(self._reset_document_id)

    def fill_copy_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("&Figure"), self.copy_figure)
        menu.addAction(tr("&Results table"), self.copy_results)
        menu.addSeparator()
        for format_name, label in _COPY_MENU.items():
            menu.addAction(label, partial(self.copy_text, format_name))

    def fill_export_menu(self, menu: QMenu) -> None:
        for suffix, export_format in EXPORT_FORMATS.items():
            if not (export_format.holds_report or export_format.holds_figure):
                menu.addAction(export_format.label, partial(self.export_file, suffix))
        menu.addAction(
            tr("&Results table, a row for each series…"), partial(self.export_table, SERIES_TABLE)
        )

    def export_table(self, table: TableExport) -> None:
        """Export one of the result tables at full precision."""
        if (get_snapshot := self._create_snapshot_getter()) is None:
            return
        name = f"{Path(self._file_state.name).stem} {table.file_label}.csv"
        if path := ask_save_path(
            self._window, tr("Export results"), name, tr("CSV files (*.csv);;Workbooks (*.xlsx)")
        ):
            self._start_export(
                path,
                lambda progress: export_table(
                    get_snapshot(progress), path, table.title, table.compute_values, progress
                ),
            )

    def export_with_dialog(self, *, is_figure: bool) -> None:
        """Export the report, or only the figure if `is_figure`."""
        if (get_snapshot := self._create_snapshot_getter()) is None:
            return
        suffix = saved_settings.load_suffix(is_figure=is_figure)
        form = self._create_form(suffix, is_figure=is_figure)
        settings = self._ask_settings(form, get_snapshot)
        saved_settings.save_suffix(is_figure=is_figure, suffix=form.suffix)
        if settings is not None:
            stem = Path(self._file_state.name).stem
            name = tr("{file} figure", file=stem) if is_figure else tr("{file} report", file=stem)
            self._export_to_file(get_snapshot, name, form.suffix, settings)

    def print_pages(self, *, is_figure: bool) -> None:
        """Preview and print the report, or if `is_figure`, the figure fitted to the page."""
        if (get_snapshot := self._create_snapshot_getter()) is None:
            return
        settings = self._ask_settings(self._create_form(None, is_figure=is_figure), get_snapshot)
        if settings is None:
            return
        if (
            printer := ask_printer(self._window, self._file_state.name, settings.page_size)
        ) is None:
            return
        self._workspace.jobs.start(
            WriteKey(Path(printer.outputFileName())),
            lambda progress: print_snapshot(printer, get_snapshot(progress), settings, progress),
            lambda _: self._workspace.status_message.emit(tr("Printed.")),
            label=tr("Printing"),
        )

    def export_file(self, suffix: str) -> None:
        if (get_snapshot := self._create_snapshot_getter()) is not None:
            name = tr("{file} fit", file=Path(self._file_state.name).stem)
            self._export_to_file(get_snapshot, name, suffix, self._load_settings())

    def copy_figure(self) -> None:
        figure_settings = self._load_settings().figure

        def render_image(snapshot: Snapshot, progress: Progress) -> QImage:
            return QImage.fromData(render_figure_png(snapshot, figure_settings, progress))

        self._copy_result(tr("Copied the figure."), render_image, QMimeData.setImageData)

    def copy_results(self) -> None:
        def set_table(data: QMimeData, table: tuple[str, str]) -> None:
            data.setHtml(table[0])
            data.setText(table[1])

        self._copy_result(
            tr("Copied the results."), lambda snapshot, _: format_results_table(snapshot), set_table
        )

    def copy_text(self, format_name: str) -> None:
        confirmations = {
            "formula": tr("Copied a formula that takes x from A2."),
            "sentence": tr("Copied the sentence."),
        }
        self._copy_result(
            confirmations.get(format_name, tr("Copied the equation.")),
            lambda snapshot, _: format_text(format_name, snapshot),
            QMimeData.setText,
        )

    def _create_form(self, suffix: str | None, *, is_figure: bool) -> ExportForm:
        if is_figure:
            return FigureForm(self._load_settings(), suffix)
        default_title = format_title(self._workspace.document, self._workspace.active_fit)
        return ReportForm(self._load_settings(), suffix, default_title)

    def _ask_settings(
        self, form: ExportForm, get_snapshot: _SnapshotGetter
    ) -> ExportSettings | None:
        """Show `form` beside a preview, and save its settings; return None if it is cancelled."""
        dialog = ExportDialog(self._window, self._workspace.jobs, form, get_snapshot)
        is_accepted = dialog.exec()
        dialog.deleteLater()
        style = self._workspace.document.figure.style
        saved_settings.save_export_settings(form.settings, self._document_id, style)
        return form.settings if is_accepted else None

    def _reset_document_id(self) -> None:
        self._untitled_id = token_hex(8)

    @property
    def _document_id(self) -> str:
        """Identifies the document in the saved settings."""
        path = next(iter(self._file_state.source_paths.values()), self._file_state.project_path)
        return self._untitled_id if path is None else str(path.absolute())

    def _load_settings(self) -> ExportSettings:
        """Return the last settings, with the plot's view and the size of the figure's style."""
        view, style = self._file_state.get_view(), self._workspace.document.figure.style
        settings = saved_settings.load_export_settings(self._document_id, style)
        ranges = (view.x_range, view.y_range) if view.x_range and view.y_range else None
        figure = replace(
            settings.figure, view=ranges, active_series=self._workspace.scene.active_series.id
        )
        return replace(settings, origin=self._file_state.origin, figure=figure)

    def _create_snapshot_getter(self) -> _SnapshotGetter | None:
        """Return a function that gives a worker the document's fit, computing it if pending."""
        workspace = self._workspace
        document, latest = workspace.document, [workspace.snapshot]
        if not workspace.is_updating and not workspace.snapshot.list_fitted():
            workspace.error_reported.emit(
                tr(
                    "There is no fit yet. {error_message}",
                    error_message=workspace.analysis.error_message,
                )
            )
            return None

        def get_snapshot(progress: Progress) -> Snapshot:
            if latest[0].document is not document or latest[0].is_pending:
                latest[0] = analyze_document(
                    document, latest[0], progress, workspace.analyzer.cache
                )
            latest[0].require_fitted()
            return latest[0]

        return get_snapshot

    def _export_to_file(
        self, get_snapshot: _SnapshotGetter, name: str, suffix: str, settings: ExportSettings
    ) -> None:
        file_type = EXPORT_FORMATS[suffix].file_type
        path = ask_save_path(
            self._window, tr("Export"), f"{name}{suffix}", f"{file_type} (*{suffix})"
        )
        if path is not None:
            self._start_export(
                path,
                lambda progress: export_snapshot(get_snapshot(progress), path, settings, progress),
            )

    def _start_export(self, path: Path, export: Callable[[Progress], None]) -> None:
        def on_written(_result: None) -> None:
            open_file = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.absolute()))
            is_script = get_export_format(path).is_executable
            self._notice.show_temporary(
                tr("Exported {file}.", file=path.name),
                [] if is_script else [(tr("Open"), open_file)],
            )

        self._workspace.jobs.start(WriteKey(path), export, on_written, label=tr("Exporting"))

    def _copy_result[T](
        self,
        confirmation: str,
        compute: Callable[[Snapshot, Progress], T],
        set_data: Callable[[QMimeData, T], None],
    ) -> None:
        if (get_snapshot := self._create_snapshot_getter()) is None:
            return

        def on_success(content: T) -> None:
            set_data(data := QMimeData(), content)
            _put_on_clipboard(data)
            self._workspace.status_message.emit(confirmation)

        self._workspace.jobs.start(
            "copying",
            lambda progress: compute(get_snapshot(progress), progress),
            on_success,
            label=tr("Copying"),
        )


def _put_on_clipboard(data: QMimeData) -> None:
    QGuiApplication.clipboard().setMimeData(data)
    if QGuiApplication.platformName() in ("offscreen", "minimal"):
        # These keep the data until after Python has gone, and then crash as they free it.
        atexit.unregister(_clear_clipboard)
        atexit.register(_clear_clipboard)


def _clear_clipboard() -> None:
    if QGuiApplication.instance() is not None:
        QGuiApplication.clipboard().clear()
