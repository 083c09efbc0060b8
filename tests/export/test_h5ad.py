import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

import anndata
import h5py
import numpy as np
import orjson
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler

import core
from core.analysis.analysis import Analysis, Scope
from core.analysis.record import DECISIONS, Record
from core.common.errors import InputError
from dashboard.address import View
from dashboard.export import h5ad
from dashboard.storage.cache import Cache
from dashboard.storage.codec import decode, encode
from dashboard.storage.migrations import FORMAT_VERSION
from dashboard.storage.opening import read_kept, read_record
from tests.export.hostile import CLASS, COLUMN, GROUP
from tests.small_study import small_study

VIEW = {"label": COLUMN, "method": "lem", "kappa": 7, "flip": [2], "genes-method": "fisher"}
FOR_ANY_VALUES = {"variable_genes": 300, "standardise": True}
WRITTEN = COLUMN.replace("/", "_")
IN_SCANPY = """
import sys, matplotlib; matplotlib.use("agg")
import scanpy as sc
study = sc.read_h5ad(sys.argv[1])
column = study.uns["rank_genes_groups"]["params"]["groupby"]
study = study[study.obs["in_use"]].copy()
sc.pl.embedding(study, "lem", color=column, show=False)
sc.pl.pca(study, color=column, show=False)
sc.pl.pca_loadings(study, show=False)
sc.pl.rank_genes_groups(study, show=False)
sc.pl.rank_genes_groups_dotplot(
    study[study.obs["found_subtype"].notna()].copy(), key="rank_genes_groups_found_subtype",
    n_genes=2, dendrogram=True, show=False,
)
sc.pp.neighbors(study, 5, use_rep="X_pca", transformer="sklearn", method="gauss")
print(*sc.get.rank_genes_groups_df(study, "B")["names"][:30])
"""


def export(analysis, path, view, selection=None):
    *_, last = h5ad.steps(analysis, view, selection)
    # The page's worker hands its result over through the disk cache.
    h5ad.write(analysis, View(view), decode(encode(last.result)), path)
    return path


@pytest.fixture(scope="module")
def exported(analysis, tmp_path_factory):
    return export(analysis, tmp_path_factory.mktemp("out") / "analysis.h5ad", VIEW)


def test_results_lie_where_scanpy_looks_and_beside_the_right_names(analysis, exported):
    out = anndata.read_h5ad(exported)
    assert set(out.obsm) == {f"X_{m}" for m in ("pca", "lda", "mds", "isomap", "lle", "lem")}
    lem = core.embed(analysis.geometry, "lem", 6, 7).coords * [1, -1, 1, 1, 1, 1]
    np.testing.assert_allclose(out.obsm["X_lem"][:39], lem)
    assert np.isnan(out.obsm["X_lem"][39]).all() and not out.obs["in_use"].iloc[39]
    fisher = core.rank_genes(analysis.prepared.values, "fisher", analysis.labels)
    assert out.var["rank"].drop("G0101").tolist() == fisher["rank"].tolist()
    assert out.var["highly_variable"].sum() == 300
    np.testing.assert_array_equal(
        np.delete(out.layers["prepared"][:39], 100, axis=1), analysis.prepared.values
    )
    assert set(out.uns["rank_genes_groups"]["names"][CLASS][:30]) == set(out.var_names[:30])
    scores = out.uns["rank_genes_groups"]["scores"][CLASS]
    assert (np.diff(scores) <= 0).all() and scores[-1] < 0
    group = f"Group: {GROUP}".replace("/", "_")
    assert (out.obs[group] == GROUP).sum() == 14
    assert np.isnan(out.uns[f"rank_genes_groups_{group}"]["pvals"][GROUP]).all()
    assert len(out.uns[f"{WRITTEN}_colors"]) == 3


def test_loadings_give_the_coordinates_as_they_are_turned(analysis, tmp_path):
    view = {"method": "pca", "flip": [2]}
    out = anndata.read_h5ad(export(analysis, tmp_path / "turned.h5ad", view))[:39]
    embedded = out.var["highly_variable"].to_numpy()
    values = StandardScaler().fit_transform(out.layers["prepared"][:, embedded])
    projected, coords = values @ out.varm["PCs"][embedded], out.obsm["X_pca"]
    np.testing.assert_allclose(projected / projected.std(), coords / coords.std(), atol=1e-4)
    assert not np.allclose(coords, analysis.embedding("pca").coords)
    assert not out.varm["PCs"][~embedded].any()


def test_the_selection_is_a_column_that_does_not_join_the_sheet(analysis, exported, tmp_path):
    names = ["S20", "S30", "S31"]
    selection = {"mask": analysis.mask_text(analysis.names.isin(names))}
    path = export(analysis, tmp_path / "selected.h5ad", VIEW, selection)
    assert anndata.read_h5ad(path).obs.query("selected").index.tolist() == names
    assert "selected" not in read_record(path)[0].study.obs
    assert "selected" not in anndata.read_h5ad(exported).obs


@pytest.mark.skipif(not find_spec("scanpy"), reason="scanpy needs numba, which Intel Macs lack")
def test_scanpy_plots_it_and_reads_its_markers(exported):
    done = subprocess.run([sys.executable, "-c", IN_SCANPY, exported], capture_output=True)
    assert set(done.stdout.decode().split()) == {f"G{i:04}" for i in range(31, 61)}, done.stderr


