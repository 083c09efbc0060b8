"""From a search and the user's choices to a `Partition`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np
import pandas as pd

from core.analysis.partition import Branch, Partition, Subtype
from core.analysis.record import Provenance
from core.analysis.subtype_choices import SubtypeChoices
from core.analysis.subtype_edits import Part, Replay
from core.common.wording import listed
from core.subtypes import Split, Subtypes
from core.subtypes.borders import Border

Markers = Callable[[np.ndarray], tuple[str, ...]]
Names = Callable[[np.ndarray, list[np.ndarray]], Iterator[str]]


@dataclass(frozen=True)
class _Node:
    """Of the search's own tree. `split` divides it."""

    label: str
    members: np.ndarray
    border: Border
    split: Split | None = None
    children: tuple[_Node, ...] = ()

    def walk(self) -> Iterator[_Node]:
        yield self
        for child in self.children:
            yield from child.walk()


def divide(
    found: Subtypes,
    choices: SubtypeChoices,
    samples: pd.Index,
    markers: Markers,
    names: Names,
    view: Provenance,
) -> Partition:
    """`markers` gives a mask's genes and `names` its names; `view` is the samples searched."""
    n_splits = min(choices.cuts.get(choices.tree_key, found.n_splits), len(found.splits))
    splits, (labels, confidence) = found.splits[:n_splits], found.cut(n_splits)
    root = _grow(splits[0].names[1], splits, labels, Border()) if splits else None
    nodes = list(root.walk()) if root else []
    replay = Replay(samples, _parts(splits, labels, names))
    waiting = tuple(at for at, edit in enumerate(choices.edits) if not replay.apply(edit))
    _make_names_unique(replay.parts)

    def subtype(part: Part) -> Subtype:
        node = next((n for n in nodes if np.array_equal(n.members, part.members)), None)
        border = node.border if node else Border()
        split = border.split
        cause = border.cause or (split.cause if split else None)
        # Only what the search found may ask it for a verdict.
        aside = sorted(choices.set_aside) if split else None
        source = replace(view, tries=found.tries, set_aside=aside)
        if split and not split.among.all():
            near = [p for p in replay.parts if split.among[p.members].mean() > 0.5]
            kin = listed((p.name for p in near if p is not part), 3)
            branch = f"its branch ({kin})" if kin else "its branch"
            source = replace(source, compared=samples[split.among].tolist(), within=branch)
        firm, genes = bool(split and border.firm and not cause), markers(part.members)
        judged = split, border.verdict, firm, cause
        return Subtype(part.name, part.members, part.colour, genes, *judged, source)

    leaves = [(part.leaf, Branch(subtype(part))) for part in replay.parts]
    searched = _branch(root, dict(leaves)) if root else None
    top = [*filter(None, [searched]), *(leaf for label, leaf in leaves if label is None)]
    tree = top[0] if len(top) == 1 else Branch(children=tuple(top))
    confidence = np.where(replay.by_hand | (not splits), np.nan, confidence)
    return Partition(samples, tree, confidence, replay.by_hand, n_splits, found, choices, waiting)


def _grow(label: str, splits: tuple[Split, ...], labels: np.ndarray, border: Border) -> _Node:
    at = next((at for at, split in enumerate(splits) if split.names[1] == label), None)
    if at is None:
        return _Node(label, labels == label, border)
    split, later = splits[at], splits[at + 1 :]
    side, rest = (
        _grow(name, later, labels, its)
        for name, its in zip(split.names, border.divided_by(split), strict=True)
    )
    return _Node(label, side.members | rest.members, border, split, (side, rest))


def _parts(splits: tuple[Split, ...], labels: np.ndarray, names: Names) -> list[Part]:
    """Each gets the best of its names that no earlier one has taken."""
    in_order = [*(split.names[1] for split in splits[:1]), *(split.names[0] for split in splits)]
    parts: list[Part] = []
    masks = {label: mask for label in in_order if (mask := labels == label).any()}
    for colour, label in enumerate(in_order):
        if (members := masks.get(label)) is not None:
            others = [mask for mask in masks.values() if mask is not members]
            choices = chain(names(members, others), [f"Subtype {colour + 1}"])
            name = next(name for name in choices if name not in (part.name for part in parts))
            parts.append(Part(name, members, colour, label))
    return parts


def _make_names_unique(parts: list[Part]) -> None:
    """After another search, the user's name for one subtype may be the default for another."""
    taken: set[str] = set()
    for part in sorted(parts, key=lambda part: not part.named):
        names = chain([part.name], (f"{part.name} {number}" for number in count(2)))
        part.name = next(name for name in names if name not in taken)
        taken.add(part.name)


def _branch(node: _Node, leaves: dict[str | None, Branch]) -> Branch | None:
    """Without the leaves that edits have emptied. A split stands while either side does."""
    if not node.children:
        return leaves.get(node.label)
    children = [branch for child in node.children if (branch := _branch(child, leaves))]
    if len(children) < 2:
        return next(iter(children), None)
    intact = any(
        np.array_equal(np.any([leaf.members for leaf in branch.leaves], axis=0), child.members)
        for branch, child in zip(children, node.children, strict=True)
    )
    return Branch(children=tuple(children), split=node.split if intact else None)
