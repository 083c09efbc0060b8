"""The forks of a tree of cell types: first among all cells, then inside each type."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import sparse

from core.common.threads import in_threads
from core.geometry.matrix import Matrix
from core.subtypes.cells.components import components
from core.subtypes.cells.gaps import settled
from core.subtypes.cells.leiden import communities, neighbour_graph
from core.subtypes.cells.merging import Node, tree_of
from core.subtypes.cells.resampling import resample
from core.subtypes.cells.verdicts import CellDivision, cells_to_test
from core.subtypes.cohort import Cohort
from core.subtypes.views import TINY

FEWEST_SEARCHED_AGAIN = 100
MOST_WEAK = 4
# The vote of a cell's own place, beside its neighbours'. Over half, so it stays on its side.
OWN_VOTE = 0.51


@dataclass(frozen=True)
class Part:
    """The cells `rows`, on their own components."""

    rows: np.ndarray
    points: np.ndarray
    graph: sparse.csr_array


Fork = tuple[Part, Node]


def cell_divisions(cohort: Cohort, rng: np.random.Generator) -> Iterator[CellDivision]:
    """The strong ones, parents first, and then a few weak ones. Sparse values stay sparse."""
    usable = np.flatnonzero(cohort.usable)
    # Copies would look like clusters, so one stands for all. Its number follows its values.
    _, first, copy_of = np.unique(cohort.copies[usable], return_index=True, return_inverse=True)
    stand_ins = np.arange(len(cohort.usable))
    stand_ins[usable] = usable[first][copy_of]
    for part, node in _forks(cohort.values, usable[first], rng):
        yield _division(part, node, stand_ins, rng)


def _forks(X: Matrix, rows: np.ndarray, rng: np.random.Generator) -> Iterator[Fork]:
    types = [_searched(X, rows, rng)]
    yield from _descend(types, strong=True)
    weak: list[Fork] = []
    types.sort(key=lambda fork: -len(fork[1].cells))

    def search_inside(task: tuple[Fork, np.random.Generator]) -> list[Fork]:
        (part, node), own = task
        if not FEWEST_SEARCHED_AGAIN <= len(node.cells) < len(rows):
            return [(part, node)]
        return [_searched(X, part.rows[np.sort(node.cells)], own, inner=True)]

    for inner in in_threads(search_inside, zip(types, rng.spawn(len(types)), strict=True)):
        yield from _descend(inner, strong=True)
        weak += inner
    yield from islice(_descend(weak, strong=False), MOST_WEAK)


def _searched(X: Matrix, rows: np.ndarray, rng: np.random.Generator, inner: bool = False) -> Fork:
    points = components(X, rows, inner)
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


def _division(
    part: Part, node: Node, stand_ins: np.ndarray, rng: np.random.Generator
) -> CellDivision:
    n = len(stand_ins)
    few, many = sorted((side.cells for side in node.sides), key=len)
    cells = np.r_[few, many]
    rows, points, members = part.rows[cells], part.points[cells], np.arange(len(cells)) < len(few)
    sides = np.zeros((len(part.rows), 2))
    sides[few, 0] = sides[many, 1] = 1
    votes = (part.graph @ sides + TINY * sides)[cells]
    near = votes[:, 0] / votes.sum(axis=1)
    stability, again = resample(points, members, rng)
    among, shares, resampled = np.zeros(n, bool), np.zeros(n), np.zeros((len(again), n), bool)
    among[rows], resampled[:, rows] = True, again
    shares[rows] = OWN_VOTE * members + (1 - OWN_VOTE) * near
    tested = np.sort(rows[cells_to_test(points, members, rng)])
    among, shares, resampled = (each[..., stand_ins] for each in (among, shares, resampled))
    return CellDivision(among, shares, node.score, node.strong, stability, resampled, tested=tested)
