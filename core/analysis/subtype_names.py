"""The genes that are higher in a subtype, and the name that they give it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from core.analysis.gene_names import human_symbols
from core.analysis.sample_groups import SampleGroup
from core.common.arrays import dense, evenly
from core.common.errors import InputError

if TYPE_CHECKING:
    from core.analysis.analysis import Analysis

MARKERS_SHOWN, MOST_MARKERS = 6, 100
# More samples a side than this would hardly change the best markers, or a mean, only delay them.
MARKER_SAMPLES, MEAN_SAMPLES = 2000, 100
# Another subtype shares a marker if its mean is within this share of the range of the means.
AS_HIGH = 0.25
# A marker with less than this share of the best one's effect may be noise, and names nothing.
STRONG = 0.5


class _Marker(NamedTuple):
    name: str
    row: int
    effect: float


def higher_genes(
    analysis: Analysis, members: np.ndarray, others: np.ndarray | None = None
) -> pd.DataFrame:
    """The best rows of `markers`; none if either side is too small to have any."""
    sides = members, ~members if others is None else others

    def best() -> pd.DataFrame:
        group, against = (SampleGroup(_thinned(side, MARKER_SAMPLES)) for side in sides)
        try:
            found = analysis.markers(group, against, auc_genes=MOST_MARKERS)
        except InputError:
            return pd.DataFrame({"rank": [], "effect": []}, np.empty(0, dtype=int))
        return found.table.iloc[found.strongest(MOST_MARKERS, 1)]

    return analysis.cached("subtype markers", best, np.packbits(sides))


def marker_names(analysis: Analysis, members: np.ndarray) -> tuple[str, ...]:
    return tuple(marker.name for marker in _best_markers(analysis, members, ~members))


def default_names(
    analysis: Analysis, members: np.ndarray, others: list[np.ndarray]
) -> Iterator[str]:
    """Best first. A marker that one of the `others` shares needs a second that sets it apart."""
    if not (markers := _strong(_best_markers(analysis, members, ~members))):
        return
    values, genes = analysis.prepared.values, np.array([marker.row for marker in markers])
    means = np.array([_means(values, part, genes) for part in (members, *others)])
    shared = means[1:] >= means[0] - AS_HIGH * (means[0] - means.min(axis=0))
    sharing = list(zip(markers, shared.T, strict=True))
    yield from (f"{marker.name} high" for marker, rivals in sharing if not rivals.any())
    for marker, rivals in sharing:
        if rivals.any():
            near = np.any([others[at] for at in np.flatnonzero(rivals)], axis=0)
            yield from _paired_names(analysis, marker.name, members, near)


def _paired_names(
    analysis: Analysis, first: str, members: np.ndarray, rivals: np.ndarray
) -> Iterator[str]:
    higher = _best_markers(analysis, members, rivals)
    lower = _best_markers(analysis, rivals, members)
    for second in _strong([*higher, *lower]):
        if second.name != first:
            pattern = "{} and {} high" if second in higher else "{} high, {} low"
            yield pattern.format(first, second.name)


def _strong(markers: list[_Marker]) -> list[_Marker]:
    least = STRONG * max((marker.effect for marker in markers), default=0)
    return [marker for marker in markers if marker.effect >= least]


def _best_markers(analysis: Analysis, members: np.ndarray, others: np.ndarray) -> list[_Marker]:
    """Among the best, genes with one symbol come first: a probe's number tells nothing."""

    def best() -> list[_Marker]:
        effects = higher_genes(analysis, members, others)["effect"][: 2 * MARKERS_SHOWN]
        genes = analysis.genes.iloc[effects.index]
        unknown = (genes["name"] == genes["id"]) & (human_symbols(analysis)[genes.index] == "")
        rows = sorted(genes.index, key=lambda row: (unknown[row], ";" in genes["name"][row]))
        names = genes["name"][rows].drop_duplicates()[:MARKERS_SHOWN]
        return [_Marker(name, row, effects[row]) for row, name in names.items()]

    # A new cut or name is an edit of the study too, but changes no gene's name.
    record = analysis.record
    names = record.id, record.revisions.get("genes", record.revision)
    sides = np.packbits([members, others])
    return analysis.memoised("subtype marker names", best, names, sides)


def _means(values: Any, members: np.ndarray, genes: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(_thinned(members, MEAN_SAMPLES))
    return dense(values[np.ix_(rows, genes)]).mean(axis=0)


def _thinned(members: np.ndarray, most: int) -> np.ndarray:
    rows, kept = np.flatnonzero(members), np.zeros_like(members)
    kept[rows[evenly(len(rows), most)]] = True
    return kept
