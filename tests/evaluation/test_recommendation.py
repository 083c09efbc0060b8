import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_swiss_roll

import core
from core.evaluation.curves import STANDARD_METHODS, dimension_blocks
from core.evaluation.kappa import kappa_blocks
from core.evaluation.protocol import make_protocol
from core.evaluation.recommendation import recommend
from core.evaluation.scorecard import scorecard
from core.evaluation.scores import collect
from core.evaluation.scoring import Scorer
from tests.evaluation.studies import noise, planted, rings


def recommended(X, labels, methods=STANDARD_METHODS, dims=(2, 3, 5), kappa=10, repeats=5):
    protocol = make_protocol(core.Geometry(X), labels, repeats=repeats)
    return recommend(protocol, collect(dimension_blocks(Scorer(protocol, dims), methods, kappa)))


def test_the_quoted_accuracy_is_not_inflated_but_the_winners_own_is():
    results = [recommended(*noise(seed, n=30), repeats=3) for seed in range(25)]
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.025)
    assert np.mean([result.best_seen for result in results]) > 0.57
    assert sum(result.kind == "chance" for result in results) >= 23
    assert "No embedding can be shown" in results[0].sentence


def test_a_clear_winner_is_named_with_its_kappa_and_dimension():
    result = recommended(*rings(), methods=["pca", "lda", "lem"], kappa=5)
    assert (result.kind, result.method, result.kappa, result.dims) == ("clear", "lem", 5, 2)
    assert result.sentence.startswith("Use LEM with κ = 5 in 2 dimensions")
    assert result.score > 0.95


def test_kappa_is_chosen_from_the_sweep_too():
    X, labels = rings()
    protocol = make_protocol(core.Geometry(X), labels, repeats=3)
    curves = list(dimension_blocks(Scorer(protocol, [2]), ["pca", "lem"], 100))
    sweep = list(kappa_blocks(Scorer(protocol, [2]), ["lem"], [5, 100]))
    assert recommend(protocol, collect(curves)).score < 0.8
    assert recommend(protocol, collect(curves + sweep)).kappa == 5


def test_equal_leaders_are_not_told_apart_and_mds_is_not_counted_as_a_rival_of_pca():
    result = recommended(*planted(shift=4))
    assert result.kind == "tied"
    assert "cannot be told apart" in result.sentence
    assert "mds" not in (result.method, *result.tied_with)


def test_a_modest_effect_in_a_small_study_is_a_finding():
    result = recommended(*planted(30, 40, classes=3, shift=0.8), repeats=3)
    assert 0.5 < result.score < 0.9
    assert result.kind != "chance"


def test_two_lucky_test_samples_are_not_a_finding():
    result = recommended(*planted(4, genes=20, shift=1.8), methods=["pca"], dims=[1])
    assert (result.score, result.kind) == (1, "chance")


def test_without_labels_neighbours_decide():
    X, _ = make_swiss_roll(600, random_state=0)
    result = recommended(X, None, ["pca", "isomap"], dims=[2], kappa=7)
    assert (result.kind, result.method) == ("clear", "isomap")
    assert "keeping neighbours" in result.sentence


def test_the_scorecard_knows_which_way_is_better_and_shares_ties():
    rows = pd.DataFrame(
        {
            "method": ["pca", "mds", "lem"],
            "dims": 3,
            "accuracy": [0.9, 0.9, 0.7],
            "radius:a": [0.3, 0.2, 0.1],
            "icd": 0.5,
        }
    )
    marks = scorecard(rows, 3).groupby("measure")["mark"].agg(list).to_dict()
    assert marks == {
        "accuracy": ["best", "best", "worst"],
        "radius:a": ["worst", "", "best"],
        "icd": ["", "", ""],
    }
