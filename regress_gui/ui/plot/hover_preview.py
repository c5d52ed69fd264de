"""A preview of the fit with the hovered point added, excluded or included."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF

from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import analyze_fit_if_cheap
from regress_gui.core.document import row_edits
from regress_gui.core.document.document import Document
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import format_local_cell, format_significant
from regress_gui.present.plot.display import DASHED, Marker
from regress_gui.present.plot.projection import Projection
from regress_gui.present.plot.traces import Trace, build_trace
from regress_gui.present.results.equation import round_coefficients
from regress_gui.ui.plot.hit_tests import find_nearby_point, is_on_any_line
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.plot.point_edits import append_point, get_add_restriction, snap_to_values
from regress_gui.ui.plot.point_plot import PointPlot
from regress_gui.ui.widgets.appearance import blend_colours


@dataclass(frozen=True)
class HoverPreview:
    x: float
    y: float
    is_new: bool
    caption: str
    outcome: str
    line: Trace | None

    def draw(self, plot_painter: PlotPainter, *, with_line: bool) -> None:
        theme = plot_painter.theme
        if self.line is not None and with_line:
            plot_painter.draw_line(self.line, theme.muted, 1.0, dashes=DASHED)
        fill = blend_colours(theme.background, theme.muted, 0.2).name()
        marker = Marker(5, fill, theme.muted) if self.is_new else Marker(8, None, theme.muted)
        plot_painter.draw_markers(np.array([self.x]), np.array([self.y]), marker)
        below = plot_painter.to_point(self.x, self.y) + QPointF(0, 20 * plot_painter.zoom)
        plot_painter.draw_caption(self.caption + self.outcome if with_line else self.caption, below)


def create_hover_preview(
    plot: PointPlot, position: QPointF, row: int | None
) -> HoverPreview | None:
    if plot.projection is None:
        return None
    if row is not None:
        return _preview_toggle(plot, plot.projection, position)
    if (point := find_nearby_point(plot, position)) is not None:
        return _preview_toggle(plot, plot.projection, plot.get_point_position(point))
    workspace = plot.workspace
    if get_add_restriction(workspace) or (
        workspace.document.flags_mouse_edits and is_on_any_line(plot, position)
    ):
        return None
    x, y = snap_to_values(plot, position)
    document = append_point(workspace.document, workspace.series.id, x, y)
    line, slope = _compute_outcome(plot, plot.projection, document, workspace.series)
    coordinates = float(plot.x_axis.to_plot(np.array(x))), float(plot.y_axis.to_plot(np.array(y)))
    return HoverPreview(
        *coordinates,
        is_new=True,
        caption=tr("add {plot}", plot=_format_point(plot, x, y)),
        outcome=slope and f":  {slope}",
        line=line,
    )


def _preview_toggle(
    plot: PointPlot, projection: Projection, position: QPointF
) -> HoverPreview | None:
    if (point := plot.find_point_at(position)) is None:
        return None
    rows, scene, column = point.observations.rows, projection.scene, plot.find_column_at(position)
    row, document = int(rows[0]), plot.workspace.document
    is_excluded = row_edits.are_all_excluded(document.table, rows, column)
    document = row_edits.set_excluded(
        document,
        rows,
        is_excluded=not is_excluded,
        column=column,
    )
    series = scene.series[scene.first_index + int(point.group[0])]
    line, slope = _compute_outcome(plot, projection, document, series)
    pair = (
        f" {_format_point(plot, point.observations.x[0][0], point.observations.y[0])}"
        if scene.is_direct
        else ""
    )
    outcome = slope and f"  {tr('included') if is_excluded else tr('without it')}:  {slope}"
    return HoverPreview(
        point.x[0],
        point.y[0],
        is_new=False,
        caption=tr("row {row}{pair}", row=row + 1, pair=pair),
        outcome=outcome,
        line=line,
    )


def _format_point(plot: PointPlot, x: float, y: float) -> str:
    return (
        f"({format_local_cell(x, plot.x_axis.column_type)}, "
        f"{format_local_cell(y, plot.y_axis.column_type)})"
    )


def _compute_outcome(
    plot: PointPlot, projection: Projection, document: Document, series: Series
) -> tuple[Trace | None, str]:
    """Return the line and slope text of `series` in `document`, if they take under a frame."""
    workspace, model = plot.workspace, plot.workspace.analysis.model
    if workspace.is_updating or not projection.scene.is_direct or len(model.x) > 1 or model.coding:
        return None, ""
    analysis = analyze_fit_if_cheap(
        document, workspace.active_fit, workspace.analysis, workspace.analyzer.cache
    )
    if (
        analysis is None
        or analysis.design is None
        or (fit := analysis.get_fit(series.group)[0]) is None
    ):
        return None, ""
    line = build_trace(projection, fit, plot.plot_viewport.x)
    if not model.is_line:
        return line, ""
    slope = round_coefficients(fit, analysis.design, document.table)[1]
    return line, f"m → {format_significant(*slope)}"
