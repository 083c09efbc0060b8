"""Whether a sample is still the kind of tissue that a class was, on whatever platform.

A new platform moves each gene on its own. Another tissue switches off the class's most expressed
genes, and moves whole programmes of genes together.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from core.pathways.collections import CELL_TYPES, shipped_collection
from core.prediction.transfer.summary import Summary

PROGRAMMES = 12
# Fewer known markers of cell types than this do not outline the programmes.
FEWEST_MARKERS = 100
# The normal score from which a gene counts as high in a class.
HIGH = 0.5


def programmes_of(symbols: Iterable[str]) -> np.ndarray:
    """Each gene's part in the main patterns of the bundled cell-type markers; 0 if it has none."""
    return _programmes().reindex(list(symbols), fill_value=0).to_numpy()


@cache
def _programmes() -> pd.DataFrame:
    markers = shipped_collection(CELL_TYPES)
    members = markers.holds.T.astype(float)
    members = members @ sparse.diags_array(1 / np.sqrt(members.sum(axis=0) + 20))
    n = members.shape[1]
    axes = linalg.eigh((members.T @ members).toarray(), subset_by_index=[n - PROGRAMMES, n - 1])[1]
    return pd.DataFrame(members @ axes, markers.symbols)


@dataclass(frozen=True)
class Identity:
    """`high` weighs each class's high genes; `variances` are within classes, along `axes`."""

    means: np.ndarray
    high: np.ndarray
    axes: np.ndarray
    variances: np.ndarray

    @classmethod
    def of(
        cls, summary: Summary, variable: np.ndarray, programmes: np.ndarray | None
    ) -> "Identity":
        high = np.maximum(summary.means - HIGH, 0) * variable
        if programmes is None or programmes.any(axis=1).sum() < FEWEST_MARKERS:
            return cls(summary.means, high, np.zeros((len(variable), 0)), np.zeros(0))
        axes = linalg.orth(programmes - programmes.mean(axis=0))
        factors = summary.factors @ axes
        variances, turn = np.linalg.eigh(
            factors.T @ factors + (axes.T * summary.own_variance) @ axes
        )
        return cls(summary.means, high, axes @ turn, variances)

    def read(
        self, scores: np.ndarray, known: np.ndarray, nearest: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`faded` and `foreign`, as in `Readings`."""
        counts = np.maximum(known.sum(axis=1), 1)
        moved = np.where(known, scores - self.means[nearest], 0)
        moved -= (moved.sum(axis=1) / counts)[:, None]
        moved *= known
        noise = np.einsum("ij,ij->i", moved, moved) / counts + 1e-9
        own = np.arange(len(scores)), nearest
        fall, weight, squares = (
            each[own]
            for each in (-moved @ self.high.T, known @ self.high.T, known @ self.high.T**2)
        )
        # Less a standard error, lest few genes make a sample a stranger.
        faded = (fall - np.sqrt(noise * squares)) / np.maximum(weight, 1e-9)
        if not len(self.variances):
            return faded, np.full(len(scores), np.nan)
        excess = (moved @ self.axes) ** 2 / (self.variances + noise[:, None])
        return faded, np.log(excess.mean(axis=1) + 1e-9)
