"""A document paired with its fits, so that stale results cannot be shown as current."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from operator import attrgetter

from regress_gui.core.analysis.fit_analysis import (
    FitAnalysis,
    analyze_fit,
    estimate_fit_cost,
    finish_fit,
    has_slow_errors,
    reuse_analysis,
    sum_rows,
)
from regress_gui.core.analysis.series import Series
from regress_gui.core.data.progress import Progress, ignore_progress, scale_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Document, FitSpec
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.fit_names import list_fit_names
from regress_gui.core.document.ids import FitId, SeriesId
from regress_gui.core.document.model import MAX_SERIES, ModelSpec
from regress_gui.core.regression.cache import AnalysisCache
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`analyses` has each fit of `document`, in order.

    `failed_checks` is the cache of `list_failed_checks`, which several outputs of one run need.
    """

    document: Document
    analyses: Mapping[FitId, FitAnalysis]
    failed_checks: dict[FitId, list[tuple[str, str]]] = field(default_factory=dict, init=False)

    @cached_property
    def is_pending(self) -> bool:
        """Whether a fit lacks its standard errors, which `analyze_document` would add."""
        return any(analysis.is_pending for analysis in self.analyses.values())

    @property
    def has_several_fits(self) -> bool:
        return len(self.analyses) > 1

    @cached_property
    def series(self) -> tuple[Series, ...]:
        names = list_fit_names(self.document)
        return tuple(
            Series.from_analysis(analysis, group, name if len(names) > 1 or not group else "")
            for name, analysis in zip(names, self.analyses.values(), strict=True)
            for group in analysis.group_names or [""]
        )

    def with_figure(self, figure: FigureSpec) -> Snapshot:
        document = replace(self.document, figure=figure)
        return Snapshot(
            document, {k: replace(a, document=document) for k, a in self.analyses.items()}
        )

    def list_fitted(self) -> list[tuple[str, FitAnalysis]]:
        """Return the name and analysis of each fit that has a result. A lone fit has no name."""
        names = list_fit_names(self.document) if self.has_several_fits else [""]
        return [(name, a) for name, a in zip(names, self.analyses.values(), strict=True) if a.fit]

    def get_analysis(self, series_id: SeriesId | None = None) -> FitAnalysis:
        """Return the analysis of the fit of `series_id`; the first one if there is no such fit."""
        return self.analyses[self.document.get_fit(series_id.fit_id if series_id else None).id]

    def get_series(self, series_id: SeriesId) -> Series:
        """Return the series `series_id`; if there is none, the first one of its fit."""
        analysis = self.get_analysis(series_id)
        group = series_id.group if series_id.group in analysis.group_names else None
        return next(s for s in self.series if s.analysis is analysis and group in (None, s.group))

    def require_fitted(self, series_id: SeriesId | None = None) -> FitAnalysis:
        """Like `get_analysis`, but of a fit that has a line; raise Refusal if none has one."""
        preferred = self.get_analysis(series_id)
        for analysis in (preferred, *self.analyses.values()):
            if analysis.fit is not None:
                return analysis
        raise Refusal(preferred.error_message)


def analyze_document(
    document: Document,
    previous: Snapshot | None = None,
    progress: Progress = ignore_progress,
    cache: AnalysisCache | None = None,
    *,
    may_defer: bool = False,
) -> Snapshot:
    """Fit `document`. The result is bit-identical without `previous` and `cache`.

    With `may_defer`, a fit is left pending if its errors need a pass over the rows.
    """
    analyses, series_count, cache = [], 0, cache or AnalysisCache()
    step = 1 / (2 * len(document.fits))
    steps = (scale_progress(progress, k * step, (k + 1) * step) for k in count())
    # All sums come first, so that too many groups are refused before any is fitted.
    for spec, earlier in _pair_with_previous(document, previous):
        reused, step_progress = reuse_analysis(document, spec, earlier), next(steps)
        analyses.append(reused or sum_rows(document, spec, earlier, cache, step_progress))
        if (series_count := series_count + analyses[-1].series_count) > MAX_SERIES:
            return _create_snapshot(document, analyses)
    return _create_snapshot(
        document, [finish_fit(a, cache, next(steps), may_defer=may_defer) for a in analyses]
    )


