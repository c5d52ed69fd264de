"""The notice that follows the first plot edit of data from a file."""

import math

from PySide6.QtCore import QObject

from regress_gui.core.document.document import Document
from regress_gui.core.document.history import History
from regress_gui.i18n.messages import tr
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice


class PlotEditNotice(QObject):
    """A stray click can change a measured slope, so the first one is pointed out."""

    def __init__(self, workspace: Workspace, file_state: FileState, notice: Notice) -> None:
        super().__init__(notice)
        self._workspace, self._file_state, self._notice = workspace, file_state, notice
        self._history: History | None = None
        self._initial_count: float = 0
        workspace.changed.connect(self._check_for_edit)

    def _check_for_edit(self) -> None:
        workspace, files = self._workspace, self._file_state
        count = self._count_edits()
        if workspace.history is not self._history:
            self._history, self._initial_count = workspace.history, count
        is_from_file = files.source_paths or files.project_path
        if count > self._initial_count and is_from_file and not workspace.is_previewing:
            self._initial_count, edited = math.inf, workspace.document
            self._notice.show_temporary(
                tr("You changed the data of {file} on the plot.", file=files.name),
                [
                    (tr("Undo"), lambda: self._undo_to_before(edited)),
                    (tr("Lock data"), lambda: workspace.set_locked(locked=True)),
                ],
                applies=lambda: self._count_edits() >= count and not workspace.is_locked,
            )

    def _count_edits(self) -> int:
        statistics = self._workspace.analysis.statistics
        return statistics.added_by_mouse + statistics.moved_by_mouse if statistics else 0

    def _undo_to_before(self, edited: Document) -> None:
        """Undo the edit that gave `edited`, and any later one."""
        workspace = self._workspace
        for _ in range(workspace.history.count_steps_since(edited)):
            workspace.undo()
