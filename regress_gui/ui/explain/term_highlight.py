"""Highlight on the plot what the hovered formula term, or the step of a lesson, stands for."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.model import Transform
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.context import DerivationContext
from regress_gui.present.explain.line_solution import choose_prediction_x
from regress_gui.present.explain.notation import Term
from regress_gui.present.formatting.numbers import format_integer, format_significant
from regress_gui.present.plot.axes import round_up_step
from regress_gui.present.plot.display import DASHED, Marker
from regress_gui.present.plot.projection import Points, Projection
from regress_gui.present.plot.traces import Trace, build_stems, build_trace
from regress_gui.ui.explain.squares import draw_squares, get_fitted_points
from regress_gui.ui.plot.canvas import Canvas
from regress_gui.ui.plot.drags import Overlay
from regress_gui.ui.plot.painter import PlotPainter
from regress_gui.ui.widgets.appearance import with_opacity

_DESCRIPTIONS = {
    Term.X: tr("x: how far across each point lies"),
    Term.Y: tr("y: how high each point lies"),
    Term.POINTS: tr("n: the number of points"),
    Term.SLOPE: tr("m: the slope, rise over run"),
    Term.INTERCEPT: tr("b: the line's height at x = 0"),
    Term.LINE: tr("ŷ: the line's own values"),
    Term.RESIDUALS: tr("The residuals: from the line to each point"),
    Term.SSE: tr("SSE: the residuals, squared and added up"),
    Term.SST: tr("SST: the squares about a level line"),
    Term.PREDICTION: tr("A prediction: up to the line, then across"),
}


class TermHighlight(Overlay):
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self.term = ""
        self._step_term, self._step_label = "", ""

    def set_step(self, term: str, label: str) -> None:
        """Show `label`, and `term` while no other is hovered."""
        if (term, label) != (self._step_term, self._step_label):
            self._step_term, self._step_label = term, label
            self._canvas.redraw()

    @property
    def captions(self) -> list[str]:
        """The text above the highlight: the step and the term's value, then its meaning."""
        name = self.term or self._step_term
        if not name or name.isdigit():
            return list(filter(None, [self._step_label]))
        workspace = self._canvas.workspace
        context = DerivationContext.from_series(workspace.series)
        value = (
            _format_value(Term(name), context, workspace.fit) if context and workspace.fit else ""
        )
        heading = "  ·  ".join(filter(None, [self._step_label, value]))
        return list(filter(None, [heading, _DESCRIPTIONS[Term(name)]]))

    def set_term(self, term: str) -> None:
        self.term = term
        self._canvas.redraw()

    def draw(self, plot_painter: PlotPainter) -> None:
        projection, name = self._canvas.projection, self.term or self._step_term
        if not name or projection is None or self._canvas.workspace.is_updating:
            return
        if not name.isdigit():
            self._draw_term(plot_painter, Term(name), projection)
        elif int(name) < len(projection.scene.table):
            row = projection.project_rows(np.array([int(name)]))
            _draw_rings(plot_painter, row.x, row.y)
        line_height = plot_painter.painter.fontMetrics().height() + 4
        for index, caption in enumerate(self.captions):
            anchor = QPointF(plot_painter.viewport.width / 2, 4 + index * line_height)
            plot_painter.draw_caption(caption, anchor, plot_painter.theme.text)

    def _draw_term(self, plot_painter: PlotPainter, term: Term, projection: Projection) -> None:
        canvas = self._canvas
        points, fit = get_fitted_points(canvas), canvas.workspace.fit
        if points is not None:
            _highlight_points(plot_painter, term, points)
        context = DerivationContext.from_series(canvas.workspace.series)
        if context is not None and fit is not None:
            line = build_trace(projection, fit, plot_painter.viewport.x)
            if points is not None and term in (Term.RESIDUALS, Term.SSE):
                _highlight_residuals(plot_painter, term, points, projection, line)
            elif term is Term.SST:
                _highlight_total_variation(plot_painter, points, projection, context)
            elif term not in (Term.X, Term.Y, Term.POINTS):
                plot_painter.draw_line(line, with_opacity(plot_painter.theme.selection, 0.45), 8)
                _highlight_line(plot_painter, term, projection, context, fit)


def _format_value(term: Term, context: DerivationContext, fit: FitResult) -> str:
    """Return what `term` amounts to in `fit`, as in `SSE = 9.346`; "" if it is no one number."""
    if term is Term.POINTS:
        return f"n = {format_integer(fit.n)}"
    if term in (Term.SSE, Term.RESIDUALS) and fit.sse is not None:
        return f"SSE = {format_significant(0.0 if fit.is_exact else fit.sse)}"
    m, b = fit.slope, fit.constant.estimate
    if not context.model.is_line or m is None or b is None:
        return ""
    if term is Term.PREDICTION:
        x = choose_prediction_x(context)
        return f"x = {format_significant(x)}    ŷ = {format_significant(m * x + b)}"
    if term in (Term.LINE, Term.SLOPE, Term.INTERCEPT):
        return f"m = {format_significant(m)}    b = {format_significant(b)}"
    return ""


