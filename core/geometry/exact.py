"""The exact strategy: every squared distance, from one Gram product."""

import numpy as np
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.csgraph import connected_components

from core.common.errors import InputError
from core.common.limits import require_memory
from core.common.threads import sum_in_threads, total
from core.geometry.matrix import Profiles, slices
from core.geometry.memo import Memo
from core.geometry.spectra import (
    NEGLIGIBLE,
    ROUNDING,
    Eigenpairs,
    double_centred,
    leading_eigenpairs,
)
from core.geometry.ties import RANK_MASK, coarse_keys

# Centring the product, not the genes, saves a copy and costs at most three of sixteen digits.
HARMLESS_OFFSET = 1000.0
# A squared distance this small beside the squared lengths has lost half of its digits.
DOUBTFUL = 1e-8
# A product of this many multiplications is tried in single precision, which takes half the time.
# It stands if the samples spread in every direction by this share of the largest squared radius,
# ten thousand times its rounding error. Copies, or few genes, never do.
LONG_PRODUCT, LEAST_SPREAD = 5e9, 1e-3


class ExactSpace:
    """Points known through their squared Euclidean distances."""

    def __init__(self, squared: np.ndarray) -> None:
        self.squared = squared
        self._memo = Memo()

    @classmethod
    def of(cls, profiles: Profiles) -> "ExactSpace":
        n = profiles.X.shape[0]
        if n > 1000:
            require_memory(6 * 8 * n * n, f"The exact geometry of {n:,} samples")
        return cls(_squared_distances(profiles))

    @property
    def gram(self) -> np.ndarray:
        return self._memo.get("gram", lambda: double_centred(self.squared))

    @property
    def squared_radii(self) -> np.ndarray:
        return self.gram.diagonal()

    @property
    def span(self) -> np.ndarray:
        return self._memo.get("span", self._factorise)

    def gram_times(self, vectors: np.ndarray) -> np.ndarray:
        return self.gram @ vectors

    def eigenpairs(self, count: int) -> Eigenpairs:
        return leading_eigenpairs(self.gram, count)

    def subset(self, indices: np.ndarray) -> "ExactSpace":
        return ExactSpace(self.squared[indices][:, indices])

    def squared_among(self, sets: np.ndarray) -> np.ndarray:
        return self.squared.take(sets[:, :, None] * len(self.squared) + sets[:, None, :])

    def squared_from(self, sources: np.ndarray) -> np.ndarray:
        return self.squared[sources]

    def nearest(self, k: int, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # With the rank in a key's low bits, one sort of plain integers settles the ties too.
        keys = coarse_keys(self.squared)
        keys |= ranks
        np.fill_diagonal(keys, np.iinfo(np.int64).max)
        keys.partition(k - 1, axis=1)
        indices = np.argsort(ranks)[np.sort(keys[:, :k], axis=1) & RANK_MASK]
        return indices, np.take_along_axis(self.squared, indices, axis=1)

    def _factorise(self) -> np.ndarray:
        """Pivoted Cholesky gives coordinates for a small part of an eigensolver's cost."""
        tolerance = NEGLIGIBLE * self.squared_radii.max()
        factor, pivots, rank, _ = lapack.dpstrf(self.gram, tol=tolerance, lower=True)
        return np.tril(factor[:, :rank])[np.argsort(pivots)]


def _squared_distances(profiles: Profiles) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        squared = _inner_products(profiles)
    if not np.isfinite(squared.trace()):
        raise InputError("The values are too large to square. Rescale them or take logs.")
    # A flat sample correlates with nothing: it gets a direction of its own.
    squared[profiles.flat, profiles.flat] += 1
    sums = np.add.outer(squared.diagonal(), squared.diagonal())
    squared *= -2
    squared += sums
    sums *= DOUBTFUL
    doubtful = squared <= sums
    if np.count_nonzero(doubtful) > len(squared):
        squared[squared <= sums * (ROUNDING / DOUBTFUL)] = 0
        _measure_again(profiles, squared, doubtful)
    return squared


def _measure_again(profiles: Profiles, squared: np.ndarray, doubtful: np.ndarray) -> None:
    """Samples close together but far from the origin are measured about their own centre."""
    _, group = connected_components(sparse.csr_array(doubtful), directed=False)
    sizes = np.bincount(group)
    for number in np.flatnonzero((sizes > 1) & (sizes < len(group))):
        members = np.flatnonzero(group == number)
        squared[np.ix_(members, members)] = _squared_distances(profiles.take(members))


def _inner_products(profiles: Profiles) -> np.ndarray:
    """Inner products of the samples about any origin near enough to keep their precision."""
    X, (n, genes) = profiles.X, profiles.X.shape
    if genes >= 2 * n and n * n * genes >= LONG_PRODUCT:
        products = _centred_products(profiles, np.float32)
        if _spreads_every_way(products):
            return products
    if profiles.gain is None and _can_multiply_as_it_is(X):
        products = X @ X.T
        if products.trace() < HARMLESS_OFFSET * (products.trace() - products.sum() / len(X)):
            return products
    return _centred_products(profiles, np.float64)


def _centred_products(profiles: Profiles, dtype: type) -> np.ndarray:
    """Genes are centred, and their blocks' products added up, in double precision."""
    X, (n, count) = profiles.X, profiles.X.shape
    as_it_is = profiles.gain is None and not sparse.issparse(X)

    def products(genes: slice) -> np.ndarray:
        block = X[:, genes] if as_it_is else profiles.block(genes=genes)
        centred: np.ndarray = np.empty_like(block, dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            np.subtract(block, block.mean(axis=0, dtype=np.float64), out=centred)
            return centred @ centred.T

    runs = slices(count, n, least=2048)
    # Past this size BLAS keeps its own threads busy, and a product for each of ours fills memory.
    return sum_in_threads(products, runs) if n <= 2000 else total(map(products, runs))


def _spreads_every_way(products: np.ndarray) -> bool:
    largest = products.diagonal().max()
    # Centring leaves no spread along the constant vector, so that is lent some.
    lowered = products + largest / len(products)
    lowered[np.diag_indices_from(lowered)] -= LEAST_SPREAD * largest
    try:
        return bool(np.isfinite(np.linalg.cholesky(lowered).trace()))
    except np.linalg.LinAlgError:
        return False


def _can_multiply_as_it_is(X: np.ndarray) -> bool:
    if sparse.issparse(X) or X.dtype != np.float64 or not X.flags.forc:
        return False
    first, step = X[0], X[0] - X[-1]
    return bool(first @ first < HARMLESS_OFFSET * (step @ step) / 2)
