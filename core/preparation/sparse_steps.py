"""The steps of a recipe on a sparse matrix, touching only its stored values."""

import numpy as np
from scipy import sparse

from core.common.threads import in_threads, run_in_threads, sum_in_threads
from core.preparation.recipe import Recipe
from core.stats.sparse_sums import power_sums, row_runs, run_of, stored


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
    """`X` without empty samples and genes, and the positions of those kept. Values are shared."""
    runs = [stored(X, rows) for rows in row_runs(X)]

    def mark(at: slice) -> np.ndarray:
        # Threads that write to one small array stall each other.
        seen = np.zeros(X.shape[1], bool)
        seen.put(X.indices[at], True, mode="clip")
        return seen

    used = np.zeros(X.shape[1], bool)
    for seen in in_threads(mark, runs):
        used |= seen
    samples, genes = np.flatnonzero(np.diff(X.indptr)), np.flatnonzero(used)
    indices = X.indices
    if not used.all():
        indices, numbers = np.empty_like(indices), (np.cumsum(used) - 1).astype(indices.dtype)
        run_in_threads(lambda at: numbers.take(X.indices[at], out=indices[at], mode="clip"), runs)
    starts = np.append(X.indptr[samples], X.indptr[-1])
    kept = sparse.csr_matrix((X.data, indices, starts), shape=(len(samples), len(genes)))
    return kept, samples, genes


def transformed(X: sparse.csr_matrix, recipe: Recipe) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Normalised and logged values in the places of `X`, and each sample's total before that."""
    data = np.empty(X.nnz, float if X.dtype == float else np.float32)
    values, ones = sparse.csr_matrix((data, X.indices, X.indptr), X.shape), np.ones(X.shape[1])

    def transform(rows: slice) -> np.ndarray:
        run = run_of(values, rows)
        run.data[:] = X.data[stored(X, rows)]
        totals = (run @ ones.astype(run.dtype)).astype(float)
        if recipe.normalise == "total":
            run.data *= np.repeat((recipe.depth / totals).astype(run.dtype), np.diff(run.indptr))
        if recipe.log:
            run.data += 1
            np.log2(run.data, out=run.data)
        elif recipe.unit == "log10":
            run.data *= np.log2(10)
        return totals

    return values, np.concatenate(list(in_threads(transform, row_runs(X))))


def variances(X: sparse.csr_matrix) -> np.ndarray:
    sums = sum_in_threads(lambda rows: power_sums(run_of(X, rows)), row_runs(X))
    means, squares = sums / X.shape[0]
    return np.maximum(squares - means**2, 0)


def column(X: sparse.csr_matrix, gene: int) -> np.ndarray:
    """One gene's values, by bisecting every row at once. Slicing would read the whole matrix."""
    low, high, last = X.indptr[:-1].astype(np.intp), X.indptr[1:].astype(np.intp), X.nnz - 1
    while (unsettled := low < high).any():
        middle = (low + high) // 2
        before = unsettled & (X.indices[np.minimum(middle, last)] < gene)
        low, high = np.where(before, middle + 1, low), np.where(before, high, middle)
    place = np.minimum(low, last)
    return np.where((low < X.indptr[1:]) & (X.indices[place] == gene), X.data[place], 0)
