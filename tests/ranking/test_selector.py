import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from core import GeneSelector, rank_genes
from core.ranking import RANKINGS
from tests.ranking.studies import planted, top


@pytest.mark.parametrize("method", RANKINGS)
def test_estimator_checks_pass(method):
    results = check_estimator(GeneSelector(method, n_genes=2), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(("shift", "low", "high"), [(2, 0.95, 1), (0, 0.3, 0.68)])
def test_a_pipeline_finds_signal_and_none_in_noise(shift, low, high):
    X, labels = planted(genes=2000, shift=shift)
    pipeline = make_pipeline(GeneSelector(), SVC(kernel="linear"))
    assert low <= cross_val_score(pipeline, X, labels.astype(str)).mean() <= high


def test_minus_one_means_unlabelled_only_when_asked():
    X, labels = planted(per_class=4)
    frame = pd.DataFrame(X).add_prefix("gene")
    codes = pd.factorize(labels)[0]
    expected = {f"gene{gene}" for gene in top(rank_genes(X, "semimm", labels), 20)}
    asked = GeneSelector("semimm", unlabelled=-1).fit(frame, codes)
    assert set(asked.get_feature_names_out()) == expected
    assert set(GeneSelector("semimm").fit(frame, codes).get_feature_names_out()) != expected
    assert np.array_equal(GeneSelector("semimm").fit(X, labels).ranking_, asked.ranking_)
