"""The subtypes as the user has them: the search's tree, cut, named and edited."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.analysis.record import Derivation, Provenance
from core.analysis.subtype_choices import SubtypeChoices
from core.common.wording import listed
from core.groups import Verdict
from core.subtypes import Split, Subtypes

UNASSIGNED = "Unassigned"


@dataclass(frozen=True)
class Subtype:
    """One part of a `Partition`.

    Attributes
    ----------
    name : str
        The user's, or else that of its best marker.
    members : numpy.ndarray
        A mask over the samples in use.
    colour : int
        Its place in the palette. When a subtype is split, the larger side keeps it.
    markers : tuple of str
        The genes that are most clearly higher here than in all other samples.
    split : Split or None
        The split that set it apart. None if its samples were changed by hand.
    verdict : Verdict or None
        That of its split, worded for this side. `Analysis.verdict` gives the same once it is kept.
    firm : bool
        Whether firm splits alone bound it, and it has no other `cause`.
    cause : str or None
        The batch, sex or other cause that a split above it follows.
    provenance : Provenance
        What a verdict on these samples must allow for.
    """

    name: str
    members: np.ndarray
    colour: int
    markers: tuple[str, ...]
    split: Split | None
    verdict: Verdict | None
    firm: bool
    cause: str | None
    provenance: Provenance

    @property
    def size(self) -> int:
        """The number of samples."""
        return int(self.members.sum())

    @property
    def edited(self) -> bool:
        """Whether the search did not find these very samples, so that they have no verdict."""
        return self.split is None

    @property
    def stability(self) -> float | None:
        """That of its split."""
        return self.split.stability if self.split else None

    @property
    def status(self) -> str:
        """One of "firm", "tentative", "other cause" and "edited"."""
        if self.split is None:
            return "edited"
        # A cause further up leaves it in doubt, but is not what set it apart.
        return "firm" if self.firm else "other cause" if self.split.cause else "tentative"


@dataclass(frozen=True)
class Branch:
    """A node of the tree. Each subtype is one leaf.

    Attributes
    ----------
    subtype : Subtype or None
        Set for a leaf.
    children : tuple of Branch
        Empty for a leaf.
    split : Split or None
        What divides the children. None for a leaf, and where edits have changed both sides.
    """

    subtype: Subtype | None = None
    children: tuple[Branch, ...] = ()
    split: Split | None = None

    def walk(self) -> Iterator[Branch]:
        """This node and all below it, from the top down."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def leaves(self) -> tuple[Subtype, ...]:
        """The subtypes below, in the tree's order."""
        return tuple(node.subtype for node in self.walk() if node.subtype)


@dataclass(frozen=True)
class Partition:
    """The samples divided into subtypes. Arrays have one entry per sample in use.

    Attributes
    ----------
    samples : pandas.Index
        The samples' names.
    tree : Branch
        Without leaves if there are no subtypes.
    confidence : numpy.ndarray
        From 0 to 1. NaN for a sample that was placed by hand, and for all if none is divided.
    by_hand : numpy.ndarray
        A mask of the samples that the user moved.
    n_splits : int
        How many of the search's splits are in use.
    found : Subtypes
        The search's own result.
    choices : SubtypeChoices
        The user's.
    waiting : tuple of int
        Positions in `choices.edits` of those that fit no subtype now. They are kept, and apply
        again once they do.
    headline, detail : str
        The answer in a sentence, and what it means.
    notes : tuple of str
        What was adjusted on the user's behalf.
    """

    samples: pd.Index
    tree: Branch
    confidence: np.ndarray
    by_hand: np.ndarray
    n_splits: int
    found: Subtypes
    choices: SubtypeChoices
    waiting: tuple[int, ...] = ()
    headline: str = ""
    detail: str = ""
    notes: tuple[str, ...] = ()

    @property
    def subtypes(self) -> tuple[Subtype, ...]:
        """In the tree's order."""
        return self.tree.leaves

    @property
    def causes(self) -> tuple[str, ...]:
        """The batches and other causes that splits of the tree follow."""
        judged = (node.split or node.subtype for node in self.tree.walk())
        return tuple(dict.fromkeys(each.cause for each in judged if each and each.cause))

    @property
    def labels(self) -> pd.Series:
        """Each sample's subtype, or NaN, as categories in the tree's order."""
        codes = np.full(len(self.samples), -1)
        for code, subtype in enumerate(self.subtypes):
            codes[subtype.members] = code
        names = pd.Index([subtype.name for subtype in self.subtypes], dtype=object)
        return pd.Series(pd.Categorical.from_codes(codes, names), self.samples, name="subtype")

    @property
    def derivation(self) -> Derivation:
        """What to record with `labels` when they are kept as a column."""
        how = "Found by the search for subtypes"
        if self.choices.set_aside:
            how += f", with {listed(self.choices.set_aside)} set aside"
        edited = any(subtype.edited for subtype in self.subtypes)
        return Derivation(
            "subtypes",
            f"{how}{', and changed by hand' if edited else ''}.",
            {subtype.name: subtype.provenance for subtype in self.subtypes},
            {subtype.name: subtype.colour for subtype in self.subtypes},
        )

    @property
    def table(self) -> pd.DataFrame:
        """A row per sample: sample, subtype, confidence, status and placed_by."""
        labels = self.labels
        status = labels.astype(object).map({each.name: each.status for each in self.subtypes})
        columns = {
            "sample": self.samples,
            "subtype": labels.array,
            "confidence": self.confidence.round(3),
            "status": status.astype(object).where(labels.notna(), "unassigned").array,
            "placed_by": np.where(self.by_hand, "hand", "search"),
        }
        return pd.DataFrame(columns)
