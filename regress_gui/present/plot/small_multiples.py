"""Every series in its own small plot, on common axes. Wells keep their positions on the plate."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby

import numpy as np

from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.arrays import NO_ROWS
from regress_gui.core.data.block import Block
from regress_gui.core.data.progress import Progress
from regress_gui.core.data.table import Table
from regress_gui.core.document.model import LINE
from regress_gui.core.regression.observations import Observations, read_observations
from regress_gui.present.formatting.text import truncate_text
from regress_gui.present.plot.axes import pad_range
from regress_gui.present.plot.display import (
    Item,
    Marker,
    MarkersItem,
    SegmentsItem,
    TextItem,
    TextMetrics,
)
from regress_gui.present.plot.projection import extend_range
from regress_gui.present.plot.theme import Theme
from regress_gui.present.plot.viewport import Viewport

_WELL = re.compile(r"\b([A-Z]{1,2})0?([1-9]\d?)\b")
_MAX_ROWS = 20_000
_MAX_POINTS_PER_PLOT, _MAX_POINTS = 120, 8_000  # each point is a vector shape in a report


@dataclass(frozen=True, eq=False)
class SmallMultiples:
    """`cells` has the (column, row) of each series. The items span (0, 0) to the grid's size."""

    column_count: int
    row_count: int
    cells: list[tuple[int, int]]
    names: list[str]
    items: list[Item]

    def create_viewport(self, width: int, height: int) -> Viewport:
        return Viewport((0, self.column_count), (self.row_count, 0), width, height)

    def build_items(self, viewport: Viewport, metrics: TextMetrics, theme: Theme) -> list[Item]:
        """Return `items`, with the names if they fit."""
        width, height = viewport.width / self.column_count, viewport.height / self.row_count
        length = int(width / metrics.measure_width("0"))
        if length < 3 or height <= 1.5 * metrics.line_height:
            return self.items
        labels = [
            TextItem(
                column + 0.06,
                row + (0.5 * metrics.line_height + 2) / height,
                truncate_text(name, length),
                theme.muted,
            )
            for (column, row), name in zip(self.cells, self.names, strict=True)
        ]
        return [*self.items, *labels]


def build_small_multiples(snapshot: Snapshot, theme: Theme, progress: Progress) -> SmallMultiples:
    """Draw evenly spaced readings of each series, and its line over the readings that it uses."""
    series = snapshot.series
    cells = _arrange_cells([item.name for item in series])
    readings = _sample_readings(series, progress)
    x_range = y_range = (math.inf, -math.inf)
    for part in readings:
        x_range, y_range = extend_range(x_range, part.x[0]), extend_range(y_range, part.y)
    unit_viewport = Viewport(pad_range(x_range, 0.1), pad_range(y_range, 0.1), 1, 1)
    points, lines = [np.empty((3, 0))], [np.empty((4, 0))]
    for item, part, (column, row) in zip(series, readings, cells, strict=True):
        x, y = unit_viewport.to_pixels(part.x[0], part.y)
        points.append(np.array([x + column, y + row, part.status]))
        if item.fit is not None and len(item.model.x) == 1 and len(used := part.used):
            positions = np.linspace(
                used.x[0].min(), used.x[0].max(), 2 if item.model.shape == LINE else 13
            )
            x, y = unit_viewport.to_pixels(positions, item.fit.curve.evaluate_at([positions]))
            x, y = x + column, y.clip(0, 1) + row
            lines.append(np.array([x[:-1], y[:-1], x[1:], y[1:]]))
    (x, y, statuses), (x0, y0, x1, y1) = np.hstack(points), np.hstack(lines)
    column_count, row_count = (np.max(cells, axis=0) + 1).tolist()
    columns, rows = np.arange(column_count + 1.0), np.arange(row_count + 1.0)
    radius = 0.8 if len(series) > 100 else 1.2 if len(series) > 24 else 2.0
    items: list[Item] = [
        SegmentsItem((columns, 0 * columns, columns, 0 * columns + row_count), theme.receded),
        SegmentsItem((0 * rows, rows, 0 * rows + column_count, rows), theme.receded),
        *(
            MarkersItem(x[mask], y[mask], Marker(radius, colour, colour, 0.1))
            for mask, colour in ((statuses != 0, theme.receded), (statuses == 0, theme.point))
        ),
        SegmentsItem((x0, y0, x1, y1), theme.line),
    ]
    return SmallMultiples(column_count, row_count, cells, [item.name for item in series], items)


def _sample_readings(series: Sequence[Series], progress: Progress) -> list[Observations]:
    @cache  # the fits of a plate share one table, which has a column for each
    def sample_rows(table: Table) -> Block:
        return table.take_rows(np.arange(0, len(table), 1 + len(table) // _MAX_ROWS))

    readings: list[Observations] = []
    for analysis, members in groupby(series, lambda item: item.analysis):
        progress(len(readings) / len(series))
        items, table = list(members), analysis.table
        model = analysis.model if items[0].group else replace(analysis.model, group_column=None)
        observations = read_observations(sample_rows(table), table.columns, model)
        observations = observations.take_rows(np.isfinite(observations.x[0] + observations.y))
        selectors = dict(observations.iterate_groups())
        for item in items:
            part = observations.take_rows(selectors.get(item.group, NO_ROWS))
            count = min(len(part), _MAX_POINTS_PER_PLOT, _MAX_POINTS // len(series))
            readings.append(part.take_rows(np.linspace(0, len(part) - 1, count, dtype=np.intp)))
    return readings


def _arrange_cells(names: Sequence[str]) -> list[tuple[int, int]]:
    matches = [match for name in names if (match := _WELL.search(name))]
    wells = [(int(m[2]), ord(m[1][-1]) + 26 * (len(m[1]) - 1)) for m in matches]
    if len(set(wells)) == len(names):
        (left, top), (right, bottom) = (
            np.min(wells, axis=0).tolist(),
            np.max(wells, axis=0).tolist(),
        )
        if top < bottom and (right - left + 1) * (bottom - top + 1) <= 4 * len(names):
            return [(column - left, row - top) for column, row in wells]
    column_count = math.ceil(math.sqrt(1.5 * len(names)))
    return [(index % column_count, index // column_count) for index in range(len(names))]
