"""The model specification.

`C` is what refers to a column: a ColumnId in a document, and elsewhere an index in one table.
"""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from enum import StrEnum
from typing import Literal, Self, cast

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
class Sigma[C = int]:
    """The standard uncertainty of `target_column`: another column, a constant or a percentage."""

    target_column: C
    column: C | None = None
    value: float = 0.0
    is_percent: bool = False


@dataclass(frozen=True)
class Factor[C = int]:
    """A categorical x. A blank `reference` is the first level in the table."""

    column: C
    reference: str = ""


@dataclass(frozen=True)
class Polynomial:
    degree: int


@dataclass(frozen=True)
class Transformed:
    transform: Transform


@dataclass(frozen=True)
class Segmented:
    """Two joined lines."""


@dataclass(frozen=True)
class FixedPoint:
    x: float
    y: float


@dataclass(frozen=True)
class FixedSlope:
    slope: float


@dataclass(frozen=True)
class Between:
    """The rows whose first x is from `low` to `high`."""

    low: float
    high: float


@dataclass(frozen=True)
class SteepestWindow:
    size: int  # the number of x values


@dataclass(frozen=True)
class LastRows:
    count: int


@dataclass(frozen=True)
class LastSpan:
    width: float  # of x; seconds for a time


type Shape = Polynomial | Transformed | Segmented
type Constraint = FixedPoint | FixedSlope | None
type FitRange = Between | SteepestWindow | LastRows | LastSpan | None

LINE, ORIGIN = Polynomial(1), FixedPoint(0.0, 0.0)


@dataclass(frozen=True)
class ModelSpec[C = int]:
    """A formula column without its own Sigma propagates those of its inputs."""

    x: tuple[C, ...]
    y: C
    _: KW_ONLY
    replicates: tuple[C, ...] = ()  # further columns of readings of the same y
    factors: tuple[Factor[C], ...] = ()  # a text x is categorical even without one
    interaction: bool = False  # each level has its own slopes
    group_column: C | None = None
    shape: Shape = LINE
    constraint: Constraint = None
    fit_range: FitRange = None
    where: str = ""  # the condition on the rows that are used
    blank: float | Literal["standards"] | None = None
    weighting: Weighting = Weighting.NONE
    sigmas: tuple[Sigma[C], ...] = ()
    weight_column: C | None = None
    method: str = "least-squares"
    ratio: float = 1.0  # Deming: variance of y's errors over that of x's
    covariance: CovarianceType = CovarianceType.AUTO
    max_lag: int | None = None  # Newey-West; None chooses it from n
    level: float = 0.95
    time_unit: str = "day"

    @property
    def responses(self) -> tuple[C, ...]:
        return self.y, *self.replicates

    @property
    def degree(self) -> int:
        return self.shape.degree if isinstance(self.shape, Polynomial) else 1

    @property
    def transform(self) -> Transform:
        return self.shape.transform if isinstance(self.shape, Transformed) else Transform.NONE

    @property
    def fixed_point(self) -> tuple[float, float] | None:
        point = self.constraint
        return (point.x, point.y) if isinstance(point, FixedPoint) else None

    @property
    def x_range(self) -> tuple[float, float] | None:
        bounds = self.fit_range
        return (bounds.low, bounds.high) if isinstance(bounds, Between) else None

    @property
    def uncertain_columns(self) -> tuple[C, ...]:
        """The columns whose σ weight the fit: y, and then any x."""
        if self.weighting is Weighting.SIGMA_XY:
            return self.y, *self.x[:1]
        return (self.y,) if self.weighting.is_absolute else ()

    @property
    def has_breakpoint(self) -> bool:
        return isinstance(self.shape, Segmented)

    @property
    def has_free_slope(self) -> bool:
        return not isinstance(self.constraint, FixedSlope)

    @property
    def is_line(self) -> bool:
        """Whether there is just one slope, on the scale of the fit."""
        return self.term_count == 1 and not self.has_breakpoint

    @property
    def term_count(self) -> int:
        """The number of terms besides the intercept."""
        return len(self.x) * self.degree

    def for_response(self, column: C, *, shares_sigma_column: bool = False) -> Self:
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


DEFAULT_MODEL = ModelSpec((0,), 1)


def map_columns[A, B](model: ModelSpec[A], mapping: Mapping[A, B]) -> ModelSpec[B]:
    """Convert the columns of `model`, dropping each option whose column is not in `mapping`."""

    def map_optional(column: A | None) -> B | None:
        return None if column is None else mapping.get(column)

    sigmas = tuple(
        Sigma(mapping[s.target_column], map_optional(s.column), s.value, s.is_percent)
        for s in model.sigmas
        if s.target_column in mapping and (s.column is None or s.column in mapping)
    )
    has_lost_weights = model.weight_column is not None and model.weight_column not in mapping
    is_unweighted = model.weighting is Weighting.WEIGHTS and has_lost_weights
    return replace(
        cast("ModelSpec[B]", model),
        x=tuple(mapping[column] for column in model.x if column in mapping),
        y=mapping[model.y],
        replicates=tuple(mapping[column] for column in model.replicates if column in mapping),
        weighting=Weighting.NONE if is_unweighted else model.weighting,
        factors=tuple(
            Factor(mapping[f.column], f.reference) for f in model.factors if f.column in mapping
        ),
        sigmas=sigmas,
        weight_column=map_optional(model.weight_column),
        group_column=map_optional(model.group_column),
    )


def select_x_column(model: ModelSpec, index: int) -> ModelSpec:
    """Return `model` with `index` as its only x column. Selecting the y column swaps x and y."""
    replicates = tuple(i for i in model.replicates if i != index)
    return replace(
        model, x=(index,), y=model.x[0] if index == model.y else model.y, replicates=replicates
    )


def select_y_column(model: ModelSpec, index: int) -> ModelSpec:
    return replace(
        model, x=tuple(model.y if i == index else i for i in model.x), y=index, replicates=()
    )
