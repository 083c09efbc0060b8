"""A short list of the groups that the search for subtypes finds, in a study and in its classes.

Unlike the rest of this package, it stands after `core.subtypes` in the order of imports.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from core.common.errors import InputError
from core.geometry import Geometry, as_geometry
from core.groups.results import FEWEST, LEVEL, Verdict
from core.groups.separation import agree, overlap
from core.groups.subjects import subject_units
from core.groups.verdict import assess_group, checked_sheet
from core.quality import SampleQuality, assess_quality
from core.samples.labels import Labels, encode_labels
from core.subtypes import Subtypes, find_subtypes, subtype_steps
from core.subtypes.borders import as_judged
from core.subtypes.results import STABLE, FoundGroup

MOST_CLASSES = 8
SMALLEST_CLASS = 4 * FEWEST
MOST_SUGGESTIONS = 12
MOST_IN_CLASS = 3
# Groups that are not distinct only fill the list up to this length.
SHORT_LIST = 5
SAME_GROUP = 0.8


@dataclass(frozen=True)
class Suggestion:
    """A group that a search found.

    Attributes
    ----------
    members : array of bool
        A mask of the group, over all samples.
    within : str or None
        The class it was found in. Its verdict then compares it with the rest of that class.
    recurrence : float
        From 0 to 1, how well it is found again when samples are left out.
    verdict : Verdict
        With allowance for the search.
    tries : int
        The number of groups that the search tested.
    among : array of bool
        The group and the samples that it is compared with.
    """

    members: np.ndarray
    within: str | None
    recurrence: float
    verdict: Verdict
    tries: int
    among: np.ndarray


class _Candidate(NamedTuple):
    """`place` is its rank in the search that found it."""

    members: np.ndarray
    among: np.ndarray
    within: str
    stability: float
    place: int


def suggest_groups(
    geometry: Geometry, labels: Labels = None, annotations: pd.DataFrame | None = None, **known: Any
) -> tuple[Suggestion, ...]:
    """List the groups that `find_subtypes` finds in the whole study and inside each class.

    Parameters
    ----------
    geometry : Geometry or matrix
        The samples.
    labels : array-like
        A class per sample, with None or NaN for unlabelled.
    annotations, **known
        The sample sheet, and `subjects`, `roles` and `quality`, as for `assess_group`.

    Returns
    -------
    tuple of Suggestion
        The distinct ones first.
    """
    geometry = as_geometry(geometry)
    whole = find_subtypes(geometry, annotations, **known)
    *_, (_, found) = suggestion_steps(whole, geometry.X, geometry, labels, annotations, **known)
    return found or ()


def suggestion_steps(
    whole: Subtypes,
    values: Any,
    geometry: Geometry,
    labels: Labels = None,
    annotations: pd.DataFrame | None = None,
    *,
    subjects: Labels = None,
    roles: Mapping[str, str] | None = None,
    quality: SampleQuality | None = None,
) -> Iterator[tuple[float, tuple[Suggestion, ...] | None]]:
    """The share of the work done, and at the end the suggestions.

    `whole` is the search of `values`, in which each class is searched too. Its groups keep their
    verdicts. Those of a class are judged on `geometry`, as they will be once selected or saved.
    """
    sheet = checked_sheet(annotations, geometry.n)
    units = subject_units(geometry, sheet, subjects, searched=True)[0]
    quality = quality or assess_quality(geometry)
    candidates: list[_Candidate] = []
    classes, all_tries = _classes(labels, geometry.n), whole.tries
    for done, (name, rows) in enumerate(classes.items()):
        # A class may have too few subjects to be searched.
        with suppress(InputError):
            steps = subtype_steps(
                values[rows],
                sheet[rows],
                units[rows],
                roles=roles,
                quality=quality.take(np.flatnonzero(rows)),
            )
            for step in steps:
                yield 0.7 * (done + step[0]) / len(classes), None
            found = step[2]
            assert found is not None
            candidates += _candidates(found, rows, name)[:MOST_IN_CLASS]
            all_tries += found.tries
    judge = partial(assess_group, geometry, subjects=units, roles=roles, quality=quality)
    judged = [
        (place, _from_the_search(whole, group))
        for place, group in enumerate(whole.groups[:MOST_SUGGESTIONS])
    ]
    # Searching the classes as well is a further chance to be fooled, and they pay for it.
    tries = max(all_tries, 1)
    for done, (members, among, within, stability, place) in enumerate(candidates):
        yield 0.7 + 0.3 * done / len(candidates), None
        verdict = judge(members, sheet, tries=tries, among=among)
        if ((wider := _with_stragglers(members, among, verdict)) != members).any():
            members, verdict = wider, judge(wider, sheet, tries=tries, among=among)
        judged.append((place, Suggestion(members, within, stability, verdict, tries, among)))
    yield 1.0, _best(judged)


def _from_the_search(whole: Subtypes, group: FoundGroup) -> Suggestion:
    """A group that is also a part of the tree has that part's verdict."""
    group = as_judged(whole, group.members) or group
    stability, tries = float(group.stability), max(whole.tries, 1)
    return Suggestion(group.members, None, stability, group.verdict, tries, group.among)


