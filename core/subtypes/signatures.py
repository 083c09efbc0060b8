"""A group's own markers, and where they place each sample."""

from dataclasses import dataclass

import numpy as np

from core.groups.results import FEWEST
from core.subtypes.views import TINY

MARKERS = 30
SHORTLIST = 3 * MARKERS
# This share of the typical variance is added to each gene's.
MODERATION = 0.2
# So many leading axes may be discounted, given so many samples for each.
NUISANCE_AXES, SAMPLES_PER_NUISANCE = 8, 8
ROUNDS = 4
# This share of the gap is added to each side's spread, so that a wide gap is cut in its middle.
STEADYING = 0.03
# However wide the gap, a sample in the middle of it is in doubt.
SUREST_SEPARATION = 4


@dataclass(frozen=True)
class Signature:
    """`places` are high in members, each sample placed by markers weighed without it.

    `effects` are those of the shortlisted `genes`, in deviations. `mixture` weighs the nuisance
    axes and, last, the markers' score. `gap` and `variance` are the places' own.
    """

    members: np.ndarray
    genes: np.ndarray
    effects: np.ndarray
    weights: np.ndarray
    mixture: np.ndarray
    places: np.ndarray
    cut: float
    gap: float
    variance: float

    @property
    def separation(self) -> float:
        """The distance between the two sides, in their own deviations."""
        inside, outside = self.places[self.members], self.places[~self.members]
        return (inside.mean() - outside.mean()) / np.sqrt((inside.var() + outside.var()) / 2 + TINY)

    def odds(self, places: np.ndarray) -> np.ndarray:
        """The log odds of being a member."""
        return (places - self.cut) * min(self.gap / self.variance, SUREST_SEPARATION**2 / self.gap)


class Signatures:
    """Fits on the samples `Z`, which have these principal axes."""

    def __init__(self, Z: np.ndarray, axes: np.ndarray, lengths: np.ndarray) -> None:
        self.centre = Z.mean(axis=0)
        self.Z = Z - self.centre
        self.squares = np.einsum("ij,ij->j", self.Z, self.Z)
        rank = min(NUISANCE_AXES, len(Z) // SAMPLES_PER_NUISANCE, Z.shape[1] // 4)
        rank = int((lengths[:rank] > 1e-2 * lengths[0]).sum())
        self.axes = axes[:, :rank]
        self.loadings = self.Z.T @ self.axes / lengths[:rank] ** 2
        self._fitted: dict[bytes, Signature] = {}

    def refined(self, members: np.ndarray) -> Signature | None:
        """Let markers and members correct one another. None if the group dwindles."""
        for _ in range(ROUNDS):
            members = members if 2 * members.sum() <= len(members) else ~members
            if members.sum() < FEWEST - 1:
                return None
            if (key := members.tobytes()) not in self._fitted:
                self._fitted[key] = self.fit(members)
            found = self._fitted[key]
            members = found.places > found.cut
        return found if found.members.sum() >= FEWEST else None

    def places(self, signature: Signature, others: np.ndarray) -> np.ndarray:
        """For samples that had no part in the fit."""
        direction = (self.loadings @ signature.mixture[:-1]).astype(others.dtype)
        direction[signature.genes] += signature.weights * signature.mixture[-1]
        return others @ direction - self.centre @ direction

    def fit(self, members: np.ndarray) -> Signature:
        n, size = len(members), int(members.sum())
        sums, spread = self.Z[members].sum(axis=0), 1 / size + 1 / (n - size)
        within = np.maximum(self.squares - sums**2 * spread, 0) / (n - 2)
        floor = MODERATION * float(within.mean()) + TINY
        effects = sums * spread / np.sqrt(within + floor)
        genes = np.argpartition(np.abs(effects), -min(SHORTLIST, len(sums)))[-SHORTLIST:]
        scores = self._held_out(members, genes, sums[genes], floor)
        places, mixture = self._discounted(scores, members)
        inside, outside = np.sort(places[members]), np.sort(places[~members])
        high, low = inside[size // 2], outside[(n - size) // 2]
        gap = max(float(high - low), 1e-3)
        variance = float(inside.var() * size + outside.var() * (n - size)) / n + TINY
        # Markers vary where they are on and hardly where they are off, so the middle is no place.
        ours, theirs = np.abs(inside - high).mean(), np.abs(outside - low).mean()
        ours, theirs = ours + STEADYING * gap, theirs + STEADYING * gap
        cut = low + gap * theirs / (ours + theirs) + variance / gap * np.log((n - size) / size)
        weights = _weights(sums[genes] * spread, within[genes] + floor)
        weights /= sums[genes] * spread @ weights + TINY
        return Signature(
            members, genes, effects[genes], weights, mixture, places, cut, gap, variance
        )

    def _held_out(
        self, members: np.ndarray, genes: np.ndarray, sums: np.ndarray, floor: float
    ) -> np.ndarray:
        n, size = len(members), int(members.sum())
        A, inside = self.Z[:, genes], members[:, None].astype(self.Z.dtype)
        sum_in, sum_out = sums - A * inside, -sums - A * (1 - inside)
        mean_in, mean_out = sum_in / (size - inside), sum_out / (n - 1 - size + inside)
        within = self.squares[genes] - A * A - sum_in * mean_in - sum_out * mean_out
        gaps = mean_in - mean_out
        weights = _weights(gaps, np.maximum(within, 0) / (n - 3) + floor)
        return ((A - mean_out) * weights).sum(axis=1) / ((gaps * weights).sum(axis=1) + TINY)

    def _discounted(self, scores: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A leave-one-out discriminant on the score and the axes, which cancels what they share.

        A group that crosses a stronger difference, such as a batch, is sharpened by it.
        """
        target, shared = members - members.mean(), self.axes.T @ scores
        own = scores - scores.mean() - self.axes @ shared
        length = float(np.linalg.norm(own)) + TINY
        basis = np.column_stack([self.axes, own / length])
        fit, leverage = basis.T @ target, (basis**2).sum(axis=1) + 1 / len(scores)
        places = (basis @ fit - leverage * target) / np.maximum(1 - leverage, 1e-6)
        slope = fit[-1] / length
        return places, np.append(fit[:-1] - slope * shared, slope)


def _weights(gaps: np.ndarray, variances: np.ndarray) -> np.ndarray:
    weights = gaps / variances
    strengths, count = gaps * weights, min(MARKERS, gaps.shape[-1])
    least = np.partition(strengths, -count, axis=-1)[..., -count, None]
    return weights * (strengths >= least)
