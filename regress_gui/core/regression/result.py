"""The result of a fit. An undefined statistic is None, and `undefined` gives the reason."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import INTERCEPT
from regress_gui.core.regression.distributions import (
    compute_f_p_value,
    compute_t_critical,
    compute_t_p_value,
)
from regress_gui.core.regression.resolved_model import Blank

Interval = tuple[float, float]


@dataclass(frozen=True)
class Coefficient:
    """Where σ is known, `std_error` is absolute and `scaled_std_error` is that × √(χ²/dof)."""

    term: str
    estimate: float | None
    std_error: float | None = None
    t: float | None = None
    p_value: float | None = None
    interval: Interval | None = None
    vif: float | None = None
    scaled_std_error: float | None = None
    classical_std_error: float | None = None

    @staticmethod
    def from_estimate(
        term: str, estimate: float, std_error: float | None, df: float, level: float
    ) -> Coefficient:
        """Create a coefficient with the t, p and interval that follow from `std_error`."""
        if std_error is None:
            return Coefficient(term, estimate)
        half_width = compute_t_critical(level, df) * std_error
        t = estimate / std_error if std_error else None
        p = None if t is None else compute_t_p_value(t, df)
        interval = estimate - half_width, estimate + half_width
        return Coefficient(term, estimate, std_error, t, p, interval, classical_std_error=std_error)


@dataclass(frozen=True)
class FTest:
    f: float
    df: tuple[int, float]
    p_value: float
    is_welch: bool = False  # each group has its own variance

    @staticmethod
    def from_statistic(f: float, numerator_df: int, denominator_df: float) -> FTest | None:
        if numerator_df < 1 or denominator_df <= 0 or not math.isfinite(f):
            return None
        return FTest(
            f, (numerator_df, denominator_df), compute_f_p_value(f, numerator_df, denominator_df)
        )


@dataclass(frozen=True)
class AnovaRow:
    """Sums of squares are sequential: each term's, given those before it."""

    source: str
    df: int
    sum_sq: float
    mean_sq: float | None
    f: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class Dependence:
    """A dropped term, which equals `constant` + Σ factor × term over `parts`."""

    term: str
    constant: float
    parts: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class RankBand:
    """The half-width of a line's interval at `centre`, and the offsets of the slope's bounds."""

    centre: float
    half_width: float
    slope_offsets: Interval


@dataclass(frozen=True, eq=False)
class ReadingError:
    """How new readings of weight 1 scatter about the line, in units of the curve's `error_scale`.

    One has `variance`, estimated with `df` degrees of freedom (None for those of the curve), or
    else the SD that `sd_curve` gives, from `min_sd` up. Readings k apart have the correlation
    `rho`ᵏ or `shared_fraction` × `decay`ᵏ, whichever is greater.
    With a blank from the standards, `line_root` is the error root of
    the line plus that blank.
    """

    variance: float = 1.0
    df: float | None = None
    sd_curve: Curve | None = None
    min_sd: float = 0.0
    rho: float = 0.0
    shared_fraction: float = 0.0
    decay: float = 1.0
    line_root: FloatArray | None = None

    def compute_variance(self, u: Sequence[FloatArray], count: int = 1) -> FloatArray:
        """Return the variance of the mean of `count` consecutive readings at each `u`."""
        variance = np.full(len(u[0]), self.variance / count)
        if self.sd_curve is not None:
            variance *= np.maximum(self.sd_curve.compute_fitted(u), self.min_sd) ** 2
        if count > 1:
            lags = np.arange(1, count)
            correlations = np.maximum(self.rho**lags, self.shared_fraction * self.decay**lags)
            variance *= 1 + 2 * (1 - lags / count) @ correlations
        return variance


