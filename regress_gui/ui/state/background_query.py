"""A result that needs a pass over the rows, recomputed on a worker after each change."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from regress_gui.core.data.progress import Progress
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS, Workspace

_GRACE_MS = 120


class BackgroundQuery[S, T](QObject):
    """Runs `compute` on a worker for each new input, but only while `widget` is visible.

    `get_input` gives the snapshot, or a part of it. `on_result` receives only current results;
    `on_stale` is called when the last one is outdated.

    Small tables are recomputed even during a drag, and become stale only after a grace period, so
    nothing flickers. Large ones are stale at once, and are recomputed when the edits pause.
    """

    def __init__(
        self,
        widget: QWidget,
        workspace: Workspace,
        get_input: Callable[[], S],
        compute: Callable[[S, Progress], T],
        on_result: Callable[[S, T], None],
        on_stale: Callable[[], None],
        is_enabled: Callable[[], bool] = lambda: True,
    ) -> None:
        super().__init__(widget)
        self._widget, self._workspace, self._get_input = widget, workspace, get_input
        self._compute, self._on_result, self._on_stale, self._is_enabled = (
            compute,
            on_result,
            on_stale,
            is_enabled,
        )
        self._current_input: S | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._start_query)
        self._grace_timer = QTimer(self, singleShot=True, interval=_GRACE_MS)
        self._grace_timer.timeout.connect(on_stale)
        workspace.changed.connect(self._schedule_query)
        workspace.loaded.connect(lambda _view: self._schedule_query(allow_grace=False))
        widget.installEventFilter(self)

    def recompute_result(self) -> None:
        """Recompute the result even if nothing has changed."""
        self._current_input = None
        self._schedule_query(allow_grace=False)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._schedule_query(allow_grace=False)
        return False

    def _schedule_query(self, *, allow_grace: bool = True) -> None:
        workspace = self._workspace
        if self._current_input is self._get_input() and workspace.is_complete:
            return
        workspace.jobs.cancel(self)
        self._current_input = None
        if not (self._widget.isVisible() and self._is_enabled()):
            return
        is_large = len(workspace.document.table) > MAX_SYNCHRONOUS_ROWS // 10
        if is_large or not allow_grace:
            self._on_stale()
        elif not self._grace_timer.isActive():
            self._grace_timer.start()
        if is_large:
            self._timer.start(200)
        elif not self._timer.isActive():
            self._timer.start(30)

    def _start_query(self) -> None:
        query_input, compute = self._get_input(), self._compute

        def on_success(result: T) -> None:
            self._current_input = query_input
            self._grace_timer.stop()
            self._on_result(query_input, result)

        if self._workspace.jobs.is_rendering:  # the plots have priority
            self._timer.start(30)
        elif self._workspace.is_complete:
            self._workspace.jobs.start(
                self, lambda progress: compute(query_input, progress), on_success
            )
