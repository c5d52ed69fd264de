"""The state that all views share. Gestures become edits here; views only observe."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from regress_gui.core.analysis.series import list_provisional_series, list_series
from regress_gui.core.analysis.snapshot import Snapshot, analyze_document, analyze_if_cheap
from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.diff import compute_diff
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.column_edits import adapt_time_unit, set_model
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.fits import has_several_responses, propagate_change
from regress_gui.core.document.history import History
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.state.jobs import JobRunner

MAX_SYNCHRONOUS_ROWS = 50_000
"""One simple pass over this many rows fits within a frame."""

EDIT_JOB = "editing"
"""The key of any job that ends by changing the document. No other edit may come between."""

BUSY_MESSAGE = tr("The last change is still being made. Wait for it, or cancel it.")

_FIT_JOB = "fitting"
_MAX_UNDEFERRED_ROWS = 500_000


class Workspace(QObject):
    """`snapshot` is the latest finished fit. While `is_updating`, it is of an earlier document.

    While `is_line_hidden`, `scene` and `fit` are as if there were no fit, so no view reveals it.
    """

    changed = Signal()
    """The document, its fit, the chosen group, the lock or the hiding of the line changed."""
    loaded = Signal(ViewState)
    """Another document was loaded. Emitted after `changed`."""
    selection_changed = Signal()
    presenting_changed = Signal()
    rows_entered = Signal(object)
    """Values were typed or pasted into these rows, perhaps out of view."""
    rows_arrived = Signal(object)
    """These rows were appended from a file that is followed."""
    status_message = Signal(str)
    """A temporary message for the status bar."""
    error_reported = Signal(str)
    """An operation failed, and the user must see the reason."""
    ambiguity_found = Signal(object, object, object)
    """A source, the AmbiguousInputError that it raised, and a callback for the chosen options."""

    text_imported = Signal(object, object, object)
    """The ReadResult of a pasted table, its options, and a callback that reads with others."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.jobs.failed.connect(self.error_reported)
        self.document = Document()
        self.history = History(self.document)
        self.snapshot = analyze_document(self.document)
        self._previous_snapshot: Snapshot | None = (
            None  # from before the last slow fit, for its undo
        )
        self.scene = Scene.from_snapshot(self.snapshot)
        self.selection = NO_ROWS
        self.is_locked = self.snaps_to_grid = False
        self.is_line_hidden = False
        self.is_presenting = False
        self.selection_column: int | None = None  # set if only its cells of the rows are meant
        self._group = ""
        self._selected_fits: frozenset[int] = frozenset()
        # The pass over the residuals waits until the edit is painted, and any drag pauses.
        self._completion_timer = QTimer(self, singleShot=True, interval=40)
        self._completion_timer.timeout.connect(self._complete_snapshot)

    @property
    def is_updating(self) -> bool:
        return self.snapshot.requested is not self.document

    @property
    def is_complete(self) -> bool:
        """Whether `snapshot` is of the document, and has its standard errors."""
        return not self.is_updating and not self.snapshot.is_pending

    @property
    def is_busy(self) -> bool:
        """Whether an edit is running on a worker."""
        return self.jobs.is_active(EDIT_JOB)

    @property
    def is_previewing(self) -> bool:
        return self.document is not self.history.document

    @property
    def active_group(self) -> str:
        """The group that clicks add to and the headline describes; "" without groups."""
        groups = () if self.scene.is_by_level else self.scene.groups
        return self._group if self._group in groups else groups[0] if groups else ""

    @property
    def fit(self) -> FitResult | None:
        """The snapshot's fit; with groups, the chosen one's."""
        fit = None if self.is_line_hidden else self.snapshot.fit
        return fit.groups.get(self.active_group) if fit is not None and self.active_group else fit

    @property
    def selected_fits(self) -> frozenset[int]:
        """The indices of the fits that a change of settings applies to, the active one included."""
        indices, document = self._selected_fits, self.history.document
        is_valid = document.active_index in indices and max(indices) < len(document.fits)
        return indices if is_valid else frozenset({document.active_index})

    def select_group(self, name: str) -> None:
        self._group = name
        self._publish_snapshot(self.snapshot)

    def select_series(
        self, fit_index: int, group: str = "", selected_fits: Iterable[int] = ()
    ) -> None:
        """Make a series the active one. This is no undo step."""
        if self.is_previewing or self.is_busy:
            return
        self._group, self._selected_fits = group, frozenset({fit_index, *selected_fits})
        if fit_index == self.document.active_index:
            self._publish_snapshot(self.snapshot)
        else:
            self.history.amend_document(self.document.with_fits(self.document.fits, fit_index))
            self._set_document(self.history.document)

    def select_all_fits(self) -> None:
        self.select_series(self.document.active_index, self._group, range(len(self.document.fits)))

    def set_locked(self, locked: bool) -> None:
        self.is_locked = locked
        self.changed.emit()

    def toggle_snapping(self) -> None:
        self.snaps_to_grid = not self.snaps_to_grid
        self.changed.emit()

    def set_presenting(self, is_presenting: bool) -> None:
        if is_presenting != self.is_presenting:
            self.is_presenting = is_presenting
            self.presenting_changed.emit()

    def toggle_presenting(self) -> None:
        self.set_presenting(not self.is_presenting)

    def set_line_hidden(self, hidden: bool) -> None:
        self.is_line_hidden = hidden
        self._publish_snapshot(self.snapshot)

    def load_snapshot(self, snapshot: Snapshot, view: ViewState) -> None:
        """Replace the document, and clear the undo history."""
        self.jobs.cancel(EDIT_JOB)
        self.jobs.cancel(_FIT_JOB)
        self.history, self._previous_snapshot = History(snapshot.requested), None
        self.document, self.selection, self.is_locked = snapshot.requested, NO_ROWS, view.locked
        self._group, self._selected_fits = "", frozenset()
        self.status_message.emit("")
        self._receive_snapshot(snapshot)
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
        before, selected_fits = self.history.document, self.selected_fits

        def on_success(document: Document) -> None:
            if document is not before:
                self.history.push_edit(label, document, merge)
            self._set_document(document)
            on_finished()

        is_synchronous = copied_rows <= 8 * MAX_SYNCHRONOUS_ROWS
        self.jobs.start(
            EDIT_JOB,
            lambda _: propagate_change(before, change(before), selected_fits),
            on_success,
            label=label,
            is_synchronous=is_synchronous,
        )

    def set_model(self, label: str, model: ModelSpec) -> None:
        if model != self.history.document.model:
            has_new_x = model.x != self.history.document.model.x
            self.apply_edit(
                label,
                lambda d: (
                    adapt_time_unit(set_model(d, model)) if has_new_x else set_model(d, model)
                ),
            )

    def set_figure(self, label: str, figure: FigureSpec) -> None:
        if figure != self.history.document.figure:
            self.apply_edit(label, lambda document: replace(document, figure=figure))

    def preview_document(self, document: Document) -> None:
        """Show `document` without adding an undo step, as during a drag."""
        if self._check_not_busy():
            self._set_document(
                propagate_change(self.history.document, document, self.selected_fits)
            )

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

    def _set_document(self, document: Document) -> None:
        if document is self.document:
            return
        selection = self._map_selection(document)
        selection_moved = selection is not self.selection
        self.document, self.selection, previous = document, selection, self.snapshot
        if (snapshot := analyze_if_cheap(document, previous)) is None:
            snapshot, self._previous_snapshot = (
                analyze_if_cheap(document, self._previous_snapshot),
                previous,
            )
        if snapshot:
            self.jobs.cancel(_FIT_JOB)
            self._receive_snapshot(snapshot)
        else:
            self.jobs.cancel(_FIT_JOB)
            if document.other_fits and self.is_previewing:  # the worker would slow the drag
                self._completion_timer.start()
            else:
                self._complete_snapshot()
            self._publish_snapshot(previous)
        if selection_moved:
            self.selection_changed.emit()

    def _complete_snapshot(self) -> None:
        document, previous = self.document, self.snapshot
        self._completion_timer.stop()
        if self.is_complete:
            return
        if not self.is_updating and self.jobs.is_rendering:  # the plots come before the errors
            self._completion_timer.start()
            return
        is_one_pass = self.is_updating and document.model.is_plain_line and not document.other_fits
        self.jobs.start(
            _FIT_JOB,
            lambda progress: analyze_for_display(document, previous, progress),
            self._receive_snapshot,
            is_serialized=is_one_pass and len(document.table) > _MAX_UNDEFERRED_ROWS,
        )

    def _receive_snapshot(self, snapshot: Snapshot) -> None:
        self._publish_snapshot(snapshot)
        if snapshot.is_pending:
            self._completion_timer.start()

    def _publish_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        scene = (
            self._build_provisional_scene()
            if self.is_updating
            else Scene.for_display(snapshot, self._group)
        )
        if self.is_line_hidden:
            scene = replace(
                scene,
                fit=None,
                series=tuple(replace(s, fit=None, estimate=None) for s in scene.series),
            )
        self.scene = scene
        self.changed.emit()

    def _build_provisional_scene(self) -> Scene:
        """Show the new points; the old line is kept only if the model has the same terms."""
        snapshot, document = self.snapshot, self.document
        old, new = snapshot.requested.model, document.model
        is_compatible = new == replace(
            old, x_range=new.x_range, method=new.method, level=new.level, covariance=new.covariance
        )
        is_compatible &= snapshot.document.table is snapshot.requested.table
        series = list_provisional_series(document) if document.other_fits else None
        if series is None:
            has_same_series = is_compatible and len(document.fits) == len(snapshot.fit_snapshots)
            series = list_series(snapshot) if has_same_series else ()
        fit, groups = (snapshot.fit, snapshot.group_names) if is_compatible else (None, ())
        resolved, shown = snapshot.document.model, document
        if resolved.blank_value:
            model = replace(new, blank_value=resolved.blank_value, blanks=resolved.blanks)
            shown = replace(document, model=model)
        return Scene(shown, fit, groups, True, series, document, self._group)

    def _map_selection(self, document: Document) -> RowIndices:
        old, new = self.document.table, document.table
        if len(old) == len(new) or not len(self.selection):
            return self.selection
        diff = compute_diff(old, new) if len(self.selection) <= MAX_SYNCHRONOUS_ROWS else None
        if diff is None:
            return NO_ROWS
        rows = diff.map_rows(self.selection)
        return rows[rows >= 0]


def analyze_for_display(
    document: Document, previous: Snapshot | None, progress: Progress
) -> Snapshot:
    """Analyze `document` on a worker, and precompute the extents that displaying it needs.

    The line of a long table comes first, as a pending snapshot; a second call adds its errors.
    """
    for column in document.model.x:
        document.table.get_extent(column)
    is_new = previous is None or previous.requested is not document
    return analyze_document(
        document, previous, progress, is_new and len(document.table) > _MAX_UNDEFERRED_ROWS
    )
