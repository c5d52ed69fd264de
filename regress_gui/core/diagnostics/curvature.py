"""Detect curvature by the F test of one added term."""

import math
from dataclasses import dataclass

import numpy as np

from regress_gui.core.data.arrays import FloatArray
from regress_gui.core.diagnostics.autocorrelation import (
    compute_lag_one_correlation,
    compute_variance_inflation,
    find_consecutive_pairs,
)
from regress_gui.core.diagnostics.check import Check, CheckKind, Remedy
from regress_gui.core.diagnostics.subsample import SubsampleFit
from regress_gui.core.document.figure import FigureSpec
from regress_gui.core.document.model import LINE, Polynomial, Segmented, Transform, Transformed
from regress_gui.core.estimators.knot_profile import KnotProfile
from regress_gui.core.regression.design import Design
from regress_gui.core.regression.distributions import compute_f_p_value
from regress_gui.i18n.messages import tr

MIN_EXPLAINED_FRACTION = 0.05
"""The fraction of the residual sum of squares that an added term must explain."""

_ROBUST_F_THRESHOLD = 100
_DEGREE_NAMES = {2: tr("a quadratic"), 3: tr("a cubic")}
_LOG_MODELS = {
    (False, True): (tr("Try an exponential"), Transform.EXPONENTIAL),
    (True, True): (tr("Try a power law"), Transform.POWER),
    (True, False): (tr("Try a logarithmic model"), Transform.LOGARITHMIC),
}


@dataclass(frozen=True, eq=False)
class Curvature:
    """`terms` are the candidates, and `best_index` selects the one that explains most.

    `is_robust` means that the term is significant even under heteroscedasticity.
    """

    terms: list[FloatArray]
    best_index: int
    component: FloatArray
    is_robust: bool


def detect_curvature(subsample_fit: SubsampleFit, alpha: float) -> Curvature | None:
    """Test the next two powers of x; with several x, the squares of each and of the fitted value.

    A constrained fit also tests an intercept. Autocorrelated errors resemble curvature, so F is
    divided by the factor by which they inflate the variance of the term.
    """
    if not subsample_fit.sd or subsample_fit.df < 2:
        return None
    terms = _build_candidate_terms(subsample_fit)
    orthogonal_terms = _orthogonalize_terms(terms, subsample_fit)
    squared_norms = np.einsum("ij,ij->i", orthogonal_terms, orthogonal_terms)
    products = orthogonal_terms @ subsample_fit.included_residuals
    fractions = np.where(squared_norms > 1e-16, products**2 / squared_norms / subsample_fit.df, 0.0)
    best_index = int(fractions.argmax())
    fraction = min(float(fractions[best_index]), 1 - 1e-15)
    if not fraction >= MIN_EXPLAINED_FRACTION:
        return None
    # A few rounded values often lie exactly on a parabola, which is no sign of small errors.
    variance = max(
        (1 - fraction) / (subsample_fit.df - 1),
        subsample_fit.resolution_variance / subsample_fit.df,
    )
    f = fraction / variance
    component = orthogonal_terms[best_index] * (products[best_index] / squared_norms[best_index])
    remaining_residuals = (
        subsample_fit.included_residuals
        - np.linalg.lstsq(orthogonal_terms.T, subsample_fit.included_residuals, 1e-8)[0]
        @ orthogonal_terms
    )
    is_unambiguous = not _could_be_autocorrelation(fraction, subsample_fit)
    if not is_unambiguous:
        r, smoothness = (
            compute_lag_one_correlation(remaining_residuals, subsample_fit),
            compute_lag_one_correlation(component, subsample_fit),
        )
        # Each fitted smooth term biases r downward by about (1 + r)/n.
        r += (
            smoothness * (len(subsample_fit.basis) + len(terms)) * (1 + r) + 2 * r
        ) / subsample_fit.df
        f /= compute_variance_inflation(r * smoothness)
        if r * smoothness * math.sqrt(subsample_fit.df) > 2.5:
            alpha /= 20  # the autocorrelation is significant, and r is only an estimate
    if compute_f_p_value(f, 1, subsample_fit.df - 1) > alpha / len(terms):
        return None
    # White's test, which takes each row's variance from its own residual.
    is_robust = products[best_index] ** 2 > _ROBUST_F_THRESHOLD * np.sum(
        (orthogonal_terms[best_index] * remaining_residuals) ** 2
    )
    return Curvature(terms, best_index, component, is_unambiguous or bool(is_robust))


def _orthogonalize_terms(terms: list[FloatArray], subsample_fit: SubsampleFit) -> FloatArray:
    """Return the part of each weighted term that the fit does not explain, in its included rows."""
    sample = subsample_fit.sample
    orthogonal_terms = np.where(subsample_fit.included, np.array(terms) * sample.sqrt_weights, 0.0)
    orthogonal_terms /= np.abs(orthogonal_terms).max(axis=1, keepdims=True)
    orthogonal_terms[~np.isfinite(orthogonal_terms).all(axis=1)] = 0.0
    basis = np.where(subsample_fit.included, subsample_fit.basis, 0.0)
    orthogonal_terms -= orthogonal_terms @ basis.T @ basis
    return orthogonal_terms


