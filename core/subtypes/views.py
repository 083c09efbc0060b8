"""One part of a cohort, seen on the genes that vary inside it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core.common.arrays import evenly
from core.geometry.matrix import Matrix

GENES, FEW_GENES = 2000, 250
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


def raised_views(values: np.ndarray, variable: np.ndarray) -> list[np.ndarray]:
    """The samples on a few genes that rise in some of them, chosen in three ways.

    `variable` are the `most_variable` columns of `values`.
    """
    return [
        _switched_on(variable),
        _with_high_tails(variable),
        _switched_on(_above_background(values)),
    ]


def _switched_on(values: np.ndarray) -> np.ndarray:
    """How far each sample lies above the median, in the genes that rise most.

    Genes are not scaled, because a cell type switches a few genes on many times over, while a
    batch nudges many genes either way.
    """
    raised = np.maximum(values - np.median(values, axis=0), 0)
    return _leading(raised, raised.var(axis=0))


def _above_background(X: np.ndarray) -> np.ndarray:
    """The variable genes once all low values are alike. On arrays, those are mostly noise."""
    raised = np.maximum(X, np.median(X[:, evenly(X.shape[1], GENES // 4)]))
    return raised[:, most_variable(raised)]


def _with_high_tails(values: np.ndarray) -> np.ndarray:
    """The genes that vary much, and by a few high values rather than a few low ones."""
    deviations = values.std(axis=0)
    standard = (values - values.mean(axis=0)) / (deviations + TINY)
    skews = (standard * standard * standard).mean(axis=0)
    return _leading(values, deviations * 2 ** np.clip(skews, -1, 1))


def _leading(values: np.ndarray, merits: np.ndarray) -> np.ndarray:
    """The best few genes, with samples at one length; centred."""
    values = values[:, np.argsort(-merits, kind="stable")[:FEW_GENES]]
    unit = directions(values - values.mean(axis=0))
    return unit - unit.mean(axis=0)


def directions(places: np.ndarray) -> np.ndarray:
    return places / (np.linalg.norm(places, axis=1, keepdims=True) + TINY)
