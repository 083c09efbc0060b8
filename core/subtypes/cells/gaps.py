"""Linear discriminants between sets of cells: where their borders lie, and how empty those are."""

import numpy as np
from scipy import sparse

from core.groups.results import FEWEST
from core.subtypes.views import TINY

# A gap is a stretch with under this share of the density on its sparser side.
DEPTH = 0.7
# With the two medians at 0 and 1: where a gap is sought, and each window's half-width.
MIDDLES = (0.3, 0.4, 0.5, 0.6, 0.7)
REACH = 0.2
SETTLING_ROUNDS = 3


def membership(labels: np.ndarray) -> sparse.csr_array:
    """Cells x communities, with a 1 in each row."""
    return sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))


def settled(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each cell in its likeliest community. A graph's borders are ragged where types touch."""
    scatter = points.T @ points
    for _ in range(SETTLING_ROUNDS):
        sizes, sums = np.bincount(labels), (membership(labels).T @ points).T
        centres = sums / sizes
        within = _ridged(scatter - sums @ centres.T, len(points)) / len(points)
        weights = np.linalg.solve(within, centres)
        odds = points @ weights - (centres * weights).sum(axis=0) / 2 + np.log(sizes)
        labels = np.unique(odds.argmax(axis=1), return_inverse=True)[1]
    return labels


def gap_score(first: np.ndarray, second: np.ndarray) -> float:
    """By how many standard errors the emptiest stretch between two sets of cells is a gap."""
    if min(len(first), len(second)) < FEWEST:
        return -np.inf
    inside = np.arange(len(first) + len(second)) < len(first)
    places = _held_out_places(np.vstack([first, second]), inside)
    low, high = np.median(places[~inside]), np.median(places[inside])
    if high <= low:
        return -np.inf
    offsets = (places[:, None] - low) / (high - low) - np.array([0, 1, *MIDDLES])
    weights = np.maximum(1 - (offsets / REACH) ** 2, 0)
    excess = DEPTH * weights[:, :2, None] - weights[:, None, 2:]
    return float((excess.sum(axis=0) / np.sqrt((excess**2).sum(axis=0) + TINY)).min(axis=0).max())


def _held_out_places(points: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Each cell along a ridge discriminant that was fitted without it."""
    points, contrast = points - points.mean(axis=0), inside - inside.mean()
    solved = points @ np.linalg.inv(_ridged(points.T @ points, len(points)))
    leverage = np.einsum("ij,ij->i", solved, points) + 1 / len(points)
    return (solved @ (contrast @ points) - leverage * contrast) / (1 - leverage)


def _ridged(scatter: np.ndarray, n: int) -> np.ndarray:
    """The fewer the cells, the less their covariance is trusted."""
    penalty = abs(np.median(scatter.diagonal())) * (0.1 + len(scatter) / n)
    return scatter + (penalty + 1e-9 * abs(scatter.trace()) + TINY) * np.eye(len(scatter))
