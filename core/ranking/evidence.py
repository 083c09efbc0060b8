"""What one set of labels says about every gene. Parts are kept, so that settings move freely."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from core.ranking.genes import StandardGenes
from core.samples.labels import Labels, encode_labels
from core.stats.contrasts import Moments, t_statistics
from core.stats.label_graphs import label_graphs


class Evidence:
    """Standardised genes with one set of labels. Each part is computed on first use.

    Parameters
    ----------
    genes : StandardGenes
        The matrix.
    labels : array-like
        A class per sample, with None or NaN for unlabelled.
    """

    def __init__(self, genes: StandardGenes, labels: Labels) -> None:
        self.genes = genes
        self.classes = encode_labels(labels, genes.n)
        self._edge_roughness: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self._last_spread: dict[tuple[int, float], np.ndarray] = {}

    @cached_property
    def moments(self) -> Moments:
        return self.genes.moments(self.classes.codes)

    @cached_property
    def t(self) -> np.ndarray:
        """Classes x genes: each class against the rest."""
        return t_statistics(self.moments)

    def within_roughness(self, k: int, gamma: float) -> np.ndarray:
        """fᵀL(W_w)f. The squared differences of all pairs in a class sum to n_c² v_c."""
        return gamma * (self.moments.sizes**2 @ self.moments.variances) + self._edges(k)[0]

    def between_roughness(self, k: int) -> np.ndarray:
        """fᵀL(W_b)f, over neighbours with different labels."""
        return self._edges(k)[1]

    @cached_property
    def separation(self) -> np.ndarray:
        """fᵀL(B)f, over every pair with different labels."""
        sizes = self.moments.sizes
        total = sizes.sum()
        return total * self.moments.between + (sizes * (total - sizes)) @ self.moments.variances

    def margin_spread(self, k: int, gamma: float) -> np.ndarray:
        """V(f, d), with d the row sums of W_w − W_b clipped at 0."""
        spread = self._last_spread.get((k, gamma))
        if spread is None:
            graphs = label_graphs(self.genes.graph(k), self.classes.codes, gamma)
            degrees = np.maximum(graphs.within_degrees - graphs.between.sum(axis=1), 0)
            spread = self.genes.weighted_variance(degrees)
            self._last_spread = {(k, gamma): spread}
        return spread

    @cached_property
    def information(self) -> np.ndarray:
        """NMI of each gene's tertile with the class, on the labelled samples."""
        sizes = self.classes.sizes
        total = sizes.sum()
        above_low, above_high = (self._count_above(cuts) for cuts in self.genes.tertiles)
        levels = (sizes[:, None] - above_low, above_low - above_high, above_high)
        shares = np.arange(total + 1) / total
        surprise = -xlogy(shares, shares)
        gene_entropy = sum(surprise.take(counts.sum(axis=0)) for counts in levels)
        joint_entropy = sum(surprise.take(counts).sum(axis=0) for counts in levels)
        class_entropy = surprise[sizes].sum()
        shared = gene_entropy + class_entropy - joint_entropy
        # Equal tables summed in different orders must tie exactly.
        return np.maximum(shared / np.maximum(gene_entropy, class_entropy), 0).round(12)

    def _count_above(self, cuts: np.ndarray) -> np.ndarray:
        """Classes x genes: how many labelled samples lie above each gene's cut."""
        codes, n_classes = self.classes.codes, len(self.classes.names)
        counts = [
            self.genes.sum_over(np.flatnonzero(codes == code), lambda _, block: _above(block, cuts))
            for code in range(n_classes)
        ]
        return np.array(counts, np.intp)

    def _edges(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Roughness along the edges with an unlabelled end, and along those joining classes."""
        if k not in self._edge_roughness:
            graph = self.genes.graph(k)
            graphs = label_graphs(graph, self.classes.codes)
            closed = graph - graphs.unlabelled_edges
            # With few labels it is cheaper to subtract their edges from the label-free total.
            if closed.nnz < graphs.unlabelled_edges.nnz:
                total = self.genes.smoothness(k)[0]
                open_ended = np.maximum(total - self.genes.roughness(closed), 0)
            else:
                open_ended = self.genes.roughness(graphs.unlabelled_edges)
            self._edge_roughness[k] = open_ended, self.genes.roughness(graphs.between)
        return self._edge_roughness[k]


def _above(block: Any, cuts: np.ndarray) -> np.ndarray:
    """How many of the block's values lie above each gene's cut."""
    if not sparse.issparse(block):
        return (block > cuts).sum(axis=0, dtype=np.int32)
    zeros = block.shape[0] - np.bincount(block.indices, minlength=len(cuts))
    stored = np.bincount(block.indices[block.data > cuts[block.indices]], minlength=len(cuts))
    return stored + zeros * (cuts < 0)
