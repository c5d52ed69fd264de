"""The rows of each distinct cell in a column."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, format_cell


def iterate_cell_groups(cells: Cells, column: Column) -> Iterator[tuple[str, RowIndices]]:
    """Yield the name and the ascending indices of each distinct cell that is not blank."""
    labels, (numbers, keys) = cells.labels, _encode_groups(cells)
    counts = np.bincount(keys, minlength=len(labels) + len(numbers))
    order = keys.argsort(kind="stable")  # a radix sort
    ends, present = counts.cumsum(), np.flatnonzero(counts[1:]) + 1
    for key in sorted(present.tolist(), key=lambda key: key < len(labels)):  # numbers first
        name = (
            labels[key]
            if key < len(labels)
            else format_cell(numbers[key - len(labels)], column.column_type)
        )
        yield name, order[ends[key] - counts[key] : ends[key]]


def _encode_groups(cells: Cells) -> tuple[FloatArray, NDArray[np.unsignedinteger]]:
    """Return ascending numbers, and each cell's index in its labels followed by those numbers."""
    values, codes = cells.values, cells.codes
    is_number = ~np.isnan(values) if codes is None else ~np.isnan(values) & (codes == 0)
    numbers, positions = _index_numbers(values if is_number.all() else values[is_number])
    key_type = np.min_scalar_type(len(cells.labels) + len(numbers))
    keys = np.zeros(len(values), key_type) if codes is None else codes.astype(key_type)
    keys[is_number] = positions.astype(key_type) + len(cells.labels)
    return numbers + 0.0, keys


def _index_numbers(values: FloatArray) -> tuple[FloatArray, RowIndices]:
    """Return ascending numbers that include all `values`, and the position of each among them."""
    if len(values) and values.min() >= 0 and (highest := values.max()) < len(values):
        positions = values.astype(np.intp)
        if (positions == values).all():  # as group numbers are, which saves a search
            return np.arange(highest + 1), positions
    numbers = np.unique(values)
    return numbers, numbers.searchsorted(values)
