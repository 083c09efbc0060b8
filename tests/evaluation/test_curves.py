import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial import procrustes
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler, minmax_scale
from sklearn.svm import SVC

import core
from core.embeddings import fit_embedding
from core.evaluation import headline_score
from core.evaluation.c45_rules import readable_rules
from core.evaluation.curves import STANDARD_METHODS
from core.evaluation.protocol import make_protocol
from core.evaluation.scoring import Scorer
from tests.evaluation.studies import planted


@pytest.mark.parametrize("prune", [None, 0.1])
def test_the_curve_equals_one_built_from_scikit_learn(prune):
    X, labels = planted(shift=0.8)
    ours = core.accuracy_by_dimension(X, labels, ["pca"], [2, 6], repeats=3, prune=prune)
    splits = make_protocol(core.Geometry(X), labels, repeats=3).splits
    for row in ours.itertuples():
        split = splits[row.repeat]
        a, b = (X[split.train][labels[split.train] == name] for name in np.unique(labels))
        t = (a.mean(0) - b.mean(0)) / np.sqrt(a.var(0) / len(a) + b.var(0) / len(b))
        genes = np.argsort(-np.abs(t))[: 20 if prune else None]
        axes = PCA(row.dims, svd_solver="full").fit_transform(X[:, genes])
        axes = StandardScaler().fit(axes[split.train]).transform(axes)
        search = GridSearchCV(SVC(kernel="linear"), {"C": [0.1, 1, 10]}, cv=split.folds)
        search.fit(axes[split.train], labels[split.train])
        assert row.accuracy == search.score(axes[split.test], labels[split.test])
    assert 0.6 < ours["accuracy"].mean() < 0.95


@pytest.mark.parametrize("classifier", ["svm", "c45"])
def test_every_method_finds_three_planted_classes(classifier):
    X, labels = planted(90, classes=3, shift=2.5)
    table = core.accuracy_by_dimension(X, labels, STANDARD_METHODS, [2, 3], classifier, 2)
    assert len(table) == 6 * 2 * 2
    assert table.groupby("method")["accuracy"].mean().min() > 0.75
    assert table["majority"].to_numpy() == pytest.approx(1 / 3)
    assert table["all_genes"].min() > 0.9


def test_results_repeat_and_follow_the_seed_alone():
    X, labels = planted(shift=0.8)

    def run(X, methods=("lem",), **settings):
        table = core.accuracy_by_dimension(X, labels, methods, [3], prune=0.2, **settings)
        return table[table["method"] == "lem"].reset_index(drop=True)

    pd.testing.assert_frame_equal(run(X, repeats=2), run(X, ["lda", "lem"], repeats=4)[:2])
    pd.testing.assert_frame_equal(run(X, repeats=2), run(sparse.csr_array(X), repeats=2))
    assert not run(X, repeats=2).equals(run(X, repeats=2, seed=1))


def test_a_method_whose_axes_are_not_nested_is_fitted_per_dimension():
    X, labels = planted(30, shift=3)
    both = core.accuracy_by_dimension(X, labels, ["tsne"], [2, 3], repeats=1)
    alone = core.accuracy_by_dimension(X, labels, ["tsne"], [2], repeats=1)
    assert both["icd"][0] == alone["icd"][0]
    assert both["dims"].tolist() == [2, 3]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([None] * 12, "No sample has a label"),
        (["a"] * 12, "nothing to tell apart"),
        (["a"] * 11 + ["b"], "“b” cannot"),
        (list("abcdefghijkl"), "two independent samples"),
        (["a"] * 5, "5 labels for 12 samples"),
    ],
)
def test_unusable_labels_get_a_plain_reason(labels, reason):
    with pytest.raises(core.InputError, match=reason):
        core.accuracy_by_dimension(planted(12)[0], labels, ["pca"], [2])


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"methods": ["pac"]}, "no method 'pac'"),
        ({"methods": []}, "No method"),
        ({"dims": [0]}, "dimensions must be a whole number"),
        ({"classifier": "cart"}, "no classifier"),
        ({"prune": 10}, "share of genes"),
        ({"repeats": 0}, "repeats must be a whole number"),
        ({"subjects": [1, 2]}, "one entry per sample"),
        ({"subjects": ["same"] * 12}, "two independent"),
    ],
)
def test_unusable_settings_get_a_plain_reason(settings, reason):
    with pytest.raises(core.InputError, match=reason):
        core.accuracy_by_dimension(*planted(12), **settings)


