"""Growing the tree of a bulk study, best split first, and listing its best groups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division, Part, overlaps

SMALLEST_PART = 12
MOST_SPLITS, MOST_GROUPS = 20, 12
# The tree has at least so many splits if it can, and so many beyond the strong ones.
FEWEST_SPLITS, SPARE_SPLITS = 6, 2
SAME_GROUP = 0.6
STRONG = -0.25


class Tree:
    """Iterate for the splits, a parent before its children, and then ask for `groups`."""

    def __init__(self, cohort: Cohort, independent: np.ndarray, rng: np.random.Generator) -> None:
        self.cohort, self.independent, self.rng = cohort, independent, rng
        self._seen: list[tuple[Part, Division]] = []

    def __iter__(self) -> Iterator[Division]:
        waiting, strong = self._best(self.cohort.usable), 0
        for done in range(1, MOST_SPLITS + 1):
            if not waiting:
                return
            waiting.sort(key=lambda pair: pair[1].score)
            part, best = waiting.pop()
            strong += best.score > STRONG
            yield replace(part.with_stability(best), strong=best.score > STRONG)
            if done >= max(FEWEST_SPLITS, strong + SPARE_SPLITS):
                return
            waiting += self._best(best.members) + self._best(best.among & ~best.members)

    def groups(self) -> Iterator[Division]:
        """The best of every part that was searched, none much like a better one or its rest."""
        listed = np.empty((0, len(self.cohort.usable)), bool)
        for part, division in sorted(self._seen, key=lambda pair: -pair[1].score):
            if (
                len(listed) < 2 * MOST_GROUPS
                and overlaps(listed, division.members).max(initial=0) < SAME_GROUP
            ):
                listed = np.vstack([listed, division.members, ~division.members])
                yield part.with_stability(division)

    def _best(self, among: np.ndarray) -> list[tuple[Part, Division]]:
        if among[self.independent].sum() < SMALLEST_PART:
            return []
        part = Part(self.cohort, among, self.independent, self.rng)
        found = [(part, division) for division in part.divisions()]
        self._seen += found
        return found[:1]
