"""Leading eigenvectors that do not depend on the solver or on the order of the samples."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import ArpackError, eigsh

Eigenpairs = tuple[np.ndarray, np.ndarray]

# An eigenvalue below this share of the largest is rounding error.
NEGLIGIBLE = 1e-11
# So is a squared distance below this share of the two points' squared lengths.
ROUNDING = 2e-14
# Up to this size LAPACK is faster than iterating. It also keeps to one thread, which matters:
# SciPy's pool of BLAS threads is not NumPy's, and the two slow each other down tenfold.
DIRECT_SIZE = 199
RESTARTS = 100
# A tie among more vectors than fit in this many numbers is left as the solver gives it.
MOST_VALUES = 2**22


def leading_eigenpairs(matrix: np.ndarray, count: int, iterate: bool = True) -> Eigenpairs:
    """Unit eigenvectors (columns) and eigenvalues of a symmetric matrix, largest first."""
    n = len(matrix)
    count = min(count, n)
    if iterate and n > DIRECT_SIZE and count < n // 10:
        # Iteration stalls on a matrix of very low rank or with crowded eigenvalues.
        with suppress(ArpackError):
            return iterated_eigenpairs(matrix, count, RESTARTS)
    if count < n / 4:
        values, vectors, found, _, failed = lapack.dsyevx(
            matrix.T, range="I", il=n - count + 1, iu=n, lower=True, lwork=40 * n
        )
        if found == count and not failed:
            return vectors[:, ::-1], values[:count][::-1]
    values, vectors = np.linalg.eigh(matrix)
    return vectors[:, ::-1][:, :count], values[::-1][:count]


def iterated_eigenpairs(
    operator: Any, count: int, restarts: int, crowded: bool = True
) -> Eigenpairs:
    """As `leading_eigenpairs`, by Lanczos iteration from a fixed start.

    A wider basis pays only if many eigenvalues crowd the wanted ones.
    """
    n = operator.shape[0]
    basis = min(n, max(2 * count + 1, 40 if crowded and n >= 5000 else 20))
    values, vectors = eigsh(
        operator, count, which="LA", ncv=basis, tol=1e-9, maxiter=restarts, rng=0
    )
    return vectors[:, ::-1], values[::-1]


def settled_eigenpairs(
    solve: Callable[[int], Eigenpairs],
    count: int,
    ranks: np.ndarray,
    *,
    tolerance: float | None = None,
    prefer: Callable[[np.ndarray], np.ndarray] | None = None,
    basis: np.ndarray | None = None,
) -> Eigenpairs:
    """The first `count` pairs from `solve`, with a definite choice where eigenvalues tie.

    Any rotation of tied eigenvectors is as good as another. The one taken diagonalises
    `prefer(vectors)`, and failing that a form made from the samples' `ranks`. `basis` turns
    eigenvectors into values per sample, if they are not that already. Without a `tolerance`
    for ties, the eigenvalues are variances: negligible ones are dropped.
    """
    vectors, values, tied = _through_last_tie(solve, count, tolerance)
    if tied.any():
        vectors = vectors.copy()
        for run in np.split(np.arange(len(values)), np.flatnonzero(~tied) + 1):
            if len(run) > 1 and run[0] < count:
                axes = vectors[:, run] if basis is None else basis @ vectors[:, run]
                form = axes.T @ (axes * _hashed_weights(ranks)[:, None])
                form = form if prefer is None else prefer(axes) + 1e-4 * form
                vectors[:, run] = vectors[:, run] @ np.linalg.eigh(form)[1][:, ::-1]
    return vectors[:, :count], values[:count]


def _through_last_tie(
    solve: Callable[[int], Eigenpairs], count: int, tolerance: float | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Enough pairs to hold all that tie with the last one wanted, and which tie with the next."""
    asked = count + 1
    while True:
        vectors, values = solve(asked)
        if tolerance is None:
            kept = np.count_nonzero(values > NEGLIGIBLE * abs(values[0]))
            vectors, values = vectors[:, :kept], values[:kept]
        tied = values[:-1] - values[1:] <= (tolerance or 0) + 1e-8 * np.abs(values[1:])
        if len(values) < asked or not tied[count - 1 :].all() or asked * len(vectors) > MOST_VALUES:
            return vectors, values, tied
        asked *= 4


def axis_signs(axes: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Signs that point each axis toward its longer tail; `ranks` decides symmetric ones."""
    size = np.abs(axes).max(axis=0, initial=1e-300)
    scaled = axes / size
    lean = np.einsum("ij,ij,ij->j", scaled, scaled, scaled)
    symmetric = np.abs(lean) < 1e-4 * np.einsum("ij,ij->j", scaled, scaled)
    if symmetric.any():
        lean[symmetric] = _hashed_weights(ranks) @ scaled[:, symmetric]
    return np.where(lean < 0, -1.0, 1.0)


def _hashed_weights(ranks: np.ndarray) -> np.ndarray:
    """Weights in [0, 1) that share no symmetry with the data, as the ranks themselves can."""
    return np.square(ranks + 1.0) * np.sqrt(2) % 1


def double_centred(squared: np.ndarray) -> np.ndarray:
    """The Gram matrix of centred points that have these squared distances."""
    means = squared.mean(axis=1)
    means -= means.mean() / 2
    gram = np.add.outer(means, means)
    gram -= squared
    gram *= 0.5
    return gram


def padded(axes: np.ndarray, count: int) -> np.ndarray:
    """Exactly `count` columns (or entries of a vector), with zeros for those that are missing."""
    full = np.zeros((*axes.shape[:-1], count))
    full[..., : axes.shape[-1]] = axes[..., :count]
    return full
