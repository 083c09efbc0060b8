"""A linear SVM for thousands of small fits, one class against the rest.

With many classes, each is a small minority. The plain hinge loss is then least with no weights at
all, unless a class lies at the picture's edge, and the winning margin is mere rounding. So past
`MOST_HINGE_CLASSES` the loss is the squared hinge, which always prefers some direction.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from core.classifiers.squared_hinge import SquaredHinge
from core.classifiers.tuning import Fold, best_setting

C_GRID = (0.1, 1.0, 10.0)
MOST_HINGE_CLASSES = 10
# On more axes than this, or with fewer samples for each, Newton's method is slower than libsvm.
MOST_NEWTON_AXES, SAMPLES_PER_AXIS = 80, 4
# A third quicker than libsvm's usual 0.001, and about one prediction in 1,000 changes.
SQUARED_TOLERANCE = 0.02
# libsvm rounds the kernel to float32, and on nearly coincident points can then circle for ever.
MOST_STEPS = 100_000


class KernelSVM:
    """One training set's binary problems, solved by libsvm for any C.

    The kernels hold inner products, train x train and test x train. `n_classes` decides the loss.
    """

    def __init__(
        self, kernel: np.ndarray, codes: np.ndarray, test_kernel: np.ndarray, n_classes: int
    ) -> None:
        self.kernel = np.ascontiguousarray(kernel, dtype=np.float64)
        self.codes, self.test_kernel, self.n_classes = codes, test_kernel, n_classes
        self.present = np.bincount(codes).nonzero()[0].tolist()
        self.hard_margins: dict[int, tuple[float, np.ndarray]] = {}

    def within(self, fold: Fold) -> "KernelSVM":
        fitted, held = fold
        columns = self.kernel.take(fitted, axis=1)
        own, across = columns.take(fitted, axis=0), columns.take(held, axis=0)
        return KernelSVM(own, self.codes[fitted], across, self.n_classes)

    def margins(self, C: float) -> np.ndarray:
        """Test samples x classes. The largest wins; a class unseen in training gets -inf."""
        margins = np.full((len(self.test_kernel), self.n_classes), -np.inf)
        squared = self.n_classes > MOST_HINGE_CLASSES
        against_rest = self._squared_hinge(C) if squared else partial(self._hinge, C)
        if len(self.present) == 1:
            margins[:, self.present[0]] = 1.0
        elif len(self.present) == 2:
            first, second = self.present
            margins[:, second] = margin = against_rest(second)
            margins[:, first] = -margin
        else:
            for code in self.present:
                margins[:, code] = against_rest(code)
        return margins

    def _hinge(self, C: float, code: int) -> np.ndarray:
        # A solution with no multiplier at its bound also solves every larger C.
        if (known := self.hard_margins.get(code)) and known[0] <= C:
            return known[1]
        margin, weights = self._fit(self.kernel, code, C=C)
        if np.abs(weights).max(initial=0.0) < C:
            self.hard_margins[code] = (C, margin)
        return margin

    def _squared_hinge(self, C: float) -> Callable[[int], np.ndarray]:
        """In the dual, that loss is a ridge on the kernel, and no bound."""
        kernel = self.kernel + np.eye(len(self.kernel)) / (2 * C)
        return lambda code: self._fit(kernel, code, C=np.inf, tol=SQUARED_TOLERANCE)[0]

    def _fit(self, kernel: np.ndarray, code: int, **settings: float) -> tuple[np.ndarray, ...]:
        """The test samples' margins for one class, and the support vectors' weights."""
        target = (self.codes == code).astype(np.float64)
        support, _, _, weights, offset, *_ = _libsvm_fit()(
            kernel, target, kernel="precomputed", max_iter=MOST_STEPS, **settings
        )
        return -(self.test_kernel.take(support, axis=1) @ weights[0] + offset[0]), weights


class AxesSVM:
    """As `KernelSVM` for many classes, and several times as quick, from the axes themselves."""

    def __init__(
        self,
        train: np.ndarray,
        codes: np.ndarray,
        test: np.ndarray,
        n_classes: int,
        start: np.ndarray | None = None,
    ) -> None:
        self.train, self.codes, self.test, self.n_classes = train, codes, test, n_classes
        self.present = np.bincount(codes).nonzero()[0]
        signs = np.where(codes == self.present[:, None], 1.0, -1.0)
        self.solver = SquaredHinge(train, signs, start)

    def within(self, fold: Fold) -> "AxesSVM":
        fitted, held = fold
        return AxesSVM(self.train[fitted], self.codes[fitted], self.train[held], self.n_classes)

    def margins(self, C: float) -> np.ndarray:
        weights = self.solver.solve(C)
        margins = np.full((len(self.test), self.n_classes), -np.inf)
        margins[:, self.present] = self.test @ weights[:, :-1].T + weights[:, -1]
        return margins


SVM = KernelSVM | AxesSVM


def nested_svms(
    train: np.ndarray, codes: np.ndarray, test: np.ndarray, n_classes: int, dims: Iterable[int]
) -> Iterator[SVM]:
    """An SVM on the first d columns for each of the ascending `dims`, sharing what they can."""
    both, size = np.vstack([train, test], dtype=np.float64), len(train)
    kernel, used, start = np.zeros((len(both), size)), 0, None
    for d in dims:
        if n_classes > MOST_HINGE_CLASSES and d <= min(MOST_NEWTON_AXES, size / SAMPLES_PER_AXIS):
            yield (svm := AxesSVM(both[:size, :d], codes, both[size:, :d], n_classes, start))
            start = svm.solver.weights
        else:
            kernel, used = kernel + both[:, used:d] @ both[:size, used:d].T, d
            yield KernelSVM(kernel[:size], codes, kernel[size:], n_classes)


def tune_c(svm: SVM, folds: Sequence[Fold], grid: Sequence[float] = C_GRID) -> float:
    """The first C of the grid with the best cross-validated accuracy on the training samples."""
    if not folds:
        return grid[len(grid) // 2]

    def predictor(fold: Fold) -> Callable[[float], np.ndarray]:
        inner = svm.within(fold)
        return lambda C: inner.margins(C).argmax(axis=1)

    return best_setting(grid, [*map(predictor, folds)], [svm.codes[held] for _, held in folds])


def predict_tuned(svm: SVM, folds: Sequence[Fold]) -> np.ndarray:
    """Class codes of the test samples, with C tuned over `folds` of the training part."""
    return svm.margins(tune_c(svm, folds)).argmax(axis=1)


@cache
def _libsvm_fit() -> Callable[..., tuple]:
    """scikit-learn's private binding, without SVC's checks. A test holds it to SVC's answers."""
    from sklearn.svm import _libsvm

    _libsvm.set_verbosity_wrap(0)
    return _libsvm.fit
