"""Held-out scores after a batch correction: signal survives, and noise scores chance."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from core import Geometry, InputError, accuracy_by_gene_count, assess_group
from core.embeddings import fit_embedding
from core.evaluation.c45_rules import readable_rules
from core.evaluation.classifiers import baselines
from core.evaluation.protocol import make_protocol
from core.evaluation.scoring import Scorer
from core.groups import gap, known_class
from core.groups.spectrum import spectrum_of
from core.preparation import Recipe, prepare
from core.preparation.batches import remove_batch_effect

N = 120
BATCHES = np.arange(N) % 4
# A fifth of two batches, and four fifths of the other two.
SICK = (np.arange(N) // 4 < 6) ^ (BATCHES % 2 == 1)


def corrected(effect, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 600)) + rng.normal(size=(4, 600))[BATCHES]
    X[SICK, :40] += effect
    return remove_batch_effect(X, BATCHES)


def scores(geometry):
    """The verdict's AUC, the all-genes accuracy, and the held-out AUC of LDA and of MMP."""
    protocol = make_protocol(geometry, SICK, repeats=2)
    found = [
        known_class.recognition(geometry, SICK, np.arange(N))[0],
        baselines(protocol)["all_genes_balanced"].mean(),
    ]
    split = protocol.splits[0]
    for method in ("lda", "mmp"):
        axis = fit_embedding(geometry, method, 1, 10, protocol.training_labels(split)).coords[:, 0]
        axis = axis * np.sign(np.corrcoef(axis[split.train], SICK[split.train])[0, 1])
        found.append(roc_auc_score(SICK[split.test], axis[split.test]))
    return found


def mean_scores(effect, batches):
    return np.mean([scores(Geometry(corrected(effect, s), batches=batches)) for s in range(6)], 0)


def test_noise_scores_chance_only_if_the_batches_are_known():
    assert mean_scores(0, BATCHES) == pytest.approx(0.5, abs=0.06)
    assert (mean_scores(0, None) < 0.4).all()


def test_signal_survives_the_correction():
    known = mean_scores(1, BATCHES)
    assert (known > 0.65).all() and (known > mean_scores(1, None) + 0.1).all()


def test_shuffled_labels_score_chance():
    geometry, rng = Geometry(corrected(1, 0), batches=BATCHES), np.random.default_rng(0)
    found = [
        known_class.recognition(geometry, rng.permutation(SICK), np.arange(N)) for _ in range(20)
    ]
    areas, p_values = np.transpose(found)
    assert areas.mean() == pytest.approx(0.5, abs=0.05) and (p_values <= 0.05).sum() <= 3


def test_corrected_pairs_do_not_give_away_each_other():
    pairs, first = np.arange(N) // 2, np.arange(N) % 2 == 0
    X = remove_batch_effect(np.random.default_rng(0).normal(size=(N, 600)), pairs)
    assert known_class.recognition(Geometry(X), first, np.arange(N))[0] > 0.9
    assert known_class.recognition(Geometry(X, batches=pairs), first, np.arange(N))[1] > 0.05


def test_held_out_scores_match_scikit_learn():
    X, folds = corrected(1, 0), np.arange(N) % 5
    gram = Geometry(X).gram
    found = known_class._held_out_by_batch(gram, folds, SICK[:, None], BATCHES)[:, 0]
    train = folds != 0
    ridge = Ridge(alpha=known_class.PENALTIES[0] * gram.trace() / N)
    ridge.fit(remove_batch_effect(X[train], BATCHES[train]), SICK[train])
    assert np.allclose(found[~train], ridge.predict(X[~train]) - SICK[train].mean())


def test_the_batches_reach_a_verdict_from_the_recipe():
    names = [f"S{i}" for i in range(N)]
    sheet = pd.DataFrame({"batch": BATCHES.astype(str), "sick": SICK}, index=names)
    study = AnnData(corrected(1, 0), obs=sheet)
    assert prepare(study, Recipe()).batches is None
    prepared = prepare(study, Recipe(batch="batch"))
    geometry = Geometry(prepared.embedding_input, batches=prepared.batches)
    assert assess_group(geometry, SICK, sheet, from_sheet="sick").auc > 0.8
    assert geometry.subset([5, 2, 3]).batches.tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="per sample"):
        Geometry(prepared.embedding_input, batches=BATCHES[1:])


def test_the_verdicts_picture_does_not_fall_into_batches():
    def between_batches(batches):
        places = assess_group(Geometry(corrected(0, 0), batches=batches), SICK).projection
        return pd.Series(places).groupby(BATCHES).mean().var(ddof=0) / places.var()

    assert between_batches(BATCHES) < 0.1 and between_batches(None) > 0.5


def test_the_verdicts_ridge_views_match_scikit_learn():
    # Part of a study, so that no batch sums to zero; the last sample has no batch mate.
    X, members, batches = corrected(1, 0)[:30], SICK[:30], np.append(BATCHES[:29], 4)
    X = X - X.mean(axis=0)
    spectrum = spectrum_of(Geometry(X, batches=batches))
    found = gap.views(spectrum, members, gap.view_weights(spectrum, members))[gap.FITTED_VIEWS]
    ridge = Ridge(alpha=gap.PENALTIES[0] * np.square(X).sum() / 29)
    for held in (0, 17, 29):
        train = np.arange(30) != held
        ridge.fit(remove_batch_effect(X[train], batches[train]), members[train])
        assert found[held] == pytest.approx(X[held] @ ridge.coef_)


