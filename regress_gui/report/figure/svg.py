"""Build SVG elements, in the pixels of the display list. This module escapes all text."""

import io
from base64 import b64encode
from collections.abc import Iterable
from html import escape

import numpy as np
lazy from PIL import Image

from regress_gui.core.data.arrays import FloatArray
from regress_gui.present.formatting.text import get_display_width, sanitize_text
from regress_gui.present.plot.display import (
    FONT_UNITS,
    SCRIPT_SCALE,
    SCRIPT_SHIFTS,
    Marker,
    TextItem,
)
from regress_gui.present.plot.shading import Pixels

PIXELS_PER_MM = 96 / 25.4
_CHARACTER_WIDTH_EM = 0.56  # average over characters
# Those of DejaVu Sans, the widest of the default fonts, so that tick labels never touch.
_NUMERAL_WIDTHS_EM = (
    dict.fromkeys("0123456789", 0.64) | dict.fromkeys("−×", 0.84) | dict.fromkeys(".,:- ", 0.37)
)
_MAX_COORDINATE = 1e5  # renderers drop lines whose endpoints are much further off the page

Size = tuple[float, float]


def build_element(name: str, content: str = "", **attributes: str | float) -> str:
    """Build the element `name` around the markup `content`; "_" in attribute names becomes "-"."""
    attribute_text = "".join(
        f' {key.replace("_", "-")}="{escape(v) if isinstance(v, str) else f"{round(v, 2):g}"}"'
        for key, v in attributes.items()
    )
    return (
        f"<{name}{attribute_text}>{content}</{name}>" if content else f"<{name}{attribute_text}/>"
    )


def build_text(item: TextItem) -> str:
    """Render `item`, whose position is in pixels of the page."""
    size, markup, baseline = FONT_UNITS * item.scale, "", 0.0
    for text, mark, is_italic in item.runs:
        shift, content = SCRIPT_SHIFTS[mark] * size, escape(text)
        if shift or baseline:
            content = build_element(
                "tspan",
                content.replace(" ", "\N{NO-BREAK SPACE}"),
                dy=shift - baseline,
                font_size=size * (SCRIPT_SCALE if mark else 1),
            )
        if is_italic:
            content = build_element("tspan", content, font_style="italic")
        markup, baseline = markup + content, shift
    return build_element(
        "text",
        markup,
        x=item.x,
        y=item.y + size / 3,
        fill=item.colour,
        text_anchor=item.anchor,
        font_size=size,
        font_weight="bold" if item.is_bold else "normal",
        **({"transform": f"rotate(-90 {item.x:.2f} {item.y:.2f})"} if item.is_vertical else {}),
    )


def estimate_text_width(content: str) -> float:
    """Estimate the width of `content` in pixels; the actual font depends on the viewer."""
    return FONT_UNITS * sum(
        _NUMERAL_WIDTHS_EM.get(character) or get_display_width(character) * _CHARACTER_WIDTH_EM
        for character in content
    )


def count_fitting_cells(pixel_width: float, font_size: float) -> int:
    """Return how many narrow characters of `font_size` fit in `pixel_width`; at least 4."""
    return max(int(pixel_width / (font_size * _CHARACTER_WIDTH_EM)), 4)


def build_polyline_path(x: FloatArray, y: FloatArray) -> str:
    """Return path data for a polyline through `x` and `y`, with a gap at each NaN."""
    is_valid = ~(np.isnan(x) | np.isnan(y))
    commands = np.where(np.append(False, is_valid[:-1]), "L", "M")[is_valid]
    points = _format_coordinates(x[is_valid], y[is_valid])
    return "".join(map(str.__add__, commands.tolist(), points, strict=True))


def build_segments_path(x0: FloatArray, y0: FloatArray, x1: FloatArray, y1: FloatArray) -> str:
    """Return path data for disjoint line segments."""
    is_valid = ~np.isnan(np.stack([x0, y0, x1, y1])).any(axis=0)
    starts = _format_coordinates(x0[is_valid], y0[is_valid])
    ends = _format_coordinates(x1[is_valid], y1[is_valid])
    return "".join(f"M{start}L{end}" for start, end in zip(starts, ends, strict=True))


def build_markers(x: FloatArray, y: FloatArray, marker: Marker) -> str:
    """Render one element per point, so that each has an outline and is selectable in an editor."""
    centres, radius = np.column_stack([x, y])[np.isfinite(x + y)].tolist(), marker.radius
    if marker.shape:
        vertices = [(radius * dx, radius * dy) for dx, dy in marker.shape]
        outlines = (
            " ".join(f"{cx + u:.2f},{cy + v:.2f}" for u, v in vertices) for cx, cy in centres
        )
        elements = [f'<polygon points="{outline}"/>' for outline in outlines]
    else:
        elements = [f'<circle cx="{cx:.2f}" cy="{cy:.2f}" r="{radius:g}"/>' for cx, cy in centres]
    content = "".join(elements)
    return content and build_element(
        "g", content, stroke_width=marker.edge_width, fill=marker.fill or "none", stroke=marker.edge
    )


def build_image(pixels: Pixels, **geometry: float) -> str:
    image = Image.frombuffer(
        "RGBA", pixels.shape[::-1], pixels.astype("<u4").tobytes(), "raw", "BGRA"
    )
    image.save(png := io.BytesIO(), "PNG", compress_level=4)
    data_uri = f"data:image/png;base64,{b64encode(png.getbuffer()).decode()}"
    return build_element(
        "image", "", preserveAspectRatio="none", **geometry, **{"xlink:href": data_uri}
    )


def build_document(
    elements: Iterable[str], size_mm: Size, size_pixels: Size, title: str, font: str
) -> str:
    namespaces = {
        "xmlns": "http://www.w3.org/2000/svg",
        "xmlns:xlink": "http://www.w3.org/1999/xlink",
    }
    return build_element(
        "svg",
        "\n".join([build_element("title", escape(sanitize_text(title))), *filter(None, elements)]),
        **namespaces,
        role="img",
        width=f"{size_mm[0]:g}mm",
        height=f"{size_mm[1]:g}mm",
        viewBox=f"0 0 {size_pixels[0]:.2f} {size_pixels[1]:.2f}",
        font_family=font,
        font_size=FONT_UNITS,
    )


def _format_coordinates(x: FloatArray, y: FloatArray) -> list[str]:
    pixel_x, pixel_y = (
        np.clip(values, -_MAX_COORDINATE, _MAX_COORDINATE).tolist() for values in (x, y)
    )
    return [f"{a:.2f} {b:.2f}" for a, b in zip(pixel_x, pixel_y, strict=True)]
