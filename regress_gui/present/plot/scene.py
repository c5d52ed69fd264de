"""A document and its fits, as the plots show them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.core.document.ids import SeriesId
from regress_gui.core.inference.agreement import Agreement, compute_agreement
from regress_gui.core.inference.factors import list_level_lines
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.present.plot.series_styles import (
    MAX_DISTINCT_SERIES,
    ResolvedSeriesStyle,
    resolve_style,
)
from regress_gui.present.plot.theme import Theme


@dataclass(frozen=True, eq=False)
class Scene:
    """The active fit, `analysis`, among the `series` of all fits.

    A provisional scene shows the fits of an earlier document until its own are ready.
    """

    analysis: FitAnalysis
    series: tuple[Series, ...]
    active_group: str = ""
    is_provisional: bool = False
    is_by_level: bool = False  # the groups are the levels of one fit's categorical x

    @staticmethod
    def from_analysis(analysis: FitAnalysis) -> Scene:
        """Return a scene of one fit alone."""
        groups = analysis.group_names or [""]
        return Scene(analysis, tuple(Series.from_analysis(analysis, group) for group in groups))

    @staticmethod
    def for_display(
        snapshot: Snapshot, active: SeriesId | None = None, *, is_provisional: bool = False
    ) -> Scene:
        """Return a scene of all fits. A lone fit of one x and one factor has a line per level."""
        analysis, group = snapshot.get_analysis(active), active.group if active else ""
        design, fit, coding = analysis.design, analysis.fit, analysis.model.coding
        if (
            not (design and fit and coding)
            or len(snapshot.series) > 1
            or not (lines := list_level_lines(fit, design))
        ):
            return Scene(analysis, snapshot.series, group, is_provisional)
        model = replace(
            design.model,
            x=design.model.x[:1],
            group_column=coding.columns[0],
            coding=None,
            interaction=False,
        )
        grouped = replace(
            analysis,
            model=model,
            design=None,
            group_names=tuple(lines),
            fit=replace(fit, groups=lines),
        )
        return replace(Scene.from_analysis(grouped), active_group=group, is_by_level=True)

    def without_lines(self) -> Scene:
        series = tuple(replace(item, fit=None) for item in self.series)
        return replace(self, analysis=replace(self.analysis, fit=None), series=series)

    @property
    def document(self) -> Document:
        return self.analysis.document

    @property
    def table(self) -> Table:
        return self.analysis.table

    @property
    def fit(self) -> FitResult | None:
        return self.analysis.fit

    @property
    def groups(self) -> tuple[str, ...]:
        return self.analysis.group_names

    @property
    def active_series(self) -> Series:
        return self.series[self.active_index]

    @property
    def own_indices(self) -> range:
        """The indices in `series` of the active fit's series."""
        return range(self.first_index, self.first_index + max(len(self.groups), 1))

    @property
    def has_many_series(self) -> bool:
        """Whether the active series stands out and the others recede."""
        return len(self.series) > MAX_DISTINCT_SERIES

    @cached_property
    def visible_indices(self) -> list[int]:
        """The indices of the series on the plot: those of other fits, then the active fit's."""
        own = (k for k in self.own_indices if not self.series[k].style.is_hidden)
        return [*self.other_indices, *own]

    def is_receded(self, index: int) -> bool:
        """Return whether the series at `index` is drawn in grey, as one of many."""
        is_distinct = index == self.active_index or self.series[index].style.colour
        return self.has_many_series and not is_distinct

    @cached_property
    def agreement(self) -> Agreement | None:
        """The agreement of the active series, if the figure is its Bland-Altman plot."""
        if not self.shows_differences or self.is_provisional:
            return None
        try:
            return compute_agreement(self.active_series.analysis, self.active_series.group)
        except Refusal:
            return None

    @property
    def shows_differences(self) -> bool:
        is_requested = self.document.figure.shows_differences and self.analysis.queries.agreement
        return is_requested and len(self.model.x) == 1

    @cached_property
    def first_index(self) -> int:
        """The index in `series` of the active fit, or of its first group."""
        return next(k for k, s in enumerate(self.series) if s.analysis.spec is self.analysis.spec)

    @cached_property
    def active_index(self) -> int:
        """The index in `series` of the series that stands out."""
        return self.first_index + (
            self.groups.index(self.active_group) if self.active_group in self.groups else 0
        )

    @cached_property
    def other_indices(self) -> list[int]:
        """The indices of the visible series of other fits that share the axes of the active one."""
        model, own = self.model, self.own_indices
        return [
            k
            for k, item in enumerate(self.series)
            if k not in own
            and (item.model.x, item.model.coding) == (model.x, model.coding)
            and not item.style.is_hidden
            and len(model.x) == 1
            and not self.shows_differences
        ]

    def get_series_style(self, index: int, theme: Theme) -> ResolvedSeriesStyle:
        """Return the style of the series at `index`."""
        return resolve_style(
            self.document.figure.style,
            self.series,
            index,
            self.active_index,
            theme,
        )

    @cached_property
    def model(self) -> ResolvedModel:
        """The active model, without a grouping that failed."""
        model = self.analysis.model
        return (
            model
            if self.groups or model.group_column is None
            else replace(model, group_column=None)
        )

    @property
    def is_direct(self) -> bool:
        """Whether the main plot shows the table's y and x directly."""
        return (len(self.model.x) == 1 or self.fit is None) and not self.shows_differences

    @property
    def predictor_index(self) -> int | None:
        """The index of the x on the horizontal axis; None for the fitted values."""
        return (
            0
            if self.is_direct
            else None
            if self.shows_differences
            else self.document.figure.predictor_index
        )

    def get_fits(self) -> dict[int, FitResult]:
        """Return each fit by group index."""
        return {
            group: fit for group, k in enumerate(self.own_indices) if (fit := self.series[k].fit)
        }

    def iterate_members(
        self, observations: Observations
    ) -> Iterator[tuple[int, RowIndices | slice]]:
        for name, rows in observations.iterate_groups():
            yield self._group_indices.get(name, 0), rows

    @cached_property
    def _group_indices(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.groups)}

    def evaluate_by_group(
        self, observations: Observations, compute: Callable[[Curve, Observations], FloatArray]
    ) -> FloatArray:
        """Apply `compute` to each row with its group's curve; NaN where the group has no fit."""
        if self.fit is not None and not self.groups:
            return compute(self.fit.curve, observations)
        values, fits = np.full(len(observations), math.nan), self.get_fits()
        for group, rows in self.iterate_members(observations):
            if group in fits:
                values[rows] = compute(fits[group].curve, observations.take_rows(rows))
        return values

    def compute_fitted(self, observations: Observations) -> FloatArray:
        """Return the fitted values, on the scale of the fit."""
        return self.evaluate_by_group(
            observations, lambda curve, rows: curve.compute_fitted(rows.u)
        )

    def compute_fitted_y(self, observations: Observations) -> FloatArray:
        """Return the fitted values, in the units of y."""
        return self.evaluate_by_group(
            observations, lambda curve, rows: curve.to_y(curve.compute_fitted(rows.u))
        )

    def compute_residuals(self, observations: Observations) -> FloatArray:
        return self.evaluate_by_group(
            observations, lambda curve, rows: curve.compute_residuals(rows.u, rows.v)
        )
