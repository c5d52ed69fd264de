"""The files behind the open document, and whether it has changes that none of them holds."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from regress_gui.core.data.table import Table
from regress_gui.core.document.changes import have_same_cells, have_same_content, have_same_values
from regress_gui.core.document.document import Document, ViewState
from regress_gui.files.signatures import KnownFiles
from regress_gui.i18n.messages import tr
from regress_gui.report.settings import DocumentOrigin
from regress_gui.ui.state.workspace import Workspace


class FileState(QObject):
    """`project_path` is the file that Save writes.

    `origin` is the document as it was last opened, or saved as a project. `saved_document` is the
    document that the files hold, and `read_table` has the cells that the sources gave.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace, get_view: Callable[[], ViewState]) -> None:
        super().__init__(workspace)
        self._workspace, self.get_view = workspace, get_view
        self.project_path: Path | None = None
        self.origin: DocumentOrigin | None = None
        self.known_files = KnownFiles()
        self.saved_document: Document | None = workspace.document
        self.read_table: Table | None = None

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
    def source_paths(self) -> dict[int, Path]:
        """The path of each data file, by the index of its source."""
        sources = self._workspace.history.document.file_sources
        return {index: source.path for index, source in sources.items() if source.path}

    @property
    def can_reload(self) -> bool:
        """Whether there is a data file, though that of a project may have to be located."""
        return bool(self._workspace.document.file_sources)

    @property
    def has_edited_cells(self) -> bool:
        """Whether reading the sources again would discard an edit."""
        table = self._workspace.history.document.table
        return self.read_table is None or not have_same_values(self.read_table, table)

    @property
    def is_modified(self) -> bool:
        document, saved = self._workspace.history.document, self.saved_document
        if saved is None or not have_same_content(document, saved):
            return bool(len(document.table)) or saved is None or bool(len(saved.table))
        return self.project_path is not None and (document.fits, document.figure) != (
            saved.fits,
            saved.figure,
        )

    def mark_unsaved(self) -> None:
        """Mark the document as different from every file."""
        self.saved_document = None
        self.changed.emit()

    def amend_history(self, change: Callable[[Document], Document]) -> None:
        """Apply `change`, which comes from a data file, without making it an edit."""
        history, saved = self._workspace.history, self.saved_document
        table, has_edited_cells = history.document.table, self.has_edited_cells
        history.apply_to_all_steps(change)
        if not has_edited_cells:
            self.read_table = history.document.table
        if saved and self.project_path is None and have_same_cells(saved.table, table):
            self.saved_document = replace(saved, table=history.document.table)
        self._workspace.show_history_document()
