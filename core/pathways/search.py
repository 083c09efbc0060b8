"""Testing whole collections of gene sets along a ranking."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.differential.linear_model import LinearFits
from core.pathways.collections import CELL_TYPES, SHIPPED
from core.pathways.results import FDR_LIMIT, Pathways
from core.pathways.running import leading_genes, representatives
from core.pathways.set_tests import across_samples, camera, contrast, normal_scores, trusted_df
from core.stats.inference import false_discovery_rate

# Whoever brings a very small set means it to be tested.
FEWEST_GENES, FEWEST_IN_OWN = 5, 3
# More residual degrees of freedom than this add time, and next to no power.
MOST_RESIDUALS = 200
P_VALUES = ["camera_p", "samples_p", "p_value", "fdr"]
DRAWN = (
    "These samples were picked by looking at the data, so there are no p-values. The pathways "
    "describe them, and are no evidence that the group is real."
)
SHARED_MARKERS = (
    "Cell types are named as in an atlas of one organ, with its author in brackets. A match means "
    "that their marker genes moved, not that those very cells are here."
)


@dataclass(frozen=True)
class GeneEvidence:
    """Per gene: the moderated `t` (NaN if not compared) with its `df`, and the unmoderated one.

    `residuals` are independent, degrees of freedom x genes, and have a mean square of 1.
    `tested` is the tested column's value in each independent sample.
    """

    t: np.ndarray
    df: np.ndarray
    plain_t: np.ndarray
    residuals: np.ndarray
    tested: np.ndarray


@dataclass(frozen=True)
class Matched:
    """A collection's set names, and its sets x genes incidence in a study."""

    names: pd.Index
    holds: sparse.csr_array


def plain_t(fits: LinearFits) -> np.ndarray:
    """The t of the last tested column, each gene on its own variance; 0 where it has none."""
    variance = np.where(fits.variance > 0, fits.variance, np.inf)
    return np.nan_to_num(fits.coefficients[-1] * np.sqrt(fits.weight / variance))


def find_pathways(
    evidence: GeneEvidence,
    genes: pd.Series,
    collections: Mapping[str, Matched],
    drawn: bool = False,
    cells: bool = False,
) -> Pathways:
    """A set stands out only if it passes both tests: along the genes, and across the samples.

    `genes` has the names of the genes to rank, indexed by their positions in `evidence`.
    """
    z = normal_scores(evidence.t, evidence.df)[genes.index]
    ranking = pd.DataFrame({"name": genes, "z": z}).dropna(subset="z")
    ranking = ranking.sort_values("z", ascending=False, kind="stable")
    rows, z = ranking.index.to_numpy(), ranking["z"].to_numpy()
    sets, holds, notes = _testable(collections, rows)
    shift, most_df = contrast(holds, z), trusted_df(evidence.tested)
    t, residuals = evidence.plain_t[rows], evidence.residuals[:, rows]
    sets = sets.assign(
        direction=np.where(shift > 0, "higher", "lower"),
        size=np.diff(holds.indptr),
        shift=shift,
        camera_p=camera(holds, z),
        samples_p=across_samples(holds, t, residuals, shift, most_df),
    )
    sets = _judged(sets, cells)
    leading = leading_genes(holds, z, shift > 0)[sets.index]
    holds = holds.astype(bool)[sets.index]
    sets = _collapsed(sets.reset_index(drop=True), leading)
    if (sets["stands_out"] & (sets["collection"] == CELL_TYPES)).any():
        notes.insert(0, SHARED_MARKERS)
    if drawn:
        sets, notes = sets.drop(columns=P_VALUES), [DRAWN, *notes]
    return Pathways(sets, ranking, drawn, cells, tuple(notes), holds, leading)


def _testable(
    collections: Mapping[str, Matched], rows: np.ndarray
) -> tuple[pd.DataFrame, sparse.csr_array, list[str]]:
    """The sets with enough genes, inside and outside, as columns in the order of `rows`."""
    holds = sparse.vstack([each.holds for each in collections.values()], format="csc")[:, rows]
    holds = holds.tocsr()
    sizes = np.diff(holds.indptr)
    titles = np.repeat(list(collections), [len(each.names) for each in collections.values()])
    small = sizes < np.where(np.isin(titles, list(SHIPPED)), FEWEST_GENES, FEWEST_IN_OWN)
    usable = ~small & (sizes <= len(rows) - FEWEST_GENES)
    names = np.concatenate([each.names for each in collections.values()])
    sets = pd.DataFrame({"collection": titles[usable], "set": names[usable]})
    if sets.empty:
        raise InputError(
            "No gene set holds enough of the genes that were compared. Add a table of "
            "gene symbols on the Data tab, or gene sets that use this study’s names."
        )
    notes = []
    if few := int(small.sum()):
        notes.append(f"Sets with too few measured genes ({few:,}) are left out.")
    if whole := int((~usable).sum()) - few:
        notes.append(f"Sets that hold nearly all measured genes ({whole:,}) are left out.")
    return sets, holds[usable].astype(np.float32), notes


def _judged(sets: pd.DataFrame, cells: bool) -> pd.DataFrame:
    """Best first. Each collection has an equal share of the error rate, whatever its size."""
    p = np.maximum(sets["camera_p"], sets["samples_p"]).to_numpy()
    codes = pd.factorize(sets["collection"])[0]
    counts = np.bincount(codes)
    weighted = p * (counts / counts.mean())[codes]
    fdr = np.maximum(false_discovery_rate(np.minimum(weighted, 1)), p)
    sets = sets.assign(p_value=p, fdr=fdr, stands_out=fdr < FDR_LIMIT)
    later = sets["stands_out"] & (sets["collection"] == CELL_TYPES) & (not cells)
    return sets.iloc[np.lexsort((-sets["shift"].abs(), weighted, later, ~sets["stands_out"]))]


def _collapsed(sets: pd.DataFrame, leading: sparse.csr_array) -> pd.DataFrame:
    """A cell type never stands for a pathway, nor a pathway for a cell type."""
    found = sets[sets["stands_out"]]
    kinds = 2 * (found["collection"] == CELL_TYPES) + (found["direction"] == "higher")
    first = representatives(leading[: len(found)], kinds.to_numpy())
    names = (found["set"] + " (" + found["collection"] + ")").to_numpy()
    similar = np.full(len(sets), "", dtype=object)
    similar[: len(found)] = np.where(first == np.arange(len(found)), "", names[first])
    return sets.assign(similar_to=similar)
