"""Growing the tree of a bulk study, best split first, and listing its best groups."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from core.groups.bridges import part_price
from core.groups.curvature import flatness
from core.groups.independent_samples import Counted, count_samples
from core.groups.own_markers import own_views
from core.groups.results import Verdict
from core.groups.shape import judge_shape
from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division, Part, overlaps
from core.subtypes.judging import TRIES
from core.subtypes.results import STABLE
from core.subtypes.views import TINY

SMALLEST_PART = 12
MOST_SPLITS, MOST_GROUPS = 30, 12
# The tree has at least so many splits if it can, and so many beyond the strong ones.
FEWEST_SPLITS, SPARE_SPLITS = 5, 2
SAME_GROUP, PADDED = 0.6, 0.7
# A part tests its best few divisions, and its best even ones, whose markers are seldom as strong.
TESTED, EVEN_TESTED, EVEN = 3, 2, 1 / 3
# A gap is enough for a group with this share of the cohort. Others must also be stable.
MAJOR = 0.25
# An unproven first split is tentative if it is this stable, less flat than a curve, and this many
# deviations from the rest.
TENTATIVE_STABILITY, CURVE, CLEAN = 0.7, 0.9, 4
# A later split is minor, and left to a finer cut, if it explains less than this much of its
# part, of what the first split explains, and of its own share of the samples.
MINOR, OF_THE_FIRST, FOR_ITS_SIZE = 0.06, 0.6, 0.7
# In the list of groups, a split of the tree is worth this much more.
IN_TREE = 1.0


class Tree:
    """Iterate for the splits, a parent before its children, and then ask for `groups`."""

    def __init__(self, cohort: Cohort, independent: np.ndarray, rng: np.random.Generator) -> None:
        self.cohort, self.independent, self.rng = cohort, independent, rng
        self._parts: dict[bytes, Part] = {}
        self._seen: list[Division] = []
        self._least_explained = 0.0

    def __iter__(self) -> Iterator[Division]:
        waiting, strong = self._best(self.cohort.usable, True), 0
        for done in range(1, MOST_SPLITS + 1):
            if not waiting:
                return
            waiting.sort(key=lambda division: (division.strong, division.score))
            best = waiting.pop()
            strong += best.strong
            if done == 1:
                self._least_explained = min(MINOR, OF_THE_FIRST * best.explained)
            self._seen.append(replace(best, score=best.score + IN_TREE))
            yield best
            if done >= max(FEWEST_SPLITS, strong + SPARE_SPLITS):
                return
            if best.strong or done + len(waiting) < FEWEST_SPLITS:
                for side in (best.members, best.among & ~best.members):
                    waiting += self._best(side, best.strong)

    def groups(self) -> Iterator[Division]:
        """The best of every part that was searched."""
        seen = [replace(each, score=_as_a_find(each)) for each in self._seen]
        for division in islice(_different(seen), MOST_GROUPS):
            yield self._parts[division.among.tobytes()].with_stability(division)

    def _best(self, among: np.ndarray, may_be_strong: bool) -> list[Division]:
        if among[self.independent].sum() < SMALLEST_PART:
            return []
        part = self._parts[among.tobytes()] = Part(self.cohort, among, self.independent, self.rng)
        found = part.divisions()
        strong = self._strong(part, found) if may_be_strong else None
        self._seen += [each for each in found if not (strong and _padded(each, strong))]
        if strong:
            least = min(self._least_explained, FOR_ITS_SIZE * strong.members[among].mean())
            return [replace(strong, strong=bool(strong.explained >= least))]
        return [part.with_stability(best) for best in found[:1]]

    def _strong(self, part: Part, found: list[Division]) -> Division | None:
        """The best division for the default partition."""
        among, second_best = part.among, None
        geometry = self.cohort.geometry if among.all() else self.cohort.geometry.subset(among)
        even = [each for each in found if each.members[among].mean() >= EVEN]
        tested = *islice(_different(found), TESTED), *islice(_different(even), EVEN_TESTED)
        for each in {id(each): each for each in tested}.values():
            counted = count_samples(geometry, each.members[among], self.cohort.units[among])
            price = part_price(self.cohort.geometry, each.members, among)
            shape = judge_shape(geometry, counted, TRIES, price)
            if shape.distinct:
                division = part.with_stability(each)
                major = each.members[self.cohort.usable].mean() >= MAJOR
                if major or division.stability >= STABLE:
                    return division
                if part.share == 1:
                    second_best = second_best or division
            elif each is found[0] and part.share == 1 and _may_be_real(shape, counted):
                division = part.with_stability(each)
                second_best = division if division.stability >= TENTATIVE_STABILITY else None
        return second_best


def _padded(division: Division, split: Division) -> bool:
    """It is the split's group and a piece of the rest, and owes its gap to the former."""
    shared = (division.members & split.members).sum()
    return bool(shared >= 0.9 * split.members.sum() and shared < PADDED * division.members.sum())


def _as_a_find(division: Division) -> float:
    """A small group is a poor first split but a good find, and more so in a large part."""
    share = division.members.sum() / division.among.sum()
    size = np.log(division.among.mean()) / 2 - np.log(share) / 2
    return division.score + size - np.log(division.explained + TINY)


def _may_be_real(shape: Verdict, counted: Counted) -> bool:
    """Unproven, yet no gradient, and split cleanly by its markers. On a curve, any stretch is."""
    if not shape.unsettled or flatness(counted.geometry) >= CURVE:
        return shape.possibly_distinct
    return own_views(counted.geometry, counted.members)[0].distance >= CLEAN


def _different(divisions: list[Division]) -> Iterator[Division]:
    """The best first, and none much like a better one or like the rest of that."""
    listed: list[np.ndarray] = []
    for division in sorted(divisions, key=lambda division: -division.score):
        if not listed or overlaps(np.array(listed), division.members).max() < SAME_GROUP:
            listed += [division.members, ~division.members]
            yield division
