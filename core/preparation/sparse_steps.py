"""The steps of a recipe on a sparse matrix, touching only its stored values."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from core.preparation.recipe import Recipe

BLOCK_VALUES = 1_000_000


def obstacle(recipe: Recipe) -> str | None:
    """The step, if any, that would turn zeros into other values."""
    steps = {
        "Counting zeros as missing": recipe.zero_is_missing,
        "This normalisation": recipe.normalise not in ("none", "total"),
        "A floor": recipe.floor is not None,
        "A log other than log2(x + 1)": recipe.log and recipe.offset != 1,
    }
    return next((name for name, used in steps.items() if used), None)


def as_rows(X: sparse.spmatrix) -> sparse.csr_matrix:
    """`X` by rows, with each non-zero stored once. It shares memory with `X` where it can."""
    X = sparse.csr_matrix(X)
    if not X.has_canonical_format or not X.data.all():
        X = X.copy()
        X.sum_duplicates()
        X.eliminate_zeros()
    return X


def without_blanks(X: sparse.csr_matrix) -> tuple[sparse.csr_matrix, np.ndarray, np.ndarray]:
    """A floating-point copy without empty samples and genes, and the positions of those kept."""
    used = np.zeros(X.shape[1], bool)
    for _, stored in _blocks(X):
        used[X.indices[stored]] = True
    samples, genes = np.flatnonzero(np.diff(X.indptr)), np.flatnonzero(used)
    indices = X.indices
    if not used.all():
        indices, renumbered = np.empty_like(indices), (np.cumsum(used) - 1).astype(indices.dtype)
        for _, stored in _blocks(X):
            renumbered.take(X.indices[stored], out=indices[stored], mode="clip")
    data = X.data.astype(float if X.dtype == float else np.float32)
    starts = np.append(X.indptr[samples], X.indptr[-1])
    kept = sparse.csr_matrix((data, indices, starts), shape=(len(samples), len(genes)))
    return kept, samples, genes


def totals(X: sparse.csr_matrix) -> np.ndarray:
    return (X @ np.ones(X.shape[1], X.dtype)).astype(float)


def transform(X: sparse.csr_matrix, recipe: Recipe, depths: np.ndarray) -> None:
    """Normalise and log `X` in place."""
    lengths = np.diff(X.indptr)
    for rows, stored in _blocks(X):
        data = X.data[stored]
        if recipe.normalise == "total":
            data *= np.repeat((recipe.depth / depths[rows]).astype(X.dtype), lengths[rows])
        if recipe.log:
            data += 1
            np.log2(data, out=data)
        elif recipe.unit == "log10":
            data *= np.log2(10)


def variances(X: sparse.csr_matrix) -> np.ndarray:
    sums, squares = np.zeros((2, X.shape[1]))
    for _, stored in _blocks(X):
        genes, data = X.indices[stored].astype(np.intp), X.data[stored].astype(float)
        sums += np.bincount(genes, data, X.shape[1])
        squares += np.bincount(genes, data * data, X.shape[1])
    return np.maximum(squares / X.shape[0] - (sums / X.shape[0]) ** 2, 0)


def column(X: sparse.csr_matrix, gene: int) -> np.ndarray:
    """One gene's values, by bisecting every row at once. Slicing would read the whole matrix."""
    low, high, last = X.indptr[:-1].astype(np.intp), X.indptr[1:].astype(np.intp), X.nnz - 1
    while (unsettled := low < high).any():
        middle = (low + high) // 2
        before = unsettled & (X.indices[np.minimum(middle, last)] < gene)
        low, high = np.where(before, middle + 1, low), np.where(before, high, middle)
    place = np.minimum(low, last)
    return np.where((low < X.indptr[1:]) & (X.indices[place] == gene), X.data[place], 0)


def _blocks(X: sparse.csr_matrix) -> Iterator[tuple[slice, slice]]:
    """Runs of rows, with their stored values, small enough that temporaries stay small."""
    step = max(1, BLOCK_VALUES * X.shape[0] // max(X.nnz, 1))
    for start in range(0, X.shape[0], step):
        stop = min(start + step, X.shape[0])
        yield slice(start, stop), slice(X.indptr[start], X.indptr[stop])
