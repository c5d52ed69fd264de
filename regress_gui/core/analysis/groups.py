"""Iterate over the groups of a fit, and over their rows block by block."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.covariance.series import ENTRY_ORDER, list_candidate_orders
from regress_gui.core.data.arrays import RowIndices
from regress_gui.core.data.progress import Progress
from regress_gui.core.document.document import Document
from regress_gui.core.document.row_edits import set_excluded
from regress_gui.core.regression.observations import (
    Observations,
    RowStatus,
    iterate_observations,
    read_row_observations,
    read_used_observations,
)
from regress_gui.core.regression.result import FitResult


def get_group_fits(fit: FitResult) -> dict[str, FitResult]:
    """Return each group's fit by name; for an ungrouped fit, the fit itself under ""."""
    return fit.groups if fit.groups or fit.unfitted_groups else {"": fit}


def iterate_used_by_group(
    analysis: FitAnalysis, progress: Progress
) -> Iterator[tuple[str, Observations]]:
    """Yield the used rows of each batch, split by group. No part is empty."""
    table, model = analysis.table, analysis.model
    group_count = len(analysis.group_names)
    for observations in iterate_observations(table, model, progress, group_count=group_count):
        used = observations.used
        if used.group is not None:
            yield from (
                (name, used.take_rows(selector)) for name, selector in used.iterate_groups()
            )
        elif len(used):
            yield "", used


def iterate_in_time_order(
    analysis: FitAnalysis, progress: Progress
) -> Iterator[tuple[str, Observations]]:
    """Like `iterate_used_by_group`, but sorted by time, or by x if the rows are sorted by y."""
    design, table = analysis.design, analysis.table
    parts = iterate_used_by_group(analysis, progress)
    first_part = next(parts, None)
    if design is None or first_part is None:
        return
    is_sorted = (
        len(table.blocks) > 1 and list_candidate_orders(first_part[1], design)[0] is ENTRY_ORDER
    )
    if is_sorted and design.time_index is not None:
        is_sorted = table.is_ascending(design.model.x[design.time_index])
    if is_sorted:
        yield from chain([first_part], parts)
        return
    used = read_used_observations(table, design.model, progress)
    for name, rows in used.iterate_groups():
        group = used.take_rows(rows)
        for chunk in list_candidate_orders(group, design)[0].iterate_chunks(group):
            yield name, chunk


def exclude_readings(document: Document, analysis: FitAnalysis, rows: RowIndices) -> Document:
    """Exclude the y of `analysis` in `rows`; of replicates, the furthest from the fit."""
    model, fit = analysis.model, analysis.fit
    readings = read_row_observations(analysis.table, model, rows)
    distances = np.zeros(len(readings))
    for name, members in readings.iterate_groups():
        if group_fit := fit and get_group_fits(fit).get(name):
            distances[members] = np.abs(group_fit.curve.compute_residuals(readings.u, readings.v))[
                members
            ]
    furthest = (
        np.where(readings.status == RowStatus.USED, distances, -1)
        .reshape(len(rows), -1)
        .argmax(axis=1)
    )
    for index, column in enumerate(model.responses):
        document = set_excluded(document, rows[furthest == index], is_excluded=True, column=column)
    return document
