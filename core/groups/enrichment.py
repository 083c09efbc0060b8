"""Which gene sets hold more of a group's markers than chance, given the genes measured.

For programs only: it treats genes as independent, so the page uses `core.pathways` instead.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from core.common.errors import InputError
from core.groups.markers import FDR_LIMIT, Markers
from core.pathways.collections import Collection
from core.pathways.matching import Naming, incidence, no_match
from core.stats.association import hypergeometric_tail
from core.stats.inference import false_discovery_rate

MOST_MARKERS = 200
MOST_MARKER_SHARE = 0.1
FEWEST_IN_SET = 3
COLUMNS = ["set", "direction", "overlap", "size", "expected", "p_value", "fdr", "genes"]


@dataclass(frozen=True)
class MatchedSets:
    """Gene sets in terms of a study. Rows with the same symbols, such as probes, are one gene.

    Attributes
    ----------
    set_names, gene_names : tuple of str
        The sets, and the study's distinct genes.
    gene_of_row : numpy.ndarray
        Each row's position in `gene_names`; negative for none.
    pair_sets, pair_genes : numpy.ndarray
        The set and the gene of each membership.
    """

    set_names: tuple[str, ...]
    gene_names: tuple[str, ...]
    gene_of_row: np.ndarray
    pair_sets: np.ndarray
    pair_genes: np.ndarray


@dataclass(frozen=True)
class Enrichment:
    """Gene sets that are over-represented among markers.

    Attributes
    ----------
    table : pandas.DataFrame
        A row per set and direction ("higher" or "lower") with a marker, best first: set, direction,
        overlap, size, expected, p_value, fdr and genes.
    n_higher, n_lower, n_background, n_sets : int
        The numbers of markers in each direction, of genes compared, and of sets tested.
    notes : tuple of str
        What was adjusted or left out, in plain words.
    """

    table: pd.DataFrame
    n_higher: int
    n_lower: int
    n_background: int
    n_sets: int
    notes: tuple[str, ...]


def match_gene_sets(gene_sets: Mapping[str, Sequence[str]], *namings: Sequence[str]) -> MatchedSets:
    """Match by whichever naming of the rows (symbols, identifiers) finds most, ignoring case.

    A row named `A;B` is one gene, which belongs to every set that holds A or B.

    Parameters
    ----------
    gene_sets : mapping
        Each set's name and its genes, as from `read_gene_sets`.
    *namings : sequence of str
        One or more ways to name all the study's genes.

    Returns
    -------
    MatchedSets
        For `enrich_markers`.

    Raises
    ------
    InputError
        If no gene of any set is named in the study.
    """
    sets = Collection.of(gene_sets)
    ways = [(Naming.of(names), names) for names in namings]
    naming, names = max(ways, key=lambda way: way[0].spelled(sets).nnz)
    holds = naming.gene_members(sets)
    if holds.nnz == 0:
        raise InputError(no_match(sets.symbols, np.asarray(namings[0])))
    genes, first = np.unique(naming.gene_of_row, return_index=True)
    gene_names = tuple(np.asarray(names, dtype=object)[first[genes >= 0]])
    return MatchedSets(tuple(gene_sets), gene_names, naming.gene_of_row, *holds.nonzero())


def enrich_markers(markers: Markers, matched: MatchedSets) -> Enrichment:
    """Test the higher and the lower markers against every set, by the hypergeometric tail.

    Parameters
    ----------
    markers : Markers
        From `find_markers`.
    matched : MatchedSets
        From `match_gene_sets`.

    Returns
    -------
    Enrichment
        The sets that hold a marker, best first.
    """
    shape = len(matched.set_names), len(matched.gene_names)
    ranked = markers.ranked.assign(gene=lambda table: matched.gene_of_row[table.index])
    # A gene with several probes is represented by its strongest.
    ranked = ranked[ranked["gene"] >= 0].drop_duplicates("gene")
    background = incidence(matched.pair_sets, matched.pair_genes, shape)[:, ranked["gene"].array]
    sizes = np.diff(background.indptr)
    tested = np.flatnonzero(sizes >= FEWEST_IN_SET)
    if tested.size == 0:
        raise InputError(
            f"No gene set holds {FEWEST_IN_SET} of the measured genes. Try other sets."
        )
    higher, lower = _marker_lists(ranked, markers.drawn)
    set_names = np.array(matched.set_names, dtype=object)[tested]
    gene_names = np.array(matched.gene_names, dtype=object)[ranked["gene"]]
    table = pd.concat(
        _test_sets(background[tested], chosen, gene_names).assign(set=set_names, direction=word)
        for word, chosen in (("higher", higher), ("lower", lower))
        if chosen.size or word == "higher"
    )
    table["fdr"] = false_discovery_rate(table["p_value"].to_numpy())
    table = table[table["overlap"] > 0].sort_values("p_value", kind="stable", ignore_index=True)
    notes = _notes(markers.drawn, len(sizes) - len(tested))
    return Enrichment(table[COLUMNS], len(higher), len(lower), len(ranked), len(tested), notes)


def _marker_lists(ranked: pd.DataFrame, drawn: bool) -> tuple[np.ndarray, np.ndarray]:
    most = max(min(MOST_MARKERS, int(MOST_MARKER_SHARE * len(ranked))), 1)
    effect = ranked["effect"] if drawn else ranked["effect"].where(ranked["fdr"] < FDR_LIMIT)
    return np.flatnonzero(effect > 0)[:most], np.flatnonzero(effect < 0)[:most]


def _test_sets(holds: sparse.csr_array, chosen: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    found = holds[:, chosen]
    found.sort_indices()
    overlap, sizes, total = np.diff(found.indptr), np.diff(holds.indptr), holds.shape[1]
    found_names = names[chosen][found.indices].tolist()
    bounds = zip(found.indptr[:-1], found.indptr[1:], strict=True)
    columns = {
        "overlap": overlap,
        "size": sizes,
        "expected": sizes * len(chosen) / total,
        "p_value": hypergeometric_tail(overlap, sizes, len(chosen), total),
        "genes": [", ".join(found_names[start:stop]) for start, stop in bounds],
    }
    return pd.DataFrame(columns)


def _notes(drawn: bool, too_small: int) -> tuple[str, ...]:
    notes = []
    if too_small:
        notes.append(f"Sets with under {FEWEST_IN_SET} measured genes ({too_small:,}) are skipped.")
    if drawn:
        notes.append(
            "Enrichment describes these markers. It is no evidence that the group is real: genes "
            "of one pathway move together, so any cut through the samples can find some."
        )
    return tuple(notes)
