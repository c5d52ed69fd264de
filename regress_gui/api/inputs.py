"""Convert Python and numpy inputs to table cells.

Everything is copied, so that a result stays true when the caller's arrays change.
"""

import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.refusal import Refusal

Data = Any
"""A list, array or series; for x also a 2-D array, a dict of columns or a data frame."""

NamedCells = tuple[Column, Cells]

_SECOND = np.timedelta64(1, "s")


def convert_predictors(
    data: Data, name: str = "x", *, allows_labels: bool = False
) -> list[NamedCells]:
    """Convert one column or several. With `allows_labels`, a named column may hold words."""
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        keys = list(data if isinstance(data, Mapping) else data.columns)
        vectors = [(_to_vector(data[key], str(key)), str(key)) for key in keys]
        return [
            convert_labels(*pair)
            if allows_labels and _holds_words(pair[0])
            else _to_numeric_column(*pair)
            for pair in vectors
        ]
    array = _to_array(data, name)
    if array.ndim == 2 and array.shape[1] != 1:
        return [_to_numeric_column(column, f"{name}{k}") for k, column in enumerate(array.T, 1)]
    return [_to_numeric_column(_to_vector(array, name), _get_name(data, name))]


def convert_numbers(data: Data, name: str) -> NamedCells:
    """Convert one column of numbers or dates.

    None, NaN, inf and masked values become unusable cells.
    """
    return _to_numeric_column(_to_vector(data, name), _get_name(data, name))


def convert_labels(data: Data, name: str) -> NamedCells:
    """Convert one column of group labels."""
    array = _to_vector(data, name)
    if array.dtype.kind in "fiuMm":
        return _to_numeric_column(array, _get_name(data, name))
    cells = Cells.from_values(["" if _is_missing(item) else str(item) for item in array.tolist()])
    return Column(_get_name(data, name), ColumnType.TEXT), cells


def convert_points(data: Data, names: list[str], option: str) -> FloatArray:
    """Convert x values to an array with a row for each of `names`.

    A single point need not be nested.
    """
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        original_keys = list(data if isinstance(data, Mapping) else data.columns)
        keys = {str(key): key for key in original_keys}
        if missing := [name for name in names if name not in keys]:
            raise Refusal(f"{option} has no column “{missing[0]}”.")
        columns = [convert_scalars(data[keys[name]], option) for name in names]
    else:
        array = _to_array(data, option)
        if array.ndim < 2:
            array = array.reshape((-1, 1) if len(names) == 1 else (1, -1))
        columns = [cells.values for _, cells in convert_predictors(array, option)]
    if len(columns) != len(names) or len(set(map(len, columns))) > 1:
        raise Refusal(f"Each point of {option} needs one value for each of: {', '.join(names)}.")
    return np.array(columns)


def convert_scalars(data: Data, name: str) -> FloatArray:
    """Convert one value or several to numbers; dates become seconds."""
    array = _to_array(data, name)
    return convert_numbers(array.reshape(1) if array.ndim == 0 else array, name)[1].values


def _holds_words(array: NDArray[Any]) -> bool:
    """Return whether `array` is text, and not numbers that were left as strings."""
    items = (
        [item for item in array[:1_000].tolist() if not _is_missing(item)]
        if array.dtype.kind in "OUT"
        else []
    )
    words = [
        item
        for item in items
        if isinstance(item, str) and not re.fullmatch(r"[-+\d.,eE\s]*\d", item)
    ]
    return all(isinstance(item, str) for item in items) and 2 * len(words) > len(items)


def _get_name(data: Data, default: str) -> str:
    name = getattr(data, "name", None)
    return name if isinstance(name, str) and name else default


def _to_array(data: Data, name: str) -> NDArray[Any]:
    try:
        array = np.asanyarray(list(data) if isinstance(data, Iterator) else data)
    except ValueError:
        raise Refusal(f"The rows of {name} differ in length.") from None
    if array.dtype.kind == "U" and isinstance(data, list | tuple):
        return np.array(data, object)  # else one string would turn its neighbours into text
    return np.asarray(array) if isinstance(array, np.matrix) else array


def _to_vector(data: Data, name: str) -> NDArray[Any]:
    array = _to_array(data, name)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        shape = (
            f"has the shape {array.shape}"
            if array.ndim
            else f"is one {type(array.item()).__name__}"
        )
        raise Refusal(f"{name} must be one column of values, and it {shape}.")
    return array


def _to_numeric_column(array: NDArray[Any], name: str) -> NamedCells:
    column_type, unmasked = ColumnType.NUMBER, np.asarray(array)
    if unmasked.dtype.kind in "fiub":
        with np.errstate(over="ignore"):
            values = unmasked.astype(np.float64)
    elif unmasked.dtype.kind == "M":
        column_type, values = ColumnType.DATE, _to_seconds(unmasked)
    elif unmasked.dtype.kind == "m":
        column_type, values = ColumnType.TIME, unmasked / _SECOND
    else:
        column_type, values = _convert_objects(array.tolist(), name)
    if type(array) is not np.ndarray:
        values[np.ma.getmaskarray(array)] = math.nan
    infinite = np.isinf(values)
    if not infinite.any():
        return Column(name, column_type), Cells(values)
    codes = infinite.astype(np.uint32) + (values == -math.inf)
    values[infinite] = math.nan
    return Column(name, column_type), Cells(values, codes, ("", "inf", "-inf"))


def _to_seconds(dates: NDArray[np.datetime64]) -> FloatArray:
    if np.datetime_data(dates.dtype)[0] in ("ns", "ps"):
        dates = (dates + np.timedelta64(500, "ns")).astype("datetime64[us]")
    whole_seconds = dates.astype("datetime64[s]")
    seconds: FloatArray = (whole_seconds - np.datetime64(0, "s")) / _SECOND + (
        dates - whole_seconds
    ) / _SECOND
    return seconds


def _convert_objects(items: list[object], name: str) -> tuple[ColumnType, FloatArray]:
    values, column_types = np.full(len(items), math.nan), set()
    for row, item in enumerate(items):
        if _is_missing(item):
            continue
        if isinstance(item, Real | Decimal | np.bool_):
            column_types.add(ColumnType.NUMBER)
            try:
                values[row] = float(item)
            except OverflowError:
                values[row] = math.inf
        elif isinstance(item, date | np.datetime64):
            column_types.add(ColumnType.DATE)
            values[row] = _to_timestamp(item)
        else:
            raise Refusal(
                f"Row {row + 1} of {name} is {item!r:.40}, which is not a number or a date. "
                "Convert it, or put None for a missing value."
            )
    if len(column_types) > 1:
        raise Refusal(f"{name} mixes numbers and dates.")
    return column_types.pop() if column_types else ColumnType.NUMBER, values


def _to_timestamp(item: date | np.datetime64) -> float:
    """Convert `item` to Unix time. A naive datetime is UTC, whatever the system's time zone."""
    if isinstance(item, np.datetime64):
        return float(_to_seconds(np.array([item]))[0])
    instant = item if isinstance(item, datetime) else datetime(item.year, item.month, item.day)
    return (instant if instant.tzinfo else instant.replace(tzinfo=UTC)).timestamp()


def _is_missing(item: object) -> bool:
    """Return whether `item` is None or unequal to itself: NaN, NaT, or a pandas or masked NA."""
    same = item == item
    if isinstance(same, bool | np.bool_):
        return item is None or not same
    return same is item
