"""A picture of a graph, and the mapping between its pixels and the values on its axes."""

import math
from dataclasses import dataclass, field

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.refusal import Refusal
from regress_gui.i18n.messages import tr

type Pixel = tuple[float, float]
"""From the top left corner of the picture; the centre of the first pixel is (0.5, 0.5)."""

MARK_COUNT = 4
_MAX_SKEW = math.tan(math.radians(20))


@dataclass(frozen=True)
class AxisCalibration:
    """Two known points on the x axis, then two on the y axis, as far as they have been given."""

    marks: tuple[Pixel, ...] = ()
    values: tuple[float | None, ...] = (None,) * MARK_COUNT
    log_x: bool = False
    log_y: bool = False

    @property
    def is_complete(self) -> bool:
        return len(self.marks) == len(self.values) == MARK_COUNT and None not in self.values

    def compute_matrix(self) -> FloatArray:
        """Return the affine map from (column, row, 1) to x, y and 1, with log₁₀ on a log axis."""
        marks, values = np.array(self.marks), np.array(self.values, np.float64)
        steps = marks[1::2] - marks[::2]
        matrix = np.eye(3)
        for index, (name, is_log) in enumerate((("x", self.log_x), ("y", self.log_y))):
            pair, other = values[2 * index : 2 * index + 2], steps[1 - index]
            if is_log and pair.min() <= 0:
                raise Refusal(
                    tr("The values on the log {name} axis must be above zero.", name=name)
                )
            low, high = np.log10(pair) if is_log else pair
            # A value is constant along the other axis, unless its marks plainly do not follow it.
            normal = (
                np.array([other[1], -other[0]])
                if abs(other[index]) < _MAX_SKEW * abs(other[1 - index])
                else np.eye(2)[index]
            )
            if not (
                abs(steps[index] @ normal) >= 2 * np.hypot(*normal)
                and 0 < abs(high - low) < math.inf
            ):
                raise Refusal(
                    tr(
                        "The two points on the {name} axis must differ in position and in value.",
                        name=name,
                    )
                )
            gradient = normal * ((high - low) / (steps[index] @ normal))
            matrix[index] = *gradient, low - gradient @ marks[2 * index]
        return matrix

    def to_values(self, pixels: FloatArray) -> FloatArray:
        """Convert the rows (column, row) of `pixels` to the rows x and y."""
        x, y, _ = self.compute_matrix() @ np.vstack([pixels, np.ones(pixels.shape[1])])
        with np.errstate(over="ignore"):
            return np.array([10**x if self.log_x else x, 10**y if self.log_y else y])

    def to_pixels(self, values: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            x, y = (
                np.log10(v) if is_log else v
                for v, is_log in zip(values, (self.log_x, self.log_y), strict=True)
            )
            return np.asarray(
                (np.linalg.inv(self.compute_matrix()) @ np.array([x, y, np.ones(len(x))]))[:2]
            )


@dataclass(frozen=True)
class Picture:
    """`data` is the image file. `calibration` is the one in force; `draft` is being entered."""

    data: bytes = field(repr=False)
    width: int
    height: int
    calibration: AxisCalibration
    draft: AxisCalibration = AxisCalibration()

    @staticmethod
    def from_image(data: bytes, width: int, height: int) -> Picture:
        """Until it is calibrated, the values are pixels from the bottom left corner."""
        marks = ((0.0, height), (width + 2.0, height), (0.0, height), (0.0, -2.0))
        return Picture(
            data, width, height, AxisCalibration(marks, (0.0, width + 2.0, 0.0, height + 2.0))
        )

    @property
    def is_calibrated(self) -> bool:
        return self.draft == self.calibration

    def describe_resolution(self) -> str:
        text = tr(
            "digitized from a picture of {width} × {height} pixels",
            width=self.width,
            height=self.height,
        )
        if not self.is_calibrated:
            return tr("{text}, not calibrated", text=text)
        calibration = self.calibration
        sizes = np.hypot(*calibration.compute_matrix()[:2, :2].T)
        x_size, y_size = (
            f"{100 * (10 ** min(size, 99) - 1):.2g}%" if is_log else f"{size:.2g}"
            for size, is_log in zip(sizes, (calibration.log_x, calibration.log_y), strict=True)
        )
        return tr(
            "{text}; a pixel is {x_size} in x and {y_size} in y",
            text=text,
            x_size=x_size,
            y_size=y_size,
        )
