"""Give a finished fit another covariance, and recompute everything that depends on it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regress_gui.core.covariance.sandwich import Covariance
from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.document.model import CovarianceType
from regress_gui.core.estimators.common import compute_errors
from regress_gui.core.regression.curve import Curve
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.result import Coefficient, FitResult, FTest
from regress_gui.i18n.messages import tr

CHI_SQUARE_ALPHA = 0.01


def has_excess_scatter(fit: FitResult, group_count: int = 1) -> bool:
    """Return whether χ² is too large for the known σ, in one of `group_count` groups."""
    p_value = fit.chi_square_p_value
    return p_value is not None and p_value < CHI_SQUARE_ALPHA / group_count


def scale_by_chi_square(fit: FitResult, design: Design) -> FitResult:
    """Multiply the errors by √(χ²/dof), and use Student's t."""
    curve = replace(fit.curve, error_scale=fit.residual_sd, df=fit.df_residual)
    return replace(
        replace_coefficient_errors(fit, design, curve), covariance_type=CovarianceType.SCALED
    )


def apply_covariance(
    fit: FitResult,
    design: Design,
    covariance_type: CovarianceType,
    covariance: Covariance,
    joint_covariance: Covariance | None = None,
) -> FitResult:
    """Use `covariance`; in tests of several terms, any `joint_covariance`."""
    joint_curve = _build_curve(fit, joint_covariance) if joint_covariance else None
    adjusted = replace_errors(fit, design, _build_curve(fit, covariance), joint_curve)
    return replace(adjusted, covariance_type=covariance_type)


def replace_errors(
    fit: FitResult, design: Design, curve: Curve, joint_curve: Curve | None = None
) -> FitResult:
    """Return `fit` with the errors of `curve`, and with Wald's F in place of each classical one."""
    fit = replace(replace_coefficient_errors(fit, design, curve), joint_curve=joint_curve)
    if not fit.anova or fit.is_exact:  # F applies neither to segments nor to a fixed slope
        return fit
    # Each ANOVA row sums squares of orthonormal coefficients, after that of any intercept.
    is_independent = curve.root.diagonal() != 0
    gradients = np.zeros((np.count_nonzero(is_independent), len(is_independent)))
    gradients[:, is_independent] = np.linalg.inv(curve.independent_root[:, is_independent].T)
    gradients = gradients[int(design.fixed_point is None) :]
    *rows, residual_row = fit.anova
    anova = []
    for row, part in zip(rows, np.split(gradients, np.cumsum([r.df for r in rows])), strict=False):
        test = compute_wald_test(fit, part, part @ curve.coefficients)
        f, p_value = (test.f, test.p_value) if test else (None, None)
        anova.append(replace(row, f=f, p_value=p_value))
    fit = replace(fit, anova=(*anova, residual_row))
    if overall := compute_wald_test(fit, gradients, gradients @ curve.coefficients):
        return replace(fit, f=overall.f, f_p_value=overall.p_value)
    reason = tr("F is undefined: these standard errors cannot test all terms at once.")
    return replace(fit, f=None, f_p_value=None, undefined=fit.undefined | {"f": reason})


def compute_wald_test(fit: FitResult, gradients: FloatArray, values: FloatArray) -> FTest | None:
    """Return Wald's test that `values` are zero. Each has a row of `gradients`, in the basis."""
    curve = fit.test_curve if len(values) > 1 else fit.curve
    root = curve.error_root @ gradients.T
    errors = np.linalg.norm(root, axis=0)
    if not (curve.error_scale and errors.all() and np.isfinite(errors).all()):
        return None
    standardized = values / errors / curve.error_scale
    whitened, _, rank, _ = np.linalg.lstsq((root / errors).T, standardized, 1e-8)
    if rank < len(values):
        return None
    return FTest.from_statistic(float(whitened @ whitened) / len(values), len(values), curve.df)


def remove_errors(fit: FitResult, covariance_type: CovarianceType, reason: str) -> FitResult:
    """Return `fit` and its groups without standard errors or tests, for `reason`."""
    untested = fit.without_tests({"std_error": reason})
    return replace(
        untested,
        coefficients=tuple(replace(c, std_error=None) for c in untested.coefficients),
        curve=replace(fit.curve, error_scale=None),
        covariance=None,
        covariance_type=covariance_type,
        classical=fit,
        groups={name: remove_errors(g, covariance_type, reason) for name, g in fit.groups.items()},
        equal_slopes=None,
    )


def compare_slopes_by_wald(fits: Sequence[FitResult], design: Design) -> FTest | None:
    """Test equal slopes from each fit's own covariance, with the df of Welch (1951)."""
    if any(
        fit.covariance is None or fit.dropped or fit.is_exact or fit.curve.knot is not None
        for fit in fits
    ):
        return None
    slopes = np.array([[term.estimate for term in fit.slopes] for fit in fits], np.float64)
    count = slopes.shape[1]
    matrices = [compute_errors(fit.test_curve, design, has_intercept=True)[1] for fit in fits]
    covariances = np.array(matrices)[:, -count:, -count:]
    return compare_by_wald(slopes, covariances, [fit.test_curve.df for fit in fits])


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
    test = FTest.from_statistic(f, numerator_df, round(denominator_df, 1))
    return test and replace(test, is_welch=True)


def _build_curve(fit: FitResult, covariance: Covariance) -> Curve:
    eigenvalues, eigenvectors = np.linalg.eigh(covariance.matrix)
    root = np.sqrt(eigenvalues.clip(0))[:, None] * eigenvectors.T
    scale = (fit.residual_sd or 0.0) / (fit.curve.error_scale or 1.0)
    return replace(
        fit.curve, covariance_root=root @ fit.curve.independent_root * scale, df=covariance.df
    )


def replace_coefficient_errors(fit: FitResult, design: Design, curve: Curve) -> FitResult:
    """Return `fit` with the errors of `curve`, and its F tests unchanged."""
    std_errors, covariance = compute_errors(curve, design, has_intercept=fit.has_intercept)
    coefficients = [
        old
        if old.estimate is None or old.std_error is None
        else replace(
            Coefficient.from_estimate(old.term, old.estimate, std_error, curve.df, fit.level),
            vif=old.vif,
            scaled_std_error=old.scaled_std_error,
            classical_std_error=old.classical_std_error,
        )
        for old, std_error in zip(fit.coefficients, std_errors, strict=True)
    ]
    if curve.knot is not None:
        coefficients[2:] = (replace(c, t=None, p_value=None) for c in coefficients[2:])
    return replace(
        fit,
        coefficients=tuple(coefficients),
        curve=curve,
        covariance=covariance,
        classical=fit.classical or fit,
    )
