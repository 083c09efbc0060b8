"""How much groups look like subtypes. Each function takes masks, one to a row."""

import numpy as np

from core.subtypes.candidates import Axes, in_two
from core.subtypes.recurrence import kinship
from core.subtypes.signatures import MODERATION
from core.subtypes.views import TINY

NEIGHBOURS, MOST_AXES, SAMPLES_PER_AXIS = 5, 24, 3
RAISED_GENES, BEST_GENES = 20, 5
# A group that no component finds counts as found by this share of the searches.
UNSEEN = 0.02


def cohesion(groups: np.ndarray, view: Axes) -> np.ndarray:
    """The share of a group's links to near neighbours that stay inside it, beyond chance."""
    n = groups.shape[1]
    places = view.places(max(3, min(MOST_AXES, n // SAMPLES_PER_AXIS)))
    likeness = places @ places.T
    np.fill_diagonal(likeness, -np.inf)
    links = np.zeros_like(likeness)
    np.put_along_axis(links, np.argpartition(-likeness, NEIGHBOURS)[:, :NEIGHBOURS], 1, axis=1)
    reached, chance = groups @ (links + links.T), groups.mean(axis=1)
    return ((reached * groups).sum(axis=1) / reached.sum(axis=1) - chance) / (1 - chance)


def log_recurrence(groups: np.ndarray, components: np.ndarray, searches: int) -> np.ndarray:
    """Of the share of the `searches` for independent components that found each group."""
    return np.log((kinship(groups, components) ** 2).sum(axis=1) / searches + UNSEEN)


def explained(groups: np.ndarray, gram: np.ndarray) -> np.ndarray:
    """The share of the variance that lies between each group and the rest."""
    centred = (groups - groups.mean(axis=1, keepdims=True)).astype(gram.dtype)
    between = ((centred @ gram) * centred).sum(axis=1) / (centred * centred).sum(axis=1)
    return np.maximum(between, 0) / (gram.trace() + TINY)


def raised_markers(groups: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many deviations the best few rise, and how well a cut on them gives the group back.

    A group of poor samples has genes that fall, and a union of subtypes has few that rise in all.
    """
    n, centred = len(values), values - values.mean(axis=0)
    sizes = groups.sum(axis=1, keepdims=True).astype(values.dtype)
    sums = groups.astype(values.dtype) @ centred
    gaps = sums * (1 / sizes + 1 / (n - sizes))
    within = np.maximum((centred * centred).sum(axis=0) - sums * gaps, 0) / (n - 2)
    deviations = np.sqrt(within + MODERATION * within.mean(axis=1, keepdims=True)) + TINY
    effects, count = gaps / deviations, min(RAISED_GENES, values.shape[1])
    best = np.sort(np.partition(effects, -count, axis=1)[:, -count:], axis=1)
    high = in_two(centred @ ((effects >= best[:, :1]) / deviations).T)[0]
    agreement = (high & groups).sum(axis=1) / (high | groups).sum(axis=1)
    return best[:, -BEST_GENES:].mean(axis=1), agreement
