"""Find the series whose line or point is at a position on the main plot."""

import math
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QLineF, QPointF

from regress_gui.core.analysis.series import Series
from regress_gui.present.plot.layers import build_line_segments
from regress_gui.present.plot.projection import Points
from regress_gui.ui.plot.layer_updater import LayerUpdater
from regress_gui.ui.plot.point_plot import HIT_RADIUS, PointPlot

_LINE_HIT_RADIUS = 4
_MEASURED_RADIUS = 20


def find_inactive_series_at(
    plot: PointPlot, position: QPointF, inactive_points: LayerUpdater
) -> Series | None:
    """Return the series, other than the active one, that has a point or its line at `position`."""
    scene = plot.workspace.scene
    if len(scene.series) < 2 or scene.document.picture is not None:  # a click is for a marker
        return None
    if (point := plot.find_point_at(position, inactive_points)) is None:
        own_indices = scene.own_indices if scene.groups else ()
        index = find_line_at(plot, position, [*scene.other_indices, *own_indices])
        if index is None:
            index = _find_nearby_inactive_series(plot, position, inactive_points)
    else:
        index = int(point.group[0])
    # Until a large layer is rebuilt, it still has the points of a deleted fit.
    is_inactive = index != scene.active_index and index in range(len(scene.series))
    return scene.series[index] if index is not None and is_inactive else None


def find_nearby_point(
    plot: PointPlot, position: QPointF, updater: LayerUpdater | None = None
) -> Points | None:
    """Return the point that a click at `position` selects, in `updater` or the active fit.

    In measured data the radius is wider, so that a click that misses a point adds no reading.
    """
    is_measured = plot.workspace.document.flags_mouse_edits
    return plot.find_point_at(position, updater, _MEASURED_RADIUS if is_measured else HIT_RADIUS)


def _find_nearby_inactive_series(
    plot: PointPlot, position: QPointF, inactive_points: LayerUpdater
) -> int | None:
    """Return the index of the series with a nearby point, unless the active fit is nearer."""

    def measure_distance(point: Points | None) -> float:
        if point is None:
            return math.inf
        return QLineF(plot.get_point_position(point), position).length()

    inactive = find_nearby_point(plot, position, inactive_points)
    is_nearer = measure_distance(inactive) < measure_distance(find_nearby_point(plot, position))
    return int(inactive.group[0]) if inactive is not None and is_nearer else None


def is_on_any_line(plot: PointPlot, position: QPointF) -> bool:
    return find_line_at(plot, position, plot.workspace.scene.visible_indices) is not None


def find_line_at(plot: PointPlot, position: QPointF, indices: Iterable[int]) -> int | None:
    """Return the one of the series `indices` whose line is nearest `position`, if it is hit."""
    projection, viewport = plot.projection, plot.plot_viewport
    if projection is None:
        return None
    visible = [k for k in indices if not projection.scene.series[k].style.is_hidden]
    segments, owners = build_line_segments(projection, visible, viewport.x)
    (x0, y0), (x1, y1) = viewport.to_pixels(*segments[:2]), viewport.to_pixels(*segments[2:])
    with np.errstate(all="ignore"):
        along, offset = (x1 - x0) + 1j * (y1 - y0), (position.x() - x0) + 1j * (position.y() - y0)
        distances = np.nan_to_num(
            abs(offset - along * (offset / along).real.clip(0, 1)), nan=math.inf
        )
    is_hit = distances.min(initial=math.inf) <= _LINE_HIT_RADIUS
    return int(owners[distances.argmin()]) if is_hit else None
