"""The size, background and fonts of a figure's page."""

import re
from collections.abc import Sequence

from regress_gui.core.document.figure import FigureStyle
from regress_gui.present.plot.display import FONT_UNITS
from regress_gui.present.plot.theme import LIGHT
from regress_gui.report.figure import svg
from regress_gui.report.settings import FigureSettings

_SANS_SERIF_FONTS = (
    "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', "
    "'Noto Sans CJK SC', 'Microsoft YaHei', 'PingFang SC', sans-serif"
)


def get_page_size(settings: FigureSettings, style: FigureStyle) -> tuple[float, float]:
    """Return the size of the figure in the units of the display list."""
    units_per_mm = 72 / 25.4 * FONT_UNITS / style.font_size
    return settings.width * units_per_mm, settings.height * units_per_mm


def build_page(
    elements: Sequence[str],
    settings: FigureSettings,
    size: tuple[float, float],
    description: str,
    style: FigureStyle,
) -> str:
    background = svg.build_element("rect", width=size[0], height=size[1], fill=LIGHT.background)
    family = re.sub(r"[^\w -]", "", style.font)
    fonts = f"'{family}', {_SANS_SERIF_FONTS}" if family else _SANS_SERIF_FONTS
    return svg.build_document(
        [background, *elements], (settings.width, settings.height), size, description, fonts
    )
