"""LDA and MMP: their definitions, and pictures that show no more than labels can predict."""

import numpy as np
import pytest
from scipy import linalg
from scipy.stats import f_oneway
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import kneighbors_graph

from benchmarks.common import axis_agreement
from core import Geometry, InputError, embed
from core.embeddings import fit_embedding, mmp
from core.embeddings.crossfit import picture_folds
from core.samples.labels import encode_labels
from tests.embeddings.shapes import study

both_methods = pytest.mark.parametrize("method", ["lda", "mmp"])


def separation(coords, labels):
    """How well the classes can be read off a picture."""
    return cross_val_score(LinearDiscriminantAnalysis(), coords, labels, cv=3).mean()


def test_lda_is_the_textbook_one_when_samples_are_ample():
    X, labels = study(300, genes=8)
    ours = fit_embedding(Geometry(X), "lda", 2, training_labels=labels).coords
    theirs = LinearDiscriminantAnalysis().fit(X, labels).transform(X)
    assert axis_agreement(ours, theirs).min() > 0.999999


@pytest.mark.parametrize("labelled", [30, 60])
def test_lda_shrinks_as_ledoit_and_wolf_do_in_the_samples_span(labelled):
    X, labels = study(60, genes=200)
    left, sizes, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    span = (left * sizes)[:, :-1]
    known, classes = span[:labelled], labels[:labelled]
    residuals = known - np.array([known[classes == name].mean(axis=0) for name in classes])
    share = ledoit_wolf_shrinkage(residuals, assume_centered=True)
    weight = labelled / len(set(classes))
    within = (1 - share) * residuals.T @ residuals
    within += share * np.square(residuals).sum() / 59 * np.eye(59)
    means = np.array([known[classes == name].mean(axis=0) for name in "abc"]) - known.mean(axis=0)
    theirs = span @ linalg.eigh(weight * means.T @ means, within)[1][:, :-3:-1]
    labels[labelled:] = None
    ours = fit_embedding(Geometry(X), "lda", 2, training_labels=labels).coords
    assert axis_agreement(ours, theirs).min() > 0.999999


def test_mmp_solves_its_definition_written_out():
    X, labels = study(45, genes=12)
    labels[15:] = None
    near = kneighbors_graph(X, 5).toarray()
    within, between = np.zeros((2, 45, 45))
    for i, j in np.argwhere(~np.eye(45, dtype=bool)):
        edge = near[i, j] or near[j, i]
        if labels[i] is None or labels[j] is None:
            within[i, j] = edge
        elif labels[i] == labels[j]:
            within[i, j] = 100
        else:
            between[i, j] = edge
    degrees = within.sum(axis=1)
    genes = X - np.average(X, axis=0, weights=degrees)
    gain = genes.T @ (0.5 * (np.diag(between.sum(axis=1)) - between) + 0.5 * within) @ genes
    spread = genes.T @ np.diag(degrees) @ genes
    spread += mmp.RIDGE * spread.trace() / 12 * np.eye(12)
    theirs = genes @ linalg.eigh(gain, spread)[1][:, :-5:-1]
    assert (
        axis_agreement(fit_embedding(Geometry(X), "mmp", 4, 5, labels).coords, theirs).min()
        > 0.999999
    )


@both_methods
@pytest.mark.parametrize(("n", "genes", "classes"), [(60, 500, 2), (60, 500, 6), (120, 15, 3)])
def test_noise_with_random_labels_draws_no_separation(method, n, genes, classes):
    pictures, fits, fold_effects = [], [], []
    for seed in range(8):
        geometry = Geometry(np.random.default_rng(seed).normal(size=(n, genes)))
        labels = np.arange(n) % classes
        coords = embed(geometry, method, labels=labels).coords
        pictures.append(separation(coords, labels))
        fits.append(separation(fit_embedding(geometry, method, 3, 10, labels).coords, labels))
        folds = picture_folds(geometry, encode_labels(labels, n), np.arange(n))
        for values in (coords, np.abs(coords)):
            fold_effects += list(f_oneway(*(values[folds == f] for f in set(folds))).statistic)
    assert np.mean(pictures) < 1 / classes + 0.07
    assert np.mean(fits) > 1 / classes + 0.13
    # Folds that differ in neither place nor spread give F near 1.
    assert np.mean(fold_effects) < 1.3


