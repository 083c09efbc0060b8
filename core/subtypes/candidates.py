"""Rough groups to start from: branches of Ward trees, and ends of independent components."""

import numpy as np
from scipy.cluster.hierarchy import linkage

from core.subtypes.views import TINY

RANKS = (3, 6, 12, 24, 40)
SAMPLES_PER_AXIS = 2.5
MOST_BRANCHES = 20
MOST_COMPONENTS = 24
ROTATIONS = 25


def principal_axes(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit axes over the samples, strongest first, and their lengths."""
    values, vectors = np.linalg.eigh(Z @ Z.T)
    return vectors[:, ::-1][:, : RANKS[-1]], np.sqrt(np.maximum(values[::-1][: RANKS[-1]], 0))


def candidates(axes: np.ndarray, lengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Masks, one to a row."""
    found = []
    for rank in RANKS:
        if rank > max(len(axes) / SAMPLES_PER_AXIS, RANKS[0]):
            break
        found += _branches(axes[:, :rank] * lengths[:rank], min(2 * rank + 2, MOST_BRANCHES))
        if rank <= MOST_COMPONENTS:
            for skewed in (False, True):
                found += map(_in_two, _independent(axes[:, :rank], skewed, rng).T)
    return np.array(found)


def directions(places: np.ndarray) -> np.ndarray:
    return places / (np.linalg.norm(places, axis=1, keepdims=True) + TINY)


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


def _in_two(values: np.ndarray) -> np.ndarray:
    """The cut that leaves the least variance within the two sides."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    sums = np.cumsum(ordered - ordered.mean())[:-1]
    return values > ordered[np.argmax(sums**2 / (below * below[::-1]))]
