"""Paint a page that typst wrote as SVG, as vectors.

QtSvg would rasterize the embedded figures, and it ignores their clip paths and the offsets of
subscripts. So each figure is painted element by element.
"""

from base64 import b64decode
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, register_namespace, tostring

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTransform
from PySide6.QtSvg import QSvgRenderer

from regress_gui.present.plot.display import ANCHOR_FRACTIONS

_SVG, _XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
_FIGURE_PREFIX = "data:image/svg+xml;base64,"
_FONT_PIXELS = 100  # a QFont has only whole pixel sizes, so text is scaled from this one

register_namespace("", _SVG)  # QtSvg knows only these prefixes
register_namespace("xlink", _XLINK)


def paint_page(painter: QPainter, svg: bytes, target: QRectF) -> None:
    page, figures = fromstring(svg), dict[str, Element]()
    for image in list(page.iter(f"{{{_SVG}}}image")):
        if (uri := image.get(f"{{{_XLINK}}}href", "")).startswith(_FIGURE_PREFIX):
            element_id = f"figure{len(figures)}"
            figures[element_id] = fromstring(b64decode(uri.removeprefix(_FIGURE_PREFIX)))
            image.tag = f"{{{_SVG}}}rect"
            image.attrib |= {"id": element_id, "fill": "white", f"{{{_XLINK}}}href": ""}
    renderer = _create_renderer(page)
    painter.save()
    _map_rectangle(painter, renderer.viewBoxF(), target)
    renderer.render(painter, renderer.viewBoxF())
    for element_id, figure in figures.items():
        bounds = renderer.boundsOnElement(element_id)
        painter.save()
        _map_rectangle(
            painter, _get_view_box(figure), renderer.transformForElement(element_id).mapRect(bounds)
        )
        _paint_children(painter, figure, figure)
        painter.restore()
    painter.restore()


def _create_renderer(document: Element) -> QSvgRenderer:
    document.set("stroke-width", "0")  # else a printer outlines each path that has no stroke
    return QSvgRenderer(tostring(document))


def _map_rectangle(painter: QPainter, source: QRectF, target: QRectF) -> None:
    """Transform `painter` so that `source`, which starts at the origin, covers `target`."""
    painter.translate(target.topLeft())
    painter.scale(target.width() / source.width(), target.height() / source.height())


def _get_view_box(figure: Element) -> QRectF:
    return QRectF(*map(float, figure.attrib["viewBox"].split()))


def _paint_children(painter: QPainter, parent: Element, figure: Element) -> None:
    clip = QRectF()
    for element in parent:
        name = element.tag.removeprefix(f"{{{_SVG}}}")
        painter.save()
        if name == "clipPath":  # it directly precedes the group that it clips
            clip = QRectF(*(float(element[0].attrib[k]) for k in ("x", "y", "width", "height")))
        elif name == "text":
            _paint_text(painter, element, figure.attrib["font-family"])
        elif name == "g" and element.attrib.keys() & {"clip-path", "transform"}:
            painter.setTransform(_parse_transform(element), combine=True)
            if "clip-path" in element.attrib:
                painter.setClipRect(clip)
            _paint_children(painter, element, figure)
        else:
            document = Element(figure.tag, viewBox=figure.attrib["viewBox"])
            document.append(element)
            _create_renderer(document).render(painter, _get_view_box(figure))
        painter.restore()


def _parse_transform(element: Element) -> QTransform:
    """Parse `translate(x y)` or `rotate(angle x y)`, which are all that a figure uses."""
    name, _, arguments = element.get("transform", "translate(0 0)").rstrip(")").partition("(")
    *angle, x, y = map(float, arguments.split())
    shift = QTransform.fromTranslate(x, y)
    return shift.rotate(angle[0]).translate(-x, -y) if name == "rotate" else shift


def _iterate_runs(
    element: Element, inherited: dict[str, str]
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each run of text in `element`, and the attributes that apply to it."""
    attributes = inherited | element.attrib
    yield element.text or "", attributes
    attributes = attributes | {"dy": "0"}
    for child in element:
        yield from _iterate_runs(child, attributes)
        yield child.tail or "", attributes


def _paint_text(painter: QPainter, element: Element, families: str) -> None:
    size, runs, baseline, width = float(element.attrib["font-size"]), [], 0.0, 0.0
    for text, attributes in _iterate_runs(element, {"dy": "0"}):
        font = QFont([family.strip("' ") for family in families.split(",")])
        font.setPixelSize(round(_FONT_PIXELS * float(attributes["font-size"]) / size))
        font.setBold(attributes.get("font-weight") == "bold")
        font.setItalic(attributes.get("font-style") == "italic")
        baseline += float(attributes["dy"]) * _FONT_PIXELS / size
        runs.append((QPointF(width, baseline), text, font))
        width += QFontMetricsF(font).horizontalAdvance(text)
    painter.setTransform(_parse_transform(element), combine=True)
    painter.translate(float(element.attrib["x"]), float(element.attrib["y"]))
    painter.scale(size / _FONT_PIXELS, size / _FONT_PIXELS)
    painter.translate(-ANCHOR_FRACTIONS[element.attrib["text-anchor"]] * width, 0)
    painter.setPen(QColor(element.attrib["fill"]))
    for position, text, font in runs:
        painter.setFont(font)
        painter.drawText(position, text)
