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
from regress_gui.core.estimators.estimator import LEAST_SQUARES_ESTIMATOR
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_chi_square_p_value
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import Coefficient, FitResult, Interval
from regress_gui.i18n.messages import tr

SLOPE_CHANGE, BREAKPOINT = "slope change", "breakpoint"
_MIN_X_VALUES = 4
_BISECTION_COUNT = 44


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
    t = line.compute_terms(observations.u)[0]
    knot = KnotProfile.from_rows(t, residuals / unit, weights).find_knot()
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
    sd = norm / math.sqrt(df) if df else None
    curve = replace(
        curve,
        coefficients=np.append(line.coefficients + change[:2], [change[2], 0.0]),
        root=np.linalg.inv(upper[:4, :4]).T,
        error_scale=1.0 if is_absolute else sd,
        df=math.inf if is_absolute else df,
    )
    return _build_result(
        curve, initial_fit, design, norm, math.hypot(*upper[2:, 4].tolist()) * unit
    )


def _build_result(
    curve: Curve, initial_fit: FitResult, design: Design, norm: float, line_norm: float
) -> FitResult:
    """`norm` is the root of the sum of squares that `curve` leaves, and `line_norm` a line's."""
    n, df, is_absolute = initial_fit.n, initial_fit.n - 4, design.model.weighting.is_absolute
    sd, sse = norm / math.sqrt(df) if df else None, norm * norm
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


@dataclass(frozen=True, eq=False)
class KnotProfile:
    """The weighted sum of squares that two segments leave, as a function of their knot.

    Each span between adjacent x has separate lines to its `left` and `right`. Joining them at a
    knot adds to their sum of squares, least so at `fractions` of the way along the span.
    """

    extent: Interval
    starts: FloatArray
    ends: FloatArray
    left: _RunningLines
    right: _RunningLines
    fractions: FloatArray
    separate_sse: FloatArray
    joined_sse: FloatArray
    line_sse: float

    @staticmethod
    def from_rows(t: FloatArray, v: FloatArray, weights: FloatArray) -> KnotProfile:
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
        splits, total = last_rows[1:-1], float(np.einsum("i,i,i", weights, v, v))
        with np.errstate(all="ignore"):
            left = _RunningLines.from_rows(t, v, weights, splits)
            right = _RunningLines.from_rows(t[::-1], v[::-1], weights[::-1], len(t) - 2 - splits)
            line = _RunningLines.from_rows(t, v, weights, np.array([-1]))
            ends = t[splits], t[splits + 1]
            gaps, costs = zip(*(_join_lines(left, right, end) for end in ends), strict=True)
            is_crossing = gaps[0] * gaps[1] < 0
            fractions = np.where(is_crossing, gaps[0] / (gaps[0] - gaps[1]), costs[1] < costs[0])
            separate = total - left.explained - right.explained
            joined = separate + np.where(is_crossing, 0, np.minimum(*costs))
        joined[~np.isfinite(joined)] = math.inf
        extent, line_sse = (float(t[0]), float(t[-1])), total - float(line.explained[0])
        return KnotProfile(extent, *ends, left, right, fractions, separate, joined, line_sse)

    @property
    def min_sse(self) -> float:
        return max(float(self.joined_sse.min()), 0.0)

    def find_knot(self) -> float:
        best = int(self.joined_sse.argmin())
        # The rows at the end of the span stay to the right of the knot.
        return min(self._get_span_knot(best), math.nextafter(self.ends[best], -math.inf))

    def find_interval(self, excess: float) -> Interval:
        """Return the least and the greatest knot that leave at most `excess` over `min_sse`."""
        limit = self.min_sse + excess
        first, last = np.flatnonzero(self.joined_sse <= limit)[[0, -1]].tolist()
        low = self._bisect_span(first, float(self.starts[first]), limit)
        high = self._bisect_span(last, float(self.ends[last]), limit)
        # From the second x outwards, every knot fits equally well.
        return (
            self.extent[0] if low == self.starts[0] else low,
            self.extent[1] if high == self.ends[-1] else high,
        )

    def _get_span_knot(self, span: int) -> float:
        return float(
            self.starts[span] + self.fractions[span] * (self.ends[span] - self.starts[span])
        )

    def _bisect_span(self, span: int, outer: float, limit: float) -> float:
        """Return the knot nearest to `outer`, an end of `span`, that leaves at most `limit`."""
        left, right = self.left.take_line(span), self.right.take_line(span)
        inner, knot = self._get_span_knot(span), outer
        for _ in range(_BISECTION_COUNT):
            if self.separate_sse[span] + _join_lines(left, right, np.array(knot))[1] <= limit:
                inner = knot
            else:
                outer = knot
            knot = inner / 2 + outer / 2
        return inner


def _join_lines(
    left: _RunningLines, right: _RunningLines, knots: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the gap between the lines at `knots`, and what closing it adds to their SSE."""
    gaps = left.evaluate_at(knots) - right.evaluate_at(knots)
    return gaps, gaps**2 / (left.compute_variance(knots) + right.compute_variance(knots))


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

    def take_line(self, index: int) -> _RunningLines:
        return _RunningLines(*(values[index] for values in vars(self).values()))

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


SEGMENTED_ESTIMATOR = replace(
    LEAST_SQUARES_ESTIMATOR,
    refit=fit_segmented,
    title=tr("Two joined segments"),
    explanation=tr(
        "The points are split between each pair of adjacent x values, and each side gets its "
        "least-squares line. If the two lines cross between that pair, the crossing is a "
        "candidate for the breakpoint; if not, the lines are joined at the better of the two x "
        "values. The candidate with the least sum of squared residuals is the fit."
    ),
)
