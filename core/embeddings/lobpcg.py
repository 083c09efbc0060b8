"""Bottom eigenvectors of RᵀR from products alone (preconditioned LOBPCG).

SciPy's version reports an unfinished search by a warning, which threads cannot catch safely,
and here an unfinished search is an expected result that the user should be told of.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from core.embeddings.results import Axes

# Steps x samples is capped, which caps the time.
MOST_WORK, FEWEST_STEPS = 30_000_000, 300
# The search has settled when, over `PATIENCE` steps, no wanted cost falls by this share of the
# highest of them.
SETTLED, PATIENCE = 1e-3, 20
# Powers of the weights in the preconditioner. A step with them does about this many plain ones.
TERMS, STRIDE = 8, 6


def lowest_by_lobpcg(residual: sparse.csr_array, start: np.ndarray, dims: int) -> Axes:
    """Improve the columns of `start`, keeping them orthogonal to the constant vector."""
    transposed, width = residual.T.tocsr(), start.shape[1]
    precondition, stride = _preconditioner(residual)
    patience = PATIENCE // stride
    basis = start - start.mean(axis=0)
    images, history = residual @ basis, []
    for step in range(max(FEWEST_STEPS, MOST_WORK // len(start)) // stride + 1):
        mix, costs = _best_mixtures(basis, images, width)
        history.append(costs[:dims])
        fall = np.inf if step < patience else (history[-patience - 1] - history[-1]).max()
        if fall < SETTLED * history[-1].max():
            return Axes(basis @ mix[:, :dims])
        if step:
            # Beside the best vectors, keep the moves that led to them.
            mix = np.hstack([mix, mix * (np.arange(len(mix)) >= width)[:, None]])
        basis, images = basis @ mix, images @ mix
        downhill = precondition(transposed @ images[:, :width] - basis[:, :width] * costs)
        downhill -= downhill.mean(axis=0)
        basis, images = np.hstack([basis, downhill]), np.hstack([images, residual @ downhill])
    note = "LLE is approximate: its solver stopped with smooth axes, short of the smoothest."
    return Axes(basis[:, :dims], notes=(note,))


def _preconditioner(residual: sparse.csr_array) -> tuple[Callable[[np.ndarray], np.ndarray], int]:
    """A rough inverse of RᵀR, and how many plain steps one step with it is worth.

    R is I - W, so its inverse begins I + W + W² + ... Among many genes those terms shrink. Where
    they grow instead, as on a sheet, only the diagonal is inverted.
    """
    weights = (sparse.eye_array(residual.shape[0], format="csr") - residual).astype(np.float32)
    probe = start = np.random.default_rng(0).standard_normal(weights.shape[0])
    for _ in range(TERMS):
        probe = weights @ probe
    if probe @ probe > start @ start:
        diagonal = residual.power(2).sum(axis=0)[:, None]
        return (lambda vectors: vectors / diagonal), 1
    factors = weights.T.tocsr(), weights

    def series(vectors: np.ndarray) -> np.ndarray:
        total = vectors.astype(np.float32)
        for factor in factors:
            first = total
            for _ in range(TERMS):
                total = factor @ total
                total += first
        return total.astype(np.float64)

    return series, STRIDE


def _best_mixtures(
    basis: np.ndarray, images: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The orthonormal mixtures of `basis` with the smallest images, and their costs."""
    overlap = basis.T @ basis
    lengths = np.sqrt(overlap.diagonal()) + 1e-150
    sizes, turn = np.linalg.eigh(overlap / np.outer(lengths, lengths))
    whiten = turn[:, sizes > 1e-10] / np.sqrt(sizes[sizes > 1e-10]) / lengths[:, None]
    costs, mix = np.linalg.eigh(whiten.T @ (images.T @ images) @ whiten)
    return whiten @ mix[:, :count], costs[:count]
