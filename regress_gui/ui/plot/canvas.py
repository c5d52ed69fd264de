"""The main plot, where a click adds a point."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from regress_gui.core.analysis.series import Series
from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.document.document import Document, ViewState
from regress_gui.core.document.figure import AxisSpec, EquationPlacement
from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.annotations import (
    Box,
    build_boxes,
    list_equation_rows,
    list_legend_rows,
)
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.inactive_series import InactiveSeriesProjection
from regress_gui.present.plot.layers import (
    PlotLayers,
    build_fit_layers,
    build_line_segments,
    build_point_labels,
)
from regress_gui.present.plot.point_layer import MAX_MARKERS, PointLayer
from regress_gui.present.plot.projection import Projection, build_main_projection, extend_range
from regress_gui.present.plot.ranges import compute_main_ranges
from regress_gui.ui.plot import point_edits
from regress_gui.ui.plot.box_drag import BoxMove
from regress_gui.ui.plot.click_guard import ClickGuard
from regress_gui.ui.plot.drags import Drag
from regress_gui.ui.plot.fit_range import FitRangeOverlay, RangeDrag
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.plot.hover_preview import HoverPreview, create_hover_preview
from regress_gui.ui.plot.label_editor import Label, LabelEditor
from regress_gui.ui.plot.layer_updater import LayerUpdater
from regress_gui.ui.plot.painter import PlotPainter, create_text_metrics
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.state.workspace import MAX_SYNCHRONOUS_ROWS, Workspace

HINT = tr("Click anywhere to add a point, type in the table, or drop a file here")

_Key = Qt.Key
ARROWS = {
    _Key.Key_Left: (-1, 0),
    _Key.Key_Right: (1, 0),
    _Key.Key_Up: (0, -1),
    _Key.Key_Down: (0, 1),
}
_LINE_HIT_RADIUS = 4
_ZOOMS = {_Key.Key_Plus: 1.25, _Key.Key_Equal: 1.25, _Key.Key_Minus: 0.8}
_STEPS = {_Key.Key_PageUp: -1, _Key.Key_PageDown: 1}


class Canvas(PointPlot):
    format_requested = Signal(FormatTarget)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, marker_scale=1.0)
        self._inactive_points = LayerUpdater(self, workspace.jobs, self.redraw)
        self.boxes: list[Box] = []  # as last drawn
        self._pressed_box: Box | None = None
        self.snap_to_marker: Callable[[QPointF], tuple[float, float] | None] = lambda _: None
        self.get_extreme_curves: Callable[[], list[Curve]] = list
        self.setObjectName("canvas")
        self.setAccessibleName(tr("Plot"))
        self.hover_preview: HoverPreview | None = None
        self.overlays.append(FitRangeOverlay(self))
        self._projection_identity: Hashable = None
        self._is_auto_range = True  # until the mouse changes the view or the data
        self._is_zoomed = False
        self._keyboard_cursor: QPointF | None = None
        self._click_guard = ClickGuard(self)
        self._layer_cache: tuple[object, PlotLayers] = None, PlotLayers()
        self._limits: object = None
        self._added_by_last_click: Document | None = None
        self.viewport_changed.connect(self._update_inactive_layer)
        self.projection_changed.connect(self._update_inactive_layer)
        workspace.changed.connect(self._sync_with_workspace)
        workspace.loaded.connect(self._restore_view)
        workspace.rows_entered.connect(self._reveal_rows)
        workspace.rows_appended.connect(self._keep_up_with_rows)
        self._sync_with_workspace()

    def zoom_to_fit(self) -> None:
        """Set the axis ranges to contain every point."""
        self._is_auto_range, self._is_zoomed = True, False
        projection = build_main_projection(self.workspace.scene)

        def apply_extents(ranges: tuple[Range, Range, bool]) -> None:
            self.set_ranges(ranges[0], ranges[1])
            self.set_projection(build_main_projection(self.workspace.scene))

        is_synchronous = (
            projection.point_count * len(self.workspace.document.fits) <= MAX_SYNCHRONOUS_ROWS
        )
        self.workspace.jobs.start(
            self,
            lambda progress: compute_main_ranges(projection, progress, may_clip=False),
            apply_extents,
            is_synchronous=is_synchronous,
            is_serialized=True,
        )

    def edit_label(self, label: Label) -> None:
        title = self.workspace.document.figure.title
        current_texts = {"title": title, "x_label": self.x_axis.label, "y_label": self.y_axis.label}
        LabelEditor(self, label, current_texts[label])

    def move_view(self, x: Range, y: Range) -> None:
        self._is_auto_range, self._is_zoomed, self.hover_preview = False, True, None
        super().move_view(x, y)

    @property
    def is_updating(self) -> bool:
        return super().is_updating or self._inactive_points.is_updating or self.projection is None

    def build_layers(self, projection: Projection, layer: PointLayer | None) -> PlotLayers:
        inactive, curves, viewport, theme = (
            self._inactive_points.layer,
            self.get_extreme_curves(),
            self.plot_viewport,
            self.theme,
        )
        key = (
            projection,
            layer,
            layer and layer.markers,
            inactive,
            inactive and inactive.markers,
            curves,
            viewport,
            theme,
            self.font(),
        )
        if self._layer_cache[0] != key:
            scene, figure = projection.scene, projection.scene.document.figure
            layers = build_fit_layers(projection, layer, inactive, viewport.x, theme, curves)
            metrics, is_inside = (
                create_text_metrics(self.font(), self.zoom),
                figure.style.equation is EquationPlacement.INSIDE,
            )
            legend = list_legend_rows(scene, theme, self.is_dense, is_inside) * figure.shows_legend
            boxes = self.boxes = build_boxes(
                scene,
                {"equation": list_equation_rows(scene) * is_inside, "legend": legend},
                layers,
                viewport,
                metrics,
                theme,
            )
            labels = (
                build_point_labels(projection, layer.markers, viewport, metrics, theme)
                if layer and layer.table is scene.table
                else []
            )
            self._layer_cache = (
                key,
                replace(layers, annotations=[*labels, *(box.item for box in boxes)]),
            )
        return self._layer_cache[1]

    def draw(self, plot_painter: PlotPainter) -> None:
        super().draw(plot_painter)
        if not len(self.workspace.document.table) and self.workspace.document.picture is None:
            plot_painter.draw_caption(
                HINT, QPointF(self.plot_viewport.width / 2, self.plot_viewport.height * 0.45)
            )
        if self.hover_preview is not None:
            self.hover_preview.draw(plot_painter, with_line=not self.workspace.is_line_hidden)

    def on_hover(self, position: QPointF | None, row: int | None) -> None:
        if (
            position is not None
            and row is None
            and self._find_other_series_at(position) is not None
        ):
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
            position = None
        hover_preview = None if position is None else create_hover_preview(self, position, row)
        if hover_preview is not None or self.hover_preview is not None:
            self.hover_preview = hover_preview
            self.redraw()

    def on_point_click(self, position: QPointF, rows: RowIndices) -> None:
        point, scene = self.find_point_at(position), self.workspace.scene
        super().on_point_click(position, rows)
        if point is not None and scene.groups:
            self.workspace.select_series(
                scene.series[scene.first_index + int(point.group[0])].id,
                self.workspace.series_selection.fit_ids,
            )

    def on_background_click(self, position: QPointF) -> None:
        workspace = self.workspace
        if (series := self._find_other_series_at(position)) is not None:
            workspace.select_rows(NO_ROWS)
            workspace.select_series(series.id)
        elif len(workspace.selection):
            workspace.select_rows(NO_ROWS)
        elif reason := point_edits.get_add_restriction(workspace):
            workspace.status_message.emit(reason)
        elif self.projection is not None:
            self._is_auto_range = False
            x, y = self.snap_to_marker(position) or point_edits.snap_to_values(self, position)
            workspace.apply_edit(
                tr("Add point"), lambda d: point_edits.append_point(d, workspace.series.id, x, y)
            )
            self._added_by_last_click = workspace.document

    def start_drag(
        self, position: QPointF, row: int | None, modifiers: Qt.KeyboardModifier
    ) -> Drag:
        if self.workspace.is_busy:
            return super().start_drag(position, None, modifiers)
        if (
            modifiers == Qt.KeyboardModifier.ControlModifier
            and self.workspace.scene.predictor_index == 0
        ):
            return RangeDrag(self, point_edits.snap_to_values(self, position)[0], may_add=True)
        if row is not None and not modifiers & Qt.KeyboardModifier.ShiftModifier:
            if not (reason := point_edits.get_move_restriction(self.workspace)):
                self._is_auto_range = False
                return point_edits.PointDrag(self, row, position)
            self.workspace.status_message.emit(reason)
        if self._pressed_box is not None and not modifiers:
            return BoxMove(self, self._pressed_box, position)
        return super().start_drag(position, row, modifiers)

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("Zoom to &fit"), self.zoom_to_fit)
        menu.addAction(
            tr("F&ormat figure…"), lambda: self.format_requested.emit(FormatTarget.STYLE)
        )
        menu.addAction(tr("Plot &title…"), lambda: self.edit_label("title"))
        menu.addAction(tr("&X-axis title…"), lambda: self.edit_label("x_label"))
        menu.addAction(tr("&Y-axis title…"), lambda: self.edit_label("y_label"))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self.to_plot_pixels(event.position())
        self._pressed_box = next(
            (b for b in self.boxes if QRectF(*b.rectangle).contains(position)), None
        )
        self._added_by_last_click = None
        if not self._click_guard.consume_press():
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position, workspace = self.to_plot_pixels(event.position()), self.workspace
        line_height, depth = self.fontMetrics().height(), position.y() - self.plot_viewport.height
        if position.x() < 0:
            is_title = event.position().x() < line_height + 10
            if is_title:
                self.edit_label("y_label")
            else:
                self.format_requested.emit(FormatTarget.Y_AXIS)
        elif depth > line_height + 6 or position.y() < 0:
            self.edit_label("x_label" if depth > 0 else "title")
        elif depth > 0:
            self.format_requested.emit(FormatTarget.X_AXIS)
        elif self._pressed_box is not None:
            if self._added_by_last_click is workspace.document:
                workspace.undo()
            self.format_requested.emit(FormatTarget.TEXT)
        elif self._added_by_last_click is workspace.document:
            workspace.undo()
            if self._find_line_at(position, range(len(workspace.scene.series))) is None:
                workspace.redo()
            else:  # the first of the two clicks was for the line too
                self.format_requested.emit(FormatTarget.SERIES)
        elif (
            self.find_row_at(position) is not None
            or self._find_line_at(position, range(len(workspace.scene.series))) is not None
        ):
            self.format_requested.emit(FormatTarget.SERIES)
        else:
            super().mouseDoubleClickEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        position = self.to_plot_pixels(QPointF(event.pos()))
        if self.find_row_at(position) is None and (series := self._find_other_series_at(position)):
            self.workspace.select_series(series.id)
        super().contextMenuEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, workspace = _Key(event.key()), self.workspace
        if self.is_dragging:
            super().keyPressEvent(event)
        elif key in ARROWS:
            self._handle_arrow_key(QPointF(*ARROWS[key]), event.modifiers())
        elif key in (_Key.Key_Return, _Key.Key_Enter) and self._keyboard_cursor is not None:
            self.on_background_click(self._keyboard_cursor)
        elif key in _ZOOMS and len(workspace.document.table):  # else a sign starts a number
            self.zoom_by(
                _ZOOMS[key], QPointF(self.plot_viewport.width, self.plot_viewport.height) / 2
            )
        elif key in _STEPS and (rows := len(workspace.document.table)):
            start = workspace.selection[0] if len(workspace.selection) else min(-_STEPS[key], 0)
            workspace.select_rows(np.array([(start + _STEPS[key]) % rows]))
        else:
            super().keyPressEvent(event)

    def _handle_arrow_key(self, direction: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        """Pan with Ctrl; otherwise nudge the selection, or with none, move the keyboard cursor."""
        is_fast = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            self.pan_by(direction * -40)
        elif len(self.workspace.selection):
            point_edits.nudge_selection(self, direction * (20 if is_fast else 2))
        else:
            size = QPointF(self.plot_viewport.width, self.plot_viewport.height)
            position = (self._keyboard_cursor or size / 2) + direction * (50 if is_fast else 10)
            self._keyboard_cursor = self.clamp_pixel(position)
            self.on_hover(self._keyboard_cursor, None)

    def _find_other_series_at(self, position: QPointF) -> Series | None:
        """Return the series, other than the active one, that has a point or its line here."""
        scene = self.workspace.scene
        if (
            len(scene.series) < 2 or scene.document.picture is not None
        ):  # where a click is for a marker
            return None
        own = range(scene.first_index, scene.first_index + len(scene.groups))
        point = self.find_point_at(position, self._inactive_points)
        index = (
            self._find_line_at(position, [*scene.other_indices, *own])
            if point is None
            else int(point.group[0])
        )
        return (
            scene.series[index]
            if index is not None and index != scene.active_index and index < len(scene.series)
            else None
        )

    def _find_line_at(self, position: QPointF, indices: Iterable[int]) -> int | None:
        if self.projection is None:
            return None
        series = self.projection.scene.series
        visible = [k for k in indices if k < len(series) and not series[k].style.is_hidden]
        segments, owners = build_line_segments(self.projection, visible, self.plot_viewport.x)
        (x0, y0), (x1, y1) = (
            self.plot_viewport.to_pixels(*segments[:2]),
            self.plot_viewport.to_pixels(*segments[2:]),
        )
        with np.errstate(all="ignore"):
            along, offset = (
                (x1 - x0) + 1j * (y1 - y0),
                (position.x() - x0) + 1j * (position.y() - y0),
            )
            distances = np.nan_to_num(
                abs(offset - along * (offset / along).real.clip(0, 1)), nan=math.inf
            )
        return (
            int(owners[distances.argmin()])
            if distances.min(initial=math.inf) <= _LINE_HIT_RADIUS
            else None
        )

    def _update_inactive_layer(self) -> None:
        if inactive := self.projection and InactiveSeriesProjection.from_main(self.projection):
            self._inactive_points.request_layer(
                inactive, self.plot_viewport, self.theme, self.devicePixelRatioF()
            )
        else:
            self._inactive_points.clear()

    def _sync_with_workspace(self) -> None:
        self.hover_preview, figure = None, self.workspace.document.figure
        self.set_title(figure.title)
        self.set_figure_style(figure.style)
        projection = build_main_projection(self.workspace.scene)
        limits = [replace(axis, tick_step=None) for axis in (figure.x_axis, figure.y_axis)]
        if (projection.identity, limits) != (self._projection_identity, self._limits):
            self._projection_identity, self._limits = projection.identity, limits
            self.set_projection(None)
            self.zoom_to_fit()
        elif self.projection is not None:
            self.set_projection(projection)

    def _restore_view(self, view: ViewState) -> None:
        self.set_projection(None)
        if view.x_range is None or view.y_range is None:
            self.zoom_to_fit()
        else:
            self.workspace.jobs.cancel(self)
            self.move_view(view.x_range, view.y_range)
            self.set_projection(build_main_projection(self.workspace.scene))

    def _keep_up_with_rows(self, rows: RowIndices) -> None:
        """Widen the view past `rows`, unless the user has zoomed. This reads no other row."""
        figure = self.workspace.document.figure
        if self._is_zoomed or self.projection is None:
            return
        if (
            len(self.workspace.document.table) <= MAX_MARKERS
            or figure.x_axis != AxisSpec()
            or figure.y_axis != AxisSpec()
        ):
            self._reveal_rows(rows)
            return
        points, ranges = self.projection.project_rows(rows), []
        for (low, high), values in (
            (self.plot_viewport.x, points.x),
            (self.plot_viewport.y, points.y),
        ):
            new_low, new_high = extend_range((low, high), values[np.isfinite(values)])
            headroom = (new_high - new_low) / 5
            ranges.append(
                (new_low - headroom * (new_low < low), new_high + headroom * (new_high > high))
            )
        self.set_ranges(*ranges)

    def _reveal_rows(self, rows: RowIndices) -> None:
        """Zoom to fit if `rows` are out of view, or if the user has not chosen the view."""
        projection = build_main_projection(self.workspace.scene)
        is_small = len(self.workspace.document.table) <= MAX_SYNCHRONOUS_ROWS
        if (self._is_auto_range and is_small) or len(rows) > MAX_SYNCHRONOUS_ROWS:
            self.zoom_to_fit()
            return
        points = projection.project_rows(rows)
        if (
            ~self.plot_viewport.contains_points(points.x, points.y)
            & np.isfinite(points.x + points.y)
        ).any():
            self.zoom_to_fit()