def _with_stragglers(members: np.ndarray, among: np.ndarray, verdict: Verdict) -> np.ndarray:
    """A few markers can miss a distinct group's faintest samples, which all genes put with it."""
    if not verdict.distinct or verdict.projection is None:
        return members
    wider = members.copy()
    wider[among] |= verdict.projection > 0.5
    return wider if agree(members[among], wider[among]) else members


def _classes(labels: Labels, n: int) -> dict[str, np.ndarray]:
    classes = encode_labels(labels, n)
    largest = np.argsort(-classes.sizes, kind="stable")[:MOST_CLASSES]
    return {
        classes.names[code]: classes.codes == code
        for code in largest
        if SMALLEST_CLASS <= classes.sizes[code] < n
    }


def _candidates(found: Subtypes, rows: np.ndarray, within: str) -> list[_Candidate]:
    """As masks over the study. A group inside a class is compared with all the rest of it."""
    candidates = []
    for place, group in enumerate(found.groups):
        members = rows.copy()
        members[rows] = group.members
        candidates.append(_Candidate(members, rows, within, float(group.stability), place))
    return candidates


def _best(judged: list[tuple[int, Suggestion]]) -> tuple[Suggestion, ...]:
    """The most convincing first, and each set of samples once: inside its class, if as good."""
    kept: list[Suggestion] = []
    for _, found in sorted(judged, key=lambda pair: (_standing(pair[1].verdict), pair[0])):
        twin = next((at for at, other in enumerate(kept) if _same(found, other)), None)
        room = MOST_SUGGESTIONS if found.verdict.p_alone <= LEVEL else SHORT_LIST
        if twin is None:
            if _worth_a_look(found) and len(kept) < room:
                kept.append(found)
        elif found.within and _standing(found.verdict) == _standing(kept[twin].verdict):
            kept[twin] = kept[twin] if kept[twin].within else found
    return tuple(kept)


def _worth_a_look(found: Suggestion) -> bool:
    """A search cuts even noise somewhere. With nothing else to show, a group must be stable."""
    verdict = found.verdict
    shows = verdict.p_alone <= LEVEL or verdict.kind == "gradient" or verdict.lead != "shape"
    return verdict.kind != "too_few" and (shows or found.recurrence >= STABLE)


def _same(found: Suggestion, other: Suggestion) -> bool:
    """The same samples, or the two sides of one division."""
    mirrored = np.array_equal(found.among, other.among) and np.array_equal(
        found.members, other.among & ~other.members
    )
    return mirrored or overlap(found.members, other.members) >= SAME_GROUP


def _standing(verdict: Verdict) -> tuple[bool, bool]:
    return not verdict.distinct, verdict.p_alone > LEVEL
