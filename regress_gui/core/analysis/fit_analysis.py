"""One fit of a document, with its sums and its result."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regress_gui.core.analysis.fitting import fit_groups
from regress_gui.core.analysis.resolution import needs_resolving, resolve_model
from regress_gui.core.covariance.adjustment import remove_errors
from regress_gui.core.covariance.estimation import estimate_covariance, needs_residuals
from regress_gui.core.data.block import BLOCK_ROWS, Block
from regress_gui.core.data.diff import TableDiff, compute_bulk_diff, compute_diff
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.data.table import Table
from regress_gui.core.document.document import Document, FitSpec, Queries
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.model import CovarianceType, ModelSpec, Weighting
from regress_gui.core.estimators.registry import get_estimator, get_procedure
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.categories import list_factors
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import RowStatus
from regress_gui.core.regression.resolved_model import ResolvedModel
from regress_gui.core.regression.result import FitResult
from regress_gui.core.regression.statistics import (
    SufficientStatistics,
    compute_statistics,
    list_group_names,
)
from regress_gui.core.regression.unused_rows import describe_empty_fit, describe_invalid_weight
from regress_gui.i18n.messages import tr

_MAX_SYNCHRONOUS_TERMS = 12
_MAX_SYNCHRONOUS_PASS = 4_000  # rows times terms
_MAX_SYNCHRONOUS_GROUPS = 16  # every group is solved again on each edit
_MAX_SYNCHRONOUS_FITS = 4


@dataclass(frozen=True, eq=False)
class FitAnalysis:
    """The fit `spec` of `document`. It has a `fit`, or else an `error_message`.

    `table` is that of the document, with any indicator columns of `model`. `design` and
    `statistics` are None only if the model is invalid. `group_names` has all groups, fitted or
    not, in the order of the table.
    """

    document: Document
    spec: FitSpec
    table: Table
    model: ResolvedModel
    design: Design | None = None
    statistics: SufficientStatistics | None = None
    group_names: tuple[str, ...] = ()
    fit: FitResult | None = None
    error_message: str = ""

    @staticmethod
    def from_spec(document: Document, spec: FitSpec, error_message: str = "") -> FitAnalysis:
        """Return an analysis of `spec` that has no result."""
        model = ResolvedModel.from_spec(spec.get_model(document.table))
        return FitAnalysis(document, spec, document.table, model, error_message=error_message)

    @property
    def queries(self) -> Queries:
        return self.spec.queries

    @property
    def is_pending(self) -> bool:
        """Whether the fit lacks its standard errors, which `finish_fit` would add."""
        return self.fit is not None and self.fit.covariance_type is CovarianceType.AUTO

    @property
    def series_count(self) -> int:
        return len(self.group_names) or 1

    @property
    def unusable_count(self) -> int:
        return self.statistics.unusable_count if self.statistics else 0

    def with_queries(self, queries: Queries) -> FitAnalysis:
        return replace(self, spec=replace(self.spec, queries=queries))

    def with_figure(self, figure: FigureSpec) -> FitAnalysis:
        return replace(self, document=replace(self.document, figure=figure))

    def get_fit(self, group: str) -> tuple[FitResult | None, str]:
        """Return the fit of `group` ("" for the pooled fit), and the reason if there is none."""
        if self.fit is None or not group:
            return self.fit, self.error_message
        return self.fit.groups.get(group), self.fit.unfitted_groups.get(group, "")

    def require_fit(self) -> tuple[Design, FitResult]:
        """Return the design and the fit; raise Refusal with the cause if there is no fit."""
        if self.design is None or self.fit is None:
            raise Refusal(self.error_message)
        return self.design, self.fit

    @cached_property
    def fit_with_excluded(self) -> FitResult | None:
        """The fit with all excluded rows included. Slow for an estimator that needs the rows."""
        if self.statistics is None or not self.statistics.excluded:
            return None
        table = Table(self.table.columns, tuple(map(Block.without_marks, self.table.blocks)))
        included = replace(self, table=table, statistics=self.statistics.include_excluded())
        return _fit_statistics(included, AnalysisCache(), ignore_progress, may_defer=False).fit


def analyze_fit(
    document: Document,
    spec: FitSpec,
    previous: FitAnalysis | None,
    cache: AnalysisCache,
    progress: Progress = ignore_progress,
    *,
    may_defer: bool = False,
) -> FitAnalysis:
    """Fit `spec`. The result is bit-identical without `previous`, whose sums it updates.

    With `may_defer`, the fit is left pending if its errors need a pass over the rows.
    """
    analysis = sum_rows(document, spec, previous, cache, progress)
    return finish_fit(analysis, cache, progress, may_defer=may_defer)


def sum_rows(
    document: Document,
    spec: FitSpec,
    previous: FitAnalysis | None,
    cache: AnalysisCache,
    progress: Progress,
) -> FitAnalysis:
    """Return the analysis of `spec` with its statistics and groups, for `finish_fit`."""
    table, model = document.table, ResolvedModel.from_spec(spec.get_model(document.table))
    try:
        table, model = resolve_model(table, model, cache, progress)
        get_estimator(model)
        design, diff = Design.from_table(table, model), _find_diff(previous, table, model)
        if diff is None and previous and _has_same_key(previous, model):
            diff = compute_bulk_diff(previous.table, table)
        if diff is None or previous is None or previous.statistics is None:
            statistics = compute_statistics(table, model, cache, progress)
        else:
            statistics = previous.statistics.apply_diff(diff, model, progress)
    except Refusal as refusal:
        return FitAnalysis(document, spec, table, model, error_message=str(refusal))
    groups = (
        ()
        if model.group_column is None
        else list_group_names(statistics, table, model.group_column)
    )
    return FitAnalysis(document, spec, table, model, design, statistics, groups)


def finish_fit(
    analysis: FitAnalysis, cache: AnalysisCache, progress: Progress, *, may_defer: bool
) -> FitAnalysis:
    """Add what `analysis` lacks: its fit and, unless `may_defer`, any pending errors."""
    design, fit = analysis.design, analysis.fit
    if design is None or analysis.error_message:
        return analysis
    if fit is None:
        return _fit_statistics(analysis, cache, progress, may_defer=may_defer)
    if may_defer or not (analysis.is_pending and fit.classical):
        return analysis
    fit = estimate_covariance(fit.classical, design, analysis.table, cache, progress)
    return replace(analysis, fit=fit)


def reuse_analysis(
    document: Document, spec: FitSpec, previous: FitAnalysis | None
) -> FitAnalysis | None:
    """Return `previous` for `spec` of `document`, if nothing that its fit reads has changed."""
    if previous is None or (previous.spec is not spec and previous.spec.model != spec.model):
        return None
    if previous.document.table is document.table:
        table = previous.table
    elif previous.table is previous.document.table and _has_same_cells(previous, document.table):
        table = document.table
    elif _differs_only_in_decimals(previous.document.table, document.table):
        indicators = previous.table.columns[len(document.table.columns) :]
        table = document.table
        if previous.table is not previous.document.table:
            table = Table((*table.columns, *indicators), previous.table.blocks)
    else:
        return None
    return replace(previous, document=document, spec=spec, table=table)


def estimate_fit_cost(table: Table, model: ModelSpec, previous: FitAnalysis | None) -> float:
    """Return the time to fit `model`, without its errors, in units of what a frame can spare."""
    resolved = ResolvedModel.from_spec(model)
    diff = None if needs_resolving(table, model) else _find_diff(previous, table, resolved)
    row_count = (len(table) if diff is None else len(diff)) * len(model.responses)
    term_count: float = model.term_count
    if list_factors(table.columns, model):  # whose number of terms is known only once it is coded
        term_count = previous.model.term_count if previous and previous.model.coding else math.inf
    if term_count > _MAX_SYNCHRONOUS_TERMS and (diff is None or row_count):
        return math.inf
    group_cost = max(len(previous.group_names) if previous else 1, 1) / _MAX_SYNCHRONOUS_GROUPS
    weight_factor = 1 if model.weighting is Weighting.NONE else 4
    costs = [
        1 / _MAX_SYNCHRONOUS_FITS,
        group_cost,
        row_count * model.term_count**2 * weight_factor / (2 * BLOCK_ROWS),
    ]
    with suppress(Refusal):  # an invalid model fails at once
        if (procedure := get_procedure(resolved, table.columns)).refit is not None:
            costs += [3 * group_cost, len(table) / procedure.max_synchronous_rows]
    return max(costs)


def has_slow_errors(table: Table, model: ModelSpec, previous: FitAnalysis | None) -> bool:
    """Return whether a pass over the residuals could take over a few milliseconds."""
    group_count = max(len(previous.group_names) if previous else 1, 1)
    row_count = len(table) * len(model.responses) + 300 * group_count
    return row_count * model.term_count > _MAX_SYNCHRONOUS_PASS


def _differs_only_in_decimals(old: Table, new: Table) -> bool:
    return (
        old.blocks is new.blocks
        and len(old.columns) == len(new.columns)
        and all(
            a is b or replace(a, decimals=b.decimals) == b
            for a, b in zip(old.columns, new.columns, strict=True)
        )
    )


def _has_same_cells(previous: FitAnalysis, table: Table) -> bool:
    """Return whether a one-block `table` differs only in numbers that the fit ignores."""
    old, model = previous.table, previous.model
    if old.columns is not table.columns or not len(old.blocks) == len(table.blocks) == 1:
        return False
    (a,), (b,) = old.blocks, table.blocks
    is_plain = model.weighting is Weighting.NONE and model.group_column is None and not model.where
    return (
        is_plain
        and all(a.cells[i] is b.cells[i] for i in (*model.x, *model.responses))
        and (a.flags is b.flags or np.array_equal(a.flags, b.flags))
    )


def _has_same_key(previous: FitAnalysis, model: ResolvedModel) -> bool:
    return previous.statistics is not None and previous.model.statistics_key == model.statistics_key


def _find_diff(
    previous: FitAnalysis | None, table: Table, model: ResolvedModel
) -> TableDiff | None:
    """Return a small diff that updates the statistics of `previous`; None if there is none."""
    return (
        compute_diff(previous.table, table) if previous and _has_same_key(previous, model) else None
    )


def _fit_statistics(
    analysis: FitAnalysis, cache: AnalysisCache, progress: Progress, *, may_defer: bool
) -> FitAnalysis:
    table, model, design, statistics = (
        analysis.table,
        analysis.model,
        analysis.design,
        analysis.statistics,
    )
    assert design is not None
    assert statistics is not None
    try:
        if statistics.statuses[RowStatus.INVALID_WEIGHT]:
            raise Refusal(describe_invalid_weight(table, model, statistics))
        if not statistics.n:
            raise Refusal(describe_empty_fit(table, model, statistics))
        fit = fit_groups(table, design, statistics, progress)
        if may_defer and needs_residuals(fit, model):
            fit = remove_errors(
                fit, CovarianceType.AUTO, tr("The standard errors are being updated.")
            )
        else:
            fit = estimate_covariance(fit, design, table, cache, progress)
    except Refusal as refusal:
        return replace(analysis, fit=None, error_message=str(refusal))
    return replace(analysis, fit=fit)
