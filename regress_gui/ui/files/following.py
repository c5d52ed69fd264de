"""Watch the data files: offer Reload and Follow when one changes, and append its new rows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic

import numpy as np
from PySide6.QtCore import QObject, QTimer

from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.merge import AppendedRows, append_rows
from regress_gui.core.document.sources import FileSource
from regress_gui.files.loader import get_read_options
from regress_gui.files.signatures import FileSignature, read_signature
from regress_gui.i18n.messages import tr
from regress_gui.ui.files.saving import FileSaver
from regress_gui.ui.files.source_commands import SourceCommands
from regress_gui.ui.files.state import FileState
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.follower import (
    FollowState,
    is_continued,
    read_appended_rows,
    start_following,
)

_WATCH_MS, _FOLLOW_MS = 1_000, 200
_MISSING_TIMEOUT_SECONDS, _LOCKED_TIMEOUT_SECONDS = 2, 30


class FollowController(QObject):
    """Polls, because notifications of changes do not work on network shares."""

    def __init__(
        self,
        workspace: Workspace,
        state: FileState,
        commands: SourceCommands,
        saver: FileSaver,
        notice: Notice,
    ) -> None:
        super().__init__(state)
        self._workspace, self._state, self._commands, self._notice = (
            workspace,
            state,
            commands,
            notice,
        )
        self.is_following = self.follows_next_file = self._was_offered = False
        # By source index: how far its file was read, which holds for that very source record.
        self._positions: dict[int, tuple[FileSource, FollowState]] = {}
        self._read_signatures: dict[int, FileSignature | None] = {}
        self._last_index = 0
        self._failure_times: dict[int, float] = {}  # since when each file could not be read
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll_files)
        saver.about_to_confirm.connect(self._check_followed_files)
        workspace.loaded.connect(lambda _view: QTimer.singleShot(0, self, self._start_watching))
        workspace.loaded.connect(lambda _view: self._reset_state())

    def toggle_following(self) -> None:
        if self.is_following or not self._commands.locate_files():
            self._stop_following()
            return
        index, path = next(iter(self._state.source_paths.items()))
        self.is_following = self._was_offered = True
        self._timer.start(_FOLLOW_MS)
        self._workspace.status_message.emit(tr("Following {file}.", file=path.name))
        self._state.changed.emit()
        self._read_new_rows(index, path, None)

    def _reset_state(self) -> None:
        self._positions, self._read_signatures, self._was_offered = {}, {}, False
        self._stop_following()

    def _start_watching(self) -> None:
        follows_file, self.follows_next_file = self.follows_next_file, False
        if follows_file and self._state.can_reload:
            self.toggle_following()

    def _stop_following(self) -> None:
        self.is_following, self._failure_times = False, {}
        self._timer.start(_WATCH_MS)
        self._workspace.jobs.cancel(self)
        self._state.changed.emit()

    def _handle_failure(self, index: int, refusal: Refusal) -> None:
        """Stop following, unless the file may only be locked or in the middle of a rewrite."""
        if isinstance(error := refusal.__cause__, OSError):
            is_missing = isinstance(error, FileNotFoundError)
            elapsed = monotonic() - self._failure_times.setdefault(index, monotonic())
            if elapsed < (_MISSING_TIMEOUT_SECONDS if is_missing else _LOCKED_TIMEOUT_SECONDS):
                self._read_signatures[index] = None
                return
        self._stop_following()
        self._workspace.status_message.emit("")
        self._check_followed_files()
        self._notice.show_message(
            tr(
                "{refusal} Following has stopped, and the rows already read are kept.",
                refusal=refusal,
            ),
            [(tr("Reload"), self._commands.reload_files)],
            warning=True,
            applies=self._create_unread_check(),
        )

    def _create_unread_check(self) -> Callable[[], bool]:
        """Return a function that tells whether the files have stayed unread since now."""
        sources = self._workspace.document.sources
        return lambda: not self.is_following and self._workspace.document.sources is sources

    def _check_followed_files(self) -> None:
        """Mark the document as unsaved if it has the only copy of the rows of a followed file."""
        if self._state.project_path is None and not all(
            is_continued(position) for _, position in self._positions.values()
        ):
            self._state.mark_unsaved()

    def _poll_files(self) -> None:
        if self._workspace.jobs.is_active(self) or (self._was_offered and not self.is_following):
            return
        get_known = self._state.known_files.get_signature
        if paths := self._state.source_paths:  # a network share that is gone would block
            self._workspace.jobs.start(
                self,
                lambda _: {
                    index: (read_signature(path), get_known(path)) for index, path in paths.items()
                },
                partial(self._compare_signatures, paths),
            )

    def _compare_signatures(
        self, paths: dict[int, Path], signatures: dict[int, tuple[FileSignature | None, ...]]
    ) -> None:
        if paths != self._state.source_paths:
            return
        sources = self._workspace.history.document.file_sources
        start = (self._last_index + 1) % len(paths)  # so that a busy file starves no other
        for index, path in (items := list(paths.items()))[start:] + items[:start]:
            signature, opened = signatures[index]
            if self.is_following:
                last_read = self._read_signatures.get(index, sources[index].signature)
                if signature is None or signature != last_read:
                    self._read_new_rows(index, path, signature)
                    return
            elif signature not in (None, opened):
                self._was_offered = True
                self._notice.show_message(
                    tr("{file} has changed.", file=path.name),
                    [
                        (tr("Reload"), self._commands.reload_files),
                        (tr("Follow"), self.toggle_following),
                    ],
                    applies=self._create_unread_check(),
                )

    def _read_new_rows(self, index: int, path: Path, signature: FileSignature | None) -> None:
        workspace = self._workspace
        source = workspace.history.document.file_sources[index]
        read_source, position = self._positions.get(index, (None, None))
        if read_source is None or (read_source.path, read_source.last_rows) != (
            path,
            source.last_rows,
        ):
            position = None

        def read_rows(progress: Progress) -> tuple[FollowState | None, AppendedRows | None]:
            if position is None:
                return start_following(source, path, get_read_options(source), progress)
            return read_appended_rows(position)

        def on_read(result: tuple[FollowState | None, AppendedRows | None]) -> None:
            new_position, appended = result
            self._failure_times.pop(index, None)
            is_same_source = self._state.source_paths.get(index) == path
            is_editing = workspace.is_previewing or workspace.is_busy
            if new_position is None or not is_same_source or (appended and is_editing):
                return  # the next poll reads these lines again
            if appended is not None:
                self._state.amend_history(partial(append_rows, index, path, appended))
                row_count = len(workspace.document.table)
                workspace.rows_appended.emit(np.arange(row_count - len(appended.rows), row_count))
            has_advanced = position is None or new_position.offset != position.offset
            self._read_signatures[index] = None if has_advanced else signature
            self._positions[index] = workspace.history.document.file_sources[index], new_position

        self._last_index = list(self._state.source_paths).index(index)
        workspace.jobs.start(
            self, read_rows, on_read, on_error=partial(self._handle_failure, index)
        )
