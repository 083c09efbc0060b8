"""Which samples the tests count: each subject once, and no more than they can hold."""

from dataclasses import dataclass

import numpy as np

from core.geometry import Geometry

MOST_SAMPLES = 1000
# Thinning a large study stops before the smaller side has fewer samples than this.
ENOUGH = 100
NEARNESS_AXES = 12


@dataclass(frozen=True)
class Counted:
    """The samples under test, at `positions` in the study, with their own geometry and members.

    `independent` are the positions before any thinning for size. `sizes` are the group's and the
    rest's numbers of units, and `merged` says that some unit has several samples.
    """

    geometry: Geometry
    positions: np.ndarray
    members: np.ndarray
    units: np.ndarray
    independent: np.ndarray
    sizes: tuple[int, int]
    merged: bool
    notes: tuple[str, ...]


def count_samples(
    geometry: Geometry, members: np.ndarray, units: np.ndarray, eligible: np.ndarray | None = None
) -> Counted:
    order = _random_order(geometry)
    order = order if eligible is None else order[eligible[order]]
    inside = members[order]
    sizes = len(np.unique(units[order[inside]])), len(np.unique(units[order[~inside]]))
    kept = independent = order[_once_per_unit(units[order], inside)]
    notes = []
    if len(kept) < len(order):
        notes.append(
            "Samples from one subject, and near-duplicates, count once: the tests use "
            f"{len(kept):,} of {len(order):,} samples."
        )
    if len(kept) > MOST_SAMPLES:
        kept, note = _thinned(geometry, members, kept)
        notes.append(note)
    kept = np.sort(kept)
    part = geometry if len(kept) == geometry.n and geometry.exact else geometry.subset(kept)
    merged = sum(sizes) < len(order)
    return Counted(part, kept, members[kept], units[kept], independent, sizes, merged, tuple(notes))


def _random_order(geometry: Geometry) -> np.ndarray:
    """The samples in a random order that follows their values, and not their places in a file."""
    return np.argsort(np.random.default_rng(0).permutation(geometry.n)[geometry.ranks])


def _once_per_unit(units: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Keep a unit's first sample. A unit on both sides is thinned at one rate on both.

    One from each side would swell the smaller side, and that alone can fake a second peak.
    """
    cells = 2 * units + members
    counts = np.bincount(cells, minlength=2 * units.max(initial=0) + 2)
    here, there = counts[cells], counts[cells ^ 1]
    quota = np.where(there > 0, np.round(here / np.maximum(np.minimum(here, there), 1)), 1)
    by_cell = np.argsort(cells, kind="stable")
    place = np.empty(len(cells), int)
    place[by_cell] = np.arange(len(cells)) - (np.cumsum(counts) - counts)[cells[by_cell]]
    return place < quota


def _thinned(geometry: Geometry, members: np.ndarray, kept: np.ndarray) -> tuple[np.ndarray, str]:
    """Thin both sides alike; if that would lose a small group, drop what is far from it."""
    small = members if members[kept].mean() <= 0.5 else ~members
    total, size = len(kept), int(small[kept].sum())
    kept = kept[: max(MOST_SAMPLES, total * ENOUGH // max(size, 1))]
    if len(kept) == MOST_SAMPLES:
        return kept, f"The tests use a random {MOST_SAMPLES:,} of {total:,} samples."
    places = geometry.principal_coordinates(NEARNESS_AXES)[kept]
    distances = np.linalg.norm(places - places[small[kept]].mean(axis=0), axis=1)
    nearest = np.lexsort((distances, ~small[kept]))[:MOST_SAMPLES]
    return kept[nearest], (
        f"The tests use {MOST_SAMPLES:,} of {total:,} samples: the smaller side and those "
        "nearest to it."
    )
