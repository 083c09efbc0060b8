"""The ways to divide one part of a cohort, and how well each is found again."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from core.groups.results import FEWEST
from core.subtypes.candidates import along_axes, along_modules, principal_axes
from core.subtypes.cohort import Cohort
from core.subtypes.signatures import MARKERS, Signature, Signatures
from core.subtypes.views import TINY, View, switched_on

MOST_SEARCHED = 400
SWITCHED_RANKS = (3, 6, 12)
BEST_MARKERS, LEADING_AXES = 5, 8
RESAMPLES, RESAMPLED_SHARE, RESAMPLED_RANKS = 10, 0.8, (4, 12)


@dataclass(frozen=True)
class Division:
    """A split before it is judged. Arrays are over all samples.

    `shares` is each sample's probability of being a member, and 0 outside `among`. `resampled`
    has a row of members for each resample. `strong` says that the default partition may use it.
    `explained` is its share of the variance of the part's `switched_on` genes.
    """

    among: np.ndarray
    shares: np.ndarray
    score: float
    strong: bool
    stability: float = 1.0
    resampled: np.ndarray | None = None
    explained: float = 1.0

    @cached_property
    def members(self) -> np.ndarray:
        return self.shares > 0.5


def overlaps(masks: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Jaccard indices."""
    return (masks & mask).sum(axis=-1) / np.maximum((masks | mask).sum(axis=-1), 1)


class Part:
    """The samples `among`, searched through those of them that are `independent`."""

    def __init__(
        self, cohort: Cohort, among: np.ndarray, independent: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.among, self.rng, self.copies = among, rng, cohort.copies
        self.searched = independent[among[independent]][:MOST_SEARCHED]
        others = np.setdiff1d(np.flatnonzero(among), self.searched)
        self.rows = np.concatenate([self.searched, others])
        values = cohort.values[self.searched]
        view = View.of(values)
        self.Z = np.vstack([view(values), view(cohort.values[others])])
        searched = self.Z[: len(self.searched)]
        self.gram = searched @ searched.T
        self.switched = switched_on(values)
        self.share = among.sum() / cohort.usable.sum()

    def divisions(self) -> list[Division]:
        """The best first."""
        axes, lengths = principal_axes(self.gram)
        signatures = Signatures(self.Z[: len(axes)], axes, lengths)
        starts = [
            *along_axes(axes, lengths, self.rng),
            *along_axes(*principal_axes(self.switched @ self.switched.T), self.rng, SWITCHED_RANKS),
            *along_modules(signatures.Z),
        ]
        found = {id(each): each for start in starts if (each := signatures.refined(start))}
        divisions = []
        for signature in found.values():
            odds = self._odds(signatures, signature, np.arange(len(axes)))
            odds = odds if (odds > 0).mean() <= 0.5 else -odds
            if FEWEST <= (odds[: len(axes)] > 0).sum() <= len(axes) - FEWEST:
                shares = np.zeros(len(self.among))
                shares[self.rows] = expit(odds)
                explained = self._explained(odds[: len(axes)] > 0)
                score = _score(signature, axes) + 1.5 * np.log(self.share * explained + TINY)
                divisions.append(Division(self.among, shares, score, False, explained=explained))
        return sorted(divisions, key=lambda division: -division.score)

    def with_stability(self, division: Division) -> Division:
        """Search resamples afresh, refine the start nearest to the group, and compare the two."""
        if division.resampled is not None:
            return division
        members = division.members[self.rows]
        resampled = np.zeros((RESAMPLES, len(self.among)), bool)
        for again, (kept, signatures, starts) in zip(resampled, self._resamples, strict=True):
            nearest = starts[overlaps(starts, members[kept]).argmax()]
            if signature := signatures.refined(nearest):
                side = self._odds(signatures, signature, kept) > 0
                again[self.rows] = side if (side == members).mean() >= 0.5 else ~side
        stability = float(overlaps(resampled, division.members).mean())
        return replace(division, stability=stability, resampled=resampled)

    @cached_property
    def _resamples(self) -> list[tuple[np.ndarray, Signatures, np.ndarray]]:
        resamples, n = [], len(self.searched)
        for _ in range(RESAMPLES):
            kept = self.rng.permutation(n)[: round(RESAMPLED_SHARE * n)]
            axes, lengths = principal_axes(self.gram[np.ix_(kept, kept)])
            starts = along_axes(axes, lengths, self.rng, RESAMPLED_RANKS)
            signatures = Signatures(self.Z[kept], axes, lengths)
            resamples.append((kept, signatures, np.vstack([starts, ~starts])))
        return resamples

    def _explained(self, members: np.ndarray) -> float:
        centred = members - members.mean()
        between = ((centred @ self.switched) ** 2).sum() / (centred @ centred)
        return float(between / ((self.switched**2).sum() + TINY))

    def _odds(self, signatures: Signatures, signature: Signature, fitted: np.ndarray) -> np.ndarray:
        """For each of `rows`. A copy of a fitted sample shares its place."""
        places = np.full(len(self.among), np.nan)
        places[self.copies[self.rows[fitted]]] = signature.places
        places = places[self.copies[self.rows]]
        if (unplaced := np.isnan(places)).any():
            places[unplaced] = signatures.places(signature, self.Z)[unplaced]
        return signature.odds(places)


def _score(signature: Signature, axes: np.ndarray) -> float:
    """High for a sizeable, well separated group that has strong markers of its own.

    Genes that only fall, and groups that the leading axes miss, more often mean poor samples.
    """
    members = signature.members
    effects = signature.effects[np.argsort(-np.abs(signature.effects))[:MARKERS]]
    clarity = np.abs(effects[:BEST_MARKERS]).mean() * max(signature.separation, 0)
    centred = members - members.mean()
    in_axes = ((centred @ axes[:, :LEADING_AXES]) ** 2).sum() / (centred @ centred)
    raised = (effects > 0).mean()
    return 2 * np.log(clarity + TINY) + 2 * in_axes + 1.5 * raised + np.log(members.mean())
