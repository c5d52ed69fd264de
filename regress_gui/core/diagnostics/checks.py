"""Run the checks in an order that reports each cause and none of its side effects.

Groups that one line ignores would explain anything, so they come first. Then outliers are removed.
 The inliers are tested for curvature, heteroscedasticity and
autocorrelation, each allowing for the preceding ones. An outlier that curvature or
heteroscedasticity explains is not reported. Patterns are tested on a sample; outliers, on all rows.
"""

from dataclasses import replace

import numpy as np

from regress_gui.core.analysis.fit_analysis import FitAnalysis
from regress_gui.core.analysis.groups import (
    get_group_fits,
    iterate_in_time_order,
    iterate_used_by_group,
)
from regress_gui.core.analysis.snapshot import Snapshot
from regress_gui.core.data.arrays import Mask
from regress_gui.core.data.progress import Progress, ignore_progress
from regress_gui.core.diagnostics.autocorrelation import check_autocorrelation
from regress_gui.core.diagnostics.check import Check, CheckKind
from regress_gui.core.diagnostics.collinearity import check_collinearity
from regress_gui.core.diagnostics.covariance_checks import describe_adjustments
from regress_gui.core.diagnostics.curvature import (
    Curvature,
    build_curvature_check,
    detect_curvature,
)
from regress_gui.core.diagnostics.grouping import check_grouping
from regress_gui.core.diagnostics.heteroscedasticity import (
    Heteroscedasticity,
    build_variance_check,
    detect_heteroscedasticity,
)
from regress_gui.core.diagnostics.model_checks import check_breakpoint, check_ties, check_window
from regress_gui.core.diagnostics.outliers import (
    build_point_checks,
    confirm_outliers,
    find_high_leverage,
    find_outlier_candidates,
    fit_without_outliers,
    may_have_high_leverage,
)
from regress_gui.core.diagnostics.subsample import Subsample, SubsampleFit, sample_block
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.observations import Observations
from regress_gui.core.regression.result import FitResult
from regress_gui.i18n.messages import capitalize_text, tr

ALPHA = 0.015
"""The false-positive rate of one test, divided among the groups."""

# Fitted curvature and variance functions are approximate, so the outlier threshold is raised.
_OUTLIER_THRESHOLD_FACTOR = 1.3
_MIN_UNEXPLAINED_FRACTION = 0.75


def run_checks(analysis: FitAnalysis, progress: Progress = ignore_progress) -> tuple[Check, ...]:
    """Return the failed checks of each group, or nothing if `analysis` has no fit."""
    design = analysis.design
    if analysis.fit is None or design is None:
        return ()
    fits = {name: fit for name, fit in get_group_fits(analysis.fit).items() if fit.df_residual}
    alpha = ALPHA / max(len(fits), 1)
    checks = []
    with np.errstate(all="ignore"):
        inlier_fits = _fit_inliers(analysis, fits, alpha, progress)
        for name, fit in fits.items():
            progress(1.0)
            fit_checks = _check_fit(inlier_fits[name], fit, design, analysis, alpha)
            fit_checks += [
                check_collinearity(fit, design),
                check_breakpoint(fit, design),
                check_window(fit, design, analysis.table, progress),
                check_ties(fit, design),
            ]
            findings = describe_adjustments(
                list(filter(None, fit_checks)), fit, design.model, len(fits)
            )
            checks += [_finish_message(check, name) for check in findings]
    return tuple(checks)


def list_failed_checks(
    snapshot: Snapshot, analysis: FitAnalysis, progress: Progress = ignore_progress
) -> list[tuple[str, CheckKind]]:
    """Return each distinct group and kind among the checks that a fit of `snapshot` fails."""
    cache, fit_id = snapshot.failed_checks, analysis.spec.id
    if fit_id not in cache:
        checks = run_checks(analysis, progress)
        cache[fit_id] = list(dict.fromkeys((check.group, check.kind) for check in checks))
    return [(group, CheckKind(kind)) for group, kind in cache[fit_id]]


def _fit_inliers(
    analysis: FitAnalysis, fits: dict[str, FitResult], alpha: float, progress: Progress
) -> dict[str, SubsampleFit]:
    """Fit the inliers of a sample of each group, and append all outlier candidates to it."""
    fit_intercept = analysis.model.fixed_point is None
    parts: dict[str, list[tuple[Observations, Mask]]] = {name: [] for name in fits}
    for name, used in iterate_in_time_order(analysis, lambda fraction: progress(fraction / 3)):
        if name in fits:
            parts[name].append(sample_block(used, fits[name].n))
    inlier_fits = {}
    for name, fit in fits.items():
        progress(1 / 3)
        observations, is_consecutive = zip(*parts[name], strict=True)
        sample = Subsample.from_observations(
            Observations.concatenate(observations),
            np.concatenate(is_consecutive),
            fit,
            fit_intercept=fit_intercept,
        )
        inlier_fits[name] = fit_without_outliers(
            sample, ~find_high_leverage(sample, fit), fit.n, alpha
        )

    candidates: dict[str, list[Observations]] = {
        name: []
        for name, subsample_fit in inlier_fits.items()
        if len(subsample_fit.included) < fits[name].n
    }
    if candidates:
        has_leverage = {n: may_have_high_leverage(fits[n], analysis) for n in candidates}
        for name, used in iterate_used_by_group(
            analysis, lambda fraction: progress((1 + 2 * fraction) / 3)
        ):
            if name in candidates and len(
                indices := find_outlier_candidates(
                    used, fits[name], inlier_fits[name], alpha, may_have_leverage=has_leverage[name]
                )
            ):
                candidates[name].append(used.take_rows(indices))
    for name, candidate_parts in candidates.items():
        if candidate_parts:
            inlier_fits[name] = _add_outlier_candidates(
                inlier_fits[name], Observations.concatenate(candidate_parts), fits[name]
            )
    return inlier_fits


