"""The points of the fits that are not active, as one projection."""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property

import numpy as np

from regress_gui.core.data.arrays import NO_ROWS, RowIndices
from regress_gui.core.data.block import Block
from regress_gui.core.inference.fit_comparisons import get_row_key
from regress_gui.core.regression.observations import Observations, read_observations
from regress_gui.present.plot.projection import HOLLOW, Points, Projection
from regress_gui.present.plot.series_styles import (
    ResolvedSeriesStyle,
    resolve_style,
)
from regress_gui.present.plot.theme import Theme


class InactiveSeriesProjection(Projection):
    """`Points.group` is the index of a series in the scene.

    A column with one ungrouped fit shows all its readings. Where several fits share a column, each
    shows the readings that it uses.
    """

    @staticmethod
    def from_main(main: Projection) -> InactiveSeriesProjection | None:
        """Return the inactive series of the main plot; None if no other fit is visible on it."""
        if not main.scene.other_indices:
            return None
        return InactiveSeriesProjection(
            main.scene,
            main.x_axis,
            main.y_axis,
            main.map_x,
            main.map_y,
            ("inactive", main.identity),
        )

    @cached_property
    def layout_key(self) -> Hashable:
        scene = self.scene
        styles = (
            tuple(item.style for item in scene.series),
            scene.document.figure.style.is_monochrome,
        )
        models = [(k, scene.series[k].model.statistics_key) for k in self._shared_indices]
        return self.identity, tuple(self._whole_columns), tuple(models), styles

    @property
    def point_count(self) -> int:
        return len(self.scene.table) * (len(self._whole_columns) + len(self._shared_indices))

    def get_series_style(self, group: int, theme: Theme) -> ResolvedSeriesStyle:
        return resolve_style(self.scene.document.figure.style, self.scene.series, group, -1, theme)

    def list_colours(self, theme: Theme) -> list[str]:
        return [
            self.get_series_style(index, theme).colour for index in range(len(self.scene.series))
        ]

    def project_block(self, block: Block, rows: RowIndices | int) -> Points:
        rows = np.arange(rows, rows + len(block)) if isinstance(rows, int) else rows
        x, offsets = block.cells[self.scene.model.x[0]].values, np.arange(len(block))
        parts = [
            (index, offsets, block.cells[y].values, block.get_excluded(y))
            for index, y in self._whole_columns
        ]
        for index in self._shared_indices:
            item = self.scene.series[index]
            used = read_observations(block, self.scene.table.columns, item.model).used
            members = dict(used.iterate_groups()).get(item.group, NO_ROWS)
            parts.append((index, used.rows[members], used.y[members], used.status[members] != 0))
        parts.append((0, NO_ROWS, np.empty(0), np.empty(0, np.bool_)))
        indices, row_parts, y_parts, excluded_parts = zip(*parts, strict=True)
        offsets, y = np.concatenate(row_parts), np.concatenate(y_parts)
        style = np.concatenate(excluded_parts) * np.uint8(HOLLOW)
        observations = Observations(rows[offsets], style, (x[offsets],), y, (x[offsets],), y)
        group = np.repeat(np.array(indices, np.uint16), list(map(len, row_parts)))
        return Points(
            observations, self.map_x(observations), self.map_y(observations), style, group
        )

    @cached_property
    def _series_counts(self) -> Counter[int]:
        return Counter(item.model.y for item in self.scene.series)

    @cached_property
    def _whole_columns(self) -> list[tuple[int, int]]:
        """Each series and column that is shown whole.

        Among many, the active one is included, so that activating another changes nothing here.
        """
        scene = self.scene
        indices = scene.other_indices
        if scene.has_many_series and not scene.active_series.style.is_hidden:
            indices = sorted([*indices, scene.active_index])
        return [
            (k, y)
            for k in indices
            if self._series_counts[scene.series[k].model.y] == 1
            for y in scene.series[k].model.responses
        ]

    @cached_property
    def _shared_indices(self) -> list[int]:
        scene, own_rows = self.scene, get_row_key(self.scene.model)
        return [
            k
            for k in scene.other_indices
            if self._series_counts[scene.series[k].model.y] > 1
            and get_row_key(scene.series[k].model) != own_rows
        ]
