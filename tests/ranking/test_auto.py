import numpy as np
from sklearn.linear_model import Ridge

from core import accuracy_by_gene_count, rank_genes
from core.ranking import forward_selection
from core.ranking.auto import variance_prior
from tests.ranking.studies import planted, top
from tests.shared_data import shared_study


def test_each_pick_is_the_best_addition_to_a_ridge_regression(monkeypatch):
    monkeypatch.setattr(forward_selection, "COPY_POWER", 1000)
    rng = np.random.default_rng(0)
    X, targets = rng.normal(size=(30, 12)), rng.normal(size=(30, 2))
    X = (X - X.mean(0)) / X.std(0)
    penalty = 30 * forward_selection.GENE_NOISE

    def loss(genes):
        fit = Ridge(penalty, fit_intercept=False).fit(X[:, genes], targets)
        return np.square(targets - fit.predict(X[:, genes])).sum() + penalty * np.sum(fit.coef_**2)

    expected = []
    for _ in range(6):
        expected.append(min(set(range(12)) - set(expected), key=lambda g: loss([*expected, g])))
    assert forward_selection.choose_panel(X, targets, np.ones(12), 6)[0].tolist() == expected


def test_copies_of_the_best_gene_do_not_fill_the_top():
    X, labels = planted(per_class=6)
    X[labels == "class 0", 0] += 3
    X[:, 100:130] = X[:, [0]] + np.random.default_rng(1).normal(scale=0.05, size=(60, 30))
    copies = {0, *range(100, 130)}
    assert len(top(rank_genes(X, "auto", labels), 10) & copies) == 1
    assert len(top(rank_genes(X, "fisher", labels), 10) & copies) == 10


def test_scores_fall_with_rank():
    X, labels = planted(classes=3, per_class=3)
    for given in (labels, None):
        assert rank_genes(X, "auto", given).sort_values("rank")["score"].is_monotonic_decreasing


def test_the_prior_follows_variance_but_is_flat_for_z_scores():
    deviations = np.exp(np.linspace(0, 3, 1000))
    prior = variance_prior(deviations)
    assert (np.diff(prior) >= 0).all() and prior[500] < 0.25 and prior[-1] == 1
    assert variance_prior(1 + 1e-4 * deviations).min() > 0.98


def test_enough_labels_outweigh_the_prior():
    X, labels = planted(n=100, genes=1000)
    X[:, :20] *= 0.01
    assert len(top(rank_genes(X, "auto", labels), 20) & set(range(20))) >= 18


def test_labels_outweigh_a_stronger_batch():
    X, labels = planted(genes=1000, per_class=10, shift=2.5)
    X[np.arange(60) % 4 < 2, 100:300] += 4
    assert len(top(rank_genes(X, "auto", labels), 20) & set(range(20))) >= 14
    assert not top(rank_genes(X, "auto"), 20) & set(range(20))


def test_auto_errs_less_than_semimm_on_a_development_study():
    study = shared_study("srbct-gems")
    curve = accuracy_by_gene_count(study.X, study.obs["class"], ["auto", "semimm"], [20], 2)
    errors = 1 - curve.groupby("method")["accuracy"].mean()
    assert errors["auto"] < 0.8 * errors["semimm"]
