"""Rough groups to start from: Ward trees, independent components and two-peaked gene modules."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage

from core.groups.results import FEWEST
from core.subtypes.views import TINY, directions

RANKS = (3, 6, 12, 24, 40)
SAMPLES_PER_AXIS = 2.5
MOST_BRANCHES = 20
MOST_COMPONENTS = 24
ROTATIONS = 20
SEED_GENES, MODULE_GENES, MOST_MODULES = 400, 10, 30
# A module that shares this much with better ones is passed over.
MODULE_OVERLAP = 0.3


def principal_axes(gram: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit axes over the samples, strongest first, and their lengths."""
    means = gram.mean(axis=0)
    values, vectors = np.linalg.eigh(gram - means - means[:, None] + means.mean())
    return vectors[:, ::-1][:, : RANKS[-1]], np.sqrt(np.maximum(values[::-1][: RANKS[-1]], 0))


def along_axes(
    axes: np.ndarray, lengths: np.ndarray, rng: np.random.Generator, ranks: Sequence[int] = RANKS
) -> np.ndarray:
    """Masks, one to a row."""
    found = []
    for rank in ranks:
        if rank > max(len(axes) / SAMPLES_PER_AXIS, ranks[0]):
            break
        found += _branches(axes[:, :rank] * lengths[:rank], min(2 * rank + 2, MOST_BRANCHES))
        if rank <= MOST_COMPONENTS:
            for skewed in (False, True):
                found += list(in_two(_independent(axes[:, :rank], skewed, rng))[0])
    return np.array(found)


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


def _branches(places: np.ndarray, most: int) -> list[np.ndarray]:
    masks = list(np.eye(len(places), dtype=bool))
    for left, right in linkage(directions(places), "ward")[:, :2].astype(int):
        masks.append(masks[left] | masks[right])
    return masks[-most:-1]


def _independent(axes: np.ndarray, skewed: bool, rng: np.random.Generator) -> np.ndarray:
    """FastICA. Skew finds a small group, and tanh an even split."""
    n, rank = axes.shape
    white = axes * n**0.5
    rotation = np.linalg.qr(rng.normal(size=(rank, rank)))[0]
    for _ in range(ROTATIONS):
        sources = white @ rotation
        if skewed:
            step = white.T @ sources**2 / n
        else:
            bent = np.tanh(sources)
            step = white.T @ bent / n - rotation * (1 - bent**2).mean(axis=0)
        left, _, right = np.linalg.svd(step)
        rotation = left @ right
    return white @ rotation
