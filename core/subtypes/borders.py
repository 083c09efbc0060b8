"""What sets each part of the tree apart, and so the one verdict that it has everywhere."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.common.wording import counted
from core.groups import Verdict
from core.subtypes.causes import QUALITY
from core.subtypes.results import FoundGroup, Split, Subtypes

_DISTANT = {"These": "Those", "these": "those", "this group": "that group"}


@dataclass(frozen=True)
class Border:
    """What sets a part apart. Below a batch's split, a part is only that batch's share.

    `rest` is set for the larger side of `split`.
    """

    split: Split | None = None
    firm: bool = True
    cause: str | None = None
    rest: bool = False

    def divided_by(self, split: Split) -> tuple["Border", "Border"]:
        """The smaller side stands out of the part. The rest has no better border than the part."""
        cause = self.cause or split.cause
        side = Border(split, split.firm, cause)
        if split.cause == QUALITY:
            # Losing its broken samples leaves a subtype what it was, and the cohort no subtype.
            return side, self if self.split else replace(self, split=split, rest=True)
        return side, Border(split, split.firm and self.firm, cause, rest=True)

    @property
    def verdict(self) -> Verdict | None:
        """That of its split, worded for this side, and no firmer than the border is."""
        if (split := self.split) is None:
            return None
        verdict = _for_the_rest(split) if self.rest else split.verdict
        if split.cause or not verdict.distinct or (self.firm and not self.cause):
            return verdict
        why = "a split above it is unclear, unstable or has another cause"
        if not split.firm:
            why = f"it is only {split.stability:.0%} stable when samples are left out"
        headline = f"As a subtype this is tentative, because {why}. {verdict.headline}"
        return replace(verdict, headline=headline, tentative=True)


def as_judged(found: Subtypes, members: np.ndarray) -> FoundGroup | None:
    """Exactly these samples as a part of the tree at any cut, or else as a listed group."""
    always_assigned = found.cut(len(found.splits))[0].astype(bool)
    for at, whole, border in _sides(found):
        if (members & ~whole).any() or (whole & ~members & always_assigned).any():
            continue
        # The finer the cut, the more of a side's doubtful samples are left unassigned.
        cuts = range(at + 1, len(found.splits) + 1)
        if np.array_equal(members, whole) or any(
            np.array_equal(members, whole & found.cut(n)[0].astype(bool)) for n in cuts
        ):
            split, verdict = border.split, border.verdict
            assert split and verdict
            return FoundGroup(members, split.among, verdict, split.stability, split.cause)
    return next((each for each in found.groups if np.array_equal(each.members, members)), None)


def _sides(found: Subtypes) -> Iterator[tuple[int, np.ndarray, Border]]:
    borders: dict[str, Border] = {}
    for at, split in enumerate(found.splits):
        side, rest = borders.get(split.names[1], Border()).divided_by(split)
        borders |= dict(zip(split.names, (side, rest), strict=True))
        yield at, split.members, side
        yield at, split.among & ~split.members, rest


def _for_the_rest(split: Split) -> Verdict:
    """A split's sentences count and describe its smaller side."""

    def distant(text: str) -> str:
        return re.sub(rf"\b({'|'.join(_DISTANT)})\b(?![^“]*”)", lambda m: _DISTANT[m[0]], text)

    verdict, others = split.verdict, counted(int(split.members.sum()), "sample")
    return replace(
        verdict,
        headline=f"This is the larger side of a split, and shares the verdict on the {others} of "
        f"the other side. {distant(verdict.headline)}",
        caution=distant(verdict.caution),
        evidence=tuple(replace(e, sentence=distant(e.sentence)) for e in verdict.evidence),
        projection=None if verdict.projection is None else 1 - verdict.projection,
    )