@dataclass(frozen=True, eq=False)
class FitResult:
    """With groups, the fields describe the pooled fit to all rows.

    `coefficients` has the intercept first, unless the fit is through the origin; `covariance` has
    the same order. `is_exact` means that the residuals are within the rounding error of the input.
    `negligible` holds the indices of the coefficients that are within that error of zero.
    """

    method: str
    n: int
    df_residual: int
    level: float
    coefficients: tuple[Coefficient, ...]
    curve: Curve
    has_intercept: bool = True
    covariance: tuple[tuple[float, ...], ...] | None = None
    sse: float | None = None
    residual_sd: float | None = None
    r_squared: float | None = None
    adj_r_squared: float | None = None
    f: float | None = None
    f_p_value: float | None = None
    anova: tuple[AnovaRow, ...] = ()
    chi_square: float | None = None
    reduced_chi_square: float | None = None
    chi_square_p_value: float | None = None
    dropped: tuple[Dependence, ...] = ()
    is_exact: bool = False
    negligible: tuple[int, ...] = ()
    undefined: dict[str, str] = field(default_factory=dict)
    least_squares: FitResult | None = None  # for comparison with another estimator
    covariance_type: CovarianceType = CovarianceType.CLASSICAL  # AUTO while it is pending
    classical: FitResult | None = None  # the same fit, if the covariance is not classical
    order_index: int = 0  # of the row order that an automatic HAC covariance used
    relative_sigma: float | None = None  # σ as a fraction of the fitted y
    groups: dict[str, FitResult] = field(default_factory=dict)
    unfitted_groups: dict[str, str] = field(default_factory=dict)  # each with the reason
    equal_slopes: FTest | None = None
    rank_band: RankBand | None = None  # of a method that has intervals but no standard errors
    joint_curve: Curve | None = None  # if tests of several terms have another covariance
    reading_error: ReadingError = ReadingError()
    blank: Blank = field(default_factory=Blank)
    blank_std_error: float | None = None  # if the other errors include it
    slope_change_p_value: float | None = None  # of two segments against one line

    def without_tests(self, reasons: dict[str, str]) -> FitResult:
        """Return the fit with no t, p, F or interval, and with `reasons` added to `undefined`."""
        return replace(
            self,
            coefficients=tuple(
                replace(c, t=None, p_value=None, interval=None) for c in self.coefficients
            ),
            f=None,
            f_p_value=None,
            anova=tuple(replace(row, f=None, p_value=None) for row in self.anova),
            rank_band=None,
            undefined=self.undefined | reasons,
        )

    @property
    def test_curve(self) -> Curve:
        """The curve whose errors serve tests of several terms, or of several fits."""
        return self.joint_curve or self.curve

    @property
    def f_df(self) -> tuple[int, float] | None:
        """The degrees of freedom of `f`."""
        if self.f is None:
            return None
        count = sum(row.df for row in self.anova[:-1])
        df = (self.test_curve if count > 1 else self.curve).df
        is_classical = self.f == (self.classical or self).f
        return count, self.df_residual if is_classical else df

    @property
    def no_interval_reason(self) -> str:
        """Why the fit gives no test or interval, though its method has them; else empty."""
        return self.undefined.get("interval", "")

    @property
    def has_blank_error(self) -> bool:
        """Whether the standard errors include that of the blank."""
        return self.blank_std_error is not None

    @property
    def slopes(self) -> tuple[Coefficient, ...]:
        """Every coefficient but the intercept."""
        return self.coefficients[self.has_intercept :]

    @property
    def constant(self) -> Coefficient:
        """The intercept; exactly 0, through the origin."""
        return self.coefficients[0] if self.has_intercept else Coefficient(INTERCEPT, 0.0)

    @property
    def slope(self) -> float | None:
        """m, for a straight line."""
        return self.slopes[0].estimate if len(self.slopes) == 1 else None

    @property
    def correlation(self) -> float | None:
        """Pearson's r, on the scale of the fit, for a straight line with a free intercept."""
        fit = self.least_squares or self
        if fit.slope is None or fit.r_squared is None or fit.n - fit.df_residual != 2:
            return None
        return math.copysign(math.sqrt(max(fit.r_squared, 0.0)), fit.slope)

    @property
    def intercept(self) -> float | None:
        return self.constant.estimate
