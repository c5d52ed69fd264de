"""Give a finished fit another covariance, and recompute everything that depends on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.estimators.common import compute_errors
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import Coefficient, FitResult, FTest

CHI_SQUARE_ALPHA = 0.01


def has_excess_scatter(fit: FitResult) -> bool:
    """Return whether χ² is too large for the known σ."""
    return fit.chi_square_p_value is not None and fit.chi_square_p_value < CHI_SQUARE_ALPHA


def scale_by_chi_square(fit: FitResult, design: Design) -> FitResult:
    """Multiply the errors by √(χ²/dof), and use Student's t."""
    curve = replace(fit.curve, error_scale=fit.residual_sd, df=fit.df_residual)
    return _replace_errors(fit, design, curve, CovarianceType.SCALED)


def apply_covariance(
    fit: FitResult,
    design: Design,
    covariance_type: CovarianceType,
    covariance: FloatArray,
    df: float,
    shared_fraction: float = 0.0,
) -> FitResult:
    """Use `covariance`, that of the orthonormal terms in units of the residual variance."""
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    root = np.sqrt(eigenvalues.clip(0))[:, None] * eigenvectors.T
    basis, sd = fit.curve.independent_root, fit.residual_sd or 0.0
    curve = replace(
        fit.curve,
        covariance_root=root @ basis * (sd / (fit.curve.error_scale or 1.0)),
        df=df,
        shared_fraction=shared_fraction,
    )
    if not fit.anova:  # F applies neither to segments nor to a fixed slope
        return _replace_errors(fit, design, curve, covariance_type)
    # Each ANOVA row is the square of one orthonormal coefficient, after that of any intercept.
    is_independent = fit.curve.root.diagonal() != 0
    components = np.linalg.solve(basis[:, is_independent].T, fit.curve.coefficients[is_independent])
    slopes = slice(int(design.fixed_point is None), None)
    components, covariance = components[slopes] / sd, covariance[slopes, slopes]
    tests = [
        compute_wald_test(components[k : k + 1], covariance[k : k + 1, k : k + 1], df)
        for k in range(len(components))
    ]
    anova = [
        replace(row, f=test.f if test else None, p_value=test.p_value if test else None)
        for row, test in zip(fit.anova, [*tests, None], strict=True)
    ]
    overall = compute_wald_test(components, covariance, df)
    return replace(
        _replace_errors(fit, design, curve, covariance_type),
        anova=tuple(anova),
        f=overall.f if overall else None,
        f_p_value=overall.p_value if overall else None,
    )


def remove_errors(fit: FitResult, covariance_type: CovarianceType, reason: str) -> FitResult:
    """Return `fit` and its groups without standard errors or tests, for `reason`."""
    coefficients = (
        replace(c, std_error=None, t=None, p_value=None, interval=None) for c in fit.coefficients
    )
    return replace(
        fit,
        coefficients=tuple(coefficients),
        curve=replace(fit.curve, error_scale=None),
        covariance=None,
        covariance_type=covariance_type,
        f=None,
        f_p_value=None,
        anova=tuple(replace(row, f=None, p_value=None) for row in fit.anova),
        undefined=fit.undefined | {"std_error": reason},
        classical=fit,
        groups={name: remove_errors(g, covariance_type, reason) for name, g in fit.groups.items()},
        equal_slopes=None,
    )


def compare_slopes_by_wald(fits: Sequence[FitResult]) -> FTest | None:
    """Test equal slopes from each fit's own covariance, with the df of Welch (1951)."""
    if any(
        fit.covariance is None or fit.dropped or fit.is_exact or fit.curve.knot is not None
        for fit in fits
    ):
        return None
    slopes = np.array([[term.estimate for term in fit.slopes] for fit in fits], np.float64)
    covariances = np.array([fit.covariance for fit in fits])[
        :, -slopes.shape[1] :, -slopes.shape[1] :
    ]
    return compare_by_wald(slopes, covariances, [fit.curve.df for fit in fits])


def compare_by_wald(
    estimates: FloatArray, covariances: FloatArray, dfs: Sequence[float]
) -> FTest | None:
    """Test that independent rows of `estimates` are equal."""
    group_count, term_count = estimates.shape
    scales = np.sqrt(covariances[0].diagonal())
    try:
        precisions = np.linalg.inv(covariances / np.outer(scales, scales))
        deviations = (estimates - estimates[0]) / scales
        total = np.linalg.inv(precisions.sum(axis=0))
    except np.linalg.LinAlgError:
        return None
    deviations -= total @ np.einsum("gij,gj->i", precisions, deviations)
    statistic = float(np.einsum("gi,gij,gj->", deviations, precisions, deviations))
    fractions = np.einsum("ij,gji->g", total, precisions) / term_count
    correction = float(np.sum((1 - fractions) ** 2 / np.minimum(dfs, 1e9)))
    numerator_df, denominator_df = (
        (group_count - 1) * term_count,
        (group_count**2 - 1) / 3 / correction,
    )
    f = statistic / numerator_df / (1 + 2 * (group_count - 2) / (3 * denominator_df))
    return FTest.from_statistic(f, numerator_df, round(denominator_df, 1))


def compute_wald_test(values: FloatArray, covariance: FloatArray, df: float) -> FTest | None:
    if np.linalg.matrix_rank(covariance) < len(values):
        return None
    f = float(values @ np.linalg.solve(covariance, values)) / len(values)
    return FTest.from_statistic(f, len(values), df)


def _replace_errors(
    fit: FitResult, design: Design, curve: Curve, covariance_type: CovarianceType
) -> FitResult:
    std_errors, covariance = compute_errors(curve, design, fit.has_intercept)
    coefficients = (
        old
        if old.estimate is None or old.std_error is None
        else replace(
            Coefficient.from_estimate(old.term, old.estimate, std_error, curve.df, fit.level),
            vif=old.vif,
            scaled_std_error=old.scaled_std_error,
            classical_std_error=old.std_error,
        )
        for old, std_error in zip(fit.coefficients, std_errors, strict=True)
    )
    if curve.knot is not None:
        coefficients = (
            c if k < 2 else replace(c, t=None, p_value=None) for k, c in enumerate(coefficients)
        )
    return replace(
        fit,
        coefficients=tuple(coefficients),
        curve=curve,
        covariance=covariance,
        covariance_type=covariance_type,
        classical=fit,
    )
