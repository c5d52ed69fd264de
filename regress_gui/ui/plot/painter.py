"""Draw on a plot in plot coordinates.

Positions become pixels in numpy rather than through a QTransform, which would lose them at
magnitudes such as 1e-100 and slow down on lines that run far out of view.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QImage,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
)

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.markup import TextRun
from regress_gui.present.plot.display import (
    ANCHOR_FRACTIONS,
    SCRIPT_SCALE,
    SCRIPT_SHIFTS,
    AreaItem,
    Band,
    ImageItem,
    Item,
    LineItem,
    Marker,
    MarkersItem,
    PixelGroup,
    Segments,
    SegmentsItem,
    TextItem,
    TextMetrics,
    to_pixel_viewport,
)
from regress_gui.present.plot.shading import Pixels
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.traces import Trace
from regress_gui.present.plot.viewport import Viewport
from regress_gui.ui.widgets.appearance import with_opacity

_MAX_PIXEL = 20_000.0
_Hint = QPainter.RenderHint


@dataclass(frozen=True)
class PlotPainter:
    """The painter's origin is the plot's top left corner, and `viewport` is in its units."""

    painter: QPainter
    viewport: Viewport
    theme: Theme
    zoom: float = 1.0
    """How much larger than usual to draw markers and lines."""

    def to_pixels(self, x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        pixel_x, pixel_y = self.viewport.to_pixels(x, y)
        return _clip_pixels(pixel_x), _clip_pixels(pixel_y)

    def to_point(self, x: float, y: float) -> QPointF:
        return QPointF(*map(float, self.to_pixels(np.array(x), np.array(y))))

    def draw_items(self, items: Iterable[Item]) -> None:
        """Draw a display list."""
        for item in items:
            match item:
                case LineItem():
                    self.draw_line(
                        Trace(item.x, item.y, item.is_straight),
                        with_opacity(item.colour, item.opacity),
                        item.width,
                        item.dashes,
                    )
                case AreaItem():
                    self.draw_band(item.x, item.edges, with_opacity(item.colour, item.opacity))
                case SegmentsItem():
                    self.draw_segments(
                        item.segments, with_opacity(item.colour, item.opacity), item.cap
                    )
                case MarkersItem():
                    self.draw_markers(item.x, item.y, item.marker)
                case ImageItem():
                    self.draw_image(item.pixels, item.viewport)
                case TextItem():
                    self._draw_text(item)
                case PixelGroup():
                    replace(self, viewport=to_pixel_viewport(self.viewport)).draw_items(item.items)

    def draw_line(
        self, trace: Trace, colour: str | QColor, width: float, dashes: Sequence[float] = ()
    ) -> None:
        pixel_x, pixel_y = self.viewport.to_pixels(trace.x, trace.y)
        is_visible = np.isfinite(pixel_y)
        pixel_x, pixel_y = pixel_x[is_visible], pixel_y[is_visible]
        if len(pixel_y) < 2:
            return
        if trace.is_straight:
            pixel_x, pixel_y = pixel_x[[0, -1]], pixel_y[[0, -1]]
            clipped_y = np.clip(pixel_y, -50, self.viewport.height + 50)
            if pixel_y[0] != pixel_y[1]:
                pixel_x = pixel_x[0] + (clipped_y - pixel_y[0]) / np.diff(pixel_y) * np.diff(
                    pixel_x
                )
            pixel_y = clipped_y
        pen = QPen(QColor(colour), width * self.zoom, c=Qt.PenCapStyle.FlatCap)
        if dashes:
            pen.setDashPattern(list(dashes))
        self._set_pen(pen, antialiased=True)
        self.painter.drawPolyline(_create_polygon(pixel_x, _clip_pixels(pixel_y)))

    def draw_band(self, x: FloatArray, edges: Band, colour: QColor) -> None:
        pixel_x, pixel_y = self.to_pixels(
            np.concatenate([x, x[::-1]]), np.append(edges[0], edges[1][::-1])
        )
        is_visible = ~np.isnan(pixel_y)
        self._set_pen(QPen(Qt.PenStyle.NoPen), antialiased=True)
        self.painter.setBrush(colour)
        self.painter.drawPolygon(
            _create_polygon(pixel_x[is_visible], pixel_y[is_visible].clip(-2e3, 4e3))
        )

    def draw_segments(self, segments: Segments, colour: str | QColor, caps: float = 0) -> None:
        """Draw thin segments, with end caps of half-length `caps` pixels."""
        (x0, x1), (y0, y1) = self.to_pixels(np.array(segments[::2]), np.array(segments[1::2]))
        endpoints = np.floor([x0, y0, x1, y1]).T
        endpoints = endpoints[~np.isnan(endpoints).any(axis=1)]
        if caps:
            cap_length = round(caps * self.zoom)
            offset = np.where(
                endpoints[:, :1] == endpoints[:, 2:3], [cap_length, 0], [0, cap_length]
            )
            tips = (
                np.hstack([tip - offset, tip + offset])
                for tip in (endpoints[:, :2], endpoints[:, 2:])
            )
            endpoints = np.vstack([endpoints, *tips])
        if len(endpoints):
            lines = PrimitiveArray(QLineF, 4)
            lines.resize(len(endpoints))
            lines.ndarray()[:] = endpoints + 0.5
            self._set_pen(QPen(QColor(colour), round(self.zoom)), antialiased=False)
            self.painter.drawLines(*lines.drawargs())

    def draw_markers(self, x: FloatArray, y: FloatArray, marker: Marker) -> None:
        pixel_x, pixel_y = self.viewport.to_pixels(x, y)
        is_visible = (np.abs(pixel_x) < _MAX_PIXEL) & (np.abs(pixel_y) < _MAX_PIXEL)
        if not is_visible.any():
            return
        pixel_ratio = self.painter.device().devicePixelRatioF()
        sprite = _render_sprite(marker, self.zoom * pixel_ratio)
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(int(is_visible.sum()))
        fields, size = fragments.ndarray(), sprite.width()
        fields[:] = (0, 0, 0, 0, size, size, 1 / pixel_ratio, 1 / pixel_ratio, 0, 1)
        fields[:, 0], fields[:, 1] = (
            np.floor(pixel_x[is_visible]) + 0.5,
            np.floor(pixel_y[is_visible]) + 0.5,
        )
        self.painter.setRenderHint(_Hint.Antialiasing, on=False)
        first, count = fragments.drawargs()
        self.painter.drawPixmapFragments(first, count, sprite)

    def draw_image(self, pixels: Pixels, source_viewport: Viewport) -> None:
        """Draw an image rendered for `source_viewport`, shifted and scaled to this viewport."""
        (left, right), (top, bottom) = self.viewport.to_pixels(
            np.array(source_viewport.x), np.array(source_viewport.y[::-1])
        )
        if max(right - left, bottom - top) < 50 * _MAX_PIXEL:
            height, width = pixels.shape
            image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_ARGB32)
            self.painter.setRenderHint(_Hint.Antialiasing, on=False)
            self.painter.drawImage(QRectF(left, top, right - left, bottom - top), image)

    def draw_caption(self, text: str, anchor: QPointF, colour: str | None = None) -> None:
        """Draw `text` on a translucent background, centred under `anchor` but within the plot."""
        metrics = self.painter.fontMetrics()
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, self.viewport.width - 16)
        width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 4
        left = max(min(anchor.x() - width / 2, self.viewport.width - width - 2), 2)
        fits_below = anchor.y() + height < self.viewport.height
        background = QRectF(
            left, anchor.y() if fits_below else anchor.y() - height - 36, width, height
        )
        self._set_pen(QPen(Qt.PenStyle.NoPen), antialiased=True)
        self.painter.setBrush(with_opacity(self.theme.background, 0.85))
        self.painter.drawRoundedRect(background, 4, 4)
        self.painter.setPen(QColor(colour or self.theme.muted))
        self.painter.drawText(background, Qt.AlignmentFlag.AlignCenter, text)

    def _draw_text(self, item: TextItem) -> None:
        painter = self.painter
        painter.save()
        painter.setPen(QColor(item.colour))
        painter.translate(self.to_point(item.x, item.y).toPoint())
        painter.rotate(-90 if item.is_vertical else 0)
        for text, font, offset in _lay_out_runs(
            item.runs, painter.font(), item.scale, item.anchor, is_bold=item.is_bold
        ):
            painter.setFont(font)
            painter.drawText(offset, text)
        painter.restore()

    def _set_pen(self, pen: QPen, *, antialiased: bool) -> None:
        self.painter.setRenderHint(_Hint.Antialiasing, antialiased)
        self.painter.setPen(pen)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)


def _clip_pixels(pixels: FloatArray) -> FloatArray:
    return np.minimum(np.maximum(pixels, -_MAX_PIXEL), _MAX_PIXEL)


@lru_cache(maxsize=512)
def _lay_out_runs(
    runs: Sequence[TextRun], base: QFont, scale: float, anchor: str, *, is_bold: bool
) -> list[tuple[str, QFont, QPoint]]:
    """Return the text and font of each of `runs`, and the offset of its baseline from `anchor`."""
    font = scale_font(base, scale, is_bold=is_bold)
    fonts = [scale_font(font, SCRIPT_SCALE if run.script else 1, is_bold=is_bold) for run in runs]
    for run, run_font in zip(runs, fonts, strict=True):
        run_font.setItalic(run.is_italic)
    widths = (
        QFontMetricsF(f).horizontalAdvance(run.text) for run, f in zip(runs, fonts, strict=True)
    )
    edges, metrics = np.cumsum([0, *widths]), QFontMetricsF(font)
    baseline, size = metrics.ascent() - metrics.height() / 2, QFontInfo(font).pixelSize()
    return [
        (text, run_font, QPoint(round(left), round(baseline + SCRIPT_SHIFTS[mark] * size)))
        for (text, mark, _), run_font, left in zip(
            runs, fonts, edges[:-1] - ANCHOR_FRACTIONS[anchor] * edges[-1], strict=True
        )
    ]


def scale_font(base: QFont, scale: float, *, is_bold: bool) -> QFont:
    font = QFont(base)
    font.setPointSizeF(base.pointSizeF() * scale)
    font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
    return font


def create_text_metrics(font: QFont, zoom: float = 1.0) -> TextMetrics:
    metrics = QFontMetricsF(font)
    return TextMetrics(metrics.horizontalAdvance, metrics.height() + 2, zoom)


def _create_polygon(pixel_x: FloatArray, pixel_y: FloatArray) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(pixel_x))
    if len(pixel_x):
        ndarray_from_qpolygonf(polygon)[:] = np.column_stack([pixel_x, pixel_y])
    return polygon


@lru_cache(maxsize=256)
def _render_sprite(marker: Marker, scale: float) -> QPixmap:
    size = 2 * int((marker.radius * (1.5 if marker.shape else 1) + marker.edge_width) * scale) + 3
    sprite = QPixmap(size, size)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(_Hint.Antialiasing)
        painter.translate(size / 2, size / 2)
        painter.scale(scale, scale)
        painter.setPen(QPen(QColor(marker.edge), marker.edge_width))
        if marker.fill:
            painter.setBrush(QColor(marker.fill))
        if marker.shape:
            painter.drawPolygon([QPointF(x, y) * marker.radius for x, y in marker.shape])
        else:
            painter.drawEllipse(QPointF(), marker.radius, marker.radius)
    return sprite
