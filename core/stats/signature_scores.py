"""One number per sample from a list of genes."""

from typing import Any

import numpy as np
from scipy import sparse

# Genes are matched to controls in this many bins of mean level, each with this many controls.
MOST_BINS, CONTROLS_EACH = 25, 100
FEWEST_CONTROLS = 500
# A sample with a smaller share of the genes measured gets no score.
LEAST_MEASURED = 1 / 3
_BLOCK_VALUES = 2**21


class Standardised:
    """A matrix's genes as z-scores, which are never formed. NaN is a gap."""

    def __init__(self, X: Any) -> None:
        self._X = X
        if sparse.issparse(X):
            rows, self.counts = sparse.csr_array(X), np.full(X.shape[1], X.shape[0])
            sums, squares = np.zeros((2, X.shape[1]))
            for start in range(0, rows.nnz, _BLOCK_VALUES):
                part = slice(start, start + _BLOCK_VALUES)
                genes, values = rows.indices[part], rows.data[part].astype(float)
                sums += np.bincount(genes, values, X.shape[1])
                squares += np.bincount(genes, values**2, X.shape[1])
        else:
            parts = [(m.sum(0), b.sum(0), (b**2).sum(0)) for _, b, m in self._blocks()]
            self.counts, sums, squares = map(np.concatenate, zip(*parts, strict=True))
        self.means = sums / np.maximum(self.counts, 1)
        spread = squares - sums * self.means
        self.varies = (spread > 1e-12 * squares) & (self.counts > 2)
        self._sds = np.sqrt(np.where(self.varies, spread / np.maximum(self.counts - 1, 1), np.inf))

    def mean(self, weights: np.ndarray) -> np.ndarray:
        """Each sample's weighted mean of the z-scores that it has."""
        slopes = weights / self._sds
        if sparse.issparse(self._X):
            return (self._X @ slopes - self.means @ slopes) / weights.sum()
        total, present = np.zeros((2, self._X.shape[0]))
        for genes, block, measured in self._blocks(np.flatnonzero(weights)):
            total += block @ slopes[genes] - measured @ (self.means * slopes)[genes]
            present += measured @ weights[genes]
        enough = present >= LEAST_MEASURED * weights.sum() - 1e-9
        return total / np.where(enough, present, np.nan)

    def _blocks(self, genes: np.ndarray | None = None) -> Any:
        genes = np.arange(self._X.shape[1]) if genes is None else genes
        for part in np.array_split(genes, 1 + len(genes) * self._X.shape[0] // _BLOCK_VALUES):
            block = self._X[:, part].astype(float)
            measured = np.isfinite(block)
            yield part, np.where(measured, block, 0), measured


def score_samples(z: Standardised, up: np.ndarray, down: np.ndarray) -> tuple[np.ndarray, bool]:
    """The mean z-score of `up` less that of `down`, and whether controls were taken off each.

    Without controls, any list of genes would follow sequencing depth and sample quality.
    """
    others = z.varies.copy()
    others[np.r_[up, down]] = False
    controlled, total = bool(others.sum() >= FEWEST_CONTROLS), np.zeros(1)
    for sign, genes in ((1, up), (-1, down)):
        if len(genes):
            own = np.bincount(genes, minlength=len(others)).astype(float)
            background = z.mean(_control_weights(z.means, genes, others)) if controlled else 0
            total = total + sign * (z.mean(own) - background)
    return total, controlled


def _control_weights(levels: np.ndarray, genes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each gene's weight is shared among all the other genes of its bin; none is drawn by lot."""
    count = min(MOST_BINS, others.sum() // CONTROLS_EACH)
    # Every edge is a control's own level, so no bin is without one.
    edges = np.unique(np.quantile(levels[others], np.arange(count) / count, method="lower"))
    bins = np.maximum(edges.searchsorted(levels, "right") - 1, 0)
    wanted, offered = (np.bincount(bins[each], minlength=len(edges)) for each in (genes, others))
    return others * (wanted / offered)[bins]
