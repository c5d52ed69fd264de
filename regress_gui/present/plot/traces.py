"""The lines, bands, stems and error bars of the main plot, as plotted."""

from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.inference.prediction import compute_band
from regress_gui.core.regression.error_bars import has_error_bars
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.present.plot.axes import Axis, Range
from regress_gui.present.plot.display import Band, Segments
from regress_gui.present.plot.point_layer import MAX_MARKERS
from regress_gui.present.plot.projection import HOLLOW, Points, Projection, vary_predictor

_SAMPLES = 97


@dataclass(frozen=True, eq=False)
class Trace:
    """A polyline, with NaN where it is undefined. If `is_straight`, its end points suffice."""

    x: FloatArray
    y: FloatArray
    is_straight: bool
    confidence: Band | None = None
    prediction: Band | None = None


def build_trace(
    projection: Projection,
    fit: FitResult,
    bounds: Range,
    *,
    with_bands: bool = False,
    model: ResolvedModel | None = None,
) -> Trace:
    """Build the line of `fit` across `bounds`. `model` is by default that of the active fit."""
    scene, y_axis = projection.scene, projection.y_axis
    model = model or scene.model
    positions = np.linspace(*bounds, _SAMPLES)
    if scene.predictor_index is None:
        return Trace(positions, positions, is_straight=True)
    if (knot := fit.curve.knot) is not None:
        corner = projection.x_axis.to_plot(
            np.array([fit.curve.centres[0] + knot * fit.curve.scales[0]])
        )
        positions = np.sort(
            np.append(positions, corner[(corner > bounds[0]) & (corner < bounds[1])])
        )
    x = vary_predictor(fit.curve, scene.predictor_index, projection.x_axis.to_data(positions))

    def build_band(*, is_enabled: bool, prediction: bool) -> Band | None:
        edges = (
            compute_band(fit, model, x, prediction=prediction)
            if is_enabled and with_bands
            else None
        )
        return None if edges is None else _band_to_plot(y_axis, edges)

    transform, figure = model.transform, scene.document.figure
    same_scales = (transform.is_log_x, transform.is_log_y) == (
        projection.x_axis.is_log,
        y_axis.is_log,
    )
    return Trace(
        positions,
        y_axis.to_plot(fit.curve.evaluate_at(x)),
        model.degree == 1 and fit.curve.knot is None and same_scales,
        build_band(is_enabled=figure.confidence_band, prediction=False),
        build_band(is_enabled=figure.prediction_band, prediction=True),
    )


def build_stems(projection: Projection, points: Points) -> Segments:
    """Build a vertical segment from each used point to its fitted line."""
    points = points.take_rows(points.style != HOLLOW)
    scene = projection.scene
    if scene.is_direct:
        fitted_y = scene.compute_fitted_y(points.observations)
        return points.x, points.y, points.x, projection.y_axis.to_plot(fitted_y)
    return points.x, points.y, points.x, points.y - scene.compute_residuals(points.observations)


def build_error_bars(
    projection: Projection, points: Points
) -> tuple[Segments | None, Segments | None]:
    """Build the vertical and the horizontal ±1σ bars."""
    x, y = points.x, points.y
    y_ends = _compute_bar_ends(projection.y_axis, y, points.observations.sigma_y)
    x_ends = _compute_bar_ends(projection.x_axis, x, points.observations.sigma_x)
    return y_ends and (x, y_ends[0], x, y_ends[1]), x_ends and (x_ends[0], y, x_ends[1], y)


def build_residual_bars(projection: Projection, points: Points) -> Segments | None:
    """Build the main plot's vertical bars around the used residuals, on the scale of the fit."""
    if points.observations.sigma_y is None:
        return None
    used = points.style != HOLLOW
    sigma = points.observations.sigma_y[used]
    if projection.scene.model.transform.is_log_y:
        sigma = sigma / points.observations.y[used]
    x, y = points.x[used], points.y[used]
    return x, y - abs(sigma), x, y + abs(sigma)


def compute_residual_bar_extent(projection: Projection) -> float:
    """Return the largest |y| of the residual bars; 0 if there are none, or too many to draw."""
    scene, table = projection.scene, projection.scene.table
    if len(table) > MAX_MARKERS or not has_error_bars(
        scene.document.figure, table.columns, scene.model
    ):
        return 0.0
    bars = build_residual_bars(projection, projection.project_rows(np.arange(len(table))))
    bounds = np.abs(bars[1::2] if bars else ())
    return float(bounds.max(where=np.isfinite(bounds), initial=0.0))


def _compute_bar_ends(axis: Axis, positions: FloatArray, sigma: FloatArray | None) -> Band | None:
    values = axis.to_data(positions)
    return None if sigma is None else _band_to_plot(axis, (values - sigma, values + sigma))


def _band_to_plot(axis: Axis, edges: Band) -> Band:
    """Convert `edges` to plot coordinates.

    On a log axis, a non-positive lower edge is off the plot.
    """
    low, high = edges
    return axis.to_plot(np.maximum(low, 1e-300) if axis.is_log else low), axis.to_plot(high)
