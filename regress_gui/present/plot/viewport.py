"""The mapping from plot coordinates to pixels."""

from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask
from regress_gui.present.plot.axes import Range


@dataclass(frozen=True)
class Viewport:
    """The visible ranges of a plot, and its size in device pixels."""

    x: Range
    y: Range
    width: int
    height: int
    pixel_ratio: float = 1.0

    def to_pixels(
        self, x: FloatArray, y: FloatArray, margin: int = 0
    ) -> tuple[FloatArray, FloatArray]:
        """Convert plot coordinates to pixels, from `margin` outside the top left corner."""
        with np.errstate(all="ignore"):
            pixel_x, pixel_y = x - float(self.x[0]), float(self.y[1]) - y
            pixel_x *= self.width / (self.x[1] - self.x[0])
            pixel_y *= self.height / (self.y[1] - self.y[0])
            if margin:
                pixel_x += margin
                pixel_y += margin
        return pixel_x, pixel_y

    def contains_points(self, x: FloatArray, y: FloatArray) -> Mask:
        return (x >= self.x[0]) & (x <= self.x[1]) & (y >= self.y[0]) & (y <= self.y[1])
