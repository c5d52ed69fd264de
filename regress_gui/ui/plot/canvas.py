"""The main plot, where a click adds a point."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QMenu

from regress_gui.core.analysis.series import Series
from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.document.figure import EquationPlacement
from regress_gui.core.regression.curve import Curve
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.annotations import (
    list_box_specs,
    list_equation_rows,
    list_legend_rows,
)
from regress_gui.present.plot.axes import Range
from regress_gui.present.plot.boxes import Box, BoxSpec, build_boxes
from regress_gui.present.plot.extreme_lines import list_extreme_line_rows
from regress_gui.present.plot.inactive_series import InactiveSeriesProjection
from regress_gui.present.plot.labels import list_label_specs
from regress_gui.present.plot.layers import (
    PlotLayers,
    build_fit_layers,
    build_point_labels,
)
from regress_gui.present.plot.point_layer import PointLayer
from regress_gui.present.plot.projection import Projection
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.plot.drags import Drag
from regress_gui.ui.plot.fit_range import FitRangeOverlay
from regress_gui.ui.plot.format_target import FormatTarget
from regress_gui.ui.plot.hit_tests import find_inactive_series_at
from regress_gui.ui.plot.hover_preview import HoverPreview, create_hover_preview
from regress_gui.ui.plot.keyboard_input import KeyboardInput
from regress_gui.ui.plot.label_editor import LabelEditor
from regress_gui.ui.plot.label_overlay import LabelOverlay
from regress_gui.ui.plot.layer_updater import LayerUpdater
from regress_gui.ui.plot.mouse_input import MouseInput
from regress_gui.ui.plot.painter import PlotPainter, create_text_metrics
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.plot.result_updater import ResultUpdater
from regress_gui.ui.plot.view_range import ViewRange
from regress_gui.ui.state.workspace import Workspace

HINT = tr("Click anywhere to add a point, type in the table, or drop a file here")


class Canvas(PointPlot):
    """Draws all series, and routes events to `MouseInput`, `KeyboardInput` and `ViewRange`."""

    format_requested = Signal(FormatTarget)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, marker_scale=1.0)
        self._inactive_points = LayerUpdater(self, workspace.jobs, self.redraw)
        self.boxes: list[Box] = []  # as last drawn
        self.get_extreme_curves: Callable[[], list[Curve]] = list
        self.setObjectName("canvas")
        self.setAccessibleName(tr("Plot"))
        self.hover_preview: HoverPreview | None = None
        self._results = ResultUpdater(self)
        self.labels = LabelOverlay(self, self._results, lambda: self.boxes)
        self._menu_position: QPointF | None = None
        self.overlays += [FitRangeOverlay(self), self.labels]
        self._view_range = ViewRange(self, self._results)
        self.mouse_input = MouseInput(self, self._view_range, self.format_requested.emit)
        self._keyboard_input = KeyboardInput(self)
        self._layer_cache: tuple[object, PlotLayers] = None, PlotLayers()
        self.viewport_changed.connect(self._update_inactive_layer)
        self.projection_changed.connect(self._update_inactive_layer)
        workspace.changed.connect(self._sync_with_workspace)
        self._sync_with_workspace()

    def zoom_to_fit(self) -> None:
        """Set the axis ranges to contain every point."""
        self._view_range.zoom_to_fit()

    def move_view(self, x: Range, y: Range) -> None:
        self._view_range.is_auto_range, self._view_range.is_zoomed = False, True
        self.hover_preview = None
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
            self._results.label_texts,
            self._results.is_updating,
        )
        if self._layer_cache[0] != key:
            projection = self._results.defer_agreement(projection)
            layers = build_fit_layers(projection, layer, inactive, viewport.x, theme, curves)
            metrics = create_text_metrics(self.font(), self.zoom)
            specs = self._list_box_specs(projection.scene, curves)
            specs += list_label_specs(projection, self._results.label_texts, viewport, metrics)
            self.boxes = build_boxes(specs, layers, viewport, metrics, theme)
            labels = (
                build_point_labels(projection, layer.markers, viewport, metrics, theme)
                if layer and layer.table is projection.scene.table
                else []
            )
            annotations = [*labels, *(box.item for box in self.boxes)]
            self._layer_cache = key, replace(layers, annotations=annotations)
        return self._layer_cache[1]

    def _list_box_specs(self, scene: Scene, curves: Sequence[Curve]) -> list[BoxSpec]:
        figure = scene.document.figure
        is_inside = figure.style.equation is EquationPlacement.INSIDE
        legend = (
            list_legend_rows(scene, self.theme, is_dense=self.is_dense, has_equations=is_inside)
            + list_extreme_line_rows(scene, curves, self.theme)
            if figure.shows_legend
            else []
        )
        return list_box_specs(scene, list_equation_rows(scene) if is_inside else [], legend)

    def draw(self, plot_painter: PlotPainter) -> None:
        super().draw(plot_painter)
        if not len(self.workspace.document.table) and self.workspace.document.picture is None:
            plot_painter.draw_caption(
                HINT, QPointF(self.plot_viewport.width / 2, self.plot_viewport.height * 0.45)
            )
        if self.hover_preview is not None:
            self.hover_preview.draw(plot_painter, with_line=not self.workspace.is_line_hidden)

    def on_hover(self, position: QPointF | None, row: int | None) -> None:
        if position is not None and row is None and self._find_inactive_series_at(position):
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
        if series := self._find_inactive_series_at(position):
            self.workspace.select_rows(NO_ROWS)
            self.workspace.select_series(series.id)
        else:
            self.mouse_input.click_background(position)

    def start_drag(
        self, position: QPointF, row: int | None, modifiers: Qt.KeyboardModifier
    ) -> Drag:
        edit_drag = self.mouse_input.start_edit_drag(position, row, modifiers)
        return edit_drag or super().start_drag(position, row, modifiers)

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(tr("Zoom to &fit"), self.zoom_to_fit)
        menu.addAction(
            tr("F&ormat figure…"), lambda: self.format_requested.emit(FormatTarget.STYLE)
        )
        menu.addAction(tr("Plot &title…"), lambda: LabelEditor(self, "title"))
        menu.addAction(tr("&X-axis title…"), lambda: LabelEditor(self, "x_label"))
        menu.addAction(tr("&Y-axis title…"), lambda: LabelEditor(self, "y_label"))
        self.labels.fill_menu(menu, self._menu_position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.mouse_input.accept_press(self.to_plot_pixels(event.position()), self.boxes):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not (
            self.labels.handle_double_click(self.to_plot_pixels(event.position()))
            or self.mouse_input.handle_double_click(event)
        ):
            super().mouseDoubleClickEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        position = self.to_plot_pixels(QPointF(event.pos()))
        is_by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self._menu_position = position if is_by_mouse else None
        if is_by_mouse and not self.is_dragging and (menu := self.labels.create_menu(position)):
            menu.popup(event.globalPos())
            return
        if self.find_row_at(position) is None and (
            series := self._find_inactive_series_at(position)
        ):
            self.workspace.select_series(series.id)
        super().contextMenuEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.is_dragging or not self._keyboard_input.handle_key(event):
            super().keyPressEvent(event)

    def _find_inactive_series_at(self, position: QPointF) -> Series | None:
        return find_inactive_series_at(self, position, self._inactive_points)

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
        self._results.sync_with_workspace()
        self._view_range.sync_with_workspace()
