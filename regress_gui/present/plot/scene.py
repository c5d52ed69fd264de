"""A document and its fits, as the plots show them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.analysis.series import Series, list_series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.arrays import FloatArray, RowIndices
from regress_gui.core.document.document import Document
from regress_gui.core.document.model import ModelSpec
from regress_gui.core.inference.agreement import Agreement, compute_agreement
from regress_gui.core.inference.factors import list_level_lines
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.present.plot.looks import SeriesLook, get_look
from regress_gui.present.plot.theme import Theme


@dataclass(frozen=True, eq=False)
class Scene:
    """The active fit, in `document`, among the `series` of all fits in `requested`.

    A provisional scene shows the fit of an earlier document until its own is ready.
    """

    document: Document
    fit: FitResult | None = None
    groups: tuple[str, ...] = ()
    is_provisional: bool = False
    series: tuple[Series, ...] = ()
    requested: Document | None = None
    active_group: str = ""
    is_by_level: bool = False  # the groups are the levels of one fit's categorical x

    @staticmethod
    def from_snapshot(snapshot: Snapshot, active_group: str = "") -> Scene:
        return Scene(
            snapshot.document,
            snapshot.fit,
            snapshot.group_names,
            False,
            list_series(snapshot),
            snapshot.requested,
            active_group,
        )

    @staticmethod
    def for_display(snapshot: Snapshot, active_group: str = "") -> Scene:
        """Like `from_snapshot`, but a lone fit of one x and one factor has a line per level."""
        scene, design, fit = (
            Scene.from_snapshot(snapshot, active_group),
            snapshot.design,
            snapshot.fit,
        )
        if (
            not (design and fit and (coding := design.model.coding))
            or len(scene.series) > 1
            or not (lines := list_level_lines(fit, design))
        ):
            return scene
        model = replace(
            design.model,
            x=design.model.x[:1],
            group_column=coding.columns[0],
            coding=None,
            interaction=False,
        )
        series = tuple(
            Series(level, 0, model, snapshot.requested.fits[0].get_style(level), fit=line)
            for level, line in lines.items()
        )
        document = replace(snapshot.document, model=model)
        return Scene(
            document,
            replace(fit, groups=lines),
            tuple(lines),
            False,
            series,
            snapshot.requested,
            active_group,
            True,
        )

    @cached_property
    def agreement(self) -> Agreement | None:
        """The agreement of the active series, if the figure is its Bland-Altman plot."""
        item = self.series[self.active_index] if self.active_index < len(self.series) else None
        return (
            compute_agreement(item.snapshot, item.group)
            if self.shows_differences and item and item.snapshot
            else None
        )

    @property
    def shows_differences(self) -> bool:
        document = self.document
        return (
            document.figure.shows_differences
            and document.queries.agreement
            and len(document.model.x) == 1
        )

    @cached_property
    def first_index(self) -> int:
        """The index in `series` of the active fit, or of its first group."""
        fit_index = (self.requested or self.document).active_index
        return next((k for k, item in enumerate(self.series) if item.fit_index == fit_index), 0)

    @cached_property
    def active_index(self) -> int:
        """The index in `series` of the series that stands out."""
        return self.first_index + (
            self.groups.index(self.active_group) if self.active_group in self.groups else 0
        )

    @cached_property
    def other_indices(self) -> list[int]:
        """The indices of the visible series of other fits that share the axes of the active one."""
        model, own = (
            self.document.model,
            range(self.first_index, self.first_index + max(len(self.groups), 1)),
        )
        return [
            k
            for k, item in enumerate(self.series)
            if k not in own
            and (item.model.x, item.model.coding) == (model.x, model.coding)
            and not item.style.is_hidden
            and len(model.x) == 1
            and not self.shows_differences
        ]

    def get_look(self, index: int, theme: Theme) -> SeriesLook:
        """Return the look of the series at `index`."""
        return get_look(
            self.document.figure.style,
            self.series,
            index if index < len(self.series) else 0,
            self.active_index,
            theme,
        )

    @cached_property
    def model(self) -> ModelSpec:
        """The document's model, without a grouping that failed."""
        model = self.document.model
        return model if self.groups else replace(model, group_column=None)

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
        if self.fit is None or not self.groups:
            return {} if self.fit is None else {0: self.fit}
        fitted = self.fit.groups
        return {index: fitted[name] for index, name in enumerate(self.groups) if name in fitted}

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

    def compute_residuals(self, observations: Observations) -> FloatArray:
        return self.evaluate_by_group(
            observations, lambda curve, rows: curve.compute_residuals(rows.u, rows.v)
        )
