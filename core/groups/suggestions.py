"""Candidate subclusters: groups that recur across methods and κ, judged as one search."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.geometry import Geometry, as_geometry
from core.groups.candidates import branches, recurring, with_the_others
from core.groups.embeddings import pictures, settings
from core.groups.independent_samples import representatives
from core.groups.results import FEWEST, LEVEL, Verdict
from core.groups.separation import overlap, tidied
from core.groups.spectrum import spectrum_of
from core.groups.verdict import assess_group, checked_sheet, subjects_in
from core.quality import SampleQuality, assess_quality
from core.samples.labels import Labels, encode_labels

AXES = 6
MOST_CLASSES = 8
SMALLEST_CLASS = 4 * FEWEST
MOST_SUGGESTIONS = 12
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
        The share of pictures that show it.
    verdict : Verdict
        With allowance for the search.
    tries : int
        The number of groups that the search tested.
    """

    members: np.ndarray
    within: str | None
    recurrence: float
    verdict: Verdict
    tries: int


def suggest_groups(
    geometry: Geometry, labels: Labels = None, annotations: pd.DataFrame | None = None, **known: Any
) -> tuple[Suggestion, ...]:
    """Search for groups in the whole study and inside each class.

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
    return [found for _, found in suggestion_steps(geometry, labels, annotations, **known)][-1]


def suggestion_steps(
    geometry: Geometry,
    labels: Labels = None,
    annotations: pd.DataFrame | None = None,
    *,
    subjects: Labels = None,
    roles: Mapping[str, str] | None = None,
    quality: SampleQuality | None = None,
) -> Iterator[tuple[float, tuple[Suggestion, ...]]]:
    """The share of the work done after each small piece, and the suggestions judged so far."""
    geometry = as_geometry(geometry)
    sheet = checked_sheet(annotations, geometry.n)
    units = geometry.units(subjects_in(sheet, subjects)[0])
    quality = quality or assess_quality(geometry)
    scopes, candidates = _scopes(geometry, labels), []
    for done, (name, rows) in enumerate(scopes):
        scope = geometry if name is None else geometry.subset(rows)
        for share, found in _search(scope, units[rows]):
            candidates += [(name, rows, scope, *candidate) for candidate in found]
            yield 0.7 * (done + share) / len(scopes), ()
    judged: list[Suggestion] = []
    for name, rows, scope, members, recurrence in candidates:
        verdict = assess_group(
            scope,
            members,
            sheet.iloc[rows],
            subjects=units[rows],
            roles=roles,
            quality=quality.take(rows),
            tries=len(candidates),
        )
        mask = np.isin(np.arange(geometry.n), rows[members])
        judged.append(Suggestion(mask, name, recurrence, verdict, len(candidates)))
        yield 0.7 + 0.3 * len(judged) / len(candidates), _best(judged)
    yield 1.0, _best(judged)


def _scopes(geometry: Geometry, labels: Labels) -> list[tuple[str | None, np.ndarray]]:
    classes = encode_labels(labels, geometry.n)
    largest = np.argsort(-classes.sizes, kind="stable")[:MOST_CLASSES]
    return [(None, np.arange(geometry.n))] + [
        (classes.names[code], np.flatnonzero(classes.codes == code))
        for code in largest
        if SMALLEST_CLASS <= classes.sizes[code] < geometry.n
    ]


def _search(
    geometry: Geometry, units: np.ndarray
) -> Iterator[tuple[float, list[tuple[np.ndarray, float]]]]:
    """Progress through the pictures, then the recurring groups with their recurrence."""
    kept = representatives(geometry, units)
    if len(kept) < 2 * FEWEST:
        return
    part = geometry if len(kept) == geometry.n else geometry.subset(kept)
    trees = []
    for picture in pictures(part, min(AXES, len(kept) // FEWEST)):
        trees.append(branches(picture.coords))
        yield len(trees) / len(settings(part.n)), []
    found = [(tidied(spectrum_of(part), group), share) for group, share in recurring(trees)]
    different = {group.tobytes(): (group, share) for group, share in reversed(found)}.values()
    yield 1.0, [(with_the_others(geometry, kept, group), share) for group, share in different]


def _best(judged: list[Suggestion]) -> tuple[Suggestion, ...]:
    """The most convincing first, and each set of samples once."""
    kept: list[Suggestion] = []
    for found in sorted(judged, key=lambda s: (_standing(s.verdict), -s.recurrence)):
        repeated = any(_repeats(found, other) for other in kept)
        room = MOST_SUGGESTIONS if found.verdict.p_alone <= LEVEL else SHORT_LIST
        if not repeated and found.verdict.kind != "too_few" and len(kept) < room:
            kept.append(found)
    return tuple(kept)


def _repeats(found: Suggestion, better: Suggestion) -> bool:
    """The same samples again, or mostly a distinct group that is already listed."""
    shared = (found.members & better.members).sum()
    holds_it = shared >= SAME_GROUP * better.members.sum() and 2 * shared > found.members.sum()
    same = overlap(found.members, better.members) >= SAME_GROUP
    return same or bool(holds_it and better.verdict.distinct)


def _standing(verdict: Verdict) -> float:
    """Very small p-values, and those that show nothing, leave the order to recurrence."""
    return float(np.clip(verdict.p_alone, 1e-3, 2 * LEVEL))
