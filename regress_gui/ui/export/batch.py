"""Apply to files: use the document as the template of other data files."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.snapshot import analyze_document
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.document.replacement import replace_data
from regress_gui.files.loader import get_template_options, open_document
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.report.batch import BatchOutput
from regress_gui.report.settings import DocumentOrigin, ExportSettings
from regress_gui.ui.export import saved_settings
from regress_gui.ui.export.batch_dialog import BatchDialog
from regress_gui.ui.files.dialogs import ask_open_paths, show_failures
from regress_gui.ui.state.jobs import WriteKey
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice


def apply_to_files(window: QWidget, workspace: Workspace, notice: Notice) -> None:
    """Prompt for files and outputs, and write those on a worker. The document stays as it is."""
    if not (paths := ask_open_paths(window, tr("Apply to files"))):
        return
    template = workspace.history.document
    dialog = BatchDialog(window, paths, template)
    is_accepted = dialog.exec()
    output, directory = dialog.create_output(), dialog.output_directory
    dialog.deleteLater()
    if not is_accepted:
        return
    settings = saved_settings.load_export_settings(str(directory), template.figure.style)
    figure = replace(settings.figure, active_series=SeriesId(workspace.active_fit.id))

    def on_finished(failures: list[str]) -> None:
        text = tr_plural(
            "Fitted {done:,} of {count:,} file.",
            "Fitted {done:,} of {count:,} files.",
            len(paths),
            done=len(paths) - len(failures),
        )
        open_directory = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(directory))
        notice.show_message(text, [(tr("Open folder"), open_directory)], warning=bool(failures))
        if failures:
            show_failures(window, tr("Apply to files"), text, failures)

    fit_files = partial(_fit_files, template, paths, output, replace(settings, figure=figure))
    workspace.jobs.start(WriteKey(directory), fit_files, on_finished, label=tr("Applying to files"))


def _fit_files(
    template: Document,
    paths: Sequence[Path],
    output: BatchOutput,
    settings: ExportSettings,
    progress: Progress,
) -> list[str]:
    """Write the outputs of `paths`; return the name and the cause for each file that fails."""
    failures, options = [], get_template_options(template)
    for index, path in enumerate(paths):
        file_progress = scale_progress(progress, index / len(paths), (index + 1) / len(paths))
        try:
            incoming, _, result = open_document(
                path, options, scale_progress(file_progress, 0, 0.3)
            )
            document = replace_data(template, incoming)
            snapshot = analyze_document(document, None, scale_progress(file_progress, 0.3, 0.5))
            snapshot.require_fitted()
            origin = DocumentOrigin(path, incoming, options, is_project=result is None)
            file_settings = replace(settings, origin=origin)
            output.add_file(path, snapshot, file_settings, scale_progress(file_progress, 0.5, 1))
        except Refusal as refusal:
            failures.append(
                str(refusal) if path.name in str(refusal) else f"{path.name}: {refusal}"
            )
    output.write_results()
    return failures
