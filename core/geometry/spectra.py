"""Leading eigenvectors that do not depend on the solver or on the order of the samples."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import eigsh

Eigenpairs = tuple[np.ndarray, np.ndarray]

# An eigenvalue below this share of the largest is rounding error.
NEGLIGIBLE = 1e-11
DIRECT_SIZE = 400


def leading_eigenpairs(matrix: np.ndarray, count: int) -> Eigenpairs:
    """Unit eigenvectors (columns) and eigenvalues of a symmetric matrix, largest first."""
    n = len(matrix)
    count = min(count, n)
    if n > DIRECT_SIZE and count < n // 10 and matrix.any():
        values, vectors = eigsh(matrix, count, which="LA", tol=1e-10, rng=0)
    else:
        values, vectors, found, _, failed = lapack.dsyevr(
            matrix.T, range="I", il=n - count + 1, iu=n
        )
        if failed or found < count:
            values, vectors = np.linalg.eigh(matrix)
            values, vectors = values[-count:], vectors[:, -count:]
    return vectors[:, :count][:, ::-1], values[:count][::-1]


def settled_eigenpairs(
    solve: Callable[[int], Eigenpairs],
    count: int,
    preference: Callable[[np.ndarray], np.ndarray],
    tolerance: float = 1e-10,
    floor: float | None = NEGLIGIBLE,
) -> Eigenpairs:
    """The first `count` pairs from `solve`, with a definite basis where eigenvalues tie.

    Any rotation of tied eigenvectors is as good as another, so the one that diagonalises
    `preference(vectors)` is taken. `tolerance` and `floor` are shares of the first eigenvalue;
    pairs at or below the floor are left out.
    """
    asked = count + 1
    while True:
        vectors, values = solve(asked)
        scale = abs(values[0])
        if floor is not None:
            kept = np.count_nonzero(values > floor * scale)
            vectors, values = vectors[:, :kept], values[:kept]
        tied = values[:-1] - values[1:] <= tolerance * (scale if floor is None else values[1:])
        if len(values) < asked or not tied[count - 1 :].all():
            break
        asked *= 4
    if tied.any():
        vectors = vectors.copy()
        for run in np.split(np.arange(len(values)), np.flatnonzero(~tied) + 1):
            if len(run) > 1 and run[0] < count:
                turn = np.linalg.eigh(preference(vectors[:, run]))[1]
                vectors[:, run] = vectors[:, run] @ turn[:, ::-1]
    return vectors[:, :count], values[:count]


def axis_signs(axes: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Signs that point each axis toward its longer tail; `ranks` decides symmetric ones."""
    size = np.abs(axes).max(axis=0, initial=1e-300)
    scaled = axes / size
    lean = np.einsum("ij,ij,ij->j", scaled, scaled, scaled)
    symmetric = np.abs(lean) < 1e-6
    if symmetric.any():
        lean[symmetric] = np.sqrt(ranks) @ scaled[:, symmetric]
    return np.where(lean < 0, -1.0, 1.0)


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
