"""The residual plot, under the main one and sharing its horizontal axis."""

from collections.abc import Hashable

import numpy as np
from PySide6.QtGui import QHideEvent, QMouseEvent, QShowEvent

from regress_gui.core.data.diff import compute_diff
from regress_gui.core.data.table import Table
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.layers import PlotLayers, build_residual_layers
from regress_gui.present.plot.point_layer import MAX_MARKERS, PointLayer
from regress_gui.present.plot.projection import HOLLOW, Projection, build_residual_projection
from regress_gui.present.plot.traces import compute_residual_bar_extent
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.plot.label_editor import LabelEditor
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.timers import create_timer

_HEADROOM = 1.35


class ResidualPlot(PointPlot):
    """Its y axis covers every used residual, and changes only when necessary."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas.workspace)
        self.setObjectName("residuals")
        self.setAccessibleName(tr("Residual plot"))
        self._canvas = canvas
        self._measured: tuple[Hashable, Table | None] = None, None
        self._remeasure_timer = create_timer(self, self._measure_range, 500)
        self.set_ranges(y=(-1, 1))
        canvas.viewport_changed.connect(self._align_with_canvas)
        canvas.projection_changed.connect(self._sync_with_workspace)
        self.viewport_changed.connect(self._align_with_canvas)
        canvas.workspace.loaded.connect(self._reset_range)

    def move_view(self, x: Range, y: Range) -> None:
        self._canvas.move_view(x, self._canvas.plot_viewport.y)

    @property
    def is_updating(self) -> bool:
        return super().is_updating or (
            self.projection is None and self.workspace.scene.fit is not None
        )

    def build_layers(self, projection: Projection, layer: PointLayer | None) -> PlotLayers:
        return build_residual_layers(projection, layer, self.plot_viewport.x, self.theme)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        depth = self.to_plot_pixels(event.position()).y() - self.plot_viewport.height
        if depth > self.fontMetrics().height() + 6:
            LabelEditor(self, "x_label")
        elif depth > 0:
            self._canvas.format_requested.emit(FormatTarget.X_AXIS)
        else:
            super().mouseDoubleClickEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._canvas.show_x_axis(is_visible=False)
        self._sync_with_workspace()

    def hideEvent(self, event: QHideEvent) -> None:
        self._canvas.show_x_axis(is_visible=self.isHidden())
        self._sync_with_workspace()

    def _reset_range(self) -> None:
        self._measured = None, None
        self.set_ranges(y=(-1, 1))
        self._sync_with_workspace()

    def _align_with_canvas(self) -> None:
        self.align_with(self._canvas)

    def _sync_with_workspace(self) -> None:
        scene = self.workspace.scene
        projection, table = build_residual_projection(scene), scene.table
        self.set_figure_style(scene.document.figure.style)
        self.setMinimumHeight(7 * self.fontMetrics().height())
        self.set_axes(projection.x_axis, projection.y_axis)
        if scene.fit is None or self._canvas.projection is None or not self.isVisible():
            self._measured = None, None
            self._remeasure_timer.stop()
            self.workspace.jobs.cancel(self)
            self.set_projection(None)
            return
        identity, before = self._measured
        if len(table) <= MAX_MARKERS or identity != projection.identity or before is None:
            if len(table) > MAX_MARKERS:
                self.set_projection(None)
            self._measure_range()
            return
        self._measured = identity, table
        diff = compute_diff(before, table)
        if diff is not None and len(diff) <= MAX_MARKERS:
            added = projection.project_rows(diff.added)
            extent = np.fmax.reduce(abs(added.y[added.style != HOLLOW]), initial=0.0)
            if extent > self.plot_viewport.y[1]:
                self._fit_y_range(float(extent))
        self.set_projection(projection)
        self.workspace.jobs.cancel(self)
        if scene.is_provisional:
            self._remeasure_timer.stop()
        else:
            self._remeasure_timer.start()

    def _measure_range(self) -> None:
        projection = build_residual_projection(self.workspace.scene)
        table = projection.scene.table

        def apply_extents(extents: tuple[Range, Range]) -> None:
            self._measured = projection.identity, table
            (low, high), bars = extents[1], compute_residual_bar_extent(projection)
            self._fit_y_range(max(-low, high, _get_min_extent(projection), bars))
            self.set_projection(projection)

        self.workspace.jobs.start(
            self,
            lambda p: projection.compute_extents(used_only=True, progress=p),
            apply_extents,
            is_synchronous=len(table) <= MAX_MARKERS,
            is_serialized=True,
        )

    def _fit_y_range(self, extent: float) -> None:
        if not 0.45 < extent / self.plot_viewport.y[1] < 0.93:
            limit = min(extent * _HEADROOM, 8.9e307)
            self.set_ranges(y=(-limit, limit))


def _get_min_extent(projection: Projection) -> float:
    """Return a minimum y extent for an exact fit, so that rounding does not look like scatter."""
    fit = projection.scene.fit
    if fit is None or not fit.is_exact:
        return 0.0
    return float(abs(fit.curve.coefficients).max()) / 10 or abs(fit.curve.offset) / 10 or 1.0
