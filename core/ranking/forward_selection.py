"""Forward selection of genes that together predict some targets."""

import numpy as np

# Each gene is taken to be measured with this much noise, so that a second witness still helps.
GENE_NOISE = 2.0
# A gene's gain is scaled by 1 − r^8 for its closest chosen gene, which stops only near-copies.
COPY_POWER = 4


def choose_panel(
    candidates: np.ndarray, targets: np.ndarray, weights: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Columns of standardised `candidates` in the order chosen, and each one's weighted gain.

    Each step takes the gene that most lowers the ridge regression's error on the targets. That is
    a pivoted Cholesky factorisation, so a step costs one row and no refit.
    """
    n, count = candidates.shape
    size = min(size, count)
    correlations = candidates.T @ candidates / n
    unexplained = targets.T @ candidates / np.sqrt(n)
    novelty, closest = np.full(count, 1 + GENE_NOISE), np.zeros(count)
    factor, picks, gains = np.zeros((size, count)), np.zeros(size, dtype=np.intp), np.zeros(size)
    for step in range(size):
        gain = np.einsum("ij,ij->j", unexplained, unexplained) / novelty * weights
        gain *= np.maximum(1 - closest**COPY_POWER, 1e-4)
        gain[picks[:step]] = -1
        # In single precision, copies tie whatever the rounding, and the earlier one wins.
        picks[step] = pick = gain.astype(np.float32).argmax()
        gains[step], scale = gain[pick], np.sqrt(novelty[pick])
        factor[step] = (correlations[pick] - factor[:step, pick] @ factor[:step]) / scale
        unexplained -= unexplained[:, pick, None] / scale * factor[step]
        novelty -= factor[step] ** 2
        np.maximum(closest, correlations[pick] ** 2, out=closest)
    return picks, gains
