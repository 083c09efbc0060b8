"""A linear SVM for thousands of small fits: libsvm on a precomputed kernel, one against all."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from core.classifiers.tuning import Fold, best_setting

C_GRID = (0.1, 1.0, 10.0)
# libsvm rounds the kernel to float32, and on nearly coincident points can then circle for ever.
MOST_STEPS = 100_000


def svm_margins(
    train_kernel: np.ndarray, codes: np.ndarray, test_kernel: np.ndarray, n_classes: int, C: float
) -> np.ndarray:
    """Test samples x classes. The largest margin wins; a class unseen in training gets -inf.

    The kernels hold inner products, train x train and test x train.
    """
    return _Machine(train_kernel, codes, test_kernel, n_classes).margins(C)


def tune_c(
    kernel: np.ndarray, codes: np.ndarray, folds: Sequence[Fold], grid: Sequence[float] = C_GRID
) -> float:
    """The first C of the grid with the best cross-validated accuracy on the training kernel."""
    if not folds:
        return grid[len(grid) // 2]
    n_classes = int(codes.max()) + 1

    def predictor(fold: Fold) -> Callable[[float], np.ndarray]:
        fitted, held = fold
        columns = kernel.take(fitted, axis=1)
        machine = _Machine(
            columns.take(fitted, axis=0), codes[fitted], columns.take(held, axis=0), n_classes
        )
        return lambda C: machine.margins(C).argmax(axis=1)

    return best_setting(grid, [*map(predictor, folds)], [codes[held] for _, held in folds])


def predict_tuned(
    train_kernel: np.ndarray,
    codes: np.ndarray,
    test_kernel: np.ndarray,
    folds: Sequence[Fold],
) -> np.ndarray:
    """Class codes of the test samples, with C tuned over `folds` of the training part."""
    C = tune_c(train_kernel, codes, folds)
    return svm_margins(train_kernel, codes, test_kernel, int(codes.max()) + 1, C).argmax(axis=1)


class _Machine:
    """One training set's binary problems, solved for any C."""

    def __init__(
        self, kernel: np.ndarray, codes: np.ndarray, test_kernel: np.ndarray, n_classes: int
    ) -> None:
        self.kernel = np.ascontiguousarray(kernel, dtype=np.float64)
        self.test_kernel = test_kernel
        self.codes = codes
        self.n_classes = n_classes
        self.present = np.bincount(codes).nonzero()[0].tolist()
        self.hard_margins: dict[int, tuple[float, np.ndarray]] = {}

    def margins(self, C: float) -> np.ndarray:
        margins = np.full((len(self.test_kernel), self.n_classes), -np.inf)
        if len(self.present) == 1:
            margins[:, self.present[0]] = 1.0
        elif len(self.present) == 2:
            first, second = self.present
            margins[:, second] = margin = self._against_rest(second, C)
            margins[:, first] = -margin
        else:
            for code in self.present:
                margins[:, code] = self._against_rest(code, C)
        return margins

    def _against_rest(self, code: int, C: float) -> np.ndarray:
        # A solution with no multiplier at its bound also solves every larger C.
        if (known := self.hard_margins.get(code)) and known[0] <= C:
            return known[1]
        target = (self.codes == code).astype(np.float64)
        support, _, _, weights, offset, *_ = _libsvm_fit()(
            self.kernel, target, kernel="precomputed", C=C, max_iter=MOST_STEPS
        )
        margin = -(self.test_kernel.take(support, axis=1) @ weights[0] + offset[0])
        if np.abs(weights).max(initial=0.0) < C:
            self.hard_margins[code] = (C, margin)
        return margin


@cache
def _libsvm_fit() -> Callable[..., tuple]:
    """scikit-learn's private binding, without SVC's checks. A test holds it to SVC's answers."""
    from sklearn.svm import _libsvm

    _libsvm.set_verbosity_wrap(0)
    return _libsvm.fit
