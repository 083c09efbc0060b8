import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, LinearSVC

from core.classifiers.svm import C_GRID, KernelSVM, nested_svms, predict_tuned, tune_c
from core.classifiers.tuning import tuning_folds
from core.stats.scaling import standardised


def overlapping_classes(seed, n_classes, n=60, shift=1.5):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(2 * n) % n_classes)
    X = rng.normal(size=(2 * n, 5)) + shift * np.eye(5)[codes]
    return X[:n], codes[:n], X[n:]


def svm_on(train, codes, test, n_classes):
    [svm] = nested_svms(train, codes, test, n_classes, [train.shape[1]])
    return svm


def many_classes(seed, n_classes, width, n=150, shift=1.0):
    rng = np.random.default_rng(seed)
    codes = np.arange(2 * n) % n_classes
    X = rng.normal(size=(2 * n, width)) + shift * rng.normal(size=(n_classes, width))[codes]
    return X[:n], codes[:n], X[n:], codes[n:]


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("C", C_GRID)
def test_private_binding_gives_the_margins_of_svc(n_classes, C, capfd):
    train, codes, test = overlapping_classes(0, n_classes)
    margins = svm_on(train, codes, test, n_classes).margins(C)
    assert capfd.readouterr().out == ""
    peer = OneVsRestClassifier(SVC(kernel="linear", C=C)).fit(train, codes)
    ours = margins[:, 1] if n_classes == 2 else margins
    np.testing.assert_allclose(ours, peer.decision_function(test), atol=0.02)


def test_tuning_chooses_what_grid_search_chooses():
    chosen = set()
    for seed in range(12):
        n_classes = 2 + seed % 2
        train, codes, test = overlapping_classes(seed, n_classes, n=31, shift=1 + seed / 5)
        folds = tuning_folds(codes, None, seed)
        model = OneVsRestClassifier(SVC(kernel="linear"))
        peer = GridSearchCV(model, {"estimator__C": C_GRID}, cv=folds).fit(train, codes)
        chosen.add(C := tune_c(svm := svm_on(train, codes, test, n_classes), folds))
        assert peer.best_params_ == {"estimator__C": C}
        ours = predict_tuned(svm, folds)
        assert np.array_equal(ours, peer.predict(test))
    assert len(chosen) > 1


@pytest.mark.parametrize("C", C_GRID)
@pytest.mark.parametrize("shift", [0, 1])
def test_many_classes_get_the_margins_of_linear_svc_on_any_number_of_axes(C, shift, monkeypatch):
    monkeypatch.setattr("core.classifiers.svm.SQUARED_TOLERANCE", 1e-3)
    train, codes, test, _ = many_classes(0, 12, 30, n=108, shift=shift)
    dims = [1, 3, 26, 30]
    for d, svm in zip(dims, nested_svms(train, codes, test, 12, dims), strict=True):
        own, new = train[:, :d], test[:, :d]
        # The large scale takes away liblinear's penalty on the offset.
        peer = LinearSVC(C=C, dual=False, intercept_scaling=100, tol=1e-12, max_iter=10_000)
        expected = peer.fit(own, codes).decision_function(new)
        np.testing.assert_allclose(svm.margins(C), expected, atol=0.02)
        by_kernel = KernelSVM(own @ own.T, codes, new @ own.T, 12)
        np.testing.assert_allclose(by_kernel.margins(C), expected, atol=0.02)
        assert not np.allclose(svm.margins(C / 1000), expected, atol=0.02)


def test_stopping_early_changes_hardly_any_prediction():
    train, codes, test, _ = many_classes(0, 12, 30, n=240, shift=0.5)
    exact = svm_on(train, codes, test, 12).margins(1).argmax(axis=1)
    early = KernelSVM(train @ train.T, codes, test @ train.T, 12).margins(1).argmax(axis=1)
    assert np.mean(exact == early) >= 0.99


def test_classes_in_the_middle_of_a_picture_are_not_lost_to_the_hinge():
    train, codes, test, truth = many_classes(0, 30, 3, n=210, shift=10)
    train, test = train / train.std(), test / train.std()
    ours = svm_on(train, codes, test, 30).margins(10).argmax(axis=1)
    hinge = OneVsRestClassifier(SVC(kernel="linear", C=10)).fit(train, codes).predict(test)
    assert np.mean(ours == truth) > np.mean(hinge == truth) + 0.1


@pytest.mark.parametrize("width", [2, 30, 40])
def test_many_classes_on_flat_or_repeated_axes_get_finite_margins(width):
    train, codes, test, _ = many_classes(0, 12, 1, n=120)
    for scale in (0, 1):
        svm = svm_on(np.tile(scale * train, width), codes, np.tile(test, width), 12)
        assert np.isfinite(svm.margins(10)).all()


@pytest.mark.parametrize("n_classes", [3, 12])
def test_a_class_unseen_in_training_is_never_predicted(n_classes):
    train, codes, test = overlapping_classes(1, 2)
    margins = svm_on(train, 2 * codes, test, n_classes).margins(1.0)
    assert set(margins.argmax(axis=1)) == {0, 2}


def test_standardising_reads_training_rows_only_and_leaves_flat_axes_flat():
    coords = np.column_stack([[0.0, 2.0, 100.0], [1.0, 1.0 + 1e-15, 1.0]])
    scaled = standardised(coords, np.array([0, 1]))
    np.testing.assert_allclose(scaled, [[-1, 0], [1, 0], [99, 0]])
