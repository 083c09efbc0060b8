"""Classifiers on LDA and MMP score what the axes hold, at any number of dimensions."""

import numpy as np
import pytest

import core
from core.embeddings import fit_embedding
from core.evaluation.c45_rules import readable_rules
from core.evaluation.classifiers import c45
from core.evaluation.protocol import make_protocol
from core.evaluation.scoring import Scorer
from tests.evaluation.studies import noise, planted


def by_dimension(X, labels, method, classifier):
    table = core.accuracy_by_dimension(X, labels, [method], [3, 10, 40], classifier, repeats=4)
    return table.groupby("dims")["balanced_accuracy"].mean()


@pytest.mark.parametrize("method", ["lda", "mmp"])
def test_both_classifiers_find_the_khan_tumours(method):
    study = core.load_example("khan")
    geometry, labels = core.Geometry(core.prepare(study).embedding_input), study.obs["tumour type"]
    assert (by_dimension(geometry, labels, method, "svm") > 0.93).all()
    assert (by_dimension(geometry, labels, method, "c45") > 0.8).all()

    protocol, fitted = make_protocol(geometry, labels, repeats=4), []
    for split in protocol.splits:
        coords = fit_embedding(geometry, method, 3, 10, protocol.training_labels(split)).coords
        codes = protocol.classes.codes
        fitted.append(np.mean(c45(coords, codes[split.train], split, [3]) == codes[split.test]))
    assert np.mean(fitted) < 0.75


@pytest.mark.parametrize("method", ["lda", "mmp"])
def test_many_axes_neither_lose_signal_nor_move_noise_from_chance(method):
    assert (by_dimension(*planted(48, 300, shift=1.5), method, "svm") > 0.9).all()
    found = np.mean([by_dimension(*noise(seed), method, "svm") for seed in range(8)], axis=0)
    assert found == pytest.approx(0.5, abs=0.06)


def test_the_rules_shown_for_lda_are_the_rules_scored():
    X, labels = planted(shift=0.8)
    scorer = Scorer(make_protocol(core.Geometry(X), labels, repeats=1), 3, "c45")
    rules = readable_rules(scorer, "lda", 10)
    assert rules.accuracy == pytest.approx(scorer.block("lda", 10, 0).columns["accuracy"][0])
    assert "LD 1" in rules.table["condition"][0]
