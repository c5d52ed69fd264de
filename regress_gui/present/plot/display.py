"""The display list: what a plot shows, as items that the window and the SVG writer both draw.

Positions are in plot coordinates. Sizes are in units of a twelfth of the font size.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.markup import TextRun, parse_markup
from regress_gui.present.formatting.text import sanitize_text
from regress_gui.present.plot.shading import Pixels
from regress_gui.present.plot.theme import Shape
from regress_gui.present.plot.viewport import Viewport

type Band = tuple[FloatArray, FloatArray]
type Segments = tuple[FloatArray, FloatArray, FloatArray, FloatArray]
"""x and y of one end of each, then of the other."""

ANCHOR_FRACTIONS = {"start": 0.0, "middle": 0.5, "end": 1.0}
"""The fraction of a text's width that lies before its anchor."""
FONT_UNITS = 12.0
SCRIPT_SCALE = 0.72
SCRIPT_SHIFTS = {"_": 0.25, "^": -0.38, "": 0.0}
"""How far a subscript or a superscript is below the baseline, in multiples of the font size."""
DASHED, DASH_DOT, DOTTED = (5, 4), (8, 3, 2, 3), (1, 2)
"""In multiples of the line's width."""


@dataclass(frozen=True)
class Marker:
    radius: float
    fill: str | None
    edge: str
    edge_width: float = 1.0
    shape: Shape = ()


@dataclass(frozen=True, eq=False)
class LineItem:
    """A polyline, with NaN where it is undefined. If `is_straight`, its end points suffice."""

    x: FloatArray
    y: FloatArray
    colour: str
    width: float = 1.0
    dashes: tuple[float, ...] = ()
    opacity: float = 1.0
    is_straight: bool = False


@dataclass(frozen=True, eq=False)
class AreaItem:
    x: FloatArray
    edges: Band
    colour: str
    opacity: float


@dataclass(frozen=True, eq=False)
class SegmentsItem:
    """Thin straight segments, with end caps of half-length `cap`.

    `width` is at most 1. The window ignores it, because it draws them on whole pixels.
    """

    segments: Segments
    colour: str
    opacity: float = 1.0
    cap: float = 0.0
    width: float = 1.0


@dataclass(frozen=True, eq=False)
class MarkersItem:
    x: FloatArray
    y: FloatArray
    marker: Marker


@dataclass(frozen=True, eq=False)
class ImageItem:
    """An image that covers the ranges of `viewport`."""

    pixels: Pixels
    viewport: Viewport


@dataclass(frozen=True)
class TextItem:
    """Text with its `anchor` at `x` and its middle at `y`, at `scale` times the font size.

    It is literal unless `has_markup`.
    """

    x: float
    y: float
    text: str
    colour: str
    anchor: Literal["start", "middle", "end"] = "start"
    scale: float = 1.0
    has_markup: bool = False
    is_bold: bool = False
    is_vertical: bool = False

    @property
    def runs(self) -> tuple[TextRun, ...]:
        """The parts of the sanitized text that differ in style."""
        text = sanitize_text(self.text)
        return tuple(parse_markup(text)) if self.has_markup else (TextRun(text),)


@dataclass(frozen=True, eq=False)
class PixelGroup:
    """Items whose positions are pixels from the plot's top left corner."""

    items: Sequence[Item]


type Item = LineItem | AreaItem | SegmentsItem | MarkersItem | ImageItem | TextItem | PixelGroup


@dataclass(frozen=True)
class TextMetrics:
    """The font of a renderer, in its pixels. `zoom` is the number of pixels in a unit."""

    measure_width: Callable[[str], float]
    line_height: float
    zoom: float = 1.0


def to_pixel_viewport(viewport: Viewport) -> Viewport:
    """Return the viewport under which the items of a PixelGroup are drawn."""
    return replace(viewport, x=(0, viewport.width), y=(viewport.height, 0))
