"""The results table as a document of its own, with a row for each series."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.block import Cells
from regress_gui.core.data.column import MAX_DECIMALS, Column, ColumnType
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.column_edits import make_unique_name
from regress_gui.core.document.document import Document, create_document
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.model import ModelSpec, Sigma
from regress_gui.core.document.sources import Source
from regress_gui.core.regression.design import Design
from regress_gui.i18n.messages import tr
from regress_gui.present.formatting.numbers import get_exponent
from regress_gui.present.formatting.units import (
    format_name_with_unit,
    get_slope_units,
    get_x_unit,
    get_y_unit,
)
from regress_gui.present.results.series_table import compute_series_details, list_series_columns
from regress_gui.present.results.tables import to_cell

X_INDEX = 1

_NUMBER_WITH_UNIT = re.compile(r"(-?\d{1,15}(?:\.\d+)?) ?(\D*)")
_UNIT_GETTERS: dict[str, Callable[[Design], str]] = {
    "slope": lambda design: get_slope_units(design)[0],
    "intercept": get_y_unit,
    "breakpoint": get_x_unit,
}


def create_series_document(snapshot: Snapshot, name: str, progress: Progress) -> Document:
    """Return a fit of the first estimate on an x column, with standard errors as error bars.

    x is blank, unless each series is named by a number. `name` is that of the document's source.
    """
    series, details = snapshot.series, compute_series_details(snapshot, progress)
    x_column, x_values = _read_x_values(series)
    columns = [Column(str(tr("Name")), ColumnType.TEXT), x_column]
    cells, sigmas = [Cells.from_values([str(s.name) for s in series]), x_values], []
    for column in list_series_columns(series, snapshot.document.table.columns, details):
        if not column.is_estimate:
            continue
        heading, get_unit = Column(str(column.heading)), _UNIT_GETTERS.get(column.key)
        units = {str(get_unit(s.design)) for s in series if get_unit and s.design and s.fit}
        unit = units.pop() if len(units) == 1 else heading.unit
        sigmas.append(Sigma(len(columns), len(columns) + 1))
        quantities = heading.quantity, f"{heading.quantity} SE"
        cells += (
            Cells.from_values(list(map(to_cell, values)))
            for values in zip(*map(column.get_values, series), strict=True)
        )
        for quantity in quantities:
            unique_name = make_unique_name(format_name_with_unit(quantity, unit), tuple(columns))
            columns.append(Column(unique_name, decimals=_choose_decimals(cells[-1])))
    if not sigmas:
        raise Refusal(
            tr("The results have no slope. Enter a derived quantity or a prediction to fit.")
        )
    model = ModelSpec((X_INDEX,), sigmas[0].target_column, sigmas=tuple(sigmas))
    document = create_document(Table.from_columns(columns, cells), model)
    return replace(document, sources=(Source(name),), figure=FigureSpec(shows_error_bars=True))


def _read_x_values(series: Sequence[Series]) -> tuple[Column, Cells]:
    """Return the numbers in names such as `5 mM`, if all have one unit; else a blank column."""
    matches = [match for s in series if (match := _NUMBER_WITH_UNIT.fullmatch(s.name))]
    if len(matches) < len(series) or len({match[2] for match in matches}) > 1:
        return Column(str(tr("Value"))), Cells.create_blank(len(series))
    index, columns = series[0].model.group_column, series[0].analysis.table.columns
    name = format_name_with_unit("x" if index is None else columns[index].name, matches[0][2])
    return Column(name), Cells.from_values([float(match[1]) for match in matches])


def _choose_decimals(errors: Cells) -> int | None:
    """Return the count of decimals that shows two digits of the least of `errors`."""
    least = errors.extent[0]
    decimals = max(1 - get_exponent(least), 0) if 0 < least < math.inf else math.inf
    return int(decimals) if decimals <= MAX_DECIMALS else None