def _add_outlier_candidates(
    subsample_fit: SubsampleFit, candidates: Observations, fit: FitResult
) -> SubsampleFit:
    sample = subsample_fit.sample
    candidates = candidates.take_rows(
        np.flatnonzero(~np.isin(candidates.rows, sample.observations.rows))
    )
    all_false = np.zeros(len(candidates), np.bool_)
    observations, is_consecutive = (
        Observations.concatenate([sample.observations, candidates]),
        np.concatenate([sample.is_consecutive, all_false]),
    )
    return SubsampleFit.from_sample(
        Subsample.from_observations(
            observations, is_consecutive, fit, fit_intercept=sample.fit_intercept
        ),
        np.concatenate([subsample_fit.included, all_false]),
    )


def _check_fit(
    inlier_fit: SubsampleFit, fit: FitResult, design: Design, analysis: FitAnalysis, alpha: float
) -> list[Check | None]:
    if fit.is_exact:
        return [*build_point_checks(inlier_fit, np.zeros_like(inlier_fit.included), fit)]
    if grouping := check_grouping(inlier_fit, analysis):
        return [grouping]
    # A second finding beside an outlier is often spurious, so it needs a lower p-value.
    strict_alpha = alpha if inlier_fit.included.all() else alpha / 10
    curvature = detect_curvature(inlier_fit, alpha)
    heteroscedasticity, outliers = _test_variance_and_outliers(curvature, inlier_fit, fit.n, alpha)
    if curvature and (
        (outliers.any() and not detect_curvature(inlier_fit, strict_alpha))
        or (
            heteroscedasticity
            and not curvature.is_robust
            and not detect_curvature(_apply_variance_weights(inlier_fit, heteroscedasticity), alpha)
        )
    ):
        curvature = None
        heteroscedasticity, outliers = _test_variance_and_outliers(None, inlier_fit, fit.n, alpha)
    checks: list[Check | None] = [*build_point_checks(inlier_fit, outliers, fit)]
    if curvature:
        # The residuals of an approximate curve have a pattern too, so the other tests are skipped.
        return [
            *checks,
            build_curvature_check(curvature, inlier_fit, design, analysis.document.figure),
        ]
    variance_check = (
        build_variance_check(heteroscedasticity, design) if heteroscedasticity else None
    )
    autocorrelation_check = check_autocorrelation(
        heteroscedasticity.reweighted_fit if heteroscedasticity else inlier_fit,
        strict_alpha,
    )
    return [*checks, variance_check, autocorrelation_check]


def _test_variance_and_outliers(
    curvature: Curvature | None, inlier_fit: SubsampleFit, n: int, alpha: float
) -> tuple[Heteroscedasticity | None, Mask]:
    """Return any heteroscedasticity about `curvature`, and the outliers that neither explains."""
    included = inlier_fit.included
    subsample_fit = (
        SubsampleFit.from_sample(inlier_fit.sample.with_terms(curvature.terms), included)
        if curvature
        else inlier_fit
    )
    heteroscedasticity = detect_heteroscedasticity(subsample_fit, alpha if included.all() else 0.2)
    if heteroscedasticity and heteroscedasticity.p_value > alpha:
        # Removing outliers hides heteroscedasticity. Accept it if it explains all of them.
        full_fit = SubsampleFit.from_sample(subsample_fit.sample, np.ones_like(included))
        if confirm_outliers(
            heteroscedasticity.reweighted_fit, n, alpha
        ).any() or not detect_heteroscedasticity(full_fit, alpha):
            heteroscedasticity = None
    subsample_fit = heteroscedasticity.reweighted_fit if heteroscedasticity else subsample_fit
    outliers = confirm_outliers(
        subsample_fit,
        n,
        alpha,
        _OUTLIER_THRESHOLD_FACTOR if curvature or heteroscedasticity else 1.0,
    )
    if curvature:
        # A steep curve deviates from the fitted one at its ends, but in the same direction.
        outliers &= np.abs(subsample_fit.raw_residuals) > _MIN_UNEXPLAINED_FRACTION * np.abs(
            inlier_fit.raw_residuals
        )
    return heteroscedasticity, outliers


def _apply_variance_weights(
    inlier_fit: SubsampleFit, heteroscedasticity: Heteroscedasticity
) -> SubsampleFit:
    return SubsampleFit.from_sample(
        replace(
            inlier_fit.sample, sqrt_weights=heteroscedasticity.reweighted_fit.sample.sqrt_weights
        ),
        inlier_fit.included,
    )


def _finish_message(check: Check, group: str) -> Check:
    message = (
        tr("in group “{group}”, {message}", group=group, message=check.message)
        if group
        else check.message
    )
    return replace(check, message=capitalize_text(message), group=group)
