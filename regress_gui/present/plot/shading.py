"""Shade counts per pixel: each point is a disc of marker size, lighter where they are dense."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int32]
Pixels = NDArray[np.uint32]
"""0xAARRGGBB, not premultiplied."""

_LEVELS = 255


@dataclass(frozen=True)
class Shader:
    """A pixel depends only on the counts within `margin`, so patches can be shaded again."""

    colours: tuple[str, ...]
    peak_colour: str
    radius: float
    is_hollow: bool = False

    @property
    def margin(self) -> int:
        return int(self.radius + 0.5)

    def compute_densities(self, counts: Counts) -> Counts:
        """Count the points within a marker's radius, per colour.

        The result is `margin` smaller per side.
        """
        return _sum_over_discs(counts, self.radius - 0.25, self.margin)

    def shade_counts(self, counts: Counts, peak: int) -> Pixels:
        """Shade `counts` (colour, row, column). The result is `margin` smaller on each side."""
        densities = self.compute_densities(counts)
        total = densities.sum(axis=0, dtype=np.int32)
        pooled = counts.sum(axis=0, dtype=np.int32, keepdims=True)
        rim = _sum_over_discs(pooled, self.radius + 0.25, self.margin)[0] > 0
        if self.is_hollow:
            ring = total > _sum_over_discs(pooled, self.radius - 1.5, self.margin)[0]
            alpha = ring * np.uint32(0x90 << 24) + (rim & (total == 0)) * np.uint32(0x40 << 24)
            hollow: Pixels = alpha | self._ramp[0] & 0xFFFFFF
            return hollow
        # Between a logarithm, which shows the tails, and a root, which shows the core.
        clipped_total = np.clip(total, 1, peak).astype(np.float32)
        level = np.log(clipped_total) * np.float32(0.35 / math.log(peak))
        level += np.sqrt((clipped_total - 1) / np.float32(peak - 1)) * np.float32(0.65)
        if len(self.colours) == 1:
            pixels: Pixels = self._ramp[(level * _LEVELS).astype(np.uint8)]
        else:
            weights = np.where(
                total > 0, densities, _sum_over_discs(counts, self.radius + 0.25, self.margin)
            )
            fractions = weights.astype(np.float32) / np.maximum(weights.sum(axis=0), 1).astype(
                np.float32
            )
            pixels = self._pack_pixels(
                np.tensordot(fractions, _to_rgb(self.colours), (0, 0)), level * 0.7
            )
        pixels[total == 0] &= 0x70FFFFFF
        pixels[~rim] = 0
        return pixels

    @cached_property
    def _ramp(self) -> Pixels:
        return self._pack_pixels(_to_rgb(self.colours[:1]), np.linspace(0, 0.95, _LEVELS + 1))

    def _pack_pixels(self, base: NDArray[np.floating], level: NDArray[np.floating]) -> Pixels:
        rgb = (base + (_to_rgb([self.peak_colour]) - base) * level[..., None]).astype(np.uint32)
        packed: Pixels = rgb[..., 0] << 16 | rgb[..., 1] << 8 | rgb[..., 2] | 0xFF000000
        return packed


def _to_rgb(colours: Sequence[str]) -> NDArray[np.float32]:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.float32)


def _sum_over_discs(counts: Counts, radius: float, margin: int) -> Counts:
    """Sum `counts` over a disc around each pixel, as a stack of horizontal runs."""
    _, height, width = counts.shape
    height, width = height - 2 * margin, width - 2 * margin
    run = counts[:, :, margin : margin + width].copy()
    total = np.zeros((len(counts), height, width), np.int32)
    half_width = 0
    for dy in range(min(int(radius), margin), -1, -1):
        while half_width < min(int(math.sqrt(radius**2 - dy**2)), margin):
            half_width += 1
            run += counts[:, :, margin - half_width : margin - half_width + width]
            run += counts[:, :, margin + half_width : margin + half_width + width]
        for top in {margin - dy, margin + dy}:
            total += run[:, top : top + height]
    return total
