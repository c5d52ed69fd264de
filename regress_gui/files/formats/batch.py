"""Batches of rows that are split into cells but not yet parsed, and their reader protocol."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Protocol

import numpy as np
import polars as pl
from numpy.typing import NDArray

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.sources import SkippedLine
from regress_gui.files.layout.table import TableLayout
from regress_gui.files.limits import check_size


@dataclass(frozen=True)
class Batch:
    """Columns of text, or of finite numbers and nulls.

    `stored_numbers` has, by column, the cells that a workbook stores as numbers, and NaN elsewhere.
    """

    columns: list[pl.Series]
    lines: NDArray[np.int32]
    fraction_read: float
    skipped: list[SkippedLine] = field(default_factory=list)
    stored_numbers: FloatArray | None = None


class BatchReader(Protocol):
    """A text file or a sheet."""

    layout: TableLayout

    def iterate_batches(self, decimal_marks: list[str | None]) -> Iterator[Batch]:
        """Yield the data rows in order, starting with a small batch.

        The caller updates `decimal_marks` between batches: the decimal mark of each column that may
        be delivered as numbers, "" if only as integers, and None for the others.
        """


def transpose_rows(rows: Sequence[Sequence[str]], width: int) -> list[pl.Series]:
    """Convert ragged `rows` to at least `width` columns."""
    width = max(width, max(map(len, rows), default=0))
    check_size(len(rows), width)
    columns: list[list[str]] = [[] for _ in range(width)]
    step = max(1, 50_000 // max(width, 1))  # short calls release the GIL to other threads
    for start in range(0, len(rows), step):
        transposed = zip_longest(*rows[start : start + step], [""] * width, fillvalue="")
        for column, cells in zip(columns, transposed, strict=True):
            column.extend(cells[:-1])
    return [pl.Series(column, dtype=pl.String) for column in columns]
