"""A plot of the table's rows: markers or density, with the selection that all plots share."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.progress import Progress
from regress_gui.core.regression.observations import read_row_observations
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.display import ImageItem, Marker
from regress_gui.present.plot.layers import PlotLayers, build_point_layers
from regress_gui.present.plot.point_layer import PointLayer
from regress_gui.present.plot.projection import FILLED, Points, Projection
from regress_gui.present.plot.viewport import Viewport
from regress_gui.ui.commands import row_commands
from regress_gui.ui.plot.chart import Chart
from regress_gui.ui.plot.drags import BoxDrag, Drag, Overlay, PanDrag
from regress_gui.ui.plot.layer_updater import LayerUpdater
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS, Workspace
from regress_gui.ui.widgets.appearance import blend_colours

HIT_RADIUS = 8
"""The distance in pixels within which the mouse hits a point."""

LOCKED_MESSAGE = tr("The data is locked. Unlock it in the Data menu to edit on the plot.")

_DRAG_DISTANCE = 4
_DELETE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
_Modifier = Qt.KeyboardModifier


@dataclass
class _Press:
    """A held button: a click until the mouse has moved far enough, then a drag."""

    position: QPointF
    row: int | None
    modifiers: Qt.KeyboardModifier
    drag: Drag | None = None


class PointPlot(Chart):
    """Subclasses call `set_projection` when the scene changes, and set their own ranges."""

    projection_changed = Signal()

    def __init__(self, workspace: Workspace, marker_scale: float = 0.8) -> None:
        super().__init__()
        self.workspace = workspace
        self.projection: Projection | None = None
        self.overlays: list[Overlay] = []
        self._marker_scale = marker_scale
        self._press: _Press | None = None
        self._all_points = LayerUpdater(self, workspace.jobs, self.redraw)
        self._selected_points = LayerUpdater(self, workspace.jobs, self.redraw)
        self.viewport_changed.connect(self._refresh_layers)
        workspace.selection_changed.connect(self._refresh_selection)

    def set_projection(self, projection: Projection | None) -> None:
        """Show the rows as `projection` maps them; None shows no rows."""
        self.projection = projection
        if projection is not None:
            self.set_axes(projection.x_axis, projection.y_axis)
        self._refresh_layers()
        self.projection_changed.emit()

    @property
    def is_updating(self) -> bool:
        return self._all_points.is_updating or self.workspace.is_updating

    @property
    def markers(self) -> Points | None:
        """The visible points that are drawn one by one."""
        return None if self._all_points.layer is None else self._all_points.layer.markers

    @property
    def is_dense(self) -> bool:
        return self._all_points.layer is not None and FILLED in self._all_points.layer.rasters

    @property
    def is_dragging(self) -> bool:
        return self._press is not None and self._press.drag is not None

    def find_row_at(self, position: QPointF) -> int | None:
        """Return the row whose point is nearest `position`, if it is within the hit radius."""
        point = self.find_point_at(position)
        return None if point is None else int(point.observations.rows[0])

    def find_point_at(
        self, position: QPointF, updater: LayerUpdater | None = None, radius: float = HIT_RADIUS
    ) -> Points | None:
        """Return the nearest point within `radius` pixels, in `updater` or the active fit."""
        point_layer, radius = (updater or self._all_points).layer, radius * self.zoom
        if point_layer is None or point_layer.table is not self.workspace.scene.table:
            return None
        points, projection = (
            point_layer.markers,
            point_layer.projection if updater else self.projection,
        )
        if (
            len(rows := point_layer.find_rows_near(*self.to_plot_coordinates(position), radius))
            and projection
        ):
            points = Points.concatenate(
                [points, projection.project_block(point_layer.table.take_rows(rows), rows)]
            )
        pixel_x, pixel_y = self.plot_viewport.to_pixels(points.x, points.y)
        distances = np.hypot(pixel_x - position.x(), pixel_y - position.y())
        candidates = np.flatnonzero(distances <= radius)[::-1]  # among ties, the one drawn on top
        return (
            points.take_rows(candidates[[distances[candidates].argmin()]])
            if len(candidates)
            else None
        )

    def get_point_position(self, point: Points) -> QPointF:
        """Return the pixel position of the first point in `point`."""
        x, y = self.plot_viewport.to_pixels(point.x, point.y)
        return QPointF(float(x[0]), float(y[0]))

    def find_column_at(self, position: QPointF) -> int | None:
        """Return the y column of the point at `position`; None for a mean of replicates."""
        scene, point = self.workspace.scene, self.find_point_at(position)
        if point is None or not scene.model.replicates:
            return None if scene.model.replicates else scene.model.y
        rows, y = point.observations.rows[:1], point.observations.y[0]
        columns = (
            i
            for i in scene.model.responses
            if read_row_observations(scene.table, scene.model.for_response(i), rows).y[0] == y
        )
        return None if scene.document.figure.shows_means else next(columns, None)

    def build_layers(self, projection: Projection, layer: PointLayer | None) -> PlotLayers:
        """Build the display list."""
        return build_point_layers(projection, layer, self.theme, self._marker_scale)

    def draw_under(self, plot_painter: PlotPainter) -> None:
        """Paint between any density image and the markers."""

    def draw(self, plot_painter: PlotPainter) -> None:
        super().draw(plot_painter)
        projection, selected = self.projection, self._selected_points.layer
        layers = (
            PlotLayers()
            if projection is None
            else self.build_layers(projection, self._all_points.layer)
        )
        plot_painter.draw_items(layers.images)
        if selected is not None:
            plot_painter.draw_items(
                ImageItem(r.pixels, selected.viewport) for r in selected.rasters.values()
            )
        for overlay in self.overlays:
            overlay.draw_under(plot_painter)
        self.draw_under(plot_painter)
        plot_painter.draw_items([*layers.curves, *layers.markers])
        if selected is not None and projection is not None:
            points = selected.markers
            if (
                column := self.workspace.selection_column
            ) in projection.scene.model.responses and projection.scene.model.replicates:
                model, rows = projection.scene.model.for_response(column), points.observations.rows
                readings = read_row_observations(selected.table, model, rows)
                points = points.take_rows(readings.y == points.observations.y)
            ring = Marker(
                projection.get_series_style(0, self.theme).radius * self._marker_scale + 3.5,
                None,
                self.theme.point,
                1.6,
            )
            plot_painter.draw_markers(points.x, points.y, ring)
        plot_painter.draw_items(layers.annotations)
        for overlay in self.overlays:
            overlay.draw(plot_painter)
        if self._press is not None and self._press.drag is not None:
            self._press.drag.draw(plot_painter)
        if self.is_updating:
            plot_painter.draw_caption(tr("Updating…"), QPointF(self.plot_viewport.width, 2))

    def on_point_click(self, position: QPointF, rows: RowIndices) -> None:
        """Handle a click on the point at `position`, which makes `rows` the selection."""
        self.workspace.select_rows(rows, self.find_column_at(position))

    def on_background_click(self, position: QPointF) -> None:
        self.workspace.select_rows(NO_ROWS)

    def start_drag(
        self, position: QPointF, row: int | None, modifiers: Qt.KeyboardModifier
    ) -> Drag:
        if modifiers & _Modifier.ShiftModifier:
            is_additive = bool(modifiers & _Modifier.ControlModifier)
            return BoxDrag(position, partial(self._select_box, is_additive=is_additive))
        return PanDrag(self, position)

    def on_hover(self, position: QPointF | None, row: int | None) -> None:
        """Handle hovering at `position`, perhaps on `row`; None means that the mouse left."""

    def fill_menu(self, menu: QMenu) -> None:
        """Add to the context menu of empty space."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        position = self.to_plot_pixels(event.position())
        self._press = _Press(
            position,
            self.find_row_at(position) if self.contains_pixel(position) else None,
            event.modifiers(),
        )
        if overlay := self._find_overlay_at(position):
            self._press.drag = overlay.start_handle_drag(position)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, press = self.to_plot_pixels(event.position()), self._press
        if press is None:
            self._update_hover(position)
            return
        if press.drag is None and (position - press.position).manhattanLength() > _DRAG_DISTANCE:
            self.on_hover(None, None)
            press.drag = self.start_drag(press.position, press.row, press.modifiers)
        if press.drag is not None:
            press.drag.move_to(position)
            self.redraw()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press = self._press
        if press is None or event.button() != Qt.MouseButton.LeftButton:
            return
        self._press, selection = None, self.workspace.selection
        is_extending = press.modifiers & (_Modifier.ShiftModifier | _Modifier.ControlModifier)
        if press.drag is not None:
            press.drag.commit_drag()
            self._all_points.skip_debounce()
        elif press.row is not None:
            row = np.array([press.row])
            self.on_point_click(
                press.position,
                np.setxor1d(selection, row, assume_unique=True) if is_extending else row,
            )
        elif self.contains_pixel(press.position) and not is_extending:
            self.on_background_click(press.position)
        self.on_hover(None, None)
        self.redraw()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._press is not None:
            return
        self.on_hover(None, None)
        workspace = self.workspace
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        row = self.find_row_at(self.to_plot_pixels(QPointF(event.pos()))) if by_mouse else None
        if row is not None and (row not in workspace.selection or len(workspace.selection) == 1):
            workspace.select_rows(
                np.array([row]), self.find_column_at(self.to_plot_pixels(QPointF(event.pos())))
            )
        menu = row_commands.create_selection_menu(
            workspace, self, can_delete=not workspace.is_locked
        )
        if row is None:
            menu.addSeparator()
            self.fill_menu(menu)
        elif workspace.is_locked:
            menu.addAction(tr("&Unlock data"), lambda: workspace.set_locked(locked=False))
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self._press is not None:
            self._cancel_drag()
        elif self._press is not None:
            return
        elif event.key() == Qt.Key.Key_Escape and len(self.workspace.selection):
            self.workspace.select_rows(NO_ROWS)
        elif event.key() in _DELETE_KEYS and self.workspace.is_locked:
            self.workspace.status_message.emit(LOCKED_MESSAGE)
        elif event.key() in _DELETE_KEYS:
            row_commands.delete_selection(self.workspace)
        elif event.key() == Qt.Key.Key_Space:
            row_commands.toggle_excluded(self.workspace, self.workspace.selection)
        else:
            event.ignore()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._cancel_drag()
        super().focusOutEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.on_hover(None, None)

    def _cancel_drag(self) -> None:
        press, self._press = self._press, None
        if press is not None and press.drag is not None:
            press.drag.cancel()
        self.redraw()

    def _update_hover(self, position: QPointF) -> None:
        overlay = self._find_overlay_at(position)
        is_over_plot = overlay is None and self.contains_pixel(position)
        row = self.find_row_at(position) if is_over_plot else None
        cursor = overlay.get_handle_cursor(position) if overlay else None
        default_cursor = (
            Qt.CursorShape.ArrowCursor if row is None else Qt.CursorShape.PointingHandCursor
        )
        self.viewport().setCursor(cursor or default_cursor)
        self.on_hover(position if is_over_plot else None, row)

    def _find_overlay_at(self, position: QPointF) -> Overlay | None:
        handles = (o for o in reversed(self.overlays) if o.get_handle_cursor(position) is not None)
        return next(handles, None) if self.contains_pixel(position) else None

    def _select_box(self, rectangle: QRectF, *, is_additive: bool) -> None:
        projection, workspace = self.projection, self.workspace
        if projection is None:
            return
        (x0, y0), (x1, y1) = map(
            self.to_plot_coordinates, (rectangle.bottomLeft(), rectangle.topRight())
        )
        box, table = Viewport((x0, x1), (y0, y1), 1, 1), projection.scene.table
        before = workspace.selection if is_additive else NO_ROWS

        def find_rows(progress: Progress) -> RowIndices:
            is_selected = np.zeros(len(table), bool)
            is_selected[before] = True
            for points in projection.iterate_points(progress):
                is_selected[points.observations.rows[box.contains_points(points.x, points.y)]] = (
                    True
                )
            return np.flatnonzero(is_selected)

        def select_rows(rows: RowIndices) -> None:
            model = projection.scene.model
            if workspace.scene.table is table:
                workspace.select_rows(rows, None if model.replicates else model.y)

        workspace.jobs.start(
            "selecting", find_rows, select_rows, is_synchronous=len(table) <= MAX_SYNCHRONOUS_ROWS
        )

    def _refresh_layers(self) -> None:
        if self.projection is None:
            self._all_points.clear()
        else:
            self._all_points.request_layer(
                self.projection, self.plot_viewport, self.theme, self.devicePixelRatioF()
            )
        self._refresh_selection()

    def _refresh_selection(self) -> None:
        rows, projection = self.workspace.selection, self.projection
        if projection is None or not len(rows) or rows[-1] >= len(projection.scene.table):
            self._selected_points.clear()
        else:
            colour = self.theme.selection
            peak_colour = blend_colours(colour, self.theme.density_peak, 0.55).name()
            theme = replace(
                self.theme, groups=(colour,), muted=colour, mouse=colour, density_peak=peak_colour
            )
            selection_projection = replace(projection, row_subset=rows)
            self._selected_points.request_layer(
                selection_projection, self.plot_viewport, theme, self.devicePixelRatioF()
            )
        self.redraw()
