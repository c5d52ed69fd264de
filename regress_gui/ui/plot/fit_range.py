"""The range of x that is fitted: shaded outside, with edges that can be dragged."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from regress_gui.core.document.fits import duplicate_fits, update_models
from regress_gui.core.document.model import MAX_SERIES, Between
from regress_gui.i18n.messages import tr
from regress_gui.ui.plot.drags import Drag, Overlay, PreviewDrag
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_edits import snap_to_values
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.appearance import with_opacity

_HIT_RADIUS = 4


class FitRangeOverlay(Overlay):
    def __init__(self, plot: PointPlot) -> None:
        self._plot = plot

    def draw(self, plot_painter: PlotPainter) -> None:
        if edges := self._get_edges():
            (left, _), (right, _) = edges
            width, height, painter = (
                plot_painter.viewport.width,
                plot_painter.viewport.height,
                plot_painter.painter,
            )
            for start, end, edge in ((0, left, left), (right, width, right)):
                painter.fillRect(
                    QRectF(start, 0, end - start, height),
                    with_opacity(plot_painter.theme.muted, 0.1),
                )
                painter.fillRect(QRectF(edge - 0.5, 0, 1, height), plot_painter.theme.muted)
                painter.fillRect(QRectF(edge - 3, height / 2 - 12, 6, 24), plot_painter.theme.muted)

    def get_handle_cursor(self, position: QPointF) -> Qt.CursorShape | None:
        plot = self._plot
        if plot.workspace.is_busy or all(
            abs(pixel - position.x()) > _HIT_RADIUS for pixel, _ in self._get_edges()
        ):
            return None
        return (
            Qt.CursorShape.SizeHorCursor
            if plot.is_dense or plot.find_row_at(position) is None
            else None
        )

    def start_handle_drag(self, position: QPointF) -> Drag:
        _, fixed = max(self._get_edges(), key=lambda edge: abs(edge[0] - position.x()))
        return RangeDrag(self._plot, fixed)

    def _get_edges(self) -> list[tuple[float, float]]:
        """Return each edge's pixel position and value."""
        plot, scene = self._plot, self._plot.workspace.scene
        if (x_range := scene.active_series.x_range) is None or scene.predictor_index != 0:
            return []
        positions = plot.x_axis.to_plot(np.array(x_range))
        pixel_x = np.nan_to_num(plot.plot_viewport.to_pixels(positions, positions)[0], nan=-99)
        pixels = pixel_x.clip(-99, plot.plot_viewport.width + 99).tolist()
        return list(zip(pixels, x_range, strict=True))


class RangeDrag(PreviewDrag):
    """One end follows the mouse. With `may_add`, a range beside that of a fit gets a new fit."""

    def __init__(self, plot: PointPlot, fixed: float, *, may_add: bool = False) -> None:
        super().__init__(workspace := plot.workspace, tr("Set fit range"))
        self._plot, self._fixed = plot, fixed
        self._selection, self._old_range = workspace.series_selection, workspace.model.x_range
        self._fit_ids, self._with_copy = workspace.find_range_targets(), None
        if may_add and len(self._fit_ids) == 1 and len(self._document.fits) < MAX_SERIES:
            self._with_copy = duplicate_fits(self._document, self._fit_ids)

    def move_to(self, to: QPointF) -> None:
        low, high = sorted((self._fixed, snap_to_values(self._plot, to)[0]))
        document, fit_ids, old = self._document, self._fit_ids, self._old_range
        active = self._selection.active
        if self._with_copy and old and (low > old[1] or high < old[0]):
            document = self._with_copy
            active = active._replace(fit_id=document.fits[-1].id)
            fit_ids = frozenset({active.fit_id})
        workspace, change = self._workspace, partial(replace, fit_range=Between(low, high))
        workspace.preview_document(update_models(document, fit_ids, change))
        if workspace.series_selection.active != active:
            workspace.select_series(active, fit_ids)

    def cancel(self) -> None:
        super().cancel()
        self._workspace.select_series(*self._selection)
