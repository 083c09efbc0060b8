"""Real upload files and public studies, against readings that were established independently."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from core import InputError, read_study
from core.reading import read_gene_sets
from core.samples.columns import guess_label, guess_subject
from core.samples.labels import label_text
from tests.shared_data import shared_path

FORMATS = shared_path("formats")
CASES = json.loads((FORMATS / "expected.json").read_text())


def cases(kind):
    return pytest.mark.parametrize(
        "case", [pytest.param(case, id=case["case"]) for case in CASES if case["kind"] == kind]
    )


def read(case):
    sheet = case["annotations"] and FORMATS / case["annotations"]
    return read_study(FORMATS / case["matrix"], sheet, min_samples=min(case["n_samples"] or 2, 2))


def check(study, case):
    X = study.X.toarray() if sparse.issparse(study.X) else study.X
    X = X.astype(float)

    def accepted(key):
        return [case[key], *(case["also_accept"] or {}).get(key, [])]

    assert X.shape == (case["n_samples"], case["n_features"])
    assert case["first_sample"] is None or study.obs_names[0] in accepted("first_sample")
    assert case["first_feature"] is None or study.var_names[0] in accepted("first_feature")
    first = np.nan if case["first_value"] is None else case["first_value"]
    assert X[0, 0] == pytest.approx(first, nan_ok=True)
    assert np.nansum(X) == pytest.approx(case["total"], abs=1e-6 * np.nansum(np.abs(X)))
    assert np.isnan(X).sum() == case["n_missing"]
    for column, counts in (case["annotation_counts"] or {}).items():
        assert study.obs[column].dropna().map(label_text).value_counts().to_dict() == counts
    json.dumps(study.uns["reading"], allow_nan=False)


@cases("matrix")
def test_matrix(case):
    study = read(case)
    check(study, case)
    assert sparse.issparse(study.X) == case["case"].startswith(("tenx", "h5ad_sparse"))


@pytest.mark.parametrize(
    "case",
    [pytest.param(c, id=c["case"]) for c in CASES if c["kind"] == "matrix" and c["annotations"]],
)
def test_matrix_and_sheet_dropped_together(case):
    check(read_study(FORMATS / case["case"]), case)


@cases("refuse")
def test_refusal(case):
    with pytest.raises(InputError) as refusal:
        read(case)
    for phrase in case["message_mentions"]:
        assert phrase in str(refusal.value)


@cases("gene_sets")
def test_gene_sets(case):
    sets = read_gene_sets(FORMATS / case["matrix"])
    name, genes = next(iter(sets.items()))
    assert (len(sets), name, len(genes)) == (
        case["n_sets"],
        case["first_set"],
        case["first_set_size"],
    )
    assert len(set().union(*sets.values())) == case["n_features"]


@pytest.mark.parametrize(
    "slug", sorted(p.name for p in shared_path("data").iterdir() if p.is_dir())
)
def test_study_folder_matches_pandas(slug):
    folder = shared_path("data", slug)
    study = read_study(folder)
    table = pd.read_csv(folder / "expression.csv.gz", index_col=0)
    np.testing.assert_allclose(study.X, table.to_numpy().T, rtol=1e-14)
    sheet = pd.read_csv(folder / "samples.csv", index_col=0).loc[table.columns]
    assert (
        study.obs["class"].astype(object).fillna("").tolist() == sheet["class"].fillna("").tolist()
    )
    assert guess_label(study.obs) == "class"
    assert guess_subject(study.obs) == ("mouse" if slug == "rnaseq-mouse-influenza" else None)
    assert (folder / "genes.csv").exists() == bool({"symbol", "description"} & set(study.var))
