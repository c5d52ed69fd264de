"""Documents to store: one with every feature in use, and a series of edits."""

from dataclasses import replace

import numpy as np

from regress_gui.core.data.block import BLOCK_ROWS, EXCLUDED, MOVED_BY_MOUSE, Block, Cells
from regress_gui.core.data.column import Column, ColumnType
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import (
    Document,
    FitSpec,
    Queries,
    UnknownSample,
    ViewState,
    create_document,
)
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.model import Sigma, Transform, Weighting, map_columns
from regress_gui.core.document.sources import SkippedLine, Source
from tests.documents import make_model

VIEW = ViewState(x_range=(0.1, 2.0), sort_descending=True, locked=True)


def make_full_document():
    columns = (
        Column("t", ColumnType.DATE),
        Column("µ (g)"),
        Column("note", ColumnType.TEXT),
        Column("f", formula="t*2"),
    )
    cells = [[1.7e9, 0.1, -0.0], [5e-324, "NA", ""], ["浓度", "", "'; DROP"], [1.0, 2.0, 3.0]]
    block = Block(
        tuple(map(Cells.from_values, cells)),
        np.array([0, EXCLUDED, MOVED_BY_MOUSE], np.uint8),
        Cells.from_values(["", "spilt", ""]),
        np.array([2, 3, 0], np.int32),
    )
    blank = Block.from_cells([Cells.create_blank(5)] * 4)
    model = make_model(
        x=(0, 3),
        transform=Transform.POWER,
        fixed_point=(0.0, 1.5),
        weighting=Weighting.SIGMA_Y,
        sigmas=(Sigma(1, value=2.0, is_percent=True),),
        group_column=2,
        x_range=(-np.inf, 3.0),
    )
    table = Table(columns, (block, blank, block))
    queries = Queries(predict_at=((1.0, 2.0),), unknowns=(UnknownSample((0.5,), "A"),), limits=True)
    return Document(
        table,
        (FitSpec(map_columns(model, table.column_ids), queries),),
        (Source("a.csv", "commas", (SkippedLine(9, "cut off", "1,"),)),),
        FigureSpec(title="Title", log_y=True),
    )


def make_large_document(blocks=3):
    values = np.arange(blocks * BLOCK_ROWS, dtype=np.float64)
    return create_document(
        Table.from_columns([Column("x"), Column("y")], [values, np.zeros(len(values))])
    )


def apply_numbered_edit(document, number):
    """The document with `number` as its title, and as y throughout one of its blocks."""
    blocks = list(document.table.blocks)
    position = number % len(blocks)
    blocks[position] = blocks[position].with_cells(1, Cells(np.full(BLOCK_ROWS, float(number))))
    table = Table(document.table.columns, tuple(blocks))
    return replace(document, table=table, figure=FigureSpec(title=str(number)))
