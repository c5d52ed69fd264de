"""Watch the data file: offer Reload and Follow when it changes, and append its new rows."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer

from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.arrivals import Arrival, append_arrival
from regress_gui.files.signatures import FileSignature, read_signature
from regress_gui.i18n.messages import tr
from regress_gui.ui.files.controller import FileController
from regress_gui.ui.state.workspace import Workspace
from regress_gui.ui.widgets.notice import Notice
lazy from regress_gui.files.follower import FollowState, read_arrival, start_following

_WATCH_MS, _FOLLOW_MS = 1_000, 200


class FollowController(QObject):
    """Polls, because notifications of changes do not work on network shares."""

    def __init__(
        self, workspace: Workspace, file_controller: FileController, notice: Notice
    ) -> None:
        super().__init__(file_controller)
        self._workspace, self._file_controller, self._notice = workspace, file_controller, notice
        self.is_following = self.follows_next_file = False
        self._state: FollowState | None = None
        self._signature: FileSignature | None = None
        self._was_offered = False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll_file)
        workspace.loaded.connect(lambda _view: QTimer.singleShot(0, self, self._reset_state))
        workspace.loaded.connect(lambda _view: self._stop_following())

    def toggle_following(self) -> None:
        path = self._file_controller.data_path
        read_result = self._file_controller.read_result
        options = self._file_controller.options
        if self.is_following or path is None or read_result is None:
            self._stop_following()
            return
        self.is_following, self._was_offered, self._signature = True, True, None
        self._timer.start(_FOLLOW_MS)
        self._workspace.status_message.emit(tr("Following {file}.", file=path.name))
        self._file_controller.changed.emit()
        if self._state is None:
            self._workspace.jobs.start(
                self,
                lambda progress: (start_following(path, read_result, options, progress), None),
                self._apply_arrival,
                on_error=self._report_stop,
            )

    def _reset_state(self) -> None:
        self._state, self._was_offered = None, False
        if (path := self._file_controller.data_path) is not None:
            self._signature = self._file_controller.known_files.get_signature(path)
            self._timer.start(_WATCH_MS)
            if self.follows_next_file:
                self.toggle_following()
        self.follows_next_file = False

    def _stop_following(self) -> None:
        self.is_following = False
        self._timer.stop()
        self._workspace.jobs.cancel(self)
        self._file_controller.changed.emit()

    def _report_stop(self, refusal: Refusal) -> None:
        self._stop_following()
        self._notice.show_message(
            tr(
                "{refusal} Following has stopped, and the rows already read are kept.",
                refusal=refusal,
            ),
            [(tr("Reload"), self._reload_file)],
            warning=True,
        )

    def _reload_file(self) -> None:
        if (path := self._file_controller.data_path) is not None:
            self._file_controller.reload_data(path, self._file_controller.options)

    def _poll_file(self) -> None:
        path, jobs, state = self._file_controller.data_path, self._workspace.jobs, self._state
        if path is None or jobs.is_active(self):
            return
        signature = read_signature(path)
        if not self.is_following:
            if (
                signature
                not in (
                    None,
                    self._signature,
                    self._file_controller.known_files.get_signature(path),
                )
                and not self._was_offered
            ):
                self._was_offered = True
                self._notice.show_message(
                    tr("{file} has changed.", file=path.name),
                    [(tr("Reload"), self._reload_file), (tr("Follow"), self.toggle_following)],
                )
        elif state is not None and (signature is None or signature != self._signature):
            jobs.start(
                self,
                lambda _: read_arrival(state),
                partial(self._apply_arrival, signature=signature),
                on_error=self._report_stop,
            )

    def _apply_arrival(
        self, result: tuple[FollowState, Arrival | None], signature: FileSignature | None = None
    ) -> None:
        workspace, (state, arrival) = self._workspace, result
        if arrival is not None and (workspace.is_previewing or workspace.is_busy):
            return  # the next poll reads these lines again
        has_advanced = self._state is None or state.offset != self._state.offset
        self._state, self._signature = state, None if has_advanced else signature
        if arrival is not None:
            self._file_controller.record_arrival(partial(append_arrival, arrival))
            row_count = len(workspace.document.table)
            workspace.rows_arrived.emit(np.arange(row_count - len(arrival.rows), row_count))
