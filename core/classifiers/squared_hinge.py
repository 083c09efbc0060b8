"""Linear SVMs under the squared hinge loss, on few axes and for all classes at once.

The method is Newton's. Each step is a ridge regression on the samples inside the margin, and the
search ends, at the exact solution, when a step leaves those samples the same.
"""

from collections.abc import Callable

import numpy as np

MOST_STEPS, MOST_HALVINGS = 100, 30
# Keeps the system solvable while no sample is inside the margin. The offset has no other penalty.
OFFSET_RIDGE = 1e-9
MOST_JOINT_AXES = 24

# From classes x samples masks, to each class's inner products of the axes over its samples.
Systems = Callable[[np.ndarray], np.ndarray]


class SquaredHinge:
    """Minimises ½|w|² + C Σ max(0, 1 − y (x·w + b))² for each row y of `signs`.

    Each solution starts from the one before, and the first from `start`: one on fewer axes.
    """

    def __init__(self, X: np.ndarray, signs: np.ndarray, start: np.ndarray | None = None) -> None:
        self.X, self.signs = np.column_stack([X, np.ones(len(X))]), signs
        self.ridge = np.append(np.ones(X.shape[1]), OFFSET_RIDGE)
        self.weights = np.zeros((len(signs), self.X.shape[1]))
        if start is not None:
            self.weights[:, [*range(start.shape[1] - 1), -1]] = start
        self.systems = (_jointly if X.shape[1] <= MOST_JOINT_AXES else _one_by_one)(self.X)

    def solve(self, C: float) -> np.ndarray:
        """A row per class: the weights w, and then the offset b."""
        ridge, left = self.ridge / (2 * C), np.arange(len(self.signs))
        signs, weights = self.signs, self.weights.copy()
        slack = self._slack(weights, signs)
        for _ in range(MOST_STEPS):
            inside = slack > 0
            target = self._regression(inside, signs, ridge)
            reached = self._slack(target, signs)
            self.weights[left] = target
            if not (going := ((reached > 0) != inside).any(axis=1)).any():
                break
            left, signs = left[going], signs[going]
            ends = weights[going], slack[going], target[going], reached[going]
            weights, slack = _descend(ridge, *ends)
        return self.weights.copy()

    def _slack(self, weights: np.ndarray, signs: np.ndarray) -> np.ndarray:
        return 1 - signs * (weights @ self.X.T)

    def _regression(self, inside: np.ndarray, signs: np.ndarray, ridge: np.ndarray) -> np.ndarray:
        systems = self.systems(inside) + np.diag(ridge)
        return np.linalg.solve(systems, ((inside * signs) @ self.X)[..., None])[..., 0]


def _jointly(X: np.ndarray) -> Systems:
    """With each sample's products of two axes, one matrix product serves every class."""
    rows, columns = np.nonzero(np.tri(X.shape[1]))
    products, places = X[:, rows] * X[:, columns], np.empty((X.shape[1],) * 2, dtype=np.intp)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return lambda inside: (inside.astype(np.float64) @ products).take(places, axis=1)


def _one_by_one(X: np.ndarray) -> Systems:
    return lambda inside: np.array([part.T @ part for part in (X[mask] for mask in inside)])


def _descend(
    ridge: np.ndarray,
    weights: np.ndarray,
    slack: np.ndarray,
    target: np.ndarray,
    reached: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The target, drawn back until it lowers the loss. Whole steps alone can circle."""
    before = _loss(ridge, weights, slack)
    worse = np.flatnonzero(_loss(ridge, target, reached) > before)
    for _ in range(MOST_HALVINGS):
        if not worse.size:
            break
        target[worse] = (target[worse] + weights[worse]) / 2
        reached[worse] = (reached[worse] + slack[worse]) / 2
        worse = worse[_loss(ridge, target[worse], reached[worse]) > before[worse]]
    return target, reached


def _loss(ridge: np.ndarray, weights: np.ndarray, slack: np.ndarray) -> np.ndarray:
    return weights**2 @ ridge + np.vecdot(np.maximum(slack, 0), slack)
