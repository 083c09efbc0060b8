import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from core.common.errors import InputError
from core.groups.enrichment import enrich_markers, match_gene_sets
from core.groups.markers import find_markers
from core.stats.association import hypergeometric_tail

NAMES = [f"Gene{i}" for i in range(500)]
SETS = {
    "raised": [f"GENE{i}" for i in range(15)] + [f"unmeasured{i}" for i in range(500)],
    "lowered": [f"gene{i}" for i in range(20, 40)] * 2,
    "unrelated": NAMES[200:260],
    "tiny": NAMES[:2],
}


def markers(drawn=True, shift=3):
    X = np.random.default_rng(0).normal(size=(30, 500))
    X[:10, :20] += shift
    X[:10, 20:40] -= shift
    return find_markers(X, np.arange(30) < 10, drawn=drawn)


def test_the_tail_equals_scipy():
    sizes, hits = (grid.ravel() for grid in np.meshgrid([3, 50, 400, 990, 1000], np.arange(61)))
    expected = stats.hypergeom.sf(hits - 1, 1000, sizes, 60)
    assert_allclose(hypergeometric_tail(hits, sizes, 60, 1000), expected, rtol=1e-9)


def test_planted_sets_are_found_against_the_measured_genes():
    result = enrich_markers(markers(), match_gene_sets(SETS, NAMES))
    found = result.table[result.table["fdr"] < 0.05].set_index("set")
    assert found["direction"].to_dict() == {"raised": "higher", "lowered": "lower"}
    assert (result.n_background, result.n_higher, result.n_sets) == (500, 50, 3)
    assert found["size"].to_dict() == {"raised": 15, "lowered": 20}
    fisher = stats.fisher_exact([[15, 35], [0, 450]], alternative="greater").pvalue
    assert found.loc["raised", "p_value"] == pytest.approx(fisher, rel=1e-9, abs=0)
    assert set(found.loc["raised", "genes"].split(", ")) == set(NAMES[:15])


def test_a_sheet_class_without_markers_has_no_enrichment():
    matched = match_gene_sets(SETS, NAMES)
    assert enrich_markers(markers(drawn=False, shift=0), matched).table.empty
    assert not enrich_markers(markers(drawn=False), matched).table.empty


def test_lists_match_and_probes_of_one_gene_count_once():
    names = ["A;B;C"] * 5 + ["d /// e", "HLA.F", *NAMES[7:]]
    result = enrich_markers(markers(), match_gene_sets({"s": ["a", "b", "E", "hla-f"]}, names))
    assert result.table.loc[0, ["overlap", "size"]].tolist() == [3, 3]
    assert result.n_background == 496


def test_identifiers_are_used_where_they_match_better():
    identifiers = [f"ENSG{i:011d}.4" for i in range(500)]
    sets = {"s": [f"ENSG{i:011d}" for i in range(10)]}
    result = enrich_markers(markers(), match_gene_sets(sets, NAMES, identifiers))
    assert result.table.loc[0, "overlap"] == 10
    with pytest.raises(InputError, match=r"ENSG0+.*Gene0"):
        match_gene_sets(sets, NAMES)
