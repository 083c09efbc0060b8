"""What a selection stands for: a drawn group, a class of some column, or a suggestion."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from core.analysis.columns import drawn_columns, group_column, labels_behind, with_labels_behind
from core.analysis.decisions import known_class, known_samples
from core.analysis.provenance import USUAL_TRIES, as_seen, pool, source_of
from core.analysis.record import Derivation, Group, Provenance
from core.common.arguments import sample_mask
from core.common.errors import InputError
from core.groups.suggestions import Suggestion
from core.samples.columns import name_words
from core.samples.labels import encode_labels, label_text

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis


# A sheet column with such a name was computed from the matrix, so its classes count as drawn.
CLUSTERING_WORDS = {"cluster", "clusters", "clustering", "leiden", "louvain", "kmeans", "snn"}
# How the origin of a clicked suggestion begins. No column has an empty name.
SUGGESTED = ["", "suggested"]


@dataclass(frozen=True)
class SampleGroup:
    """A mask over the samples in use. `origin` is the column and value that name exactly these.

    `source` says how they were found, if by a search or inside a subset. `labels` are the sheet's
    columns that shaped the pictures they were drawn on, or whose classes were joined to make them.
    """

    members: np.ndarray
    origin: list[str] | None = None
    drawn: bool = True
    source: Provenance | None = None
    labels: tuple[str, ...] = ()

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
    def key(self) -> tuple[Any, ...]:
        """All that a result about these samples depends on."""
        return np.packbits(self.members), self.drawn, self.origin, self.source

    @property
    def suggested(self) -> bool:
        return self.source is not None and self.source.tries > 0


GroupLike = SampleGroup | Suggestion | str | Collection[Any]


def sample_group(
    analysis: Analysis, group: GroupLike, found: Provenance | None = None
) -> SampleGroup:
    """Some samples, with where they came from, which decides who gets a p-value.

    Parameters
    ----------
    group : GroupLike
        A class of the label column, the name of a saved group, a `(column, class)` tuple, one of
        `suggestions()`, sample names, or a mask over `names`. Names and masks count as picked by
        looking at the data, so their markers get no p-values.
    found : Provenance, optional
        The search or subset that names or a mask came from.

    Returns
    -------
    SampleGroup
    """
    if isinstance(group, SampleGroup):
        return group
    if isinstance(group, Suggestion):
        return suggested_group(analysis, group)
    if isinstance(group, str):
        saved = group not in analysis.classes.names and group_column(group) in analysis.all_columns
        return _known_class(analysis, group_column(group) if saved else analysis.label, group)
    if isinstance(group, tuple) and len(group) == 2 and group[0] in analysis.all_columns:
        return _known_class(analysis, group[0], group[1])
    members = _mask(analysis, group)
    return SampleGroup(members, source=found) if found else picked_group(analysis, members)


def compared_groups(
    analysis: Analysis, group: GroupLike, against: GroupLike | None
) -> tuple[SampleGroup, SampleGroup | None]:
    other = None if against is None else sample_group(analysis, against)
    return sample_group(analysis, group), other


def _known_class(analysis: Analysis, column: str | None, value: Any) -> SampleGroup:
    if column is None:
        raise InputError(f"There is no label column in which to look for the class “{value}”.")
    return class_group(
        analysis, *known_class(analysis.all_columns.iloc[analysis.samples], column, value)
    )


def _mask(analysis: Analysis, group: Collection[Any]) -> np.ndarray:
    names = analysis.record.study.obs_names
    if all(isinstance(name, str) for name in group):
        return analysis.names.isin(known_samples(group, names))
    if isinstance(group, pd.Series) and analysis.names.isin(group.index).all():
        group = group.loc[analysis.names]
    return sample_mask(group, len(analysis.samples))


def class_group(analysis: Analysis, column: str, value: str) -> SampleGroup:
    """One class of a column, or a saved group; empty if there is no such class."""
    members = np.zeros(len(analysis.samples), dtype=bool)
    if column in analysis.all_columns:
        classes = encode_labels(analysis.column(column), len(members))
        if value in classes.names:
            members = classes.codes == classes.names.index(value)
    labels = labels_behind(analysis.record, column)
    if derivation := analysis.record.derived.get(column):
        source = _derived_source(analysis, derivation, value, members)
        return SampleGroup(members, [column, value], True, source, labels)
    own = column in analysis.record.study.obs
    computed = own and not CLUSTERING_WORDS.isdisjoint(name_words(column))
    saved = column in drawn_columns(analysis.record)
    group = next((g for g in analysis.record.groups if saved and g.name == value), None)
    source = _saved_source(analysis, group, members) if group else None
    return SampleGroup(members, [column, value], computed or saved, source, labels)


def _derived_source(
    analysis: Analysis, derivation: Derivation, value: str, members: np.ndarray
) -> Provenance | None:
    """A class that was renamed or added by hand still owes its samples to the search."""
    if not derivation.classes:
        return None
    widest = max(derivation.classes.values(), key=lambda s: (s.tries, s.set_aside is not None))
    source = derivation.classes.get(value) or replace(widest, compared=None, within=None)
    # Samples may have been moved into the class from outside the part that it was found in.
    if moved := analysis.names[members & ~pool(analysis, source)].tolist():
        samples = source.samples and list(dict.fromkeys([*source.samples, *moved]))
        source = replace(
            source, samples=samples, compared=source.compared and source.compared + moved
        )
    return as_seen(analysis, source, members)


def _saved_source(analysis: Analysis, group: Group, members: np.ndarray) -> Provenance | None:
    if group.source:
        return as_seen(analysis, group.source, members)
    return _search_source(analysis, analysis, members) if group.suggested else None


def suggested_group(analysis: Analysis, suggestion: Suggestion) -> SampleGroup:
    return SampleGroup(suggestion.members, source=source_of(analysis, suggestion))


def suggestion_origin(analysis: Analysis) -> list[Any]:
    """It names the search, because a selection outlasts a change of subset, labels or metric."""
    return [*SUGGESTED, analysis.label, analysis.subset, analysis.scope.metric]


def _search_source(analysis: Analysis, search: Analysis, members: np.ndarray) -> Provenance:
    """The suggestion in `search` that has these members; failing that, a search of this view."""
    mask = analysis.mask_text(members)
    for found in search.suggestions():
        if search.mask_text(found.members) == mask:
            return as_seen(analysis, source_of(search, found) or Provenance(), members)
    here = source_of(analysis) or Provenance(metric=analysis.scope.metric)
    return replace(here, tries=USUAL_TRIES)


def selected_group(analysis: Analysis, selection: dict[str, Any] | None) -> SampleGroup:
    """The browser's selection. It counts as drawn unless it was, and still is, a whole class."""
    members = analysis.members(selection)
    origin = (selection or {}).get("origin")
    if origin and origin[:2] == SUGGESTED:
        scope = dict(zip(("label", "subset", "metric"), origin[2:], strict=False))
        return SampleGroup(
            members, source=_search_source(analysis, analysis.changed(**scope), members)
        )
    if origin and np.array_equal((named := class_group(analysis, *origin)).members, members):
        return named
    picked = picked_group(analysis, members)
    shaping = [*picked.labels, *(origin or ())[:1], *((selection or {}).get("fitted") or ())]
    return replace(picked, labels=with_labels_behind(analysis.record, shaping))


