"""The verdict on a split of cells, from as many of them as a test needs."""

from dataclasses import dataclass, field, replace

import numpy as np

from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division
from core.subtypes.judging import judge
from core.subtypes.results import FoundGroup

MOST_MEMBERS, MOST_OTHERS = 200, 400


@dataclass(frozen=True)
class CellDivision(Division):
    """`tested` are the sorted positions of the cells that its verdict is made on."""

    tested: np.ndarray = field(kw_only=True)


def cells_to_test(points: np.ndarray, members: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Thin both sides alike, since two rates would fake a gap; then drop the far others."""
    kept = rng.permutation(len(points))[: len(points) * MOST_MEMBERS // members.sum()]
    others = kept[~members[kept]]
    towards = points[others] @ (points[members].mean(axis=0) - points[~members].mean(axis=0))
    return np.r_[kept[members[kept]], others[np.argsort(-towards)[:MOST_OTHERS]]]


def judge_cells(cohort: Cohort, division: Division) -> FoundGroup:
    assert isinstance(division, CellDivision)
    rows, total = division.tested, int(division.among.sum())
    everyone = np.ones(len(rows), bool)
    few = replace(division, among=everyone, shares=division.shares[rows])
    found = judge(cohort.take(rows), few)
    if len(rows) < total:
        note = (
            f"The tests use {len(rows):,} of {total:,} samples: a random share of the smaller "
            "side, and those nearest to it."
        )
        verdict = replace(found.verdict, projection=None, notes=(*found.verdict.notes, note))
        found = replace(found, verdict=verdict)
    return replace(found, members=division.members, among=division.among)
