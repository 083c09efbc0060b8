"""The forks of a tree of cell types: first among all cells, then inside each type."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from core.subtypes.cells.components import components
from core.subtypes.cells.gaps import settled
from core.subtypes.cells.leiden import communities, neighbour_graph
from core.subtypes.cells.merging import Node, tree_of
from core.subtypes.cells.resampling import stability
from core.subtypes.divisions import Division
from core.subtypes.views import TINY

FEWEST_SEARCHED_AGAIN = 100
MOST_WEAK = 4
# A cell stays on its side even if its neighbours are not, but as little more than a guess.
LEAST_SURE = 0.51


@dataclass(frozen=True)
class Part:
    """The cells `rows`, on their own components."""

    rows: np.ndarray
    points: np.ndarray
    graph: sparse.csr_array


Fork = tuple[Part, Node]


def cell_divisions(X: Any, rng: np.random.Generator) -> Iterator[Division]:
    """The strong ones, parents first, and then a few weak ones. `X` is never made dense."""
    n = X.shape[0]
    types = [_searched(X, np.arange(n), rng)]
    has_types = types[0][1].strong
    yield from (_division(n, *fork, rng) for fork in _descend(types, strong=True))
    weak: list[Fork] = []
    for part, node in sorted(types, key=lambda fork: -len(fork[1].cells)):
        inner = [(part, node)]
        if has_types and len(node.cells) >= FEWEST_SEARCHED_AGAIN:
            inner = [_searched(X, part.rows[np.sort(node.cells)], rng)]
        yield from (_division(n, *fork, rng) for fork in _descend(inner, strong=True))
        weak += inner
    for _, fork in zip(range(MOST_WEAK), _descend(weak, strong=False), strict=False):
        yield _division(n, *fork, rng)


def _searched(X: Any, rows: np.ndarray, rng: np.random.Generator) -> Fork:
    points = components(X, rows)
    graph = neighbour_graph(points)
    labels = settled(points, communities(graph, rng))
    return Part(rows, points, graph), tree_of(points, graph, labels)


def _descend(tips: list[Fork], strong: bool) -> Iterator[Fork]:
    """Open the best fork among `tips` again and again, leaving its two sides in its place."""
    while forks := [
        (part, node)
        for part, node in tips
        if node.strong == strong and node.sides and np.isfinite(node.score)
    ]:
        part, node = max(forks, key=lambda fork: fork[1].score)
        tips[:] = [tip for tip in tips if tip[1] is not node] + [(part, s) for s in node.sides]
        yield part, node


def _division(n: int, part: Part, node: Node, rng: np.random.Generator) -> Division:
    few, many = sorted((side.cells for side in node.sides), key=len)
    sides = np.zeros((len(part.rows), 2))
    sides[few, 0] = sides[many, 1] = 1
    votes = part.graph @ sides + TINY * sides
    among, shares = np.zeros(n, bool), np.zeros(n)
    among[part.rows[node.cells]] = True
    shares[part.rows[few]] = np.maximum(votes[few, 0] / votes[few].sum(axis=1), LEAST_SURE)
    shares[part.rows[many]] = np.minimum(votes[many, 0] / votes[many].sum(axis=1), 1 - LEAST_SURE)
    return Division(among, shares, node.score, node.strong, stability(part.points, few, many, rng))