@pytest.mark.parametrize("classifier", ["svm", "c45"])
@pytest.mark.parametrize(
    ("labels", "note"),
    [
        (["a"] * 10 + ["b"] * 9 + ["lone"], "“lone” cannot"),
        (["a"] * 18 + ["b"] * 2, "uneven"),
        (["a", "a", "b", "b"] + [np.nan] * 16, "Unlabelled samples (16)"),
        (["a", "a", "b", "b"], "κ is lowered to 3"),
    ],
)
def test_awkward_labels_get_a_result_and_a_note(labels, note, classifier):
    X = planted(len(labels))[0]
    table = core.accuracy_by_dimension(X, labels, classifier=classifier, repeats=2, prune=0.1)
    assert len(table) == 6 * 9 * 2
    assert np.isfinite(table.drop(columns="method").to_numpy(float)).all()
    assert note in " ".join(table.attrs["notes"])


def test_guessing_the_large_class_does_not_pass_for_skill():
    X = planted(100, shift=0)[0]
    table = core.accuracy_by_dimension(X, ["a"] * 94 + ["b"] * 6, ["pca"], [2])
    assert table["accuracy"].mean() > 0.9 < table["majority"].mean()
    assert table["balanced_accuracy"].mean() == pytest.approx(0.5, abs=0.05)


def test_a_large_study_is_subsampled_without_losing_a_rare_class():
    X, labels = planted(600, 40, shift=3)
    labels[:4] = "rare"
    table = core.accuracy_by_dimension(X, labels, ["pca"], [2], repeats=2, max_samples=60)
    assert "60 of the 600" in table.attrs["notes"][0]
    assert table["radius:rare"].notna().all()
    assert table["accuracy"].min() > 0.85


def test_a_sweep_scores_the_pictures_that_embed_draws():
    X, labels = planted()
    geometry = core.Geometry(X)
    sweep = core.kappa_sweep(geometry, "isomap", [8, 4, 500], labels=labels)
    assert sweep["kappa"].tolist() == [8, 4, 500]
    assert sweep["kappa_used"].tolist() == [8, 4, 59]
    pictures = [core.embed(geometry, "isomap", kappa=kappa).coords for kappa in (8, 4)]
    scaled = minmax_scale(pictures[0])
    assert sweep["icd"][0] == pytest.approx(
        np.linalg.norm(scaled[::2].mean(0) - scaled[1::2].mean(0))
    )
    assert sweep["stability"][1] == pytest.approx(1 - procrustes(*pictures)[2])


def test_a_sweep_shows_pieces_and_stability_without_labels():
    X = np.random.default_rng(0).normal(size=(40, 3)) + 30 * (np.arange(40) % 2)[:, None]
    sweep = core.kappa_sweep(core.Geometry(X), "isomap", [5, 25, 26, 27])
    assert sweep["pieces"].tolist() == [2, 1, 1, 1]
    assert sweep["stable"][2]
    assert sweep["icd"].isna().all()
    assert sweep["trustworthiness"].min() > 0.8
    assert not core.kappa_sweep(core.Geometry(planted(shift=0)[0]), "lle", [2, 3])["stable"].any()


def test_the_headline_is_the_curves_own_number_or_else_trustworthiness():
    X, labels = planted(shift=0.8)
    geometry = core.Geometry(X)
    for method in ("lda", "lem"):
        picture = core.embed(geometry, method, labels=labels)
        curve = core.accuracy_by_dimension(X, labels, [method], [3])
        score = headline_score(geometry, picture, labels).value
        assert score == pytest.approx(curve["balanced_accuracy"].mean())
    assert headline_score(geometry, picture, ["one class"] * 60).measure == "trustworthiness"
    lone = ["a"] * 59 + ["b"]
    fitted = fit_embedding(geometry, "lda", training_labels=lone)
    assert headline_score(geometry, fitted, lone).measure == "trustworthiness"


def test_mds_gets_the_headline_of_pca_when_samples_are_many(monkeypatch):
    monkeypatch.setattr("core.evaluation.headline.QUICK_SAMPLES", 40)
    X, labels = planted(120, shift=0.5)
    geometry = core.Geometry(X)
    pca, mds = (headline_score(geometry, core.embed(geometry, m), labels) for m in ("pca", "mds"))
    assert pca == mds


def test_the_rules_users_read_are_the_rules_that_are_scored():
    X, labels = planted(90, classes=3, shift=1.3)
    geometry = core.Geometry(X)
    protocol = make_protocol(geometry, labels)
    rules = readable_rules(Scorer(protocol, [3]), "pca", 10)
    scored = core.accuracy_by_dimension(X, labels, ["pca"], [3], "c45", repeats=1)
    assert rules.accuracy == scored["accuracy"][0]
    test = protocol.splits[0].test
    left = pd.DataFrame(core.embed(geometry, "pca").coords[test], columns=["PC1", "PC2", "PC3"])
    assert len(rules.table) > 2
    for rule in rules.table[:-1].itertuples():
        fits = left.eval(rule.condition.replace("PC ", "PC").replace("≤", "<=").replace("−", "-"))
        assert fits.sum() == rule.test
        left = left[~fits]
