"""Which division of a part, if any, the default partition takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from core.groups.bridges import part_price
from core.groups.curvature import flatness
from core.groups.independent_samples import count_samples
from core.groups.results import Verdict
from core.groups.shape import judge_shape
from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division, Part
from core.subtypes.ensemble import together
from core.subtypes.judging import TRIES
from core.subtypes.recurrence import overlaps
from core.subtypes.results import STABLE
from core.subtypes.views import TINY

SAME_GROUP = 0.6
# So many divisions of each kind are tested. Even ones seldom have the strongest markers.
TESTED, EVEN_TESTED, EVEN = 3, 2, 1 / 3
# Two samples are of different broad classes if less of the vote than this puts them together.
APART = 0.45
# Divisions that part this share of what the best one parts are as good.
NEARLY = 0.85
# A clean division has its sides together in at most this much more of the vote than the cleanest.
SLACK = 0.1
# A gap is enough for a group with this share of the cohort. Others must also be stable.
MAJOR = 0.25
# An unproven split between broad classes is tentative if it is this stable, the cohort is less
# flat than a curve, and the sides are this many deviations apart.
TENTATIVE_STABILITY, CURVE, CLEAN = 0.7, 0.9, 4
# A split inside a broad class is minor, and left to a finer cut, unless it explains this much of
# what the best split so far explains, each weighed by the size of its part. One whose markers rise
# by `RISE` deviations need only explain `AMPLE` of its part, or `FOR_ITS_SIZE` of its own share of
# the samples or of what the split before it explained.
OF_THE_BEST, RISE, AMPLE, FOR_ITS_SIZE = 0.6, 3.3, 0.08, 0.7


class Chooser:
    """Made on the whole cohort, whose broad classes then guide every part."""

    def __init__(self, cohort: Cohort, whole: Part) -> None:
        self.cohort, self._voters = cohort, whole.searched
        self._apart = APART - together(whole.raised)
        self._flatness = flatness(cohort.geometry.subset(np.sort(self._voters)))
        self._most_explained = 0.0
        self._explained_before: dict[bytes, float] = {}

    def choose(self, part: Part, found: Sequence[Division]) -> Division | None:
        """A distinct split between broad classes; else one inside a class; else a tentative one.

        A minor split comes back, for want of a better, as not `strong`.
        """
        shape, between = self._shapes(part), self._between_classes(part, found)
        if distinct := next((each for each in between if shape(each).distinct), None):
            return self._taken(part.with_stability(distinct))
        inside = self._inside_a_class(part, found, shape)
        if inside and not self._is_minor(inside):
            self._explained_before[(part.among & ~inside.members).tobytes()] = inside.explained
            return self._taken(inside)
        for each in between:
            if self._may_be_real(each, shape(each)):
                division = part.with_stability(each)
                if division.stability >= TENTATIVE_STABILITY:
                    return self._taken(division)
        return inside

    def _taken(self, division: Division) -> Division:
        weighed = division.explained * division.among.mean()
        self._most_explained = max(self._most_explained, weighed)
        return replace(division, strong=True)

    def _shapes(self, part: Part) -> Callable[[Division], Verdict]:
        among, whole = part.among, self.cohort.geometry
        geometry = whole if among.all() else whole.subset(among)

        @cache
        def shape(key: bytes) -> Verdict:
            members = np.frombuffer(key, bool)
            counted = count_samples(geometry, members[among], self.cohort.units[among])
            return judge_shape(geometry, counted, TRIES, part_price(whole, members, among))

        return lambda division: shape(division.members.tobytes())

    def _between_classes(self, part: Part, found: Sequence[Division]) -> list[Division]:
        """Those that part the most pairs from different classes, then the best clean ones."""
        ours = np.array([each.members[self._voters] for each in found], np.float32)
        theirs = part.among[self._voters] - ours
        gains = ((ours @ self._apart) * theirs).sum(axis=1)
        per_pair = gains / np.maximum(ours.sum(axis=1) * theirs.sum(axis=1), 1)
        fullest = [found[at] for at in _ranked(gains) if gains[at] >= NEARLY * gains.max()]
        clean = [found[at] for at in _ranked(per_pair) if per_pair[at] >= per_pair.max() - SLACK]
        clean.sort(key=as_a_split, reverse=True)
        return [*fullest[:TESTED], *islice(different(clean), TESTED)]

    def _inside_a_class(
        self, part: Part, found: Sequence[Division], shape: Callable[[Division], Verdict]
    ) -> Division | None:
        best = different(sorted(found, key=as_a_split, reverse=True))
        even = [each for each in found if each.members[part.among].mean() >= EVEN]
        even.sort(key=lambda division: -division.separation)
        for each in (*islice(best, TESTED), *islice(different(even), EVEN_TESTED)):
            if shape(each).distinct:
                division = part.with_stability(each)
                major = each.members[self.cohort.usable].mean() >= MAJOR
                if major or division.stability >= STABLE or part.share == 1:
                    return division
        return None

    def _is_minor(self, division: Division) -> bool:
        least = OF_THE_BEST * self._most_explained / division.among.mean()
        if division.rise >= RISE:
            before = self._explained_before.get(division.among.tobytes(), 1)
            size = min(division.members[division.among].mean(), before)
            least = min(least, AMPLE, FOR_ITS_SIZE * size)
        return bool(division.explained < least)

    def _may_be_real(self, division: Division, shape: Verdict) -> bool:
        """Unproven, yet no gradient, and split cleanly. So is any stretch of a curve."""
        if shape.kind != "not_separated" or division.separation < CLEAN:
            return False
        return shape.possibly_distinct or self._flatness < CURVE


def as_a_split(division: Division) -> float:
    """A small group is a good find, but a split should also explain much of a large part."""
    return division.score + 2 * np.log(division.explained * division.among.mean() ** 0.75 + TINY)


def different(divisions: Iterable[Division], in_cohort: bool = False) -> Iterator[Division]:
    """None that is much like an earlier one, or like the rest of its part or of the cohort."""
    listed: list[np.ndarray] = []
    for division in divisions:
        if not listed or overlaps(np.array(listed), division.members).max() < SAME_GROUP:
            listed += [division.members, (division.among | in_cohort) & ~division.members]
            yield division


def _ranked(gains: np.ndarray) -> np.ndarray:
    """The positions of those above zero, the largest first."""
    return np.argsort(-gains, kind="stable")[: (gains > 0).sum()]
