"""Keep a snapshot of the document: at once if that is cheap, and else on a worker."""

from PySide6.QtCore import QObject, QTimer, Signal

from regress_gui.core.analysis.snapshot import Snapshot, analyze_document, analyze_if_cheap
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.document import Document
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.ui.state.jobs import JobRunner

_MAX_UNDEFERRED_ROWS = 500_000
_PAINT_DELAY_MS, _DRAG_PAUSE_MS = 40, 120


class Analyzer(QObject):
    """`snapshot` is the latest finished one. While `is_updating`, it is of an earlier document."""

    changed = Signal()

    def __init__(self, parent: QObject, jobs: JobRunner, document: Document) -> None:
        super().__init__(parent)
        self._jobs, self.document, self.cache = jobs, document, AnalysisCache()
        self.snapshot = analyze_document(document)
        self._previous_snapshot: Snapshot | None = None  # before the last slow fit, for its undo
        # The pass over the residuals waits until the edit is painted, and any drag pauses.
        self._completion_timer = QTimer(self, singleShot=True)
        self._completion_timer.timeout.connect(self._complete_snapshot)

    @property
    def is_updating(self) -> bool:
        return self.snapshot.document is not self.document

    @property
    def is_complete(self) -> bool:
        """Whether `snapshot` is of the document, and has its standard errors."""
        return not self.is_updating and not self.snapshot.is_pending

    def load_snapshot(self, snapshot: Snapshot) -> None:
        self._jobs.cancel(self)
        self.document, self._previous_snapshot = snapshot.document, None
        self._receive_snapshot(snapshot)

    def set_document(self, document: Document, *, is_preview: bool) -> None:
        self._jobs.cancel(self)
        self.document, previous = document, self.snapshot
        if (snapshot := analyze_if_cheap(document, previous, self.cache)) is None:
            snapshot = analyze_if_cheap(document, self._previous_snapshot, self.cache)
            self._previous_snapshot = previous
        if snapshot is not None:
            self._receive_snapshot(snapshot)
            return
        if is_preview and len(document.fits) > 1:  # the worker would slow the drag
            self._completion_timer.start(_DRAG_PAUSE_MS)
        else:
            self._complete_snapshot()
        self.changed.emit()

    def analyze_for_display(
        self, document: Document, previous: Snapshot | None, progress: Progress
    ) -> Snapshot:
        """Analyze `document` on a worker, and precompute the extents that displaying it needs.

        The line of a long table comes first, as a pending snapshot; a second call adds its errors.
        """
        for column in {column for model in document.models for column in model.x}:
            document.table.get_extent(column)
        is_new = previous is None or previous.document is not document
        may_defer = is_new and len(document.table) > _MAX_UNDEFERRED_ROWS
        return analyze_document(document, previous, progress, self.cache, may_defer=may_defer)

    def _complete_snapshot(self) -> None:
        document, previous = self.document, self.snapshot
        self._completion_timer.stop()
        if self.is_complete:
            return
        if not self.is_updating and self._jobs.is_rendering:  # the plots come before the errors
            self._completion_timer.start(_PAINT_DELAY_MS)
            return
        model, *other_models = document.models
        is_plain = model == ModelSpec(model.x[:1], model.y, time_unit=model.time_unit)
        is_one_pass = self.is_updating and is_plain and not other_models
        self._jobs.start(
            self,
            lambda progress: self.analyze_for_display(document, previous, progress),
            self._receive_snapshot,
            is_serialized=is_one_pass and len(document.table) > _MAX_UNDEFERRED_ROWS,
        )

    def _receive_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.changed.emit()
        if snapshot.is_pending:
            self._completion_timer.start(_PAINT_DELAY_MS)
