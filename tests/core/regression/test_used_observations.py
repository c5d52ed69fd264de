"""Reading the used rows of several blocks into contiguous columns."""

import numpy as np

from regress_gui.core.data.block import Block, Cells
from regress_gui.core.data.column import Column
from regress_gui.core.data.table import Table
from regress_gui.core.regression.observations import read_used_observations
from regress_gui.core.regression.resolved_model import ResolvedModel


def test_keeps_x_and_y_distinct_if_the_first_block_shares_their_cells():
    shared, x, y = (Cells(np.array(values)) for values in ([1.0, 2], [3.0, 4], [np.nan, 9]))
    blocks = Block.from_cells([shared, shared]), Block.from_cells([x, y])
    used = read_used_observations(Table((Column("x"), Column("y")), blocks), ResolvedModel((0,), 1))
    assert (used.rows.tolist(), used.x[0].tolist(), used.y.tolist()) == (
        [0, 1, 3],
        [1, 2, 4],
        [1, 2, 9],
    )
