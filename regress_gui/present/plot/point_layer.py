"""The visible rows of a plot: markers while there are few, else a density raster.

Nothing is subsampled. A layer is built in one pass and then updated incrementally.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import NO_ROWS, FloatArray, Mask, RowIndices
from regress_gui.core.data.diff import TableDiff
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.present.plot.projection import FILLED, HOLLOW, MOUSE, Points, Projection
from regress_gui.present.plot.series_styles import MAX_DISTINCT_SERIES
from regress_gui.present.plot.shading import Pixels, Shader
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport

MAX_MARKERS = 1_500
_RADIUS = 3.5
_MAX_PATCHES = 8
_STRIP_HEIGHT = 128  # shaded at once, which bounds the temporary arrays


class Raster:
    """Point counts per pixel and colour, their image, and one row index per pixel.

    The counts have a margin for the shader; its outermost pixels collect the points out of view.
    """

    def __init__(self, viewport: Viewport, shader: Shader, layer_indices: RowIndices) -> None:
        """`layer_indices` gives the index in the shader's colours of each group."""
        self._layer_indices = layer_indices
        self._viewport, self._shader, self._margin = viewport, shader, shader.margin + 1
        shape = viewport.height + 2 * self._margin, viewport.width + 2 * self._margin
        self._counts = np.zeros((len(shader.colours), *shape), np.int32)
        self._row_map = np.full(shape, -1, np.int32)
        self._peak = 0
        self.pixels: Pixels = np.zeros((viewport.height, viewport.width), np.uint32)

    def add_points(self, points: Points, mask: Mask | None = None, step: int = 1) -> RowIndices:
        """Add `points` (or subtract them, with `step` -1), and return their flat pixel indices."""
        if not len(points.x):
            return NO_ROWS
        x, y, rows, groups = points.x, points.y, points.observations.rows, points.group
        if mask is not None and 2 * np.count_nonzero(mask) < len(mask):
            indices, mask = np.flatnonzero(mask), None
            x, y, rows, groups = x[indices], y[indices], rows[indices], groups[indices]
        pixel_indices = self._find_pixels(x, y)
        if mask is not None:  # moving the few others out of view is faster than copying the rest
            pixel_indices *= mask
        slots = flat_indices = pixel_indices.astype(np.intp)
        if len(self._counts) > 1:
            slots = slots + self._layer_indices.take(groups, mode="clip") * self._row_map.size
        np.add.at(self._counts.ravel(), slots, np.int32(step))
        if step > 0:
            self._row_map.ravel()[flat_indices] = rows.astype(np.int32)
        return flat_indices

    def apply_diff(self, diff: TableDiff, removed: Points, added: Points) -> bool:
        """Apply `diff`; return False if an occupied pixel is left without a row index."""
        row_map = self._row_map.ravel()
        vacated = self.add_points(removed, step=-1)
        if diff.shifts_rows:
            owned = np.flatnonzero(
                row_map >= min(diff.removed[:1].tolist() + diff.added[:1].tolist())
            )
            row_map[owned] = diff.map_rows(row_map[owned].astype(np.intp))
        else:
            row_map[vacated[row_map[vacated] == removed.observations.rows]] = -1
        pixel_indices = np.unique(np.concatenate([vacated, self.add_points(added)]))
        if len(pixel_indices) > _MAX_PATCHES:
            self.shade_all()
        else:
            for pixel_index in pixel_indices.tolist():
                self._shade_around(*divmod(pixel_index, self._row_map.shape[1]))
        return not (
            self._counts.reshape(len(self._counts), -1)[:, vacated].any(0) & (row_map[vacated] < 0)
        ).any()

    def count_unclipped_points(self) -> int:
        """Return the number of points whose markers the edge of the image does not cut."""
        inset = 2 * self._margin
        return int(self._counts[:, inset:-inset, inset:-inset].sum())

    def shade_all(self) -> None:
        counts = self._counts[:, 1:-1, 1:-1]
        if not self._peak:
            self._peak = max(
                int(self._shader.compute_densities(counts.sum(0, np.int32)[None]).max()), 40
            )
        for top in range(0, len(self.pixels), _STRIP_HEIGHT):
            strip = counts[:, top : top + _STRIP_HEIGHT + 2 * self._shader.margin]
            self.pixels[top : top + _STRIP_HEIGHT] = self._shader.shade_counts(strip, self._peak)

    def find_rows_near(self, pixel_x: float, pixel_y: float, radius: int) -> RowIndices:
        """Return the row of the nearest occupied pixel within `radius`, or no rows."""
        column, row = int(pixel_x) + self._margin, int(pixel_y) + self._margin
        row_map = self._row_map[:-1, :-1][
            max(row - radius, 1) : max(row + radius + 1, 1),
            max(column - radius, 1) : max(column + radius + 1, 1),
        ]
        candidates = np.argwhere(row_map >= 0)
        nearest = candidates[np.argsort(((candidates - radius) ** 2).sum(axis=1))[:1]]
        return row_map[nearest[:, 0], nearest[:, 1]].astype(np.intp)

    def _find_pixels(self, x: FloatArray, y: FloatArray) -> NDArray[np.int32]:
        """Return flat pixel indices. NaN and overflow convert to 0 or an extreme: out of view."""
        height, width = self._row_map.shape
        pixel_x, pixel_y = self._viewport.to_pixels(x, y, self._margin)
        with np.errstate(invalid="ignore"):
            columns, rows = pixel_x.astype(np.int32), pixel_y.astype(np.int32)
        columns.clip(np.int32(0), np.int32(width - 1), out=columns)
        rows.clip(np.int32(0), np.int32(height - 1), out=rows)
        rows *= width
        rows += columns
        return rows

    def _shade_around(self, row: int, column: int) -> None:
        radius = self._shader.margin
        row, column = row - self._margin, column - self._margin
        top, bottom = max(row - radius, 0), min(row + radius + 1, self._viewport.height)
        left, right = max(column - radius, 0), min(column + radius + 1, self._viewport.width)
        if top < bottom and left < right:
            counts = self._counts[:, 1:, 1:][
                :, top : bottom + 2 * radius, left : right + 2 * radius
            ]
            self.pixels[top:bottom, left:right] = self._shader.shade_counts(counts, self._peak)


