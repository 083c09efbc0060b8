"""Bottom eigenvectors of RᵀR from products alone (LOBPCG, with a diagonal preconditioner).

SciPy's version reports an unfinished search by a warning, which threads cannot catch safely,
and here an unfinished search is an expected result that the user should be told of.
"""

import numpy as np
from scipy import sparse

from core.embeddings.results import Axes

# Steps x samples is capped, which caps the time.
MOST_WORK, FEWEST_STEPS = 30_000_000, 300
# The search has settled when no wanted cost falls by this share over `PATIENCE` steps.
SETTLED, PATIENCE = 1e-3, 20


def lowest_by_lobpcg(residual: sparse.csr_array, start: np.ndarray, dims: int) -> Axes:
    """Improve the columns of `start`, keeping them orthogonal to the constant vector."""
    transposed, width = residual.T.tocsr(), start.shape[1]
    diagonal = residual.power(2).sum(axis=0)[:, None]
    basis = start - start.mean(axis=0)
    images, history = residual @ basis, []
    for step in range(max(FEWEST_STEPS, MOST_WORK // len(start))):
        mix, costs = _best_mixtures(basis, images, width)
        history.append(costs[:dims])
        if step >= PATIENCE and (history[-PATIENCE] - costs[:dims] < SETTLED * costs[:dims]).all():
            return Axes(basis @ mix[:, :dims])
        if step:
            # Beside the best vectors, keep the moves that led to them.
            mix = np.hstack([mix, mix * (np.arange(len(mix)) >= width)[:, None]])
        basis, images = basis @ mix, images @ mix
        downhill = (transposed @ images[:, :width] - basis[:, :width] * costs) / diagonal
        downhill -= downhill.mean(axis=0)
        basis, images = np.hstack([basis, downhill]), np.hstack([images, residual @ downhill])
    note = "LLE is approximate: its solver stopped with smooth axes, short of the smoothest."
    return Axes(basis[:, :dims], notes=(note,))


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
