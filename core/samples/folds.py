"""Stratified folds and splits that keep each unit (a subject, or replicates) on one side.

`codes` are class codes as in `labels`. `units` has one id per sample, or is None when every
sample stands alone. Unlabelled samples belong to no fold and to neither side of a split.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from core.common.arguments import per_sample
from core.common.errors import InputError
from core.samples.labels import UNLABELLED

NO_FOLD = -1


def merge_units(*groupings: Any) -> Any:
    """One id per sample, shared by samples that any chain of the groupings links.

    A grouping may be None, and a blank entry links nothing. With no grouping the result is None.
    The subjects come last, since a difference in length is blamed on them.
    """
    given = [per_sample(ids) for ids in groupings if ids is not None]
    if not given:
        return None
    n = max(ids.size for ids in given)
    if any(ids.shape != (n,) for ids in given):
        raise InputError(
            f"There are {given[-1].size:,} subjects for {given[0].size:,} samples. "
            "Give one entry per sample."
        )
    samples = np.tile(np.arange(n), len(given))
    leaders = np.concatenate([_first_of_group(ids) for ids in given])
    links = sparse.coo_array((np.ones(samples.size), (samples, leaders)), shape=(n, n))
    return connected_components(links, directed=False)[1].astype(np.intp)


def subject_codes(subjects: Any, n_samples: int) -> np.ndarray:
    """A code per subject, in order of appearance. A sample with none named is its own subject."""
    everyone = np.arange(n_samples)
    return everyone if subjects is None else merge_units(everyone, subjects)


def stratified_folds(
    codes: np.ndarray, units: np.ndarray | None, n_folds: int, seed: Any = 0
) -> np.ndarray:
    """A fold per sample, `NO_FOLD` if unlabelled. With few units the last folds stay empty."""
    labelled, unit_of, stratum = _strata(codes, units)
    order = _shuffled_within(stratum, np.random.default_rng(seed))
    fold_of_unit = np.empty(stratum.size, dtype=np.intp)
    fold_of_unit[order] = np.arange(stratum.size) % n_folds
    folds = np.full(len(codes), NO_FOLD)
    folds[labelled] = fold_of_unit[unit_of]
    return folds


def stratified_split(
    codes: np.ndarray, units: np.ndarray | None, train_share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Sorted positions of a training and a test part.

    Each class trains on at least one unit and, if it has a second, is tested on at least one.
    """
    labelled, unit_of, stratum = _strata(codes, units)
    order = _shuffled_within(stratum, rng)
    sizes = np.bincount(stratum)
    quota = np.maximum(1, np.minimum(np.floor(sizes * train_share + 0.5), sizes - 1))
    place = np.arange(stratum.size) - (np.cumsum(sizes) - sizes)[stratum[order]]
    trains = np.empty(stratum.size, dtype=bool)
    trains[order] = place < quota[stratum[order]]
    return labelled[trains[unit_of]], labelled[~trains[unit_of]]


def scorable_split(
    codes: np.ndarray, units: np.ndarray | None, train_share: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A `stratified_split` with two classes on each side. Units that span classes can deny it."""
    for _ in range(50):
        train, test = stratified_split(codes, units, train_share, rng)
        if np.unique(codes[train]).size > 1 and np.unique(codes[test]).size > 1:
            return train, test
    raise InputError(
        "The subjects cannot be divided so that both training and testing see two classes. "
        "Label more subjects, or check the subject column."
    )


def stratified_subsample(codes: np.ndarray, most: int, per_class: int, seed: int) -> np.ndarray:
    """Sorted positions: `per_class` of every class, then other labelled samples, then the rest."""
    if len(codes) <= most:
        return np.arange(len(codes))
    rng = np.random.default_rng(seed)
    order = _shuffled_within(codes, rng)
    place = np.arange(len(codes)) - codes[order].searchsorted(codes[order])
    turn = np.where(codes[order] == UNLABELLED, 2, place >= per_class)
    return np.sort(order[_shuffled_within(turn, rng)[:most]])


def _first_of_group(ids: np.ndarray) -> np.ndarray:
    named = np.where(pd.isna(ids), "", ids)
    group = pd.factorize(named)[0]
    first = np.unique(group, return_index=True)[1][group]
    return np.where(named == "", np.arange(ids.size), first)


def _strata(
    codes: np.ndarray, units: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labelled positions, the unit of each, and each unit's stratum: its rarest class."""
    codes = np.asarray(codes)
    labelled = np.flatnonzero(codes != UNLABELLED)
    classes = codes[labelled].astype(np.intp)
    if units is None:
        return labelled, np.arange(labelled.size), classes
    found, unit_of = np.unique(np.asarray(units)[labelled], return_inverse=True)
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    stratum = np.full(found.size, rarity.size)
    np.minimum.at(stratum, unit_of, rarity[classes])
    return labelled, unit_of, np.argsort(rarity)[stratum]


def _shuffled_within(stratum: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.lexsort((rng.random(stratum.size), stratum))
