import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_swiss_roll

import core
from core.common.errors import InputError
from core.evaluation.curves import STANDARD_METHODS, dimension_blocks
from core.evaluation.kappa import kappa_blocks
from core.evaluation.protocol import make_protocol
from core.evaluation.recommendation import Setting, recommend
from core.evaluation.scorecard import scorecard
from core.evaluation.scores import collect
from core.evaluation.scoring import Scorer
from dashboard.results.comparison_advice import conclusion
from tests.evaluation.studies import noise, planted, rings


def recommended(X, labels, methods=STANDARD_METHODS, dims=(2, 3, 5), kappa=10, repeats=5):
    protocol = make_protocol(core.Geometry(X), labels, repeats=repeats)
    return recommend(protocol, collect(dimension_blocks(Scorer(protocol, dims), methods, kappa)))


def test_the_quoted_accuracy_is_not_inflated_but_the_winners_own_is():
    results = [recommended(*noise(seed, n=30), repeats=3) for seed in range(25)]
    assert np.mean([result.score for result in results]) == pytest.approx(0.5, abs=0.025)
    assert np.mean([result.best_seen for result in results]) > 0.57
    assert sum(result.kind == "chance" for result in results) >= 23
    assert "No method tells these classes apart" in conclusion(results[0])
    shown = pd.DataFrame({s.method: score for s, score in r.standings.items()} for r in results)
    assert shown.mean().to_numpy() == pytest.approx(0.5, abs=0.04)
    assert shown.mean().mean() == pytest.approx(0.5, abs=0.02)


def test_a_clear_winner_is_named_with_its_kappa_and_dimension():
    result = recommended(*rings(), methods=["pca", "lda", "lem"], kappa=14)
    assert (result.kind, result.best) == ("clear", Setting("lem", 14, 5))
    assert conclusion(result).startswith("Use LEM on 5 axes with κ = 14")
    assert result.score > 0.95


def test_kappa_is_chosen_from_the_sweep_too():
    X, labels = rings()
    protocol = make_protocol(core.Geometry(X), labels, repeats=3)
    curves = list(dimension_blocks(Scorer(protocol, [2]), ["pca", "lem"], 100))
    sweep = list(kappa_blocks(Scorer(protocol, [5]), ["lem"], [5, 14]))
    assert recommend(protocol, collect(curves)).score < 0.8
    assert recommend(protocol, collect(curves + sweep)).best.kappa == 14


def test_a_graph_in_pieces_is_never_advised_however_well_it_scores():
    X, labels = rings()
    split = core.accuracy_by_dimension(X, labels, ["lem"], [2], repeats=2, kappa=5)
    assert split["pieces"].min() == 2 and split["balanced_accuracy"].mean() > 0.95
    result = recommended(X, labels, ["pca", "lem"], [2], kappa=5, repeats=2)
    assert (result.best.method, result.picture.method, result.in_pieces) == ("pca", "pca", ("lem",))
    with pytest.raises(InputError, match="in pieces"):
        recommended(X, labels, ["lem"], [2], kappa=5, repeats=2)


def test_each_method_stands_at_its_own_best_setting_and_the_picture_has_three_axes():
    X, labels = planted(90, 60, classes=6, shift=2.5)
    result = recommended(X, labels, ["pca", "isomap"], dims=[3, 5], kappa=40, repeats=3)
    plain = core.accuracy_by_dimension(X, labels, ["pca", "isomap"], [3, 5], repeats=3, kappa=40)
    means = plain.groupby(["dims", "method"])["balanced_accuracy"].mean()
    assert set(result.standings) == {Setting("pca", 0, 5), Setting("isomap", 40, 5)}
    for setting, score in result.standings.items():
        assert score == pytest.approx(means[5, setting.method], abs=0.02)
    assert list(result.standings.values()) == sorted(result.standings.values(), reverse=True)
    assert (result.picture.method, result.picture.dims) == (means[3].idxmax(), 3)


def test_equal_leaders_are_not_told_apart_and_mds_is_not_counted_as_a_rival_of_pca():
    result = recommended(*planted(shift=4))
    assert result.kind == "tied"
    assert "could be luck" in conclusion(result)
    assert "mds" not in (result.best.method, *result.tied_with)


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
    assert (result.kind, result.best.method) == ("clear", "isomap")
    assert "keeps similar samples together" in conclusion(result)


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
