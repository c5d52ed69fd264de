"""The model specification. Columns are referenced by zero-based index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal

from regress_gui.core.data.column import SECONDS_PER_DAY
from regress_gui.i18n.messages import tr

MAX_DEGREE = 10
MAX_SERIES = 1_536
TIME_UNITS = {
    "second": 1,
    "minute": 60,
    "hour": 3_600,
    "day": SECONDS_PER_DAY,
    "week": 7 * SECONDS_PER_DAY,
    "year": 31_557_600,  # the Julian year of 365.25 days
}


class Transform(StrEnum):
    """Curves that are straight after taking logarithms."""

    NONE = "none"
    EXPONENTIAL = "exponential"  # ln y against x
    POWER = "power"  # ln y against ln x
    LOGARITHMIC = "logarithmic"  # y against ln x

    @property
    def label(self) -> str:
        labels = {
            "exponential": tr("exponential"),
            "power": tr("power"),
            "logarithmic": tr("logarithmic"),
        }
        return labels.get(self, self)

    @property
    def is_log_x(self) -> bool:
        return self in (Transform.POWER, Transform.LOGARITHMIC)

    @property
    def is_log_y(self) -> bool:
        return self in (Transform.POWER, Transform.EXPONENTIAL)


class Weighting(StrEnum):
    """How the rows are weighted."""

    NONE = "none"
    SIGMA_Y = "sigma-y"
    SIGMA_XY = "sigma-xy"  # York's method
    WEIGHTS = "weights"  # from ModelSpec.weight_column
    INVERSE_X = "1/x"
    INVERSE_X_SQUARED = "1/x^2"

    @property
    def is_absolute(self) -> bool:
        """Whether the weights come from known standard uncertainties."""
        return self in (Weighting.SIGMA_Y, Weighting.SIGMA_XY)

    @property
    def is_inverse_x(self) -> bool:
        return self in (Weighting.INVERSE_X, Weighting.INVERSE_X_SQUARED)


class CovarianceType(StrEnum):
    """How the standard errors are estimated."""

    AUTO = "auto"  # only as a request
    CLASSICAL = "classical"
    HC3 = "hc3"
    HAC = "hac"
    NEWEY_WEST = "newey-west"
    SCALED = "scaled"  # this and the next only as a choice of AUTO
    LACK_OF_FIT = "lack-of-fit"


REQUESTABLE_COVARIANCES = tuple(CovarianceType)[:5]


@dataclass(frozen=True)
class Sigma:
    """The standard uncertainty of `target_column`: another column, a constant or a percentage."""

    target_column: int
    column: int | None = None
    value: float = 0.0
    is_percent: bool = False


@dataclass(frozen=True)
class Factor:
    """A categorical x. A blank `reference` is the first level in the table."""

    column: int
    reference: str = ""


@dataclass(frozen=True)
class Coding:
    """The indicator columns that stand for the categorical x of a resolved model.

    The model's x are then the `numeric_count` numeric ones, each factor's indicators, and for an
    interaction, each factor's indicators times each numeric x.
    """

    numeric_count: int
    columns: tuple[int, ...]
    levels: tuple[tuple[str, ...], ...]  # of each factor, the reference first
    has_interaction: bool

    def encode_point(self, numbers: Sequence[float], level_indices: Sequence[int]) -> list[float]:
        indicators = [
            float(k == index)
            for levels, index in zip(self.levels, level_indices, strict=True)
            for k in range(1, len(levels))
        ]
        return [
            *numbers,
            *indicators,
            *(x * d for x in numbers for d in indicators if self.has_interaction),
        ]

    def decode_point(self, values: Sequence[float]) -> list[float | str]:
        """Return the numbers and the levels that `values` encode."""
        point, start = list[float | str](values[: self.numeric_count]), self.numeric_count
        for levels in self.levels:
            indicators = list(values[start : start + len(levels) - 1])
            point.append(levels[indicators.index(1) + 1 if 1 in indicators else 0])
            start += len(levels) - 1
        return point


@dataclass(frozen=True)
class Blank:
    """What is subtracted from y: the mean of `count` zero standards, or for 0, a given value."""

    value: float = 0.0
    count: int = 0


@dataclass(frozen=True)
class ModelSpec:
    """A formula column without its own Sigma propagates those of its inputs."""

    x: tuple[int, ...] = (0,)
    y: int = 1
    degree: int = 1
    transform: Transform = Transform.NONE
    fixed_point: tuple[float, float] | None = None
    method: str = "least-squares"
    ratio: float = 1.0  # Deming: variance of y's errors over that of x's
    weighting: Weighting = Weighting.NONE
    sigmas: tuple[Sigma, ...] = ()
    weight_column: int | None = None
    group_column: int | None = None
    x_range: tuple[float, float] | None = None  # of the first x column, inclusive
    level: float = 0.95
    time_unit: str = "day"
    covariance: CovarianceType = CovarianceType.AUTO
    max_lag: int | None = None  # Newey-West; None chooses it from n
    replicates: tuple[int, ...] = ()  # further columns of readings of the same y
    segmented: bool = False  # two joined lines
    steepest: int | None = None  # replaces `x_range` by the steepest window of this many x values
    last_rows: int | None = None  # this and the next replace `x_range` by the end of the data
    last_span: float | None = None  # of x; seconds for a time
    factors: tuple[Factor, ...] = ()  # a text x is categorical even without one
    interaction: bool = False  # each level has its own slopes
    where: str = ""  # the condition on the rows that are used
    fixed_slope: float | None = None
    blank: float | Literal["standards"] | None = None
    # Set only when the model is resolved against a table.
    blank_value: float = 0.0  # with groups, the mean of all their zero standards
    blanks: tuple[tuple[str, Blank], ...] = ()  # from the standards: of all rows (""), and by group
    coding: Coding | None = None

    def with_range(self, x_range: tuple[float, float] | None) -> ModelSpec:
        """Return the model with `x_range` in place of any range that follows the data."""
        return replace(self, x_range=x_range, steepest=None, last_rows=None, last_span=None)

    @property
    def responses(self) -> tuple[int, ...]:
        return self.y, *self.replicates

    def for_response(self, column: int, shares_sigma_column: bool = False) -> ModelSpec:
        """Return the model of `column` alone, with the σ of y.

        A σ from a column passes only to a replicate, or with `shares_sigma_column`.
        """
        if column == self.y and not self.replicates:
            return self
        own_targets = {sigma.target_column for sigma in self.sigmas}
        inherited = (
            replace(sigma, target_column=column)
            for sigma in self.sigmas
            if sigma.target_column == self.y
            and column not in own_targets
            and (sigma.column is None or shares_sigma_column or column in self.replicates)
        )
        return replace(self, y=column, replicates=(), sigmas=(*self.sigmas, *inherited))

    @property
    def is_line(self) -> bool:
        """Whether there is just one slope, on the scale of the fit."""
        return len(self.x) == 1 and self.degree == 1 and not self.segmented

    @property
    def is_plain_line(self) -> bool:
        """Whether it is an unweighted least-squares line through one y column, over `x_range`."""
        options = (
            self.fixed_point,
            self.fixed_slope,
            self.group_column,
            self.steepest,
            self.blank,
            self.last_rows,
            self.last_span,
        )
        return (
            self.is_line
            and all(option is None for option in options)
            and not (self.replicates or self.where or self.factors)
            and (self.transform, self.weighting, self.method)
            == (Transform.NONE, Weighting.NONE, "least-squares")
        )

    @property
    def statistics_key(self) -> ModelSpec:
        """The model without the options that do not affect the sums."""
        return replace(
            self,
            fixed_point=None,
            method="",
            ratio=1.0,
            level=0.0,
            time_unit="",
            covariance=CovarianceType.AUTO,
            max_lag=None,
            segmented=False,
            steepest=None,
            fixed_slope=None,
        )

    @property
    def term_count(self) -> int:
        """The number of terms besides the intercept."""
        return len(self.x) * self.degree
