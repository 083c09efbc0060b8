"""The gene sets on offer for a study, and the study's genes in each."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from scipy import sparse

from core.analysis.gene_names import human_symbols
from core.common.errors import InputError
from core.pathways.collections import SHIPPED, Collection, shipped_collection
from core.pathways.matching import Naming, incidence, no_match, one_row_per_gene
from core.reading import read_gene_sets

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

T = TypeVar("T")

OWN = "This study’s sets"


def collection_titles(analysis: Analysis) -> list[str]:
    """The user's collections, then the shipped ones. None is read."""
    record = analysis.record
    return list(dict.fromkeys([*[OWN] * bool(record.gene_sets), *record.collections, *SHIPPED]))


def collection(analysis: Analysis, title: str) -> Collection:
    """One of `collection_titles`: a mapping from each set's name to its genes' names."""
    record = analysis.record
    if title not in (titles := collection_titles(analysis)):
        raise InputError(f"There is no collection “{title}”. Choose from {', '.join(titles)}.")
    given = record.gene_sets if title == OWN and record.gene_sets else record.collections.get(title)
    if given is None:
        return shipped_collection(title)
    if isinstance(given, Collection):
        return given

    def read() -> Collection:
        return Collection.of(given if isinstance(given, Mapping) else read_gene_sets(Path(given)))

    return _from_names(analysis, f"collection {title}", read)


def require_match(analysis: Analysis, gene_sets: Mapping[str, list[str]]) -> None:
    """Refuse sets that name none of the study's genes."""
    sets = Collection.of(gene_sets)
    if not members(analysis, sets).nnz:
        raise InputError(no_match(sets.symbols, analysis.genes["name"].to_numpy()))


def names_key(analysis: Analysis) -> tuple[Any, ...]:
    """Changes with the genes' names and the study's own sets, and with no other edit."""
    record = analysis.record
    return record.id, record.revisions.get("genes"), record.revisions.get("gene_sets")


def set_rows(analysis: Analysis, title: str, name: str) -> np.ndarray:
    """The rows in `analysis.genes` of one set, a row for each gene."""
    sets = collection(analysis, title)
    if name not in sets.names:
        raise InputError(f"{title} has no gene set “{name}”.")
    return np.sort(members(analysis, sets)[[sets.names.get_loc(name)]].indices)


def members(analysis: Analysis, sets: Collection) -> sparse.csr_array:
    """A sets x rows incidence, in which each gene is represented by its `stand_ins` row."""

    def match() -> sparse.csr_array:
        found = _naming(analysis, "human").row_members(sets)
        if not sets.human:
            found = found + _naming(analysis, "name").row_members(sets)
            found = found + _naming(analysis, "id").row_members(sets)
        rows = stand_ins(analysis)
        return found @ incidence(np.arange(len(rows)), rows, (len(rows), len(rows)))

    return _from_names(analysis, f"members of {sets.key}", match)


def stand_ins(analysis: Analysis) -> np.ndarray:
    """For each row, the one that speaks for its gene: the most often measured, then the highest.

    No label has a say, as it would if the probe that differs most were taken.
    """

    def choose() -> np.ndarray:
        human, own = (_naming(analysis, by).gene_of_row for by in ("human", "name"))
        either = np.where(human >= 0, human, np.where(own >= 0, human.max() + 1 + own, -1))
        genes = np.where(either >= 0, np.unique(either, return_inverse=True)[1], -1)
        return one_row_per_gene(genes, _merit(analysis.prepared.uncorrected))

    return _from_names(analysis, "stand-ins", choose)


def _merit(values: np.ndarray | sparse.sparray) -> np.ndarray:
    if sparse.issparse(values):
        return np.asarray(values.sum(axis=0)).ravel()
    measured = ~np.isnan(values)
    counts = measured.sum(axis=0)
    means = np.sum(values, axis=0, where=measured) / np.maximum(counts, 1)
    return counts + means.argsort().argsort() / len(means)


def _naming(analysis: Analysis, by: str) -> Naming:
    def read() -> Naming:
        return Naming.of(human_symbols(analysis) if by == "human" else analysis.genes[by])

    return _from_names(analysis, f"naming by {by}", read)


def _from_names(analysis: Analysis, name: str, compute: Callable[[], T]) -> T:
    """Kept whatever the label column, and through edits that leave names and sets alone."""
    return analysis.from_values(f"{name} {names_key(analysis)}", compute, large=False)
