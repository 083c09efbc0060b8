"""Whether a group is real, and how well it holds together."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from core.analysis.job import Job, Progress
from core.analysis.provenance import pool, restricted, searched, verdict_settings
from core.analysis.record import Provenance
from core.analysis.sample_groups import GroupLike, SampleGroup
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtypes import subtypes_job
from core.common.errors import InputError
from core.groups import Verdict, assess_group
from core.groups.cohesion import cohesion_steps
from core.subtypes import FoundGroup
from core.subtypes.borders import as_judged

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def verdict(analysis: Analysis, group: GroupLike) -> Verdict:
    """Judge a group: distinct, the end of a gradient, a batch, or broken samples?

    It is always judged on label-free genes, and among the samples that it was found in. A
    subtype or suggestion keeps the search's own verdict while the search finds exactly its samples.

    Parameters
    ----------
    group : GroupLike
        See `sample_group`.

    Returns
    -------
    Verdict
    """
    side = analysis.sample_group(group)
    if source := side.source:
        return analysis.memoised("verdict", lambda: _as_found(analysis, side, source), side.key)
    analysis = analysis.changed(panel=None)
    column = side.origin[0] if side.origin else None

    def assess() -> Verdict:
        # A clustering in the sheet is no explanation of its own clusters.
        sheet = analysis.known_sheet.drop(columns=[column] * side.drawn, errors="ignore")
        known = not side.drawn and (column if column and column in sheet else True)
        settings = verdict_settings(analysis)
        return assess_group(analysis.geometry, side.members, sheet, from_sheet=known, **settings)

    return analysis.memoised("verdict", assess, side.key)


def cohesion_job(analysis: Analysis, members: np.ndarray, among: np.ndarray) -> Job:
    """Its result is a `Cohesion`, or None if a side is too small."""
    masks = {"mask": analysis.mask_text(members), "among": analysis.mask_text(among)}
    return Job(_cohesion, analysis.changed(panel=None), **masks)


def _as_found(analysis: Analysis, side: SampleGroup, source: Provenance) -> Verdict:
    found_in = searched(analysis, source)
    members, among = found_in.names.isin(analysis.names[side.members]), pool(found_in, source)
    if (found := _in_the_search(found_in, members, source)) is not None:
        # A projection places the samples that were compared, and no others.
        same = np.array_equal(found.among, among)
        return found.verdict if same else replace(found.verdict, projection=None)
    return assess_group(
        found_in.geometry,
        members,
        found_in.known_sheet,
        tries=source.tries,
        among=among if source.compared else None,
        **verdict_settings(found_in),
    )


def _in_the_search(
    analysis: Analysis, members: np.ndarray, source: Provenance
) -> FoundGroup | None:
    """Asking the search, and storing no verdict, means that none outlives a change to the data."""
    if source.set_aside is None:
        return None
    try:
        found = subtypes_job(analysis, SubtypeChoices(source.set_aside)).result()
    except InputError:
        # What was set aside may have left the sheet since.
        return None
    return as_judged(found, members)


def _cohesion(analysis: Analysis, mask: str, among: str) -> Iterator[Progress]:
    if not (compared := analysis.members({"mask": among})).all():
        analysis = restricted(analysis, analysis.names[compared].tolist())
    members = analysis.members({"mask": mask})
    for share, result in cohesion_steps(analysis.geometry, members, analysis.subjects):
        yield Progress(share, "Trying other methods, κ and genes", result)
