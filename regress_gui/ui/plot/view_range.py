"""The axis ranges of the main plot: zooming to fit, restoring, and keeping up with new rows."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.document.document import ViewState
from regress_gui.core.document.figure import AxisSpec
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.labels import locate_marks
from regress_gui.present.plot.point_layer import MAX_MARKERS
from regress_gui.present.plot.projection import Projection, build_main_projection, extend_range
from regress_gui.present.plot.ranges import compute_main_ranges
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.plot.result_updater import ResultUpdater
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS


class ViewRange(QObject):
    """Sets the ranges and the projection of `plot`, which has none until its ranges are known."""

    def __init__(self, plot: PointPlot, results: ResultUpdater) -> None:
        super().__init__(plot)
        self._plot, self._workspace = plot, plot.workspace
        self._results = results
        results.marks_added.connect(self._reveal_marks)
        self.is_auto_range = True  # until the mouse changes the view or the data
        self.is_zoomed = False
        self._axes_key: Hashable = None
        plot.workspace.loaded.connect(self._restore_view)
        plot.workspace.rows_entered.connect(self._reveal_rows)
        plot.workspace.rows_appended.connect(self._keep_up_with_rows)

    def zoom_to_fit(self) -> None:
        self.is_auto_range, self.is_zoomed = True, False
        projection, fit_count = self._build_projection(), len(self._workspace.document.fits)
        marks = locate_marks(projection, self._results.label_texts)

        def apply_extents(ranges: tuple[Range, Range, bool]) -> None:
            self._plot.set_ranges(ranges[0], ranges[1])
            self._plot.set_projection(self._build_projection())

        self._workspace.jobs.start(
            self,
            lambda progress: compute_main_ranges(projection, progress, marks, may_clip=False),
            apply_extents,
            is_synchronous=projection.point_count * fit_count <= MAX_SYNCHRONOUS_ROWS,
            is_serialized=True,
        )

    def sync_with_workspace(self) -> None:
        """Project the current scene, and zoom to fit if its axes have changed."""
        if (axes_key := _build_axes_key(self._workspace.scene)) != self._axes_key:
            self._axes_key = axes_key
            self._plot.set_projection(None)
            self.zoom_to_fit()
        elif self._plot.projection is not None:
            self._plot.set_projection(self._build_projection())

    def _build_projection(self) -> Projection:
        return build_main_projection(self._workspace.scene)

    def _restore_view(self, view: ViewState) -> None:
        self._plot.set_projection(None)
        if view.x_range is None or view.y_range is None:
            self.zoom_to_fit()
        else:
            self._workspace.jobs.cancel(self)
            self._plot.move_view(view.x_range, view.y_range)
            self._plot.set_projection(self._build_projection())

    def _keep_up_with_rows(self, rows: RowIndices) -> None:
        """Widen the view past `rows`, unless the user has zoomed. This reads no other row."""
        plot, document = self._plot, self._workspace.document
        if self.is_zoomed or plot.projection is None:
            return
        if (
            len(document.table) <= MAX_MARKERS
            or document.figure.x_axis != AxisSpec()
            or document.figure.y_axis != AxisSpec()
        ):
            self._reveal_rows(rows)
        else:
            points, viewport = plot.projection.project_rows(rows), plot.plot_viewport
            plot.set_ranges(_widen_range(viewport.x, points.x), _widen_range(viewport.y, points.y))

    def _reveal_rows(self, rows: RowIndices) -> None:
        """Zoom to fit if `rows` are out of view, or if the user has not chosen the view."""
        is_small = len(self._workspace.document.table) <= MAX_SYNCHRONOUS_ROWS
        if (
            (self.is_auto_range and is_small)
            or len(rows) > MAX_SYNCHRONOUS_ROWS
            or self._is_any_out_of_view(rows)
        ):
            self.zoom_to_fit()

    def _reveal_marks(self) -> None:
        marks = locate_marks(self._build_projection(), self._results.label_texts)
        if not self._plot.plot_viewport.contains_points(*marks).all():
            self.zoom_to_fit()

    def _is_any_out_of_view(self, rows: RowIndices) -> bool:
        points = self._build_projection().project_rows(rows)
        is_outside = ~self._plot.plot_viewport.contains_points(points.x, points.y)
        return bool((is_outside & np.isfinite(points.x + points.y)).any())


def _build_axes_key(scene: Scene) -> Hashable:
    """Return a value that is equal for scenes with the same quantities and limits on their axes.

    It holds column ids, because deleting any earlier column changes the indices.
    """
    columns, figure = scene.table.columns, scene.document.figure
    get_column_id = scene.document.table.get_column_id  # None for an indicator column
    responses = {y for series in scene.series for y in series.model.responses}
    return (
        tuple(map(get_column_id, scene.model.x)),
        frozenset(map(get_column_id, responses)),
        *((columns[i].column_type, columns[i].formula) for i in (*scene.model.x, min(responses))),
        scene.is_direct,
        scene.shows_differences and scene.analysis.queries.percent_differences,
        scene.predictor_index,
        figure.log_x,
        figure.log_y,
        *(replace(axis, tick_step=None) for axis in (figure.x_axis, figure.y_axis)),
    )


def _widen_range(bounds: Range, values: FloatArray) -> Range:
    """Return `bounds` extended to contain `values`, with a margin at each end that moves."""
    low, high = extend_range(bounds, values[np.isfinite(values)])
    margin = (high - low) / 5
    return low - margin if low < bounds[0] else low, high + margin if high > bounds[1] else high
