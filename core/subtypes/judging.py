"""From divisions to a result: verdicts, causes, the default partition and the consensus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.common.wording import counted
from core.groups import assess_group
from core.subtypes.causes import QUALITY, with_cause
from core.subtypes.cohort import Cohort
from core.subtypes.divisions import Division
from core.subtypes.results import FoundGroup, Split, Subtypes

# The verdicts allow for this many groups, however few the search goes on to list.
TRIES = 16
MOST_IN_CONSENSUS = 500

Judged = tuple[Division, FoundGroup]


def judge(cohort: Cohort, division: Division) -> FoundGroup:
    members, among = division.members, division.among
    verdict = assess_group(
        cohort.geometry,
        members,
        cohort.sheet,
        subjects=cohort.units,
        roles=cohort.roles,
        quality=cohort.quality,
        tries=TRIES,
        among=None if among.all() else among,
    )
    sex = None if cohort.sex is None else cohort.sex[among]
    verdict, cause = with_cause(verdict, members[among], sex)
    return FoundGroup(members, among, verdict, division.stability, cause)


def assemble(cohort: Cohort, tree: Sequence[Judged], groups: Sequence[FoundGroup]) -> Subtypes:
    """`tree` has parents before their children."""
    used = _used(tree)
    tree = [tree[at] for at in np.argsort(~used, kind="stable")]
    names, splits = np.full(len(cohort.usable), "Subtype 1", object), []
    for number, (division, found) in enumerate(tree, 2):
        sides = f"Subtype {number}", names[found.members.argmax()]
        names[found.members] = sides[0]
        confidence = np.maximum(division.shares, 1 - division.shares)
        if not division.strong and division.resampled is not None:
            # Any cut looks sharp on its own markers, so a weak one must also repeat.
            confidence = (confidence + (division.resampled == found.members).mean(axis=0)) / 2
        splits.append(Split(**vars(found), names=sides, confidence=confidence))
    # A broken sample belongs to no subtype, unless broken samples are a branch of their own.
    fits = cohort.usable & ~cohort.quality.failed
    for split in splits[: used.sum()]:
        fits |= split.members & (split.cause == QUALITY)
    shown = np.flatnonzero(cohort.usable)
    shown = np.sort(np.random.default_rng(0).permutation(shown)[:MOST_IN_CONSENSUS])
    consensus = _consensus([division for division, _ in tree[: max(used.sum(), 1)]], shown)
    result = Subtypes(tuple(splits), int(used.sum()), tuple(groups), fits, consensus, shown)
    return replace(
        result,
        headline=_headline(result),
        notes=cohort.notes,
        tries=TRIES,
        as_cells=cohort.as_cells,
    )


def _used(tree: Sequence[Judged]) -> np.ndarray:
    """Which splits the default partition has."""
    used = np.array([division.strong for division, _ in tree], bool)
    for at, (division, _) in enumerate(tree):
        above = [other.among[division.among].all() for other, _ in tree[:at]]
        used[at] &= used[:at][above].all() if above else True
    return used


def _consensus(divisions: Sequence[Division], shown: np.ndarray) -> np.ndarray:
    """Send the samples down the tree once for each resample."""
    rounds = max((len(d.resampled) for d in divisions if d.resampled is not None), default=1)
    found, again = np.zeros(len(shown), int), np.zeros((rounds, len(shown)), int)
    for number, division in enumerate(divisions, 1):
        members, among = division.members[shown], division.among[shown]
        sides = members if division.resampled is None else division.resampled[:, shown]
        again[sides & (again == found[among.argmax()])] = number
        found[members] = number
    return np.mean([labels[:, None] == labels for labels in again], axis=0)


def _headline(result: Subtypes) -> str:
    used = result.splits[: result.n_splits]
    if not used:
        return "No division of these samples is clear enough to call a subtype."
    firm = sum(split.firm and not split.cause for split in used)
    caused = sum(bool(split.cause) for split in used)
    kinds = {"firm": firm, "tentative": len(used) - firm - caused, "with another cause": caused}
    detail = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
    noun = "groups" if caused else "subtypes"
    return (
        f"The samples fall into {len(used) + 1} {noun}, by {counted(len(used), 'split')}: {detail}."
    )
