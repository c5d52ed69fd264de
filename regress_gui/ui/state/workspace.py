"""The state that all views share. Gestures become edits here; views only observe."""

from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.snapshot import (
    Snapshot,
    create_provisional_snapshot,
)
from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.diff import compute_diff
from regress_gui.core.document.document import (
    Document,
    FitSpec,
    Queries,
    ViewState,
    create_document,
)
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.fits import (
    adapt_time_unit,
    has_several_responses,
    update_fits,
    update_models,
)
from regress_gui.core.document.history import History
from regress_gui.core.document.ids import FitId, SeriesId
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.document.options import MODEL_OPTIONS, apply_options
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.state.analyzer import Analyzer
from regress_gui.ui.state.jobs import JobRunner

MAX_SYNCHRONOUS_ROWS = 50_000
"""One simple pass over this many rows fits within a frame."""

EDIT_JOB = "editing"
"""The key of any job that ends by changing the document. No other edit may come between."""

BUSY_MESSAGE = tr("The last change is still being made. Wait for it, or cancel it.")

type SnapSteps = tuple[float | None, float | None]
"""The distance between the lines of the snap grid along x and y; None is automatic."""


class SeriesSelection(NamedTuple):
    """The series that the views describe, and the fits that a change of settings applies to."""

    active: SeriesId
    fit_ids: frozenset[FitId]


