"""Fill cells with a copy of the first, or with an arithmetic series."""

from decimal import Decimal

import numpy as np

from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.block import Cells
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.row_edits import set_cells
from regress_gui.i18n.messages import tr

MAX_FILLED_ROWS = 1_000_000


def fill_down(document: Document, rows: RowIndices, column: int) -> Document:
    """Fill `column` at `rows`, in the order shown, from the first of them.

    Two numbers above a blank cell start a series; otherwise the first cell is copied.
    """
    first = document.table.take_rows(rows[:3]).cells[column].with_excluded(None)
    if len(first) == 3 and first[2] == "" and not np.isnan(first.values[:2]).any():
        start, second = (Decimal(repr(value)) for value in first.values[:2].tolist())
        cells = create_series(float(start), float(second - start), len(rows)).take_rows(
            np.argsort(rows[2:]) + 2
        )
        return set_cells(document, np.sort(rows[2:]), {column: cells})
    return set_cells(document, np.sort(rows[1:]), {column: first.take_rows(slice(1))})


def create_series(start: float, step: float, count: int) -> Cells:
    """Return `count` values, rounded to the decimals of `start` and `step`."""
    decimals = max(-int(Decimal(repr(value)).as_tuple().exponent) for value in (start, step))
    with np.errstate(over="ignore"):
        values = start + step * np.arange(count)
    if not np.isfinite(values).all():
        raise Refusal(tr("The series overflows the floating-point range."))
    return Cells(
        values.round(decimals) + 0.0
        if 0 < decimals < 16 and np.abs(values).max() < 1e15
        else values
    )
