"""log2 fold changes: of the counts where there are counts, else of the values as given."""

from typing import Any

import numpy as np
from scipy import sparse

from core.differential.design import Comparison
from core.differential.linear_model import summing
from core.differential.moderated_t import GeneFits
from core.preparation.scale import LOG2_UNITS, Scale
from core.stats.sparse_sums import sums_by_class

# On a linear scale, genes that reach zero get this share of a typical gene's mean added.
BACKGROUND_SHARE = 0.1
# Added to each mean, between edgeR's prior count (0.125) and DESeq2's lowest mean (0.5). It would
# swamp a gene seen in one cell of ten, so it is held to a share of the gene's level.
PRIOR_READS, PRIOR_SHARE = 0.2, 0.025
# A gene with about this few reads a side says little, and is drawn toward no change.
FEW_READS = 5
# A usual biological dispersion. It only weighs samples, so no value of it biases a ratio.
DISPERSION = 0.1
_VALUES_AT_ONCE = 2_000_000


def fold_changes(
    X: Any, values: Any, comparison: Comparison, fits: GeneFits, scale: str
) -> np.ndarray | None:
    """`X` has a row per sample, and `values` one per row of the comparison."""
    if scale == "z":
        return None
    if isinstance(scale, Scale) and scale.counts:
        return np.where(np.isnan(fits.difference), np.nan, _of_counts(X, comparison, scale))
    if scale in LOG2_UNITS:
        return fits.difference * LOG2_UNITS[scale]
    return _of_linear_values(values, fits)


def _of_linear_values(values: Any, fits: GeneFits) -> np.ndarray:
    # The two means, moved apart or together so that they differ by the within-block estimate.
    shares = fits.counts / np.maximum(fits.counts.sum(axis=0), 1)
    overall = (shares * fits.means).sum(axis=0)
    other, group = overall - shares[1] * fits.difference, overall + shares[0] * fits.difference
    lowest = values.min(axis=0).toarray() if sparse.issparse(values) else np.fmin.reduce(values)
    reaches_zero = np.minimum(lowest.ravel(), np.minimum(group, other)) <= 0
    typical = np.median(overall[overall > 0]) if (overall > 0).any() else np.nan
    background = np.where(reaches_zero, BACKGROUND_SHARE * typical, 0)
    return np.log2((np.maximum(group, 0) + background) / (np.maximum(other, 0) + background))


def _of_counts(X: Any, comparison: Comparison, scale: Scale) -> np.ndarray:
    """The ratio of a negative binomial model, block + side, from each block's two means."""
    samples = np.flatnonzero(comparison.rows >= 0)
    rows = comparison.rows[samples]
    cells = np.full(X.shape[0], -1)
    cells[samples] = (2 * comparison.blocks + comparison.inside)[rows]
    share = np.zeros(X.shape[0])
    share[samples] = 1 / np.bincount(rows)[rows]
    n_cells = 2 * (int(comparison.blocks.max()) + 1)
    sums, totals = count_sums(X, cells, n_cells, share, scale)
    sums, totals = (part.reshape(2, -1, 2, X.shape[1]) for part in (sums, totals))
    return count_changes(sums, totals, len(samples) / len(comparison.inside))


def count_sums(
    X: Any, cells: np.ndarray, n_cells: int, share: np.ndarray, scale: Scale
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted sums of the reads behind the logs, and of the weights of what was measured.

    Both are 2 x cells x genes: weighted by depth, as suits few reads, and evenly, as suits many.
    `cells` is -1 for a sample that takes no part.
    """
    assert scale.counts is not None
    reads = scale.counts.reads
    if len(reads) != X.shape[0]:  # Some rows were taken out after preparation.
        reads = np.full(X.shape[0], reads.mean())
    typical = reads[cells >= 0].mean()
    weights = np.array([share * reads / typical, share])
    adding = sparse.vstack([summing(cells, each, n_cells) for each in weights], format="csc")
    sums = np.zeros((2, n_cells, X.shape[1]))
    totals = sums + adding.sum(axis=1).reshape(2, -1, 1)
    if sparse.issparse(X):

        def measure(rows: np.ndarray, run: sparse.csr_array) -> np.ndarray:
            run.data = _amounts(run.data, scale).astype(np.float64)
            # SciPy multiplies by one vector several times as fast as by each of two.
            return np.array([each[rows] @ run for each in weights])

        sums += sums_by_class(X, cells, (2, n_cells), measure)
    else:
        height = max(max(_VALUES_AT_ONCE, sums.size) // X.shape[1], 1)
        for run in (slice(start, start + height) for start in range(0, len(X), height)):
            part, amounts = adding[:, run].tocsr(), _amounts(X[run], scale)
            if (gaps := np.isnan(amounts)).any():
                amounts[gaps] = 0
                totals -= (part @ gaps).reshape(sums.shape)
            sums += (part @ amounts).reshape(sums.shape)
    return sums * typical, np.where(totals > 1e-9, totals, 0)


def count_changes(sums: np.ndarray, totals: np.ndarray, repeats: float = 1) -> np.ndarray:
    """From `count_sums` as 2 x blocks x sides x genes. A row averages `repeats` samples."""
    by_depth, evenly = sums / np.maximum(totals, 1e-12)
    few = 1 / (1 + DISPERSION * evenly)
    means = few * by_depth + (1 - few) * evenly
    both = (totals[1] > 0).all(axis=1, keepdims=True)
    sizes = np.maximum((totals[1] * both).sum(axis=0), 1e-12)
    level = ((means * totals[1] * both).sum(axis=0) / sizes).mean(axis=0) + 1e-12
    # Each row of averaged repeats holds the reads of them all.
    per_side = 2 / (1 / sizes).sum(axis=0) * repeats
    prior = np.maximum(
        np.minimum(PRIOR_READS, PRIOR_SHARE * level), FEW_READS**2 / (level * per_side**2)
    )
    return np.log2(_common_ratio(means + prior, totals[1] * both))


def _amounts(logs: np.ndarray, scale: Scale) -> np.ndarray:
    assert scale.counts is not None
    return np.maximum(np.exp2(logs * float(LOG2_UNITS[scale])) - scale.counts.offset, 0)


def _common_ratio(means: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Mantel and Haenszel's ratio, reweighted until it solves the model's equations.

    Both arrays are blocks x sides x genes.
    """
    if len(means) == 1:
        return means[0, 1] / means[0, 0]
    fitted, ratio = means, np.ones(means.shape[-1])
    for _ in range(5):
        other, group = np.moveaxis((sizes + 1e-12) / (1 + DISPERSION * fitted), 1, 0)
        weight = other * group / (other + group * ratio)
        ratio = (weight * means[:, 1]).sum(axis=0) / (weight * means[:, 0]).sum(axis=0)
        base = (other * means[:, 0] + group * means[:, 1]) / (other + group * ratio)
        fitted = np.stack([base, base * ratio], axis=1)
    return ratio
