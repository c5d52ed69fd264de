"""Format inputs, estimates and intervals in the type of their column: a number, date or time."""

from collections.abc import Iterable
from decimal import Decimal

from regress_gui.core.data.column import Column, format_cell
from regress_gui.core.regression.result import Interval
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting import numbers
from regress_gui.present.formatting.numbers import (
    format_local_cell,
    format_significant,
    format_with_error,
)
from regress_gui.present.formatting.units import format_with_unit
from regress_gui.present.results.tables import ExportValue, ValueCell

_MAX_COMPUTED_DIGITS = 6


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


def find_resolution(readings: Iterable[float]) -> int:
    """Return the power of ten of the finest digit in `readings`, ignoring rounding noise."""
    exponents = (Decimal(f"{value:.10g}").normalize().as_tuple().exponent for value in readings)
    return min([0, *(exponent for exponent in exponents if isinstance(exponent, int))])


def create_computed_cell(value: float | None, column: Column, resolution: int) -> ValueCell:
    """Show a mean or a difference with one digit more than readings of 10^`resolution` have."""
    if value is None or column.is_time:
        return create_value_cell(value, column)
    rounded = round(value, 1 - resolution)
    digits = min(numbers.get_exponent(rounded) - resolution + 2, _MAX_COMPUTED_DIGITS)
    return ValueCell(format_significant(rounded, max(digits, 1)), (value,))


def create_value_cell(value: float | None, column: Column) -> ValueCell:
    """Show `value` as it was entered; that of a formula, to a few digits."""
    digits = _MAX_COMPUTED_DIGITS if column.formula else 12
    text = "" if value is None else format_column_value(value, column, digits)
    return ValueCell(text, (to_export_value(value, column),))


def create_estimate_cell(value: float | None, error: float | None, column: Column) -> ValueCell:
    text = format_column_estimate(value, error, column)
    return ValueCell(text, (to_export_value(value, column), error))


def create_interval_cell(bounds: Interval | None, error: float | None, column: Column) -> ValueCell:
    values = tuple(to_export_value(bound, column) for bound in bounds or ())
    return ValueCell(format_column_interval(bounds, error, column), values)


def create_cell_to_error(value: float, error: float) -> ValueCell:
    """Show `value` to the second significant digit of `error`."""
    digits = numbers.count_digits_to_error(value, error) if value and error else 4
    return ValueCell(format_significant(value, digits), (value,))


def append_unit(cell: ValueCell, unit: str) -> ValueCell:
    """Show `unit` after the text of `cell`, and export it as a further value."""
    return ValueCell(format_with_unit(cell.text, unit), (*cell.values, unit))


def to_export_value(value: ExportValue, column: Column) -> ExportValue:
    """Return `value`, or its text if it is a time."""
    if value is None or isinstance(value, str) or not column.is_time:
        return value
    return format_cell(value, column.column_type)


def get_error_name(column: Column) -> str:
    """Return the export name of the standard error of a value of `column`."""
    return "SE (s)" if column.is_time else "SE"


def _format_time(seconds: float, error: float | None, column: Column) -> str:
    step = next((s for s in (86_400, 3_600, 60, 1) if (error or 10) >= 10 * s), 0.001)
    return format_local_cell(round(seconds / step, 0) * step, column.column_type)


def _format_duration(seconds: float) -> str:
    units = ((86_400, tr("days")), (3_600, "h"), (60, "min"))
    size, name = next((unit for unit in units if seconds >= 2 * unit[0]), (1, "s"))
    return f"{format_significant(seconds / size, 2)} {name}"