@pytest.mark.parametrize("uploaded", [False, True])
def test_it_imports_again_whole(record, exported, uploaded):
    back, view = read_kept(exported.parent) if uploaded else read_record(exported)
    assert view == VIEW
    for name in ("name", "matrix_hash", *DECISIONS):
        assert getattr(back, name) == getattr(record, name), name
    pd.testing.assert_frame_equal(back.study.obs.astype(object), record.study.obs.astype(object))
    pd.testing.assert_frame_equal(back.study.var, record.study.var, check_column_type=False)


def test_values_changed_in_scanpy_are_not_prepared_twice(record, exported, tmp_path):
    changed = anndata.read_h5ad(exported)[6:, 50:].copy()
    changed.obs["leiden"] = pd.Categorical(["0", "1"] * 17)
    changed.write_h5ad(tmp_path / "changed.h5ad")
    back, _ = read_record(tmp_path / "changed.h5ad")
    assert back.recipe == replace(core.default_recipe(back.study), **FOR_ANY_VALUES)
    assert back.recipe.normalise != record.recipe.normalise
    assert [(group.name, len(group.samples)) for group in back.groups] == [(GROUP, 12)]
    panel, genes = back.panels["p"], record.study.var_names[55:125:10]
    assert (panel.title, *back.study.var_names[panel.genes]) == ("7 of twelve genes", *genes)
    assert list(back.study.obs) == [*record.study.obs, "leiden"]
    assert "has changed" in back.study.uns["reading"]["notes"][-1]


def test_a_batch_correction_outlasts_a_change_in_scanpy(exported, tmp_path):
    changed = anndata.read_h5ad(exported)[6:].copy()
    settings = changed.uns["eigenscope"]["settings"]
    changed.uns["eigenscope"]["settings"] = settings.replace('"batch":null', '"batch":"batch"')
    changed.write_h5ad(tmp_path / "changed.h5ad")
    back, _ = read_record(tmp_path / "changed.h5ad")
    assert back.recipe == replace(core.default_recipe(back.study), batch="batch", **FOR_ANY_VALUES)


@pytest.mark.parametrize(
    "change, reason",
    [({"format": FORMAT_VERSION + 1}, "newer Eigenscope"), ({"groups": 7}, "damaged")],
)
def test_newer_or_damaged_settings_are_refused(exported, tmp_path, change, reason):
    (path := tmp_path / "copy.h5ad").write_bytes(exported.read_bytes())
    with h5py.File(path, "r+") as root:
        settings = root["uns/eigenscope/settings"]
        settings[()] = orjson.dumps(orjson.loads(settings[()]) | change).decode()
    with pytest.raises(InputError, match=reason):
        read_record(path)


def test_sparse_counts_with_clashing_and_numeric_columns(tmp_path):
    study = small_study()
    counts = np.random.default_rng(0).poisson(2 ** (study.X - 11)).astype("f4")
    counts[:, 7] = 0
    study.X = sparse.csr_matrix(counts)
    study.obs = pd.DataFrame({"in_use": "mine", "dose": [1, 10] * 20}, study.obs_names)
    study.var["rank"] = np.arange(600)
    record = replace(Record.of(study, "counts"), excluded=["S03"])
    analysis = Analysis(record, Scope(record.id, "dose"), Cache())
    out = anndata.read_h5ad(path := export(analysis, tmp_path / "counts.h5ad", {}))
    kept = out.layers["prepared"][analysis.samples][:, analysis.prepared.genes]
    np.testing.assert_array_equal(
        kept.toarray(), sparse.csr_matrix(analysis.prepared.values).toarray()
    )
    assert out.uns["rank_genes_groups"]["names"].dtype.names == ("1", "10")
    back, _ = read_record(path)
    assert back.matrix_hash == record.matrix_hash
    assert back.study.obs.to_dict("list") == study.obs.to_dict("list")
    assert back.study.var.to_dict("list") == study.var.to_dict("list")


def test_a_study_without_a_sheet(tmp_path):
    record = Record.of(anndata.AnnData(small_study().X[:4]), "bare")
    path = export(Analysis(record, Scope(record.id), Cache()), tmp_path / "bare.h5ad", {})
    assert "X_pca" in anndata.read_h5ad(path).obsm
    assert read_record(path)[0].study.obs.shape == (4, 0)


def test_a_class_too_small_for_markers_does_not_stop_the_export(tmp_path):
    study = small_study()
    study.obs["one"] = pd.Categorical(["alone", *["others"] * 39])
    record = Record.of(study, "lone")
    path = export(Analysis(record, Scope(record.id, "one"), Cache()), tmp_path / "lone.h5ad", {})
    assert "rank_genes_groups" not in anndata.read_h5ad(path).uns


def test_a_file_that_would_outgrow_the_input_limit_still_imports(tmp_path, monkeypatch):
    counts = np.random.default_rng(0).poisson(0.5, (150, 4000)).astype(np.float32)
    record = Record.of(anndata.AnnData(sparse.csr_matrix(counts)), "Cells")
    analysis = Analysis(record, Scope(), Cache())
    plain = export(analysis, tmp_path / "plain.h5ad", {})
    monkeypatch.setenv("EIGENSCOPE_MAX_UPLOAD_BYTES", str(plain.stat().st_size * 0.6))
    with pytest.raises(InputError, match="the limit is"):
        read_record(plain)
    back, _ = read_record(export(analysis, tmp_path / "packed.h5ad", {}))
    assert back.matrix_hash == record.matrix_hash