class Workspace(QObject):
    """`snapshot` is the latest finished one, and `series` the active series in it.

    While `is_updating`, both are of an earlier document, and `scene` is provisional. While
    `is_line_hidden`, `scene` and `fit` are as if there were no fit, so no view reveals it.
    """

    changed = Signal()
    """The document, its fit, the active series, the lock or the hiding of the line changed."""
    loaded = Signal(ViewState)
    """Another document was loaded. Emitted after `changed`."""
    selection_changed = Signal()
    presenting_changed = Signal()
    rows_entered = Signal(object)
    """Values were typed or pasted into these rows, perhaps out of view."""
    rows_appended = Signal(object)
    """These rows were appended from a file that is followed."""
    status_message = Signal(str)
    """A temporary message for the status bar."""
    error_reported = Signal(str)
    """An operation failed, and the user must see the reason."""
    ambiguity_found = Signal(object, object, object)
    """A source, the AmbiguousInputError that it raised, and a callback for the chosen options."""
    table_pasted = Signal(str, object)
    """A whole table that is pasted over data from a file, and a callback that pastes its cells."""
    text_imported = Signal(object, object, object)
    """The ReadResult of a pasted table, its options, and a callback that reads with others."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.jobs.failed.connect(self.error_reported)
        self.document = create_document()
        self.history = History(self.document)
        self.analyzer = Analyzer(self, self.jobs, self.document)
        self.analyzer.changed.connect(self._publish_scene)
        self.selection = NO_ROWS
        self.selection_column: int | None = None  # set if only its cells of the rows are meant
        self.snaps_to_grid = self.is_line_hidden = self.is_presenting = False
        self.snap_steps: SnapSteps = None, None
        self._lock_override: bool | None = None
        self._isolated_fit_ids: Set[FitId] = frozenset()  # whose range is set apart from the others
        self._select_fit(self.document.fits[0].id)
        self._publish_scene()

    @property
    def snapshot(self) -> Snapshot:
        return self.analyzer.snapshot

    @property
    def is_updating(self) -> bool:
        return self.analyzer.is_updating

    @property
    def is_complete(self) -> bool:
        return self.analyzer.is_complete

    @property
    def is_busy(self) -> bool:
        """Whether an edit is running on a worker."""
        return self.jobs.is_active(EDIT_JOB)

    @property
    def is_previewing(self) -> bool:
        return self.document is not self.history.document

    @property
    def is_locked(self) -> bool:
        """Whether the plot refuses edits. By default it does for several measured series."""
        if self._lock_override is not None:
            return self._lock_override
        return self.document.flags_mouse_edits and len(self.scene.series) > 1

    @property
    def active_fit(self) -> FitSpec:
        return self.document.get_fit(self.series_selection.active.fit_id)

    @property
    def model(self) -> ModelSpec:
        """The model of the active fit, as the document has it now."""
        return self.active_fit.get_model(self.document.table)

    @property
    def analysis(self) -> FitAnalysis:
        """The analysis of the active fit in `snapshot`."""
        return self.series.analysis

    @property
    def fit(self) -> FitResult | None:
        """The result of the active series in `snapshot`."""
        return None if self.is_line_hidden else self.series.fit

    def select_series(self, series_id: SeriesId, fit_ids: Iterable[FitId] = ()) -> None:
        """Make a series the active one, and select `fit_ids` with its fit. This is no undo step."""
        if not self.is_busy and series_id.fit_id in self.document.fit_indices:
            self.series_selection = SeriesSelection(
                series_id, frozenset({series_id.fit_id, *fit_ids})
            )
            self._publish_scene()

    def find_fits_sharing_range(self) -> frozenset[FitId]:
        """Return the fits that have the x and the fit range of the active one, including it."""
        active = self.active_fit.model
        return frozenset(
            fit.id
            for fit in self.document.fits
            if (fit.model.x[0], fit.model.fit_range) == (active.x[0], active.fit_range)
        )

    def find_range_targets(self) -> frozenset[FitId]:
        """Return the fits that a new fit range applies to.

        One selected fit was probably only clicked to be viewed, so it stands for all that share
        its range, unless it was isolated.
        """
        fit_ids = self.series_selection.fit_ids
        is_deliberate = len(fit_ids) > 1 or fit_ids == self._isolated_fit_ids
        return fit_ids if is_deliberate else self.find_fits_sharing_range()

    def isolate_range(self, *, is_isolated: bool) -> None:
        """Set whether a new fit range applies to the selected fit alone."""
        self._isolated_fit_ids = self.series_selection.fit_ids if is_isolated else frozenset()
        self.changed.emit()

    def set_locked(self, *, locked: bool) -> None:
        self._lock_override = locked
        self.changed.emit()

    def toggle_snapping(self) -> None:
        self.snaps_to_grid = not self.snaps_to_grid
        self.changed.emit()

    def set_snap_steps(self, steps: SnapSteps) -> None:
        """Set `snap_steps`, and turn snapping on."""
        self.snap_steps, self.snaps_to_grid = steps, True
        self.changed.emit()

    def set_presenting(self, *, is_presenting: bool) -> None:
        if is_presenting != self.is_presenting:
            self.is_presenting = is_presenting
            self.presenting_changed.emit()

    def toggle_presenting(self) -> None:
        self.set_presenting(is_presenting=not self.is_presenting)

    def set_line_hidden(self, *, hidden: bool) -> None:
        self.is_line_hidden = hidden
        self._publish_scene()

    def load_snapshot(self, snapshot: Snapshot, view: ViewState) -> None:
        """Replace the document, and clear the undo history."""
        self.jobs.cancel(EDIT_JOB)
        self.document, self.history = snapshot.document, History(snapshot.document)
        self.selection, self._lock_override = NO_ROWS, view.locked or None
        self.snap_steps = None, None
        self._select_fit(self.document.get_fit(view.active_fit).id)
        self.status_message.emit("")
        self.analyzer.load_snapshot(snapshot)
        self.selection_changed.emit()
        self.loaded.emit(view)

    def apply_edit(
        self,
        label: str,
        change: Callable[[Document], Document],
        *,
        copied_rows: int = 0,
        merge: bool = False,
        on_finished: Callable[[], None] = lambda: None,
    ) -> None:
        """Apply `change` as one undo step, on a worker if `copied_rows` is large.

        `change` may raise Refusal. With `merge`, it replaces a last step with the same `label`.
        """
        if not self._check_not_busy():
            return
        before = self.history.document

        def on_success(document: Document) -> None:
            if document is not before:
                self.history.push_edit(label, document, merge=merge)
            self._set_document(document)
            on_finished()

        is_synchronous = copied_rows <= 8 * MAX_SYNCHRONOUS_ROWS
        self.jobs.start(
            EDIT_JOB,
            lambda _: change(before),
            on_success,
            label=label,
            is_synchronous=is_synchronous,
        )

    def update_models(
        self,
        label: str,
        change: Callable[[ModelSpec], ModelSpec],
        fit_ids: Set[FitId] | None = None,
    ) -> None:
        """Apply `change` to the models of `fit_ids`, by default the selected fits."""
        targets, table = fit_ids or self.series_selection.fit_ids, self.history.document.table

        def change_model(model: ModelSpec) -> ModelSpec:
            changed = change(model)
            return changed if changed.x == model.x else adapt_time_unit(table, changed)

        self.apply_edit(label, lambda document: update_models(document, targets, change_model))

    def set_option(
        self, label: str, name: str, value: object, fit_ids: Set[FitId] | None = None
    ) -> None:
        """Set the model option `name` as `update_models` does; None restores its default."""
        reset = partial(MODEL_OPTIONS[name].apply_value, value=None)
        change = reset if value is None else partial(apply_options, options={name: value})
        self.update_models(label, change, fit_ids)

    def update_queries(self, label: str, change: Callable[[Queries], Queries]) -> None:
        """Apply `change` to the queries of the selected fits."""
        targets = self.series_selection.fit_ids
        self.apply_edit(
            label,
            lambda document: update_fits(
                document, targets, lambda fit: replace(fit, queries=change(fit.queries))
            ),
        )

    def set_figure(self, label: str, figure: FigureSpec) -> None:
        if figure != self.history.document.figure:
            self.apply_edit(label, lambda document: replace(document, figure=figure))

    def preview_document(self, document: Document) -> None:
        """Show `document` without adding an undo step, as during a drag."""
        if self._check_not_busy():
            self._set_document(document)

    def commit_preview(self, label: str) -> None:
        if self.is_previewing:
            self.history.push_edit(label, self.document)
            self.changed.emit()

    def show_history_document(self) -> None:
        """Show the current step of the history, ending any preview."""
        self._set_document(self.history.document)

    def undo(self) -> None:
        if not self.is_previewing and self._check_not_busy():
            self.history.undo()
            self._set_document(self.history.document)

    def retract_edit(self) -> None:
        """Revert the edit that was just applied, leaving undo and redo as they were before it."""
        self.history.retract_edit()
        self.show_history_document()

    def redo(self) -> None:
        if not self.is_previewing and self._check_not_busy():
            self.history.redo()
            self._set_document(self.history.document)

    def select_rows(self, rows: RowIndices, column: int | None = None) -> None:
        """Select `rows`, which are ascending and unique, or only their readings in `column`."""
        column = (
            column
            if column is not None and len(rows) and has_several_responses(self.document)
            else None
        )
        is_same = len(rows) == len(self.selection) and np.array_equal(rows, self.selection)
        if not is_same or column != self.selection_column:
            self.selection, self.selection_column = rows, column
            self.selection_changed.emit()

    def _check_not_busy(self) -> bool:
        if self.is_busy:
            self.error_reported.emit(BUSY_MESSAGE)
        return not self.is_busy

    def _select_fit(self, fit_id: FitId) -> None:
        self.series_selection = SeriesSelection(SeriesId(fit_id), frozenset({fit_id}))

    def _set_document(self, document: Document) -> None:
        if document is self.document:
            return
        active, fit_ids = self.series_selection
        if active.fit_id not in document.fit_indices:  # its neighbour takes its place
            index = self.document.fit_indices[active.fit_id]
            self._select_fit(document.fits[min(index, len(document.fits) - 1)].id)
        elif document.fits is not self.document.fits:
            self.series_selection = SeriesSelection(
                active, fit_ids.intersection(document.fit_indices)
            )
        selection = self._map_selection(document)
        selection_moved = selection is not self.selection
        self.document, self.selection = document, selection
        self.analyzer.set_document(document, is_preview=self.is_previewing)
        if selection_moved:
            self.selection_changed.emit()

    def _publish_scene(self) -> None:
        active, snapshot = self.series_selection.active, self.snapshot
        self.series = snapshot.get_series(active)
        if self.is_updating:
            snapshot = create_provisional_snapshot(
                self.document, snapshot, active.fit_id, self.analyzer.cache
            )
        scene = Scene.for_display(snapshot, active, is_provisional=self.is_updating)
        self.scene = scene.without_lines() if self.is_line_hidden else scene
        self.changed.emit()

    def _map_selection(self, document: Document) -> RowIndices:
        old, new = self.document.table, document.table
        if len(old) == len(new) or not len(self.selection):
            return self.selection
        diff = compute_diff(old, new) if len(self.selection) <= MAX_SYNCHRONOUS_ROWS else None
        if diff is None:
            return NO_ROWS
        rows = diff.map_rows(self.selection)
        return rows[rows >= 0]
