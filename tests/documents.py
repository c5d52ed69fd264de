"""Small documents for tests, and the textbook line in rationals to check them against."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from regress_gui.core.analysis.fit_analysis import analyze_fit
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.progress import ignore_progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import FitSpec, Queries, create_document
from regress_gui.core.document.model import ModelSpec, map_columns
from regress_gui.core.document.options import MODEL_OPTIONS
from regress_gui.core.regression.cache import AnalysisCache


def make_model(x=(0,), y=1, fixed_point=None, **settings):
    """`settings` are the names of model options, or else of the fields of ModelSpec."""
    options = {name: settings.pop(name) for name in MODEL_OPTIONS if name in settings}
    model = ModelSpec(x, y, **settings)
    for name, value in (options | {"through": fixed_point} if fixed_point else options).items():
        model = MODEL_OPTIONS[name].apply_value(model, value)
    return model


def set_fit(document, queries=None, **model):
    """Return `document` with one new fit."""
    columns = map_columns(make_model(**model), document.table.column_ids)
    return replace(document, fits=(FitSpec(columns, queries or Queries()),))


def analyze_first_fit(document, previous=None, progress=ignore_progress):
    """Fit `document`, by updating the sums of the analysis `previous` if there is one."""
    return analyze_fit(document, document.fits[0], previous, AnalysisCache(), progress)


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
    return create_document(Table.from_columns(headers, cells), make_model(**model))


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
