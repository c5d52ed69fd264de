"""New and Open. The current document stays until the next one is ready."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from regress_gui.core.analysis.early_sums import EarlySums
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.combine import combine_documents
from regress_gui.core.document.document import Document, ViewState, create_document
from regress_gui.core.document.fits import adapt_time_units
from regress_gui.files.loader import get_read_options, locate_sources, open_document, read_documents
from regress_gui.files.options import AUTOMATIC, AmbiguousInputError, ReadOptions
from regress_gui.files.signatures import read_signature
from regress_gui.files.source import PROJECT_SUFFIX
from regress_gui.i18n.messages import tr
from regress_gui.report.settings import DocumentOrigin
from regress_gui.ui.files.dialogs import ask_open_paths
from regress_gui.ui.files.preferences import add_recent_file, get_opens_locked
from regress_gui.ui.files.saving import FileSaver
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.workspace import EDIT_JOB, Workspace
from regress_gui.ui.widgets.notice import Notice, NoticeAction
lazy from regress_gui.files.reader import ReadResult
lazy from regress_gui.ui.files.import_dialog import ImportDialog


class FileOpener(QObject):
    file_read = Signal(Path, object, object)
    """The path of a data file that was opened, its ReadResult, and the requested options."""

    def __init__(
        self,
        window: QWidget,
        workspace: Workspace,
        state: FileState,
        saver: FileSaver,
        notice: Notice,
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._state, self._notice = window, workspace, state, notice
        self.confirm_unsaved_changes = saver.confirm_unsaved_changes
        saver.reload_requested.connect(self._read_again)
        workspace.ambiguity_found.connect(self.ask_import_options)

    def new_document(self) -> None:
        self.confirm_unsaved_changes(
            lambda: self.load_document(
                lambda _: (create_document(), ViewState()), is_synchronous=True
            )
        )

    def choose_file(self) -> None:
        if paths := ask_open_paths(self._window, tr("Open")):
            self.open_files(paths)

    def choose_picture(self) -> None:
        name_filter = tr(
            "Pictures (*.png *.jpg *.jpeg *.tif *.tiff *.gif *.bmp *.webp);;All files (*)"
        )
        if paths := ask_open_paths(self._window, tr("Points from a picture"), name_filter):
            self.open_file(paths[0])

    def open_file(self, path: Path, options: ReadOptions = AUTOMATIC) -> None:
        self.confirm_unsaved_changes(lambda: self._read_file(path, options))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open one file, or several as the groups of one table."""
        if len(paths) == 1:
            self.open_file(paths[0])
            return

        def read_document(progress: Progress) -> tuple[Document, ViewState]:
            first, *others = read_documents(paths, progress, self._state.known_files)
            return adapt_time_units(combine_documents(first, others)), ViewState(
                locked=opens_locked
            )

        opens_locked = get_opens_locked()
        self.confirm_unsaved_changes(lambda: self.load_document(read_document))

    def open_picture(self, data: bytes) -> None:
        self.confirm_unsaved_changes(
            lambda: self.load_document(
                lambda progress: open_document(data, AUTOMATIC, progress)[:2]
            )
        )

    def ask_import_options(
        self,
        source: Path | bytes,
        ambiguity: AmbiguousInputError | None,
        on_accepted: Callable[[ReadOptions], object],
        options: ReadOptions = AUTOMATIC,
    ) -> None:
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
        *,
        is_synchronous: bool = False,
    ) -> None:
        """Replace the document on a worker. The current one stays until the new one is ready."""

        def load_and_analyze(progress: Progress) -> tuple[Snapshot, ViewState]:
            document, view = read_document(lambda fraction: progress(0.85 * fraction))
            return self._workspace.analyzer.analyze_for_display(
                document, None, lambda fraction: progress(0.85 + 0.15 * fraction)
            ), view

        def on_success(loaded: tuple[Snapshot, ViewState]) -> None:
            state, document = self._state, loaded[0].document
            state.project_path = state.origin = None
            state.saved_document, state.read_table = document, document.table
            if not self._notice.is_pinned:
                self._notice.hide()
            self._workspace.load_snapshot(*loaded)
            on_finished()
            self._state.changed.emit()

        self._workspace.jobs.start(
            EDIT_JOB,
            load_and_analyze,
            on_success,
            on_error=on_error,
            label=tr("Opening"),
            is_synchronous=is_synchronous,
        )

    def report_read_error(
        self, path: Path, read_again: Callable[[ReadOptions], None], refusal: Refusal
    ) -> None:
        """Show why `path` could not be read, and offer to `read_again` with other options."""
        document = self._workspace.document

        def on_accepted(options: ReadOptions) -> None:
            if self._workspace.document is document:
                read_again(options)
            else:  # it was edited since the prompt to save
                self.confirm_unsaved_changes(lambda: read_again(options))

        actions: list[NoticeAction] = []
        if isinstance(refusal, AmbiguousInputError):
            self.ask_import_options(path, refusal, on_accepted)
            return
        if path.is_file() and path.suffix.lower() != PROJECT_SUFFIX:
            ask_options = partial(self.ask_import_options, path, None, on_accepted)
            actions.append((tr("Import options…"), ask_options))
        self._notice.show_message(str(refusal), actions, warning=True)

    def _read_again(self, path: Path) -> None:
        sources = self._workspace.document.file_sources.values()
        source = next((s for s in sources if s.path == path.absolute()), None)
        self._read_file(path, get_read_options(source) if source else AUTOMATIC)

    def _read_file(self, path: Path, options: ReadOptions) -> None:
        state, read_results = self._state, list[ReadResult | None]()
        signature, opens_locked = read_signature(path), get_opens_locked()

        def read_document(progress: Progress) -> tuple[Document, ViewState]:
            document, view, read_result = open_document(
                path, options, progress, EarlySums(self._workspace.analyzer.cache)
            )
            read_results.append(read_result)
            if read_result:
                document = adapt_time_units(document)
            else:
                document = locate_sources(document, path.absolute().parent, state.known_files)
            return document, replace(view, locked=view.locked or opens_locked)

        def on_opened() -> None:
            (read_result,), document = read_results, self._workspace.document
            state.known_files.set_signature(path, signature)
            add_recent_file(path)
            if read_result:
                state.origin = DocumentOrigin(path, read_result.document, options)
                self.file_read.emit(path, read_result, options)
            elif document.picture is None or path.suffix.lower() == PROJECT_SUFFIX:
                state.project_path, state.read_table = path, None
                state.origin = DocumentOrigin(path, document, is_project=True)

        on_error = partial(self.report_read_error, path, partial(self._read_file, path))
        self.load_document(read_document, on_opened, on_error)
