"""The title and the equations above the plot."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.present.formatting.text import wrap_markup
from regress_gui.present.formatting.units import describe_time_origins
from regress_gui.present.plot.display import FONT_UNITS, TextItem
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.theme import Theme
from regress_gui.present.results.series_table import format_series_equation
from regress_gui.present.results.summary import build_headline
from regress_gui.report.figure import svg
from regress_gui.report.figure.panel import wrap_title

_MAX_HEADING_EQUATIONS = 6
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"

type HeadingRow = tuple[str, float, str]
"""Text, font size and colour."""


def list_heading_rows(scene: Scene, analysis: FitAnalysis, theme: Theme) -> list[HeadingRow]:
    """Return the equations above the plot. Unlike `scene`, `analysis` is never split by level."""
    uses_symbols, rows = scene.document.figure.uses_symbols, []
    if len(analysis.document.fits) == 1 and len(analysis.group_names) < 2:
        equation = format_series_equation(
            Scene.from_analysis(analysis).series[0], uses_symbols=uses_symbols
        )
        statistics = (
            f"{item.name} = {item.value}".replace(" ", _NO_BREAK_SPACE)
            for item in build_headline(analysis)
        )
        rows = [(equation, 14.0, theme.text), (", ".join(statistics), 11.0, theme.muted)]
    elif len(scene.series) <= _MAX_HEADING_EQUATIONS:
        rows = [
            (
                f"{item.label}: {format_series_equation(item, uses_symbols=uses_symbols)}",
                12.0,
                theme.text,
            )
            for item in scene.series
            if item.fit and not item.style.is_hidden
        ]
    origins = describe_time_origins(analysis.design) if analysis.design else []
    return [*rows, ("; ".join(origins), 11.0, theme.muted)]


def render_heading(
    title: str, rows: Sequence[HeadingRow], width: float, theme: Theme
) -> tuple[list[str], float]:
    """Return the SVG elements of `title` and `rows`, and their total height."""
    create_item = partial(TextItem, width / 2, 0, anchor="middle", has_markup=True)
    items = [
        create_item(line, theme.text, scale=15 / FONT_UNITS, is_bold=True)
        for line in wrap_title(title, width - 8, 15.0, 3)
    ] + [
        create_item(line.replace(_NO_BREAK_SPACE, " "), colour, scale=size / FONT_UNITS)
        for text, size, colour in rows
        for line in wrap_markup(text, svg.count_fitting_cells(width - 8, size), 3)
    ]
    elements, top = [], 2.0
    for item in (item for item in items if item.text):
        top += 1.3 * FONT_UNITS * item.scale
        elements.append(svg.build_text(replace(item, y=top - 3 - FONT_UNITS * item.scale / 3)))
    return elements, top + 3 if elements else top
