"""Add files, Reload and Import options: commands that merge a file's rows into the document."""

import sys
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.reload import reload_source
from regress_gui.files.loader import get_read_options, open_document, read_documents
from regress_gui.files.options import ReadOptions
from regress_gui.files.signatures import FileSignature, read_signature
from regress_gui.i18n.messages import join_text, tr, tr_plural
from regress_gui.report.settings import DocumentOrigin
from regress_gui.ui.files.dialogs import ask_open_paths
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.reading_notice import show_reading_notice
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.reader import ReadResult

_MAX_NOTES = 4


@dataclass
class _Reload:
    """What a reload has read so far, on a worker. `path` is the file that it read last."""

    path: Path
    notes: list[str] = field(default_factory=list)
    signatures: dict[Path, FileSignature | None] = field(default_factory=dict)
    read_result: ReadResult | None = None


class SourceCommands(QObject):
    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        state: FileState,
        opener: FileOpener,
        notice: Notice,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._state = window, workspace, state
        self._opener, self._notice = opener, notice
        opener.file_read.connect(self._show_reading_notice)

    def add_files(self) -> None:
        """Prompt for files, and append their rows as new groups."""
        workspace, state = self._workspace, self._state
        if not (paths := ask_open_paths(self._window, tr("Add files"))):
            return
        if not len(workspace.document.table) and workspace.document.picture is None:
            self._opener.open_files(paths)
            return

        def on_added() -> None:
            state.read_table = None if has_edited_cells else workspace.document.table
            workspace.rows_entered.emit(np.arange(len(workspace.document.table)))

        has_edited_cells = state.has_edited_cells
        workspace.apply_edit(
            tr_plural("Add {count:,} file", "Add {count:,} files", len(paths)),
            lambda document: combine_documents(
                document, read_documents(paths, ignore_progress, state.known_files)
            ),
            copied_rows=sys.maxsize,
            on_finished=on_added,
        )

    def locate_files(self) -> bool:
        """Prompt for each data file that was not found; return whether one is known."""
        state = self._state
        for index, source in self._workspace.document.file_sources.items():
            if source.path is None:
                title = tr("Locate {file}", file=source.name)
                for path in ask_open_paths(self._window, title)[:1]:
                    state.known_files.set_signature(path, read_signature(path))
                    state.amend_history(partial(_set_source_path, index, path))
        return bool(state.source_paths)

    def edit_import_options(self) -> None:
        """Prompt for import options, and read the data files again with them."""
        if self.locate_files():
            index, path = next(iter(self._state.source_paths.items()))
            options = get_read_options(self._workspace.document.file_sources[index])
            self._opener.ask_import_options(path, None, self.reload_files, options)

    def reload_files(self, options: ReadOptions | None = None) -> None:
        """Read the data files again, by default with their own options.

        The settings are kept. Edited cells are not, so they need confirmation.
        """
        if not self.locate_files():
            return
        if self._state.has_edited_cells:
            self._opener.confirm_unsaved_changes(partial(self._start_reload, options))
        else:
            self._start_reload(options)

    def _start_reload(self, options: ReadOptions | None) -> None:
        state, previous, paths = (
            self._state,
            self._workspace.history.document,
            self._state.source_paths,
        )
        project_path, was_modified, was_read = (
            state.project_path,
            state.is_modified,
            state.read_table is not None,
        )
        view, reload = (
            ViewState(locked=self._workspace.is_locked, active_fit=self._workspace.active_fit.id),
            _Reload(next(iter(paths.values()))),
        )

        def read_document(progress: Progress) -> tuple[Document, ViewState]:
            document = previous
            for index, path in paths.items():
                reload.path, reload.signatures[path] = path, read_signature(path)
                source_options = options or get_read_options(document.file_sources[index])
                incoming, _, reload.read_result = open_document(path, source_options, progress)
                if reload.read_result is None:
                    raise Refusal(tr("{file} is not a table of data.", file=path.name))
                is_same_file = was_read and reload.signatures[
                    path
                ] == state.known_files.get_signature(path)
                document, notes = reload_source(
                    document, index, incoming, is_same_file=is_same_file
                )
                reload.notes += notes
            return document, view

        def on_reloaded() -> None:
            document, read_result = self._workspace.document, reload.read_result
            assert read_result is not None
            for path, signature in reload.signatures.items():
                state.known_files.set_signature(path, signature)
            state.project_path = project_path
            if project_path or was_modified:
                state.saved_document = None if project_path else read_result.document
            if len(document.sources) == 1:
                requested = get_read_options(document.file_sources[0])
                state.origin = DocumentOrigin(reload.path, read_result.document, requested)
                self._show_reading_notice(reload.path, read_result, requested)
            if reload.notes:
                self._notice.show_message(join_text(" ", reload.notes[-_MAX_NOTES:]))

        self._opener.load_document(
            read_document,
            on_reloaded,
            lambda refusal: self._opener.report_read_error(
                reload.path, self._start_reload, refusal
            ),
        )

    def _show_reading_notice(
        self, path: Path, read_result: ReadResult, options: ReadOptions
    ) -> None:
        show_reading_notice(
            self._notice,
            path.name,
            read_result,
            options,
            self.reload_files,
            self.edit_import_options,
        )


def _set_source_path(index: int, path: Path, document: Document) -> Document:
    return document.with_source(index, replace(document.file_sources[index], path=path))
