"""Rough groups to start from: Ward trees, independent components and two-peaked gene modules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage

from core.groups.results import FEWEST
from core.subtypes.views import TINY, directions

RANKS = (3, 6, 12, 24, 40)
SAMPLES_PER_AXIS = 2.2
MOST_BRANCHES = 40
MOST_COMPONENTS = 24
ROTATIONS = 15
SEED_GENES, MODULE_GENES, MOST_MODULES = 400, 10, 30
# A module that shares this much with better ones is passed over.
MODULE_OVERLAP = 0.3


class Axes(NamedTuple):
    """Unit axes over the samples, strongest first, and their lengths."""

    axes: np.ndarray
    lengths: np.ndarray

    def places(self, rank: int) -> np.ndarray:
        """At one length. Weak axes count for more than their length, which shows small groups."""
        return directions(self.axes[:, :rank] * self.lengths[:rank] ** 0.5)


def principal_axes(gram: np.ndarray) -> Axes:
    means = gram.mean(axis=0)
    values, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
    values, vectors = values[::-1][: RANKS[-1]], vectors[:, ::-1][:, : RANKS[-1]]
    return Axes(np.ascontiguousarray(vectors), np.sqrt(np.maximum(values, 0)))


def along_trees(views: Sequence[Axes], ranks: Sequence[int] = RANKS) -> np.ndarray:
    """Masks, one to a row."""
    return np.array(
        [
            branch
            for view in views
            for rank in _allowed(ranks, len(view.axes))
            for branch in _branches(view.places(rank), 2 * rank + 4)
        ]
    )


def along_components(
    views: Sequence[Axes], rng: np.random.Generator, ranks: Sequence[int] = RANKS
) -> tuple[np.ndarray, int]:
    """One end of each independent component, and the number of searches for them."""
    axes = np.array([view.axes for view in views])
    ranks = [rank for rank in _allowed(ranks, axes.shape[1]) if rank <= MOST_COMPONENTS]
    sources = np.hstack([_independent(axes[:, :, :rank], rng) for rank in ranks])
    return in_two(sources)[0], 2 * len(views) * len(ranks)


def along_modules(Z: np.ndarray) -> np.ndarray:
    """Groups that a few genes make, and that the leading axes may not show."""
    unit = directions(Z.T)
    seeds = np.argsort(-in_two(Z)[1] * Z.std(axis=0) ** 0.5)[:SEED_GENES]
    size = min(MODULE_GENES, len(unit))
    modules = np.argpartition(unit[seeds] @ unit.T, -size, axis=1)[:, -size:]
    masks, clearness = in_two(Z[:, modules].mean(axis=2))
    used, kept = np.zeros(len(unit), bool), []
    for at in np.argsort(-clearness):
        if used[modules[at]].mean() < MODULE_OVERLAP:
            used[modules[at]] = True
            kept.append(at)
    return masks[kept[:MOST_MODULES]]


def in_two(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's upper side at its best cut, and how much of its variance this explains."""
    ordered, below = np.sort(columns, axis=0), np.arange(1, len(columns), dtype=columns.dtype)
    sums = np.cumsum(ordered - ordered.mean(axis=0), axis=0)[:-1]
    allowed = np.minimum(below, below[::-1]) >= FEWEST - 1
    between = sums**2 * (allowed / (below * below[::-1]))[:, None]
    cuts = ordered[between.argmax(axis=0), np.arange(columns.shape[1])]
    return (columns > cuts).T, between.max(axis=0) / (columns.var(axis=0) + TINY)


def _allowed(ranks: Sequence[int], n: int) -> list[int]:
    return [rank for rank in ranks if rank <= max(n / SAMPLES_PER_AXIS, ranks[0])]


def _branches(places: np.ndarray, most: int) -> np.ndarray:
    n = len(places)
    masks = np.eye(2 * n - 1, n, dtype=bool)
    for at, (left, right) in enumerate(linkage(places, "ward")[:, :2].astype(int), n):
        np.bitwise_or(masks[left], masks[right], out=masks[at])
    return masks[-min(most, MOST_BRANCHES, n // 2) : -1]


def _independent(axes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """FastICA of each view, twice: skew finds a small group, and tanh an even split."""
    views, n, rank = axes.shape
    white = axes * np.float32(n**0.5)
    rotations = np.linalg.qr(rng.standard_normal((2, views, rank, rank), np.float32))[0]
    for _ in range(ROTATIONS):
        skewed, even = white @ rotations
        bent = np.tanh(even)
        steps = white.mT @ np.array([skewed * skewed, bent]) / n
        steps[1] -= rotations[1] * (1 - bent * bent).mean(axis=1, keepdims=True)
        left, _, right = np.linalg.svd(steps)
        rotations = left @ right
    return np.hstack(list((white @ rotations).reshape(-1, n, rank)))
