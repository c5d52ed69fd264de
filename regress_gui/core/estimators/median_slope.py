"""Lines from the median of the slopes between all pairs of points.

That of Theil and Sen (1968) is the plain median; Passing and Bablok (1983) shift it by the
number of slopes below −1, so that x and y can be exchanged.
"""

import math
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.column import MICROSECONDS, count_microseconds
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.estimators.common import (
    build_fit_result,
    compute_median,
    compute_robust_sd,
    relabel_exact_fit,
)
from regress_gui.core.estimators.deming import DEMING
from regress_gui.core.estimators.estimator import Estimator
from regress_gui.core.estimators.pair_slopes import PairSlopes
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.core.regression.least_squares import LEAST_SQUARES
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult, RankBand
from regress_gui.i18n.messages import tr

THEIL_SEN, PASSING_BABLOK = "theil-sen", "passing-bablok"
MAX_ROWS = 10_000_000

_EXPECTED_PASSES = 30
_MAX_TIED_FRACTION = 0.3


def fit_theil_sen(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Fit the median slope and the median of y − m x.

    The slope's interval inverts Kendall's test.
    """
    if initial_fit.is_exact:
        return relabel_exact_fit(THEIL_SEN, initial_fit)
    rows = _PairedRows.from_observations(observations, design, progress)
    n, pair_count = initial_fit.n, rows.slopes.pair_count
    variance = (
        n * (n - 1) * (2 * n + 5)
        - _compute_tie_correction(rows.u)
        - _compute_tie_correction(rows.v)
    ) / 18
    half_width = compute_t_critical(initial_fit.level, math.inf) * math.sqrt(max(variance, 0.0))
    bound_ranks = [round((pair_count - half_width) / 2) - 1, round((pair_count + half_width) / 2)]
    if variance <= 0 or bound_ranks[0] < 0 or bound_ranks[1] >= pair_count:
        bound_ranks = []
    slopes = rows.slopes.select_slopes([(pair_count - 1) // 2, pair_count // 2, *bound_ranks])
    reason = tr("Theil-Sen gives no standard errors, only an interval for the slope")
    fit = rows.build_fit(THEIL_SEN, slopes, initial_fit, design, reason)
    return rows.remove_tied_intervals(fit, design, slopes[2:], half_width)


def fit_passing_bablok(
    observations: Observations, design: Design, initial_fit: FitResult, progress: Progress
) -> FitResult:
    """Fit the shifted median slope.

    Pairs with equal x count as infinite, and slopes of −1 not at all.
    """
    if initial_fit.is_exact:
        return relabel_exact_fit(PASSING_BABLOK, initial_fit)
    rows = _PairedRows.from_observations(observations, design, progress)
    slopes, rank_width = _select_shifted_slopes(rows, initial_fit)
    fit = rows.build_fit(
        PASSING_BABLOK,
        slopes,
        initial_fit,
        design,
        tr("Passing-Bablok gives no standard errors, only intervals"),
    )
    if len(slopes) == 2:
        return fit
    low, high = sorted(
        compute_median(rows.v - slope * (rows.u + (rows.start - design.origins[0])))
        for slope in slopes[2:]
    )
    fit = replace(fit, coefficients=(replace(fit.constant, interval=(low, high)), fit.slopes[0]))
    return rows.remove_tied_intervals(fit, design, slopes[2:], rank_width)


def _select_shifted_slopes(rows: _PairedRows, initial_fit: FitResult) -> tuple[list[float], float]:
    """Return the two middle slopes and any bounds, and the number of ranks between the bounds."""
    n = initial_fit.n
    # Decimal data give a slope of −1 inexactly.
    below, through = (rows.slopes.count_below(-1 + margin) for margin in (-1e-9, 1e-9))
    duplicates = np.unique_counts(rows.u + 1j * rows.v).counts
    pair_count = (n * n - int(duplicates @ duplicates)) // 2 - (through - below)
    half_width = compute_t_critical(initial_fit.level, math.inf) * math.sqrt(
        n * (n - 1) * (2 * n + 5) / 18
    )
    outer_count = round((pair_count - half_width) / 2)
    ranks = [
        rank + through
        for rank in (
            (pair_count - 1) // 2,
            pair_count // 2,
            outer_count - 1,
            pair_count - outer_count,
        )
    ]
    if (initial_fit.slope or 0) < 0 and 2 * rows.slopes.count_below(0) > rows.slopes.pair_count:
        raise Refusal(
            tr(
                "Passing-Bablok compares two methods that rise together, and here y falls "
                "with x. Choose Theil-Sen."
            )
        )
    if not 0 <= ranks[0] <= ranks[1] < rows.slopes.pair_count:
        raise Refusal(tr("The Passing-Bablok line would be vertical: too many points share an x."))
    slopes = rows.slopes.select_slopes(
        ranks if outer_count > 0 and ranks[3] < rows.slopes.pair_count else ranks[:2]
    )
    return slopes, half_width


@dataclass(frozen=True, eq=False)
class _PairedRows:
    """`u` is counted from `start`, which keeps the digits of dates."""

    u: FloatArray
    v: FloatArray
    start: float
    slopes: PairSlopes

    @staticmethod
    def from_observations(
        observations: Observations, design: Design, progress: Progress
    ) -> _PairedRows:
        u, v, n, start = observations.u[0], observations.v, len(observations), 0.0
        if n > MAX_ROWS:
            raise Refusal(
                tr(
                    "This method takes up to {max_rows:,} points, and there are {n:,}. "
                    "Choose Huber, or narrow the fit range.",
                    max_rows=MAX_ROWS,
                    n=n,
                )
            )
        if design.date_flags[0]:
            start = math.floor(u[0])
            u = (count_microseconds(u) - start * MICROSECONDS) / MICROSECONDS
        step_counter = count()
        return _PairedRows(
            u,
            v,
            start,
            PairSlopes(
                u,
                v,
                lambda: progress(
                    min(next(step_counter) / (_EXPECTED_PASSES * n.bit_length()), 0.99)
                ),
            ),
        )

    def remove_tied_intervals(
        self, fit: FitResult, design: Design, bounds: list[float], rank_width: float
    ) -> FitResult:
        """Remove the intervals if many pairs, against the `rank_width` between, tie at a bound."""
        if design.model.covariance is CovarianceType.CLASSICAL:
            return fit
        scale = max(map(abs, bounds), default=0.0) or float(np.ptp(self.v) / np.ptp(self.u))
        margin = 1e-9 * min(scale, np.ptp(bounds) * 100 or scale) if bounds else 0.0
        tie_counts = (
            self.slopes.count_below(bound + margin) - self.slopes.count_below(bound - margin)
            for bound in bounds
        )
        if all(tie_count - 1 <= _MAX_TIED_FRACTION * rank_width for tie_count in tie_counts):
            return fit
        reason = tr(
            "There are no intervals: the values are rounded so coarsely that ties would decide "
            "their ends."
        )
        return replace(fit, undefined={"r_squared": fit.undefined["r_squared"]}).without_tests(
            {"std_error": reason, "interval": reason}
        )

    def build_fit(
        self, method: str, slopes: list[float], initial_fit: FitResult, design: Design, reason: str
    ) -> FitResult:
        """`slopes` are the two middle ones, then any bounds. `reason` says why there is no SE."""
        slope, offset, centre = (
            slopes[0] / 2 + slopes[1] / 2,
            compute_median(self.v),
            compute_median(self.u) + self.start,
        )
        intercepts = (self.v - offset) - slope * (self.u - (centre - self.start))
        intercept = compute_median(intercepts)
        curve = replace(
            initial_fit.curve,
            centres=(centre,),
            offset=offset,
            coefficients=np.array([intercept, slope * initial_fit.curve.scales[0]]),
            error_scale=None,
        )
        reason += "." if len(slopes) > 2 else tr(", and that needs more distinct points.")
        fit = build_fit_result(
            method, curve, initial_fit, design, compute_robust_sd(intercepts - intercept), reason
        )
        if len(slopes) == 2:
            return fit
        # The sign test's interval for the median residual bounds the height at the mean x.
        n = len(intercepts)
        rank = max(math.floor((n - compute_t_critical(fit.level, math.inf) * math.sqrt(n)) / 2), 0)
        low, high = np.partition(intercepts, [rank, n - 1 - rank])[[rank, n - 1 - rank]].tolist()
        band = RankBand(
            initial_fit.curve.centres[0], high / 2 - low / 2, (slopes[2] - slope, slopes[3] - slope)
        )
        interval = slopes[2] * design.units[0], slopes[3] * design.units[0]
        return replace(
            fit,
            coefficients=(fit.constant, replace(fit.slopes[0], interval=interval)),
            rank_band=band,
        )


def _compute_tie_correction(values: FloatArray) -> float:
    """Return 18 times the reduction in the variance of Kendall's S due to ties in `values`."""
    tie_counts = np.unique_counts(values).counts.astype(np.float64)
    return float(np.sum(tie_counts * (tie_counts - 1) * (2 * tie_counts + 5)))


_THEIL_SEN_SCRIPT = '''\
def solve_design(design, v, data):
    """The median slope of all pairs. The method gives no standard errors."""
    t = design[:, 1]
    i, j = np.nonzero(t[:, None] < t)
    slope = np.median((v[j] - v[i]) / (t[j] - t[i]))
    return np.array([np.median(v - slope * t), slope]), np.full((2, 2), np.nan)
'''
THEIL_SEN_ESTIMATOR = Estimator(
    name=THEIL_SEN,
    label=tr("Theil-Sen"),
    objective=tr(
        "the rank correlation of the residuals with x, by taking the median slope of all pairs"
    ),
    refit=fit_theil_sen,
    max_synchronous_rows=250,
    supports_terms=False,
    supports_weights=False,
    supports_fixed_point=False,
    formula="m = median {yⱼ − yᵢ}/{xⱼ − xᵢ}",
    max_script_rows=5_000,
    explanation=tr("The intercept is then the median of y − mx."),
    tie_remedy=(tr("Use least squares"), LEAST_SQUARES),
    script=_THEIL_SEN_SCRIPT,
)


_PASSING_BABLOK_SCRIPT = '''\
def solve_design(design, v, data):
    """The median slope of all pairs, shifted by the number below -1."""
    t = design[:, 1]
    i, j = np.triu_indices(len(t), 1)
    with np.errstate(all="ignore"):
        slopes = (v[j] - v[i]) / (t[j] - t[i])
    slopes = np.sort(slopes[np.abs(slopes + 1) > 1e-9])
    slope = slopes[np.array([len(slopes) - 1, len(slopes)]) // 2 + np.sum(slopes < -1)].mean()
    return np.array([np.median(v - slope * t), slope]), np.full((2, 2), np.nan)
'''
PASSING_BABLOK_ESTIMATOR = Estimator(
    name=PASSING_BABLOK,
    label=tr("Passing-Bablok"),
    objective=tr(
        "the rank correlation of the residuals with the position along the line, by a "
        "shifted median slope"
    ),
    refit=fit_passing_bablok,
    max_synchronous_rows=200,
    supports_terms=False,
    supports_weights=False,
    supports_fixed_point=False,
    formula="m = median {yⱼ − yᵢ}/{xⱼ − xᵢ}",
    max_script_rows=5_000,
    explanation=tr(
        "Slopes below −1 count as the steepest, so that x and y can be exchanged. The "
        "intercept is the median of y − mx."
    ),
    tie_remedy=(tr("Use Deming"), DEMING),
    script=_PASSING_BABLOK_SCRIPT,
)
