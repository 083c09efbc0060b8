"""The search for subtypes, from a matrix to a judged tree."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.common.arguments import whole_number
from core.quality import SampleQuality
from core.samples.labels import Labels
from core.subtypes.cells import cell_divisions, judge_cells
from core.subtypes.cohort import Cohort, read_cohort
from core.subtypes.divisions import Division
from core.subtypes.judging import Judged, assemble, judge
from core.subtypes.results import FoundGroup, Subtypes
from core.subtypes.tree import MOST_GROUPS, SMALLEST_PART, Tree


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
    steps = subtype_steps(
        X, annotations, subjects, seed, roles=roles, quality=quality, set_aside=set_aside
    )
    _, _, found = deque(steps, maxlen=1)[0]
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
    rng = np.random.default_rng(whole_number(seed, "The seed", least=0))
    yield 0.0, "Looking for subtypes", None
    cohort = read_cohort(X, annotations, subjects, roles, quality, set_aside)
    count, independent = len(np.unique(cohort.copies[cohort.usable])), None
    if not cohort.as_cells and count >= SMALLEST_PART:
        count = len(independent := cohort.independent(rng))
    if count < SMALLEST_PART:
        headline = (
            f"There are too few samples to look for subtypes: it takes {SMALLEST_PART} different "
            f"ones, and this study has {count}. Copies, and replicates of one subject, count once."
        )
        yield 1.0, "Done", replace(assemble(cohort, (), ()), headline=headline)
        return
    splits, listed = _divisions(cohort, independent, rng)
    judged = judge_cells if cohort.as_cells else judge
    tree: list[Judged] = []
    for division in splits:
        tree.append((division, judged(cohort, division)))
        so_far = assemble(cohort, tree, [found for _, found in tree])
        yield 0.7 * len(tree) / (len(tree) + 3), "Looking inside each part", so_far
    known = {(found.among.tobytes(), found.members.tobytes()): found for _, found in tree}
    groups: list[FoundGroup] = []
    for division in listed:
        found = known.get((division.among.tobytes(), division.members.tobytes()))
        groups.append(found or judge(cohort, division))
        yield 0.7 + 0.3 * len(groups) / (MOST_GROUPS + 1), "Judging other groups", so_far
    yield 1.0, "Done", assemble(cohort, tree, groups or [found for _, found in tree])


def _divisions(
    cohort: Cohort, independent: np.ndarray | None, rng: np.random.Generator
) -> tuple[Iterable[Division], Iterable[Division]]:
    """The tree's splits, and the groups to list after them; with none, the splits are listed."""
    if independent is None:
        return cell_divisions(cohort, rng), ()
    tree = Tree(cohort, independent, rng)
    return tree, tree.groups()
