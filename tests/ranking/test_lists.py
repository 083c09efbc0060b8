"""A pasted list that the labels chose earns no accuracy on them; one from elsewhere does."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.svm import SVC

import core
from core.analysis.assessment import protocol_of
from core.analysis.gene_counts import curve_job
from core.analysis.panels import pasted_panel
from core.analysis.settings import RankingOptions
from core.ranking import LISTED, RECHOSEN, GeneList, list_method, recognise_list, trials
from dashboard.results.picture import Picture
from dashboard.results.scores import thumbnail_score
from tests.ranking.studies import planted
from tests.ranking.test_tab import analysis_of


def best(X, labels, method, **settings):
    return np.argsort(core.rank_genes(X, method, labels, **settings)["rank"].to_numpy())


def markers(X, labels):
    first = labels == "class 0"
    return np.argsort(-stats.ranksums(X[first], X[~first]).statistic)


def accuracy(X, labels, listed):
    curve = core.accuracy_by_gene_count(X, labels, [list_method(listed)], 1, listed=listed)
    return curve["balanced_accuracy"].mean()


SOURCES = {
    "the default table": lambda X, y: best(X, y, "auto")[:20],
    "other settings": lambda X, y: best(X, y, "semimm", lam=0.1, k=12)[:20],
    "a part of the top": lambda X, y: best(X, y, "fisher")[5:45:3],
    "with others mixed in": lambda X, y: [*best(X, y, "t")[:14], *range(6)],
    "markers of one class": lambda X, y: markers(X, y)[:20],
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("source", SOURCES)
def test_a_list_chosen_on_noise_scores_chance(source, classes):
    scores = []
    for seed in range(3):
        X, labels = planted(genes=1000, classes=classes, shift=0, seed=seed)
        listed = recognise_list(X, labels, SOURCES[source](X, labels))
        assert listed.chosen_by_labels
        scores.append([accuracy(X, labels, each) for each in (listed, GeneList(listed.genes))])
    fair, flattered = np.mean(scores, axis=0) - 1 / classes
    assert abs(fair) < 0.08 and flattered > 0.15


def test_lists_from_elsewhere_stand():
    X, labels = planted(genes=1000, shift=1.0, markers=40)
    other_cohort = planted(genes=1000, shift=1.0, markers=40, seed=1)
    listed = recognise_list(X, labels, best(*other_cohort, "t")[:20])
    assert not listed.chosen_by_labels and accuracy(X, labels, listed) > 0.9
    X, labels = planted(genes=1000, shift=0)
    chance = [recognise_list(X, labels, np.arange(20) + 20 * start) for start in range(20)]
    assert sum(listed.chosen_by_labels for listed in chance) <= 1


def test_too_few_labels_cannot_clear_a_list_and_no_labels_chose_none():
    X, labels = planted(n=10, genes=1000, shift=0)
    top = best(X, labels, "t")[:20]
    assert recognise_list(X, labels, top).chosen_by_labels
    assert not recognise_list(X, None, top).chosen_by_labels


def test_a_list_is_scored_as_scikit_learn_scores_it():
    X, labels = planted(shift=0.6)
    genes, codes = (0, 3, 12, 200), np.arange(60) % 2
    curve = core.accuracy_by_gene_count(X, labels, [LISTED], repeats=1, listed=GeneList(genes))
    trial = trials.draw_trial(codes, np.arange(60), None, np.random.default_rng([0, 0]))
    values = stats.zscore(X[:, genes])
    svm = SVC(kernel="linear").fit(values[trial.train], codes[trial.train])
    assert curve["plain_accuracy"].tolist() == [svm.score(values[trial.test], codes[trial.test])]


def embedded(analysis, panel):
    analysis.record = replace(analysis.record, panels={"p": panel})
    return analysis.changed(panel="p")


def test_the_tabs_quote_chance_for_the_tables_own_genes():
    X, labels = planted(n=80, genes=1500, shift=0)
    analysis = analysis_of(X, labels)
    pasted = " ".join(map(str, best(X, labels, "auto")[:20]))
    honest = embedded(analysis, pasted_panel(analysis, pasted))
    assert honest.chosen_on.sum() == 40 and len(honest.panel.genes) == 20
    assert thumbnail_score(honest, Picture())["value"] < 0.62
    curve = curve_job(analysis, RankingOptions(), pasted=pasted).result()
    assert LISTED not in set(curve["method"])
    assert curve[curve["method"] == RECHOSEN]["plain_accuracy"].mean() < 0.6

    # Embedded before the labels were chosen, the same list is caught once they are.
    late = embedded(analysis, pasted_panel(analysis.changed(label=None), pasted))
    assert late.changed(label=None).chosen_on is None
    assert "chosen the genes" in protocol_of(late, 1).why_unlabelled
    leaked = core.accuracy_by_dimension(late.geometry, labels, ["pca"], 3, repeats=3)
    assert leaked["accuracy"].mean() > 0.75
