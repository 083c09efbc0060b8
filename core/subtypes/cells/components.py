"""Cells on the principal components of the genes that vary among them."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.arrays import evenly
from core.geometry.centred import Centred
from core.geometry.matrix import Profiles, slices
from core.geometry.reduced import COMPONENTS, ReducedSpace
from core.geometry.spectra import leading_eigenpairs
from core.subtypes.views import TINY

GENES, INNER_GENES = 2000, 1000
# The whole study's genes and axes come from this many cells at most. All are placed on them.
MOST_FITTED = 30_000
GENES_PER_BIN = 100
# This share of the typical deviation is added to each gene's, so that stray reads stay quiet.
DAMPING = 0.5


def components(X: Any, rows: np.ndarray, inner: bool = False) -> np.ndarray:
    """The scores of `rows`. Only a block of `X` at a time is copied with all its genes.

    Inside one type fewer genes vary, and every cell has a say in them, for a rare type's sake.
    """
    voters = rows if inner else rows[evenly(len(rows), MOST_FITTED)]
    means, squares = reduce(np.add, map(_sums, _blocks(X, voters))) / len(voters)
    variances = np.maximum(squares - means**2, 0)
    genes, scales = _variable_genes(means, variances, INNER_GENES if inner else GENES)
    if sparse.issparse(X):
        chosen = sparse.vstack([block[:, genes] for block in _blocks(X, rows)], "csr", np.float32)
        chosen.data /= scales[chosen.indices]
    else:
        scaled = ((block[:, genes] - means[genes]) / scales for block in _blocks(X, rows))
        chosen = np.vstack([block.astype(np.float32) for block in scaled])
    fitted = chosen if len(voters) == len(rows) else chosen[evenly(len(rows), MOST_FITTED)]
    directions = leading_eigenpairs(Centred(Profiles(fitted)).scatter(), COMPONENTS)[0]
    scores = chosen @ directions.astype(np.float32)
    return ReducedSpace(scores.astype(float), np.zeros(len(rows))).span


def _blocks(X: Any, rows: np.ndarray) -> Iterator[Any]:
    return (X[rows[run]] for run in slices(len(rows), X.size // X.shape[0]))


def _sums(block: Any) -> np.ndarray:
    """Each gene's sum, and sum of squares."""
    if not sparse.issparse(block):
        block = block.astype(float)
        return np.array([block.sum(axis=0), (block * block).sum(axis=0)])
    # Sparse values have no large offset, so their own precision is enough.
    squared = sparse.csr_array((block.data**2, block.indices, block.indptr), block.shape)
    ones = np.ones(block.shape[0], block.dtype)
    return np.array([ones @ block, ones @ squared], float)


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
