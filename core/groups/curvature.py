"""Is a gap only a bend?

Seen along a straight line, a curved gradient piles up wherever it turns away, which leaves a false
gap between the piles. Counting samples in balls, not slabs, is blind to the turning.
"""

import numpy as np
from scipy.spatial.distance import cdist

from core.geometry import Geometry
from core.groups.gap import excess, gap_p_value, window
from core.groups.spectrum import Spectrum, spectrum_of

# The shares of a neighbourhood's variance, in one direction and in two, on a curve and a sheet.
WINDING = 0.7
THIN = 0.8
FLAT = 0.85
# On a straight line, no other axis has this share of the first one's signal.
STRAIGHT = 0.05
# The share of a difference that the first axes must hold to be said to show it.
MOSTLY = 0.75
# How much bending calls for the count in balls, on thin data and on any data.
BENT_IF_THIN = 0.1
BENT = 0.3
# Empty stretches, in within-side standard deviations, that a slight bend and any bend leave.
SLIGHT, PAST_SLIGHT, PAST_ANY = 0.2, 6, 10
SHUFFLES = 4
MOST_NEIGHBOURHOODS = 100


def bend_p_value(
    signal: np.ndarray, members: np.ndarray, places: np.ndarray, searched: bool
) -> float:
    """The gap's p-value in balls, or 0 where no bend could have made the gap in `places`.

    A search finds the one cut of a winding curve that hides its bending, so `searched` is stricter.
    """
    if signal.shape[1] < 2 or (empty := clearance(places, members)) > PAST_ANY:
        return 0.0
    distances = cdist(signal, signal)
    shares, bending = local_shares(signal, distances), _bending(signal, members)
    if empty > PAST_SLIGHT and bending < (BENT_IF_THIN if searched else SLIGHT):
        return 0.0
    winding = searched and len(shares) > 2 and shares[0] > WINDING
    if not winding and bending < (BENT_IF_THIN if shares[:2].sum() > THIN else BENT):
        return 0.0
    return gap_p_value(_crossing_score(signal, distances, members))


def flatness(geometry: Geometry) -> float:
    """The share of local variance in two directions: near 1 on a curve or a sheet."""
    signal = spectrum_of(geometry).signal
    if signal.shape[1] <= 2:
        return 1.0
    return geometry.cached(
        "group flatness", lambda: float(local_shares(signal, cdist(signal, signal))[:2].sum())
    )


def is_straight(spectrum: Spectrum) -> bool:
    """Whether one axis alone rises much above the noise."""
    variances = (spectrum.signal**2).sum(axis=0)
    return bool((variances[1:] < STRAIGHT * variances[:1]).all())


def is_curved(geometry: Geometry) -> bool:
    """Whether the samples lie on a curve or a sheet. A tumour cohort varies in more ways."""
    return flatness(geometry) > FLAT and not is_straight(spectrum_of(geometry))


def bent_in_picture(spectrum: Spectrum, members: np.ndarray) -> bool:
    """Whether the first axes show the group and bend there, which other factors would hide."""
    shown = np.cumsum((members @ spectrum.axes[:, : spectrum.ranks[-1]]) ** 2)
    counts = (count for count in (2, 3) if count <= spectrum.signal.shape[1])
    return any(
        shown[:count][-1] > MOSTLY * shown[-1]
        and _bending(spectrum.signal[:, :count], members) > BENT_IF_THIN
        for count in counts
    )


def clearance(places: np.ndarray, members: np.ndarray) -> float:
    """The empty stretch between the sides, in their own standard deviations."""
    group, rest = places[members], places[~members]
    spread = np.sqrt((group.var() * len(group) + rest.var() * len(rest)) / len(places))
    return float((group.min() - rest.max()) / max(spread, 1e-12))


def local_shares(signal: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """The typical share of a neighbourhood's variance in its first, second, ... direction."""
    n = len(signal)
    centres = np.argsort(distances.sum(axis=1))[:: -(-n // MOST_NEIGHBOURHOODS)]
    near = signal[np.argsort(distances[centres], axis=1)[:, : max(8, n // 6)]]
    variances = np.linalg.svd(near - near.mean(axis=1, keepdims=True), compute_uv=False) ** 2
    return np.median(variances / np.maximum(variances.sum(axis=1, keepdims=True), 1e-300), axis=0)


def _bending(signal: np.ndarray, members: np.ndarray) -> float:
    """How much farther neighbours get when places along the direction are shuffled in each side.

    In a cloud, a sample's place along the direction has nothing to do with where it lies across
    it, and shuffling changes nothing. On a curve or a fold, shuffling tears neighbours apart.
    """
    along = signal @ np.linalg.lstsq(signal, members - members.mean(), rcond=1e-2)[0]
    across = signal - np.outer(along, along @ signal / max(along @ along, 1e-300))
    rng, growth = np.random.default_rng(0), []
    for side in (members, ~members):
        order = np.flatnonzero(side)[np.argsort(along[side])]
        places = along[order] * across[order].std(axis=0).max() / max(along[order].std(), 1e-12)
        apart = cdist(across[order], across[order], "sqeuclidean")
        shuffled = [_log_spacing(apart, rng.permutation(places)) for _ in range(SHUFFLES)]
        growth.append(np.mean(shuffled, axis=0) - _log_spacing(apart, places))
    return float(np.concatenate(growth).mean())


def _log_spacing(apart: np.ndarray, places: np.ndarray) -> np.ndarray:
    nearest = np.partition(apart + (places[:, None] - places) ** 2, 2, axis=1)[:, :3]
    return np.log(nearest.sum(axis=1) + 1e-300) / 2


def _crossing_score(signal: np.ndarray, distances: np.ndarray, members: np.ndarray) -> float:
    """How far the fullest ball between the sides falls short of a full ball in either side."""
    small = members if members.mean() <= 0.5 else ~members
    size, between = int(small.sum()), distances[small][:, ~small]
    spans = np.sort(distances[small][:, small], axis=1)[:, int(0.85 * (size - 1))]
    radius = max(np.quantile(spans, 0.25), 0.55 * between.min(), 1e-300)
    closest = np.argpartition(between, size, axis=None)[:size]
    ours, theirs = np.unravel_index(closest, between.shape)
    crossings = window(cdist((signal[small][ours] + signal[~small][theirs]) / 2, signal) / radius)
    crossing = crossings[crossings.sum(axis=1).argmax()]
    scores = []
    for side in (small, ~small):
        balls = window(distances[side] / radius)
        full = balls[np.argsort(balls.sum(axis=1))[int(0.75 * len(balls))]]
        scores.append(float(excess(full, crossing)))
    return min(scores)