PAIRS, SECOND = np.arange(N) // 2, np.arange(N) % 2


def corrected_pairs(effect, seed):
    X = np.random.default_rng(seed).normal(size=(N, 400))
    X[SECOND == 1, :30] += effect
    return remove_batch_effect(X, PAIRS)


def test_halves_of_corrected_pairs_of_noise_are_not_distinct():
    def called_distinct(batches):
        noise = (np.random.default_rng(seed).normal(size=(60, 300)) for seed in range(100))
        studies = (Geometry(remove_batch_effect(X, PAIRS[:60]), batches=batches) for X in noise)
        return sum(assess_group(g, g.principal(1)[0][:, 0] > 0).distinct for g in studies)

    assert called_distinct(PAIRS[:60]) <= 4 < called_distinct(None)
    assert assess_group(Geometry(corrected_pairs(1.5, 0), batches=PAIRS), SECOND == 1).distinct


def on_axes(effect, batches, method, dims, prune, classifier="svm"):
    """Mean accuracy at each of `dims`."""
    found = []
    for seed in range(4):
        geometry = Geometry(corrected_pairs(effect, seed), batches=batches)
        scorer = Scorer(
            make_protocol(geometry, SECOND, repeats=3),
            dims,
            classifier,
            prune,
            measures=False,
            neighbours=False,
        )
        found += [scorer.block(method, 10, repeat).columns["accuracy"] for repeat in range(3)]
    return np.mean(found, axis=0)


@pytest.fixture(params=["whole", "divided"])
def pairs(request, monkeypatch):
    """Larger batches are divided by the splits. Pairs show best what that can do."""
    if request.param == "divided":
        monkeypatch.setattr("core.evaluation.protocol.SMALL_BATCH", 0)
    return PAIRS


@pytest.mark.parametrize("case", [("pca", 20, None), ("pca", 3, 0.1), ("lda", 20, None)])
def test_pairs_of_noise_score_too_high_if_the_batches_are_unknown(case):
    assert on_axes(0, None, *case) > 0.57


@pytest.mark.parametrize("classifier", ["svm", "c45"])
@pytest.mark.parametrize("prune", [None, 0.1])
@pytest.mark.parametrize("method", ["pca", "lda", "mmp"])
def test_classifiers_on_axes_score_chance_on_pairs_of_noise(pairs, method, prune, classifier):
    found = on_axes(0, pairs, method, [1, 3, 10, 40], prune, classifier)
    assert found == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("classifier", ["svm", "c45"])
@pytest.mark.parametrize("method", ["pca", "lda", "mmp"])
def test_classifiers_on_axes_keep_the_signal_in_pairs(pairs, method, classifier):
    assert (on_axes(1.5, pairs, method, [1, 3, 5], None, classifier) > 0.8).all()


def test_weak_signal_in_pairs_survives_pruning():
    assert on_axes(0.8, PAIRS, "pca", 5, 0.1) > 0.85


@pytest.mark.parametrize(("size", "whole"), [(2, True), (6, True), (30, False)])
def test_splits_keep_small_batches_whole(size, whole):
    batches = np.arange(N) // size
    protocol = make_protocol(Geometry(corrected_pairs(0, 0), batches=batches), SECOND)
    shared = [np.intersect1d(batches[s.train], batches[s.test]).size for s in protocol.splits]
    assert (not any(shared)) == whole == any("Corrected batch" in note for note in protocol.notes)


def test_a_few_small_batches_are_divided():
    geometry = Geometry(corrected_pairs(0, 0)[:18], batches=np.arange(18) // 6)
    assert np.unique(make_protocol(geometry, SECOND[:18]).units).size == 18


def test_the_rules_shown_are_the_rules_scored(pairs):
    geometry = Geometry(corrected_pairs(0.5, 0), batches=pairs)
    scorer = Scorer(make_protocol(geometry, SECOND, repeats=1), 3, "c45")
    scored = scorer.block("pca", 10, 0).columns["accuracy"][0]
    assert readable_rules(scorer, "pca", 10).accuracy == pytest.approx(scored)


def test_the_gene_count_curve_allows_for_corrected_pairs():
    def accuracy(effect, batches):
        X = corrected_pairs(effect, 0)
        curve = accuracy_by_gene_count(X, SECOND, ["auto", "t"], 30, repeats=5, batches=batches)
        return curve.groupby("method")["plain_accuracy"].mean().to_numpy()

    assert (accuracy(0, None) > 0.7).all()
    assert accuracy(0, PAIRS) == pytest.approx(0.5, abs=0.08)
    assert (accuracy(1.5, PAIRS) > 0.95).all()
    with pytest.raises(InputError, match="per sample"):
        accuracy(0, PAIRS[1:])
