"""Replace data: keep the analysis, and take the rows of another file or of the clipboard."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document, detach_sources
from regress_gui.files.loader import get_template_options, open_document
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError, ReadOptions
from regress_gui.files.signatures import read_signature
from regress_gui.i18n.messages import tr
from regress_gui.report.settings import DocumentOrigin
from regress_gui.ui.files.dialogs import ask_open_paths, ask_to_replace
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.preferences import add_recent_file
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.workspace import EDIT_JOB, Workspace
lazy from regress_gui.core.document.replacement import (
    ColumnMapping,
    list_required_columns,
    match_columns,
    replace_data,
)
lazy from regress_gui.files.paste import apply_locale
lazy from regress_gui.files.reader import ReadResult, read_table
lazy from regress_gui.ui.files.mapping_dialog import MappingDialog

type _Input = tuple[Document, ReadResult | None]


class DataReplacer(QObject):
    replaced = Signal()

    def __init__(
        self, window: QWidget, workspace: Workspace, state: FileState, opener: FileOpener
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._state, self._opener = window, workspace, state, opener
        workspace.table_pasted.connect(self._offer_replacement)

    def choose_file(self) -> None:
        for path in ask_open_paths(self._window, tr("Replace data"), allows_several=False):
            self._read_file(path, get_template_options(self._workspace.history.document))

    def replace_from_clipboard(self) -> None:
        self._read_text(QApplication.clipboard().text())

    def _offer_replacement(self, text: str, paste_cells: Callable[[], None]) -> None:
        if (replaces := ask_to_replace(self._window)) is None:
            return
        if replaces:
            self._read_text(text)
        else:
            paste_cells()

    def _read_file(self, path: Path, options: ReadOptions) -> None:
        def read_input(progress: Progress) -> _Input:
            self._state.known_files.set_signature(path, read_signature(path))
            document, _, read_result = open_document(path, options, progress)
            return document, read_result

        def on_replaced(incoming: Document, read_result: ReadResult | None) -> None:
            add_recent_file(path)
            self._state.origin = DocumentOrigin(path, incoming, options, is_project=not read_result)
            if read_result:
                self._opener.file_read.emit(path, read_result, options)

        on_error = partial(self._opener.report_read_error, path, partial(self._read_file, path))
        self._start_reading(read_input, on_replaced, on_error)

    def _read_text(self, text: str, options: ReadOptions = AUTOMATIC) -> None:
        data, options = text.encode(errors="replace"), apply_locale(text, options)
        read_again = partial(self._read_text, text)

        def read_input(progress: Progress) -> _Input:
            read_result = read_table(data, options, progress, tr("Pasted data"))
            return detach_sources(read_result.document), read_result

        def on_error(refusal: Refusal) -> None:
            if isinstance(refusal, AmbiguousInputError):
                self._opener.ask_import_options(data, refusal, read_again)
            else:
                self._workspace.error_reported.emit(str(refusal))

        emit_result = self._workspace.text_imported.emit
        self._start_reading(
            read_input, lambda _, result: emit_result(result, options, read_again), on_error
        )

    def _start_reading(
        self,
        read_input: Callable[[Progress], _Input],
        on_replaced: Callable[[Document, ReadResult | None], None],
        on_error: Callable[[Refusal], None],
    ) -> None:
        def on_read(result: _Input) -> None:
            def on_finished() -> None:
                state = self._state
                state.project_path = state.origin = None  # so that Save asks for a new name
                state.read_table = self._workspace.document.table
                state.mark_unsaved()
                self.replaced.emit()
                on_replaced(*result)

            if (mapping := self._ask_mapping(result[0])) is not None:
                self._workspace.apply_edit(
                    tr("Replace data"),
                    lambda document: replace_data(document, result[0], mapping),
                    copied_rows=sys.maxsize,
                    on_finished=on_finished,
                )

        self._workspace.jobs.start(
            EDIT_JOB, read_input, on_read, on_error=on_error, label=tr("Opening")
        )

    def _ask_mapping(self, incoming: Document) -> ColumnMapping | None:
        """Match the columns by name, and prompt for the others; return None if cancelled."""
        document = self._workspace.history.document
        matches = match_columns(document, incoming.table)
        if not (missing := [c for c in list_required_columns(document) if c.id not in matches]):
            return matches
        used_names = set(matches.values())
        names = [c.name for c in incoming.table.columns if c.name not in used_names]
        dialog = MappingDialog(
            self._window,
            incoming.sources[0].name if incoming.sources else tr("The input"),
            missing,
            names,
        )
        mapping = {**matches, **dialog.mapping} if dialog.exec() else None
        dialog.deleteLater()
        return mapping
