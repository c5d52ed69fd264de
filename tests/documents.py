"""Small documents for tests, and the textbook line in rationals to check them against."""

from fractions import Fraction

import numpy as np

from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.core.document.model import ModelSpec


def make_document(columns, **model):
    """`columns` maps each name to its cells. A column of text alone is a text column."""
    headers = [
        Column(
            name,
            ColumnType.TEXT if len(c) and all(isinstance(v, str) for v in c) else ColumnType.NUMBER,
        )
        for name, c in columns.items()
    ]
    cells = [Cells.from_values(c) if isinstance(c, list) else Cells(c) for c in columns.values()]
    return Document(Table.from_columns(headers, cells), ModelSpec(**model))


def fit_rational_line(points):
    """m and b, each rounded once."""
    x, y = ([Fraction(value) for value in values] for values in zip(*points, strict=True))
    n, sum_xy = len(x), sum(a * b for a, b in zip(x, y, strict=True))
    m = (n * sum_xy - sum(x) * sum(y)) / (n * sum(a * a for a in x) - sum(x) ** 2)
    return float(m), float((sum(y) - m * sum(x)) / n)


def write_plate(path, row_count=8, column_count=12, time_count=40):
    """Write simulated kinetics, and return the times and each well's readings by name."""
    random, times = np.random.default_rng(5), np.arange(time_count) * 30.0
    wells = {
        f"{chr(65 + row)}{column + 1}": np.round(
            0.05
            + (1 + row + column / 4) / 8 / (1 + np.exp((0.5 * times[-1] - times) / (times[-1] / 7)))
            + random.normal(0, 0.004, time_count),
            4,
        )
        for row in range(row_count)
        for column in range(column_count)
    }
    values = np.column_stack([times, *wells.values()])
    np.savetxt(path, values, "%g", ",", header=",".join(["Time (s)", *wells]), comments="")
    return times, wells