def _draw_rings(plot_painter: PlotPainter, x: FloatArray, y: FloatArray) -> None:
    plot_painter.draw_markers(x, y, Marker(8.5, None, plot_painter.theme.selection, 3))


def _draw_path(
    plot_painter: PlotPainter, x: list[float], y: list[float], dashes: Sequence[float] = ()
) -> None:
    plot_painter.draw_line(
        Trace(np.array(x), np.array(y), is_straight=False),
        plot_painter.theme.selection,
        2.5,
        dashes,
    )


def _highlight_points(plot_painter: PlotPainter, term: Term, points: Points) -> None:
    x, y, colour = points.x, points.y, plot_painter.theme.selection
    if term is Term.X:
        plot_painter.draw_segments((np.full(len(x), plot_painter.viewport.x[0]), y, x, y), colour)
    elif term is Term.Y:
        plot_painter.draw_segments((x, np.full(len(x), plot_painter.viewport.y[0]), x, y), colour)
    if term in (Term.X, Term.Y, Term.POINTS):
        _draw_rings(plot_painter, x, y)


def _highlight_residuals(
    plot_painter: PlotPainter, term: Term, points: Points, projection: Projection, line: Trace
) -> None:
    x, y, _, fitted_y = build_stems(projection, points)
    if term is Term.SSE:
        draw_squares(
            plot_painter,
            points,
            fitted_y,
            is_rising=line.y[-1] >= line.y[0],
            colour=plot_painter.theme.selection,
        )
        return
    for shift in (
        np.array([-1, 0, 1])
        * (plot_painter.viewport.x[1] - plot_painter.viewport.x[0])
        / plot_painter.viewport.width
    ):
        plot_painter.draw_segments(
            (x + shift, y, x + shift, fitted_y), plot_painter.theme.selection
        )


def _highlight_total_variation(
    plot_painter: PlotPainter,
    points: Points | None,
    projection: Projection,
    context: DerivationContext,
) -> None:
    assert context.fit is not None
    baseline = float(projection.y_axis.to_plot(context.fit.curve.to_y(np.array(context.baseline))))
    _draw_path(plot_painter, list(plot_painter.viewport.x), [baseline, baseline], dashes=DASHED)
    if points is not None:
        draw_squares(
            plot_painter,
            points,
            np.full(len(points.x), baseline),
            is_rising=True,
            colour=plot_painter.theme.selection,
        )


def _highlight_line(
    plot_painter: PlotPainter,
    term: Term,
    projection: Projection,
    context: DerivationContext,
    fit: FitResult,
) -> None:
    if not context.model.is_line:
        return
    (origin,), (unit,), viewport = (
        context.design.origins,
        context.design.units,
        plot_painter.viewport,
    )

    def to_plot_point(x: float) -> tuple[float, float]:
        """Return the plot coordinates of the line at the equation's `x`."""
        u = np.array([origin + unit * x])
        with np.errstate(over="ignore"):
            plot_x = projection.x_axis.to_plot(np.exp(u) if context.model.transform.is_log_x else u)
        plot_y = projection.y_axis.to_plot(fit.curve.to_y(fit.curve.compute_fitted([u])))
        return float(plot_x[0]), float(plot_y[0])

    is_untransformed = context.model.transform is Transform.NONE
    if (
        term is Term.SLOPE
        and is_untransformed
        and not (projection.x_axis.is_log or projection.y_axis.is_log)
    ):
        run = round_up_step((viewport.x[1] - viewport.x[0]) / unit / 8)[0]
        start = (sum(viewport.x) / 2 - origin) / unit - run / 2
        (x0, y0), (x1, y1) = to_plot_point(start), to_plot_point(start + run)
        _draw_path(plot_painter, [x0, x1, x1], [y0, y0, y1])
        text = tr(
            "run {run:g}, rise {slope}", run=run, slope=format_significant((fit.slope or 0) * run)
        )
        plot_painter.draw_caption(
            text, plot_painter.to_point(x1, min(y0, y1)) + QPointF(0, 6), plot_painter.theme.text
        )
    elif term in (Term.INTERCEPT, Term.PREDICTION):
        x, y = to_plot_point(choose_prediction_x(context) if term is Term.PREDICTION else 0.0)
        _draw_path(plot_painter, [x, x, viewport.x[0]], [viewport.y[0], y, y], dashes=DASHED)
        _draw_rings(plot_painter, np.array([x]), np.array([y]))
