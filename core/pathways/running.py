"""The running score of gene sets along a ranking (Subramanian et al. 2005), and its leading genes.

The genes are in order throughout, the highest `z` first.
"""

import numpy as np
from scipy import sparse

# Two sets say the same if they share this much of the shorter list of leading genes.
SHARED_LEADERS = 0.5


def running_score(positions: np.ndarray, z: np.ndarray) -> np.ndarray:
    """One set's score after each gene: up at its own genes by their size, down at all others."""
    steps = np.full(len(z), -1 / (len(z) - len(positions)))
    weights = _weights(z)[positions]
    steps[positions] = weights / weights.sum()
    return np.cumsum(steps)


def leading_genes(holds: sparse.csr_array, z: np.ndarray, higher: np.ndarray) -> sparse.csr_array:
    """Each set's genes from its own end of the ranking to the peak of its running score.

    `holds` has sorted indices and no empty row.
    """
    starts, sizes = holds.indptr[:-1], np.diff(holds.indptr)

    def spread(per_set: np.ndarray) -> np.ndarray:
        return np.repeat(per_set, sizes)

    weights, up = _weights(z)[holds.indices], spread(higher)
    entries = np.arange(holds.nnz)
    # Lower sets peak just before one of their genes, and higher sets just after.
    climbed = np.cumsum(weights) - weights
    climbed += weights * up - spread(climbed[starts])
    passed = holds.indices - (entries - spread(starts))
    score = climbed / spread(np.add.reduceat(weights, starts)) - passed / spread(len(z) - sizes)
    score[~up] *= -1
    peaks = np.flatnonzero(score == spread(np.maximum.reduceat(score, starts)))
    peak = spread(peaks[np.searchsorted(peaks, starts)])
    leading = holds.astype(bool)
    leading.data = np.where(up, entries <= peak, entries >= peak)
    leading.eliminate_zeros()
    return leading


def representatives(leading: sparse.csr_array, kinds: np.ndarray) -> np.ndarray:
    """For sets in order of merit, the first of the same kind that rests on the same genes."""
    sizes, by_gene = np.diff(leading.indptr), leading.tocsc()
    found = np.full(len(sizes), -1)
    for row in range(len(sizes)):
        if found[row] < 0:
            genes = leading.indices[leading.indptr[row] : leading.indptr[row + 1]]
            shared = np.bincount(by_gene[:, genes].indices, minlength=len(sizes))
            alike = shared >= SHARED_LEADERS * np.minimum(sizes, sizes[row])
            found[alike & (found < 0) & (kinds == kinds[row])] = row
    return found


def _weights(z: np.ndarray) -> np.ndarray:
    """Never zero, so that a set of unmoved genes still has a score."""
    return np.abs(z) + 1e-9
