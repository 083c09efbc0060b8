"""Labels that mean nothing must score chance. Each leaky control shows that the check can fail."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.evaluation import headline_score
from core.evaluation.curves import STANDARD_METHODS, dimension_blocks
from core.evaluation.protocol import Protocol, make_protocol
from core.evaluation.scores import collect
from core.evaluation.scoring import Scorer
from core.samples.columns import guess_subject
from core.samples.labels import Classes
from core.stats.contrasts import order_by_t
from tests.evaluation.studies import noise, planted, replicated_noise
from tests.shared_data import shared_study

METHODS = [*STANDARD_METHODS, "mmp"]
SEEDS = range(8)


def shuffled_means(methods, **settings):
    tables = []
    for seed in SEEDS:
        X, labels = planted(48, 300, shift=1.0, seed=seed)
        labels = np.random.default_rng(seed).permutation(labels)
        tables.append(core.accuracy_by_dimension(X, labels, methods, [3], repeats=3, **settings))
    return pd.concat(tables).groupby("method")[["accuracy", "icd", "silhouette"]].mean()


def at_chance(means):
    # Random halves of 32 samples have centres about 0.14 apart in three scaled axes.
    return (
        means["accuracy"].between(0.42, 0.58) & (means["icd"] < 0.2) & (means["silhouette"] < 0.04)
    )


@pytest.mark.parametrize("prune", [None, 0.1])
@pytest.mark.parametrize("classifier", ["svm", "c45"])
def test_shuffled_labels_score_chance_by_every_route(classifier, prune):
    means = shuffled_means(METHODS, classifier=classifier, prune=prune)
    assert len(means) == len(METHODS)
    assert at_chance(means).all(), means


@pytest.mark.parametrize(("method", "prune"), [("lda", None), ("pca", 0.1)])
def test_the_check_catches_a_step_that_sees_all_labels(method, prune, monkeypatch):
    monkeypatch.setattr(Protocol, "training_labels", lambda self, split: self.classes)
    [leaked] = shuffled_means([method], prune=prune).itertuples()
    assert leaked.accuracy > 0.7
    assert leaked.icd > 0.25
    assert leaked.silhouette > 0.08


@pytest.mark.parametrize("classifier", ["svm", "c45"])
def test_changing_the_test_labels_changes_no_prediction(classifier):
    X, labels = planted(shift=0.7)
    honest = make_protocol(core.Geometry(X), labels, repeats=1)
    test, codes = honest.splits[0].test, honest.classes.codes.copy()
    codes[test] = 1 - codes[test]
    flipped = replace(honest, classes=Classes(codes, honest.classes.names))
    first, second = (
        collect(dimension_blocks(Scorer(protocol, [2, 5], classifier, 0.2), METHODS, 10)).correct
        for protocol in (honest, flipped)
    )
    assert np.array_equal(first[:, test], 1 - second[:, test])


def replicated_accuracy(scatter, subjects=lambda patient: None):
    scores = []
    for seed in SEEDS:
        X, labels, patient = replicated_noise(seed, scatter)
        table = core.accuracy_by_dimension(
            X, labels, ["lda"], [2], repeats=3, subjects=subjects(patient)
        )
        scores.append(table["accuracy"].mean())
    return np.mean(scores)


def each_its_own(patient):
    return np.arange(len(patient))


def test_aliquots_of_noise_score_chance_whether_or_not_subjects_are_named():
    assert replicated_accuracy(1.0, subjects=lambda patient: patient) < 0.57
    assert replicated_accuracy(1.0) < 0.57
    assert replicated_accuracy(1.0, subjects=each_its_own) > 0.65


def test_near_duplicates_stay_together_whatever_the_subjects(monkeypatch):
    assert replicated_accuracy(0.1, subjects=each_its_own) < 0.57
    monkeypatch.setattr(core.Geometry, "near_duplicates", lambda self: np.arange(self.n))
    assert replicated_accuracy(0.1, subjects=each_its_own) > 0.65


def test_samples_that_chose_the_genes_are_never_tested():
    honest, leaky = [], []
    for seed in SEEDS:
        X, labels = noise(seed, n=60, genes=2000)
        chose = np.arange(60) < 30
        panel = core.Geometry(X[:, order_by_t(X, np.where(chose, np.arange(60) % 2, -1))[:20]])
        picture = core.embed(panel, "pca")
        honest.append(headline_score(panel, picture, labels, chose_genes=chose).value)
        leaky.append(headline_score(panel, picture, labels).value)
    assert np.mean(honest) < 0.57
    assert np.mean(leaky) > 0.65


def test_a_subject_of_a_sample_that_chose_the_genes_is_not_tested_either():
    X, labels, patient = replicated_noise(0, scatter=1.0)
    chose = np.isin(np.arange(90), [0, 3, 6, 9])
    protocol = make_protocol(core.Geometry(X), labels, subjects=patient, chose_genes=chose)
    assert min(split.test.min() for split in protocol.splits) == 12


def test_pictures_and_sweeps_that_read_labels_score_chance_on_noise():
    scores, distances = [], []
    for seed in SEEDS:
        X, labels = noise(seed)
        geometry = core.Geometry(X)
        picture = core.embed(geometry, "lda", labels=labels)
        scores.append(headline_score(geometry, picture, labels).value)
        distances.append(core.kappa_sweep(geometry, "mmp", [5], labels=labels)["icd"].mean())
    assert np.mean(scores) == pytest.approx(0.5, abs=0.06)
    assert np.mean(distances) < 0.2


def test_the_mice_of_a_real_study_are_found_and_kept_whole():
    study = shared_study("rnaseq-mouse-influenza")
    mice = study.obs[guess_subject(study.obs)]
    assert mice.name == "mouse"
    geometry = core.Geometry(core.prepare(study).embedding_input)

    def divided(subjects):
        splits = make_protocol(geometry, study.obs["class"], subjects=subjects).splits
        return sum(len(set(mice.iloc[s.train]) & set(mice.iloc[s.test])) for s in splits)

    assert divided(mice) == 0
    assert divided(None) > 20
