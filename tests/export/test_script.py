"""Each script is run, and must give what the page computes."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from core.analysis import gene_ranking
from core.analysis.analysis import Analysis, Scope
from core.analysis.assessment import assessment_steps
from core.analysis.columns import ALL_GROUPS, group_column
from core.analysis.job import Job
from core.analysis.record import Panel
from core.analysis.sample_groups import selected_group
from dashboard.address import View
from dashboard.export.coordinates import plotted
from dashboard.export.script import python_script
from dashboard.results.picture import Picture
from dashboard.results.settings import comparison_plan, ranking_options
from dashboard.services import Services
from dashboard.storage.cache import Cache
from dashboard.storage.changes import cells_change
from dashboard.storage.opening import add_files
from tests.export.hostile import CLASS, COLUMN, GROUP
from tests.small_study import small_study


def run(store, analysis, view, selection=None):
    script = python_script(store, analysis, View(view), selection)
    assert "dashboard" not in script and len(script.splitlines()) < 50
    exec(script, names := {})
    return names


@pytest.mark.parametrize(
    "scope, view",
    [
        ({}, {}),
        ({"metric": "correlation"}, {"method": "lle", "kappa": 7, "flip": [1, 3]}),
        ({}, {"method": "lda"}),
        ({"label": ALL_GROUPS}, {"method": "lda"}),
        ({"subset": [COLUMN, CLASS]}, {"method": "isomap", "kappa": 30}),
        ({"subset": [group_column(GROUP), GROUP], "label": None}, {"method": "lem"}),
        ({"panel": "p"}, {"tab": "data"}),
    ],
)
def test_the_picture(store, analysis, scope, view):
    analysis = analysis.changed(**scope)
    found = run(store, analysis, view)["coordinates"]
    assert found.index.equals(analysis.names)
    expected = plotted(analysis, Picture.of(View(view), analysis))
    np.testing.assert_allclose(found, expected.coords, atol=1e-9)


@pytest.mark.parametrize("origin", [None, [COLUMN, CLASS]])
def test_the_verdict(store, analysis, origin):
    analysis = analysis.changed(panel="p")
    members = (analysis.labels == CLASS).to_numpy()
    selection = {"mask": analysis.mask_text(members), "origin": origin}
    names = run(store, analysis, {}, selection)
    found = names["verdict"]
    markers = analysis.markers(selected_group(analysis, selection))
    table = names["markers"].sort_index().drop(columns=analysis.genes.columns)
    assert list(table) == list(markers.table)
    np.testing.assert_allclose(table, markers.table, atol=1e-9)
    expected = analysis.verdict(selected_group(analysis, selection))
    assert (found.p_value, found.evidence) == (expected.p_value, expected.evidence)
    assert (found.auc is None) == (origin is None)


@pytest.mark.parametrize(
    "view", [{}, {"genes-method": "semimm", "genes-lam": 0.2, "genes-per_class": 2}]
)
def test_the_ranking(store, analysis, view):
    found = run(store, analysis, view | {"tab": "genes"})["ranking"].sort_index()
    expected = gene_ranking.ranking(analysis, ranking_options(View(view)))
    assert found["rank"].tolist() == expected["rank"].tolist()
    assert found["id"].tolist() == analysis.genes["id"].tolist()


def test_the_comparison(store, analysis):
    analysis = analysis.changed(panel="p")
    view = {"tab": "compare", "kappa": 6, "compare-to": 3, "compare-repeats": 3}
    (plan, _), by = comparison_plan(View(view), analysis), ["method", "dims", "repeat"]
    tab = Job(assessment_steps, analysis, plan=plan, repeats=3).result().rows["all"]
    found = run(store, analysis, view)["scores"]
    np.testing.assert_allclose(*(t.sort_values(by)["balanced_accuracy"] for t in (found, tab)))


def test_a_correction_that_the_subset_does_not_allow_is_left_out(store, record):
    batched = replace(record, recipe=replace(record.recipe, batch="batch"))
    for subset in (None, ["batch", "early"]):
        analysis = Analysis(batched, Scope(record.id, subset=subset), Cache())
        names = run(store, analysis, {})
        assert names["analysis"].applied_recipe.batch == (None if subset else "batch")
        np.testing.assert_allclose(
            names["coordinates"], analysis.embedding("pca").coords, atol=1e-9
        )


def test_a_class_goes_by_its_name_and_everyone_gets_no_verdict(store, analysis):
    selection = {"mask": analysis.mask_text((analysis.labels == "B").to_numpy())}
    assert "'S09'" in python_script(store, analysis, View({}), selection)
    selection["origin"] = [COLUMN, "B"]
    assert "'S09'" not in python_script(store, analysis, View({}), selection)
    assert "verdict" not in run(store, analysis, {}, {"mask": analysis.mask_text(np.arange(39))})


def test_a_panel_of_sparse_counts(store, tmp_path):
    study = small_study()
    study.X = sparse.csr_matrix(np.random.default_rng(0).poisson(2 ** (study.X - 11)).astype("f4"))
    study.write_h5ad(tmp_path / "cells.h5ad")
    record = store.load(add_files(store, tmp_path / "cells.h5ad", None))
    panels = {"p": Panel("some", list(range(60)), [])}
    record = replace(record, recipe=replace(record.recipe, standardise=True), panels=panels)
    analysis = Analysis(record, Scope(record.id, panel="p", metric="correlation"), Cache())
    assert sparse.issparse(analysis.prepared.values)
    found = run(store, analysis, {})["coordinates"]
    np.testing.assert_allclose(found, analysis.embedding("pca").coords, atol=1e-9)


def test_an_example_with_an_edited_label(tmp_path):
    services = Services(tmp_path)
    study = services.entry("example-khan").id
    services.close()
    services.store.edit(study, cells_change("mine", {0: "x", 1: "x", 40: "y", 41: "y"}))
    analysis = Analysis(services.store.load(study), Scope(study, "mine"), services.cache)
    found = run(services.store, analysis, {"method": "lda"})["coordinates"]
    np.testing.assert_allclose(found, analysis.embedding("lda").coords, atol=1e-9)
