import base64
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial import Delaunay
from sklearn.decomposition import PCA

import core
from core.analysis.analysis import Analysis, Scope
from core.analysis.columns import ALL_GROUPS, group_column
from core.analysis.loadings import leading_genes, loadings_table
from core.analysis.masks import pack_mask, unpack_mask
from core.analysis.record import Group, Panel, Record
from dashboard.results.picture import Picture, draw, layers
from dashboard.storage.cache import Cache
from tests.browser.studies import blobs


def analysis(study=None, scope=None, cache=None, **decisions):
    record = replace(Record.of(blobs() if study is None else study, "Blobs"), **decisions)
    return Analysis(record, scope or Scope(label="class"), cache or Cache())


def test_a_subset_is_prepared_and_embedded_on_its_own():
    study = blobs()
    part = analysis(study, Scope(subset=["class", "B"]), excluded=["S1"])
    alone = study[4::3].copy()
    geometry = core.Geometry(core.prepare(alone, part.record.recipe).embedding_input)
    assert part.names.tolist() == alone.obs_names.tolist()
    np.testing.assert_allclose(part.embedding("pca").coords, core.embed(geometry, "pca", 6).coords)


def test_a_class_keeps_its_colour_in_a_subset():
    whole = analysis()
    picture = Picture(colour="class")
    (only,) = layers(whole.changed(subset=["class", "C"]), picture)
    assert only.style == layers(whole, picture)[2].style != layers(whole, picture)[0].style


@pytest.mark.parametrize("name", ["early", "zebra", "rest", "007"])
def test_a_group_keeps_its_colour_under_any_name_and_among_the_others(name):
    def looks(first, column):
        groups = [Group(first, ["S0", "S1"]), Group("middle", ["S2", "S3", "S4"])]
        drawn = layers(analysis(groups=groups), Picture(colour=column))
        return {len(layer.rows): layer.style for layer in drawn}

    before = looks("aardvark", ALL_GROUPS)
    assert len({style.colour for style in before.values()}) == 3
    assert looks(name, ALL_GROUPS) == before
    assert looks(name, group_column(name)) == {2: before[2], 58: before[55]}
    assert looks(name, group_column("middle")) == {3: before[3], 57: before[55]}


def test_edited_labels_change_only_what_reads_labels():
    cache, relabelled = Cache(), blobs()
    relabelled.obs["class"] = np.repeat(["A", "B", "C"], 20)
    first, second = analysis(cache=cache), analysis(relabelled, cache=cache)
    assert first.embedding("isomap") is second.embedding("isomap")
    assert not np.allclose(first.embedding("lda").coords, second.embedding("lda").coords)


def test_groups_become_label_columns_that_are_marked_as_drawn():
    groups = [Group("wide", ["S0", "S1", "S2"]), Group("inner", ["S1"], drawn=False)]
    both = analysis(scope=Scope(label=ALL_GROUPS), groups=groups)
    assert both.labels.tolist()[:4] == ["rest of wide", "inner", "rest of wide", "rest"]
    assert both.label_is_drawn
    assert not both.changed(label=group_column("inner")).label_is_drawn


def test_samples_that_chose_the_genes_are_drawn_hollow():
    panels = {"top": Panel("two genes", [0, 5], ["S0", "S3"])}
    chosen = analysis(scope=Scope(panel="top"), panels=panels)
    assert chosen.geometry.X.shape == (60, 2)
    (trace,) = draw(chosen, Picture(), chosen.embedding("pca"))["data"]
    samples = np.frombuffer(base64.b64decode(trace["customdata"]["bdata"]), np.int32)
    assert samples[np.array(trace["marker"]["symbol"]) == "circle-open"].tolist() == [0, 3]


@pytest.mark.parametrize("dims", [2, 3])
def test_an_ellipse_holds_about_95_percent_of_a_gaussian_class(dims):
    one = analysis(blobs(n=2000, genes=6, classes=("A",)))
    picture = Picture(dims=dims, colour="class", overlays=("ellipses",))
    ellipse, points = (
        np.column_stack([np.frombuffer(base64.b64decode(trace[x]["bdata"]), "f4") for x in "xy"])
        for trace in draw(one, picture, one.embedding("pca"))["data"]
    )
    assert (Delaunay(ellipse).find_simplex(points) >= 0).mean() == pytest.approx(0.95, abs=0.015)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.booleans(), min_size=1, max_size=70))
def test_masks_survive_the_trip_to_the_browser(bits):
    assert unpack_mask(pack_mask(np.flatnonzero(bits), len(bits)), len(bits)).tolist() == bits


def test_loadings_name_the_genes_behind_an_axis():
    study = blobs(shift=0)
    study.X[:, 17] += np.linspace(-5, 5, 60)
    shown = analysis(study, recipe=core.Recipe(variable_genes=10))
    assert leading_genes(shown, [1]).startswith("Genes that shape each axis most. PC 1: G17, ")
    table = loadings_table(shown).set_index("id")
    expected = PCA(1).fit(study[:, table.index].X).components_[0]
    np.testing.assert_allclose(table["PC 1"].abs(), np.abs(expected), atol=1e-5)


def test_a_gene_of_a_sparse_study_reads_as_its_dense_column():
    study = blobs(genes=150)
    study.X = sparse.csr_matrix(np.random.default_rng(0).poisson(0.3, study.shape))
    shown = analysis(study)
    assert sparse.issparse(shown.prepared.values)
    columns = [shown.gene_values(gene) for gene in range(150)]
    np.testing.assert_array_equal(np.transpose(columns), shown.prepared.values.toarray())
