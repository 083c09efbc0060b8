"""What an analysis says about pathways, on planted and on real differences."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from scipy import sparse

import core
from core.analysis.gene_sets import set_rows
from core.pathways.collections import DATA, SHIPPED, shipped_collection
from tests.pathways.simulated import MODULES, analysis_of, modular
from tests.running import ROOT
from tests.shared_data import shared_study


def test_a_planted_set_stands_out_and_gives_the_line():
    analysis = analysis_of(modular(shift=2))
    found = analysis.pathways("a")
    assert found.themes["set"].tolist() == ["module 0"]
    assert set(found.table["leading_genes"][0].split(", ")) <= set(MODULES["module 0"])
    assert found.profile(0).score.max() > 0.8
    assert analysis.pathway_line("a") == "higher: module 0"
    assert analysis.pathway_line("b") == "lower: module 0"
    nothing = analysis_of(modular())
    assert nothing.pathway_line("a") == ""
    assert nothing.pathways("a").headline.startswith("No pathway stands out")


def test_a_drawn_group_has_a_line_but_no_p_values():
    analysis, drawn = analysis_of(modular(shift=2)), np.arange(20) < 10
    kept = analysis.with_column("found", analysis.labels, core.Derivation("subtypes"))
    for found in (
        analysis.pathways(drawn),
        analysis.pathways("b", drawn),
        kept.pathways(("found", "a")),
        kept.pathways(kept.differences(column="found", level="a")),
    ):
        assert found.drawn and found.table.filter(regex="_p$|p_value|fdr").shape[1] == 0
        assert "module 0" in found.line and "discovery" not in found.headline
    assert "fdr" in analysis.pathways("a").table


def test_sets_led_by_the_same_genes_are_shown_once():
    study = modular(shift=2)
    study.X[:10, 20:40] += 2
    sets = MODULES | {"most of 0": MODULES["module 0"][:15]}
    found = analysis_of(study, sets).pathways("a")
    assert found.sets["stands_out"].sum() == 3
    (merged,) = found.sets["set"][found.sets["similar_to"] != ""]
    assert merged in ("module 0", "most of 0")
    assert "module 1" in found.themes["set"].tolist() and len(found.themes) == 2


def test_probes_of_one_gene_count_once_and_no_label_picks_the_probe():
    study = modular()
    probes = study.X[:, [0] * 30] - 3 + np.random.default_rng(0).normal(0, 0.1, (20, 30))
    probes[:10] += 4
    genes = pd.DataFrame({"symbol": [*study.var_names, *["g0"] * 30]}).rename(index="p{}".format)
    analysis = analysis_of(AnnData(np.c_[study.X, probes], study.obs, genes))
    found = analysis.pathways("a")
    assert len(found.ranking) == 600 and set(found.sets["size"]) == {20} and not found.line
    assert set_rows(analysis, "Own", "module 0").tolist() == list(range(20))


def test_own_sets_match_by_symbol_or_identifier_in_any_case():
    study = modular(shift=2)
    study.var["symbol"] = [f"name-{n}" for n in range(600)]
    by_symbol = {"module 0": [f" NAME.{n}" for n in range(20)]}
    for sets in (by_symbol, MODULES):
        assert analysis_of(study, sets).pathway_line("a") == "higher: module 0"


def test_adjusting_removes_a_pathway_that_follows_the_batch():
    study = modular(n=60, together=0.2)
    study.obs["site"] = np.repeat(["x", "y", "x", "y"], [24, 6, 6, 24])
    study.X[(study.obs["site"] == "x").to_numpy(), :20] += 2
    analysis = analysis_of(study, label="class")
    assert analysis.pathway_line("a") == "higher: module 0"
    assert not analysis.pathways(analysis.differences(level="a", covariates="site")).line


def test_repeats_of_a_subject_add_no_evidence():
    donors, rows = modular(n=8, together=1), np.repeat(np.arange(8), 6)
    sheet = donors.obs.reset_index(names="donor").iloc[rows].reset_index(drop=True)
    X = donors.X[rows] + np.random.default_rng(1).normal(0, 1, (48, 600))
    study = AnnData(X, sheet.rename(index=str), donors.var)
    assert analysis_of(study, label="class", subject=None).pathway_line("a")
    assert not analysis_of(study, label="class", subject="donor").pathway_line("a")


def test_gaps_and_sparse_values():
    study = modular(n=40, shift=2)
    holes = np.random.default_rng(0).random(study.shape) < 0.25
    for X in (np.where(holes, np.nan, study.X), sparse.csr_matrix(study.X)):
        analysis = analysis_of(AnnData(X, study.obs, study.var))
        for group in ("a", np.arange(40) < 20):
            found = analysis.pathways(group)
            assert found.line == "higher: module 0" and found.table.notna().all(axis=None)


@pytest.mark.parametrize(
    "ask, reason",
    [
        (lambda a: a.pathways("a", collections="KEGG"), "no collection “KEGG”"),
        (lambda a: a.pathways("a", collections="Hallmark"), "None of this study’s genes"),
        (lambda a: a.pathways(np.arange(20) == 0), "at least two samples"),
        (lambda a: a.pathways(a.differences(column="three")), "no direction"),
    ],
)
def test_refusals_name_their_cause(ask, reason):
    study = modular()
    study.obs["three"] = list("xyz" * 7)[:20]
    with pytest.raises(core.InputError, match=reason):
        ask(analysis_of(study, label="class"))


def test_influenza_raises_interferon_with_no_extra_file():
    analysis = core.Analysis(shared_study("rnaseq-mouse-influenza"))
    found = analysis.pathways("Day8", "Day0")
    assert found.line.startswith("higher: interferon alpha response")
    assert "Irf7" in found.table["leading_genes"][found.row("Interferon alpha response")]
    assert "interferon" not in analysis.pathway_line(("sex", "Male"))


def test_the_shipped_sets():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 6_000_000
    sets = {title: shipped_collection(title) for title in SHIPPED}
    assert len(sets["Hallmark"]) == 50
    assert {"MX1", "ISG15"} <= set(sets["Hallmark"]["Interferon alpha response"])
    assert "HMGCR" in sets["Reactome"]["Cholesterol biosynthesis"]
    assert "PKM" in sets["GO processes"]["Glycolytic process"]
    for each in sets.values():
        assert each.names.is_unique and not each.names.str.contains("KEGG|BIOCARTA|^[A-Z]+_").any()


def test_no_set_is_read_until_it_is_used():
    asked = "core.Analysis(core.load_example('khan')).marker_table('Ewing sarcoma')"
    told = "print(core.pathways.collections.shipped_collection.cache_info().currsize)"
    program = f"import core, core.pathways.collections; {asked}; {told}"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT).strip() == b"0"
