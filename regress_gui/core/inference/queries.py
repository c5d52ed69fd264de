"""Evaluate a document's queries against its fit. An invalid query does not affect the others."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from regress_gui.core.analysis.groups import iterate_used_by_group
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.progress import Progress, ignore_progress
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
from regress_gui.core.inference.extreme_lines import ExtremeLines, find_extreme_lines
from regress_gui.core.inference.factors import expand_points
from regress_gui.core.inference.prediction import Prediction, predict_point
from regress_gui.core.inference.quantities import DerivedQuantity, compute_derived_quantity
from regress_gui.core.inference.samples import evaluate_sample
from regress_gui.core.inference.weighting_comparison import WeightingResult, compare_weightings
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult

MAX_STANDARDS = 500


@dataclass(frozen=True, eq=False)
class QueryResults:
    """Results in query order; None or empty where not requested.

    The fields describe the pooled fit, and `groups` holds the results of each group. `standards` is
    truncated to MAX_STANDARDS.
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
    groups: dict[str, QueryResults] = field(default_factory=dict)


@dataclass
class _CollectedRows:
    """The observations of one fit that the queries need."""

    coverage: Coverage
    parts: list[Observations] = field(default_factory=list)
    row_count: int = 0


def evaluate_queries(snapshot: Snapshot, progress: Progress = ignore_progress) -> QueryResults:
    """Evaluate the queries in one pass over the rows, which is skipped if there are none."""
    return (
        QueryResults()
        if snapshot.document.queries == Queries()
        else evaluate_queries_with_coverage(snapshot, progress)
    )


def evaluate_queries_with_coverage(snapshot: Snapshot, progress: Progress) -> QueryResults:
    """Evaluate the queries, and compute `coverage` even if there are none."""
    fit, design, queries = snapshot.fit, snapshot.design, snapshot.document.queries
    if fit is None or design is None:
        return QueryResults()
    fits = {"": fit, **fit.groups}
    needs_all_rows = queries.extreme_lines and design.model.weighting.is_absolute
    collected: dict[str, _CollectedRows] = {}
    for group, used in iterate_used_by_group(snapshot, progress):
        for name in {"", group} & fits.keys():
            coverage = Coverage.from_observations(used, fits[name])
            collected_rows = collected.setdefault(name, _CollectedRows(coverage))
            collected_rows.coverage |= coverage
            if needs_all_rows or collected_rows.row_count < MAX_STANDARDS:
                collected_rows.parts.append(used)
                collected_rows.row_count += len(used)
    results = {
        name: _evaluate_for_fit(group_fit, design, queries, collected[name], progress)
        for name, group_fit in fits.items()
    }
    for name in fits if queries.agreement else ():
        agreement = compute_agreement(snapshot, name, progress)
        test = compute_identity_test(fits[name], design.model)
        results[name] = replace(results[name], agreement=agreement, identity_test=test)
    return replace(results.pop(""), groups=results)


def _evaluate_for_fit(
    fit: FitResult,
    design: Design,
    queries: Queries,
    collected_rows: _CollectedRows,
    progress: Progress,
) -> QueryResults:
    model, coverage = design.model, collected_rows.coverage
    standards, extremes, weightings = [], None, []
    points = expand_points(queries.predict_at, design)
    limits = (
        compute_detection_limits(fit, design, coverage)
        if queries.limits or queries.unknowns
        else DetectionLimits()
    )
    if queries.limits or queries.extreme_lines or queries.compare_weights:
        used = Observations.concatenate(collected_rows.parts)
        if queries.compare_weights and fit.n <= MAX_STANDARDS:
            weightings = compare_weightings(design, used)
        if queries.limits and len(model.x) == 1:
            first_rows = used.take_rows(used.rows.argsort(kind="stable")[:MAX_STANDARDS])
            standards = back_calculate_standards(fit, model, coverage, first_rows)
        if queries.extreme_lines:
            extremes = find_extreme_lines(fit, design, used, progress)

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
        extremes,
        compute_x_intercept(fit, model, coverage) if queries.x_intercept else None,
        tuple(compute_derived_quantity(fit, design, text) for text in queries.formulas),
        coverage,
        tuple(weightings),
    )
