"""Subsets of the labels, for the accuracy curve and for stability."""

import numpy as np

from core.samples.labels import Classes


def draw_per_class(
    samples: np.ndarray,
    codes: np.ndarray,
    units: np.ndarray,
    count: int | None,
    rng: np.random.Generator,
) -> np.ndarray:
    """Up to `count` of the samples from each class, from different units as far as they last."""
    shuffled = rng.permutation(samples)
    drawn = np.zeros(len(codes), dtype=bool)
    for code in np.unique(codes[samples]):
        members = shuffled[codes[shuffled] == code]
        repeated = np.ones(len(members), dtype=bool)
        repeated[np.unique(units[members], return_index=True)[1]] = False
        drawn[members[np.argsort(repeated, kind="stable")[:count]]] = True
    return np.flatnonzero(drawn)


def units_per_class(classes: Classes, units: np.ndarray) -> list[np.ndarray]:
    return [np.unique(units[classes.codes == code]) for code in range(len(classes.names))]