class PointLayer:
    """`markers` holds the visible points of each style that has no raster in `rasters`.

    Rows stay where `projection` put them, even as later edits move the fit.
    """

    def __init__(
        self,
        projection: Projection,
        viewport: Viewport,
        theme: Theme,
        progress: Progress = ignore_progress,
        max_markers: int = MAX_MARKERS,
    ) -> None:
        self.projection, self.viewport, self.theme = projection, viewport, theme
        self.table = projection.scene.table
        self.rasters: dict[int, Raster] = {}
        self.needs_rebuilding = False  # still correct, but slow to draw or incomplete for hit tests
        marker_parts: dict[int, list[Points]] = {FILLED: [], HOLLOW: [], MOUSE: []}
        low, high = viewport.x
        padding = (high - low) * 4 * _RADIUS * viewport.pixel_ratio / viewport.width
        for points in projection.iterate_points(progress, (low - padding, high + padding)):
            for style, mask in _split_by_style(points):
                if style in self.rasters:
                    self.rasters[style].add_points(points, mask)
                elif (
                    visible := viewport.contains_points(points.x, points.y)
                    & (points.style == style)
                ).any():
                    marker_parts[style].append(points.take_rows(visible))
                    if sum(len(p.x) for p in marker_parts[style]) > max_markers:
                        self.rasters[style] = self._create_raster(style)
                        self.rasters[style].add_points(Points.concatenate(marker_parts.pop(style)))
        for raster in self.rasters.values():
            raster.shade_all()
        parts = [part for parts in marker_parts.values() for part in parts] or [
            projection.project_rows(NO_ROWS)
        ]
        self.markers = parts[0] if len(parts) == 1 else Points.concatenate(parts)
        drawn_count = len(self.markers.x) + sum(
            r.count_unclipped_points() for r in self.rasters.values()
        )
        self._has_all_points = bool(self.rasters) and drawn_count == projection.point_count

    def covers_viewport(self, viewport: Viewport) -> bool:
        """Return whether the layer is sharp and complete in `viewport`, which may be panned."""
        own = self.viewport
        return viewport == own or (
            self._has_all_points
            and replace(viewport, x=own.x, y=own.y) == own
            and all(
                math.isclose(a[1] - a[0], b[1] - b[0], rel_tol=1e-5)
                for a, b in ((own.x, viewport.x), (own.y, viewport.y))
            )
        )

    def apply_diff(self, diff: TableDiff) -> None:
        """Update the layer to `diff.new`."""
        self.table = diff.new
        removed = self.projection.project_block(diff.old.take_rows(diff.removed), diff.removed)
        added = self.projection.project_block(diff.new.take_rows(diff.added), diff.added)
        for style, raster in self.rasters.items():
            parts = (points.take_rows(points.style == style) for points in (removed, added))
            self.needs_rebuilding |= not raster.apply_diff(diff, *parts)
        rows = diff.map_rows(self.markers.observations.rows)
        unchanged = replace(
            self.markers, observations=replace(self.markers.observations, rows=rows)
        ).take_rows(rows >= 0)
        is_visible = self.viewport.contains_points(added.x, added.y)
        is_raster = np.isin(added.style, list(self.rasters))
        if self._has_all_points:  # so the view may have been panned since
            self._has_all_points = bool(is_visible[is_raster].all())
            is_visible = np.isfinite(added.x + added.y)
        is_new_marker = is_visible & ~is_raster
        self.markers = (
            Points.concatenate([unchanged, added.take_rows(is_new_marker)])
            if is_new_marker.any()
            else unchanged
        )
        self.needs_rebuilding |= len(self.markers.x) > 3 * MAX_MARKERS

    def find_rows_near(self, x: float, y: float, radius: float) -> RowIndices:
        """Return each raster's nearest row within `radius` pixels of `x`, `y` on the plot."""
        pixel_x, pixel_y = self.viewport.to_pixels(np.array(x), np.array(y))
        if not (abs(pixel_x) < 1e6 and abs(pixel_y) < 1e6):
            return NO_ROWS
        pixels = round(radius * self.viewport.pixel_ratio)
        candidates = [
            r.find_rows_near(float(pixel_x), float(pixel_y), pixels) for r in self.rasters.values()
        ]
        return np.concatenate([NO_ROWS, *candidates])

    def _create_raster(self, style: int) -> Raster:
        theme = self.theme
        colours = [theme.mouse if style == MOUSE else theme.muted]
        if style == FILLED:
            colours = (
                [theme.point]
                if self.projection.row_subset is not None
                else self.projection.list_colours(theme)
            )
        palette = tuple(dict.fromkeys(colours))[:MAX_DISTINCT_SERIES]
        peak = theme.muted if palette == (theme.receded,) else theme.density_peak
        radius = _RADIUS * self.viewport.pixel_ratio * (0.6 if theme.receded in palette else 1)
        indices = np.array(
            [palette.index(colour) if colour in palette else 0 for colour in colours]
        )
        return Raster(self.viewport, Shader(palette, peak, radius, style == HOLLOW), indices)


def _split_by_style(points: Points) -> list[tuple[int, Mask | None]]:
    if not np.count_nonzero(points.style):
        return [(FILLED, None)]
    masks = ((style, points.style == style) for style in (FILLED, HOLLOW, MOUSE))
    return [(style, mask) for style, mask in masks if np.count_nonzero(mask)]
