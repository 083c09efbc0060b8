import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.svm import SVC

from core import InputError, accuracy_by_gene_count, rank_genes
from core.ranking import RANKINGS, beats_guessing, curve, smallest_panels, trials
from tests.ranking.studies import planted, top


@pytest.fixture
def drawn(monkeypatch):
    """The trials that a curve draws."""
    seen, draw = [], trials.draw_trial
    monkeypatch.setattr(trials, "draw_trial", lambda *a: seen.append(draw(*a)) or seen[-1])
    return seen


@pytest.mark.parametrize("protocol", ["paper", "revealed"])
@pytest.mark.parametrize("classes", [2, 3])
def test_every_metric_matches_scikit_learn(drawn, protocol, classes):
    X, labels = planted(classes=classes, shift=0.8)
    found = accuracy_by_gene_count(X, labels, ["lsdf"], [5, 30], 4, repeats=1, protocol=protocol)
    (trial,) = drawn
    assert len(trial.revealed) == 4 * classes and len(trial.test) == 24
    assert set(trial.revealed) <= set(trial.train) and not set(trial.train) & set(trial.test)
    table = rank_genes(X, "lsdf", np.where(np.isin(range(60), trial.revealed), labels, None))
    Z = ((X - X.mean(0)) / X.std(0))[:, list(top(table, 30))]
    train, names = trial.train if protocol == "paper" else trial.revealed, np.unique(labels)
    machines = [SVC(kernel="linear").fit(Z[train], labels[train] == name) for name in names]
    margins = np.array([machine.decision_function(Z[trial.test]) for machine in machines]).T
    truth, called = labels[trial.test], names[margins.argmax(axis=1)]
    members = truth[:, None] == names
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        members, margins > 0, average="macro", zero_division=0
    )
    expected = {
        "accuracy": 1 - metrics.hamming_loss(members, margins > 0),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "auc": metrics.roc_auc_score(members, margins),
        "plain_accuracy": metrics.accuracy_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
    }
    assert found.iloc[1][list(expected)].to_dict() == pytest.approx(expected)
    assert expected["accuracy"] < 1


def test_noise_scores_at_chance_where_a_leaky_choice_of_genes_does_not():
    honest, leaky = [], []
    for seed in range(3):
        X, labels = planted(genes=2000, shift=0, seed=seed)
        honest.append(accuracy_by_gene_count(X, labels, RANKINGS, [20], repeats=4))
        chosen = list(top(rank_genes(X, "fisher", labels), 20))
        leaky.append(accuracy_by_gene_count(X[:, chosen], labels, ["fisher"], [20], repeats=4))
    assert pd.concat(honest).groupby("method")["accuracy"].mean().max() < 0.6
    assert pd.concat(leaky)["accuracy"].mean() > 0.8


def test_rankings_see_only_the_revealed_labels(drawn, monkeypatch):
    seen, order = [], curve.gene_order

    def watched(evidence, *rest):
        seen.append(np.flatnonzero(evidence.classes.labelled).tolist())
        return order(evidence, *rest)

    monkeypatch.setattr(curve, "gene_order", watched)
    accuracy_by_gene_count(*planted(), ["auto"], [5], labelled_per_class=2, repeats=3)
    assert seen == [trial.revealed.tolist() for trial in drawn]


def aliquots(noise):
    X, labels = planted(n=30, genes=1000, shift=0)
    X = X.repeat(3, axis=0) + np.random.default_rng(1).normal(scale=noise, size=(90, 1000))
    return X, labels.repeat(3), np.arange(30).repeat(3)


def test_subjects_stay_together():
    X, labels, subjects = aliquots(noise=0.8)
    together = accuracy_by_gene_count(X, labels, ["t"], [200], subjects=subjects)
    apart = accuracy_by_gene_count(X, labels, ["t"], [200], subjects=np.arange(len(X)))
    assert together["accuracy"].mean() < 0.62 < 0.8 < apart["accuracy"].mean()


def test_near_duplicates_stay_together_unasked():
    X, labels, _ = aliquots(noise=0.05)
    found = accuracy_by_gene_count(X, labels, ["t"], [200])
    assert found["accuracy"].mean() < 0.62 and "count as 30" in str(found.attrs["notes"])


def test_ranked_genes_beat_random_ones_and_repeat_exactly():
    X, labels = planted(genes=1000)
    labels[40:] = None
    found = accuracy_by_gene_count(X, labels, ["semimm", "random"], [10], 4)
    means = found.groupby("method")["accuracy"].mean()
    assert means["semimm"] > 0.85 and means["random"] < 0.65
    assert found.equals(accuracy_by_gene_count(X, labels, ["semimm", "random"], [10], 4))
    assert not found.equals(
        accuracy_by_gene_count(X, labels, ["semimm", "random"], [10], 4, seed=1)
    )


def test_too_few_labels_get_no_accuracy():
    with pytest.raises(InputError, match="too few labels to measure accuracy"):
        accuracy_by_gene_count(*planted(per_class=4))


def test_adjustments_are_reported():
    X, labels = planted(genes=40)
    labels[0] = "lone"
    found = accuracy_by_gene_count(X, labels, ["t"], [10, 50, 60], 6, repeats=1)
    assert found["genes"].tolist() == [10, 40] and found.notna().all(axis=None)
    assert all(part in str(found.attrs["notes"]) for part in ["40 genes", "test for lone"])


def test_a_large_study_is_subsampled_with_its_rare_class(monkeypatch, drawn):
    monkeypatch.setattr(trials, "MOST_SAMPLES", 80)
    X, labels = planted(n=600, classes=3, shift=3)
    labels[30:][labels[30:] == "class 2"] = None
    found = accuracy_by_gene_count(sparse.coo_array(X), labels, ["t"], [15], repeats=1)
    assert "80 of the 600" in found.attrs["notes"][0] and "No sample" not in str(found.attrs)
    assert len(drawn[0].train) + len(drawn[0].test) == 80 and found["balanced_accuracy"][0] > 0.9


def test_the_smallest_panel_is_within_a_standard_error_of_the_best():
    values = {5: [0.6, 0.7], 10: [0.88, 0.9], 15: [0.88, 0.96], 20: [0.9, 0.9]}
    rows = [("t", genes, value) for genes, both in values.items() for value in both]
    found = smallest_panels(pd.DataFrame(rows, columns=["method", "genes", "accuracy"]))
    assert found.iloc[0].tolist() == ["t", 10, pytest.approx(0.89), 15, pytest.approx(0.92)]


def test_noise_is_not_said_to_beat_guessing():
    def verdict(shift, seed):
        X, labels = planted(shift=shift, seed=seed)
        return beats_guessing(accuracy_by_gene_count(X, labels, ["t"], [5, 20, 100]), "t")

    assert sum(verdict(0, seed) for seed in range(20)) <= 1
    assert all(verdict(1, seed) for seed in range(5))
