import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_selection import f_classif

from core import rank_genes
from core.ranking import RANKINGS, Evidence, RankSettings, StandardGenes, genes, ranking_table
from tests.ranking.literal import literal_scores
from tests.ranking.studies import planted, top

PUBLISHED = ["t", "fisher", "laplacian", "lsdf", "semimm"]


@pytest.mark.parametrize("method", PUBLISHED)
@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    n=st.integers(15, 28),
    classes=st.integers(2, 4),
    per_class=st.sampled_from([2, 3, None]),
    lam=st.floats(0, 1),
    k=st.integers(1, 9),
    gamma=st.sampled_from([1.0, 7.5, 100.0]),
)
def test_scores_match_a_literal_reading(method, n, classes, per_class, lam, k, gamma):
    X, labels = planted(n, 12, 2 if method == "t" else classes, per_class, markers=2, seed=n)
    X = X * np.arange(1, 13) + 50
    table = rank_genes(X, method, labels, lam=lam, k=k, gamma=gamma)
    expected = literal_scores(X, method, labels, lam, k, gamma)
    np.testing.assert_allclose(table["score"], expected, rtol=1e-7, atol=1e-9)
    in_order = table.sort_values("rank")["score"]
    assert in_order.is_monotonic_decreasing == RANKINGS[method].larger_is_better


def test_fisher_is_the_anova_f_up_to_a_constant():
    X, labels = planted(classes=3)
    np.testing.assert_allclose(
        rank_genes(X, "fisher", labels)["score"] * 57 / 2, f_classif(X, labels)[0]
    )


@pytest.mark.parametrize("method", RANKINGS)
def test_planted_genes_are_found_and_only_through_their_signal(method):
    X, labels = planted(per_class=6, shift=3)
    assert len(top(rank_genes(X, method, labels), 20) & set(range(20))) >= 17
    X, labels = planted(per_class=6, shift=0)
    assert len(top(rank_genes(X, method, labels), 20) & set(range(20))) <= 5


@pytest.mark.parametrize("method", RANKINGS)
def test_unlabelled_samples_take_part_except_in_t_and_fisher(method):
    X, labels = planted(per_class=4)
    changed = X.copy()
    changed[8:] = np.random.default_rng(1).normal(size=X[8:].shape)
    same = rank_genes(X, method, labels)["rank"] == rank_genes(changed, method, labels)["rank"]
    assert same.all() == (method in ("t", "fisher"))


@pytest.mark.parametrize("method", ["t", "auto"])
def test_a_faint_class_gets_its_genes_too(method):
    X, labels = planted(n=100, classes=4, markers=30, shift=1.5)
    X[labels == "class 0", :30] += 6
    X[labels == "class 1", 30:60] += 6
    assert len(top(rank_genes(X, method, labels), 12) & set(range(60, 120))) >= 2
    assert not top(rank_genes(X, "fisher", labels), 12) & set(range(60, 120))


@pytest.mark.parametrize("method", RANKINGS)
def test_sample_order_does_not_matter(method):
    X, labels = planted(per_class=4, classes=3)
    shuffled = np.random.default_rng(0).permutation(len(X))
    first, second = rank_genes(X, method, labels), rank_genes(X[shuffled], method, labels[shuffled])
    assert (first["rank"] == second["rank"]).all()


def test_kept_parts_give_what_a_fresh_start_gives():
    X, labels = planted(per_class=4)
    kept = Evidence(StandardGenes(X), labels)
    seen = []
    for moved in [{}, {"lam": 0.1}, {"k": 9}, {"gamma": 2.0}, {"k": 9, "gamma": 2.0}]:
        table = ranking_table(kept, "semimm", RankSettings(**moved))
        assert table.equals(rank_genes(X, "semimm", labels, **moved))
        assert not any(table["rank"].equals(other) for other in seen)
        seen.append(table["rank"])


@pytest.mark.parametrize("method", RANKINGS)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_matrix])
@pytest.mark.parametrize("per_class", [5, None])
def test_large_matrix_path_agrees_with_the_small(monkeypatch, method, form, per_class):
    X, labels = planted(genes=120, classes=3, per_class=per_class)
    X[np.abs(X) < 0.3] = 0
    X[:, 60:90] = np.where(X[:, 60:90] > 0.5, X[:, 60:90], 0)
    X[:, 90:110] = np.where(X[:, 90:110] < 0.4, -np.abs(X[:, 90:110]), 0)
    X[:, 110], X[:, 111], X[3, 5] = 0, 0.1, np.nan
    expected = rank_genes(X, method, labels)
    monkeypatch.setattr(genes, "LARGE_CELLS", 100)
    monkeypatch.setattr(genes, "BLOCK_CELLS", 1000)
    monkeypatch.setattr("core.stats.scaling.BLOCK_CELLS", 1000)
    assert sparse.issparse(StandardGenes(form(X)).values) == (form is not np.asarray)
    found = rank_genes(form(X), method, labels)
    np.testing.assert_allclose(found["score"], expected["score"], rtol=2e-3, atol=1e-4)
