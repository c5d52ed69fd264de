"""Save, Save as and Save as CSV. Unsaved changes are never discarded without confirmation."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.changes import list_csv_losses
from regress_gui.files.signatures import FileChangedError, read_signature
from regress_gui.files.source import PROJECT_SUFFIX
from regress_gui.i18n.messages import tr
from regress_gui.report.settings import DocumentOrigin
from regress_gui.ui.files.dialogs import (
    ConflictResolution,
    ask_conflict_resolution,
    ask_save_path,
    ask_to_save,
)
from regress_gui.ui.files.preferences import add_recent_file
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.jobs import WriteKey
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.formats.csv_writer import write_csv
lazy from regress_gui.files.project.project_file import save_project

_Button = QMessageBox.StandardButton


class FileSaver(QObject):
    about_to_confirm = Signal()
    reload_requested = Signal(Path)
    """The user prefers the file on disk to the document."""

    def __init__(
        self, window: QWidget, workspace: Workspace, state: FileState, notice: Notice
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._state, self._notice = window, workspace, state, notice

    def confirm_unsaved_changes(self, on_confirmed: Callable[[], object]) -> None:
        """Prompt to save a modified document; call `on_confirmed` unless the user cancels."""
        self.about_to_confirm.emit()
        if not self._state.is_modified:
            on_confirmed()
            return
        question = (
            tr("Save the changes to {name}?", name=self._state.name)
            if self._state.project_path is not None
            else tr(
                "Save your work as a project, {stem}{project_suffix}?",
                stem=Path(self._state.name).stem,
                project_suffix=PROJECT_SUFFIX,
            )
        )
        answer = ask_to_save(self._window, question)
        if answer == _Button.Save:
            self.save_document(lambda: self.confirm_unsaved_changes(on_confirmed))
        elif answer == _Button.Discard:
            on_confirmed()

    def save_document(self, on_finished: Callable[[], object] = lambda: None) -> None:
        if self._state.project_path is None:
            self.save_as(on_finished)
        else:
            self._write_project(self._state.project_path, on_finished)

    def save_as(self, on_finished: Callable[[], object] = lambda: None) -> None:
        name = Path(self._state.name).stem + PROJECT_SUFFIX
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
        name = Path(self._state.name).stem + (" edited.csv" if self._state.source_paths else ".csv")
        if path := ask_save_path(self._window, tr("Save as CSV"), name, tr("CSV files (*.csv)")):
            self._write_csv(path, lambda: None)

    def _write_project(self, path: Path, on_finished: Callable[[], object]) -> None:
        document, view = self._workspace.history.document, self._state.get_view()

        def write_file(progress: Progress) -> None:
            save_project(path, document, view, progress, self._state.known_files)

        def on_written() -> None:
            self._state.project_path, self._state.saved_document = path, document
            self._state.origin = DocumentOrigin(path, document, is_project=True)
            self._workspace.status_message.emit(tr("Saved {file}.", file=path.name))

        self._start_write(path, write_file, on_written, on_finished)

    def _write_csv(self, path: Path, on_finished: Callable[[], object]) -> None:
        document = self._workspace.history.document

        def write_file(progress: Progress) -> None:
            write_csv(document.table, path, progress, self._state.known_files)

        def on_written() -> None:
            if losses := list_csv_losses(document):
                text = tr(
                    "Saved {file}. A CSV cannot hold {items}; a project can.",
                    file=path.name,
                    items=", ".join(losses),
                )
                self._notice.show_message(
                    text,
                    [(tr("Save project…"), self.save_document)],
                    applies=lambda: self._state.is_modified,
                )
            else:
                self._state.saved_document = (
                    document if self._state.project_path is None else self._state.saved_document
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
                self._state.changed.emit()
                on_finished()

        def on_error(refusal: Refusal) -> None:
            if not isinstance(refusal, FileChangedError):
                self._workspace.error_reported.emit(str(refusal))
                # The notice applies after edits too, until a save succeeds.
                saved = self._state.saved_document
                self._notice.show_message(
                    str(refusal), warning=True, applies=lambda: self._state.saved_document is saved
                )
                return
            match ask_conflict_resolution(self._window, path):
                case ConflictResolution.SAVE_AS if self._workspace.history is history:
                    self.save_as(on_finished)
                case ConflictResolution.RELOAD:
                    self.reload_requested.emit(path)
                case ConflictResolution.OVERWRITE:
                    self._state.known_files.set_signature(path, read_signature(path))
                    self._start_write(path, write_file, on_written, on_finished)

        self._workspace.jobs.start(
            WriteKey(path), write_file, on_success, on_error=on_error, label=tr("Saving")
        )
