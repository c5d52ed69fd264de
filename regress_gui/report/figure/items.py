"""Render the items of a display list as SVG."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.present.plot.display import (
    AreaItem,
    ImageItem,
    Item,
    LineItem,
    MarkersItem,
    PixelGroup,
    Segments,
    SegmentsItem,
    TextItem,
    TextMetrics,
    to_pixel_viewport,
)
from regress_gui.present.plot.viewport import Viewport
from regress_gui.report.figure import svg

METRICS = TextMetrics(svg.estimate_text_width, 15.0)


def render_items(
    items: Iterable[Item], viewport: Viewport, origin: tuple[float, float] = (0, 0)
) -> list[str]:
    """Return an element for each item, with the plot's top left corner at `origin`."""
    return [element for item in items if (element := _render_item(item, viewport, origin))]


def _render_item(item: Item, viewport: Viewport, origin: tuple[float, float]) -> str:
    def to_pixels(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        pixel_x, pixel_y = viewport.to_pixels(x, y)
        return pixel_x + origin[0], pixel_y + origin[1]

    match item:
        case LineItem():
            path = svg.build_polyline_path(*to_pixels(item.x, item.y))
            dashes = " ".join(f"{length * item.width:.3g}" for length in item.dashes) or "none"
            return _render_stroke(
                path, item.colour, item.opacity, stroke_width=item.width, stroke_dasharray=dashes
            )
        case AreaItem():
            is_valid = ~np.isnan(np.stack(item.edges)).any(axis=0)
            x, low, high = item.x[is_valid], item.edges[0][is_valid], item.edges[1][is_valid]
            path = svg.build_polyline_path(
                *to_pixels(np.append(x, x[::-1]), np.append(low, high[::-1]))
            )
            return path and svg.build_element(
                "path", d=f"{path}Z", fill=item.colour, fill_opacity=item.opacity
            )
        case SegmentsItem():
            return _render_segments(
                item, (*to_pixels(*item.segments[:2]), *to_pixels(*item.segments[2:]))
            )
        case MarkersItem():
            return svg.build_markers(*to_pixels(item.x, item.y), item.marker)
        case ImageItem():
            (left, right), (top, bottom) = to_pixels(
                np.array(item.viewport.x), np.array(item.viewport.y[::-1])
            )
            return svg.build_image(
                item.pixels, x=left, y=top, width=right - left, height=bottom - top
            )
        case TextItem():
            text_x, text_y = map(float, to_pixels(np.array(item.x), np.array(item.y)))
            return svg.build_text(replace(item, x=text_x, y=text_y))
        case PixelGroup():
            return "".join(render_items(item.items, to_pixel_viewport(viewport), origin))


def _render_segments(item: SegmentsItem, pixels: Segments) -> str:
    x0, y0, x1, y1 = pixels
    path = svg.build_segments_path(*pixels)
    if item.cap:
        dx, dy = np.where(x0 == x1, item.cap, 0), np.where(x0 == x1, 0, item.cap)
        for x, y in ((x0, y0), (x1, y1)):
            path += svg.build_segments_path(x - dx, y - dy, x + dx, y + dy)
    return _render_stroke(path, item.colour, item.opacity, stroke_width=item.width)


def _render_stroke(path: str, colour: str, opacity: float, **attributes: str | float) -> str:
    return path and svg.build_element(
        "path", "", d=path, stroke=colour, stroke_opacity=opacity, fill="none", **attributes
    )
