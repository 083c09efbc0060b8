"""Real cohorts on different arrays."""

import pandas as pd
import pytest

import core
from tests.shared_data import shared_path, shared_study


@pytest.fixture(scope="module")
def golub_study():
    study = shared_study("leukemia-golub")
    table = pd.read_csv(shared_path("platforms", "hu6800.csv"), index_col=0)
    study.var["symbol"] = table["symbol"].reindex(study.var_names)
    return study


def with_genes(slug):
    folder = shared_path("data", slug)
    files = (folder / name for name in ("expression.csv.gz", "samples.csv"))
    return core.read_study(*files, genes=folder / "genes.csv")


def test_all_and_aml_replicate_on_another_array_and_not_in_the_lung(golub_study):
    golub = core.train_classifier(golub_study, "class")
    found = core.Analysis(with_genes("leukemia-armstrong")).replication(golub)
    assert found.replicated and found.accuracy > 0.88
    lung = core.Analysis(with_genes("lung-bhattacharjee")).replication(golub)
    assert all(group.status in ("not replicated", "cannot tell") for group in lung.groups)


def test_they_replicate_the_other_way_with_no_labels_to_help(golub_study):
    first = with_genes("leukemia-armstrong")
    frozen = core.train_classifier(first, first.obs["class"].where(first.obs["class"] != "MLL"))
    unlabelled = golub_study.copy()
    unlabelled.obs = unlabelled.obs[[]]
    assert core.Analysis(unlabelled).replication(frozen).replicated


def test_a_study_is_recognised_in_its_other_version():
    frozen = core.train_classifier(shared_study("leukemia-armstrong"), "class")
    twins = core.Analysis(shared_study("leukemia2-gems")).replication(frozen).shared_samples
    # The other five are corrupt in that version.
    assert len(twins) == 67 and (twins == twins.index).all()
