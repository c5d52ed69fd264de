"""An empty plot: pyqtgraph's view box within the axes of the display list, with pan and zoom."""

import math
import sys
from collections.abc import Callable, Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QNativeGestureEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QGraphicsItem,
    QGraphicsView,
    QStyleOptionGraphicsItem,
    QWidget,
)

from regress_gui.core.document.figure import FigureStyle
from regress_gui.core.document.markup import extract_characters, restore_markup
from regress_gui.present.plot.axes import Axis, Range, Tick
from regress_gui.present.plot.axes_layout import AxesLayout, get_label_offset
from regress_gui.present.plot.display import PixelGroup, TextItem
from regress_gui.present.plot.theme import LIGHT, MONOCHROME, Theme
from regress_gui.present.plot.viewport import Viewport
from regress_gui.ui.plot.painter import PlotPainter, create_text_metrics, scale_font
from regress_gui.ui.widgets.appearance import blend_colours, create_scaled_font, get_current_theme

_MARGIN_STEP = 16
_LEFT_PADDING, _RIGHT_PADDING = 4, 22
_TITLE_SCALE = 1.1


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
        self.axes_layout = AxesLayout(self.plot_viewport)
        self._grid = PixelGroup([])
        self._has_x_labels = True
        self._min_margin = 0
        self._title = ""
        self.view_box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        # Clipping to a shape would turn every fill into a slow path operation.
        self.view_box.setFlag(
            QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, enabled=False
        )
        self.view_box.disableAutoRange()
        self._surface = _Surface(self, self.draw)
        self._axes_surface = _Surface(self, self._draw_axes)
        # Most edits leave the axes as they are.
        self._axes_surface.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        scene = pg.GraphicsScene(parent=self)
        scene.addItem(self.view_box)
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
        plot_painter.draw_items([self._grid])

    def redraw(self) -> None:
        self.viewport().update()

    def set_axes(self, x_axis: Axis, y_axis: Axis) -> None:
        if (x_axis, y_axis) != (self.x_axis, self.y_axis):
            self.x_axis, self.y_axis = x_axis, y_axis
            self._update_layout()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._axes_surface.update()
            self._update_layout()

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

    def show_x_axis(self, *, is_visible: bool) -> None:
        self._has_x_labels = is_visible
        self._update_layout()

    @property
    def margin(self) -> int:
        """The width of the y axis."""
        return int(self.axes_layout.margin)

    def align_with(self, other: Chart) -> None:
        """Take the x range of `other`, and align the two plots' left edges."""
        self.set_ranges(x=other.plot_viewport.x)
        shared_margin = max(
            chart._compute_margin(chart.axes_layout.y_ticks, chart.axes_layout.y_title_lines)
            for chart in (self, other)
        )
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
        self._axes_surface.update()
        self._update_layout()

    def _compute_margin(self, y_ticks: Sequence[Tick], title_lines: Sequence[str]) -> int:
        """Return the left margin, rounded up so that it seldom changes with the labels."""
        metrics = self.fontMetrics()
        label_width = max((metrics.horizontalAdvance(label) for _, label in y_ticks), default=0)
        title_width = len(title_lines) * (metrics.height() + 2)
        return title_width + 16 + max(math.ceil(label_width / _MARGIN_STEP), 3) * _MARGIN_STEP

    def _update_layout(self) -> None:
        """Lay out the axes for the present size and ranges."""
        size, line_height = self.viewport().size(), self.fontMetrics().height()
        x, y = self.plot_viewport.x, self.plot_viewport.y
        top = line_height + 14 if self._title else max(line_height // 2, 8)
        bottom = line_height // 2 + 2
        if self._has_x_labels:
            bottom += round(get_label_offset(line_height + 2)) + line_height + 10
        height = max(size.height() - top - bottom, 10)
        y_ticks = self.y_axis.compute_ticks(
            y, height / self.zoom * (1 if height > 200 else 1.8), horizontal=False
        )
        y_title_lines = _wrap_title(
            self.y_axis.label, self.font(), height + line_height // 2 + bottom - 2
        )
        margin = max(self._compute_margin(y_ticks, y_title_lines), self._min_margin)
        left = _LEFT_PADDING + margin
        width = max(size.width() - left - _RIGHT_PADDING, 10)
        self.plot_viewport = Viewport(x, y, width, height)
        layout = AxesLayout(
            self.plot_viewport,
            margin,
            self.x_axis.compute_ticks(x, width / self.zoom, horizontal=True),
            y_ticks,
            [_elide_title(self.x_axis.label, self.font(), width)],
            y_title_lines,
            self._has_x_labels,
        )
        if layout != self.axes_layout:
            self.axes_layout = layout
            self._axes_surface.update()
        self._grid = layout.build_grid(self._figure_style, self.theme)
        self.setSceneRect(0, 0, size.width(), size.height())
        self.view_box.setGeometry(QRectF(left, top, width, height))
        if max(map(abs, (*x, *y))) < 1e150:  # pyqtgraph cannot map every range of floats
            self.view_box.setRange(xRange=x, yRange=y, padding=0)
        self._surface.set_bounds(QRectF(0, 0, width, height))
        self._axes_surface.set_bounds(QRectF(-left, -top, size.width(), size.height()))
        self.viewport_changed.emit()
        self.redraw()

    def _draw_axes(self, plot_painter: PlotPainter) -> None:
        """Paint the axes and the title."""
        theme, width = self.theme, self.plot_viewport.width
        line_colour = blend_colours(theme.background, theme.muted, 0.6).name()
        metrics = create_text_metrics(self.font(), self.zoom)
        axes = self.axes_layout.build_axes(metrics, theme, line_colour, theme.muted)
        title_font = scale_font(self.font(), _TITLE_SCALE, is_bold=True)
        title = TextItem(
            width / 2,
            -self.view_box.pos().y() / 2,
            _elide_title(self._title, title_font, width),
            theme.text,
            "middle",
            _TITLE_SCALE,
            has_markup=True,
            is_bold=True,
        )
        plot_painter.draw_items([axes, PixelGroup([title])])


def _elide_title(title: str, font: QFont, max_width: int) -> str:
    """Elide the markup `title` to `max_width` pixels."""
    text = extract_characters(title)
    elided = QFontMetrics(font).elidedText(text, Qt.TextElideMode.ElideMiddle, max_width)
    return title if elided == text else restore_markup(title, [elided])[0]


def _wrap_title(title: str, font: QFont, max_width: int) -> list[str]:
    """Return `title` on one line of `max_width` pixels, or else on two of about equal width."""
    measure_width, text = QFontMetrics(font).horizontalAdvance, extract_characters(title)
    lines, words = [title], text.split(" ")
    if measure_width(text) > max_width and len(words) > 1:
        splits = ([" ".join(words[:k]), " ".join(words[k:])] for k in range(1, len(words)))
        lines = restore_markup(title, min(splits, key=lambda pair: max(map(measure_width, pair))))
    return [_elide_title(line, font, max_width) for line in lines]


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
    """An area that `draw` paints, with the plot's top left corner as its origin."""

    def __init__(self, chart: Chart, draw: Callable[[PlotPainter], None]) -> None:
        super().__init__(chart.view_box)
        self._chart, self._draw, self._bounds = chart, draw, QRectF()

    def set_bounds(self, bounds: QRectF) -> None:
        if bounds != self._bounds:  # a change of geometry discards the cache
            self.prepareGeometryChange()
            self._bounds = bounds

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        chart = self._chart
        painter.setClipRect(self._bounds.toRect())
        painter.setFont(chart.font())
        try:
            self._draw(PlotPainter(painter, chart.plot_viewport, chart.theme, chart.zoom))
        except Exception as error:  # an exception that escapes paint() crashes PySide
            sys.excepthook(type(error), error, error.__traceback__)
