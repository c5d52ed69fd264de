"""The series of a document: each ungrouped fit, and each group of a grouped fit."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.block import EXCLUDED, Block
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document
from regress_gui.core.document.figure import SeriesStyle
from regress_gui.core.document.fit_names import list_fit_names
from regress_gui.core.document.model import TIME_UNITS, ModelSpec
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult

_MAX_ESTIMATED_CELLS = 500_000


class LineEstimate(NamedTuple):
    """A line in plain floats, for display until its fit is ready."""

    n: int
    slope: float
    intercept: float


@dataclass(frozen=True, eq=False, slots=True)
class Series:
    """While its fit is updated, it has no `snapshot` and no `fit`, but may have an `estimate`."""

    name: str
    fit_index: int
    model: ModelSpec
    style: SeriesStyle
    snapshot: Snapshot | None = None
    fit: FitResult | None = None
    error_message: str = ""
    estimate: LineEstimate | None = None

    @property
    def group(self) -> str:
        return self.style.group

    @property
    def key(self) -> tuple[int, str]:
        return self.fit_index, self.style.group


def list_series(snapshot: Snapshot) -> tuple[Series, ...]:
    document, series = snapshot.requested, []
    names = list_fit_names(document)
    for index, (spec, member) in enumerate(zip(document.fits, snapshot.fit_snapshots, strict=True)):
        for group in member.group_names or [""]:
            style = spec.get_style(group)
            parts = [names[index]] * (len(names) > 1 or not group) + [group] * bool(group)
            series.append(
                Series(
                    style.label or ": ".join(parts),
                    index,
                    member.document.model,
                    style,
                    member,
                    *member.get_fit(group),
                )
            )
    return tuple(series)


def iterate_fitted_series(snapshot: Snapshot) -> Iterator[tuple[str, Design, FitResult]]:
    """Yield the name, design and fit of each series that has one. A lone fit has no name."""
    for item in list_series(snapshot):
        if item.fit and item.snapshot and item.snapshot.design:
            yield (
                item.name if item.group or snapshot.members else "",
                item.snapshot.design,
                item.fit,
            )


def list_provisional_series(document: Document) -> tuple[Series, ...] | None:
    """Return the series of `document` without fitting it; None if it has groups."""
    if any(fit.model.group_column is not None for fit in document.fits):
        return None
    names, estimates = list_fit_names(document), _estimate_lines(document)
    return tuple(
        Series(names[index], index, fit.model, fit.get_style(), estimate=estimates.get(index))
        for index, fit in enumerate(document.fits)
    )


def _estimate_lines(document: Document) -> dict[int, LineEstimate]:
    """Estimate at once all plain lines on the x column of the active fit, by fit index."""
    table, x_column = document.table, document.model.x[0]
    models = {
        index: fit.model
        for index, fit in enumerate(document.fits)
        if fit.model.x == (x_column,) and fit.model.is_plain_line
    }
    if not models or not 0 < len(models) * len(table) <= _MAX_ESTIMATED_CELLS:
        return {}
    try:
        design = Design.from_table(table, next(iter(models.values())))
    except Refusal:
        return {}
    block = Block.concatenate(table.blocks)
    x, y = (
        block.cells[x_column].values,
        np.array([block.cells[m.y].values for m in models.values()]),
    )
    low, high = np.array([m.x_range or (-math.inf, math.inf) for m in models.values()]).T[
        :, :, None
    ]
    is_used = (x >= low) & (x <= high) & ~np.isnan(y) & (block.flags & EXCLUDED == 0)
    for row, model in enumerate(models.values()):
        if (excluded := block.cells[model.y].excluded) is not None:
            is_used[row] &= ~excluded
    with np.errstate(all="ignore"):
        u, counts = np.broadcast_to(x - design.origins[0], y.shape), is_used.sum(axis=1)
        mean_u, mean_y = (values.sum(axis=1, where=is_used) / counts for values in (u, y))
        du, dy = (
            np.where(is_used, u - mean_u[:, None], 0),
            np.where(is_used, y - mean_y[:, None], 0),
        )
        slopes = np.vecdot(du, dy) / np.vecdot(du, du)
        intercepts = mean_y - slopes * mean_u
    is_time = table.columns[x_column].is_time
    return {
        index: LineEstimate(n, slope * (TIME_UNITS[model.time_unit] if is_time else 1), intercept)
        for (index, model), n, slope, intercept in zip(
            models.items(), counts.tolist(), slopes.tolist(), intercepts.tolist(), strict=True
        )
        if math.isfinite(slope + intercept)
    }
