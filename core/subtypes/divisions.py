"""The ways to divide one part of a cohort, best first."""

from dataclasses import dataclass

import numpy as np

from core.groups.results import FEWEST
from core.subtypes.candidates import candidates, directions, principal_axes
from core.subtypes.signatures import Signatures, membership, separation
from core.subtypes.views import View

MOST_SEARCHED = 400
ROUNDS = 2
NEIGHBOURS = 10
ALIKE = 0.75


@dataclass(frozen=True)
class Division:
    """A split before it is judged. Arrays are over all samples.

    `shares` is each sample's probability of being a member, and 0 outside `among`. `resampled`
    has a row of members for each resample. `strong` says that the default partition may use it.
    """

    among: np.ndarray
    shares: np.ndarray
    score: float
    strong: bool
    stability: float = 1.0
    resampled: np.ndarray | None = None

    @property
    def members(self) -> np.ndarray:
        return self.shares > 0.5


def divide(X: np.ndarray, among: np.ndarray, rng: np.random.Generator) -> list[Division]:
    rows = np.flatnonzero(among)
    searched = np.sort(rng.permutation(len(rows))[:MOST_SEARCHED])
    everyone = View.of(X[rows[searched]])(X[rows])
    everyone -= everyone[searched].mean(axis=0)
    signatures = Signatures(everyone[searched])
    axes, lengths = principal_axes(signatures.Z)
    starts = candidates(axes, lengths, rng)
    found = [each for start in starts if (each := _refined(signatures, start))]
    if not found:
        return []
    masks = np.array([members for members, _ in found], np.float32)
    shared = masks @ masks.T
    sizes = masks.sum(axis=1)
    recurrence = (shared >= ALIKE * (sizes[:, None] + sizes - shared)).sum(axis=1) / len(starts)
    unit = directions(axes[:, :30] * lengths[:30])
    neighbours = np.argsort(-(unit @ unit.T) + 9 * np.eye(len(unit)), axis=1)[:, :NEIGHBOURS]
    divisions = {}
    for (members, known), often in zip(found, recurrence, strict=True):
        near = members[neighbours[:, : max(3, members.sum() // 2)]]
        leak = near[~members].mean(axis=1).sum() / members.sum()
        score = 3.3 * np.log(max(separation(known, members), 0.1)) + 0.5 * np.log(often)
        score += np.log(members.sum() * among.mean()) - 2 * leak
        places = signatures.places_of(everyone, members)
        places[searched] = known
        shares = np.zeros(len(X))
        shares[rows] = membership(places, known, members)
        if FEWEST <= (shares > 0.5).sum() <= len(rows) - FEWEST:
            divisions[members.tobytes()] = Division(among, shares, score, score > 5.5)
    return sorted(divisions.values(), key=lambda each: -each.score)


def _refined(signatures: Signatures, members: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    for _ in range(ROUNDS):
        members = members if members.mean() <= 0.5 else ~members
        if members.sum() < FEWEST - 1:
            return None
        places = signatures.places(members)
        found, members = (members, places), membership(places, places, members) > 0.5
        if (members == found[0]).all():
            break
    return found if found[0].sum() >= FEWEST else None
