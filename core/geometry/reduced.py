"""The large strategy: leading principal components stand in for the genes."""

from collections.abc import Callable

import numpy as np

from core.common.arrays import evenly
from core.common.limits import require_memory
from core.common.threads import run_in_threads
from core.geometry.centred import Centred
from core.geometry.matrix import Profiles, slices
from core.geometry.search import candidate_neighbours, nearest_of_some
from core.geometry.spectra import NEGLIGIBLE, ROUNDING, Eigenpairs, leading_eigenpairs
from core.geometry.ties import coarse_keys

COMPONENTS = 50
# Up to this many genes, their whole scatter matrix is cheaper than repeated passes over the data.
FEW_GENES = 3000
KRYLOV_PASSES = 5
SPARE_DIRECTIONS = 10
# A scatter matrix of more multiplications than this is formed from `FITTED` samples alone.
LONG_SCATTER, FITTED = 1.2e11, 10_000


class ReducedSpace:
    """Points known through `span`, their centred scores, and the squared length left out."""

    def __init__(self, scores: np.ndarray, left_out: np.ndarray) -> None:
        scores = scores - np.ones(len(scores)) @ scores / len(scores)
        values, turn = np.linalg.eigh(scores.T @ scores)
        real = np.flatnonzero(values > NEGLIGIBLE * values[-1])[::-1]
        # Identical samples still need a coordinate to be searched by.
        self.span = scores @ turn[:, real] if len(real) else np.zeros((len(scores), 1))
        self.left_out = left_out
        self._values = values[real] if len(real) else np.zeros(1)
        self._lengths = np.einsum("ij,ij->i", self.span, self.span)
        self.squared_radii = self._lengths + left_out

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
        require_memory(32 * n * k, f"Finding {k:,} neighbours for {n:,} samples")
        by_rank = np.argsort(ranks)
        found = by_rank[candidate_neighbours(self.span[by_rank], k + 1)][ranks]
        return self._in_order(np.arange(n), found, ranks)

    def nearest_of(
        self, some: np.ndarray, k: int, ranks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`nearest` for a few of the samples."""
        by_rank = np.argsort(ranks)
        found = by_rank[nearest_of_some(self.span[by_rank], ranks[some], k + 1)]
        return self._in_order(some, found, ranks)

    def _in_order(
        self, samples: np.ndarray, found: np.ndarray, ranks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's candidates by their exact distance, less itself or else the farthest."""
        shape = len(found), found.shape[1] - 1
        indices, distances = np.empty(shape, np.intp), np.empty(shape)

        def measure(rows: slice) -> None:
            own, near = samples[rows, None], found[rows]
            offsets = self.span.take(near, axis=0)
            offsets -= self.span[own]
            squared = np.einsum("ijk,ijk->ij", offsets, offsets)
            squared[squared <= ROUNDING**2 * self._lengths[own]] = 0
            keys = coarse_keys(squared) | ranks[near]
            keys[near == own] = np.iinfo(np.int64).max
            order = np.argsort(keys, axis=1)[:, :-1]
            indices[rows] = np.take_along_axis(near, order, 1)
            distances[rows] = np.take_along_axis(squared, order, 1)

        run_in_threads(measure, slices(len(found), 8 * found.shape[1] * self.span.shape[1]))
        return indices, distances


def leading_scores(profiles: Profiles) -> tuple[np.ndarray, np.ndarray]:
    """The arguments of a `ReducedSpace`."""
    n, genes = profiles.X.shape
    numbers = (8 * n + 4 * KRYLOV_PASSES * genes) * (COMPONENTS + SPARE_DIRECTIONS)
    require_memory(8 * numbers, f"The geometry of {n:,} samples")
    centred = Centred(profiles)
    if genes <= FEW_GENES and n > 2 * FITTED and n * genes**2 > LONG_SCATTER:
        scores, lengths = centred.scores_and_lengths(_directions_from_some(centred))
        scores = scores @ leading_eigenpairs(scores.T @ scores, COMPONENTS)[0]
    else:
        scores, lengths = centred.scores_and_lengths(leading_directions(centred))
    return scores, np.maximum(lengths - np.einsum("ij,ij->i", scores, scores), 0)


def leading_directions(centred: Centred, count: int = COMPONENTS) -> np.ndarray:
    """Orthonormal gene weights of the leading components, genes x `count`."""
    genes = centred.shape[1]
    if genes <= FEW_GENES:
        return leading_eigenpairs(centred.scatter(), count)[0]
    return krylov_directions(centred.scatter_times, genes, count)


def krylov_directions(
    scatter_times: Callable[[np.ndarray], np.ndarray], genes: int, count: int
) -> np.ndarray:
    """By block Krylov iteration: each pass over the data widens the basis that is searched."""
    block = np.random.default_rng(0).standard_normal((genes, count + SPARE_DIRECTIONS))
    basis = images = np.empty((genes, 0))
    for _ in range(KRYLOV_PASSES):
        fresh = _orthonormal(block, basis)
        block = scatter_times(fresh)
        basis, images = np.hstack([basis, fresh]), np.hstack([images, block])
    return basis @ np.linalg.eigh(basis.T @ images)[1][:, : -count - 1 : -1]


def _directions_from_some(centred: Centred) -> np.ndarray:
    """Those of a fair draw that ignores row order, and what one pass over all adds to them."""
    X = centred.profiles.X
    order = np.argsort(X @ np.random.default_rng(0).standard_normal(X.shape[1]).astype(X.dtype))
    some = Centred(centred.profiles.take(order[evenly(len(order), FITTED)]))
    first = leading_eigenpairs(some.scatter(), COMPONENTS)[0]
    images = centred.scatter_times(first)
    images /= np.linalg.norm(images, axis=0) + 1e-300
    return np.hstack([first, _orthonormal(images, first)])


def _orthonormal(block: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What `block` adds to the span of `basis`. The second round mends the first's rounding."""
    for _ in range(2):
        longest = np.einsum("ij,ij->j", block, block).max(initial=0)
        block = block - basis @ (basis.T @ block)
        sizes, turn = np.linalg.eigh(block.T @ block)
        real = sizes > max(1e-13 * sizes.max(initial=0), 1e-26 * longest)
        block = block @ (turn[:, real] / np.sqrt(sizes[real]))
    return block
