"""The test of whether a group is distinct, which holds however the group was picked."""

from dataclasses import dataclass, replace

import numpy as np

from core.geometry import Geometry
from core.groups import cloud, curvature, gap
from core.groups.results import FEWEST, LEVEL
from core.groups.spectrum import Spectrum, spectrum_of

# The samples beyond the gap and the selected ones must share this much of their union.
AGREEMENT = 0.75
# What a p-value is multiplied by when the first test has failed.
SECOND_TEST_PENALTY = 2
PICTURE_AXES = 3
IN_PICTURE = 0.92
MOST_SPLITS = 3
# A picture of a curve, a bend or a line shows every chance gap, and invites a cut at the widest.
# There a gap's p-value is multiplied, unless the gap is `WIDE` standard deviations.
ON_A_CURVE, AT_A_BEND, ON_A_LINE = 6, 3, 4
WIDE = 3


@dataclass(frozen=True)
class Separation:
    """The three p-values, each 1 or 0 (the bend) if it was not reached.

    `beyond` marks the samples on the group's side of the gap. `parts` counts the separate sets
    of samples that the group was compared with, one at a time. `on_markers` says that the gap was
    found on the group's own markers.
    """

    beyond: np.ndarray
    agrees: bool = False
    cloud: float = 1.0
    gap: float = 1.0
    bend: float = 0.0
    parts: int = 1
    on_markers: bool = False

    @property
    def p_value(self) -> float:
        return max(self.cloud, self.gap, self.bend) if self.agrees else 1.0

    @property
    def distinct(self) -> bool:
        return self.p_value <= LEVEL

    def at(self, price: float) -> "Separation":
        """With the p-values of the gap and the bend multiplied by `price`."""
        p_bend = self.bend and min(1, price * self.bend)
        return replace(self, gap=min(1, price * max(self.gap, 1e-300)), bend=p_bend)


@dataclass(frozen=True)
class _Projection:
    rank: int
    places: np.ndarray
    beyond: np.ndarray
    p_gap: float


def separation(
    geometry: Geometry, members: np.ndarray, searched: bool = False, splits: int = MOST_SPLITS
) -> Separation:
    """Test independent samples, at least `FEWEST` on each side. `searched` is stricter."""
    spectrum = spectrum_of(geometry)
    if not len(spectrum.values):
        return Separation(members)
    whole = _in_one_direction(geometry, members, searched)
    if whole.distinct or whole.bend or not splits or not (parts := _parts(spectrum, members)):
        return whole
    # One direction cannot set a cluster apart from others on both sides of it, or in a row.
    found = []
    for part in parts:
        found.append(separation(geometry.subset(part), members[part], searched, splits - 1))
        if SECOND_TEST_PENALTY * found[-1].p_value > LEVEL:
            return whole
    weakest = max(found, key=lambda result: result.p_value)
    p_gap, count = SECOND_TEST_PENALTY * weakest.p_value, sum(result.parts for result in found)
    return replace(weakest, beyond=members, gap=p_gap, parts=count)


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Intersection over union, on whichever side of `first` is the smaller."""
    if first.mean() > 0.5:
        first, second = ~first, ~second
    return float((first & second).sum() / max((first | second).sum(), 1))


def _in_one_direction(geometry: Geometry, members: np.ndarray, searched: bool) -> Separation:
    spectrum = spectrum_of(geometry)
    projection = _project(spectrum, members)
    beyond, agrees = projection.beyond, agree(members, projection.beyond)
    p_gap, p_cloud = projection.p_gap, cloud.cloud_p_value(spectrum.axes, members, spectrum.ranks)
    if agrees and (beyond != members).any():
        # The few that a loose lasso missed would sit in the gap. The cloud's null is a search
        # over all groups, so there a second test costs nothing.
        projection = _project(spectrum, beyond)
        p_gap = min(p_gap, SECOND_TEST_PENALTY * projection.p_gap)
        p_cloud = min(p_cloud, cloud.cloud_p_value(spectrum.axes, beyond, spectrum.ranks))
    result = Separation(beyond, agrees, given_a_gap(p_cloud), p_gap)
    if not result.distinct:
        return result
    signal = _signal_for(spectrum, beyond, projection.rank)
    p_bend = curvature.bend_p_value(signal, beyond, projection.places, searched)
    wide = not p_bend and curvature.clearance(projection.places, beyond) >= WIDE
    return replace(result, bend=p_bend).at(1 if wide else _narrow_gap_price(geometry, beyond))


def _narrow_gap_price(geometry: Geometry, members: np.ndarray) -> float:
    spectrum = spectrum_of(geometry)
    if curvature.is_straight(spectrum):
        return ON_A_LINE
    if curvature.is_curved(geometry):
        return ON_A_CURVE
    return AT_A_BEND if curvature.bent_in_picture(spectrum, members) else 1


def given_a_gap(p_cloud: float) -> float:
    """Of the best groups found in one cloud, fewer than one in three also shows a gap."""
    return p_cloud / (3 - 2 * p_cloud**2)


def _project(spectrum: Spectrum, members: np.ndarray) -> _Projection:
    weights = gap.view_weights(spectrum, members)
    views = gap.views(spectrum, members, weights)
    score = float(np.mean([gap.gap_score(view, members) for view in views]))
    score *= spectrum.independent_share**0.5
    beyond = views[0] > np.mean(gap.medians(views[0], members))
    return _Projection(int(weights[0].sum()), views.mean(axis=0), beyond, gap.gap_p_value(score))


def _signal_for(spectrum: Spectrum, members: np.ndarray, rank: int) -> np.ndarray:
    """The first three axes if they show the group, since unrelated factors would blur a bend."""
    shown = np.cumsum((members @ spectrum.axes[:, :rank]) ** 2)
    enough = shown[:PICTURE_AXES][-1] >= IN_PICTURE * shown[-1]
    return spectrum.signal[:, :PICTURE_AXES] if enough else spectrum.signal


def agree(members: np.ndarray, beyond: np.ndarray) -> bool:
    size = int(beyond.sum())
    return overlap(members, beyond) >= AGREEMENT and FEWEST <= size <= len(beyond) - FEWEST


def _parts(spectrum: Spectrum, members: np.ndarray) -> list[np.ndarray]:
    """If one side falls in two along a leading axis: the other side with each half in turn."""
    for axis in spectrum.signal.T[:3]:
        for side in (~members, members):
            if (upper := gap.clear_break(axis[side])) is not None:
                halves = [np.flatnonzero(side)[half] for half in (upper, ~upper)]
                return [np.union1d(np.flatnonzero(~side), half) for half in halves]
    return []
