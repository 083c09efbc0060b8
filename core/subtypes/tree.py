"""Growing the tree of a bulk study, best split first, and listing its best groups."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from core.groups.bridges import part_price
from core.groups.independent_samples import count_samples
from core.groups.shape import judge_shape
from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division, Part, overlaps
from core.subtypes.judging import TRIES

SMALLEST_PART = 12
MOST_SPLITS, MOST_GROUPS = 30, 12
# The tree has at least so many splits if it can, and so many beyond the strong ones.
FEWEST_SPLITS, SPARE_SPLITS = 5, 2
SAME_GROUP = 0.6
# A part tests its best few divisions, and its best even ones, whose markers are seldom as strong.
TESTED, EVEN_TESTED, EVEN = 3, 2, 1 / 3
# A gap is enough for a group with this share of the cohort. Others must also be this stable.
MAJOR, VERY_STABLE = 0.25, 0.9
# In the list of groups, a split of the tree is worth this much more.
IN_TREE = 1.0


class Tree:
    """Iterate for the splits, a parent before its children, and then ask for `groups`."""

    def __init__(self, cohort: Cohort, independent: np.ndarray, rng: np.random.Generator) -> None:
        self.cohort, self.independent, self.rng = cohort, independent, rng
        self._parts: dict[bytes, Part] = {}
        self._seen: list[Division] = []

    def __iter__(self) -> Iterator[Division]:
        waiting, strong = self._best(self.cohort.usable, True), 0
        for done in range(1, MOST_SPLITS + 1):
            if not waiting:
                return
            waiting.sort(key=lambda division: (division.strong, division.score))
            best = waiting.pop()
            strong += best.strong
            self._seen.append(replace(best, score=best.score + IN_TREE))
            yield best
            if done >= max(FEWEST_SPLITS, strong + SPARE_SPLITS):
                return
            if best.strong or done + len(waiting) < FEWEST_SPLITS:
                for side in (best.members, best.among & ~best.members):
                    waiting += self._best(side, best.strong)

    def groups(self) -> Iterator[Division]:
        """The best of every part that was searched."""
        # Size counts for half as much here: a small group is a poor first split, but a good find.
        seen = [replace(d, score=d.score - np.log(d.members.sum()) / 2) for d in self._seen]
        for division in islice(_different(seen), MOST_GROUPS):
            yield self._parts[division.among.tobytes()].with_stability(division)

    def _best(self, among: np.ndarray, may_be_strong: bool) -> list[Division]:
        if among[self.independent].sum() < SMALLEST_PART:
            return []
        part = self._parts[among.tobytes()] = Part(self.cohort, among, self.independent, self.rng)
        found = part.divisions()
        self._seen += found
        if may_be_strong and (strong := self._strong(part, found)):
            return [replace(strong, strong=True)]
        return [part.with_stability(best) for best in found[:1]]

    def _strong(self, part: Part, found: list[Division]) -> Division | None:
        """The best division for the default partition. Any gap will do for the first split."""
        among, second_best = part.among, None
        geometry = self.cohort.geometry if among.all() else self.cohort.geometry.subset(among)
        even = [each for each in found if each.members[among].mean() >= EVEN]
        tested = *islice(_different(found), TESTED), *islice(_different(even), EVEN_TESTED)
        for each in {id(each): each for each in tested}.values():
            counted = count_samples(geometry, each.members[among], self.cohort.units[among])
            price = part_price(self.cohort.geometry, each.members, among)
            shape = judge_shape(geometry, counted, TRIES, price)
            if shape.distinct or (shape.possibly_distinct and each is found[0]):
                division = part.with_stability(each)
                major = shape.distinct and each.members[self.cohort.usable].mean() >= MAJOR
                stable = division.stability >= VERY_STABLE
                if major or (stable and shape.distinct):
                    return division
                if stable or (shape.distinct and part.share == 1):
                    second_best = second_best or division
        return second_best


def _different(divisions: list[Division]) -> Iterator[Division]:
    """The best first, and none much like a better one or like the rest of that."""
    listed: list[np.ndarray] = []
    for division in sorted(divisions, key=lambda division: -division.score):
        if not listed or overlaps(np.array(listed), division.members).max() < SAME_GROUP:
            listed += [division.members, ~division.members]
            yield division
