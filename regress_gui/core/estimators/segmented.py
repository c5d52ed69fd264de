"""Two joined lines, with the breakpoint that minimizes the sum of squares (Hudson 1966).

Between two adjacent x values, the optimum is where the separate lines of the two sides cross, or
else at one of those x values. Running sums give every candidate in one pass.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import BLOCK_ROWS
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.sorting import compute_sort_order
from regress_gui.core.estimators.common import build_fit_result
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import Coefficient, FitResult
from regress_gui.i18n.messages import tr

SLOPE_CHANGE, BREAKPOINT = "slope change", "breakpoint"
_MIN_X_VALUES = 4


def fit_segmented(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Fit two segments, with the Gauss-Newton covariance of all four coefficients."""
    if initial_fit.is_exact:
        raise Refusal(tr("The points lie on one straight line, so there is no breakpoint."))
    line, n, is_absolute = initial_fit.curve, initial_fit.n, design.model.weighting.is_absolute
    weights = np.ones(n) if observations.weights is None else observations.weights
    residuals = line.compute_residuals(observations.u, observations.v)
    unit = float(np.abs(residuals).max())
    knot, _ = find_knot(line.compute_terms(observations.u)[0], residuals / unit, weights)
    progress(0.6)
    curve = replace(line, knot=knot)
    matrix = np.array(
        [np.ones(n), *curve.compute_terms(observations.u), residuals / unit]
    ) * np.sqrt(weights)
    upper = _compute_triangle(matrix)
    change = np.linalg.solve(upper[:3, :3], upper[:3, 4]) * unit
    norm, df = math.hypot(*upper[3:, 4].tolist()) * unit, n - 4
    if not change[2]:
        raise Refusal(tr("The slope does not change, so there is no breakpoint."))
    sd, sse = norm / math.sqrt(df) if df else None, norm * norm
    curve = replace(
        curve,
        coefficients=np.append(line.coefficients + change[:2], [change[2], 0.0]),
        root=np.linalg.inv(upper[:4, :4]).T,
        error_scale=1.0 if is_absolute else sd,
        df=math.inf if is_absolute else df,
    )
    terms = (
        *initial_fit.coefficients,
        Coefficient(SLOPE_CHANGE, 0.0),
        Coefficient(BREAKPOINT, 0.0),
    )
    reason = tr(
        "Uncertainties are undefined: two segments need a fifth point to measure the scatter."
    )
    fit = build_fit_result(
        LEAST_SQUARES, curve, replace(initial_fit, coefficients=terms), design, sd, reason
    )
    line_norm = math.hypot(*upper[2:, 4].tolist()) * unit
    unexplained = (1 - (initial_fit.r_squared or 0.0)) * (norm / line_norm) ** 2
    return replace(
        fit,
        coefficients=(
            *fit.coefficients[:2],
            *(replace(c, t=None, p_value=None) for c in fit.coefficients[2:]),
        ),
        df_residual=df,
        sse=sse,
        r_squared=1 - unexplained,
        adj_r_squared=1 - unexplained * (n - 1) / df if df else None,
        chi_square=sse if is_absolute else None,
        reduced_chi_square=sse / df if is_absolute and df else None,
        chi_square_p_value=compute_chi_square_p_value(sse, df) if is_absolute and df else None,
        is_exact=norm < 1e-12 * line_norm,
        undefined={} if curve.error_scale is not None else {"std_error": reason},
        least_squares=None,
    )


def find_knot(t: FloatArray, v: FloatArray, weights: FloatArray) -> tuple[float, float]:
    """Return the best knot, and the weighted sum of squares that two segments leave."""
    if (t[1:] < t[:-1]).any():
        order = compute_sort_order(t)
        t, v, weights = t[order], v[order], weights[order]
    last_rows = np.flatnonzero(t[1:] > t[:-1])
    if len(last_rows) + 1 < _MIN_X_VALUES:
        raise Refusal(
            tr(
                "Two segments need at least {min_x_values} distinct x values.",
                min_x_values=_MIN_X_VALUES,
            )
        )
    splits = last_rows[1:-1]
    with np.errstate(all="ignore"):
        left = _RunningLines.from_rows(t, v, weights, splits)
        right = _RunningLines.from_rows(t[::-1], v[::-1], weights[::-1], len(t) - 2 - splits)
        ends = t[splits], t[splits + 1]
        gaps = [left.evaluate_at(end) - right.evaluate_at(end) for end in ends]
        costs = [
            gap**2 / (left.compute_variance(end) + right.compute_variance(end))
            for gap, end in zip(gaps, ends, strict=True)
        ]
        is_crossing = gaps[0] * gaps[1] < 0
        explained = left.explained + right.explained - np.where(is_crossing, 0, np.minimum(*costs))
    best = int(np.nan_to_num(explained, nan=-math.inf, posinf=-math.inf).argmax())
    fraction = (
        gaps[0][best] / (gaps[0][best] - gaps[1][best])
        if is_crossing[best]
        else costs[1][best] < costs[0][best]
    )
    low, high = float(ends[0][best]), float(ends[1][best])
    # The rows at `high` stay to the right of the knot.
    knot = min(low + float(fraction) * (high - low), math.nextafter(high, low))
    return knot, max(float(weights @ (v * v) - explained[best]), 0.0)


@dataclass(frozen=True)
class _RunningLines:
    """The least-squares lines of the first rows, for each of several row counts."""

    weight: FloatArray
    mean_t: FloatArray
    mean_v: FloatArray
    sum_tt: FloatArray
    slope: FloatArray

    @staticmethod
    def from_rows(
        t: FloatArray, v: FloatArray, weights: FloatArray, last_rows: RowIndices
    ) -> _RunningLines:
        offsets = t - t[0]
        weighted = weights * offsets
        weight, sum_t, sum_v, sum_tt, sum_tv = (
            terms.cumsum()[last_rows]
            for terms in (weights, weighted, weights * v, weighted * offsets, weighted * v)
        )
        mean = sum_t / weight
        sum_tt -= mean * sum_t
        return _RunningLines(
            weight, mean + t[0], sum_v / weight, sum_tt, (sum_tv - mean * sum_v) / sum_tt
        )

    @property
    def explained(self) -> FloatArray:
        return self.weight * self.mean_v**2 + self.sum_tt * self.slope**2

    def evaluate_at(self, t: FloatArray) -> FloatArray:
        return self.mean_v + self.slope * (t - self.mean_t)

    def compute_variance(self, t: FloatArray) -> FloatArray:
        return 1 / self.weight + (t - self.mean_t) ** 2 / self.sum_tt


def _compute_triangle(terms: FloatArray) -> FloatArray:
    """Return R of the QR decomposition of `terms`ᵀ, with a positive diagonal."""
    chunks = range(0, terms.shape[1], BLOCK_ROWS)
    upper = np.linalg.qr(
        np.vstack([np.linalg.qr(terms[:, k : k + BLOCK_ROWS].T, "r") for k in chunks]), "r"
    )
    return np.asarray(upper * np.where(upper.diagonal() < 0, -1, 1)[:, None])
