"""Axis ranges that show the data, within any limits of the figure."""

import math

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.document.figure import AxisSpec
from regress_gui.present.plot.axes import Axis, Range, pad_range
from regress_gui.present.plot.inactive_series import InactiveSeriesProjection
from regress_gui.present.plot.point_layer import MAX_MARKERS
from regress_gui.present.plot.projection import Projection, extend_range
from regress_gui.present.plot.traces import build_error_bars, compute_residual_bar_extent

_MAX_RANGE_RATIO = 8


def compute_main_ranges(
    projection: Projection, progress: Progress, may_clip: bool = True
) -> tuple[Range, Range, bool]:
    """Return x and y ranges that cover all points and error bars, and whether any is clipped.

    With `may_clip`, points not in the fit are clipped if showing them would widen a range by
    more than _MAX_RANGE_RATIO.
    """
    scene = projection.scene
    row_count = len(scene.table)
    used_extents = all_extents = projection.compute_extents(
        may_clip, scale_progress(progress, 0, 0.5)
    )
    if may_clip and (scene.fit is None or scene.fit.n < projection.point_count):
        all_extents = projection.compute_extents(False, scale_progress(progress, 0.5, 1))
    spans = (
        (full_range[1] - full_range[0], used_range[1] - used_range[0])
        for used_range, full_range in zip(used_extents, all_extents, strict=True)
    )
    is_clipped = any(0 < _MAX_RANGE_RATIO * used_span < full_span for full_span, used_span in spans)
    x_range, y_range = used_extents if is_clipped else all_extents
    if row_count <= MAX_MARKERS:
        points = projection.project_rows(np.arange(row_count))
        points = points.take_rows(_is_within(points.x, x_range) & _is_within(points.y, y_range))
        vertical, horizontal = build_error_bars(projection, points)
        if vertical is not None:
            y_range = extend_range(y_range, _drop_unplottable(np.append(vertical[1], vertical[3])))
        if horizontal is not None:
            x_range = extend_range(
                x_range, _drop_unplottable(np.append(horizontal[0], horizontal[2]))
            )
    if (
        (picture := scene.document.picture) is not None
        and scene.is_direct
        and scene.model.x + scene.model.responses == (0, 1)
        and not may_clip
    ):
        corners = picture.calibration.to_values(
            np.array(
                [[0.0, 0, picture.width, picture.width], [0, picture.height, 0, picture.height]]
            )
        )
        x_range, y_range = (
            extend_range(bounds, _drop_unplottable(axis.to_plot(values)))
            for bounds, axis, values in zip(
                (x_range, y_range), (projection.x_axis, projection.y_axis), corners, strict=True
            )
        )
        return x_range, y_range, False
    if scene.agreement is not None:  # with room for the legend
        low, high = scene.agreement.limits
        y_range = extend_range(y_range, np.array([low, high + 0.2 * (high - low), 0.0]))
    if inactive := InactiveSeriesProjection.from_main(projection):
        x_range, y_range = (
            (min(a[0], b[0]), max(a[1], b[1]))
            for a, b in zip(
                (x_range, y_range), inactive.compute_extents(False, progress), strict=True
            )
        )
    figure = scene.document.figure
    return (
        _apply_limits(x_range, figure.x_axis, projection.x_axis),
        _apply_limits(y_range, figure.y_axis, projection.y_axis),
        is_clipped,
    )


def _apply_limits(extent: Range, spec: AxisSpec, axis: Axis) -> Range:
    """Pad `extent`, except at an end that is a typed limit or the included origin."""
    limits = axis.to_plot(np.array([spec.minimum, spec.maximum], np.float64)).tolist()
    if spec.includes_origin and not axis.is_log:
        origin_end = 0 if extent[0] >= 0 else 1 if extent[1] <= 0 else None
        if origin_end is not None and math.isnan(limits[origin_end]):
            limits[origin_end] = 0.0
    padded = pad_range(extend_range(extent, np.extract(np.isfinite(limits), limits)))
    low, high = (
        end if math.isnan(limit) else limit for end, limit in zip(padded, limits, strict=True)
    )
    return (low, high) if 0 < high - low < math.inf else padded


def compute_residual_range(projection: Projection, progress: Progress) -> Range:
    """Return a range that covers the fit's residuals and their error bars.

    Residuals that are only rounding error stay on the zero line.
    """
    fits = projection.scene.get_fits().values()
    low, high = projection.compute_extents(True, progress)[1]
    bar_extent = compute_residual_bar_extent(projection)
    limit = max(-low, high, bar_extent)
    if not limit > 0 or (not bar_extent and all(fit.is_exact for fit in fits)):
        limit = max(1e3 * limit, 1.0)
    return pad_range((-limit, limit), 0.12)


def _is_within(values: FloatArray, bounds: Range) -> Mask:
    return (values >= bounds[0]) & (values <= bounds[1])


def _drop_unplottable(endpoints: FloatArray) -> FloatArray:
    """Drop the error bar `endpoints` that are not finite or fall outside a log axis."""
    return np.extract(np.isfinite(endpoints) & (endpoints != -300), endpoints)
