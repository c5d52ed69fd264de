"""Evaluate a document's queries against its fit. An invalid query does not affect the others."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import iterate_used_by_group
from regress_gui.core.analysis.series import Series
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.data.refusal import Refusal
from regress_gui.core.document.document import Queries
from regress_gui.core.inference.agreement import (
    Agreement,
    IdentityTest,
    compute_agreement,
    compute_identity_test,
)
from regress_gui.core.inference.calibration import (
    InversePrediction,
    Standard,
    back_calculate_standards,
    compute_x_intercept,
)
from regress_gui.core.inference.coverage import Coverage
from regress_gui.core.inference.detection_limits import DetectionLimits, compute_detection_limits
from regress_gui.core.inference.extreme_lines import (
    ExtremeLines,
    find_extreme_lines,
    read_error_bars,
)
from regress_gui.core.inference.factors import expand_points
from regress_gui.core.inference.prediction import Prediction, predict_point
from regress_gui.core.inference.quantities import DerivedQuantity, compute_derived_quantities
from regress_gui.core.inference.samples import evaluate_sample
from regress_gui.core.inference.weighting_comparison import WeightingResult, compare_weightings
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import tr

MAX_STANDARDS = 500


@dataclass(frozen=True, eq=False)
class QueryResults:
    """Results in query order; None or empty where not requested.

    The fields describe the pooled fit, and `groups` holds the results of each group. `standards` is
    truncated to MAX_STANDARDS. `unanswered` has the reason for each query that has no result to
    hold one, by its name in `Queries`.
    """

    predictions: tuple[Prediction, ...] = ()
    inverse: tuple[InversePrediction, ...] = ()
    standards: tuple[Standard, ...] = ()
    limits: DetectionLimits | None = None
    extreme_lines: ExtremeLines | None = None
    x_intercept: InversePrediction | None = None
    formulas: tuple[DerivedQuantity, ...] = ()
    coverage: Coverage | None = None
    weightings: tuple[WeightingResult, ...] = ()
    agreement: Agreement | None = None
    identity_test: IdentityTest | None = None
    unanswered: dict[str, str] = field(default_factory=dict)
    fit: FitResult | None = None  # that the results are of
    groups: dict[str, QueryResults] = field(default_factory=dict)

    def for_series(self, series: Series) -> QueryResults:
        return self.groups.get(series.group, QueryResults()) if series.group else self


@dataclass
class _CollectedRows:
    """The observations of one fit that the queries need."""

    coverage: Coverage
    parts: list[Observations] = field(default_factory=list)
    row_count: int = 0


def evaluate_queries(analysis: FitAnalysis, progress: Progress = ignore_progress) -> QueryResults:
    """Evaluate the queries in one pass over the rows, which is skipped if there are none."""
    return (
        QueryResults()
        if analysis.queries == Queries()
        else evaluate_queries_with_coverage(analysis, progress)
    )


def evaluate_queries_with_coverage(analysis: FitAnalysis, progress: Progress) -> QueryResults:
    """Evaluate the queries, and compute `coverage` even if there are none."""
    fit, design, queries = analysis.fit, analysis.design, analysis.queries
    if fit is None or design is None:
        return QueryResults()
    fits = {"": fit, **fit.groups}
    collected: dict[str, _CollectedRows] = {}
    for group, used in iterate_used_by_group(analysis, progress):
        for name in {"", group} & fits.keys():
            coverage = Coverage.from_observations(used, fits[name])
            collected_rows = collected.setdefault(name, _CollectedRows(coverage))
            collected_rows.coverage |= coverage
            if collected_rows.row_count < MAX_STANDARDS:
                collected_rows.parts.append(used)
                collected_rows.row_count += len(used)
    results = {
        name: _evaluate_for_fit(group_fit, design, queries, collected[name], progress)
        for name, group_fit in fits.items()
    }
    bars = read_error_bars(analysis, progress) if queries.extreme_lines else {}
    for name, group_fit in fits.items():
        if queries.extreme_lines:
            lines = find_extreme_lines(group_fit, design, bars.get(name), progress)
            results[name] = replace(results[name], extreme_lines=lines)
        if queries.agreement:
            results[name] = _add_agreement(results[name], analysis, name, group_fit, progress)
    return replace(results.pop(""), groups=results)


def require_answers(snapshot: Snapshot, *, compare_weights: bool, agreement: bool) -> None:
    """Raise Refusal if a query that is flagged here has a result for no series of `snapshot`."""
    queries = Queries(compare_weights=compare_weights, agreement=agreement)
    reasons: list[dict[str, str]] = []
    for analysis in snapshot.analyses.values():
        if analysis.fit is not None and queries != Queries():
            requested = replace(queries, percent_differences=analysis.queries.percent_differences)
            results = evaluate_queries(analysis.with_queries(requested))
            reasons += (series.unanswered for series in results.groups.values() or [results])
    for name, reason in next(iter(reasons), {}).items():
        if all(name in unanswered for unanswered in reasons):
            raise Refusal(reason)


def _add_agreement(
    results: QueryResults, analysis: FitAnalysis, group: str, fit: FitResult, progress: Progress
) -> QueryResults:
    try:
        agreement = compute_agreement(analysis, group, progress)
    except Refusal as refusal:
        return replace(results, unanswered=results.unanswered | {"agreement": refusal.args[0]})
    test = compute_identity_test(fit, analysis.model)
    return replace(results, agreement=agreement, identity_test=test)


def _compare_weightings(
    fit: FitResult, design: Design, used: Observations
) -> list[WeightingResult]:
    if fit.n > MAX_STANDARDS:
        raise Refusal(
            tr(
                "Weights are compared for up to {limit:,} standards, and this fit has {count:,}.",
                limit=MAX_STANDARDS,
                count=fit.n,
            )
        )
    return compare_weightings(design, used)


def _evaluate_for_fit(
    fit: FitResult,
    design: Design,
    queries: Queries,
    collected_rows: _CollectedRows,
    progress: Progress,
) -> QueryResults:
    model, coverage = design.model, collected_rows.coverage
    standards, weightings, unanswered = [], [], {}
    points = expand_points(queries.predict_at, design)
    limits = (
        compute_detection_limits(fit, design, coverage)
        if queries.limits or queries.unknowns
        else DetectionLimits()
    )
    if queries.limits or queries.compare_weights:
        used = Observations.concatenate(collected_rows.parts)
        if queries.compare_weights:
            try:
                weightings = _compare_weightings(fit, design, used)
            except Refusal as refusal:
                unanswered["compare_weights"] = refusal.args[0]
        if queries.limits and len(model.x) == 1:
            first_rows = used.take_rows(used.rows.argsort(kind="stable")[:MAX_STANDARDS])
            standards = back_calculate_standards(fit, model, coverage, first_rows)

    def iterate_with_progress(count: int) -> Iterator[int]:
        for index in range(count):
            progress(index / count)
            yield index

    return QueryResults(
        tuple(
            predict_point(fit, design, coverage, points[k])
            for k in iterate_with_progress(len(points))
        ),
        tuple(
            evaluate_sample(fit, design, coverage, limits, queries.unknowns[k])
            for k in iterate_with_progress(len(queries.unknowns))
        ),
        tuple(standards),
        limits if queries.limits else None,
        x_intercept=compute_x_intercept(fit, model, coverage) if queries.x_intercept else None,
        formulas=compute_derived_quantities(fit, design, queries),
        coverage=coverage,
        weightings=tuple(weightings),
        unanswered=unanswered,
        fit=fit,
    )
