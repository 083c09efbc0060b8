"""Is the ground between a group and the rest emptier than either side?"""

import numpy as np
from scipy.special import ndtr

from core.groups import cloud
from core.groups.results import FEWEST
from core.groups.spectrum import Spectrum

# With the two medians at 0 and 1: where a gap is sought, and each window's half-width.
MIDDLES = (0.4, 0.5, 0.6)
REACH = 0.25
# The price of choosing among three overlapping windows.
WINDOW_CHOICES = 1.5
# Ridge penalties of the held-out views, as shares of the mean eigenvalue.
PENALTIES = (0.2, 0.02)
COST_PER_AXIS = 4
FITTED_VIEWS = 2
BREAK = 1.5


def view_weights(spectrum: Spectrum, members: np.ndarray) -> np.ndarray:
    """How much of each axis (columns) goes into each of four views (rows).

    The first two views use leading axes only: as many as pay their way, then as many as allowed.
    The others are ridge regressions on all axes, and so see differences spread over weak ones.
    """
    ranks, values, n = spectrum.ranks, spectrum.values, len(members)
    gains = cloud.separations(spectrum.axes, members, ranks)
    best = ranks[np.argmax(gains - COST_PER_AXIS * ranks / n)]
    leading = np.arange(len(values)) < np.array([[best], [ranks[-1]]])
    ridges = values / (values + _penalties(spectrum)[:, None])
    return np.vstack([leading, ridges])


def views(spectrum: Spectrum, members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each sample's place in each view. Ridge views place it without its own membership."""
    contrast = members - members.mean()
    places = (weights * (contrast @ spectrum.axes)) @ spectrum.axes.T
    if (batches := spectrum.batches) is not None:
        maps = spectrum.memo.get("ridges", lambda: _ridges_within(spectrum, batches))
        places[FITTED_VIEWS:] = maps @ contrast
        return places
    leverage = weights[FITTED_VIEWS:] @ (spectrum.axes**2).T + 1 / len(members)
    places[FITTED_VIEWS:] = (places[FITTED_VIEWS:] - leverage * contrast) / (1 - leverage)
    return places


def _penalties(spectrum: Spectrum) -> np.ndarray:
    return np.array(PENALTIES) * spectrum.values.sum() / (len(spectrum.axes) - 1)


def _ridges_within(spectrum: Spectrum, batches: np.ndarray) -> np.ndarray:
    """Per penalty, the map from membership to leave-one-out places, with an intercept per batch.

    A corrected sample mirrors its batch mates. With one intercept for all, their share of members
    would set its place, and the batches would fall into clumps.
    """
    gram = spectrum.axes * spectrum.values @ spectrum.axes.T
    mates = batches[:, None] == batches
    centring = np.eye(len(gram)) - mates / mates.sum(axis=1)
    within, maps = centring @ gram @ centring, []
    for penalty in _penalties(spectrum):
        duals = np.linalg.solve(within + penalty * np.eye(len(gram)), centring)
        fitted = gram @ duals
        # A sample without a batch mate takes no part in the fit, so there is nothing to undo.
        own = fitted.diagonal() / np.where(mates.sum(axis=1) > 1, duals.diagonal(), np.inf)
        maps.append(fitted - own[:, None] * duals)
    return np.array(maps)


def medians(places: np.ndarray, members: np.ndarray) -> tuple[float, float]:
    return float(np.median(places[~members])), float(np.median(places[members]))


def gap_score(places: np.ndarray, members: np.ndarray) -> float:
    """By how many standard errors the emptiest middle window falls short of the sparser side."""
    rest, group = medians(places, members)
    if group <= rest:
        return -3.0
    offsets = (places[:, None] - rest) / (group - rest) - np.array([0, 1, *MIDDLES])
    inside = window(offsets / REACH)
    return float(excess(inside[:, :2, None], inside[:, None, 2:]).min(axis=0).max())


def gap_p_value(score: float) -> float:
    return float(min(1, WINDOW_CHOICES * ndtr(-score)))


def window(offsets: np.ndarray) -> np.ndarray:
    """Weights that fall from 1 at the centre to 0 at ±1: steadier than a plain count."""
    return np.maximum(1 - offsets**2, 0)


def excess(here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """The difference between two windows' weighted counts, in standard errors."""
    difference = here - there
    return difference.sum(axis=0) / np.sqrt((difference**2).sum(axis=0) + 1e-9)


def clear_break(places: np.ndarray) -> np.ndarray | None:
    """The samples beyond an empty stretch much wider than the runs of samples beside it."""
    if len(places) < 2 * FEWEST:
        return None
    ordered = np.sort(places)
    below = np.arange(FEWEST - 1, len(places) - FEWEST)
    run = max(FEWEST, len(places) // 10) - 1
    beside = np.maximum(
        ordered[below] - ordered[np.maximum(below - run, 0)],
        ordered[np.minimum(below + 1 + run, len(places) - 1)] - ordered[below + 1],
    )
    margin = ordered[below + 1] - ordered[below] - BREAK * beside
    return places > ordered[below[margin.argmax()]] if margin.max() > 0 else None
