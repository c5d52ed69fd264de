"""Format inputs, estimates and intervals in the type of their column: a number, date or time."""

from regress_gui.core.data.column import Column
from regress_gui.core.regression.result import Interval
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import (
    format_local_cell,
    format_significant,
    format_with_error,
)


def format_column_value(value: float | str, column: Column, digits: int = 12) -> str:
    """Format `value` to `digits`, hiding the rounding noise of a formula or a mean."""
    if isinstance(value, str):
        return value
    if column.is_time:
        return format_local_cell(value, column.column_type)
    return format_local_cell(float(f"{value:.{digits}g}")).replace("-", "−")


def format_column_estimate(value: float | None, error: float | None, column: Column) -> str:
    if value is None or not column.is_time:
        return format_with_error(value, error)
    return _format_time(value, error, column) + (
        "" if error is None else f" ± {_format_duration(error)}"
    )


def format_column_interval(bounds: Interval | None, error: float | None, column: Column) -> str:
    if bounds is None:
        return ""
    if not column.is_time:
        return numbers.format_interval(bounds, error)
    return tr(" to ").join(
        _format_time(bound, error or (bounds[1] - bounds[0]) / 4, column) for bound in bounds
    )


def _format_time(seconds: float, error: float | None, column: Column) -> str:
    step = next((s for s in (86_400, 3_600, 60, 1) if (error or 10) >= 10 * s), 0.001)
    return format_local_cell(round(seconds / step, 0) * step, column.column_type)


def _format_duration(seconds: float) -> str:
    units = ((86_400, tr("days")), (3_600, "h"), (60, "min"))
    size, name = next((unit for unit in units if seconds >= 2 * unit[0]), (1, "s"))
    return f"{format_significant(seconds / size, 2)} {name}"