@both_methods
@pytest.mark.parametrize("labelled", [12, 90])
def test_real_classes_are_drawn_apart_where_pca_misses_them(method, labelled):
    rng = np.random.default_rng(0)
    truth = np.arange(90) % 3
    X = rng.normal(size=(90, 300)) + 0.9 * rng.normal(size=(3, 300))[truth]
    X += 1.2 * rng.normal(size=(90, 3)) @ rng.normal(size=(3, 300))
    labels = np.where(np.arange(90) < labelled, truth, np.nan)
    geometry = Geometry(X)
    assert separation(embed(geometry, method, 2, labels=labels).coords, truth) > 0.85
    assert separation(embed(geometry, "pca", 2).coords, truth) < 0.6


@both_methods
@pytest.mark.parametrize("noise", [0.0, 0.3, 1.0])
def test_aliquots_of_a_subject_do_not_vouch_for_one_another(method, noise):
    rng = np.random.default_rng(0)
    subjects = np.arange(30).repeat(3)
    X = rng.normal(size=(30, 600))[subjects] + noise * rng.normal(size=(90, 600))
    geometry, labels = Geometry(X), subjects % 2

    def own_side(**settings):
        axis = embed(geometry, method, labels=labels, **settings).coords[:, 0]
        return abs(np.corrcoef(axis, labels)[0, 1])

    assert own_side(subjects=subjects) < 0.5
    assert own_side() < 0.5
    # Only near-duplicates stay together when each sample is said to be a subject of its own.
    assert (own_side(subjects=np.arange(90)) > 0.8) == (noise == 1)


@both_methods
def test_two_classes_in_three_dimensions_say_that_one_axis_discriminates(method):
    X, labels = study()
    result = embed(Geometry(X), method, labels=labels == "a")
    assert result.axis_names[1:] == ("Residual PC 1", "Residual PC 2")
    assert any("Only the first axis separates" in note for note in result.notes)
    np.testing.assert_allclose(np.corrcoef(result.coords.T), np.eye(3), atol=1e-9)


@both_methods
def test_a_class_of_one_is_drawn_as_unlabelled_and_a_class_of_two_takes_part(method):
    X, labels = study()
    labels[0], labels[1:3] = "lone", "pair"
    result = embed(Geometry(X), method, 4, labels=labels)
    assert any(note.endswith("unlabelled: lone.") for note in result.notes)
    assert sum(not name.startswith("Residual") for name in result.axis_names) == 3
    labels[0] = None
    assert np.array_equal(result.coords, embed(Geometry(X), method, 4, labels=labels).coords)


@both_methods
def test_one_label_a_class_can_be_fitted_but_not_pictured(method):
    X, _ = study()
    geometry, labels = Geometry(X), ["a", "b"] + [None] * 46
    picture = embed(geometry, method, labels=labels)
    assert any("No axis separates" in note for note in picture.notes)
    assert axis_agreement(picture.coords, embed(geometry, "pca").coords).min() > 0.999999
    assert fit_embedding(geometry, method, 3, 10, labels).coords.std(axis=0).min() > 0


def test_labels_and_subjects_need_one_entry_a_sample():
    X, labels = study()
    with pytest.raises(InputError, match="47 labels for 48"):
        embed(Geometry(X), "lda", labels=labels[1:])
    with pytest.raises(InputError, match="2 subjects for 48"):
        embed(Geometry(X), "lda", labels=labels, subjects=[1, 2])
