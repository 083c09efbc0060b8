"""What a search for subtypes returns."""

from dataclasses import dataclass, field

import numpy as np

from core.common.arguments import whole_number
from core.groups import Verdict

# From this stability, a distinct split is firm.
STABLE = 0.75
# A sample that is less likely than this to be in its subtype is left unassigned.
LEAST_CONFIDENCE = 0.6


@dataclass(frozen=True)
class FoundGroup:
    """A group of samples that the search found.

    Attributes
    ----------
    members, among : numpy.ndarray
        Masks over all samples: the group, and the part of the cohort that it was found in.
    verdict : Verdict
        On the group against the rest of `among`, with allowance for the search.
    stability : float
        From 0 to 1: how well the group is found again when samples are left out.
    cause : str or None
        What may have made it, other than a subtype. `set_aside` accepts this name.
    """

    members: np.ndarray
    among: np.ndarray
    verdict: Verdict
    stability: float
    cause: str | None

    @property
    def firm(self) -> bool:
        """Whether it is both distinct and stable. Otherwise it is tentative."""
        return self.verdict.distinct and self.stability >= STABLE


@dataclass(frozen=True)
class Split(FoundGroup):
    """One fork of the tree, which divides `among` into `members` and the rest.

    Attributes
    ----------
    members, among, verdict, stability, cause
        As in `FoundGroup`. `members` is the smaller side.
    names : tuple of str
        The labels of `members` and of the rest. The rest keeps the label that the whole part
        had, so a finer cut adds one label and changes no other.
    confidence : numpy.ndarray
        For every sample, the probability that it is on the right side; 1 outside `among`.
    """

    names: tuple[str, str]
    confidence: np.ndarray


@dataclass(frozen=True)
class Subtypes:
    """A tree of subtypes.

    Attributes
    ----------
    splits : tuple of Split
        The best first, and a parent before its children. Those past `n_splits` are weaker.
    n_splits : int
        How many splits the default partition uses; 0 if there are no subtypes.
    groups : tuple of FoundGroup
        The best first. They may overlap, and cut across the tree.
    fits : numpy.ndarray
        A mask of the samples that can be given a subtype.
    consensus : numpy.ndarray
        For each pair of `consensus_samples`, the share of resamples that put them together.
    consensus_samples : numpy.ndarray
        The positions of at most 500 samples.
    headline : str
        The conclusion in plain words.
    notes : tuple of str
        What was adjusted on the caller's behalf.
    tries : int
        The number of groups that the verdicts allow for.
    as_cells : bool
        Whether the search for single cells and very large studies was used.
    """

    splits: tuple[Split, ...]
    n_splits: int
    groups: tuple[FoundGroup, ...]
    fits: np.ndarray
    consensus: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    consensus_samples: np.ndarray = field(default_factory=lambda: np.empty(0, int))
    headline: str = ""
    notes: tuple[str, ...] = ()
    tries: int = 0
    as_cells: bool = False

    @property
    def labels(self) -> np.ndarray:
        """Each sample's subtype in the default partition, or None."""
        return self.cut(self.n_splits)[0]

    @property
    def confidence(self) -> np.ndarray:
        """From 0 to 1, how sure each sample's place in the default partition is."""
        return self.cut(self.n_splits)[1]

    def cut(self, n_splits: int) -> tuple[np.ndarray, np.ndarray]:
        """Cut the tree coarser or finer.

        Parameters
        ----------
        n_splits : int
            How many of the first `splits` to use.

        Returns
        -------
        labels : numpy.ndarray
            Each sample's subtype, or None if it is unassigned. With no split, all are None.
        confidence : numpy.ndarray
            The probability that a sample is on the right side of every split above it.
        """
        used = self.splits[: whole_number(n_splits, "The number of splits", least=0)]
        labels = np.full(len(self.fits), None, object)
        confidence = self.fits * float(bool(used))
        for split in used:
            labels[split.members], labels[split.among & ~split.members] = split.names
            confidence *= split.confidence
        labels[confidence < LEAST_CONFIDENCE] = None
        return labels, confidence
