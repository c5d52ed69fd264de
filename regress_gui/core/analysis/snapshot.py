"""A document paired with its fit, so that stale results cannot be shown as current."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.analysis.fitting import fit_groups
from regress_gui.core.analysis.resolution import needs_resolving, resolve_document
from regress_gui.core.covariance.adjustment import remove_errors
from regress_gui.core.covariance.estimation import estimate_covariance, needs_residuals
from regress_gui.core.data.block import BLOCK_ROWS, Block
from regress_gui.core.data.diff import TableDiff, compute_bulk_diff, compute_diff
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document
from regress_gui.core.document.fits import validate_series_count
from regress_gui.core.document.model import CovarianceType, Weighting
from regress_gui.core.estimators.registry import get_estimator
from regress_gui.core.regression.categories import list_factors
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import RowStatus
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.statistics import (
    SufficientStatistics,
    compute_statistics,
    list_group_names,
)
from regress_gui.core.regression.unused_rows import describe_empty_fit, describe_invalid_weight
from regress_gui.i18n.messages import tr

_MAX_SYNCHRONOUS_FITS = 4
_MAX_SYNCHRONOUS_TERMS = 12
_MAX_SYNCHRONOUS_PASS = 4_000  # rows times terms
_MAX_SYNCHRONOUS_GROUPS = 16  # every group is solved again on each edit


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Has a `fit`, or else an `error_message`.

    `design` and `statistics` are None only if the model is invalid. `document` holds this one
    fit, with any setting that depends on the data resolved. If `requested` has several fits,
    `members` holds the snapshot of each, and the other fields are those of the active one.
    """

    document: Document
    design: Design | None = None
    statistics: SufficientStatistics | None = None
    fit: FitResult | None = None
    error_message: str = ""
    members: tuple[Snapshot, ...] = ()
    unresolved: Document | None = None

    @property
    def requested(self) -> Document:
        """The document that was analyzed."""
        return self.unresolved or self.document

    @property
    def fit_snapshots(self) -> tuple[Snapshot, ...]:
        """The snapshot of each fit of `requested`."""
        return self.members or (self,)

    def get_fit(self, group: str) -> tuple[FitResult | None, str]:
        """Return the fit of `group` ("" for the pooled fit), and the reason if there is none."""
        if self.fit is None or not group:
            return self.fit, self.error_message
        return self.fit.groups.get(group), self.fit.unfitted_groups.get(group, "")

    @cached_property
    def is_pending(self) -> bool:
        """Whether a fit lacks its standard errors, which `analyze_document` would add."""
        return any(
            s.fit is not None and s.fit.covariance_type is CovarianceType.AUTO
            for s in self.fit_snapshots
        )

    @cached_property
    def group_names(self) -> tuple[str, ...]:
        """The names of all groups, fitted or not, in the order of the table."""
        column = self.document.model.group_column
        if column is None or self.statistics is None:
            return ()
        return list_group_names(self.statistics, self.document.table, column)

    @cached_property
    def fit_with_excluded(self) -> FitResult | None:
        """The fit with all excluded rows included. Slow for an estimator that needs the rows."""
        if self.design is None or self.statistics is None or not self.statistics.excluded:
            return None
        document = self.document
        blocks = map(Block.without_marks, document.table.blocks)
        document = replace(document, table=replace(document.table, blocks=tuple(blocks)))
        statistics = self.statistics.include_excluded()
        return _fit_statistics(document, self.design, statistics, ignore_progress).fit


def analyze_document(
    document: Document,
    previous: Snapshot | None = None,
    progress: Progress = ignore_progress,
    may_defer: bool = False,
) -> Snapshot:
    """Fit `document`. `previous` is only a cache: the result is bit-identical without it.

    With `may_defer`, a fit is left pending if its errors need a pass over the rows.
    """
    members, pairs = [], _pair_with_previous(document, previous)
    for index, (single, earlier) in enumerate(pairs):
        fit_progress = scale_progress(progress, index / len(pairs), (index + 1) / len(pairs))
        if (snapshot := _reuse_snapshot(single, earlier)) is None:
            snapshot = _analyze_fit(single, earlier, fit_progress, may_defer)
        members.append(snapshot if may_defer else _complete_snapshot(snapshot, fit_progress))
    return _join_snapshots(document, members)


