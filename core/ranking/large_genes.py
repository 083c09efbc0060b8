"""Standardised genes of a large matrix, without a second matrix to hold them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core.geometry import EXACT_SAMPLES
from core.geometry.memo import Memo
from core.geometry.reduced import FEW_GENES, krylov_directions
from core.ranking import sparse_products
from core.ranking.genes import StandardGenes, as_matrix
from core.stats.contrasts import Moments, class_moments

# A gene whose spread is below this share of its level would lose its digits in products with `X`.
FAINT = 1e-4


def standard_genes(X: Any) -> StandardGenes:
    """`StandardGenes(X)`, in the form that suits its size."""
    X = as_matrix(X)
    large = X.shape[0] > EXACT_SAMPLES and X.shape[1] > FEW_GENES
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    stored = X.data if sparse.issparse(X) else X
    if large and X.dtype in (np.float32, np.float64) and np.isfinite(stored.sum()):
        overall = class_moments(X, np.zeros(X.shape[0], dtype=np.intp))
        means, deviations = overall.means[0], np.sqrt(overall.variances[0])
        if not (deviations < FAINT * np.abs(means))[deviations > 0].any():
            return (SparseGenes if sparse.issparse(X) else LargeGenes)(X, means, deviations)
    return StandardGenes(X)


class LargeGenes(StandardGenes):
    """Results are scaled in place of the values. Only the graph rankings still make `values`."""

    def __init__(self, X: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> None:
        self.X, self.means, self.deviations = X, means, deviations
        self.n, self.n_genes = X.shape
        self.constant, self.missing, self.memo = deviations == 0, 0, Memo()
        self.scales = 1 / np.where(self.constant, np.inf, deviations)

    @cached_property
    def values(self) -> np.ndarray:
        return StandardGenes(self.X).values

    def columns(self, genes: Any) -> np.ndarray:
        return ((self.X[:, genes] - self.means[genes]) * self.scales[genes]).astype(np.float32)

    def moments(self, codes: np.ndarray) -> Moments:
        raw = class_moments(self.X, codes)
        means = (raw.means - self.means) * self.scales
        return Moments(raw.sizes, means, raw.variances * self.scales**2)

    def products(self, targets: np.ndarray) -> np.ndarray:
        return _Weighted(self.X, self.means, self.scales).transposed_times(targets).T

    def principal_coordinates(self, weights: np.ndarray, count: int) -> np.ndarray:
        weighted = _Weighted(self.X, self.means, self.scales * weights)
        return weighted.times(krylov_directions(weighted.scatter_times, self.n_genes, count))


class SparseGenes(LargeGenes):
    def columns(self, genes: Any) -> np.ndarray:
        return sparse_products.centred_columns(self.X, genes, self.means[genes], self.scales[genes])

    def products(self, targets: np.ndarray) -> np.ndarray:
        return sparse_products.target_products(self.X, targets) * self.scales

    def principal_coordinates(self, weights: np.ndarray, count: int) -> np.ndarray:
        return sparse_products.weighted_coordinates(self.X, self.scales * weights, count)


@dataclass(frozen=True)
class _Weighted:
    """Products with (X − means) · weights, in the precision of `X`."""

    X: np.ndarray
    means: np.ndarray
    weights: np.ndarray

    def times(self, directions: np.ndarray) -> np.ndarray:
        scaled = (directions * self.weights[:, None]).astype(self.X.dtype)
        return self.X @ scaled - self.means @ scaled

    def transposed_times(self, scores: np.ndarray) -> np.ndarray:
        scores = scores.astype(self.X.dtype)
        products = scores.T @ self.X - np.outer(scores.sum(axis=0, dtype=np.float64), self.means)
        return (products * self.weights).T

    def scatter_times(self, directions: np.ndarray) -> np.ndarray:
        return self.transposed_times(self.times(directions))
