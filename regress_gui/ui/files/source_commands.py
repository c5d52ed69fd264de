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
from regress_gui.core.document.changes import have_same_content
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.fits import adapt_time_units
from regress_gui.core.document.reload import reload_source
from regress_gui.core.document.sources import FileSource
from regress_gui.files.loader import get_read_options, open_document, read_documents
from regress_gui.files.options import ReadOptions
from regress_gui.files.signatures import read_signature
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

type _ReadResult = ReadResult  # a dataclass evaluates its annotations, which would import polars


@dataclass
class _Reload:
    """Reads the files of `document` on a worker. `path` is the one that it read last."""

    document: Document
    options: ReadOptions | None
    path: Path = field(default_factory=Path)
    read_result: _ReadResult | None = None
    notes: list[str] = field(default_factory=list)

    def read_files(self, progress: Progress) -> Document:
        document = self.document
        for index, source in document.file_sources.items():
            if source.path is not None:
                self.path, options = source.path, self.options or get_read_options(source)
                incoming, _, self.read_result = open_document(self.path, options, progress)
                if self.read_result is None:
                    raise Refusal(tr("{file} is not a table of data.", file=self.path.name))
                document, notes = reload_source(document, index, incoming)
                self.notes += notes
        return document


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
        workspace.text_imported.connect(partial(show_reading_notice, notice, tr("Pasted data")))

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
                for path in ask_open_paths(self._window, title, allows_several=False):
                    state.known_files.set_signature(path, read_signature(path))
                    state.amend_history(partial(_set_source_path, index, source, path))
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
        origin, document = self._state.origin, self._workspace.history.document
        if (
            options
            and origin
            and origin.path
            and not self._state.project_path
            and _is_as_read(document, origin.document)
        ):
            self._opener.open_file(origin.path, options)  # which chooses x and y again
        elif self._state.has_edited_cells:
            self._opener.confirm_unsaved_changes(partial(self._start_reload, options))
        else:
            self._start_reload(options)

    def _start_reload(self, options: ReadOptions | None) -> None:
        workspace, state, opener = self._workspace, self._state, self._opener
        reload = _Reload(workspace.history.document, options)
        view = ViewState(locked=workspace.is_locked, active_fit=workspace.active_fit.id)
        opener.load_document(
            lambda progress: (reload.read_files(progress), view),
            partial(
                self._finish_reload, reload, state.project_path, was_modified=state.is_modified
            ),
            lambda refusal: opener.report_read_error(reload.path, self._start_reload, refusal),
        )

    def _finish_reload(
        self, reload: _Reload, project_path: Path | None, *, was_modified: bool
    ) -> None:
        state, document, read_result = self._state, self._workspace.document, reload.read_result
        assert read_result is not None
        for index, path in state.source_paths.items():
            state.known_files.set_signature(path, document.file_sources[index].signature)
        state.project_path = project_path
        if project_path or (was_modified and not have_same_content(document, read_result.document)):
            state.saved_document = None
        if len(document.sources) == 1:
            options = get_read_options(document.file_sources[0])
            state.origin = DocumentOrigin(reload.path, read_result.document, options)
            self._show_reading_notice(reload.path, read_result, options)
        if notes := reload.notes:
            abridged = (
                notes if len(notes) <= _MAX_NOTES else [*notes[: _MAX_NOTES - 1], "…", notes[-1]]
            )
            self._notice.show_message(join_text(" ", abridged))

    def _show_reading_notice(
        self, path: Path, read_result: ReadResult, options: ReadOptions
    ) -> None:
        show_reading_notice(self._notice, path.name, read_result, options, self.reload_files)


def _is_as_read(document: Document, original: Document) -> bool:
    """Return whether `document` has the table of `original`, and no setting of the user's."""
    default = adapt_time_units(original)
    return document.table is default.table and (document.fits, document.figure) == (
        default.fits,
        default.figure,
    )


def _set_source_path(index: int, source: FileSource, path: Path, document: Document) -> Document:
    """Give `source` its `path`. An undo step that has another source stays as it is."""
    own = document.file_sources.get(index)
    return (
        document.with_source(index, replace(own, path=path))
        if own and own.columns == source.columns and own.name == source.name
        else document
    )
