"""The subtypes in the .h5ad file, laid out as scanpy lays out a clustering."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from core.analysis.analysis import Analysis
from core.analysis.job import Progress
from core.analysis.marked_classes import class_tables
from core.analysis.partition import Branch, Partition
from core.analysis.subtypes import label_free, partition_of, subtypes_job
from core.analysis.survival import has_follow_up
from core.common.errors import InputError
from core.samples.labels import Classes
from core.subtypes import Split
from dashboard.address import View
from dashboard.export.h5ad.draft import Draft, Part
from dashboard.export.h5ad.scanpy_markers import MARKERS, MarkerTables, marker_rows
from dashboard.figures.subtype_heatmap import subtype_styles
from dashboard.figures.subtype_tree import depth
from dashboard.results.settings import survival_columns
from dashboard.results.subtype_figures import chosen_column

# Many sheets have a "subtype" of their own.
COLUMN = "found_subtype"


def part(draft: Draft) -> Part:
    analysis, contents, samples = draft.analysis, draft.contents, draft.study.obs_names
    try:
        partition = partition_of(analysis, (yield from subtypes_job(analysis).run(end=0.7)))
    except InputError:
        return
    if not partition.subtypes:
        return
    draft.partition = partition
    confidence = pd.Series(partition.confidence, partition.labels.index)
    column = draft.add_to_samples(COLUMN, partition.labels.reindex(samples))
    draft.add_to_samples(f"{COLUMN}_confidence", confidence.reindex(samples))
    names, styles = contents.obs[column].cat.categories.tolist(), subtype_styles(partition)
    contents.uns[f"{column}_colors"] = [styles[name].colour for name in names]
    if len(names) > 1:
        contents.uns[f"dendrogram_{column}"] = _dendrogram(partition.tree, names, column)
    contents.obsp[f"{column}_consensus"] = _consensus(analysis, partition)
    contents.own["subtypes"] = _subtype_table(partition)
    if splits := [_split_row(node, node.split) for node in partition.tree.walk() if node.split]:
        contents.own["splits"] = pd.DataFrame(splits).rename(index=str)
    contents.own |= _checks(analysis, draft.view, partition)
    yield from _add_markers(draft, partition, column)


def _add_markers(draft: Draft, partition: Partition, column: str) -> Part:
    analysis, names = draft.analysis, [each.name for each in partition.subtypes]
    # The unassigned samples are a last class, so that they count among each subtype's rest.
    members = [each.members for each in partition.subtypes]
    codes = np.select(members, list(range(len(names))), len(names))
    classes, tables = Classes(codes, (*names, "")[: codes.max() + 1]), {}
    for code, table in class_tables(label_free(analysis), classes):
        yield Progress(0.7, "Finding the subtypes’ markers")
        if code < len(names):
            tables[names[code]] = marker_rows(table, len(names))
    if tables:
        draft.contents.markers[f"{MARKERS}_{column}"] = markers = MarkerTables(column, tables)
        if analysis.label is None:
            draft.contents.markers.setdefault(MARKERS, markers)


def _consensus(analysis: Analysis, partition: Partition) -> sparse.csr_matrix:
    shares = sparse.coo_matrix(partition.found.consensus)
    places = analysis.samples[partition.found.consensus_samples]
    pairs = shares.data, (places[shares.row], places[shares.col])
    return sparse.csr_matrix(pairs, (analysis.record.study.n_obs,) * 2)


def _checks(analysis: Analysis, view: View, partition: Partition) -> dict[str, pd.DataFrame]:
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
