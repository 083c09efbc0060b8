"""What a selection stands for: a drawn group, a class of some column, or a suggestion."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core.analysis.analysis import Analysis
from core.analysis.columns import drawn_columns, group_column
from core.analysis.record import Group, Source
from core.analysis.searches import suggestions_job
from core.analysis.sources import USUAL_TRIES, as_seen, pool, source_of
from core.groups.suggestions import Suggestion
from core.samples.columns import name_words
from core.samples.labels import encode_labels

# A sheet column with such a name was computed from the matrix, so its classes count as drawn.
CLUSTERING_WORDS = {"cluster", "clusters", "clustering", "leiden", "louvain", "kmeans", "snn"}
# How the origin of a clicked suggestion begins. No column has an empty name.
SUGGESTED = ["", "suggested"]


@dataclass(frozen=True)
class Side:
    """A mask over the samples in use. `origin` is the column and value that name exactly these.

    `source` says how they were found, if by a search or inside a subset.
    """

    members: np.ndarray
    origin: list[str] | None = None
    drawn: bool = True
    source: Source | None = None

    @property
    def size(self) -> int:
        return int(self.members.sum())

    @property
    def name(self) -> str:
        return self.origin[1] if self.origin else "Selected"

    @property
    def within(self) -> str | None:
        """The class or subset that the group was found in, and is compared with."""
        return self.source.within if self.source else None

    @property
    def suggested(self) -> bool:
        return self.source is not None and self.source.tries > 0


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
    group = next((g for g in analysis.record.groups if saved and g.name == value), None)
    source = _saved_source(analysis, group, members) if group else None
    return Side(members, [column, value], computed or saved, source)


def _saved_source(analysis: Analysis, group: Group, members: np.ndarray) -> Source | None:
    if group.source:
        return as_seen(analysis, group.source, members)
    return _search_source(analysis, analysis, members) if group.suggested else None


def suggested_side(analysis: Analysis, suggestion: Suggestion) -> Side:
    return Side(suggestion.members, source=source_of(analysis, suggestion))


def suggestion_origin(analysis: Analysis) -> list[Any]:
    """It names the search, because a selection outlasts a change of subset, labels or metric."""
    return [*SUGGESTED, analysis.label, analysis.subset, analysis.scope.metric]


def _search_source(analysis: Analysis, search: Analysis, members: np.ndarray) -> Source:
    """The suggestion in `search` that has these members; failing that, a search of this view."""
    mask = analysis.mask_text(members)
    for found in suggestions_job(search).result():
        if search.mask_text(found.members) == mask:
            return as_seen(analysis, source_of(search, found) or Source(), members)
    here = source_of(analysis) or Source(metric=analysis.scope.metric)
    return replace(here, tries=USUAL_TRIES)


def selected_side(analysis: Analysis, selection: dict[str, Any] | None) -> Side:
    """The browser's selection. It counts as drawn unless it was, and still is, a whole class."""
    members = analysis.members(selection)
    origin = (selection or {}).get("origin")
    if origin and origin[:2] == SUGGESTED:
        scope = dict(zip(("label", "subset", "metric"), origin[2:], strict=False))
        return Side(members, source=_search_source(analysis, analysis.changed(**scope), members))
    if origin and np.array_equal((named := class_side(analysis, *origin)).members, members):
        return named
    return picked_side(analysis, members)


def picked_side(analysis: Analysis, members: np.ndarray) -> Side:
    """Samples picked by hand. If they are a saved group, how that was found still counts."""
    for group in analysis.record.groups:
        if (group.source or group.suggested) and len(group.samples) >= members.sum() > 0:
            side = class_side(analysis, group_column(group.name), group.name)
            if np.array_equal(side.members, members):
                return side
    return Side(members)


def other_samples(analysis: Analysis, side: Side, other: Side | None = None) -> np.ndarray:
    """`other`, or the rest. Unlabelled samples may belong to a sheet class, so are left out."""
    if other is not None:
        return other.members
    if side.source:
        return ~side.members & pool(analysis, side.source)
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