def analyze_if_cheap(document: Document, previous: Snapshot | None) -> Snapshot | None:
    """Like `analyze_document`, but return None if that could take over a few milliseconds.

    If only the pass over the residuals would be slow, the snapshot is pending.
    """
    if (
        previous is not None
        and _count_changed_models(previous.requested, document) > _MAX_SYNCHRONOUS_FITS
    ):
        return None
    pairs = _pair_with_previous(document, previous)
    reused = [_reuse_snapshot(*pair) for pair in pairs]
    if reused.count(None) > _MAX_SYNCHRONOUS_FITS:
        return None
    members = []
    for snapshot, pair in zip(reused, pairs, strict=True):
        if (member := snapshot or _analyze_fit_if_cheap(*pair)) is None:
            return None
        members.append(member)
    return _join_snapshots(document, members)


def _count_changed_models(old: Document, new: Document) -> int:
    if len(new.fits) <= _MAX_SYNCHRONOUS_FITS:
        return 0
    return len({fit.model for fit in new.fits} - {fit.model for fit in old.fits})


def _pair_with_previous(
    document: Document, previous: Snapshot | None
) -> list[tuple[Document, Snapshot | None]]:
    """Return a document for each fit, with the earlier snapshot that is most like it."""
    if not document.other_fits and not (previous and previous.members):
        return [(document, previous)]
    earlier = previous.fit_snapshots if previous else ()
    by_model = {snapshot.requested.model: snapshot for snapshot in earlier}
    return [
        (
            document.with_fits([fit]) if document.other_fits else document,
            by_model.get(fit.model) or (earlier[min(index, len(earlier) - 1)] if earlier else None),
        )
        for index, fit in enumerate(document.fits)
    ]


def _join_snapshots(document: Document, members: list[Snapshot]) -> Snapshot:
    if len(members) == 1:
        return members[0]
    try:
        validate_series_count(sum(len(member.group_names) or 1 for member in members))
    except Refusal as refusal:
        members = [Snapshot(member.requested, error_message=str(refusal)) for member in members]
    return replace(members[document.active_index], members=tuple(members), unresolved=document)


def _reuse_snapshot(document: Document, previous: Snapshot | None) -> Snapshot | None:
    """Return `previous` with `document`, if nothing that its fit reads has changed."""
    if previous is None or previous.requested.model != document.model:
        return None
    if previous.requested.table is document.table:
        if previous.unresolved is None:
            return replace(previous, document=document)
        resolved = replace(document, table=previous.document.table, model=previous.document.model)
        return replace(previous, document=resolved, unresolved=document)
    if previous.document.table is previous.requested.table and _has_same_cells(
        previous.document.table, document
    ):
        return replace(
            previous, document=replace(document, model=previous.document.model), unresolved=document
        )
    return None


def _has_same_cells(old: Table, document: Document) -> bool:
    """Return whether a one-block table differs from `old` only in numbers that the fit ignores."""
    new, model = document.table, document.model
    if old.columns is not new.columns or not len(old.blocks) == len(new.blocks) == 1:
        return False
    (a,), (b,) = old.blocks, new.blocks
    indices = (*model.x, *model.responses, *new.text_columns)
    is_plain = model.weighting is Weighting.NONE and model.group_column is None and not model.where
    return (
        is_plain
        and all(a.cells[i] is b.cells[i] for i in indices)
        and np.array_equal(a.flags, b.flags)
    )


def _analyze_fit(
    document: Document, previous: Snapshot | None, progress: Progress, may_defer: bool
) -> Snapshot:
    try:
        resolved = resolve_document(document, progress)
    except Refusal as refusal:
        return Snapshot(document, error_message=str(refusal))
    if (diff := _find_diff(previous, resolved, compute_diff)) is None:
        diff = _find_diff(previous, resolved, compute_bulk_diff)
    snapshot = _build_snapshot(resolved, previous, diff, progress, may_defer)
    return snapshot if resolved is document else replace(snapshot, unresolved=document)


