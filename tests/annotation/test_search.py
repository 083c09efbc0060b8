"""Names in an analysis: what is shown, what is said, and what a search or a pasted list finds."""

import pandas as pd
import pytest
from anndata import read_h5ad

import core
from core.analysis.gene_lists import gene_index, read_pasted
from core.analysis.gene_names import human_symbols, naming_sentences
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.storage.opening import read_record
from tests.small_study import small_study

PROTEINS = ["P04637-2", "P00533;P02768", "Q9UHD8", "P01023", "Q01518", "A0A000ZZZ1-3"]


def analysis_of(names, **columns):
    study = small_study(n_genes=len(names))
    study.var = pd.DataFrame(columns, index=names)
    return core.Analysis(study)


@pytest.fixture(scope="module")
def proteins():
    return analysis_of(PROTEINS)


def test_names_appear_and_are_accounted_for(proteins):
    assert proteins.genes["name"].tolist()[::5] == ["TP53", "A0A000ZZZ1-3"]
    assert human_symbols(proteins).tolist() == ["TP53", "EGFR", "SEPTIN9", "A2M", "CAP1", ""]
    assert " ".join(naming_sentences(proteins)) == (
        "The rows are named by human UniProt accessions. 5 of the 6 genes have a symbol."
    )
    assert "symbol" not in proteins.record.study.var


@pytest.mark.parametrize(
    "typed", ["tp53", "p53", "7157", "ENSG00000141510.3", "P04637", "NM_000546", "Trp53", "LFS1"]
)
def test_any_name_finds_the_gene(proteins, typed):
    index = gene_index(proteins)
    assert index.named(typed)[0].tolist() == index.closest(typed, 5).tolist() == [0]
    assert index.mentioning(f" {typed} ").nonzero()[0].tolist() == [0]


def test_a_pasted_list_says_what_became_of_each_name(proteins):
    found = read_pasted(proteins, "SEPT9, 213; a0a000zzz1 CAP BRCA1")
    assert found.rows.tolist() == [1, 2, 5]
    assert found.notes == [
        "Not in this study: BRCA1.",
        "Left out, since several genes have had this name: CAP.",
        "Found under another name: SEPT9 as SEPTIN9 and 213 as EGFR;ALB.",
    ]


def test_ranks_in_a_pasted_table_are_no_entrez_numbers(proteins):
    assert read_pasted(proteins, "1\tTP53\n2\tEGFR").rows.tolist() == [0, 1]
    assert read_pasted(proteins, "TP53\n2").rows.tolist() == [0, 3]


def test_a_mouse_gene_is_found_by_its_own_names_and_by_its_orthologue():
    index = gene_index(analysis_of(["Lyz1", "Lyz2", "Trp53", "Xist"]))
    asked = ["ENSMUSG00000069516", "LYZ", "7157", "xist", "Egfr"]
    assert [index.named(name)[0].tolist() for name in asked] == [[1], [0, 1], [2], [3], []]


def test_the_users_symbols_are_found_by_their_current_ones_and_overrule_aliases():
    index = gene_index(analysis_of(list("abcde"), symbol=["SEPT9", "TP53", "P53", "ALB", "MYC"]))
    assert [index.named(name)[0].tolist() for name in ("SEPTIN9", "p53")] == [[0], [2]]


def test_an_export_has_the_names_and_opens_as_the_study_was(proteins, tmp_path):
    *_, last = h5ad.steps(proteins, {}, None)
    h5ad.write(proteins, View({}), last.result, file := tmp_path / "analysis.h5ad")
    assert read_h5ad(file).var["symbol"].tolist()[:3] == ["TP53", "EGFR;ALB", "SEPTIN9"]
    assert read_record(file)[0].study.var.columns.empty