def analyze_if_cheap(
    document: Document, previous: Snapshot | None, cache: AnalysisCache
) -> Snapshot | None:
    """Like `analyze_document`, but return None if that could take over a few milliseconds.

    If only the pass over the residuals would be slow, the snapshot is pending.
    """
    table, cost, plans = document.table, 0.0, []
    for spec, earlier in _pair_with_previous(document, previous):
        if (reused := reuse_analysis(document, spec, earlier)) is None:
            cost += estimate_fit_cost(table, spec.get_model(table), earlier)
        if cost > 1:
            return None
        plans.append((reused, spec, earlier))
    analyses = [
        reused or _analyze_fit_at_once(document, spec, earlier, cache)
        for reused, spec, earlier in plans
    ]
    return _create_snapshot(document, analyses)


def analyze_fit_if_cheap(
    document: Document, spec: FitSpec, previous: FitAnalysis | None, cache: AnalysisCache
) -> FitAnalysis | None:
    """Like `analyze_if_cheap`, for the fit `spec` alone."""
    if estimate_fit_cost(document.table, spec.get_model(document.table), previous) > 1:
        return None
    return _analyze_fit_at_once(document, spec, previous, cache)


def create_provisional_snapshot(
    document: Document, previous: Snapshot, active_id: FitId, cache: AnalysisCache
) -> Snapshot:
    """Return what to draw until `document` is fitted: its points, with the lines of `previous`.

    A line is kept only if it has the same terms. The fit `active_id` is redone if that is cheap.
    """
    analyses = []
    for spec, model in zip(document.fits, document.models, strict=True):
        earlier, analysis = previous.analyses.get(spec.id), None
        if spec.id is active_id and len(document.fits) > 1:
            analysis = analyze_fit_if_cheap(document, spec, earlier, cache)
        if analysis is None and earlier and _has_same_terms(earlier, model):
            analysis = replace(earlier, document=document, spec=spec, table=document.table)
            if spec.id is active_id and model.fit_range != analysis.model.fit_range:
                ranged = replace(analysis.model.without_range(), fit_range=model.fit_range)
                analysis = replace(analysis, model=ranged)
        analyses.append(analysis or FitAnalysis.from_spec(document, spec))
    return Snapshot(document, {analysis.spec.id: analysis for analysis in analyses})


def _has_same_terms(analysis: FitAnalysis, model: ModelSpec) -> bool:
    return analysis.model.coding is None and _get_terms(analysis.model) == _get_terms(model)


_get_terms = attrgetter(
    "x", "responses", "shape", "constraint", "group_column", "blank", "time_unit"
)


def _analyze_fit_at_once(
    document: Document, spec: FitSpec, previous: FitAnalysis | None, cache: AnalysisCache
) -> FitAnalysis:
    may_defer = has_slow_errors(document.table, spec.get_model(document.table), previous)
    return analyze_fit(document, spec, previous, cache, may_defer=may_defer)


def _pair_with_previous(
    document: Document, previous: Snapshot | None
) -> Iterator[tuple[FitSpec, FitAnalysis | None]]:
    """Yield each fit with its earlier analysis; a new fit, with that of an equal model."""
    analyses = previous.analyses if previous else {}
    by_model = None
    for spec in document.fits:
        if (earlier := analyses.get(spec.id)) is None:
            by_model = by_model or {analysis.spec.model: analysis for analysis in analyses.values()}
            earlier = by_model.get(spec.model)
        yield spec, earlier


def _create_snapshot(document: Document, analyses: list[FitAnalysis]) -> Snapshot:
    """Return the snapshot of `analyses`; if they have too many series, every fit fails."""
    if sum(analysis.series_count for analysis in analyses) > MAX_SERIES:
        message = tr(
            "The groups make too many series: a document holds at most {max_series:,}.",
            max_series=MAX_SERIES,
        )
        analyses = [FitAnalysis.from_spec(document, spec, message) for spec in document.fits]
    return Snapshot(document, {analysis.spec.id: analysis for analysis in analyses})


def iterate_fitted_series(snapshot: Snapshot) -> Iterator[tuple[str, Design, FitResult]]:
    """Yield the name, design and fit of each series that has one. A lone fit has no name."""
    for item in snapshot.series:
        if item.fit and item.design:
            yield (
                item.name if item.group or snapshot.has_several_fits else "",
                item.design,
                item.fit,
            )
