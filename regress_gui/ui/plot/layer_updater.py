"""Keep a plot's point layer current: synchronously where that is fast, else on a worker."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject

from regress_gui.core.data.diff import compute_diff
from regress_gui.present.plot.point_layer import MAX_MARKERS, PointLayer
from regress_gui.present.plot.projection import Projection
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport
from regress_gui.ui.state.jobs import JobRunner
from regress_gui.ui.widgets.timers import create_timer

_MAX_INCREMENTAL_ROWS = 2_000
_MAX_SYNCHRONOUS_ROWS = 200
_DEBOUNCE_MS = 40


class LayerUpdater(QObject):
    """`layer` may be of an earlier view or fit.

    `is_updating` means it is off by over half a pixel.
    """

    def __init__(self, parent: QObject, jobs: JobRunner, on_ready: Callable[[], None]) -> None:
        super().__init__(parent)
        self.layer: PointLayer | None = None
        self.is_updating = False
        self._jobs, self._on_ready = jobs, on_ready
        self._requested: tuple[Projection, Viewport, Theme] | None = None
        self._build_key: object = None
        self._debounce_timer = create_timer(self, self._start_build, _DEBOUNCE_MS)

    def clear(self) -> None:
        self.layer = self._requested = None
        self._stop_updating()

    def request_layer(
        self, projection: Projection, viewport: Viewport, theme: Theme, pixel_ratio: float
    ) -> None:
        """Request a layer; `pixel_ratio` is the number of device pixels per logical pixel."""
        width, height = round(viewport.width * pixel_ratio), round(viewport.height * pixel_ratio)
        viewport = replace(viewport, width=width, height=height, pixel_ratio=pixel_ratio)
        before, self._requested = self._requested, (projection, viewport, theme)
        if before == self._requested:
            return
        row_subset = projection.row_subset
        if projection.point_count <= MAX_MARKERS or (
            row_subset is not None and len(row_subset) <= _MAX_SYNCHRONOUS_ROWS
        ):
            self.layer = PointLayer(projection, viewport, theme)
            self._stop_updating()
        else:
            self._update_layer(is_moving=before is not None and before[1] != viewport)

    def skip_debounce(self) -> None:
        """Start any build that is waiting for the view to stop moving."""
        if self.is_updating and self._debounce_timer.isActive():
            self._start_build()

    def _update_layer(self, *, is_moving: bool = False) -> None:
        if self._requested is None:
            return
        projection, viewport, theme = self._requested
        layer, table = self.layer, projection.scene.table
        if layer is not None and layer.projection.identity != projection.identity:
            layer = self.layer = None
        is_current = False
        if layer is not None and layer.projection.layout_key == projection.layout_key:
            if layer.table is not table and projection.row_subset is None:
                diff = compute_diff(layer.table, table)
                if diff is not None and len(diff) <= _MAX_INCREMENTAL_ROWS:
                    layer.apply_diff(diff)
            displacement = layer.projection.bound_displacement(projection)
            is_current = (
                (layer.table, layer.theme) == (table, theme)
                and layer.covers_viewport(viewport)
                and layer.projection.row_subset is projection.row_subset
                and displacement[0] * viewport.width <= (viewport.x[1] - viewport.x[0]) / 2
                and displacement[1] * viewport.height <= (viewport.y[1] - viewport.y[0]) / 2
            )
        if is_current and layer is not None and not layer.needs_rebuilding:
            self._stop_updating()
            return
        self.is_updating = not is_current
        if projection.scene.is_provisional and projection.fit_sensitivity != (0, 0):
            self._jobs.cancel(self)  # it would have to be done again when the fit arrives
        # Let a build for this same view finish, or a long drag would never show one.
        elif self._build_key != self._get_request_key() or not self._jobs.is_active(self):
            self._jobs.cancel(self)
            if layer is not None and (is_moving or is_current):
                self._debounce_timer.start(10 * _DEBOUNCE_MS if is_current else _DEBOUNCE_MS)
            else:
                self._start_build()

    def _get_request_key(self) -> object:
        if self._requested is None:
            return None
        projection, viewport, theme = self._requested
        return projection.layout_key, id(projection.row_subset), viewport, theme

    def _start_build(self) -> None:
        self._debounce_timer.stop()
        if (requested := self._requested) is not None:
            self._build_key = self._get_request_key()
            self._jobs.start(
                self,
                lambda progress: PointLayer(*requested, progress),
                self._on_built,
                is_serialized=True,
            )

    def _on_built(self, layer: PointLayer) -> None:
        self.layer = layer
        self._update_layer()
        self._on_ready()

    def _stop_updating(self) -> None:
        self.is_updating = False
        self._debounce_timer.stop()
        self._jobs.cancel(self)
