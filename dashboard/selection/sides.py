"""What a selection stands for: a drawn group, a class of some column, or a suggestion."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.columns import name_words
from core.groups.suggestions import Suggestion
from core.labels import encode_labels
from dashboard.analysis import Analysis
from dashboard.columns import drawn_columns
from dashboard.selection.searches import suggestions_job

# A sheet column with such a name was computed from the matrix, so its classes count as drawn.
CLUSTERING_WORDS = {"cluster", "clusters", "clustering", "leiden", "louvain", "kmeans", "snn"}
# The origin of a selection made by clicking a suggestion. No column has an empty name.
SUGGESTED = ["", "suggested"]


@dataclass(frozen=True)
class Side:
    """A mask over the samples in use. `origin` is the column and value that name exactly these."""

    members: np.ndarray
    origin: list[str] | None = None
    drawn: bool = True
    suggestion: Suggestion | None = None

    @property
    def size(self) -> int:
        return int(self.members.sum())

    @property
    def name(self) -> str:
        return self.origin[1] if self.origin else "Selected"

    @property
    def within(self) -> str | None:
        """The class that a suggestion was found in, and is compared with."""
        return self.suggestion.within if self.suggestion else None


def class_side(analysis: Analysis, column: str, value: str) -> Side:
    """One class of a column, or a saved group; empty if there is no such class."""
    members = np.zeros(len(analysis.samples), dtype=bool)
    if column in analysis.all_columns:
        classes = encode_labels(analysis.column(column), len(members))
        if value in classes.names:
            members = classes.codes == classes.names.index(value)
    own = column in analysis.record.study.obs
    computed = own and not CLUSTERING_WORDS.isdisjoint(name_words(column))
    saved = column in drawn_columns(analysis.record)
    suggested = saved and any(g.suggested and g.name == value for g in analysis.record.groups)
    suggestion = _suggestion_of(analysis, members) if suggested else None
    return Side(members, [column, value], computed or saved, suggestion)


def _suggestion_of(analysis: Analysis, members: np.ndarray) -> Suggestion | None:
    found = suggestions_job(analysis).result()
    return next((each for each in found if np.array_equal(each.members, members)), None)


def selected_side(analysis: Analysis, selection: dict[str, Any] | None) -> Side:
    """The browser's selection. It counts as drawn unless it was, and still is, a whole class."""
    members = analysis.members(selection)
    origin = (selection or {}).get("origin")
    if origin == SUGGESTED:
        return Side(members, suggestion=_suggestion_of(analysis, members))
    if origin and np.array_equal((named := class_side(analysis, *origin)).members, members):
        return named
    return Side(members)


def other_samples(analysis: Analysis, side: Side, other: Side | None = None) -> np.ndarray:
    """`other`, or the rest. Unlabelled samples may belong to a sheet class, so are left out."""
    if other is not None:
        return other.members
    if side.within is not None:
        return ~side.members & class_side(analysis, analysis.label or "", side.within).members
    if side.origin and not side.drawn:
        return ~side.members & analysis.column(side.origin[0]).notna().to_numpy()
    return ~side.members


def other_name(side: Side, other: Side | None) -> str:
    if other is None:
        return "the rest" if side.within is None else f"the rest of {side.within}"
    return f"the other {other.name}" if other.name == side.name else other.name


def enclosing_class(analysis: Analysis, side: Side) -> str | None:
    """The one larger class that holds every member, if the plot shows other samples too."""
    classes, record = analysis.classes, analysis.record
    codes = np.unique(classes.codes[side.members])
    if len(codes) != 1 or not classes.labelled[side.members].all():
        return None
    name, size = classes.names[codes[0]], classes.sizes[codes[0]]
    is_class = analysis.label in record.study.obs or name in (g.name for g in record.groups)
    return name if is_class and side.size + 1 < size < len(side.members) else None
