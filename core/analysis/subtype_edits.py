"""Edits to subtypes: made on one partition, and replayed on any cut or search."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pandas as pd

from core.analysis.group_edits import LONGEST_NAME
from core.analysis.partition import UNASSIGNED, Partition, Subtype
from core.analysis.subtype_choices import SubtypeEdit
from core.common.errors import InputError
from core.common.wording import counted, listed

# The Jaccard index from which a subtype counts as the one that an edit was made to.
SAME_SUBTYPE = 0.7


@dataclass(eq=False)
class Part:
    """A subtype while edits are replayed. `leaf` is its label in the search, if it has one."""

    name: str
    members: np.ndarray
    colour: int
    leaf: str | None = None
    named: bool = False


@dataclass
class Replay:
    """The parts of one cut, changed by one edit after another."""

    samples: pd.Index
    parts: list[Part]
    by_hand: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        self.by_hand = np.zeros(len(self.samples), dtype=bool)

    def apply(self, edit: SubtypeEdit) -> bool:
        """Whether it found the subtypes that it concerns. If not, nothing changes."""
        chosen = self.samples.isin(edit.samples)
        if not chosen.any():
            return False
        if edit.kind == "merge":
            return self._merge(chosen)
        if edit.kind == "move":
            return self._move(chosen, edit)
        if part := self._same(chosen):
            part.name, part.named = str(edit.name), True
        return part is not None

    def _same(self, members: np.ndarray, apart_from: np.ndarray | bool = False) -> Part | None:
        kept = np.logical_not(apart_from)
        overlap = {part: _jaccard(part.members & kept, members & kept) for part in self.parts}
        return next((part for part in self.parts if overlap[part] >= SAME_SUBTYPE), None)

    def _merge(self, chosen: np.ndarray) -> bool:
        inside = [part for part in self.parts if chosen[part.members].mean() > 0.5]
        if not inside:
            return False
        union = np.any([part.members for part in inside], axis=0)
        if _jaccard(union, chosen) < SAME_SUBTYPE:
            return False
        largest, *others = inside = sorted(inside, key=lambda part: -part.members.sum())
        name = " + ".join(part.name for part in inside)
        largest.name = name if len(name) <= LONGEST_NAME else f"{largest.name[:45]} and others"
        largest.members = union
        self.parts = [part for part in self.parts if part not in others]
        return True

    def _move(self, chosen: np.ndarray, edit: SubtypeEdit) -> bool:
        target = None
        if edit.into is not None:
            if not (target := self._same(self.samples.isin(edit.into), apart_from=chosen)):
                return False
        elif edit.name:
            colour = next(n for n in count() if n not in {part.colour for part in self.parts})
            self.parts.append(target := Part(edit.name, np.zeros_like(chosen), colour, named=True))
        self.by_hand |= chosen & ~target.members if target else chosen
        for part in self.parts:
            part.members = part.members | chosen if part is target else part.members & ~chosen
        self.parts = [part for part in self.parts if part.members.any()]
        return True


def renaming(partition: Partition, name: str, typed: str) -> SubtypeEdit:
    """Give the subtype `name` the name that was `typed`."""
    subtype, new = _named(partition, name), _checked_name(partition, typed, instead_of=name)
    return SubtypeEdit("rename", f"Named “{new}”", _names(partition, subtype.members), name=new)


def merging(partition: Partition, names: Sequence[str]) -> SubtypeEdit:
    """Make one subtype of several."""
    chosen = [_named(partition, name) for name in dict.fromkeys(names)]
    if len(chosen) < 2:
        raise InputError("Choose at least two subtypes to merge.")
    union = np.any([subtype.members for subtype in chosen], axis=0)
    title = f"Merged {listed(f'“{subtype.name}”' for subtype in chosen)}"
    return SubtypeEdit("merge", title, _names(partition, union))


def moving(
    partition: Partition, members: np.ndarray, into: str | None = None, new: str | None = None
) -> SubtypeEdit:
    """Move samples `into` a subtype, or to a `new` one, or with neither out of all."""
    if not members.any():
        raise InputError("No sample is selected. Lasso some in the plot first.")
    if new is not None:
        name = _checked_name(partition, new)
        title = f"Made “{name}” of {counted(int(members.sum()), 'sample')}"
        return SubtypeEdit("move", title, _names(partition, members), name=name)
    there = partition.labels.isna().to_numpy() if into is None else _named(partition, into).members
    place = "unassigned" if into is None else f"in “{into}”"
    if not (moved := members & ~there).any():
        raise InputError(f"These samples are already {place}.")
    title = f"{'Left' if into is None else 'Put'} {counted(int(moved.sum()), 'sample')} {place}"
    target = None if into is None else _names(partition, there)
    return SubtypeEdit("move", title, _names(partition, moved), target)


def _named(partition: Partition, name: str) -> Subtype:
    for subtype in partition.subtypes:
        if subtype.name == name:
            return subtype
    raise InputError(f"There is no subtype “{name}” any more. Nothing changed.")


def _checked_name(partition: Partition, typed: str, instead_of: str | None = None) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the subtype a name of 1 to {LONGEST_NAME} characters.")
    if name.casefold() == UNASSIGNED.casefold():
        raise InputError(f"“{name}” stands for the samples in no subtype. Choose another name.")
    if name != instead_of and name in (subtype.name for subtype in partition.subtypes):
        raise InputError(f"There is already a subtype “{name}”. To join the two, merge them.")
    return name


def _names(partition: Partition, members: np.ndarray) -> list[str]:
    return partition.samples[members].tolist()


def _jaccard(one: np.ndarray, other: np.ndarray) -> float:
    return (one & other).sum() / max((one | other).sum(), 1)
