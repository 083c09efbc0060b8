"""The two slower questions, as jobs: how well a group holds together, and which groups recur."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from core.analysis.analysis import Analysis
from core.analysis.job import Job, Progress
from core.analysis.sources import restricted
from core.groups.cohesion import cohesion_steps
from core.groups.suggestions import suggestion_steps


def cohesion_job(analysis: Analysis, members: np.ndarray, among: np.ndarray) -> Job:
    """Its result is a `Cohesion`, or None if a side is too small."""
    masks = {"mask": analysis.mask_text(members), "among": analysis.mask_text(among)}
    return Job(_cohesion, analysis.changed(panel=None), **masks)


def suggestions_job(analysis: Analysis) -> Job:
    """Its result is a tuple of `Suggestion`."""
    return Job(_suggestions, analysis.changed(panel=None))


def verdict_settings(analysis: Analysis) -> dict[str, Any]:
    """What the user has decided about the samples, as a verdict takes it."""
    subjects = analysis.subjects
    return {
        # Given no subjects, the verdict would guess a column that the user has turned down.
        "subjects": np.arange(len(analysis.samples)) if subjects is None else subjects,
        "roles": analysis.record.verdict_roles,
        "quality": analysis.quality,
    }


def _cohesion(analysis: Analysis, mask: str, among: str) -> Iterator[Progress]:
    if not (compared := analysis.members({"mask": among})).all():
        analysis = restricted(analysis, analysis.names[compared].tolist())
    members = analysis.members({"mask": mask})
    for share, result in cohesion_steps(analysis.geometry, members, analysis.subjects):
        yield Progress(share, "Trying other methods, κ and genes", result)


def _suggestions(analysis: Analysis) -> Iterator[Progress]:
    """Only the finished list is shown: cards that reorder under the pointer get misclicked."""
    sheet, settings = analysis.sheet, verdict_settings(analysis)
    for share, found in suggestion_steps(analysis.geometry, analysis.labels, sheet, **settings):
        yield Progress(share, "Looking for subclusters", found if share == 1 else None)
