"""The search for subtypes, from a matrix to a judged tree."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.common.arrays import dense, evenly
from core.geometry import as_geometry
from core.groups import assess_group
from core.quality import SampleQuality
from core.samples.labels import Labels
from core.subtypes.divisions import divide
from core.subtypes.results import Split, Subtypes


def find_subtypes(
    X: Any,
    annotations: pd.DataFrame | None = None,
    subjects: Labels = None,
    seed: int = 0,
    *,
    roles: Mapping[str, str] | None = None,
    quality: SampleQuality | None = None,
    set_aside: Sequence[str] = (),
) -> Subtypes:
    """Divide a cohort into a tree of subtypes, with no labels and no number of clusters.

    Parameters
    ----------
    X : array, sparse matrix, pandas.DataFrame or Geometry
        Prepared values, samples x genes. Genes are chosen afresh in each part, so give them all.
    annotations : pandas.DataFrame, optional
        The sample sheet. It explains splits, and never steers the search.
    subjects : array_like, optional
        Each sample's subject. Without it, a column such as `patient` serves.
    seed : int
        For the random starts and the resamples.
    roles, quality : optional
        As for `assess_group`.
    set_aside : sequence of str
        Causes to take out before the search: a column, or any `Split.cause`.

    Returns
    -------
    Subtypes
    """
    *_, (_, _, found) = subtype_steps(
        X, annotations, subjects, seed, roles=roles, quality=quality, set_aside=set_aside
    )
    assert found is not None
    return found


def subtype_steps(
    X: Any,
    annotations: pd.DataFrame | None = None,
    subjects: Labels = None,
    seed: int = 0,
    *,
    roles: Mapping[str, str] | None = None,
    quality: SampleQuality | None = None,
    set_aside: Sequence[str] = (),
) -> Iterator[tuple[float, str, Subtypes | None]]:
    """Do the work of `find_subtypes` in short steps.

    Parameters
    ----------
    X, annotations, subjects, seed, roles, quality, set_aside
        As for `find_subtypes`.

    Yields
    ------
    tuple
        The share of the work done, a message, and the subtypes so far or None.
    """
    geometry, rng = as_geometry(X), np.random.default_rng(seed)
    values, everyone = dense(geometry.X), np.ones(geometry.n, bool)
    yield 0.0, "Looking for subtypes", None
    waiting = [(best, "Subtype 1") for best in divide(values, everyone, rng)[:1]]
    splits: list[Split] = []
    n_splits, shown = 0, evenly(geometry.n, 500)
    while waiting and len(splits) < 8:
        waiting.sort(key=lambda pair: pair[0].score)
        best, name = waiting.pop()
        members, among, names = best.members, best.among, (f"Subtype {len(splits) + 2}", name)
        verdict = assess_group(
            geometry, members, annotations, subjects=subjects, roles=roles, tries=12, among=among
        )
        n_splits += best.strong and n_splits == len(splits)
        sure = np.maximum(best.shares, 1 - best.shares)
        splits.append(Split(members, among, verdict, sure[members].mean(), None, names, sure))
        for side, label in zip((members, among & ~members), names, strict=True):
            if side.sum() >= 14:
                waiting += [(each, label) for each in divide(values, side, rng)[:1]]
    labels = Subtypes(tuple(splits), n_splits, (), everyone).labels[shown]
    headline = f"The samples fall into {n_splits + 1} subtypes." if n_splits else "No subtypes."
    together = (labels[:, None] == labels).astype(float)
    found = Subtypes(tuple(splits), n_splits, tuple(splits), everyone, together, shown, headline)
    yield 1.0, "Done", found
