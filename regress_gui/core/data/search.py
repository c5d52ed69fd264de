"""Find the cells that hold a text or a number."""

from collections.abc import Sequence

import numpy as np

from regress_gui.core.data.arrays import Mask
from regress_gui.core.data.block import Cells
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table


def find_next_cell(
    table: Table, text: str, values: Sequence[float], after: tuple[int, int], progress: Progress
) -> tuple[int, int] | None:
    """Return the row and column of the next match past `after`, wrapping around.

    A cell matches if its text contains `text` in any case, or it equals its column's item in
    `values`.
    """
    text, width, first_match = text.casefold(), len(table.columns), None
    for index, block in enumerate(table.blocks):
        progress(index / len(table.blocks))
        matches = np.array(
            [
                _match_cells(cells, text, value)
                for cells, value in zip(block.cells, values, strict=True)
            ]
        )
        positions = np.flatnonzero(matches.T) + int(table.starts[index]) * width
        if len(later := positions[positions > after[0] * width + after[1]]):
            return divmod(int(later[0]), width)
        if first_match is None and len(positions):
            first_match = divmod(int(positions[0]), width)
    return first_match


def _match_cells(cells: Cells, text: str, value: float) -> Mask:
    matches: Mask = cells.values == value
    if cells.codes is not None:
        matches |= np.array([text in label.casefold() for label in cells.labels])[
            cells.codes
        ] & np.isnan(cells.values)
    return matches
