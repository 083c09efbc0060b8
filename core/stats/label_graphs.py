"""The within-class and between-class graphs that LSDF, semiMM and MMP share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.samples.labels import UNLABELLED

DEFAULT_GAMMA = 100.0


@dataclass(frozen=True)
class LabelGraphs:
    """W_b, and W_w in two pieces, since its same-class pairs would fill an n x n array.

    W_w is `gamma` for two labelled samples of one class, plus `unlabelled_edges`: the neighbour
    edges with an unlabelled end. W_b is `between`: the neighbour edges that join two classes.
    """

    membership: sparse.csr_array
    gamma: float
    unlabelled_edges: sparse.csr_array
    between: sparse.csr_array

    @property
    def within_degrees(self) -> np.ndarray:
        return self.within_product(np.ones((self.membership.shape[0], 1)))[:, 0]

    def within_product(self, columns: np.ndarray) -> np.ndarray:
        """W_w times a samples x anything array."""
        own = self.membership.sum(axis=1)[:, None] * columns
        classmates = self.membership @ (self.membership.T @ columns) - own
        return self.gamma * classmates + self.unlabelled_edges @ columns


def label_graphs(neighbours: Any, codes: np.ndarray, gamma: float = DEFAULT_GAMMA) -> LabelGraphs:
    """Sort the edges of a symmetric 0/1 neighbour graph by the class codes at their ends."""
    n = len(codes)
    starts, ends = sparse.csr_array(neighbours).nonzero()
    open_ended = (codes[starts] == UNLABELLED) | (codes[ends] == UNLABELLED)
    crossing = ~open_ended & (codes[starts] != codes[ends])
    labelled = np.flatnonzero(codes != UNLABELLED)
    return LabelGraphs(
        membership=_ones(labelled, codes[labelled], (n, max(codes.max() + 1, 1))),
        gamma=gamma,
        unlabelled_edges=_ones(starts[open_ended], ends[open_ended], (n, n)),
        between=_ones(starts[crossing], ends[crossing], (n, n)),
    )


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
