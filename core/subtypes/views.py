"""One part of a cohort, seen on the genes that vary inside it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core.geometry.matrix import Matrix

GENES, SWITCHED_GENES = 2000, 200
# This share of the typical deviation is added to each gene's, so that quiet genes stay quiet.
DAMPING = 0.5
TINY = 1e-12


def most_variable(X: Matrix) -> np.ndarray:
    variances = X.power(2).mean(axis=0) - X.mean(axis=0) ** 2 if sparse.issparse(X) else X.var(0)
    return np.sort(np.argsort(-variances, kind="stable")[:GENES])


def block(X: Matrix) -> np.ndarray:
    return np.ascontiguousarray(X.toarray() if sparse.issparse(X) else X, np.float32)


@dataclass(frozen=True)
class View:
    """Genes, and their centres and scales, as chosen from some samples."""

    genes: np.ndarray
    centres: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, X: Matrix) -> "View":
        genes = most_variable(X)
        values = block(X[:, genes])
        deviations = values.std(axis=0)
        scales = deviations + DAMPING * np.median(deviations) + TINY
        return cls(genes, values.mean(axis=0), scales)

    def __call__(self, X: Matrix) -> np.ndarray:
        """Samples at one length, so that a noisy one counts no more than another."""
        Z = (block(X[:, self.genes]) - self.centres) / self.scales
        return directions(Z) * len(self.genes) ** 0.5


def switched_on(X: Matrix) -> np.ndarray:
    """How far each sample lies above the median, in the genes that rise most; centred.

    Genes are not scaled, because a cell type switches a few genes on many times over, while a
    batch nudges many genes either way.
    """
    values = block(X[:, most_variable(X)])
    raised = np.maximum(values - np.median(values, axis=0), 0)
    raised = raised[:, np.argsort(-raised.var(axis=0), kind="stable")[:SWITCHED_GENES]]
    unit = directions(raised - raised.mean(axis=0))
    return unit - unit.mean(axis=0)


def directions(places: np.ndarray) -> np.ndarray:
    return places / (np.linalg.norm(places, axis=1, keepdims=True) + TINY)
