"""The default recipe and the quality checks on real studies and real upload files."""

import json

import numpy as np
import pytest
from scipy import sparse

from core import read_study
from core.common.errors import InputError
from core.geometry import Geometry
from core.preparation import AS_IN_FILE, Recipe, diagnose, prepare
from core.quality import assess_quality
from tests.preparation.simulated import correlation
from tests.shared_data import shared_path, shared_study

ARRAYS = (
    "all-yeoh", "colon-alon", "dlbcl-gems", "dlbcl-shipp", "leukemia-armstrong", "leukemia-golub",
    "leukemia2-gems", "lung-beer", "lung-bhattacharjee", "lung-gordon", "prostate-gems",
    "prostate-singh",
)  # fmt: skip
# What each study's source says its values are, and how its gaps should be filled.
STUDIES = dict.fromkeys(ARRAYS, ("intensities", "median")) | {
    "dlbcl-alizadeh": ("logged", "median"),
    "glioma-freije": ("logged", "median"),
    "proteomics-alzheimer-csf": ("intensities", "low"),
    "proteomics-ovarian-coscia": ("logged", "low"),
    "rnaseq-hapmap": ("counts", "median"),
    "rnaseq-mouse-influenza": ("counts", "median"),
    "singlecell-pbmc68k": ("logged", "median"),
    "srbct-gems": ("ratios", "median"),
}
CORRUPT = {"leukemia2-gems": ["S068", "S069", "S070", "S071", "S072"]}
COPIES = {"srbct-gems": [["S010", "S073"]]}


@pytest.mark.parametrize("slug", STUDIES)
def test_default_recipe_and_quality(slug):
    study = shared_study(slug)
    found, prepared = diagnose(study), prepare(study)
    assert (found.kind, found.recipe.fill) == STUDIES[slug]
    assert len(prepared.samples) == study.n_obs
    assert np.abs(prepared.values).max() < 50
    geometry = Geometry(prepared.embedding_input)
    if found.kind == "counts":
        assert correlation(geometry.principal(1)[0][:, 0], np.log(prepared.depth)) < 0.6
    extras = {"values": prepared.values, "depth": prepared.depth, "missing": prepared.missing}
    raw = Geometry(prepare(study, AS_IN_FILE).values)
    names = study.obs_names.to_numpy()
    for quality in (*map(assess_quality, (geometry, raw)), assess_quality(geometry, **extras)):
        assert names[quality.failed].tolist() == CORRUPT.get(slug, [])
        assert names[quality.duplicates].tolist() == COPIES.get(slug, [])


def test_carcinoids_pass_even_with_no_similar_tumours_beside_them():
    study = shared_study("lung-bhattacharjee")
    classes = study.obs["class"].to_numpy()
    rows = np.r_[np.flatnonzero(classes == "carcinoid")[:5], np.flatnonzero(classes == "squamous")]
    X = prepare(study[rows].copy()).values
    assert not assess_quality(Geometry(X)).failed.any()
    X[:5] = X[:5, ::-1]
    assert np.flatnonzero(assess_quality(Geometry(X)).failed).tolist() == [0, 1, 2, 3, 4]


def test_two_laboratories_with_one_population_each_are_not_corrected():
    with pytest.raises(InputError, match="batch and class cannot be told apart"):
        prepare(shared_study("rnaseq-hapmap"), Recipe(batch="batch"))


def upload_cases():
    cases = json.loads(shared_path("formats", "expected.json").read_text(encoding="utf-8"))
    return {case["case"]: case for case in cases if case["kind"] == "matrix"}


UPLOADS = {
    "counts": (
        "annotation_columns_last cr_line_ends excel_mangled_genes featurecounts r_write_table "
        "featurecounts_bam_paths htseq_folder_old r_write_table_comma salmon_merged tenx_h5_v2 "
        "sample_sheet_transposed tenx_h5_v3 tenx_mtx_geo_prefix tenx_mtx_v2 tenx_mtx_v3"
    ),
    "intensities": (
        "diann_raw_paths diann_xlsx_labels duplicate_gene_names duplicate_protein_names_bom "
        "gct12_cls_names gct12_cls_numeric gct13_numeric_row_metadata geo_gds_soft res_cls "
        "geo_series_matrix maxquant_lfq maxquant_ragged maxquant_through_r xlsx_proteome_discoverer"
    ),
    "ratios": "samples_in_rows",
    "logged": (
        "arff gct13 geo_gds_soft_2003 geo_series_matrix_unzipped h5ad_sparse matlab orange_tab "
        "r_write_csv r_write_csv2 xena"
    ),
    "z": "h5ad_dense_nan h5ad_dense_old",
    "coordinates": "cbioportal htseq_folder missing_values_leading_zeros xlsx_matrix",
}


@pytest.mark.parametrize(
    ("name", "kind"), [(name, kind) for kind, names in UPLOADS.items() for name in names.split()]
)
def test_default_recipe_of_upload_files(name, kind):
    study = read_study(shared_path("formats", upload_cases()[name]["matrix"]))
    prepared = prepare(study)
    assert diagnose(study).kind == kind
    assert sparse.issparse(prepared.values) == sparse.issparse(study.X)
    assert len(assess_quality(Geometry(prepared.embedding_input)).failed) == len(prepared.samples)
