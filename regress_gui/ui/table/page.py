"""The text of the rows that are on screen."""

import math
from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.block import Block
from regress_gui.core.data.column import MAX_SPELLED_ROWS
from regress_gui.core.regression.observations import Observations, read_row_means
from regress_gui.present.formatting.cells import format_cells
from regress_gui.present.formatting.numbers import (
    format_rounded,
    format_significant,
    get_exponent,
)
from regress_gui.present.plot.scene import Scene
from regress_gui.ui.table.computed import RESIDUAL, ComputedColumn


@dataclass(frozen=True, eq=False)
class TablePage:
    """A range of rows, formatted one column at a time on demand."""

    scene: Scene
    block: Block
    observations: Observations

    @staticmethod
    def from_rows(scene: Scene, rows: RowIndices) -> TablePage:
        table = scene.table
        block = table.take_rows(rows)
        return TablePage(scene, block, read_row_means(block, table.columns, scene.model, rows))

    def build_data_key(self, indices: list[int]) -> object:
        """Return a value that is equal for pages on which the columns `indices` look the same."""
        table = self.scene.table
        columns = [
            (
                table.columns[index],
                (cells := self.block.cells[index]).values.tobytes(),
                cells.codes is not None and [cells.labels[code] for code in cells.codes.tolist()],
                cells.excluded is not None and cells.excluded.tobytes(),
            )
            for index in indices
        ]
        marks = self.block.flags.tobytes(), self.observations.status.tobytes()
        return columns, marks, self.scene.model.y, len(table) > MAX_SPELLED_ROWS

    def format_data(self, index: int) -> list[str]:
        table = self.scene.table
        return format_cells(
            self.block.cells[index], table.columns[index], is_padded=len(table) > MAX_SPELLED_ROWS
        )

    def format_computed(self, column: ComputedColumn) -> list[str]:
        values, fit = column.compute(self.scene, self.observations), self.scene.fit
        if column is not RESIDUAL or fit is None:
            return [format_significant(v, 3) if np.isfinite(v) else "" for v in values.tolist()]
        if fit.is_exact:
            values = np.where(self.observations.status == 0, values * 0, values)
        return _format_aligned(values)


def _format_aligned(values: FloatArray) -> list[str]:
    """Format `values` to one common decimal place, which gives a typical value three digits."""
    magnitudes = np.sort(abs(values[np.isfinite(values) & (values != 0)]))
    leading_exponent = get_exponent(magnitudes[len(magnitudes) // 2]) if len(magnitudes) else 2

    def format_value(value: float) -> str:
        if not math.isfinite(value):
            return ""
        is_positional = -5 < leading_exponent < 7 and abs(value) < 1e9
        return (
            format_rounded(value, min(leading_exponent - 2, 0))
            if is_positional
            else format_significant(value, 3)
        )

    return [format_value(value) for value in values.tolist()]
