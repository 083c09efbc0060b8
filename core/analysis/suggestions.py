"""The groups that Explore suggests, from the one search for subtypes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from core.analysis.job import Job, Progress
from core.analysis.provenance import verdict_settings
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtypes import subtypes_job
from core.groups.suggestions import Suggestion, suggestion_steps

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


def suggestions(analysis: Analysis) -> tuple[Suggestion, ...]:
    """List the best groups that the search for subtypes finds, in all samples and in each class.

    Returns
    -------
    tuple of Suggestion
        Each has `members` and a `verdict` that allows for the search, and serves as a group.
    """
    return suggestions_job(analysis).result()


def suggestions_job(analysis: Analysis) -> Job:
    """Its result is a tuple of `Suggestion`. Derived classes are not searched again."""
    label = None if analysis.label in analysis.record.derived else analysis.label
    return Job(_steps, analysis.changed(panel=None, label=label))


def search_job(analysis: Analysis) -> Job:
    """The search that suggestions start from: that of the subtypes, with nothing set aside."""
    return subtypes_job(analysis, SubtypeChoices())


def _steps(analysis: Analysis) -> Iterator[Progress]:
    """Only the finished list is shown: cards that reorder under the pointer get misclicked."""
    whole = yield from search_job(analysis).run(end=0.5)
    given = analysis.prepared.values, analysis.geometry, analysis.labels, analysis.known_sheet
    for share, found in suggestion_steps(whole, *given, **verdict_settings(analysis)):
        yield Progress((1 + share) / 2, "Judging the groups that were found", found)
