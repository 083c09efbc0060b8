"""The test of whether a group is distinct, which holds however the group was picked."""

from dataclasses import dataclass, replace

import numpy as np

from core.geometry import Geometry
from core.groups import bends, cloud, gap
from core.groups.results import FEWEST, LEVEL
from core.groups.spectrum import Spectrum, spectrum_of

# The samples beyond the gap and the selected ones must share this much of their union.
AGREEMENT = 0.75
# No bend leaves an empty stretch of this many within-side standard deviations.
UNMISTAKABLE = 6
# Of the best groups found in one cloud, fewer than one in three also shows a gap.
CLOUD_GROUPS_WITH_GAP = 1 / 3
MOST_SPLITS = 3


@dataclass(frozen=True)
class Separation:
    """The three p-values, each 1 or 0 (the bend) if it was not reached.

    `beyond` marks the samples on the group's side of the gap. `parts` counts the separate sets
    of samples that the group was compared with, one at a time.
    """

    beyond: np.ndarray
    agrees: bool = False
    cloud: float = 1.0
    gap: float = 1.0
    bend: float = 0.0
    parts: int = 1

    @property
    def p_value(self) -> float:
        return max(self.cloud, self.gap, self.bend) if self.agrees else 1.0

    @property
    def distinct(self) -> bool:
        return self.distinct_among(1)

    def distinct_among(self, tries: int) -> bool:
        return self.p_value * tries <= LEVEL


def separation(geometry: Geometry, members: np.ndarray, splits: int = MOST_SPLITS) -> Separation:
    """Test independent samples, at least `FEWEST` on each side."""
    spectrum = spectrum_of(geometry)
    if not len(spectrum.values):
        return Separation(members)
    whole = _in_one_direction(spectrum, members)
    if whole.distinct or not splits or not (parts := _parts(spectrum, members)):
        return whole
    # One direction cannot set a cluster apart from others on both sides of it, or in a row.
    found = []
    for part in parts:
        found.append(separation(geometry.subset(part), members[part], splits - 1))
        if not found[-1].distinct:
            return whole
    weakest = max(found, key=lambda result: result.p_value)
    return replace(weakest, beyond=members, parts=sum(result.parts for result in found))


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Intersection over union, on whichever side of `first` is the smaller."""
    if first.mean() > 0.5:
        first, second = ~first, ~second
    return float((first & second).sum() / max((first | second).sum(), 1))


def _in_one_direction(spectrum: Spectrum, members: np.ndarray) -> Separation:
    views = gap.views(spectrum, members, gap.view_weights(spectrum, members))
    p_gap = gap.gap_p_value(float(np.mean([gap.gap_score(view, members) for view in views])))
    beyond = views[0] > np.mean(gap.medians(views[0], members))
    agrees = overlap(members, beyond) >= AGREEMENT and min(beyond.sum(), (~beyond).sum()) >= FEWEST
    # The cloud's null is a search over all groups, so tidying a loose lasso costs nothing.
    candidates = (members, beyond) if agrees else (members,)
    p_cloud = min(cloud.cloud_p_value(spectrum.axes, group, spectrum.ranks) for group in candidates)
    result = Separation(beyond, bool(agrees), p_cloud * CLOUD_GROUPS_WITH_GAP, p_gap)
    if not result.distinct or _unmistakable(views[0], beyond):
        return result
    return replace(result, bend=bends.bend_p_value(spectrum.signal, beyond))


def _unmistakable(places: np.ndarray, beyond: np.ndarray) -> bool:
    group, rest = places[beyond], places[~beyond]
    spread = np.sqrt((group.var() * len(group) + rest.var() * len(rest)) / len(places))
    return bool(group.min() - rest.max() > UNMISTAKABLE * spread)


def _parts(spectrum: Spectrum, members: np.ndarray) -> list[np.ndarray]:
    """If one side falls in two along a leading axis: the other side with each half in turn."""
    for axis in spectrum.signal.T[:3]:
        for side in (~members, members):
            if (upper := gap.clear_break(axis[side])) is not None:
                halves = [np.flatnonzero(side)[half] for half in (upper, ~upper)]
                return [np.union1d(np.flatnonzero(~side), half) for half in halves]
    return []
