"""Expected symbols are well-known facts, or come from the public studies' own gene tables."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from hypothesis import given, settings
from hypothesis import strategies as st

import core
from core.annotation import to_human_symbols
from core.annotation.tables import entrez_numbers
from tests.shared_data import shared_path

SYMBOLS = ["TP53", "EGFR", "ALB", "GAPDH"]
HUMAN = {
    "ensembl": "ENSG00000141510.18 ENSG00000146648 ensg00000163631 ENSG00000111640.15_PAR_Y",
    "uniprot": "sp|P04637|P53_HUMAN P00533-2;P00533 CON__P02768-1 contam_sp|P04406|G3P_HUMAN",
    "refseq": "NM_000546.6 NP_005219 NM_000477 NM_002046.7",
    "entrez": "7157 1956.0 213 GeneID:2597",
    "symbol": "TP53|7157 egfr ALB GAPD",
}


def annotated(names, **columns):
    var = pd.DataFrame(columns, index=pd.Index(names, dtype=str))
    return core.annotate_genes(AnnData(np.zeros((1, len(var))), var=var))


def symbols(names, column="symbol", **columns):
    return annotated(names, **columns)[column].fillna("").tolist()


@pytest.mark.parametrize("kind", HUMAN)
def test_human_identifiers_as_files_spell_them(kind):
    table = annotated(HUMAN[kind].split())
    assert table["symbol"].tolist() == table["human_symbol"].tolist() == SYMBOLS
    assert table["description"].iat[0] == "tumor protein p53"
    assert table.attrs == {"species": "human", "identifier": kind}


def test_protein_groups_list_each_gene_once_and_decoys_get_none():
    names = ["P00533;P04637;P04637-2", "REV__P04637", "CON__P02769", "P02768"]
    assert symbols(names) == ["EGFR;TP53", "", "", "ALB"]
    assert symbols(names, "human_symbol") == ["EGFR", "", "", "ALB"]
    assert symbols(["P69905"]) == ["HBA1;HBA2"]


def test_old_aliases_are_renewed_but_never_guessed():
    names = [*SYMBOLS, "HLA.DRA", "MT-CO1", "SEPT9", "C10orf54", "CAP", "MLL2", "P53"]
    assert symbols(names)[4:] == ["HLA-DRA", "MT-CO1", "SEPTIN9", "VSIR", "", "", ""]


@pytest.mark.parametrize(
    "names, species, own",
    [
        ("ENSMUSG00000059552.14 ENSMUSG00000069516", "mouse", ["Trp53", "Lyz2"]),
        ("Trp53 Lyz2", "mouse", ["Trp53", "Lyz2"]),
        ("ENSRNOG00000010756 ENSRNOG00000005825", "rat", ["Tp53", "Lyz2"]),
        ("Tp53 Lyz2", "rat", ["Tp53", "Lyz2"]),
    ],
)
def test_rodents_keep_their_symbols_and_get_orthologues(names, species, own):
    table = annotated(names.split())
    assert (table.attrs["species"], table["symbol"].tolist()) == (species, own)
    assert table["human_symbol"].tolist() == ["TP53", "LYZ"]


@pytest.mark.parametrize(
    "species, number, symbol",
    [("human", 7157, "TP53"), ("mouse", 22059, "Trp53"), ("rat", 24842, "Tp53")],
)
def test_entrez_numbers_are_told_from_their_neighbours(species, number, symbol):
    some = np.random.default_rng(0).choice(entrez_numbers(species)[:9000], 200, replace=False)
    table = annotated([number, *some])
    assert (table.attrs["species"], table["symbol"].iat[0]) == (species, symbol)
    assert annotated([number, *(some + 1)])["symbol"].isna().all()


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(["{}", "G{}", "F{}", "C{}", "P{:05}", "gene_{}", "CD{}_spot"]),
    st.sampled_from([0, 1, 1000, 5001, 11000]),
    st.integers(3, 3000),
)
def test_numberings_get_no_names(template, first, count):
    assert annotated([template.format(first + i) for i in range(count)])["symbol"].isna().all()


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.text("ENSG019P;|/,._ é", max_size=24), max_size=6))
def test_a_gene_keeps_its_name_among_any_others(junk):
    names = [*junk, *HUMAN["ensembl"].split()]
    assert symbols(names)[len(junk) :] == SYMBOLS == to_human_symbols(names)[len(junk) :]


def test_other_species_are_not_taken_for_human():
    yeast = ["ACT1", "CDC28", "CDC42", "RAD51", "GAL4", "URA3", "HIS3", "ADH2", "PHO5", "SWI4"]
    assert not any(symbols(yeast) + symbols(["tp53", "actb1", "shha", "myod1", "pax6a"]))


def test_the_users_table_wins_and_its_gaps_are_filled():
    names = HUMAN["ensembl"].split()
    own = {"symbol": ["Mine", None, "SEPT9", names[3]], "description": [None, "ours", None, None]}
    table = annotated(names, **own)
    assert table["symbol"].tolist() == ["Mine", "EGFR", "SEPT9", "GAPDH"]
    assert table["description"].iat[1] == "ours"
    probes = annotated(list("abcd"), symbol=["SEPT9", *SYMBOLS[1:]])
    assert probes.iloc[0].tolist() == ["SEPT9", "septin 9", "SEPTIN9"]


def test_a_few_symbols_do_not_overrule_the_identifiers_species():
    table = annotated(["ENSMUSG00000059552", "ENSMUSG00000069516"], symbol=["TP53", None])
    assert (table.attrs["species"], table["symbol"].tolist()) == ("mouse", ["TP53", "Lyz2"])


def test_a_column_of_identifiers_names_anonymous_rows():
    assert symbols(list("abcd"), Ensembl_ID=HUMAN["ensembl"].split()) == SYMBOLS
    assert not any(symbols(list("abcd"), nearest=HUMAN["ensembl"].split()))


def test_a_mixed_list_becomes_human_symbols():
    names = ["p53", "ENSMUSG00000059552", "Trp53", "P04637", "CAP", "7157", None, "nonsense"]
    assert to_human_symbols(names) == ["TP53"] * 4 + [None] * 4
    assert to_human_symbols([7157.0], "human") == ["TP53"] and to_human_symbols([]) == []
    with pytest.raises(core.InputError, match="species"):
        to_human_symbols(["TP53"], "yeast")


@pytest.mark.parametrize("slug", ["rnaseq-hapmap", "proteomics-ovarian-coscia"])
def test_nine_in_ten_measured_genes_are_named_as_their_study_names_them(slug):
    values = pd.read_csv(shared_path("data", slug, "expression.csv.gz"), index_col=0)
    theirs = pd.read_csv(shared_path("data", slug, "genes.csv"), index_col=0)["symbol"]
    theirs = theirs[(values.fillna(0) != 0).any(axis=1)].dropna()
    ours = annotated(values.index)["symbol"][theirs.index]
    assert ours.notna().mean() >= 0.9
    # The rest have mostly been renamed since.
    assert (ours == theirs)[ours.notna()].mean() >= 0.8


@pytest.mark.parametrize("slug", ["glioma-bredel", "lung-garber", "lymphoma-alizadeh"])
def test_real_spot_and_clone_numbers_get_no_names(slug):
    spots = pd.read_csv(shared_path("cohorts", slug, "expression.csv.gz"), usecols=[0])["gene"]
    assert annotated(spots)["symbol"].isna().all()


def test_importing_reads_no_table():
    code = "import core.annotation.tables as t; print(t._read.cache_info().currsize)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "0"
