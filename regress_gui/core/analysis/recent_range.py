"""Find where the last rows, or the last span of x, begin."""

import math
from dataclasses import replace

from regress_gui.core.data.block import Cells
from regress_gui.core.data.grouping import iterate_cell_groups
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.model import LastRows, LastSpan
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.i18n.messages import tr


def resolve_recent_range(
    table: Table, model: ResolvedModel, recent: LastRows | LastSpan
) -> ResolvedModel:
    """Return `model` with the range of x that `recent` gives. `table` must not be empty.

    Groups whose x start again, as those of combined logs do, each have their own range.
    """
    x_column, group_column = model.x[0], model.group_column
    if group_column is None or table.is_ascending(x_column):
        return replace(model, found_range=(_find_start(table, x_column, recent), math.inf))
    x = table.get_values(x_column)
    groups = Cells.concatenate([block.cells[group_column] for block in table.blocks])
    starts = {
        name: _find_start(Table.from_columns([table.columns[x_column]], [x[rows]]), 0, recent)
        for name, rows in iterate_cell_groups(groups, table.columns[group_column])
    }
    found_range = min(starts.values(), default=-math.inf), math.inf
    return replace(model, found_range=found_range, group_starts=tuple(starts.items()))


def _find_start(table: Table, column: int, recent: LastRows | LastSpan) -> float:
    """Return the least value of `column` that `recent` includes."""
    if isinstance(recent, LastSpan):
        return table.get_extent(column)[1] - recent.width
    index, offset = table.locate_row(max(len(table) - recent.count, 0))
    cells = table.blocks[index].cells[column]
    extents = [block.cells[column].extent for block in table.blocks]
    earlier = [*extents[:index], cells.take_rows(slice(offset)).extent]
    later = [cells.take_rows(slice(offset, None)).extent, *extents[index + 1 :]]
    start = min(low for low, _ in later)
    if max(high for _, high in earlier) > start:
        raise Refusal(
            tr(
                "To fit the last rows, “{column}” must increase down the table.",
                column=table.columns[column].name,
            )
        )
    return start
