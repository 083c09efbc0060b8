"""One part of a cohort, seen on the genes that vary inside it."""

from dataclasses import dataclass

import numpy as np

GENES = 2000
# This share of the typical deviation is added to each gene's, so that quiet genes stay quiet.
DAMPING = 0.5
TINY = 1e-12


@dataclass(frozen=True)
class View:
    """Genes, and their centres and scales, as chosen from some samples."""

    genes: np.ndarray
    centres: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "View":
        variances = X.var(axis=0)
        genes = np.sort(np.argsort(-variances, kind="stable")[:GENES])
        deviations = np.sqrt(variances[genes])
        scales = deviations + DAMPING * np.median(deviations) + TINY
        return cls(genes, X.mean(axis=0)[genes], scales)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Samples at one length, so that a noisy one counts no more than another."""
        Z = (X[:, self.genes] - self.centres) / self.scales
        return Z * (len(self.genes) ** 0.5 / (np.linalg.norm(Z, axis=1, keepdims=True) + TINY))
