"""What the report, the .h5ad file and the script take from the page's settings."""

from collections.abc import Generator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from core.analysis.analysis import Analysis
from core.analysis.columns import group_column
from core.analysis.job import Job, Progress
from core.analysis.sides import Side, class_side, selected_side
from core.embeddings import METHODS
from core.preparation import Recipe
from dashboard.address import View
from dashboard.results.picture import Picture, initial_kappa
from dashboard.tabs.compare import controls
from dashboard.tabs.compare.controls import Choices


def applied_recipe(analysis: Analysis) -> Recipe:
    """The recipe, less a batch correction that the samples in use do not allow."""
    recipe = analysis.record.recipe
    return (
        replace(recipe, batch=None, protected=None) if analysis.prepared.batches is None else recipe
    )


def shown_methods(analysis: Analysis, picture: Picture) -> list[str]:
    """The six, less those that lack labels, and the plotted one if it is not among them."""
    labelled = len(analysis.classes.names) > 1
    six = [m.name for m in METHODS.values() if m.standard and (labelled or not m.uses_labels)]
    return list(dict.fromkeys([*six, picture.method]))


def compare_choices(analysis: Analysis, view: View) -> Choices:
    """The Compare tab's settings, read from its controls as they would be laid out."""
    laid_out = controls.layout(analysis, view)
    own = (laid_out[state.component_id].value for state in controls.STATES[2:])
    return Choices.of(asdict(analysis.scope), initial_kappa(view), *own)


def group_sides(analysis: Analysis) -> list[Side]:
    """The saved groups that divide the samples in use."""
    sides = (class_side(analysis, group_column(g.name), g.name) for g in analysis.record.groups)
    return [side for side in sides if _divides(side)]


def class_sides(analysis: Analysis) -> list[Side]:
    """The classes of the label column, if that is one of the sheet's, in order of name."""
    if analysis.label not in analysis.record.study.obs or len(analysis.classes.names) < 2:
        return []
    return [class_side(analysis, str(analysis.label), name) for name in analysis.classes.names]


def selection_sides(analysis: Analysis, selection: Any) -> list[Side]:
    """The selection, unless it is empty or is one of the saved groups."""
    side = selected_side(analysis, selection)
    saved = any(np.array_equal(side.members, other.members) for other in group_sides(analysis))
    return [side] if _divides(side) and not saved else []


def run_job(job: Job, start: float = 0, end: float = 1) -> Generator[Progress, None, Any]:
    """A tab's job as part of a longer one. Neither computes again what the other has."""
    cache = job.analyses[0].cache
    if (result := cache.read(job.key)) is None:
        for progress in job.steps():
            result = progress.result
            yield Progress(start + (end - start) * progress.share, progress.message)
    return cache.get(job.key, lambda: result)


def _divides(side: Side) -> bool:
    return 0 < side.size < len(side.members)
