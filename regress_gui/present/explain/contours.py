"""The contours of the SSE surface, which are ellipses about the best-fit line.

If x lies far from zero, m and b are strongly correlated, and the ellipses over (m, b) are very
elongated. Plotting the line's height at an x within the data, instead of b, makes them round.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.regression.precision import compute_sqrt, to_float
from regress_gui.i18n.messages import tr
from regress_gui.present.explain.rounding import RoundedValue, get_leading_exponent
from regress_gui.present.explain.sse_surface import Line, SseSurface
from regress_gui.present.formatting.numbers import format_local_cell, round_to_shortest
from regress_gui.present.plot.axes import Axis, Range

_ELONGATION_THRESHOLD = 4  # standard deviations of x, from zero to its mean
_CONTOUR_COUNT = 10
_LABELLED_CONTOURS = 3
_VISIBLE_CONTOURS = 4
_ANGLES = np.linspace(math.pi, 0, 41)
_COSINES, _SINES = np.cos(_ANGLES), np.sin(_ANGLES)


@dataclass(frozen=True, eq=False)
class Contour:
    """Its `low` and `high` edges meet at the ends of `m`. Only the inner ones give their `sse`."""

    sse: str
    m: FloatArray
    low: FloatArray
    high: FloatArray


@dataclass(frozen=True, eq=False)
class ContourMap:
    """The SSE over m, horizontally, and the line's height at x = `pivot`, which is b at 0."""

    surface: SseSurface
    pivot: float

    @staticmethod
    def from_surface(surface: SseSurface, *, is_centred: bool) -> ContourMap:
        pivot = round_to_shortest(float(surface.mean[0]), surface.standard_deviations[0] / 3)
        return ContourMap(surface, pivot if is_centred else 0.0)

    @staticmethod
    def is_elongated(surface: SseSurface) -> bool:
        return abs(surface.mean[0]) > _ELONGATION_THRESHOLD * surface.standard_deviations[0]

    @property
    def axes(self) -> tuple[Axis, Axis]:
        y_label = (
            tr("Height at x = {pivot}", pivot=format_local_cell(self.pivot))
            if self.pivot
            else tr("Intercept b")
        )
        return Axis(tr("Slope m")), Axis(y_label)

    def to_point(self, line: Line) -> tuple[float, float]:
        return line.m, line.evaluate_at(self.pivot)

    def snap_line(self, m: float, height: float, pixel: tuple[float, float]) -> Line:
        return Line.from_point(m, self.pivot, height, pixel[0] / 2, pixel[1] / 2)

    def compute_descent_direction(
        self, line: Line, pixel: tuple[float, float]
    ) -> tuple[float, float] | None:
        """Return the unit vector of steepest descent on screen, with y upwards."""
        by_m, by_b = self.surface.compute_gradient(line)
        delta_m = -(by_m - Fraction(self.pivot) * by_b) * Fraction(pixel[0])
        delta_height = -by_b * Fraction(pixel[1])
        if not (size := max(abs(delta_m), abs(delta_height))):
            return None
        angle = math.atan2(delta_height / size, delta_m / size)
        return math.cos(angle), math.sin(angle)

    def compute_ranges(self, line: Line, centre: Line) -> tuple[Range, Range]:
        """Return ranges about `centre` that contain `line` and suit the shape of the contours."""
        x_sd, y_sd = self.surface.standard_deviations
        mean = float(self.surface.mean[0])
        gap = math.hypot(
            (line.m - centre.m) * x_sd, line.evaluate_at(mean) - centre.evaluate_at(mean)
        )
        radius = max(1.4 * gap, 1.2 * y_sd)
        delta_m, delta_height = radius / x_sd, radius * math.hypot(1, self._mean_offset / x_sd)
        m, height = self.to_point(centre)
        return (m - delta_m, m + delta_m), (height - delta_height, height + delta_height)

    def compute_contours(self, bounds: Range) -> list[Contour]:
        """Return nearly evenly spaced contours for the m `bounds`; inner ones have round SSE."""
        surface, x_sd = self.surface, self.surface.standard_deviations[0]
        step = (
            Fraction((bounds[1] - bounds[0]) / 2 / _VISIBLE_CONTOURS * x_sd) ** 2
            * surface.total_weight
        )
        m, height = self.to_point(surface.best_line)
        contours = []
        unit = compute_sqrt(step / surface.total_weight)
        for k in range(1, _CONTOUR_COUNT + 1):
            label, radius = "", k * unit
            if k <= _LABELLED_CONTOURS:
                sse = round(surface.minimum_sse + step * k * k, -get_leading_exponent(step * k / 2))
                label = str(RoundedValue.from_fraction(sse, keep_all_digits=True))
                radius = compute_sqrt((sse - surface.minimum_sse) / surface.total_weight)
            delta_m, delta_height = radius / x_sd * _COSINES, radius * _SINES
            axis_height = height - delta_m * self._mean_offset
            contours.append(
                Contour(label, m + delta_m, axis_height - delta_height, axis_height + delta_height)
            )
        return contours

    @cached_property
    def _mean_offset(self) -> float:
        return to_float(self.surface.mean[0] - Fraction(self.pivot))