def _analyze_fit_if_cheap(document: Document, previous: Snapshot | None) -> Snapshot | None:
    model, table = document.model, document.table
    diff = None if needs_resolving(document) else _find_diff(previous, document, compute_diff)
    row_count = (len(table) if diff is None else len(diff)) * len(model.responses)
    cost = row_count * model.term_count**2 * (1 if model.weighting is Weighting.NONE else 4)
    try:
        estimator = get_estimator(model)
    except Refusal as refusal:
        return Snapshot(document, error_message=str(refusal))
    needs_rows = (
        estimator.refit is not None
        or model.segmented
        or any(sigma.is_percent for sigma in model.sigmas)
    )
    group_count = len(previous.statistics.used) if previous and previous.statistics else 1
    if (
        cost > 2 * BLOCK_ROWS
        or (model.term_count > _MAX_SYNCHRONOUS_TERMS and row_count > 0)
        or group_count * (3 if needs_rows else 1) > _MAX_SYNCHRONOUS_GROUPS
        or (needs_rows and len(table) > estimator.max_synchronous_rows)
    ):
        return None
    if list_factors(table.columns, model) and not (
        previous
        and previous.design
        and previous.design.model.coding
        and previous.design.model.term_count <= _MAX_SYNCHRONOUS_TERMS
    ):
        return None
    pass_cost = (len(table) * len(model.responses) + 300 * group_count) * model.term_count
    return _analyze_fit(document, previous, ignore_progress, pass_cost > _MAX_SYNCHRONOUS_PASS)


def _complete_snapshot(snapshot: Snapshot, progress: Progress) -> Snapshot:
    if not (snapshot.is_pending and snapshot.design and snapshot.fit and snapshot.fit.classical):
        return snapshot
    fit = estimate_covariance(
        snapshot.fit.classical, snapshot.design, snapshot.document.table, progress
    )
    return replace(snapshot, fit=fit)


def _find_diff(
    previous: Snapshot | None,
    document: Document,
    compute: Callable[[Table, Table], TableDiff | None],
) -> TableDiff | None:
    """Return the diff that updates the statistics of `previous`; None if there is none."""
    if previous is None or previous.statistics is None:
        return None
    old, new = previous.document.model, document.model
    if old is not new and old.statistics_key != new.statistics_key:
        return None
    return compute(previous.document.table, document.table)


def _build_snapshot(
    document: Document,
    previous: Snapshot | None,
    diff: TableDiff | None,
    progress: Progress,
    may_defer: bool,
) -> Snapshot:
    try:
        get_estimator(document.model)
        design = Design.from_table(document.table, document.model)
        if diff is None or previous is None or previous.statistics is None:
            statistics = compute_statistics(document.table, document.model, progress)
        else:
            statistics = previous.statistics.apply_diff(diff, document.model, progress)
    except Refusal as refusal:
        return Snapshot(document, error_message=str(refusal))
    return _fit_statistics(document, design, statistics, progress, may_defer)


def _fit_statistics(
    document: Document,
    design: Design,
    statistics: SufficientStatistics,
    progress: Progress,
    may_defer: bool = False,
) -> Snapshot:
    try:
        if statistics.statuses[RowStatus.INVALID_WEIGHT]:
            raise Refusal(describe_invalid_weight(document, statistics))
        if not statistics.n:
            raise Refusal(describe_empty_fit(document, statistics))
        fit = fit_groups(document, design, statistics, progress)
        if may_defer and needs_residuals(fit, design.model):
            fit = remove_errors(
                fit, CovarianceType.AUTO, tr("The standard errors are being updated.")
            )
        else:
            fit = estimate_covariance(fit, design, document.table, progress)
        return Snapshot(document, design, statistics, fit)
    except Refusal as refusal:
        return Snapshot(document, design, statistics, error_message=str(refusal))


def select_fitted(snapshot: Snapshot) -> Snapshot:
    """Return `snapshot` with an active fit that has a line; raise Refusal if none has one."""
    if snapshot.fit is not None:
        return snapshot
    for index, member in enumerate(snapshot.members):
        if member.fit is not None:
            return _join_snapshots(
                snapshot.requested.with_fits(snapshot.requested.fits, index), list(snapshot.members)
            )
    raise Refusal(snapshot.error_message)
