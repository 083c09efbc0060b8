"""From communities to a tree, in which only the forks with a gap are strong.

Leiden divides any cloud of cells, so its communities are joined again until the ground between
each and its nearest relatives is thinly filled.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

from core.subtypes.cells.gaps import gap_score, membership
from core.subtypes.views import TINY

# In standard errors. Without one clear gap there are no types; with one, likely gaps count too.
LIKELY, CLEAR = 1.0, 2.5
RELATIVES = 2


@dataclass(eq=False)
class Node:
    """Some cells, by position. If it has two `sides`, `score` ranks that fork among others."""

    cells: np.ndarray
    centre: np.ndarray
    sides: tuple["Node", ...] = ()
    strong: bool = False
    score: float = 0.0

    def joined(self, other: "Node", strong: bool, score: float) -> "Node":
        cells = np.concatenate([self.cells, other.cells])
        centre = self.centre + (other.centre - self.centre) * len(other.cells) / len(cells)
        return Node(cells, centre, (self, other), strong, score)


def tree_of(points: np.ndarray, graph: sparse.csr_array, labels: np.ndarray) -> Node:
    """Join the communities `labels`, the most linked first, and then the types that are left."""
    sets = (np.flatnonzero(labels == label) for label in range(labels.max() + 1))
    nodes = [Node(cells, points[cells].mean(axis=0)) for cells in sets]
    belongs = membership(labels)
    links = (belongs.T @ graph @ belongs).toarray()

    @cache
    def gap(first: Node, second: Node) -> float:
        return gap_score(points[first.cells], points[second.cells])

    late = []
    for least in (LIKELY, CLEAR):
        while pair := next(
            ((a, b) for a, b in _relatives(nodes, links) if gap(nodes[a], nodes[b]) < least), None
        ):
            a, b = pair
            nodes[a] = nodes[a].joined(nodes[b], False, gap(nodes[a], nodes[b]))
            late += [nodes[a]] * (least == CLEAR)
            links[a] += links[b]
            links[:, a] += links[:, b]
            links = np.delete(np.delete(links, b, 0), b, 1)
            del nodes[b]
    if len(nodes) > 1:
        for node in late:
            node.strong = True
        for first, second, height, _ in linkage([node.centre for node in nodes], "average"):
            nodes.append(nodes[int(first)].joined(nodes[int(second)], True, CLEAR + height))
    return nodes[-1]


def _relatives(nodes: list[Node], links: np.ndarray) -> list[tuple[int, int]]:
    """Each community with those it is most linked to or, failing links, nearest to."""
    centres = np.array([node.centre for node in nodes])
    distances = cdist(centres, centres)
    shares = links / (links.sum(axis=1, keepdims=True) + TINY)
    shares -= 1e-9 * distances / (distances.max() + TINY)
    np.fill_diagonal(shares, -np.inf)
    best = np.argsort(-shares, axis=1, kind="stable")[:, : min(RELATIVES, len(nodes) - 1)]
    pairs = {(min(a, b), max(a, b)) for a, row in enumerate(best.tolist()) for b in row}
    return sorted(pairs, key=lambda pair: (-max(shares[pair], shares[pair[::-1]]), pair))
