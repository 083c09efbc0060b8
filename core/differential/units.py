"""What counts as one observation when subjects give several samples.

A unit is a subject's samples of one class. Units are compared either within subjects or between
them, never both, so the test holds however strongly a subject's samples are correlated.
"""

from dataclasses import dataclass

import numpy as np

from core.differential.covariates import Term
from core.differential.design import PAIRED_SHARE
from core.differential.linear_model import averaging, centred_within, independent_columns

# The sum of fewer cells than this is mostly counting noise.
FEWEST_CELLS = 10


@dataclass(frozen=True)
class Units:
    """`codes[i]` is the unit of sample i, or -1 if the sample is left out."""

    codes: np.ndarray
    paired: bool = False
    notes: tuple[str, ...] = ()


def joint_codes(*codes: np.ndarray) -> np.ndarray:
    """One code for each combination that occurs."""
    joint = np.zeros(len(codes[0]), dtype=np.int64)
    for part in codes:
        joint = np.unique(joint * (int(part.max()) + 1) + part, return_inverse=True)[1]
    return joint


def first_of(codes: np.ndarray) -> np.ndarray:
    """The position of the first entry with each code, in order of code."""
    return np.unique(codes, return_index=True)[1]


def plan_units(terms: list[Term], design: np.ndarray, subjects: np.ndarray, cells: bool) -> Units:
    """`design` ends in the columns of the last of the tested `terms`, or of their interaction."""
    kinds = joint_codes(*(_kinds(term, subjects) for term in terms))
    codes = joint_codes(subjects, kinds)
    owner, kind, sizes = subjects[first_of(codes)], kinds[first_of(codes)], np.bincount(codes)
    kept, notes = sizes >= (FEWEST_CELLS if cells else 1), []
    if not kept.any():
        kept[:] = True
    if not kept.all():
        notes.append(
            f"Sums of fewer than {FEWEST_CELLS} cells ({(~kept).sum():,} of {len(kept):,}) are "
            "left out."
        )
    several = kept & (np.bincount(owner, kept)[owner] > 1)
    count = len(np.unique(owner[several]))
    smallest = np.unique(kind[kept], return_counts=True)[1].min()
    paired = count >= max(2, PAIRED_SHARE * smallest) and _differs_within(
        (averaging(codes) @ design)[several], owner[several], terms
    )
    if paired:
        notes.append(f"Each of {count:,} subjects is compared with itself.")
        if alone := int((kept & ~several).sum()):
            notes[-1] += f" The other {alone:,} have nothing to pair, and are left out."
        if not all(term.levels for term in terms):
            notes.append("A trend within a subject is that from its lower to its higher samples.")
        kept = several
    elif count:
        notes.append(f"Subjects in several classes ({count:,}) count in the smallest only.")
        kept = _one_each(owner, kind, kept, several)
    return Units(np.where(kept, np.cumsum(kept) - 1, -1)[codes], bool(paired), tuple(notes))


def _kinds(term: Term, subjects: np.ndarray) -> np.ndarray:
    """Classes; or, for a number that varies mostly within subjects, each one's low and high half.

    Two halves give a subject one degree of freedom, as subjects may each have their own slope.
    """
    if term.levels:
        return term.codes
    departures = centred_within(term.values, subjects)
    within = np.mean(departures**2) > term.values.var() / 2
    return (departures > 1e-9 * term.values.std()) & within


def _differs_within(design: np.ndarray, owner: np.ndarray, terms: list[Term]) -> bool:
    tested = int(np.prod([max(len(term.levels) - 1, 1) for term in terms]))
    return bool(independent_columns(design, joint_codes(owner))[-tested:].all())


def _one_each(
    owner: np.ndarray, kind: np.ndarray, kept: np.ndarray, several: np.ndarray
) -> np.ndarray:
    """Each subject stays where there are fewest."""
    kept, sizes = kept.copy(), np.bincount(kind[kept])
    for subject in np.unique(owner[several]):
        own = np.flatnonzero(several & (owner == subject))
        dropped = np.delete(own, np.argmin(sizes[kind[own]]))
        kept[dropped] = False
        sizes[kind[dropped]] -= 1
    return kept
