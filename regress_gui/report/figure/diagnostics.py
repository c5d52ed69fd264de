"""Render four diagnostic plots of the residuals as one SVG."""

from dataclasses import replace

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.figure import FigureStyle
from regress_gui.i18n.messages import tr
from regress_gui.present.plot.diagnostic_plots import build_diagnostic_plots
from regress_gui.present.plot.display import DASHED, LineItem
from regress_gui.present.plot.layers import build_point_layers
from regress_gui.present.plot.point_layer import PointLayer
from regress_gui.present.plot.theme import LIGHT
from regress_gui.report.figure import svg
from regress_gui.report.figure.page import build_page, get_page_size
from regress_gui.report.figure.panel import lay_out_panels
from regress_gui.report.settings import FigureSettings

_SETTINGS = FigureSettings(170, 115, dpi=200)


def render_diagnostics_svg(analysis: FitAnalysis, progress: Progress) -> str:
    """Render the plots in two rows of two; raise Refusal if the fit has no residuals."""
    plots, style = build_diagnostic_plots(analysis, progress), FigureStyle(font_size=8)
    width, height = get_page_size(_SETTINGS, style)
    elements = []
    for index, plot in enumerate(
        (plots.versus_fitted, plots.versus_order, plots.quantiles, plots.leverage)
    ):
        projection = plot.projection
        (panel,), _ = lay_out_panels(
            [(projection.x_axis, projection.y_axis, plot.x, plot.y)], 0, width / 2, height / 2
        )
        layer = PointLayer(projection, panel.create_viewport(_SETTINGS.dpi / 96), LIGHT, progress)
        lines = [
            LineItem(plot.reference_line.x, plot.reference_line.y, LIGHT.line),
            *(LineItem(t.x, t.y, LIGHT.muted, 1, DASHED) for t in plot.limits),
        ]
        items = replace(build_point_layers(projection, layer, LIGHT, 0.6), curves=lines).items
        offset = f"translate({index % 2 * width / 2:.2f} {index // 2 * height / 2:.2f})"
        elements.append(
            svg.build_element(
                "g", panel.render(items, style, LIGHT, f"check{index}"), transform=offset
            )
        )
    return build_page(
        elements, _SETTINGS, (width, height), tr("Diagnostic plots of the residuals"), style
    )
