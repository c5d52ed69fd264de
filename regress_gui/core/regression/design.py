"""A model bound to a table's columns: term names and time origins."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from regress_gui.core.data.column import MICROSECONDS, SECONDS_PER_DAY, Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.formula_columns import Columns
from regress_gui.core.document.model import TIME_UNITS
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.validation import validate_model

INTERCEPT = "intercept"


@dataclass(frozen=True)
class Design:
    """Coefficients are reported for (x − origin) / unit, which is plain x except for times."""

    model: ResolvedModel
    columns: Columns
    origins: tuple[float, ...]
    units: tuple[float, ...]

    @staticmethod
    def from_table(table: Table, model: ResolvedModel) -> Design:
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
        terms = [MICROSECONDS**k if is_date else 1 for is_date in self.date_flags for k in powers]
        return [1, *terms, 1]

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
