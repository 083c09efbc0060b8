"""The smoothest non-constant vectors of a connected graph, by whichever solver suits it.

Small problems go to LAPACK. The lowest eigenvalues of a large one are crowded near zero, so the
inverse is iterated if the matrix can be factorised: sparsely when the graph is thin, like a
sheet, or densely at exact sizes. A large graph in many dimensions allows neither, and is
solved by products alone.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import blas
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import ArpackError, LinearOperator, splu

from core.common.errors import InputError
from core.embeddings.lobpcg import lowest_by_lobpcg
from core.embeddings.results import Axes
from core.geometry import EXACT_SAMPLES, Geometry
from core.geometry.spectra import (
    DIRECT_SIZE,
    RESTARTS,
    Eigenpairs,
    iterated_eigenpairs,
    leading_eigenpairs,
    settled_eigenpairs,
)

# count -> the lowest pairs, with eigenvalues negated so that the wanted ones come first.
Solver = Callable[[int], Eigenpairs]

# Factorising costs about the cube of the number of samples it takes to cut the graph in two.
WIDEST_CUT = 2000
CHEAP_TO_FACTORISE = 500
SHIFT = 1e-13
LOBPCG_BLOCK = 6
MOST_FACTORISED_IF_APPROXIMATE = 1500
# Eigenvalues of the affinity below `DAMPED` are flattened by a polynomial of this degree.
DAMPED, FILTER_DEGREE = 0.7, 6
FEWEST_FILTERED = 2000


def laplacian_eigenvectors(
    geometry: Geometry, affinity: sparse.csr_array, trivial: np.ndarray, dims: int
) -> np.ndarray:
    """Bottom eigenvectors of I - `affinity`, other than its null vector `trivial`."""
    n, trivial = geometry.n, trivial / np.linalg.norm(trivial)

    def dense_cost() -> np.ndarray:
        return np.eye(n) - affinity.toarray()

    def iterate(count: int) -> Eigenpairs:
        if n <= CHEAP_TO_FACTORISE:
            return _by_inverse(_dense_inverse(dense_cost()), trivial, count)
        if _widest_cut(affinity) <= min(n / 10, WIDEST_CUT / 2):
            return _by_inverse(_sparse_inverse(sparse.eye_array(n) - affinity), trivial, count)
        if n >= FEWEST_FILTERED and (found := _by_filter(affinity, trivial, count)):
            return found
        lowered = _operator(n, lambda v: affinity @ v - trivial * (3 * (trivial * v).sum()))
        vectors, values = iterated_eigenpairs(lowered, count, 10 * RESTARTS)
        return vectors, values - 1

    return _settled(geometry, partial(_solve, iterate, dense_cost, trivial), dims, 1e-9)


def lle_eigenvectors(
    geometry: Geometry, residual: sparse.csr_array, dims: int, guess: Callable[[int], np.ndarray]
) -> Axes:
    """Bottom non-constant eigenvectors of RᵀR. `guess(count)` gives vectors to start from."""
    n, trivial = geometry.n, np.full(geometry.n, geometry.n**-0.5)
    # RᵀR joins neighbours of neighbours, which doubles the cut.
    cut = 2 * _widest_cut(residual) if n > CHEAP_TO_FACTORISE else n
    thin = cut <= WIDEST_CUT and (cut < n / 5 or n > EXACT_SAMPLES)
    if not thin and n > (EXACT_SAMPLES if geometry.exact else MOST_FACTORISED_IF_APPROXIMATE):
        return lowest_by_lobpcg(residual, guess(max(dims + 3, LOBPCG_BLOCK)), dims)

    def dense_cost() -> np.ndarray:
        if n > DIRECT_SIZE:
            return (residual.T @ residual).toarray()
        rows = residual.toarray()
        return rows.T @ rows

    def iterate(count: int) -> Eigenpairs:
        inverse = _sparse_inverse(residual.T @ residual) if thin else _dense_inverse(dense_cost())
        return _by_inverse(inverse, trivial, count)

    return Axes(_settled(geometry, partial(_solve, iterate, dense_cost, trivial), dims, 1e-14))


def _settled(geometry: Geometry, solve: Solver, dims: int, tolerance: float) -> np.ndarray:
    """Among equally smooth vectors, those that carry the most variance come first."""

    def variance(vectors: np.ndarray) -> np.ndarray:
        return vectors.T @ geometry.gram_times(vectors) / (geometry.squared_radii.sum() or 1)

    return settled_eigenpairs(solve, dims, geometry.ranks, tolerance=tolerance, prefer=variance)[0]


def _solve(
    iterate: Solver, dense_cost: Callable[[], np.ndarray], trivial: np.ndarray, count: int
) -> Eigenpairs:
    n = len(trivial)
    if n > DIRECT_SIZE and count < n // 10:
        with suppress(ArpackError, np.linalg.LinAlgError):
            return iterate(count)
    if n > EXACT_SAMPLES:
        raise InputError("The neighbour graph gives no stable axes at this κ. Try a larger one.")
    cost = dense_cost()
    cost += np.outer(trivial, trivial * (2 * np.abs(cost).sum(axis=1).max()))
    return leading_eigenpairs(-cost, min(count, n - 1), iterate=False)


def _by_inverse(inverse: Callable, trivial: np.ndarray, count: int) -> Eigenpairs:
    def without_trivial(vector: np.ndarray) -> np.ndarray:
        return vector - trivial * (trivial * vector).sum()

    operator = _operator(len(trivial), lambda v: without_trivial(inverse(without_trivial(v))))
    vectors, values = iterated_eigenpairs(operator, count, RESTARTS, crowded=False)
    return vectors, -1 / values


def _by_filter(affinity: sparse.csr_array, trivial: np.ndarray, count: int) -> Eigenpairs | None:
    """Iterate a Chebyshev polynomial of the affinity; None if a wanted value is among the damped.

    It takes about as many products as plain iteration, and far fewer rounds of keeping them
    orthogonal, which is most of the work on long vectors.
    """
    middle, reach = (DAMPED - 1) / 2, (DAMPED + 1) / 2
    doubled = (affinity - middle * sparse.eye_array(len(trivial), format="csr")) * (2 / reach)

    def filtered(vector: np.ndarray) -> np.ndarray:
        before, last = vector, doubled @ vector / 2
        for _ in range(FILTER_DEGREE - 1):
            before, last = last, doubled @ last - before
        return last - trivial * (trivial * last).sum()

    try:
        vectors, _ = iterated_eigenpairs(_operator(len(trivial), filtered), count, RESTARTS)
    except ArpackError:
        return None
    values = np.einsum("ij,ij->j", vectors, affinity @ vectors)
    return (vectors, values - 1) if values.min() > DAMPED else None


def _sparse_inverse(cost: sparse.sparray) -> Callable:
    shifted = cost + SHIFT * cost.diagonal().max() * sparse.eye_array(cost.shape[0])
    settings = {"relax": 1, "panel_size": 8, "options": {"SymmetricMode": True}}
    return splu(shifted.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, **settings).solve


def _dense_inverse(cost: np.ndarray) -> Callable:
    cost[np.diag_indices_from(cost)] += SHIFT * cost.diagonal().max()
    # NumPy factorises, so that SciPy's separate pool of threads is not woken to compete.
    upper = np.linalg.cholesky(cost).T
    return lambda vector: blas.dtrsv(upper, blas.dtrsv(upper, vector, trans=1))


def _widest_cut(graph: sparse.csr_array) -> int:
    """The most samples at any one number of steps from an outlying sample."""
    links = sparse.csr_array((np.ones(graph.nnz), graph.indices, graph.indptr), graph.shape)
    outlying = breadth_first_order(links, 0, directed=False, return_predecessors=False)[-1]
    order, parents = breadth_first_order(links, outlying, directed=False)
    # The next level ends with the last sample whose parent is in this one.
    parent_places, ends = np.argsort(order)[parents[order[1:]]], [1]
    while ends[-1] < len(order):
        ends.append(1 + int(parent_places.searchsorted(ends[-1])))
    return int(np.diff(ends, prepend=0).max())


def _operator(n: int, apply: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
    return LinearOperator((n, n), apply, dtype=np.float64)
