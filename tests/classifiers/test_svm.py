import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from core.classifiers.svm import C_GRID, predict_tuned, svm_margins, tune_c
from core.classifiers.tuning import tuning_folds
from core.stats.scaling import standardised


def overlapping_classes(seed, n_classes, n=60, shift=1.5):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.arange(2 * n) % n_classes)
    X = rng.normal(size=(2 * n, 5)) + shift * np.eye(5)[codes]
    return X[:n], codes[:n], X[n:]


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("C", C_GRID)
def test_private_binding_gives_the_margins_of_svc(n_classes, C, capfd):
    train, codes, test = overlapping_classes(0, n_classes)
    margins = svm_margins(train @ train.T, codes, test @ train.T, n_classes, C)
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
        chosen.add(C := tune_c(train @ train.T, codes, folds))
        assert peer.best_params_ == {"estimator__C": C}
        ours = predict_tuned(train @ train.T, codes, test @ train.T, folds)
        assert np.array_equal(ours, peer.predict(test))
    assert len(chosen) > 1


def test_a_class_unseen_in_training_is_never_predicted():
    train, codes, test = overlapping_classes(1, 2)
    margins = svm_margins(train @ train.T, 2 * codes, test @ train.T, 3, 1.0)
    assert set(margins.argmax(axis=1)) == {0, 2}


def test_standardising_reads_training_rows_only_and_leaves_flat_axes_flat():
    coords = np.column_stack([[0.0, 2.0, 100.0], [1.0, 1.0 + 1e-15, 1.0]])
    scaled = standardised(coords, np.array([0, 1]))
    np.testing.assert_allclose(scaled, [[-1, 0], [1, 0], [99, 0]])
