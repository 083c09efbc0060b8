"""Where a group was found, and how it is judged from another view of the study."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from core.analysis.columns import with_labels_behind
from core.analysis.record import Provenance
from core.embeddings import METHODS
from core.groups.suggestions import Suggestion

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


# Allowed for when a group is known to come from a search, but not from how large a one.
USUAL_TRIES = 12


def source_of(analysis: Analysis, suggestion: Suggestion | None = None) -> Provenance | None:
    """For a group picked in this view. One drawn on the whole study needs none."""
    if suggestion is None and analysis.subset is None:
        return None
    source = Provenance(metric=analysis.scope.metric, tries=suggestion.tries if suggestion else 0)
    if suggestion and suggestion.within is None:
        source = replace(source, set_aside=[])
    if analysis.subset:
        source = replace(source, samples=analysis.names.tolist(), within=analysis.subset[1])
    if suggestion and not suggestion.among.all():
        compared = analysis.names[suggestion.among].tolist()
        within = suggestion.within or f"a wider group of {len(compared):,}"
        source = replace(source, compared=compared, within=within)
    return source


def fitted_labels(analysis: Analysis, method: str) -> list[str]:
    """The columns whose classes shaped this picture, through the method or the gene panel."""
    by_method = analysis.label if METHODS[method].uses_labels else None
    by_panel = analysis.panel.label if analysis.panel else None
    return list(with_labels_behind(analysis.record, filter(None, [by_method, by_panel])))


def as_seen(analysis: Analysis, source: Provenance, members: np.ndarray) -> Provenance:
    """A subset that cuts into the compared samples asks a new question, about those on screen."""
    if analysis.subset is None:
        return source
    whole = analysis.changed(subset=None)
    if not (pool(whole, source) & ~whole.names.isin(analysis.names)).any():
        return source
    inside = pool(analysis, source)
    here = Provenance(analysis.names.tolist(), metric=analysis.scope.metric, tries=source.tries)
    if inside.all() or not (inside & ~members).any():
        return here
    return replace(here, compared=analysis.names[inside].tolist(), within=source.within)


def pool(analysis: Analysis, source: Provenance | None) -> np.ndarray:
    """The group and the samples that it is compared with, as a mask."""
    if source is None or source.pool is None:
        return np.ones(len(analysis.samples), dtype=bool)
    return analysis.names.isin(source.pool)


def searched(analysis: Analysis, source: Provenance) -> Analysis:
    """The samples and genes that the group was found on, under the study's present preparation."""
    whole = analysis.changed(subset=None, panel=None, metric=source.metric)
    return whole if source.samples is None else restricted(whole, source.samples)


def verdict_settings(analysis: Analysis) -> dict[str, Any]:
    """What the user has decided about the samples, as a verdict takes it."""
    subjects = analysis.subjects
    return {
        # Given no subjects, the verdict would guess a column that the user has turned down.
        "subjects": np.arange(len(analysis.samples)) if subjects is None else subjects,
        "roles": analysis.record.verdict_roles,
        "quality": analysis.quality,
    }


def restricted(analysis: Analysis, samples: list[str]) -> Analysis:
    """Prepared without any sample but these."""
    record = analysis.record
    others = record.study.obs_names.difference(samples, sort=False)
    narrowed = replace(record, excluded=[*record.excluded, *others])
    return type(analysis)(narrowed, analysis.scope, analysis.cache)
