"""Keep a recovery copy of unsaved changes, and restore it after a crash."""

from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, QTimer

from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document, ViewState
from regress_gui.files.project.recovery import RecoveryCopy, find_abandoned_copies
from regress_gui.i18n.messages import tr
from regress_gui.ui.files.opening import FileOpener
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice

_DELAY_MS = 250
_MAX_DEFERRALS = 4


def get_data_directory() -> Path:
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )


def get_recovery_directory() -> Path:
    return get_data_directory() / "recovery"


class Autosave(QObject):
    def __init__(
        self, workspace: Workspace, state: FileState, opener: FileOpener, notice: Notice
    ) -> None:
        super().__init__(state)
        self._workspace, self._state, self._opener, self._notice = workspace, state, opener, notice
        self._directory = get_recovery_directory()
        self._copy = RecoveryCopy(self._directory)
        self._stored_document: Document | None = None
        self._is_failing, self._deferral_count = False, 0
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self._store_copy)
        workspace.changed.connect(self._schedule_store)
        state.changed.connect(self._schedule_store)

    def check_for_recovery(self, *, immediately: bool) -> None:
        """Recover the newest abandoned copy if `immediately`, or else offer it."""
        copies = find_abandoned_copies(self._directory) if self._directory.is_dir() else []
        for copy in copies:  # released, so that another window can take what this one does not
            copy.close()
        if copies and immediately:
            self.recover_newest()
        elif copies:
            self._notice.show_message(
                tr(
                    "Unsaved work on {file} was kept from {time}.",
                    file=copies[0].name,
                    time=_format_saved_time(copies[0]),
                ),
                [(tr("Recover it"), self.recover_newest)],
            )
            self._notice.is_pinned = True

    def recover_newest(self) -> None:
        self._opener.confirm_unsaved_changes(self._load_newest)

    def discard_copy(self) -> None:
        """Delete the recovery copy as the window closes."""
        self._timer.stop()
        self._copy.delete_files()
        self._copy.close()

    def _load_newest(self) -> None:
        copies = find_abandoned_copies(self._directory)
        for other in copies[1:]:
            other.close()
        if not copies:
            self._notice.show_temporary(tr("There is no unsaved work to recover."))
            return
        copy = copies[0]
        projects: list[Path | None] = []

        def read_document(_progress: Progress) -> tuple[Document, ViewState]:
            document, view, project = copy.load_document()
            projects.append(project)
            return document, view

        def on_recovered() -> None:
            self._copy.delete_files()
            self._copy.close()
            self._copy, self._stored_document = copy, self._workspace.document
            if (project := projects[0]) is not None:
                self._state.known_files.set_signature(project, copy.signature)
            self._state.project_path, self._state.read_table = project, None
            self._state.mark_unsaved()
            more = tr(" There is more, in File > Recover unsaved work.") * (len(copies) > 1)
            self._notice.show_message(
                tr(
                    "Recovered your unsaved work from {copy}.{more}",
                    copy=_format_saved_time(copy),
                    more=more,
                ),
                applies=lambda: self._state.is_modified,
            )

        self._opener.load_document(read_document, on_recovered)

    def _schedule_store(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _store_copy(self) -> None:
        jobs, state, copy = self._workspace.jobs, self._state, self._copy
        document = self._workspace.history.document if state.is_modified else None
        if document is self._stored_document:
            return
        # The plots have priority, for a limited time.
        is_deferred = (
            jobs.is_rendering or self._workspace.is_updating
        ) and self._deferral_count < _MAX_DEFERRALS
        self._deferral_count = self._deferral_count + 1 if is_deferred else 0
        if is_deferred or jobs.is_active(self):
            self._timer.start()
            return
        view, project = state.get_view(), state.project_path
        signature = state.known_files.get_signature(project) if project else None

        def on_stored(_result: None) -> None:
            self._stored_document, self._is_failing = document, False

        jobs.start(
            self,
            lambda _: (
                copy.delete_files()
                if document is None
                else copy.store_document(document, view, project, signature)
            ),
            on_stored,
            on_error=self._on_store_failed,
        )

    def _on_store_failed(self, refusal: Refusal) -> None:
        if not self._is_failing:
            self._is_failing = True
            self._notice.show_message(str(refusal), warning=True, applies=lambda: self._is_failing)


def _format_saved_time(copy: RecoveryCopy) -> str:
    return f"{copy.saved_at:%Y-%m-%d %H:%M}"
