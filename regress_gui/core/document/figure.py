"""The settings of the figure. Sizes are in points, and limits in the units of the table."""

import math
from dataclasses import dataclass
from enum import StrEnum

from regress_gui.core.data.column import ColumnId
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.ids import SeriesId
from regress_gui.i18n.messages import tr

MIN_FONT_SIZE, MAX_POINT_SIZE = 4, 48
MAX_LABELS, MAX_LABEL_LENGTH = 50, 500

type Position = tuple[float, float]
"""From (0, 0), in the plot's top left corner, to (1, 1), in its bottom right corner."""


class MarkerShape(StrEnum):
    CIRCLE = "circle"
    SQUARE = "square"
    TRIANGLE = "triangle"
    INVERTED_TRIANGLE = "inverted-triangle"
    STAR = "star"


class LineStyle(StrEnum):
    SOLID = "solid"
    DASHED = "dashed"
    DOTTED = "dotted"
    DASH_DOT = "dash-dot"
    NONE = "none"


class EquationPlacement(StrEnum):
    ABOVE = "above"
    INSIDE = "inside"
    HIDDEN = "hidden"


@dataclass(frozen=True)
class SeriesStyle:
    """The style of one line and its points; `group` is "" for an ungrouped fit.

    A field that is empty or None follows the figure's style.
    """

    group: str = ""
    label: str = ""  # replaces the name of a group
    is_hidden: bool = False
    colour: str = ""
    marker: MarkerShape | None = None
    marker_size: float | None = None
    line_style: LineStyle | None = None
    line_width: float | None = None


@dataclass(frozen=True)
class AxisSpec:
    minimum: float | None = None
    maximum: float | None = None
    includes_origin: bool = False
    tick_step: float | None = None

    def validate_limits(self, *, is_log: bool) -> None:
        limits = [limit for limit in (self.minimum, self.maximum) if limit is not None]
        if len(limits) == 2 and not limits[0] < limits[1]:
            raise Refusal(tr("The minimum of an axis must be below its maximum."))
        if is_log and min(limits, default=1) <= 0:
            raise Refusal(tr("The limits of a log axis must be above zero."))
        if self.tick_step is not None and self.tick_step <= 0:
            raise Refusal(tr("The tick step must be above zero."))


@dataclass(frozen=True)
class FigureStyle:
    """The settings that do not depend on the data. `size` is that of an export, in millimetres."""

    name: str = "Screen"
    font: str = ""
    font_size: float = 9.0
    marker_size: float = 7.5
    line_width: float = 1.5
    is_monochrome: bool = False
    has_x_grid: bool = True
    has_y_grid: bool = True
    has_stems: bool = True
    spans_axis: bool = True  # else each line ends with its data
    equation: EquationPlacement = EquationPlacement.ABOVE
    size: tuple[float, float] = (160.0, 110.0)

    @property
    def is_valid(self) -> bool:
        sizes = self.marker_size, self.line_width, self.font_size
        return (
            self.font_size >= MIN_FONT_SIZE
            and all(0 <= size <= MAX_POINT_SIZE for size in sizes)
            and all(0 < side < 1e4 for side in self.size)
        )


STYLES = (
    FigureStyle(),
    FigureStyle(
        "Journal",
        font_size=8.0,
        marker_size=4.5,
        line_width=0.8,
        is_monochrome=True,
        has_x_grid=False,
        has_y_grid=False,
        has_stems=False,
        spans_axis=False,
        equation=EquationPlacement.INSIDE,
        size=(85.0, 65.0),
    ),
    FigureStyle(
        "Slide",
        font_size=18.0,
        marker_size=12.0,
        line_width=3.0,
        has_x_grid=False,
        has_stems=False,
        spans_axis=False,
        equation=EquationPlacement.INSIDE,
        size=(240.0, 135.0),
    ),
)


class SubjectType(StrEnum):
    FORMULA = "formula"
    X_INTERCEPT = "x-intercept"
    PREDICTION = "prediction"
    BREAKPOINT = "breakpoint"
    INTERSECTION = "intersection"


@dataclass(frozen=True)
class LabelSubject:
    """A result of one series, or the intersection of two. A query is named by its content."""

    type: SubjectType
    series: tuple[SeriesId, ...]
    formula: str = ""
    x: tuple[float, ...] = ()  # of a prediction: one value per numeric x column
    levels: tuple[str, ...] = ()  # of a prediction: one per categorical x column

    def __post_init__(self) -> None:
        if len(self.series) != (2 if self.type is SubjectType.INTERSECTION else 1):
            raise ValueError(f"type={self.type} does not take {len(self.series)} series")


@dataclass(frozen=True)
class FigureLabel:
    """Free `text`, or the value of `subject`, whose caption a non-empty `text` replaces."""

    text: str = ""
    subject: LabelSubject | None = None
    position: Position | None = None

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, self.position or ())):
            raise ValueError(f"position={self.position} is not finite")


@dataclass(frozen=True)
class FigureSpec:
    """An empty label defaults to the column name, and a position of None avoids the data."""

    title: str = ""
    x_label: str = ""
    y_label: str = ""
    log_x: bool = False
    log_y: bool = False
    confidence_band: bool = True
    prediction_band: bool = False
    predictor_index: int | None = None  # index in ModelSpec.x; None plots observed vs. fitted
    x_axis: AxisSpec = AxisSpec()
    y_axis: AxisSpec = AxisSpec()
    style: FigureStyle = STYLES[0]
    shows_means: bool = False  # replicates as mean ± SD
    shows_error_bars: bool = False  # the model's σ, though the fit is not weighted by them
    shows_differences: bool = False  # the Bland-Altman plot, in place of y against x
    shows_legend: bool = True
    uses_symbols: bool = False  # the equation has the names of the columns, not x and y
    legend_position: Position | None = None
    equation_position: Position | None = None
    label_column: ColumnId | None = None
    labels: tuple[FigureLabel, ...] = ()
