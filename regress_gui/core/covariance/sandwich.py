"""Sandwich estimators of the covariance of least-squares coefficients.

Each takes a series of `n` rows in consecutive chunks, so that its memory does not grow with `n`,
and returns the covariance of the coefficients of the series' orthonormal terms.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np

from regress_gui.core.covariance.series import ResidualSeries
from regress_gui.core.data.arrays import FloatArray, RowIndices

_MAX_COSINES = 12
_FILTER_LENGTH = 16
_COSINE_LENGTH = 512


@dataclass(frozen=True, eq=False)
class Covariance:
    """That of the orthonormal terms, in units of the residual variance, with its df."""

    matrix: FloatArray
    df: float


@dataclass(frozen=True, eq=False)
class HacEstimate:
    """`cosine` assumes less, but it is too noisy and low in rank to test several terms."""

    cosine: Covariance
    autoregressive: FloatArray
    rho: float


def sum_products(a: FloatArray, b: FloatArray) -> float:
    """Return Σ ab over all axes. The last bits of a BLAS dot would depend on its thread count."""
    return float(np.einsum("i,i" if a.ndim == 1 else "ij,ij", a, b))


def compute_lag_one_sum(values: FloatArray) -> float:
    """Return Σ aₜ aₜ₋₁ along the last axis, summed over any other."""
    return sum_products(values[..., 1:], values[..., :-1])


def estimate_hc3(chunks: Iterable[ResidualSeries]) -> FloatArray | None:
    """Return Σ qqᵀ e²/(1 − h)² (MacKinnon and White 1985); None if a leverage h is 1."""
    products = []
    for chunk in chunks:
        leverage = np.einsum("ij,ij->j", chunk.basis, chunk.basis)
        if leverage.max() > 1 - 1e-9:
            return None
        scores = chunk.basis * (chunk.residuals / (1 - leverage))
        products.append(scores @ scores.T)
    return np.asarray(np.sum(products, axis=0))


def choose_max_lag(n: int) -> int:
    """Return the lag ⌊4 (n/100)^(2/9)⌋ of Newey and West (1994)."""
    return int(4 * (n / 100) ** (2 / 9))


def estimate_newey_west(
    chunks: Iterable[ResidualSeries], n: int, p: int, max_lag: int
) -> FloatArray:
    """Return the Bartlett-weighted covariance (Newey and West 1987), times n/(n − p).

    It equals the mean square of the moving sums of `max_lag` + 1 scores.
    """
    window = min(max_lag + 1, n)  # a longer one adds only full sums, which are zero
    covariance, totals = np.zeros((p, p)), np.zeros((p, window))
    for scores in chain((c.basis * c.residuals for c in chunks), [np.zeros((p, window - 1))]):
        totals = np.hstack([totals[:, -window:], totals[:, -1:] + scores.cumsum(axis=1)])
        moving_sums = totals[:, window:] - totals[:, :-window]
        covariance += moving_sums @ moving_sums.T
    return covariance * (n / (n - p) / (max_lag + 1))


def estimate_hac(read_chunks: Callable[[], Iterable[ResidualSeries]], n: int) -> HacEstimate:
    """Return the equal-weighted cosine covariance after AR(1) prewhitening, and that of AR(1).

    The first is that of Lazarus, Lewis, Stock and Watson (2018), with ν cosines and ν/2 df. The
    second is s²ᵤ GGᵀ, raised by the mean ratio of the first to it, if that is above 1.
    """
    rho, has_rough_weights = _estimate_persistence(read_chunks(), n)
    cosines = _Cosines(n, min(math.isqrt(n), _MAX_COSINES))
    projections, products = _project_scores(read_chunks(), rho, cosines)
    p = len(projections)
    # Weights that jump from row to row bias ρ downward, which matters where it is near 1.
    df = cosines.count / (4 if has_rough_weights and rho > 0.7 and n * (1 - rho) < 50 else 2)
    cosine = projections @ projections.T * (2 / cosines.count * n / (n - p))
    autoregressive = products / (n - p)
    autoregressive *= max(np.linalg.solve(autoregressive, cosine).trace() / p, 1.0)
    return HacEstimate(Covariance(cosine, df), autoregressive, rho)


def _estimate_persistence(chunks: Iterable[ResidualSeries], n: int) -> tuple[float, bool]:
    """Return the bias-corrected AR(1) coefficient, and whether the weights jump between rows."""
    sse = residual_products = basis_products = 0.0
    weight_sum = weight_squares = step_squares = 0.0
    previous = None
    for chunk in chunks:
        sse += sum_products(chunk.residuals, chunk.residuals)
        residual_products += compute_lag_one_sum(chunk.residuals)
        basis_products += compute_lag_one_sum(chunk.basis)
        if previous is not None:
            residual_products += previous.residuals[-1] * chunk.residuals[0]
            basis_products += previous.basis[:, -1] @ chunk.basis[:, 0]
        if chunk.observations.weights is not None:
            roots = chunk.sqrt_weights
            steps = np.diff(roots, prepend=previous.sqrt_weights[-1] if previous else roots[0])
            weight_sum += roots.sum()
            weight_squares += sum_products(roots, roots)
            step_squares += sum_products(steps, steps)
        previous = chunk
    rho = (n * residual_products / sse + basis_products) / max(n - basis_products - 3, 1)
    squared_mean = (weight_sum / n) ** 2
    is_rough = step_squares / (n - 1) > max(weight_squares / n - squared_mean, squared_mean / 100)
    return float(min(max(rho, 0), 1 - 1 / n)), bool(is_rough)


def _project_scores(
    chunks: Iterable[ResidualSeries], rho: float, cosines: _Cosines
) -> tuple[FloatArray, FloatArray]:
    """Return the projections of gₜuₜ on `cosines`, and Σu² Σggᵀ.

    Here gₜ = basisₜ + `rho` gₜ₊₁ and uₜ = eₜ − `rho` eₜ₋₁.
    g runs backwards, so each chunk is filtered alone. An added row of decaying powers of `rho`
    gives the effect of the g that follows the chunk, which is known only at the end.
    """
    parts = []
    start, last_residual, sum_sq, decay = 0, 0.0, 0.0, np.empty(0)
    for chunk in chunks:
        innovations = chunk.residuals.copy()
        innovations[0] -= rho * last_residual
        innovations[1:] -= rho * chunk.residuals[:-1]
        if len(decay) != len(innovations):
            decay = _compute_decay(rho, np.arange(len(innovations), 0, -1))
        filtered = np.vstack([_filter_backwards(chunk.basis, rho), decay])
        projections = cosines.project_rows(filtered * innovations, start)
        parts.append((filtered[:, 0].copy(), projections, filtered @ filtered.T))
        sum_sq += sum_products(innovations, innovations)
        start, last_residual = start + len(innovations), chunk.residuals[-1]
    p = len(parts[0][0]) - 1
    total, total_products, following = np.zeros((p, cosines.count)), np.zeros((p, p)), np.zeros(p)
    for first_values, projections, products in reversed(parts):
        completion = np.column_stack([np.eye(p), following])
        total += completion @ projections
        total_products += completion @ products @ completion.T
        following = completion @ first_values
    return total, sum_sq * total_products


def _compute_decay(rho: float, exponents: RowIndices) -> FloatArray:
    """Return `rho` ** `exponents`, without the subnormal numbers that make arithmetic slow."""
    powers = rho**exponents
    return np.where(powers > 1e-100, powers, 0.0)


def _split_rows(values: FloatArray, length: int) -> FloatArray:
    """Split each row of `values` into segments of `length`, padding the last with zeros."""
    if padding := -values.shape[1] % length:
        values = np.hstack([values, np.zeros((len(values), padding))])
    return values.reshape(len(values), -1, length)


@lru_cache(maxsize=4)
def _build_filter_matrix(rho: float) -> FloatArray:
    lags = np.arange(_FILTER_LENGTH)[:, None] - np.arange(_FILTER_LENGTH)
    return np.tril(_compute_decay(rho, np.abs(lags)))


def _filter_backwards(values: FloatArray, rho: float) -> FloatArray:
    """Return gₜ = valuesₜ + `rho` gₜ₊₁ for each row. Importing scipy's filter would take longer."""
    matrix, segments = _build_filter_matrix(rho), _split_rows(values, _FILTER_LENGTH)
    if segments.shape[1] > 1:
        carried = _filter_backwards(segments[:, 1:] @ matrix[:, 0], rho**_FILTER_LENGTH)
        segments = segments.copy()
        segments[:, :-1, -1] += rho * carried
    return np.asarray((segments @ matrix).reshape(len(values), -1)[:, : values.shape[1]])


class _Cosines:
    """cos(πj(t + ½)/n) for j from 1 to `count`, from a short table by the angle-sum identity."""

    def __init__(self, n: int, count: int) -> None:
        self.count = count
        self._frequencies = np.pi / n * np.arange(1, count + 1)
        angles = (np.arange(min(n, _COSINE_LENGTH)) + 0.5)[:, None] * self._frequencies
        self._table = np.exp(1j * angles).view(np.float64)

    def project_rows(self, values: FloatArray, start: int) -> FloatArray:
        """Return Σ valuesₜ cosⱼ(t) for each row and each j. The first column has t = `start`."""
        segments = _split_rows(values, len(self._table))
        starts = start + np.arange(segments.shape[1]) * len(self._table)
        rotations = np.exp(1j * starts[:, None] * self._frequencies)
        sums = (segments @ self._table).view(np.complex128)
        return np.asarray((sums * rotations).real.sum(axis=1))