def picked_group(analysis: Analysis, members: np.ndarray) -> SampleGroup:
    """Samples picked by hand. If they are a saved group or class, how that was found counts."""
    for group in analysis.record.groups:
        if (group.source or group.suggested) and len(group.samples) >= members.sum() > 0:
            side = class_group(analysis, group_column(group.name), group.name)
            if np.array_equal(side.members, members):
                return side
    for column, derivation in analysis.record.derived.items():
        if derivation.classes and len(values := analysis.column(column)[members].unique()) == 1:
            side = class_group(analysis, column, label_text(values[0]))
            if np.array_equal(side.members, members):
                return side
    return SampleGroup(members)


def other_samples(
    analysis: Analysis, side: SampleGroup, other: SampleGroup | None = None
) -> np.ndarray:
    """`other`, or the rest. Unlabelled samples may belong to a sheet class, so are left out."""
    if other is not None:
        return other.members
    if side.source:
        return ~side.members & pool(analysis, side.source)
    if side.origin and not side.drawn:
        return ~side.members & analysis.column(side.origin[0]).notna().to_numpy()
    return ~side.members


def enclosing_class(analysis: Analysis, side: SampleGroup) -> str | None:
    """The one larger class that holds every member, if the plot shows other samples too."""
    classes, record = analysis.classes, analysis.record
    codes = np.unique(classes.codes[side.members])
    if len(codes) != 1 or not classes.labelled[side.members].all():
        return None
    name, size = classes.names[codes[0]], classes.sizes[codes[0]]
    is_class = analysis.label in record.study.obs or name in (g.name for g in record.groups)
    return name if is_class and side.size + 1 < size < len(side.members) else None


def saved_groups(analysis: Analysis) -> list[SampleGroup]:
    """The saved groups that divide the samples in use."""
    sides = (class_group(analysis, group_column(g.name), g.name) for g in analysis.record.groups)
    return [side for side in sides if _divides(side)]


def class_groups(analysis: Analysis) -> list[SampleGroup]:
    """The classes of the label column, if that is one of the sheet's, in order of name."""
    if analysis.label not in analysis.record.study.obs or len(analysis.classes.names) < 2:
        return []
    return [class_group(analysis, str(analysis.label), name) for name in analysis.classes.names]


def unsaved_selection(analysis: Analysis, selection: Any) -> list[SampleGroup]:
    """The selection, unless it is empty or is one of the saved groups."""
    side = selected_group(analysis, selection)
    saved = any(np.array_equal(side.members, other.members) for other in saved_groups(analysis))
    return [side] if _divides(side) and not saved else []


def _divides(side: SampleGroup) -> bool:
    return 0 < side.size < len(side.members)
