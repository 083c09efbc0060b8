"""Trustworthiness and continuity: whether a picture keeps each sample's neighbours."""

import numpy as np

from core.geometry import Geometry

NEIGHBOURS = 10
MAX_PROBES = 250


class Neighbourhoods:
    """The order of neighbours in the genes, against which any number of pictures is scored.

    Past `MAX_PROBES` samples, only that many have their neighbourhoods checked.
    """

    def __init__(self, geometry: Geometry) -> None:
        n = geometry.n
        self.k = k = max(min(NEIGHBOURS, n // 4), 1)
        # In shuffled order, so that no tie favours a neighbour in the file, often a classmate.
        self._shuffled = np.random.default_rng(0).permutation(n)
        self._probes = np.arange(min(n, MAX_PROBES))
        self._worst = max(k * (2 * n - 3 * k - 1) / 2, 1)
        distances = geometry.distances[self._shuffled[self._probes]][:, self._shuffled]
        self._nearest, self._ranks = self._ranked(distances)

    def per_sample(self, coords: np.ndarray, dims: list[int]) -> dict[str, np.ndarray]:
        """Each measure as dims x probed samples; its mean over samples is the usual score."""
        from scipy.spatial.distance import cdist

        points = coords[self._shuffled]
        scores = np.empty((2, len(dims), self._probes.size))
        for row, d in enumerate(dims):
            nearest, ranks = self._ranked(cdist(points[self._probes, :d], points[:, :d]))
            scores[:, row] = self._score(nearest, self._ranks), self._score(self._nearest, ranks)
        return {"trustworthiness": scores[0], "continuity": scores[1]}

    def _ranked(self, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances[self._probes, self._probes] = -1
        order = distances.argsort(axis=1)
        ranks = np.empty(order.shape, dtype=np.int32)
        ranks[self._probes[:, None], order] = np.arange(order.shape[1], dtype=np.int32)
        return order[:, 1 : self.k + 1], ranks

    def _score(self, nearest: np.ndarray, ranks_elsewhere: np.ndarray) -> np.ndarray:
        excess = ranks_elsewhere[self._probes[:, None], nearest] - self.k
        return 1 - np.maximum(excess, 0).sum(axis=1) / self._worst
