"""The subtypes in the .h5ad file, laid out as scanpy lays out a clustering."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.partition import Branch, Partition
from core.analysis.sample_groups import SampleGroup
from core.analysis.subtypes import label_free, partition_of, subtypes_job
from core.analysis.survival import has_follow_up
from core.common.errors import InputError
from core.subtypes import Split
from dashboard.address import View
from dashboard.export.scanpy_markers import marker_rows, scanpy_markers
from dashboard.figures.subtype_heatmap import subtype_styles
from dashboard.figures.subtype_tree import depth
from dashboard.results.settings import survival_columns
from dashboard.results.subtype_figures import chosen_column
from dashboard.storage import restore

# Many sheets have a "subtype" of their own.
COLUMN = "found_subtype"


@dataclass(frozen=True)
class Found:
    """The partition, and the markers of each subtype that has any."""

    partition: Partition
    markers: dict[str, pd.DataFrame]


def steps(analysis: Analysis, start: float) -> Generator[Progress, None, Found | None]:
    """From the share `start` to the end. Returns None if there are no subtypes."""
    try:
        found = yield from subtypes_job(analysis).run(start, middle := (start + 1) / 2)
    except InputError:
        return None
    partition, markers = partition_of(analysis, found), {}
    for each in partition.subtypes:
        yield Progress(middle, "Finding the subtypes’ markers")
        with suppress(InputError):
            side = SampleGroup(each.members)
            markers[each.name] = marker_rows(label_free(analysis), side, len(partition.subtypes))
    return Found(partition, markers) if partition.subtypes else None


def sample_columns(found: Found | None, samples: pd.Index) -> pd.DataFrame:
    """The subtype, and then its confidence."""
    if found is None:
        return pd.DataFrame(index=samples)
    labels = found.partition.labels.to_frame(COLUMN)
    return labels.assign(**{f"{COLUMN}_confidence": found.partition.confidence}).reindex(samples)


def add(out: AnnData, analysis: Analysis, found: Found, column: str, layer: str | None) -> None:
    """All but `sample_columns`, of which the first was written as `column`."""
    partition, names = found.partition, out.obs[column].cat.categories.tolist()
    styles = subtype_styles(partition)
    out.uns[f"{column}_colors"] = np.array([styles[name].colour for name in names], dtype=object)
    if found.markers:
        markers = scanpy_markers(analysis, found.markers, column, layer)
        out.uns[f"rank_genes_groups_{column}"] = markers
        if analysis.label is None:
            out.uns.setdefault("rank_genes_groups", markers)
    if len(names) > 1:
        out.uns[f"dendrogram_{column}"] = _dendrogram(partition.tree, names, column)
    shares = sparse.coo_matrix(partition.found.consensus)
    places = analysis.samples[partition.found.consensus_samples]
    pairs = shares.data, (places[shares.row], places[shares.col])
    out.obsp[f"{column}_consensus"] = sparse.csr_matrix(pairs, (out.n_obs, out.n_obs))
    out.uns[restore.KEY]["subtypes"] = _subtype_table(partition)
    if splits := [_split_row(node, node.split) for node in partition.tree.walk() if node.split]:
        out.uns[restore.KEY]["splits"] = pd.DataFrame(splits).rename(index=str)


def checks(analysis: Analysis, view: View, partition: Partition) -> dict[str, pd.DataFrame]:
    """The table against the chosen column and the survival curves, where the sheet allows them."""
    tables = {}
    if column := chosen_column(analysis, view):
        with suppress(InputError):
            counts = analysis.subtype_agreement(column, partition).counts.rename_axis(
                columns="class"
            )
            tables["subtype_agreement"] = (
                counts.stack().reset_index(name="samples").assign(column=column)
            )
    if has_follow_up(reading := analysis.outcome(**survival_columns(view))):
        with suppress(InputError):
            curves = analysis.subtype_survival(partition, reading).curves
            steps = pd.concat(
                {name: each.steps for name, each in curves.items()}, names=["subtype"]
            )
            tables["subtype_survival"] = steps.reset_index("subtype").reset_index(drop=True)
    return {name: table.rename(index=str) for name, table in tables.items()}


def _subtype_table(partition: Partition) -> pd.DataFrame:
    rows = [(e.name, e.size, e.status, ", ".join(e.markers)) for e in partition.subtypes]
    return pd.DataFrame(rows, columns=["subtype", "samples", "status", "markers"]).rename(index=str)


def _split_row(fork: Branch, split: Split) -> dict[str, Any]:
    side, rest = ("; ".join(leaf.name for leaf in child.leaves) for child in fork.children)
    verdict = {name: getattr(split.verdict, name) for name in ("kind", "p_value", "headline")}
    judged = {"firm": split.firm, "stability": split.stability, "cause": split.cause or ""}
    return {"side": side, "rest": rest} | judged | verdict


def _dendrogram(tree: Branch, names: list[str], column: str) -> dict[str, Any]:
    """As `scanpy.tl.dendrogram` stores it. A fork's height is the most splits below it."""
    from scipy.cluster.hierarchy import dendrogram

    merges: list[list[float]] = []

    def joined(node: Branch) -> int:
        if node.subtype:
            return names.index(node.subtype.name)
        first, *others = node.children
        cluster, size = joined(first), len(first.leaves)
        for child in others:
            size += len(child.leaves)
            merges.append([cluster, joined(child), depth(node), size])
            cluster = len(names) + len(merges) - 1
        return cluster

    joined(tree)
    linkage = np.array(merges, dtype=float)
    drawn = dendrogram(linkage, labels=names, no_plot=True)
    order = {"categories_ordered": drawn["ivl"], "categories_idx_ordered": drawn["leaves"]}
    return {"linkage": linkage, "groupby": [column], "dendrogram_info": drawn} | order