def build_curvature_check(
    curvature: Curvature, subsample_fit: SubsampleFit, design: Design, figure: FigureSpec
) -> Check:
    model, columns = design.model, design.columns
    magnitudes = np.abs(curvature.component)
    rows = subsample_fit.to_table_rows(
        subsample_fit.included & (magnitudes >= magnitudes[subsample_fit.included].mean())
    )
    if not subsample_fit.sample.fit_intercept and curvature.best_index == len(curvature.terms) - 1:
        message = tr("the data are inconsistent with the fixed point of the line.")
        remedy = Remedy.from_changes(tr("Free the intercept"), model, columns, constraint=None)
    elif len(model.x) > 1:
        term_name = [*(f"“{term}”" for term in design.term_names[1:]), tr("the fitted value")][
            curvature.best_index
        ]
        message = tr(
            "the points curve along {term_name}, so a square or product term may be missing.",
            term_name=term_name,
        )
        remedy = None
    elif model.has_breakpoint:
        message, remedy = tr("the points follow a curve that two segments do not fit."), None
    elif model.shape == LINE and (remedy := _suggest_transform(design, figure)):
        message = tr("the points follow a curve that the line does not fit.")
    elif (
        model.shape == LINE
        and _favours_segments(subsample_fit, 2 + curvature.best_index)
        and (
            remedy := Remedy.from_changes(tr("Try two segments"), model, columns, shape=Segmented())
        )
    ):
        message = tr("the slope changes: two joined lines fit better than one line or a quadratic.")
    else:
        message = (
            tr("the points follow a curve that the line does not fit.")
            if model.degree == 1
            else tr("the points follow a curve that the polynomial does not fit.")
        )
        degree = model.degree + 1 + curvature.best_index
        label = tr(
            "Try {degree}", degree=_DEGREE_NAMES.get(degree, tr("degree {degree}", degree=degree))
        )
        remedy = (
            Remedy.from_changes(label, model, columns, shape=Polynomial(degree))
            if isinstance(model.shape, Polynomial)
            else None
        )
    return Check(CheckKind.CURVE, message, rows, remedy)


def _suggest_transform(design: Design, figure: FigureSpec) -> Remedy | None:
    """Return the model that is a straight line on the log axes of `figure`, if it has any."""
    if (match := _LOG_MODELS.get((figure.log_x, figure.log_y))) is None:
        return None
    label, transform = match
    return Remedy.from_changes(label, design.model, design.columns, shape=Transformed(transform))


def _favours_segments(subsample_fit: SubsampleFit, degree: int) -> bool:
    """Return whether two segments beat a polynomial of `degree` by BIC; a knot counts twice."""
    sample, included = subsample_fit.sample, subsample_fit.included
    t, roots, v = (
        sample.terms[-1][included],
        sample.sqrt_weights[included],
        subsample_fit.raw_residuals[included],
    )
    if len(np.unique(t)) < 7:
        return False
    v = v / np.abs(v).max()
    powers = np.vander(t - t.mean(), degree + 1) * roots[:, None]
    residuals = v * roots - powers @ np.linalg.lstsq(powers, v * roots)[0]
    segments_sse = KnotProfile(t, v, roots**2).min_sse
    return bool(segments_sse * len(t) ** (2 / len(t)) < 0.9 * (residuals @ residuals))


def _could_be_autocorrelation(fraction: float, subsample_fit: SubsampleFit) -> bool:
    """Return False if the term explains too much, or residuals are too smooth, for AR(1)."""
    if fraction >= min(max(50 / subsample_fit.df, 0.4), 0.85):
        return False
    differences = np.append(
        0.0, np.diff(subsample_fit.included_residuals) * find_consecutive_pairs(subsample_fit)
    )
    return compute_lag_one_correlation(differences, subsample_fit) < max(
        0.4, 3 / math.sqrt(subsample_fit.df)
    )


def _build_candidate_terms(subsample_fit: SubsampleFit) -> list[FloatArray]:
    sample = subsample_fit.sample
    terms = sample.terms[int(sample.fit_intercept) :]
    if len(sample.observations.u) > 1:
        columns = [*terms, subsample_fit.coefficients @ sample.terms]
        candidates = [_standardize(column, subsample_fit) ** 2 for column in columns]
    else:
        t = _standardize(terms[0], subsample_fit)
        higher = t ** (sample.basis_curve.degree + 1)
        candidates = [higher, higher * t]
    return candidates if sample.fit_intercept else [*candidates, np.ones(len(sample.v))]


def _standardize(values: FloatArray, subsample_fit: SubsampleFit) -> FloatArray:
    if subsample_fit.sample.fit_intercept:
        values = values - values[subsample_fit.included].mean()
    standardized: FloatArray = values / np.abs(values[subsample_fit.included]).max()
    return standardized
