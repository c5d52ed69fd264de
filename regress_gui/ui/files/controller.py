"""New, Open and Save. Unsaved changes are never discarded without confirmation."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.changes import have_same_content, have_same_values, list_csv_losses
from regress_gui.core.document.column_edits import adapt_time_unit
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.reimport import carry_over_settings
from regress_gui.files.loader import open_document, read_documents
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError, ReadOptions
from regress_gui.files.signatures import FileChangedError, FileSignature, KnownFiles, read_signature
from regress_gui.files.source import PROJECT_SUFFIX
from regress_gui.i18n.messages import tr, tr_plural
from regress_gui.report.settings import DocumentOrigin
from regress_gui.ui.files.dialogs import (
    ConflictResolution,
    ask_conflict_resolution,
    ask_open_paths,
    ask_save_path,
    ask_to_save,
)
from regress_gui.ui.files.preferences import add_recent_file, get_opens_locked
from regress_gui.ui.files.reading_notice import show_reading_notice
from regress_gui.ui.state.jobs import WriteKey
from regress_gui.ui.state.workspace import EDIT_JOB, Workspace, analyze_for_display
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.formats.csv_writer import write_csv
lazy from regress_gui.files.project.project_file import save_project
lazy from regress_gui.files.reader import ReadResult
lazy from regress_gui.ui.files.import_dialog import ImportDialog

_Button = QMessageBox.StandardButton


class FileController(QObject):
    """`project_path` is the file that Save writes; `data_path` is the file read with `options`.

    `origin` is the document as it was last opened, or saved as a project.
    """

    changed = Signal()

    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        notice: Notice,
        get_view: Callable[[], ViewState],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = workspace
        self._notice = notice
        self.get_view = get_view
        self.project_path: Path | None = None
        self.data_path: Path | None = None
        self.options = AUTOMATIC
        self.read_result: ReadResult | None = None
        self.origin: DocumentOrigin | None = None
        self.known_files = KnownFiles()
        self._saved_document: Document | None = workspace.document
        workspace.ambiguity_found.connect(self.ask_import_options)

    @property
    def name(self) -> str:
        source = self._workspace.document.source
        return (
            self.project_path.name
            if self.project_path
            else source.name
            if source
            else tr("Untitled")
        )

    @property
    def is_modified(self) -> bool:
        document, saved = self._workspace.history.document, self._saved_document
        if saved is None or not have_same_content(document, saved):
            return bool(len(document.table)) or saved is None or bool(len(saved.table))
        return self.project_path is not None and (document.fits, document.figure) != (
            saved.fits,
            saved.figure,
        )

    def confirm_unsaved_changes(self, on_confirmed: Callable[[], object]) -> None:
        """Prompt to save a modified document; call `on_confirmed` unless the user cancels."""
        if not self.is_modified:
            on_confirmed()
            return
        question = (
            tr("Save the changes to {name}?", name=self.name)
            if self.project_path is not None
            else tr(
                "Save your work as a project, {stem}{project_suffix}?",
                stem=Path(self.name).stem,
                project_suffix=PROJECT_SUFFIX,
            )
        )
        answer = ask_to_save(self._window, question)
        if answer == _Button.Save:
            self.save_document(lambda: self.confirm_unsaved_changes(on_confirmed))
        elif answer == _Button.Discard:
            on_confirmed()

    def new_document(self) -> None:
        self.confirm_unsaved_changes(
            lambda: self.load_document(lambda _: (Document(), ViewState()), is_synchronous=True)
        )

    def choose_file(self) -> None:
        if paths := ask_open_paths(self._window, tr("Open")):
            self.open_files(paths)

    def open_file(self, path: Path) -> None:
        self.confirm_unsaved_changes(lambda: self._read_file(path, AUTOMATIC))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open one file, or several as the groups of one table."""
        if len(paths) == 1:
            self.open_file(paths[0])
            return

        def read_document(progress: Progress) -> tuple[Document, ViewState]:
            first, *others = read_documents(paths, progress)
            return adapt_time_unit(combine_documents(first, others)), ViewState(locked=opens_locked)

        opens_locked = get_opens_locked()
        self.confirm_unsaved_changes(lambda: self.load_document(read_document))

    def open_picture(self, data: bytes) -> None:
        self.confirm_unsaved_changes(
            lambda: self.load_document(
                lambda progress: open_document(data, AUTOMATIC, progress)[:2]
            )
        )

    def record_arrival(self, change: Callable[[Document], Document]) -> None:
        """Apply `change`, which appends the data file's new rows, without making it an edit."""
        saved, table = self._saved_document, self._workspace.history.document.table
        is_unedited = saved is not None and (saved.table.columns, saved.table.blocks) == (
            table.columns,
            table.blocks,
        )
        self._workspace.history.apply_to_all_steps(change)
        if saved is not None and is_unedited and self.project_path is None:
            self._saved_document = replace(saved, table=self._workspace.history.document.table)
        self._workspace.show_history_document()

    def add_files(self) -> None:
        """Prompt for files, and append their rows as new groups."""
        workspace = self._workspace
        if not (paths := ask_open_paths(self._window, tr("Add files"))):
            return
        if not len(workspace.document.table):
            self.open_files(paths)
            return
        workspace.apply_edit(
            tr_plural("Add {count:,} file", "Add {count:,} files", len(paths)),
            lambda document: combine_documents(document, read_documents(paths)),
            copied_rows=sys.maxsize,
            on_finished=lambda: workspace.rows_entered.emit(
                np.arange(len(workspace.document.table))
            ),
        )

    def edit_import_options(self) -> None:
        """Prompt for import options, and read the data file again."""
        if (path := self.data_path) is not None:
            self.ask_import_options(path, None, partial(self.reload_data, path))

    def reload_data(self, path: Path, options: ReadOptions) -> None:
        """Read the data file again, keeping the settings. Edited cells need confirmation."""

        def read_file() -> None:
            self._read_file(path, options, self._workspace.history.document)

        if self.origin and have_same_values(
            self.origin.document.table, self._workspace.document.table
        ):
            read_file()
        else:
            self.confirm_unsaved_changes(read_file)

    def ask_import_options(
        self,
        source: Path | bytes,
        ambiguity: AmbiguousInputError | None,
        on_accepted: Callable[[ReadOptions], object],
    ) -> None:
        options = AUTOMATIC if ambiguity else self.options
        dialog = ImportDialog(self._window, self._workspace.jobs, source, options, ambiguity)
        selected = dialog.options if dialog.exec() else None
        dialog.deleteLater()
        if selected is not None:
            on_accepted(selected)

    def load_document(
        self,
        read_document: Callable[[Progress], tuple[Document, ViewState]],
        on_finished: Callable[[], object] = lambda: None,
        on_error: Callable[[Refusal], None] | None = None,
        is_synchronous: bool = False,
    ) -> None:
        """Replace the document on a worker. The current one stays until the new one is ready."""

        def load_and_analyze(progress: Progress) -> tuple[Snapshot, ViewState]:
            document, view = read_document(lambda fraction: progress(0.85 * fraction))
            return analyze_for_display(
                document, None, lambda fraction: progress(0.85 + 0.15 * fraction)
            ), view

        def on_success(loaded: tuple[Snapshot, ViewState]) -> None:
            self.project_path = self.data_path = None
            self._saved_document, self.origin, self.read_result = loaded[0].requested, None, None
            if self._notice.is_warning:
                self._notice.hide()
            self._workspace.load_snapshot(*loaded)
            on_finished()
            self.changed.emit()

        self._workspace.jobs.start(
            EDIT_JOB,
            load_and_analyze,
            on_success,
            on_error=on_error,
            label=tr("Opening"),
            is_synchronous=is_synchronous,
        )

    def mark_unsaved(self, project: Path | None, signature: FileSignature | None) -> None:
        """Mark the document as different from every file; `signature` is that of its `project`."""
        if project is not None:
            self.known_files.set_signature(project, signature)
        self.project_path, self._saved_document = project, None

    def save_document(self, on_finished: Callable[[], object] = lambda: None) -> None:
        if self.project_path is None:
            self.save_as(on_finished)
        else:
            self._write_project(self.project_path, on_finished)

    def save_as(self, on_finished: Callable[[], object] = lambda: None) -> None:
        name = Path(self.name).stem + PROJECT_SUFFIX
        path = ask_save_path(
            self._window,
            tr("Save project"),
            name,
            tr("Projects (*{project_suffix})", project_suffix=PROJECT_SUFFIX),
        )
        if path is None:
            return
        if path.suffix.lower() == ".csv":
            self._write_csv(path, on_finished)
        else:
            self._write_project(path, on_finished)

    def save_csv(self) -> None:
        name = f"{Path(self.name).stem}{' edited' * (self.data_path is not None)}.csv"
        if path := ask_save_path(self._window, tr("Save as CSV"), name, tr("CSV files (*.csv)")):
            self._write_csv(path, lambda: None)

    def _read_file(
        self, path: Path, options: ReadOptions, previous: Document | None = None
    ) -> None:
        """Open `path`, with the settings of `previous` if it is the same data."""
        read_results: list[ReadResult | None] = []
        signature, opens_locked = read_signature(path), get_opens_locked()

        def read_document(progress: Progress) -> tuple[Document, ViewState]:
            document, view, read_result = open_document(path, options, progress, EarlySums())
            read_results.append(read_result)
            if read_result:
                document = adapt_time_unit(document)
            if previous is not None:
                return carry_over_settings(previous, document), replace(view, locked=was_locked)
            return document, replace(view, locked=view.locked or opens_locked)

        def on_opened() -> None:
            (read_result,) = read_results
            is_project = read_result is None and (
                self._workspace.document.picture is None or path.suffix.lower() == PROJECT_SUFFIX
            )
            self.data_path = path if read_result else None
            self.project_path = path if is_project else None
            self.read_result = read_result
            self.options = options
            self.known_files.set_signature(path, signature)
            if read_result:
                self._saved_document = read_result.document
            if read_result or is_project:
                self.origin = DocumentOrigin(
                    path, self._saved_document or self._workspace.document, options, is_project
                )
            add_recent_file(path)
            if read_result:
                reload = partial(self.reload_data, path)
                show_reading_notice(
                    self._notice, path.name, read_result, options, reload, self.edit_import_options
                )

        def on_error(refusal: Refusal) -> None:
            ambiguity = refusal if isinstance(refusal, AmbiguousInputError) else None

            def ask_options() -> None:
                self.ask_import_options(path, ambiguity, read_with_options)

            def read_with_options(selected: ReadOptions) -> None:
                # The document may have been edited since the prompt to save.
                if self._workspace.document is document:
                    self._read_file(path, selected, previous)
                else:
                    self.confirm_unsaved_changes(lambda: self._read_file(path, selected))

            if ambiguity is not None:
                ask_options()
            else:
                is_importable = path.is_file() and path.suffix.lower() != PROJECT_SUFFIX
                self._notice.show_message(
                    str(refusal),
                    [(tr("Import options…"), ask_options)] * is_importable,
                    warning=True,
                )

        document, was_locked = self._workspace.document, self._workspace.is_locked
        self.load_document(read_document, on_opened, on_error)

    def _write_project(self, path: Path, on_finished: Callable[[], object]) -> None:
        document, view = self._workspace.history.document, self.get_view()

        def write_file(progress: Progress) -> None:
            save_project(path, document, view, progress, self.known_files)

        def on_written() -> None:
            self.project_path, self._saved_document = path, document
            self.origin = DocumentOrigin(path, document, is_project=True)
            self._workspace.status_message.emit(tr("Saved {file}.", file=path.name))

        self._start_write(path, write_file, on_written, on_finished)

    def _write_csv(self, path: Path, on_finished: Callable[[], object]) -> None:
        document = self._workspace.history.document

        def write_file(progress: Progress) -> None:
            write_csv(document.table, path, progress, self.known_files)

        def on_written() -> None:
            if losses := list_csv_losses(document):
                text = tr(
                    "Saved {file}. A CSV cannot hold {items}; a project can.",
                    file=path.name,
                    items=", ".join(losses),
                )
                self._notice.show_message(text, [(tr("Save project…"), self.save_document)])
            else:
                self._saved_document = (
                    document if self.project_path is None else self._saved_document
                )
                self._workspace.status_message.emit(tr("Saved {file}.", file=path.name))

        self._start_write(path, write_file, on_written, on_finished)

    def _start_write(
        self,
        path: Path,
        write_file: Callable[[Progress], None],
        on_written: Callable[[], None],
        on_finished: Callable[[], object],
    ) -> None:
        history = self._workspace.history

        def on_success(_result: None) -> None:
            add_recent_file(path)
            if self._workspace.history is history:  # no other document was opened meanwhile
                on_written()
                self.changed.emit()
                on_finished()

        def on_error(refusal: Refusal) -> None:
            if not isinstance(refusal, FileChangedError):
                self._workspace.error_reported.emit(str(refusal))
                return
            match ask_conflict_resolution(self._window, path):
                case ConflictResolution.SAVE_AS if self._workspace.history is history:
                    self.save_as(on_finished)
                case ConflictResolution.RELOAD:
                    self._read_file(path, self.options if path == self.data_path else AUTOMATIC)
                case ConflictResolution.OVERWRITE:
                    self.known_files.set_signature(path, read_signature(path))
                    self._start_write(path, write_file, on_written, on_finished)

        self._workspace.jobs.start(
            WriteKey(path), write_file, on_success, on_error=on_error, label=tr("Saving")
        )
