"""The genes that mark each subtype, and their values in all subtypes."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from core.analysis.partition import Partition, Subtype
from core.analysis.subtype_names import higher_genes
from core.analysis.subtypes import label_free, subtypes
from core.common.arguments import whole_number
from core.common.arrays import dense
from core.common.errors import InputError
from core.stats.scaling import z_scores

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

_STATISTICS = ["effect", "log2_fold_change", "auc", "mean_group", "mean_other"]


def subtype_markers(
    analysis: Analysis, partition: Partition | None = None, per_subtype: int = 10
) -> pd.DataFrame:
    """The genes that are most clearly higher in each subtype than in all other samples.

    There are no p-values, since the subtypes were found in these very genes. A gene is listed once,
    under the subtype that is named for it or else ranks it best.
    At most 2,000 samples a side are used.

    Parameters
    ----------
    partition : Partition, optional
        By default `subtypes()`.
    per_subtype : int
        How many genes to give for each, up to 100.

    Returns
    -------
    pandas.DataFrame
        The subtype, the gene's names and the statistics of `markers`, in the tree's order and then
        best first. It is indexed by the row in `genes`.
    """
    per_subtype = whole_number(per_subtype, "The number of markers", least=1)
    tables = [_candidates(analysis, each) for each in divided(analysis, partition).subtypes]
    chosen: list[list[int]] = [[] for _ in tables]
    taken = set()
    for turn in zip_longest(*(table["name"].items() for table in tables)):
        for own, gene in zip(chosen, turn, strict=True):
            if gene and gene[1] not in taken and len(own) < per_subtype:
                own.append(gene[0])
                taken.add(gene[1])
    kept = (table.loc[own] for table, own in zip(tables, chosen, strict=True))
    return pd.concat(table.sort_values("rank") for table in kept).drop(columns="rank")


def subtype_profiles(
    analysis: Analysis, partition: Partition | None = None, per_subtype: int = 5
) -> pd.DataFrame:
    """Each of `subtype_markers` in every subtype: the numbers of a dot plot.

    Parameters
    ----------
    partition, per_subtype
        As for `subtype_markers`.

    Returns
    -------
    pandas.DataFrame
        A row per gene and subtype: id, name, marker_of, subtype, and mean_z, the mean of the
        measured values in standard deviations from the gene's mean. Last is the share of the
        samples in which the gene is `detected` (in sparse counts), or else is `above_mean`.
    """
    partition = divided(analysis, partition)
    genes = subtype_markers(analysis, partition, per_subtype)
    values = analysis.prepared.measured[:, genes.index.to_numpy()]
    scores = z_scores(dense(values))
    share, on = ("detected", dense(values)) if sparse.issparse(values) else ("above_mean", scores)
    about = genes[["id", "name"]].assign(marker_of=genes["subtype"])
    return pd.concat(
        about.assign(
            subtype=each.name,
            mean_z=pd.DataFrame(scores[each.members]).mean().to_numpy(),
            **{share: (on[each.members] > 0).mean(axis=0)},
        )
        for each in partition.subtypes
    )


def divided(analysis: Analysis, partition: Partition | None) -> Partition:
    """`partition`, or else the analysis's own. It must have subtypes, and be of these samples."""
    partition = partition or subtypes(analysis)
    if not partition.samples.equals(analysis.names):
        raise InputError("These subtypes were found in other samples than those in use.")
    if not partition.subtypes:
        raise InputError("These samples are not divided into subtypes.")
    return partition


def _candidates(analysis: Analysis, subtype: Subtype) -> pd.DataFrame:
    """The gene that the subtype is named for comes first, and then those that it is known by."""
    best = higher_genes(label_free(analysis), subtype.members).filter(["rank", *_STATISTICS])
    table = analysis.genes.loc[best.index].join(best)
    table.insert(0, "subtype", subtype.name)
    place = {name: at for at, name in enumerate(subtype.markers)}
    place[subtype.name.partition(" high")[0].partition(" and ")[0]] = -1
    return table.iloc[np.argsort([place.get(n, len(place)) for n in table["name"]], kind="stable")]
