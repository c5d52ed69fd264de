"""Find one marker under a click, and all markers of its colour and shape.

Each pixel gets its coverage by the marker's colour. An opening removes lines and text that are
thinner than the marker. What is left is compared with the clicked marker wherever it correlates.
Only the parts of a picture that have such ink are searched.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from regress_gui.core.data.arrays import FloatArray, Mask
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.picture import Pixel
from regress_gui.i18n.messages import tr

type Rgb = NDArray[np.uint8]
"""Rows, columns and three channels."""

type _Map = NDArray[np.float32]
type _Window = tuple[slice, slice]
"""Rows and columns of a picture."""

type SearchBox = tuple[float, float, float, float]
"""Left, top, right and bottom."""

MAX_MARKER_COUNT = 5_000
_MIN_CONTRAST = 45.0
_MAX_MISMATCH = 0.13
_MIN_SCORE = 0.45
_MIN_TILE_SIZE = 512
_CONNECTED = np.ones((3, 3), np.bool_)


@dataclass(frozen=True, eq=False)
class FoundMarker:
    """`opening` is the side of the square that removes thinner features; 1 removes nothing."""

    centre: Pixel
    radius: float
    colour: _Map
    background: _Map
    opening: int
    shape: Mask
    shape_origin: tuple[int, int]


class _CoverageMaps:
    """The maps of `image` for `marker`. They are zero outside the windows that were filled."""

    def __init__(self, image: Rgb, marker: FoundMarker) -> None:
        self._image, self._marker = image, marker
        self.coverage, self.occlusion, self.opened = np.zeros((3, *image.shape[:2]), np.float32)

    def fill_window(self, window: _Window) -> _Map:
        """Compute the maps in `window`, and return that part of `opened`."""
        marker = self._marker
        outer, inner = _pad_window(window, marker.opening, self._image.shape)
        coverage, occlusion = _compute_coverage(
            self._image[outer], marker.colour, marker.background
        )
        self.coverage[window], self.occlusion[window] = coverage[inner], occlusion[inner]
        self.opened[window] = ndimage.grey_opening(coverage, size=(marker.opening,) * 2)[inner]
        return np.asarray(self.opened[window])

    def iterate_ink_windows(self, min_coverage: float, margin: int) -> Iterator[_Window]:
        """Yield, for each tile, the bounding box of the ink over `min_coverage` after the opening.

        A square of the opening holds two by two pixels of a grid of half its side, so only those
        are read. Ink within `margin` of a tile counts, as it may surround a centre in the tile.
        """
        marker, shape = self._marker, self._image.shape
        step, size = max(marker.opening // 2, 1), max(_MIN_TILE_SIZE, 8 * margin)
        for top, left in product(range(0, shape[0], size), range(0, shape[1], size)):
            tile = slice(top, min(top + size, shape[0])), slice(left, min(left + size, shape[1]))
            outer, _ = _pad_window(tile, margin, shape)
            grid = self._image[outer][::step, ::step]
            is_ink = _compute_coverage(grid, marker.colour, marker.background)[0] > min_coverage
            if marker.opening > 1:
                is_ink = is_ink[1:, 1:] & is_ink[1:, :-1] & is_ink[:-1, 1:] & is_ink[:-1, :-1]
            if not is_ink.any():
                continue
            extents = (np.flatnonzero(is_ink.any(axis=axis))[[0, -1]].tolist() for axis in (1, 0))
            rows, columns = (
                slice(
                    max(padded.start + (first - 1) * step, own.start),
                    min(padded.start + (last + 2) * step, own.stop),
                )
                for (first, last), padded, own in zip(extents, outer, tile, strict=True)
            )
            if rows.start < rows.stop and columns.start < columns.stop:
                yield rows, columns


def _pad_window(window: _Window, margin: int, shape: tuple[int, ...]) -> tuple[_Window, _Window]:
    """Return `window` with `margin` around it, clipped to `shape`, and its position in that."""
    rows, columns = window
    top, left = max(rows.start - margin, 0), max(columns.start - margin, 0)
    bottom, right = min(rows.stop + margin, shape[0]), min(columns.stop + margin, shape[1])
    return (slice(top, bottom), slice(left, right)), (
        slice(rows.start - top, rows.stop - top),
        slice(columns.start - left, columns.stop - left),
    )


def find_marker(image: Rgb, click: Pixel) -> FoundMarker | None:
    """Return the marker at `click`, or None if there is nothing compact there."""
    height, width = image.shape[:2]
    max_radius, column, row = max(40, max(height, width) // 25), int(click[0]), int(click[1])
    if not (0 <= column < width and 0 <= row < height):
        return None
    left, top = max(column - max_radius, 0), max(row - max_radius, 0)
    patch = image[top : row + max_radius + 1, left : column + max_radius + 1].astype(np.float32)
    background = np.median(patch.reshape(-1, 3), axis=0)
    distances = np.hypot(
        *(np.indices(patch.shape[:2]) - np.array([row - top, column - left])[:, None, None])
    )
    contrast = np.linalg.norm(patch - background, axis=2)
    is_on_ink = np.median(contrast[distances < 1.5]) > _MIN_CONTRAST
    hollow_radius = max_radius / 4  # includes the outline of a hollow marker
    for ink_radius in (2.3, hollow_radius) if is_on_ink else (hollow_radius,):
        near = distances < ink_radius
        if contrast[near].max() < _MIN_CONTRAST:
            return None
        colour = np.median(patch[near & (contrast >= 0.85 * contrast[near].max())], axis=0)
        coverage, _ = _compute_coverage(patch, colour, background)
        if found := _isolate_shape(coverage > 0.5, distances, max_radius):
            shape, opening = found
            rows, columns = np.nonzero(shape)
            x, y = _find_centre(coverage * ndimage.binary_dilation(shape, _CONNECTED))
            radius = max(np.ptp(rows), np.ptp(columns)) / 2 + 0.5
            return FoundMarker(
                (left + x, top + y), float(radius), colour, background, opening, shape, (left, top)
            )
    return None


def find_similar_markers(
    image: Rgb,
    marker: FoundMarker,
    box: SearchBox | None = None,
) -> FloatArray:
    """Return the columns and rows of the centres of markers like `marker`, from the left."""
    margin, maps = math.ceil(marker.radius) + 3, _CoverageMaps(image, marker)
    coverage, occlusion, opened = maps.coverage, maps.occlusion, maps.opened
    column, row = map(int, marker.centre)
    centre_pixel = slice(row, row + 1), slice(column, column + 1)
    maps.fill_window(_pad_window(centre_pixel, margin + 1, image.shape)[0])
    offsets = np.indices((2 * margin + 1,) * 2) - margin

    def sample_patches(values: _Map, centres: FloatArray) -> FloatArray:
        coordinates = centres[::-1, :, None, None] - 0.5 + offsets[:, None]
        return np.asarray(ndimage.map_coordinates(values, coordinates, order=1), np.float64)

    centres = np.array([marker.centre]).T
    outline = ndimage.binary_dilation(marker.shape, _CONNECTED).astype(np.float32)
    template = (
        sample_patches(opened, centres)[0]
        * sample_patches(outline, centres - np.array([marker.shape_origin]).T)[0]
    )
    candidates = _find_peaks(maps, template, marker.radius)

    def measure_mismatches(centres: FloatArray, reference: FloatArray) -> FloatArray:
        patches, hidden = sample_patches(opened, centres), sample_patches(occlusion, centres)
        return _measure_mismatch(patches, hidden, reference, marker.opening)

    batches = np.array_split(candidates, 1 + candidates.shape[1] // MAX_MARKER_COUNT, axis=1)
    # The median of the matches is the marker without any line that runs through the clicked one.
    best = batches[0][:, measure_mismatches(batches[0], template) < 1.3 * _MAX_MISMATCH]
    reference = np.median(sample_patches(opened, best), axis=0) if best.shape[1] > 2 else template
    centres = np.hstack(
        [batch[:, measure_mismatches(batch, reference) < _MAX_MISMATCH] for batch in batches]
    )
    if centres.shape[1] > 2:
        typical = np.median(sample_patches(coverage, centres[:, :MAX_MARKER_COUNT]), axis=0)
        is_own = ndimage.binary_dilation(template > 0.3, _CONNECTED, 1 + marker.opening)
        centres = centres + np.array([_find_centre(typical * is_own)]).T - (margin + 0.5)
    return _select_centres(centres, box)


def _select_centres(centres: FloatArray, box: SearchBox | None) -> FloatArray:
    """Return the `centres` in `box`, from the left; raise Refusal if they are too many."""
    if box is not None:
        (x, y), (left, top, right, bottom) = centres, box
        centres = centres[:, (x >= left) & (y >= top) & (x <= right) & (y <= bottom)]
    if centres.shape[1] > MAX_MARKER_COUNT:
        raise Refusal(
            tr(
                "There are {count:,} such markers, and one search takes up to {limit:,}. "
                "Search in a smaller box.",
                count=centres.shape[1],
                limit=MAX_MARKER_COUNT,
            )
        )
    return centres[:, centres[0].argsort()]


def _compute_coverage(pixels: Rgb | _Map, colour: _Map, background: _Map) -> tuple[_Map, _Map]:
    """Return the fraction of each pixel that has `colour`, and how far another colour hides it."""
    direction, offsets = colour - background, np.moveaxis(pixels, 2, 0).astype(np.float32, "C")
    offsets -= background[:, None, None]
    scale = direction @ direction
    along = np.einsum("k,kij->ij", direction, offsets) / scale
    squares = np.einsum("kij,kij->ij", offsets, offsets) / scale
    across = np.sqrt((squares - along * along).clip(0))
    occlusion = np.maximum((across - 0.2) / 0.15, (along - 1.3) / 0.2).clip(0, 1)
    return along.clip(0, 1) * (1 - occlusion), occlusion


def _isolate_shape(is_ink: Mask, distances: FloatArray, max_radius: int) -> tuple[Mask, int] | None:
    """Return the compact shape nearest the click, without touching lines, and its opening."""
    holes, _ = ndimage.label(ndimage.binary_fill_holes(is_ink) & ~is_ink)
    is_near_hole = np.isin(holes, holes[distances < 4]) & (holes > 0)
    is_solid = is_ink | (is_near_hole if is_near_hole.sum() < max_radius**2 / 3 else False)
    depths = ndimage.distance_transform_edt(is_solid)
    seed = np.unravel_index(
        np.where(distances < 5, depths - 0.1 * distances, -1).argmax(), depths.shape
    )
    depth = float(depths[seed])
    if depth < 1.4:
        return None
    side = max(round(0.8 * depth), 3 if depth >= 2.2 else 1)
    labels, _ = ndimage.label(ndimage.binary_opening(is_solid, np.ones((side, side))))
    if not labels[seed]:
        return None
    core = labels == labels[seed]
    if (distances[core] >= 0.9 * max_radius).any():
        return None
    if (is_ink & core).sum() > 0.9 * core.sum():
        return ndimage.binary_dilation(core, _CONNECTED, max(side // 2, 1), is_solid), side
    hole = core & ~is_ink
    stroke_width = max(round(float(depths[hole].min())) - 1, 1)
    return ndimage.binary_dilation(hole, _CONNECTED, stroke_width, is_solid), 1


def _find_centre(coverage: FloatArray | _Map) -> Pixel:
    """Return the shape's centroid or, for a triangle, the centre of its bounding box.

    These are the points that plotting programs put at the data's coordinates.
    """
    weights = np.asarray(coverage / coverage.max(), np.float64)

    def find_coordinate(axis: int) -> float:
        profile, masses = np.pad(weights.max(axis=axis), 1), weights.sum(axis=axis)
        first, last = np.flatnonzero(profile > 0.5)[[0, -1]]
        low = first - profile[first - 1 : first + 1].sum()
        high = last - 1 + profile[last : last + 2].sum()
        middle, centroid = (low + high) / 2, masses @ (np.arange(len(masses)) + 0.5) / masses.sum()
        # The two differ by 1/6 of the height in a triangle, and by 1/19 in a star or pentagon.
        return float(middle if abs(middle - centroid) > (high - low) / 10 else centroid)

    return find_coordinate(0), find_coordinate(1)


def _find_peaks(maps: _CoverageMaps, template: FloatArray, radius: float) -> FloatArray:
    """Return the subpixel centres at which `template` correlates with the opened map, best first.

    Fills `maps` around them.
    """
    surround = _find_surround(template)
    kernel = ((template - 0.5 * surround) / (template * template).sum()).astype(np.float32)
    margin, min_coverage = len(kernel) // 2 + 1, _MIN_SCORE / float(kernel.clip(0).sum())
    parts = [np.empty((5, 0))]
    for window in maps.iterate_ink_windows(min_coverage, margin):
        outer, inner = _pad_window(window, margin, maps.opened.shape)
        parts.append(_find_local_maxima(_correlate_kernel(maps.fill_window(outer), kernel), inner))
        parts[-1][1:3] += [[window[1].start], [window[0].start]]
    maxima = np.hstack(parts)
    maxima = maxima[:, np.argsort(-maxima[0])]
    is_taken, gap, peaks = np.zeros(maps.opened.shape, np.bool_), max(round(0.7 * radius), 1), []
    for index, (column, row) in enumerate(maxima[1:3].T.astype(np.intp).tolist()):
        if not is_taken[row, column]:
            peaks.append(index)
            pixel = slice(row, row + 1), slice(column, column + 1)
            is_taken[_pad_window(pixel, gap, is_taken.shape)[0]] = True
    return np.asarray(maxima[1:3, peaks] + maxima[3:, peaks])


def _correlate_kernel(values: _Map, kernel: _Map) -> _Map:
    """Return the correlation at each pixel of `values`, which are zero beyond their edges."""
    shape = [fft.next_fast_len(n + len(kernel) // 2, real=True) for n in values.shape]
    shape = [max(n, len(kernel)) for n in shape]
    spectrum = fft.rfft2(values, shape) * fft.rfft2(kernel[::-1, ::-1], shape)
    scores = fft.irfft2(spectrum, shape)[len(kernel) // 2 :, len(kernel) // 2 :]
    return np.asarray(scores[: values.shape[0], : values.shape[1]])


def _find_local_maxima(scores: _Map, window: _Window) -> FloatArray:
    """Return as rows the score, column and row in `window`, and subpixel x and y of each."""
    scores = np.pad(scores, 1)[tuple(slice(part.start, part.stop + 2) for part in window)]
    is_maximum = (scores > _MIN_SCORE) & (scores == ndimage.maximum_filter(scores, 3))
    rows, columns = np.array(np.nonzero(is_maximum[1:-1, 1:-1])) + 1

    def interpolate_peak(before: _Map, after: _Map) -> FloatArray:
        curvature = np.minimum(before + after - 2 * scores[rows, columns], -1e-6)
        return np.asarray(((before - after) / (2 * curvature)).clip(-0.5, 0.5) + 0.5, np.float64)

    x = interpolate_peak(scores[rows, columns - 1], scores[rows, columns + 1])
    y = interpolate_peak(scores[rows - 1, columns], scores[rows + 1, columns])
    return np.array([scores[rows, columns], columns - 1, rows - 1, x, y])


def _find_surround(template: FloatArray) -> FloatArray:
    """Return the weight of the empty pixels in and just around `template`."""
    return np.asarray(
        ndimage.binary_dilation(ndimage.binary_fill_holes(template > 0.4), _CONNECTED, 2)
        * (1 - template).clip(0) ** 2
    )


def _measure_mismatch(
    patches: FloatArray, occlusion: FloatArray, template: FloatArray, opening: int
) -> FloatArray:
    """Return the squared difference from `template`, relative to its own sum of squares."""
    missing = (template - patches).clip(0) ** 2 * (1 - 0.7 * occlusion)
    extra = (patches - template).clip(0) ** 2 * (_find_surround(template) > 0)
    # Without an opening, a line through the marker is still there.
    return np.asarray(
        (1.5 * missing + extra * (1 if opening > 1 else 0.25)).sum(axis=(1, 2))
        / (template * template).sum()
    )
