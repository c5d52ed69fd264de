"""Detect autocorrelation of the residuals in row order."""

import math

import numpy as np

from regress_gui.core.data.arrays import FloatArray, Mask
from regress_gui.core.diagnostics.check import Check, CheckKind
from regress_gui.core.diagnostics.subsample import SubsampleFit
from regress_gui.core.regression.distributions import compute_t_critical
from regress_gui.i18n.messages import tr

MIN_CORRELATION = 0.25

_MIN_DF = 6
_SEGMENT_COUNT = 30
# Thresholds on the between-segment fraction of variance, and on F (false-positive rate 10⁻⁹).
_MIN_FRACTION, _MIN_F = 0.05, 4.0


def compute_lag_one_correlation(values: FloatArray, subsample_fit: SubsampleFit) -> float:
    """Return the lag-1 autocorrelation of `values`, which are zero in excluded rows."""
    pairs = find_consecutive_pairs(subsample_fit)
    pair_count, squares = int(np.count_nonzero(pairs)), float(values @ values)
    if not pair_count or not squares:
        return 0.0
    products = float((values[1:] * pairs) @ values[:-1])
    return products / squares * (np.count_nonzero(subsample_fit.included) - 1) / pair_count


def compute_variance_inflation(r: float) -> float:
    """Return (1 + r) / (1 − r), by which autocorrelation `r` inflates a mean's variance."""
    r = min(max(r, 0.0), 0.98)
    return (1 + r) / (1 - r)


def check_autocorrelation(subsample_fit: SubsampleFit, alpha: float) -> Check | None:
    return _test_lag_one(subsample_fit, alpha) or _test_segment_means(subsample_fit)


def _test_segment_means(subsample_fit: SubsampleFit) -> Check | None:
    """Run a one-way ANOVA of the residuals over equal segments of rows.

    In a long series, low-frequency noise barely affects the lag-1 correlation, yet it can move the
    slope by many standard errors.
    """
    indices = np.flatnonzero(subsample_fit.included)
    if not subsample_fit.sd or subsample_fit.df < 10 * _SEGMENT_COUNT:
        return None
    segments = np.array_split(indices, _SEGMENT_COUNT)
    between_sum_sq = np.array([subsample_fit.residuals[s].sum() ** 2 / len(s) for s in segments])
    fraction, expected_fraction = (
        between_sum_sq.sum() / subsample_fit.df,
        _SEGMENT_COUNT / subsample_fit.df,
    )
    if fraction - expected_fraction < _MIN_FRACTION or fraction * (
        1 - expected_fraction
    ) < _MIN_F * expected_fraction * (1 - fraction):
        return None
    message = tr(
        "long stretches of rows lie to one side of the line, as in a slow cycle or a step."
    )
    return Check(
        CheckKind.AUTOCORRELATION,
        message,
        subsample_fit.to_table_rows(segments[between_sum_sq.argmax()]),
    )


def _test_lag_one(subsample_fit: SubsampleFit, alpha: float) -> Check | None:
    """Test r against its mean under independence, −Σ hᵢ,ᵢ₋₁ / df, with variance 1/(pairs + 3).

    Negative correlation is rare and less harmful, so it is tested at `alpha` / 10.
    """
    pairs = find_consecutive_pairs(subsample_fit)
    pair_count = int(np.count_nonzero(pairs))
    if not subsample_fit.sd or subsample_fit.df < _MIN_DF or pair_count < _MIN_DF:
        return None
    basis = np.where(subsample_fit.included, subsample_fit.basis, 0.0)
    expected = -float(np.einsum("ij,ij->", basis[:, 1:] * pairs, basis[:, :-1])) / subsample_fit.df
    r = compute_lag_one_correlation(subsample_fit.included_residuals, subsample_fit) - expected
    threshold = compute_t_critical(1 - 2 * (alpha if r > 0 else alpha / 10), math.inf) / math.sqrt(
        pair_count + 3
    )
    if not abs(r) >= max(MIN_CORRELATION, threshold):
        return None
    message = (
        tr(
            "neighbouring rows tend to fall on the same side of the line, "
            "so they are not independent."
        )
        if r > 0
        else tr(
            "neighbouring rows tend to fall on opposite sides of the line, "
            "so they are not independent."
        )
    )
    continues = pairs & (
        subsample_fit.included_residuals[1:] * subsample_fit.included_residuals[:-1] * r > 0
    )
    runs = np.concatenate([[0], np.cumsum(~continues)])
    return Check(
        CheckKind.AUTOCORRELATION,
        message,
        subsample_fit.to_table_rows(runs == np.bincount(runs).argmax()),
    )


def find_consecutive_pairs(subsample_fit: SubsampleFit) -> Mask:
    """Return for each row but the first whether it follows the previous, both included."""
    return (
        subsample_fit.sample.is_consecutive[1:]
        & subsample_fit.included[1:]
        & subsample_fit.included[:-1]
    )
