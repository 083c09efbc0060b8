import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from core import InputError, rank_genes
from core.ranking import RANKINGS
from tests.ranking.studies import planted, top

every_method = pytest.mark.parametrize("method", RANKINGS)


@every_method
def test_gaps_are_filled_and_flat_genes_rank_last(method):
    X, labels = planted(per_class=6, shift=3)
    X[np.random.default_rng(0).random(X.shape) < 0.1] = np.nan
    X[:, 30], X[:, 31], X[:, 32], X[0, 33] = 0.1, np.nan, 0, -np.inf
    before = X.copy()
    table = rank_genes(X, method, labels)
    assert table["rank"][[30, 31, 32]].tolist() == [298, 299, 300]
    assert np.isfinite(table).all(axis=None)
    assert len(top(table, 20) & set(range(20))) >= 15
    assert "Missing values" in str(table.attrs["notes"]) and "(3)" in str(table.attrs["notes"])
    np.testing.assert_array_equal(X, before)


@every_method
def test_ties_go_to_the_earlier_gene_and_names_may_repeat(method):
    X, labels = planted(genes=40, per_class=5)
    table = rank_genes(pd.DataFrame(np.hstack([X, X]), columns=["same"] * 80), method, labels)
    ranks = table["rank"].to_numpy()
    assert sorted(ranks) == list(range(1, 81)) and (ranks[:40] < ranks[40:]).all()


@every_method
def test_one_label_per_class_ranks_or_says_why_not(method):
    X, labels = planted(per_class=1, shift=4, markers=25)
    if method in ("t", "fisher"):
        with pytest.raises(InputError, match="one label per class"):
            rank_genes(X, method, labels)
    else:
        assert len(top(rank_genes(X, method, labels), 20) & set(range(50))) >= 18


@every_method
@pytest.mark.parametrize("labels", [None, [np.nan] * 60, ["only"] * 60])
def test_without_two_classes_only_label_free_rankings_run(method, labels):
    X, _ = planted(shift=3)
    if RANKINGS[method].labels_needed:
        with pytest.raises(InputError, match="two classes"):
            rank_genes(X, method, labels)
    else:
        assert len(top(rank_genes(X, method, labels), 10) & set(range(20))) >= 7


@pytest.mark.parametrize("method", ["t", "fisher", "lsdf", "semimm", "auto"])
def test_a_perfect_gene_is_finite_and_first(method):
    X, labels = planted(shift=1)
    X[:, 100] = labels == "class 1"
    table = rank_genes(X, method, labels)
    assert table["rank"][100] == 1 and np.isfinite(table["score"]).all()


def test_a_gene_clipped_at_its_ceiling_still_carries_information():
    X, labels = planted(classes=4)
    X[:, 100] = labels != "class 1"
    assert rank_genes(X, "semimm", labels)["nmi"][100] > 0.4


def test_k_is_lowered_visibly():
    X, labels = planted(n=4)
    assert "k was lowered from 5 to 3" in str(rank_genes(X, "semimm", labels).attrs["notes"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"method": "magic"}, "no ranking called"),
        ({"lam": 1.5}, "between 0 and 1"),
        ({"k": 0}, "at least 1"),
        ({"gamma": np.nan}, "positive"),
        ({"labels": ["a", "b"]}, "2 labels for 60"),
        ({"X": np.ones((60, 5))}, "No gene varies"),
        ({"X": np.ones(60)}, "at least 2 samples"),
        ({"X": np.full((60, 5), "x")}, "not numbers"),
    ],
)
def test_unusable_input_gets_a_reason(change, reason):
    X, labels = planted()
    with pytest.raises(InputError, match=reason):
        rank_genes(**{"X": X, "method": "semimm", "labels": labels, **change})


@every_method
@settings(max_examples=60, deadline=None, derandomize=True)
@given(data=st.data(), n=st.integers(2, 9), genes=st.integers(1, 6))
def test_any_small_study_gives_a_whole_ranking_or_a_reason(method, data, n, genes):
    cells = st.sampled_from([0.0, 1.0, 2.0, -1e6, 1e-3, np.nan])
    X = data.draw(arrays(float, (n, genes), elements=cells, fill=st.nothing()))
    labels = data.draw(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=n, max_size=n))
    try:
        table = rank_genes(X, method, labels)
    except InputError as error:
        assert "label" in str(error) or "No gene varies" in str(error)
    else:
        assert sorted(table["rank"]) == list(range(1, genes + 1))
        assert np.isfinite(table).all(axis=None)
