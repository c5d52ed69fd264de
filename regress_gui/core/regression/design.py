"""A model bound to a table's columns: term names, time origins and validation."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from regress_gui.core.data.column import MICROSECONDS, SECONDS_PER_DAY, Column, ColumnType
from regress_gui.core.data.condition import parse_condition
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.formula_columns import Columns, find_input_columns
from regress_gui.core.document.model import MAX_DEGREE, TIME_UNITS, ModelSpec, Transform, Weighting
from regress_gui.i18n.messages import tr

INTERCEPT = "intercept"
MAX_PREDICTORS = 1_000


@dataclass(frozen=True)
class Design:
    """Coefficients are reported for (x − origin) / unit, which is plain x except for times."""

    model: ModelSpec
    columns: Columns
    origins: tuple[float, ...]
    units: tuple[float, ...]

    @staticmethod
    def from_table(table: Table, model: ModelSpec) -> Design:
        """Bind `model` to `table`; raise Refusal if its options are invalid."""
        validate_model(table.columns, model)
        origins = (get_origin(table, index) for index in model.x)
        units = (TIME_UNITS[model.time_unit] if table.columns[i].is_time else 1 for i in model.x)
        return Design(model, table.columns, tuple(origins), tuple(map(float, units)))

    @cached_property
    def date_flags(self) -> tuple[bool, ...]:
        """Whether each x is a date."""
        return tuple(self.columns[index].column_type is ColumnType.DATE for index in self.model.x)

    @property
    def time_index(self) -> int | None:
        """The position among the x columns of the first date or time."""
        return next((k for k, i in enumerate(self.model.x) if self.columns[i].is_time), None)

    @property
    def sum_divisors(self) -> list[int]:
        """For 1, each term and y: what converts its sums from microseconds to seconds, or 1."""
        powers = range(1, self.model.degree + 1)
        return [
            1,
            *[MICROSECONDS ** (k * is_date) for is_date in self.date_flags for k in powers],
            1,
        ]

    @cached_property
    def term_names(self) -> list[str]:
        """The name of every term, the intercept first."""
        names = [self.columns[index].name for index in self.model.x]
        if self.model.transform.is_log_x:
            names = [f"ln({name})" for name in names]
        powers = range(1, self.model.degree + 1)
        return [INTERCEPT, *(_format_power(name, k) for name in names for k in powers)]

    @cached_property
    def effects(self) -> list[tuple[str, range]]:
        """The name of each numeric term, factor and interaction, with its indices as a term."""
        coding = self.model.coding
        numeric = self.term_names[1 : 1 + coding.numeric_count if coding else None]
        sizes = [(name, 1) for name in numeric]
        if coding is not None:
            factors = [
                (self.columns[column].name, len(levels) - 1)
                for column, levels in zip(coding.columns, coding.levels, strict=True)
            ]
            sizes += factors
            if coding.has_interaction:
                sizes += [(f"{x}:{name}", size) for x in numeric for name, size in factors]
        ends = accumulate(size for _, size in sizes)
        return [
            (name, range(1 + end - size, 1 + end))
            for (name, size), end in zip(sizes, ends, strict=True)
        ]

    @property
    def fixed_point(self) -> tuple[tuple[float, ...], float] | None:
        """The point that the line must pass through, on the scale of the fit."""
        if self.model.fixed_point is None:
            return None
        x, y = self.model.fixed_point
        if (x, y) == (0, 0):
            return self.origins, 0.0
        transform = self.model.transform
        return (math.log(x) if transform.is_log_x else x,), math.log(y) if transform.is_log_y else y


def get_origin(table: Table, column: int) -> float:
    """Return the x that counts as zero: for dates, the start of the first day."""
    minimum = (
        table.get_extent(column)[0] if table.columns[column].column_type is ColumnType.DATE else 0.0
    )
    return minimum // SECONDS_PER_DAY * SECONDS_PER_DAY if math.isfinite(minimum) else 0.0


def _format_power(name: str, power: int) -> str:
    if power == 1:
        return name
    is_compound = re.search(r"[-+*/^²³]", Column(name).quantity)
    return f"({name})^{power}" if is_compound else f"{name}^{power}"


def validate_model(columns: Columns, model: ModelSpec) -> None:
    _validate_columns(columns, model)
    _validate_options(columns, model)
    _validate_weighting(columns, model)


def _validate_columns(columns: Columns, model: ModelSpec) -> None:
    if not model.x:
        raise Refusal(tr("Choose at least one x column."))
    if len(model.x) > MAX_PREDICTORS:
        raise Refusal(
            tr(
                "A fit takes up to {limit:,} x columns, and this one has {count:,}.",
                limit=MAX_PREDICTORS,
                count=len(model.x),
            )
        )
    for index in (*model.x, *model.responses):
        column = columns[index]
        if column.column_type is ColumnType.TEXT:
            raise Refusal(
                tr(
                    "“{column}” holds text. Choose a column of numbers or dates.",
                    column=column.name,
                )
            )
    for index in model.responses:
        if index in model.x:
            raise Refusal(
                tr(
                    "“{column}” is both x and y. Choose two different columns.",
                    column=columns[index].name,
                )
            )
    if len(set(model.responses)) < len(model.responses):
        raise Refusal(tr("A column of replicates is given twice."))


def _validate_options(columns: Columns, model: ModelSpec) -> None:
    transform, has_multiple_x = model.transform, len(model.x) > 1
    if not 0 < model.level < 1:
        raise Refusal(tr("The confidence level must lie between 0 and 1, such as 0.95."))
    if not 1 <= model.degree <= MAX_DEGREE:
        raise Refusal(
            tr("The degree must be a whole number from 1 to {max_degree}.", max_degree=MAX_DEGREE)
        )
    if model.max_lag is not None and model.max_lag < 0:
        raise Refusal(tr("The maximum lag must be a whole number from 0."))
    if model.time_unit not in TIME_UNITS:
        raise Refusal(tr("The unit of time must be one of: {items}.", items=", ".join(TIME_UNITS)))
    if has_multiple_x and model.degree > 1:
        raise Refusal(
            tr("A polynomial takes one x column. For more, add powers as formula columns.")
        )
    if model.segmented and (
        model.term_count > 1 or model.fixed_point or transform is not Transform.NONE
    ):
        raise Refusal(
            tr("Two segments take one x column, and no degree, transform or fixed point.")
        )
    if model.where:
        parse_condition(model.where, columns)
    if model.fixed_slope is not None and not (
        model.is_line and model.fixed_point is None and math.isfinite(model.fixed_slope)
    ):
        raise Refusal(
            tr("A fixed slope is a finite number, for a straight line with a free intercept.")
        )
    if model.interaction and not (model.coding and model.coding.numeric_count):
        raise Refusal(tr("An interaction needs a categorical x and a numeric x."))
    if model.steepest is not None and model.steepest < 2:
        raise Refusal(tr("The steepest window needs at least 2 points."))
    if model.steepest is not None and (has_multiple_x or model.group_column is not None):
        raise Refusal(tr("The steepest window takes one x column and no groups."))
    if transform is not Transform.NONE and not model.is_line:
        raise Refusal(
            tr(
                "The {transform} fit takes one x column and no higher degree.",
                transform=transform.label,
            )
        )
    if transform.is_log_x and columns[model.x[0]].is_time:
        raise Refusal(
            tr(
                "The {transform} fit takes the logarithm of x, and a time has none.",
                transform=transform.label,
            )
        )
    if model.x_range is not None and not model.x_range[0] <= model.x_range[1]:
        raise Refusal(tr("The fit range ends before it starts."))
    if model.fixed_point is not None:
        x, y = model.fixed_point
        if not (math.isfinite(x) and math.isfinite(y)):
            raise Refusal(tr("The point to pass through must have a finite x and y."))
        if has_multiple_x and (x, y) != (0, 0):
            raise Refusal(
                tr("With several x columns, the fit can be forced only through the origin.")
            )
        if (transform.is_log_x and x <= 0) or (transform.is_log_y and y <= 0):
            raise Refusal(
                tr(
                    "The {transform} fit cannot pass through that point: it takes "
                    "logarithms, which need values above zero.",
                    transform=transform.label,
                )
            )


def _validate_weighting(columns: Columns, model: ModelSpec) -> None:
    if model.weighting is Weighting.WEIGHTS and model.weight_column is None:
        raise Refusal(tr("Choose the column that holds the weights."))
    if model.weighting.is_inverse_x and (len(model.x) > 1 or columns[model.x[0]].is_time):
        raise Refusal(
            tr(
                "Weights of {weighting} need one x column, of plain numbers.",
                weighting=model.weighting,
            )
        )
    if not model.weighting.is_absolute:
        return
    columns_with_sigma = {sigma.target_column for sigma in model.sigmas}
    for index in (model.y, *model.x[: model.weighting is Weighting.SIGMA_XY]):
        inputs = find_input_columns(columns, index)
        if index not in columns_with_sigma and columns_with_sigma.isdisjoint(inputs):
            names = tr(" or ").join(f"“{columns[i].name}”" for i in inputs)
            raise Refusal(
                tr(
                    "Give the uncertainty of {names}: a column, a value or a percentage.",
                    names=names,
                )
            )
