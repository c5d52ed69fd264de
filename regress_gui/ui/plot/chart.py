"""An empty plot: pyqtgraph's view box and axes, with custom ticks, theme, pan and zoom."""

import html
import math
import sys

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QNativeGestureEvent, QPainter, QStaticText, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsItem,
    QGraphicsView,
    QStyleOptionGraphicsItem,
    QWidget,
)

from regress_gui.core.document.figure import FigureStyle
from regress_gui.present.formatting.text import split_scripts
from regress_gui.present.plot.axes import Axis, Range, Tick
from regress_gui.present.plot.theme import LIGHT, MONOCHROME, Theme
from regress_gui.present.plot.viewport import Viewport
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.widgets.appearance import blend_colours, create_scaled_font, get_current_theme

_MARGIN_STEP = 16


class Chart(QGraphicsView):
    """Subclasses `draw` everything within the axes, and take the mouse events themselves.

    The axes move only through `set_ranges`.
    """

    viewport_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.theme = get_current_theme()
        self.zoom = self._requested_zoom = 1.0
        self._figure_style = FigureStyle()
        self.x_axis, self.y_axis = Axis(""), Axis("")
        self.plot_viewport = Viewport((0.0, 10.0), (0.0, 10.0), 100, 100)
        self._ticks: tuple[list[Tick], list[Tick]] = [], []
        self._tick_fractions: dict[pg.AxisItem, list[Tick]] = {}
        self._min_margin = 0
        self._title = ""
        self._geometry: object = None
        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        # Clipping to a shape would turn every fill into a slow path operation.
        self.view_box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self.view_box.disableAutoRange()
        self.left_axis, self.bottom_axis = pg.AxisItem("left"), pg.AxisItem("bottom")
        self._layout = pg.GraphicsLayout()
        self._layout.setSpacing(0)
        for item, row, column in (
            (self.left_axis, 0, 0),
            (self.view_box, 0, 1),
            (self.bottom_axis, 1, 1),
        ):
            self._layout.addItem(item, row, column)
        for axis in (self.left_axis, self.bottom_axis):
            axis.enableAutoSIPrefix(False)
            for item in (axis, axis.label):  # an edit leaves them as they are
                item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            axis.setStyle(tickLength=3, tickTextOffset=3, hideOverlappingLabels=False)
        self._surface = _Surface(self)
        scene = pg.GraphicsScene(parent=self)
        scene.addItem(self._layout)
        self.setScene(scene)
        self.setFrameShape(QGraphicsView.Shape.NoFrame)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setInteractive(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.viewport().setMouseTracking(True)
        self.setMinimumSize(200, 70)
        self._apply_style()

    def draw(self, plot_painter: PlotPainter) -> None:
        """Paint within the axes. This draws the grid."""
        grids = self._figure_style.has_x_grid, self._figure_style.has_y_grid
        for ticks, has_grid, is_vertical in zip(self._ticks, grids, (True, False), strict=True):
            plot_painter.draw_rules(
                [tick_position for tick_position, _ in ticks] * has_grid,
                is_vertical,
                self.theme.grid,
            )

    def redraw(self) -> None:
        self.viewport().update()

    def set_axes(self, x_axis: Axis, y_axis: Axis) -> None:
        if (x_axis, y_axis) != (self.x_axis, self.y_axis):
            self.x_axis, self.y_axis = x_axis, y_axis
            self._update_layout()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._update_layout()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        if self._title:
            painter.setFont(create_scaled_font(self, 1.1 * self.zoom, bold=True))
            painter.setPen(self.theme.text)
            title_area = QRectF(
                self.view_box.pos().x(), 0, self.plot_viewport.width, self.view_box.pos().y()
            )
            text = QStaticText(
                _format_title(self._title, painter.fontMetrics(), self.plot_viewport.width)
            )
            text.setTextFormat(Qt.TextFormat.RichText)
            text.prepare(font=painter.font())
            painter.drawStaticText(
                title_area.center() - QPointF(text.size().width(), text.size().height()) / 2, text
            )

    def set_ranges(self, x: Range | None = None, y: Range | None = None) -> None:
        """Set the axis ranges, ignoring one that is too narrow or too wide for floats."""
        x, y = (
            _validate_range(x) or self.plot_viewport.x,
            _validate_range(y) or self.plot_viewport.y,
        )
        if (x, y) != (self.plot_viewport.x, self.plot_viewport.y):
            self.plot_viewport = Viewport(x, y, self.plot_viewport.width, self.plot_viewport.height)
            self._update_layout()

    def set_zoom(self, zoom: float) -> None:
        """Scale text, markers and lines by `zoom`."""
        self._requested_zoom = zoom
        self._apply_style()

    def set_figure_style(self, style: FigureStyle) -> None:
        if style != self._figure_style:
            self._figure_style = style
            self._apply_style()

    def show_x_axis(self, is_visible: bool) -> None:
        self.bottom_axis.setStyle(showValues=is_visible)
        self._update_layout()

    @property
    def margin(self) -> int:
        """The width of the y axis."""
        return int(self.left_axis.fixedWidth)

    def align_with(self, other: Chart) -> None:
        """Take the x range of `other`, and align the two plots' left edges."""
        self.set_ranges(x=other.plot_viewport.x)
        shared_margin = max(self._compute_margin(), other._compute_margin())
        if 0 < self._min_margin - shared_margin <= _MARGIN_STEP:  # keeps the plot under the mouse
            shared_margin = self._min_margin
        for chart in (self, other):
            if chart._min_margin != shared_margin:
                chart._min_margin = shared_margin
                if chart.margin != shared_margin:
                    chart._update_layout()

    def to_plot_pixels(self, widget_position: QPointF) -> QPointF:
        """Convert a widget position to pixels from the plot's top left corner."""
        return widget_position - QPointF(self.view_box.pos())

    def contains_pixel(self, position: QPointF) -> bool:
        return (
            0 <= position.x() <= self.plot_viewport.width
            and 0 <= position.y() <= self.plot_viewport.height
        )

    def clamp_pixel(self, position: QPointF, inset: float = 0) -> QPointF:
        right, bottom = self.plot_viewport.width - inset, self.plot_viewport.height - inset
        return QPointF(min(max(position.x(), inset), right), min(max(position.y(), inset), bottom))

    def to_plot_coordinates(self, position: QPointF) -> tuple[float, float]:
        pixel_width, pixel_height = self.pixel_size
        return self.plot_viewport.x[0] + position.x() * pixel_width, self.plot_viewport.y[
            1
        ] - position.y() * pixel_height

    def snap_to_grid(self, position: QPointF) -> QPointF:
        """Return the crossing of tick lines that is nearest `position`."""
        x, y = (
            np.array(
                min((tick for tick, _ in ticks), key=lambda tick: abs(tick - value), default=value)
            )
            for ticks, value in zip(self._ticks, self.to_plot_coordinates(position), strict=True)
        )
        return QPointF(*map(float, self.plot_viewport.to_pixels(x, y)))

    @property
    def pixel_size(self) -> tuple[float, float]:
        """The width and height of a pixel in plot coordinates."""
        viewport = self.plot_viewport
        return (viewport.x[1] - viewport.x[0]) / viewport.width, (
            viewport.y[1] - viewport.y[0]
        ) / viewport.height

    def pan_by(self, offset: QPointF) -> None:
        (x0, x1), (y0, y1) = self.plot_viewport.x, self.plot_viewport.y
        dx, dy = offset.x() * self.pixel_size[0], offset.y() * self.pixel_size[1]
        self.move_view((x0 - dx, x1 - dx), (y0 + dy, y1 + dy))

    def zoom_by(self, factor: float, anchor: QPointF) -> None:
        """Zoom about `anchor`. Over an axis, only that axis changes."""
        x, y = (
            (centre + (low - centre) / factor, centre + (high - centre) / factor)
            for centre, (low, high) in zip(
                self.to_plot_coordinates(anchor),
                (self.plot_viewport.x, self.plot_viewport.y),
                strict=True,
            )
        )
        on_left, on_bottom = anchor.x() < 0, anchor.y() > self.plot_viewport.height
        self.move_view(
            self.plot_viewport.x if on_left else x, self.plot_viewport.y if on_bottom else y
        )

    def move_view(self, x: Range, y: Range) -> None:
        """Apply a pan or zoom by the user."""
        self.set_ranges(x, y)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom_by(1.0015 ** event.angleDelta().y(), self.to_plot_pixels(event.position()))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._update_layout()
        elif (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom_by(max(1 + event.value(), 0.1), self.to_plot_pixels(event.position()))
            return True
        return super().viewportEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.theme is not self._choose_theme():
            self._apply_style()
        super().changeEvent(event)

    def _choose_theme(self) -> Theme:
        theme = get_current_theme()
        return MONOCHROME if theme is LIGHT and self._figure_style.is_monochrome else theme

    def _apply_style(self) -> None:
        style, self.theme = self._figure_style, self._choose_theme()
        scale = style.font_size / FigureStyle.font_size
        self.zoom = (
            scale * self._requested_zoom
            if min(scale, self._requested_zoom) <= 1
            else max(scale, self._requested_zoom)
        )
        self.setBackgroundBrush(pg.mkBrush(self.theme.background))
        font = create_scaled_font(self, self.zoom)
        font.setFamily(style.font or QApplication.font().family())
        self.setFont(font)
        for axis in (self.left_axis, self.bottom_axis):
            axis.setPen(blend_colours(self.theme.background, self.theme.muted, 0.6))
            axis.setTextPen(self.theme.muted)
            axis.setTickFont(self.font())
            axis.label.setFont(self.font())
        self._update_layout()

    def _compute_margin(self) -> int:
        """Return the left margin, rounded up so that it seldom changes with the labels."""
        metrics = self.fontMetrics()
        label_width = max(
            (metrics.horizontalAdvance(label) for _, label in self._ticks[1]), default=0
        )
        return metrics.height() + 18 + max(math.ceil(label_width / _MARGIN_STEP), 2) * _MARGIN_STEP

    def _update_layout(self) -> None:
        """Lay out the axes for the present size and ranges."""
        size, line_height = self.viewport().size(), self.fontMetrics().height()
        x, y, has_labels = (
            self.plot_viewport.x,
            self.plot_viewport.y,
            self.bottom_axis.style["showValues"],
        )
        axis_height, bottom_padding = (
            (2 * line_height + 10, 8) if has_labels else (2, line_height // 2)
        )
        top_margin = line_height + 14 if self._title else 8
        height = max(size.height() - top_margin - axis_height - bottom_padding, 10)
        y_ticks = self.y_axis.compute_ticks(
            y, height / self.zoom * (1 if height > 200 else 1.8), False
        )
        self._ticks = self._ticks[0], y_ticks
        margin = max(self._compute_margin(), self._min_margin)
        width = max(size.width() - margin - 26, 10)
        self._ticks = self.x_axis.compute_ticks(x, width / self.zoom, True), y_ticks
        self.plot_viewport = Viewport(x, y, width, height)
        if self.left_axis.fixedWidth != margin or self.bottom_axis.fixedHeight != axis_height:
            self.left_axis.setWidth(margin)
            self.bottom_axis.setHeight(axis_height)
        for item, label, bounds, ticks, available_length in (
            (self.bottom_axis, self.x_axis.label * has_labels, x, self._ticks[0], width),
            (self.left_axis, self.y_axis.label, y, y_ticks, height + line_height),
        ):
            text = _format_title(label, self.fontMetrics(), available_length)
            if (text, self.theme.text) != (item.labelText, item.labelStyle.get("color")):
                item.setLabel(text, color=self.theme.text)
                item.resizeEvent()  # which is what centres a label
            # As fractions, because pyqtgraph cannot map every range of floats.
            low, high = bounds
            fractions = [((value - low) / (high - low), text) for value, text in ticks]
            if fractions != self._tick_fractions.get(item):  # setting them discards the cache
                self._tick_fractions[item] = fractions
                item.setTicks([fractions])
        if (geometry := (size, margin, top_margin, axis_height, bottom_padding)) != self._geometry:
            self._geometry = geometry
            self._layout.setContentsMargins(4, top_margin, 22, bottom_padding)
            self.setSceneRect(0, 0, size.width(), size.height())
            self._layout.setGeometry(QRectF(0, 0, size.width(), size.height()))
            self._layout.layout.activate()
        if max(map(abs, (*x, *y))) < 1e150:
            self.view_box.setRange(xRange=x, yRange=y, padding=0)
        self._surface.resize(width, height)
        self.viewport_changed.emit()
        self.redraw()


def _format_title(title: str, metrics: QFontMetrics, max_width: int) -> str:
    """Return `title` as rich text, in which only subscripts and superscripts are markup."""
    runs = split_scripts(title)
    if not any(mark for _, mark in runs):
        return html.escape(metrics.elidedText(title, Qt.TextElideMode.ElideMiddle, max_width))
    templates = {"": "{}", "_": "<sub>{}</sub>", "^": "<sup>{}</sup>"}
    return "".join(templates[mark].format(html.escape(text)) for text, mark in runs)


def _validate_range(bounds: Range | None) -> Range | None:
    if bounds is None:
        return None
    low, high = bounds
    return (
        bounds
        if max(16 * math.ulp(max(abs(low), abs(high))), 1e-290) < high - low < math.inf
        else None
    )


class _Surface(QGraphicsItem):
    """The one item within the axes."""

    def __init__(self, chart: Chart) -> None:
        super().__init__(chart.view_box)
        self._chart, self._bounds = chart, QRectF()

    def resize(self, width: int, height: int) -> None:
        self.prepareGeometryChange()
        self._bounds = QRectF(0, 0, width, height)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        chart = self._chart
        painter.setClipRect(self._bounds.toRect())
        painter.setFont(chart.font())
        try:
            chart.draw(PlotPainter(painter, chart.plot_viewport, chart.theme, chart.zoom))
        except Exception as error:  # an exception that escapes paint() crashes PySide
            sys.excepthook(type(error), error, error.__traceback__)
