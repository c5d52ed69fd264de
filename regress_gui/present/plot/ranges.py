"""Axis ranges that show the data, within any limits of the figure."""

import math

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.progress import Progress, scale_progress
from regress_gui.core.document.digitizing import get_picture_columns
from regress_gui.core.document.figure import AxisSpec
from regress_gui.present.plot.axes import Axis, Range, pad_range
from regress_gui.present.plot.inactive_series import InactiveSeriesProjection
from regress_gui.present.plot.point_layer import MAX_MARKERS
from regress_gui.present.plot.projection import Projection, extend_range
from regress_gui.present.plot.traces import build_error_bars, compute_residual_bar_extent
from regress_gui.present.plot.viewport import Viewport

_MAX_RANGE_RATIO = 8


def compute_main_ranges(
    projection: Projection, progress: Progress, marks: FloatArray, *, may_clip: bool = True
) -> tuple[Range, Range, bool]:
    """Return x and y ranges that cover all points and error bars, and whether any is clipped.

    With `may_clip`, points not in the fit are clipped if showing them would widen a range by
    more than _MAX_RANGE_RATIO. `marks`, a row of x and a row of y, are covered up to that ratio.
    """
    scene = projection.scene
    used_extents = all_extents = projection.compute_extents(
        used_only=may_clip, progress=scale_progress(progress, 0, 0.5)
    )
    if may_clip and (scene.fit is None or scene.fit.n < projection.point_count):
        all_extents = projection.compute_extents(
            used_only=False, progress=scale_progress(progress, 0.5, 1)
        )
    is_clipped = any(
        0 < _MAX_RANGE_RATIO * (used[1] - used[0]) < full[1] - full[0]
        for used, full in zip(used_extents, all_extents, strict=True)
    )
    x_range, y_range = used_extents if is_clipped else all_extents
    if len(scene.table) <= MAX_MARKERS:
        x_range, y_range = _include_error_bars(projection, x_range, y_range)
    if (
        (picture := scene.document.picture) is not None
        and scene.is_direct
        and scene.model.x + scene.model.responses == get_picture_columns(scene.document)
        and not may_clip
    ):
        corners = picture.calibration.to_values(
            np.array(
                [[0.0, 0, picture.width, picture.width], [0, picture.height, 0, picture.height]]
            )
        )
        x, y = projection.x_axis.to_plot(corners[0]), projection.y_axis.to_plot(corners[1])
        return _include_values(x_range, x), _include_values(y_range, y), False
    if scene.agreement is not None:  # with room for the legend
        low, high = scene.agreement.limits
        bounds = np.clip(scene.agreement.limit_intervals, 2 * low - high, 2 * high - low)
        y_range = extend_range(y_range, np.append(bounds, [high + 0.2 * (high - low), 0.0]))
    if inactive := InactiveSeriesProjection.from_main(projection):
        x_extent, y_extent = np.array(inactive.compute_extents(used_only=False, progress=progress))
        x_range, y_range = _include_values(x_range, x_extent), _include_values(y_range, y_extent)
    for x, y in marks.T[:, :, None]:
        extended = _include_values(x_range, x), _include_values(y_range, y)
        if (np.diff(extended) <= _MAX_RANGE_RATIO * np.diff([x_range, y_range])).all():
            x_range, y_range = extended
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
    low, high = projection.compute_extents(used_only=True, progress=progress)[1]
    bar_extent = compute_residual_bar_extent(projection)
    limit = max(-low, high, bar_extent)
    if not limit > 0 or (not bar_extent and all(fit.is_exact for fit in fits)):
        limit = max(1e3 * limit, 1.0)
    return pad_range((-limit, limit), 0.12)


def _include_error_bars(projection: Projection, x: Range, y: Range) -> tuple[Range, Range]:
    """Extend `x` and `y` to the error bars of the points within them."""
    points = projection.project_rows(np.arange(len(projection.scene.table)))
    points = points.take_rows(Viewport(x, y, 1, 1).contains_points(points.x, points.y))
    vertical, horizontal = build_error_bars(projection, points)
    return (
        _include_values(x, np.array(horizontal[::2])) if horizontal else x,
        _include_values(y, np.array(vertical[1::2])) if vertical else y,
    )


def _include_values(bounds: Range, values: FloatArray) -> Range:
    """Extend `bounds` to `values`, except those that are not finite or fall outside a log axis."""
    return extend_range(bounds, np.extract(np.isfinite(values) & (values != -300), values))
