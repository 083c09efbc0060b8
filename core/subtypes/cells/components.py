"""Cells on the principal components of the genes that vary among them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.arrays import evenly
from core.common.threads import in_threads, sum_in_threads
from core.geometry.matrix import slices
from core.geometry.reduced import COMPONENTS, ReducedSpace
from core.geometry.spectra import leading_eigenpairs
from core.stats.sparse_sums import power_sums
from core.subtypes.views import TINY

GENES, INNER_GENES = 2000, 1000
# The whole study's genes and axes come from this many cells at most. All are placed on them.
MOST_FITTED = 16_000
MOST_KEPT_VALUES = 25_000_000
GENES_PER_BIN = 100
# This share of the typical deviation is added to each gene's, so that stray reads stay quiet.
DAMPING = 0.5


def components(X: Any, rows: np.ndarray, inner: bool = False) -> np.ndarray:
    """The scores of `rows`. Only a block of `X` at a time is copied with all its genes.

    Inside one type fewer genes vary, and every cell has a say in them, for a rare type's sake.
    """
    voters = rows if inner else rows[evenly(len(rows), MOST_FITTED)]
    width = X.size // X.shape[0]
    sums = sum_in_threads(lambda run: _sums(X[voters[run]]), slices(len(voters), 4 * width))
    means, squares = sums / len(voters)
    variances = np.maximum(squares - means**2, 0)
    genes, scales = _variable_genes(means, variances, INNER_GENES if inner else GENES)
    centre = means[genes].astype(X.dtype)

    def scaled(some: np.ndarray) -> np.ndarray:
        block = np.empty((len(some), len(genes)), np.float32)
        for run in slices(len(some), 8 * max(width, len(genes))):
            part = X[some[run]][:, genes]
            part = part.toarray() if sparse.issparse(part) else part
            part -= centre
            np.divide(part, scales, out=block[run])
        return block

    scores = _on_leading_axes(scaled, len(genes), voters, rows)
    return ReducedSpace(scores, np.zeros(len(rows))).span


def _on_leading_axes(
    scaled: Callable[[np.ndarray], np.ndarray], genes: int, voters: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """`rows` on the axes of `voters`. Blocks that serve both are made once, if they fit."""
    keeps = len(voters) == len(rows) and len(rows) * genes <= MOST_KEPT_VALUES
    kept: dict[int, np.ndarray] = {}

    def products(run: slice) -> np.ndarray:
        block = scaled(voters[run])
        if keeps:
            kept[run.start] = block
        return block.T @ block

    def place(run: slice) -> np.ndarray:
        return (kept[run.start] if keeps else scaled(rows[run])) @ directions

    # Tall blocks, or adding up their products would cost as much as forming them.
    tall = list(slices(len(voters), 4 * genes, least=2 * genes))
    directions = leading_eigenpairs(sum_in_threads(products, tall), COMPONENTS)[0].astype("f4")
    scores = in_threads(place, tall if keeps else slices(len(rows), 4 * genes))
    return np.concatenate(list(scores), dtype=float)


def _sums(block: Any) -> np.ndarray:
    """Each gene's sum, and sum of squares."""
    if sparse.issparse(block):
        return power_sums(block)
    block = block.astype(float)
    return np.array([block.sum(axis=0), (block * block).sum(axis=0)])


def _variable_genes(
    means: np.ndarray, variances: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Those that vary most beyond genes of their level, and that level's deviation.

    By variance alone, the markers of a rare type would lose to the noise of common genes.
    """
    by_level = np.argsort(means, kind="stable")
    bins = np.array_split(by_level, max(1, len(means) // GENES_PER_BIN))
    numbers = np.repeat(np.arange(len(bins)), [len(genes) for genes in bins])
    ranked = pd.DataFrame(np.column_stack([means, variances])[by_level])
    levels, typical = ranked.groupby(numbers).median().to_numpy().T
    noise = np.interp(means, levels, typical)
    usual = np.sqrt(np.median(np.sort(variances)[-GENES:]))
    scales = np.sqrt(noise) + DAMPING * usual + TINY
    genes = np.sort(np.argsort((noise - variances) / scales**2, kind="stable")[:count])
    return genes, scales[genes].astype(np.float32)
