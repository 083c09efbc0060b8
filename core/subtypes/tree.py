"""Growing the tree of a bulk study, best split first, and listing its best groups."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from core.subtypes.choosing import Chooser, as_a_split, different
from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division, Part

SMALLEST_PART = 12
MOST_SPLITS, MOST_GROUPS = 30, 12
# The tree has at least so many splits if it can, and so many beyond the strong ones.
FEWEST_SPLITS, SPARE_SPLITS = 5, 2
PADDED = 0.7
# In the list of groups, a subtype of the default partition is worth this much more.
IN_PARTITION = 2.0


class Tree:
    """Iterate for the splits, a parent before its children, and then ask for `groups`."""

    def __init__(self, cohort: Cohort, independent: np.ndarray, rng: np.random.Generator) -> None:
        self.cohort, self.independent, self.rng = cohort, independent, rng
        self._parts: dict[bytes, Part] = {}
        self._seen: list[Division] = []
        self._strong: list[Division] = []
        self._chooser: Chooser | None = None

    def __iter__(self) -> Iterator[Division]:
        waiting = self._best(self.cohort.usable, True)
        for done in range(1, MOST_SPLITS + 1):
            if not waiting:
                return
            waiting.sort(key=lambda division: (division.strong, as_a_split(division)))
            best = waiting.pop()
            self._strong += [best] * best.strong
            yield best
            if done >= max(FEWEST_SPLITS, len(self._strong) + SPARE_SPLITS):
                return
            if best.strong or done + len(waiting) < FEWEST_SPLITS:
                for side in (best.members, best.among & ~best.members):
                    waiting += self._best(side, best.strong)

    def groups(self) -> Iterator[Division]:
        """The best of the partition's subtypes and of every part that was searched."""
        seen = sorted([*self._subtypes(), *self._seen], key=lambda division: -division.score)
        for division in islice(different(seen, in_cohort=True), MOST_GROUPS):
            yield self._parts[division.among.tobytes()].with_stability(division)

    def _subtypes(self) -> Iterator[Division]:
        """Both sides of the strong splits, unless one is the bulk of the cohort."""
        for split in self._strong:
            assert split.resampled is not None
            side, among = replace(split, score=split.score + IN_PARTITION), split.among
            rest = replace(side, shares=among - side.shares, resampled=among & ~split.resampled)
            yield from (each for each in (side, rest) if each.members.mean() <= 0.5)

    def _best(self, among: np.ndarray, may_be_strong: bool) -> list[Division]:
        if among[self.independent].sum() < SMALLEST_PART:
            return []
        part = self._parts[among.tobytes()] = Part(self.cohort, among, self.independent, self.rng)
        if not (found := part.divisions()):
            return []
        self._chooser = self._chooser or Chooser(self.cohort, part)
        chosen = self._chooser.choose(part, found) if may_be_strong else None
        self._seen += [each for each in found if not (chosen and _padded(each, chosen))]
        return [chosen or part.with_stability(max(found, key=as_a_split))]


def _padded(division: Division, split: Division) -> bool:
    """It is the split's group and a piece of the rest, and owes its gap to the former."""
    shared = (division.members & split.members).sum()
    return bool(shared >= 0.9 * split.members.sum() and shared < PADDED * division.members.sum())
