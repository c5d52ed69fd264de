"""The results that the main plot shows besides the fits, computed on a worker if they are slow."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from regress_gui.core.data.progress import Progress
from regress_gui.core.document.figure import LabelSubject
from regress_gui.core.inference.agreement import Agreement
from regress_gui.present.plot.projection import Projection
from regress_gui.present.results.label_texts import (
    LabelTexts,
    compute_label_texts,
    list_pending_texts,
    list_subjects,
)
from regress_gui.ui.plot.point_plot import PointPlot

_MAX_SYNCHRONOUS_ROWS = 4_000
_MAX_SYNCHRONOUS_RESULTS = 4


class ResultUpdater(QObject):
    """Keeps `label_texts` current, and evaluates `Scene.agreement` before the plot reads it."""

    marks_added = Signal()
    """A result that has a point on the plot got its label."""

    def __init__(self, plot: PointPlot) -> None:
        super().__init__(plot)
        self._plot, self._workspace = plot, plot.workspace
        self.label_texts: LabelTexts = {}
        self.is_updating = False
        self._key: object = None
        self._shown_subjects: set[LabelSubject] = set()
        plot.workspace.loaded.connect(lambda _view: self._shown_subjects.update(self.label_texts))

    def sync_with_workspace(self) -> None:
        """Recompute the results, unless only their position or caption has changed."""
        workspace = self._workspace
        snapshot, scene = workspace.snapshot, workspace.scene
        subjects = list_subjects(snapshot)
        pending = {} if workspace.is_line_hidden else list_pending_texts(snapshot)
        inputs = [
            (item.fit, item.error_message, item.analysis.queries)
            for series in subjects.values()
            for item in series
        ]
        is_complete, table = workspace.is_complete, snapshot.document.table
        key = pending, inputs, table.columns, is_complete, scene.shows_differences and scene
        if key == self._key:
            return
        self._key, self.label_texts = key, pending
        self._shown_subjects &= pending.keys()
        self.is_updating = bool(pending) or scene.shows_differences
        workspace.jobs.cancel(self)

        def compute_results(progress: Progress) -> tuple[LabelTexts, Agreement | None]:
            return compute_label_texts(snapshot, progress) if pending else {}, scene.agreement

        if self.is_updating and is_complete:
            is_cheap = (
                len(table) * len(scene.model.responses) <= _MAX_SYNCHRONOUS_ROWS
                and len(pending) <= _MAX_SYNCHRONOUS_RESULTS
            )
            workspace.jobs.start(self, compute_results, self._set_results, is_synchronous=is_cheap)

    def defer_agreement(self, projection: Projection) -> Projection:
        """Return `projection`, with a scene that has no agreement while that is computed."""
        if not (self.is_updating and projection.scene.shows_differences):
            return projection
        return replace(projection, scene=replace(projection.scene, is_provisional=True))

    def _set_results(self, results: tuple[LabelTexts, Agreement | None]) -> None:
        self.label_texts, self.is_updating = results[0], False
        added = self.label_texts.keys() - self._shown_subjects
        self._shown_subjects |= added
        if any(self.label_texts[subject].point for subject in added):
            self.marks_added.emit()
        self._plot.redraw()
