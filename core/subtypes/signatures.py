"""A group's own markers, and where they place each sample."""

import numpy as np
from scipy.special import expit

from core.subtypes.views import TINY

MARKERS = 40
SHORTLIST = 3 * MARKERS
# This share of the typical variance is added to each gene's.
MODERATION = 0.2


class Signatures:
    """Scores on the samples `Z`, whose genes are centred."""

    def __init__(self, Z: np.ndarray) -> None:
        self.Z, self.squares = Z, np.einsum("ij,ij->j", Z, Z)

    def places(self, members: np.ndarray) -> np.ndarray:
        """The rest near 0 and the group near 1, each sample by markers weighed without it."""
        n, size = len(members), int(members.sum())
        genes, sums, floor = self._shortlist(members)
        A, inside = self.Z[:, genes], members[:, None].astype(self.Z.dtype)
        sum_in, sum_out = sums - A * inside, -sums - A * (1 - inside)
        mean_in, mean_out = sum_in / (size - inside), sum_out / (n - 1 - size + inside)
        within = self.squares[genes] - A * A - sum_in * mean_in - sum_out * mean_out
        gaps = mean_in - mean_out
        weights = _weights(gaps, np.maximum(within, 0) / (n - 3) + floor)
        return ((A - mean_out) * weights).sum(axis=1) / ((gaps * weights).sum(axis=1) + TINY)

    def places_of(self, others: np.ndarray, members: np.ndarray) -> np.ndarray:
        """The same for samples that had no part in the markers."""
        n, size = len(members), int(members.sum())
        genes, sums, floor = self._shortlist(members)
        gaps = sums * (1 / size + 1 / (n - size))
        weights = _weights(gaps, np.maximum(self.squares[genes] - sums * gaps, 0) / (n - 2) + floor)
        return (others[:, genes] + sums / (n - size)) @ weights / (gaps @ weights + TINY)

    def _shortlist(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        n, size = len(members), int(members.sum())
        sums = self.Z[members].sum(axis=0)
        within = np.maximum(self.squares - sums**2 * (1 / size + 1 / (n - size)), 0) / (n - 2)
        floor = MODERATION * float(within.mean()) + TINY
        count = min(SHORTLIST, len(sums))
        genes = np.argpartition(sums**2 / (within + floor), -count)[-count:]
        return genes, sums[genes], floor


def _weights(gaps: np.ndarray, variances: np.ndarray) -> np.ndarray:
    weights = gaps / variances
    strengths, count = gaps * weights, min(MARKERS, gaps.shape[-1])
    least = np.partition(strengths, -count, axis=-1)[..., -count, None]
    return weights * (strengths >= least)


def membership(places: np.ndarray, known: np.ndarray, members: np.ndarray) -> np.ndarray:
    """The probability of being in the group, from two normal curves fitted to `known` places."""
    inside, outside = known[members], known[~members]
    high, low = np.median(inside), np.median(outside)
    variance = (inside.var() * len(inside) + outside.var() * len(outside)) / len(known) + TINY
    odds = (places - (high + low) / 2) * max(high - low, 0) / variance
    return expit(odds + np.log(len(inside) / len(outside)))


def separation(places: np.ndarray, members: np.ndarray) -> float:
    """The distance between the two sides, in their own deviations."""
    inside, outside = places[members], places[~members]
    return (inside.mean() - outside.mean()) / np.sqrt((inside.var() + outside.var()) / 2 + TINY)
