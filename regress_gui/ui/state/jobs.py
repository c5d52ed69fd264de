"""Background jobs. For each key, the newest request replaces the others."""

import threading
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, Qt, Signal

from regress_gui.core.data.progress import Cancelled, Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr


@dataclass(frozen=True)
class WriteKey:
    """The key of a job that writes `path`. Only an explicit Cancel stops it."""

    path: Path


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Callable[[Progress], Any]
    on_success: Callable[[Any], None]
    on_error: Callable[[Refusal], None]
    label: str
    is_serialized: bool
    fraction_done: float = 0.0
    is_cancelled: bool = False
    thread: threading.Thread | None = field(default=None, repr=False)

    def report_progress(self, fraction_done: float) -> None:
        if self.is_cancelled:
            raise Cancelled
        self.fraction_done = fraction_done


class JobRunner(QObject):
    """`work` runs on a thread and must not touch Qt; the callbacks run on the main thread."""

    changed = Signal()
    """A job with a label began or ended."""
    failed = Signal(str)
    _finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: dict[Hashable, Job] = {}
        self._pending: dict[Hashable, Job] = {}
        self._results: list[tuple[Job, object, Exception | None]] = []
        self._serial_lock = threading.Lock()
        self._finished.connect(self._deliver_result, Qt.ConnectionType.QueuedConnection)

    def start[T](
        self,
        key: Hashable,
        work: Callable[[Progress], T],
        on_success: Callable[[T], None],
        *,
        on_error: Callable[[Refusal], None] | None = None,
        label: str = "",
        is_synchronous: bool = False,
        is_serialized: bool = False,
    ) -> None:
        """Start a job, replacing any with the same `key`.

        A `label` shows it with progress and Cancel. If `is_synchronous`, the work runs immediately
        on this thread. Short passes over the rows should be serialized, because concurrent ones
        mostly contend for the GIL.
        """
        on_error = on_error or (lambda error: self.failed.emit(str(error)))
        job = Job(key, work, on_success, on_error, label, is_serialized)
        self.cancel(key)
        if is_synchronous:
            try:
                result = work(ignore_progress)
            except Refusal as refusal:
                job.on_error(refusal)
            else:
                on_success(result)
        elif key in self._running:
            self._pending[key] = job
        else:
            self._start_thread(job)

    def cancel(self, key: Hashable) -> None:
        self._pending.pop(key, None)
        if job := self._running.get(key):
            job.is_cancelled = True

    def is_active(self, key: Hashable) -> bool:
        return key in self._pending or (
            key in self._running and not self._running[key].is_cancelled
        )

    @property
    def is_idle(self) -> bool:
        return not self._running

    @property
    def is_rendering(self) -> bool:
        """Whether a serialized job, which the plots wait for, is running."""
        return any(job.is_serialized for job in self._running.values())

    @property
    def labelled_jobs(self) -> list[Job]:
        return [job for job in self._running.values() if job.label]

    def wait_for_writes(self) -> None:
        """Process events until no job is writing a file."""
        loop = QEventLoop()
        self.changed.connect(loop.quit)
        while any(isinstance(key, WriteKey) for key in self._running):
            loop.exec()

    def stop_all(self) -> None:
        """Cancel all jobs, and wait for their threads to end."""
        self._pending.clear()
        for job in self._running.values():
            job.is_cancelled = True
        for job in self._running.values():
            if job.thread is not None:
                job.thread.join()

    def _start_thread(self, job: Job) -> None:
        self._running[job.key] = job
        job.thread = threading.Thread(target=self._run_job, args=(job,), daemon=True)
        job.thread.start()
        if job.label:
            self.changed.emit()

    def _run_job(self, job: Job) -> None:
        try:
            with self._serial_lock if job.is_serialized else nullcontext():
                job.report_progress(0.0)
                self._results.append((job, job.work(job.report_progress), None))
        except Exception as error:  # raised again on the main thread
            self._results.append((job, None, error))
        self._finished.emit()

    def _deliver_result(self) -> None:
        job, result, error = self._results.pop(0)
        if job.thread is not None:
            job.thread.join()  # so that the job's closures are released on this thread
        del self._running[job.key]
        if job.key in self._pending:
            self._start_thread(self._pending.pop(job.key))
        if job.label:
            self.changed.emit()
        if job.is_cancelled:
            return
        if isinstance(error, Refusal):
            job.on_error(error)
        elif isinstance(error, MemoryError):
            job.on_error(Refusal(tr("There is not enough memory for that. Nothing was changed.")))
        elif error is not None:
            raise error
        else:
            job.on_success(result)
