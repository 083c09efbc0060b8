"""The ways to divide one part of a cohort, and how well each is found again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from core.groups.results import FEWEST
from core.subtypes import merits
from core.subtypes.candidates import (
    Axes,
    along_components,
    along_modules,
    along_trees,
    principal_axes,
)
from core.subtypes.cohort import Cohort
from core.subtypes.recurrence import overlaps, recurring, smaller_sides
from core.subtypes.signatures import Signature, Signatures
from core.subtypes.views import View, block, raised_views

MOST_SEARCHED = 400
# So many recurring groups are tried in the smallest part, and in the whole cohort.
FEWEST_TRIED, MOST_TRIED = 20, 100
# The weight of the starts' vote on a sample beside its markers, and the most one-sided vote.
VOTE, SUREST_VOTE = 2, 0.97
# A group with this share of its part is also left to its markers alone.
LARGE = 0.15
# From a logistic regression for known classes among the groups of sixteen tumour cohorts.
COHESION, RECURRENCE, AGREEMENT, PART, SIZE = 5, 0.55, 2.5, 0.5, 0.15
RESAMPLES, RESAMPLED_SHARE, RESAMPLED_RANKS = 10, 0.8, (4, 12)


@dataclass(frozen=True)
class Division:
    """A split before it is judged. Arrays are over all samples.

    `shares` is each sample's probability of being a member, and 0 outside `among`. `score` is high
    for a likely subtype, and `strong` says that the default partition may use it. `resampled` has
    a row of members for each resample. `explained` is its share of the variance of the part's
    switched-on genes. `separation`, of the sides, and `rise`, of its markers, are in deviations.
    """

    among: np.ndarray
    shares: np.ndarray
    score: float
    strong: bool
    stability: float = 1.0
    resampled: np.ndarray | None = None
    explained: float = 1.0
    separation: float = 0.0
    rise: float = 0.0

    @cached_property
    def members(self) -> np.ndarray:
        return self.shares > 0.5


class Part:
    """The samples `among`, searched through those of them that are `independent`."""

    def __init__(
        self, cohort: Cohort, among: np.ndarray, independent: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.among, self.rng, self.copies = among, rng, cohort.copies
        self.searched = independent[among[independent]][:MOST_SEARCHED]
        others = np.setdiff1d(np.flatnonzero(among), self.searched)
        self.rows = np.concatenate([self.searched, others])
        values = block(cohort.values[self.searched])
        view = View.of(values)
        self.Z = np.vstack([view(values), view(cohort.values[others])])
        self.variable = values[:, view.genes]
        seen = self.Z[: len(values)], *raised_views(values, self.variable)
        self.grams = [each @ each.T for each in seen]
        self.views = [principal_axes(gram) for gram in self.grams]
        self.share = among.sum() / cohort.usable.sum()

    @property
    def raised(self) -> list[Axes]:
        """The views of raised genes, the switched-on one first."""
        return self.views[1:]

    def divisions(self) -> list[Division]:
        n = len(self.searched)
        signatures = Signatures(self.Z[:n], *self.views[0])
        ends, searches = along_components(self.views, self.rng)
        starts = np.vstack([ends, along_trees(self.views), along_modules(signatures.Z)])
        found = [
            (odds if (odds > 0).mean() <= 0.5 else -odds, separation)
            for odds, separation in self._placings(signatures, smaller_sides(starts))
            if FEWEST <= (odds[:n] > 0).sum() <= n - FEWEST
        ]
        if not found:
            return []
        groups = np.array([odds[:n] > 0 for odds, _ in found])
        rises, agreements = merits.raised_markers(groups, self.variable)
        scores = (
            COHESION * merits.cohesion(groups, self.raised[0])
            + RECURRENCE * merits.log_recurrence(groups, smaller_sides(ends), searches)
            + AGREEMENT * agreements
            + PART * np.log(self.share)
            + SIZE * np.log(groups.sum(axis=1))
        )
        shares = np.zeros((len(found), len(self.among)))
        shares[:, self.rows] = expit([odds for odds, _ in found])
        explained = merits.explained(groups, self.grams[1])
        return [
            Division(self.among, shares[at], scores[at], False, 1, None, explained[at], gap, rise)
            for at, ((_, gap), rise) in enumerate(zip(found, rises, strict=True))
        ]

    def with_stability(self, division: Division) -> Division:
        """Search resamples afresh, fit the start nearest to the group, and compare the two."""
        if division.resampled is not None:
            return division
        members = division.members[self.rows]
        resampled = np.zeros((RESAMPLES, len(self.among)), bool)
        for again, (kept, signatures, starts) in zip(resampled, self._resamples, strict=True):
            if len(starts):
                nearest = starts[overlaps(starts, members[kept]).argmax()]
                side = self._odds(signatures, signatures.fit(nearest), kept) > 0
                again[self.rows] = side if (side == members).mean() >= 0.5 else ~side
        stability = float(overlaps(resampled, division.members).mean())
        return replace(division, stability=stability, resampled=resampled)

    def _placings(
        self, signatures: Signatures, starts: np.ndarray
    ) -> Iterator[tuple[np.ndarray, float]]:
        """Log odds for `rows`, and the separation. A large group comes in two forms.

        Held to the vote, a small group keeps its shape. Left to its markers, a large and diffuse
        one, which no start has whole, can gather its samples.
        """
        fitted, settled = np.arange(len(self.searched)), set()
        for vote in recurring(
            starts, int(np.interp(self.share, (0, 1), (FEWEST_TRIED, MOST_TRIED)))
        ):
            signature = signatures.fit(vote > 0.5)
            yield self._odds(signatures, signature, fitted, vote), signature.separation
            large = vote.mean() >= LARGE
            refined = signatures.refined(signature.places > signature.cut) if large else None
            if refined and id(refined) not in settled:
                settled.add(id(refined))
                yield self._odds(signatures, refined, fitted), refined.separation

    @cached_property
    def _resamples(self) -> list[tuple[np.ndarray, Signatures, np.ndarray]]:
        resamples, n = [], len(self.searched)
        for _ in range(RESAMPLES):
            kept = self.rng.permutation(n)[: round(RESAMPLED_SHARE * n)]
            views = [principal_axes(gram[np.ix_(kept, kept)]) for gram in self.grams[:2]]
            ends = along_components(views, self.rng, RESAMPLED_RANKS[-1:])[0]
            starts = smaller_sides(np.vstack([along_trees(views, RESAMPLED_RANKS), ends]))
            resamples.append((kept, Signatures(self.Z[kept], *views[0]), starts))
        return resamples

    def _odds(
        self,
        signatures: Signatures,
        signature: Signature,
        fitted: np.ndarray,
        vote: np.ndarray | None = None,
    ) -> np.ndarray:
        """For each of `rows`. A copy of a fitted sample shares its odds."""
        own, odds = signature.odds(signature.places), np.full(len(self.among), np.nan)
        if vote is not None:
            # A mean and not a sum, since both witnesses saw the same genes.
            own = (own + VOTE * logit(vote.clip(1 - SUREST_VOTE, SUREST_VOTE))) / 2
        odds[self.copies[self.rows[fitted]]] = own
        odds = odds[self.copies[self.rows]]
        if (unplaced := np.isnan(odds)).any():
            odds[unplaced] = signature.odds(signatures.places(signature, self.Z))[unplaced]
        return odds
