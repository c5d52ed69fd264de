"""A fitted line or surface, in a form that floats can evaluate without losing digits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import MICROSECONDS
from regress_gui.core.document.model import Transform


@dataclass(frozen=True, eq=False)
class Curve:
    """v = offset + coefficients · [1, t₁, t₁², …, t₂, …], where t = (u − centre) / scale.

    u and v are x and y on the scale of the fit; dates are seconds, as in the table. The
    coefficients' covariance is `error_scale`² × RᵀR, where R is `root`. For least squares, RᵀR is
    (XᵀWX)⁻¹ in this basis, with zeros for terms that were dropped or held fixed, and `error_scale`
    is the residual SD, or 1 where σ is known. It is None where errors are undefined. A covariance
    that is not classical has `covariance_root` in place of R. Variances come from R as sums of
    squares, so nearly dependent terms cannot cancel them away. Intervals use Student's t with `df`
    degrees of freedom: infinite, where σ is known.

    Two joined segments have a `knot`, in t, and two more terms: max(t − knot, 0), and its
    derivative by the knot, whose coefficient is zero and carries the knot's uncertainty.
    """

    centres: tuple[float, ...]
    scales: tuple[float, ...]
    degree: int
    offset: float
    coefficients: FloatArray
    root: FloatArray
    error_scale: float | None
    df: float
    transform: Transform = Transform.NONE
    date_flags: tuple[bool, ...] = ()
    covariance_root: FloatArray | None = None
    knot: float | None = None

    @property
    def error_root(self) -> FloatArray:
        """The root of the covariance, in units of `error_scale`."""
        return self.root if self.covariance_root is None else self.covariance_root

    @property
    def independent_root(self) -> FloatArray:
        """The rows of `root` that map the basis to orthonormal terms."""
        diagonal = self.root.diagonal()
        return (
            self.root if np.count_nonzero(diagonal) == len(diagonal) else self.root[diagonal != 0]
        )

    def compute_error_factor(self, gradient: FloatArray) -> float:
        """Return the standard error of `gradient` · coefficients, in units of `error_scale`."""
        with np.errstate(all="ignore"):
            return math.hypot(*(self.error_root @ gradient).tolist())

    def compute_terms(self, u: Sequence[FloatArray]) -> list[FloatArray]:
        """Return the basis columns at `u`, without the constant, as new arrays."""
        terms = []
        for index, (values, centre, scale) in enumerate(
            zip(u, self.centres, self.scales, strict=True)
        ):
            if self.date_flags and self.date_flags[index]:
                start = math.floor(centre)
                values, centre = (
                    np.rint((values - start) * MICROSECONDS) / MICROSECONDS,
                    centre - start,
                )
            t = values - centre
            if 1e-300 < scale < 1e300:  # a power of two, whose reciprocal is exact
                t *= 1 / scale
            else:
                t /= scale
            terms.append(t)
            for _ in range(self.degree - 1):
                terms.append(terms[-1] * t)
        if self.knot is not None:
            terms += [
                np.maximum(terms[0] - self.knot, 0),
                (terms[0] > self.knot).astype(np.float64),
            ]
        return terms

    def compute_fitted(self, u: Sequence[FloatArray]) -> FloatArray:
        return self.offset + self._evaluate_centred(u)

    def compute_residuals(self, u: Sequence[FloatArray], v: FloatArray) -> FloatArray:
        residuals = v - self.offset
        residuals -= self._evaluate_centred(u)
        return residuals

    def compute_variance_factor(self, u: Sequence[FloatArray]) -> FloatArray:
        """Return xᵀ(XᵀWX)⁻¹x. Multiplied by a row's weight, this is its leverage."""
        return self._compute_quadratic_form(self.root, u)

    def compute_fitted_variance(self, u: Sequence[FloatArray]) -> FloatArray:
        """Return the variance of the fitted value, in units of `error_scale`²."""
        return self._compute_quadratic_form(self.error_root, u)

    def to_u(self, x: Sequence[FloatArray]) -> Sequence[FloatArray]:
        with np.errstate(all="ignore"):
            return [np.log(values) for values in x] if self.transform.is_log_x else x

    def to_y(self, v: FloatArray) -> FloatArray:
        with np.errstate(over="ignore"):
            return np.exp(v) if self.transform.is_log_y else v

    def evaluate_at(self, x: Sequence[FloatArray]) -> FloatArray:
        """Return y at `x`, both in the table's units."""
        return self.to_y(self.compute_fitted(self.to_u(x)))

    def compute_jacobian(self, origins: Sequence[float], units: Sequence[float]) -> FloatArray:
        """Return the map from `coefficients` to those of the powers of (u − origin) / unit."""
        matrix = np.zeros((len(self.coefficients),) * 2)
        matrix[0, 0] = 1
        scalings = zip(self.centres, self.scales, origins, units, strict=True)
        with np.errstate(all="ignore"):
            for index, (centre, scale, origin, unit) in enumerate(scalings):
                a, b = np.array([unit, origin - centre]) / scale
                first_term = index * self.degree
                for k in range(1, self.degree + 1):
                    for i in range(k + 1):
                        matrix[i and first_term + i, first_term + k] = (
                            math.comb(k, i) * a**i * b ** (k - i)
                        )
            if self.knot is not None:
                matrix[2, 2], matrix[3, 3] = a, -1 / (a * self.coefficients[2])
        return matrix

    def compute_estimates(self, origins: Sequence[float], units: Sequence[float]) -> list[float]:
        """Return the coefficients as reported, the intercept first."""
        with np.errstate(all="ignore"):
            estimates = self.compute_jacobian(origins, units) @ self.coefficients
        if self.knot is not None:
            estimates[3] = (self.centres[0] - origins[0] + self.knot * self.scales[0]) / units[0]
        return [float(estimates[0]) + self.offset, *estimates[1:].tolist()]

    def split_segments(self) -> tuple[Curve, Curve]:
        """Return the lines to the left and to the right of `knot`, with their covariances."""
        left, right = (
            replace(
                self,
                coefficients=matrix @ self.coefficients,
                root=self.root @ matrix.T,
                covariance_root=self.error_root @ matrix.T,
                knot=None,
            )
            for matrix in (np.eye(2, 4), np.array([[1, 0, -(self.knot or 0.0), 1], [0, 1, 1, 0]]))
        )
        return left, right

    def _compute_quadratic_form(self, root: FloatArray, u: Sequence[FloatArray]) -> FloatArray:
        whitened = root @ np.array([np.ones(len(u[0])), *self.compute_terms(u)])
        return np.asarray(np.einsum("ij,ij->j", whitened, whitened))

    def _evaluate_centred(self, u: Sequence[FloatArray]) -> FloatArray:
        with np.errstate(all="ignore"):
            values, *others = self.compute_terms(u)
            values *= self.coefficients[1]
            values += self.coefficients[0]
            for coefficient, term in zip(self.coefficients[2:], others, strict=True):
                term *= coefficient
                values += term
            return values
