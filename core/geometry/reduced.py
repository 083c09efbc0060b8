"""The large strategy: leading principal components stand in for the genes."""

import numpy as np

from core.common.limits import require_memory
from core.geometry.centred import Centred
from core.geometry.matrix import Profiles, slices
from core.geometry.search import candidate_neighbours
from core.geometry.spectra import NEGLIGIBLE, ROUNDING, Eigenpairs, leading_eigenpairs
from core.geometry.ties import coarse_keys

COMPONENTS = 50
# Up to this many genes, their whole scatter matrix is cheaper than repeated passes over the data.
FEW_GENES = 3000
KRYLOV_PASSES = 5
SPARE_DIRECTIONS = 10


class ReducedSpace:
    """Points known through `span`, their centred scores, and the squared length left out."""

    def __init__(self, scores: np.ndarray, left_out: np.ndarray) -> None:
        scores = scores - scores.mean(axis=0)
        values, turn = np.linalg.eigh(scores.T @ scores)
        real = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1]
        # Identical samples still need a coordinate to be searched by.
        self.span = scores @ turn[:, real] if len(real) else np.zeros((len(scores), 1))
        self.left_out = left_out
        self._values = values[real] if len(real) else np.zeros(1)
        self._lengths = np.einsum("ij,ij->i", self.span, self.span)
        self.squared_radii = self._lengths + left_out

    @classmethod
    def of(cls, profiles: Profiles) -> "ReducedSpace":
        n, genes = profiles.X.shape
        numbers = (6 * n + 4 * KRYLOV_PASSES * genes) * (COMPONENTS + SPARE_DIRECTIONS)
        require_memory(8 * numbers, f"The geometry of {n:,} samples")
        centred = Centred(profiles)
        scores, lengths = centred.scores_and_lengths(_leading_directions(centred))
        left_out = lengths - np.einsum("ij,ij->i", scores, scores)
        return cls(scores, np.maximum(left_out, 0))

    @property
    def kept_share(self) -> float:
        total = self.squared_radii.sum()
        return self._lengths.sum() / total if total else 1.0

    def gram_times(self, vectors: np.ndarray) -> np.ndarray:
        return self.span @ (self.span.T @ vectors)

    def eigenpairs(self, count: int) -> Eigenpairs:
        values = self._values[:count]
        return self.span[:, :count] / np.sqrt(np.where(values > 0, values, 1)), values

    def subset(self, indices: np.ndarray) -> "ReducedSpace":
        return ReducedSpace(self.span[indices], self.left_out[indices])

    def squared_among(self, sets: np.ndarray) -> np.ndarray:
        offsets = self.span[sets] - self.span[sets[:, :1]]
        products = offsets @ offsets.transpose(0, 2, 1)
        lengths = products.diagonal(axis1=1, axis2=2)
        return lengths[:, :, None] + lengths[:, None, :] - 2 * products

    def squared_from(self, sources: np.ndarray) -> np.ndarray:
        sums = np.add.outer(self._lengths[sources], self._lengths)
        squared = sums - 2 * self.span[sources] @ self.span.T
        squared[squared <= ROUNDING * sums] = 0
        return squared

    def nearest(self, k: int, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n = len(ranks)
        require_memory(48 * n * k, f"Finding {k:,} neighbours for {n:,} samples")
        by_rank = np.argsort(ranks)
        found = by_rank[candidate_neighbours(self.span[by_rank], k + 1)][ranks]
        squared = np.empty(found.shape)
        for rows in slices(n, 8 * (k + 1) * self.span.shape[1]):
            offsets = self.span.take(found[rows], axis=0)
            offsets -= self.span[rows, None]
            squared[rows] = np.einsum("ijk,ijk->ij", offsets, offsets)
        squared[squared <= ROUNDING**2 * self._lengths[:, None]] = 0
        keys = coarse_keys(squared) | ranks[found]
        keys[found == np.arange(n)[:, None]] = np.iinfo(np.int64).max
        order = np.argsort(keys, axis=1)[:, :k]
        return np.take_along_axis(found, order, 1), np.take_along_axis(squared, order, 1)


def _leading_directions(centred: Centred) -> np.ndarray:
    """Orthonormal gene weights of the leading components, genes x `COMPONENTS`."""
    genes = centred.shape[1]
    if genes <= FEW_GENES:
        return leading_eigenpairs(centred.scatter(), COMPONENTS)[0]
    # Block Krylov iteration: each pass over the data widens the basis that is searched.
    block = np.random.default_rng(0).standard_normal((genes, COMPONENTS + SPARE_DIRECTIONS))
    basis = images = np.empty((genes, 0))
    for _ in range(KRYLOV_PASSES):
        fresh = np.linalg.qr(np.hstack([basis, block]))[0][:, basis.shape[1] :]
        block = centred.scatter_times(fresh)
        basis, images = np.hstack([basis, fresh]), np.hstack([images, block])
    return basis @ np.linalg.eigh(basis.T @ images)[1][:, : -COMPONENTS - 1 : -1]
