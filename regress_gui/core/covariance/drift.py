"""The covariance under a drift plus white noise, for tests that a few cosines cannot serve.

The means of consecutive blocks of rows are modelled as AR(1) plus white noise, whose covariance is
nearly diagonal in a cosine basis. Its spectrum is averaged over a grid of both parameters, weighted
by their restricted likelihood, which allows for the part of the drift that the fit absorbs.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from regress_gui.core.covariance.sandwich import Covariance
from regress_gui.core.covariance.series import ResidualSeries
from regress_gui.core.data.arrays import FloatArray

_MAX_BLOCKS = 256
_PERSISTENCE_COUNT = 14
_DRIFT_FRACTIONS = np.array([1, 0.9, 0.7, 0.5, 0.3, 0.1])
_NOISE_PRIOR = 0.05  # the weight of each fraction below 1, against pure AR(1)
_MIN_BLOCK_SHARE = 0.1  # of a term's sum of squares, for the block means to count as fitting it
_MIN_DF = 2


@dataclass(frozen=True, eq=False)
class DriftEstimate:
    """The drift has `variance`, in units of the residual one, and the correlation `decay`ᵏ."""

    covariance: Covariance
    variance: float
    decay: float


def estimate_drift(chunks: Iterable[ResidualSeries], n: int, within: FloatArray) -> DriftEstimate:
    """Estimate the covariance. `within` is that which applies to variation within the blocks."""
    count, p = min(n, _MAX_BLOCKS), len(within)
    frequencies = np.pi / count * np.arange(count)
    cosines = np.cos(np.outer(frequencies, np.arange(count) + 0.5)) * math.sqrt(2 / count)
    cosines[0] /= math.sqrt(2)
    transformed = cosines @ _sum_blocks(chunks, n, count).T
    terms, residuals = transformed[:, :-1], transformed[:, -1]
    phi = np.tile(
        1 - np.geomspace(1, min(2 / count, 0.5), _PERSISTENCE_COUNT), len(_DRIFT_FRACTIONS)
    )[:, None]
    fractions = _DRIFT_FRACTIONS.repeat(_PERSISTENCE_COUNT)[:, None]
    shapes = 1 - fractions + fractions * (1 - phi**2) / (1 - 2 * phi * np.cos(frequencies) + phi**2)
    prior = np.sqrt(1 - phi) * np.where(fractions < 1, _NOISE_PRIOR, 1)
    weights, scales, block_df = _weigh_spectra(shapes, prior[:, 0], terms, residuals)
    spectra = shapes * scales[:, None]
    shares, vectors = np.linalg.eigh(np.eye(p) - terms.T @ terms)
    rest = vectors * np.sqrt(shares.clip(0)) @ vectors.T
    within = rest @ within @ rest
    matrix = terms.T * np.exp(weights @ np.log(spectra)) @ terms + within
    # Satterthwaite's df, from the uncertainty of the total variance without the constant's.
    between = spectra[:, 1:] @ np.vecdot(terms[1:], terms[1:])
    totals = between + within.trace() + 1e-12
    log_variance = weights @ (np.log(totals) - weights @ np.log(totals)) ** 2
    # Half of it counts: with all, tests of 5% reject about 1% in simulation.
    df = 2 / (log_variance / 2 + 2 / block_df * (weights @ (between / totals)) ** 2 + 1e-12)
    return DriftEstimate(
        Covariance(matrix, max(math.floor(min(df, n - p)), min(_MIN_DF, n - p))),
        float(weights @ (scales * fractions[:, 0])) * count / n,
        float(weights @ phi[:, 0]) ** (count / n),
    )


def _sum_blocks(chunks: Iterable[ResidualSeries], n: int, count: int) -> FloatArray:
    """Return the sums over `count` blocks, each over the root of its size; the residuals last."""
    edges = np.arange(count + 1) * n // count
    sums, start = np.zeros(count), 0
    for chunk in chunks:
        end = start + len(chunk.residuals)
        blocks = np.flatnonzero((edges[1:] > start) & (edges[:-1] < end))
        part = np.zeros((len(chunk.basis) + 1, count))
        offsets = (edges[blocks] - start).clip(0)
        part[:-1, blocks] = np.add.reduceat(chunk.basis, offsets, axis=1)
        part[-1, blocks] = np.add.reduceat(chunk.residuals, offsets)
        sums, start = sums + part, end
    return np.asarray(sums / np.sqrt(np.diff(edges)))


def _weigh_spectra(
    shapes: FloatArray, prior: FloatArray, terms: FloatArray, residuals: FloatArray
) -> tuple[FloatArray, FloatArray, int]:
    """Return the posterior weight and the scale of each row of `shapes`, and the df of a scale."""
    vectors, singular_values, _ = np.linalg.svd(terms, full_matrices=False)
    fitted = vectors[:, singular_values**2 > _MIN_BLOCK_SHARE][:, : _MAX_BLOCKS // 2]
    df, columns = len(residuals) - fitted.shape[1], np.column_stack([fitted, residuals])
    products = columns.T / shapes[:, None] @ columns
    products[:, -1, -1] = products[:, -1, -1] * (1 + 1e-9) + 1e-30  # if the blocks fit exactly
    pivots = np.linalg.cholesky(products).diagonal(axis1=1, axis2=2) ** 2
    deviances = np.log(shapes).sum(axis=1) + np.log(pivots[:, :-1]).sum(axis=1)
    deviances += df * np.log(pivots[:, -1])
    weights = prior * np.exp((deviances.min() - deviances) / 2)
    return weights / weights.sum(), pivots[:, -1] / df, df
