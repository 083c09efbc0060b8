"""Subtypes that the user has edited, in the .h5ad file, the report and a copied script."""

from dataclasses import replace
from html import escape

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import core
from core.analysis.analysis import Analysis, Scope
from core.analysis.record import Record
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtype_edits import moving, renaming
from core.subtypes.cohort import FEWEST_CELLS
from dashboard.address import View
from dashboard.export.report import subtypes
from dashboard.export.report.draft import Draft
from dashboard.export.script import python_script
from dashboard.storage.opening import read_record
from tests.export.hostile import COLUMN
from tests.export.test_h5ad import export
from tests.export.test_report import written
from tests.planted_study import planted_study
from tests.small_study import small_study

NAME = "<i>T/NK 'cells'"


@pytest.fixture(scope="module")
def edited(analysis):
    """One subtype is renamed, and one sample is taken out of all."""
    found = analysis.subtypes()
    edits = [renaming(found, found.subtypes[0].name, NAME), moving(found, np.arange(39) == 20)]
    record = replace(analysis.record, subtypes={"": SubtypeChoices(edits=edits)})
    return Analysis(record, analysis.scope, analysis.cache)


@pytest.fixture(scope="module")
def exported(edited, tmp_path_factory):
    return export(edited, tmp_path_factory.mktemp("out") / "subtypes.h5ad", {"label": COLUMN})


def test_the_file_holds_them_as_scanpy_holds_a_clustering(edited, exported):
    out, partition = anndata.read_h5ad(exported), edited.subtypes()
    labels = out.obs["found_subtype"]
    pd.testing.assert_series_equal(
        labels[:39].astype(object), partition.labels.astype(object), check_names=False
    )
    assert labels.iloc[[20, 39]].isna().all() and NAME in labels.cat.categories
    np.testing.assert_array_equal(out.obs["found_subtype_confidence"][:39], partition.confidence)
    names = [each.name for each in partition.subtypes]
    assert out.uns["dendrogram_found_subtype"]["categories_ordered"].tolist() == names
    assert out.uns["eigenscope"]["subtypes"]["subtype"].tolist() == names
    markers = out.uns["rank_genes_groups_found_subtype"]
    assert set(partition.subtypes[0].markers) <= set(markers["names"][NAME][:30])
    assert np.isnan(markers["pvals"][NAME]).all()
    # They come from one pass over all subtypes, and must be those of each against the rest.
    alone = edited.marker_table(partition.subtypes[0].members).set_index("id")
    for theirs, ours in {"scores": "effect", "logfoldchanges": "log2_fold_change"}.items():
        np.testing.assert_allclose(markers[theirs][NAME], alone[ours][markers["names"][NAME]])
    consensus = edited.subtype_consensus()
    places = out.obs_names.get_indexer(consensus.index)
    shares = out.obsp["found_subtype_consensus"].toarray()
    np.testing.assert_allclose(shares[np.ix_(places, places)], consensus)


def test_the_file_holds_the_table_against_a_column_and_the_survival_curves(tmp_path):
    study = planted_study()
    truth = np.repeat(["a", "b", "c"], [18, 24, 30])
    study.obs = study.obs[[]].assign(known=truth, os_days=np.arange(72) + 1, dead=1)
    path = export(Analysis(study), tmp_path / "checked.h5ad", {})
    kept = anndata.read_h5ad(path).uns["eigenscope"]
    counts, curves = kept["subtype_agreement"], kept["subtype_survival"]
    assert sorted(counts["samples"][counts["samples"] > 0]) == [18, 24, 30]
    assert sorted(curves.groupby("subtype", observed=True)["time"].max()) == [18, 42, 72]


def test_the_file_opens_again_with_the_edits_and_without_the_added_columns(edited, exported):
    record, _ = read_record(exported, None, None)
    assert record.study.obs.columns.tolist() == edited.record.study.obs.columns.tolist()
    pd.testing.assert_frame_equal(core.Analysis(record).subtypes().table, edited.subtypes().table)


def test_the_script_carries_the_edits(store, analysis, edited):
    exec(python_script(store, edited, View({"tab": "subtypes"}), None), names := {})
    pd.testing.assert_frame_equal(names["partition"].table, edited.subtypes().table)
    assert not names["partition"].table.equals(analysis.subtypes().table)


def test_the_report_shows_the_chosen_columns_and_tells_of_the_edits(edited):
    draft = Draft(edited, View({"subtypes-tracks": ["age"], "subtypes-against": "batch"}), None)
    page = written(subtypes.section(draft))
    assert escape(NAME) in page and NAME not in page
    assert "&lt;b&gt;age" in page and "Subtypes against “batch”" in page
    assert "Survival" not in page and "log-rank" not in " ".join(draft.methods)
    assert f"by hand: Named “{NAME}”" in " ".join(draft.methods)


def test_the_methods_name_the_search_that_was_used(analysis):
    rng, kinds = np.random.default_rng(0), np.arange(FEWEST_CELLS) % 2
    counts = rng.poisson(0.2 + 3 * (np.arange(200) // 20 == kinds[:, None]))
    cells = core.Analysis(anndata.AnnData(sparse.csr_matrix(counts, dtype="f4")))
    told = [" ".join(subtypes._method_sentences(each.subtypes())) for each in (cells, analysis)]
    assert ["Leiden" in sentences for sentences in told] == [True, False]


def test_a_study_without_subtypes_says_so_and_writes_none(tmp_path):
    record = Record.of(small_study()[:, 100:].copy(), "noise")
    analysis = Analysis(record, Scope(record.id))
    page = written(subtypes.section(Draft(analysis, View({}), None)))
    assert "No subtypes here." in page and "data-figure" not in page
    out = anndata.read_h5ad(export(analysis, tmp_path / "noise.h5ad", {}))
    assert "found_subtype" not in out.obs and not out.obsp
