"""The colour, marker and line of each series: its own style over that of the figure."""

from collections.abc import Sequence
from dataclasses import dataclass

from regress_gui.core.analysis.series import Series
from regress_gui.core.document.figure import FigureStyle, LineStyle, MarkerShape
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.display import DASH_DOT, DASHED, DOTTED, FONT_UNITS
from regress_gui.present.plot.theme import GROUP_SHAPES, Shape, Theme, get_marker_shape

MAX_DISTINCT_SERIES = 10
"""With more, the active series stands out and the others recede."""

_SHAPES = dict(zip(MarkerShape, GROUP_SHAPES, strict=True))
_DASHES: dict[LineStyle, tuple[float, ...]] = {
    LineStyle.SOLID: (),
    LineStyle.DASHED: DASHED,
    LineStyle.DOTTED: DOTTED,
    LineStyle.DASH_DOT: DASH_DOT,
}
_STYLE_LABELS = {"Screen": tr("Screen"), "Journal": tr("Journal"), "Slide": tr("Slide")}


def get_style_label(style: FigureStyle) -> str:
    """Return the name of `style` to display. That of a built-in one is stored in English."""
    return _STYLE_LABELS.get(style.name, style.name)


@dataclass(frozen=True)
class ResolvedSeriesStyle:
    """Sizes are in the units of the display list; a size of 0 hides the markers or the line."""

    colour: str
    line_colour: str
    shape: Shape
    radius: float
    line_width: float
    dashes: tuple[float, ...] = ()
    is_receded: bool = False


def resolve_style(
    figure_style: FigureStyle, series: Sequence[Series], index: int, active_index: int, theme: Theme
) -> ResolvedSeriesStyle:
    style = series[index].style
    unit = FONT_UNITS / figure_style.font_size
    radius = (
        (figure_style.marker_size if style.marker_size is None else style.marker_size) * unit / 2
    )
    width = (figure_style.line_width if style.line_width is None else style.line_width) * unit
    if len(series) > MAX_DISTINCT_SERIES:
        if index != active_index and not style.colour:
            return ResolvedSeriesStyle(
                theme.receded, theme.muted, (), radius * 0.6, min(width, 1.0), is_receded=True
            )
        index = 0
    colour = theme.get_colour(index)
    line_colour = colour if 1 < len(series) <= MAX_DISTINCT_SERIES else theme.line
    line_style = LineStyle.SOLID
    if figure_style.is_monochrome:
        colour, line_colour = (theme.text, theme.grey)[index % 2], theme.text
        line_style = list(_DASHES)[index % len(_DASHES)]
    line_style = style.line_style or line_style
    return ResolvedSeriesStyle(
        style.colour or colour,
        style.colour or line_colour,
        _SHAPES[style.marker] if style.marker else get_marker_shape(index),
        radius,
        0.0 if line_style is LineStyle.NONE else width,
        _DASHES.get(line_style, ()),
    )
