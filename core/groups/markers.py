"""The genes that set a group apart from the rest, or from another group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.errors import InputError
from core.groups.comparison import Comparison, plan_comparison, row_values, two_sides
from core.groups.gene_auc import MOST_PER_SIDE, gene_auc
from core.groups.moderated_t import GeneFits, Moderated, fit_genes, moderate
from core.labels import Labels
from core.statistics import false_discovery_rate

LOG2_UNITS = {"log2": 1.0, "ln": 1 / np.log(2)}
SCALES = (*LOG2_UNITS, "linear", "z")
# On a linear scale, genes that reach zero get this share of a typical gene's mean added.
BACKGROUND_SHARE = 0.1
FDR_LIMIT = 0.05


@dataclass(frozen=True)
class Markers:
    """`table` has a row per gene, in the matrix's order.

    Its columns are rank (1 is best), effect, log2_fold_change (not for z-scores), difference, auc,
    t, p_value and fdr (not for drawn groups), mean_group, mean_other, n_group and n_other.
    """

    table: pd.DataFrame
    n_group: int
    n_other: int
    drawn: bool
    prior_df: float
    notes: tuple[str, ...]

    @property
    def ranked(self) -> pd.DataFrame:
        """The genes that could be compared, best first. The index is the gene's position."""
        return self.table[self.table["effect"].notna()].sort_values("rank")

    def strongest(self, count: int, sign: int) -> np.ndarray:
        """Positions of the best genes that are higher (`sign` 1) or lower (-1) in the group."""
        genes = np.flatnonzero(self.table["effect"].to_numpy() * sign > 0)
        return genes[np.argsort(self.table["rank"].to_numpy()[genes])[:count]]


def find_markers(
    X: Any,
    members: Any,
    others: Any = None,
    *,
    scale: str = "log2",
    batch: Labels = None,
    subjects: Labels = None,
    drawn: bool = True,
) -> Markers:
    """Compare `members` with `others` (by default the rest) on normalised, unscaled values.

    `X` may be sparse, or hold NaN for missing values. A `drawn` group was picked by looking at
    these data, which voids p-values, so it gets none.
    """
    if scale not in SCALES:
        raise InputError(f"Unknown scale {scale!r}. Choose from {', '.join(SCALES)}.")
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    members, others, overlap = two_sides(members, others, X.shape[0])
    _require_two(members.sum(), others.sum(), "samples")
    comparison = plan_comparison(members, others, batch, subjects)
    _require_two(*comparison.sizes, "subjects")
    values = row_values(X, comparison)
    fits = fit_genes(values, comparison.inside, comparison.blocks)
    if not (fits.varies & (fits.df > 0) & (fits.weight > 0)).any():
        raise InputError("No gene varies between and within these groups. Select other samples.")
    moderated = moderate(fits)
    effect = _effect(fits, moderated)
    columns = {
        "rank": _ranks(effect),
        "effect": effect,
        "log2_fold_change": _fold_change(values, fits, scale),
        "difference": fits.difference,
        "auc": gene_auc(values, comparison.inside, comparison.batches),
        "t": moderated.t,
        "p_value": None if drawn else moderated.p_value,
        "fdr": None if drawn else false_discovery_rate(moderated.p_value),
        "mean_group": fits.means[1],
        "mean_other": fits.means[0],
        "n_group": fits.counts[1].astype(int),
        "n_other": fits.counts[0].astype(int),
    }
    table = pd.DataFrame({name: part for name, part in columns.items() if part is not None})
    notes = (overlap, *comparison.notes, *_notes(fits, comparison, scale))
    return Markers(table, *comparison.sizes, drawn, moderated.prior_df, tuple(filter(None, notes)))


def _require_two(in_group: int, in_other: int, what: str) -> None:
    if min(in_group, in_other) < 2:
        raise InputError(
            f"Markers need at least two {what} on each side; here there are {in_group:,} "
            f"against {in_other:,}. Change the selection or what it is compared with."
        )


def _effect(fits: GeneFits, moderated: Moderated) -> np.ndarray:
    """The difference over the gene's own spread plus a typical gene's.

    The second term keeps barely detected genes, whose spread is tiny, off the top. Genes with
    gaps are scaled down by the precision they lose.
    """
    spread = np.where(np.isnan(moderated.t), np.nan, np.sqrt(moderated.variance))
    if np.isnan(spread).all():
        raise InputError("The samples on each side are identical, so there is no spread to judge.")
    measured = np.sqrt(fits.weight / fits.weight.max())
    return measured * fits.difference / (spread + np.nanmedian(spread))


def _ranks(effect: np.ndarray) -> np.ndarray:
    ranks = np.empty(len(effect), dtype=int)
    ranks[np.argsort(-np.abs(effect), kind="stable")] = np.arange(1, len(effect) + 1)
    return ranks


def _fold_change(values: Any, fits: GeneFits, scale: str) -> np.ndarray | None:
    if scale == "z":
        return None
    if scale in LOG2_UNITS:
        return fits.difference * LOG2_UNITS[scale]
    # The two means, moved apart or together so that they differ by the within-block estimate.
    shares = fits.counts / np.maximum(fits.counts.sum(axis=0), 1)
    overall = (shares * fits.means).sum(axis=0)
    other, group = overall - shares[1] * fits.difference, overall + shares[0] * fits.difference
    lowest = values.min(axis=0).toarray() if sparse.issparse(values) else np.fmin.reduce(values)
    reaches_zero = np.minimum(lowest.ravel(), np.minimum(group, other)) <= 0
    typical = np.median(overall[overall > 0]) if (overall > 0).any() else np.nan
    background = np.where(reaches_zero, BACKGROUND_SHARE * typical, 0)
    return np.log2((np.maximum(group, 0) + background) / (np.maximum(other, 0) + background))


def _notes(fits: GeneFits, comparison: Comparison, scale: str) -> list[str]:
    notes = []
    if scale == "z":
        notes.append("The values are z-scores, which carry no fold change.")
    if constant := int((~fits.varies & (fits.weight > 0)).sum()):
        notes.append(f"Genes that do not vary in these samples ({constant:,}) are not ranked.")
    if (fits.counts.sum(axis=0) < len(comparison.inside)).any():
        notes.append("Missing values are left out gene by gene; none is filled in.")
    if one_sided := int((fits.weight == 0).sum()):
        notes.append(
            f"Genes not measured on both sides ({one_sided:,}) cannot be compared. "
            "The full table gives their counts."
        )
    if max(comparison.sizes) > MOST_PER_SIDE:
        notes.append(f"The AUC uses at most {MOST_PER_SIDE:,} random samples of each side.")
    return notes
