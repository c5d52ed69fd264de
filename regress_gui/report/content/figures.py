"""A report's figures."""

from dataclasses import replace

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.figure import STYLES, FigureSpec
from regress_gui.core.inference.queries import QueryResults
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.scene import Scene
from regress_gui.present.plot.series_styles import MAX_DISTINCT_SERIES
from regress_gui.report.content.parts import FigurePart, Paragraph, Part, Section
from regress_gui.report.figure.diagnostics import render_diagnostics_svg
from regress_gui.report.figure.figure import (
    describe_figure,
    render_figure_svg,
    render_small_multiples_svg,
)
from regress_gui.report.settings import FigureSettings

_FIGURE_SETTINGS = FigureSettings(170, 96, dpi=200, equation=False, residuals=True)


def build_figure_section(
    snapshot: Snapshot, query_results: QueryResults, settings: FigureSettings, progress: Progress
) -> Section:
    """Build the fit over its residuals in the view of `settings`, and any small multiples."""
    figure = snapshot.document.figure
    style = replace(figure.style, has_stems=False)
    if style.font_size > STYLES[0].font_size:  # of a slide
        style = replace(style, font_size=STYLES[0].font_size, line_width=STYLES[0].line_width)
    figure = replace(
        figure, title="", style=replace(style, marker_size=min(style.marker_size, 5.5))
    )
    parts, scene = [], Scene.for_display(snapshot, settings.active_series)
    has_differences = scene.analysis.queries.agreement and len(scene.analysis.model.x) == 1
    result_labels = tuple(label for label in figure.labels if label.subject)
    for shows_differences in (False, True) if has_differences else (False,):
        is_on_screen = shows_differences == scene.shows_differences
        variant = figure if is_on_screen else FigureSpec(style=figure.style, labels=result_labels)
        variant_snapshot = snapshot.with_figure(
            replace(variant, shows_differences=shows_differences)
        )
        has_residuals = not (snapshot.has_several_fits or shows_differences)
        figure_settings = replace(
            _FIGURE_SETTINGS,
            residuals=has_residuals,
            view=settings.view if is_on_screen else None,
            active_series=settings.active_series,
        )
        svg = render_figure_svg(
            variant_snapshot, query_results, figure_settings, progress, has_complete_legend=True
        )
        text = describe_figure(Scene.for_display(variant_snapshot, settings.active_series))
        if has_residuals:
            text = tr("{figure} and the residuals", figure=text)
        parts.append(FigurePart(svg, text))
    if len(snapshot.series) > MAX_DISTINCT_SERIES:
        svg = render_small_multiples_svg(snapshot, FigureSettings(170, 110), progress)
        parts.append(FigurePart(svg, tr("Each series on the same axes")))
    return Section("", parts)


def build_diagnostic_section(analysis: FitAnalysis, progress: Progress) -> Section:
    try:
        part: Part = FigurePart(
            render_diagnostics_svg(analysis, progress), tr("Diagnostic plots of the residuals")
        )
    except Refusal as refusal:
        part = Paragraph(str(refusal))
    return Section(tr("Diagnostic plots"), [part])
