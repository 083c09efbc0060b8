"""Cells on the principal components of the genes that vary among them."""

from functools import reduce
from typing import Any

import numpy as np
from scipy import sparse

from core.geometry.matrix import Profiles, slices
from core.geometry.reduced import ReducedSpace
from core.subtypes.views import TINY

GENES = 2000
GENES_PER_BIN = 100
# This share of the typical deviation is added to each gene's, so that stray reads stay quiet.
DAMPING = 0.5


def components(X: Any, rows: np.ndarray) -> np.ndarray:
    """The scores of `rows`. Only a block of `X` at a time is copied with all its genes."""
    runs = [rows[run] for run in slices(len(rows), X.size // X.shape[0])]
    means, squares = reduce(np.add, (_sums(X[run]) for run in runs)) / len(rows)
    genes, scales = _variable_genes(means, np.maximum(squares - means**2, 0))
    if sparse.issparse(X):
        chosen = sparse.vstack([X[run][:, genes] for run in runs], "csr", np.float32)
        chosen.data /= scales[chosen.indices]
    else:
        blocks = ((X[np.ix_(run, genes)] - means[genes]) / scales for run in runs)
        chosen = np.vstack([block.astype(np.float32) for block in blocks])
    return ReducedSpace.of(Profiles(chosen)).span


def _sums(block: Any) -> np.ndarray:
    """Each gene's sum, and sum of squares."""
    block = block.astype(float)
    return np.array([block.sum(axis=0), (block * block).sum(axis=0)])


def _variable_genes(means: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those that vary most beyond genes of their level, and that level's deviation.

    By variance alone, the markers of a rare type would lose to the noise of common genes.
    """
    by_level = np.argsort(means, kind="stable")
    bins = np.array_split(by_level, max(1, len(means) // GENES_PER_BIN))
    levels, typical = ([np.median(each[genes]) for genes in bins] for each in (means, variances))
    noise = np.interp(means, levels, typical)
    usual = np.sqrt(np.median(np.sort(variances)[-GENES:]))
    scales = np.sqrt(noise) + DAMPING * usual + TINY
    genes = np.sort(np.argsort((noise - variances) / scales**2, kind="stable")[:GENES])
    return genes, scales[genes].astype(np.float32)
